"""Races Lathe's optimizer against gcc -O2 and clang -O2: the time to compile each program, and the time that it runs.

The peers take minutes, so each compiles a program once, and the result is kept with its cost until the compiler or a
source changes. AFRESH=1 in the environment ignores what is kept.
"""

import hashlib
import json
import os
import shutil
import sys
import tempfile
from dataclasses import astuple, replace
from functools import partial
from pathlib import Path
from statistics import geometric_mean

from bench.run import Bench, Cost, Entry, describe_machine
from tests.corpus import WORKLOADS, Program, unpack_once
from tests.projects import PROJECTS, fetch_binutils
from tests.run import TESTS, Failure, execute, is_picked, parse_arguments

PEERS = ["gcc", "clang"]
ZLIB = "adler32 compress crc32 deflate infback inffast inflate inftrees trees uncompr zutil".split()
XZ_FOLDERS = "api check common lz lzma rangecoder delta simple".split()
XZ_LEFT_OUT = ("_small", "_tablegen", "_mt", "outqueue", "hardware_cputhreads", "hardware_physmem")
XZ_FEATURES = """STDBOOL_H STDINT_H INTTYPES_H STRING_H LIMITS_H IMMINTRIN_H _MM_MOVEMASK_EPI8 CHECK_CRC32 CHECK_CRC64
    ENCODER_LZMA1 ENCODER_LZMA2 DECODER_LZMA1 DECODER_LZMA2 MF_HC3 MF_HC4 MF_BT2 MF_BT3 MF_BT4""".split()


def compressors(outside: Path, text: Path) -> list[Program]:
    fetchers = {project.name: project.fetch for project in PROJECTS}
    zlib = unpack_once(outside / "binutils-libraries", fetch_binutils) / "zlib"
    lz4 = unpack_once(outside / "lz4", fetchers["lz4"]) / "lib"
    xz = unpack_once(outside / "xz", fetchers["xz"]) / "src"
    xz_sources = [path for path in sorted(xz.glob("liblzma/*/*.c")) if not path.stem.endswith(XZ_LEFT_OUT)]
    xz_options = [f"-I{xz}/common", *(f"-I{xz}/liblzma/{folder}" for folder in XZ_FOLDERS), "-DNDEBUG",
                  "-include", "common.h", "-DTUKLIB_FAST_UNALIGNED_ACCESS",
                  *(f"-DHAVE_{feature}" for feature in XZ_FEATURES)]
    return [Program(name, sources, [WORKLOADS / f"{name}-work.c"], options, [str(text)]) for name, sources, options in [
        ("zlib", [zlib / f"{name}.c" for name in ZLIB], [f"-I{zlib}"]),
        ("lz4", sorted(lz4.glob("*.c")), [f"-I{lz4}"]),
        ("xz", xz_sources, xz_options),
    ]]


def lathe_itself(build: Path, options: list[str], text: Path) -> Program:
    """It compiles `text` into assembly, which is the output that is checked."""
    root = TESTS.parent / "src"
    sources = [path for path in sorted(root.rglob("*.c")) if path.parent.name not in ("generator", "host", "api")]
    return Program("lathe", [*sources, build / "obj/instruction_tables.c"], [],
                   ["-std=gnu17", "-D_GNU_SOURCE", "-DNDEBUG", f"-I{root}", "-pthread"],
                   ["cc", *options, "-S", f"-I{build}/lib/lathe/include", str(text), "-o", "-"],
                   ["-liberty", "-ldeflate", "-lz", "-lzstd"])


