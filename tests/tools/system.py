"""Compares the object tools with GNU's on the system's own libraries, archives, objects and programs.

Each module `tests/tools/NAME_sweep.py` gives `checks(lathe, files)`: tests by name. FILES=N sets how many are taken.
"""

import importlib
import os
import random
import sys
from pathlib import Path

from tests.run import Test, parse_arguments, run_tests

FOLDERS = ["/usr/bin", "/usr/lib/x86_64-linux-gnu", "/usr/lib/gcc/x86_64-linux-gnu/12", "/usr/lib/llvm-14/lib"]
RUST = ["/usr/lib/rustlib/x86_64-unknown-linux-gnu/lib"]
LARGEST = 4 << 20  # bytes; GNU's tools take seconds on more


def is_binary(path: Path) -> bool:
    if path.is_symlink() or not path.is_file() or not os.access(path, os.R_OK) or path.stat().st_size > LARGEST:
        return False
    with path.open("rb") as file:
        return file.read(4) in (b"\x7fELF", b"!<ar")


def system_files(count: int) -> list[Path]:
    """A seeded sample that takes from each folder and suffix in turn, so that rare kinds are in it."""
    kinds: dict[tuple[str, str], list[Path]] = {}
    for folder in FOLDERS + RUST:
        for path in filter(is_binary, sorted(Path(folder).glob("*"))):
            kinds.setdefault((folder, path.suffix if path.suffix in (".a", ".o", ".rlib") else ""), []).append(path)
    for paths in kinds.values():
        random.Random(1).shuffle(paths)
    ranked = sorted((rank, path) for paths in kinds.values() for rank, path in enumerate(paths))
    return [path for _, path in ranked[:count]]


def main() -> int:
    arguments = parse_arguments(__doc__)
    files = system_files(int(os.environ.get("FILES", 300)))
    tests: dict[str, Test] = {}
    for module in sorted(Path(__file__).parent.glob("*_sweep.py")):
        tests |= importlib.import_module(f"tests.tools.{module.stem}").checks(arguments.build / "bin/lathe", files)
    return run_tests(tests, arguments.filters)


if __name__ == "__main__":
    sys.exit(main())
