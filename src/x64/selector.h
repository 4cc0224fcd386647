// x64/selector.h: where each value is, for the files that select instructions.
//
// Registers that hold no variable are temporaries. A value stays in its temporary until its last use, or until it is
// spilled to a cell of the frame, where it then stays for good. These invariants keep that right in one pass:
//   - No value is in a temporary at a label, a jump or a call, so every path agrees on where each value is.
//   - A value that was loaded from a variable is the variable itself, unless an assignment comes before its last use.
//   - A load or an address whose only user is the next instruction may be left for it, as an operand.
//   - An I128 or an F80 is always in memory, unless it is an immediate. So is a vector that no register can hold.
//   - The upper half of a register that holds an I32 is unspecified.
// To select an instruction: `claim` any fixed registers, `use` the operands, take scratch registers, then `define`.
#pragma once

#include "x64/abi.h"
#include "x64/plan.h"
#include "x64/unwind.h"

typedef struct {
    Operand at;
    RegisterSet temporary; // empty, or the one that it owns
    uint32_t last_use;
} Value;

typedef struct {
    uint32_t label;
    const SwitchCase *first, *last;
    uint64_t low, high; // of its entries
    uint32_t otherwise;
} JumpTable;

typedef struct {
    uint64_t bits;
    uint32_t label;
} PooledConstant;

typedef struct {
    Operand to, from;
    IrType type;
} Move;

// What only a planned function needs (planned.c and planned_frame.c).
typedef struct {
    const Operand *homes;
    const Step *step;
    RegisterSet usable; // the caller-saved ones, and in a frame those that it has saved
    RegisterSet read;   // by this step
    RegisterSet parked; // their values are only in their cells
    RegisterSet stored; // their values are in their cells, and perhaps in them too
    RegisterSet has_cells;
    Operand cells[REGISTER_COUNT];
    Width widest_vector;
    VEC(Move) moves;

    int32_t frame_size; // below the saved registers
    bool is_wrapped, is_framed, has_epilogue;
    bool needs_frame_first; // so it cannot be wrapped after all
    VEC(UnwindRule) rules;
    int32_t noted_depth; // of the stack pointer, as the rules have it; 0: they go by the frame pointer
    bool noted_pushes;
    Parkings parkings;       // if offsets are tracked
    Epilogue epilogue;       // the first
    VEC(uint32_t) call_ends; // likewise
} Planned;

struct Selector {
    Encoder code;
    const Func *func;
    const Inst *insts;
    const LastUse *last_uses;
    Operand *slots;
    const Operand *slot_values;
    VEC(Value) values; // by instruction
    uint32_t now;      // the instruction being selected

    uint32_t memory_types; // a bit for each type that lives in memory
    bool uses_vex;         // beside wide vectors, the older encodings of SSE would stall

    RegisterSet variables, temporaries;
    RegisterSet busy;   // temporaries that hold a value with a use still to come
    RegisterSet locked; // registers that this instruction reads or has taken
    RegisterSet held;   // those of an operand that is left for the next instruction
    uint32_t owners[REGISTER_COUNT];

    // Depths below the frame pointer. The cells between floor and top are free after `cells_needed_until`.
    uint64_t cell_floor, cell_top, frame_size;
    uint32_t cells_needed_until;
    uint32_t frame_size_field; // the end of the prologue's immediate
    bool probes_frame;
    RegisterSet saved;

    AbiCursor parameters;
    Operand saved_arguments; // of a variadic function
    Operand saved_for_microsoft;
    uint32_t last_call_end;
    CallSites call_sites;
    Operand canary; // memory, if it has one
    VEC(JumpTable) jump_tables;
    VEC(PooledConstant) constants;
    uint32_t flags_owner; // the last instruction whose flags a COMPARE may reuse
    bool needs_flags;     // so x64_move must keep them
    uint32_t asm_count;   // in all functions so far
    Bytes text;           // the template that is being substituted

