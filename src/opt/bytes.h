// opt/bytes.h: what a load would give of values that were stored, worked out without memory. It is little-endian.
//
// Each function adds its nodes right before `place`, and leaves it to folding to tidy them.
#pragma once

#include "ir/graph.h"

// A value as it lies in memory. If its type is narrow, its other bits mean nothing.
typedef struct {
    Ref value;
    IrType type;
    int32_t offset;
} Stored;

// Whether values of the type can be cut and joined.
static inline bool type_is_divisible(IrType type) {
    return ir_type_size(type) <= sizeof(uint64_t) && !ir_type_is_vector(type);
}

// The unsigned one of 1, 2, 4 or 8 bytes.
static inline IrType integer_of_size(uint64_t size) {
    return size == 1 ? IR_U8 : size == 2 ? IR_U16 : size == 4 ? IR_I32 : IR_I64;
}

// The parts are disjoint, each overlaps the load, and together they cover it. All types are divisible, unless the one
// part is just what is loaded.
Ref load_from_values(Graph *graph, Ref place, IrType type, int32_t offset, const Stored *parts, uint32_t count);
