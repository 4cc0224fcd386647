// Selects instructions for both sides of a call: parameters and returns, arguments and results.
#include "base/diag.h"
#include "x64/selector.h"

#define CHAIN_REGISTER R10

static ALWAYS_INLINE bool is_block(const Inst *inst) {
    return inst->op == IR_BLOCK_ARGUMENT || inst->op == IR_BLOCK_PARAMETER;
}

static ALWAYS_INLINE AbiPlace place_of(AbiCursor *cursor, const Inst *inst) {
    if (LIKELY(inst->type != IR_VOID && inst->op != IR_BLOCK_PARAMETER))
        return abi_place_scalar(cursor, inst->type);
    if (inst->op == IR_CHAIN_ARGUMENT)
        return (AbiPlace){ABI_IN_CHAIN, 0};
    return abi_place_block(cursor, inst->args[1].bits, 1U << inst->detail);
}

static void check_stack_arguments(const Selector *s, uint64_t size) {
    if (size > X64_LARGEST_FRAME)
        diag_fatal(s->code.arena.pool->diags, s->insts[s->now].loc,
                   "these arguments need %llu bytes of stack, and the limit is %d", (unsigned long long)size,
                   X64_LARGEST_FRAME);
}

// ---- What arrives in registers

static void define_pair(Selector *s, Register low, Register high) {
    Operand cell = x64_define_in_cell(s);
    x64_store(s, IR_I64, cell, in_register(low));
    x64_store(s, IR_I64, displaced(cell, 8), in_register(high));
}

static ALWAYS_INLINE void define_arrival(Selector *s, IrType type, Register reg) {
    if (UNLIKELY(ir_type_is_narrow(type)))
        x64_load(s, type, reg, in_register(reg));
    define(s, reg);
}

// `position` counts the earlier results that are of the same class.
static ALWAYS_INLINE void define_result(Selector *s, IrType type, bool position) {
    if (UNLIKELY(type == IR_I128))
        define_pair(s, RAX, RDX);
    else if (UNLIKELY(type == IR_F80))
        x64_rm(&s->code, X_FSTP_F80, W128, x64_define_in_cell(s));
    else if (type != IR_VOID)
        define_arrival(s, type, abi_result_register(type, position));
}

void x64_define_runtime_result(Selector *s, IrType type) {
    define_result(s, type, 0);
}

// ---- Parameters

static void take_stack_parameter(Selector *s, const Inst *inst, uint32_t offset) {
    check_stack_arguments(s, s->parameters.stack_bytes);
    Operand home =
        s->plan ? x64_planned_parameter(s, offset) : memory_at(RBP, (int32_t)(STACK_PARAMETERS_OFFSET + offset));
    if (ir_type_is_narrow(inst->type)) {
        x64_load(s, inst->type, RAX, home);
        x64_store(s, IR_I32, home, in_register(RAX));
    }
    define_as(s, is_block(inst) ? with_kind(home, OPERAND_ADDRESS) : home);
}

void x64_select_chain_parameter(Selector *s) {
    Register result = s->plan ? CHAIN_REGISTER : result_register(s, INTEGER_REGISTERS);
    x64_move(s, W64, result, in_register(CHAIN_REGISTER));
    define(s, result);
}

void x64_select_parameters(Selector *s) {
    if (UNLIKELY(s->func->header.is_microsoft)) {
        x64_select_microsoft_parameters(s);
        return;
    }
    for (const Inst *inst = &s->insts[s->now]; inst->op == IR_PARAMETER || inst->op == IR_BLOCK_PARAMETER;
         inst++, s->now++) {
        AbiPlace place = place_of(&s->parameters, inst);
        if (UNLIKELY(place.home == ABI_ON_STACK))
            take_stack_parameter(s, inst, place.at);
        else if (UNLIKELY(inst->type == IR_I128))
            define_pair(s, abi_register(place), integer_argument_register(place.at + 1));
        else
            define_arrival(s, inst->type, abi_register(place));
    }
    s->now--;
}

