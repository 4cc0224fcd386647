"""Random expressions give gcc's values and sizes, both when they are folded and when they are computed."""

import os
import random
import subprocess
from pathlib import Path

INTEGERS = ["_Bool", "char", "unsigned char", "short", "unsigned short", "int", "unsigned", "long", "unsigned long",
            "__int128", "unsigned __int128"]
VALUES = [0, 1, 2, 7, 127, 128, 255, 32768, 2**31 - 1, 2**31, 2**32 - 1, 2**63 - 1, 2**64 - 1, 0x123456789abcdef]
rng = random.Random(11)
leaves = [f"({rng.choice(INTEGERS)}){rng.choice(['', '-'])}{rng.choice(VALUES)}ul" for _ in range(40)]


def expression(depth):
    if not depth:
        return f"V({rng.randrange(len(leaves))})"
    a, b, c = (expression(rng.randrange(depth)) for _ in range(3))
    return "(" + rng.choice([
        f"{a} {rng.choice('+ - * & | ^ < <= == != > >= && ||'.split())} {b}",
        f"{a} {rng.choice('+-*&|^')} {b}",
        f"{a} {rng.choice('/%')} (({b} & 0x7e) + 3)",
        f"{a} {rng.choice(['<<', '>>'])} ({b} & 31)",
        f"{rng.choice('-~!')} {a}",
        f"({rng.choice(INTEGERS)}){a}",
        f"(long)(({rng.choice(['float', 'double', 'long double'])})(int){a} / 3)",
        f"{a} ? {b} : {c}",
    ]) + ")"


expressions = [expression(4) for _ in range(400)]
shown = [f'printf("%lx %zu\\n", (long)({text} ^ (__int128){text} >> 64), sizeof {text});' for text in expressions]
Path("main.c").write_text("\n".join([
    "#include <stdio.h>",
    *(f"#define C{i} ({leaf})\n__typeof__(C{i}) v{i} = C{i};" for i, leaf in enumerate(leaves)),
    "int main(void) {", "#define V(i) C##i", *shown, "#undef V", "#define V(i) v##i", *shown, "}"]))


def output(compiler):
    subprocess.run([compiler, "-w", "-fwrapv", "main.c", "-o", "main"], check=True)
    return subprocess.run(["./main"], check=True, capture_output=True, text=True).stdout.splitlines()


for text, ours, theirs in zip(expressions * 2, output(os.environ["CC"]), output("gcc"), strict=True):
    assert ours == theirs, f"{text}: {ours}, but gcc gives {theirs}"
