# A library and a program call each other, and the program's definitions come first.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

body() {
    compile library -fPIC <<'END'
void callback(void);
const char *who(void) { return "library"; }
__attribute__((visibility("hidden"))) const char *(*pointer)(void) = who;
void greet(void) { printf("%s ", pointer()); callback(); }
END
    compile main <<'END'
void greet(void);
const char *who(void) { return "program"; }
void callback(void) { puts("called"); }
int main(void) { greet(); }
END
    link libgreet.so -shared library.o
    exported libgreet.so # expect: greet who
    run_dynamic main.o -L. -lgreet # expect: program called
    exported program # expect: callback who
    agree "run main.o libgreet.so" -Wl,-z,now -Wl,-z,norelro -Wl,-z,separate-code -s # expect: program called

    for option in -Bsymbolic -Bsymbolic-functions --hash-style=sysv; do
        link libgreet.so -shared library.o -Wl,$option
        run main.o libgreet.so
    done
    # expect: library called
    # expect: library called
    # expect: program called

    mkdir lib
    link lib/libgreet.so.1 -shared library.o -Wl,-soname,libgreet.so.1
    run main.o lib/libgreet.so.1 -Wl,-rpath,\$ORIGIN/lib # expect: program called
    needed program # expect: libgreet.so.1 libc.so.6
}
with_each_compiler body
