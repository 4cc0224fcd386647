// A `_BitInt` of more than 128 bits lives in memory, and each operation on it is a call of base/wide_integer.h:
// now if the operands are constants, or else when the program runs.
#include "base/wide_integer.h"

#include "c/library.h"
#include "c/parse/expr.h"

static bool is_wide(const Type *type) {
    return type_is(type, IS_WIDE_INTEGER);
}

static WideShape shape_of(const Type *type) {
    return wide_shape(type_width(type), type_is(type, IS_SIGNED));
}

// ---- Constants, which are strings of their bytes

static uint64_t *new_limbs(Parser *p, const Type *type) {
    return ARENA_ARRAY(&p->trees, uint64_t, type->size / sizeof(uint64_t));
}

// The padding is made the same as gcc's, whatever computed the value.
static Expr *constant_of(Parser *p, Type *type, const uint64_t *limbs, SrcLoc loc) {
    uint64_t *exact = new_limbs(p, type);
    __lathe_wide_convert(exact, shape_of(type), limbs, shape_of(type));
    if (!is_wide(type))
        return expr_constant(p, type, (Uint128)exact[1] << 64 | exact[0], loc);
    StringLiteral *bytes = string_literal_new(p, (Str){(char *)exact, type->size}, basic(p, TYPE_ULONG));
    return expr_wrap(p, EXPR_REINTERPRET, type, loc, expr_string(p, bytes, loc));
}

// Of a value that is wide, or has 128 bits. NULL if it is no constant.
static const uint64_t *limbs_of(Parser *p, const Expr *value) {
    if (expr_is_constant(value))
        return arena_copy(&p->trees, &value->bits, sizeof value->bits);
    if (value->kind == EXPR_GLOBAL && value->entity->is_constexpr && value->entity->contents) {
        Str image = bytes_text(&value->entity->contents->image);
        return memcpy(new_limbs(p, value->type), image.length ? image.data : "", image.length);
    }
    return expr_is_wide_constant(value) ? (const uint64_t *)value->left->string->bytes.data : NULL;
}

Expr *wide_literal(Parser *p, const NumberLiteral *number, SrcLoc loc) {
    uint32_t count = 1, base = number->base;
    uint64_t *limbs = ARENA_ARRAY(&p->trees, uint64_t, WIDEST_BIT_PRECISE / 64 + 3);
    for (size_t i = 0; i < number->digits.length && count <= WIDEST_BIT_PRECISE / 64 + 1; i++) {
        if (number->digits.data[i] == '\'')
            continue;
        Uint128 sum = digit_value(number->digits.data[i]);
        for (uint32_t j = 0; j <= count; j++, sum >>= 64)
            limbs[j] = (uint64_t)(sum += (Uint128)limbs[j] * base);
        count += limbs[count] != 0;
    }
    unsigned width = 64 * count - (unsigned)__builtin_clzll(limbs[count - 1]) + !number->has_unsigned_suffix;
    if (width > WIDEST_BIT_PRECISE)
        parse_fail(p, loc, "this constant needs more than %d bits", WIDEST_BIT_PRECISE);
    return constant_of(p, type_bit_precise(p->types, width, !number->has_unsigned_suffix), limbs, loc);
}

// ---- Calls

static Expr *address_of(Parser *p, Expr *value) {
    Type *pointer = type_pointer_to(p->types, basic(p, TYPE_VOID));
    if (is_wide(value->type))
        return expr_wrap(p, EXPR_ADDRESS, pointer, value->loc, value);
    Expr *home = expr_temporary(p, value->type->plain, value->loc);
    return expr_after(p, expr_assign(p, home, value, value->loc),
                      expr_wrap(p, EXPR_ADDRESS, pointer, value->loc, home));
}

static Expr *call(Parser *p, const char *name, const char *signature, Expr *const *arguments) {
    Type *type = library_signature_type(p->types, signature, TYPE_FLOAT128);
    return expr_runtime_call(p, name, type, arguments[0]->loc, arguments);
}

