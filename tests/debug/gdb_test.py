"""Runs each gdb script in inputs/ on Lathe's build of its program, and expects what gdb says of gcc -O0's build."""

import difflib
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

CC = os.environ["CC"]
INPUTS = Path(os.environ["HERE"]) / "inputs"

# A line of each reference, to be sure that the script did its work.
PROOFS = {
    "types": "type = size_t",
    "frames": "{{1, 2, 3}, {2, 4, 6}}",
    "stepping": "generated.y",
    "nested": "tail = 2}",
}
WAYS = {
    "-g": ["types", "frames", "stepping", "nested"],
    "-g3 -fPIC -fuse-ld=bfd -ffunction-sections -fdata-sections -Wl,--gc-sections": ["types", "frames", "stepping"],
    "-ggdb -ffunction-sections -fdata-sections -Wl,--gc-sections -fno-asynchronous-unwind-tables": ["types", "frames"],
    "-gdwarf-4 -fstack-protector-all -fcf-protection": ["types", "frames", "stepping"],
    "-gdwarf-2 -no-pie -fno-pie": ["types", "frames"],
    "-g -S": ["types", "frames", "stepping", "nested"],  # and then GNU as
    "-g -S -fPIC": ["types", "frames", "stepping"],  # and then `lathe as`
    "-gdwarf-4 -S -ffunction-sections -fno-asynchronous-unwind-tables": ["frames", "stepping"],
    "-g -fno-asynchronous-unwind-tables": ["frames", "nested"],
}


def transcript(name, command):
    if "-S" in command:
        subprocess.run([*command, "-w", f"{name}.c"], check=True)
        assembler = [os.environ["LATHE"], "as"] if "-fPIC" in command else ["as"]
        subprocess.run([*assembler, f"{name}.s", "-o", f"{name}.o"], check=True)
        subprocess.run([CC, f"{name}.o", "-o", name], check=True)
    else:
        subprocess.run([*command, "-w", f"{name}.c", "-o", name], check=True)
    script = Path(f"{name}.gdb").read_text()
    # As separate commands, so that an error does not end the run. A loop has to stand in a file.
    commands = ["-x", f"{name}.gdb"] if "\nend\n" in script else [f"--ex={line}" for line in script.splitlines()]
    text = subprocess.run(["gdb", "-nx", "-q", "-batch", "-iex", "set debuginfod enabled off", *commands, name],
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True).stdout
    text = re.sub(r"0x[0-9a-f]{4,} in |process \d+", "", text).replace(f"{Path.cwd()}/", "")
    text = re.sub(r"0x[0-9a-f]{4,}", "ADDRESS", text)
    return [line for line in text.splitlines(keepends=True) if "hread" not in line]


def main():
    for source in INPUTS.iterdir():
        shutil.copy(source, ".")
    references = {name: transcript(name, ["gcc", "-g"]) for name in PROOFS}
    for name, proof in PROOFS.items():
        assert proof in "".join(references[name]), "".join(references[name])
    failed = False
    for options, names in WAYS.items():
        for name in names:
            difference = list(difflib.unified_diff(references[name], transcript(name, [CC, *options.split()]),
                                                   "gcc", f"{name}.c {options}"))
            sys.stdout.writelines(difference)
            failed |= bool(difference)
    sys.exit(failed)


main()
