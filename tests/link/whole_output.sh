# A link that fails leaves the old output and nothing else. One that succeeds may replace a running program.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

echo 'int getchar(void); int main(void) { getchar(); puts("old"); }' | compile old
echo 'int main(void) { puts("new"); }' | compile new
mkdir out
link out/program old.o

limited() (
    trap '' XFSZ
    ulimit -f 2
    "$@"
)
refused "$CC" -o out/program old.o new.o | sed -n 1p # expect: error: multiple definition of 'main'
agree "refused limited $CC -o out/program new.o" -pie -static # expect: error: cannot write 'out/program': File too large
ls -A out # expect: program
refused "$LD" new.o -o ./new.o # expect: error: the output './new.o' is also an input

mkfifo gate
out/program <gate &
exec 3>gate
until [ "$(readlink /proc/$!/exe)" = "$(pwd -P)/out/program" ]; do sleep 0.01; done
link out/program new.o
exec 3>&-
wait # expect: old
out/program # expect: new
