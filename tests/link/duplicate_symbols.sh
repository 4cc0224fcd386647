# Both definitions are named, with the reason why an archive's member is in the link.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

body() {
    echo 'int level = 1; int pull(void); int main(void) { show(pull()); }' | compile main
    echo 'int level = 2; int pull(void) { return level; }' | compile member
    ar rcs library.a member.o
    refused "$CC" main.o library.a
    # expect: error: multiple definition of 'level'
    # expect: note: it is defined in main.o (from main.c)
    # expect: note: and again in library.a(member.o) (from member.c)
    # expect: note: library.a(member.o) is in the link because main.o needs 'pull'
    run main.o library.a -Wl,-z,muldefs # expect: 1
}
with_each_compiler body
