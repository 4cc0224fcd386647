"""Random branches, padding, LEB128 numbers, unwind rules and line rows are sized as GNU as sizes them."""

import os
import random
import sys
from pathlib import Path

sys.dont_write_bytecode = True
from objects import compare  # noqa: E402


def expression(rng, depth):
    if not depth:
        return rng.choice(["0", "1", "7", "0x81", "017", "0b101", "'a'", "-3", "~5", "!0", "later"])
    operator = rng.choice("+ - * | & ^ ! == != < > <= >= && || << >> / %".split())
    right = rng.choice("1235") if operator in ("<<", ">>", "/", "%") else expression(rng, depth - 1)
    text = f"{expression(rng, depth - 1)} {operator} {right}".replace("! !", "! ")
    return rng.choice([text, f"({text})"])


def program(rng):
    count = rng.randint(5, 120)
    lines = ['.file 0 "/folder" "main.c"', '.file 1 "main.c"', '.file 2 "sub/other.h"', ".weak .L1", ".cfi_startproc"]
    for label in range(count):
        near = min(count - 1, max(0, label + rng.randint(-9, 9)))
        target = rng.choice([f".L{near}"] * 9 + ["outside", "outside@PLT"])
        lines += [f".L{label}:", f".loc {rng.randint(1, 2)} {rng.randint(1, 30)} {rng.randint(0, 3)} view .LV{label}"]
        lines += rng.choices([
            f"jmp {target}", f"jne {target}", f"jle {target}", f"call {target}", f".skip {rng.randint(1, 60)}, 0x90",
            f".p2align {rng.randint(1, 5)}", f".p2align 4,,{rng.randint(1, 15)}", "ret",
            f".cfi_def_cfa_offset {8 * rng.randint(1, 40)}",
            f".cfi_offset {rng.randint(0, 70)}, {8 * rng.randint(-9, 2)}",
        ], k=rng.randint(0, 4))
    lines += ["ret", ".cfi_endproc", '.section .debug_info,"",@progbits']
    for _ in range(30):
        first, second = sorted(rng.sample(range(2, count), 2))
        lines += [f".uleb128 .L{second}-.L{first}", f".sleb128 .L{first}-.L{second}", f".uleb128 .LV{first}",
                  f".long (.L{second}-.L{first})/2, .L{first}", f".quad {expression(rng, 3)}"]
    return "\n".join([*lines, "later = 12", ""])


for seed in range(60):
    source = Path(f"seed{seed}.s")
    source.write_text(program(random.Random(seed)))
    problems = compare(os.environ["LATHE"], source, Path("."))
    assert not problems, (seed, problems)
