#include "tools/objcopy/name_set.h"

#include <fnmatch.h>

void name_set_add(Arena *arena, NameSet *set, const char *name) {
    *map_slot(arena, &set->names, str_from(name)) = true;
    if (name[0] == '!' || strpbrk(name, "*?[\\"))
        VEC_PUSH(arena, &set->patterns, name);
}

bool name_set_search(const NameSet *set, const char *name, bool has_wildcards) {
    bool is_found = map_get(&set->names, str_from(name));
    for (uint32_t i = 0; has_wildcards && i < set->patterns.count; i++) {
        const char *pattern = set->patterns.items[i];
        if (pattern[0] == '!' && fnmatch(pattern + 1, name, 0) == 0)
            return false;
        is_found = is_found || fnmatch(pattern, name, 0) == 0;
    }
    return is_found;
}
