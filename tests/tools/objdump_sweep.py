"""objdump on the system's files."""

from functools import partial
from pathlib import Path

from tests.run import Failure, Test
from tests.tools.agree import difference

CHOICES = ["-drC", "-dw -M intel", "-x", "-TR", "-s"]


def check(lathe: Path, file: Path, _: Path) -> None:
    for options in CHOICES:
        if problem := difference(lathe, "objdump", [*options.split(), file]):
            raise Failure(problem)


def checks(lathe: Path, files: list[Path]) -> dict[str, Test]:
    return {f"objdump {file}": partial(check, lathe, file) for file in files}
