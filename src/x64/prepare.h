// x64/prepare.h: fits a graph to the machine, and tells the allocator what each node asks of the registers.
//
// A folded node has no home. It stands in a run right before the node that it is part of, and the selector makes as
// few instructions of the run and that node as it can. For a call or an ASM, the run stands before the group.
#pragma once

#include "ir/graph.h"
#include "x64/operand.h"

// Needs a settled graph and its frequencies, and keeps the blocks and edges. Gives, by node, whether it is folded.
// Afterwards (FuncHeader.is_prepared) an I64 may stand for its low half where an I32 is expected, and an I32
// whose upper half is clear for an I64. So a home in memory must keep all 64 bits of either.
// A MOVE of a constant or a symbol is an offer to keep it in a register: its argument can take its place anywhere.
bool *x64_prepare(Graph *graph, Arena *arena, Arena scratch);

// What selecting the node may overwrite, besides its result and scratch registers. Its own operands may be there, if
// they die. It is CALLER_SAVED_REGISTERS exactly if the node calls a function, and empty for any that is folded.
// The clobbers of an ASM's whole group are given for the ASM.
RegisterSet x64_clobbers(const Graph *graph, const Node *node);

// Following these saves moves. Calls, parameters and returns have none here.
typedef struct {
    RegisterSet arguments[3], result; // each is best in one of these; empty: anywhere
    Ref shares[2];                    // the result is best where one of these is, unless it is NO_REF or has no home
} RegisterHints;

RegisterHints x64_register_hints(const Graph *graph, const Node *node);
