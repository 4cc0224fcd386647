"""strings finds what GNU's does in seeded bytes, wherever a string falls among windows, reads and threads' pieces."""

import os
import random
import subprocess
from pathlib import Path

from tests.tools.agree import difference, run

LATHE = os.environ["LATHE"]
OPTIONS = ["", "-n1", "-2", "-n 3 -td", "-5 -f", "-n 70 -o", "-12 -w", "-eS -tx -s ::", "-el -tx", "-eb -n2 -td",
           "-eL -n1 -tx", "-eB -n 5 -td", "-d -tx"]


def sample(chance: random.Random, size: int) -> bytes:
    data = bytearray()
    while len(data) < size:
        length = chance.choice([1, 2, 3, 4, 5, 13, 63, 64, 65, chance.randrange(200)])
        text = "".join(chance.choices("ab ~\t", k=length))
        data += text.encode(chance.choice(["ascii", "ascii", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]))
        data += bytes(chance.choices(b"\0\0\n\r\x08\x0b\x0e\x1f\x7f\x80\xff", k=chance.choice([0, 1, 1, 2, 3, 61])))
    return bytes(data[:size])


def agree(*arguments: str, given: bytes = b"") -> None:
    found = difference(LATHE, "strings", arguments, given)
    assert not found, found


chance = random.Random(int(os.environ.get("SEED", 1)))
names = []
for size in *range(0, 140, 3), 200_000:
    names.append(f"{size}.bin")
    Path(names[-1]).write_bytes(sample(chance, size))
for options in OPTIONS:
    agree(*options.split(), *names, "/usr/bin/true")
    # A pipe that is fed a few bytes at a time.
    data = sample(chance, 1500)
    with open("found", "wb") as found, subprocess.Popen([LATHE, "strings", *options.split()], stdin=subprocess.PIPE,
                                                        stdout=found, bufsize=0) as tool:
        for start in range(0, len(data), 5):
            tool.stdin.write(data[start:start + 5])
            os.sched_yield()
    assert Path("found").read_bytes() == run(["strings", *options.split()], data)[1], options

Path("large").write_bytes(Path(names[-1]).read_bytes() * 6 + b"x" * 1_500_000 + b"\0tail")
for options in "-td", "-el -tx", "-n 100000":
    agree(*options.split(), "large")
agree("-n", "100000", "-td", given=Path("large").read_bytes())
agree("absent", ".", names[-1])
