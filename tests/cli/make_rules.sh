# The -M family names its files and targets as gcc does.
# shellcheck source=inputs/prelude.sh
. "$HERE/inputs/prelude.sh"

mkdir sub system
printf '#include "x.h"\n#include <y.h>\nint main(void) {}\n' >sub/m.c
touch sub/x.h system/y.h
cc() {
    "$CC" -nostdinc -isystem system sub/m.c "$@"
}
cc -M # expect: m.o: sub/m.c sub/x.h system/y.h
cc -MM -MP
# expect: m.o: sub/m.c sub/x.h
# expect: sub/x.h:
cc -MM -MT 'a b' -MT 'c d' -MF rule && cat rule # expect: a b c d: sub/m.c sub/x.h
cc -MM -MQ 'a b$' -o rule && cat rule # expect: a\ b$$: sub/m.c sub/x.h
cc -MMD -c && cat m.d # expect: m.o: sub/m.c sub/x.h
cc -MMD -c -o sub/b.o && cat sub/b.d # expect: sub/b.o: sub/m.c sub/x.h
cc -MMD -o program && cat program.d # expect: program: sub/m.c sub/x.h
cc -MMD && cat a-m.d # expect: m.o: sub/m.c sub/x.h
cc -Wp,-MMD,.hidden.d -c && cat .hidden.d # expect: m.o: sub/m.c sub/x.h
echo '#include "generated.h"' >b.c
"$CC" -MM -MG b.c # expect: b.o: b.c generated.h
refused "$CC" -c -MG b.c # expect: error: '-MG' may only be used with '-M' or '-MM'
