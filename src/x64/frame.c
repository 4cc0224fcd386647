// Builds and takes down the frame. From the top, it holds:
//   parameters, the return address, the caller's RBP  <- RBP
//   saved registers, slots, cells
//   what alloca takes, and the arguments of the call that is under way  <- RSP
// unwind.c describes exactly this prologue and epilogue.
#include "base/diag.h"
#include "x64/selector.h"

VariableRegisters x64_variable_registers(const Func *func) {
    // After a longjmp, a variable in a register would go back to an older value.
    if (func->calls_returning_twice)
        return (VariableRegisters){0};
    VariableRegisters registers = {.integers = CALLEE_SAVED_REGISTERS, .need_saving = CALLEE_SAVED_REGISTERS};
    // Almost any operation on these may become a call.
    if (func->types_seen & (1U << IR_I128 | 1U << IR_F80 | 1U << IR_F128))
        return registers;
    // No instruction demands these, and no argument travels in them.
    registers.integers |= REGISTER_BIT(R10) | REGISTER_BIT(R11);
    registers.floats = SSE_REGISTERS & -REGISTER_BIT(XMM8);
    if (!func->may_call)
        for (unsigned number = MAX(func->parameter_count, 4); number < ABI_INTEGER_ARGUMENTS; number++)
            registers.integers |= REGISTER_BIT(integer_argument_register(number));
    return registers;
}

static void check_frame_size(const Selector *s) {
    if (s->frame_size > X64_LARGEST_FRAME)
        diag_fatal(s->code.arena.pool->diags, s->func->header.loc,
                   "this function's local variables need more than the limit of %d bytes of stack; "
                   "make the large ones static, or allocate them with malloc",
                   X64_LARGEST_FRAME);
}

static Operand new_lasting_cell(Selector *s, unsigned size) {
    return x64_new_cell(s, size, UINT32_MAX);
}

// The frame is aligned no further than the stack is, so such a slot is reached through a pointer.
static void align_slots(Selector *s) {
    for (uint32_t index = 1; index < s->func->slots.count; index++) {
        const Slot *slot = &s->func->slots.items[index];
        if (!x64_slot_is_overaligned(slot) || !is_address(s->slots[index]) || !slot->accesses)
            continue;
        x64_move(s, W64, R11, displaced(s->slots[index], (int32_t)slot->alignment - 1));
        x64_r_i(&s->code, X_AND_I, W64, R11, -(int32_t)slot->alignment);
        s->slots[index] = new_lasting_cell(s, 8);
        x64_store(s, IR_I64, s->slots[index], in_register(R11));
    }
}

// AL says whether any SSE register holds an argument.
static void save_variable_arguments(Selector *s) {
    Encoder *code = &s->code;
    s->saved_arguments = new_lasting_cell(s, VA_SAVE_AREA_SIZE);
    for (unsigned i = 0; i < ABI_INTEGER_ARGUMENTS; i++)
        x64_store(s, IR_I64, displaced(s->saved_arguments, (int32_t)(8 * i)),
                  in_register(integer_argument_register(i)));
    uint32_t done = x64_new_label(code);
    x64_r_r(code, X_TEST, W8, RAX, RAX);
    x64_jump_if(code, CC_E, done);
    for (int i = 0; i < ABI_SSE_ARGUMENTS; i++)
        x64_store(s, IR_F128, displaced(s->saved_arguments, VA_SAVED_INTEGERS_END + 16 * i), in_register(XMM0 + i));
    x64_place_label(code, done);
}

void x64_emit_prologue(Selector *s, const FramePlan *plan) {
    Encoder *code = &s->code;
    s->cell_floor = s->cell_top = s->frame_size = plan->size;
    s->cells_needed_until = 0;
    s->saved = plan->variables & CALLEE_SAVED_REGISTERS;
    check_frame_size(s);

    x64_r(code, X_PUSH, W64, RBP);
    x64_r_r(code, X_STORE, W64, RSP, RBP);
    for (RegisterSet left = s->saved; left; left &= left - 1)
        x64_r(code, X_PUSH, W64, first_register(left));
    x64_r_i(code, X_SUB_I, W64, RSP, INT32_MAX); // known once the last cell is made
    s->frame_size_field = x64_offset(code);

    if (UNLIKELY(s->func->header.is_variadic))
        save_variable_arguments(s);
    if (UNLIKELY(plan->has_overaligned_slots))
        align_slots(s);
}

void x64_emit_epilogue(Selector *s) {
    Encoder *code = &s->code;
    check_frame_size(s);
    uint64_t saved_size = x64_saved_size(s->saved);
    x64_patch(code, s->frame_size_field, (int32_t)(align_up(s->frame_size, X64_STACK_ALIGNMENT) - saved_size));

    x64_place_label(code, EPILOGUE_LABEL);
    if (s->saved) {
        x64_move(s, W64, RSP, x64_frame_address(saved_size));
        for (RegisterSet left = s->saved; left; left &= ~REGISTER_BIT(last_register(left)))
            x64_r(code, X_POP, W64, last_register(left));
        x64_r(code, X_POP, W64, RBP);
    } else {
        x64_bare(code, X_LEAVE);
    }
    x64_bare(code, X_RET);
}

void x64_select_va_start(Selector *s, const Inst *inst) {
    Operand list = dereference(s, use(s, inst->args[0]), 0);
    const AbiCursor *named = &s->parameters;
    x64_store(s, IR_I32, displaced(list, VA_INTEGER_OFFSET), immediate(8 * named->integers));
    x64_store(s, IR_I32, displaced(list, VA_SSE_OFFSET), immediate(VA_SAVED_INTEGERS_END + 16 * named->sses));
    x64_store(s, IR_I64, displaced(list, VA_STACK_AREA),
              operand_make(OPERAND_ADDRESS, RBP, (int32_t)(STACK_PARAMETERS_OFFSET + named->stack_bytes)));
    x64_store(s, IR_I64, displaced(list, VA_SAVE_AREA), with_kind(s->saved_arguments, OPERAND_ADDRESS));
}

static void define_copy_of(Selector *s, Register reg) {
    Register result = result_register(s, INTEGER_REGISTERS);
    x64_move(s, W64, result, in_register(reg));
    define(s, result);
}

void x64_select_alloca(Selector *s, const Inst *inst) {
    x64_arithmetic(s, X_SUB, W64, RSP, use(s, inst->args[0]));
    x64_r_i(&s->code, X_AND_I, W64, RSP, -MAX(1 << inst->detail, X64_STACK_ALIGNMENT));
    define_copy_of(s, RSP);
}

void x64_select_stack_register(Selector *s, const Inst *inst) {
    if (inst->op == IR_RESTORE_STACK)
        x64_move(s, W64, RSP, use(s, inst->args[0]));
    else
        define_copy_of(s, inst->op == IR_SAVE_STACK ? RSP : RBP);
}
