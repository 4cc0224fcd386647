// Assignment, and the operators that read and then write an object (C17 6.5.16, 6.5.2.4).
#include "c/parse/expr.h"
#include "c/warn/warn.h"

static COLD void report_unassignable(Parser *p, const Expr *target, SrcLoc loc) {
    const Type *type = target->type;
    if (!(target->flags & EXPR_IS_LVALUE))
        parse_fail(p, loc, "only an lvalue can be assigned to, and this is a value");
    if (type_is(type, IS_DECAYING | IS_INCOMPLETE))
        parse_fail(p, loc, "%s of type '%s' cannot be assigned to",
                   type->kind == TYPE_ARRAY      ? "an array"
                   : type->kind == TYPE_FUNCTION ? "a function"
                                                 : "an object",
                   describe(p, type));
    if (target->kind == EXPR_LOCAL || target->kind == EXPR_GLOBAL)
        diag_error(p->diags, loc, "the variable '%s' is read-only", spell(p, target->entity->name));
    else if (target->kind == EXPR_MEMBER && target->member)
        diag_error(p->diags, loc, "the member '%s' is read-only here", spell(p, target->member->name));
    else
        diag_error(p->diags, loc, "this object of type '%s' is read-only", describe(p, type));
}

static ALWAYS_INLINE void check_assignable(Parser *p, const Expr *target, SrcLoc loc) {
    const Type *type = target->type;
    if (UNLIKELY(!(target->flags & EXPR_IS_LVALUE) || type_is(type, IS_DECAYING | IS_INCOMPLETE) ||
                 type->qualifiers & QUALIFIER_CONST || (type_is(type, IS_RECORD) && type->tag->has_const_member)))
        report_unassignable(p, target, loc);
}

static Expr *store(Parser *p, ExprKind kind, Expr *target, Expr *value, SrcLoc loc) {
    value = expr_assigned(p, value, target->type, (Purpose){.kind = FOR_ASSIGNMENT});
    if (type_has_variable_size(target->type))
        return as_rewritten(expr_assign_variable_size(p, target, value));
    Expr *expr = expr_pair(p, kind, target->type->plain, loc, target, value);
    expr->flags = EXPR_HAS_EFFECTS | (target->flags & (EXPR_FITS_INT | EXPR_FITS_UINT));
    return expr;
}

Expr *expr_assign(Parser *p, Expr *target, Expr *value, SrcLoc loc) {
    check_assignable(p, target, loc);
    if (UNLIKELY(target->flags & EXPR_IS_BIT_FIELD) && expr_is_constant(value) &&
        target->type->rank >= value->type->rank)
        check_constant_fits(p, value, target->type, target->member->bit_width);
    return store(p, EXPR_ASSIGN, target, value, loc);
}

Expr *expr_old_value(Parser *p, const Expr *target) {
    return expr_new(p, EXPR_SAVED, target->type->plain, target->loc, target->flags & (EXPR_FITS_INT | EXPR_FITS_UINT));
}

Expr *expr_update(Parser *p, Expr *target, Expr *old, Expr *value, bool gives_old, SrcLoc loc) {
    Expr *expr = store(p, EXPR_MODIFY, target, value, loc);
    expr->saved = old;
    if (gives_old)
        expr->flags |= EXPR_GIVES_OLD;
    return expr;
}

Expr *expr_modify(Parser *p, Operator op, Expr *target, Expr *operand, bool gives_old, SrcLoc loc) {
    check_assignable(p, target, loc);
    Expr *setup = NULL;
    if (!operand)
        operand = expr_int(p, 1, loc);
    else if (effects_of(operand) ||
             target->type->qualifiers & QUALIFIER_ATOMIC) // it may change the target, or be retried
        operand = expr_share(p, expr_value(p, operand), &setup);
    Expr *old = expr_old_value(p, target);
    return expr_after(p, setup, expr_update(p, target, old, expr_binary(p, op, old, operand, loc), gives_old, loc));
}
