"""Races Lathe against tcc, and the code that it makes against gcc -O0's. Then checks that time grows with size.

The contestants take turns, many times over, and the minima are compared: on a shared machine, noise only adds.
What was timed is then linked, run and checked. The tables are in Markdown.
"""

import math
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bench.assembling import race_assembling
from bench.checking import race_warnings
from bench.debugging import race_debugging
from bench.embedding import race_embedding
from bench.linking import grow_links, race_linking
from bench.loading import race_loading
from bench.running import race_running
from bench.tools import race_tools
from bench.vectors import race_vectors
from tests.corpus import WORKLOADS, Program, programs
from tests.run import TESTS, Failure, execute, is_picked, parse_arguments
from tests.stress.shapes import SHAPES, expected_output

FEWEST_ROUNDS, SECONDS_PER_RACE = 7, 3
TIME_LIMIT = 900  # seconds; the peers are slow to optimize SQLite
STEEPEST_GROWTH = 20  # in processor time, for ten times the input
NOISE_FLOOR = 50  # ms; what is quicker cannot be said to grow


@dataclass
class Cost:
    wall: float = math.inf  # ms
    processor: float = math.inf  # ms
    memory: float = 0  # MB

    def __str__(self) -> str:
        return f"{self.wall:.2f} / {self.processor:.2f} / {self.memory:.1f}"


@dataclass
class Entry:
    """One side of a race. Its commands count as one job: times add up, and memory is the largest."""

    commands: list[list[str]]
    folder: Path
    check: Callable[[], None]
    clear: Callable[[], None] | None = None  # before each round


def expect_output(program: Path, expected: str) -> None:
    outcome = execute([str(program)], program.parent)
    outcome.require_success(program.name)
    if outcome.output != expected:
        raise Failure(f"{program.name} printed {outcome.output!r}, and not {expected!r}")


