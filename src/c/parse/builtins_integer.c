// The builtins that count and swap bits, and those that detect overflow.
#include "c/parse/builtins.h"

static Expr *as_int(Parser *p, Expr *value) {
    return expr_convert(p, value, basic(p, TYPE_INT));
}

static Expr *compute_count(Parser *p, Operator op, Expr *value, SrcLoc loc) {
    return as_int(p, expr_compute_unary(p, op, type_integer_of_size(p->types, value->type->size, false), value, loc));
}

static Expr *build_count(Parser *p, const BuiltinUse *use) {
    return compute_count(p, use->builtin->detail, builtin_argument(p, use, 0, use->type), use->loc);
}

static Expr *build_parity(Parser *p, const BuiltinUse *use) {
    return expr_binary(p, OP_AND, build_count(p, use), expr_int(p, 1, use->loc), use->loc);
}

static Expr *build_first_set(Parser *p, const BuiltinUse *use) {
    SrcLoc loc = use->loc;
    Expr *setup = NULL, *value = expr_share(p, builtin_argument(p, use, 0, use->type), &setup);
    Expr *position = expr_binary(p, OP_ADD, compute_count(p, OP_TRAILING_ZEROS, value, loc), expr_int(p, 1, loc), loc);
    return expr_after(p, setup, expr_choice(p, value, position, expr_int(p, 0, loc), loc));
}

// The sign is turned into zeros and shifted out; the bit that comes in keeps the operand from being zero.
static Expr *build_redundant_sign_bits(Parser *p, const BuiltinUse *use) {
    SrcLoc loc = use->loc;
    Expr *setup = NULL, *value = expr_share(p, builtin_argument(p, use, 0, use->type), &setup),
         *one = expr_int(p, 1, loc);
    Expr *sign = expr_binary(p, OP_SHIFT_RIGHT, value, expr_int(p, 8 * (int)use->type->size - 1, loc), loc);
    Expr *shifted = expr_binary(p, OP_SHIFT_LEFT, expr_binary(p, OP_XOR, value, sign, loc), one, loc);
    return expr_after(p, setup, compute_count(p, OP_LEADING_ZEROS, expr_binary(p, OP_OR, shifted, one, loc), loc));
}

static Expr *build_byte_swap(Parser *p, const BuiltinUse *use) {
    SrcLoc loc = use->loc;
    Type *type = type_integer_of_size(p->types, use->builtin->detail, false);
    Expr *setup = NULL, *value = builtin_argument(p, use, 0, type);
    if (type->size == 2) {
        Expr *swapped = expr_compute_unary(p, OP_BYTE_SWAP, basic(p, TYPE_UINT), value, loc);
        return expr_convert(p, expr_binary(p, OP_SHIFT_RIGHT, swapped, expr_int(p, 16, loc), loc), type);
    }
    if (type->size < 16)
        return expr_compute_unary(p, OP_BYTE_SWAP, type, value, loc);
    Type *half = basic(p, TYPE_ULONG);
    Expr *width = expr_int(p, 64, loc);
    value = expr_share(p, value, &setup);
    Expr *high =
        expr_compute(p, OP_SHIFT_LEFT, type, expr_compute_unary(p, OP_BYTE_SWAP, half, value, loc), width, loc);
    Expr *low = expr_compute_unary(p, OP_BYTE_SWAP, half, expr_binary(p, OP_SHIFT_RIGHT, value, width, loc), loc);
    return expr_after(p, setup, expr_binary(p, OP_OR, high, low, loc));
}

// ---- Overflow. The result is computed exactly, and then compared with what its destination can hold.

typedef struct {
    Parser *p;
    SrcLoc loc;
    Expr *setup;
} Steps;

// An integer of up to 128 bits and a sign, or one too large for that.
typedef struct {
    Expr *magnitude, *is_negative, *is_huge;
} Exact;

static Expr *step(Steps *s, Operator op, Expr *left, Expr *right) {
    return expr_share(s->p, expr_binary(s->p, op, left, right, s->loc), &s->setup);
}

static Expr *choose(Steps *s, Expr *condition, Expr *left, Expr *right) {
    return expr_share(s->p, expr_choice(s->p, condition, left, right, s->loc), &s->setup);
}

static Expr *negated_if(Steps *s, Expr *condition, Expr *value) {
    return choose(s, condition, expr_unary(s->p, OP_NEGATE, value, s->loc), value);
}

static Exact exact_of(Steps *s, Expr *value) {
    Expr *zero = expr_int(s->p, 0, s->loc), *is_negative = step(s, OP_LESS, value, zero);
    return (Exact){negated_if(s, is_negative, expr_convert(s->p, value, basic(s->p, TYPE_UINT128))), is_negative, zero};
}

