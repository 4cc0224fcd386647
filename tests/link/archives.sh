# An archive gives only the members that are needed, in whatever order it holds them.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

body() {
    echo 'int inner(void) { return 40; }' | compile a_member_with_a_long_name
    echo 'int inner(void); int outer(void) { return inner() + 2; }' | compile outer
    echo 'int missing(void); __attribute__((constructor)) void unused(void) { missing(); }' | compile unused
    echo 'int optional = 1;' | compile optional
    compile main <<'END'
extern int optional __attribute__((weak));
int outer(void);
int main(void) { printf("%d %d\n", outer(), &optional != 0); }
END
    set -- a_member_with_a_long_name.o outer.o unused.o optional.o
    ar rcs libfull.a "$@"
    mkdir folder
    ar rcsT folder/libthin.a "$@"
    run_every_kind main.o -L. -lfull # expect: 42 0
    run main.o -Lfolder -l:libthin.a # expect: 42 0
    run main.o libfull.a -u optional # expect: 42 1
    ar d libfull.a unused.o
    run main.o -Wl,--whole-archive libfull.a -Wl,--no-whole-archive # expect: 42 1
}
with_each_compiler body
