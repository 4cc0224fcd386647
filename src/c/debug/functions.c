// Functions, with their parameters, scopes, variables and labels (DWARF 5 sections 3.3, 3.5, 3.6 and 4.1).
#include "c/debug/describer.h"

// ---- While the function is lowered

static bool needs_entry(const Describer *d, const Stmt *block) {
    return d->unit->describes_types && (block->block.locals || block->block.statics);
}

void debug_open_scope(Describer *d, const Func *func, const Stmt *block) {
    if (d->events_are_optimized != func->header.is_optimized)
        d->events.count = 0;
    d->events_are_optimized = func->header.is_optimized;
    if (!needs_entry(d, block))
        return;
    VEC_PUSH(&d->arena, &d->open_scopes, d->events.count);
    VEC_PUSH(&d->arena, &d->events, (ScopeEvent){.kind = EVENT_OPEN, .inst = func->insts.count, .block = block});
}

void debug_close_scope(Describer *d, const Func *func, const Stmt *block) {
    if (!needs_entry(d, block))
        return;
    d->events.items[d->open_scopes.items[--d->open_scopes.count]].end = func->insts.count;
    VEC_PUSH(&d->arena, &d->events, (ScopeEvent){.kind = EVENT_CLOSE, .inst = func->insts.count, .block = block});
}

void debug_note_label(Describer *d, const Func *func, const JumpTarget *label) {
    if (d->unit->describes_types && !func->header.is_optimized)
        VEC_PUSH(&d->arena, &d->events, (ScopeEvent){.kind = EVENT_LABEL, .inst = func->insts.count, .label = label});
}

void debug_keep_address(Describer *d, Func *func, Ref address) {
    if (!func->header.is_debugged || ref_kind(address) != REF_INST)
        return;
    Ref slot = ir_slot(func, sizeof(uint64_t), sizeof(uint64_t));
    ir_store(func, IR_I64, ir_at(slot), address);
    VEC_PUSH(&d->arena, &d->kept, (KeptAddress){address, slot});
}

// ---- Where variables are

static bool push_home(const Describer *d, DwarfExpression *expression, Ref address, bool wants_contents) {
    DwarfHome home = codegen_home(d->codegen, address);
    if (home.kind != HOME_NONE)
        (wants_contents ? dwarf_push_contents : dwarf_push_home)(expression, home);
    return home.kind != HOME_NONE;
}

static bool push_address(const Describer *d, DwarfExpression *expression, Ref address) {
    VEC_EACH(kept, &d->kept)
        if (kept->address.bits == address.bits)
            return push_home(d, expression, kept->slot, true);
    return push_home(d, expression, address, false);
}

// Lowering made its address by adding a constant to that of a record.
static bool push_captured(const Describer *d, DwarfExpression *expression, Ref address) {
    if (ref_kind(address) != REF_INST || ref_index(address) >= d->func->insts.count)
        return false;
    const Inst *sum = &d->func->insts.items[ref_index(address)];
    if (sum->op != IR_ADD || ref_kind(sum->args[1]) != REF_IMMEDIATE || !push_address(d, expression, sum->args[0]))
        return false;
    dwarf_push_with_operand(expression, DW_OP_plus_uconst, (uint64_t)ref_immediate_value(sum->args[1]));
    return true;
}

static bool push_variable(const Describer *d, DwarfExpression *expression, const Entity *variable,
                          bool wants_contents) {
    if (!d->func)
        return false;
    if (!variable->is_captured)
        return wants_contents ? push_home(d, expression, variable->address, true)
                              : push_address(d, expression, variable->address);
    bool is_found = push_captured(d, expression, variable->address);
    if (is_found && wants_contents)
        dwarf_push_operation(expression, DW_OP_deref);
    return is_found;
}

bool push_contents(const Describer *d, DwarfExpression *expression, const Entity *variable) {
    return push_variable(d, expression, variable, true);
}

// ---- Variables

static void describe_variable(Describer *d, DwarfTag tag, const Entity *variable) {
    if (d->outline.origin)
        outline_variable(d, tag, variable);
    dwarf_begin_entry(d->dwarf, tag);
    put_name(d, variable->name);
    put_declaration_place(d, variable->loc);
    put_type(d, variable->type);
    // What has a variable size is reached through a pointer.
    DwarfExpression location = {0};
    if (push_variable(d, &location, variable, type_has_variable_size(variable->type)))
        dwarf_expression(d->dwarf, DW_AT_location, &location);
    dwarf_end_entry(d->dwarf);
}

// A block lists its variables from the last to the first, and debuggers show them in the order of the file.
static void describe_variables_of(Describer *d, const Stmt *block) {
    Arena *arena = &d->arena;
    d->declared.count = 0;
    for (const Entity *variable = block->block.locals; variable; variable = variable->next_local)
        if (variable->name.id)
            VEC_PUSH(arena, &d->declared, variable);
    for (const EntityList *each = block->block.statics; each; each = each->next)
        VEC_PUSH(arena, &d->declared, each->entity);
    for (uint32_t i = d->declared.count; i--;) {
        const Entity *variable = d->declared.items[i];
        if (variable->kind == ENTITY_LOCAL)
            describe_variable(d, DW_TAG_variable, variable);
        else
            describe_static_variable(d, variable);
    }
}

