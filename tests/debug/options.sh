# The levels of -g, versions of DWARF, prefix maps, and what tools other than gdb make of the result.
mkdir -p src/sub
cat >src/sub/helper.h <<'END'
static int helper(int *cell) {
    return *cell;
}
END
cat >src/main.c <<'END'
#include <stdlib.h>
#include "sub/helper.h"
int main(void)
{
    int *cell = malloc(sizeof *cell);
    free(cell);
    helper(cell);
}
END

# How many functions and variables are described, and in which version.
describe() {
    $CC "$@" -c src/main.c
    readelf --debug-dump=info main.o >info
    echo "$(grep -c DW_TAG_subprogram info) $(grep -c DW_TAG_variable info) $(sed -n 's/ *Version: */v/p' info)."
    { readelf --debug-dump main.o >dump; } 2>&1
}
describe              # expect: 0 0 .
describe -g           # expect: 2 1 v5.
describe -g -g0       # expect: 0 0 .
describe -g1          # expect: 2 0 v5.
describe -g1 -g       # expect: 2 1 v5.
describe -ggdb3       # expect: 2 1 v5.
describe -gdwarf-3    # expect: 2 1 v3.
describe -gdwarf-4 -g1 # expect: 2 0 v4.
$CC -gdwarf-6 -c src/main.c 2>&1 | grep -o 'the choices.*' # expect: the choices are 2, 3, 4, 5

places() {
    for function in main helper; do
        addr2line -f -p -e "$1" "$(nm "$1" | sed -n "s/ . $function\$//p")"
    done
}
$CC -g -ffile-prefix-map="$PWD"=/build -fdebug-prefix-map=src/sub=/include src/main.c -o mapped
places mapped
# expect: main at /build/src/main.c:4
# expect: helper at /include/helper.h:1
grep -c "$PWD" mapped || true # expect: 0

for linker in lathe bfd; do
    $CC -g -fuse-ld=$linker -ffunction-sections -Wl,--gc-sections src/main.c -o program
    valgrind -q ./program 2>&1 | grep -o -e '(helper.h:.)' -e '(main.c:.)' -e '.*WARNING.*' | tr -d '\n'
    echo
done
# expect: (helper.h:2)(main.c:7)(main.c:6)(main.c:5)
# expect: (helper.h:2)(main.c:7)(main.c:6)(main.c:5)

# A unit with no code, and one with nothing at all.
echo 'struct { int x, y; } point = {1, 2};' >data.c
: >empty.c
$CC -g src/main.c data.c empty.c -o program
gdb -nx -batch -ex 'print point' program 2>&1 # expect: $1 = {x = 1, y = 2}

# Types that gcc 12 cannot describe.
cat >new.c <<'END'
enum small : unsigned char { TOP = 200 } small = TOP;
_BitInt(12) narrow = -5;
typeof(nullptr) nothing;
_BitInt(100) wide = -6;
_BitInt(200) wider = -7;
_Complex int gaussian = 1 + 2i;
END
$CC -std=gnu23 -g src/main.c new.c -o program
gdb -nx -batch -ex 'print small' -ex 'print sizeof small' -ex 'print narrow' -ex 'whatis narrow' -ex 'print nothing' \
    -ex 'print wide' -ex 'print wider' -ex 'print gaussian' program 2>&1
# expect: $1 = TOP
# expect: $2 = 1
# expect: $3 = -5
# expect: type = _BitInt(12)
# expect: $4 = (void *) 0x0
# expect: $5 = -6
# expect: $6 = -7
# expect: $7 = {1, 2}
