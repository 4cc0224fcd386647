// Declarators and type names (C17 6.7.6, 6.7.7).
//
// A declarator reads inside out, so its steps are first listed in the order in which they apply to the base type.
#include "c/parse/declaration.h"
#include "c/parse/expr.h"
#include "c/warn/warn.h"

typedef struct Step Step;
struct Step {
    Step *next;
    enum { STEP_POINTER, STEP_ARRAY, STEP_FUNCTION } kind;
    SrcLoc loc;
    uint8_t qualifiers;
    bool is_static, is_star;
    uint32_t alignment;
    union {
        Expr *length; // or NULL
        ParameterList *parameters;
    };
};

static Step *step_new(Parser *p, int kind, SrcLoc loc, Step *next) {
    Step *step = ARENA_ARRAY_UNSET(&p->trees, Step, 1);
    *step = (Step){.next = next, .kind = kind, .loc = loc};
    return step;
}

// ---- Parameters

Type *parameter_type(Parser *p, const Specifiers *specifiers, const Declarator *declarator) {
    if (UNLIKELY((specifiers->storage && specifiers->storage != STORAGE_REGISTER) || specifiers->is_thread_local ||
                 specifiers->is_constexpr || specifiers->infers_type))
        diag_error(p->diags, specifiers->loc, "a parameter can have no storage class but 'register'");
    if (UNLIKELY(attribute_find(specifiers->attributes, ATTRIBUTE_ALIGNAS)))
        diag_error(p->diags, specifiers->loc, "'_Alignas' cannot be applied to a parameter");
    if (UNLIKELY(!specifiers->names_type))
        report_implicit_int(p, declarator);
    Type *type = declarator->type;
    if (LIKELY(!type_is(type, IS_DECAYING)))
        return type;
    Type *pointer = type_pointer_to(p->types, type->kind == TYPE_ARRAY ? type->base : type);
    return type_qualified(p->types, pointer, declarator->array_qualifiers);
}

static void add_parameter(Parser *p, ParameterList *list, Entity *parameter) {
    parameter->is_parameter = true;
    if (parameter->name.id)
        bind_new_entity(p, parameter);
    VEC_PUSH(&p->trees, &list->parameters, parameter);
}

static void parse_parameter(Parser *p, ParameterList *list) {
    Specifiers specifiers;
    Declarator declarator;
    if (UNLIKELY(!token_starts(p, *p->at, STARTS_DECLARATION)) && !starts_standard_attributes(p)) {
        const Entity *entity = next_is(p, TOKEN_IDENTIFIER) ? look_up(p, token_name(*p->at)) : NULL;
        if (next_is(p, TOKEN_IDENTIFIER) && (!entity || entity->kind == ENTITY_FAILED))
            parse_fail_undeclared(p, *p->at, true);
        parse_fail_expecting(p, "a parameter's type");
    }
    parse_specifiers(p, &specifiers, true);
    parse_declarator(p, &specifiers, DECLARATOR_PARAMETER, &declarator);
    Type *type = parameter_type(p, &specifiers, &declarator);
    if (type->kind == TYPE_VOID) {
        if (declarator.name.id || type->qualifiers || list->parameters.count || !next_is(p, TOKEN_RIGHT_PAREN))
            parse_fail(p, specifiers.loc, "'void' must be the only parameter, with no name and no qualifier");
        return;
    }
    Entity *parameter = entity_new(&p->trees, ENTITY_LOCAL, declarator.name, declarator.loc, type);
    parameter->is_register = specifiers.storage == STORAGE_REGISTER;
    parameter->attributes = declarator.attributes;
    add_parameter(p, list, parameter);
    if (UNLIKELY(specifiers.sizes))
        list->sizes = expr_after(p, list->sizes, specifiers.sizes);
    if (UNLIKELY(declarator.sizes))
        list->sizes = expr_after(p, list->sizes, declarator.sizes);
    if (UNLIKELY(declarator.star_loc.offset))
        list->star_loc = declarator.star_loc;
}

static bool starts_identifier_list(Parser *p) {
    return next_is(p, TOKEN_IDENTIFIER) && (p->at[1].kind == TOKEN_COMMA || p->at[1].kind == TOKEN_RIGHT_PAREN) &&
           !token_starts(p, *p->at, STARTS_TYPE);
}

