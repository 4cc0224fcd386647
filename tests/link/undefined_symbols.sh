# An undefined name is reported with its users and the likely cause.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

body() {
    echo 'int total(void); int main(void) { return total(); }' | compile main
    echo '__attribute__((used)) static int total(void) { return 0; }' | compile private
    echo 'int totals(void) { return 0; }' | compile misspelt
    refused "$CC" main.o private.o
    # expect: error: undefined reference to 'total'
    # expect: note: it is used in function 'main' of main.o (from main.c)
    # expect: note: private.o (from private.c) defines 'total', but as static, which other files cannot see
    refused "$CC" main.o misspelt.o | grep help # expect: help: did you mean 'totals'?
    refused "$CC" misspelt.o | grep help
    # expect: help: a program needs a function 'main'; to compile without linking, use -c

    echo 'double cbrt(double), x; int total(void) { return cbrt(x); }' | compile root -fPIC
    refused "$CC" main.o root.o | grep help # expect: help: 'cbrt' is in libm.so.6: add -lm to the command
    refused "$CC" -shared root.o -Wl,--no-undefined | grep error # expect: error: undefined reference to 'cbrt'
    link libroot.so -shared root.o
    refused "$CC" main.o libroot.so
    # expect: error: undefined reference to 'cbrt'
    # expect: note: the shared library libroot.so needs it
    # expect: help: 'cbrt' is in libm.so.6: add -lm to the command

    mkdir -p installed
    echo 'int total(void) { return 0; }' | compile sums -fPIC
    ar rcs installed/libsums-1.2.a sums.o
    refused "$CC" main.o -Linstalled | grep help # expect: help: 'total' is in libsums-1.2.a: add -lsums-1.2 to the command
    link installed/libsums.so -shared sums.o
    refused "$CC" main.o -Linstalled | grep help # expect: help: 'total' is in libsums.so: add -lsums to the command
    rm -r installed
}
with_each_compiler body
