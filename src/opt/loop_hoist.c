// Moves what is the same in each round of a loop into its preheader.
//
// What may fault, or raise a floating-point exception, only moves if the first round was sure to run it. A value that
// moves holds a register throughout, so a cheap one stays where it seldom runs, or where calls take the registers.
// Needs: preheaders. Keeps: the blocks and edges.
#include "opt/alias.h"
#include "opt/loop.h"

enum { MOST_WRITES = 32, MOST_CHEAP_VALUES = 12 };

static const float USUAL_SHARE = 0.25F; // of the rounds

typedef enum {
    VARIES,
    COULD_MOVE,
    MOVES,
} Fate;

typedef struct {
    Graph *graph;
    const Program *program;
    Arena *arena;
    Aliases aliases; // once a load asks for them
    uint8_t *fates;  // by node; all VARIES between loops
    VEC(Ref) invariants;

    const LoopView *view;
    bool is_crowded;
    int room[2];     // for more cheap values: of integers, and of floats and vectors
    int write_count; // -1 until they are listed
    MemoryPlace writes[MOST_WRITES];
} Hoister;

// ---- What could move

static void list_writes(Hoister *h) {
    if (h->write_count >= 0)
        return;
    if (!h->aliases.graph)
        h->aliases = aliases_find(h->graph, h->program, h->arena);
    h->write_count = 0;
    EACH_LOOP_BLOCK(block, h->view->loop) {
        EACH_NODE(ref, h->graph, block) {
            const Node *node = graph_node(h->graph, ref);
            if (node_memory_use(h->graph, node) & WRITES_PLACE && h->write_count++ < MOST_WRITES)
                h->writes[h->write_count - 1] = place_of(&h->aliases, node);
        }
    }
}

static bool load_could_move(Hoister *h, const Node *load, bool is_sure) {
    if (h->view->memory_use & WRITES_SHARED || (!is_sure && ref_is_node(load->args[0])))
        return false;
    if (is_sure && !(h->view->memory_use & WRITES_PLACE))
        return true;
    list_writes(h);
    MemoryPlace place = place_of(&h->aliases, load);
    if (!is_sure && !place_is_readable(&h->aliases, &place))
        return false;
    for (int i = 0; i < h->write_count; i++)
        if (i == MOST_WRITES || places_may_overlap(&place, &h->writes[i]))
            return false;
    return true;
}

static bool is_safe_divisor(const Graph *graph, Ref divisor) {
    return graph_is_constant(graph, divisor) && graph_constant_bits(graph, divisor) + 1 > 1;
}

// A call or a volatile statement may test the exceptions, or change the rounding.
static bool arithmetic_could_move(const Hoister *h, bool is_sure) {
    return is_sure && !(h->view->memory_use & WRITES_SHARED);
}

static bool operation_could_move(Hoister *h, const Node *node, bool is_sure) {
    switch (node->op) {
    case IR_LOAD: return load_could_move(h, node, is_sure);
    case IR_SDIV:
    case IR_UDIV:
    case IR_SREM:
    case IR_UREM: return is_sure || is_safe_divisor(h->graph, node->args[1]);
    case IR_COMPARE: return !ir_type_is_float(node->type) || arithmetic_could_move(h, is_sure);
    case IR_TO_SIGNED:
    case IR_TO_UNSIGNED: return arithmetic_could_move(h, is_sure);
    case IR_THREAD_LOCAL: return !h->view->has_call; // which may resume on another thread
    case IR_SELECT:
    case IR_PAIR:
    case IR_NARROW:
    case IR_BITCAST:
    case IR_FNEG:
    case IR_FABS: return true;
    default: return node_traits(node) & OP_FLOAT ? arithmetic_could_move(h, is_sure) : node_traits(node) & OP_INTEGER;
    }
}

static uint8_t *fate_of(const Hoister *h, Ref ref) {
    return &h->fates[graph_node(h->graph, ref) - h->graph->nodes.items];
}

static bool has_invariant_arguments(const Hoister *h, const Node *node) {
    for (int i = 0; i < 3; i++)
        if (ref_is_node(node->args[i]) && *fate_of(h, node->args[i]) == VARIES && loop_defines(h->view, node->args[i]))
            return false;
    return true;
}

static bool writes_shared(Hoister *h) {
    if (h->view->memory_use & WRITES_SHARED || !(h->view->memory_use & WRITES_PLACE))
        return h->view->memory_use & WRITES_SHARED;
    list_writes(h);
    for (int i = 0; i < h->write_count; i++)
        if (i == MOST_WRITES || place_is_shared(&h->writes[i]))
            return true;
    return false;
}

// A statement or a call may do any computation, so it too must be sure to run.
static bool group_could_move(Hoister *h, Ref first, bool is_sure) {
    if (!arithmetic_could_move(h, is_sure))
        return false;
    for (const Node *node = graph_node(h->graph, first);; node = graph_node(h->graph, node->next)) {
        unsigned use = node_memory_use(h->graph, node);
        if (node->op == IR_ASM)
            return !use;
        if (!has_invariant_arguments(h, node) || use & READS_PLACE)
            return false;
        if (node->op == IR_CALL)
            return !(node_hint(node) & HINT_FRESH_RESULT) && !(use && writes_shared(h));
    }
}