class Bench:
    def __init__(self, build: Path, outside: Path, filters: list[str], scratch: Path) -> None:
        self.measure = str(build / "obj/measure")
        self.lathe = str(build / "bin/lathe-cc")
        self.tcc = shutil.which("tcc") or sys.exit("tcc is missing: run scripts/need bench")
        self.outside, self.filters, self.scratch = outside, filters, scratch
        self.programs = programs(outside)
        self.heading = ""

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))

    def race(self, entries: list[Entry], seconds: float = SECONDS_PER_RACE,
             fewest_rounds: int = FEWEST_ROUNDS) -> list[Cost]:
        best = [[Cost() for _ in entry.commands] for entry in entries]
        rounds, deadline = 0, time.monotonic() + seconds
        while (rounds := rounds + 1) <= fewest_rounds or time.monotonic() < deadline:
            for entry, costs in zip(entries, best):
                if entry.clear:
                    entry.clear()
                for command, cost in zip(entry.commands, costs):
                    outcome = execute([self.measure, *command], entry.folder, seconds=TIME_LIMIT)
                    outcome.require_success(" ".join(command))
                    wall, processor, memory = map(float, outcome.output.split())
                    cost.wall, cost.processor = min(cost.wall, wall), min(cost.processor, processor)
                    cost.memory = max(cost.memory, memory)
        for entry in entries:
            entry.check()
        return [Cost(sum(cost.wall for cost in costs), sum(cost.processor for cost in costs),
                     max(cost.memory for cost in costs)) for costs in best]

    def start_table(self, *columns: str) -> None:
        """The heading waits for the first row, since the filters may leave none."""
        self.heading = f"\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|\n"

    def print_row(self, *cells: object) -> None:
        print(f"{self.heading}| {' | '.join(map(str, cells))} |", flush=True)
        self.heading = ""

    def duel(self, name: str, enter: Callable[[str], Entry], peer: str) -> None:
        if is_picked(name, self.filters):
            ours, theirs = self.race([enter(self.lathe), enter(peer)])
            self.print_row(name, ours, theirs, f"{theirs.wall / ours.wall:.2f}x",
                           f"{theirs.processor / ours.processor:.2f}x")

    def compile_program(self, program: Program, compiler: str) -> Entry:
        folder = self.new_folder()
        objects = [folder / f"{source.stem}.o" for source in program.sources]
        return Entry([[compiler, "-w", *program.options, "-c", str(source)] for source in program.sources], folder,
                     lambda: program.check(program.link([compiler], objects, folder / "out"), self.outside))

    def compile_headers(self, compiler: str) -> Entry:
        folder = self.new_folder()

        def check() -> None:
            execute([compiler, "headers.o", "-o", "out"], folder).require_success(compiler)
            expect_output(folder / "out", "hello 3\n")

        return Entry([[compiler, "-c", str(WORKLOADS / "headers.c")]], folder, check)

    def build_executable(self, source: Path, expected: str, compiler: str) -> Entry:
        folder = self.new_folder()
        return Entry([[compiler, str(source), "-o", "out"]], folder, lambda: expect_output(folder / "out", expected))

    def run_program(self, program: Program, compiler: str, options: Sequence[str] = ()) -> Entry:
        folder = self.new_folder()
        product = program.link([compiler, *options], program.sources, folder / "out")
        return Entry([[str(product), *program.arguments]], folder, lambda: program.check(product, self.outside))

    def compiling(self) -> None:
        self.start_table("Compiling", "Lathe", "tcc", "Lead in wall time", "Lead in processor time")
        for program in self.programs:
            files = program.sources[0].name if len(program.sources) == 1 else f"{program.name}, file by file"
            self.duel(f"compile {files}", partial(self.compile_program, program), self.tcc)
        self.duel("compile headers.c", self.compile_headers, self.tcc)
        hello = partial(self.build_executable, TESTS.parent / "examples/hello.c", "Hello, world!\n")
        self.duel("compile and link hello.c", hello, self.tcc)

    def running(self) -> None:
        self.start_table("Generated code", "Lathe", "gcc -O0", "Lead in wall time", "Lead in processor time")
        for program in self.programs:
            self.duel(f"run {program.name}", partial(self.run_program, program), "gcc")

    def growing(self) -> bool:
        self.start_table("Generated sources", "N", "Lathe at N / 10", "Lathe at N", "Growth")
        linear = True
        for name, shape in SHAPES.items():
            if not is_picked(f"grow {name}", self.filters):
                continue
            entries = []
            for size in shape.size // 10, shape.size:
                source = self.new_folder() / "main.c"
                source.write_text(shape.source(size))
                entries.append(self.build_executable(source, expected_output(size), self.lathe))
            linear &= self.report_growth(f"grow {name}", shape.size, entries)
        return linear

    def report_growth(self, name: str, size: int, entries: list[Entry]) -> bool:
        """The entries are one job at a tenth of the size and at the whole. False if its time grows faster."""
        small, large = self.race(entries, seconds=0)
        growth = large.processor / small.processor
        too_steep = growth > STEEPEST_GROWTH and large.processor > NOISE_FLOOR
        self.print_row(name, size, small, large, f"{growth:.1f}x{', too steep' * too_steep}")
        return not too_steep


def describe_machine() -> str:
    names = (line for line in Path("/proc/cpuinfo").read_text().splitlines() if line.startswith("model name"))
    return f"{next(names).partition(': ')[2]}, {len(os.sched_getaffinity(0))} cores"


def main() -> int:
    arguments = parse_arguments(__doc__)
    with tempfile.TemporaryDirectory(prefix="lathe-bench-") as scratch:
        bench = Bench(arguments.build, arguments.outside, arguments.filters, Path(scratch))
        print(f"{describe_machine()}. Figures are wall ms / processor ms / peak MB.")
        try:
            bench.compiling()
            bench.running()
            race_assembling(bench)
            race_linking(bench)
            race_debugging(bench)
            race_vectors(bench)
            race_warnings(bench)
            race_embedding(bench)
            race_loading(bench)
            race_running(bench)
            race_tools(bench)
            return 0 if grow_links(bench) & bench.growing() else 1
        except Failure as failure:
            sys.exit(str(failure))


if __name__ == "__main__":
    sys.exit(main())
