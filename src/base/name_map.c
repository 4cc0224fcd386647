#include "base/name_map.h"

enum { FIRST_CAPACITY = 4 };

void name_map_reserve(Arena *arena, NameMap *map, uint32_t count) {
    if (count <= map->capacity / 4 * 3)
        return;
    NameMap old = *map;
    map->capacity = MAX(old.capacity, FIRST_CAPACITY);
    while (count > map->capacity / 4 * 3)
        map->capacity *= 2;
    map->entries = ARENA_ARRAY(arena, NameMapEntry, map->capacity);
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.entries[i].name.id)
            *name_map_find(map, old.entries[i].name) = old.entries[i];
}

void **name_map_slot(Arena *arena, NameMap *map, Name name) {
    name_map_reserve(arena, map, map->count + 1);
    NameMapEntry *entry = name_map_find(map, name);
    map->count += !entry->name.id;
    entry->name = name;
    return &entry->value;
}
