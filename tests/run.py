#!/usr/bin/env python3
"""Runs the tests under tests/. Adding a file adds a test; folders named inputs/ hold files that are not tests.

NAME.c       Built once for each `// run: TOOL ARGUMENTS` line (by default `// run: cc`), from its own folder, and
             run. The output must equal its `// expect: LINE` comments. With cpp, run, -E, -M or --emit-ir, that is
             the tool's own output; with -c or -fsyntax-only, nothing is run.
             A program that names no -O level and expects no diagnostic is also built with -O2.
             `// error: TEXT` and `// warning: TEXT` mark the lines that must get a diagnostic holding TEXT, and no
             other error or warning may appear. `// note: TEXT` asks for a note, and `// help: TEXT` for advice.
NAME.sh      Run by sh in a scratch folder, with $CC, $LATHE and $HERE set. It must exit with 0, and its standard
             output must equal its `# expect: LINE` comments.
NAME_test.c  Linked with Lathe's own code by the Makefile, and run in a scratch folder. It must exit with 0.
NAME_test.py Run in a scratch folder, with the same variables as a script. It must exit with 0.
"""

import argparse
import difflib
import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

TESTS = Path(__file__).resolve().parent
TIME_LIMIT = 120
PRINTING_WORDS = {"cpp", "run", "-E", "-M", "-MM", "--emit-ir"}
# What would make a test depend on who runs it.
HIDDEN_VARIABLES = {"MAKEFLAGS", "MFLAGS", "MAKELEVEL", "CPATH", "C_INCLUDE_PATH", "LIBRARY_PATH", "SOURCE_DATE_EPOCH"}

MARK = re.compile(r"// (error|warning|note|help): (.*?)\s*(?=// (?:error|warning|note|help|expect):|$)")
DIAGNOSTIC = re.compile(r"^(?:  |(\S.*?)(?::(\d+):\d+)?: )(error|warning|note|help): (.*)$", re.MULTILINE)
CRASH = re.compile(r"Sanitizer|: runtime error: |Assertion .* failed|^Segmentation fault", re.MULTILINE)

Test = Callable[[Path], None]  # given a scratch folder; it fails by raising Failure


class Failure(Exception):
    pass


@dataclass(frozen=True)
class Diagnostic:
    line: int | None  # None: it has no place in the test's own file
    severity: str
    text: str

    def satisfies(self, mark: "Diagnostic") -> bool:
        return self.severity == mark.severity and self.line in (None, mark.line) and mark.text in self.text


@dataclass
class Outcome:
    status: int
    output: str
    errors: str

    def require_success(self, what: str) -> None:
        if self.status != 0:
            raise Failure(f"{what} exited with {self.status}\n{self.output}{self.errors}")


def execute(command: list[str], folder: Path, variables: Mapping[str, str] = {}, seconds: int = TIME_LIMIT) -> Outcome:
    """A crash or a time-out is a failure, whatever the test expects."""
    environment = {name: value for name, value in os.environ.items() if name not in HIDDEN_VARIABLES}
    environment |= {"LC_ALL": "C", **variables}
    with subprocess.Popen(command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE, start_new_session=True) as process:
        try:
            output, errors = (text.decode(errors="replace") for text in process.communicate(timeout=seconds))
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            raise Failure(f"{shlex.join(command)} took more than {seconds} s") from None
    if process.returncode < 0 or CRASH.search(errors):
        raise Failure(f"{shlex.join(command)} crashed, with status {process.returncode}\n{output}{errors}")
    return Outcome(process.returncode, output, errors)


def compare_output(source: str, comment: str, outcome: Outcome) -> None:
    expected = [line.rstrip() for line in re.findall(rf"{comment} expect:(?: |$)(.*)", source, re.MULTILINE)]
    actual = [line.rstrip() for line in outcome.output.splitlines()]
    if actual != expected:
        difference = difflib.unified_diff(expected, actual, "expected", "actual", lineterm="")
        raise Failure("\n".join([*difference, outcome.errors]))


def compare_diagnostics(test: Path, marks: list[Diagnostic], errors: str) -> None:
    given = [Diagnostic(int(line) if line and path == test.name else None, severity, text)
             for path, line, severity, text in DIAGNOSTIC.findall(errors)]
    problems = [f"line {mark.line}: missing {mark.severity}: {mark.text}"
                for mark in marks if not any(each.satisfies(mark) for each in given)]
    problems += [f"line {each.line}: unexpected {each.severity}: {each.text}" for each in given
                 if each.severity in ("error", "warning") and not any(each.satisfies(mark) for mark in marks)]
    if problems:
        raise Failure("\n".join([*problems, errors]))


