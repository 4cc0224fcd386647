"""nm, size, strings, c++filt and ar on the system's files."""

import subprocess
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from tests.run import Failure, Test
from tests.tools.agree import difference, run

# Without this, GNU's tools hand Rust's objects to LLVM's plugin, if it is installed, and show their bitcode.
NATIVE = "--target=elf64-x86-64"
ALWAYS = {"nm": ["", "-CDS"], "size": ["", "-A"], "strings": [""]}
IN_TURN = {
    "nm": ["-CSgn", "-u", "-aAP", "-Dnr --format=sysv", "-s -p -a --format=sysv", "--size-sort -S", "-Dgj -r",
           "--size-sort -ar -td", "-DP --defined-only --without-symbol-versions", "-W -to -an", "-D --size-sort",
           "-DCS --synthetic"],
    "size": ["-Gt", "-Ax --common", "-Bot", "-Gx"],
    "strings": ["-d -tx", "-n 7 -f -td", "-el", "-eS -2", "-w -s: -o", "-eb -3 -tx", "-eL -n2 -td", "-eB -n1"],
}


def require(found: str) -> None:
    if found:
        raise Failure(found)


def check_listing(lathe: Path, tool: str, turn: int, file: Path, scratch: Path) -> None:
    for options in *ALWAYS[tool], IN_TURN[tool][turn % len(IN_TURN[tool])]:
        require(difference(lathe, tool, [*options.split(), *[NATIVE] * (tool == "nm"), file]))


def check_demangling(lathe: Path, turn: int, file: Path, scratch: Path) -> None:
    symbols = run([lathe, "nm", file])[1] + run([lathe, "nm", "-D", file])[1]
    require(difference(lathe, "c++filt", [f"-{'npit_'[turn % 5]}"], symbols))


def check_archive(lathe: Path, file: Path, scratch: Path) -> None:
    """Each unpacks it, and packs the members again."""
    require(difference(lathe, "ar", ["tvO", file]) or difference(lathe, "ar", ["p", file]))
    products = []
    for folder, command in (scratch / "ours", [str(lathe), "ar"]), (scratch / "gnu", ["ar", NATIVE]):
        folder.mkdir()
        subprocess.run([*command, "-x", file], cwd=folder, check=True)
        members = sorted(path.name for path in folder.iterdir())
        subprocess.run([*command, "-rcs", "packed.a", *members], cwd=folder, check=True)
        products.append((folder / "packed.a").read_bytes())
    require("the archives differ" * (products[0] != products[1]))


def check_collation(lathe: Path, files: Sequence[Path], scratch: Path) -> None:
    subprocess.run(["localedef", "-i", "en_US", "-f", "UTF-8", scratch / "en_US.UTF-8"], check=True)
    variables = {"PATH": "/usr/bin:/bin", "LOCPATH": str(scratch), "LANG": "en_US.UTF-8"}
    for options in "-D", "-nr":
        words = ["nm", options, NATIVE, *map(str, files)]
        ours, theirs = (subprocess.run(command, env=variables, capture_output=True).stdout
                        for command in ([str(lathe), *words], words))
        require(f"nm {options} sorts otherwise than GNU's" * (ours != theirs))
        require("the locale has no effect" * (ours == run([lathe, *words])[1]))


def checks(lathe: Path, files: Sequence[Path]) -> dict[str, Test]:
    tests: dict[str, Test] = {"nm in en_US.UTF-8": partial(check_collation, lathe, files[:30])}
    for turn, file in enumerate(files):
        for tool in ALWAYS:
            tests[f"{tool} {file}"] = partial(check_listing, lathe, tool, turn, file)
        tests[f"c++filt {file}"] = partial(check_demangling, lathe, turn, file)
        if file.suffix in (".a", ".rlib"):
            tests[f"ar {file}"] = partial(check_archive, lathe, file)
    return tests