// ---- What leaves in registers

// Leaves `to` locked, so that no later move disturbs it. What was there is kept if it is needed by `horizon`.
static ALWAYS_INLINE void pass_in_register(Selector *s, IrType type, Register to, Ref ref, uint32_t horizon) {
    RegisterSet settled = s->locked | REGISTER_BIT(to);
    Operand value = use(s, ref);
    if (!operand_equal(value, in_register(to))) {
        if (UNLIKELY(s->busy & REGISTER_BIT(to)))
            x64_evict(s, to, horizon);
        x64_move(s, value_width(type), to, value);
    }
    s->locked = settled;
}

static NOINLINE void pass_pair(Selector *s, Register low, Register high, Operand value) {
    claim(s, REGISTER_BIT(low) | REGISTER_BIT(high));
    x64_move(s, W64, low, x64_half(value, false));
    x64_move(s, W64, high, x64_half(value, true));
}

// ---- Calls

// How to take back the stack that a call's arguments took.
typedef struct {
    int32_t size;
    Operand saved_pointer; // memory, if the stack was realigned
} StackArguments;

// Runs before the first argument's turn, so that values keep their registers for the moves that follow.
static NOINLINE StackArguments pass_on_stack(Selector *s, const Inst *first, const Inst *call, uint64_t size) {
    check_stack_arguments(s, size);
    StackArguments area = {.size = (int32_t)align_up(size, X64_STACK_ALIGNMENT)};
    int32_t alignment = X64_STACK_ALIGNMENT;
    for (const Inst *inst = first; inst < call; inst++) {
        if (is_block(inst)) {
            alignment = MAX(alignment, 1 << inst->detail);
            if (inst->args[1].bits > LARGEST_UNROLLED_BLOCK)
                spill_all(s);
        }
    }
    if (alignment > X64_STACK_ALIGNMENT) {
        area.saved_pointer = x64_new_cell(s, 8, (uint32_t)(call - s->insts) + 1);
        x64_store(s, IR_I64, area.saved_pointer, in_register(RSP));
    }
    if (s->plan && !s->plan->has_frame_pointer) // then the frame has room for them
        area.size = 0;
    else
        x64_r_i(&s->code, X_SUB_I, W64, RSP, area.size);
    if (alignment > X64_STACK_ALIGNMENT)
        x64_r_i(&s->code, X_AND_I, W64, RSP, -alignment);

    AbiCursor cursor = {0};
    for (const Inst *inst = first; inst < call; inst++, s->locked = 0) {
        AbiPlace place = place_of(&cursor, inst);
        if (place.home != ABI_ON_STACK)
            continue;
        Operand home = memory_at(RSP, (int32_t)place.at), value = use(s, inst->args[0]);
        if (is_block(inst))
            x64_copy_block(s, with_kind(home, OPERAND_ADDRESS), value, immediate((int32_t)inst->args[1].bits));
        else
            x64_store(s, ir_type_is_narrow(inst->type) ? IR_I32 : inst->type, home, value);
    }
    return area;
}

static void release_stack_arguments(Selector *s, StackArguments area) {
    if (is_memory(area.saved_pointer))
        x64_move(s, W64, RSP, area.saved_pointer);
    else
        x64_r_i(&s->code, X_ADD_I, W64, RSP, area.size);
}

static ALWAYS_INLINE void pass_in_registers(Selector *s, const Inst *first, const Inst *call) {
    uint32_t call_index = (uint32_t)(call - s->insts);
    AbiCursor cursor = {0};
    for (const Inst *inst = first; inst < call; inst++, s->now++) {
        AbiPlace place = place_of(&cursor, inst);
        if (UNLIKELY(place.home == ABI_ON_STACK))
            use(s, inst->args[0]);
        else if (UNLIKELY(place.home == ABI_IN_CHAIN))
            pass_in_register(s, IR_I64, CHAIN_REGISTER, inst->args[0], call_index);
        else if (UNLIKELY(inst->type == IR_I128))
            pass_pair(s, abi_register(place), integer_argument_register(place.at + 1), use(s, inst->args[0]));
        else
            pass_in_register(s, inst->type, abi_register(place), inst->args[0], call_index);
    }
}

