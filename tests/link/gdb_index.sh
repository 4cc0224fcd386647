# gdb finds names and addresses through our index, and gets none that would be incomplete.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

echo 'struct point { int x, y; } origin = {1, 2};' | compile data -gdwarf-4 -ggnu-pubnames
echo 'int twice(int n) { return 2 * n; }' | compile code -g -ggnu-pubnames
objcopy -R .debug_aranges code.o
echo 'int main(void) {}' | compile main -g -gdwarf64 -ggnu-pubnames
"$CC" main.o data.o code.o -o program -Wl,--gdb-index
ask() {
    gdb -nx -batch -ex "$1" program
}
ask 'maint print objfiles' | grep -c '^.gdb_index: version 7' # expect: 1
ask 'print origin' | cut -c6- # expect: {x = 1, y = 2}
ask 'print sizeof(struct point)' | cut -c6- # expect: 8
ask "info line *0x$(nm program | awk '$3 == "twice" { print $1 }')" | cut -d' ' -f1-4 # expect: Line 3 of "code.c"

echo 'int other;' | compile other -g
"$CC" main.o other.o -Wl,--gdb-index 2>&1 | sed 's/^[^ ]* *//'
# expect: warning: no .gdb_index is made, since it would lack the names of 'other.o'
# expect: help: compile it with -ggnu-pubnames, or run gdb-add-index on the output
readelf --sections a.out | grep -c gdb_index || true # expect: 0
