"""strip and objcopy must write the bytes that GNU's do."""

import functools
import shlex
from collections.abc import Sequence
from pathlib import Path

from tests.run import Failure, Test
from tests.tools.agree import run

COMMANDS = ["strip", "strip -g", "strip --strip-unneeded -R .comment -R .note", "strip -x", "objcopy",
            "objcopy --only-keep-debug", "objcopy --localize-hidden --prefix-symbols=p_ --weaken"]


def difference(lathe: str | Path, command: str, file: str | Path, folder: Path) -> str:
    """Empty if the status, the output and its mode agree. Both write `folder`/out, whose name S-records hold."""
    tool, *options = shlex.split(command)
    output = folder / "out"
    results = []
    for program in [tool], [str(lathe), tool]:
        output.unlink(missing_ok=True)
        status, _ = run([*program, *options, file, *(["-o"] if tool == "strip" else []), output])
        results.append((status, output.read_bytes() + b"%o" % output.stat().st_mode if status == 0 else b""))
    (right_status, right), (status, ours) = results
    if results[0] == results[1]:
        return ""
    offset = next((i for i, (a, b) in enumerate(zip(right, ours)) if a != b), min(len(right), len(ours)))
    return f"{command} {file}: status {status} for {right_status}, {len(ours)} bytes for {len(right)}, from {offset:#x}"


def check(lathe: Path, command: str, files: Sequence[Path], folder: Path) -> None:
    differences = [text for file in files if (text := difference(lathe, command, file, folder))]
    if differences:
        raise Failure("\n".join(differences))


def checks(lathe: Path, files: Sequence[Path]) -> dict[str, Test]:
    return {f"objcopy: {command}": functools.partial(check, lathe, command, files) for command in COMMANDS}
