// Complex arithmetic (C17 annex G), spelt out on the two parts.
#include "c/library.h"
#include "c/parse/expr.h"

// Each may be used many times. A real operand has no imaginary part, which is not the same as a zero one.
typedef struct {
    Expr *real, *imaginary;
} Parts;

static Type *real_type(Type *type) {
    return type_is(type, IS_COMPLEX) ? type->base : type;
}

Expr *complex_of_parts(Parser *p, Type *type, Expr *real, Expr *imaginary) {
    return expr_pair(p, EXPR_COMPLEX, type, real->loc, expr_convert(p, real, type->base),
                     expr_convert(p, imaginary, type->base));
}

static Parts split(Parser *p, Expr *value, Type *part_type, Expr **setup) {
    Type *own = real_type(value->type);
    value = expr_share(p, value, setup);
    if (!type_is(value->type, IS_COMPLEX))
        return (Parts){expr_convert(p, value, part_type), NULL};
    return (Parts){expr_convert(p, expr_part(p, value, own, 0), part_type),
                   expr_convert(p, expr_part(p, value, own, own->size), part_type)};
}

static Expr *or_zero(Parser *p, Expr *part, Type *type, SrcLoc loc) {
    return part ? part : expr_constant(p, type, 0, loc);
}

Type *complex_common_type(Parser *p, const Expr *left, const Expr *right) {
    Type *a = promoted_type(p, left), *b = promoted_type(p, right);
    Type *real = type_common(p->types, real_type(a), real_type(b));
    return (a->traits | b->traits) & IS_COMPLEX ? type_complex_of(p->types, real) : real;
}

Expr *complex_convert(Parser *p, Expr *value, Type *type) {
    if (type->kind == TYPE_BOOL)
        return expr_convert(p, complex_binary(p, OP_NOT_EQUAL, value, expr_int(p, 0, value->loc), value->loc), type);
    if (value->type->plain == type)
        return value->flags & EXPR_IS_LVALUE ? expr_reinterpret(p, value, type) : value;
    Expr *setup = NULL;
    Parts parts = split(p, value, real_type(type), &setup);
    if (!type_is(type, IS_COMPLEX))
        return expr_after(p, setup, parts.real);
    return expr_after(p, setup,
                      complex_of_parts(p, type, parts.real, or_zero(p, parts.imaginary, type->base, value->loc)));
}

// libgcc takes care of infinities and of overflow along the way.
static Expr *call_runtime(Parser *p, Operator op, Type *type, Parts a, Parts b, SrcLoc loc) {
    static const char *const names[IR_TYPE_COUNT][2] = {[IR_F32] = {"__mulsc3", "__divsc3"},
                                                        [IR_F64] = {"__muldc3", "__divdc3"},
                                                        [IR_F80] = {"__mulxc3", "__divxc3"},
                                                        [IR_F128] = {"__multc3", "__divtc3"}};
    Type *function = library_signature_type(p->types, "crrrr", type->base->kind);
    Expr *arguments[] = {a.real, a.imaginary, b.real, b.imaginary};
    return expr_runtime_call(p, names[type->base->value_ir][op == OP_DIVIDE], function, loc, arguments);
}

static bool is_constant(Parts parts) {
    return expr_is_constant(parts.real) && expr_is_constant(parts.imaginary);
}

// a * b, plus or minus c * d
static Expr *combine_products(Parser *p, Type *type, Expr *a, Expr *b, Operator op, Expr *c, Expr *d) {
    return expr_compute(p, op, type, expr_compute(p, OP_MULTIPLY, type, a, b, a->loc),
                        expr_compute(p, OP_MULTIPLY, type, c, d, a->loc), a->loc);
}

static bool is_nan(Parser *p, Expr *constant) {
    return expr_compute(p, OP_UNORDERED, constant->type, constant, constant, constant->loc)->bits;
}

// The plain formula only needs repair where it gives a NaN.
static Expr *multiply_in_line(Parser *p, Type *type, Parts a, Parts b, SrcLoc loc) {
    Expr *setup = NULL;
    Expr *real = combine_products(p, type->base, a.real, b.real, OP_SUBTRACT, a.imaginary, b.imaginary);
    Expr *imaginary = combine_products(p, type->base, a.real, b.imaginary, OP_ADD, a.imaginary, b.real);
    real = expr_share(p, real, &setup);
    imaginary = expr_share(p, imaginary, &setup);
    Expr *has_nan = expr_compute(p, OP_UNORDERED, type->base, real, imaginary, loc);
    Expr *repaired = call_runtime(p, OP_MULTIPLY, type, a, b, loc);
    return expr_after(p, setup, expr_choice(p, has_nan, repaired, complex_of_parts(p, type, real, imaginary), loc));
}

