// The builtins behind <math.h>'s constants and classifications, and behind <complex.h> and <tgmath.h>.
#include <stdlib.h>

#include "c/library.h"
#include "c/parse/builtins.h"

static Expr *build_infinity(Parser *p, const BuiltinUse *use) {
    return expr_constant(p, use->type, constant_infinity(use->type), use->loc);
}

static Expr *build_nan(Parser *p, const BuiltinUse *use) {
    const Expr *text = use->arguments[0];
    if (text->kind != EXPR_ADDRESS || text->left->kind != EXPR_STRING)
        fail_builtin_argument(p, use, 0, "a string literal");
    uint64_t payload = strtoull(arena_string(&p->trees, text->left->string->bytes), NULL, 0);
    return expr_constant(p, use->type, constant_nan(use->type, use->builtin->detail, payload), use->loc);
}

// ---- Classification

// A floating-point argument that may be used many times.
static Expr *shared_float(Parser *p, const BuiltinUse *use, uint32_t index, Expr **setup) {
    Expr *value = use->arguments[index];
    if (use->type->kind != TYPE_DOUBLE)
        value = builtin_argument(p, use, index, use->type);
    else if (!type_is(value->type, IS_FLOAT))
        fail_builtin_argument(p, use, index, "a floating-point number");
    return expr_share(p, value, setup);
}

static Expr *compare_magnitude(Parser *p, Expr *value, Operator op, Uint128 bits) {
    Type *type = value->type->plain;
    Expr *magnitude = expr_compute_unary(p, OP_ABSOLUTE, type, value, value->loc);
    return expr_compute(p, op, type, magnitude, expr_constant(p, type, bits, value->loc), value->loc);
}

static Expr *is_nan(Parser *p, Expr *value) {
    return expr_compute(p, OP_UNORDERED, value->type->plain, value, value, value->loc);
}

static Expr *is_infinite(Parser *p, Expr *value) {
    return compare_magnitude(p, value, OP_EQUAL, constant_infinity(value->type));
}

static Expr *is_finite(Parser *p, Expr *value) {
    return expr_not(p, expr_logical(p, OP_LOGICAL_OR, is_nan(p, value), is_infinite(p, value), value->loc), value->loc);
}

static Expr *is_normal(Parser *p, Expr *value) {
    FloatFormat format = constant_float_format(value->type);
    Uint128 smallest = (Uint128)1 << format.fraction_bits | format.integer_bit;
    return expr_logical(p, OP_LOGICAL_AND, is_finite(p, value), compare_magnitude(p, value, OP_GREATER_EQUAL, smallest),
                        value->loc);
}

static Expr *sign_bit(Parser *p, Expr *value) {
    FloatFormat format = constant_float_format(value->type);
    Expr *bits = expr_reinterpret(p, value, type_integer_of_size(p->types, value->type->size, false));
    Expr *position = expr_int(p, (int)(format.fraction_bits + format.exponent_bits), value->loc);
    Expr *shifted = expr_binary(p, OP_SHIFT_RIGHT, bits, position, value->loc);
    return expr_compute(p, OP_AND, basic(p, TYPE_INT), shifted, expr_int(p, 1, value->loc), value->loc);
}

static Expr *signed_infinity(Parser *p, Expr *value) {
    SrcLoc loc = value->loc;
    Expr *sign = expr_choice(p, sign_bit(p, value), expr_int(p, -1, loc), expr_int(p, 1, loc), loc);
    return expr_choice(p, is_infinite(p, value), sign, expr_int(p, 0, loc), loc);
}

enum { TEST_NAN, TEST_INFINITE, TEST_SIGNED_INFINITY, TEST_FINITE, TEST_NORMAL, TEST_SIGN };

static Expr *build_test(Parser *p, const BuiltinUse *use) {
    static Expr *(*const tests[])(Parser *, Expr *) = {
        [TEST_NAN] = is_nan,       [TEST_INFINITE] = is_infinite, [TEST_SIGNED_INFINITY] = signed_infinity,
        [TEST_FINITE] = is_finite, [TEST_NORMAL] = is_normal,     [TEST_SIGN] = sign_bit};
    Expr *setup = NULL, *value = shared_float(p, use, 0, &setup);
    return expr_after(p, setup, tests[use->builtin->detail](p, value));
}

// The first five arguments are the answers for a NaN, an infinity, a normal number, a subnormal one and zero.
static Expr *build_classify(Parser *p, const BuiltinUse *use) {
    Expr *setup = NULL, *value = shared_float(p, use, 5, &setup);
    Expr *tests[] = {is_nan(p, value), is_infinite(p, value), is_normal(p, value), value};
    Expr *answer = builtin_argument(p, use, COUNT_OF(tests), basic(p, TYPE_INT));
    for (uint32_t i = COUNT_OF(tests); i--;)
        answer = expr_choice(p, tests[i], builtin_argument(p, use, i, basic(p, TYPE_INT)), answer, use->loc);
    return expr_after(p, setup, answer);
}

