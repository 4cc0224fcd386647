#!/usr/bin/env python3
"""Checks that each folder of src/ includes only itself and folders on lower rows."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ROWS = ["base", "obj", "ir", "x64", "as link load", "opt codegen", "c pascal jvm", "driver",
        "explain api tools", "cli"]
ROW_OF = {folder: row for row, folders in enumerate(ROWS) for folder in folders.split()}
INCLUDE = re.compile(r'\s*#\s*include\s*"([^"]*)"')


def problems_in(path: Path) -> Iterator[str]:
    folder = path.parts[1]
    if folder not in ROW_OF:
        yield f"{path}:1: error: '{folder}' is on no row of {Path(__file__).name}"
        return
    for number, line in enumerate((ROOT / path).read_text().splitlines(), 1):
        if not (include := INCLUDE.match(line)):
            continue
        parts = Path(include[1]).parts
        if parts[0] not in ROW_OF or ".." in parts:
            yield f"{path}:{number}: error: name '{include[1]}' by its path from src/"
        elif parts[0] != folder and ROW_OF[parts[0]] >= ROW_OF[folder]:
            yield f"{path}:{number}: error: {folder}/ may not include {parts[0]}/, which is not on a lower row"


def main() -> int:
    sources = (path.relative_to(ROOT) for path in sorted((ROOT / "src").rglob("*")) if path.is_file())
    problems = [problem for path in sources for problem in problems_in(path)]
    for problem in problems:
        print(problem)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