static Exact exact_sum(Steps *s, Exact a, Exact b) {
    Expr *agree = step(s, OP_EQUAL, a.is_negative, b.is_negative),
         *b_is_larger = step(s, OP_LESS, a.magnitude, b.magnitude);
    Expr *sum = step(s, OP_ADD, a.magnitude, b.magnitude);
    Expr *difference = negated_if(s, b_is_larger, step(s, OP_SUBTRACT, a.magnitude, b.magnitude));
    return (Exact){choose(s, agree, sum, difference), choose(s, b_is_larger, b.is_negative, a.is_negative),
                   step(s, OP_AND, agree, step(s, OP_LESS, sum, a.magnitude))};
}

static Exact exact_product(Steps *s, Exact a, Exact b) {
    Parser *p = s->p;
    Expr *product = step(s, OP_MULTIPLY, a.magnitude, b.magnitude);
    p->depths.unevaluated++; // the division is only reached when the divisor is not zero
    Expr *is_wrong =
        expr_binary(p, OP_NOT_EQUAL, expr_binary(p, OP_DIVIDE, product, a.magnitude, s->loc), b.magnitude, s->loc);
    p->depths.unevaluated--;
    return (Exact){product, step(s, OP_XOR, a.is_negative, b.is_negative),
                   choose(s, a.magnitude, is_wrong, expr_int(p, 0, s->loc))};
}

static unsigned value_bits(const Expr *value) {
    return value->type->width - type_is(value->type, IS_SIGNED);
}

// Of operands that a long holds. A sum overflows if its sign differs from that of both terms.
static Expr *check_long_sum(Steps *s, Operator op, Expr *left, Expr *right, Expr **wrapped) {
    Parser *p = s->p;
    Type *type = basic(p, TYPE_LONG);
    Expr *result = expr_compute(p, op, basic(p, TYPE_ULONG), left, right, s->loc);
    result = *wrapped = expr_share(p, expr_convert(p, result, type), &s->setup);
    Expr *first = expr_compute(p, OP_XOR, type, left, result, s->loc);
    Expr *second = expr_compute(p, OP_XOR, type, right, op == OP_ADD ? result : left, s->loc);
    return step(s, OP_LESS, expr_compute(p, OP_AND, type, first, second, s->loc), expr_int(p, 0, s->loc));
}

// Sets `wrapped` to the result cut to 128 bits or fewer, and gives whether it is outside of `lowest` to `highest`.
static Expr *check_range(Steps *s, Operator op, Expr *left, Expr *right, Uint128 lowest, Uint128 highest,
                         Expr **wrapped) {
    Parser *p = s->p;
    unsigned needed =
        op == OP_MULTIPLY ? value_bits(left) + value_bits(right) + 1 : MAX(value_bits(left), value_bits(right)) + 1;
    if (op != OP_MULTIPLY && needed == 64 && lowest && highest == INT64_MAX)
        return check_long_sum(s, op, left, right, wrapped);
    bool is_unsigned_product =
        op == OP_MULTIPLY && !((left->type->traits | right->type->traits) & IS_SIGNED) && needed <= 129;
    if (needed < 128 || is_unsigned_product) {
        Type *wide = basic(p, needed < 64 ? TYPE_LONG : is_unsigned_product ? TYPE_UINT128 : TYPE_INT128);
        Uint128 largest = ~(Uint128)0 >> (128 - 8 * wide->size + type_is(wide, IS_SIGNED));
        Uint128 smallest = type_is(wide, IS_SIGNED) ? (Uint128)MAX((Int128)lowest, (Int128)~largest) : 0;
        *wrapped = expr_share(p, expr_compute(p, op, wide, left, right, s->loc), &s->setup);
        if (wide->kind == TYPE_INT128 && lowest && highest == INT64_MAX) // one comparison of the high halves
            return step(s, OP_NOT_EQUAL, *wrapped, expr_convert(p, *wrapped, basic(p, TYPE_LONG)));
        return step(s, OP_OR, step(s, OP_LESS, *wrapped, expr_constant(p, wide, smallest, s->loc)),
                    step(s, OP_GREATER, *wrapped, expr_constant(p, wide, MIN(highest, largest), s->loc)));
    }
    Type *wide = basic(p, TYPE_UINT128);
    Exact a = exact_of(s, left), b = exact_of(s, right);
    if (op == OP_SUBTRACT)
        b.is_negative = expr_not(p, b.is_negative, s->loc);
    Exact result = op == OP_MULTIPLY ? exact_product(s, a, b) : exact_sum(s, a, b);
    *wrapped = negated_if(s, result.is_negative, result.magnitude);
    Expr *limit =
        choose(s, result.is_negative, expr_constant(p, wide, -lowest, s->loc), expr_constant(p, wide, highest, s->loc));
    return step(s, OP_OR, result.is_huge, step(s, OP_GREATER, result.magnitude, limit));
}

