// Function calls (C17 6.5.2.2).
#include "c/parse/builtins.h"
#include "c/warn/warn.h"

static const char *describe_callee(Parser *p, const Entity *function) {
    return function && function->name.id ? arena_format(&p->trees, "'%s'", spell(p, function->name)) : "the function";
}

static COLD _Noreturn void fail_argument_count(Parser *p, const Entity *function, const Type *type, uint32_t count,
                                               SrcLoc loc) {
    Diag *diag = diag_error(p->diags, loc, "too %s arguments: %s takes %s%u, but gets %u",
                            count < type->parameter_count ? "few" : "many", describe_callee(p, function),
                            type->is_variadic ? "at least " : "", type->parameter_count, count);
    if (function && function->loc.offset)
        diag_note(diag, function->loc, "it is declared here");
    parse_unwind(p);
}

static Expr *promoted_argument(Parser *p, Expr *argument) {
    Expr *value = expr_value(p, argument);
    if (value->type->kind == TYPE_VOID)
        parse_fail(p, value->loc, "this expression is void, so it cannot be an argument");
    return type_is(value->type, IS_REAL)
               ? expr_coerce(p, value, type_promoted_argument(p->types, promoted_type(p, value)))
               : value;
}

Arguments parse_arguments(Parser *p, uint32_t expected_count) {
    Arguments arguments = {ARENA_ARRAY_UNSET(&p->trees, Expr *, expected_count), 0, expected_count};
    expect(p, TOKEN_LEFT_PAREN);
    if (take_if(p, TOKEN_RIGHT_PAREN))
        return arguments;
    nest(p);
    do
        VEC_PUSH(&p->trees, &arguments, parse_assignment(p));
    while (take_if(p, TOKEN_COMMA));
    unnest(p);
    expect(p, TOKEN_RIGHT_PAREN);
    return arguments;
}

static Type *callee_type(Parser *p, Expr **callee) {
    if ((*callee)->type->kind == TYPE_FUNCTION)
        return (*callee)->type;
    const Type *type = (*callee = expr_value(p, *callee))->type;
    if (UNLIKELY(!type_is(type, IS_POINTER) || type->base->kind != TYPE_FUNCTION))
        parse_fail(p, (*callee)->loc, "only a function can be called, and this is '%s'", describe(p, type));
    return type->base;
}

// As in gcc, a value of variable size travels as the address of a copy.
static NOINLINE void pass_variable_sizes(Parser *p, const Type *function, Arguments arguments, SrcLoc loc) {
    if (type_has_variable_size(function->base))
        parse_fail(p, loc, "a result of variable size is not supported");
    VEC_EACH(argument, &arguments)
        if (type_has_variable_size((*argument)->type))
            *argument = expr_address_of_copy(p, *argument);
}

Expr *expr_call(Parser *p, Expr *callee, Arguments arguments) {
    Type *type = callee_type(p, &callee);
    const Entity *function = callee->kind == EXPR_GLOBAL || callee->kind == EXPR_LOCAL ? callee->entity : NULL;
    uint32_t declared = type->parameter_count;
    if (UNLIKELY(arguments.count < declared ||
                 (arguments.count > declared && type->has_prototype && !type->is_variadic)))
        fail_argument_count(p, function, type, arguments.count, callee->loc);
    if (UNLIKELY(type_is(type->base, IS_INCOMPLETE) && type->base->kind != TYPE_VOID))
        parse_fail(p, callee->loc, "%s returns the incomplete type '%s'", describe_callee(p, function),
                   describe(p, type->base));
    for (uint32_t i = 0; i < arguments.count; i++)
        arguments.items[i] = i < declared ? expr_assigned(p, arguments.items[i], type->parameters[i],
                                                          (Purpose){FOR_ARGUMENT, i + 1, function})
                                          : promoted_argument(p, arguments.items[i]);

    if (UNLIKELY(p->size_variables))
        pass_variable_sizes(p, type, arguments, callee->loc);

    Expr *call = expr_wrap(p, EXPR_CALL, type->base, callee->loc, callee);
    call->flags = EXPR_HAS_EFFECTS;
    call->arguments = arguments.items;
    call->argument_count = arguments.count;
    return call;
}

Expr *parse_call(Parser *p, Expr *callee) {
    enum { USUAL_EXTRA = 4 };
    const Type *type = callee_type(p, &callee);
    Arguments arguments = parse_arguments(p, type->parameter_count + (type->is_variadic ? USUAL_EXTRA : 0));
    Expr *call = expr_call(p, callee, arguments);
    Entity *function = callee->kind == EXPR_GLOBAL && callee->entity->kind == ENTITY_FUNCTION ? callee->entity : NULL;
    if (function && UNLIKELY(!function->is_classified)) {
        classify_library_function(p, function);
        classify_checked_function(p, function);
    }
    if (checking(p) || (function && UNLIKELY(function->has_checks)))
        check_call(p, call);
    for (uint32_t i = 0; UNLIKELY(p->unit->asks_for_sizes) && function && function->is_inline && i < arguments.count;
         i++)
        bound_pointer(p, &call->arguments[i]);
    return function && UNLIKELY(function->builtin) ? as_rewritten(simplify_library_call(p, call)) : call;
}
