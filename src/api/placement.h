// api/placement.h: finding addresses for code that is loaded.
#pragma once

#include "base/core.h"

// What the code reaches with 32-bit offsets, outside itself. A zeroed one is nothing.
typedef struct {
    uintptr_t lowest, highest;
} Neighbours;

static inline void neighbours_add(Neighbours *neighbours, uintptr_t address) {
    *neighbours = neighbours->highest
                      ? (Neighbours){MIN(neighbours->lowest, address), MAX(neighbours->highest, address)}
                      : (Neighbours){address, address};
}

// Writable zeros, if possible within reach of `neighbours`. NULL if there is no memory. `size` is in whole pages.
char *placement_map(size_t size, Neighbours neighbours);
