// opt/alias.h: which memory each node reads and writes, and whether two accesses may overlap.
//
// Two places are compared as they are at one moment. If their base changes in a loop, an answer says nothing of the
// places of different rounds: compare their `place_anywhere` for that.
#pragma once

#include "ir/flow.h"
#include "opt/program.h"

// What an address is known to point into. A local is a slot, a block parameter or a fresh result. What a restricted
// parameter points at counts as private, or as escaped.
typedef enum {
    REGION_ANY,      // the address is newer than the analysis
    REGION_SHARED,   // anything whose address has got out
    REGION_INCOMING, // it comes from a parameter, so it is no local of this call
    REGION_NAMED,    // a symbol that may have other names
    REGION_GLOBAL,   // a symbol that has none
    REGION_PRIVATE,  // one that no pointer reaches, though a call may
    REGION_CONSTANT, // one that nothing writes
    REGION_ESCAPED,  // a local whose address gets out somewhere in the function
    REGION_HIDDEN,   // a local whose address does not
    REGION_COUNT
} Region;

enum { PLACE_UNBOUNDED = INT32_MAX };

// `size` bytes at `base + offset`.
typedef struct {
    Ref base;   // NO_REF: it is anywhere in its object
    Ref object; // the slot, symbol or node that the address comes from; or NO_REF
    int32_t offset, size;
    uint32_t class; // see ir/hints.h
    Region region;
} MemoryPlace;

// It stays true while nodes are moved, removed, replaced and added, unless that lets an address out.
typedef struct {
    const Graph *graph;
    const Program *program;
    Ref *objects; // by node
    bool *node_escapes, *slot_escapes;
    uint32_t node_count, slot_count;
    bool private_symbol_escapes;
} Aliases;

// It needs the order.
Aliases aliases_find(const Graph *graph, const Program *program, Arena *arena);

// ---- Places

// Takes the constants that were added to an address out of it, and adds them to `offset`.
static inline Ref address_base(const Graph *graph, Ref address, int32_t *offset) {
    enum { MOST_STEPS = 8, FARTHEST = 1 << 26 };
    for (int step = 0;; step++) {
        address = graph_resolve(graph, address);
        const Node *node = graph_node(graph, address);
        if (LIKELY(node->op != IR_ADD) || step == MOST_STEPS)
            return address;
        Ref added = graph_resolve(graph, node->args[1]);
        if (ref_kind(added) != REF_IMMEDIATE || (uint32_t)(ref_immediate_value(added) + FARTHEST) > 2 * FARTHEST)
            return address;
        *offset += ref_immediate_value(added);
        address = node->args[0];
    }
}

MemoryPlace place_at(const Aliases *aliases, Ref address, int32_t offset, uint64_t size);
// Of a LOAD, a STORE, a ZERO, a BLOCK_ARGUMENT, or what a COPY writes.
MemoryPlace place_of(const Aliases *aliases, const Node *node);
// What a COPY reads.
MemoryPlace place_copied_by(const Aliases *aliases, const Node *copy);

static inline MemoryPlace place_anywhere(MemoryPlace place) {
    place.base = NO_REF;
    return place;
}

static inline bool places_share_base(const MemoryPlace *a, const MemoryPlace *b) {
    return ref_equal(a->base, b->base) && a->base.bits;
}

static inline bool place_covers(const MemoryPlace *outer, const MemoryPlace *inner) {
    return places_share_base(outer, inner) && outer->size != PLACE_UNBOUNDED && outer->offset <= inner->offset &&
           (int64_t)inner->offset + inner->size <= (int64_t)outer->offset + outer->size;
}