    bool tracks_offsets;
    VEC(uint32_t) offsets; // by instruction

    const Plan *plan; // NULL on the quick path
    Planned planned;
};

// The return address and the saved frame pointer lie between the frame pointer and the parameters.
enum { STACK_PARAMETERS_OFFSET = 16 };

// Wide multiplications and divisions work in these.
#define ACCUMULATOR_PAIR (REGISTER_BIT(RAX) | REGISTER_BIT(RDX))

// No label of the IR has this index.
enum { EPILOGUE_LABEL = 0 };

// Better code that takes more work is only for what has been through x64_prepare.
static inline bool optimizes(const Selector *s) {
    return UNLIKELY(s->func->header.is_prepared);
}

static inline bool may_use(const Selector *s, Feature feature) {
    return features_have(s->func->header.features, feature);
}

// ---- Types

static inline Width memory_width(IrType type) {
    return (Width)__builtin_ctz(ir_type_size(type) | 1 << W512);
}

static inline Width value_width(IrType type) {
    return MAX(memory_width(type), W32);
}

static inline bool lives_in_memory(const Selector *s, IrType type) {
    return s->memory_types >> type & 1;
}

static inline RegisterSet register_class(IrType type) {
    return ir_type_is_float_or_vector(type) ? SSE_REGISTERS : INTEGER_REGISTERS;
}

// ---- Moving (values.c)

// An SSE instruction, in the encoding that suits the function.
static inline void x64_sse(Selector *s, Form form, Width width, Register reg, Operand rm) {
    (UNLIKELY(s->uses_vex) ? x64_vex : x64_r_rm)(&s->code, form, width, reg, rm);
}

static inline void x64_sse_r_r(Selector *s, Form form, Width width, Register reg, Register rm) {
    x64_sse(s, form, width, reg, in_register(rm));
}

void x64_move(Selector *s, Width width, Register to, Operand from);
// The instruction that loads a `type`, and extends it if it is narrow.
void x64_load(Selector *s, IrType type, Register to, Operand from);
void x64_store_register(Selector *s, Width width, Operand to, Register reg);
// May take a scratch register.
void x64_store(Selector *s, IrType type, Operand to, Operand value);
// The low or the high 64 bits of an I128 or an F80.
Operand x64_half(Operand value, bool high);

// As if all were made at once. No value may be in a temporary. (moves.c)
void x64_move_in_parallel(Selector *s, Move *moves, uint32_t count);

// Clears the upper parts of the vector registers before a call or a return, unless one of these types travels there.
void x64_leave_wide_vectors(Selector *s, const Inst *first, const Inst *last);

// ---- Making room (values.c)

// Frame memory that stays reserved until instruction `until` is done.
Operand x64_new_cell(Selector *s, unsigned size, uint32_t until);
// Keeps the cells that are in use now for the rest of the function.
void x64_pin_cells(Selector *s);
void x64_spill(Selector *s, RegisterSet registers);
Register x64_spill_one(Selector *s, RegisterSet choices);
// Moves the value in `reg` to another temporary if that is of use before instruction `horizon`, or else spills it.
void x64_evict(Selector *s, Register reg, uint32_t horizon);

// In a planned function: takes a register whose value outlasts the step; all of them; and gives them back.
Register x64_borrow_register(Selector *s, RegisterSet choices);
void x64_free_all_registers(Selector *s);
void x64_unpark(Selector *s, RegisterSet registers);

static inline void spill_all(Selector *s) {
    if (UNLIKELY(s->busy))
        x64_spill(s, s->busy);
}

static inline void claim(Selector *s, RegisterSet registers) {
    s->locked |= registers;
    while (s->busy & registers)
        x64_evict(s, first_register(s->busy & registers), UINT32_MAX);
}

