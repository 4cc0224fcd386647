// ir/lanes.h: what the `detail` of a LANES says. docs/ir.md has the meanings, and the lanes that each operation takes.
#pragma once

#include "ir/func.h"

// clang-format off
#define LANE_OPERATIONS(X)                                                                                     \
    X(ADD, "add") X(SUB, "sub") X(MUL, "mul") X(DIV, "div") X(AND, "and") X(OR, "or") X(XOR, "xor")            \
    X(MUL_PAIRS, "mul_pairs") X(EQUAL, "equal") X(GREATER, "greater") X(NOT_LESS, "not_less")                  \
    /* These have one operand. */                                                                              \
    X(SHL, "shl") X(LSHR, "lshr") X(ASHR, "ashr") X(SQRT, "sqrt") X(SPLAT, "splat") X(SLIDE, "slide")          \
    X(SIGN_EXTEND, "sign_extend") X(ZERO_EXTEND, "zero_extend") X(HALVE, "halve")                              \
    X(FROM_SIGNED, "from_signed") X(TO_SIGNED, "to_signed") X(FCONVERT, "fconvert")
// clang-format on

#define AS_LANE_ENUM(operation, text) LANE_##operation,
typedef enum { LANE_OPERATIONS(AS_LANE_ENUM) LANE_OPERATION_COUNT } LaneOperation;
#undef AS_LANE_ENUM

typedef struct {
    LaneOperation operation;
    IrType lane;
    unsigned count; // of a shift or a slide
} Lanes;

static inline int16_t lanes_to_detail(Lanes lanes) {
    static_assert(LANE_OPERATION_COUNT <= 32 && IR_TYPE_COUNT <= 16, "five bits and four");
    assert(lanes.count < 64);
    return (int16_t)(lanes.operation | lanes.lane << 5 | lanes.count << 9);
}

static inline Lanes lanes_from_detail(int16_t detail) {
    return (Lanes){(LaneOperation)(detail & 31), (IrType)(detail >> 5 & 15), (unsigned)detail >> 9};
}

static inline bool lanes_commute(LaneOperation operation) {
    return operation <= LANE_EQUAL && operation != LANE_SUB && operation != LANE_DIV;
}

static inline IrType integer_lane(unsigned size) {
    return size == 1 ? IR_I8 : size == 2 ? IR_I16 : size == 4 ? IR_I32 : IR_I64;
}
