# Constructors run by priority and then in the order of the inputs, and destructors the other way.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

body() {
    compile first <<'END'
__attribute__((constructor)) static void plain(void) { printf("d"); }
__attribute__((constructor(1000))) static void late(void) { printf("c"); }
__attribute__((destructor(200))) static void last(void) { puts("h"); }
static void earliest(void) { printf("a"); }
__attribute__((used, section(".preinit_array"))) static void (*entry)(void) = earliest;
END
    compile second <<'END'
__attribute__((constructor)) static void plain(void) { printf("e"); }
__attribute__((constructor(200))) static void early(void) { printf("b"); }
__attribute__((destructor)) static void after(void) { printf("g"); }
int main(void) { printf("f"); }
END
    run_every_kind first.o second.o # expect: abcdefgh
}
with_each_compiler body
