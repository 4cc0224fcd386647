# --why-live follows references back to a root. Messages show C++ names as they were written.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

echo 'static int leaf() { return 0; } int unused(int) { return 1; } int middle() { return leaf(); }
      int main() { return middle(); }' >main.cc
g++ -ffunction-sections -c main.cc
"$CC" main.o -Wl,--gc-sections,--why-live='leaf*',--why-live=_Z6unusedi | sed "s/ in file '[^']*'//"
# expect: unused(int) is dropped, in section '.text._Z6unusedi'
# expect: leaf() is live, in section '.text._ZL4leafv'
# expect:   used by section '.text._Z6middlev'
# expect:   used by section '.text.main'
# expect:   used by section '.text'
# expect:   which is a root: the entry, exported, named by an option, or always kept

rm a.out
echo 'namespace n { int absent(char *); } int use() { return n::absent(0); } int main() {}' | g++ -xc++ -c - -o use.o
refused "$CC" use.o
# expect: error: undefined reference to 'n::absent(char*)'
# expect: note: it is used in function 'use()' of use.o (from <stdin>)
refused "$CC" use.o -Wl,--no-demangle | head -1 # expect: error: undefined reference to '_ZN1n6absentEPc'
