"""Whatever happens to an object, an archive or a library, a link either succeeds or gives an error and no output."""

import os
import random
import resource
import subprocess
import sys
from pathlib import Path

from tests.damage import damage

ROUNDS = int(sys.argv[1]) if len(sys.argv) > 1 else 150
LARGEST_OUTPUT = 64 << 20  # a damaged size or alignment can ask for gigabytes

PART = """
int tentative, data = 1;
_Thread_local int local = 2;
static _Thread_local int private;
extern int outside;
const char *text = "text";
__attribute__((constructor(200))) static void start(void) { tentative = private++; }
static void *resolve(void) { return start; }
void chosen(void) __attribute__((ifunc("resolve")));
int part(void) { chosen(); return data + local + outside + *text; }
"""
MAIN = """
extern int data;
extern _Thread_local int local;
int part(void), outside;
int _start(void) { return part() + data + local; }
void *__tls_get_addr(void *pair) { return pair; }
"""
LINKS = [["-pie"], ["--gc-sections"], ["-pie", "-z", "pack-relative-relocs", "--build-id", "-E"], ["-shared"],
         ["-q", "--gdb-index", "--compress-debug-sections=zstd", "--cref", "--sort-section=name", "--unique"]]


def build() -> None:
    Path("part.c").write_text(PART)
    Path("main.c").write_text(MAIN)
    Path("versions").write_text("ONE { global: data; local; }; TWO { *; } ONE;")
    Path("script").write_text('/* a library */ OUTPUT_FORMAT(elf64-x86-64) GROUP ( part.a AS_NEEDED ( "part.so" ) )')
    for command in ("gcc -O1 -g3 -ggnu-pubnames -fcf-protection -fPIC -fcommon -ffunction-sections "
                    "-c part.c -o debug.o",
                    "gcc -O1 -fPIC -fcommon -c part.c", "gcc -O1 -fPIC -c main.c -o a_long_name_for_a_member.o",
                    "$CC -fPIC -c main.c", "ar rcs part.a part.o a_long_name_for_a_member.o",
                    "$LATHE ld -shared part.o --version-script versions -soname part.so -o part.so",
                    "$LATHE ld -shared part.o --hash-style=sysv -o sysv.so"):
        subprocess.run(command, shell=True, check=True)


def link(words: list[str]) -> bool:
    Path("a.out").unlink(missing_ok=True)
    # With SIGXFSZ still ignored, an output that is too large is a failed write.
    done = subprocess.run([os.environ["LATHE"], "ld", "--eh-frame-hdr", *words], capture_output=True, timeout=30,
                          restore_signals=False)
    said = done.stderr.decode(errors="replace")
    is_sound = done.returncode == 0 or (done.returncode == 1 and "lathe-ld: error: " in said)
    assert is_sound and "Sanitizer" not in said and "runtime error" not in said, f"{words}: {done.returncode}\n{said}"
    assert Path("a.out").exists() == (done.returncode == 0), words
    return done.returncode == 0


build()
resource.setrlimit(resource.RLIMIT_FSIZE, (LARGEST_OUTPUT, LARGEST_OUTPUT))
for name in "main.o", "part.o", "debug.o", "part.a", "part.so", "sysv.so", "script":
    other = "part.o" if name == "main.o" else "main.o"
    assert all(link([*options, other, name]) for options in LINKS), name
    outcomes = set()
    for seed in range(ROUNDS):
        damaged = Path(f"{seed}-{name}")
        damaged.write_bytes(damage(Path(name).read_bytes(), random.Random(damaged.name)))
        outcomes.add(link([*LINKS[seed % len(LINKS)], other, damaged.name]))
        damaged.unlink()
    assert False in outcomes, f"no damage to {name} was noticed"
for seed in range(ROUNDS):
    Path("damaged.o").write_bytes(damage(Path("debug.o").read_bytes(), random.Random(seed)))
    link(["-r", *["--gc-sections"] * (seed % 2), "main.o", "damaged.o"])
