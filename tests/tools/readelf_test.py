"""readelf beside GNU's on files of every kind, its JSON beside its text, and both on damaged files."""

import json
import os
import random
import re
import struct
import subprocess
import sys
from pathlib import Path

from tests.damage import damage
from tests.tools.agree import difference, run

LATHE = os.environ["LATHE"]
INPUTS = Path(os.environ["HERE"]) / "inputs"
ROUNDS = int(sys.argv[1]) if len(sys.argv) > 1 else 40
TARGETS = ["i386-linux-gnu", "x86_64-linux-gnux32", "aarch64-linux-gnu", "armv7a-linux-gnueabihf", "riscv64-linux-gnu",
           "powerpc-linux-gnu", "powerpc64le-linux-gnu", "s390x-linux-gnu", "mips-linux-gnu", "mips64el-linux-gnuabi64"]
VIEWS = ["-a", "-aW", "-t -l", "-tWg", "-aCT", "-DsrW", "--dyn-syms --sym-base=16 -C -W", "-e -x 1 -p 1 -p .missing",
         "-x .text -p .rodata -p .rodata.str1.1 -x .bss -p .text", "-x .debug_info", "-zp .debug_str"]


def shell(command):
    return subprocess.run(command, shell=True, check=True, stdout=subprocess.PIPE, text=True).stdout


def agree(*arguments):
    problem = difference(LATHE, "readelf", " ".join(arguments).split())
    assert not problem, problem


def write_core(name, is_64_bit):
    word, machine = ("Q", 62) if is_64_bit else ("I", 3)
    files = struct.pack(f"<8{word}", 2, 4096, 0x1000, 0x3000, 0, 0x7000, 0x8000, 5) + b"/bin/one\0/lib/2\0"
    notes = b"".join(struct.pack("<3I8s", len(owner) + 1, len(data), kind, owner) + data for owner, kind, data in
                     [(b"CORE", 1, bytes(8)), (b"CORE", 0x46494c45, files), (b"LINUX", 0x202, b"abcd")])
    header, segment = (64, 56) if is_64_bit else (52, 32)
    fields = [4, *[0] * is_64_bit, header + segment, 0, 0, len(notes), 0, *[0] * (not is_64_bit), 4]
    Path(name).write_bytes(struct.pack(f"<4s3B9xHHI3{word}I6H", b"\x7fELF", 1 + is_64_bit, 1, 1, 4, machine, 1, 0,
                                       header, 0, 0, header, segment, 1, 0, 0, 0)
                           + struct.pack(f"<II6{word}", *fields) + notes)


def build():
    sample = INPUTS / "readelf_sample.cc"
    Path("versions").write_text("ONE { global: kept; text; }; A_VERSION_WITH_A_LONG_NAME { *; } ONE;")
    Path("main.c").write_text('int puts(const char *); int main(void) { return puts(""); }')
    Path("words.txt").write_text("not an object, but longer than the header of one would be, by some bytes\n")
    for target in TARGETS:
        shell(f"clang --target={target} -O1 -fPIC -c {sample} -o {target}.o")
    shell(f"g++ -O1 -g -gz -fPIC -c {sample} -o sample.o && as {INPUTS}/readelf_notes.s -o notes.o && "
          "gcc -shared sample.o notes.o -Wl,--version-script=versions,--hash-style=both,-z,pack-relative-relocs "
          "-Wl,-soname,sample.so,-rpath,/opt,-z,now,-z,nodelete -o sample.so && "
          "ld -m elf_i386 -shared i386-linux-gnu.o -o i386.so && $CC main.c -o program && "
          "objcopy --only-keep-debug sample.so sample.debug && "
          "ar rcs whole.a sample.o notes.o && ar rcsT thin.a sample.o notes.o && ar rcS mixed.a words.txt notes.o && "
          "ar rc empty.a")
    image = bytearray(Path("sample.so").read_bytes())
    image[40:48], image[60:64] = bytes(8), bytes(4)
    Path("bare.so").write_bytes(image)
    write_core("core64", True)
    write_core("core32", False)
    return [f"{target}.o" for target in TARGETS] + ["sample.o", "notes.o", "sample.so", "i386.so", "program",
                                                    "sample.debug", "whole.a", "thin.a", "core64", "core32"]


def check_text(files):
    for view in VIEWS:
        agree(view, *files)
    for arguments in ("-R .eh_frame -R .note.stapsdt sample.o notes.o i386-linux-gnu.o", "-s --sym-base=8 sample.o",
                      "-a program", "-c whole.a thin.a", "-ch whole.a", "-c mixed.a", "-h mixed.a", "-a empty.a",
                      "-a bare.so", "-DsrIW bare.so", "-h words.txt missing program", "-x 999 program", "program",
                      "--headers --relocs --symbols --notes --dynamic --version-info --histogram --wide program"):
        agree(arguments)