// Of a function whose first two arguments are its result and the result's shape.
static Expr *call_for(Parser *p, Type *type, const char *name, const char *signature, Expr *first, Expr *second,
                      Expr *third) {
    Expr *result = expr_temporary(p, type, first->loc);
    Expr *address = expr_wrap(p, EXPR_ADDRESS, type_pointer_to(p->types, type), first->loc, result);
    Expr *arguments[] = {address, expr_int(p, shape_of(type), first->loc), first, second, third};
    return expr_after(p, call(p, name, signature, arguments), result);
}

// ---- Conversions

static Expr *resize(Parser *p, Expr *value, Type *type) {
    const uint64_t *limbs = limbs_of(p, value);
    if (!limbs)
        return call_for(p, type, "__lathe_wide_convert", "vpiPi", address_of(p, value),
                        expr_int(p, shape_of(value->type), value->loc), NULL);
    uint64_t *result = new_limbs(p, type);
    __lathe_wide_convert(result, shape_of(type), limbs, shape_of(value->type));
    return constant_of(p, type, result, value->loc);
}

static Expr *from_float(Parser *p, Expr *value, Type *type) {
    value = expr_folded(p, expr_convert(p, value, basic(p, TYPE_FLOAT128)));
    if (!expr_is_constant(value))
        return call_for(p, type, "__lathe_wide_from_float", "vpir", value, NULL, NULL);
    uint64_t *result = new_limbs(p, type);
    __lathe_wide_from_float(result, shape_of(type), constant_to_real(value->type, value->bits));
    return constant_of(p, type, result, value->loc);
}

static Expr *to_quad(Parser *p, Expr *value, bool is_final) {
    Type *quad = basic(p, TYPE_FLOAT128);
    WideShape shape = shape_of(value->type);
    const uint64_t *limbs = limbs_of(p, value);
    if (limbs)
        return expr_constant(p, quad, constant_from_real(quad, __lathe_wide_to_float(limbs, shape, is_final)),
                             value->loc);
    Expr *arguments[] = {address_of(p, value), expr_int(p, shape, value->loc), expr_int(p, is_final, value->loc)};
    return call(p, "__lathe_wide_to_float", "rPii", arguments);
}

Expr *wide_convert(Parser *p, Expr *value, Type *type) {
    const Type *from = value->type;
    if (from->plain == type && !limbs_of(p, value))
        return expr_reinterpret(p, value, type);
    if (type_is(from, IS_FLOAT | IS_COMPLEX))
        return from_float(p, value, type);
    if (!is_wide(from)) {
        Type *carrier = type_integer_of_size(p->types, sizeof(Uint128), type_is(from, IS_SIGNED));
        return resize(p, expr_folded(p, expr_convert(p, value, carrier)), type);
    }
    if (is_wide(type))
        return resize(p, value, type);
    if (type->kind == TYPE_BOOL)
        value = wide_binary(p, OP_NOT_EQUAL, value, expr_int(p, 0, value->loc), value->loc);
    else if (type_is(type, IS_FLOAT | IS_COMPLEX))
        value = to_quad(p, value, (type_is(type, IS_COMPLEX) ? type->base : type)->value_ir == IR_F128);
    else
        value = resize(p, value, basic(p, TYPE_UINT128));
    return expr_convert(p, value, type);
}

Type *wide_common_type(const Expr *left, const Expr *right) {
    Type *a = left->type->plain, *b = right->type->plain;
    if ((a->traits | b->traits) & (IS_FLOAT | IS_COMPLEX))
        return is_wide(a) ? b : a;
    return type_width(a) > type_width(b) || (type_width(a) == type_width(b) && !type_is(a, IS_SIGNED)) ? a : b;
}

// ---- Operators

