"""The hand-written files in inputs/, and what gcc and g++ make of the C and C++ there, give GNU as's objects."""

import os
import subprocess
import sys
from pathlib import Path

sys.dont_write_bytecode = True
from objects import compare  # noqa: E402

INPUTS = Path(os.environ["HERE"]) / "inputs"
BUILDS = [
    "gcc sample.c -O0 -g -fno-pie -fcommon",
    "gcc sample.c -O2 -g -fPIC -ffunction-sections -fcf-protection -fno-plt",
    "gcc sample.c -O3 -gdwarf-4 -march=sapphirerapids -mprefer-vector-width=512 -fPIC -mtls-dialect=gnu2",
    "gcc sample.c -O3 -march=haswell -masm=intel -fPIC -fstack-protector-all",
    "gcc sample.c -O1 -mcmodel=large -fPIC -g -fno-asynchronous-unwind-tables",
    "g++ sample.cc -O0 -g",
    "g++ sample.cc -O2 -g -fPIC -masm=intel",
]

sources = sorted(INPUTS.glob("*.s"))
for index, build in enumerate(BUILDS):
    sources.append(Path(f"build{index}.s").resolve())
    subprocess.run([*build.split(), "-S", "-o", str(sources[-1])], cwd=INPUTS, check=True)
for source in sources:
    problems = compare(os.environ["LATHE"], source, Path("."), ["-I", str(INPUTS)])
    assert not problems, (source.name, problems)
