#include "base/vec.h"

#include "base/diag.h"

enum { FIRST_CAPACITY = 8, ITEM_ALIGNMENT = 16 };

void *vec_grow(Arena *arena, const void *items, uint32_t count, uint32_t *capacity, size_t needed, size_t item_size) {
    if (needed > UINT32_MAX)
        diag_fatal(arena->pool->diags, NO_LOC, "the input is too large: a table would pass %u entries", UINT32_MAX);
    size_t grown = MAX(needed, MAX(2 * (size_t)*capacity, FIRST_CAPACITY));
    grown = MIN(grown, UINT32_MAX);
    void *storage = arena_alloc_aligned(arena, grown * item_size, ITEM_ALIGNMENT);
    if (count)
        memcpy(storage, items, count * item_size);
    *capacity = (uint32_t)grown;
    return storage;
}
