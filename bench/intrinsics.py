"""Races Lathe against gcc -O0 on <immintrin.h>: compiling a file that includes it, and running code that uses it."""

import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

from bench.run import Bench, Entry, expect_output
from tests.corpus import WORKLOADS
from tests.intrinsics.compare import features_of_host
from tests.run import Failure, execute, parse_arguments

PROGRAMS = [("xxhash", "sse2"), ("xxhash", "avx2"), ("xxhash", "avx512f"), ("stb", "sse2")]


def compile_header(bench: Bench, compiler: str) -> Entry:
    folder = bench.new_folder()

    def check() -> None:
        execute([compiler, "immintrin.o", "-o", "out"], folder).require_success(compiler)
        expect_output(folder / "out", "3\n")

    return Entry([[compiler, "-c", str(WORKLOADS / "immintrin.c")]], folder, check)


def run_program(bench: Bench, name: str, feature: str, compiler: str) -> Entry:
    folder = bench.new_folder()
    for builder, product in (compiler, "out"), ("gcc", "reference"):
        execute([builder, f"-m{feature}", str(WORKLOADS / f"{name}-work.c"), "-lm", "-o", product],
                folder).require_success(builder)
    return Entry([[str(folder / "out")]], folder,
                 lambda: expect_output(folder / "out", execute(["./reference"], folder).output))


def main() -> int:
    arguments = parse_arguments(__doc__)
    with tempfile.TemporaryDirectory(prefix="lathe-bench-") as scratch:
        bench = Bench(arguments.build, arguments.outside, arguments.filters, Path(scratch))
        features, gcc = features_of_host(Path(scratch)), shutil.which("gcc") or "gcc"
        try:
            bench.start_table("Intrinsics", "Lathe", "gcc -O0", "Lead in wall time", "Lead in processor time")
            bench.duel("intrinsics: compile immintrin.c", partial(compile_header, bench), gcc)
            for name, feature in PROGRAMS:
                if feature in features:
                    bench.duel(f"intrinsics: run {name}, {feature}", partial(run_program, bench, name, feature), "gcc")
        except Failure as failure:
            sys.exit(str(failure))
    return 0


if __name__ == "__main__":
    sys.exit(main())
