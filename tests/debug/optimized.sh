# What -O2 -g gives a debugging session and other tools, and that it leaves the code as it is.
cp "$HERE/inputs/optimized.c" .

session() {
    gdb -nx -q -batch -iex 'set debuginfod enabled off' "$@" program 2>&1 |
        sed -e 's/0x[0-9a-f]* in //' -e 's/0x[0-9a-f]* *//g' -e 's/[a-z]*@entry=//g' -e 's/.*reakpoint [0-9.]*, //' |
        tr -s ' \t' ' ' | grep -v -e hread -e '^$' -e 'reakpoint . at' -e '^Run'
}
verify() {
    llvm-dwarfdump --verify --quiet program || echo invalid
    { eu-readelf --debug-dump=info --debug-dump=loc --debug-dump=ranges program >dump; } 2>&1
}
transcript() {
    session -ex 'break square' -ex run -ex bt -ex next -ex 'print area' -ex delete \
        -ex 'tbreak leaf' -ex continue -ex 'bt 4' -ex finish -ex 'tbreak 34' -ex continue -ex 'print key' \
        -ex 'tbreak 127' -ex continue -ex 'print value' -ex 'tbreak 129' -ex continue -ex 'print value'
}
$CC -O2 -g optimized.c -o program
transcript | tee first
# expect: square (side=5) at optimized.c:14
# expect: 14 int area = side * side;
# expect: #0 square (side=5) at optimized.c:14
# expect: #1 squares (from=5, scale=3) at optimized.c:20
# expect: #2 inlines (start=5, label="label") at optimized.c:25
# expect: #3 main () at optimized.c:181
# expect: 15 sink = area;
# expect: $1 = 25
# expect: leaf (given=25) at optimized.c:9
# expect: 9 sink = given;
# expect: #0 leaf (given=25) at optimized.c:9
# expect: #1 square (side=5) at optimized.c:16
# expect: #2 squares (from=5, scale=3) at optimized.c:20
# expect: #3 inlines (start=5, label="label") at optimized.c:25
# expect: square (side=5) at optimized.c:16
# expect: 16 return area + leaf(area) + side;
# expect: Value returned is $2 = 32
# expect: wrapped (key=1000, cache=) at optimized.c:34
# expect: 34 *cache = key;
# expect: $3 = 1000
# expect: shadows (value=1040) at optimized.c:127
# expect: 127 result += leaf(value) + value;
# expect: $4 = 2094
# expect: shadows (value=1040) at optimized.c:129
# expect: 129 return result + value;
# expect: $5 = 1040

for way in '-gdwarf-4 -fuse-ld=bfd -ffunction-sections -Wl,--gc-sections' '-gdwarf-2 -fno-pie -no-pie'; do
    # shellcheck disable=SC2086 # it is several options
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

# The caller knows a parameter that the callee has lost, and a tail call is seen though it leaves no frame.
cat >lost.c <<'END'
volatile int sink;
__attribute__((noinline)) void last(void) { sink = 0; }
__attribute__((noinline)) void jumps(void) { last(); }
__attribute__((noinline)) void loses(int given) {
    sink = given;
    jumps();
    sink = 1;
}
int main(void) {
    loses(42);
    return 0;
}
END
for level in -g -gdwarf-4; do
    $CC -O2 $level lost.c -o program
    session -ex 'break last' -ex run -ex bt | grep '^#[12]'
done
# expect: #1 jumps () at lost.c:3
# expect: #2 loses (given=42) at lost.c:6
# expect: #1 jumps () at lost.c:3
# expect: #2 loses (given=42) at lost.c:6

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
    sed -n '/Invalid read/,/Address/s/.*: \(.*(freed.c:.*)\)/\1/p' report
    addr2line -i -f -p -s -e program "$(sed -n 's/.* at \(0x[0-9A-F]*\): peek.*/\1/p' report)"
done | LC_ALL=C sort | uniq -c | tr -s ' '
# expect:  3 (inlined by) main at freed.c:11
# expect:  3 (inlined by) twice at freed.c:6
# expect:  3 main (freed.c:11)
# expect:  3 peek (freed.c:3)
# expect:  3 peek at freed.c:3
# expect:  3 twice (freed.c:6)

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
