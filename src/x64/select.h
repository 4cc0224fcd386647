// x64/select.h: one function's IR to instructions, in one pass.
//
// The caller decides where the slots live. Values get their registers here, as they are met.
#pragma once

#include "ir/func.h"
#include "x64/encode.h"

// Offsets into the frame must fit a displacement, with room for what is added to them.
enum { X64_LARGEST_FRAME = 1 << 30, X64_STACK_ALIGNMENT = 16 };

// The registers that are kept for variables, if any wants them.
typedef struct {
    RegisterSet integers, floats;
    RegisterSet need_saving; // those of them that cost a push and a pop, and the only ones that survive a call
} VariableRegisters;

VariableRegisters x64_variable_registers(const Func *func);

typedef struct {
    // For each slot, its register or its x64_frame_address. One that needs more than X64_STACK_ALIGNMENT is given
    // that many bytes more, and the prologue finds its place among them.
    Operand *slots;
    // For each slot, the register or memory that can stand for its value; an immediate if it has to be loaded.
    Operand *values;
    bool has_overaligned_slots;
    RegisterSet variables;
    uint64_t size; // from the frame pointer down; x64_saved_size comes first
} FramePlan;

static inline uint64_t x64_saved_size(RegisterSet variables) {
    uint64_t size = 0;
    for (RegisterSet saved = variables & CALLEE_SAVED_REGISTERS; saved; saved &= saved - 1)
        size += 8;
    return size;
}

// Of what starts `depth` bytes below the frame pointer.
static inline Operand x64_frame_address(uint64_t depth) {
    return operand_make(OPERAND_ADDRESS, RBP, (int32_t)-depth);
}

// Enough to describe a function to an unwinder.
typedef struct {
    uint32_t size; // of the instructions; jump tables follow them
    RegisterSet saved;
} CodeShape;

typedef struct Selector Selector;

Selector *x64_selector_new(Pool *pool);
Encoder *x64_selector_code(Selector *selector);
// Leaves the function in the encoder, whose first labels are the function's own.
CodeShape x64_select(Selector *selector, const Func *func, const FramePlan *plan);
