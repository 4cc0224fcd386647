// Removes the conversions between I32 and I64 that take no instruction, and joins others to their loads.
#include "x64/preparer.h"
#include "x64/selector.h"

static bool converts_words(const Node *node, IrOp op) {
    return node->op == op && ir_type_is_word(node->type) && ir_type_is_word((IrType)node->detail);
}

// The load is extended where it stands, and its other users take the low half of that.
static void extend_at_source(Graph *graph, Ref extension) {
    Ref source = graph_resolve(graph, graph_node(graph, extension)->args[0]);
    Node old = *graph_node(graph, source);
    if (old.op == IR_NARROW || (old.op == IR_LOAD && node_value_type(&old) == IR_I32)) {
        Ref moved = graph_insert(graph, source, old);
        Node *node = graph_node(graph, source);
        node->op = IR_SIGN_EXTEND;
        node->type = IR_I64;
        node->detail = IR_I32;
        node->args[0] = moved;
        node->args[1] = node->args[2] = NO_REF;
    } else if (!converts_words(&old, IR_SIGN_EXTEND)) {
        return;
    }
    graph_replace(graph, extension, source);
}

static bool is_never_negative(const Graph *graph, const Node *node) {
    Ref second = graph_resolve(graph, node->args[1]);
    int32_t number = ref_kind(second) == REF_IMMEDIATE ? ref_immediate_value(second) : -1;
    switch (node->op) {
    case IR_LOAD:
    case IR_NARROW: return node->type == IR_U8 || node->type == IR_U16;
    case IR_AND: return number >= 0;
    case IR_LSHR: return node->type == IR_I32 && number > 0 && number < 32;
    default: return node->op == IR_COMPARE;
    }
}

// ---- Upper halves that are clear

static bool is_clear(const Graph *graph, const bool *dirty_phis, Ref ref) {
    ref = graph_resolve(graph, ref);
    const Node *node = graph_node(graph, ref);
    if (node->op == IR_PHI)
        return node->type == IR_I32 && !dirty_phis[ref_index(ref)];
    if (ref_kind(ref) == REF_IMMEDIATE)
        return ref_immediate_value(ref) >= 0;
    if (node->type == IR_I64 && ref_kind(node->args[1]) == REF_IMMEDIATE) {
        int32_t number = ref_immediate_value(node->args[1]);
        if (node->op == IR_LSHR ? number >= 32 && number < 64 : node->op == IR_AND && number >= 0)
            return true;
    }
    return x64_clears_upper_half(node->op, node->type);
}

// Each is taken to be clear until an input shows otherwise.
static bool *find_dirty_phis(const Graph *graph, Arena *arena) {
    enum { MOST_ROUNDS = 6 };
    bool *dirty = ARENA_ARRAY(arena, bool, graph->nodes.count);
    for (int round = 0; round < MOST_ROUNDS; round++) {
        bool changed = false;
        VEC_EACH(block, &graph->order) {
            EACH_PHI(phi, graph, *block) {
                for (uint32_t i = (*block)->predecessors.count; i-- && is_clear(graph, dirty, phi);)
                    if (!is_clear(graph, dirty, graph_phi_inputs(graph, phi)[i]))
                        changed = dirty[ref_index(phi)] = true;
            }
        }
        if (!changed)
            return dirty;
    }
    return memset(dirty, true, graph->nodes.count);
}

typedef VEC(Ref) Refs;

static void drop_zero_extensions(Graph *graph, const Refs *extensions, Arena scratch) {
    const bool *dirty_phis = NULL;
    VEC_EACH(ref, extensions) {
        Ref source = graph_resolve(graph, graph_node(graph, *ref)->args[0]);
        if (!dirty_phis && graph_node(graph, source)->op == IR_PHI)
            dirty_phis = find_dirty_phis(graph, &scratch);
        if (ref_is_node(source) && is_clear(graph, dirty_phis, source))
            graph_replace(graph, *ref, source);
    }
}

// Its mask is too wide for an immediate.
static void mask_by_extending(const Graph *graph, Node *mask) {
    if (mask->type == IR_I64 && graph_node(graph, mask->args[1])->op == IR_CONSTANT && ref_is_node(mask->args[0]) &&
        graph_constant_bits(graph, mask->args[1]) == UINT32_MAX) {
        mask->op = IR_ZERO_EXTEND;
        mask->detail = IR_I32;
        mask->args[1] = NO_REF;
    }
}

// Zero extensions come last, since the others change what is clear.
void x64_drop_conversions(Graph *graph, Arena scratch) {
    Refs zero_extensions = {0};
    for (uint32_t index = 1, count = graph->nodes.count; index < count; index++) {
        Node *node = &graph->nodes.items[index];
        if (node->op == IR_AND)
            mask_by_extending(graph, node);
        if (!node->block || node->op < IR_TRUNCATE || node->op > IR_ZERO_EXTEND || !ir_type_is_word(node->type) ||
            !ir_type_is_word((IrType)node->detail))
            continue;
        Ref ref = ref_make(REF_INST, index);
        const Node *source = graph_node(graph, graph_resolve(graph, node->args[0]));
        if (node->op == IR_SIGN_EXTEND && is_never_negative(graph, source))
            node->op = IR_ZERO_EXTEND;
        if (node->op == IR_ZERO_EXTEND)
            VEC_PUSH(&scratch, &zero_extensions, ref);
        else if (node->op == IR_SIGN_EXTEND)
            extend_at_source(graph, ref);
        else if (source->block)
            graph_replace(graph, ref, node->args[0]);
    }
    drop_zero_extensions(graph, &zero_extensions, scratch);
}
