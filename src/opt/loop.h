// opt/loop.h: one loop at a glance, which is where each of the loop passes starts.
//
// They only take loops of a bounded size. That keeps them linear however deep loops nest, and in a larger one, such as
// an interpreter, registers are too few for what they would gain.
#pragma once

#include "opt/passes.h"

enum { LOOP_MOST_BLOCKS = 128, LOOP_MOST_NODES = 600 };

typedef struct {
    Graph *graph;
    const Program *program;
    const Loop *loop;
    Block *header;
    Block *preheader; // the only way in, and it leads nowhere else
    Block *latch;     // the only way back; or NULL
    uint32_t entry;   // the preheader's number among the header's predecessors

    Block *before_repeat;  // the last block that each whole round passes
    Block *before_any_end; // and the last that it passes even if it leaves
    uint32_t exit_count;
    Edge exit; // the first: its block in the loop, and the number of its successor

    // loop_measure fills these in.
    uint32_t size;       // in nodes
    unsigned memory_use; // of all nodes together, as opt/alias.h has it
    bool has_call;
} LoopView;

// It needs the order. False if the function surely has no loop.
bool graph_may_loop(const Graph *graph);
// False if the loop has too many nodes.
bool loop_measure(LoopView *view);
// Whether at least that share of the rounds run the block. No edge may have changed since the view was made.
bool loop_often_runs(const LoopView *view, const Block *block, float share, Arena scratch);
// Whether it is short of registers, being large or making calls. It must be measured.
bool loop_is_crowded(const LoopView *view, Arena scratch);
// By node: whether it is used outside the innermost loop that defines it.
bool *loops_find_results(const Graph *graph, Arena *arena);

typedef enum { OF_ANY_SHAPE, INNERMOST, OF_ONE_BLOCK } LoopShape;

// For each loop of that shape that has a preheader and few enough blocks, inner ones first.
#define EACH_LOOP(view, graph, program, shape) \
    for (LoopView view = {graph, program, .loop = NULL}; loop_view_next(&view, shape);)
bool loop_view_next(LoopView *view, LoopShape shape);

#define EACH_LOOP_BLOCK(block, loop)                        \
    for (Block *const *block##_at = (loop)->blocks, *block; \
         block##_at < (loop)->blocks + (loop)->block_count && (block = *block##_at); block##_at++)

static inline bool loop_is_innermost(const Loop *loop) {
    return loop->first_inner == loop->id;
}

static inline bool loop_defines(const LoopView *view, Ref ref) {
    const Block *block = graph_block_of(view->graph, graph_resolve(view->graph, ref));
    return block && loop_contains(view->loop, block);
}

// What a phi of the header is in the first round.
static inline Ref loop_start_of(const LoopView *view, Ref phi) {
    return graph_resolve(view->graph, graph_phi_inputs(view->graph, phi)[view->entry]);
}

// What it is in the next one; NO_REF if the ways back disagree.
Ref loop_next_of(const LoopView *view, Ref phi);

// Leads an edge (a block, and the number of its successor) to a twin of that successor: one that has the same phis.
void loop_lead_to_twin(Graph *graph, Edge edge, Block *twin, Arena scratch);
// The same for all edges that enter the loop.
void loop_enter_through(Graph *graph, const Loop *loop, Block *twin, Arena scratch);
// Puts a block on an edge that leaves a loop. The loops may be used a while longer, though `known` no longer says so.
Block *loop_split_exit(Graph *graph, Block *from, uint32_t successor);
