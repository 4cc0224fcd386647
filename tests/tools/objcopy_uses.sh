# What strip and objcopy write still runs, links and debugs; and the file that they change stays the same file.
set -e
cat >main.c <<'END'
#include <stdio.h>
int answer = 42;
int main(void) { printf("%d\n", answer); }
END
$CC -g main.c -o program
$LATHE objcopy --only-keep-debug --compress-debug-sections program program.debug
$LATHE strip program
$LATHE objcopy --add-gnu-debuglink=program.debug program
./program # expect: 42
eu-elflint --gnu-ld program # expect: No errors
gdb -nx -batch -ex 'list main,main' program # expect: 3	int main(void) { printf("%d\n", answer); }

# Relocations stay read-only when a loaded section goes.
$LATHE objcopy -R .note.ABI-tag -R .eh_frame_hdr program lean
./lean # expect: 42
readelf -lW lean | grep -c GNU_RELRO # expect: 1

# Links, permissions and dates.
gcc -g main.c -o real
cp real unstripped
strip real -o expected
chmod 2751 real
touch -d @1000000000 real
ln -s real soft
$LATHE strip -p soft
test -L soft
cmp real expected
stat -c '%a %Y' real # expect: 2751 1000000000
cp unstripped first
ln first second
ln first third
$LATHE strip first -o third
cmp first unstripped
$LATHE strip first
cmp second expected
stat -c %h first # expect: 2

# A failure leaves the file as it was, and the files after it are still done.
cp unstripped first
head -c 1000 unstripped >short
cp unstripped other
$LATHE strip short absent . other 2>&1 || echo failed
# expect: lathe-strip: error: 'short' is truncated: it ends before its section table
# expect: lathe-strip: error: cannot read 'absent': No such file or directory
# expect: lathe-strip: error: '.' is a folder
# expect: failed
cmp other expected
cp unstripped other
(trap '' XFSZ && ulimit -f 4 && $LATHE strip other first 2>&1) || true
# expect: lathe-strip: error: cannot write 'other': File too large
# expect: lathe-strip: error: cannot write 'first': File too large
cmp other unstripped
cmp second unstripped

# A section that is too large for one piece comes back whole.
seq 100000 >numbers
gcc -c main.c
$LATHE objcopy --add-section .debug_numbers=numbers main.o
for method in zlib zstd; do
    $LATHE objcopy --compress-debug-sections=$method main.o packed.o
    test "$(stat -c %s packed.o)" -lt 300000
    objcopy --decompress-debug-sections packed.o
    $LATHE objcopy --dump-section .debug_numbers=dumped packed.o
    cmp numbers dumped
done
$LATHE objcopy -R .data main.o 2>&1 || true
# expect: lathe-objcopy: error: 'main.o' needs the symbol 'answer' for a relocation, so its section '.data' cannot be removed

# Lathe's record of types follows a new name, and forgets what is no longer global.
echo 'double shared; int main(void) { return shared; }' | $CC -xc -c - -o defines.o
echo 'extern int wanted; int get(void) { return wanted; }' | $CC -xc -c - -o uses.o
echo 'int shared; int *place = &shared;' | $CC -xc -c - -o own.o
$LATHE objcopy --redefine-sym wanted=shared uses.o
$CC defines.o uses.o 2>&1 | head -1
# expect: lathe-cc: warning: two files disagree on the type of 'shared': the types differ
$LATHE objcopy -L shared own.o
$CC defines.o own.o 2>&1

# A section that is loaded elsewhere gets a segment of its own.
printf '.globl _start\n_start: ret\n.data\n.long 1\n' | as -o chip.o
ld -n -Ttext=0x1000 -Tdata=0x1010 chip.o -o chip 2>warnings
$LATHE objcopy --update-section .text=numbers chip 2>&1 || true
# expect: lathe-objcopy: error: 'chip' has room for only 16 bytes in the section '.text', before '.data'
$LATHE objcopy --change-section-lma .data=0x1004 chip
objcopy -O binary chip chip.bin
od -An -tx1 chip.bin | xargs # expect: c3 00 00 00 01 00 00 00
$LATHE objcopy -O binary --change-section-lma .data=0x101000 chip - | wc -c # expect: 1048580
