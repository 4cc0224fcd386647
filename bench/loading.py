"""How long programs take to start under `lathe load`, against their time under glibc's loader."""

from __future__ import annotations

import filecmp
from pathlib import Path
from typing import TYPE_CHECKING

from tests.run import Failure, is_picked

if TYPE_CHECKING:
    from bench.run import Bench

COMMANDS = [
    ["/usr/bin/true"],
    ["/usr/bin/bash", "-c", "echo hello"],
    ["/usr/bin/git", "--version"],
    ["/usr/bin/perl", "-e", "print 1"],
    ["/usr/bin/perl", "-MPOSIX", "-e", "print 1"],
    ["/usr/bin/python3", "-c", "pass"],
    ["/usr/bin/python3", "-c", "import ctypes, sqlite3, ssl"],
    ["/usr/bin/clang", "--version"],
]
ALLOWED_RATIO, ALLOWED_EXTRA = 1.1, 1.0  # ms


def race_loading(bench: Bench) -> None:
    from bench.run import Entry

    bench.start_table("Starting", "lathe load", "Natively", "Allowed wall ms")
    starts: list[list[str]] = [[str(Path(bench.lathe).with_name("lathe")), "load"], []]
    for command in COMMANDS:
        name = f"load {' '.join(command).removeprefix('/usr/bin/')}"
        if not is_picked(name, bench.filters):
            continue
        entries = [Entry([[">", "printed", *start, *command]], bench.new_folder(), lambda: None) for start in starts]
        ours, native = bench.race(entries, seconds=1)
        if not filecmp.cmp(entries[0].folder / "printed", entries[1].folder / "printed", shallow=False):
            raise Failure(f"{name}: it printed something else than natively")
        allowed = ALLOWED_RATIO * native.wall + ALLOWED_EXTRA
        bench.print_row(name, ours, native, f"{allowed:.2f}{', exceeded' * (ours.wall > allowed)}")
