// The arithmetic, relational, logical and conditional operators (C17 6.5.3 to 6.5.15).
#include "c/parse/expr.h"
#include "c/warn/warn.h"

void fail_operands(Parser *p, Operator op, const Expr *left, const Expr *right, SrcLoc loc) {
    static const char *const spellings[OP_COUNT] = {
        [OP_ADD] = "+",          [OP_SUBTRACT] = "-",  [OP_MULTIPLY] = "*",
        [OP_DIVIDE] = "/",       [OP_REMAINDER] = "%", [OP_AND] = "&",
        [OP_OR] = "|",           [OP_XOR] = "^",       [OP_SHIFT_LEFT] = "<<",
        [OP_SHIFT_RIGHT] = ">>", [OP_EQUAL] = "==",    [OP_NOT_EQUAL] = "!=",
        [OP_LESS] = "<",         [OP_GREATER] = ">",   [OP_GREATER_EQUAL] = ">=",
        [OP_LESS_EQUAL] = "<=",  [OP_NEGATE] = "-",    [OP_COMPLEMENT] = "~",
    };
    if (!right)
        parse_fail(p, loc, "unary '%s' cannot be applied to '%s'", spellings[op], describe(p, left->type));
    parse_fail(p, loc, "'%s' cannot be applied to '%s' and '%s'", spellings[op], describe(p, left->type),
               describe(p, right->type));
}

static bool is_shift(Operator op) {
    return op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT;
}

// An operation that raises an exception, or obeys the rounding mode, is only folded where a constant is needed.
static bool is_same_at_run_time(const Parser *p, const Type *type, Uint128 left, Uint128 right, Uint128 result) {
    Uint128 special = constant_infinity(type);
    return !p->dialect->rounding_math &&
           ((result & special) != special || (left & special) == special || (right & special) == special);
}

Expr *expr_compute(Parser *p, Operator op, Type *type, Expr *left, Expr *right, SrcLoc loc) {
    left = expr_coerce(p, left, type);
    right = expr_coerce(p, right, is_shift(op) ? basic(p, TYPE_INT) : type);
    bool are_constant = expr_is_constant(left) && expr_is_constant(right);
    Expr *result;
    if (operator_compares(op)) {
        if (are_constant)
            return expr_int(p, constant_compare(op, type, left->bits, right->bits), loc);
        result = expr_pair(p, EXPR_COMPARE, basic(p, TYPE_INT), loc, left, right);
        result->operand_type = type;
    } else {
        Uint128 bits;
        if (are_constant && constant_binary(op, type, left->bits, right->bits, &bits) &&
            (!type_is(type, IS_FLOAT) || is_same_at_run_time(p, type, left->bits, right->bits, bits)))
            return expr_constant(p, type, bits, loc);
        result = expr_pair(p, EXPR_BINARY, type, loc, left, right);
    }
    result->op = op;
    return result;
}

Expr *expr_compute_unary(Parser *p, Operator op, Type *type, Expr *operand, SrcLoc loc) {
    operand = expr_coerce(p, operand, type);
    if (expr_is_constant(operand))
        return expr_constant(p, type, constant_unary(op, type, operand->bits), loc);
    Expr *result = expr_wrap(p, EXPR_UNARY, type, loc, operand);
    result->op = op;
    return result;
}

// ---- Pointers

static bool same_pointee(Parser *p, const Type *a, const Type *b) {
    return a->base->plain == b->base->plain ||
           types_compatible(p->types, type_unqualified(p->types, a->base), type_unqualified(p->types, b->base));
}

// With no remainder, to divide by an odd number is to multiply by its inverse modulo 2^64.
static Expr *divide_exactly(Parser *p, Expr *dividend, uint64_t divisor, SrcLoc loc) {
    Type *type = dividend->type, *wrapping = basic(p, TYPE_ULONG);
    int zeros = __builtin_ctzll(divisor);
    uint64_t inverse = inverse_of_odd(divisor >> zeros);
    Expr *quotient = zeros ? expr_compute(p, OP_SHIFT_RIGHT, type, dividend, expr_int(p, zeros, loc), loc) : dividend;
    if (inverse == 1)
        return quotient;
    return expr_coerce(
        p, expr_compute(p, OP_MULTIPLY, wrapping, quotient, expr_constant(p, wrapping, inverse, loc), loc), type);
}