def check_long_tables():
    """Enough rows for several threads, and more sections than the header can count."""
    Path("many.s").write_text("".join(f'.section .s{i},"a"\nn{i}: .byte 0\n' for i in range(65300)) + ".data\n"
                              + "".join(f".quad n{i}\n" for i in range(56000, 65300)))
    shell("$LATHE as many.s -o many.o && ar rc large.a many.o notes.o")
    agree("-hsrW many.o")
    agree("-hn large.a")


def as_json(*arguments):
    status, output = run([LATHE, "readelf", "--json", *arguments])
    assert status == 0, arguments
    return json.loads(output)


def check_json(files):
    for name in files[:-4]:
        (file,), text = as_json("-a", name), shell(f"readelf -aW {name} 2>&1")
        sections = re.findall(r"^  \[ *[1-9]\d*\] (\S+) +\S+ +(\w+) (\w+) (\w+)", text, re.MULTILINE)
        assert [(name, *(int(field, 16) for field in fields)) for name, *fields in sections] == [
            (item["name"], item["address"], item["offset"], item["size"]) for item in file["sections"][1:]], name
        assert re.findall(r"^ +\d+: (\w{8,}) +\w+ (\w+) +(\w+) ", text, re.MULTILINE) == [
            (f"{item['value']:0{file['header']['class'] // 4}x}", item["type"], item["binding"])
            for table in file["symbol_tables"] for item in table["symbols"]], name
        assert [(int(offset, 16), kind) for offset, kind in re.findall(r"^(\w+)  \w+ (R_\w+)", text, re.M)] == [
            (item["offset"], item["type"]) for table in file["relocation_tables"] if table["type"] != "RELR"
            for item in table["relocations"]], name
        assert re.findall(r"^ 0x\w+ \((\w+)\)", text, re.MULTILINE) == [item["tag"] for item in file["dynamic"]], name
        assert re.findall(r"Build ID: (\w+)", text) == [n["build_id"] for n in file["notes"] if "build_id" in n], name
        assert re.findall(r"\[(\S+)\] contains", text) == [group["signature"] for group in file["groups"]], name
        assert re.findall(r"Tag_(\w+):", text) == [attribute["tag"] for attribute in file["attributes"]], name
        assert [line.split() for line in re.findall(r"^   \d\d     (.*)", text, re.MULTILINE)] == [
            [file["sections"][index]["name"] for index in item["sections"]] for item in file["segments"]], name

    (library,) = as_json("-aC", "-p", ".dynstr", "sample.so")
    assert {item["tag"]: item.get("string") for item in library["dynamic"]}["RUNPATH"] == "/opt"
    assert {item["tag"]: item.get("flags") for item in library["dynamic"]}["FLAGS_1"] == ["NOW", "NODELETE"]
    assert library["version_definitions"][2] == {"name": "A_VERSION_WITH_A_LONG_NAME", "number": 3, "flags": [],
                                                 "parents": ["ONE"]}
    symbols = {item["demangled"]: item for item in library["symbol_tables"][0]["symbols"]}
    assert symbols["kept"]["visibility"] == "PROTECTED" and symbols["kept"]["version"] == "ONE"
    assert symbols["outside(int, double)"]["section"] == "UND"
    assert "sample.so" in [item["text"] for item in library["dumps"][0]["strings"]]
    assert as_json("-n", "core64")[0]["notes"][1]["files"][1] == {"path": "/lib/2", "start": 0x7000, "end": 0x8000,
                                                                  "offset": 5 * 4096}
    index, *members = as_json("-ch", "whole.a")
    assert index["index"][-1]["symbol"] == "function" and index["index"][-1]["member"] == "notes.o"
    assert [(item["archive"], item["file"]) for item in members] == [("whole.a", "sample.o"), ("whole.a", "notes.o")]


def check_truncation():
    """What is whole is still shown."""
    Path("cut.so").write_bytes(Path("sample.so").read_bytes()[:-100])
    done = subprocess.run([LATHE, "readelf", "-hd", "cut.so"], capture_output=True, text=True)
    assert done.returncode == 1 and done.stdout == shell("readelf -hd sample.so")
    assert done.stderr == "lathe-readelf: error: 'cut.so' is truncated: it ends inside its section table\n"


def check_damage(files):
    for name in files:
        copies = [Path(f"{seed}-{name}") for seed in range(ROUNDS)]
        for copy in copies:
            copy.write_bytes(damage(Path(name).read_bytes(), random.Random(copy.name)))
        for options in "-atC -zp 3 -R 2", "-aDWc", "-acC --json":
            done = subprocess.run([LATHE, "readelf", *options.split(), *copies], capture_output=True, timeout=60)
            said = done.stderr.decode(errors="replace")
            assert done.returncode == ("error: " in said), (name, options, done.returncode, said[-2000:])
            assert "Sanitizer" not in said and "runtime error" not in said, (name, options, said[-2000:])
        json.loads(done.stdout)
        for copy in copies:
            copy.unlink()


FILES = build()
check_text(FILES)
check_long_tables()
check_json(FILES)
check_truncation()
check_damage([*FILES, "bare.so"])
