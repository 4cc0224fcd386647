// Removes counting that nothing needs. A counter that only the test reads gives the test to another, and a loop that
// does nothing but count gives way to its counters' last values.
// Needs: preheaders, and no dead code.
#include "opt/induction.h"

typedef struct {
    Graph *graph;
    Arena *arena;
    uint32_t *uses;       // found when first needed
    VEC(Edge) last_edges; // of latches that now always leave
} Counting;

// ---- Empty loops

static bool only_computes(const LoopView *view) {
    EACH_LOOP_BLOCK(block, view->loop) {
        EACH_NODE(ref, view->graph, block) {
            const Node *node = graph_node(view->graph, ref);
            if (node->op == IR_ASM || (node_traits(node) & OP_EFFECT && node->op != IR_BRANCH && node->op != IR_JUMP))
                return false;
        }
    }
    return true;
}

// The loop runs once, as its last round.
static void skip_to_last_round(Counting *c, const Induction *induction) {
    const LoopView *view = induction->view;
    Ref place = view->preheader->last, trips = induction_emit_trips(induction);
    Ref rounds = emit_binary(view, place, IR_SUB, IR_I64, trips, ref_immediate(1));
    for (const Counter *counter = induction->counters; counter < induction->counters + induction->count; counter++) {
        Ref last = induction_emit_after(view, place, counter, rounds);
        graph_phi_inputs(c->graph, counter->phi)[view->entry] = last;
    }
    VEC_PUSH(c->arena, &c->last_edges, view->exit);
}

static bool remove_if_empty(Counting *c, const Induction *induction) {
    const LoopView *view = induction->view;
    int phi_count = 0;
    EACH_PHI(phi, c->graph, view->header)
        phi_count++;
    if (view->loop->block_count > 1 || phi_count != induction->count || !induction->test.ends || !only_computes(view))
        return false;
    skip_to_last_round(c, induction);
    return true;
}

// ---- Tests

static bool only_counts(Counting *c, const LoopTest *test) {
    const Counter *counter = test->counter;
    const Node *next = graph_node(c->graph, counter->next);
    if (!c->uses)
        c->uses = graph_count_uses(c->graph, c->arena);
    return ref_equal(next->args[0], counter->phi) &&
           c->uses[ref_index(counter->phi)] + c->uses[ref_index(counter->next)] == 3;
}

// It must not come to its last value twice, and one that is not narrower than a pointer cannot.
static const Counter *other_counter(const Induction *induction) {
    for (const Counter *counter = induction->counters; counter < induction->counters + induction->count; counter++)
        if (counter != induction->test.counter && counter->type == IR_I64 && !counter->stride.bits)
            return counter;
    return NULL;
}

static bool replace_test(Counting *c, const Induction *induction) {
    const LoopView *view = induction->view;
    const LoopTest *test = &induction->test;
    const Counter *other = other_counter(induction);
    bool is_bounded = test->counter->type == IR_I32 || (view->exit_count == 1 && !view->has_call);
    if (!other || !is_bounded || !(test->is_guarded || test->condition == COND_NE) || !only_counts(c, test))
        return false;
    Ref end = induction_emit_after(view, view->preheader->last, other, induction_emit_trips(induction));
    Condition condition = block_successor(view->latch, 0) == view->header ? COND_NE : COND_EQ;
    Ref compare = emit_compare(view, view->latch->last, condition, IR_I64, other->next, end);
    graph_node(c->graph, view->latch->last)->args[0] = compare;
    return true;
}

bool opt_remove_counting(Graph *graph, const Program *program, Arena scratch) {
    graph_find_loops(graph, scratch);
    Counting c = {graph, .arena = &scratch};
    bool changed = false;
    EACH_LOOP(view, graph, program, INNERMOST) {
        Induction induction;
        if (induction_find(&view, &induction) && induction_is_counted(&induction) && loop_measure(&view))
            changed |=
                remove_if_empty(&c, &induction) || (program->options.level != OPT_SIZE && replace_test(&c, &induction));
    }
    VEC_EACH(edge, &c.last_edges)
        graph_keep_only_edge(graph, edge->block, edge->twin);
    return changed;
}
