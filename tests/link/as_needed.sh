# Under --as-needed a library is recorded only if a strong reference uses it.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

body() {
    echo 'int used(void) { return 1; }' | compile used -fPIC
    echo 'int optional(void) { return 2; }' | compile optional -fPIC
    echo 'int used(void); int indirect(void) { return used(); }' | compile indirect -fPIC
    for name in used optional indirect; do
        link lib$name.so -shared $name.o
    done
    compile main <<'END'
int indirect(void), optional(void) __attribute__((weak));
int main(void) { printf("%d %d\n", indirect(), optional ? optional() : 0); }
END
    run main.o -L. -Wl,--as-needed -loptional -lindirect -lused # expect: 1 0
    needed program # expect: libindirect.so libused.so libc.so.6
    run main.o -L. -Wl,--no-as-needed -loptional -lindirect -lused # expect: 1 2

    # A library that brings its own dependency spares the program from naming it.
    link libindirect.so -shared indirect.o -L. -lused
    run main.o -L. -Wl,--as-needed -lindirect -lused # expect: 1 0
    needed program # expect: libindirect.so libc.so.6
}
with_each_compiler body
