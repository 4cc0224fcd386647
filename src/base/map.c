#include "base/map.h"

#include "base/hash.h"

enum { FIRST_CAPACITY = 16 };

struct MapEntry {
    Str key;
    uint32_t hash; // 0: a free entry
    uint32_t value;
};

static uint32_t hash_key(Str key) {
    return (uint32_t)hash_text(key) | 1u << 31;
}

// The entry that holds `key`, or the free one where it belongs.
static MapEntry *find(const Map *map, Str key, uint32_t hash) {
    for (uint32_t i = hash;; i++) {
        MapEntry *entry = &map->entries[i & (map->capacity - 1)];
        if (!entry->hash || (entry->hash == hash && str_equal(entry->key, key)))
            return entry;
    }
}

static void grow(Arena *arena, Map *map) {
    Map old = *map;
    map->capacity = MAX(2 * old.capacity, FIRST_CAPACITY);
    map->entries = ARENA_ARRAY(arena, MapEntry, map->capacity);
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.entries[i].hash)
            *find(map, old.entries[i].key, old.entries[i].hash) = old.entries[i];
}

uint32_t map_get(const Map *map, Str key) {
    return map->count ? find(map, key, hash_key(key))->value : 0;
}

uint32_t *map_slot(Arena *arena, Map *map, Str key) {
    if (map->count >= map->capacity / 4 * 3)
        grow(arena, map);
    uint32_t hash = hash_key(key);
    MapEntry *entry = find(map, key, hash);
    if (!entry->hash) {
        *entry = (MapEntry){key, hash, 0};
        map->count++;
    }
    return &entry->value;
}