// A register that no operand is in, until the end of this instruction.
static ALWAYS_INLINE Register scratch(Selector *s, RegisterSet choices) {
    RegisterSet free = s->temporaries & choices & ~(s->busy | s->locked);
    Register reg = LIKELY(free) ? first_register(free) : x64_spill_one(s, choices);
    s->locked |= REGISTER_BIT(reg);
    return reg;
}

// ---- Operands

static ALWAYS_INLINE Operand use(Selector *s, Ref ref) {
    if (LIKELY(ref_kind(ref) == REF_INST)) {
        const Value *value = &s->values.items[ref_index(ref)];
        s->locked |= value->temporary;
        s->busy &= ~(value->temporary & -(RegisterSet)(value->last_use <= s->now));
        return value->at;
    }
    if (LIKELY(ref_kind(ref) == REF_IMMEDIATE))
        return immediate(ref_immediate_value(ref));
    if (ref_kind(ref) == REF_SLOT)
        return s->slots[ref_index(ref)];
    int32_t symbol = (int32_t)ref_symbol(ref).index;
    return ref_symbol_is_local(ref) ? operand_make(OPERAND_ADDRESS, BASE_SYMBOL, symbol)
                                    : memory_at(BASE_GOT_ENTRY, symbol);
}

Register x64_copy_to_scratch(Selector *s, RegisterSet choices, Width width, Operand operand);

static ALWAYS_INLINE Register to_register(Selector *s, RegisterSet choices, Width width, Operand operand) {
    return LIKELY(is_register(operand)) ? operand_register(operand) : x64_copy_to_scratch(s, choices, width, operand);
}

// A register or memory.
static ALWAYS_INLINE Operand to_rm(Selector *s, RegisterSet choices, Width width, Operand operand) {
    if (LIKELY(is_register(operand) || is_memory(operand)))
        return operand;
    return in_register(x64_copy_to_scratch(s, choices, width, operand));
}

// The memory that `pointer` points to.
static ALWAYS_INLINE Operand dereference(Selector *s, Operand pointer, int32_t offset) {
    if (is_address(pointer))
        return displaced(with_kind(pointer, OPERAND_MEMORY), offset);
    return memory_at(to_register(s, INTEGER_REGISTERS, W64, pointer), offset);
}

// Whether this is a temporary whose value is not needed after this instruction.
static ALWAYS_INLINE bool is_expendable(const Selector *s, Operand operand) {
    return is_register(operand) && (s->temporaries & ~s->busy & REGISTER_BIT(operand_register(operand)));
}

// ---- Results

static ALWAYS_INLINE uint32_t last_use(const Selector *s) {
    return s->last_uses[s->now].at;
}

static ALWAYS_INLINE bool only_next_uses(const Selector *s) {
    return last_use(s) == s->now + 1;
}

static ALWAYS_INLINE bool outlives_an_assignment(const Selector *s) {
    return s->last_uses[s->now].last_assignment > s->now;
}

// The result is in something that owns no temporary, and that stays as it is until the last use.
static ALWAYS_INLINE void define_as(Selector *s, Operand operand) {
    s->values.items[s->now] = (Value){.at = operand};
}

static ALWAYS_INLINE void define(Selector *s, Register reg) {
    uint32_t last = last_use(s);
    RegisterSet temporary = s->temporaries & REGISTER_BIT(reg);
    s->values.items[s->now] = (Value){in_register(reg), temporary, last};
    s->owners[reg] = s->now;
    s->busy |= temporary & -(RegisterSet)(last != 0);
}

// For what lives in memory: the caller fills the cell.
Operand x64_define_in_cell(Selector *s);

RegisterSet x64_planned_register(const Selector *s);

