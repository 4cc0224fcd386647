# _FORTIFY_SOURCE stops the overflows that gcc's build stops at each level, and lets all else run.
cat >overflow.c <<'END'
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct record { char name[4]; char rest[12]; char tail[1]; };
static char global[8];
void *volatile seen;
static void fill(char *to, size_t size) { memset(to, 1, size); }
__attribute__((noipa)) static void name(struct record *r, const char *text) { strcpy(r->name, text); }
__attribute__((noipa)) static void extend(struct record *r, const char *text) { strcpy(r->tail, text); }
__attribute__((noipa)) static void quick(const char *text) {
    void *place[5];
    char buffer[32];
    if (!__builtin_setjmp(place))
        snprintf(buffer, sizeof buffer, "%s %d", text, 1), seen = strcpy(buffer, text);
}

int main(int argc, char **argv) {
    const char *text = argv[2];
    size_t size = strlen(text) + 1;
    char local[8], other[6], *heap;
    struct record record;
    seen = local, seen = other, seen = &record;
    switch (atoi(argv[1])) {
    case 0: memcpy(local, text, size); break;
    case 1: strcpy(global + 2, text); break;
    case 2: sprintf(local, "%s%.0f", text, 1.0); break;
    case 3: fill(argc > 3 ? other : local, size); break;
    case 4: seen = heap = malloc(8), strncpy(heap, text, size); break;
    case 5: return read(open("overflow.c", O_RDONLY), local, size) < 0;
    case 6: strcpy(record.name, text); break;
    case 7: name(&record, text); break;
    case 8: seen = heap = calloc(argc, 2), strcpy(heap, text); break;
    case 9: memcpy(local + argc, text, size); break;
    case 10: { char array[argc + 2]; seen = array; memset(array, 0, size); break; }
    case 11: extend(malloc(64), text), quick(text); break;
    }
    _exit(0);
}
END
stopped() {
    for case in $2; do
        ./overflow "$case" "$1" 2>printed || { grep -q 'buffer overflow detected' printed && printf ' %s' "$case"; }
    done
}
check() {
    $CC -O2 -D_FORTIFY_SOURCE="$1" overflow.c -o overflow || exit 1
    echo "$1:$(stopped ab '0 1 2 3 4 5 6 7 8 9 10 11') /$(stopped 0123456789 "$2")"
}
check 1 '0 1 2 3 4 5 6 7 11'
check 2 '0 1 2 3 4 5 6 7 11'
check 3 '0 1 2 3 4 5 6 7 8 9 10 11'
# expect: 1: / 0 1 2 3 4 5
# expect: 2: / 0 1 2 3 4 5 6 7
# expect: 3: / 0 1 2 3 4 5 6 7 8 9 10

cat >safe.c <<'END'
#include <string.h>
#include <unistd.h>
char buffer[100];
void safe(char *unknown, size_t size) {
    memcpy(buffer, unknown, 90);
    memmove(unknown, buffer, size);
    strcpy(buffer, "short");
    size = read(0, buffer, sizeof buffer);
}
END
$CC -O2 -D_FORTIFY_SOURCE=2 -S safe.c && ! grep _chk safe.s
