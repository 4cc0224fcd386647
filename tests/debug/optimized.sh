# What -O2 -g gives a debugging session and other tools, and that it leaves the code as it is.
cp "$HERE/inputs/optimized.c" .

session() {
    gdb -nx -q -batch -iex 'set debuginfod enabled off' "$@" program 2>&1 |
        sed -e 's/0x[0-9a-f]* in //' -e 's/0x[0-9a-f]* *//g' -e 's/  */ /g' | grep -v -e hread -e '^$' -e 'reakpoint . at' -e '^Run'
}
verify() {
    llvm-dwarfdump --verify --quiet program || echo invalid
    eu-readelf --debug-dump=info --debug-dump=loc --debug-dump=ranges program 2>&1 >dump
}
transcript() {
    session -ex 'break square' -ex run -ex bt -ex next -ex 'print area' -ex delete \
        -ex 'tbreak leaf' -ex continue -ex 'bt 4' -ex finish -ex 'tbreak 34' -ex continue -ex 'print key' \
        -ex 'tbreak 127' -ex continue -ex 'print value' -ex 'tbreak 129' -ex continue -ex 'print value'
}
$CC -O2 -g optimized.c -o program
transcript | tee first

for way in '-gdwarf-4 -fuse-ld=bfd -ffunction-sections -Wl,--gc-sections' '-gdwarf-2 -fno-pie -no-pie'; do
    $CC -O2 $way optimized.c -o program
    transcript | diff first -
    verify
done
for assembler in as "$LATHE as"; do
    $CC -O2 -g -S optimized.c
    $assembler optimized.s -o optimized.o
    $CC optimized.o -o program
    transcript | diff first -
    verify
done

# Backtraces need no more than -g1.
cat >freed.c <<'END'
#include <stdlib.h>
static inline int peek(volatile int *cell) {
    return *cell + 1;
}
static inline int twice(int *cell) {
    return 2 * peek(cell);
}
int main(void) {
    int *volatile cell = malloc(sizeof *cell);
    free(cell);
    return twice(cell);
}
END
for level in -g -gdwarf-4 -g1; do
    $CC -O2 $level -no-pie freed.c -o program
    verify
    valgrind -q ./program 2>report
    sed -n '/Invalid read/,/Address/s/.*: \(.*(freed.c:.*)\)/\1/p' report | tr '\n' ' '
    addr2line -i -f -p -s -e program "$(sed -n 's/.* at \(0x[0-9A-F]*\): peek.*/\1/p' report)" | tr -d '\n'
    echo
done

# Lathe's own source is the largest program at hand.
code() {
    $CC "$@" -w -D_GNU_SOURCE -I"$HERE/../../src" -c -o code.o
    objdump -dr code.o
    objdump -s -j .eh_frame code.o
}
for source in optimized.c "$HERE"/../../src/opt/[a-l]*.c; do
    code -O2 "$source" >plain
    code -O2 -g "$source" | cmp plain -
done
