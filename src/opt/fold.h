// opt/fold.h: what an operation comes to, for the passes that make new ones.
//
// The operations that fold are the pure ones: those whose value depends on their arguments alone.
#pragma once

#include "opt/program.h"

static inline bool op_is_pure(IrOp op) {
    return ir_op_info(op).traits & (OP_INTEGER | OP_FLOAT) || op == IR_COMPARE || op == IR_NARROW || op == IR_SELECT ||
           op == IR_PAIR || op == IR_BITCAST || op == IR_THREAD_LOCAL;
}

// The value of a pure node whose arguments are constants. NO_REF if they are not, or if it must wait for run time: it
// may trap, it overflows or is invalid as a float, or it depends on a rounding mode that may change.
Ref fold_constants(Graph *graph, const Program *program, Node node);

// Puts a pure node before `place`, in its simplest form, and gives its value. That may be a constant, or an older node.
Ref fold_insert(Graph *graph, const Program *program, Ref place, Node node);

// The successor that a BRANCH or a SWITCH takes for this value, as graph_constant_bits gives it.
uint32_t fold_successor(const Graph *graph, const Node *end, uint64_t value);
