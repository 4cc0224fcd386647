// The calling convention of Windows, for `ms_abi`. Each argument has eight bytes of stack, and the first four also
// travel in registers. So the caller writes them all to the stack, and the callee reads them all from there.
#include "x64/selector.h"

enum { REGISTER_ARGUMENTS = 4, ARGUMENT_SIZE = 8, FIRST_SAVED_SSE = 6, SAVED_SSE_COUNT = 10 };

static const uint8_t integer_arguments[REGISTER_ARGUMENTS] = {RCX, RDX, R8, R9};

static Operand parameter_home(uint32_t position) {
    return memory_at(RBP, (int32_t)(STACK_PARAMETERS_OFFSET + ARGUMENT_SIZE * position));
}

static void move_preserved_registers(Selector *s, Form integer_form, Form sse_form) {
    Operand area = s->saved_for_microsoft;
    for (int i = 0; i < SAVED_SSE_COUNT; i++, area = displaced(area, 16))
        x64_r_rm(&s->code, sse_form, W128, XMM0 + FIRST_SAVED_SSE + i, area);
    x64_r_rm(&s->code, integer_form, W64, RSI, area);
    x64_r_rm(&s->code, integer_form, W64, RDI, displaced(area, 8));
}

void x64_save_microsoft_registers(Selector *s) {
    s->saved_for_microsoft = x64_new_cell(s, 16 * SAVED_SSE_COUNT + 16, UINT32_MAX);
    move_preserved_registers(s, X_STORE, X_SSE_STORE);
    for (uint32_t i = 0; i < REGISTER_ARGUMENTS; i++)
        x64_store(s, IR_I64, parameter_home(i), in_register(integer_arguments[i]));
}

void x64_restore_microsoft_registers(Selector *s) {
    move_preserved_registers(s, X_LOAD, X_SSE_LOAD);
}

void x64_select_microsoft_parameters(Selector *s) {
    uint32_t position = 0;
    for (const Inst *inst = &s->insts[s->now]; inst->op == IR_PARAMETER; inst++, s->now++, position++) {
        Operand home = parameter_home(position);
        if (ir_type_is_float(inst->type) && position < REGISTER_ARGUMENTS) {
            x64_store(s, inst->type, home, in_register(XMM0 + position));
        } else if (ir_type_is_narrow(inst->type)) {
            x64_load(s, inst->type, RAX, home);
            x64_store(s, IR_I32, home, in_register(RAX));
        }
        define_as(s, home);
    }
    s->parameters.stack_bytes = ARGUMENT_SIZE * position;
    s->now--;
}

int32_t x64_pass_microsoft_arguments(Selector *s) {
    uint32_t count = 0;
    while (s->insts[s->now + count].op != IR_CALL)
        count++;
    int32_t size = (int32_t)align_up(ARGUMENT_SIZE * MAX(count, REGISTER_ARGUMENTS), X64_STACK_ALIGNMENT);
    x64_r_i(&s->code, X_SUB_I, W64, RSP, size);
    for (uint32_t i = 0; i < count; i++, s->now++, s->locked = 0) {
        const Inst *argument = &s->insts[s->now];
        x64_store(s, ir_type_is_narrow(argument->type) ? IR_I32 : argument->type,
                  memory_at(RSP, (int32_t)(ARGUMENT_SIZE * i)), use(s, argument->args[0]));
    }
    spill_all(s);
    // A variadic function looks for a float in both kinds of register.
    for (uint32_t i = 0; i < MIN(count, REGISTER_ARGUMENTS); i++) {
        x64_move(s, W64, integer_arguments[i], memory_at(RSP, (int32_t)(ARGUMENT_SIZE * i)));
        x64_move(s, W64, XMM0 + i, memory_at(RSP, (int32_t)(ARGUMENT_SIZE * i)));
    }
    return size;
}
