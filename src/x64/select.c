// Walks a function, and hands each instruction to the file that knows its kind.
#include "x64/selector.h"

Selector *x64_selector_new(Pool *pool) {
    Selector *s = pool_alloc(pool, sizeof *s);
    s->code = x64_encoder_new(pool);
    return s;
}

Encoder *x64_selector_code(Selector *selector) {
    return &selector->code;
}

// A quarter of all instructions load a variable, and need no code.
static ALWAYS_INLINE bool stands_for_variable(Selector *s, const Inst *load) {
    if (ref_kind(load->args[0]) != REF_SLOT)
        return false;
    Operand variable = s->slot_values[ref_index(load->args[0])];
    define_as(s, variable);
    return !is_immediate(variable) && !outlives_an_assignment(s);
}

static ALWAYS_INLINE void select_instruction(Selector *s, const Inst *inst) {
    switch ((IrOp)inst->op) {
    case IR_NOP:
    case IR_OPERAND:
    case IR_HINT:
    case IR_ASM_INPUT: break;
    case IR_CONSTANT: x64_select_constant(s, inst); break;
    case IR_MOVE: x64_select_move(s, inst); break;
    case IR_LANES: x64_select_lanes(s, inst); break;
    case IR_RESHAPE:
    case IR_BITCAST: x64_select_bitcast(s, inst); break;
    case IR_PAIR: x64_select_pair(s, inst); break;
    case IR_THREAD_LOCAL: x64_select_thread_local(s, inst); break;

    case IR_ADD: x64_select_add(s, inst); break;
    case IR_AND: x64_select_and(s, inst); break;
    case IR_SUB:
    case IR_OR:
    case IR_XOR: x64_select_arithmetic(s, inst); break;
    case IR_MUL: x64_select_multiply(s, inst); break;
    case IR_SMUL_HIGH:
    case IR_UMUL_HIGH: x64_select_multiply_high(s, inst); break;
    case IR_SDIV:
    case IR_UDIV:
    case IR_SREM:
    case IR_UREM: x64_select_divide(s, inst); break;
    case IR_ROTATE_LEFT:
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR: x64_select_shift(s, inst); break;
    case IR_NEG:
    case IR_NOT:
    case IR_CLZ:
    case IR_CTZ:
    case IR_POPCOUNT:
    case IR_BSWAP: x64_select_unary(s, inst); break;
    case IR_NARROW: x64_select_narrow(s, inst); break;
    case IR_TRUNCATE:
    case IR_SIGN_EXTEND:
    case IR_ZERO_EXTEND: x64_select_resize(s, inst); break;

    case IR_FADD:
    case IR_FSUB:
    case IR_FMUL:
    case IR_FDIV: x64_select_float_arithmetic(s, inst); break;
    case IR_FNEG:
    case IR_FABS: x64_select_float_sign(s, inst); break;
    case IR_FSQRT: x64_select_square_root(s, inst); break;
    case IR_FROM_SIGNED:
    case IR_FROM_UNSIGNED: x64_select_int_to_float(s, inst); break;
    case IR_TO_SIGNED:
    case IR_TO_UNSIGNED: x64_select_float_to_int(s, inst); break;
    case IR_FCONVERT: x64_select_float_to_float(s, inst); break;

    case IR_INDEX: x64_select_index(s, inst); break;
    case IR_LOAD:
        if (!stands_for_variable(s, inst))
            x64_select_load(s, inst);
        break;
    case IR_LOAD_VOLATILE: x64_select_load(s, inst); break;
    case IR_STORE:
    case IR_STORE_VOLATILE: x64_select_store(s, inst); break;
    case IR_COPY: x64_select_copy(s, inst); break;
    case IR_ZERO: x64_select_zero(s, inst); break;
    case IR_ATOMIC_SWAP:
    case IR_ATOMIC_ADD:
    case IR_COMPARE_SWAP: x64_select_atomic(s, inst); break;
    case IR_FENCE: x64_select_fence(s, inst); break;
    case IR_PREFETCH: x64_select_prefetch(s, inst); break;

    case IR_PIN: s->slots[ref_index(inst->args[0])] = in_register((Register)inst->detail); break;
    case IR_ASM: x64_select_asm(s, inst); break;

    case IR_COMPARE: x64_select_compare(s, inst); break;
    case IR_SELECT: x64_select_choice(s, inst); break;
    case IR_LABEL: x64_select_label(s, inst); break;
    case IR_JUMP: x64_select_jump(s, inst); break;
    case IR_BRANCH: x64_select_branch(s, inst); break;
    case IR_JUMP_INDIRECT: x64_select_jump_indirect(s, inst); break;
    case IR_LONG_JUMP: x64_select_long_jump(s, inst); break;
    case IR_SWITCH: x64_select_switch(s, inst); break;
    case IR_STOP_POINT: x64_bare(&s->code, X_NOP); break;
    case IR_TRAP: x64_bare(&s->code, X_UD2); break;
    case IR_UNREACHABLE: break;

    case IR_PARAMETER:
    case IR_BLOCK_PARAMETER: x64_select_parameters(s); break;
    case IR_CHAIN_PARAMETER: x64_select_chain_parameter(s); break;
    case IR_CHAIN_ARGUMENT:
    case IR_ARGUMENT:
    case IR_BLOCK_ARGUMENT:
    case IR_CALL: x64_select_call(s); break;
    case IR_ON_UNWIND: x64_select_on_unwind(s, inst); break;
    case IR_EXCEPTION: x64_select_exception(s); break;
    case IR_RETURN: x64_select_return(s, inst); break;

    case IR_VA_START: x64_select_va_start(s, inst); break;
    case IR_ALLOCA: x64_select_alloca(s, inst); break;
    case IR_SAVE_STACK:
    case IR_RESTORE_STACK:
    case IR_FRAME_ADDRESS: x64_select_stack_register(s, inst); break;

    case IR_SECOND_RESULT: // taken with its call
    case IR_ASM_OUTPUT:    // likewise
    case IR_PHI:
    case IR_REPLACED:
    case IR_OP_COUNT:
    default: UNREACHABLE();
    }
}

