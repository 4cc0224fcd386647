# Code with fixed addresses gets its own copy of a library's variable, under each of its names.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

body() {
    compile library -fPIC <<'END'
int counter = 5;
extern int other_name __attribute__((weak, alias("counter")));
_Alignas(128) const char constant[] = "text";
void bump(void) { other_name++; }
END
    compile main -fno-pic <<'END'
extern int counter;
extern const char constant[];
void bump(void);
int main(void) { bump(); printf("%d %s %d\n", counter, constant, (int)((long)constant % 128)); }
END
    link library.so -shared library.o
    run -no-pie main.o library.so # expect: 6 text 0
    relocations program COPY # expect: COPY constant COPY counter

    echo 'extern int counter, other_name; int main(void) { other_name++; show(*(volatile int *)&counter); }' |
        compile both -fno-pic -O0
    run -no-pie both.o library.so # expect: 6
}
with_each_compiler body
