"""Runs gcc.dg/compat, which checks the calling convention: one side of each call is ours, and the other is gcc's."""

import sys
from functools import partial
from pathlib import Path

from tests.run import compiler_of, execute, parse_arguments, run_tests
from tests.torture import options_of, suite_folder

NEED_DECIMAL_FLOATS = "-dfp_"


def check(compiler: list[str], main: Path, ours: str, scratch: Path) -> None:
    sources = {side: main.with_name(main.name.replace("_main.c", f"_{side}.c")) for side in ("main", "x", "y")}
    for side, source in sources.items():
        command = [*(compiler if side == ours else ["gcc"]), "-w", *options_of(source), "-c", str(source)]
        execute([*command, "-o", f"{side}.o"], scratch).require_success(command[0])
    execute([*compiler, "main.o", "x.o", "y.o", "-lm", "-o", "test"], scratch).require_success("the link")
    execute(["./test"], scratch).require_success("the program")


def main() -> int:
    arguments = parse_arguments(__doc__)
    mains = sorted((suite_folder(arguments.outside) / "gcc.dg/compat").glob("*_main.c"))
    return run_tests({f"{path.name} {ours}": partial(check, compiler_of(arguments), path, ours)
                      for path in mains if NEED_DECIMAL_FLOATS not in path.name for ours in "xy"}, arguments.filters)


if __name__ == "__main__":
    sys.exit(main())
