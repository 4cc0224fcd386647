// base/sort.h: sorting by numbers, in linear time.
#pragma once

#include "base/arena.h"

typedef struct {
    uint64_t key, value;
} Keyed;

// By rising key. Equal keys keep their order.
void sort_keyed(Keyed *items, size_t count, Arena scratch);
// Of sorted items, how many have a key of at most `key`.
size_t count_keyed_up_to(const Keyed *items, size_t count, uint64_t key);
