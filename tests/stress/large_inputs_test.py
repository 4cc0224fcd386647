"""Generated code of every shape compiles, and computes the right sum."""

import os
import subprocess
from pathlib import Path

from shapes import SHAPES, Shape, expected_output, summed, value


def check(name, shape, objects=()):
    Path(f"{name}.c").write_text(shape.source(shape.size))
    subprocess.run([os.environ["CC"], f"{name}.c", *objects, "-o", name], check=True)
    output = subprocess.run([f"./{name}"], check=True, capture_output=True, text=True).stdout
    assert output == expected_output(shape.size), f"{name} printed {output}"


for name, shape in SHAPES.items():
    check(name, shape)

parts = [f"part{index}" for index in range(1000)]
for index, part in enumerate(parts):
    data = "".join(f"int {part}_{k} = {value(index)};\n" for k in range(50))
    Path(f"{part}.c").write_text(f"{data}int {part}(void) {{ return {part}_49; }}\n")
subprocess.run([os.environ["CC"], "-c", *(f"{part}.c" for part in parts)], check=True)
table = Shape(len(parts), ["*int part@I(void);", "int (*table[])(void) = {", "*part@I,", "};", summed("table[i]()")])
check("objects", table, [f"{part}.o" for part in parts])
