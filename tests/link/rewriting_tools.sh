# strip and objcopy keep each kind of output working.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

echo '_Thread_local int local = 1; int zero; int main(void) { show(local + zero); }' | compile main -g
rewritten() {
    link program main.o "$@"
    objcopy program copy
    strip program
    ./copy
    ./program
}
agree rewritten -pie -no-pie -static -static-pie 2>&1 | xargs # expect: 1 1