// Values that have homes are all over the registers, so the order of the moves matters.
static NOINLINE void pass_in_parallel(Selector *s, const Inst *first, const Inst *call) {
    Move moves[ABI_INTEGER_ARGUMENTS + ABI_SSE_ARGUMENTS + 2];
    uint32_t count = 0;
    AbiCursor cursor = {0};
    RegisterSet written = call->detail & CALL_VARIADIC ? REGISTER_BIT(RAX) : 0;
    for (const Inst *inst = first; inst < call; inst++, s->now++) {
        AbiPlace place = place_of(&cursor, inst);
        Operand value = use(s, inst->args[0]);
        if (place.home == ABI_IN_CHAIN) {
            moves[count++] = (Move){in_register(CHAIN_REGISTER), value, IR_I64};
        } else if (place.home != ABI_ON_STACK) {
            moves[count++] =
                (Move){in_register(abi_register(place)), value, inst->type == IR_I128 ? IR_I64 : inst->type};
            if (inst->type == IR_I128)
                moves[count++] =
                    (Move){in_register(integer_argument_register(place.at + 1)), x64_half(value, true), IR_I64};
        }
    }
    for (uint32_t i = 0; i < count; i++)
        written |= REGISTER_BIT(operand_register(moves[i].to));
    if (ref_kind(call->args[0]) == REF_INST) {
        Operand target = use(s, call->args[0]);
        if (registers_in(target) & (written | (call->detail & CALL_TAIL ? ~CALLER_SAVED_REGISTERS : 0))) {
            moves[count++] = (Move){in_register(R11), target, IR_I64};
            target = in_register(R11);
        }
        s->values.items[ref_index(call->args[0])] = (Value){.at = target};
    }
    s->busy = 0;
    x64_move_in_parallel(s, moves, count);
}

static ALWAYS_INLINE void transfer(Selector *s, const Inst *first, const Inst *call, unsigned sse_count) {
    if (call->detail & CALL_VARIADIC) {
        claim(s, REGISTER_BIT(RAX));
        x64_move(s, W32, RAX, immediate((int32_t)sse_count));
    }
    if (UNLIKELY(s->uses_vex)) {
        x64_spill(s, s->busy & SSE_REGISTERS);
        x64_leave_wide_vectors(s, first, call);
    }
    bool is_tail = UNLIKELY(call->detail & CALL_TAIL);
    if (is_tail && s->planned.is_framed)
        x64_leave_frame(s);
    Ref callee = call->args[0];
    if (LIKELY(ref_kind(callee) == REF_SYMBOL)) {
        spill_all(s);
        (is_tail ? x64_tail_call
                 : x64_call)(&s->code, operand_make(OPERAND_ADDRESS, BASE_SYMBOL, (int32_t)ref_symbol(callee).index));
        return;
    }
    Operand target = use(s, callee);
    spill_all(s);
    if (!is_register(target) && !is_memory(target)) {
        x64_move(s, W64, R11, target);
        target = in_register(R11);
    }
    x64_rm(&s->code, is_tail ? X_JUMP_RM : X_CALL_RM, W64, target);
}