// Of two different objects.
static inline bool regions_may_overlap(Region a, Region b) {
    enum { POINTERS = 1 << REGION_ANY | 1 << REGION_SHARED | 1 << REGION_INCOMING };
    static const uint16_t overlaps[REGION_COUNT] = {
        [REGION_ANY] = UINT16_MAX & ~(1 << REGION_CONSTANT),
        [REGION_SHARED] = POINTERS | 1 << REGION_NAMED | 1 << REGION_GLOBAL | 1 << REGION_ESCAPED,
        [REGION_INCOMING] = POINTERS | 1 << REGION_NAMED | 1 << REGION_GLOBAL,
        [REGION_NAMED] = POINTERS | 1 << REGION_NAMED,
        [REGION_GLOBAL] = POINTERS,
        [REGION_PRIVATE] = 1 << REGION_ANY,
        [REGION_ESCAPED] = 1 << REGION_ANY | 1 << REGION_SHARED,
        [REGION_HIDDEN] = 1 << REGION_ANY,
    };
    return overlaps[a] >> b & 1;
}

// One of them is taken to be written. Classes only judge what is not plainly one object, since programs pun so.
// They tell that a load does not see a store. Two stores of different classes must still keep their order, because
// allocated memory may change its type.
static inline bool places_may_overlap(const MemoryPlace *a, const MemoryPlace *b) {
    if (places_share_base(a, b))
        return (a->size == PLACE_UNBOUNDED || b->offset < (int64_t)a->offset + a->size) &&
               (b->size == PLACE_UNBOUNDED || a->offset < (int64_t)b->offset + b->size);
    if (ref_equal(a->object, b->object) && a->region > REGION_INCOMING)
        return true;
    return regions_may_overlap(a->region, b->region) && classes_may_overlap(a->class, b->class);
}

// Whether it can be loaded anywhere in the function without a fault.
bool place_is_readable(const Aliases *aliases, const MemoryPlace *place);

// ---- Nodes

enum {
    READS_PLACE = 1,  // place_of, or place_copied_by for a COPY
    WRITES_PLACE = 2, // place_of
    READS_SHARED = 4, // all but hidden locals
    WRITES_SHARED = 8,
    READS_MEMORY = READS_PLACE | READS_SHARED,
    WRITES_MEMORY = WRITES_PLACE | WRITES_SHARED,
};

unsigned node_unusual_memory_use(const Graph *graph, const Node *node);

// Volatile and atomic accesses, fences and most calls read and write all that is shared: nothing crosses them.
static inline unsigned node_memory_use(const Graph *graph, const Node *node) {
    enum { BARRIER = READS_SHARED | WRITES_SHARED, UNUSUAL = 16 };
    static const uint8_t uses[IR_OP_COUNT] = {
        [IR_LOAD] = READS_PLACE,      [IR_BLOCK_ARGUMENT] = READS_PLACE,
        [IR_STORE] = WRITES_PLACE,    [IR_COPY] = READS_PLACE | WRITES_PLACE,
        [IR_ZERO] = WRITES_PLACE,     [IR_LOAD_VOLATILE] = BARRIER,
        [IR_FENCE] = BARRIER,         [IR_STORE_VOLATILE] = BARRIER,
        [IR_ATOMIC_SWAP] = BARRIER,   [IR_ATOMIC_ADD] = BARRIER,
        [IR_COMPARE_SWAP] = BARRIER,  [IR_VA_START] = BARRIER,
        [IR_RESTORE_STACK] = BARRIER, [IR_LONG_JUMP] = BARRIER,
        [IR_TRAP] = READS_SHARED,     [IR_CALL] = UNUSUAL,
        [IR_ASM] = UNUSUAL,
    };
    return uses[node->op] == UNUSUAL ? node_unusual_memory_use(graph, node) : uses[node->op];
}

static inline bool place_is_shared(const MemoryPlace *place) {
    return place->region != REGION_HIDDEN && place->region != REGION_CONSTANT;
}

bool node_may_read(const Aliases *aliases, const Node *node, const MemoryPlace *place);
bool node_may_write(const Aliases *aliases, const Node *node, const MemoryPlace *place);
