// opt/accesses.h: the nodes of each block that use memory, in order, for passes that search along the flow.
#pragma once

#include "opt/alias.h"

// A COPY is two: what it reads, and then what it writes.
typedef struct {
    MemoryPlace place; // if `use` says that it has one
    Ref ref;
    uint8_t op, type; // as they were before the pass
    uint8_t use;      // 0: it has been removed
    bool is_replaced; // a load whose value is now had without reading
} Access;

typedef struct {
    Aliases aliases;
    VEC(Access) list;
    uint32_t *starts; // by rank, with one more for the end

    // Which places have been noted, roughly: a bit for each four bytes, in a word that several bases may share.
    uint32_t *noted;
    uint32_t noted_mask;
} Accesses;

Accesses accesses_find(Graph *graph, const Program *program, Arena *arena);

// forward.c. The list stays true enough to tell which stores may be read.
bool accesses_forward(Accesses *accesses, Graph *graph, Arena scratch);

static inline Access *accesses_start(const Accesses *accesses, const Block *block) {
    return accesses->list.items + accesses->starts[block->rank];
}

static inline Access *accesses_end(const Accesses *accesses, const Block *block) {
    return accesses->list.items + accesses->starts[block->rank + 1];
}

static inline uint32_t *accesses_noted_word(const Accesses *accesses, const MemoryPlace *place) {
    return &accesses->noted[(place->base.bits >> 2) & accesses->noted_mask];
}

static inline void accesses_note(Accesses *accesses, const MemoryPlace *place) {
    uint32_t first = (uint32_t)place->offset / 4 % 32, count = (((uint32_t)place->offset & 3) + place->size + 3U) / 4;
    uint64_t bits = count >= 32 ? UINT32_MAX : ((UINT64_C(1) << count) - 1) << first;
    *accesses_noted_word(accesses, place) |= (uint32_t)(bits | bits >> 32);
}

// False if no place that was noted has its first byte, which spares most searches.
static inline bool accesses_may_have_noted(const Accesses *accesses, const MemoryPlace *place) {
    return *accesses_noted_word(accesses, place) >> (uint32_t)place->offset / 4 % 32 & 1;
}
