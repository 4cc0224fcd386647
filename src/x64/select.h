// x64/select.h: one function's IR to instructions, in one pass.
//
// The caller decides where the slots live. Values get their registers here, as they are met.
#pragma once

#include "ir/func.h"
#include "obj/dwarf_info.h"
#include "x64/encode.h"
#include "x64/features.h"

// Offsets into the frame must fit a displacement, with room for what is added to them.
enum { X64_LARGEST_FRAME = 1 << 30, X64_STACK_ALIGNMENT = 16, X64_PAGE_SIZE = 4096 };

// A bit for each type that no register can hold.
static inline uint32_t x64_memory_types(FeatureSet features) {
    return 1U << IR_I128 | 1U << IR_F80 | (unsigned)!features_have(features, FEATURE_AVX) << IR_V256 |
           (unsigned)!features_have(features, FEATURE_AVX512F) << IR_V512;
}

// The registers that are kept for variables, if any wants them.
typedef struct {
    RegisterSet integers, floats;
    RegisterSet need_saving; // those of them that cost a push and a pop, and the only ones that survive a call
} VariableRegisters;

VariableRegisters x64_variable_registers(const Func *func);
// Those that inline assembly needs, if variables could otherwise have had `for_variables`.
RegisterSet x64_registers_for_asm(const Func *func, RegisterSet for_variables);

// Our own loads and stores need no alignment, so only an address that escapes does.
static inline bool x64_slot_is_overaligned(const Slot *slot) {
    return slot->alignment > X64_STACK_ALIGNMENT && slot->accesses & SLOT_ESCAPES;
}

typedef struct {
    // For each slot, its register or its x64_frame_address. One that is overaligned is given as many more bytes
    // as its alignment, and the prologue finds its place among them.
    Operand *slots;
    // For each slot, the register or memory that can stand for its value; an immediate if it has to be loaded.
    Operand *values;
    bool has_overaligned_slots;
    uint64_t canary_depth;          // 0: it has none
    RegisterSet variables, for_asm; // the second are temporaries, even those that have to be saved
    uint64_t size;                  // from the frame pointer down; x64_saved_size comes first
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
    bool is_naked;   // it has no frame
    bool is_marked;  // it starts with ENDBR64
    bool is_planned; // then these say it all; else the rules follow from the fields above
    uint32_t rule_count;
    const struct UnwindRule *rules;
    SymbolId exception_table; // if any of its calls has a landing pad
} CodeShape;

// A call that has a landing pad.
typedef struct {
    uint32_t end; // its return address, as an offset in the function
    Label pad;
} CallSite;

typedef VEC(CallSite) CallSites;

typedef struct Selector Selector;

Selector *x64_selector_new(Pool *pool);
Encoder *x64_selector_code(Selector *selector);
// Has it note from now on where the code of each instruction starts.
void x64_track_offsets(Selector *selector);
// Leaves the function in the encoder, whose first labels are the function's own.
CodeShape x64_select(Selector *selector, const Func *func, const FramePlan *plan);
// Of the function that was selected last, in the order of its code.
const CallSites *x64_call_sites(const Selector *selector);
// Likewise: where the code of each instruction starts, and after those where the epilogue does.
const uint32_t *x64_instruction_offsets(const Selector *selector);
// Likewise, while the plan lasts: where a slot or a block parameter is.
DwarfHome x64_home(const Selector *selector, Ref address);

// The size in bytes of the widest vectors that LANES takes with these features; or 0.
unsigned x64_lanes_size(uint64_t features);