def check_c_run(test: Path, source: str, words: list[str], build: Path, scratch: Path) -> None:
    marks = [Diagnostic(number, severity, text) for number, line in enumerate(source.split("\n"), 1)
             for severity, text in MARK.findall(line)]
    prints = not PRINTING_WORDS.isdisjoint(words)
    product = scratch / "test"
    product.unlink(missing_ok=True)
    destination = [] if prints else ["-o", str(product)]
    outcome = execute([str(build / "bin/lathe"), words[0], test.name, *destination, *words[1:]], test.parent)
    compare_diagnostics(test, marks, outcome.errors)

    if any(mark.severity == "error" for mark in marks):
        if outcome.status == 0 or any(scratch.iterdir()):
            raise Failure("an error must give a non-zero status and leave no file")
        return
    outcome.require_success(words[0])
    if not prints and "-c" not in words and "-fsyntax-only" not in words:
        outcome = execute([str(product)], scratch)
        outcome.require_success("the program")
    compare_output(source, "//", outcome)


def run_lines(source: str) -> list[str]:
    lines = re.findall(r"^// run: (.*)", source, re.MULTILINE) or ["cc"]
    words = set(shlex.split(lines[0]))
    is_plain = words.isdisjoint(PRINTING_WORDS | {"-c", "-fsyntax-only"}) and not MARK.search(source.replace("\n", " "))
    return lines + [f"{lines[0]} -O2"] * (is_plain and " -O" not in " ".join(lines))


def check(test: Path, build: Path, scratch: Path) -> None:
    source = test.read_bytes().decode(errors="replace")
    variables = {"CC": str(build / "bin/lathe-cc"), "LATHE": str(build / "bin/lathe"), "HERE": str(test.parent),
                 "PYTHONPATH": str(TESTS.parent)}
    if test.name.endswith("_test.c"):
        program = build / "obj/tests" / test.relative_to(TESTS).with_suffix("")
        execute([str(program)], scratch, variables).require_success("the test")
    elif test.suffix == ".py":
        execute([sys.executable, "-B", str(test)], scratch, variables).require_success("the test")
    elif test.suffix == ".sh":
        outcome = execute(["sh", str(test)], scratch, variables)
        compare_output(source, "#", outcome)
        outcome.require_success("the script")
    else:
        for line in run_lines(source):
            try:
                check_c_run(test, source, shlex.split(line), build, scratch)
            except Failure as failure:
                raise Failure(f"run: {line}\n{failure}") from None


def passes(name: str, test: Test) -> bool:
    with tempfile.TemporaryDirectory(prefix="lathe-test-") as scratch:
        try:
            test(Path(scratch))
        except (Failure, OSError) as failure:
            report = "".join(f"    {line}\n" for line in str(failure).rstrip().splitlines()[:60])
            print(f"FAIL {name}\n{report}", end="", flush=True)
            return False
    return True


def is_picked(name: str, filters: list[str]) -> bool:
    return not filters or any(text in name for text in filters)


def run_tests(tests: Mapping[str, Test], filters: list[str]) -> int:
    """Prints the tally, and returns the exit status."""
    names = [name for name in tests if is_picked(name, filters)]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as workers:
        results = list(workers.map(lambda name: passes(name, tests[name]), names))
    print(f"{results.count(True)} passed, {results.count(False)} failed")
    return 0 if results and all(results) else 1


def parse_arguments(description: str) -> argparse.Namespace:
    def folder(text: str) -> Path:
        return (Path.cwd() / text).resolve()

    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--build", type=folder, default=TESTS.parent / "build", help="the folder that make built")
    parser.add_argument("--outside", type=folder, default=TESTS.parent / "build-outside",
                        help="where outside programs are unpacked")
    parser.add_argument("--opt", type=str.split, default=["-O0"], help="how the outside suites are optimized")
    parser.add_argument("filters", nargs="*", metavar="TEXT", help="run only what has one of these in its name")
    return parser.parse_args()


def compiler_of(arguments: argparse.Namespace) -> list[str]:
    return [str(arguments.build / "bin/lathe-cc"), *arguments.opt]


def main() -> int:
    arguments = parse_arguments(__doc__)
    paths = [path.relative_to(TESTS.parent) for path in sorted(TESTS.rglob("*"))
             if path.name.endswith((".c", ".sh", "_test.py"))]
    return run_tests({str(path): partial(check, TESTS.parent / path, arguments.build)
                      for path in paths if "inputs" not in path.parts}, arguments.filters)


if __name__ == "__main__":
    sys.exit(main())
