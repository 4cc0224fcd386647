// link/sort.h: a stable sort in linear time, for the long tables of a link.
#pragma once

#include "base/arena.h"

// Orders the items by their upper 32 bits. The lower ones are the caller's, usually an index.
void sort_by_upper_half(uint64_t *items, size_t count, Arena scratch);
