"""addr2line beside GNU's, on every address of small programs and objects, and with debugging information elsewhere."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from tests.tools.agree import difference, run

LATHE = os.environ["LATHE"]
INPUTS = Path(os.environ["HERE"]) / "inputs"
C, CXX = INPUTS / "dwarf_sample.c", INPUTS / "dwarf_sample.cc"


def shell(command):
    return subprocess.run(command, shell=True, check=True, stdout=subprocess.PIPE, text=True).stdout


def addresses(file, names="text|data|bss"):
    sections = re.findall(rf"\.(?:{names})\S* +\w+BITS +(\w+) \w+ (\w+)", shell(f"readelf -SW {file}"))
    return "".join(f"{int(start, 16) + i:x}\n" for start, size in sections for i in range(int(size, 16) + 1)).encode()


def agree(arguments, given=b""):
    problem = difference(LATHE, "addr2line", arguments.split(), given)
    assert not problem, problem


def answers(file, given):
    return run([LATHE, "addr2line", "-afie", file], given)


shell(f"""set -e
    gcc -O2 -g -c {C} -o five.o; gcc five.o -o five
    gcc -O2 -gdwarf-2 -gz {C} -o two
    gcc -O2 -gdwarf-4 -m32 -c {C} -o i386.o
    gcc -O2 -g -gdwarf64 {C} -o wide
    $CC -O2 -g {C} -o ours
    g++ -O2 -g -c {CXX} -o cxx.o; g++ cxx.o -o cxx
    clang -O2 -gdwarf-4 -c {C} -o clang4.o; clang -O2 -gdwarf-5 -c {C} -o clang5.o
    strip -g five -o symbols; strip five -o bare""")

for name in "five.o", "five", "two", "i386.o", "ours", "cxx.o", "cxx", "clang4.o", "symbols", "bare":
    agree(f"-afiC -e {name}", addresses(name))
for options in "", "-p", "-s -f", "-pafis", "--functions --demangle=auto --inlines --pretty-print":
    agree(f"{options} --exe=cxx", addresses("cxx"))
agree("-f -j .text.startup -e five.o 0 0x10 fffff")
agree("-af -e five main sum+0x10 counter nothing")
agree("-af -e five", b"main + 4\r\n,\n\n  0X1060")
agree("-e five -j .nothing 0")
agree("-e missing 0")
agree(f"-e {C} 0")

# GNU 2.40 cannot read these two, but the same code has the same lines in another format.
assert answers("wide", addresses("five")) == answers("five", addresses("five"))
assert answers("clang5.o", addresses("clang4.o")) == answers("clang4.o", addresses("clang4.o"))

# A separate file is found by its name or its build id, and only if it is the right one.
code = addresses("five", "text")
expected = answers("five", code)
assert b"dwarf_sample.c:16" in expected[1]
shell("""set -e; mkdir -p linked/.debug
    objcopy --only-keep-debug --compress-debug-sections=zstd five linked/.debug/five.debug
    objcopy -S -R .note.gnu.build-id --add-gnu-debuglink=linked/.debug/five.debug five linked/five""")
assert answers("linked/five", code) == expected
build_id = re.search(r"Build ID: (\w+)", shell("readelf -n five"))[1]
os.makedirs(f".build-id/{build_id[:2]}")
shutil.move("linked/.debug/five.debug", f".build-id/{build_id[:2]}/{build_id[2:]}.debug")
assert answers("bare", code) == expected
shutil.copy("two", "linked/.debug/five.debug")
assert b"dwarf_sample.c" not in answers("linked/five", code)[1]

for option in "", "--dwarf-5":
    shell(f"cp cxx first; cp cxx second; dwz {option} -m shared.debug first second")
    assert answers("first", addresses("cxx")) == answers("cxx", addresses("cxx"))

# Each line is answered while the input is still open.
with subprocess.Popen([LATHE, "addr2line", "-se", "five"], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                      bufsize=0) as child:
    for question, answer in (b"table\n", b"dwarf_sample.c:6\n"), (b",\n", b"??:0\n"):
        child.stdin.write(question)
        assert child.stdout.readline() == answer
