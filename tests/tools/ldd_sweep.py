"""ldd beside glibc's, on the system's own programs and libraries."""

import difflib
import re
from functools import partial
from pathlib import Path

from tests.run import Failure, Test
from tests.tools.agree import run

OPTIONS: list[list[str]] = [[], ["-v"], ["-u"], ["-d"], ["-r"]]


def listing(command: list[str | Path]) -> list[str]:
    status, output = run(command)
    return [f"status {status}", *re.sub(rb"\(0x[0-9a-f]{16}\)", b"(ADDRESS)", output).decode().splitlines()]


def compare(lathe: str | Path, arguments: list[str | Path]) -> None:
    ours, theirs = listing([lathe, "ldd", *arguments]), listing(["ldd", *arguments])
    if ours != theirs:
        lines = list(difflib.unified_diff(theirs, ours, "glibc", "Lathe", lineterm="", n=1))
        raise Failure("\n".join([f"ldd {' '.join(map(str, arguments))}", *lines[:20]]))


def check(lathe: Path, file: Path, scratch: Path) -> None:
    for options in OPTIONS:
        compare(lathe, [*options, file])


def checks(lathe: Path, files: list[Path]) -> dict[str, Test]:
    return {f"ldd {file}": partial(check, lathe, file) for file in files}
