// GNU C's nested functions: their names, and which variables around them they use.
#include "c/parse/declaration.h"

Entity *declare_nested(Parser *p, const Specifiers *specifiers, const Declarator *declarator, bool defines) {
    if (specifiers->storage && specifiers->storage != STORAGE_AUTO) {
        Diag *diag =
            diag_error(p->diags, declarator->loc, "'%s' is defined inside '%s', so it cannot be 'static' or 'extern'",
                       spell(p, declarator->name), spell(p, p->function->entity->name));
        diag_help(diag, "is a '}' missing before it?");
        parse_unwind(p);
    }
    if (declarator->type->is_microsoft)
        parse_fail(p, declarator->loc, "a nested function cannot be 'ms_abi'");
    Entity *function = binding_of(p, declarator->name)->entity;
    if (function && function->is_nested && function->scope_depth == p->scope_depth) {
        if (defines && function->is_defined)
            report_redefinition(p, function, declarator->loc);
        if (!types_compatible(p->types, function->type, declarator->type))
            parse_fail(p, declarator->loc, "conflicting types for '%s': '%s' here", spell(p, function->name),
                       describe(p, declarator->type));
        function->type = type_composite(p->types, declarator->type, function->type);
    } else {
        function = entity_new(&p->trees, ENTITY_FUNCTION, declarator->name, declarator->loc, declarator->type);
        function->is_nested = true;
        bind_new_entity(p, function);
        VEC_PUSH(&p->trees, &p->function->body->nested, function);
    }
    function->attributes = attributes_joined(p, declarator->attributes, function->attributes);
    return function;
}

static void capture(Parser *p, FunctionBody *body, Entity *variable) {
    if (!variable->is_captured)
        VEC_PUSH(&p->trees, &body->captured, variable);
    variable->is_captured = true;
}

// Those of functions further out are found when the function in between ends.
void capture_variables(Parser *p, FunctionBody *nested, uint32_t function_count) {
    for (uint32_t i = p->function->first_entity; i < p->scoped_entities.count; i++) {
        Entity *entity = p->scoped_entities.items[i];
        if (entity->kind == ENTITY_LOCAL && entity->mentioned_in >= function_count)
            capture(p, p->function->body, entity);
        if (entity->is_captured && p->unit->describes_types)
            push_entity(p, &nested->visible_captures, entity);
    }
}

void finish_nested_functions(Parser *p, FunctionBody *body) {
    // A type can bring one of these into use with no expression that names it.
    for (Entity *size = body->size_variables; size; size = size->next_local)
        capture(p, body, size);
    VEC_EACH(function, &body->nested)
        if (!(*function)->is_defined)
            diag_error(p->diags, (*function)->loc, "the nested function '%s' is never defined",
                       spell(p, (*function)->name));
}
