# A group is searched until nothing changes, and an archive that came too early is the last resort.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

body() {
    echo 'void second(void); int main(void) { second(); }' | compile first
    echo 'void third(void); void second(void) { third(); }' | compile second
    echo 'void third(void) { puts("early"); }' | compile early
    echo 'void third(void) { puts("late"); }' | compile late
    ar rcs one.a first.o early.o
    ar rcs two.a second.o
    ar rcs three.a late.o
    run -Wl,--start-group one.a two.a -Wl,--end-group three.a # expect: early
    run one.a two.a three.a # expect: late
    run one.a two.a # expect: early
    "$CC" one.a two.a -Wl,--warn-backrefs 2>&1 | grep -o "needs 'third' from one.a" # expect: needs 'third' from one.a
}
with_each_compiler body
