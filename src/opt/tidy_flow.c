// Clears away the control flow that decides nothing: ways that are never taken, choices between equal ways, blocks that
// only jump, and jumps to blocks that nothing else leads to. It copies no code.
#include "opt/fold.h"
#include "opt/passes.h"
#include "opt/switches.h"

enum {
    MOST_CASES_AS_BRANCHES = 3,
    MOST_REPEATED_INPUTS = 16, // that bypassing a block may add to the phis after it
};

typedef struct {
    Graph *graph;
    Arena arena;
    uint32_t *first_edges; // by block: right only if that successor of the switch in hand is the block
    uint32_t block_count;  // of those
    bool changed;
} Tidier;

// ---- Ways that are never taken

static void end_after(Tidier *t, Ref last) {
    Graph *graph = t->graph;
    Block *block = graph_block_of(graph, last);
    const Node *node = graph_node(graph, last);
    if (graph_node(graph, node->next)->op == IR_UNREACHABLE)
        return;
    graph_split_block(graph, node->next);
    graph_append(graph, block, (Node){IR_UNREACHABLE, .loc = node->loc});
    t->changed = true;
}

static void cut_after_final_calls(Tidier *t) {
    const Graph *graph = t->graph;
    for (uint32_t index = 1, count = graph->nodes.count; index < count; index++) {
        const Node *node = &graph->nodes.items[index];
        if (UNLIKELY(node->op == IR_CALL && node_hint(node) & HINT_NEVER_RETURNS))
            end_after(t, graph_group_last(graph, ref_make(REF_INST, index)));
    }
}

static bool is_never_reached(const Graph *graph, const Block *block) {
    return !block->successors.count && graph_node(graph, graph_after_phis(graph, block))->op == IR_UNREACHABLE;
}

// A switch keeps such edges: to know that no other value comes is worth a check of the range.
static void drop_dead_ways(Tidier *t, Block *block) {
    Graph *graph = t->graph;
    Node *end = graph_node(graph, block->last);
    if (end->op == IR_BRANCH || end->op == IR_SWITCH) {
        uint32_t way;
        if (graph_is_constant(graph, end->args[0])) {
            way = fold_successor(graph, end, graph_constant_bits(graph, end->args[0]));
        } else if (end->op == IR_BRANCH && is_never_reached(graph, block_successor(block, 0))) {
            way = 1;
        } else if (end->op == IR_BRANCH && is_never_reached(graph, block_successor(block, 1))) {
            way = 0;
        } else {
            return;
        }
        graph_keep_only_edge(graph, block, way);
        t->changed = true;
    }
    if (end->op == IR_JUMP && is_never_reached(graph, block_successor(block, 0))) {
        graph_remove_successors(graph, block);
        end->op = IR_UNREACHABLE;
        t->changed = true;
    }
}

// ---- Choices between equal ways

static void merge_equal_cases(Tidier *t, Block *block) {
    if (!t->first_edges) {
        t->block_count = t->graph->blocks.count;
        t->first_edges = ARENA_ARRAY(&t->arena, uint32_t, t->block_count);
    }
    Arena scratch = t->arena;
    const Edge *edges = block->successors.items;
    uint32_t *stand_ins = ARENA_ARRAY_UNSET(&scratch, uint32_t, block->successors.count);
    bool has_equals = false;
    for (uint32_t i = 0; i < block->successors.count; i++) {
        assert(edges[i].block->id < t->block_count);
        uint32_t *first = &t->first_edges[edges[i].block->id];
        if (*first >= i || edges[*first].block != edges[i].block)
            *first = i;
        stand_ins[i] = *first != i && graph_edges_agree(t->graph, edges[*first], edges[i]) ? *first : i;
        has_equals |= stand_ins[i] != i;
    }
    if (has_equals || switch_of(t->graph, graph_node(t->graph, block->last)).case_count >= block->successors.count)
        t->changed |= switch_merge_edges(t->graph, block, stand_ins, scratch);
}

