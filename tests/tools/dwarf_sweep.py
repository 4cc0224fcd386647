"""addr2line and the dumps of debugging information, on the system's files and on those of Debian's -dbg packages."""

import random
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from tests.run import Failure, Test
from tests.tools.agree import difference, run

SYSTEM = Path("/usr/lib/x86_64-linux-gnu")
WITH_DEBUG_INFO = [SYSTEM / name for name in ("libc.so.6", "libpython3.11d.so", "libpython3.11d.a", "debug/libstdc++.a",
                                              "debug/libstdc++.so")]
IN_TURN = ["-wLF", "-Wwi", "-WwlL", "-wF"]
QUESTIONS = 300  # in each section of code


def check_dumps(lathe: Path, turn: int, file: Path, scratch: Path) -> None:
    for options in "-w", IN_TURN[turn % len(IN_TURN)]:
        if found := difference(lathe, "readelf", [options, file]):
            raise Failure(found)


def check_lines(lathe: Path, file: Path, scratch: Path) -> None:
    """Where GNU's names the wrong file, as docs/tools.md describes, LLVM's must name ours."""
    chance = random.Random(1)
    code = re.findall(rb"PROGBITS +(\w+) \w+ (\w+) \w+ +AX", run(["readelf", "-SW", file])[1])
    addresses = [int(start, 16) + chance.randrange(int(size, 16) + 1) for start, size in code for _ in range(QUESTIONS)]
    given = "".join(f"{address:#x}\n" for address in addresses).encode()
    command = ["addr2line", "-afiCe", str(file)]
    gnu, ours = (run(words, given)[1].split(b"\n0x") for words in (command, [str(lathe), *command]))
    if len(gnu) != len(ours):
        raise Failure(f"{len(ours)} answers for {len(gnu)}")
    judged = run(["llvm-addr2line", "-e", file], given)[1].splitlines()
    for index, (expected, answer) in enumerate(zip(gnu, ours)):
        if expected == answer:
            continue
        right, lines = expected.split(b"\n"), answer.split(b"\n")
        right[2] = Path(judged[index].decode().split(":")[0]).name.encode() + b":" + right[2].split(b":")[-1]
        lines[2] = lines[2].split(b"/")[-1]
        if right != lines:
            raise Failure(f"GNU:\n{expected.decode()}\nLathe:\n{answer.decode()}")


def checks(lathe: Path, files: Sequence[Path]) -> dict[str, Test]:
    files = [*files, *filter(Path.exists, WITH_DEBUG_INFO)]
    linked = [file for file in files if file.suffix not in (".a", ".rlib")]
    return ({f"dwarf dumps {file}": partial(check_dumps, lathe, turn, file) for turn, file in enumerate(files)} |
            {f"dwarf addr2line {file}": partial(check_lines, lathe, file) for file in linked})
