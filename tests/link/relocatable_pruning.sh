# -r keeps one copy of a group, obeys --gc-sections, and numbers any count of sections.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

echo 'inline int shared(int n) { if (n) throw n; return 0; }' >shared.h
echo 'int one() { return shared(1); }' >one.cc
printf '%s\n' 'int one(); int main() { try { shared(0); one(); } catch (int n) { __builtin_printf("%d\n", n); } }' >two.cc
g++ -gdwarf-4 -include shared.h -c one.cc two.cc
"$LD" -r one.o two.o -o joined.o
readelf --section-groups joined.o | grep -c '\[_Z6sharedi\]' # expect: 1
readelf --debug-dump=frames joined.o | grep -c FDE # expect: 3
run joined.o -lstdc++ # expect: 1
g++ joined.o -o by-gnu
./by-gnu # expect: 1
"$LD" -r --force-group-allocation one.o two.o -o joined.o
readelf --section-groups joined.o | xargs # expect: There are no section groups in this file.
run joined.o -lstdc++ # expect: 1

compile main -ffunction-sections -fcf-protection <<'END'
__attribute__((used)) static void lost(void) {}
void spare(void) {}
int main(void) { show(2); }
END
functions() {
    "$LD" -r --gc-sections main.o -o joined.o "$@"
    nm --defined-only --format=just-symbols joined.o | grep -v '^\.L' | xargs
}
functions # expect: main spare
functions -u main # expect: main
readelf --notes joined.o | grep -o 'IBT.*' # expect: IBT, SHSTK
run joined.o # expect: 2

echo 'int pair[] = {3, 4};' | compile pair
echo 'extern int second; int main(void) { show(second); }' | compile reader
"$LD" -r --gc-sections -u main reader.o pair.o --defsym second=last-4 --defsym last=pair+8 --defsym seven=7 -o joined.o
run joined.o # expect: 4
nm joined.o | grep seven # expect: 0000000000000007 A seven
refused "$LD" -r pair.o --defsym one=absent # expect: error: --defsym bases 'one' on 'absent', which no object defines

seq 66000 | sed 's/.*/.section .data.&,"aw"; .globl v&; v&: .long &/' | assemble many
echo 'extern int v65999; int main(void) { show(v65999); }' | compile user
"$LD" -r many.o user.o -o joined.o
run joined.o # expect: 65999