static bool starts_group(const Graph *graph, const Node *node) {
    bool is_member = node->op == IR_ASM_INPUT || node->op == IR_ASM || node->op == IR_CALL || node_is_argument(node);
    const Node *previous = graph_node(graph, node->previous);
    return is_member && previous->op != IR_ASM_INPUT && !node_is_argument(previous);
}

// ---- What is worth moving

static bool is_costly(const Node *node) {
    return (node->op >= IR_MUL && node->op <= IR_UREM) || node->op == IR_THREAD_LOCAL || node_traits(node) & OP_FLOAT;
}

// The machine does these as a part of their user.
static bool is_free_in(const Node *user, int position, const Node *node) {
    if (node->op == IR_COMPARE)
        return position == 0 && (user->op == IR_BRANCH || user->op == IR_SELECT);
    if (node->op == IR_ADD && ref_kind(node->args[1]) == REF_IMMEDIATE)
        return position == 0 && (user->op == IR_LOAD || user->op == IR_STORE || user->op == IR_INDEX);
    return node->op == IR_TRUNCATE;
}

static void add_invariant(Hoister *h, Ref ref, Fate fate) {
    *fate_of(h, ref) = (uint8_t)fate;
    VEC_PUSH(h->arena, &h->invariants, ref);
}

static void want(Hoister *h, Ref ref) {
    int *room = &h->room[ir_type_is_float_or_vector(graph_node(h->graph, ref)->type)];
    if (*fate_of(h, ref) != COULD_MOVE || *room == 0)
        return;
    *fate_of(h, ref) = MOVES;
    --*room;
}

static void want_arguments(Hoister *h, const Node *user, const Block *block) {
    for (int i = 0; i < 3; i++) {
        const Node *node = graph_node(h->graph, user->args[i]);
        if (*fate_of(h, user->args[i]) != COULD_MOVE || !loop_often_runs(h->view, block, USUAL_SHARE, *h->arena))
            continue;
        if (!is_free_in(user, i, node)) {
            want(h, user->args[i]);
            continue;
        }
        want(h, node->args[0]);
        want(h, node->args[1]);
    }
}

static void judge_group(Hoister *h, Ref first, bool is_sure) {
    if (!group_could_move(h, first, is_sure))
        return;
    Ref end = graph_node(h->graph, graph_group_last(h->graph, first))->next;
    for (Ref ref = first; !ref_equal(ref, end); ref = graph_node(h->graph, ref)->next)
        add_invariant(h, ref, MOVES);
}

static void judge_block(Hoister *h, const Block *block) {
    const LoopView *view = h->view;
    bool is_sure = block == view->header || (!view->has_call && block_dominates(block, view->before_any_end));
    EACH_NODE(ref, h->graph, block) {
        const Node *node = graph_node(h->graph, ref);
        if (UNLIKELY(starts_group(h->graph, node)))
            judge_group(h, ref, is_sure);
        if ((node_traits(node) & OP_EFFECT || node->op == IR_ASM) && *fate_of(h, ref) == VARIES)
            is_sure &= node->op != IR_CALL && !(node_memory_use(h->graph, node) & WRITES_SHARED);
        if (node->op == IR_PHI || *fate_of(h, ref) != VARIES)
            continue;
        bool could_move = has_invariant_arguments(h, node) && (!h->is_crowded || node->op != IR_LOAD) &&
                          operation_could_move(h, node, is_sure);
        if (could_move && is_costly(node) && !loop_often_runs(view, block, USUAL_SHARE, *h->arena))
            return;
        if (could_move)
            add_invariant(h, ref, is_costly(node) ? MOVES : COULD_MOVE);
        else if (h->invariants.count && !h->is_crowded)
            want_arguments(h, node, block);
    }
}

// ---- Moving

static bool move_invariants(Hoister *h) {
    for (uint32_t at = h->invariants.count; at--;) {
        const Node *node = graph_node(h->graph, h->invariants.items[at]);
        for (int i = 0; *fate_of(h, h->invariants.items[at]) == MOVES && i < 3; i++)
            if (*fate_of(h, node->args[i]) == COULD_MOVE)
                *fate_of(h, node->args[i]) = MOVES;
    }
    bool changed = false;
    VEC_EACH(ref, &h->invariants) {
        if (*fate_of(h, *ref) == MOVES) {
            graph_move_before(h->graph, *ref, h->view->preheader->last);
            changed = true;
        }
        *fate_of(h, *ref) = VARIES;
    }
    h->invariants.count = 0;
    return changed;
}

bool opt_hoist_invariants(Graph *graph, const Program *program, Arena scratch) {
    graph_find_loops(graph, scratch);
    Hoister h = {graph, program, &scratch, .fates = ARENA_ARRAY(&scratch, uint8_t, graph->nodes.count)};
    bool changed = false;
    EACH_LOOP(view, graph, program, OF_ANY_SHAPE) {
        if (!loop_measure(&view))
            continue;
        h.view = &view;
        h.is_crowded = loop_is_crowded(&view, scratch);
        h.room[0] = h.room[1] = MOST_CHEAP_VALUES;
        h.write_count = -1;
        EACH_LOOP_BLOCK(block, view.loop)
            if (block->loop == view.loop)
                judge_block(&h, block);
        changed |= move_invariants(&h);
    }
    return changed;
}