static void simplify_choice(Tidier *t, Block *block) {
    Graph *graph = t->graph;
    const Node *end = graph_node(graph, block->last);
    if (end->op == IR_BRANCH && graph_edges_agree(graph, block->successors.items[0], block->successors.items[1])) {
        graph_keep_only_edge(graph, block, 0);
        t->changed = true;
    } else if (end->op == IR_SWITCH) {
        merge_equal_cases(t, block);
        // Three cases with one target are better tested as bits.
        uint32_t count = switch_of(graph, end).case_count;
        if (count < MOST_CASES_AS_BRANCHES || (count == MOST_CASES_AS_BRANCHES && block->successors.count > 2)) {
            switch_to_branches(graph, block);
            t->changed = true;
        }
    }
}

// ---- Blocks that only jump

static bool has_other_way_in(const Block *target, const Block *block) {
    VEC_EACH(edge, &target->predecessors)
        if (edge->block != block && edge->block->rank < target->rank)
            return true;
    return false;
}

static bool should_bypass(const Graph *graph, const Block *block) {
    Edge out = block->successors.items[0];
    if (block == graph->entry || block->symbol.index || out.block == block ||
        !ref_equal(graph_after_phis(graph, block), block->last))
        return false;
    // Unless it dominates the target, its phis are only used by those of the target. A loop keeps its one way round.
    if (!ref_equal(block->first, block->last) &&
        (out.block->rank <= block->rank || !has_other_way_in(out.block, block)))
        return false;
    if (block->predecessors.count == 1)
        return true;
    uint32_t repeated = 0;
    EACH_PHI(phi, graph, out.block) {
        Ref input = graph_phi_inputs(graph, phi)[out.twin];
        if (!ref_is_node(input) || out.block->rank <= block->rank)
            return false; // each edge would need a move of its own
        repeated += graph_block_of(graph, input) != block ? block->predecessors.count - 1 : 0;
    }
    return repeated <= MOST_REPEATED_INPUTS;
}

static void bypass(Graph *graph, Block *block) {
    Block *target = block_successor(block, 0);
    while (block->predecessors.count) {
        uint32_t last = block->predecessors.count - 1; // the inputs of this edge stay readable when it is gone
        Edge in = block->predecessors.items[last];
        uint32_t number = graph_redirect_edge(graph, in.block, in.twin, target);
        EACH_PHI(phi, graph, target) {
            Ref *inputs = graph_phi_inputs(graph, phi), input = inputs[block->successors.items[0].twin];
            inputs[number] = graph_block_of(graph, input) == block ? graph_phi_inputs(graph, input)[last] : input;
        }
    }
    graph_remove_successors(graph, block);
}

// ---- Blocks that only one edge leads to

static void merge_successors(Tidier *t, Block *block) {
    Graph *graph = t->graph;
    if (block->predecessors.count == 1) {
        EACH_PHI(phi, graph, block) {
            graph_replace(graph, phi, graph_phi_inputs(graph, phi)[0]);
            t->changed = true;
        }
    }
    while (block->successors.count == 1 && graph_node(graph, block->last)->op == IR_JUMP &&
           block_successor(block, 0)->predecessors.count == 1) {
        graph_absorb_successor(graph, block);
        t->changed = true;
    }
}

bool opt_tidy_flow(Graph *graph, const Program *program, Arena scratch) {
    (void)program;
    Tidier t = {graph, .arena = scratch};
    graph_find_order(graph, scratch);
    cut_after_final_calls(&t);
    for (uint32_t rank = graph->order.count; rank--;)
        drop_dead_ways(&t, graph->order.items[rank]);
    graph_find_order(graph, scratch);

    // Backwards, so that an edge is moved once, straight to the end of a chain.
    for (uint32_t rank = graph->order.count; rank--;) {
        Block *block = graph->order.items[rank];
        simplify_choice(&t, block);
        if (graph_node(graph, block->last)->op == IR_JUMP && should_bypass(graph, block)) {
            bypass(graph, block);
            t.changed = true;
        }
    }
    VEC_EACH(block, &graph->order)
        if (!(*block)->is_removed)
            merge_successors(&t, *block);
    return t.changed;
}
