// opt/ranges.h: a test of an integer against constants, as the set of values that pass it.
#pragma once

#include "ir/graph.h"

// The values from `low` to `low + span`, which wrap around at the type's width. It is never none of them, nor all.
typedef struct {
    Ref subject;
    uint8_t type; // I32 or I64
    uint64_t low, span;
} Range;

static inline uint64_t range_mask(Range range) {
    return range.type == IR_I32 ? UINT32_MAX : UINT64_MAX;
}

static inline Range range_complement(Range range) {
    uint64_t mask = range_mask(range);
    return (Range){range.subject, range.type, (range.low + range.span + 1) & mask, mask - range.span - 1};
}

// False if they have a gap between them at both ends, or at neither.
bool range_unite(Range a, Range b, Range *both);

// False unless one operand is a constant, and the result depends on the other. It sees through an added constant.
bool range_of_comparison(const Graph *graph, const Node *comparison, Range *range);
// Where an I32 is not zero. If it is no such comparison, the subject is that value itself.
Range range_of_condition(const Graph *graph, Ref condition);

// Inserts the test, and gives its COMPARE.
Ref range_insert_test(Graph *graph, Ref place, Range range);
