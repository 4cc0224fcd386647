# Suffixes and -x say what a file is; outputs are named after inputs.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

mkdir sub
cp hello.c sub/other.c
cp hello.c plain
"$CC" -c sub/other.c && "$CC" other.o && ./a.out # expect: hello
"$CC" -x c plain -x none -lm -oout && ./out # expect: hello
"$CC" -xc - -o piped <hello.c && ./piped # expect: hello
"$CC" -E hello.c -o text.i && "$CC" -Dputs=broken text.i && ./a.out # expect: hello
"$CC" -c hello.c -o /dev/null && test -c /dev/null
"$CC" --emit-ir hello.c >printed && "$CC" --emit-ir hello.c -o saved && cmp printed saved && grep -q main saved
"$CC" -fsyntax-only hello.c && test ! -e hello.o
echo 'int f(void);' >header.h
"$CC" header.h && test -f header.h.gch
"$CC" -c hello.c other.o 2>&1 | grep -c 'other.o: linker input file unused' # expect: 1

refused "$CC" -c - # expect: error: '-E' or '-x' required when input is from standard input
refused "$CC" -c hello.c sub/other.c -o x.o # expect: error: cannot specify '-o' with '-c', '-S' or '-E' with multiple files
refused "$CC" -c hello.c -o absent/x.o # expect: error: cannot write 'absent/x.o': No such file or directory
refused "$CC" absent.c | grep -c 'absent.c.*No such file' # expect: 1
printf 'early text\n#error stop\n' >stops.c
"$CC" -E stops.c -o stops.i 2>/dev/null || test ! -e stops.i
