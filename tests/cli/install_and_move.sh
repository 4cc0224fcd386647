# An installation works wherever it is moved, and through a link, with its own headers.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

build=$(dirname "$LATHE")/..
make -s -C "$HERE/../.." --old-file=all install BUILD="$build" DESTDIR="$PWD/stage" PREFIX='/first place'
mv 'stage/first place' moved
ln -s moved/bin/lathe-cc linked-cc
printf '#include <stddef.h>\n#include <stdio.h>\nint main(void) { printf("%%zu\\n", sizeof(ptrdiff_t)); }\n' >main.c

moved/bin/lathe run main.c # expect: 8
./linked-cc main.c && ./a.out # expect: 8
PATH=$PWD/moved/lib/lathe/bin gcc -M main.c | grep -o "$(pwd -P)/moved/lib/lathe/include/stddef.h" | wc -l # expect: 1
find moved -type l -lname '/*'
