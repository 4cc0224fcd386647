"""Runs gcc.c-torture/execute, from Debian's package of gcc's source. Each program aborts if it was miscompiled."""

import re
import subprocess
import sys
from functools import partial
from pathlib import Path

from tests.corpus import unpack_once
from tests.run import compiler_of, execute, parse_arguments, run_tests

ARCHIVE = Path("/usr/src/gcc-12/gcc-12.2.0-dfsg.tar.xz")
SUITE = "gcc.c-torture/execute"
# Only those without a target selector.
OPTIONS = re.compile(r'\{\s*dg-(?:additional-)?options\s+(?:\{\s*)?"([^"]*)"\s*\}')
# These need what docs/language.md lists as unsupported, or an optimizer. They must be refused, not miscompiled.
REFUSED = {"20070919-1.c", "20101011-1.c", "fp-cmp-7.c", "pr47237.c", "pr80692.c", "pr86659-1.c", "pr86659-2.c",
           "pr87623.c", "va-arg-pack-1.c"}
# Under __OPTIMIZE__, these demand rewrites that only gcc promises: of printf to puts, of floor to floorf, and a copy
# of a label for each inlined call.
WITHOUT_OPTIMIZE_MACRO = {"20030125-1.c", "990208-1.c", "fprintf-chk-1.c", "printf-chk-1.c", "vfprintf-chk-1.c",
                          "vprintf-chk-1.c"}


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
    script = test.with_suffix(".x")
    allows_folding = script.exists() and "-fno-trapping-math" in script.read_text(errors="replace")
    return " ".join(OPTIONS.findall(test.read_text(errors="replace"))).split() + ["-fno-trapping-math"] * allows_folding


def check(compiler: list[str], test: Path, scratch: Path) -> None:
    options = options_of(test) + (["-U__OPTIMIZE__"] if test.name in WITHOUT_OPTIMIZE_MACRO else [])
    built = execute([*compiler, "-w", *options, str(test), "-lm", "-o", "test"], scratch)
    if test.name in REFUSED and built.status == 1:
        return
    built.require_success("cc")
    execute(["./test"], scratch, seconds=10).require_success("the program")


def main() -> int:
    arguments = parse_arguments(__doc__)
    suite = suite_folder(arguments.outside) / SUITE
    paths = sorted([*suite.glob("*.c"), *suite.glob("ieee/*.c")])
    print(f"{len(REFUSED)} of the programs may pass by being refused, "
          f"and {len(WITHOUT_OPTIMIZE_MACRO)} are built without __OPTIMIZE__.")
    return run_tests({str(path.relative_to(suite)): partial(check, compiler_of(arguments), path) for path in paths},
                     arguments.filters)


if __name__ == "__main__":
    sys.exit(main())