static void parse_identifier_list(Parser *p, ParameterList *list) {
    do {
        Token name = expect(p, TOKEN_IDENTIFIER);
        Entity *parameter = entity_new(&p->trees, ENTITY_LOCAL, token_name(name), name.loc, basic(p, TYPE_INT));
        parameter->is_implicit = true;
        add_parameter(p, list, parameter);
    } while (take_if(p, TOKEN_COMMA));
}

static void parse_prototype(Parser *p, ParameterList *list) {
    list->has_prototype = true;
    do {
        if (next_is(p, TOKEN_ELLIPSIS) && !list->parameters.count && p->dialect->standard < C23)
            parse_fail(p, here(p), "a named parameter must come before '...'");
        list->is_variadic = take_if(p, TOKEN_ELLIPSIS);
        if (!list->is_variadic)
            parse_parameter(p, list);
    } while (!list->is_variadic && take_if(p, TOKEN_COMMA));
}

static void keep_prototype_scope(Parser *p, ParameterList *list, Scope outer) {
    list->name_count = p->scoped_entities.count - outer.entities;
    if (list->name_count)
        list->names =
            arena_copy(&p->trees, p->scoped_entities.items + outer.entities, list->name_count * sizeof(Entity *));
    list->tag_count = p->scoped_tags.count - outer.tags;
    if (LIKELY(!list->tag_count))
        return;
    list->tags = arena_copy(&p->trees, p->scoped_tags.items + outer.tags, list->tag_count * sizeof(Tag *));
    if (p->dialect->standard >= C23 && !type_is(list->tags[0]->type, IS_INCOMPLETE))
        return;
    Diag *diag = diag_warning(p->diags, WARN_UNNAMED, list->tags[0]->loc,
                              "'%s' is declared inside a parameter list, so it is not visible outside of it",
                              describe(p, list->tags[0]->type));
    diag_help(diag, "declare it before the function");
}

// The opening parenthesis has been read.
static Step *parse_function_step(Parser *p, Step *next) {
    Step *step = step_new(p, STEP_FUNCTION, p->at[-1].loc, next);
    ParameterList *list = step->parameters = ARENA_NEW(&p->trees, ParameterList);
    list->function_count = ++p->function_count;
    list->size_variables = p->size_variables;
    if (take_if(p, TOKEN_RIGHT_PAREN)) {
        list->has_prototype = p->dialect->standard >= C23;
        return step;
    }
    nest(p);
    Scope outer = open_scope(p);
    if (starts_identifier_list(p))
        parse_identifier_list(p, list);
    else
        parse_prototype(p, list);
    keep_prototype_scope(p, list, outer);
    close_scope(p, outer);
    unnest(p);
    expect(p, TOKEN_RIGHT_PAREN);
    return step;
}

// ---- Reading the steps

static void parse_step_qualifiers(Parser *p, Step *step, Declarator *declarator) {
    while (token_roles[p->at->kind] || starts_standard_attributes(p)) {
        unsigned qualifier = next_qualifier(p);
        if (starts_attributes(p)) {
            const Attribute *attributes = parse_attribute_list(p, NULL);
            step->alignment = requested_alignment(attributes);
            if (!step->alignment && step->kind == STEP_POINTER && attribute_find(attributes, ATTRIBUTE_MAY_ALIAS))
                step->alignment = sizeof(void *); // see type_aliases_all
            else if (!step->alignment)
                declarator->attributes = attributes_joined(p, attributes, declarator->attributes);
        } else if (qualifier || (step->kind == STEP_ARRAY && next_is(p, KEYWORD_STATIC))) {
            step->qualifiers |= qualifier;
            step->is_static |= !qualifier;
            take(p);
        } else {
            return;
        }
    }
}

static Step *parse_array_step(Parser *p, Declarator *declarator, Step *next) {
    Step *step = step_new(p, STEP_ARRAY, take(p).loc, next);
    parse_step_qualifiers(p, step, declarator);
    if (next_is(p, TOKEN_STAR) && p->at[1].kind == TOKEN_RIGHT_BRACKET) {
        step->is_star = true;
        declarator->star_loc = take(p).loc;
    } else if (step->is_static || !next_is(p, TOKEN_RIGHT_BRACKET)) {
        nest(p);
        Expr *length = expr_value(p, parse_assignment(p));
        if (UNLIKELY(type_is(length->type, IS_WIDE_INTEGER)))
            length = expr_convert(p, length, basic(p, TYPE_LONG));
        step->length = expr_folded(p, length);
        unnest(p);
    }
    expect(p, TOKEN_RIGHT_BRACKET);
    return step;
}