void x64_select_call(Selector *s) {
    const Inst *first = &s->insts[s->now], *call = first;
    AbiCursor needs = {0};
    for (; call->op != IR_CALL; call++)
        place_of(&needs, call);

    StackArguments area = {0};
    if (UNLIKELY(call->detail & CALL_MICROSOFT)) {
        area.size = x64_pass_microsoft_arguments(s);
    } else {
        if (UNLIKELY(needs.stack_bytes)) {
            s->now--;
            area = pass_on_stack(s, first, call, needs.stack_bytes);
            s->now++;
        }
        if (UNLIKELY(s->plan))
            pass_in_parallel(s, first, call);
        else
            pass_in_registers(s, first, call);
    }
    transfer(s, first, call, needs.sses);
    s->last_call_end = x64_offset(&s->code);
    if (UNLIKELY(s->tracks_offsets) && s->plan)
        VEC_PUSH(&s->code.arena, &s->planned.call_ends, s->last_call_end);
    if (UNLIKELY(call->detail & CALL_RETURNS_TWICE))
        x64_mark_target(s);
    if (UNLIKELY(area.size))
        release_stack_arguments(s, area);

    define_result(s, UNLIKELY(call->detail & CALL_TAIL) ? IR_VOID : call->type, 0);
    if (UNLIKELY(call[1].op == IR_SECOND_RESULT)) {
        s->now++;
        define_result(s, call[1].type,
                      ir_type_is_float_or_vector(call[1].type) == ir_type_is_float_or_vector(call->type));
    }
}

void x64_call_runtime(Selector *s, const char *name, IrType type, const Operand *arguments, unsigned count) {
    assert(!s->busy && (type != IR_F80 || count == 1));
    AbiCursor cursor = {0};
    for (unsigned i = 0; i < count; i++) {
        AbiPlace place = abi_place_scalar(&cursor, type);
        if (place.home == ABI_ON_STACK) {
            x64_r_i(&s->code, X_SUB_I, W64, RSP, (int32_t)cursor.stack_bytes);
            x64_store(s, type, memory_at(RSP, 0), arguments[i]);
        } else if (type == IR_I128) {
            pass_pair(s, abi_register(place), integer_argument_register(place.at + 1), arguments[i]);
        } else {
            x64_move(s, value_width(type), abi_register(place), arguments[i]);
        }
    }
    x64_call(&s->code, x64_runtime_function(&s->code, name));
    if (cursor.stack_bytes)
        release_stack_arguments(s, (StackArguments){.size = (int32_t)cursor.stack_bytes});
}

// ---- Unwinding. It restores the registers that a call preserves, so a landing pad finds the variables as they were.

void x64_select_on_unwind(Selector *s, const Inst *inst) {
    VEC_PUSH(&s->code.arena, &s->call_sites, (CallSite){s->last_call_end, ir_label_in(inst->args[0])});
}

const CallSites *x64_call_sites(const Selector *selector) {
    return &selector->call_sites;
}

void x64_select_exception(Selector *s) {
    x64_mark_target(s);
    define(s, RAX);
}

// ---- Returns

static ALWAYS_INLINE void pass_result(Selector *s, IrType type, Ref value, bool position) {
    if (UNLIKELY(type == IR_I128))
        pass_pair(s, RAX, RDX, use(s, value));
    else if (UNLIKELY(type == IR_F80))
        x64_push_x87(s, use(s, value));
    else if (type != IR_VOID)
        pass_in_register(s, type, abi_result_register(type, position), value, UINT32_MAX);
}

void x64_select_return(Selector *s, const Inst *inst) {
    IrType second_type = (IrType)inst->detail;
    if (UNLIKELY(second_type != IR_VOID)) {
        // The second goes first, as the x87 stack wants it. Until then, neither may give up its register.
        s->now--;
        pass_result(s, second_type, inst->args[1],
                    ir_type_is_float_or_vector(second_type) == ir_type_is_float_or_vector(inst->type));
        s->now++;
        use(s, inst->args[1]);
    }
    pass_result(s, inst->type, inst->args[0], 0);
    if (UNLIKELY(s->uses_vex))
        x64_leave_wide_vectors(s, inst, inst);
    if (UNLIKELY(s->plan))
        x64_planned_return(s);
    else if (s->now + 1 < s->func->insts.count)
        x64_jump(&s->code, EPILOGUE_LABEL);
}
