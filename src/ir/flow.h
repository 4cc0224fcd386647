// ir/flow.h: the shape of a graph's control flow. Each analysis runs those above it, and is free if it still holds.
#pragma once

#include "ir/graph.h"

// Fills in `order` and `rank`, and removes the blocks that cannot be reached.
void graph_find_order(Graph *graph, Arena scratch);
void graph_find_dominators(Graph *graph, Arena scratch);
void graph_find_loops(Graph *graph, Arena scratch);
// A guess, from the hints and from the shape of the code.
void graph_find_frequencies(Graph *graph, Arena scratch);
// Of all runs of the block, the share that leaves by this edge. It needs the frequencies.
float graph_edge_probability(const Graph *graph, const Block *block, uint32_t successor);

// Each block dominates itself.
static inline bool block_dominates(const Block *above, const Block *below) {
    return below->tree_first - above->tree_first < above->tree_size;
}

Block *block_common_dominator(Block *a, const Block *b);

typedef struct BlockList BlockList;
struct BlockList {
    Block *block;
    BlockList *next;
};

static inline void block_list_prepend(Arena *arena, BlockList **list, Block *block) {
    BlockList *item = ARENA_ARRAY_UNSET(arena, BlockList, 1);
    *item = (BlockList){block, *list};
    *list = item;
}

// By id: the blocks where a block's dominance ends. It needs the dominators, and is not whole if the steps run out.
BlockList **graph_find_frontiers(const Graph *graph, int64_t *steps_left, Arena *arena);

static inline bool loop_contains(const Loop *loop, const Block *block) {
    return block->loop && block->loop->id >= loop->first_inner && block->loop->id <= loop->id;
}