static Expr *pointer_difference(Parser *p, Expr *left, Expr *right, SrcLoc loc) {
    const Type *element = left->type->base;
    if (!same_pointee(p, left->type, right->type))
        fail_operands(p, OP_SUBTRACT, left, right, loc);
    if ((type_is(element, IS_INCOMPLETE) && element->kind != TYPE_VOID) ||
        (!element->size && !type_has_variable_size(element)))
        parse_fail(p, loc, "pointers to '%s' cannot be subtracted, since it has no size", describe(p, element));
    if (checking(p))
        check_pointer_step(p, left->type, loc);
    Type *type = basic(p, TYPE_LONG);
    Expr *bytes = expr_compute(p, OP_SUBTRACT, type, left, right, loc);
    if (element->size == 1)
        return bytes;
    if (type_has_variable_size(element) || expr_is_constant(bytes))
        return expr_compute(p, OP_DIVIDE, type, bytes, expr_size_of(p, element, loc), loc);
    return divide_exactly(p, bytes, element->size, loc);
}

static void check_pointer_comparison(Parser *p, const Expr *left, const Expr *right, SrcLoc loc) {
    const Type *a = left->type, *b = right->type;
    if (expr_is_null_pointer(right) || expr_is_null_pointer(left))
        return;
    if (!type_is(a, IS_POINTER) || !type_is(b, IS_POINTER))
        diag_constraint(p->diags, WARN_UNNAMED, loc, "comparison between a pointer and an integer ('%s' and '%s')",
                        describe(p, a), describe(p, b));
    else if (a->base->kind != TYPE_VOID && b->base->kind != TYPE_VOID && !same_pointee(p, a, b))
        diag_constraint(p->diags, WARN_UNNAMED, loc, "comparison of the distinct pointer types '%s' and '%s'",
                        describe(p, a), describe(p, b));
}

static Expr *pointer_binary(Parser *p, Operator op, Expr *left, Expr *right, SrcLoc loc) {
    bool left_points = type_is(left->type, IS_POINTER), right_points = type_is(right->type, IS_POINTER);
    if (operator_compares(op)) {
        check_pointer_comparison(p, left, right, loc);
        return expr_compute(p, op, basic(p, TYPE_ULONG), left, right, loc);
    }
    if (checking(p) && left_points != right_points)
        check_pointer_step(p, left_points ? left->type : right->type, loc);
    if ((op == OP_ADD || op == OP_SUBTRACT) && !right_points)
        return expr_offset_pointer(p, left, right, op == OP_SUBTRACT, loc);
    if (op == OP_ADD && !left_points)
        return expr_offset_pointer(p, right, left, false, loc);
    if (op != OP_SUBTRACT || !left_points)
        fail_operands(p, op, left, right, loc);
    return pointer_difference(p, left, right, loc);
}

// ---- Binary and unary

static Expr *other_binary(Parser *p, Operator op, Expr *left, Expr *right, SrcLoc loc) {
    const Type *a = left->type, *b = right->type;
    if (type_is(a, IS_POINTER | IS_INTEGER) && type_is(b, IS_POINTER | IS_INTEGER))
        return pointer_binary(p, op, left, right, loc);
    if ((a->traits | b->traits) & IS_WIDE_INTEGER)
        return wide_binary(p, op, left, right, loc);
    if (type_is(a, IS_VECTOR) || type_is(b, IS_VECTOR))
        return vector_binary(p, op, left, right, loc);
    if (!type_is(a, IS_ARITHMETIC) || !type_is(b, IS_ARITHMETIC) || (op >= OP_REMAINDER && !operator_compares(op)))
        fail_operands(p, op, left, right, loc);
    if (type_is(a, IS_COMPLEX) || type_is(b, IS_COMPLEX))
        return complex_binary(p, op, left, right, loc);
    return expr_compute(p, op, type_common(p->types, promoted_type(p, left), promoted_type(p, right)), left, right,
                        loc);
}

Expr *expr_binary(Parser *p, Operator op, Expr *left, Expr *right, SrcLoc loc) {
    left = expr_value(p, left);
    right = expr_value(p, right);
    if (!(left->type->traits & right->type->traits & IS_INTEGER))
        return other_binary(p, op, left, right, loc);
    Type *type = promoted_type(p, left), *other = promoted_type(p, right);
    if (type != other && !is_shift(op))
        type = type_common(p->types, type, other);
    if (expr_is_constant(right) && may_go_wrong(op, type, left, right))
        check_constant_operand(p, op, type, left, right, loc);
    return expr_compute(p, op, type, left, right, loc);
}

Expr *expr_unary(Parser *p, Operator op, Expr *operand, SrcLoc loc) {
    operand = expr_value(p, operand);
    if (type_is(operand->type, IS_COMPLEX))
        return complex_unary(p, op, operand, loc);
    if (type_is(operand->type, IS_WIDE_INTEGER))
        return wide_unary(p, op, operand, loc);
    if (type_is(operand->type, IS_VECTOR))
        return vector_unary(p, op, operand, loc);
    if (!type_is(operand->type, op == OP_COMPLEMENT ? IS_INTEGER : IS_REAL))
        fail_operands(p, op, operand, NULL, loc);
    Type *type = promoted_type(p, operand);
    return op == OP_ADD ? expr_convert(p, operand, type) : expr_compute_unary(p, op, type, operand, loc);
}

