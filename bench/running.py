"""From source to a running function: `lathe run` against `tcc -run`, and liblathe against libtcc."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from tests.corpus import WORKLOADS
from tests.run import TESTS, Failure, execute

if TYPE_CHECKING:
    from bench.run import Bench, Entry

# Each f gives x * x + 1.
ONE_LINE = "int f(int x) { return x * x + 1; }\n"
WITH_HEADERS = """#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int f(int x) {
    char text[20];
    snprintf(text, sizeof text, "%d", x * x);
    return atoi(text) + !!strlen(text);
}
"""
MANY_FUNCTIONS = "".join(
    f"int g{i}(int x) {{ int sum = 0; for (int i = 0; i < x; i++) sum += x + {i}; return sum; }}\n" for i in range(2000)
) + "int f(int x) { return g0(x) + 1; }\n"


def expect(entry: Entry, command: list[str], expected: str) -> Entry:
    def check() -> None:
        output = execute(command, entry.folder).output
        if output != expected:
            raise Failure(f"{command[0]} printed {output!r}, and not {expected!r}")

    entry.commands, entry.check = [command], check
    return entry


def run_source(bench: Bench, compiler: str) -> Entry:
    tool = [str(Path(compiler).with_name("lathe")), "run"] if compiler == bench.lathe else [compiler, "-run"]
    return expect(bench.compile_headers(compiler), [*tool, str(TESTS.parent / "examples/hello.c")], "Hello, world!\n")


def use_library(bench: Bench, source: str, count: int, compiler: str) -> Entry:
    """Debian has only a static libtcc, so both sides are static."""
    entry = bench.compile_headers(compiler)
    prefix = Path(bench.lathe).parent.parent
    library = ([f"-I{prefix}/include", f"{prefix}/lib/liblathe.a", "-lm"] if compiler == bench.lathe
               else ["-DLIBTCC", "-ltcc"])
    execute(["gcc", "-O2", str(WORKLOADS / "library-work.c"), *library, "-o", "host"],
            entry.folder).require_success("gcc")
    (entry.folder / "source.c").write_text(source)
    return expect(entry, ["./host", str(count), "source.c"], f"{sum(x * x + 1 for x in range(1, count + 1))}\n")


def race_running(bench: Bench) -> None:
    bench.start_table("Running in memory", "Lathe", "tcc", "Lead in wall time", "Lead in processor time")
    bench.duel("in memory: run hello.c", partial(run_source, bench), bench.tcc)
    for name, source, count in [("one line", ONE_LINE, 1000), ("one line", ONE_LINE, 1),
                                ("three headers", WITH_HEADERS, 50), ("2,000 functions", MANY_FUNCTIONS, 10)]:
        times = f"{count:,} times" if count > 1 else "once, with the host's start"
        bench.duel(f"in memory: library, {name}, {times}", partial(use_library, bench, source, count), bench.tcc)
