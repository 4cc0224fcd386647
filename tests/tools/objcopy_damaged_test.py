"""Whatever happens to a file, objcopy either succeeds or gives an error and leaves it as it was."""

import os
import random
import resource
import subprocess
import sys
from pathlib import Path

from tests.damage import damage

ROUNDS = int(sys.argv[1]) if len(sys.argv) > 1 else 70
LARGEST_OUTPUT = 8 << 20  # a damaged size or alignment can ask for gigabytes
SOURCE = """
_Thread_local int local = 2;
extern int outside;
int data = 1, zero;
__asm__(".section .shared,\\"aG\\",@progbits,shared,comdat; shared: .long data - .; .text");
int part(void) { return data + local + outside + zero; }
"""
BUILD = """
gcc -g -gz -fPIC -c part.c -o gcc.o; $CC -g -fPIC -c part.c; gcc -m32 -fPIC -c part.c -o i386.o; ar rc part.a part.o
ld -shared -z noseparate-code -Bsymbolic -q --build-id gcc.o -o part.so
"""
OPTIONS = ["", "-S -K data", "--strip-unneeded", "--only-keep-debug --compress-debug-sections=zstd", "-O ihex",
           "--decompress-debug-sections --prefix-symbols=p", "-R .dynsym --change-section-lma .data+16", "-O binary"]


def edit(original: bytes, options: str) -> bool:
    file = Path("file")
    file.write_bytes(original)
    # With SIGXFSZ still ignored, an output that is too large is a failed write.
    done = subprocess.run([os.environ["LATHE"], "objcopy", *options.split(), file], capture_output=True, timeout=30,
                          restore_signals=False)
    said = done.stderr.decode(errors="replace")
    is_sound = done.returncode == 0 or (done.returncode == 1 and "error: " in said and file.read_bytes() == original)
    assert is_sound and "Sanitizer" not in said and "runtime error" not in said, f"{options}: {done.returncode}\n{said}"
    return done.returncode == 0


Path("part.c").write_text(SOURCE)
subprocess.run(["sh", "-ec", BUILD], check=True)
resource.setrlimit(resource.RLIMIT_FSIZE, (LARGEST_OUTPUT, LARGEST_OUTPUT))
for name in "gcc.o", "part.o", "i386.o", "part.a", "part.so":
    whole = Path(name).read_bytes()
    assert edit(whole, ""), name
    outcomes = {edit(damage(whole, random.Random(seed)), OPTIONS[seed % len(OPTIONS)]) for seed in range(ROUNDS)}
    assert outcomes == {False, True}, name
