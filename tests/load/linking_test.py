"""The search for libraries, and the binding of symbols. `ldd` must find what the loader finds."""

import os
import re
from pathlib import Path

from scene import LATHE, agree, build, load, refuse, run, sanitizer_options


def list_alike(*arguments, **variables):
    theirs = run(["ldd", *arguments], variables)
    ours = run([LATHE, "ldd", *arguments], {**variables, **sanitizer_options(variables)})
    texts = [(status, re.sub(r"\(0x[0-9a-f]{16}\)", "", output)) for status, output, _ in (theirs, ours)]
    assert texts[0] == texts[1], f"ldd {arguments}\n{theirs}\n{ours}"


def finds(program, expected, **variables):
    assert agree(program, **variables) == expected + "\n", (program, expected)
    list_alike(program, **variables)


def place(folder):
    build(f"{folder}/libplace.so", f'const char *place(void) {{ return "{folder}"; }}')


SHOW = "const char *place(void); int main(void) { puts(place()); }"
for folder in "own", "given", "levels", "levels/glibc-hwcaps/x86-64-v2":
    place(folder)
build("rpath", SHOW, "-Lown -lplace -Wl,--disable-new-dtags,-rpath,/nowhere:${ORIGIN}/own/")
build("runpath", SHOW, "-Lown -lplace -Wl,--enable-new-dtags,-rpath,$ORIGIN/own")
finds("./rpath", "own", LD_LIBRARY_PATH="given")
finds("./runpath", "given", LD_LIBRARY_PATH="/nowhere;given")
finds("./runpath", "own")
finds("./runpath", "levels/glibc-hwcaps/x86-64-v2", LD_LIBRARY_PATH="$ORIGIN/levels")
finds("./runpath", "given", LD_PRELOAD="given/libplace.so")
for token in "LIB", "PLATFORM":
    tried = run(["./runpath"], {"LD_DEBUG": "libs", "LD_LIBRARY_PATH": f"token/${token}"})[2]
    folder = re.findall(r"trying file=(token/.*)/libplace.so", tried)[-1]
    place(folder)
    finds("./runpath", folder, LD_LIBRARY_PATH=f"token/${token}")
list_alike("/lib/x86_64-linux-gnu/libc.so.6", "/lib64/ld-linux-x86-64.so.2")
os.mkdir("elsewhere")
os.symlink("../runpath", "elsewhere/link")
agree("elsewhere/link")

# RPATH serves the libraries below too, and RUNPATH does not.
build("own/libmiddle.so", "", "-Lown -lplace -Wl,-rpath,/nowhere,--disable-new-dtags")
for tags in "disable", "enable":
    build(tags, "int main(void) {}", f"-Lown -lmiddle -Wl,--{tags}-new-dtags,-rpath,$ORIGIN/own")
    list_alike(f"./{tags}")
    list_alike("-u", f"./{tags}")
agree("./disable")
refuse("./enable", 127, "cannot find 'libplace.so', which '", "own/libmiddle.so' needs", "looked in /nowhere [RPATH]")
Path("elsewhere/libplace.so").write_text("/* A linker script, which is not for loaders. */ GROUP(libplace.so.1 -lm)")
refuse("./runpath", 127, "elsewhere/libplace.so", "invalid ELF header", LD_LIBRARY_PATH="elsewhere")
list_alike("./runpath", LD_LIBRARY_PATH="elsewhere")
Path("elsewhere/libplace.so").write_bytes(b"\x7fELF\1\1\1".ljust(100, b"\0"))
finds("./runpath", "own", LD_LIBRARY_PATH="elsewhere")
assert "'absent.so' cannot be preloaded" in load(["./runpath"], {"LD_PRELOAD": "absent.so"})[2]

# Programs that were linked against three releases of one library.
USE = 'int get(void); int main(void) { printf("%d", get()); }'
Path("one.map").write_text("ONE { global: get; local: *; };")
Path("two.map").write_text("ONE { global: get; local: *; }; TWO { global: get; } ONE;")
build("libget.so", "int get(void) { return 0; }")
build("zero", USE, "-lget")
build("libget.so", "int get(void) { return 1; }", "-Wl,--version-script=one.map")
build("one", USE, "-lget")
os.rename("libget.so", "given/libget.so")
build("libget.so", """int old(void) { return 1; } int new(void) { return 2; }
      __asm__(".symver old, get@ONE; .symver new, get@@TWO");""", "-Wl,--version-script=two.map")
build("two", USE, "-lget")
assert [agree(f"./{name}") for name in ("zero", "one", "two")] == ["1", "1", "2"]
refuse("./two", 127, "given/libget.so: version `TWO' not found (required by ./two)", LD_LIBRARY_PATH="given")
list_alike("-r", "-v", "./two", LD_LIBRARY_PATH="given")

# A missing function matters only when it is bound.
build("lazy", 'void get(void); int main(int n) { puts("started"); if (n > 1) get(); }', "-lget -Wl,-z,lazy")
build("libget.so", "", "-Wl,--version-script=two.map,--undefined-version")
agree("./lazy")
refuse("./lazy call", 127, "./lazy: undefined symbol: get, version TWO")
refuse("./lazy", 127, "./lazy: undefined symbol: get, version TWO", LD_BIND_NOW="1")
for option in "-d", "-r", "-u":
    list_alike(option, "./lazy", "one")

for options in "", "-Wl,--hash-style=sysv,-z,now,-z,pack-relative-relocs,-z,max-page-size=0x200000":
    build("libsymbols.so", "symbols.c", f"-DLIBRARY {options}")
    for kind in "-pie", "-no-pie -fno-pic":
        build("symbols", "symbols.c", f"{kind} -lsymbols -lm {options}")
        agree("./symbols", status=-11)

build("libfiltee.so", "int get(void) { return 8; }")
for option in "--filter=libfiltee.so", "--auxiliary=libfiltee.so", "--auxiliary=libabsent.so":
    build("libget.so", "int get(void) { return 9; }", f"-Wl,{option}", "gcc")
    agree("./zero")

build("libget.so", "int value = 3; int get(void) { return value; }", "-fno-pic -mcmodel=large -Wl,-z,notext", "gcc")
assert agree("./zero") == "3"

# Constructors and destructors, in a graph where breadth first would be wrong.
SPEAK = """__attribute__((constructor)) static void a(int n, char **v) { printf("+NAME %%s ", v[n - 1]); }
__attribute__((destructor)) static void b(void) { printf("-NAME "); } %s"""
for name, needs in ("d", ""), ("c", "-lspeakd"), ("b", ""), ("a", "-lspeakb -lspeakc"):
    build(f"libspeak{name}.so", SPEAK.replace("NAME", name) % "", needs)
build("order", SPEAK % """
static void early(void) { printf("early "); } static void late(void) { printf("atexit "); }
__attribute__((section(".preinit_array"), used)) static void (*slot)(void) = early;
int main(void) { atexit(late); }""", "-include stdlib.h -lspeakd -lspeaka -lspeakb")
assert agree("./order last").startswith("early +")
