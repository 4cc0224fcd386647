# An IFUNC is called through its resolver's choice, and has one address everywhere.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

sources=$PWD
cat >chosen.in <<'END'
static int choice(void) { return 7; }
static void *resolve(void) { return choice; }
int chosen(void) __attribute__((ifunc("resolve")));
static int local(void) __attribute__((ifunc("resolve")));
int (*stored)(void) = chosen;
int call_local(void) { return local(); }
END
body() {
    gcc -O1 -fPIC -c -x c "$sources/chosen.in" -o chosen.o
    compile main <<'END'
int chosen(void), call_local(void);
extern int (*stored)(void);
int main(void) { printf("%d %d %d %d\n", chosen(), stored(), call_local(), stored == chosen); }
END
    run_every_kind main.o chosen.o # expect: 7 7 7 1
    link library.so -shared chosen.o
    run_dynamic main.o library.so # expect: 7 7 7 1
}
with_each_compiler body
