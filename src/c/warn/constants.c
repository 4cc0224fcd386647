// Constants that overflow, and shifts that go too far.
#include "c/warn/warn.h"

static void check_shift_count(Parser *p, const Type *type, const Expr *count, SrcLoc loc) {
    if (constant_is_negative(count->type, count->bits))
        diag_warning(p->diags, WARN_SHIFT_COUNT_NEGATIVE, loc, "this shift has a negative count");
    else if (count->bits >= type->width && !type_is(type, IS_BIT_PRECISE))
        diag_warning(p->diags, WARN_SHIFT_COUNT_OVERFLOW, loc, "this shifts by %llu, but '%s' has only %u bits",
                     (unsigned long long)count->bits, describe(p, type), type->width);
}

static void check_signed_result(Parser *p, Operator op, const Type *type, Int128 left, Int128 right, SrcLoc loc) {
    Int128 exact = op == OP_ADD                     ? left + right
                   : op == OP_SUBTRACT              ? left - right
                   : op == OP_MULTIPLY              ? left * right
                   : op == OP_DIVIDE && right == -1 ? -left
                                                    : 0;
    Uint128 wrapped = constant_wrap(type, (Uint128)exact);
    if (wrapped != (Uint128)exact)
        diag_warning(p->diags, WARN_OVERFLOW, loc, "this overflows '%s', and gives %lld", describe(p, type),
                     (long long)wrapped);
}

NOINLINE void check_constant_operand(Parser *p, Operator op, const Type *type, const Expr *left, const Expr *right,
                                     SrcLoc loc) {
    if (p->depths.unevaluated)
        return;
    if (op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT)
        check_shift_count(p, type, right, loc);
    else if ((op == OP_DIVIDE || op == OP_REMAINDER) && !right->bits)
        diag_warning(p->diags, WARN_DIV_BY_ZERO, loc, "division by zero");
    else if (op <= OP_DIVIDE && expr_is_constant(left) && type_is(type, IS_SIGNED) && type->width <= 64)
        check_signed_result(p, op, type, (Int128)left->bits, (Int128)right->bits, loc);
}

// As in gcc, a value fits if it would with either sign, so that 0xff may be a `char` and -1 an `unsigned`.
void check_constant_fits(Parser *p, const Expr *value, const Type *type, unsigned width) {
    if (p->depths.unevaluated || !type_is(type, IS_INTEGER) || type->kind == TYPE_BOOL ||
        type_is(type, IS_INCOMPLETE) || width >= WIDEST_INTEGER)
        return;
    Int128 limit = (Int128)1 << (width - 1);
    if (type_is(value->type, IS_FLOAT)) {
        __float128 real = constant_to_real(value->type, value->bits);
        if (real >= (type_is(type, IS_SIGNED) ? 1 : 2) * (__float128)limit || real <= -(__float128)limit - 1)
            diag_warning(p->diags, WARN_OVERFLOW, value->loc, "'%s' cannot hold this value", describe(p, type->plain));
        return;
    }
    bool is_negative = constant_is_negative(value->type, value->bits);
    if (is_negative ? (Int128)value->bits >= -limit : !(value->bits >> width))
        return;
    Type kept = {.width = (uint8_t)width, .traits = type->traits};
    diag_warning(p->diags, WARN_OVERFLOW, value->loc, "%s cannot hold %s%llu, which becomes %lld",
                 width < type->width ? arena_format(&p->trees, "a bit-field of width %u", width)
                                     : arena_format(&p->trees, "'%s'", describe(p, type->plain)),
                 is_negative ? "-" : "", (unsigned long long)(is_negative ? -value->bits : value->bits),
                 (long long)constant_wrap(&kept, value->bits));
}
