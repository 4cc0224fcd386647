# C++ through g++ -B: COMDAT groups, and an exception that unwinds out of a shared library.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

cat >shared.h <<'END'
#include <cstdio>
#include <stdexcept>
inline int count() { static int calls; return ++calls; }
struct Guard { ~Guard() { std::printf("%d ", count()); } };
void fail();
END
echo 'void fail() { Guard guard; throw std::runtime_error("thrown"); }' >fail.cc
echo 'int main() { try { Guard guard; fail(); } catch (std::exception &e) { std::puts(e.what()); } }' >main.cc
g++ -g -fPIC -ffunction-sections -include shared.h -c fail.cc main.cc

printf '#!/bin/sh\nexec g++ -B "%s" "$@"\n' "${LATHE%/*/*}/lib/lathe/bin" >driver
chmod +x driver
CC=./driver
$CC -Wl,--version 2>&1 | grep -c 'compatible; Lathe' # expect: 1
run_every_kind main.o fail.o # expect: 1 2 thrown
run_every_kind main.o fail.o -Wl,--gc-sections # expect: 1 2 thrown
ld -r main.o fail.o -o joined.o
run joined.o # expect: 1 2 thrown
objcopy --rename-section .eh_frame=.eh_other main.o apart.o
ld -r apart.o fail.o -o twice.o
objcopy --rename-section .eh_other=.eh_frame twice.o
readelf --wide --sections twice.o | grep -c ' \.eh_frame' # expect: 2
run twice.o # expect: 1 2 thrown
"$LD" -r twice.o -o once.o
run once.o # expect: 1 2 thrown
link libfail.so -shared fail.o
run_dynamic main.o libfail.so # expect: 1 2 thrown
addr2line -s -e program "$(nm program | awk '$3 == "main" { print $1 }')" # expect: main.cc:1
