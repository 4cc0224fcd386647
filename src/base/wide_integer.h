// base/wide_integer.h: arithmetic on integers of any width, as arrays of 64-bit limbs with the lowest first.
//
// The compiler folds constants with it, and programs that use a wide `_BitInt` are linked with it. So objects that
// users keep name these functions, whose meaning may never change. The bits past an operand's width are ignored.
#pragma once

#include "base/core.h"

// Twice the width in bits, plus 1 if it is signed.
typedef int32_t WideShape;

static inline WideShape wide_shape(unsigned width, bool is_signed) {
    return (WideShape)(2 * width + is_signed);
}

typedef enum {
    WIDE_ADD,
    WIDE_SUBTRACT,
    WIDE_MULTIPLY,
    WIDE_DIVIDE,
    WIDE_REMAINDER,
    WIDE_AND,
    WIDE_OR,
    WIDE_XOR
} WideOp;

// No result may overlap an operand.
void __lathe_wide_convert(uint64_t *result, WideShape shape, const uint64_t *value, WideShape value_shape);
void __lathe_wide_compute(uint64_t *result, WideShape shape, const uint64_t *left, const uint64_t *right, WideOp op);
// To the right if `count` is negative.
void __lathe_wide_shift(uint64_t *result, WideShape shape, const uint64_t *value, int32_t count);
// Gives -1, 0 or 1.
int32_t __lathe_wide_compare(const uint64_t *left, const uint64_t *right, WideShape shape);

void __lathe_wide_from_float(uint64_t *result, WideShape shape, __float128 value);
// Unless `is_final`, it leaves the rounding to the conversion to a smaller format that follows.
__float128 __lathe_wide_to_float(const uint64_t *value, WideShape shape, int32_t is_final);
