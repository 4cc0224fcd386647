# A relocation that cannot be applied names its symbol, its place and the cure.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

echo 'int value; int *address(void) { return &value; } int main(void) {}' | compile fixed -fno-pic
refused "$CC" -shared fixed.o | sed 's/ of fixed.o.*)//'
# expect: error: the R_X86_64_32 relocation against 'value' in function 'address' cannot be used in a shared library
# expect: help: recompile with -fPIC
refused "$CC" fixed.o | grep help # expect: help: recompile with -fPIC, or link with -no-pie

echo 'char huge[5L << 30];' | compile huge
refused "$CC" -no-pie huge.o fixed.o | grep -o -e 'out of range' -e 'note.*' | sed 2q
# expect: out of range
# expect: note: section '.bss' takes 5120 MB

echo 'extern _Thread_local int value; int get(void) { return value; }' | compile local
refused "$CC" -no-pie fixed.o local.o | sed 's/.*) is/is/'
# expect: is for a thread-local variable, but the symbol is not one
# expect: note: it is defined in fixed.o (from fixed.c)
