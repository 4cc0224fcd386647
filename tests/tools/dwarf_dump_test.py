"""readelf's and objdump's dumps of debugging information beside GNU's, and every reader of it on damaged files."""

import os
import random
import re
import subprocess
from pathlib import Path

from tests.damage import damage
from tests.tools.agree import difference

LATHE = os.environ["LATHE"]
INPUTS = Path(os.environ["HERE"]) / "inputs"
C, CXX = INPUTS / "dwarf_sample.c", INPUTS / "dwarf_sample.cc"


def shell(command):
    return subprocess.run(command, shell=True, check=True, stdout=subprocess.PIPE, text=True).stdout


def agree(command):
    tool, *arguments = command.split()
    problem = difference(LATHE, tool, arguments)
    assert not problem, problem


shell(f"""set -e
    gcc -O2 -g3 -gpubnames -c {C} -o five.o
    gcc -O2 -gdwarf-4 -g3 -ggnu-pubnames -fno-asynchronous-unwind-tables -c {C} -o four.o
    gcc -O2 -gdwarf-2 -g3 -gstrict-dwarf -gz=zlib-gnu {C} -o two
    gcc -O2 -g -gdwarf64 -gz -c {C} -o wide.o
    gcc -O2 -g -m32 -c {C} -o i386.o
    gcc -O2 -g -gsplit-dwarf -c {C} -o split.o
    $CC -O2 -g {C} -o ours
    $CC -Wl,--gdb-index four.o -o indexed
    g++ -O2 -g {CXX} -o cxx
    g++ -O1 -gdwarf-4 -fdebug-types-section -c {CXX} -o types.o
    clang -O2 -g -c {C} -o clang.o
    echo "int other;" | clang -g -c -xc - -o other.o; $CC clang.o other.o -o clang
    clang --target=riscv64-linux-gnu -O2 -gdwarf-4 -c {C} -o riscv.o
    clang --target=powerpc64-linux-gnu -O2 -gdwarf-4 -c {C} -o big-endian.o
    cp cxx shrunk; cp cxx twin; dwz -m shared.debug shrunk twin
    objcopy --only-keep-debug cxx cxx.debug; objcopy -S --add-gnu-debuglink=cxx.debug cxx stripped
    gcc -O2 -g -c {C} -o plain.o; $CC -r $(yes plain.o | head -60) -Wl,-z,muldefs -o many.o""")

FILES = "five.o four.o two wide.o i386.o ours indexed cxx types.o riscv.o big-endian.o many.o"
for options in "-w", "-wLF", "-W --debug-dump=info,line -wL", "-wi --dwarf-depth=2":
    agree(f"readelf {options} {FILES}")
agree("readelf -wiaAlLrRsOf clang.o")
agree("readelf -wiAR clang")
agree("readelf -wal split.o")
agree("readelf -w shrunk")
agree("readelf -wiL stripped")
agree("readelf -wiN stripped")
agree("objdump -W five.o ours")
agree("objdump --dwarf=info,str,frames-interp stripped")

# GNU's tools show other strings than these for a split unit.
assert re.search(r"DW_AT_name +: \(indexed string: \w+\): square_and_count\n", shell(f"{LATHE} readelf -wi split.o"))
for mistake in "-wy", "--debug-dump=nothing":
    done = subprocess.run([LATHE, "readelf", mistake, "five.o"], capture_output=True)
    assert done.returncode == 1 and b"no dump" in done.stderr and not done.stdout


def damaged(name, chance):
    """With one of its debugging sections changed, and its size kept."""
    image = Path(name).read_bytes()
    sections = re.findall(r"\] \S*(?:debug|eh_frame|gdb_index)\S* +\w+ +\w+ (\w+) (\w+)", headers[name])
    start, size = (int(number, 16) for number in chance.choice(sections))
    if size < 8:
        return image
    return image[:start] + damage(image[start:start + size], chance).ljust(size, b"\xff") + image[start + size:]


chance = random.Random(1)
headers = {name: shell(f"readelf -SW {name}") for name in ["four.o", "wide.o", "clang.o", "cxx", "shrunk", "indexed"]}
questions = "".join(f"{start + i:x}\n" for start in (0, 0x1040, 0x4000) for i in range(0, 512, 4)).encode()
for turn in range(int(os.environ.get("TURNS", 60))):
    Path("damaged").write_bytes(damaged(chance.choice(list(headers)), chance))
    for command in "readelf -w -wL", "readelf -W -wiF", "addr2line -fi -e":
        done = subprocess.run([LATHE, *command.split(), "damaged"], input=questions, capture_output=True, timeout=60)
        assert done.returncode in (0, 1) and not re.search(b"Sanitizer|runtime error", done.stderr), (turn, done.stderr)
