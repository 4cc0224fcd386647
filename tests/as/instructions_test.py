"""Random instructions of every family, in both syntaxes, give the bytes and relocations of GNU as."""

import os
import random
import re
import subprocess
import sys
from pathlib import Path

sys.dont_write_bytecode = True
from objects import compare  # noqa: E402

rng = random.Random(1)
LATHE = os.environ["LATHE"]


def opcode_bytes():
    """Whatever GNU's disassembler makes of these is the test's text, so no list of instructions is kept here."""
    def byte():
        return rng.randrange(256)

    def unused():  # the vvvv field is all ones in instructions that have no use for it
        return rng.choice([0x78, 0x78, 0]) | byte()

    start = rng.choice([
        lambda: [*rng.choice([[], [], [0x66], [0xf2], [0xf3], [0x64], [0x67]]), *rng.choice([[], [0x40 | byte() & 15]]),
                 *rng.choice([[], [], [0x0f], [0x0f], [0x0f, 0x38], [0x0f, 0x3a]])],
        lambda: [0xc4, byte() & 0xe0 | rng.randint(1, 3), unused()],
        lambda: [0x62, byte() & 0xf0 | rng.choice([1, 2, 3, 5, 6]), unused() | 4, byte() | rng.choice([8, 8, 0])],
    ])()
    tail = [rng.choice([0, 0, 0xff, 1, byte()]) for _ in range(9)]
    return bytes([*start, byte(), byte(), byte(), *tail]).ljust(32, b"\x90")


def disassemble(syntax):
    command = ["objdump", "-D", "-bbinary", "-mi386:x86-64", f"-M{syntax}", "--no-show-raw-insn", "code.bin"]
    listing = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    found = re.findall(r"^ *(?:[0-9a-f]*[02468ace])?0:\t([^#\n]*)", listing, re.MULTILINE)
    # Left out: prefixes that mean nothing, and instructions that are newer than Zydis 4.0.
    odd = re.compile(r"bad|rex|data16|addr32|[er]iz|^[c-gs]s |^rep|^bnd |\{vex\}|^j|^loop|^call +0x|xadd +.*,.*,|"
                     r"^a(add|and|or|xor)|vpdpb[su][su]d(?<!usd)|vcvtne[eo]|vbcstne|"
                     r"prefetchit|tdpfp16|msrlist|wrmsrns|rmpquery")
    return sorted({line.strip() for line in found if not odd.search(line)})


def accepted_by_gnu_as(heading, lines):
    Path("all.s").write_text("\n".join([heading, *lines, ""]))
    messages = subprocess.run(["as", "all.s", "-o", "all.o"], capture_output=True, text=True).stderr
    refused = {int(number) - 2 for number in re.findall(r"all\.s:(\d+):", messages)}
    return [line for index, line in enumerate(lines) if index not in refused]


def with_symbol(line):
    displacement = rng.choice(["far_away", "far_away+8", r"\g<0>", r"\g<0>"])
    return re.sub(r"-?0x[0-9a-f]+(?=\(%r)|(?<=[a-z0-9]\+)0x[0-9a-f]+(?=\])", displacement, line)


Path("code.bin").write_bytes(b"".join(opcode_bytes() for _ in range(40000)))
for syntax, heading in ("att", ".att_syntax"), ("intel", ".intel_syntax noprefix"):
    lines = accepted_by_gnu_as(heading, [with_symbol(line) for line in disassemble(syntax)])
    assert len({line.split()[0] for line in lines}) > 700, "the sample is too narrow"
    source = Path(f"{syntax}.s")
    source.write_text("\n".join([heading, *lines, ""]))
    problems = compare(LATHE, source, Path("."))
    assert not problems, problems
