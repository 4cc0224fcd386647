# A large resource is the same after -E, is listed by -M, and may be an endless device.
set -e
seq 1000000 | gzip -1 >data
cat >copy.c <<'END'
#include <stdio.h>
static const unsigned char data[] = {
#embed "data"
};
int main(void) { return fwrite(data, sizeof data, 1, stdout) != 1 || __builtin_LINE() != 5; }
END
"$CC" copy.c
./a.out >copied
cmp copied data
"$CC" -E copy.c -o copy.i
"$CC" copy.i
./a.out >copied
cmp copied data
"$CC" -MM copy.c # expect: copy.o: copy.c data
echo '#embed "/dev/zero" limit(4) prefix(a) suffix(b)' | "$CC" -E -P - | xargs # expect: a 0,0,0,0 b
echo '#embed "later"' | "$CC" -MM -MG - # expect: -: later
