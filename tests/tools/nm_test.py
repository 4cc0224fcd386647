"""nm, size and c++filt print what GNU's do, for each kind of symbol and of file; and damage gives no crash."""

import json
import os
import random
import subprocess
from pathlib import Path

from tests.damage import damage
from tests.tools.agree import difference, run

LATHE = os.environ["LATHE"]
SOURCE = r"""
int common, data = 1, zero = 0, Upper, _under;
static int local_zero, local_data = 3;
const int constant = 2;
_Thread_local int thread_zero, thread_data = 1;
extern int outside, weak_outside __attribute__((weak));
__attribute__((weak)) int weak_data = 1;
__attribute__((weak)) int weak_code(void) { return outside + weak_outside; }
static int local_code(void) { return local_zero++ + local_data++; }
static void *resolve(void) { return local_code; }
int chosen(void) __attribute__((ifunc("resolve")));
int cxx(void) __asm__("_ZNSs4sizeEv"), rust(void) __asm__("_ZN4core3fmt5write17h0123456789abcdefE");
int cxx(void) { return rust(); }
"""
ODD = r"""
.globl absolute, in_note, "with space"
absolute = -2
.data
.type unique, @gnu_unique_object
unique: "with space": .quad weak_object
.weak weak_object
.type weak_object, @object
.largecomm large, 64, 8
.section .note.mine, ""
in_note: local_note: .byte 0
.section .debug_mine, ""
in_debug: .byte 0
"""
FILES = ["plain.o", "narrow.o", "big.o", "odd.o", "lto.o", "bitcode.o", "lib.so", "lib.a", "thin.a"]
NM = ["", "-aS", "-CgA", "-unP", "-AP -td", "-nr -to", "-ps", "--size-sort", "--size-sort -Sar", "-W", "-a -f sysv",
      "-u -f sysv -A", "-jA --defined-only", "-DC", "-DP --without-symbol-versions", "--ifunc-chars=Gg"]
SIZE = ["", "-At --common", "-Gtx", "-ot --common", "--format=sysv --radix=16"]
MANGLED = b"_ZNSs4sizeEv,._Z1fi $_Z1fi __Z1fi i _Z1fv@plt _Z _RNvC3foo3bar _ZN1a17h0123456789abcdefE" \
    b" _D3foo3bari\r\n_Z1gv"


def build() -> None:
    Path("plain.c").write_text(SOURCE)
    Path("odd.s").write_text(ODD)
    Path("versions").write_text("ONE { data; }; TWO { *; } ONE;")
    Path("notes.txt").write_text("not an object")
    for command in ("gcc -g -fcommon -fPIC -c plain.c", "gcc -m32 -fcommon -c plain.c -o narrow.o",
                    "gcc -flto -fcommon -c plain.c -o lto.o", "clang -flto -fcommon -c plain.c -o bitcode.o",
                    "clang --target=powerpc64-linux-gnu -c plain.c -o big.o", "as odd.s -o odd.o",
                    "$CC -shared plain.o -Wl,--version-script=versions -o lib.so",
                    "$LATHE ar rc lib.a plain.o notes.txt narrow.o lto.o", "$LATHE ar rcT thin.a plain.o odd.o"):
        subprocess.run(command, shell=True, check=True)


def agree(tool: str, *arguments: str, given: bytes = b"") -> None:
    found = difference(LATHE, tool, arguments, given)
    assert not found, found


def check_json() -> None:
    plain, *_ = json.loads(run([LATHE, "nm", "--json", "-Cl", "lib.a"])[1])
    symbols = {symbol["name"]: symbol for symbol in plain["symbols"]}
    assert (plain["file"], plain["archive"]) == ("plain.o", "lib.a")
    assert symbols["data"] == {"name": "data", "demangled": "data", "letter": "D", "value": 0, "size": 4, "line": 2,
                               "type": "OBJECT", "section": ".data", "source": str(Path("plain.c").resolve())}
    assert symbols["_ZNSs4sizeEv"]["demangled"] == "std::string::size()"
    library, = json.loads(run([LATHE, "nm", "--json", "-D", "lib.so"])[1])
    assert [symbol["version"] for symbol in library["symbols"] if symbol["name"] == "data"] == ["ONE"]
    sizes, = json.loads(run([LATHE, "size", "--json", "lib.so"])[1])
    row = run(["size", "lib.so"])[1].split()[6:10]
    assert [sizes[key] for key in ("text", "data", "bss", "total")] == [*map(int, row)]
    assert sum(section["size"] for section in sizes["sections"]) == int(run(["size", "-A", "lib.so"])[1].split()[-1])


def check_conversation() -> None:
    with subprocess.Popen([LATHE, "c++filt"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as tool:
        for question, answer in (b"_Z1fv\n_Z1", b"f()\n"), (b"gi\n", b"g(int)\n"):
            tool.stdin.write(question)
            assert tool.stdout.readline() == answer


def check_damage(name: str, seed: int) -> None:
    chance = random.Random(f"{name}{seed}")
    Path("damaged").write_bytes(damage(Path(name).read_bytes(), chance))
    for words in (["nm", chance.choice(["-asCl", "-DS", "--synthetic", "-afsysv", "--size-sort", "--json"])],
                  chance.choice([["size", "-A", "--common"], ["strings", "-d"]]),
                  ["ar", chance.choice(["tv", "s"])] if name.endswith(".a") else ["ar", "rc", "damaged.a"]):
        done = subprocess.run([LATHE, *words, "damaged"], capture_output=True, timeout=30)
        said = done.stderr.decode(errors="replace")
        assert done.returncode == 0 or (done.returncode in (1, 3) and ": error: " in said), (name, seed, words, said)
        assert "Sanitizer" not in said and "runtime error" not in said, (name, seed, words, said)


build()
for options in NM:
    agree("nm", *options.split(), *FILES)
for name in "plain.o", "lib.a", "notes.txt", "absent":
    agree("nm", name)
agree("nm", "--synthetic", "-pfsysv", "lib.so")
agree("nm", "-l", "plain.o")
agree("nm", "absent", "plain.o", "notes.txt")
for options in SIZE:
    agree("size", *options.split(), *FILES)
Path("empty").touch()
Path("cut.a").write_bytes(Path("lib.a").read_bytes()[:100])
for name in "absent", "empty", "notes.txt", "cut.a":
    agree("size", name)
for options in "", "-_", "-p", "-i", "-t", "-s gnu-v3", "-s rust", "-s dlang":
    agree("c++filt", *options.split(), given=MANGLED)
agree("c++filt", *MANGLED.decode().split())
agree("c++filt", given=MANGLED * 20000)
check_conversation()
check_json()
for name in FILES:
    for seed in range(int(os.environ.get("ROUNDS", 8))):
        check_damage(name, seed)
