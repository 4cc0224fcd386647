// opt/fold/numbers.h: the values that are at hand, during a walk of the dominator tree in preorder.
//
// It is a hash table that may forget, so it never grows and no search is long.
#pragma once

#include "ir/flow.h"

typedef struct {
    Graph *graph;
    const Block *block; // where the walk is
    Ref *entries;
    uint32_t mask;
    Ref phis[32]; // by their inputs
} Numbers;

Numbers numbers_new(Graph *graph, Arena *arena);

// The entry that holds an equal pure node, which dominates the walk and now has only the hints of both.
// If there is none, the entry is NO_REF, and the caller fills it in.
Ref *numbers_find(Numbers *numbers, const Node *node);

// Another phi of the block in hand that has the same inputs; or NO_REF.
Ref numbers_find_phi(Numbers *numbers, Ref phi);

// Takes a CALL or an ASM. If it is pure and an equal one is at hand, replaces its group, and says so.
bool numbers_merge_group(Numbers *numbers, Ref ref);
