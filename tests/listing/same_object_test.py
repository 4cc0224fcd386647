"""What GNU as and `lathe as` make of -S's text must be what -c makes: instructions, data, symbols and results.

By hand, with $CC and $LATHE set, it takes C files to compare in place of its own.
"""

import difflib
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

CC = os.environ["CC"]
WAYS = [[], ["-g", "-fPIC", "-ffunction-sections", "-fdata-sections"],
        ["-gdwarf-4", "-O2", "-fno-pie", "-fexceptions", "-fcf-protection", "-fstack-protector-all",
         "-fstack-clash-protection"]]
# These depend on the length of jumps.
LAID_OUT = re.compile(r"\.(text|eh_frame|debug_|gcc_except_table|lathe|rela|symtab|strtab|shstrtab)")
PADDING = re.compile(r"(cs |data16 )*nop|xchg +%ax,%ax")


def output(*command):
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode or done.stderr:
        sys.exit(f"{shlex.join(map(str, command))} gave {done.returncode}:\n{done.stderr}")
    return done.stdout


def symbols(path):
    """(name, section, start, size, the rest) of each."""
    rows = re.findall(r"^([0-9a-f]{16}) (.{7}) (.*)\t([0-9a-f]{16}) (.*)$", output("objdump", "-t", path), re.M)
    return sorted((name, section, int(start, 16), int(size, 16), flags) for start, flags, section, size, name in rows
                  if "d" not in flags and not re.fullmatch(r"|\.LS\d+|_GLOBAL_OFFSET_TABLE_", name))


def instructions(path):
    """Each function's, with the targets of jumps as counts of instructions."""
    lines = []
    code = {}
    for part in output("objdump", "-dzw", "--no-show-raw-insn", path).split("Disassembly of section ")[1:]:
        rows = re.findall(r"^ *([0-9a-f]+):\t(.*)$", part, re.M)
        code[part[:part.index(":\n")]] = {int(address, 16): text for address, text in rows}
    for name, section, start, size, flags in symbols(path):
        if "F" not in flags or section not in code:
            continue
        # The padding before a loop depends on the length of what comes before.
        addresses = [address for address in range(start, start + size)
                     if not PADDING.match(code[section].get(address, "nop"))]
        counts = {address: count for count, address in enumerate(addresses)}
        lines.append(f"{name}:")
        for address in addresses:
            text = re.sub(r"\s+#.*|-?0x[0-9a-f]+(?=\(%rip\))|(?<=call) +[0-9a-f]+ <.*", "", code[section][address])
            text = re.sub(r"([0-9a-f]+) <.*", lambda target: str(counts.get(int(target[1], 16))), text)
            lines.append(re.sub(r"^(sh[lr]|sar)(\w? +)\$0x1,", r"\1\2", text))
    return lines


def data(path):
    lines = [f"{name} {section} {flags}" + ("" if "F" in flags or "i" in flags else f" {start} {size}")
             for name, section, start, size, flags in symbols(path)]
    headers = re.findall(r"^ *\d+ (.*?) +([0-9a-f]{8}) .* (2\*\*\d+) +(.*)$", output("objdump", "-hw", path), re.M)
    for name, size, alignment, flags in sorted(headers):
        if int(size, 16) and not LAID_OUT.match(name) and "CODE" not in flags:
            lines.append(f"{name} {size} {alignment} {flags}")
            lines += output("objdump", "-s", "-j", name, path).splitlines()[3:]
    return lines


def result(path, options):
    output(CC, "-w", "-no-pie", *options, path, "-lm", "-latomic", "-Wl,-z,execstack", "-o", "program")
    done = subprocess.run(["./program"], capture_output=True, text=True, errors="replace", timeout=60)
    return [f"status {done.returncode}", *done.stdout.splitlines()]


def compare(source, options):
    own = re.search(r"// run: cc(.*)", source.read_text(errors="replace"))
    options = [*(shlex.split(own[1]) if own else []), *options]
    output(CC, "-w", *options, "-c", source, "-o", "direct.o")
    output(CC, "-w", *options, "-S", source, "-o", "text.s")
    output("as", "text.s", "-o", "gnu.o")
    output(os.environ["LATHE"], "as", "text.s", "-o", "ours.o")
    sides = []
    for path in "direct.o", "gnu.o", "ours.o":
        # Distances between labels are data that depends on the length of jumps.
        tables = [] if re.search(r"- *&&", source.read_text(errors="replace")) else data(path)
        code = instructions(path)
        sides.append([*code, *tables, *(result(path, options) if "main:" in code else [])])
    difference = [line for side, name in zip(sides[1:], ["GNU as", "lathe as"])
                  for line in difflib.unified_diff(sides[0], side, f"{source} {options}", name, lineterm="", n=1)]
    print(*difference[:40], sep="\n", end="\n" if difference else "")
    return not difference


def own_sources():
    here = Path(os.environ["HERE"])
    programs = [path for path in sorted(here.parent.glob("c/lower/*.c")) if "// expect:" in path.read_text()]
    return [*sorted(here.glob("inputs/*.c")), *programs]


sources = [Path(name) for name in sys.argv[1:]] or own_sources()
sys.exit(not all([compare(source, options) for source in sources for options in WAYS]))
