# A system header's macros are read at their first use, and mean what they meant where they were defined.
. "$HERE/inputs/prelude.sh"
mkdir system

cat >system/a.h <<'END'
#define SUM(a, b) (a + \
    b) /* a comment
    of two lines */ / 2
#define EMPTY
#include <b.h>
#define LATE INNER EMPTY forbidden
#define TEXT "/*" // no comment starts in a string
#define SAME 1
#define SAME 1
#define UNUSED(a, a) a
END
printf '#define INNER inner' >system/b.h

with_header() {
    printf '#include <a.h>\n%b\n' "$1" >main.c
    shift
    "$@" -isystem system main.c
}
with_header 'SUM(1, SAME) TEXT' flat                # expect: (1 + 1) / 2 "/*"
with_header '#pragma GCC poison forbidden\n#undef LATE\nINNER' flat # expect: inner
with_header '#pragma push_macro("LATE")\n#undef LATE\nLATE\n#pragma pop_macro("LATE")\nLATE' flat
# expect: LATE inner forbidden
with_header '#define INNER inner\nINNER' flat -Werror # expect: inner
with_header '#define INNER other' refused -Werror   # expect: main.c:2:9: error: 'INNER' redefined [-Werror]
with_header 'UNUSED(1, 2)' refused                  # expect: system/a.h:10:19: error: duplicate macro parameter 'a'
