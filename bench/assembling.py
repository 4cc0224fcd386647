"""Races `lathe as` against GNU as, on what gcc makes of the corpus."""

from __future__ import annotations

import shutil
from pathlib import Path
from typing import TYPE_CHECKING

from tests.corpus import Program
from tests.run import execute, is_picked

if TYPE_CHECKING:
    from bench.run import Bench, Entry

STYLES = ["-O0", "-O0 -g", "-O2 -g -fPIC", "-O2 -mavx2 -masm=intel"]


def assemble(bench: Bench, program: Program, texts: Path, assembler: str) -> Entry:
    entry = bench.compile_program(program, bench.lathe)
    entry.commands = [[assembler, str(texts / f"{source.stem}.s"), "-o", f"{source.stem}.o"]
                      for source in program.sources]
    return entry


def race_assembling(bench: Bench) -> None:
    bench.start_table("Assembling", "Lathe", "GNU as", "Lead in wall time", "Lead in processor time")
    assemblers = str(Path(bench.lathe).with_name("lathe-as")), shutil.which("as") or "as"
    for program in bench.programs:
        for style in STYLES:
            name = f"assemble {program.name} {style}"
            if not is_picked(name, bench.filters):
                continue
            texts = bench.new_folder()
            for source in program.sources:
                command = ["gcc", "-w", "-S", *style.split(), *program.options, str(source)]
                execute(command, texts, seconds=600).require_success("gcc")
            ours, theirs = bench.race([assemble(bench, program, texts, assembler) for assembler in assemblers])
            bench.print_row(name, ours, theirs, f"{theirs.wall / ours.wall:.1f}x",
                            f"{theirs.processor / ours.processor:.1f}x")
