# Symbols that the linker provides, and those that --defsym and --wrap ask for.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

body() {
    compile main <<'END'
extern char __ehdr_start[], etext[], edata[], end[], __bss_start[];
char data = 1, zero;
int twice(int), doubled(int), __real_twice(int);
int __wrap_twice(int number) { return __real_twice(number) + 1; }
int main(void) {
    printf("%.3s %d ", __ehdr_start + 1, (char *)main < etext && &data < edata && __bss_start <= &zero && &zero < end);
    printf("%d %d\n", twice(2), doubled(2));
}
END
    echo 'int twice(int number) { return 2 * number; } int plus_self(int number) { return 2 * number; }' | compile twice
    run_every_kind main.o twice.o -Wl,--wrap=twice,--defsym=doubled=plus_self # expect: ELF 1 5 4
}
with_each_compiler body
