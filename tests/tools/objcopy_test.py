"""strip and objcopy write the bytes that GNU's do, for each option and for the output of each compiler and linker."""

import os
import subprocess
from pathlib import Path

from tests.tools.objcopy_sweep import difference

SOURCES = {
    "a.c": """
int printf(const char *, ...), counter = 3, tentative;
static int quiet;
_Thread_local int mine = 2, zero;
extern int maybe __attribute__((weak));
__attribute__((visibility("hidden"))) int hidden(void) { return quiet++; }
static int helper(int x) { return x + counter + zero; }
__attribute__((constructor)) static void early(void) { quiet = 1; }
int main(void) { printf("%d\\n", helper(mine) + hidden() + !&maybe); }
""",
    "b.cc": "inline int &one() { static int x; return x; }\ntemplate <class T> T two() { return one(); }\n"
            "int main() { try { throw two<int>(); } catch (int) {} }\n",
    "chip.s": ".globl _start\n_start: .fill 0x123, 1, 0x90\n.Llabel: ret\n"
              ".data\n.ascii \"seventeen letters\"\n.bss\n.zero 9\n",
    "many.s": ".macro one\n.section .s\\@,\"a\"\n.endm\n.rept 65300\none\n.endr\n"
              ".globl last\nlast: .quad here\nhere:\n",
    "names": "main\r\n# a comment\ncounter # another",
    "pairs": "main start\ncounter total\n",
    "blob": "hello\n",
}
BUILD = """
gcc -g -fcommon -c a.c -o gcc.o; clang -g -O1 -ffunction-sections -c a.c -o clang.o; $CC -g -c a.c -o lathe.o
gcc gcc.o -o gcc; gcc -no-pie -Wl,-q gcc.o -o relocs; $CC lathe.o -o lathe; $CC -shared -fPIC a.c -o lathe.so
clang -g -c b.cc -o groups.o; gcc -m32 -g -fPIC -c a.c -o i386.o; ld -m elf_i386 -shared i386.o -o i386.so
clang -g -gsplit-dwarf=single -c a.c -o split.o; objcopy --compress-debug-sections=zlib-gnu gcc.o old.o
objcopy --compress-debug-sections gcc.o packed.o; as -L chip.s -o chip.o; $LATHE as many.s -o many.o
ld -N -Ttext=0xff80 -Tdata=0x13000 chip.o -o low; ld -n -Ttext=0x800fff0 -Tdata=0x8010200 chip.o -o high
cp gcc.o a_long_name_for_a_member.o; ar rcU lib.a clang.o blob a_long_name_for_a_member.o; ar rc empty.a
"""
ALL = "gcc.o clang.o lathe.o groups.o i386.o gcc relocs lathe lathe.so i386.so lib.a"
CASES = {
    ALL: ["strip", "strip -g", "strip --strip-unneeded -R .comment", "objcopy", "objcopy --only-keep-debug"],
    "gcc.o gcc": [
        "strip -x", "strip -K main -K counter", "strip -N helper", "strip -S --keep-file-symbols",
        "strip -w -K 'h*' -K '!hidden'", "strip --keep-section=.debug_line -R '.comm*'",
        "objcopy --add-section .note.x=blob --add-section .b=blob --set-section-flags .b=noload,readonly",
        "objcopy --update-section .comment=blob", "objcopy --add-gnu-debuglink=blob",
        "objcopy --rename-section .data=.mine --rename-section .text=.code", "objcopy --compress-debug-sections",
        "objcopy --redefine-syms pairs", "objcopy --keep-global-symbols names", "objcopy --set-start 0x1234",
        "objcopy -L main -W counter --globalize-symbol helper", "objcopy --localize-hidden --prefix-symbols=p --weaken",
        "objcopy --add-symbol x=.text:4,function --add-symbol y=7 --add-symbol z=.text:1,local,before=main"],
    "gcc.o": [
        "strip -N counter", "objcopy -R .data", "objcopy -R .rela.eh_frame", "objcopy -j .data", "objcopy -O binary",
        "objcopy --rename-section .data=.rodata.x,alloc,load,readonly,data,contents",
        "objcopy -O binary -j .comment --set-section-flags .comment=alloc", "objcopy --dump-section .absent=dumped",
        "objcopy --set-section-flags .bss=alloc,load,contents --set-section-alignment .data=64",
        "objcopy --change-section-address .text=0x400 --prefix-alloc-sections=.x",
        "objcopy --compress-debug-sections=zstd", "objcopy -g --strip-unneeded-symbol=early"],
    "groups.o": ["objcopy -g -R .eh_frame -R .rela.text -R '.text._Z3two*'"],
    "packed.o old.o": ["objcopy", "objcopy --decompress-debug-sections"],
    "split.o": ["objcopy --strip-dwo", "objcopy --extract-dwo"],
    "chip.o": ["strip -X"],
    "many.o": ["strip -x"],
    "empty.a": ["strip -g"],
    "lib.a": ["strip -gD"],
    "low high": [
        *(f"objcopy -O {form} {options}" for form in ("binary", "ihex", "srec", "verilog")
          for options in ("", "--gap-fill 0xff --change-section-lma .data+0x40", "-j .data --change-addresses 0x100")),
        "objcopy -O srec --srec-len 7 --srec-forceS3", "objcopy -O verilog --verilog-data-width 4"],
    "low": ["objcopy -O elf32-i386", "objcopy -O binary --change-section-lma .data+0x100000",
            "objcopy -O binary --pad-to 0x14000", "objcopy --gap-fill 1"],
    "blob": ["objcopy -I binary -O elf64-x86-64 -B i386:x86-64", "objcopy -I binary -O elf32-i386", "strip",
             "objcopy -I binary -O elf64-x86-64 --rename-section .data=.rodata,alloc,load,readonly,data,contents",
             "objcopy -I binary -O ihex --change-addresses 0x8000000", "objcopy -I binary --pad-to 64"],
}

for name, text in SOURCES.items():
    Path(name).write_text(text)
subprocess.run(["sh", "-ec", BUILD], check=True)
differences = [text for files, commands in CASES.items() for file in files.split() for command in commands
               if (text := difference(os.environ["LATHE"], command, file, Path()))]
assert not differences, "\n".join(differences)
