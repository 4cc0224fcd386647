"""Libraries that are opened while the program runs: scopes, lifetimes, thread-local data and unwinding."""

import os
import shutil

from scene import agree, build

SPEAK = """#include <dlfcn.h>
__attribute__((constructor)) static void a(void) { puts("+NAME"); }
__attribute__((destructor)) static void b(void) { puts("-NAME"); }"""
for name, text, options in [
        ("base", "int who(void) { return 1; } int ask(void) { return who(); } int base(void) { return 5; }", ""),
        ("deep", """int who(void) { return 2; } int ask(void) { return who(); }
                    int next(void) { return ((int (*)(void))dlsym(RTLD_NEXT, "who"))(); }""", "-lbase"),
        ("user", "int base(void); int use(void) { return base(); }", ""),
        ("gone", "", ""),
        ("needy", "", "-lbase -lgone")]:
    build(f"lib{name}.so", SPEAK.replace("NAME", name) + text, options)
os.remove("libgone.so")
build("libquiet1.so", 'static __thread int count; int quiet(void) { return ++count && !getenv("ABSENT"); }',
      "-include stdlib.h")
shutil.copy("libquiet1.so", "libquiet2.so")
build("libunique1.so", r"""extern int count; int bump(void) { return ++count; }
      __asm__(".pushsection .data; .globl count; .type count, @gnu_unique_object; count: .long 0; .popsection");""")
shutil.copy("libunique1.so", "libunique2.so")
build("opening", "opening.c", "-rdynamic")
agree("./opening")

build("libgeneral.so", "threads.c", "-DLIBRARY")
build("libinitial.so", "threads.c", "-DLIBRARY -ftls-model=initial-exec")
build("libdescribed.so", "threads.c", "-DLIBRARY -O2 -mtls-dialect=gnu2", "gcc")
for model, size, alignment in ("general", 8, 8), ("described", 300000, 8192), ("initial", 5000, 1):
    shutil.copy(f"lib{model}.so", "libfirst.so")
    build("threads", "threads.c", f"-DSIZE={size} -DALIGNMENT={alignment} -lfirst")
    agree("./threads" + " libgeneral.so libinitial.so libdescribed.so" * 2)

build("libunwinding.so", "unwinding.cc", "-DLIBRARY", "g++")
build("unwinding", "unwinding.cc", "", "g++")
assert agree("./unwinding") == "unwound\ncaught 7\ncancelled\nthread ended\njoined\nunloaded\n"
