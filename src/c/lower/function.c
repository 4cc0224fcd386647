// A function's entry and exit.
#include "c/lower/lowerer.h"
#include "c/warn/flow.h"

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
    if (LIKELY(travels_as_scalar(type)) || type_has_variable_size(type)) {
        IrType scalar = type_has_variable_size(type) ? IR_I64 : type->memory_ir;
        abi_place_scalar(cursor, scalar);
        incoming.refs[0] = ir_parameter(l->func, scalar);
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

// The value has the type that was `passed`.
static ALWAYS_INLINE void store_parameter(Lowerer *l, Entity *parameter, const Type *passed, Value value) {
    const Type *type = parameter->type;
    if (UNLIKELY(type_has_variable_size(type))) {
        if (!parameter->is_captured)
            parameter->address = ir_slot(l->func, sizeof(uint64_t), sizeof(uint64_t));
        ir_store(l->func, IR_I64, ir_at(parameter->address), value.base);
    } else if (LIKELY(is_scalar(type))) {
        if (LIKELY(!parameter->is_captured))
            parameter->address = ir_slot(l->func, type->size, entity_alignment(parameter));
        if (UNLIKELY(passed->memory_ir != type->memory_ir) && is_scalar(passed))
            value.base = emit_conversion(l, type, passed, value.base);
        ir_store(l->func, type->memory_ir, ir_at(parameter->address), value.base);
    } else if (parameter->is_captured) {
        ir_copy(l->func, ir_at(parameter->address), value, type->size);
    } else {
        parameter->address = value.base;
    }
}

static ALWAYS_INLINE Value incoming_value(Lowerer *l, const Type *passed, const Incoming *incoming) {
    Value value = ir_at(incoming->refs[0]);
    if (UNLIKELY(!travels_as_scalar(passed)) && !type_has_variable_size(passed)) {
        if (!incoming->parts.in_memory) {
            value = new_temporary(l, passed);
            store_parts(l, value, &incoming->parts, incoming->refs);
        }
        value = emit_load(l, (Lvalue){value, passed->plain, NULL});
    }
    return value;
}

static void lower_microsoft_parameters(Lowerer *l, const FunctionBody *body) {
    const Value *values = take_microsoft_parameters(l);
    link_frames(l);
    for (uint32_t i = 0; i < body->parameter_count; i++) {
        store_parameter(l, body->parameters[i], body->passed_as[i], values[i]);
        if (l->describer)
            debug_keep_address(l->describer, l->func, body->parameters[i]->address);
    }
}

static bool is_restricted_pointer(const Type *type) {
    return type_is(type, IS_POINTER) && type->qualifiers & QUALIFIER_RESTRICT;
}

static void lower_parameters(Lowerer *l, const FunctionBody *body) {
    AbiCursor cursor = {0};
    Ref result_address = NO_REF;
    if (returns_in_memory(l, l->function->type->base)) {
        abi_place_scalar(&cursor, IR_I64);
        result_address = ir_parameter(l->func, IR_I64);
    }
    bool is_copy = UNLIKELY(l->forwarding) && body == l->forwarding->body;
    uint32_t rest_count = is_copy ? l->forwarding->count : 0;
    Incoming *incoming = ARENA_ARRAY_UNSET(&l->scratch, Incoming, body->parameter_count + rest_count);
    for (uint32_t i = 0; i < body->parameter_count; i++) {
        incoming[i] = take_parameter(l, &cursor, body->passed_as[i]);
        if (UNLIKELY(l->func->header.is_optimized) && is_restricted_pointer(body->parameters[i]->type))
            VEC_LAST(&l->func->insts).detail = PARAMETER_RESTRICTED;
    }
    for (uint32_t i = 0; i < rest_count; i++)
        incoming[body->parameter_count + i] = take_parameter(l, &cursor, l->forwarding->rest[i].type);
    for (uint32_t i = 0; is_copy && l->forwarding->known && i < body->parameter_count; i++)
        incoming[i].refs[0] = lower_known_argument(l, &l->forwarding->known[i], incoming[i].refs[0]);

    if (UNLIKELY(body->outer || body->nested.count))
        link_frames(l);
    if (result_address.bits) {
        l->result_address = ir_slot(l->func, sizeof(uint64_t), sizeof(uint64_t));
        ir_store(l->func, IR_I64, ir_at(l->result_address), result_address);
    }
    for (uint32_t i = 0; i < body->parameter_count; i++)
        store_parameter(l, body->parameters[i], body->passed_as[i],
                        incoming_value(l, body->passed_as[i], &incoming[i]));
    for (uint32_t i = 0; i < rest_count; i++)
        l->forwarding->rest[i].bound =
            incoming_value(l, l->forwarding->rest[i].type, &incoming[body->parameter_count + i]);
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

static bool is_instrumented(const Lowerer *l) {
    return l->options->instruments_functions && !entity_has(l->function, ATTRIBUTE_NO_INSTRUMENT_FUNCTION);
}

static void call_profiler(Lowerer *l, const char *name) {
    Func *func = l->func;
    Ref caller = ir_load(func, IR_I64, (Address){ir_frame_address(func), sizeof(uint64_t)});
    Ref self = l->function->symbol.index && !l->function->is_nested ? lower_global_address(l, l->function)
                                                                    : ir_symbol(func->header.symbol, true);
    CallArgument arguments[] = {{.value = self, .type = IR_I64}, {.value = caller, .type = IR_I64}};
    Ref callee = ir_symbol(object_named_symbol(l->object, str_from(name)), false);
    ir_call(func, &(Call){.callee = callee, .arguments = arguments, .argument_count = COUNT_OF(arguments)});
}

void emit_return(Lowerer *l, bool has_value, Value value) {
    const Type *type = l->function->type->base;
    if (UNLIKELY(is_instrumented(l))) {
        value = has_value ? snapshot(l, type, value) : value;
        call_profiler(l, "__cyg_profile_func_exit");
    }
    if (UNLIKELY(l->function->type->is_microsoft))
        emit_microsoft_return(l, has_value, value);
    else if (type->kind == TYPE_VOID)
        ir_return(l->func, IR_VOID, NO_REF, IR_VOID, NO_REF);
    else if (travels_as_scalar(type))
        ir_return(l->func, type->value_ir, has_value ? value.base : ref_immediate(0), IR_VOID, NO_REF);
    else
        return_aggregate(l, type, has_value, value);
}

static Hardening hardening_of(const Lowerer *l, const Entity *function) {
    Hardening hardening = l->options->hardening;
    if (UNLIKELY(l->options->protects_marked_functions) && entity_has(function, ATTRIBUTE_STACK_PROTECT))
        hardening.stack_protection = PROTECT_ALL;
    if (UNLIKELY(hardening.stack_protection) && entity_has(function, ATTRIBUTE_NO_STACK_PROTECTOR))
        hardening.stack_protection = PROTECT_NONE;
    hardening.realigns_stack |=
        UNLIKELY(function->attributes) && entity_has(function, ATTRIBUTE_FORCE_ALIGN_ARG_POINTER);
    return hardening;
}

static void write_function(Lowerer *l, SymbolId id, SectionId section, bool is_optimized) {
    const Entity *function = l->function;
    const FunctionBody *body = l->body;
    l->assumptions = is_optimized && !body->assumes_nothing ? l->options->assumptions : (Assumptions){0};
    ir_begin(l->func, &(FuncHeader){.symbol = id,
                                    .section = section,
                                    .alignment = requested_alignment(function->attributes),
                                    .is_variadic = function->type->is_variadic,
                                    .is_naked = entity_has(function, ATTRIBUTE_NAKED),
                                    .global_registers = l->unit->global_registers,
                                    .features = body->features,
                                    .is_microsoft = function->type->is_microsoft,
                                    .is_reentered = body->is_reentered,
                                    .hardening = hardening_of(l, function),
                                    .is_debugged = l->unit->describes_types && !l->optimizes &&
                                                   !entity_has(function, ATTRIBUTE_NAKED),
                                    .is_optimized = is_optimized,
                                    .loc = body->loc,
                                    .entry = body->block->loc,
                                    .exit = body->end});
    l->func->loc = body->block->loc;
    if (UNLIKELY(l->func->header.is_naked))
        lower_naked_parameters(l, body);
    else if (UNLIKELY(function->type->is_microsoft))
        lower_microsoft_parameters(l, body);
    else
        lower_parameters(l, body);
    if (UNLIKELY(is_instrumented(l)))
        call_profiler(l, "__cyg_profile_func_enter");
    if (UNLIKELY(l->options->exceptions))
        l->exception = ir_slot(l->func, sizeof(uint64_t), sizeof(uint64_t));
    allocate_locals(l, body->size_variables);
    if (body->parameter_sizes)
        lower_effects(l, body->parameter_sizes);
    lower_statement(l, body->block);
    l->func->loc = body->end;
    // Falling off the end gives zero, which `main` needs (C17 5.1.2.2.3).
    if (UNLIKELY(l->func->header.is_naked))
        ir_unreachable(l->func);
    else if (l->func->reachable)
        emit_return(l, false, (Value){0});
}

// What waits for the optimizer cannot take the quick path, so a function that it refuses is written again.
static NOINLINE void write_for_optimizer(Lowerer *l, SymbolId id, SectionId section) {
    note_function(l, id, l->function);
    bool is_optimized = !l->body->is_unoptimized;
    for (;; is_optimized = false) {
        write_function(l, id, section, is_optimized);
        VEC_EACH(target, &l->labelled)
            (*target)->label = (Label){0};
        l->labelled.count = 0;
        if (!is_optimized || graph_can_read(l->func) || l->unit->diags->error_count)
            return;
    }
}

void lower_function(Lowerer *l, Entity *function, FunctionBody *body, SymbolId id) {
    if (UNLIKELY(body->awaits_flow_checks))
        check_flow(l->unit, function, body, l->scratch);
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
    l->body = body;
    if (UNLIKELY(!function->type->has_prototype) && function->linkage == LINKAGE_EXTERNAL)
        note_unprototyped(l, function, body->passed_as, body->parameter_count);
    if (UNLIKELY(l->optimizes))
        write_for_optimizer(l, id, section);
    else
        write_function(l, id, section, false);

    if (function->attributes && id.index == function->symbol.index)
        register_constructors(l, function);
    l->sink.take(l->sink.context, l->func, (Definition){function, .body = body});
    l->scratch = scratch;
    // A copy of it may follow.
    body->awaits_flow_checks = false;
    body->statics.count = 0;
    VEC_EACH(nested, &body->nested)
        lower_function(l, *nested, (*nested)->body, symbol_of(l, *nested));
}
