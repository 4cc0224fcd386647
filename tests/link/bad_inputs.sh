# A file that cannot be linked is named, with what is wrong with it.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

echo 'int main(void) {}' | compile main
head -c 200 main.o >short.o
refused "$CC" short.o # expect: error: 'short.o' is truncated: it ends before its section table
ar rcs whole.a main.o
head -c 300 whole.a >short.a
refused "$CC" short.a # expect: error: 'short.a' is truncated: it ends inside a member
echo nop | as --32 -o narrow.o
refused "$CC" narrow.o # expect: error: 'narrow.o' is a 32-bit file, and only 64-bit ones are supported
gcc -flto -c main.c -o lto.o
refused "$CC" lto.o
# expect: error: 'lto.o' holds a compiler's intermediate code for LTO, not machine code
# expect: help: compile it without -flto, or with -ffat-lto-objects
cp main.c source
refused "$CC" source
# expect: error: 'source' is not an object, a library or a linker script
# expect: help: if it is C source, give it a name that ends in '.c', or put '-x c' before it
refused "$CC" main.o -llibm
# expect: error: cannot find -llibm
# expect: help: -l adds the 'lib' itself: write -lm
link library.so -shared main.o
refused "$CC" -static library.so # expect: error: 'library.so' is a shared library, which a static link cannot use
link_with_program() {
    link program main.o "$@"
    refused "$CC" main.o program
}
agree link_with_program -pie -no-pie
# expect: error: 'program' is a program, not an object or a library
# expect: help: to name the output, put -o before it
