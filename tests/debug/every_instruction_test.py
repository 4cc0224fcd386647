"""Steps through optimized code in gdb, and at each instruction holds all frames against those of gcc -O0's build.

A variable may be optimized out, but what it shows must be a value that it has at that line. What the unwinder says of a
caller's registers must not change while the callee runs.
"""

import json
import os
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

CC = os.environ["CC"]
INPUTS = Path(os.environ["HERE"]) / "inputs"
SOURCE = sys.argv[1] if sys.argv[1:] else INPUTS / "optimized.c"
WAYS = ["-O2 -g", "-O2 -gdwarf-4 -S", "-Os -g -S -fno-omit-frame-pointer -fno-asynchronous-unwind-tables"]
LEAST_SHARE_SHOWN = 0.5


def record(command):
    subprocess.run([*command, "-w", "-ftrivial-auto-var-init=zero", SOURCE, "-o", "built"], check=True)
    if "-S" in command:
        subprocess.run(["as", "built", "-o", "built.o"], check=True)
        subprocess.run([CC, "built.o", "-o", "built"], check=True)
    Path("record.json").unlink(missing_ok=True)
    subprocess.run(["gdb", "-nx", "-q", "-batch", "-iex", "set debuginfod enabled off", "-x", INPUTS / "record.py",
                    "built"], stdout=subprocess.PIPE, check=True)
    return json.loads(Path("record.json").read_text())


def values_in(steps):
    values = defaultdict(set)
    for frames in steps:
        for frame in frames:
            for name, value in frame["values"].items():
                # What is not declared yet has no value to be right about.
                if int(name.split(":")[1].split(".")[0].split("[")[0]) < frame["line"]:
                    values[frame["function"], frame["line"], name].add(value)
    return values


def calls_in(steps):
    return {(caller["function"], caller["line"], callee["function"])
            for frames in steps for callee, caller in zip(frames, frames[1:])}


def unwinding_faults(steps):
    callers = []
    for frames in steps:
        now = [frame["caller"] for frame in reversed(frames) if "caller" in frame]
        if frames[-1]["function"] != "main" or now[:len(callers)] != callers[:len(now)]:
            yield f"the callers change at {frames[0]['function']}:{frames[0]['line']}"
        callers = now


def faults(steps, reference):
    yield from unwinding_faults(steps)
    calls = calls_in(reference)
    # A function that ends in a jump leaves no frame.
    calls |= {(outer, line, inner) for outer, line, middle in calls for caller, _, inner in calls if caller == middle}
    for call in sorted(calls_in(steps) - calls):
        yield f"there is no call {call}"
    right, shown = values_in(reference), values_in(steps)
    for place, values in shown.items():
        if place in right and not values <= right[place]:
            yield f"{place} shows {values - right[place]}, but is one of {right[place]}"
    if len(shown) < LEAST_SHARE_SHOWN * len(right):
        yield f"only {len(shown)} of {len(right)} variables at lines are shown"


def main():
    reference = record(["gcc", "-g"])
    found = [f"{way}: {fault}" for way in WAYS for fault in faults(record([CC, *way.split()]), reference)]
    sys.exit("\n".join(found) or None)


main()
