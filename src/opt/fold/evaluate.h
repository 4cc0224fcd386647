// opt/fold/evaluate.h: arithmetic on constants. An I32 is held sign-extended in 64 bits, and an F32 in a double.
#pragma once

#include "ir/func.h"

static inline int word_width(IrType type) {
    return type == IR_I32 ? 32 : 64;
}

static inline uint64_t word_as_unsigned(IrType type, int64_t value) {
    return type == IR_I32 ? (uint32_t)value : (uint64_t)value;
}

static inline uint64_t bits_of_type(IrType type) {
    return ~0ULL >> (64 - 8 * ir_type_size(type));
}

// To a narrow type too.
static inline int64_t cut_to_type(IrType type, uint64_t value) {
    switch (type) {
    case IR_I8: return (int8_t)value;
    case IR_U8: return (uint8_t)value;
    case IR_I16: return (int16_t)value;
    case IR_U16: return (uint16_t)value;
    case IR_I32: return (int32_t)value;
    default: return (int64_t)value;
    }
}

// False if the operation is not one on integers, may trap, or leaves the result unspecified.
bool evaluate_integers(IrOp op, IrType type, int detail, int64_t a, int64_t b, int64_t *result);

typedef union {
    uint64_t bits;
    uint32_t low_bits;
    float f32;
    double f64;
} FloatBits;

static inline double float_from_bits(IrType type, uint64_t bits) {
    return type == IR_F32 ? (FloatBits){.low_bits = (uint32_t)bits}.f32 : (FloatBits){bits}.f64;
}

static inline uint64_t float_to_bits(IrType type, double value) {
    return type == IR_F32 ? (FloatBits){.f32 = (float)value}.low_bits : (FloatBits){.f64 = value}.bits;
}
