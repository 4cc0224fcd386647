"""Runs every intrinsic on seeded operands and a spread of immediates, built by Lathe and by gcc, and compares.

The cases come from the generated headers. One that has ways with and without AVX is run in both.
"""

import random
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path

from tests.run import Failure, Test, execute, is_picked, parse_arguments, run_tests

INPUTS = Path(__file__).resolve().parent / "inputs"
PROTOTYPE = re.compile(r'^(.*?) (_\w+)\((.*)\) __attribute__\(\(__intrinsic__\("(.*)"\)\)\);$', re.MULTILINE)
BATCH = 250

# These are compiled but not run: they are privileged, or their results or effects cannot be compared.
NOT_RUN = re.compile(r"rd(tsc|pmc|rand|seed|pid)|eflags|etcsr|monitor|mwait|tpause|[fg]sbase|^_f?x|pkru|invd")
# Which of two NaNs comes out depends on the order of the operands, which a compiler may swap.
COMMUTATIVE = re.compile(r"_(add|mul|fn?m(add|sub)\w*|reduce_(add|mul))(_round)?_[ps]([sd])$")
# gcc takes fewer bits here than the instruction does.
NARROW_IMMEDIATES = {
    r"_mm_(mask_|maskz_)?(blend|permute|shuffle)_pd": 2,
    r"_mm_blend_(ps|epi32)|_mm256_\w*(blend|permute|shuffle)_pd": 4,
    r"_mm256_\w*(extract|insert)[fi]\d+x\d": 1, r"_mm256_\w*shuffle_[fi]\d+x\d": 2, r"_mm_alignr_pi8": 5,
}
FIXED_CHOICES = {"#s": [1, 2, 4, 8], "#r": [4, 8, 9, 10, 11], "#e": [4, 8]}


@dataclass
class Intrinsic:
    result: str
    name: str
    parameters: list[str]
    ways: list[list[str]]  # features, constraints, clobbers, text


def read_intrinsics(compiler: Path) -> list[Intrinsic]:
    folder = compiler.parent.parent / "lib/lathe/include/intrinsics"
    return [Intrinsic(result, name, [] if parameters == "void" else parameters.split(", "),
                      [way.split("|") for way in recipe.split("!")])
            for header in sorted(folder.glob("*.h"))
            for result, name, parameters, recipe in PROTOTYPE.findall(header.read_text())]


def features_of_host(scratch: Path) -> set[str]:
    listing = execute(["gcc", "-march=native", "-Q", "--help=target"], scratch).output
    return {"", *re.findall(r"-m(\S+)\s+\[enabled\]", listing)}


def immediates(intrinsic: Intrinsic, constraint: str, chance: random.Random) -> list[int]:
    if constraint in FIXED_CHOICES:
        return FIXED_CHOICES[constraint]
    bits = next((bits for names, bits in NARROW_IMMEDIATES.items() if re.match(names, intrinsic.name)),
                int(constraint[1:]))
    most = 2**bits - 1
    return sorted({0, most, chance.randint(0, most), chance.randint(1, 7) & most, chance.randint(8, 63) & most})


def choices(intrinsic: Intrinsic, index: int, constraint: str, chance: random.Random) -> list[str]:
    kind = intrinsic.parameters[index]
    if constraint == "#c":
        return [f"({kind}){chance.uniform(-99, 99):.3f}"]
    if constraint.startswith("#"):
        return [str(number) for number in immediates(intrinsic, constraint, chance)]
    if kind.endswith("*"):
        is_unaligned = bool(re.search("loadu|storeu|lddqu", intrinsic.name))
        return [f"(void *)(memory + MEMORY_SIZE / 2 + {128 * ('u2_' in intrinsic.name) * index + 3 * is_unaligned})"]
    return [f"*({kind} *)operands[{index}]"]


def calls(intrinsic: Intrinsic, way: list[str]) -> Iterator[list[str]]:
    chance = random.Random(intrinsic.name)
    count = len(intrinsic.parameters)
    constraints = way[1].split(",")[-count:] if way[1] and count else [""] * count
    every = list(product(*(choices(intrinsic, index, own, chance) for index, own in enumerate(constraints))))
    yield from map(list, chance.sample(every, min(len(every), 5)))
    if way[3].startswith("=set") and not way[1]:
        yield [choices(intrinsic, index, "#c", chance)[0] for index in range(count)]


