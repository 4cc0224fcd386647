# #include_next, #pragma once, include guards, and the search of folders that are listed after a few misses.
. "$HERE/inputs/prelude.sh"
mkdir a b

printf 'a\n#if __has_include_next(<n.h>)\n#include_next <n.h>\n#endif\n' >a/n.h
sed 's/^a/b/' a/n.h >b/n.h
echo '#include <n.h>' >next.c
flat -Ia -Ib next.c     # expect: a b
flat -Ib -Ia -Ib next.c # expect: b a

printf '#pragma once\nonce\n' >once.h
ln -s once.h link.h
printf '#include "%s"\n' once.h ./once.h a/../once.h link.h >once.c
flat once.c # expect: once

twice() {
    printf '%b' "$1" >g.h
    printf '#include "g.h"\n%b\n#include "g.h"\n' "$2" >g.c
    flat g.c
}
twice '#ifndef G\n#define G\nin\n#endif\n'                   # expect: in
twice '#if !defined(G)\n#define G\nin\n#endif\n' '#undef G'  # expect: in in
twice '#ifndef G\n#define G\nin\n#endif\nafter\n'            # expect: in after after
twice 'before\n#ifndef G\n#define G\nin\n#endif\n'           # expect: before in before
twice '#ifndef G\n#define G\nin\n#else\nagain\n#endif\n'     # expect: in again
twice '#if !defined G || 1\n#define G\nin\n#endif\n'         # expect: in in
twice '#ifndef G\n#define G\n#endif\n#ifdef H\nlate\n#endif' '#define H' # expect: late

for n in 1 2 3 4 5 6 7 8; do
    echo "$n" >"b/$n.h"
    echo "#include <$n.h>"
done >many.c
mkdir a/sub
echo nested >a/sub/x.h
printf '#define NAME <sub/x.h>\n#include NAME\n' >>many.c
flat -Ia -Ib many.c # expect: 1 2 3 4 5 6 7 8 nested

echo '#include <once.h>' >angled.c
refused angled.c # expect: angled.c:1:10: error: once.h: No such file or directory
