"""#embed of a large file, against the quickest way that gcc 12 has: `.incbin`."""

from __future__ import annotations

import random
import shutil
import zlib
from functools import partial
from typing import TYPE_CHECKING

from tests.run import Failure, execute

if TYPE_CHECKING:
    from bench.run import Bench, Entry

SIZE = 20 << 20
EMBEDDING = 'const unsigned char data[] = {\n#embed "data"\n};\n'
INCLUDING = r'asm(".section .rodata; .globl data; data: .incbin \"data\"; .text");'
CHECKING = f"""#include <stdio.h>
#include <zlib.h>
extern const unsigned char data[];
int main(void) {{ printf("%lu", crc32(0, data, {SIZE})); }}
"""


def embed(bench: Bench, compiler: str) -> Entry:
    data = random.Random(1).randbytes(SIZE)
    entry = bench.compile_headers(compiler)
    (entry.folder / "data").write_bytes(data)
    (entry.folder / "data.c").write_text(EMBEDDING if compiler == bench.lathe else INCLUDING)
    (entry.folder / "main.c").write_text(CHECKING)

    def check() -> None:
        execute([compiler, "main.c", "data.o", "-lz"], entry.folder).require_success(compiler)
        if execute(["./a.out"], entry.folder).output != str(zlib.crc32(data)):
            raise Failure(f"{compiler} changed the embedded bytes")

    entry.commands, entry.check = [[compiler, "-c", "data.c"]], check
    return entry


def race_embedding(bench: Bench) -> None:
    bench.start_table("Embedding", "Lathe's #embed", "gcc's .incbin", "Lead in wall time", "Lead in processor time")
    bench.duel("embed 20 MB", partial(embed, bench), shutil.which("gcc") or "gcc")
