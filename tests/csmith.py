"""Builds random programs from Csmith, and compares the checksums that they print with those of gcc's builds."""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from tests.run import Failure, compiler_of, execute, parse_arguments, run_tests

PROGRAMS = int(os.environ.get("PROGRAMS", "1000"))
OPTIONS = ["-w", "-I/usr/include/csmith"]


def prepare(folder: Path, seed: int) -> bool:
    """Keeps a program and its checksum. False if it runs for too long, as one in ten does."""
    source, checksum = folder / f"{seed}.c", folder / f"{seed}.txt"
    if not checksum.exists():
        subprocess.run(["csmith", "--seed", str(seed), "--output", source], cwd=folder, check=True)
        with tempfile.TemporaryDirectory() as scratch:
            subprocess.run(["gcc", *OPTIONS, source, "-o", f"{scratch}/reference"], check=True)
            outcome = subprocess.run(["timeout", "0.5", f"{scratch}/reference"], capture_output=True, text=True)
        checksum.write_text(outcome.stdout if outcome.returncode == 0 else "")
    return checksum.stat().st_size > 0


def check(compiler: list[str], source: Path, scratch: Path) -> None:
    execute([*compiler, *OPTIONS, str(source), "-o", "test"], scratch).require_success("cc")
    actual, expected = execute(["./test"], scratch, seconds=10).output, source.with_suffix(".txt").read_text()
    if actual != expected:
        raise Failure(f"it printed {actual!r}, but gcc's build prints {expected!r}")


def main() -> int:
    arguments = parse_arguments(__doc__)
    folder = arguments.outside / "csmith"
    folder.mkdir(parents=True, exist_ok=True)
    sources: list[Path] = []
    seeds = range(1, 1)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as workers:
        while len(sources) < PROGRAMS:
            seeds = range(seeds.stop, seeds.stop + PROGRAMS - len(sources))
            sources += [folder / f"{seed}.c" for seed, ends in zip(seeds, workers.map(partial(prepare, folder), seeds))
                        if ends]
    return run_tests({source.name: partial(check, compiler_of(arguments), source) for source in sources},
                     arguments.filters)


if __name__ == "__main__":
    sys.exit(main())
