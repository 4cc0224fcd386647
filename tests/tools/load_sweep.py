"""The system's programs, and some that other compilers make, under `lathe load` and natively."""

import re
import shutil
from functools import partial
from pathlib import Path

from tests.run import Failure, Test, execute

PROGRAMS = """
    as awk bash ccache clang clang-format clang-tidy cmake diff dpkg eu-readelf file find g++ gdb getent git grep
    gzip iconv java ld llvm-objdump locale ls make ninja node objdump perl ps python3 rustc sed sort tar valgrind xz
""".split()
PANICKING = """fn main() {
    println!("{}", std::thread::spawn(|| panic!("first")).join().is_err());
    panic!("{:?}", std::env::current_exe());
}"""
OVERFLOWING = "#include <stdlib.h>\nint main(int count) {\n    return ((char *)malloc(4))[count + 3];\n}\n"


def compare(lathe: Path, command: list[str], scratch: Path) -> None:
    variables = {"RUST_BACKTRACE": "1"}
    native, ours = execute(command, scratch, variables), execute([str(lathe), "load", *command], scratch, variables)
    for outcome in native, ours:
        outcome.errors = re.sub(r" \(\d+\) panicked", " panicked", outcome.errors)
    if ours != native:
        raise Failure(f"natively: {native}\nloaded: {ours}")


def check_panics(lathe: Path, scratch: Path) -> None:
    (scratch / "main.rs").write_text(PANICKING)
    execute(["rustc", "main.rs"], scratch).require_success("rustc")
    compare(lathe, ["./main"], scratch)


def check_observer(options: list[str], command: list[str], expected: str, scratch: Path) -> None:
    (scratch / "probe.c").write_text(OVERFLOWING)
    execute(["gcc", "-w", "-g", *options, "probe.c"], scratch).require_success("gcc")
    outcome = execute(["sh", "-c", '"$@" 2>&1 | grep -v Sanitizer', "sh", *command], scratch)
    if not re.search(expected, outcome.output):
        raise Failure(outcome.output)


def checks(lathe: Path, files: list[Path]) -> dict[str, Test]:
    paths = filter(None, (shutil.which(name, path="/usr/bin") for name in PROGRAMS))
    tests: dict[str, Test] = {f"load {path}": partial(compare, lathe, [path, "--version"]) for path in paths}
    loading = [str(lathe), "load", "./a.out"]
    debugging = ["gdb", "-batch", "-ex", "set breakpoint pending on", "-ex", "break probe.c:3", "-ex", "run", "--args"]
    return tests | {
        "load a program that panics": partial(check_panics, lathe),
        "load with a sanitizer": partial(check_observer, ["-fsanitize=address"], loading, r"#0 .* main .*probe.c:3"),
        "load under gdb": partial(check_observer, [], debugging + loading, r"main \(count=1\) at probe.c:3"),
    }
