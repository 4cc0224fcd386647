// x64/plan.h: a function whose values a global allocator has given homes. The selector only has to follow it.
//
// It bends the rules of ir/func.h: blocks come in any order, every block has a LABEL, and a PHI either names a value
// (with no argument) or is one of several copies that are made at once. Only the instructions in steps are selected.
#pragma once

#include "x64/select.h"

// These hold no value from one step to the next.
#define X64_SCRATCH_REGISTERS (REGISTER_BIT(R11) | REGISTER_BIT(REGISTER_COUNT - 1))
// With RBP, where it is not the frame pointer.
#define X64_PRESERVED_REGISTERS (CALLEE_SAVED_REGISTERS | REGISTER_BIT(RBP))

#define NO_HOME immediate(0)

typedef enum {
    STEP_GROUP,  // instructions with no home, whose values are only used here, and then one other or a group
    STEP_COPIES, // PHIs
    STEP_LABEL,
    STEP_ENTER, // the prologue
    STEP_LEAVE, // the epilogue, on the way to a block that needs no frame
} StepKind;

typedef struct {
    uint32_t first, last;  // instructions
    RegisterSet live;      // those whose values outlast it; any that it clobbers are saved and restored
    RegisterSet clobbered; // all caller-saved ones, for a call
    uint32_t gap;          // the last that the allocator numbered before it
    uint8_t kind;
    bool ends_block;
    bool is_framed, is_aligned; // of a label
    bool is_hot;                // of a return: it is worth an epilogue of its own
} Step;

typedef struct Plan {
    Func func;
    const Operand *homes; // by instruction
    const Step *steps;
    uint32_t step_count;
    // With no frame pointer, its addresses are based on RSP and its size is that of what lies below the cells.
    FramePlan frame;
    bool has_frame_pointer;
    bool makes_calls;
    bool is_wrapped; // some blocks run with no frame; else the prologue comes first, and no step enters or leaves
    const struct Whereabouts *whereabouts; // if its graph had a trail
} Plan;

// As x64_select.
CodeShape x64_select_planned(Selector *selector, const Plan *plan);

// ---- With x64_track_offsets, of the function that was selected last

// From this offset on, the values of these registers are in their cells.
typedef struct {
    uint32_t from;
    RegisterSet registers;
} Parking;

typedef struct {
    VEC(Parking) changes; // the first is at 0
    RegisterSet ever;
    const Operand *cells; // by register
} Parkings;

// Offsets in the code. Other returns may jump to it.
typedef struct {
    uint32_t start, end;
    bool is_shared;
} Epilogue;

Epilogue x64_first_epilogue(const Selector *selector);
const Parkings *x64_parkings(const Selector *selector);
// The offset after a CALL, by its number among those.
uint32_t x64_call_end(const Selector *selector, uint32_t number);
// `home` is a register, memory in the frame, or the address of that.
DwarfHome x64_planned_home(const Selector *selector, const Plan *plan, Operand home);
DwarfHome x64_planned_slot(const Selector *selector, const Plan *plan, uint32_t slot);

static inline RegisterSet register_of_home(Operand home) {
    return is_register(home) ? REGISTER_BIT(operand_register(home)) : 0;
}
