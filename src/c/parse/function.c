// Function definitions (C17 6.9.1).
#include "c/parse/declaration.h"
#include "c/parse/expr.h"
#include "c/warn/warn.h"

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
        parameter->attributes = declarator.attributes;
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
        if (parameter->is_implicit && p->dialect->standard < C99)
            diag_warning(p->diags, WARN_MISSING_PARAMETER_TYPE, parameter->loc, "the type of '%s' defaults to 'int'",
                         spell(p, parameter->name));
        else if (parameter->is_implicit)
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
    if (type_has_variable_size(result))
        parse_fail(p, body->loc, "a result of variable size is not supported");
    for (uint32_t i = 0; i < body->parameter_count; i++) {
        const Entity *parameter = body->parameters[i];
        if (UNLIKELY(type_is(parameter->type, IS_INCOMPLETE)))
            parse_fail(p, parameter->loc, "the parameter '%s' has the incomplete type '%s'", spell(p, parameter->name),
                       describe(p, parameter->type));
    }
}

// Those that were made after `older`.
static Entity *take_size_variables(Parser *p, Entity *older) {
    Entity *newer = p->size_variables, **link = &newer;
    while (*link != older)
        link = &(*link)->next_local;
    *link = NULL;
    p->size_variables = older;
    return newer;
}

static void parse_body(Parser *p, Entity *function, const ParameterList *list, FunctionBody *body) {
    FunctionState state = {
        .outer = p->function, .first_entity = p->scoped_entities.count, .entity = function, .body = body};
    Surroundings around = p->around;
    p->around = (Surroundings){0};
    p->function = NULL;
    Scope outer = open_scope(p);
    reopen_prototype_scope(p, list);
    if (list->has_prototype) {
        body->passed_as = function->type->parameters;
    } else {
        parse_old_style_declarations(p, body);
        choose_old_style_types(p, function, body);
    }
    check_signature(p, function, body);
    if (checking(p))
        check_function_start(p, function, list, body);

    p->function = &state;
    body->block = parse_block_in_scope(p);
    body->end = p->at[-1].loc;
    body->size_variables = take_size_variables(p, state.outer ? list->size_variables : NULL);
    check_label_uses(p);
    if (UNLIKELY(body->nested.count))
        finish_nested_functions(p, body);
    check_function_end(p, function, body, outer);
    p->function = state.outer;
    p->around = around;
    p->function_count++;
    close_scope(p, outer);
}

// ---- The body of an inline function in a system header is only parsed if something names the function.

struct DeferredBody {
    Entity *function; // NULL once it is parsed
    FunctionBody *body;
    const ParameterList *list;
    const Token *tokens;
    uint32_t max_alignment;
};

static bool can_wait(Parser *p, const Entity *function, const ParameterList *list) {
    // Callers must know at once what the wrappers of _FORTIFY_SOURCE do.
    bool is_optional = function->linkage == LINKAGE_INTERNAL ||
                       (!entity_has(function, ATTRIBUTE_ALWAYS_INLINE) && !function->type->is_variadic);
    return function->is_inline && is_optional && !function->mentioned_in && list->has_prototype && !p->size_variables &&
           !function_is_needed_anyway(function) && source_in_system_header(p->diags->sources, function->loc);
}

static void parse_from(Parser *p, struct DeferredBody deferred, FunctionBody *body) {
    const Token *at = p->at, *last = p->last;
    uint32_t max_alignment = p->max_alignment;
    p->at = deferred.tokens;
    p->last = NULL;
    p->max_alignment = deferred.max_alignment;
    parse_body(p, deferred.function, deferred.list, body);
    p->at = at;
    p->last = last;
    if (body == deferred.function->body)
        p->max_alignment = max_alignment;
    p->keeps_trees = true;
}

static void defer_body(Parser *p, Entity *function, const ParameterList *list, FunctionBody *body) {
    Arena scratch = p->images;
    VEC(Token) tokens = {0};
    bool has_pragma = false;
    VEC_PUSH(&scratch, &tokens, p->at[-1]);
    for (uint32_t depth = 0; !next_is(p, TOKEN_END) && (depth || tokens.count == 1);) {
        depth += next_is(p, TOKEN_LEFT_BRACE) - next_is(p, TOKEN_RIGHT_BRACE);
        has_pragma |= next_is(p, TOKEN_PRAGMA);
        VEC_PUSH(&scratch, &tokens, take(p));
    }
    for (int i = 0; i < 2; i++)
        VEC_PUSH(&scratch, &tokens, (Token){.loc = here(p), .kind = TOKEN_END});
    const Token *kept = arena_copy(&p->trees, tokens.items, tokens.count * sizeof(Token));
    struct DeferredBody deferred = {function, body, list, kept + 1, p->max_alignment};
    if (has_pragma || next_is(p, TOKEN_END))
        parse_from(p, deferred, body);
    else
        VEC_PUSH(&p->unit->arena, &p->deferred_bodies, deferred);
}

// Callees come before their callers, so going backwards mostly finds them all in one round.
bool parse_deferred_body(Parser *p) {
    for (uint32_t left = p->deferred_bodies.count; left; left--) {
        p->deferred_cursor = (p->deferred_cursor ? p->deferred_cursor : p->deferred_bodies.count) - 1;
        struct DeferredBody *waiting = &p->deferred_bodies.items[p->deferred_cursor], deferred = *waiting;
        // A definition may have taken the place of an `extern inline` body.
        if (deferred.function && deferred.function->body == deferred.body &&
            (deferred.function->mentioned_in || p->has_aliases || function_is_needed_anyway(deferred.function))) {
            waiting->function = NULL;
            parse_from(p, deferred, deferred.function->body);
            return true;
        }
    }
    return false;
}

// ---- Definitions

void parse_function_definition(Parser *p, const Specifiers *specifiers, const Declarator *declarator) {
    const ParameterList *list = declarator->function;
    if (specifiers->storage == STORAGE_TYPEDEF)
        parse_fail(p, specifiers->loc, "a typedef cannot have a body");
    if (list->star_loc.offset)
        parse_fail(p, list->star_loc, "'[*]' can only stand in a prototype, not in a definition");
    if (!specifiers->names_type)
        report_implicit_int(p, declarator);

    Entity *function = (p->function ? declare_nested : declare_linked)(p, specifiers, declarator, true);
    function->is_defined = true;
    function->loc = declarator->loc;
    FunctionBody *body = ARENA_NEW(&p->trees, FunctionBody);
    body->parameters = list->parameters.items;
    body->parameter_count = list->parameters.count;
    body->parameter_sizes = list->sizes;
    body->loc = declarator->loc;
    body->features = function_features(p, function);
    if (UNLIKELY(function->attributes || p->is_unoptimized)) {
        body->assumes_nothing =
            entity_has(function, ATTRIBUTE_OPTNONE) || (p->is_unoptimized && !entity_has(function, ATTRIBUTE_OPTIMIZE));
        body->is_unoptimized = body->assumes_nothing && !entity_has(function, ATTRIBUTE_ALWAYS_INLINE);
    }
    if (UNLIKELY(p->function)) {
        uses_extension(p, EXTENSION_NESTED_FUNCTION, declarator->loc);
        body->outer = p->function->body;
        function->body = body;
        nest(p);
        parse_body(p, function, list, body);
        unnest(p);
        capture_variables(p, body, list->function_count);
        return;
    }
    if (can_wait(p, function, list))
        defer_body(p, function, list, body);
    else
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
