# Both libraries work from a moved installation, through pkg-config, from C and from C++, with gcc's objects.
set -eu
make -s -C "$HERE/../.." --old-file=all install BUILD="$(dirname "$LATHE")/.." DESTDIR="$PWD/stage" PREFIX=/first
mv stage/first moved
export PKG_CONFIG_PATH="$PWD/moved/lib/pkgconfig" LD_LIBRARY_PATH="$PWD/moved/lib"

# shellcheck disable=SC2046 # lists of words
{
    gcc -std=c99 -Wall -Wextra -Werror -pedantic "$HERE/../../examples/embed.c" $(pkg-config --cflags --libs lathe) -o embed
    g++ -Wall -Wextra -Werror -pedantic "$HERE/inputs/host.cc" moved/lib/liblathe.a -Wl,--as-needed \
        $(pkg-config --static --cflags --libs lathe) -o host
}
./embed | tail -n 1                                  # expect: 3 -> 17.32
./embed 'x + y' 2>&1 | grep -o '^table.c:6:19: error' # expect: table.c:6:19: error
readelf -d embed | grep -o 'liblathe[^]]*'           # expect: liblathe.so.0

{
    nm -g --defined-only -j moved/lib/liblathe.a
    nm -D --defined-only -j moved/lib/liblathe.so
} | sed '/:$/d; /^$/d; s/_.*/_/' | sort -u # expect: lathe_

# The static library needs no file of Lathe's.
rm -r moved stage
cat >main.c <<'END'
#include <stddef.h>
#include <stdio.h>
int in_object(void), in_archive(void), in_library(void);
void fail(int);
static void clean(int *sum) { printf("cleaned %d\n", *sum); }
void run(void) {
    __attribute__((cleanup(clean))) int sum = in_object() + in_archive() + in_library();
    fail(sum);
}
END
# Without -fPIC, gcc expects a variable of the host to be near.
printf '#include <stdio.h>\nint in_object(void) { return fprintf(stdout, "near\\n"); }\n' >object.c
echo 'int in_archive(void) { return 20; }' >member.c
echo 'int in_library(void) { return 300; }' >library.c
printf '#include <string>\n#include <cstdio>\nstruct Farewell { std::string text; ~Farewell() { puts(text.c_str()); } } farewell{"farewell"};\n' >static.cc
gcc -c -fPIE object.c member.c
ar rc libmember.a member.o
gcc -shared -fPIC library.c -o library.so

./host -L. -lmember -fexceptions main.c object.o library.so
# expect: near
# expect: cleaned 325
# expect: thrown 325
./host main.c object.o libmember.a | head -n 1 # expect: lathe: error: undefined reference to 'in_library'

printf 'extern int on_stack;\nvoid fail(int);\nvoid run(void) { fail(on_stack); }\n' >stack.c
gcc -c -fPIE stack.c
g++ -c -fPIC static.cc
./host stack.o static.o
# expect: thrown 3
# expect: farewell

echo 'junk' >junk.o
./host junk.o | grep -c "junk.o" # expect: 1
