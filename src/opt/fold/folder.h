// opt/fold/folder.h: what the files that fold share.
//
// A function that folds gives the value that stands for a node, or NO_REF if the node is as simple as it gets. The node
// is a copy, since folding adds others to the graph. Canonical forms:
//   - A constant is on the right, and is added, not subtracted. A product with a power of two is a shift.
//   - An access is at a base plus its displacement, with every constant in the displacement that fits.
//   - A BRANCH or a SELECT tests a COMPARE, or another value that is 0 or 1.
#pragma once

#include "opt/fold.h"
#include "opt/fold/evaluate.h"
#include "opt/fold/known.h"
#include "opt/fold/numbers.h"

typedef struct {
    Graph *graph;
    const Program *program;
    Ref place;        // new nodes go before it
    Facts *facts;     // may be NULL
    Numbers *numbers; // likewise
    bool is_last;     // so forms that would hinder other passes are welcome
    int steps_left;   // for this place: a rule's result is folded in turn, and the input must not decide how deep
} Folder;

static inline void fold_at(Folder *f, Ref place) {
    f->place = place;
    f->steps_left = 64;
}

// These are for pure nodes. The first changes no more than the order of the operands.
void fold_order_operands(const Graph *graph, Node *node);
Ref fold_node(Folder *f, const Node *node);
// Folds, and inserts what is left unless an equal node is at hand.
Ref fold_make(Folder *f, Node node);

// A simpler I32 that is the same once it is cut to a narrow type; or itself.
Ref fold_for_narrow(Folder *f, Ref value, IrType type);
// What a BRANCH or a SELECT had better test, if it exchanges its choices when `*is_negated`.
Ref fold_test(Folder *f, Ref test, bool *is_negated);
// It changes the load or store in place, and says whether it did.
bool fold_access(Folder *f, Ref access);

static inline bool fold_may_change_access(const Graph *graph, const Node *access) {
    IrOp base = graph_node(graph, access->args[0])->op;
    return base == IR_ADD || base == IR_INDEX || ref_kind(access->args[0]) == REF_SYMBOL ||
           (access->args[1].bits && ir_type_is_narrow(access->type));
}

Ref fold_by_rules(Folder *f, const Node *node);
Ref fold_compare(Folder *f, const Node *node);
Ref fold_two_compares(Folder *f, const Node *node);
Ref fold_select(Folder *f, const Node *node);
Ref fold_index(Folder *f, const Node *node);
Ref fold_division(Folder *f, const Node *node);
// Tests whether an SREM or a UREM by a positive constant gives 0, or whether it does not.
Ref fold_divisibility(Folder *f, const Node *remainder, bool is_zero);
Ref fold_float(Folder *f, const Node *node);

static inline Ref make_unary(Folder *f, IrOp op, IrType type, Ref value) {
    return fold_make(f, (Node){(uint8_t)op, (uint8_t)type, .args = {value}});
}

static inline Ref make_binary(Folder *f, IrOp op, IrType type, Ref left, Ref right) {
    return fold_make(f, (Node){(uint8_t)op, (uint8_t)type, .args = {left, right}});
}

static inline Ref make_with_constant(Folder *f, IrOp op, IrType type, Ref left, uint64_t right) {
    return make_binary(f, op, type, left, graph_constant(f->graph, type, right));
}

static inline Ref make_conversion(Folder *f, IrOp op, IrType to, IrType from, Ref value) {
    return fold_make(f, (Node){(uint8_t)op, (uint8_t)to, (int16_t)from, .args = {value}});
}

static inline Ref make_compare(Folder *f, Condition condition, IrType type, Ref left, Ref right) {
    return fold_make(f, (Node){IR_COMPARE, (uint8_t)type, (int16_t)condition, .args = {left, right}});
}

static inline Known fold_known(const Folder *f, IrType type, Ref ref) {
    return known_value(f->graph, f->facts, type, ref);
}

static inline bool has_constant_right(const Graph *graph, const Node *node, IrOp op) {
    return node->op == op && graph_is_constant(graph, node->args[1]);
}

static inline int64_t constant_right(const Graph *graph, const Node *node) {
    return (int64_t)graph_constant_bits(graph, node->args[1]);
}

typedef struct {
    Ref base;
    int64_t offset;
} Displaced;

static inline Displaced split_offset(const Graph *graph, Ref ref) {
    const Node *node = graph_node(graph, ref);
    return has_constant_right(graph, node, IR_ADD) ? (Displaced){node->args[0], constant_right(graph, node)}
                                                   : (Displaced){ref, 0};
}

// Whether an equal node further up may stand for this one: between the two, the rounding mode may have changed,
// or a call may have resumed on another thread. An address that itself takes a call is shared anyway, as by gcc.
static inline bool fold_may_share(const Folder *f, const Node *node) {
    if (UNLIKELY(node->op == IR_THREAD_LOCAL))
        return node->detail == TLS_GLOBAL_DYNAMIC;
    return LIKELY(!f->program->options.rounding_is_dynamic) || !(node_traits(node) & OP_FLOAT);
}