// The register where the result's last user wants it, if that can be written now: an argument register, or the
// variable that it is about to be assigned to. Empty if there is none.
static ALWAYS_INLINE RegisterSet wanted_register(const Selector *s) {
    if (UNLIKELY(s->plan))
        return x64_planned_register(s);
    const Inst *user = &s->insts[last_use(s)];
    if (user->op == IR_ARGUMENT && user->detail < ABI_INTEGER_ARGUMENTS)
        return REGISTER_BIT(integer_argument_register((unsigned)user->detail)) & ~s->busy;
    if (user->op == IR_STORE && ref_kind(user->args[0]) == REF_SLOT && only_next_uses(s)) {
        Operand slot = s->slots[ref_index(user->args[0])];
        return is_register(slot) ? REGISTER_BIT(operand_register(slot)) : 0;
    }
    return 0;
}

// For the result of one instruction that reads its operands before it writes: it may be one of their registers.
static ALWAYS_INLINE Register result_register(Selector *s, RegisterSet choices) {
    RegisterSet wanted = wanted_register(s) & choices;
    RegisterSet free = wanted ? wanted : s->temporaries & choices & ~s->busy;
    Register reg = LIKELY(free) ? first_register(free) : x64_spill_one(s, choices);
    s->locked |= REGISTER_BIT(reg);
    return reg;
}

// For a result that is computed in place from `source`, while `others` are still to be read. Moves nothing.
static ALWAYS_INLINE Register in_place_register(Selector *s, RegisterSet choices, Operand source, RegisterSet others) {
    RegisterSet wanted = wanted_register(s) & choices & ~others;
    bool is_for_variable = wanted & ~s->temporaries;
    if (!is_for_variable && is_expendable(s, source))
        return operand_register(source);
    if (!wanted)
        return scratch(s, choices);
    s->locked |= wanted;
    return first_register(wanted);
}

// The same, holding `source`.
static ALWAYS_INLINE Register in_place(Selector *s, RegisterSet choices, Width width, Operand source,
                                       RegisterSet others) {
    Register reg = in_place_register(s, choices, source, others);
    if (!operand_equal(source, in_register(reg)))
        x64_move(s, width, reg, source);
    return reg;
}

// Whether a result that may be computed in place from either should be from `second`.
static ALWAYS_INLINE bool is_better_in_place(const Selector *s, Operand second, Operand first) {
    if (!is_register(second))
        return is_immediate(first) && !is_immediate(second);
    RegisterSet wanted = wanted_register(s);
    if (wanted & registers_in(second))
        return true;
    if (is_register(first) && (wanted & registers_in(first) || is_expendable(s, first)))
        return false;
    return is_immediate(first) || is_expendable(s, second);
}

// ---- Jumps

// Where a jump to `label` ends up, if it only leads to other jumps.
static ALWAYS_INLINE uint32_t final_target(const Selector *s, Label label) {
    enum { MOST_THREADED_STEPS = 4 };
    const LabelInfo *labels = s->func->labels.items;
    const Inst *next = &s->insts[labels[label.index].inst + 1];
    for (int steps = 0; steps < MOST_THREADED_STEPS && (next->op == IR_LABEL || next->op == IR_JUMP); steps++) {
        if (next->op == IR_JUMP) {
            label = ir_label_in(next->args[0]);
            next = &s->insts[labels[label.index].inst];
        }
        next++;
    }
    return label.index;
}

// ---- Selection. Each takes the instruction at `now`, and may advance `now` past others that belong with it.

// select.c
void x64_begin_function(Selector *s, const Func *func, const FramePlan *plan);
void x64_select_until(Selector *s, uint32_t last);
CodeShape x64_end_function(Selector *s);

