# --gc-sections drops what nothing reaches, with its references, but keeps what __start_NAME brackets.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

compile main -g -ffunction-sections -fdata-sections <<'END'
void absent(void);
void dead_function(void) { absent(); }
int dead_data = 1, live_data = 2;
__attribute__((used, retain)) int live_retained = 3;
__attribute__((used, section("table"))) static int entries[] = {4, 5};
extern int __start_table[], __stop_table[];
__attribute__((constructor)) void live_constructor(void) { printf("%d ", live_data); }
int main(void) { printf("%d\n", (int)(__stop_table - __start_table)); }
END
run_every_kind main.o -Wl,--gc-sections # expect: 2 2
nm --format=just-symbols program | grep -E '^(dead|live)_' | xargs # expect: live_constructor live_data live_retained
refused "$CC" main.o -Wl,--gc-sections -rdynamic | sed -n 1p # expect: error: undefined reference to 'absent'

body() {
    echo 'int dead_object = 1;' | compile dead
    echo 'int main(void) { puts("alive"); }' | compile main
    run main.o dead.o -Wl,--gc-sections # expect: alive
    nm program | grep -c dead_object || true # expect: 0
}
with_each_compiler body
