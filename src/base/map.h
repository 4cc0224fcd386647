// base/map.h: a hash table from text to a number, usually an index. A zeroed one is empty.
//
// It keeps the keys that it is given, without copying them.
#pragma once

#include "base/arena.h"

typedef struct MapEntry MapEntry;

typedef struct {
    MapEntry *entries;
    uint32_t count, capacity;
} Map;

// 0 if `key` is absent.
uint32_t map_get(const Map *map, Str key);
// Where the value of `key` is kept, until the next key is added. It is 0 for a new key.
uint32_t *map_slot(Arena *arena, Map *map, Str key);
