"""Compares what one of Lathe's object tools does with what the system's does."""

import difflib
import shlex
import subprocess
from collections.abc import Sequence
from pathlib import Path

SHOWN_LINES = 12


def run(command: Sequence[str | Path], given: bytes = b"") -> tuple[int, bytes]:
    done = subprocess.run(command, input=given, capture_output=True, env={"PATH": "/usr/bin:/bin", "LC_ALL": "C"})
    return done.returncode, done.stdout


def difference(lathe: str | Path, tool: str, arguments: Sequence[str | Path], given: bytes = b"") -> str:
    """Empty if the standard output and the exit status are the same."""
    ours, theirs = run([lathe, tool, *arguments], given), run([tool, *arguments], given)
    if ours == theirs:
        return ""
    right, wrong = (side[1].decode(errors="replace").splitlines() for side in (theirs, ours))
    start = max(next((i for i, (a, b) in enumerate(zip(right, wrong)) if a != b), min(len(right), len(wrong))) - 1, 0)
    lines = difflib.unified_diff(right[start:start + SHOWN_LINES], wrong[start:start + SHOWN_LINES],
                                 f"GNU, status {theirs[0]}", f"Lathe, status {ours[0]}", lineterm="", n=1)
    heading = f"{shlex.join([tool, *map(str, arguments)])}: status {ours[0]} for {theirs[0]}, from line {start + 1}"
    return "\n".join([heading, *lines])
