// ir/verify.h: checks the invariants that ir/func.h states, and the types of operands.
#pragma once

#include "ir/func.h"

typedef struct {
    const char *text; // NULL: there is none
    uint32_t inst;
} IrFault;

// The first fault found.
IrFault ir_verify(const Func *func, Arena scratch);
// The same, but for dominance.
IrFault ir_verify_instructions(const Func *func);
// Where asserts are on, a fault is fatal: an internal error at the place that the instruction came from.
void ir_assert_valid(const Func *func, Arena scratch);
