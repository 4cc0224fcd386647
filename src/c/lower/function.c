// A function's entry and exit.
#include "c/lower/lowerer.h"

// What the caller passes for one parameter.
typedef struct {
    AbiParts parts; // of an aggregate
    Ref refs[2];
} Incoming;

static bool returns_in_memory(Lowerer *l, const Type *result) {
    if (travels_as_scalar(result) || result->kind == TYPE_VOID)
        return false;
    AbiShape shape = shape_of(l, result);
    return abi_result_parts(&shape).in_memory;
}

static Incoming take_parameter(Lowerer *l, AbiCursor *cursor, const Type *type) {
    Incoming incoming = {0};
    if (LIKELY(travels_as_scalar(type))) {
        abi_place_scalar(cursor, type->value_ir);
        incoming.refs[0] = ir_parameter(l->func, type->memory_ir);
        return incoming;
    }
    AbiShape shape = shape_of(l, type);
    incoming.parts = abi_argument_parts(cursor, &shape);
    if (incoming.parts.in_memory)
        incoming.refs[0] = ir_block_parameter(l->func, block_size(l, type), shape.alignment);
    for (unsigned i = 0; i < incoming.parts.count; i++)
        incoming.refs[i] = ir_parameter(l->func, incoming.parts.types[i]);
    return incoming;
}

static void give_home(Lowerer *l, Entity *parameter, const Type *passed, const Incoming *incoming) {
    const Type *type = parameter->type;
    if (incoming->parts.in_memory) {
        parameter->address = incoming->refs[0];
    } else if (LIKELY(is_scalar(type))) {
        parameter->address = ir_slot(l->func, type->size, entity_alignment(parameter));
        Ref value = incoming->refs[0];
        if (UNLIKELY(passed->memory_ir != type->memory_ir) && is_scalar(passed))
            value = emit_conversion(l, type, passed, value);
        ir_store(l->func, type->memory_ir, ir_at(parameter->address), value);
    } else {
        parameter->address = new_temporary(l, type).base;
        store_parts(l, ir_at(parameter->address), &incoming->parts, incoming->refs);
    }
}

static void lower_parameters(Lowerer *l, const FunctionBody *body) {
    AbiCursor cursor = {0};
    Ref result_address = NO_REF;
    if (returns_in_memory(l, l->function->type->base)) {
        abi_place_scalar(&cursor, IR_I64);
        result_address = ir_parameter(l->func, IR_I64);
    }
    Incoming *incoming = ARENA_ARRAY_UNSET(&l->scratch, Incoming, body->parameter_count);
    for (uint32_t i = 0; i < body->parameter_count; i++)
        incoming[i] = take_parameter(l, &cursor, body->passed_as[i]);

    if (result_address.bits) {
        l->result_address = ir_slot(l->func, sizeof(uint64_t), sizeof(uint64_t));
        ir_store(l->func, IR_I64, ir_at(l->result_address), result_address);
    }
    for (uint32_t i = 0; i < body->parameter_count; i++)
        give_home(l, body->parameters[i], body->passed_as[i], &incoming[i]);
}

static void return_aggregate(Lowerer *l, const Type *type, bool has_value, Value value) {
    AbiShape shape = shape_of(l, type);
    AbiParts parts = abi_result_parts(&shape);
    if (parts.in_memory) {
        if (has_value)
            ir_copy(l->func, ir_at(ir_load(l->func, IR_I64, ir_at(l->result_address))), spill(l, type, value),
                    type->size);
        ir_return(l->func, IR_I64, ir_load(l->func, IR_I64, ir_at(l->result_address)), IR_VOID, NO_REF);
        return;
    }
    Ref refs[2] = {0};
    load_parts(l, type, has_value ? value : emit_load(l, (Lvalue){new_temporary(l, type), type->plain, NULL}), &parts,
               refs);
    ir_return(l->func, parts.types[0], refs[0], parts.types[1], refs[1]);
}

void emit_return(Lowerer *l, bool has_value, Value value) {
    const Type *type = l->function->type->base;
    if (type->kind == TYPE_VOID)
        ir_return(l->func, IR_VOID, NO_REF, IR_VOID, NO_REF);
    else if (travels_as_scalar(type))
        ir_return(l->func, type->value_ir, has_value ? value.base : ref_immediate(0), IR_VOID, NO_REF);
    else
        return_aggregate(l, type, has_value, value);
}

void lower_function(Lowerer *l, Entity *function, const FunctionBody *body, SymbolId id) {
    Arena scratch = l->scratch;
    ObjSymbol *symbol = object_symbol(l->object, id);
    if (UNLIKELY(symbol->type != STT_NOTYPE))
        report_symbol_clash(l, function, id);
    symbol->type = STT_FUNC;
    VEC_EACH(definition, &body->statics)
        lower_data(l, definition->entity, definition->initializer);

    SectionId section = section_for(l, function, IN_TEXT);
    if (UNLIKELY(object_section_type(l->object, section) == SHT_NOBITS))
        diag_fatal(l->unit->diags, body->loc, "the section of '%.*s' holds only zeros",
                   STR_ARGS(entity_name(l->unit, function)));

    l->function = function;
    l->features = body->features;
    ir_begin(l->func, &(FuncHeader){.symbol = id,
                                    .section = section,
                                    .alignment = requested_alignment(function->attributes),
                                    .is_variadic = function->type->is_variadic,
                                    .features = body->features,
                                    .loc = body->loc});
    lower_parameters(l, body);
    allocate_locals(l, body->size_variables);
    if (body->parameter_sizes)
        lower_effects(l, body->parameter_sizes);
    lower_statement(l, body->block);
    l->func->loc = body->end;
    // Falling off the end gives zero, which `main` needs (C17 5.1.2.2.3).
    if (l->func->reachable)
        emit_return(l, false, (Value){0});

    if (function->attributes && id.index == function->symbol.index)
        register_constructors(l, function);
    l->func = l->sink.take(l->sink.context, l->func);
    l->scratch = scratch;
}
