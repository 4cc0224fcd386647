"""The code for vector operators and inline assembly, beside gcc -O0's."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from tests.corpus import WORKLOADS
from tests.run import execute

if TYPE_CHECKING:
    from bench.run import Bench, Entry

EXPECTED = "210665612 71 1200000 10225999288003377695\n"  # from gcc


def run_vectors(bench: Bench, compiler: str) -> Entry:
    entry = bench.build_executable(WORKLOADS / "vectors.c", EXPECTED, compiler)
    execute(entry.commands[0], entry.folder).require_success(compiler)
    entry.commands = [["./out"]]
    return entry


def race_vectors(bench: Bench) -> None:
    bench.start_table("Vectors and inline assembly", "Lathe", "gcc -O0", "Lead in wall time", "Lead in processor time")
    bench.duel("run vectors.c", partial(run_vectors, bench), "gcc")
