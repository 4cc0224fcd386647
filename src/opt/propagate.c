// Finds the values that a loop never changes although it seems to: it takes each phi to keep its first input, and each
// edge to be dead, until it is shown otherwise (Wegman and Zadeck, 1991). Outside loops, simplify finds as much.
// There are no lists of uses, so it goes round each outermost loop until nothing changes, or gives up.
// Keeps: the blocks and edges.
#include "opt/fold.h"
#include "opt/passes.h"

enum { MOST_ROUNDS = 6, EVERY_EDGE = -1 };

typedef struct {
    Graph *graph;
    const Program *program;
    const Loop *loop;
    Ref *values;    // by node: NO_REF until it is reached; then what it always is, or itself if it varies
    int32_t *exits; // by block: 0 until it is reached; then 1 + the only successor that it takes, or EVERY_EDGE
    bool is_moving;
} Propagator;

static Ref value_of(const Propagator *p, Ref ref) {
    const Block *home = graph_block_of(p->graph, ref);
    return home && loop_contains(p->loop, home) && p->values[ref_index(ref)].bits ? p->values[ref_index(ref)] : ref;
}

static bool is_taken(const Propagator *p, Edge edge) {
    int32_t exit = p->exits[edge.block->id];
    return exit == EVERY_EDGE || exit == (int32_t)edge.twin + 1 || !loop_contains(p->loop, edge.block);
}

static Ref meet_inputs(const Propagator *p, const Block *block, Ref phi) {
    const Ref *inputs = graph_phi_inputs(p->graph, phi);
    Ref common = NO_REF;
    for (uint32_t i = 0; i < block->predecessors.count; i++) {
        if (!is_taken(p, block->predecessors.items[i]))
            continue;
        Ref input = value_of(p, inputs[i]);
        if (common.bits && !ref_equal(common, input))
            return phi;
        common = input;
    }
    const Block *home = graph_block_of(p->graph, common);
    return home && loop_contains(p->loop, home) ? phi : common;
}

static Ref evaluate(const Propagator *p, Ref ref) {
    Node node = *graph_node(p->graph, ref);
    if (!op_is_pure(node.op))
        return ref;
    for (int i = 0; i < 3; i++)
        node.args[i] = value_of(p, node.args[i]);
    Ref value = fold_constants(p->graph, p->program, node);
    return graph_is_constant(p->graph, value) ? value : ref;
}

static int32_t find_exit(const Propagator *p, const Block *block) {
    const Node *end = graph_node(p->graph, block->last);
    Ref test = value_of(p, end->args[0]);
    if ((end->op != IR_BRANCH && end->op != IR_SWITCH) || !graph_is_constant(p->graph, test))
        return EVERY_EDGE;
    return 1 + (int32_t)fold_successor(p->graph, end, graph_constant_bits(p->graph, test));
}

static void visit(Propagator *p, const Block *block) {
    bool is_reached = false;
    VEC_EACH(edge, &block->predecessors)
        is_reached |= is_taken(p, *edge);
    if (!is_reached)
        return;
    EACH_NODE(ref, p->graph, block) {
        Ref *old = &p->values[ref_index(ref)];
        if (ref_equal(*old, ref))
            continue;
        Ref value = graph_node(p->graph, ref)->op == IR_PHI ? meet_inputs(p, block, ref) : evaluate(p, ref);
        if (!ref_equal(value, *old)) {
            *old = old->bits ? ref : value;
            p->is_moving = true;
        }
    }
    int32_t exit = find_exit(p, block), *old = &p->exits[block->id];
    if (exit != *old && *old != EVERY_EDGE) {
        *old = *old ? EVERY_EDGE : exit;
        p->is_moving = true;
    }
}

// Whether it starts as a constant and comes round a loop, and is not seen to vary at a glance, as a counter is.
static bool may_be_steady(const Graph *graph, const Block *block, Ref phi) {
    const Ref *inputs = graph_phi_inputs(graph, phi);
    bool is_in_loop = false;
    for (uint32_t i = 0; i < block->predecessors.count; i++) {
        const Node *input = graph_node(graph, inputs[i]);
        bool comes_round = block_predecessor(block, i)->rank >= block->rank;
        if (comes_round ? input->op == IR_ADD || (input->block && input->op != IR_PHI && !op_is_pure(input->op))
                        : !graph_is_constant(graph, inputs[i]))
            return false;
        is_in_loop |= comes_round;
    }
    return is_in_loop;
}

static bool is_worth_trying(const Graph *graph) {
    VEC_EACH(block, &graph->order) {
        EACH_PHI(phi, graph, *block) {
            if (may_be_steady(graph, *block, phi))
                return true;
        }
    }
    return false;
}

// Of the phis at the heads of this loop and of those inside it.
static bool has_candidates(const Propagator *p) {
    for (uint32_t id = p->loop->first_inner; id <= p->loop->id; id++) {
        const Loop *loop = p->graph->loops.items[id];
        EACH_PHI(phi, p->graph, loop->header) {
            if (may_be_steady(p->graph, loop->header, phi) && !(p->values && ref_equal(p->values[ref_index(phi)], phi)))
                return true;
        }
    }
    return false;
}

static bool converges(Propagator *p) {
    for (int round = 0; round < MOST_ROUNDS && has_candidates(p); round++) {
        p->is_moving = false;
        for (uint32_t i = 0; i < p->loop->block_count; i++)
            visit(p, p->loop->blocks[i]);
        if (!p->is_moving)
            return true;
    }
    return false;
}

// The rest follows from the phis, by simplify.
static void replace_phis(const Propagator *p) {
    for (uint32_t i = 0; i < p->loop->block_count; i++) {
        EACH_PHI(phi, p->graph, p->loop->blocks[i]) {
            if (!ref_equal(value_of(p, phi), phi))
                graph_replace(p->graph, phi, value_of(p, phi));
        }
    }
}

bool opt_propagate_constants(Graph *graph, const Program *program, Arena scratch) {
    graph_find_order(graph, scratch);
    if (!is_worth_trying(graph))
        return false;
    graph_find_loops(graph, scratch);
    Propagator p = {graph, .program = program};
    VEC_EACH(loop, &graph->loops) {
        p.loop = *loop;
        if (p.loop->outer || !has_candidates(&p))
            continue;
        if (!p.values) {
            p.values = ARENA_ARRAY(&scratch, Ref, graph->nodes.count);
            p.exits = ARENA_ARRAY(&scratch, int32_t, graph->blocks.count);
        }
        if (converges(&p))
            replace_phis(&p);
    }
    return graph->has_replacements;
}
