# No output ever takes the place of an input, by whatever name.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

echo '#include "x.h"' >main.c
echo 'int main(void) {}' >x.h
ln -s main.c link.c
"$CC" -c hello.c
cat main.c x.h hello.o >before
refused "$CC" main.c -o main.c # expect: error: input file 'main.c' is the same as output file 'main.c'
refused "$CC" -c link.c -o ./main.c # expect: error: input file 'link.c' is the same as output file './main.c'
refused "$CC" -E main.c -o main.c # expect: error: input file 'main.c' is the same as output file 'main.c'
refused "$CC" hello.o -o hello.o # expect: error: input file 'hello.o' is the same as output file 'hello.o'
refused "$CC" -c -xc hello.o >/dev/null
refused "$CC" -c -MD -MF main.c main.c # expect: error: input file 'main.c' is the same as output file 'main.c'
refused "$CC" main.c -o x.h # expect: error: input file 'x.h' is the same as output file 'x.h'
refused "$CC" -E main.c -o x.h # expect: error: input file 'x.h' is the same as output file 'x.h'
refused "$CC" -M main.c -MF x.h # expect: error: input file 'x.h' is the same as output file 'x.h'
cat main.c x.h hello.o | cmp - before
