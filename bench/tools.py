"""Races each object tool against GNU's, elfutils' and LLVM's, on a small and a large file.

A race is a row of RACES. Standard output goes to a file, and ours is compared with GNU's.
"""

from __future__ import annotations

import filecmp
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from tests.run import Failure, execute, is_picked

if TYPE_CHECKING:
    from bench.run import Bench, Entry

SYSTEM = Path("/usr/lib/x86_64-linux-gnu")
SMALL_OBJECT = SYSTEM / "crt1.o"
SMALL_PROGRAM = Path("/usr/bin/true")
SMALL_LIBRARY = SYSTEM / "libz.so.1"
SMALL_ARCHIVE = SYSTEM / "libz.a"
LARGE_LIBRARY = SYSTEM / "libLLVM-14.so.1"
LARGE_ARCHIVE = Path("/usr/lib/llvm-14/lib/libLLVMCodeGen.a")
WITH_DEBUG_INFO = SYSTEM / "libpython3.11d.so.1.0"
ARCHIVES = [SMALL_ARCHIVE, LARGE_ARCHIVE]
WITH_CXX_DEBUG_INFO = SYSTEM / "debug/libstdc++.so.6"
EMPTY = Path("empty")
MAKE_EMPTY = "echo 'int main(void) { return 0; }' | gcc -g -O2 -fdebug-prefix-map=\"$PWD\"=. -xc - -o empty"
PRINTED = "printed"


@dataclass
class Race:
    """Each command is words for one tool, run in an empty folder. `{}` is the file."""

    command: str  # ours and GNU's
    files: Sequence[Path]
    elfutils: str = ""
    llvm: str = ""
    product: str = PRINTED  # the file that must equal GNU's; empty if none must
    prepare: str = ""  # a shell command, run once
    given: str = ""  # the file that is standard input
    fresh: str = ""  # a pattern for the files that are removed before each run

    def words(self, command: str, file: Path, folder: Path) -> list[str]:
        """`*.o` stands for those files of the folder."""
        objects = sorted(path.name for path in folder.glob("*.o"))
        return [part for word in command.split() for part in (objects if word == "*.o" else [word.format(file)])]


