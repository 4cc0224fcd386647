# An option that names a warning beats one that names a group, whichever comes first.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

echo 'int f(void) { return undeclared(); }' >implicit.c
echo 'unsigned char *f(char *text) { return text; }' >sign.c
severity() {
    "$CC" -fsyntax-only "$@" 2>&1 | grep -o -m 1 -e 'warning' -e ' error' || echo silent
}
severity implicit.c # expect: warning
severity implicit.c -w # expect: silent
severity implicit.c -Wno-implicit -Wall # expect: silent
severity implicit.c -std=gnu89 # expect: silent
severity implicit.c -std=gnu89 -Wall # expect: warning
severity implicit.c -Werror # expect:  error
severity implicit.c -Werror -Wno-error # expect: warning
severity implicit.c -Wno-error=implicit-function-declaration -Werror # expect: warning
severity implicit.c -Werror-implicit-function-declaration # expect:  error
severity implicit.c -pedantic-errors # expect:  error
severity sign.c # expect: silent
severity sign.c -Wall # expect: warning
severity sign.c -Wno-pointer-sign -Wall # expect: silent
severity sign.c -Werror=pointer-sign # expect:  error
"$CC" -c -Werror implicit.c 2>/dev/null || test ! -e implicit.o
"$CC" -fsyntax-only -fdiagnostics-color=always implicit.c 2>&1 | grep -q "$(printf '\033')"
