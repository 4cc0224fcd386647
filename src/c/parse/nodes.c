// Small trees that larger constructs are made of.
#include "c/parse/declaration.h"
#include "c/parse/expr.h"

Expr *expr_after(Parser *p, Expr *first, Expr *then) {
    if (!first)
        return then;
    Expr *comma = expr_pair(p, EXPR_COMMA, then->type->plain, first->loc, first, then);
    comma->flags |= then->flags & (EXPR_FITS_INT | EXPR_FITS_UINT);
    return comma;
}

Expr *expr_share(Parser *p, Expr *value, Expr **setup) {
    bool is_complex_constant =
        value->kind == EXPR_COMPLEX && expr_is_constant(value->left) && expr_is_constant(value->right);
    if (expr_is_constant(value) || is_complex_constant || value->kind == EXPR_SAVED)
        return value;
    Expr *saved = expr_old_value(p, value);
    Expr *bind = expr_wrap(p, EXPR_BIND, basic(p, TYPE_VOID), value->loc, value);
    bind->flags = EXPR_HAS_EFFECTS;
    bind->saved = saved;
    *setup = expr_after(p, *setup, bind);
    return saved;
}

Expr *expr_temporary(Parser *p, Type *type, SrcLoc loc) {
    Entity *variable = entity_new(&p->trees, ENTITY_LOCAL, (Name){0}, loc, type);
    // Outside of a body it can only be part of the size of a parameter, or else is never evaluated.
    Entity **locals = p->function ? &p->around.block->block.locals : &p->size_variables;
    variable->next_local = *locals;
    *locals = variable;
    return expr_entity(p, variable, type, loc);
}

Expr *expr_empty_literal(Parser *p, Type *type, SrcLoc loc) {
    Expr *literal = expr_temporary(p, type, loc);
    literal->kind = EXPR_COMPOUND_LITERAL;
    literal->flags = 0;
    literal->initializer = ARENA_NEW(&p->trees, Initializer);
    literal->initializer->size = type->size;
    return literal;
}

Expr *expr_part(Parser *p, Expr *whole, Type *type, uint64_t offset) {
    if (whole->kind == EXPR_COMPLEX && !effects_of(whole))
        return offset ? whole->right : whole->left;
    Expr *part = expr_wrap(p, EXPR_MEMBER, type_qualified(p->types, type, whole->type->qualifiers & ~QUALIFIER_ATOMIC),
                           whole->loc, whole);
    part->flags |= whole->flags & EXPR_IS_LVALUE;
    part->member = NULL;
    part->offset = offset;
    return part;
}

static Expr *with_arguments(Parser *p, Expr *expr, Expr *const *arguments, uint32_t count) {
    expr->flags = EXPR_HAS_EFFECTS;
    expr->arguments = arena_copy(&p->trees, arguments, count * sizeof(Expr *));
    expr->argument_count = count;
    return expr;
}

Expr *expr_primitive(Parser *p, Primitive primitive, Type *type, SrcLoc loc, Expr *const *arguments, uint32_t count) {
    Expr *expr = expr_new(p, EXPR_PRIMITIVE, type, loc, 0);
    expr->op = primitive;
    return with_arguments(p, expr, arguments, count);
}

Expr *expr_runtime_call(Parser *p, const char *name, Type *type, SrcLoc loc, Expr *const *arguments) {
    Expr *callee = expr_entity(p, declare_runtime_function(p, str_from(name), type), type, loc);
    return with_arguments(p, expr_wrap(p, EXPR_CALL, type->base, loc, callee), arguments, type->parameter_count);
}

Expr *expr_nothing(Parser *p, SrcLoc loc) {
    return expr_wrap(p, EXPR_CONVERT, basic(p, TYPE_VOID), loc, expr_int(p, 0, loc));
}

Expr *expr_size_of(Parser *p, const Type *type, SrcLoc loc) {
    if (LIKELY(!type_has_variable_size(type)))
        return expr_size(p, type->size, loc);
    Type *size_type = basic(p, TYPE_ULONG);
    return expr_convert(p, expr_entity(p, type->size_variable, size_type, loc), size_type);
}

Expr *expr_folded(Parser *p, Expr *value) {
    Uint128 bits;
    if (expr_is_constant(value) || !type_is(value->type, IS_IR_VALUE) || !constant_evaluate_number(value, &bits))
        return value;
    return expr_constant(p, value->type->plain,
                         type_is(value->type, IS_FLOAT) ? bits : constant_wrap(value->type, bits), value->loc);
}