// After `(` in an abstract declarator, C prefers to see parameters (C17 6.7.6.3p11).
static bool starts_parameters(Parser *p, DeclaratorForm form) {
    return form != DECLARATOR_NAMED &&
           (next_is(p, TOKEN_RIGHT_PAREN) || next_is(p, TOKEN_ELLIPSIS) || token_starts(p, *p->at, STARTS_DECLARATION));
}

static Step *parse_steps(Parser *p, DeclaratorForm form, Declarator *declarator) {
    Step *pointers = NULL, **after_pointers = &pointers, *rest = NULL;
    while (next_is(p, TOKEN_STAR)) {
        Step *step = *after_pointers = step_new(p, STEP_POINTER, take(p).loc, NULL);
        parse_step_qualifiers(p, step, declarator);
        after_pointers = &step->next;
    }

    declarator->loc = here(p);
    if (next_is(p, TOKEN_IDENTIFIER) && form != DECLARATOR_ABSTRACT) {
        declarator->name = token_name(take(p));
    } else if (take_if(p, TOKEN_LEFT_PAREN)) {
        if (next_is(p, KEYWORD_ATTRIBUTE))
            declarator->attributes = parse_attribute_list(p, declarator->attributes);
        if (starts_standard_attributes(p) || starts_parameters(p, form)) {
            rest = parse_function_step(p, NULL);
        } else {
            nest(p);
            rest = parse_steps(p, form, declarator);
            unnest(p);
            expect(p, TOKEN_RIGHT_PAREN);
        }
    } else if (form == DECLARATOR_NAMED) {
        parse_fail_expecting(p, "a name to declare");
    }

    for (;;) {
        if (starts_standard_attributes(p))
            declarator->attributes = parse_attribute_list(p, declarator->attributes);
        else if (next_is(p, TOKEN_LEFT_BRACKET))
            rest = parse_array_step(p, declarator, rest);
        else if (take_if(p, TOKEN_LEFT_PAREN))
            rest = parse_function_step(p, rest);
        else
            break;
    }
    *after_pointers = rest;
    return pointers;
}

// ---- Applying them

static Type *apply_variable_array(Parser *p, Type *element, const Step *step, Declarator *declarator) {
    Expr *bytes = step->length ? expr_compute(p, OP_MULTIPLY, basic(p, TYPE_ULONG), step->length,
                                              expr_size_of(p, element, step->loc), step->loc)
                               : NULL;
    return type_variable_array_of(p->types, element, new_size_variable(p, bytes, step->loc, &declarator->sizes));
}

static Type *apply_array(Parser *p, Type *element, const Step *step, Declarator *declarator) {
    if (element->kind == TYPE_FUNCTION)
        parse_fail(p, step->loc, "an array cannot hold functions, only pointers to them");
    if (type_is(element, IS_INCOMPLETE))
        parse_fail(p, step->loc, "the elements of an array cannot have the incomplete type '%s'", describe(p, element));
    if (element->size % element->alignment)
        parse_fail(p, step->loc, "the size of '%s' is not a multiple of its alignment, so no array can hold it",
                   describe(p, element));
    const Expr *length = step->length;
    if (!length && !step->is_star)
        return type_open_array_of(p->types, element);
    if (length && !type_is(length->type, IS_INTEGER))
        parse_fail(p, length->loc, "the size of an array must be an integer, not '%s'", describe(p, length->type));
    bool is_constant = length && expr_is_constant(length);
    if (is_constant && constant_is_negative(length->type, length->bits))
        parse_fail(p, length->loc, "the size of the array '%s' is negative", spell(p, declarator->name));
    if (checking(p) && length && !is_constant)
        check_variable_array(p, declarator->name, step->loc);
    if (is_constant && !length->bits)
        uses_extension(p, EXTENSION_ZERO_SIZE_ARRAY, step->loc);
    if (!is_constant || type_has_variable_size(element))
        return apply_variable_array(p, element, step, declarator);
    if (length->bits > OBJECT_SIZE_LIMIT || length->bits * element->size > OBJECT_SIZE_LIMIT)
        parse_fail(p, length->loc, "the array '%s' is too large", spell(p, declarator->name));
    return type_array_of(p->types, element, (uint64_t)length->bits);
}

