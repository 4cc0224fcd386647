# Options that change what is kept, how __start_NAME is seen, and which segments there are; and --cref.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

compile main -fPIC -ffunction-sections <<'END'
__attribute__((section("table"), used)) static int entry = 1;
extern int __start_table[], __stop_table[];
void spare(void) {}
int main(void) { show(__stop_table - __start_table); }
END
run main.o -Wl,--gc-sections # expect: 1
run main.o -Wl,--gc-sections,-z,start-stop-gc,--gc-keep-exported,--no-rosegment # expect: 0
nm program | grep -c spare # expect: 1
readelf --segments program | grep -c LOAD # expect: 2
link library.so -shared main.o -Wl,-z,start-stop-visibility=hidden
exported library.so # expect: main spare

echo 'void spare(void); void user(void) { spare(); }' | compile user
"$CC" user.o main.o -Wl,--cref | grep -A1 '^spare' | xargs # expect: spare main.o user.o
