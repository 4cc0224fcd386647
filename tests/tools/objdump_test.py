"""objdump beside GNU's, with each option on each kind of file; and on damaged files, which must not crash it."""

import os
import random
import subprocess
from pathlib import Path

from agree import difference

LATHE = os.environ["LATHE"]
INPUTS = Path(os.environ["HERE"]) / "inputs"
C, CXX = INPUTS / "dwarf_sample.c", INPUTS / "dwarf_sample.cc"

Path("odd.s").write_text("""
    .text
    nop
    .globl global, function, sized, object; .weak weak; .protected global
    .type function, @function; .type sized, @function; .type object, @object
local: weak: global: .Lhidden: call function
function: sized: jmp .+0x1000
    .size sized, 5
    .zero 13
    movabs $0x1122334455667788, %rax
    .byte 0x48, 0x8b
object: .ascii "some text in the code\\n"; .zero 20; .quad undefined - 8
cut: .byte 0xe8, 1, 0, 0
"name.o": "with\001control": ret
    .section .twin, "ax", unique, 1
first: nop; nop; nop
    .section .twin, "ax", unique, 2
    nop
second: lea first(%rip), %rax
    .section .unnamed, "ax"
    jmp .
    .comm common, 24, 8; .largecomm large, 8, 8
    .set absolute, 2
""")
Path("long.s").write_text(".rept 9000; call f; movq $1, 8(%rsp); .endr; .zero 100001; .rept 9000; jz .; .endr\n")
Path("versions").write_text("ONE { global: main; }; TWO { *; } ONE;")
subprocess.run(f"""set -e
    gcc -O2 -g -gz -c {C} -o c.o; gcc c.o -o program -Wl,-q -no-pie
    gcc -O2 -fcf-protection -fPIC -shared {C} -s -Wl,-z,ibtplt,--version-script=versions -o library
    g++ -O1 -g -c {CXX} -o cxx.o
    gcc -m32 -c {C} -o i386.o
    as odd.s -o odd.o; as long.s -o long.o
    objcopy --only-keep-debug program program.debug; objcopy -S --add-gnu-debuglink=program.debug program stripped
    ar rc all.a c.o odd.o cxx.o long.o; ar rcT thin.a odd.o; ar rc mixed.a versions odd.o; ar rc empty.a
""", shell=True, check=True)

CASES = {
    "odd.o program library": ["-d", "-Dr", "-drw -M intel", "-dzF", "-dr --prefix-addresses", "-dr --no-addresses",
                              "-d --prefix-addresses --show-raw-insn", "-d --no-show-raw-insn", "-d --insn-width=3",
                              "-dr --disassemble=main", "--disassemble=function", "--disassemble=global", "-xs", "-hw",
                              "-dsr --start-address=5 --stop-address=0x1077", "-dx --adjust-vma=0x1000",
                              "-dht -j .data -j .bss -j .none", "-s -j .none"],
    "program library": ["-TR", "-dR", "-wfpTR", "-d --show-all-symbols -EL"],
    "c.o cxx.o program": ["-Sr", "-dlC --inlines", "--source-comment", "-xC", "-s",
                          "-S --file-start-context", "-dl --prefix=/elsewhere/ --prefix-strip=1"],
    "all.a thin.a empty.a program.debug": ["-dr", "-x"],
    "library stripped": ["-dl"],
    "stripped": ["-Sl"],
    "long.o": ["-dr"],
    "i386.o": ["-xs"],
    "mixed.a": ["-t"],
    "all.a program": ["-TR"],
    "odd.o": ["-T", "-R", "", "-dC --demangle=rust", "-b binary -xs", "-b binary -D",
              "-D -b binary -m i386:x86-64 --adjust-vma=0x7c00"],
    "versions missing": ["-d"],
}
problems = [difference(LATHE, "objdump", f"{options} {files}".split())
            for files, choices in CASES.items() for options in choices]
assert not any(problems), "\n".join(filter(None, problems))


def attempt(*arguments):
    done = subprocess.run([LATHE, "objdump", *arguments], capture_output=True, timeout=60)
    return done.returncode, done.stderr.decode(errors="replace")


assert attempt("-d", "i386.o") == (
    1, "lathe-objdump: error: 'i386.o' is not for x86-64, the only machine that can be disassembled\n")

rng = random.Random(1)
for original in map(Path.read_bytes, map(Path, ["odd.o", "c.o", "library"])):
    for number in range(60):
        damaged = bytearray(original[:rng.randrange(len(original))] if number < 4 else original)
        for _ in range(rng.choice([1, 2, 8])):
            place = rng.choice([1, -1]) * rng.randrange(min(len(damaged), 2000))  # the tables are at the two ends
            damaged[place] = rng.choice([0, 1, 2, 0x7f, 0x80, 0xff, rng.randrange(256)])
        Path(f"damaged{number}").write_bytes(damaged)
    for options in "-xsTDl", "-dRC":
        status, said = attempt(options, *(f"damaged{number}" for number in range(60)))
        assert status == 1 and all(line.startswith(("lathe-objdump: ", "  ")) for line in said.splitlines()), said
