"""Random instructions of every family, and random data, are disassembled as by GNU objdump, in both syntaxes."""

import os
import random
import re
import sys
from pathlib import Path

from agree import difference, run

LATHE = os.environ["LATHE"]
COUNT = int(sys.argv[1]) if len(sys.argv) > 1 else 40000
AS_CODE = ["-D", "-b", "binary", "-m", "i386:x86-64"]
SLOT = 32
# Encodings that no assembler writes, and that GNU reads in a way of its own.
ODD = re.compile(b"|".join([
    rb"vmovs[sd] .*[yz]mm",  # a vector length that the instruction ignores
    rb"(vmov|expand|compress).*(1to|BCST)",  # a broadcast by what has none
    rb"^(66|f2|f3) (4. )?0f (0f|1[89a-e]) ",  # a prefix on 3DNow! or on a reserved no-op
    rb"^66 4[89a-f] (63|90) ",  # two sizes at once
    rb"0f 18 .*nop",  # other padding
    rb"^67 .*bnd[a-z]",  # a narrow address in MPX
]))
rng = random.Random(1)


def byte():
    return rng.randrange(256)


def unused():
    """The vvvv field is all ones in instructions that have no use for it."""
    return rng.choice([0x78, 0x78, 0]) | byte()


def instruction():
    start = rng.choice([
        lambda: [*rng.choice([[], [], [0x66], [0xf2], [0xf3], [0x64], [0x67], [0x2e], [0x3e], [0xf0], [0x9b]]),
                 *rng.choice([[], [0x40 | byte() & 15]]),
                 *rng.choice([[], [], [0x0f], [0x0f], [0x0f, 0x38], [0x0f, 0x3a]])],
        lambda: rng.choice([[0xc4, byte() & 0xe0 | rng.randint(1, 3)]] * 4 + [[0xc5], [0x8f, rng.randint(8, 10)]])
        + [unused()],
        lambda: [0x62, byte() & 0xf0 | rng.choice([1, 1, 2, 2, 3, 5, 6]), unused() | 4,
                 byte() & rng.choice([0x28, 0x4f, 0xff]) | rng.choice([8, 8, 0])],
    ])()
    # Whatever is left of it runs into prefixes, and ends with the no-op.
    return bytes([*start, byte(), byte() | rng.choice([0, 0xc0]), *rng.randbytes(2)]).ljust(SLOT - 1, b"\x66") + b"\x90"


def first_of_each_slot(command, syntax):
    lines = run([*command, *AS_CODE, "-w", "-M", syntax, "instructions"])[1]
    return dict(re.findall(rb"^ +(\w*[02468ace]0):\t(.*)", lines, re.MULTILINE))


def check_refused(ours, theirs):
    """GNU reads some encodings that no processor takes. As the assembler writes those instructions, we read them."""
    refused = [line.split(b"\t")[1] for place, line in theirs.items()
               if b"bad" in ours.get(place, b"") and b"ba" not in line.split(b"\t")[1]]
    Path("refused.s").write_bytes(b"\n".join([*refused, b""]))
    run(["as", "-Z", "-mindex-reg", "refused.s", "-o", "refused.o"])
    problem = difference(LATHE, "objdump", ["-d", "refused.o"])
    assert len(run(["objdump", "-d", "refused.o"])[1].splitlines()) > len(refused) / 4 and not problem, problem


Path("instructions").write_bytes(b"".join(instruction() for _ in range(COUNT)))
Path("data").write_bytes(bytes(rng.choice([0, byte(), byte(), byte()]) for _ in range(20000)))
for syntax in "att", "intel":
    ours, theirs = first_of_each_slot([LATHE, "objdump"], syntax), first_of_each_slot(["objdump"], syntax)
    both = [place for place in theirs if place in ours and b"bad" not in ours[place] + theirs[place]]
    wrong = [(theirs[place], ours[place]) for place in both if ours[place] != theirs[place]]
    wrong = [pair for pair in wrong if not ODD.search(pair[0])]
    assert len(both) > COUNT / 5 and not wrong, "\n".join(f"{right}\n{mine}" for right, mine in wrong[:20])
    if syntax == "att":
        check_refused(ours, theirs)
    problem = difference(LATHE, "objdump", [*AS_CODE, "-M", syntax, "data"])
    assert not problem, problem
