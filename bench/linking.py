"""Races `lathe ld` against mold and lld, on five links that Debian's packages supply.

Each linker gets the words that gcc would give it, and replaces its own earlier output, as in a rebuild.
"""

from __future__ import annotations

import filecmp
import re
import shlex
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from bench.link_shapes import SHAPES, Workshop
from tests.corpus import WORKLOADS
from tests.run import TESTS, Failure, execute, is_picked

if TYPE_CHECKING:
    from bench.run import Bench, Entry

LLVM = Path("/usr/lib/llvm-14")
PYTHON = Path("/usr/lib/python3.11/config-3.11d-x86_64-linux-gnu")
DEBUG_LIBSTDCXX = "/usr/lib/x86_64-linux-gnu/debug/libstdc++.a"
LLVM_NEEDS = ["-lrt", "-ldl", "-lm", "-lz3", "-lz", "-ltinfo", "-lxml2", "-lffi"]
LEFT_OUT_OF_LLVM = re.compile("Polly|LLVMExtensions|LLVMLTO|LineEditor")  # they need archives that Debian lacks
SOURCES = {
    "hello.o": ["gcc", str(TESTS.parent / "examples/hello.c")],
    "llvm.o": ["gcc", f"-I{LLVM}/include", str(WORKLOADS / "llvm-work.c")],
    "throw.o": ["g++", "-g", str(WORKLOADS / "throw.cc")],
}
THREAD_COUNTS = 1, 2, 3, 8


@dataclass
class Link:
    name: str
    driver: list[str]  # the command that would make it, less its output
    check: Callable[[Path], None]


def output_of(command: list[str], folder: Path) -> str:
    outcome = execute(command, folder, seconds=600)
    outcome.require_success(shlex.join(command))
    return outcome.output


def expect_match(pattern: str, command: list[str], folder: Path) -> None:
    output = output_of(command, folder)
    if not re.search(pattern, output):
        raise Failure(f"{shlex.join(command)} printed {output!r}, which does not match {pattern!r}")


def check_hello(program: Path) -> None:
    expect_match(r"\AHello, world!\n\Z", [str(program)], program.parent)


def check_llvm(program: Path) -> None:
    expect_match(r"movl\s+\$42, %eax", [str(program)], program.parent)


def check_llvm_library(user: str, library: Path) -> None:
    output_of(["gcc", user, str(library), "-Wl,--allow-shlib-undefined", "-o", "user"], library.parent)
    check_llvm(library.with_name("user"))


def check_python(program: Path) -> None:
    folder = program.parent
    expect_match(r"\A(caught\n42|42\ncaught)\n\Z", [str(program), "-S", "-I", "-c", "print(6 * 7)"], folder)
    address = next(line.split()[0] for line in output_of(["nm", str(program)], folder).splitlines()
                   if line.endswith(" PyList_Append"))
    expect_match(r"listobject\.c:\d", ["addr2line", "-e", str(program), address], folder)


def whole(archives: list[str]) -> list[str]:
    return ["-Wl,--whole-archive", *archives, "-Wl,--no-whole-archive"]


def prepare_links(folder: Path) -> list[Link]:
    for name, command in SOURCES.items():
        output_of([*command, "-O2", "-c", "-o", name], folder)
    hello, llvm, throw = (str(folder / name) for name in SOURCES)
    listed = output_of([str(LLVM / "bin/llvm-config"), "--link-static", "--libfiles", "all"], folder)
    archives = [path for path in listed.split() if not LEFT_OUT_OF_LLVM.search(path)]
    python = [str(PYTHON / "python.o"), throw, str(PYTHON / "libpython3.11d.a"), *whole([DEBUG_LIBSTDCXX])]
    return [
        Link("hello-pie", ["gcc", hello], check_hello),
        Link("hello-static", ["gcc", "-static", hello], check_hello),
        Link("debug", ["gcc", "-no-pie", "-Wl,-E", *python, "-lexpat", "-lz", "-lm"], check_python),
        Link("llvm-exe", ["g++", "-Wl,--gc-sections", llvm, *archives, *LLVM_NEEDS], check_llvm),
        Link("llvm-so", ["g++", "-shared", *whole(archives), *LLVM_NEEDS], partial(check_llvm_library, llvm)),
    ]


