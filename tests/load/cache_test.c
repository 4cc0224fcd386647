// Reads what ldconfig writes, in both of its formats, and any beginning of that.
#include "load/cache.h"

#include <stdlib.h>

#include "base/diag.h"
#include "base/file.h"
#include "load/x64_platform.h"

static const char make_caches[] =
    "set -e; mkdir -p etc own/glibc-hwcaps/x86-64-v2 own/glibc-hwcaps/unheard-of; echo /own >etc/ld.so.conf\n"
    "for name in liba.so.2 liba.so.10 liba.so.9 liba1.so libab.so libb.so; do\n"
    "    echo 'int x;' | \"$CC\" -shared -xc - -Wl,-soname,$name -o own/$name\n"
    "done\n"
    "cp own/libb.so own/glibc-hwcaps/x86-64-v2; cp own/libb.so own/libab.so own/glibc-hwcaps/unheard-of\n"
    "for format in new compat; do /sbin/ldconfig -r \"$PWD\" -X -c $format -C /$format; done";

static void check_cache(Arena *arena, const char *path, bool names_levels) {
    static const char *const names[] = {"liba.so.2", "liba.so.10", "liba.so.9", "liba1.so", "libab.so"};
    File file;
    assert(file_read(arena, path, &file) == 0);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert(strcmp(cache_find(file.contents, names[i]), arena_concat(arena, "/own/", names[i])) == 0);
    assert(!cache_find(file.contents, "liba.so.1") && !cache_find(file.contents, ""));
    if (names_levels && *platform_levels())
        assert(strcmp(cache_find(file.contents, "libb.so"), "/own/glibc-hwcaps/x86-64-v2/libb.so") == 0);

    for (size_t length = 1; length < file.contents.length; length++) {
        char *start = memcpy(malloc(length), file.contents.data, length);
        const char *found = cache_find((Str){start, length}, "libb.so");
        assert(!found || strlen(found) < length);
        free(start);
    }
}

int main(void) {
    Diags diags = diags_new(NULL);
    Pool pool = pool_new(&diags);
    Arena arena = arena_new(&pool);
    assert(system(make_caches) == 0);
    check_cache(&arena, "new", true);
    check_cache(&arena, "compat", false);
    pool_release(&pool);
}
