// Replaces a short loop whose trips are known by that many copies of itself. Its indexes are then constants, so what it
// reads from tables folds, and small arrays can be split.
// Needs: preheaders.
#include "ir/repair.h"
#include "opt/vector.h"

typedef struct {
    uint32_t trips, size; // the second is of all copies together
} Limits;

static const Limits limits[OPT_MOST + 1] = {
    [OPT_BASIC] = {2, 16}, [OPT_SIZE] = {2, 8}, [OPT_SPEED] = {8, 96}, [OPT_MOST] = {16, 256}};

enum { COUNTING_SIZE = 4, CALL_SIZE = 12, BLOCK_SIZE = 3 };

typedef struct {
    Graph *graph;
    Arena *arena;
    GraphCopy copy;
    Repair repair;
    bool *is_result;
} Unroller;

// Of one copy, without the counting and the arithmetic on the counter that will fold.
static uint32_t remaining_size(const Induction *induction) {
    const LoopView *view = induction->view;
    uint32_t size = view->size + (view->loop->block_count - 1) * BLOCK_SIZE;
    EACH_LOOP_BLOCK(block, view->loop) {
        EACH_NODE(ref, view->graph, block) {
            const Node *node = graph_node(view->graph, ref);
            size += node->op == IR_CALL || node->op == IR_ASM ? CALL_SIZE : 0;
            size -= node->op == IR_PHI || node->op == IR_SIGN_EXTEND || node->op == IR_INDEX;
        }
    }
    return size > COUNTING_SIZE ? size - COUNTING_SIZE : 1;
}

static bool has_label(const Loop *loop) {
    EACH_LOOP_BLOCK(block, loop)
        if (block->symbol.index)
            return true;
    return false;
}

static void note_results(Unroller *u, const Loop *loop) {
    EACH_LOOP_BLOCK(block, loop)
        EACH_NODE(ref, u->graph, block)
            if (u->is_result[ref_index(ref)])
                repair_add(&u->repair, ref, u->copy.blocks[block->id], graph_copied(&u->copy, ref));
}

// The loop itself is left for no one to reach.
static void unroll(Unroller *u, const LoopView *view, uint32_t trips) {
    if (!u->is_result) {
        u->is_result = loops_find_results(u->graph, u->arena);
        u->copy = graph_begin_copy(u->graph, u->graph, 0, u->arena);
    }
    uint32_t back = block_successor(view->latch, 1) == view->header;
    Block *previous = view->preheader;
    while (trips--) {
        graph_copy_blocks(&u->copy, view->loop->blocks, view->loop->block_count);
        loop_lead_to_twin(u->graph, (Edge){previous, 0}, u->copy.blocks[view->header->id], *u->arena);
        previous = u->copy.blocks[view->latch->id];
        graph_keep_only_edge(u->graph, previous, trips ? back : !back);
        note_results(u, view->loop);
        graph_forget_copies(&u->copy, view->loop->blocks, view->loop->block_count);
    }
}

bool opt_unroll_loops(Graph *graph, const Program *program, Arena scratch) {
    graph_find_loops(graph, scratch);
    Limits limit = limits[program->options.level];
    Unroller u = {graph, &scratch, .repair = repair_begin(graph, &scratch)};
    VEC(struct Choice {
        LoopView view;
        uint32_t trips;
    })
    choices = {0};
    VectorSurvey survey = {.arena = &scratch};
    EACH_LOOP(view, graph, program, INNERMOST) {
        Induction induction;
        if (!induction_find(&view, &induction))
            continue;
        uint64_t trips = induction_constant_trips(&induction);
        if (trips && trips <= limit.trips && loop_measure(&view) &&
            (trips == 1 || trips * remaining_size(&induction) <= limit.size) && !has_label(view.loop) &&
            !vector_beats_unrolling(&view, trips, &survey))
            VEC_PUSH(&scratch, &choices, (struct Choice){view, (uint32_t)trips});
    }
    if (choices.count && !repair_is_affordable(graph, scratch))
        return false;
    VEC_EACH(choice, &choices)
        unroll(&u, &choice->view, choice->trips);
    if (choices.count)
        repair_finish(&u.repair, scratch);
    return choices.count;
}
