"""Random asm statements under register pressure, among live variables. A model says what each must compute.

Each statement adds its inputs into memory, overwrites all that it may, and then sets its outputs. So an operand in the
wrong register, a shared one, or a variable in a clobbered one changes the result. The argument is a number of seeds.
"""

import os
import random
import subprocess
import sys

REGISTERS = ["rax", "rbx", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15"]
LETTERS = {"rax": "a", "rbx": "b", "rcx": "c", "rdx": "d", "rsi": "S", "rdi": "D"}
VARIABLES, MASK = 16, 2**64 - 1


def statement(rng, values):
    """Gives C text, and applies its effect to `values`."""
    free = rng.sample(REGISTERS, len(REGISTERS))
    clobbers = [free.pop() for _ in range(rng.choice([0, 0, 1, 3, 8]))]
    targets = rng.sample(range(VARIABLES), VARIABLES)
    outputs, inputs, declarations, after = [], [], [], []
    reads, early, late, results, total = [], [], [], {}, 0
    for n in range(rng.choice([1, 2, 3, len(free), len(free) + 2])):
        register = free.pop() if free else None
        letter = rng.choice(["r", "r", "rm", LETTERS.get(register, "r")]) if register else "rm"
        kind = rng.choice(["in", "in", "out", "early", "both", "tied", "memory" if register else "in"])
        a, b, target = rng.randrange(VARIABLES), rng.randrange(VARIABLES), targets.pop()
        source, value = rng.choice([(f"v{a}", values[a]), (f"v{a} ^ v{b}", values[a] ^ values[b]), (f"{n}UL", n),
                                    (f"same(v{a})", values[a])])
        place, step = f"v{target}", rng.randrange(1000)
        if register and kind == "both" and rng.random() < 0.3:
            declarations.append(f'register unsigned long r{n} asm("{register}") = {place};')
            after.append(f"{place} = r{n};")
            place, letter = f"r{n}", "r"
        if kind in ("in", "memory"):
            inputs.append(f'[o{n}] "{letter}"({source})' if kind == "in" else f'[o{n}] "m"(*at(&cells[{n}], v{a}))')
            reads.append(n)
            total += value if kind == "in" else values[a]
        elif kind in ("out", "early"):
            outputs.append(f'[o{n}] "={"&" * (kind == "early")}{letter}"({place})')
            (early if kind == "early" else late).append(f"movq ${step}, %[o{n}]")
            results[target] = step
        else:
            letter = letter if kind == "both" or not register else letter[0]
            is_tied = kind == "tied" and register
            outputs.append(f'[o{n}] "{"=" if is_tied else "+"}{letter}"({place})')
            inputs += [f'"[o{n}]"({source})'] if is_tied else []
            late.append(f"addq ${step}, %[o{n}]")
            results[target] = (value if is_tied else values[target]) + step & MASK
    lines = [f"movq $-1, %%{register}" for register in clobbers] + early
    lines += [f"movq %[o{n}], %%xmm1; paddq %%xmm1, %%xmm0" for n in reads]
    lines = ["pxor %%xmm0, %%xmm0", *lines, "movq %%xmm0, total(%%rip)", *late]
    is_goto = rng.random() < 0.2 and len(outputs) + len(inputs) < 15
    lines += ["jmp %l[out]"] * (is_goto and rng.random() < 0.5)
    names = ", ".join(f'"{name}"' for name in [*clobbers, "xmm0", "xmm1", "memory"])
    parts = [f'"{"; ".join(lines)}"', ", ".join(outputs), ", ".join(inputs), names]
    text = f"asm volatile {'goto' * is_goto}({' : '.join(parts)}"
    for target, result in results.items():
        values[target] = result
    kept, sink = rng.randrange(VARIABLES), targets.pop() if targets else 0
    values[sink] = values[kept] + total & MASK
    ending = " : out); out:;" if is_goto else ");"
    return f"{{ __label__ out; {' '.join(declarations)} {text}{ending} {' '.join(after)} }} v{sink} = v{kept} + total;"


def function(rng, name):
    values = [rng.getrandbits(64) for _ in range(VARIABLES)]
    lines = [f"static void {name}(void) {{", *(f"unsigned long v{i} = {value}UL;" for i, value in enumerate(values))]
    lines += [statement(rng, values) for _ in range(rng.randrange(1, 5))]
    lines += [f'if (v{i} != {value}UL) puts("{name}: v{i} is wrong");' for i, value in enumerate(values)]
    return "\n".join([*lines, "}"])


def program(rng, count):
    return "\n".join([
        "#include <stdio.h>",
        "unsigned long total, cells[20];",
        "static unsigned long same(unsigned long x) { return x; }",
        "static unsigned long *at(unsigned long *cell, unsigned long x) { *cell = x; return cell; }",
        *(function(rng, f"f{i}") for i in range(count)),
        # The caller's own variables are in callee-saved registers.
        f"static void (*const all[])(void) = {{{', '.join(f'f{i}' for i in range(count))}}};",
        "int main(void) { long a = 0, b = 0, c = 0, d = 0;",
        f'for (int i = 0; i < {count}; i++) {{ all[i](); a++, b++, c++, d++; }} printf("%ld\\n", a + b + c + d); }}',
    ])


for seed in range(int(sys.argv[1]) if len(sys.argv) > 1 else 3):
    with open("random.c", "w") as file:
        file.write(program(random.Random(seed), 200))
    subprocess.run([os.environ["CC"], "-w", "random.c", "-o", "random"], check=True)
    output = subprocess.run(["./random"], check=True, capture_output=True, text=True).stdout
    assert output == "800\n", f"seed {seed}: {output}"
