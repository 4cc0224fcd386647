// opt/switches.h: changes to a block that ends in a SWITCH.
#pragma once

#include "ir/graph.h"

static inline Switch switch_of(const Graph *graph, const Node *node) {
    return graph->switches.items[ref_index(node->args[1])];
}

// Sends the cases of each successor to its stand-in, which must stand for itself, and drops the edges that are left
// with none. Neighbouring cases that then agree become one. It says whether anything changed.
bool switch_merge_edges(Graph *graph, Block *block, const uint32_t *stand_ins, Arena scratch);

// Tests the cases one by one. The new blocks get the rank of this one.
void switch_to_branches(Graph *graph, Block *block);
