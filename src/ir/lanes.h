// ir/lanes.h: what the `detail` of a LANES says. docs/ir.md has the meanings, and the lanes that each operation takes.
#pragma once

#include "ir/func.h"

// clang-format off
typedef enum {
    LANE_ADD, LANE_MUL, LANE_AND, LANE_OR, LANE_XOR, LANE_MUL_PAIRS, LANE_DISTANCES, LANE_EQUAL, // these commute
    LANE_SUB, LANE_DIV, LANE_GREATER, LANE_NOT_LESS,
    LANE_SHL, LANE_LSHR, LANE_ASHR, LANE_SQRT, LANE_SPLAT, LANE_SLIDE,           // from here on, with one operand
    LANE_SIGN_EXTEND, LANE_ZERO_EXTEND, LANE_HALVE, LANE_FROM_SIGNED, LANE_TO_SIGNED, LANE_FCONVERT,
    LANE_OPERATION_COUNT
} LaneOperation;
// clang-format on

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
    return operation <= LANE_EQUAL;
}

static inline bool lanes_are_binary(LaneOperation operation) {
    return operation < LANE_SHL;
}

// What does the same lane by lane; or LANE_OPERATION_COUNT.
static inline LaneOperation lanes_operation_for(IrOp op) {
    switch (op) {
    case IR_ADD:
    case IR_FADD: return LANE_ADD;
    case IR_SUB:
    case IR_FSUB: return LANE_SUB;
    case IR_FMUL: return LANE_MUL;
    case IR_FDIV: return LANE_DIV;
    case IR_AND: return LANE_AND;
    case IR_OR: return LANE_OR;
    case IR_XOR: return LANE_XOR;
    case IR_SHL: return LANE_SHL;
    case IR_LSHR: return LANE_LSHR;
    case IR_ASHR: return LANE_ASHR;
    default: return LANE_OPERATION_COUNT;
    }
}

static inline IrType integer_lane(unsigned size) {
    return size == 1 ? IR_I8 : size == 2 ? IR_I16 : size == 4 ? IR_I32 : IR_I64;
}