def linker_words(link: Link, folder: Path) -> list[str]:
    plan = execute([*link.driver, "-fno-use-linker-plugin", "-o", "out", "-###"], folder).errors
    return next(shlex.split(line)[1:] for line in plan.splitlines() if "/collect2 " in line)


def find_peers(outside: Path) -> list[list[str]]:
    """conda-forge's mold and lld are much newer and quicker than Debian's, which serve where micromamba is missing."""
    home = outside / "linkers"
    if not (home / "bin/mold").exists() and shutil.which("micromamba"):
        output_of(["micromamba", "create", "-qy", "-p", str(home), "-c", "conda-forge", "mold=2.40", "lld=22"], outside)
    mold, lld = (shutil.which(name, path=home / "bin") or shutil.which(name) for name in ("mold", "ld.lld"))
    if not mold or not lld:
        raise Failure("mold or lld is missing: run scripts/need bench")
    return [[mold, "--no-fork"], [lld]]


def enter(bench: Bench, link: Link, command: list[str]) -> Entry:
    from bench.run import Entry

    folder = bench.new_folder()
    return Entry([command], folder, lambda: link.check(folder / "out"))


def check_same_bytes(link: Link, entry: Entry) -> None:
    for count in THREAD_COUNTS:
        output_of([*entry.commands[0], f"--threads={count}", "-o", "again"], entry.folder)
        if not filecmp.cmp(entry.folder / "out", entry.folder / "again", shallow=False):
            raise Failure(f"{link.name} came out differently with {count} threads")


def race_linking(bench: Bench) -> None:
    names = "hello-pie", "hello-static", "debug", "llvm-exe", "llvm-so"
    if not any(is_picked(f"link {name}", bench.filters) for name in names):
        return
    folder = bench.outside.resolve() / "links"
    folder.mkdir(parents=True, exist_ok=True)
    peers = find_peers(folder.parent)
    versions = [" ".join(output_of([peer[0], "--version"], folder).partition(" (")[0].split()[-2:]) for peer in peers]
    bench.start_table("Linking", "Lathe", *versions, "Lead in wall time", "Lead in processor time")
    linkers = [[str(Path(bench.lathe).with_name("lathe-ld"))], *peers]
    for link in prepare_links(folder):
        if not is_picked(f"link {link.name}", bench.filters):
            continue
        words = linker_words(link, folder)
        entries = [enter(bench, link, [*linker, *words]) for linker in linkers]
        ours, *theirs = bench.race(entries)
        check_same_bytes(link, entries[0])
        bench.print_row(f"link {link.name}", ours, *theirs, f"{min(cost.wall for cost in theirs) / ours.wall:.1f}x",
                        f"{min(cost.processor for cost in theirs) / ours.processor:.1f}x")
        for entry in entries:
            shutil.rmtree(entry.folder)


def enter_shape(bench: Bench, write_inputs: Callable[[Workshop, int], list[str]], size: int) -> Entry:
    from bench.run import Entry, expect_output

    lathe, folder = str(Path(bench.lathe).with_name("lathe")), bench.new_folder()
    words = write_inputs(Workshop(lathe, folder), size)
    return Entry([[lathe, "ld", *words, "-o", "out"]], folder, lambda: expect_output(folder / "out", ""))


def grow_links(bench: Bench) -> bool:
    bench.start_table("Generated links", "N", "Lathe at N / 10", "Lathe at N", "Growth")
    linear = True
    for name, (write_inputs, size) in SHAPES.items():
        if is_picked(f"grow link of {name}", bench.filters):
            entries = [enter_shape(bench, write_inputs, count) for count in (size // 10, size)]
            linear &= bench.report_growth(f"grow link of {name}", size, entries)
    return linear
