"""What -Wall -Wextra cost."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tests.run import is_picked

if TYPE_CHECKING:
    from bench.run import Bench


def race_warnings(bench: Bench) -> None:
    bench.start_table("Warnings", "-c", "-c -Wall -Wextra", "Cost in wall time", "Cost in processor time")
    for program in bench.programs:
        name = f"-Wall {program.name}"
        if not is_picked(name, bench.filters):
            continue
        entries = [bench.compile_program(program, bench.lathe) for _ in range(2)]
        for entry, options in zip(entries, ("", "-Wall -Wextra")):
            entry.commands = [[word for word in command if word != "-w"] + options.split()
                              for command in entry.commands]
        plain, checked = bench.race(entries)
        bench.print_row(name, plain, checked, f"{checked.wall / plain.wall:.2f}x",
                        f"{checked.processor / plain.processor:.2f}x")
