"""Links that are large in one way each, to check that the linker's time grows no faster than the job.

Each shape writes its inputs into a folder, and returns the linker's words. The program must exit with status 0.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from tests.run import execute

EXIT = "mov $60, %eax; xor %edi, %edi; syscall"
NAMES_PER_LIBRARY = 100


@dataclass
class Workshop:
    lathe: str
    folder: Path

    def run(self, *command: str) -> None:
        execute(list(command), self.folder).require_success(command[0])

    def assemble(self, name: str, lines: Iterable[str]) -> str:
        (self.folder / "source.s").write_text("\n".join(lines) + "\n")
        self.run(self.lathe, "as", "source.s", "-o", f"{name}.o")
        return f"{name}.o"


def function(name: str, body: str = "ret") -> str:
    return f".globl {name}; .type {name}, @function; {name}: {body}"


def many_libraries(shop: Workshop, count: int) -> list[str]:
    names = [[f"f{i}_{j}" for j in range(NAMES_PER_LIBRARY)] for i in range(count)]
    for i, own in enumerate(names):
        shop.run(shop.lathe, "ld", "-shared", shop.assemble("part", map(function, own)), "-o", f"lib{i}.so")
    users = (function(f"use_{name}", f"jmp {name}") for own in names for name in own)
    main = shop.assemble("main", [function("_start", f"call use_{names[-1][-1]}; {EXIT}"), *users])
    return ["-dynamic-linker", "/lib64/ld-linux-x86-64.so.2", main, "--as-needed",
            *(f"./lib{i}.so" for i in range(count))]


def many_archives(shop: Workshop, count: int) -> list[str]:
    """Each needs the next."""
    for i in range(count):
        shop.run("ar", "rc", f"{i}.a", shop.assemble("part", [function(f"f{i}", f"jmp f{i + 1}")]))
    main = shop.assemble("main", [function("_start", "jmp f0"), function(f"f{count}", EXIT)])
    return [main, "--start-group", *(f"{i}.a" for i in range(count)), "--end-group"]


def many_sections(shop: Workshop, count: int) -> list[str]:
    chain = (f'.section .text.f{i}, "axG", @progbits, f{i}, comdat; ' +
             function(f"f{i}", f".cfi_startproc; jmp f{i + 1}; .cfi_endproc") for i in range(count))
    main = shop.assemble("main", [function("_start", "jmp f0"), function(f"f{count}", EXIT), *chain])
    return ["--gc-sections", "--eh-frame-hdr", main]


def many_strings(shop: Workshop, count: int) -> list[str]:
    """Four objects, each of which shares half of its strings with the next."""
    def part(first: int) -> Iterable[str]:
        numbers = range(first, first + count // 4)
        yield '.section .debug_str, "MS", @progbits, 1'
        yield from (f'.L{i}: .string "a name that is told from the others only by its end, {i}"' for i in numbers)
        yield ".section .debug_info"
        yield from (f".long .L{i}" for i in numbers)

    main = shop.assemble("main", [function("_start", EXIT)])
    return [main, *(shop.assemble(f"part{i}", part(i * count // 8)) for i in range(4))]


SHAPES: dict[str, tuple[Callable[[Workshop, int], list[str]], int]] = {
    "shared libraries": (many_libraries, 1000),
    "archives": (many_archives, 4000),
    "sections": (many_sections, 200_000),
    "strings": (many_strings, 2_000_000),
}
