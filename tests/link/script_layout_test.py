"""Links by the same scripts with Lathe and with GNU ld, and compares sections, segments and symbols.

The scripts are those in inputs/scripts, and random ones. An argument says how many of those to try.
"""

import difflib
import os
import random
import subprocess
import sys
from pathlib import Path

SCRIPTS = Path(os.environ["HERE"]) / "inputs" / "scripts"
LINKERS = {"GNU": "ld", "Lathe": os.environ["LATHE"] + "-ld"}
KINDS = {".text": '"ax"', ".rodata": '"a"', ".data": '"aw"', ".bss": '"aw",@nobits'}
OPERATORS = ["+", "-", "*", "&", "|", "<", ">=", "==", "&&", "||"]


def output_of(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def describe(path):
    lines = []
    for line in output_of("readelf", "-SlW", path).splitlines():
        words = line.split("]")[-1].split()
        if "]" in line and len(words) == 10 and "A" in words[6]:
            lines.append(" ".join(words[i] for i in (0, 1, 2, 4, 6, 9)))
        elif words[:1] == ["LOAD"]:
            offset, address, load, stored, size = (int(word, 16) for word in words[1:6])
            # GNU ld may leave spare room in a segment that has only the file's headers.
            if stored and (offset or words[6:-1] != ["R"]):
                lines.append(f"LOAD to {address + size:x} from {load + size:x} {words[6:-1]}")
        elif line.startswith("Entry"):
            lines.append(line)
    for words in map(str.split, output_of("objdump", "-hw", path).splitlines()):
        if "LOAD," in words:
            lines.append(f"{words[1]} is loaded at {words[4]}")
    symbols = [line.split() for line in output_of("nm", "--defined-only", path).splitlines()]
    return sorted(lines + [f"{name} {value}" for value, _, name in symbols])


def compare(*arguments):
    """Returns whether they link."""
    results = {}
    for name, linker in LINKERS.items():
        done = subprocess.run([linker, *arguments, "-o", name], capture_output=True, text=True, check=False)
        assert done.returncode in (0, 1), done.stderr
        if done.returncode:
            results[name] = ["refused"]
            print(done.stderr, file=sys.stderr)
        else:
            results[name] = [Path(name).read_bytes().hex()] if "binary" in arguments else describe(name)
    if results["GNU"] != results["Lathe"]:
        difference = difflib.unified_diff(results["GNU"], results["Lathe"], "GNU", "Lathe", lineterm="")
        sys.exit("\n".join([" ".join(map(str, arguments)), *difference]))
    return results["GNU"] != ["refused"]


def assemble(name, text):
    subprocess.run(["as", "--noexecstack", "-mx86-used-note=no", "-o", name], input=text, text=True, check=True)


def random_object(rng, name):
    text = ""
    for kind, flags in KINDS.items():
        for section in [kind, *rng.sample([kind + ".a", kind + ".b", kind + ".c", ".odd" + kind], rng.randrange(4))]:
            label = name + section.replace(".", "_")
            text += f".section {section},{flags}\n.p2align {rng.randrange(7)}\n.globl {label}\n"
            text += f"{label}: .skip {rng.randrange(1, 300)}\n"
    if rng.random() < 0.2:
        text += f'.section .note.{name},"a",@note\n.balign 4\n.long 0, 0, 0\n'
    assemble(name + ".o", text)


def random_expression(rng, names, depth=2):
    if not depth or rng.random() < 0.3:
        return rng.choice([str(rng.randrange(99)), hex(rng.randrange(999)), "2K", ".", "ALIGN(16)", *names])
    a, b, c = (random_expression(rng, names, depth - 1) for _ in range(3))
    operation = f"{a} {rng.choice(OPERATORS)} {b}"
    return rng.choice([operation, f"({operation})", f"MAX({a}, {b})", f"ABSOLUTE({a})", f"({a} ? {b} : {c})"])


def random_script(rng):
    has_regions = rng.random() < 0.4
    lines = ["ENTRY(one_text)"]
    if has_regions:
        lines.append("MEMORY { rom (rx) : ORIGIN = 0x100000, LENGTH = 1M  ram (w) : ORIGIN = 0x800000, LENGTH = 1M }")
    lines += ["SECTIONS {", rng.choice([". = 0x10000;", ". = 0x10000 + SIZEOF_HEADERS;"])]
    names = []

    def sprinkle(choices):
        for _ in range(rng.randrange(3)):
            symbol = f"s{len(lines)}"
            lines.append(rng.choice([*choices, f"{symbol} = .;", f"{symbol} = {random_expression(rng, names)};"]))
            if lines[-1].startswith(symbol):
                names.append(symbol)

    moves = [". = ALIGN(8);", ". = ALIGN(256);", ". += 5;"]
    for number, kind in enumerate(KINDS, 1):
        if number > 1 and rng.random() < 0.15:
            continue
        sprinkle([*moves, ". = ALIGN(4K);", ". += 0x5000;"])
        name = kind if rng.random() < 0.8 else f".out{number}"
        address = hex(number << 20) if not has_regions and rng.random() < 0.2 else ""
        load = f"AT({number << 28})" if not has_regions and rng.random() < 0.2 else ""
        lines.append(f"{name} {address} : {load} {rng.choice(['', '', 'ALIGN(128)', 'SUBALIGN(64)'])} {{")
        for pattern in rng.sample(["*(%.a)", "two.o(%*)", "*(SORT(%.*))", "*(SORT_BY_ALIGNMENT(%*))", "*(% %.b)"], 2):
            sprinkle(moves + (["LONG(7)", "BYTE(1)"] if kind != ".bss" else []))
            lines.append(pattern.replace("%", kind))
        lines.append(f"*({kind})")
        sprinkle(moves)
        region = rng.choice(["> ram", "> ram AT> rom", ""] if number > 2 else ["> rom", ""])
        lines.append("} " + (region if has_regions else ""))
        names += [f"{function}({name})" for function in ("ADDR", "SIZEOF", "LOADADDR")] + ["one_" + kind[1:]]
    sprinkle(moves)
    if rng.random() < 0.5:
        heading = rng.choice([":", "(NOLOAD) :", "ALIGN(64) :"])
        lines.append(f".extra {heading} {{")
        sprinkle([*moves, "*(.absent)"] + ([] if "NOLOAD" in heading else ["QUAD(1)"]))
        lines += ["} > ram" if has_regions else "}", "last = .;"]
    return "\n".join([*lines, "}\n"])


def try_written_scripts():
    assemble("boot.o", (SCRIPTS / "boot.s").read_text())
    options = ["-O1", "-fno-pie", "-fcommon", "-ffunction-sections", "-fdata-sections", "-mcmodel=kernel"]
    output_of("gcc", *options, "-fcf-protection=none", "-c", SCRIPTS / "main.c")
    for script in sorted(SCRIPTS.glob("*.ld")):
        for extra in ([], ["--gc-sections"], ["-n"]):
            assert compare("-T", script, "boot.o", "main.o", *extra)
    assert compare("-T", SCRIPTS / "firmware.ld", "boot.o", "main.o", "--oformat", "binary")
    for options in ("-Ttext=0x7c00", "-N -Ttext 0x100000", "-n -Tdata=0x900000", "--section-start=.vectors=0x800"):
        assert compare(*options.split(), "--defsym=stack_top=main+4*(1<<8)", "boot.o", "main.o")


def try_random_scripts(seeds):
    linked = 0
    for seed in seeds:
        rng = random.Random(seed)
        random_object(rng, "one")
        random_object(rng, "two")
        Path(f"{seed}.ld").write_text(random_script(rng))
        linked += compare("-T", f"{seed}.ld", "one.o", "two.o")
    assert linked > len(seeds) // 2


if __name__ == "__main__":
    try_written_scripts()
    try_random_scripts(range(int(sys.argv[1]) if len(sys.argv) > 1 else 60))
