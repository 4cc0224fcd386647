// The translation unit: what is defined as it comes, and what has to wait for the end.
#include "c/lower/lowerer.h"
#include "x64/notes.h"

// Half of a usual stack.
enum { STACK_BUDGET = 4 << 20 };

Lowerer *lowerer_new(Unit *unit, Object *object, Func *first, FuncSink sink, Describer *describer) {
    Lowerer *l = ARENA_NEW(&unit->arena, Lowerer);
    l->func = first;
    l->stack_limit = (uintptr_t)__builtin_frame_address(0) - STACK_BUDGET;
    l->unit = unit;
    l->object = object;
    l->options = unit->options;
    l->optimizes = options_use_optimizer(unit->options);
    l->sink = sink;
    l->describer = describer;
    l->scratch = arena_new(unit->arena.pool);
    return l;
}

void lower_definition(Lowerer *l, const Definition *definition) {
    if (definition->body)
        lower_function(l, definition->entity, definition->body, symbol_of(l, definition->entity));
    else
        lower_data(l, definition->entity, definition->initializer);
}

static void lower_tentative(Lowerer *l, Entity *variable) {
    Unit *unit = l->unit;
    Str name = entity_name(unit, variable);
    if (variable->type->kind == TYPE_ARRAY && type_is(variable->type, IS_INCOMPLETE)) {
        diag_warning(unit->diags, WARN_UNNAMED, variable->loc, "the array '%.*s' has no size, so it gets one element",
                     STR_ARGS(name));
        variable->type = type_array_of(&unit->types, variable->type->base, 1);
    }
    if (type_is(variable->type, IS_INCOMPLETE))
        diag_error(unit->diags, variable->loc, "'%.*s' has the incomplete type '%s'", STR_ARGS(name),
                   type_text(&unit->arena, unit->names, variable->type));
    else
        lower_data(l, variable, NULL);
}

// An alias names its target in a string, which no tree shows as a use.
static void want_alias_target(Lowerer *l, const Entity *alias) {
    const Attribute *target = alias_target(alias);
    VEC_EACH(other, &l->unit->unfinished)
        if (target && (*other)->kind == ENTITY_FUNCTION && (*other)->body &&
            str_equal(entity_name(l->unit, *other), target->text))
            symbol_of(l, *other);
}

static void lower_inline(Lowerer *l, Entity *function) {
    FunctionBody *body = function->body;
    SymbolId symbol = function_is_inline_only(function) ? inline_copy_of(l, function) : function->symbol;
    if (!body || body->is_lowered || !symbol.index)
        return;
    body->is_lowered = true;
    lower_function(l, function, body, symbol);
}

void lower_remaining(Lowerer *l) {
    if (l->options->control_flow_features)
        x64_note_control_flow_features(l->object, l->options->control_flow_features);
    VEC_EACH(each, &l->unit->unfinished) {
        Entity *entity = *each;
        if (alias_target(entity)) {
            symbol_of(l, entity);
            want_alias_target(l, entity);
        } else if (entity->kind == ENTITY_STATIC_DATA) {
            if (!entity->is_defined)
                lower_tentative(l, entity);
        } else if (entity->symbol.index) {
            VEC_PUSH(&l->unit->arena, &l->wanted, entity);
        } else if (entity->body && function_is_needed_anyway(entity)) {
            symbol_of(l, entity);
        }
    }
    for (uint32_t wanted = 0, copied = 0; wanted < l->wanted.count || copied < l->forwardings.count;) {
        if (wanted < l->wanted.count)
            lower_inline(l, l->wanted.items[wanted++]);
        else
            lower_forwarding_copy(l, l->forwardings.items[copied++]);
    }
}