// These raise no exception for a NaN. OP_NOT_EQUAL stands for "less or greater".
static Expr *build_comparison(Parser *p, const BuiltinUse *use) {
    bool has_float = (use->arguments[0]->type->traits | use->arguments[1]->type->traits) & IS_FLOAT;
    for (uint32_t i = 0; i < 2; i++)
        if (!type_is(use->arguments[i]->type, IS_REAL) || !has_float)
            fail_builtin_argument(p, use, i, "a floating-point number");
    Type *type = complex_common_type(p, use->arguments[0], use->arguments[1]);
    Expr *setup = NULL, *left = expr_share(p, use->arguments[0], &setup),
         *right = expr_share(p, use->arguments[1], &setup);
    Expr *result = expr_compute(p, OP_UNORDERED, type, left, right, use->loc);
    if (use->builtin->detail != OP_UNORDERED)
        result = expr_logical(p, OP_LOGICAL_AND, expr_not(p, result, use->loc),
                              expr_compute(p, use->builtin->detail, type, left, right, use->loc), use->loc);
    return expr_after(p, setup, result);
}

static Expr *build_copy_sign(Parser *p, const BuiltinUse *use) {
    Expr *setup = NULL,
         *magnitude = expr_compute_unary(p, OP_ABSOLUTE, use->type, builtin_argument(p, use, 0, use->type), use->loc);
    magnitude = expr_share(p, magnitude, &setup);
    Expr *is_negative = sign_bit(p, builtin_argument(p, use, 1, use->type));
    return expr_after(p, setup,
                      expr_choice(p, is_negative, expr_unary(p, OP_NEGATE, magnitude, use->loc), magnitude, use->loc));
}

static Expr *build_integer_power(Parser *p, const BuiltinUse *use) {
    static const char *const names[IR_TYPE_COUNT] = {
        [IR_F32] = "__powisf2", [IR_F64] = "__powidf2", [IR_F80] = "__powixf2", [IR_F128] = "__powitf2"};
    Expr *arguments[] = {builtin_argument(p, use, 0, use->type), builtin_argument(p, use, 1, basic(p, TYPE_INT))};
    return expr_runtime_call(p, names[use->type->value_ir], library_signature_type(p->types, "rri", use->type->kind),
                             use->loc, arguments);
}

// ---- Complex and type-generic

static Expr *build_complex(Parser *p, const BuiltinUse *use) {
    Type *type = use->arguments[0]->type->plain;
    if (!type_is(type, IS_FLOAT))
        fail_builtin_argument(p, use, 0, "a floating-point number");
    if (use->arguments[1]->type->plain != type)
        fail_builtin_argument(p, use, 1, "of the same type as the first");
    return complex_of_parts(p, type_complex_of(p->types, type), use->arguments[0], use->arguments[1]);
}

static const Type *candidate_type(Parser *p, const BuiltinUse *use, uint32_t index) {
    const Type *type = use->arguments[index]->type;
    if (!type_is(type, IS_POINTER) || type->base->kind != TYPE_FUNCTION || !type->base->parameter_count ||
        type->base->parameter_count != use->arguments[0]->type->base->parameter_count)
        fail_builtin_argument(p, use, index, "a function with a prototype like the others'");
    return type->base;
}

// A parameter is generic if its type is not the same in all the functions.
static bool is_generic(Parser *p, const BuiltinUse *use, uint32_t function_count, uint32_t parameter) {
    for (uint32_t i = 1; i < function_count; i++)
        if (!types_compatible(p->types, candidate_type(p, use, i)->parameters[parameter],
                              candidate_type(p, use, 0)->parameters[parameter]))
            return true;
    return false;
}

// The functions come first, then the arguments for whichever of them suits these best (C17 7.25).
static Expr *build_type_generic(Parser *p, const BuiltinUse *use) {
    uint32_t parameter_count = candidate_type(p, use, 0)->parameter_count,
             function_count = use->count - parameter_count;
    if (use->count < parameter_count + 2)
        parse_fail(p, use->loc, "too few arguments to '%s'", spell(p, use->name));
    // Functions that all round to one _FloatN type take an integer as a _Float64 (ISO/IEC TS 18661-3).
    TypeKind result = candidate_type(p, use, 0)->base->kind;
    bool is_narrowing = result == candidate_type(p, use, 1)->base->kind && result > TYPE_FLOAT &&
                        result <= TYPE_FLOAT128 && result != TYPE_DOUBLE && result != TYPE_LDOUBLE;
    Type *real = NULL, *integers_become = basic(p, is_narrowing ? TYPE_FLOAT64 : TYPE_DOUBLE);
    bool is_complex = false;
    uint32_t deciding = 0;
    for (uint32_t i = 0; i < parameter_count; i++) {
        if (!is_generic(p, use, function_count, i))
            continue;
        Type *type = use->arguments[function_count + i]->type->plain;
        if (!type_is(type, IS_ARITHMETIC))
            fail_builtin_argument(p, use, function_count + i, "a number");
        is_complex |= type_is(type, IS_COMPLEX);
        type = type_is(type, IS_COMPLEX) ? type->base : type;
        type = type_is(type, IS_FLOAT) ? type : integers_become;
        real = real ? type_common(p->types, real, type) : type;
        deciding = i;
    }
    // An exact match wins; failing that, the first function that loses nothing.
    Expr *chosen = NULL;
    int best_merit = 0;
    for (uint32_t i = 0; real && i < function_count; i++) {
        const Type *type = candidate_type(p, use, i)->parameters[deciding]->plain,
                   *part = type_is(type, IS_COMPLEX) ? type->base : type;
        if ((is_complex && part == type) || part->value_ir < real->value_ir)
            continue;
        int merit = 1 + 2 * (part == real) + (is_complex == (part != type));
        if (merit > best_merit) {
            chosen = use->arguments[i];
            best_merit = merit;
        }
    }
    if (!chosen)
        parse_fail(p, use->loc, "no function suits the arguments of this type-generic call");
    return expr_call(p, chosen, (Arguments){use->arguments + function_count, parameter_count, parameter_count});
}

