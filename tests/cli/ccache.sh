# ccache finds our results again, directly and through -E, and notices a change in a header or an embedded file.
set -e
export CCACHE_DIR="$PWD/cache" CCACHE_CONFIGPATH="$PWD/ccache.conf"

cat >main.c <<'END'
#include <stdio.h>
#include "word.h"
static const char embedded[] = {
#embed "embedded.txt" suffix(, 0)
};
int main(void) { printf("%s %s\n", WORD, embedded); }
END
# ccache does not trust a file that was changed a moment ago.
write() {
    printf '%s' "$2" >"$1"
    touch -d '1 hour ago' "$1"
}
export CCACHE_SLOPPINESS=include_file_ctime

build() {
    rm -f main.o main.d
    ccache --zero-stats >&2
    ccache "$CC" -g -O2 -MMD -c main.c
    "$CC" main.o
    result=$(ccache --print-stats | awk '$1 ~ /^(cache_miss|(direct|preprocessed)_cache_hit)$/ && $2 { print $1 }')
    echo "$result: $(./a.out), $(cat main.d)"
}
touch -d '1 hour ago' main.c
write word.h '#define WORD "one"'
write embedded.txt first
build # expect: cache_miss: one first, main.o: main.c word.h embedded.txt
build # expect: direct_cache_hit: one first, main.o: main.c word.h embedded.txt
write word.h '#define WORD "one" // the same once preprocessed'
build # expect: preprocessed_cache_hit: one first, main.o: main.c word.h embedded.txt
write word.h '#define WORD "two"'
build # expect: cache_miss: two first, main.o: main.c word.h embedded.txt
write embedded.txt second
build # expect: cache_miss: two second, main.o: main.c word.h embedded.txt