static Type *apply_function(Parser *p, Type *result, const Step *step) {
    if (UNLIKELY(type_is(result, IS_DECAYING)))
        parse_fail(p, step->loc, "a function cannot return %s", result->kind == TYPE_ARRAY ? "an array" : "a function");
    const ParameterList *list = step->parameters;
    Type *type = type_function_returning(p->types, type_plain_or_alias(result));
    if (!list->has_prototype)
        return type;
    type->has_prototype = true;
    type->is_variadic = list->is_variadic;
    type->parameter_count = list->parameters.count;
    type->parameters = ARENA_ARRAY_UNSET(&p->unit->arena, Type *, type->parameter_count);
    for (uint32_t i = 0; i < type->parameter_count; i++)
        type->parameters[i] = type_plain_or_alias(list->parameters.items[i]->type);
    return type;
}

static Type *apply_step(Parser *p, Type *type, const Step *step, DeclaratorForm form, Declarator *declarator) {
    declarator->function = step->kind == STEP_FUNCTION ? step->parameters : NULL;
    switch (step->kind) {
    case STEP_POINTER:
        type = type_pointer_to(p->types, type);
        if (step->qualifiers)
            type = apply_qualifiers(p, type, step->qualifiers, step->loc);
        return step->alignment ? type_aligned(p->types, type, step->alignment) : type;
    case STEP_ARRAY:
        if ((step->qualifiers || step->is_static) && (form != DECLARATOR_PARAMETER || step->next))
            parse_fail(p, step->loc,
                       "only a parameter's outermost array can have 'static' or qualifiers in its brackets");
        if (step->is_star && form != DECLARATOR_PARAMETER)
            parse_fail(p, step->loc, "'[*]' can only stand in a prototype");
        declarator->array_qualifiers = step->qualifiers;
        return apply_array(p, type, step, declarator);
    default:
        if (UNLIKELY(!step->parameters->has_prototype) && checking(p))
            check_missing_prototype(p, step->loc, form == DECLARATOR_NAMED && !step->next);
        return apply_function(p, type, step);
    }
}

// The convention is that of the function that is declared, or that is pointed to.
static Type *called_as_on_windows(Parser *p, Type *type) {
    if (type->kind == TYPE_FUNCTION)
        return type_with_microsoft_convention(p->types, type);
    if (type->kind == TYPE_POINTER)
        return type_qualified(p->types, type_pointer_to(p->types, called_as_on_windows(p, type->base)),
                              type->qualifiers);
    return type;
}

void parse_declarator(Parser *p, const Specifiers *specifiers, DeclaratorForm form, Declarator *declarator) {
    *declarator = (Declarator){.attributes = parse_attributes(p, specifiers->attributes)};
    const Step *step = parse_steps(p, form, declarator);
    if (next_is(p, KEYWORD_ASM) && form == DECLARATOR_NAMED)
        declarator->attributes = parse_asm_name(p, declarator->attributes);
    declarator->attributes = parse_attributes(p, declarator->attributes);

    Type *type = specifiers->type;
    if (UNLIKELY(declarator->attributes))
        type = apply_type_attributes(p, type, declarator->attributes);
    for (; step; step = step->next)
        type = apply_step(p, type, step, form, declarator);
    declarator->type = type;
    if (UNLIKELY(attribute_find(declarator->attributes, ATTRIBUTE_MS_ABI)))
        declarator->type = called_as_on_windows(p, type);
}

Type *parse_type_name(Parser *p, Expr **sizes) {
    Specifiers specifiers;
    if (UNLIKELY(!token_starts(p, *p->at, STARTS_TYPE)))
        parse_fail_expecting(p, "a type");
    nest(p);
    parse_specifiers(p, &specifiers, false);
    unnest(p);
    return parse_rest_of_type_name(p, &specifiers, sizes);
}

Type *parse_rest_of_type_name(Parser *p, const Specifiers *specifiers, Expr **sizes) {
    Declarator declarator;
    nest(p);
    parse_declarator(p, specifiers, DECLARATOR_ABSTRACT, &declarator);
    unnest(p);
    if (UNLIKELY(specifiers->sizes))
        *sizes = expr_after(p, *sizes, specifiers->sizes);
    if (UNLIKELY(declarator.sizes))
        *sizes = expr_after(p, *sizes, declarator.sizes);
    uint32_t alignment = requested_alignment(declarator.attributes);
    return alignment ? type_aligned(p->types, declarator.type, alignment) : declarator.type;
}
