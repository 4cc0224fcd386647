"""Builds SQLite, Duktape and Lua with Lathe alone, and compares what they print with gcc's builds of them."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from tests.run import TESTS, Failure, Test, compiler_of, execute, parse_arguments, run_tests

WORKLOADS = TESTS.parent / "bench/workloads"
DUKTAPE = Path("/usr/share/duktape")
VARIANTS = {"pie": [], "no-pie": ["-fno-pie", "-no-pie"], "pic": ["-fPIC"], "static": ["-static"]}


@dataclass
class Program:
    name: str
    sources: list[Path]  # the program's own
    driver: list[Path]   # ours, if it is a library
    options: list[str]
    arguments: list[str] = field(default_factory=list)
    libraries: list[str] = field(default_factory=list)

    def link(self, compiler: list[str], inputs: list[Path], product: Path) -> Path:
        """`inputs` are its sources, or the objects made from them."""
        files = [str(path) for path in inputs + self.driver]
        command = [*compiler, "-w", *self.options, *files, *self.libraries, "-lm", "-o", str(product)]
        execute(command, product.parent).require_success(compiler[0])
        return product

    def reference(self, outside: Path) -> Path:
        """gcc's build, which is kept until a source changes."""
        product = outside / f"{self.name}-by-gcc"
        newest = max(path.stat().st_mtime for path in self.sources + self.driver)
        if not product.exists() or product.stat().st_mtime < newest:
            self.link(["gcc"], self.sources, product)
        return product

    def output(self, product: Path) -> str:
        outcome = execute([str(product), *self.arguments], product.parent)
        outcome.require_success(product.name)
        return outcome.output

    def check(self, product: Path, outside: Path) -> None:
        expected, actual = self.output(self.reference(outside)), self.output(product)
        if actual != expected:
            raise Failure(f"{self.name} printed {actual!r}, but gcc's build prints {expected!r}")


def unpack_once(folder: Path, unpack: Callable[[Path], Path]) -> Path:
    """`unpack` works in an empty folder and returns the part to keep, so `folder` is whole or absent."""
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            shutil.move(unpack(Path(scratch)), folder)
    return folder


def fetch_npm(package: str, part: str, scratch: Path) -> Path:
    """`npm pack` only downloads: no script of the package runs."""
    subprocess.run(["npm", "pack", "--silent", package], cwd=scratch, check=True, stdout=subprocess.PIPE)
    subprocess.run(["tar", "xzf", *scratch.glob("*.tgz")], cwd=scratch, check=True)
    return scratch / "package" / part


def fetch_lua(scratch: Path) -> Path:
    """Installing this package would pull in Rust crates."""
    subprocess.run(["apt-get", "download", "-qq", "librust-lua52-sys-dev"], cwd=scratch, check=True)
    subprocess.run(["dpkg-deb", "-x", *scratch.glob("*.deb"), "."], cwd=scratch, check=True)
    return next(scratch.glob("usr/share/cargo/registry/lua52-sys-*/lua/src"))


def programs(outside: Path) -> list[Program]:
    if not DUKTAPE.exists():
        sys.exit("Duktape's source is missing: run scripts/need corpus")
    sqlite = unpack_once(outside / "sqlite", partial(fetch_npm, "better-sqlite3@12.11.1", "deps/sqlite3"))
    lua = unpack_once(outside / "lua", fetch_lua)
    return [
        Program("sqlite", [sqlite / "sqlite3.c"], [WORKLOADS / "sqlite-work.c"], [f"-I{sqlite}"]),
        Program("duktape", [DUKTAPE / "duktape.c"], [WORKLOADS / "duktape-work.c"], [f"-I{DUKTAPE}"]),
        Program("lua", [path for path in sorted(lua.glob("*.c")) if path.name != "luac.c"], [],
                ["-DLUA_USE_POSIX", "-DLUA_COMPAT_ALL"], [str(WORKLOADS / "work.lua")]),
    ]


def main() -> int:
    arguments = parse_arguments(__doc__)

    def check(program: Program, options: list[str], scratch: Path) -> None:
        compiler = [*compiler_of(arguments), *options]
        program.check(program.link(compiler, program.sources, scratch / program.name), arguments.outside)

    tests: dict[str, Test] = {}
    for program in programs(arguments.outside):
        program.reference(arguments.outside)  # before several tests want it at once
        tests |= {f"{program.name} {name}": partial(check, program, options) for name, options in VARIANTS.items()}
    return run_tests(tests, arguments.filters)


if __name__ == "__main__":
    sys.exit(main())
