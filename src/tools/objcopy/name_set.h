// tools/objcopy/name_set.h: the names of sections or symbols that an option picks. A zeroed set is empty.
#pragma once

#include "base/map.h"
#include "base/vec.h"

typedef struct {
    Map names;           // all that were added
    StringList patterns; // those that are more than a name, if wildcards count
} NameSet;

void name_set_add(Arena *arena, NameSet *set, const char *name);
// With wildcards, a name is in the set if a pattern fits it, and none that starts with `!` does.
bool name_set_search(const NameSet *set, const char *name, bool has_wildcards);

static inline bool name_set_is_empty(const NameSet *set) {
    return !set->names.count;
}

static inline bool name_set_has(const NameSet *set, const char *name, bool has_wildcards) {
    return !name_set_is_empty(set) && name_set_search(set, name, has_wildcards);
}