// Both operands have two parts. Constants are computed in the widest type, which is as good as exact for the others.
static Expr *multiply_or_divide(Parser *p, Operator op, Type *type, Parts a, Parts b, SrcLoc loc) {
    bool is_float = type_is(type->base, IS_FLOAT);
    if (is_float && !(is_constant(a) && is_constant(b)))
        return op == OP_MULTIPLY && options_use_optimizer(p->unit->options) ? multiply_in_line(p, type, a, b, loc)
                                                                            : call_runtime(p, op, type, a, b, loc);
    Type *work = is_float ? basic(p, TYPE_FLOAT128) : type_promoted(p->types, type->base);
    bool divides = op == OP_DIVIDE;
    Expr *real = combine_products(p, work, a.real, b.real, divides ? OP_ADD : OP_SUBTRACT, a.imaginary, b.imaginary);
    Expr *imaginary =
        combine_products(p, work, a.imaginary, b.real, divides ? OP_SUBTRACT : OP_ADD, a.real, b.imaginary);
    if (divides) {
        Expr *norm = combine_products(p, work, b.real, b.real, OP_ADD, b.imaginary, b.imaginary);
        real = expr_compute(p, OP_DIVIDE, work, real, norm, loc);
        imaginary = expr_compute(p, OP_DIVIDE, work, imaginary, norm, loc);
    }
    if (is_float && is_nan(p, real) && is_nan(p, imaginary))
        return call_runtime(p, op, type, a, b, loc);
    return complex_of_parts(p, type, real, imaginary);
}

static Expr *combine(Parser *p, Operator op, Type *type, Parts a, Parts b, SrcLoc loc) {
    Type *part = type_promoted(p->types, type->base);
    if (op == OP_DIVIDE && b.imaginary)
        a.imaginary = or_zero(p, a.imaginary, type->base, loc);
    if ((op == OP_MULTIPLY || op == OP_DIVIDE) && a.imaginary && b.imaginary)
        return multiply_or_divide(p, op, type, a, b, loc);

    Expr *imaginary;
    if (op == OP_MULTIPLY || op == OP_DIVIDE)
        imaginary =
            expr_compute(p, op, part, a.imaginary ? a.imaginary : a.real, b.imaginary ? b.imaginary : b.real, loc);
    else if (a.imaginary)
        imaginary = b.imaginary ? expr_compute(p, op, part, a.imaginary, b.imaginary, loc) : a.imaginary;
    else
        imaginary = op == OP_ADD ? b.imaginary : expr_compute_unary(p, OP_NEGATE, part, b.imaginary, loc);
    return complex_of_parts(p, type, expr_compute(p, op, part, a.real, b.real, loc), imaginary);
}

Expr *complex_binary(Parser *p, Operator op, Expr *left, Expr *right, SrcLoc loc) {
    Type *type = complex_common_type(p, left, right);
    Expr *setup = NULL;
    Parts a = split(p, left, type->base, &setup), b = split(p, right, type->base, &setup);
    if (!operator_compares(op))
        return expr_after(p, setup, combine(p, op, type, a, b, loc));
    if (op != OP_EQUAL && op != OP_NOT_EQUAL)
        fail_operands(p, op, left, right, loc);
    Expr *reals = expr_binary(p, op, a.real, b.real, loc);
    Expr *imaginaries =
        expr_binary(p, op, or_zero(p, a.imaginary, type->base, loc), or_zero(p, b.imaginary, type->base, loc), loc);
    return expr_after(p, setup, expr_binary(p, op == OP_EQUAL ? OP_AND : OP_OR, reals, imaginaries, loc));
}

// In GNU C, `~` gives the conjugate.
Expr *complex_unary(Parser *p, Operator op, Expr *operand, SrcLoc loc) {
    Type *type = operand->type->plain;
    Expr *setup = NULL;
    Parts parts = split(p, operand, type->base, &setup);
    Expr *real = op == OP_NEGATE ? expr_unary(p, OP_NEGATE, parts.real, loc) : parts.real;
    Expr *imaginary = op == OP_ADD ? parts.imaginary : expr_unary(p, OP_NEGATE, parts.imaginary, loc);
    return expr_after(p, setup, complex_of_parts(p, type, real, imaginary));
}

Expr *complex_part(Parser *p, Expr *operand, bool imaginary, SrcLoc loc) {
    Type *type = operand->type;
    if (type_is(type, IS_COMPLEX))
        return expr_part(p, operand, type->base, imaginary ? type->base->size : 0);
    if (!type_is(type, IS_REAL))
        parse_fail(p, loc, "only a number has a real and an imaginary part, and this is '%s'", describe(p, type));
    return imaginary ? expr_after(p, effects_of(operand) ? operand : NULL, expr_constant(p, type->plain, 0, loc))
                     : operand;
}
