# Files compile in parallel, yet messages and text come in the order of the command line.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

seq 30000 | sed 's/.*/int slow&(void) { return &; }/' >1.c
for number in 1 2 3 4 5 6; do
    printf '#warning w%s\nint last%s;\n' $number $number >>$number.c
done
"$CC" hello.c 1.c 2.c 3.c 4.c 5.c 6.c 2>&1 | sed -n 's/:.* warning: .*//p' | xargs # expect: 1.c 2.c 3.c 4.c 5.c 6.c
./a.out # expect: hello
taskset -c "$(taskset -cp $$ | sed 's/.*[^0-9]//')" "$CC" -w hello.c 1.c 2.c 3.c 4.c 5.c 6.c -o one-thread
cmp a.out one-thread
"$CC" -w -E 1.c 2.c 3.c | grep -o 'last.' | xargs # expect: last1 last2 last3

# A file that fails does not stop the others, but it stops the link.
echo '#error bad' >bad.c
"$CC" -w -c 2.c bad.c 3.c 2>/dev/null || echo ./*.o # expect: ./2.o ./3.o
"$CC" hello.c bad.c -o never 2>/dev/null || test ! -e never

# Under make's jobserver, every token is given back: make complains of those that are lost.
# shellcheck disable=SC2016
printf 'all:\n\t+@"$$CC" -w -c 1.c 2.c bad.c 3.c 2>/dev/null || true\n' >Makefile
make -s -j3 2>&1