// `__builtin_lfloor` and its kin: the letters before the function's name give the type of the result.
static Expr *build_rounding(Parser *p, const BuiltinUse *use) {
    const char *name = use->builtin->name + strlen("__builtin_") + (use->builtin->detail == TYPE_LLONG ? 2 : 1);
    Expr *value = builtin_argument(p, use, 0, use->type);
    TypeKind kind = use->type->value_ir == IR_F80 ? TYPE_LDOUBLE : TYPE_DOUBLE;
    if (use->type->value_ir == IR_F128)
        fail_builtin_argument(p, use, 0, "no wider than 'long double'");
    value = expr_convert(p, value, basic(p, kind));
    name = arena_concat(&p->unit->arena, name, kind == TYPE_LDOUBLE ? "l" : "");
    Expr *call = expr_runtime_call(p, name, library_signature_type(p->types, "rr", kind), use->loc, &value);
    return expr_convert(p, call, basic(p, use->builtin->detail));
}

#define ROUNDING(name, kind) \
    { "__builtin_" name, build_rounding, 1, 1, SUFFIX_FLOAT, TYPE_##kind }

const Builtin float_builtins[] = {
    ROUNDING("iceil", INT),
    ROUNDING("lceil", LONG),
    ROUNDING("llceil", LLONG),
    ROUNDING("irint", INT),
    ROUNDING("ifloor", INT),
    ROUNDING("lfloor", LONG),
    ROUNDING("llfloor", LLONG),
    ROUNDING("iround", INT),
    {"__builtin_huge_val", build_infinity, 0, 0, SUFFIX_FLOAT, 0},
    {"__builtin_inf", build_infinity, 0, 0, SUFFIX_FLOAT, 0},
    {"__builtin_nan", build_nan, 1, 1, SUFFIX_FLOAT, true},
    {"__builtin_nans", build_nan, 1, 1, SUFFIX_FLOAT, false},
    {"__builtin_isnan", build_test, 1, 1, SUFFIX_FLOAT, TEST_NAN},
    {"__builtin_isinf", build_test, 1, 1, SUFFIX_FLOAT, TEST_INFINITE},
    {"__builtin_isinf_sign", build_test, 1, 1, SUFFIX_FLOAT, TEST_SIGNED_INFINITY},
    {"__builtin_isfinite", build_test, 1, 1, SUFFIX_FLOAT, TEST_FINITE},
    {"__builtin_finite", build_test, 1, 1, SUFFIX_FLOAT, TEST_FINITE},
    {"__builtin_isnormal", build_test, 1, 1, SUFFIX_FLOAT, TEST_NORMAL},
    {"__builtin_signbit", build_test, 1, 1, SUFFIX_FLOAT, TEST_SIGN},
    {"__builtin_fpclassify", build_classify, 6, 6, SUFFIX_FLOAT, 0},
    {"__builtin_isgreater", build_comparison, 2, 2, SUFFIX_NONE, OP_GREATER},
    {"__builtin_isgreaterequal", build_comparison, 2, 2, SUFFIX_NONE, OP_GREATER_EQUAL},
    {"__builtin_isless", build_comparison, 2, 2, SUFFIX_NONE, OP_LESS},
    {"__builtin_islessequal", build_comparison, 2, 2, SUFFIX_NONE, OP_LESS_EQUAL},
    {"__builtin_islessgreater", build_comparison, 2, 2, SUFFIX_NONE, OP_NOT_EQUAL},
    {"__builtin_isunordered", build_comparison, 2, 2, SUFFIX_NONE, OP_UNORDERED},
    {"__builtin_copysign", build_copy_sign, 2, 2, SUFFIX_FLOAT, 0},
    {"__builtin_powi", build_integer_power, 2, 2, SUFFIX_FLOAT, 0},
    {"__builtin_complex", build_complex, 2, 2, SUFFIX_NONE, 0},
    {"__builtin_tgmath", build_type_generic, 3, ANY_COUNT, SUFFIX_NONE, 0},
    {0},
};