// `destination` gives the type; it is stored to if `stores`.
static Expr *check_overflow(Parser *p, const BuiltinUse *use, Expr *left, Expr *right, Expr *destination, bool stores) {
    for (uint32_t i = 0; i < 2; i++)
        if (!type_is((i ? right : left)->type, IS_INTEGER))
            fail_builtin_argument(p, use, i, "an integer");
    const Type *type = destination->type;
    if (!type_is(type, IS_INTEGER) || type->kind == TYPE_BOOL)
        fail_builtin_argument(p, use, 2, stores ? "a pointer to an integer" : "an integer");
    unsigned width = destination->flags & EXPR_IS_BIT_FIELD ? destination->member->bit_width : type->width;
    Uint128 highest = ~(Uint128)0 >> (128 - width) >> type_is(type, IS_SIGNED),
            lowest = type_is(type, IS_SIGNED) ? ~highest : 0;

    Steps steps = {p, use->loc, NULL};
    left = expr_share(p, left, &steps.setup);
    right = expr_share(p, right, &steps.setup);
    Expr *wrapped, *overflows = check_range(&steps, use->builtin->detail, left, right, lowest, highest, &wrapped);
    if (stores || effects_of(destination))
        steps.setup = expr_after(p, steps.setup, stores ? expr_assign(p, destination, wrapped, use->loc) : destination);
    return expr_after(p, steps.setup, expr_convert(p, overflows, basic(p, TYPE_BOOL)));
}

static Expr *build_overflow(Parser *p, const BuiltinUse *use) {
    if (!type_is(use->arguments[2]->type, IS_POINTER))
        fail_builtin_argument(p, use, 2, "a pointer to an integer");
    return check_overflow(p, use, use->arguments[0], use->arguments[1],
                          expr_dereference(p, use->arguments[2], use->loc), true);
}

static Expr *build_overflow_test(Parser *p, const BuiltinUse *use) {
    return check_overflow(p, use, use->arguments[0], use->arguments[1], use->arguments[2], false);
}

// `__builtin_uaddll_overflow`: the letters around the operation give the type.
static Expr *build_typed_overflow(Parser *p, const BuiltinUse *use) {
    static const uint8_t kinds[2][3] = {{TYPE_INT, TYPE_LONG, TYPE_LLONG}, {TYPE_UINT, TYPE_ULONG, TYPE_ULLONG}};
    const char *name = use->builtin->name;
    Type *type = basic(p, kinds[name[strlen("__builtin_")] == 'u'][strlen(name) - strlen("__builtin_uadd_overflow")]);
    Expr *destination = expr_dereference(p, builtin_argument(p, use, 2, type_pointer_to(p->types, type)), use->loc);
    return check_overflow(p, use, builtin_argument(p, use, 0, type), builtin_argument(p, use, 1, type), destination,
                          true);
}

// clang-format off
#define TYPED_OVERFLOW(name, op) {"__builtin_" name "_overflow", build_typed_overflow, 3, 3, SUFFIX_NONE, op}
#define OVERFLOWS(name, op)                                                                           \
    {"__builtin_" name "_overflow", build_overflow, 3, 3, SUFFIX_NONE, op},                           \
    {"__builtin_" name "_overflow_p", build_overflow_test, 3, 3, SUFFIX_NONE, op},                    \
    TYPED_OVERFLOW("s" name, op), TYPED_OVERFLOW("s" name "l", op), TYPED_OVERFLOW("s" name "ll", op), \
    TYPED_OVERFLOW("u" name, op), TYPED_OVERFLOW("u" name "l", op), TYPED_OVERFLOW("u" name "ll", op)
// clang-format on

const Builtin integer_builtins[] = {
    {"__builtin_clz", build_count, 1, 1, SUFFIX_UNSIGNED, OP_LEADING_ZEROS},
    {"__builtin_ctz", build_count, 1, 1, SUFFIX_UNSIGNED, OP_TRAILING_ZEROS},
    {"__builtin_popcount", build_count, 1, 1, SUFFIX_UNSIGNED, OP_POPULATION},
    {"__builtin_parity", build_parity, 1, 1, SUFFIX_UNSIGNED, OP_POPULATION},
    {"__builtin_ffs", build_first_set, 1, 1, SUFFIX_SIGNED, 0},
    {"__builtin_clrsb", build_redundant_sign_bits, 1, 1, SUFFIX_SIGNED, 0},
    {"__builtin_bswap16", build_byte_swap, 1, 1, SUFFIX_NONE, 2},
    {"__builtin_bswap32", build_byte_swap, 1, 1, SUFFIX_NONE, 4},
    {"__builtin_bswap64", build_byte_swap, 1, 1, SUFFIX_NONE, 8},
    {"__builtin_bswap128", build_byte_swap, 1, 1, SUFFIX_NONE, 16},
    OVERFLOWS("add", OP_ADD),
    OVERFLOWS("sub", OP_SUBTRACT),
    OVERFLOWS("mul", OP_MULTIPLY),
    {0},
};
