// c/constant.h: arithmetic at compile time, on the bits of scalars, exactly as the program would do it.
#pragma once

#include "c/tree.h"

// Cuts an integer to the width of `type`, and extends it again.
static inline Uint128 constant_wrap(const Type *type, Uint128 value) {
    unsigned spare = WIDEST_INTEGER - type->width;
    return type_is(type, IS_SIGNED) ? (Uint128)((Int128)(value << spare) >> spare) : value << spare >> spare;
}

static inline bool constant_is_negative(const Type *type, Uint128 bits) {
    return type_is(type, IS_SIGNED) && (Int128)bits < 0;
}

// This format holds every value of every floating type.
__float128 constant_to_real(const Type *type, Uint128 bits);
Uint128 constant_from_real(const Type *type, __float128 value);

// How a floating type lays out its bits, from the low end.
typedef struct {
    unsigned fraction_bits; // with x87's explicit integer bit, which is the highest of them
    unsigned exponent_bits;
    Uint128 integer_bit; // or 0
} FloatFormat;

FloatFormat constant_float_format(const Type *type);
Uint128 constant_infinity(const Type *type);
Uint128 constant_nan(const Type *type, bool is_quiet, uint64_t payload);

bool constant_is_true(const Type *type, Uint128 bits);
Uint128 constant_convert(const Type *to, const Type *from, Uint128 bits);
Uint128 constant_unary(Operator op, const Type *type, Uint128 operand);
// False if the result is undefined.
bool constant_binary(Operator op, const Type *type, Uint128 left, Uint128 right, Uint128 *result);
bool constant_compare(Operator op, const Type *type, Uint128 left, Uint128 right);

// The functions of <math.h> that gcc computes in an initializer. The first gives 0 for any other name.
uint8_t constant_math_named(Str name);
__float128 constant_math(uint8_t function, __float128 first, __float128 second);

void constant_store_bit_field(char *at, const Member *field, Uint128 bits);

// Writes a scalar as it lies in memory. `bit_field` is NULL if it is none.
static inline void constant_store(char *at, const Type *type, const Member *bit_field, Uint128 bits) {
    if (bit_field)
        constant_store_bit_field(at, bit_field, bits);
    else if (type->size == 1)
        *at = (char)bits;
    else
        memcpy(at, &bits, type->size);
}

// What a linker can compute: base - minus + bits. Each place is a GLOBAL, STRING or LABEL_ADDRESS node, or NULL.
typedef struct {
    const Expr *base, *minus;
    Uint128 bits;
} LinkConstant;

// Both take a scalar expression, and give false if it is no such constant. Only the first reads const variables.
bool constant_evaluate(const Expr *expr, LinkConstant *result);
bool constant_evaluate_number(const Expr *expr, Uint128 *bits);
// Whether it is such a number, whatever the optimizer finds.
bool constant_is_certain(const Expr *expr);
// An integer, which may also come from const locals, as it may when gcc optimizes.
bool constant_evaluate_immediate(const Expr *expr, Uint128 *bits);