// ---- Truth

static bool truth_of(const Expr *constant) {
    return constant_is_true(constant->type, constant->bits);
}

Expr *expr_not(Parser *p, Expr *operand, SrcLoc loc) {
    operand = expr_condition(p, operand);
    return expr_is_constant(operand) ? expr_int(p, !truth_of(operand), loc)
                                     : expr_wrap(p, EXPR_NOT, basic(p, TYPE_INT), loc, operand);
}

Expr *expr_logical(Parser *p, Operator op, Expr *left, Expr *right, SrcLoc loc) {
    right = expr_condition(p, right);
    if (expr_is_constant(left) && truth_of(left) == (op == OP_LOGICAL_OR))
        return expr_int(p, truth_of(left), loc);
    if (expr_is_constant(left) && expr_is_constant(right))
        return expr_int(p, truth_of(right), loc);
    Expr *result = expr_pair(p, EXPR_LOGICAL, basic(p, TYPE_INT), loc, left, right);
    result->op = op;
    return result;
}

static Type *chosen_pointer_type(Parser *p, const Expr *left, const Expr *right, SrcLoc loc) {
    Type *a = left->type->plain, *b = right->type->plain;
    if (type_is(a, IS_NULL_POINTER) && type_is(b, IS_POINTER))
        return b;
    if (a == b || (type_is(a, IS_POINTER) && expr_is_null_pointer(right)))
        return a;
    if (type_is(b, IS_POINTER) && expr_is_null_pointer(left))
        return b;
    if (!type_is(a, IS_POINTER) || !type_is(b, IS_POINTER)) {
        diag_constraint(p->diags, WARN_UNNAMED, loc, "'?:' mixes a pointer and an integer ('%s' and '%s')",
                        describe(p, a), describe(p, b));
        return type_is(a, IS_POINTER) ? a : b;
    }
    Type *pointee = basic(p, TYPE_VOID);
    if (same_pointee(p, a, b))
        pointee = type_composite(p->types, type_unqualified(p->types, a->base), type_unqualified(p->types, b->base));
    else if (a->base->kind != TYPE_VOID && b->base->kind != TYPE_VOID)
        diag_constraint(p->diags, WARN_UNNAMED, loc, "'?:' mixes the pointer types '%s' and '%s'", describe(p, a),
                        describe(p, b));
    unsigned qualifiers = type_element(a->base)->qualifiers | type_element(b->base)->qualifiers;
    if (pointee->kind == TYPE_VOID)
        qualifiers &= ~QUALIFIER_ATOMIC;
    return type_pointer_to(p->types, type_qualified(p->types, pointee, qualifiers));
}

static Type *chosen_type(Parser *p, const Expr *left, const Expr *right, SrcLoc loc) {
    Type *a = left->type->plain, *b = right->type->plain;
    if (type_is(a, IS_ARITHMETIC) && type_is(b, IS_ARITHMETIC))
        return (a->traits | b->traits) & IS_WIDE_INTEGER ? wide_common_type(left, right)
                                                         : complex_common_type(p, left, right);
    if (type_is(a, IS_POINTER | IS_INTEGER) && type_is(b, IS_POINTER | IS_INTEGER))
        return chosen_pointer_type(p, left, right, loc);
    if (a->kind == TYPE_VOID || b->kind == TYPE_VOID)
        return basic(p, TYPE_VOID);
    if (!types_compatible(p->types, a, b))
        parse_fail(p, loc, "'?:' mixes the incompatible types '%s' and '%s'", describe(p, a), describe(p, b));
    return a;
}

Expr *expr_choice(Parser *p, Expr *condition, Expr *left, Expr *right, SrcLoc loc) {
    left = expr_value(p, left);
    right = expr_value(p, right);
    Type *type = chosen_type(p, left, right, loc);
    // A statement expression in the other arm may hold a label, but nothing can jump to it.
    if (expr_is_constant(condition))
        return expr_cast(p, truth_of(condition) ? left : right, type, loc);
    if (type_is(type, IS_SCALAR)) {
        left = expr_coerce(p, left, type);
        right = expr_coerce(p, right, type);
    }
    Expr *result = expr_pair(p, EXPR_CHOICE, type, loc, left, right);
    result->flags |= effects_of(condition);
    result->condition = condition;
    return result;
}
