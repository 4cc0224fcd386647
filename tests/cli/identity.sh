# The answers that autoconf, libtool, CMake and Meson parse.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

"$CC" --version | grep -c 'Free Software Foundation' # expect: 1
"$CC" -dumpversion # expect: 12
"$CC" -dumpfullversion -dumpversion # expect: 12.2.0
"$CC" -dumpmachine # expect: x86_64-linux-gnu
"$CC" -print-multiarch # expect: x86_64-linux-gnu
"$CC" -print-multi-os-directory # expect: ../lib
"$CC" -print-sysroot
"$CC" --sysroot=/somewhere -print-sysroot # expect: /somewhere
"$CC" --print-search-dirs | sed 's|/.*||'
# expect: install:
# expect: programs: =
# expect: libraries: =
test -f "$("$CC" -print-libgcc-file-name)"
test -f "$("$CC" -print-file-name=crt1.o)"
test -f "$("$CC" -print-file-name=include)/stddef.h"
"$CC" -print-file-name=nowhere.a # expect: nowhere.a
"$("$CC" -print-prog-name=ld)" -v | cut -c 1-6 # expect: GNU ld
"$CC" -Wl,--version | head -n 1 | cut -c 1-6 # expect: GNU ld
test ! -e a.out

mkdir quoted angled
"$CC" -v -iquote quoted -Iangled -Iabsent -nostdinc -xc -E - </dev/null 2>&1 | sed -n '/^#include "/,/^End/p'
# expect: #include "..." search starts here:
# expect:  quoted
# expect: #include <...> search starts here:
# expect:  angled
# expect: End of search list.
"$CC" -v hello.c -L'a b' 2>&1 | grep -c '^ [^ ]*-ld .* "-La b" .* -lc ' # expect: 1

# OpenSSL's question about the assembler.
"$CC" -Wa,-v -c -o empty.o -x assembler /dev/null 2>&1 | grep -o 'GNU assembler version [0-9.]*'
# expect: GNU assembler version 2.40

# curl's and Python's about the compiler.
"$CC" --help --verbose 2>/dev/null | grep -x -e '  -fvisibility=' -e '  -fwrapv' | sort | xargs # expect: -fvisibility= -fwrapv
