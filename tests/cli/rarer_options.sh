# Options that few builds pass. The expected values are gcc's.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

echo 'int abs(int); unsigned long strlen(const char *); int f(int x) { return abs(x) + strlen("a"); }' >calls.c
calls() {
    "$CC" -c calls.c "$@" && nm -u calls.o | grep -o 'abs\|strlen' | xargs echo calls
}
calls # expect: calls
calls -fno-builtin # expect: calls abs strlen
calls -fno-builtin-abs # expect: calls abs
calls -ffreestanding -fbuiltin -mno-red-zone -fno-vect-cost-model # expect: calls

cat >wide.c <<'END'
#include <stddef.h>
const wchar_t text[] = L"a\U0001F600";
_Static_assert(sizeof text == 8 && sizeof L'a' == 2 && L'\xffff' > 0, "");
END
"$CC" -fshort-wchar -Werror -c wide.c
echo 'int asm, typeof; __typeof__(asm) other;' | "$CC" -fno-asm -xc -fsyntax-only -
echo '#include <math.h>' | "$CC" -ffast-math -Werror -xc -fsyntax-only -
refused "$CC" -Ox hello.c # expect: error: '-O' takes a number, 'g', 's', 'z' or 'fast', not 'x'

"$CC" -### hello.c -o never -lm 2>&1 | grep -c '^ lathe-ld .* hello.c -lm ' # expect: 1
test ! -e never

mkdir -p top/inner
echo '#include "b.h"' >top/inner/a.h
echo 'B' >top/inner/b.h
expand '#include <a.h>' -iprefix top/ -iwithprefix inner # expect: B
expand '#include <a.h>' -iprefix top/in -iwithprefixbefore ner -dI # expect: #include <a.h> #include b.h B
expand '#include <a.h>' --include-directory=top/inner -H 2>&1
# expect: . top/inner/a.h
# expect: .. top/inner/b.h
# expect: B
expand '#define F(x) x' -dN --define-macro X=1 | grep -o '#define X.*F$' | cut -d' ' -f1,2,3 # expect: #define X #define

"$CC" -E -P -CC -nostdinc - <<'END' | xargs # expect: 1 /* one */ + 2 /* two*/ ; ab
#define ONE 1 /* one */
#define TWO 2 // two
#define JOIN(a /* first */, b) a /* left */ ## b
#if ONE + TWO == 3
ONE + TWO ; JOIN(a, b)
#endif
END

"$CC" -c hello.c -o top/other.o -Wp,-MMD,rule.d && cat rule.d # expect: hello.o: hello.c

mkdir -p temps/out && cd temps
echo 'int main(void) { return 1 / 0; }' >m.c
saved() {
    "$CC" m.c "$@" 2>&1 | grep -c warning: | tr '\n' ' '
    find . -type f ! -name m.c -print -delete | sort | xargs
}
saved -save-temps -c -o out/x.o # expect: 1 ./out/x.i ./out/x.o ./out/x.s
saved -save-temps=cwd -c -o out/x.o # expect: 1 ./out/x.o ./x.i ./x.s
saved -save-temps -o out/p # expect: 1 ./out/p ./out/p-m.i ./out/p-m.o ./out/p-m.s