static Expr *shift(Parser *p, Operator op, Expr *value, Expr *count, SrcLoc loc) {
    count = expr_folded(p, expr_convert(p, count, basic(p, TYPE_INT)));
    Type *type = value->type->plain;
    if (!is_wide(type))
        return expr_binary(p, op, value, count, loc);
    count = op == OP_SHIFT_LEFT ? count : expr_unary(p, OP_NEGATE, count, loc);
    const uint64_t *limbs = limbs_of(p, value);
    if (!limbs || !expr_is_constant(count))
        return call_for(p, type, "__lathe_wide_shift", "vpiPi", address_of(p, value), count, NULL);
    uint64_t *result = new_limbs(p, type);
    __lathe_wide_shift(result, shape_of(type), limbs, (int32_t)count->bits);
    return constant_of(p, type, result, loc);
}

static Expr *order_of(Parser *p, Expr *left, Expr *right, SrcLoc loc) {
    WideShape shape = shape_of(left->type);
    const uint64_t *a = limbs_of(p, left), *b = limbs_of(p, right);
    if (a && b)
        return expr_int(p, __lathe_wide_compare(a, b, shape), loc);
    Expr *arguments[] = {address_of(p, left), address_of(p, right), expr_int(p, shape, loc)};
    return call(p, "__lathe_wide_compare", "iPPi", arguments);
}

static Expr *compute(Parser *p, Operator op, Expr *left, Expr *right, SrcLoc loc) {
    static const uint8_t meanings[] = {[OP_ADD] = WIDE_ADD,
                                       [OP_SUBTRACT] = WIDE_SUBTRACT,
                                       [OP_MULTIPLY] = WIDE_MULTIPLY,
                                       [OP_DIVIDE] = WIDE_DIVIDE,
                                       [OP_REMAINDER] = WIDE_REMAINDER,
                                       [OP_AND] = WIDE_AND,
                                       [OP_OR] = WIDE_OR,
                                       [OP_XOR] = WIDE_XOR};
    Type *type = left->type->plain;
    const uint64_t *a = limbs_of(p, left), *b = limbs_of(p, right);
    if (!a || !b)
        return call_for(p, type, "__lathe_wide_compute", "vpiPPi", address_of(p, left), address_of(p, right),
                        expr_int(p, meanings[op], loc));
    uint64_t *result = new_limbs(p, type);
    __lathe_wide_compute(result, shape_of(type), a, b, meanings[op]);
    return constant_of(p, type, result, loc);
}

Expr *wide_binary(Parser *p, Operator op, Expr *left, Expr *right, SrcLoc loc) {
    unsigned traits = left->type->traits | right->type->traits;
    if (traits & IS_POINTER && (op == OP_ADD || op == OP_SUBTRACT)) {
        Expr **offset = is_wide(left->type) ? &left : &right;
        *offset = wide_convert(p, *offset, basic(p, TYPE_LONG));
        return expr_binary(p, op, left, right, loc);
    }
    if (!type_is(left->type, IS_ARITHMETIC) || !type_is(right->type, IS_ARITHMETIC) ||
        (traits & (IS_FLOAT | IS_COMPLEX) && op >= OP_REMAINDER && !operator_compares(op)))
        fail_operands(p, op, left, right, loc);
    if (op == OP_SHIFT_LEFT || op == OP_SHIFT_RIGHT)
        return shift(p, op, left, right, loc);
    Type *type = wide_common_type(left, right);
    left = expr_convert(p, left, type);
    right = expr_convert(p, right, type);
    if (!is_wide(type))
        return expr_binary(p, op, left, right, loc);
    return operator_compares(op) ? expr_binary(p, op, order_of(p, left, right, loc), expr_int(p, 0, loc), loc)
                                 : compute(p, op, left, right, loc);
}

Expr *wide_unary(Parser *p, Operator op, Expr *operand, SrcLoc loc) {
    Expr *other = expr_int(p, op == OP_COMPLEMENT ? -1 : 0, loc);
    return wide_binary(p, op == OP_ADD ? OP_ADD : OP_SUBTRACT, other, operand, loc);
}
