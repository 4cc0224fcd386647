"""What -g and -S cost, and how the code of -g compares with gcc's."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from tests.corpus import Program
from tests.run import execute, is_picked

if TYPE_CHECKING:
    from bench.run import Bench, Entry


def compile_with(bench: Bench, program: Program, option: str) -> Entry:
    entry = bench.compile_program(program, bench.lathe)
    entry.commands = [[*command, option] for command in entry.commands]
    return entry


def print_as_text(bench: Bench, program: Program) -> Entry:
    entry = compile_with(bench, program, "-S")
    check_objects = entry.check

    def check() -> None:
        for source in program.sources:
            execute(["as", f"{source.stem}.s", "-o", f"{source.stem}.o"], entry.folder).require_success("as")
        check_objects()

    entry.check = check
    return entry


def race_debugging(bench: Bench) -> None:
    bench.start_table("Debugging information", "-c", "-c -g", "Cost in wall time", "Cost in processor time", "-S")
    for program in bench.programs:
        name = f"debug {program.name}"
        if is_picked(name, bench.filters):
            plain, described, text = bench.race([bench.compile_program(program, bench.lathe),
                                                 compile_with(bench, program, "-g"), print_as_text(bench, program)])
            bench.print_row(name, plain, described, f"{described.wall / plain.wall:.2f}x",
                            f"{described.processor / plain.processor:.2f}x", text)

    bench.start_table("Generated code", "Lathe -g", "gcc -O0 -g", "Lead in wall time", "Lead in processor time")
    for program in bench.programs:
        bench.duel(f"debug build of {program.name}", partial(bench.run_program, program, options=["-g"]), "gcc")
