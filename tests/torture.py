"""Runs gcc.c-torture/execute, from Debian's package of gcc's source. Each program aborts if it was miscompiled."""

import re
import subprocess
import sys
from functools import partial
from pathlib import Path

from tests.corpus import unpack_once
from tests.run import execute, parse_arguments, run_tests

ARCHIVE = Path("/usr/src/gcc-12/gcc-12.2.0-dfsg.tar.xz")
SUITE = "gcc.c-torture/execute"
# Only those without a target selector.
OPTIONS = re.compile(r'\{\s*dg-(?:additional-)?options\s+(?:\{\s*)?"([^"]*)"\s*\}')


def unpack_suite(scratch: Path) -> Path:
    if not ARCHIVE.exists():
        sys.exit("gcc's source is missing: run scripts/need torture")
    # A few of the programs include files from gcc.dg.
    subprocess.run(["tar", "xJf", ARCHIVE, "--wildcards", f"*/gcc/testsuite/{SUITE}", "*/gcc/testsuite/gcc.dg"],
                   cwd=scratch, check=True)
    return next(scratch.glob("*/gcc/testsuite"))


def suite_folder(outside: Path) -> Path:
    return unpack_once(outside / "gcc-testsuite", unpack_suite)


def options_of(test: Path) -> list[str]:
    return " ".join(OPTIONS.findall(test.read_text(errors="replace"))).split()


def check(compiler: Path, test: Path, scratch: Path) -> None:
    options = options_of(test)
    execute([str(compiler), "-O0", "-w", *options, str(test), "-lm", "-o", "test"], scratch).require_success("cc")
    execute(["./test"], scratch, seconds=10).require_success("the program")


def main() -> int:
    arguments = parse_arguments(__doc__)
    suite = suite_folder(arguments.outside) / SUITE
    paths = sorted([*suite.glob("*.c"), *suite.glob("ieee/*.c")])
    return run_tests({str(path.relative_to(suite)): partial(check, arguments.build / "bin/lathe-cc", path)
                      for path in paths}, arguments.filters)


if __name__ == "__main__":
    sys.exit(main())
