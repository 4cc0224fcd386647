# A library that only another library names can call the program, but the program cannot call it.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

echo 'int callback(void); int inner(void) { return callback(); }' | compile inner -fPIC
echo 'int inner(void); int outer(void) { return inner(); }' | compile outer -fPIC
echo 'int outer(void); int callback(void) { return 9; } int main(void) { show(outer()); }' | compile main
mkdir -p lib/private
link lib/private/libinner.so -shared inner.o
link lib/libouter.so -shared outer.o -Llib/private -linner -Wl,-rpath,\$ORIGIN/private
run_dynamic main.o lib/libouter.so # expect: 9

link lib/libouter.so -shared outer.o -Llib/private -linner
link program main.o lib/libouter.so -Wl,-rpath-link,absent:lib/private
exported program # expect: callback

echo 'int inner(void); int direct(void) { return inner(); }' | compile direct
refused "$CC" main.o direct.o lib/libouter.so -Wl,-rpath-link,lib/private | grep help
# expect: help: it is in lib/private/libinner.so, which only another library names: add it to the command

# What an indirect library needs must be somewhere too.
echo 'void nowhere(void); void deep(void) { nowhere(); }' | compile deep -fPIC
echo 'void deep(void); void near(void) { deep(); }' | compile near -fPIC
echo 'void near(void); int main(void) { near(); }' | compile top
link libdeep.so -shared deep.o
link libnear.so -shared near.o -L. -ldeep
rm -f a.out
refused "$CC" top.o -L. -lnear | head -n 1 # expect: error: undefined reference to 'nowhere'
