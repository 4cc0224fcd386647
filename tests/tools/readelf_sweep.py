"""readelf on the system's files, and on other machines' C libraries where Debian's libc6-*-cross are installed."""

import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from tests.run import Failure, Test
from tests.tools.agree import difference, run
from tests.tools.system import is_binary

IN_TURN = ["-a", "-sCW", "-tlg", "-DsrT", "-c", "-p .comment -p .rodata -x .data", "-arC"]


def check(lathe: Path, turn: int, file: Path, scratch: Path) -> None:
    for options in "-aW", IN_TURN[turn % len(IN_TURN)]:
        if found := difference(lathe, "readelf", [*options.split(), file]):
            raise Failure(found)
    json.loads(run([lathe, "readelf", "--json", "-a", file])[1])


def checks(lathe: Path, files: Sequence[Path]) -> dict[str, Test]:
    foreign = sorted(filter(is_binary, Path("/usr").glob("*-linux-gnu*/lib/lib[cm].so.6")))
    return {f"readelf {file}": partial(check, lathe, turn, file) for turn, file in enumerate([*files, *foreign])}
