"""A truncated or damaged library never crashes ldd, and a truncated one is refused by the loader."""

import json
import os
import random
from pathlib import Path

from scene import LATHE, build, refuse, run

Path("map").write_text("ONE { global: get; local: *; };")
build("libget.so", 'int get(void) { return puts(""); }', "-s -Wl,--version-script=map,-z,noseparate-code")
build("program", "int get(void); int main(void) { return get(); }", "-lget")
whole, chance = Path("libget.so").read_bytes(), random.Random(1)
used = [offset for offset, byte in enumerate(whole) if byte]
for number in range(400):
    damaged = bytearray(whole if number % 8 else whole[:chance.randrange(len(whole))])
    for _ in range(3):
        if (offset := chance.choice(used) + chance.randrange(4)) < len(damaged):
            damaged[offset] = chance.choice([0, 1, 0x7f, 0xff, chance.randrange(256)])
    Path(f"{number}.so").write_bytes(damaged)
for options in ["-r", "-v"], ["-u"], ["--tree"], ["--json"]:
    status, output, errors = run([LATHE, "ldd", *options, *(f"{number}.so" for number in range(400))])
    assert status == 1 and all(line.startswith("lathe-ldd: error: ") for line in errors.splitlines()), errors[-2000:]
assert len(json.loads(output)) > 100

for length in 10, 100, 1000:
    Path("libget.so").write_bytes(whole[:length])
    refuse("./program", 127, "libget.so', which './program' needs", "file too short")
os.truncate("program", 2000)
refuse("./program", 126, "'./program': file too short")
