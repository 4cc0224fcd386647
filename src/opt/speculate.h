// opt/speculate.h: running a block's nodes before the branch that guards them.
#pragma once

#include "ir/graph.h"

enum { CANNOT_SPECULATE = 1000 };

// About how many instructions that wastes, or CANNOT_SPECULATE if it is more than `most` or could be noticed. It
// counts from the node `last` back to the top of its block.
uint32_t speculation_cost(const Graph *graph, Ref last, uint32_t most);
// Moves all that stands before `end` in its block.
void speculate_before(Graph *graph, Ref end, Ref place);
