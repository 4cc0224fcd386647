// Moves each node that has no effect down to the least frequent block that still dominates all its uses.
// Keeps: the blocks and edges.
#include "opt/passes.h"

static const float MOST_SHARE_OF_RUNS = 0.85F; // for a move to be worth the longer lives of its arguments

enum { STEPS_PER_NODE = 16, FREE_STEPS = 1 << 16 };

typedef struct {
    Graph *graph;
    bool moves_floats;
    Block **needed_in; // by node: the nearest block above all its uses so far
    int64_t steps_left;
    bool changed;
} Sinker;

static ALWAYS_INLINE void note_use(Sinker *s, Ref ref, Block *block) {
    if (ref_kind(ref) != REF_INST)
        return;
    Block **needed = &s->needed_in[ref_index(ref)], *above = *needed ? *needed : block;
    if (!graph_node(s->graph, ref)->block)
        return;
    for (; !block_dominates(above, block); above = above->dominator)
        s->steps_left--;
    *needed = above;
}

static void note_phi_uses(Sinker *s) {
    const Graph *graph = s->graph;
    VEC_EACH(block, &graph->order)
        EACH_PHI(phi, graph, *block)
            for (uint32_t i = 0; i < (*block)->predecessors.count && s->steps_left > 0; i++)
                note_use(s, graph_phi_inputs(graph, phi)[i], block_predecessor(*block, i));
}

static bool can_move(const Sinker *s, const Node *node) {
    if (!s->moves_floats && node_traits(node) & OP_FLOAT)
        return false;
    return (node_traits(node) & (OP_VALUE | OP_EFFECT)) == OP_VALUE && node->op != IR_PHI &&
           node->op != IR_ASM_OUTPUT && node->op != IR_SAVE_STACK;
}

// A guess is not trusted so far as to move code into a loop.
static Block *best_place(Sinker *s, Block *home, Block *lowest) {
    Block *best = home;
    float least = home->frequency * MOST_SHARE_OF_RUNS;
    for (Block *block = lowest; block != home; block = block->dominator, s->steps_left--) {
        if (block->frequency < least && (!block->loop || block->is_cold || loop_contains(block->loop, home))) {
            best = block;
            least = block->frequency * MOST_SHARE_OF_RUNS;
        }
    }
    return best;
}

// A load only crosses one branch, so that it meets no store.
static Block *place_for_load(Block *home, const Block *lowest) {
    for (uint32_t i = 0; home->successors.count == 2 && i < 2; i++) {
        Block *next = block_successor(home, i);
        if (next->predecessors.count == 1 && block_dominates(next, lowest))
            return next;
    }
    return home;
}

// The later a loop's variable takes its step, the likelier the old value is dead by then, and its register free.
static bool is_step_towards(const Graph *graph, const Node *node, const Block *block) {
    const Block *header = node->op == IR_ADD ? graph_block_of(graph, node->args[0]) : NULL;
    return block->loop && header == block->loop->header && graph_node(graph, node->args[0])->op == IR_PHI &&
           ref_kind(node->args[1]) == REF_IMMEDIATE && graph->blocks.items[node->block]->loop == block->loop;
}

static void sink_from(Sinker *s, Block *block) {
    Graph *graph = s->graph;
    bool is_before_effect = false;
    EACH_NODE_BACKWARD(ref, graph, block) {
        const Node *node = graph_node(graph, ref);
        Block *place = block, *lowest = s->needed_in[ref_index(ref)];
        if (s->steps_left <= 0 || node->op == IR_PHI)
            return;
        if (lowest && lowest != block && can_move(s, node))
            place = is_step_towards(graph, node, lowest) ? lowest
                    : node->op != IR_LOAD                ? best_place(s, block, lowest)
                    : is_before_effect                   ? block
                                                         : place_for_load(block, lowest);
        if (place != block) {
            graph_move_before(graph, ref, graph_after_phis(graph, place));
            s->changed = true;
        }
        is_before_effect |= node->next.bits && (node_traits(node) & OP_EFFECT || node->op == IR_ASM);
        for (int i = 0; i < 3; i++)
            note_use(s, node->args[i], place);
    }
}

// Backwards, so that all the uses of a node have found their places before it does.
bool opt_sink(Graph *graph, const Program *program, Arena scratch) {
    graph_find_order(graph, scratch);
    if (graph->order.count == 1)
        return false;
    graph_find_frequencies(graph, scratch);
    Sinker s = {graph, !program->options.rounding_is_dynamic, ARENA_ARRAY(&scratch, Block *, graph->nodes.count),
                FREE_STEPS + (int64_t)STEPS_PER_NODE * graph->nodes.count, false};
    note_phi_uses(&s);
    for (uint32_t rank = graph->order.count; rank--;)
        sink_from(&s, graph->order.items[rank]);
    return s.changed;
}
