# A feature holds for the output only if every object has it, and IBT brings its own PLT.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

features() {
    readelf --notes "$1" | sed -n 's/.*x86 \(feature\|ISA needed\): //p' | xargs
}
echo 'int one(void) { return 1; }' | compile full -fcf-protection
echo 'int two(void) { return 2; }' | compile half -fcf-protection=return
echo 'int three(void) { return 3; }' | compile none -fcf-protection=none
"$LD" -shared full.o -o library.so
features library.so # expect: IBT, SHSTK
"$LD" -shared full.o half.o -z x86-64-v3 -o library.so
features library.so # expect: SHSTK x86-64-v3
readelf --segments library.so | grep -c GNU_PROPERTY # expect: 1
"$LD" -shared full.o none.o -o library.so
echo "($(features library.so))" # expect: ()
refused "$LD" -shared full.o half.o -z cet-report=error
# expect: error: 'half.o' is not marked as safe for IBT
# expect: help: compile it with -fcf-protection

echo 'int main(void) { puts("lazily bound"); }' | compile main -fcf-protection
run_dynamic main.o -Wl,-z,ibt # expect: lazily bound
objdump -d -j .plt.sec program | grep -A1 '<puts@plt>:' | grep -c endbr64 # expect: 1
