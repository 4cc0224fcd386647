"""Each kind of program, scripts, and the system's own programs."""

import os
from pathlib import Path

from scene import agree, build, load, refuse

for kind in "-pie", "-no-pie", "-static", "-static-pie":
    build("program", "process.c", kind)
    assert "entry 1" in agree("./program one '' 'two words'", status=3, LD_LIBRARY_PATH="/nowhere", LAST="x")


def script(name, text):
    Path(name).write_text(text)
    os.chmod(name, 0o755)


script("inner", "#!  ./program one  word \nrest")
script("outer", "#!./inner")
agree("./outer last", status=3)
script("broken", "#!/nowhere/sh\n")
refuse("./broken", 127, "'/nowhere/sh', the interpreter of './broken'")
script("broken", "#!/bin/sh\r\n")
refuse("./broken", 127, "carriage return")
script("broken", "#!./broken\n")
refuse("./broken", 126, "too many scripts")
script("broken", "echo no first line")
refuse("./broken", 126, "'./broken': it is not an ELF file")
script("broken", "\ufeff#!/bin/sh\n")
refuse("./broken", 126, "byte-order mark")
for name in "outer", "program":
    os.chmod(name, 0o644)
    refuse(f"./{name}", 126, "Permission denied")
build("libplain.so", "")
refuse("./libplain.so", 126, "no entry point")
build("alien", "int main(void) {}", "-Wl,--dynamic-linker=/lib/ld-musl-x86_64.so.1")
refuse("./alien", 126, "not linked against glibc")
refuse("absent", 127, "'absent': No such file")
refuse("--what", 1, "'--what'")
assert load(["--argv0", "other", "sh", "-c", "echo $0"])[1] == "other\n"

# It finds itself, and runs itself again, whether or not the kernel could be told.
build("again", r"""#include <stdlib.h>
#include <unistd.h>
int main(int argc, char **argv) {
    char path[4096] = "";
    readlink("/proc/self/exe", path, sizeof path);
    printf("%s %s\n", path, realpath("/proc/self/exe", NULL));
    fflush(stdout);
    return argc == 1 && execl("/proc/self/exe", "again", "1", "2", "3", "4", "5", "6", NULL);
}""")
agree("./again")
agree("./again", is_privileged=False)

build("nested", "int apply(int f(void)) { return f(); } int main(int n) { int f(void) { return n; } return apply(f); }",
      "-Wl,-z,execstack", "gcc")
agree("./nested", status=1)

Path("main.c").write_text("#include <stddef.h>\nsize_t size = sizeof(size_t);\n")
agree("clang -fno-integrated-cc1 -S -o - main.c", is_privileged=False)
agree("""bash -c 'export A=1; echo ~root $(echo $A | cat); printenv A; exit 4'""", status=4)
agree("""perl -MPOSIX -MList::Util=sum -e 'print floor(sum(1.5, 2)), $^X'""", is_privileged=False)
agree("""/usr/bin/python3 -Sc 'import ctypes, sys, threading
threading.Thread(target=print, args=(sys.executable, ctypes.CDLL("libm.so.6").ilogb(ctypes.c_double(8)))).start()'""")
agree("iconv -f latin1 -t utf-16le main.c")

status, _, trace = load(["--trace", "./again", "once"])
for phrase in "map ./again at 0x", "relocate ./again: ", "bind readlink", "memory image", "r-x ./again", "(RELRO)":
    assert status == 0 and phrase in trace, trace
