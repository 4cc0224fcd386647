"""Steps through optimized code in gdb, and at each instruction holds all frames against those of gcc -O0's build.

A variable may be optimized out, but what it shows must be a value that it has at that line. What the unwinder says of a
caller's registers must not change while the callee runs. Arguments are the seeds of more random programs. Read what
those report with care: code that runs ahead of its branch rightly shows values with which its line is never reached.
"""

import json
import os
import random
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

CC = os.environ["CC"]
INPUTS = Path(os.environ["HERE"]) / "inputs"
WAYS = ["-O2 -g", "-O2 -gdwarf-4 -S", "-Os -g -S -fno-omit-frame-pointer -fno-asynchronous-unwind-tables"]
LEAST_SHARE_SHOWN = 0.25


def random_program(seed):
    """Functions that assign, branch, loop and call the earlier ones, with a statement on each line."""
    rng = random.Random(seed)
    lines = ["volatile unsigned sink, seed = 3;", "struct pair { unsigned x, y; };",
             "__attribute__((noinline)) unsigned f0(unsigned a, unsigned b) { sink = a; return a * 3 + b; }"]

    def value(names, number):
        a, b = rng.choices(names, k=2)
        return rng.choice([a, a, str(rng.randrange(100)), f"{a} + {rng.randrange(1, 9)}",
                           f"{a} {rng.choice('+-*^&')} {b}", f"f{rng.randrange(number)}({a}, {rng.choice([b, '7'])})",
                           f"f0({a}, {b})", f"{a} < {b}"])

    def block(head, names, number, depth):
        lines.append(head + " {")
        names = [*names, f"v{len(lines)}"]
        width = rng.choice(["int", "long", "char"])
        lines.append(f"unsigned {width} {names[-1]} = {value(names[:-1], number)};")
        for _ in range(rng.randrange(1, 5)):
            kind, counter = rng.randrange(10 if depth else 6), f"i{len(lines)}"
            if kind < 4:
                lines.append(f"{rng.choice([name for name in names if name[0] != 'i'])} = {value(names, number)};")
            elif kind == 4:
                lines.append(f"sink = {value(names, number)};")
            elif kind == 5:
                lines.extend([f"if ({rng.choice(names)} % 5 == 1)", f"return {value(names, number)};"])
            elif kind < 8:
                block(f"if ({rng.choice(names)} {rng.choice(['& 1', '< 50', '== 0'])})", names, number, depth - 1)
                if kind == 7:
                    block("else", names, number, depth - 1)
            else:
                block(f"for (unsigned {counter} = 0; {counter} < {rng.choice(['2', 'n'])}; {counter}++)",
                      [*names, counter], number, depth - 1)
        lines.append("}")

    for number in range(1, 4):
        inlining = rng.choice(["static inline", "__attribute__((noinline))"])
        lines += [f"{inlining} unsigned f{number}(unsigned a, unsigned b) {{",
                  "unsigned n = seed - 1;", "struct pair p = {b, 5};"]
        names = ["a", "b", "p.x", "p.y"]
        for _ in range(2):
            block("", names, rng.randrange(1, number + 1), 2)
        lines += [f"return {value(names, number)};", "}"]
    lines += ["int main(void) {", *(f"sink = f{turn % 3 + 1}(seed + {turn}, seed * 7);" for turn in range(4)), "}"]
    path = Path(f"random{seed}.c")
    path.write_text("\n".join(lines) + "\n")
    return path


def record(source, command):
    subprocess.run([*command, "-w", "-ftrivial-auto-var-init=zero", source, "-o", "built"], check=True)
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


def with_line_ends(steps):
    """A store may be the last thing on its line, so only the next step shows what it has put in memory."""
    yield from steps
    for before, after in zip(steps, steps[1:]):
        if len(before) == len(after):
            members = {name: value for name, value in after[0]["values"].items() if not name[-1].isdigit()}
            yield [{**before[0], "values": members}]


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
    right, shown = values_in(with_line_ends(reference)), values_in(steps)
    for place, values in shown.items():
        if place in right and not values <= right[place]:
            yield f"{place} shows {values - right[place]}, but is one of {right[place]}"
    if len(shown) < LEAST_SHARE_SHOWN * len(right):
        yield f"only {len(shown)} of {len(right)} variables at lines are shown"


def check(source, ways):
    reference = record(source, ["gcc", "-g"])
    for way in ways:
        for fault in faults(record(source, [CC, *way.split()]), reference):
            yield f"{source.name} {way}: {fault}"


def main():
    found = [] if sys.argv[1:] else list(check(INPUTS / "optimized.c", WAYS))
    for seed in sys.argv[1:] or ["3", "24"]:
        found += check(random_program(int(seed)), WAYS[:1])
    sys.exit("\n".join(found) or None)


main()
