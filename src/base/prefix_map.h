// base/prefix_map.h: -ffile-prefix-map and its kin, which keep the place of a build out of what it makes.
#pragma once

#include "base/vec.h"

typedef struct {
    Str old_prefix;
    const char *new_prefix;
} PrefixRule;

typedef VEC(PrefixRule) PrefixMap;

// As in gcc, the last rule that fits counts, and a prefix may end in the middle of a name.
static inline const char *prefix_map_apply(Arena *arena, const PrefixMap *map, const char *path) {
    for (uint32_t i = map->count; i--;)
        if (str_starts_with(str_from(path), map->items[i].old_prefix))
            return arena_concat(arena, map->items[i].new_prefix, path + map->items[i].old_prefix.length);
    return path;
}