// integer.c
void x64_select_add(Selector *s, const Inst *inst);
void x64_select_and(Selector *s, const Inst *inst);
void x64_select_arithmetic(Selector *s, const Inst *inst);
void x64_select_multiply(Selector *s, const Inst *inst);
void x64_select_multiply_high(Selector *s, const Inst *inst);
void x64_select_divide(Selector *s, const Inst *inst);
void x64_select_shift(Selector *s, const Inst *inst);
void x64_select_unary(Selector *s, const Inst *inst);
void x64_select_narrow(Selector *s, const Inst *inst);
void x64_select_resize(Selector *s, const Inst *inst);
// Takes the LOAD at `now`, if the next two instructions change its value and store it back; and a COMPARE of it.
void x64_select_update(Selector *s, const Inst *load, Operand place);
// False unless the narrow value of the instruction at `now` could be used as it stands by those that follow.
bool x64_fuse_narrow(Selector *s, IrType type, Operand value);
// Whether its instruction overwrites the first operand.
static inline bool x64_works_in_place(IrOp op) {
    static const bool works[IR_OP_COUNT] = {
        [IR_ADD] = true,  [IR_SUB] = true,  [IR_MUL] = true,   [IR_AND] = true,  [IR_OR] = true,
        [IR_XOR] = true,  [IR_SHL] = true,  [IR_LSHR] = true,  [IR_ASHR] = true, [IR_ROTATE_LEFT] = true,
        [IR_NEG] = true,  [IR_NOT] = true,  [IR_BSWAP] = true, [IR_CLZ] = true,  [IR_CTZ] = true,
        [IR_FADD] = true, [IR_FSUB] = true, [IR_FMUL] = true,  [IR_FDIV] = true, [IR_FNEG] = true,
        [IR_FABS] = true, [IR_FSQRT] = true};
    return works[op];
}
static inline bool x64_updates_memory(IrOp op) {
    return op == IR_ADD || op == IR_SUB || op == IR_AND || op == IR_OR || op == IR_XOR;
}
// Whether such an instruction leaves zeros in the upper half of its register.
bool x64_clears_upper_half(IrOp op, IrType type);
// ADD, SUB and their kin, with any operand.
void x64_arithmetic(Selector *s, Form form, Width width, Register to, Operand operand);

// int128.c
void x64_select_int128(Selector *s, const Inst *inst);
ConditionCode x64_compare_int128(Selector *s, const Inst *inst);

// float.c
void x64_select_constant(Selector *s, const Inst *inst);
void x64_select_move(Selector *s, const Inst *inst);
void x64_select_bitcast(Selector *s, const Inst *inst);
void x64_select_pair(Selector *s, const Inst *inst);
void x64_select_float_arithmetic(Selector *s, const Inst *inst);
void x64_select_float_sign(Selector *s, const Inst *inst);
void x64_select_square_root(Selector *s, const Inst *inst);
// False unless this COMPARE and a SELECT after it are one instruction.
bool x64_select_extreme(Selector *s, const Inst *inst);
void x64_select_int_to_float(Selector *s, const Inst *inst);
void x64_select_float_to_int(Selector *s, const Inst *inst);
void x64_select_float_to_float(Selector *s, const Inst *inst);
ConditionCode x64_compare_floats(Selector *s, const Inst *inst);
// Memory that holds these bits.
Operand x64_pooled(Selector *s, uint64_t bits);
void x64_emit_constants(Selector *s);
void x64_push_x87(Selector *s, Operand value);

// lanes.c
void x64_select_lanes(Selector *s, const Inst *inst);

// memory.c
void x64_select_load(Selector *s, const Inst *inst);
void x64_select_store(Selector *s, const Inst *inst);
void x64_select_index(Selector *s, const Inst *inst);
// Leaves it for the next instruction if that can take it, and else computes it.
void x64_define_address(Selector *s, const Inst *inst, Operand address);
void x64_select_copy(Selector *s, const Inst *inst);
void x64_select_zero(Selector *s, const Inst *inst);
void x64_select_atomic(Selector *s, const Inst *inst);
void x64_select_fence(Selector *s, const Inst *inst);
void x64_select_prefetch(Selector *s, const Inst *inst);
void x64_select_thread_local(Selector *s, const Inst *inst);
// `to` is an address, and `from` any pointer. Above this size, no value may be in a temporary.
enum { LARGEST_UNROLLED_BLOCK = 256 };
static inline bool x64_is_unrolled(Ref size) {
    return ref_kind(size) == REF_IMMEDIATE && (uint32_t)ref_immediate_value(size) <= LARGEST_UNROLLED_BLOCK;
}
void x64_copy_block(Selector *s, Operand to, Operand from, Operand size);

