// Builds and takes down the frame. From the top, it holds:
//   parameters, the return address, the caller's RBP  <- RBP
//   saved registers, slots, cells
//   what alloca takes, and the arguments of the call that is under way  <- RSP
// unwind.c describes exactly this prologue and epilogue.
#include "base/diag.h"
#include "x64/selector.h"

VariableRegisters x64_variable_registers(const Func *func) {
    // After a longjmp, a variable in a register would go back to an older value.
    if (func->header.is_debugged || func->header.calls_returning_twice || func->header.is_reentered)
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

void x64_check_frame_size(const Selector *s) {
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

// ---- Hardening

enum { CANARY_IN_THREAD = 0x28 };

void x64_mark_target(Selector *s) {
    if (s->func->header.hardening.marks_targets)
        x64_bare(&s->code, X_ENDBR64);
}

// Moves the stack pointer down to one page below `limit`, touching each page on the way.
static void probe_down_to(Selector *s, Register limit) {
    Encoder *code = &s->code;
    uint32_t again = x64_new_label(code), test = x64_new_label(code);
    x64_jump(code, test);
    x64_place_label(code, again);
    x64_r_i(code, X_SUB_I, W64, RSP, X64_PAGE_SIZE);
    x64_rm_i(code, X_OR_I, W64, memory_at(RSP, 0), 0);
    x64_place_label(code, test);
    x64_r_r(code, X_CMP, W64, RSP, limit);
    x64_jump_if(code, CC_A, again);
    x64_r_rm(code, X_LEA, W64, RSP, memory_at(limit, -X64_PAGE_SIZE));
}

// No instruction takes more than this much for its value.
static bool needs_probes(const Selector *s, uint64_t slots_size) {
    enum { LARGEST_CELL = 64 };
    return s->func->header.hardening.probes_stack &&
           slots_size + (uint64_t)LARGEST_CELL * s->func->insts.count >= X64_PAGE_SIZE / 2;
}

static void apply_to_thread_canary(Selector *s, Form form) {
    x64_bare(&s->code, X_FS);
    x64_r_rm(&s->code, form, W64, R11, memory_at(BASE_ABSOLUTE, CANARY_IN_THREAD));
}

static void set_canary(Selector *s) {
    apply_to_thread_canary(s, X_LOAD);
    x64_store(s, IR_I64, s->canary, in_register(R11));
    x64_r_r(&s->code, X_XOR, W32, R11, R11);
}

static void check_canary(Selector *s) {
    Encoder *code = &s->code;
    uint32_t intact = x64_new_label(code);
    x64_move(s, W64, R11, s->canary);
    apply_to_thread_canary(s, X_SUB);
    x64_jump_if(code, CC_E, intact);
    x64_call(code, x64_runtime_function(code, "__stack_chk_fail"));
    x64_place_label(code, intact);
}

// ---- Entry and exit

void x64_fill_frame(Selector *s, const FramePlan *plan, int32_t size) {
    Encoder *code = &s->code;
    s->probes_frame = needs_probes(s, plan->size);
    if (UNLIKELY(s->probes_frame))
        x64_r_rm(code, X_LEA, W64, R11, memory_at(RSP, X64_PAGE_SIZE - size));
    else if (size)
        x64_r_i(code, X_SUB_I, W64, RSP, size);
    s->frame_size_field = x64_offset(code);
    if (UNLIKELY(s->probes_frame))
        probe_down_to(s, R11);

    if (UNLIKELY(s->func->header.hardening.realigns_stack))
        x64_r_i(code, X_AND_I, W64, RSP, -X64_STACK_ALIGNMENT);

    s->canary = plan->canary_depth ? with_kind(x64_frame_address(plan->canary_depth), OPERAND_MEMORY) : immediate(0);
    if (UNLIKELY(plan->canary_depth))
        set_canary(s);
    if (UNLIKELY(s->func->header.is_microsoft))
        x64_save_microsoft_registers(s);
    else if (UNLIKELY(s->func->header.is_variadic))
        save_variable_arguments(s);
    if (UNLIKELY(plan->has_overaligned_slots))
        align_slots(s);
}

void x64_emit_prologue(Selector *s, const FramePlan *plan) {
    Encoder *code = &s->code;
    s->cell_floor = s->cell_top = s->frame_size = plan->size;
    s->cells_needed_until = 0;
    s->saved = (plan->variables | plan->for_asm) & CALLEE_SAVED_REGISTERS;
    x64_check_frame_size(s);

    x64_mark_target(s);
    if (UNLIKELY(s->func->header.is_naked))
        return;
    x64_r(code, X_PUSH, W64, RBP);
    x64_r_r(code, X_STORE, W64, RSP, RBP);
    for (RegisterSet left = s->saved; left; left &= left - 1)
        x64_r(code, X_PUSH, W64, first_register(left));
    // The size is put in once the last cell is made.
    x64_fill_frame(s, plan, X64_LARGEST_FRAME);
}

static COLD void end_naked_function(Selector *s) {
    if (s->frame_size)
        diag_error(
            s->code.arena.pool->diags, s->func->header.loc,
            "this 'naked' function has no frame, but its code needs one for parameters, variables or saved registers");
    x64_place_label(&s->code, EPILOGUE_LABEL);
    x64_bare(&s->code, X_UD2);
}

void x64_empty_frame(Selector *s) {
    Encoder *code = &s->code;
    if (UNLIKELY(is_memory(s->canary)))
        check_canary(s);
    if (UNLIKELY(s->func->header.is_microsoft))
        x64_restore_microsoft_registers(s);
    if (s->saved) {
        x64_move(s, W64, RSP, x64_frame_address(x64_saved_size(s->saved)));
        for (RegisterSet left = s->saved; left; left &= ~REGISTER_BIT(last_register(left)))
            x64_r(code, X_POP, W64, last_register(left));
        x64_r(code, X_POP, W64, RBP);
    } else {
        x64_bare(code, X_LEAVE);
    }
}

void x64_emit_epilogue(Selector *s) {
    Encoder *code = &s->code;
    if (UNLIKELY(s->func->header.is_naked)) {
        end_naked_function(s);
        return;
    }
    x64_check_frame_size(s);
    uint64_t saved_size = x64_saved_size(s->saved);
    int32_t size = (int32_t)(align_up(s->frame_size, X64_STACK_ALIGNMENT) - saved_size);
    x64_patch(code, s->frame_size_field, s->probes_frame ? X64_PAGE_SIZE - size : size);

    x64_place_label(code, EPILOGUE_LABEL);
    x64_empty_frame(s);
    x64_bare(code, X_RET);
}

void x64_select_va_start(Selector *s, const Inst *inst) {
    Operand list = dereference(s, use(s, inst->args[0]), 0);
    const AbiCursor *named = &s->parameters;
    Operand rest = operand_make(OPERAND_ADDRESS, RBP, (int32_t)(STACK_PARAMETERS_OFFSET + named->stack_bytes));
    if (s->func->header.is_microsoft) {
        x64_store(s, IR_I64, list, rest);
        return;
    }
    x64_store(s, IR_I32, displaced(list, VA_INTEGER_OFFSET), immediate(8 * named->integers));
    x64_store(s, IR_I32, displaced(list, VA_SSE_OFFSET), immediate(VA_SAVED_INTEGERS_END + 16 * named->sses));
    x64_store(s, IR_I64, displaced(list, VA_STACK_AREA), rest);
    x64_store(s, IR_I64, displaced(list, VA_SAVE_AREA), with_kind(s->saved_arguments, OPERAND_ADDRESS));
}

static void define_copy_of(Selector *s, Register reg) {
    Register result = result_register(s, INTEGER_REGISTERS);
    x64_move(s, W64, result, in_register(reg));
    define(s, result);
}

void x64_select_alloca(Selector *s, const Inst *inst) {
    Operand size = use(s, inst->args[0]);
    Register top =
        s->func->header.hardening.probes_stack ? x64_copy_to_scratch(s, INTEGER_REGISTERS, W64, in_register(RSP)) : RSP;
    x64_arithmetic(s, X_SUB, W64, top, size);
    x64_r_i(&s->code, X_AND_I, W64, top, -MAX(1 << inst->detail, X64_STACK_ALIGNMENT));
    if (top != RSP) {
        x64_r_i(&s->code, X_ADD_I, W64, top, X64_PAGE_SIZE);
        probe_down_to(s, top);
        x64_rm_i(&s->code, X_OR_I, W64, memory_at(RSP, 0), 0);
    }
    define_copy_of(s, RSP);
}

void x64_select_stack_register(Selector *s, const Inst *inst) {
    if (inst->op == IR_RESTORE_STACK)
        x64_move(s, W64, RSP, use(s, inst->args[0]));
    else
        define_copy_of(s, inst->op == IR_SAVE_STACK ? RSP : RBP);
}

void x64_select_long_jump(Selector *s, const Inst *inst) {
    Operand place = use(s, inst->args[0]);
    spill_all(s);
    x64_move(s, W64, RAX, place);
    x64_move(s, W64, RBP, memory_at(RAX, 0));
    x64_move(s, W64, RCX, memory_at(RAX, 8));
    x64_move(s, W64, RSP, memory_at(RAX, 16));
    x64_rm(&s->code, X_JUMP_RM, W64, in_register(RCX));
}
