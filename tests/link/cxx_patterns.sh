# Version scripts and dynamic lists match demangled names inside extern "C++".
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

echo 'namespace api { int open(int) { return 1; } int open(char) { return 2; } } int helper_v2, other;' >library.cc
g++ -fPIC -c library.cc
exports_with() {
    echo "$1" >script.map
    link library.so -shared library.o -Wl,--version-script=script.map
    exported library.so
}
exports_with '{ global: extern "C++" { api::*; }; local: *; };' # expect: _ZN3api4openEc _ZN3api4openEi
exports_with '{ global: extern "C++" { "api::open(int)"; other }; local: *; };' # expect: _ZN3api4openEi other
exports_with '{ global: extern "C++" { api::*; }; local: extern "C++" { "api::open(char)"; }; *_v2; };'
# expect: _ZN3api4openEi other

echo 'int main(void) {}' | compile main
echo '{ extern "C++" { *::open?char*; }; };' >list
link program main.o library.o -Wl,--dynamic-list=list
exported program # expect: _ZN3api4openEc

echo 'struct A { virtual ~A(); }; A::~A() {} void *operator new(unsigned long) { throw; }' >runtime.cc
g++ -c runtime.cc
link program main.o runtime.o -lstdc++ -Wl,--dynamic-list-cpp-typeinfo
exported program | grep -o '_ZT.1A' | xargs # expect: _ZTI1A _ZTS1A