class Race:
    def __init__(self, bench: Bench, options: list[str]) -> None:
        self.bench, self.lathe = bench, [bench.lathe, *options]

    def compiling(self, program: Program, compiler: list[str]) -> Entry:
        """Its check links the program, as `out`."""
        folder = self.bench.new_folder()
        objects = [folder / f"{number}.o" for number in range(len(program.sources))]

        def link() -> None:
            program.link(compiler, objects, folder / "out")

        return Entry([[*compiler, "-w", *program.options, "-c", str(source), "-o", str(product)]
                      for source, product in zip(program.sources, objects)], folder, link)

    def build_with_peer(self, program: Program, peer: str, scratch: Path) -> Path:
        entry = self.compiling(program, [shutil.which(peer) or peer, "-O2"])
        [cost] = self.bench.race([entry], seconds=0, fewest_rounds=1)
        (scratch / "kept").mkdir()
        shutil.copy(entry.folder / "out", scratch / "kept")
        (scratch / "kept/cost").write_text(json.dumps(astuple(cost)))
        return scratch / "kept"

    def peer_build(self, program: Program, peer: str) -> tuple[Cost, Path]:
        files = program.sources + program.driver
        files += [header for folder in sorted({path.parent for path in files}) for header in sorted(folder.glob("*.h"))]
        recipe = execute([peer, "--version"], self.bench.scratch).output + describe_machine()
        recipe += " ".join(option for option in program.options if not option.startswith("-I"))
        key = hashlib.sha256(recipe.encode() + b"".join(path.read_bytes() for path in files)).hexdigest()[:12]
        kept = self.bench.outside / "optimized" / f"{program.name}-{peer}-{key}"
        if os.environ.get("AFRESH"):
            shutil.rmtree(kept, ignore_errors=True)
        unpack_once(kept, partial(self.build_with_peer, program, peer))
        return Cost(*json.loads((kept / "cost").read_text())), kept / "out"

    def compile(self, program: Program) -> list[Path]:
        """Prints a row, and gives the builds of Lathe and of each peer."""
        theirs = [self.peer_build(program, peer) for peer in PEERS]
        entry = self.compiling(program, self.lathe)
        [ours] = self.bench.race([entry], seconds=0)
        self.bench.print_row(program.name, ours, *(cost for cost, _ in theirs),
                             *(f"1/{cost.processor / ours.processor:.0f}" for cost, _ in theirs))
        return [entry.folder / "out", *(product for _, product in theirs)]

    def run(self, name: str, program: Program, products: list[Path]) -> list[float]:
        """Prints a row, and gives Lathe's time as a multiple of each peer's."""
        if len({program.output(product) for product in products}) != 1:
            raise Failure(f"the builds of {name} print different results")
        ours, *theirs = self.bench.race([Entry([[str(product), *program.arguments]], self.bench.scratch, lambda: None)
                                         for product in products], seconds=2)
        ratios = [ours.processor / cost.processor for cost in theirs]
        self.bench.print_row(name, *(f"{cost.processor:.0f}" for cost in [ours, *theirs]),
                             *(f"{ratio:.2f}" for ratio in ratios))
        return ratios

    def mean(self, name: str, rows: list[list[float]]) -> list[float]:
        means = [geometric_mean(column) for column in zip(*rows)]
        self.bench.print_row(f"**{name}**", "", *("" for _ in PEERS), *(f"**{mean:.2f}**" for mean in means))
        return means

    def run_kernels(self, program: Program, products: list[Path]) -> list[float]:
        names = [line.split()[0] for line in program.output(products[-1]).splitlines()]
        return self.mean(f"{program.name}, geometric mean",
                         [self.run(name, replace(program, arguments=[name]), products) for name in names])


def all_programs(bench: Bench, build: Path, options: list[str]) -> list[Program]:
    text = bench.outside / "sqlite/sqlite3.c"
    return [*bench.programs, *compressors(bench.outside, text), lathe_itself(build, options, text),
            Program("loops", [WORKLOADS / "loops.c"], [], [])]


def race_optimizers(bench: Bench, build: Path, options: list[str]) -> None:
    race, columns = Race(bench, options), ["Lathe", *(f"{peer} -O2" for peer in PEERS)]
    programs = [program for program in all_programs(bench, build, options)
                if is_picked(f"optimize {program.name}", bench.filters)]
    bench.start_table("Compiling, file by file", *columns, *(f"Of {peer}'s processor time" for peer in PEERS))
    builds = [race.compile(program) for program in programs]
    bench.start_table("Running, in processor ms", *columns, *(f"Times {peer}'s" for peer in PEERS))
    rows = [race.run_kernels(program, products) if program.name == "loops"
            else race.run(program.name, program, products) for program, products in zip(programs, builds)]
    if len(rows) > 1:
        race.mean("Geometric mean", rows)


def main() -> int:
    arguments = parse_arguments(__doc__)
    with tempfile.TemporaryDirectory(prefix="lathe-bench-") as scratch:
        try:
            bench = Bench(arguments.build, arguments.outside, arguments.filters, Path(scratch))
            race_optimizers(bench, arguments.build, arguments.opt)
        except Failure as failure:
            sys.exit(str(failure))
    return 0


if __name__ == "__main__":
    sys.exit(main())
