# Where code takes a library's function as a constant, the PLT entry is its address for everyone.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

body() {
    echo 'int function(void) { return 3; } void *address(void) { return function; }' | compile library -fPIC
    compile main -fno-pic <<'END'
int function(void);
void *address(void);
int (*const stored)(void) = function;
int main(void) { printf("%d %d %d\n", function(), address() == function, address() == *(void *volatile *)&stored); }
END
    link library.so -shared library.o
    run -no-pie main.o library.so # expect: 3 1 1
}
with_each_compiler body
