"""Common idioms become the instructions that the machine has for them. The input says which."""

import os
import re
import subprocess
import sys
from pathlib import Path

SOURCE = Path(os.environ["HERE"]).parent / "listing/inputs/selection.c"
SKIPPED = re.compile(r"ret|v?mov\w+\s+%\w+, *%\w+")
EXTENDING = re.compile(r"mov[sz][bwl][lq]\s.*")

subprocess.run([os.environ["CC"], "-O2", "-S", SOURCE, "-o", "selection.s"], check=True)
text = Path("selection.s").read_text()
cases = re.findall(r"^[^(\n]* (\w+)\(.*// selects: (.*)$", SOURCE.read_text(), re.M)
assert len(cases) == SOURCE.read_text().count("// selects:")
wrong = []
for name, pattern in cases:
    body = text.partition(f"\n{name}:\n")[2].partition("\t.size")[0]
    lines = re.findall(r"^\s*([a-z].*)$", body, re.M)
    found = " ".join(line.split()[0] for line in lines if EXTENDING.fullmatch(line) or not SKIPPED.fullmatch(line))
    if not re.fullmatch(pattern, found):
        wrong.append(f"{name}: wanted {pattern}, found {found}")
sys.exit("\n".join(wrong) or 0)
