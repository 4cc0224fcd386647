# The driver's libgcc is read only when a name is missing, and what it needs from libc is then still found.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

echo 'int main(void) { puts("plain"); }' | compile plain
"$CC" plain.o -Wl,--trace | grep -c libgcc || true # expect: 0

# The sum that traps on overflow is a member of libgcc.a that calls abort.
echo 'int __addvsi3(int, int); int sum(int a, int b) { return __addvsi3(a, b); }' | compile sum -fPIC
echo 'int sum(int, int); int main(void) { show(sum(1, 2)); }' | compile main
run_every_kind main.o sum.o # expect: 3
link libsum.so -shared sum.o -Wl,--no-undefined
needed libsum.so # expect: libc.so.6
link libsum.so -shared sum.o
needed libsum.so # expect: libc.so.6

compile unwind <<'END'
int _Unwind_Backtrace(int (*)(void *, void *), void *);
static int count(void *frame, void *depth) { return ++*(int *)depth, 0; }
int main(void) { int depth = 0; _Unwind_Backtrace(count, &depth); show(depth > 1); }
END
run unwind.o # expect: 1
needed program | grep -o libgcc_s.so.1 # expect: libgcc_s.so.1
