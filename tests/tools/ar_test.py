"""Seeded sequences of ar's operations print the same as GNU's, and leave the same bytes."""

import os
import random
import shutil
import subprocess
from pathlib import Path

LATHE = os.environ["LATHE"]
SOURCE = """
int common{0}, data{0} = 1; static int hidden; extern int outside;
__attribute__((weak)) int weak{0}(void) {{ return hidden + outside; }}
"""
NAMES = ["one.o", "fifteen_chars.o", "sixteen_letter.o", "sub/one.o", "sub/narrow.o", "odd.txt", "empty", "lto.o"]
FIXED = ["rc new.a", "rc new.a odd.txt", "d new.a odd.txt", "rcS new.a one.o", "s new.a", "tvO new.a", "ts new.a",
         "qv new.a one.o one.o", "dN 2 new.a one.o", "-r -c -s new.a sub/narrow.o", "-csrD new.a lto.o",
         "rcf cut.a sixteen_letter.o", "rcP paths.a sub/../sub/narrow.o one.o", "t paths.a", "pv new.a one.o absent",
         "rc --record-libdeps=-lm needs.a one.o lto.o", "t absent.a", "m new.a absent", "r new.a absent.o",
         "r one.o lto.o", "rt new.a", "rT new.a one.o", "rcTP sub/thin.a sub/one.o one.o odd.txt", "tv sub/thin.a",
         "cDPrST outer.a sub/thin.a lto.o", "mPiT sub/one.o outer.a lto.o", "t outer.a", "p outer.a", "x outer.a",
         "r outer.a one.o", "rcSU times.a odd.txt one.o", "ruvSU times.a odd.txt empty", "tv times.a",
         "xv --output=out new.a", "xoN 1 --output out times.a odd.txt", "rc words.a @words"]
SCRIPT = b"""create m.a ; a comment
ADDMOD one.o, odd.txt
* another
addlib cut.a
addmod empty
save
open m.a
delete empty
replace one.o
save
verbose
directory m.a
end
"""


def build() -> None:
    Path("ours/sub").mkdir(parents=True)
    Path("ours/out").mkdir()
    for number, name in enumerate(NAMES):
        if name.endswith(".o"):
            options = {"sub/narrow.o": ["-m32"], "lto.o": ["-flto"]}.get(name)
            command = ["gcc", *options] if options else [os.environ["CC"]]
            subprocess.run([*command, "-fcommon", "-xc", "-c", "-", "-o", f"ours/{name}"], check=True,
                           input=SOURCE.format(number).encode())
    Path("ours/odd.txt").write_text("odd")
    Path("ours/empty").touch()
    Path("ours/words").write_text("'one.o'\nodd.txt")
    shutil.copytree("ours", "gnu")


def state(folder: str) -> dict[Path, tuple[int, bytes]]:
    files = (path for pattern in ("**/*.a", "out/*") for path in Path(folder).glob(pattern))
    return {path.relative_to(folder): (path.stat().st_mode, path.read_bytes()) for path in files}


def compare(words: list[str], given: bytes = b"") -> None:
    ours, theirs = (subprocess.run([*command, *words], cwd=folder, input=given, capture_output=True, timeout=30)
                    for folder, command in (("ours", [LATHE, "ar"]), ("gnu", ["ar"])))
    assert (ours.returncode, ours.stdout) == (theirs.returncode, theirs.stdout), (words, ours.stdout, theirs.stdout)
    assert state("ours") == state("gnu"), words


def random_command(chance: random.Random) -> list[str]:
    operation = chance.choice("rrqdmt")
    files = chance.sample(NAMES[:3] + NAMES[4:7], chance.randrange(1, 4))
    anchors = [name for name in NAMES[:3] if name not in files]
    if operation in "rm" and anchors and chance.random() < 0.5:
        return [f"{operation}v{chance.choice('abi')}", chance.choice(anchors), "random.a", *files]
    return [f"{operation}v", "random.a", *files]


build()
for line in FIXED:
    compare(line.split())
compare(["-M"], SCRIPT)
for seed in range(int(os.environ.get("ROUNDS", 25))):
    compare(random_command(random.Random(seed)))
