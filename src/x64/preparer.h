// x64/preparer.h: what the files of x64_prepare share.
#pragma once

#include "ir/flow.h"
#include "x64/features.h"
#include "x64/prepare.h"

typedef struct {
    uint32_t uses, address_uses; // the latter can all be parts of memory operands
    uint32_t position;           // later nodes of a block have lower ones
    uint32_t epoch;              // it is the same for two nodes of a block if memory stays as it is between them
    uint32_t stretch;            // likewise, if no call is between them
    Ref next_user;               // in the walk back through a block: the first node of the earliest run that uses it
    bool is_used_afar;           // in another stretch
    bool is_only_address, is_folded;
} NodeFacts;

typedef struct {
    Ref constant, move;
} Offer;

typedef VEC(Offer) Offers;

typedef struct {
    Graph *graph;
    Arena arena;
    VEC(NodeFacts) facts; // by node; they move with the nodes
    Offers *offers;       // by loop
    bool *has_steps;      // by block: it adds a constant to a value, and then uses the old one
    Block *block;
    uint32_t epoch;  // of the loads that can be folded
    Ref root, first; // the node in hand, and the first of its run so far
} Preparer;

static inline Node *node_at(const Preparer *p, Ref ref) {
    return graph_node(p->graph, ref);
}

// Those of node 0, which mean nothing, if `ref` is not a node.
static inline NodeFacts *facts_of(const Preparer *p, Ref ref) {
    return &p->facts.items[ref_index(ref) & -(uint32_t)(ref_kind(ref) == REF_INST)];
}

static inline bool is_high_product(const Node *node) {
    return node->op == IR_SMUL_HIGH || node->op == IR_UMUL_HIGH;
}

static inline bool is_constant_sum(const Node *node) {
    return node->op == IR_ADD && ir_type_is_word(node->type) && ref_kind(node->args[1]) == REF_IMMEDIATE;
}

// prepare.c. These keep the counts of uses. A new node has none, and is in no block.
Ref x64_new_node(Preparer *p, Node node);
void x64_set_argument(Preparer *p, Ref user, int position, Ref value);
// Puts it at the front of the run.
void x64_fold(Preparer *p, Ref ref);

// prepare_reuse.c. Like the next file, it comes before the facts.
void x64_share_results(Graph *graph, Arena scratch);
void x64_follow_steps(Graph *graph, Arena scratch);
// Changes a node so that `step` can take the place of the first argument, which it adds a constant to. False if not.
bool x64_adjust_to_step(Node *user, const Node *step);

// prepare_widths.c. It leaves the graph unsettled.
void x64_drop_conversions(Graph *graph, Arena scratch);

// prepare_address.c
void x64_fold_address(Preparer *p, Ref access);
// False unless the root is a sum that became one LEA.
bool x64_fold_sum(Preparer *p);

// prepare_constants.c
// The loop before which a constant is cheapest to make; or NULL.
const Loop *x64_loop_to_hoist_from(const Block *block);
// For the run so far, and the nodes after it up to `last`.
void x64_hoist_constants(Preparer *p, const Loop *loop, Ref last);
