"""Input past any limit gets an error and leaves no output, or else it gives a right program. It never crashes."""

import os
import subprocess
from pathlib import Path

CC = os.environ["CC"]
DEPTH = 100_000


def write_program(body, before=""):
    Path("main.c").write_text(f"{before}\nlong one(void) {{ {body} }}\nint main(void) {{ return one() != 1; }}\n")


def builds(name, *arguments, stdout=None):
    Path("out").unlink(missing_ok=True)
    run = subprocess.run([CC, *arguments], stdout=stdout, stderr=subprocess.PIPE, text=True, errors="replace")
    assert run.returncode in (0, 1) and "Sanitizer" not in run.stderr, f"{name}: {run.returncode} {run.stderr[:999]}"
    assert "runtime error" not in run.stderr and "out of memory" not in run.stderr, f"{name}: {run.stderr[:999]}"
    if run.returncode:
        assert "error: " in run.stderr, f"{name} failed with no message"
        assert not Path("out").exists(), f"{name} failed and left an output"
    return run.returncode == 0


def refused_or_right(name, body, before=""):
    write_program(body, before)
    if builds(name, "main.c", "-o", "out"):
        assert subprocess.run(["./out"]).returncode == 0, f"{name} gave a wrong program"


def refused(name, *arguments, stdout=None):
    assert not builds(name, *arguments, stdout=stdout), f"{name} was accepted"


refused_or_right("nested parentheses", f"return {'(' * DEPTH}1{')' * DEPTH};")
refused_or_right("nested blocks", f"{'{' * DEPTH}return 1;{'}' * DEPTH}")
refused_or_right("nested declarators", f"int {'(*' * DEPTH}p{')' * DEPTH} = 0; return !p;")
doubling = "#define M0 +0\n" + "".join(f"#define M{k + 1} M{k} M{k}\n" for k in range(39))
refused_or_right("doubling macros", "return 1 M39;", doubling)

write_program("return big[7];", "char big[1L << 60];")
builds("a huge array", "main.c", "-o", "out")

Path("self.h").write_text('#include "self.h"\n')
write_program("return 1;", '#include "self.h"')
refused("a header that includes itself", "main.c", "-o", "out")

Path("empty.c").touch()
assert builds("an empty file", "-c", "empty.c")
Path("folder.c").mkdir()
refused("a folder", "-c", "folder.c", "-o", "out")

write_program("return 1;")
assert builds("a sound program", "-c", "main.c")
subprocess.run(["ar", "rcs", "main.a", "main.o"], check=True)
for suffix in "oa":
    whole = Path(f"main.{suffix}").read_bytes()
    Path(f"cut.{suffix}").write_bytes(whole[:len(whole) * 2 // 3])
    refused(f"a truncated .{suffix} file", f"cut.{suffix}", "-o", "out")

with open("/dev/full", "wb") as full:
    refused("text on a full device", "-E", "main.c", stdout=full)
    refused("an object on a full device", "-c", "main.c", "-o", "/dev/fd/1", stdout=full)
