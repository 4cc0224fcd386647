// Function definitions (C17 6.9.1).
#include "c/parse/declaration.h"
#include "c/parse/expr.h"

static void reopen_prototype_scope(Parser *p, const ParameterList *list) {
    for (uint32_t i = 0; i < list->name_count; i++)
        bind_entity(p, list->names[i]);
    for (uint32_t i = 0; i < list->tag_count; i++)
        bind_tag(p, list->tags[i]);
}

static void parse_old_style_declaration(Parser *p, FunctionBody *body) {
    Specifiers specifiers;
    parse_specifiers(p, &specifiers, true);
    do {
        Declarator declarator;
        parse_declarator(p, &specifiers, DECLARATOR_PARAMETER, &declarator);
        Entity *parameter = declarator.name.id ? look_up(p, declarator.name) : NULL;
        if (!parameter || !parameter->is_parameter || parameter->scope_depth != p->scope_depth)
            parse_fail(p, declarator.loc, "'%s' is not in the list of parameters", spell(p, declarator.name));
        if (!parameter->is_implicit)
            report_redeclaration(p, parameter, ENTITY_LOCAL, declarator.loc);
        parameter->type = parameter_type(p, &specifiers, &declarator);
        parameter->loc = declarator.loc;
        parameter->is_implicit = false;
        if (declarator.sizes)
            body->parameter_sizes = expr_after(p, body->parameter_sizes, declarator.sizes);
    } while (take_if(p, TOKEN_COMMA));
    expect(p, TOKEN_SEMICOLON);
}

static void parse_old_style_declarations(Parser *p, FunctionBody *body) {
    while (!next_is(p, TOKEN_LEFT_BRACE)) {
        if (!token_starts(p, *p->at, STARTS_DECLARATION))
            parse_fail_expecting_token(p, TOKEN_LEFT_BRACE);
        parse_old_style_declaration(p, body);
    }
    for (uint32_t i = 0; i < body->parameter_count; i++) {
        const Entity *parameter = body->parameters[i];
        if (parameter->is_implicit)
            report_implicit_int(p, &(Declarator){.name = parameter->name, .loc = parameter->loc});
    }
}

// Callers promote the arguments, unless a prototype has told them otherwise.
static void choose_old_style_types(Parser *p, const Entity *function, FunctionBody *body) {
    const Type *type = function->type;
    if (type->has_prototype && type->parameter_count != body->parameter_count)
        parse_fail(p, body->loc, "'%s' has %u parameters here, but %u in its prototype", spell(p, function->name),
                   body->parameter_count, type->parameter_count);
    body->passed_as = ARENA_ARRAY_UNSET(&p->trees, Type *, body->parameter_count);
    for (uint32_t i = 0; i < body->parameter_count; i++) {
        const Entity *parameter = body->parameters[i];
        Type *promoted = type_promoted_argument(p->types, parameter->type);
        Type *passed = body->passed_as[i] = type->has_prototype ? type->parameters[i] : promoted;
        if (!types_compatible(p->types, passed, promoted) &&
            !types_compatible(p->types, passed, parameter->type->plain))
            parse_fail(p, parameter->loc, "the parameter '%s' is '%s' here, but '%s' in the prototype",
                       spell(p, parameter->name), describe(p, parameter->type), describe(p, passed));
    }
}

static void check_signature(Parser *p, const Entity *function, const FunctionBody *body) {
    const Type *result = function->type->base;
    if (UNLIKELY(type_is(result, IS_INCOMPLETE) && result->kind != TYPE_VOID))
        parse_fail(p, body->loc, "'%s' returns the incomplete type '%s'", spell(p, function->name),
                   describe(p, result));
    for (uint32_t i = 0; i < body->parameter_count; i++) {
        const Entity *parameter = body->parameters[i];
        if (UNLIKELY(type_is(parameter->type, IS_INCOMPLETE)))
            parse_fail(p, parameter->loc, "the parameter '%s' has the incomplete type '%s'", spell(p, parameter->name),
                       describe(p, parameter->type));
    }
}

static void parse_body(Parser *p, Entity *function, const ParameterList *list, FunctionBody *body) {
    FunctionState state = {.entity = function, .body = body};
    Scope outer = open_scope(p);
    reopen_prototype_scope(p, list);
    if (list->has_prototype) {
        body->passed_as = function->type->parameters;
    } else {
        parse_old_style_declarations(p, body);
        choose_old_style_types(p, function, body);
    }
    check_signature(p, function, body);

    p->function = &state;
    p->function_count++;
    body->block = parse_block_in_scope(p);
    body->end = p->at[-1].loc;
    body->size_variables = p->size_variables;
    check_label_uses(p);
    p->function = NULL;
    p->function_count++;
    close_scope(p, outer);
}

void parse_function_definition(Parser *p, const Specifiers *specifiers, const Declarator *declarator) {
    const ParameterList *list = declarator->function;
    if (p->function)
        parse_fail(p, declarator->loc, "'%s' is defined inside '%s', and nested functions are not supported",
                   spell(p, declarator->name), spell(p, p->function->entity->name));
    if (specifiers->storage == STORAGE_TYPEDEF)
        parse_fail(p, specifiers->loc, "a typedef cannot have a body");
    if (list->star_loc.offset)
        parse_fail(p, list->star_loc, "'[*]' can only stand in a prototype, not in a definition");
    if (!specifiers->names_type)
        report_implicit_int(p, declarator);

    Entity *function = declare_linked(p, specifiers, declarator, true);
    function->is_defined = true;
    function->loc = declarator->loc;
    FunctionBody *body = ARENA_NEW(&p->trees, FunctionBody);
    body->parameters = list->parameters.items;
    body->parameter_count = list->parameters.count;
    body->parameter_sizes = list->sizes;
    body->loc = declarator->loc;
    body->features = p->unit->options->features;
    parse_body(p, function, list, body);

    // Headers are full of inline functions that a file never calls.
    bool may_be_unneeded =
        function->is_inline && (function->linkage == LINKAGE_INTERNAL || !function->has_external_definition);
    function->body = may_be_unneeded ? body : NULL;
    if (may_be_unneeded) {
        p->keeps_trees = true;
        unit_finish_later(p->unit, function);
    } else {
        define(p, (Definition){.entity = function, .body = body});
    }
}