// False if the name was taken.
static bool take_name(Describer *d, NameMap *taken, Name name) {
    void **slot = name.id ? name_map_slot(&d->arena, taken, name) : NULL;
    bool is_free = slot && !*slot;
    if (is_free)
        *slot = taken;
    return is_free;
}

// A nested function shows the captured variables around it as its own, but for those that nearer ones hide.
static void describe_outer_variables(Describer *d, const FunctionBody *body) {
    NameMap taken = {0};
    for (uint32_t i = 0; i < body->parameter_count; i++)
        take_name(d, &taken, body->parameters[i]->name);
    for (const Entity *variable = body->block->block.locals; variable; variable = variable->next_local)
        take_name(d, &taken, variable->name);
    for (; body->outer; body = body->outer)
        for (const EntityList *each = body->visible_captures; each; each = each->next)
            if (take_name(d, &taken, each->entity->name))
                describe_variable(d, DW_TAG_variable, each->entity);
}

// ---- Scopes

static SymbolId symbol_at(Describer *d, uint32_t inst) {
    SymbolId symbol = object_private_symbol(d->object, STR(""));
    codegen_name_place(d->codegen, symbol, inst);
    return symbol;
}

static void describe_label(Describer *d, const ScopeEvent *event) {
    dwarf_begin_entry(d->dwarf, DW_TAG_label);
    put_name(d, event->label->name);
    put_declaration_place(d, event->label->loc);
    dwarf_address(d->dwarf, DW_AT_low_pc, symbol_at(d, event->inst));
    dwarf_end_entry(d->dwarf);
}

static void begin_block(Describer *d, const ScopeEvent *event) {
    if (d->outline.origin)
        outline_open_scope(d, event->inst);
    dwarf_begin_entry(d->dwarf, DW_TAG_lexical_block);
    if (!d->outline.origin) {
        SymbolId start = symbol_at(d, event->inst), end = symbol_at(d, event->end);
        dwarf_code_range(d->dwarf, start, end);
    }
    dwarf_begin_children(d->dwarf);
}

static void end_block(Describer *d, const ScopeEvent *event) {
    if (d->outline.origin)
        outline_close_scope(d, event->inst);
    dwarf_end_children(d->dwarf);
}

// The outermost block shares the scope of the parameters.
static void describe_scopes(Describer *d, const Stmt *outermost) {
    VEC_EACH(event, &d->events) {
        switch (event->kind) {
        case EVENT_OPEN:
            if (event->block != outermost)
                begin_block(d, event);
            describe_variables_of(d, event->block);
            break;
        case EVENT_CLOSE:
            if (event->block != outermost)
                end_block(d, event);
            break;
        case EVENT_LABEL: describe_label(d, event); break;
        }
    }
    d->events.count = 0;
}

// ---- The function

static void describe_inside(Describer *d, const Entity *function, const FunctionBody *body) {
    for (uint32_t i = 0; i < body->parameter_count; i++)
        describe_variable(d, DW_TAG_formal_parameter, body->parameters[i]);
    if (function->type->is_variadic) {
        dwarf_begin_entry(d->dwarf, DW_TAG_unspecified_parameters);
        dwarf_end_entry(d->dwarf);
    }
    describe_scopes(d, body->block);
    describe_outer_variables(d, body);
    dwarf_end_children(d->dwarf);
}

SymbolId put_function_code(Describer *d) {
    // Not by its own symbol: another file's definition may override that.
    SymbolId start = symbol_at(d, 0), end = symbol_at(d, END_OF_CODE);
    dwarf_cover_code(d->dwarf, start, end);
    dwarf_code_range(d->dwarf, start, end);
    if (d->unit->describes_types) {
        DwarfExpression frame_base = {0};
        dwarf_push_operation(&frame_base, DW_OP_call_frame_cfa);
        dwarf_expression(d->dwarf, DW_AT_frame_base, &frame_base);
    }
    return start;
}

static void describe_function(Describer *d, const Entity *function, const FunctionBody *body) {
    Dwarf *dwarf = d->dwarf;
    dwarf_begin_entry(dwarf, DW_TAG_subprogram);
    put_name(d, function->name);
    put_declaration_place(d, body->loc);
    put_linkage(d, function);
    if (d->outline.origin)
        dwarf_unsigned(dwarf, DW_AT_inline, DW_INL_inlined);
    else
        put_function_code(d);
    if (d->unit->describes_types) {
        put_type(d, function->type->base);
        dwarf_flag(dwarf, DW_AT_prototyped, function->type->has_prototype);
    }
    bool has_inside = body->parameter_count || function->type->is_variadic || body->outer || d->events.count;
    if (d->unit->describes_types && has_inside) {
        dwarf_begin_children(dwarf);
        describe_inside(d, function, body);
    } else {
        dwarf_end_entry(dwarf);
    }
    write_types(d, &d->variable_types);
    d->variable_types.labels = (Map){0};
}

void debug_describe_function(Describer *d, const Entity *function, const FunctionBody *body, const Func *func) {
    d->func = func;
    describe_function(d, function, body);
    d->kept.count = 0;
    d->func = NULL;
}

void debug_outline_function(Describer *d, const Entity *function, const FunctionBody *body, Func *func) {
    func->header.trail = trail_new(&d->arena);
    func->header.trail->has_variables = d->unit->describes_types;
    d->outline = (Outline){.func = func, .trail = func->header.trail};
    outline_open_scope(d, 0);
    describe_function(d, function, body);
    outline_close_scope(d, func->insts.count);
}
