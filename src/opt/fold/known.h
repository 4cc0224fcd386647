// opt/fold/known.h: what is known of an integer, from how it is computed and from the branches that lead to a block.
//
// Signed overflow wraps here, so no test for it is ever decided.
#pragma once

#include "ir/flow.h"
#include "opt/fold/order.h"

// Of the value as sign-extended to 64 bits.
typedef struct {
    int64_t low, high; // inclusive
    uint64_t bits;     // those that may be 1
} Known;

typedef struct {
    uint32_t node, older; // the latter is the fact before this one about the same node; 0: none
    uint32_t end;         // the place in Graph.tree_order from which it no longer holds
    Ref other;
    int64_t low, high; // with the older facts taken into account
    Orders orders;     // in which the node may stand to `other`
} Fact;

// For a walk of the dominator tree in preorder.
typedef struct {
    const Graph *graph;
    uint32_t *newest; // by node
    uint32_t node_count;
    uint32_t top;
    Fact *stack; // the first is a blank
} Facts;

Facts facts_new(const Graph *graph, Arena *arena);

// Forgets what does not hold in the block.
static inline void facts_enter(Facts *facts, const Block *block) {
    for (const Fact *fact; fact = &facts->stack[facts->top], fact->end <= block->tree_first; facts->top--)
        facts->newest[fact->node] = fact->older;
}

// Each notes what holds in all that `scope` dominates. There is room for one note from each block, and one more.
void facts_add_test(Facts *facts, const Block *scope, Ref test, bool is_true);
void facts_add_range(Facts *facts, const Block *scope, Ref value, int64_t low, int64_t high);

static inline const Fact *facts_newest(const Facts *facts, Ref ref) {
    bool is_listed = ref_kind(ref) == REF_INST && ref_index(ref) < facts->node_count;
    return &facts->stack[is_listed ? facts->newest[ref_index(ref)] : 0];
}

// In these, `facts` may be NULL. Then a phi's inputs are not trusted either, since a pass may not have given it all
// yet.
Known known_value(const Graph *graph, const Facts *facts, IrType type, Ref ref);
// It also takes a loop's counter not to overflow, so it must never decide a test.
Known known_with_counters(const Graph *graph, const Facts *facts, IrType type, Ref ref);
Known known_float_comparison(const Facts *facts, const Node *compare);
Orders known_orders(const Graph *graph, const Facts *facts, IrType type, Ref left, Ref right);

// The values of an integer type of up to 64 bits.
Known known_of_type(IrType type);

static inline bool known_within(Known inner, Known outer) {
    return inner.low >= outer.low && inner.high <= outer.high;
}

static inline bool known_is_boolean(Known known) {
    return known.bits <= 1;
}