def operand_kinds(intrinsic: Intrinsic, way: list[str]) -> str:
    kinds = ["n" if re.match("__bs[fr]", intrinsic.name) else "v"] * len(intrinsic.parameters)
    if index := re.search(r"(?:gather|scatter)([dq]).*\(%\d,%(\d),", way[3]):
        kinds[int(index[2]) - (intrinsic.result != "void")] = index[1]
    return "".join(kinds)


def statement(intrinsic: Intrinsic, call: str) -> str:
    if intrinsic.result == "void" or "undefined" in intrinsic.name:
        return f"(void){call};"
    widened = re.search(r"cast..(128|256)_..(256|512)", intrinsic.name)  # its upper part is undefined
    cut = f" memset(result + {int(widened[1]) // 8}, 0, VECTOR_SIZE - {int(widened[1]) // 8});" if widened else ""
    return f"*({intrinsic.result} *)result = {call};{cut}"


def program(intrinsics: list[Intrinsic], features: set[str]) -> str:
    lines, rows = ["#include <string.h>", "#include <x86intrin.h>", '#include "driver.h"'], []
    for intrinsic in intrinsics:
        commutative = COMMUTATIVE.search(intrinsic.name)
        nan_size = {"s": 4, "d": 8}[commutative[5]] if commutative else 0
        for way in intrinsic.ways:
            for arguments in calls(intrinsic, way):
                function = f"case_{len(lines)}"
                call = f"{intrinsic.name}({', '.join(arguments)})"
                lines.append(f'TARGET("{way[0] or "sse2"}") void {function}(void) {{ {statement(intrinsic, call)} }}')
                if features.issuperset(way[0].split(",")) and not NOT_RUN.search(intrinsic.name):
                    title = f"{intrinsic.name}({', '.join(word for word in arguments if word.isdigit())}) {way[0]}"
                    rows.append(f'{{"{title}", {function}, "{operand_kinds(intrinsic, way)}", {nan_size}}},')
                else:
                    lines[-1] = f"#ifndef REFERENCE\n{lines[-1]}\n#endif"
    return "\n".join([*lines, "const Case cases[] = {", *rows, "{0}};\n"])


def compare(compiler: Path, intrinsics: list[Intrinsic], scratch: Path) -> None:
    (scratch / "cases.c").write_text(program(intrinsics, features_of_host(scratch)))
    execute(["gcc", "-O1", "-c", str(INPUTS / "driver.c")], scratch).require_success("gcc")
    printed = []
    # Without optimization, gcc has macros for some, and a few of those do not compile.
    lathe = [str(compiler), "-DTARGET(x)=__attribute__((target(x)))"]
    for command in (["gcc", "-Og", "-ffp-contract=off", "-march=native", "-DREFERENCE", "-DTARGET(x)="],
                    lathe, [*lathe, "-O2"]):
        execute([*command, "-Werror", f"-I{INPUTS}", "cases.c", "driver.o", "-o", "cases"],
                scratch).require_success(command[0])
        outcome = execute(["./cases"], scratch)
        outcome.require_success(f"what {command[0]} built")
        printed.append(outcome.output.splitlines())
    wrong = [theirs.partition(":")[0] for theirs, *ours in zip(*printed, strict=True) if set(ours) != {theirs}]
    if wrong:
        raise Failure("these differ from gcc's:\n" + "\n".join(wrong))


def batches(compiler: Path, intrinsics: list[Intrinsic]) -> dict[str, Test]:
    parts = (intrinsics[start:start + BATCH] for start in range(0, len(intrinsics), BATCH))
    return {f"{part[0].name} to {part[-1].name}": partial(compare, compiler, part) for part in parts}


def main() -> int:
    arguments = parse_arguments(__doc__)
    compiler = arguments.build / "bin/lathe-cc"
    picked = [intrinsic for intrinsic in read_intrinsics(compiler) if is_picked(intrinsic.name, arguments.filters)]
    print(f"{len(picked)} intrinsics")
    return run_tests(batches(compiler, picked), [])


if __name__ == "__main__":
    sys.exit(main())
