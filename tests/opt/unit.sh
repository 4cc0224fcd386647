# Which functions are left, which are called, and that threads change nothing.
cat >unit.c <<'END'
static int tiny(int x) { return x + 1; }
static int dead(int x) { return x + 2; }
__attribute__((used)) static int kept(int x) { return x + 3; }
__attribute__((noinline)) static int apart(int x) { return x * 5; }
__attribute__((weak)) int feeble(int x) { return x; }
int exported(int x) { return x - 1; }
inline int declared(int x) { return x - 2; }
__attribute__((optimize("O0"))) static int slow(int x) { return x - 3; }
#pragma GCC push_options
#pragma GCC optimize("O0")
static int slower(int x) { return x - 4; }
#pragma GCC pop_options
static int after(int x) { return x - 5; }
static inline __attribute__((always_inline)) int forced(int x) { return x - 6; }
int all(int x) { return tiny(apart(feeble(exported(declared(slow(slower(after(forced(x))))))))) ^ 1; }
END
calls() {
    $CC "$@" -S unit.c || exit 1
    sed -n 's/^[[:space:]]*call[[:space:]]*\([a-z]*\).*/\1/p' unit.s | xargs
}
calls -O2
calls -O2 -fPIC
calls -O2 -fPIC -fno-semantic-interposition
calls -O2 -fno-inline
# expect: slower slow feeble apart
# expect: slower slow exported feeble apart
# expect: slower slow feeble apart
# expect: after slower slow declared exported feeble apart tiny
$CC -O2 -c unit.c && nm unit.o | awk '{ print $NF }' | xargs
# expect: all apart exported feeble kept slow slower

for level in -O0 -Og -Os '-O2 -fno-inline'; do
    # shellcheck disable=SC2086
    $CC $level -dM -E unit.c | grep -o '__OPTIMIZE[A-Z_]*\|__NO_INLINE__' | LC_ALL=C sort | xargs
done
# expect: __NO_INLINE__
# expect: __OPTIMIZE__
# expect: __OPTIMIZE_SIZE__ __OPTIMIZE__
# expect: __NO_INLINE__ __OPTIMIZE__

awk 'BEGIN {
    print "int f0(int *p, int n);"
    for (i = 1; i < 600; i++)
        printf "%s int f%d(int *p, int n) { p[%d] += n; return n > %d ? f%d(p, n - 1) : f%d(p + 1, 3) * 3; }\n",
            i % 7 ? "static" : "", i, i, i, i - 1, i * 37 % 101 % i
}' >many.c
$CC -O2 -c many.c -o several.o && MAKEFLAGS=--jobserver-auth=-1,-1 $CC -O2 -g -c many.c -o one.o || exit 1
objcopy -O binary -j .text several.o several && objcopy -O binary -j .text one.o one && cmp one several
