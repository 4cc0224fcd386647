# .ctors runs from its end and .dtors from its start, also when they join the arrays.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

compile main <<'END'
static void a(void) { printf("a"); }
static void b(void) { printf("b"); }
static void c(void) { puts("c"); }
__attribute__((section(".ctors"), aligned(8), used)) static void (*before[])(void) = {c, b, a};
__attribute__((section(".dtors"), aligned(8), used)) static void (*after[])(void) = {b, a, c};
int main(void) {}
END
run_every_kind main.o
# expect: abc
# expect: bac
