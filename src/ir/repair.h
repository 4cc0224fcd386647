// ir/repair.h: puts a graph back into SSA form after blocks were copied, so that some values have several definitions.
//
// Copy the blocks, set all edges and fill in all phis' inputs as if the originals were still valid everywhere. Name
// each copy here, and finish. Each use of an original then gets the definition that reaches it, through new phis where
// they are needed. One repair serves any number of copies, and takes one sweep over the graph.
//
// Uses of copies are left alone, so what is copied must not itself be a copy from the same repair. Keep the phis of a
// copied block, even with one input: they tell a value on the way in from the same value on the way out.
#pragma once

#include "ir/graph.h"

typedef struct {
    Ref original, value;
    Block *block;
} Redefinition;

typedef struct {
    Graph *graph;
    Arena *arena;
    VEC(Redefinition) redefinitions;
} Repair;

// Ask before copying. A repair cannot give up, and cycles that are nested very deeply would make it quadratic.
bool repair_is_affordable(Graph *graph, Arena scratch);

static inline Repair repair_begin(Graph *graph, Arena *arena) {
    return (Repair){graph, arena, {0}};
}

// From the end of `block` on, `value` stands for `original`, which is in another block. It must be no original itself.
void repair_add(Repair *repair, Ref original, Block *block, Ref value);
// The same for all that graph_copy_blocks has just made of these blocks.
void repair_add_copies(Repair *repair, const GraphCopy *copy, Block *const *blocks, uint32_t count);
// It settles the graph, removes the blocks that cannot be reached, and finds the dominators.
void repair_finish(Repair *repair, Arena scratch);
