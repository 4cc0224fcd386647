// Nested functions, and jumps from one function into another.
//
// A function with nested ones keeps a record in its frame, whose address each of them gets as its chain. After a head,
// the record holds a trampoline for each one whose address is taken, and then the captured variables themselves.
#include "c/lower/lowerer.h"

// The first three are what ir_long_jump takes.
enum { FRAME_WORD = 0, LABEL_WORD = 8, STACK_WORD = 16, OUTER_RECORD_WORD = 24, HEAD_SIZE = 32 };

typedef struct {
    uint64_t size;
    uint32_t alignment;
    Ref start; // none while it is only measured
} Record;

static Ref add_field(Lowerer *l, Record *record, uint64_t size, uint32_t alignment) {
    uint64_t offset = align_up(record->size, alignment);
    record->size = MIN(offset + size, OBJECT_SIZE_LIMIT / 2);
    record->alignment = MAX(record->alignment, alignment);
    return record->start.bits ? ir_address_value(l->func, ir_offset(l->func, ir_at(record->start), (int64_t)offset))
                              : NO_REF;
}

static Record lay_out(Lowerer *l, FunctionBody *body, Ref start) {
    Record record = {HEAD_SIZE, sizeof(uint64_t), start};
    body->record = start;
    VEC_EACH(function, &body->nested)
        if ((*function)->needs_trampoline)
            (*function)->body->trampoline = add_field(l, &record, ABI_TRAMPOLINE_SIZE, sizeof(uint64_t));
    VEC_EACH(each, &body->captured) {
        Entity *variable = *each;
        variable->address = type_has_variable_size(variable->type)
                                ? add_field(l, &record, sizeof(uint64_t), sizeof(uint64_t))
                                : add_field(l, &record, variable->type->size, variable_alignment(variable));
    }
    return record;
}

static void write_trampoline(Lowerer *l, Entity *function) {
    diag_warning(l->unit->diags, WARN_TRAMPOLINES, function->loc,
                 "the address of the nested function '%.*s' is taken, so the stack must be executable",
                 STR_ARGS(entity_name(l->unit, function)));
    object_section(l->object, STR(".note.GNU-stack"), SHT_PROGBITS, SHF_EXECINSTR);
    abi_write_trampoline(l->func, function->body->trampoline, ir_symbol(symbol_of(l, function), true), l->body->record);
}

void link_frames(Lowerer *l) {
    Func *func = l->func;
    FunctionBody *body = l->body;
    Ref chain = body->outer ? ir_chain_parameter(func) : NO_REF;
    for (FunctionBody *outer = body->outer; outer; outer = outer->outer) {
        lay_out(l, outer, chain);
        if (l->describer)
            debug_keep_address(l->describer, func, chain);
        if (outer->outer)
            chain = ir_load(func, IR_I64, (Address){chain, OUTER_RECORD_WORD});
    }
    if (!body->nested.count)
        return;
    Record measured = lay_out(l, body, NO_REF);
    lay_out(l, body, ir_slot(func, measured.size, measured.alignment));
    if (body->outer)
        ir_store(func, IR_I64, (Address){body->record, OUTER_RECORD_WORD}, body->outer->record);
    if (body->is_reentered)
        ir_store(func, IR_I64, (Address){body->record, FRAME_WORD}, ir_frame_address(func));
    note_stack_pointer(l);
    VEC_EACH(function, &body->nested)
        if ((*function)->needs_trampoline)
            write_trampoline(l, *function);
}

void note_stack_pointer(Lowerer *l) {
    if (l->body->is_reentered && l->body->nested.count)
        ir_store(l->func, IR_I64, (Address){l->body->record, STACK_WORD}, ir_save_stack(l->func));
}

void lower_far_jump(Lowerer *l, JumpTarget *target) {
    Ref record = target->owner->record;
    ir_store(l->func, IR_I64, (Address){record, LABEL_WORD}, ir_symbol(label_symbol(l, target), true));
    ir_long_jump(l->func, record);
}

Ref lower_set_jump(Lowerer *l, Ref buffer) {
    Func *func = l->func;
    if (!func->reachable)
        return ref_immediate(0);
    Address result = ir_at(ir_slot(func, sizeof(int32_t), sizeof(int32_t)));
    Label again = ir_new_label(func), done = ir_new_label(func);
    SymbolId symbol = object_private_symbol(l->object, STR(""));
    ir_store(func, IR_I64, (Address){buffer, FRAME_WORD}, ir_frame_address(func));
    ir_store(func, IR_I64, (Address){buffer, LABEL_WORD}, ir_symbol(symbol, true));
    ir_store(func, IR_I64, (Address){buffer, STACK_WORD}, ir_save_stack(func));
    ir_store(func, IR_I32, result, ref_immediate(0));
    ir_jump(func, done);
    ir_place_label(func, again);
    ir_name_label(func, again, symbol);
    ir_store(func, IR_I32, result, ref_immediate(1));
    ir_place_label(func, done);
    return ir_load(func, IR_I32, result);
}
