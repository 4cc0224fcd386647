// Guesses how often each block runs.
#include "ir/flow.h"

enum { TRIPS = 8, DEEPEST_WEIGHED_LOOP = 6 };

float graph_edge_probability(const Graph *graph, const Block *block, uint32_t successor) {
    float total = 0;
    (void)graph;
    if (block->successors.count > 2)
        return 1.0F / (float)block->successors.count;
    VEC_EACH(edge, &block->successors)
        total += edge->block->frequency;
    return block_successor(block, successor)->frequency / total;
}

void graph_find_frequencies(Graph *graph, Arena scratch) {
    graph_find_loops(graph, scratch);
    VEC_EACH(block, &graph->order) {
        (*block)->frequency = 1;
        for (uint32_t depth = MIN(block_loop_depth(*block), DEEPEST_WEIGHED_LOOP); depth; depth--)
            (*block)->frequency *= TRIPS;
    }
    graph->known |= KNOWS_FREQUENCIES;
}
