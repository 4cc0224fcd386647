# Equal literals of two objects are stored once, and a pointer into one still finds its place.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

echo 'const char *tail = "one literal" + 4; const int *wide = L"wide";' | compile first
compile main <<'END'
extern const char *tail;
extern const int *wide;
int main(void) { printf("%s|%s|%ls\n", "one literal", tail, wide); }
END
run_every_kind main.o first.o # expect: one literal|literal|wide
strings program | grep -c 'one literal' # expect: 1