RACES: list[Race] = [
    # ar, ranlib, nm, size, strings and c++filt
    Race("ar rcs lib.a *.o", ARCHIVES, "eu-ar rcs lib.a *.o", "llvm-ar rcs lib.a *.o", "lib.a", "ar x {}",
         fresh="lib.a"),
    Race("ar t {}", ARCHIVES, "eu-ar t {}", "llvm-ar t {}"),
    Race("ar x {}", ARCHIVES, "eu-ar x {}", "llvm-ar x {}", fresh="*.o"),
    Race("ranlib lib.a", ARCHIVES, "eu-ranlib lib.a", "llvm-ranlib lib.a", "lib.a", "cp {} lib.a"),
    Race("nm {}", [SMALL_OBJECT, WITH_DEBUG_INFO, *ARCHIVES], "eu-nm -B {}", "llvm-nm {}"),
    Race("nm -D {}", [SMALL_LIBRARY, LARGE_LIBRARY], "eu-nm -BD {}", "llvm-nm -D {}"),
    Race("nm -CD {}", [LARGE_LIBRARY], "eu-nm -BCD {}", "llvm-nm -CD {}"),
    Race("nm -C {}", [LARGE_ARCHIVE], "eu-nm -BC {}", "llvm-nm -C {}"),
    Race("size {}", [SMALL_PROGRAM, LARGE_LIBRARY, LARGE_ARCHIVE], "eu-size {}", "llvm-size {}"),
    Race("strings {}", [SMALL_PROGRAM, LARGE_LIBRARY], "eu-strings -a {}", "llvm-strings {}"),
    Race("c++filt", [SMALL_LIBRARY, LARGE_LIBRARY], "", "llvm-cxxfilt", prepare="nm -D {} >symbols", given="symbols"),

    # readelf
    Race("readelf -a {}", [SMALL_OBJECT, SMALL_LIBRARY, LARGE_LIBRARY, LARGE_ARCHIVE], "eu-readelf -a {}",
         "llvm-readelf -a {}"),
    Race("readelf -d {}", [SMALL_PROGRAM, LARGE_LIBRARY], "eu-readelf -d {}", "llvm-readelf -d {}"),
    Race("readelf -sW {}", [LARGE_LIBRARY], "eu-readelf -s {}", "llvm-readelf -sW {}"),
    Race("readelf -sWC {}", [LARGE_LIBRARY], llvm="llvm-readelf -sWC {}"),
    Race("readelf -x .rodata {}", [WITH_DEBUG_INFO], "eu-readelf -x .rodata {}", "llvm-readelf -x .rodata {}"),
    Race("readelf -p .dynstr {}", [LARGE_LIBRARY], "eu-readelf -p.dynstr {}", "llvm-readelf -p .dynstr {}"),

    # objdump
    Race("objdump -d {}", [SMALL_OBJECT, SMALL_PROGRAM, SYSTEM / "libc.so.6", LARGE_ARCHIVE, WITH_DEBUG_INFO],
         "eu-objdump -d {}", "llvm-objdump -d {}"),
    Race("objdump -drC {}", [SMALL_ARCHIVE, LARGE_ARCHIVE], llvm="llvm-objdump -drC {}"),
    Race("objdump -dl {}", [SMALL_PROGRAM], llvm="llvm-objdump -dl {}"),
    Race("objdump -x {}", [SMALL_PROGRAM, LARGE_ARCHIVE], llvm="llvm-objdump -x {}"),
    Race("objdump -TR {}", [SMALL_LIBRARY, LARGE_LIBRARY], llvm="llvm-objdump -TR {}"),
    Race("objdump -s {}", [SMALL_OBJECT, WITH_DEBUG_INFO], "eu-objdump -s {}", "llvm-objdump -s {}"),

    # addr2line, and debugging information
    Race("addr2line -fie {} 0x1040", [EMPTY], "eu-addr2line -fie {} 0x1040", "llvm-addr2line -fie {} 0x1040",
         "", MAKE_EMPTY),
    Race("addr2line -fie {} 0x120000", [SYSTEM / "libc.so.6", WITH_DEBUG_INFO, WITH_CXX_DEBUG_INFO],
         "eu-addr2line -fie {} 0x120000", "llvm-addr2line -fie {} 0x120000", ""),
    Race("addr2line -Cfie {}", [WITH_DEBUG_INFO, WITH_CXX_DEBUG_INFO], "", "llvm-addr2line -Cfie {}", "",
         "nm -D --defined-only {} | sed 's/ .*//; s/^/0x/' >addresses", "addresses"),  # elfutils' takes many seconds
    *(Race(f"readelf --debug-dump={kind} {{}}", [EMPTY, WITH_DEBUG_INFO],
           f"eu-readelf -N --debug-dump={kind} {{}}", f"llvm-dwarfdump {option} {{}}", prepare=MAKE_EMPTY)
      for kind, option in [("info", "--debug-info"), ("line", "--debug-line"), ("decodedline", "--debug-line"),
                           ("frames", "--eh-frame")]),

    # strip and objcopy
    Race("strip {} -o out", [SMALL_PROGRAM, LARGE_LIBRARY, WITH_DEBUG_INFO], "eu-strip {} -o out",
         "llvm-strip {} -o out", "out"),
    Race("strip -g {} -o out", [SMALL_OBJECT, WITH_DEBUG_INFO], "eu-strip -g {} -o out", "llvm-strip -g {} -o out",
         "out"),
    Race("strip --strip-unneeded {} -o out", [SMALL_ARCHIVE, LARGE_ARCHIVE], "",
         "llvm-strip --strip-unneeded {} -o out", "out"),
    Race("objcopy --only-keep-debug {} out", [WITH_DEBUG_INFO], "", "llvm-objcopy --only-keep-debug {} out", "out"),
    Race("objcopy --compress-debug-sections {} out", [WITH_DEBUG_INFO], "eu-elfcompress -t zlib {} -o out",
         "llvm-objcopy --compress-debug-sections {} out", ""),
    Race("objcopy -O binary {} out", [SMALL_PROGRAM, LARGE_LIBRARY], "", "llvm-objcopy -O binary {} out", "out"),
    Race("objcopy -O ihex {} out", [WITH_DEBUG_INFO], "", "llvm-objcopy -O ihex {} out", "out"),

    # ldd
    Race("ldd {}", [SMALL_PROGRAM, LARGE_LIBRARY], product=""),
    Race("ldd -r {}", [SMALL_PROGRAM, LARGE_LIBRARY], product=""),
]


def enter(bench: Bench, race: Race, command: str, file: Path, program: Sequence[str] = ()) -> Entry:
    from bench.run import Entry

    folder = bench.new_folder()
    if race.prepare:
        execute(["sh", "-c", race.prepare.replace("{}", str(file))], folder).require_success(race.prepare)
    tool, *arguments = race.words(command, file, folder)
    start = [*program, tool] if program else [shutil.which(tool) or tool]
    streams = [">", PRINTED, *(["<", race.given] if race.given else [])]

    def clear() -> None:
        for path in folder.glob(race.fresh) if race.fresh else ():
            path.unlink()

    return Entry([[*streams, *start, *arguments]], folder, lambda: None, clear)


def run_race(bench: Bench, race: Race, file: Path, name: str) -> None:
    ours = enter(bench, race, race.command, file, [str(Path(bench.lathe).with_name("lathe"))])
    commands = race.command, race.elfutils, race.llvm
    peers = [enter(bench, race, command, file) for command in commands if command]
    cost, *costs = bench.race([ours, *peers], seconds=1, fewest_rounds=3)
    if race.product and not filecmp.cmp(ours.folder / race.product, peers[0].folder / race.product, shallow=False):
        raise Failure(f"{name}: '{race.product}' differs from GNU's")
    leads = (f"{peer.wall:.2f} ({peer.wall / cost.wall:.1f}x)" for peer in costs)
    bench.print_row(name, cost, *(next(leads) if command else "" for command in commands))
    for entry in ours, *peers:
        shutil.rmtree(entry.folder)


def race_tools(bench: Bench) -> None:
    bench.start_table("Object tools", "Lathe", "GNU: wall ms (our lead)", "elfutils", "LLVM")
    for race in RACES:
        for file in race.files:
            name = f"tool {race.command.format(file.name)}" + f" of {file.name}" * ("{}" not in race.command)
            if is_picked(name, bench.filters):
                run_race(bench, race, file, name)