// asm.c
void x64_select_asm(Selector *s, const Inst *inst);
// Empty if the operand has a wide choice.
RegisterSet x64_named_registers(const AsmRule *rule);
RegisterSet x64_asm_clobbers(const IrAsm *statement, const AsmRule *rules, RegisterSet global_registers);

// control.c
void x64_select_compare(Selector *s, const Inst *inst);
void x64_select_choice(Selector *s, const Inst *inst);
void x64_select_label(Selector *s, const Inst *inst);
void x64_select_jump(Selector *s, const Inst *inst);
void x64_select_branch(Selector *s, const Inst *inst);
void x64_select_jump_indirect(Selector *s, const Inst *inst);
// Whether arithmetic leaves the outcome of comparing its result so in the flags.
static inline bool x64_is_told_by_flags(int condition, Ref right) {
    return ref_is_zero(right) && condition <= COND_GE;
}
ConditionCode x64_flags_condition(Condition condition);
// Takes the COMPARE after `now`. False if its other operand may be out of the range of the type.
bool x64_compare_narrow(Selector *s, IrType type, Operand value);
// Completes the COMPARE at `now`, whose outcome is in the flags.
void x64_finish_compare(Selector *s, ConditionCode condition);

// switch.c
void x64_select_switch(Selector *s, const Inst *inst);
void x64_emit_jump_tables(Selector *s);

// call.c
void x64_select_parameters(Selector *s);
void x64_select_chain_parameter(Selector *s);
void x64_select_call(Selector *s);
void x64_select_on_unwind(Selector *s, const Inst *inst);
void x64_select_exception(Selector *s);
void x64_select_return(Selector *s, const Inst *inst);
// Calls libgcc with one or two arguments of one type. No value may be in a temporary.
void x64_call_runtime(Selector *s, const char *name, IrType type, const Operand *arguments, unsigned count);
void x64_define_runtime_result(Selector *s, IrType type);

// microsoft.c
void x64_select_microsoft_parameters(Selector *s);
// Leaves `now` at the call, and gives how much stack the arguments take.
int32_t x64_pass_microsoft_arguments(Selector *s);
// Of the registers that only this convention preserves; and for a variadic function, its arguments.
void x64_save_microsoft_registers(Selector *s);
void x64_restore_microsoft_registers(Selector *s);

// frame.c
void x64_select_long_jump(Selector *s, const Inst *inst);
// At a place that an indirect call or jump may lead to.
void x64_mark_target(Selector *s);
void x64_check_frame_size(const Selector *s);
// What follows the pushes of a frame that has a frame pointer, and all that undoes it before the return.
void x64_fill_frame(Selector *s, const FramePlan *plan, int32_t size);
void x64_empty_frame(Selector *s);
void x64_emit_prologue(Selector *s, const FramePlan *plan);
void x64_emit_epilogue(Selector *s);
void x64_select_va_start(Selector *s, const Inst *inst);
void x64_select_alloca(Selector *s, const Inst *inst);
void x64_select_stack_register(Selector *s, const Inst *inst);

// planned_frame.c
void x64_begin_planned_frame(Selector *s);
// At a label, which may be reached from anywhere.
void x64_expect_frame(Selector *s, bool is_framed);
void x64_enter_frame(Selector *s);
void x64_leave_frame(Selector *s);
void x64_planned_return(Selector *s);
// Of what arrived `offset` bytes into the stack.
// Of the frame's top, from the register that its addresses are based on.
int32_t x64_planned_top(const Selector *s, const Plan *plan);
void x64_note_parking(Selector *s);
Operand x64_planned_parameter(const Selector *s, uint32_t offset);
// Once all cells have been made.
int32_t x64_planned_frame_size(Selector *s);