// Of the next instruction, and of those that the last one took with it.
static void note_offset(Selector *s) {
    while (s->offsets.count <= s->now + 1)
        s->offsets.items[s->offsets.count++] = x64_offset(&s->code);
}

NOINLINE void x64_select_until(Selector *s, uint32_t last) {
    do {
        s->locked = s->held;
        s->held = 0;
        select_instruction(s, &s->insts[++s->now]);
    } while (s->now < last);
}

void x64_begin_function(Selector *s, const Func *func, const FramePlan *plan) {
    s->func = func;
    s->insts = func->insts.items;
    s->last_uses = func->last_uses;
    s->slots = plan->slots;
    s->slot_values = plan->values;
    VEC_RESERVE(&s->code.arena, &s->values, func->insts.count);
    s->variables = plan->variables;
    s->temporaries = (CALLER_SAVED_REGISTERS & ~plan->variables) | plan->for_asm;
    s->memory_types = x64_memory_types(func->header.features);
    s->uses_vex = UNLIKELY(may_use(s, FEATURE_AVX)) && (ir_depends_on_features(func) || optimizes(s));
    s->busy = s->locked = s->held = 0;
    s->now = s->jump_tables.count = s->call_sites.count = 0;
    s->constants.count = s->flags_owner = 0;
    s->parameters = (AbiCursor){0};

    x64_begin_code(&s->code, func->labels.count);
    s->offsets.count = 0;
    if (UNLIKELY(s->tracks_offsets))
        VEC_RESERVE(&s->code.arena, &s->offsets, func->insts.count + 1);
}

CodeShape x64_end_function(Selector *s) {
    CodeShape shape = {.size = x64_offset(&s->code),
                       .saved = s->saved,
                       .is_naked = s->func->header.is_naked,
                       .is_marked = s->func->header.hardening.marks_targets};
    x64_emit_jump_tables(s);
    if (UNLIKELY(s->constants.count))
        x64_emit_constants(s);
    x64_end_code(&s->code);
    return shape;
}

CodeShape x64_select(Selector *s, const Func *func, const FramePlan *plan) {
    x64_begin_function(s, func, plan);
    x64_emit_prologue(s, plan);
    uint32_t last = func->insts.count - 1;
    if (UNLIKELY(s->tracks_offsets)) {
        for (note_offset(s); s->now < last; note_offset(s))
            x64_select_until(s, s->now + 1);
    } else if (last) {
        x64_select_until(s, last);
    }
    x64_emit_epilogue(s);
    return x64_end_function(s);
}
