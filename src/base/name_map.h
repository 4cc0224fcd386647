// base/name_map.h: a hash table from interned names to pointers, for what few names have. A zeroed one is empty.
#pragma once

#include "base/names.h"

typedef struct {
    Name name;
    void *value;
} NameMapEntry;

typedef struct {
    NameMapEntry *entries;
    uint32_t count, capacity;
} NameMap;

// The entry that holds `name`, or the free one where it belongs.
static inline NameMapEntry *name_map_find(const NameMap *map, Name name) {
    for (uint32_t i = (uint32_t)(name.id * 0x9e3779b97f4a7c15 >> 32);; i++) {
        NameMapEntry *entry = &map->entries[i & (map->capacity - 1)];
        if (entry->name.id == name.id || !entry->name.id)
            return entry;
    }
}

static inline void *name_map_get(const NameMap *map, Name name) {
    return map->capacity ? name_map_find(map, name)->value : NULL;
}

// Makes room for `count` names in all.
void name_map_reserve(Arena *arena, NameMap *map, uint32_t count);
// Where the value of `name` is kept, until the next name is added. It is NULL for a new name.
void **name_map_slot(Arena *arena, NameMap *map, Name name);
