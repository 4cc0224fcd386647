// codegen/allocator.h: the table of which registers are taken where, for allocate.c and split.c.
#pragma once

#include "codegen/planner.h"

// What a gap says of the sixteen registers of one class.
typedef uint64_t Cell;
enum { TAKEN = 0, CLOBBERED = 16, WISHED_FOR = 32, FRAMELESS = 48 }; // the second: by the step after the gap

// Long spans are read and marked a chunk at a time.
enum { CHUNK = 32 };

typedef struct {
    Cell *cells;
    Cell *anywhere, *everywhere; // by chunk
} Bank;

typedef struct {
    Planner *p;
    Bank banks[2];      // for integers, and for the rest
    double *call_costs; // by gap: of all calls before it
    uint32_t memory_types;
    RegisterSet allowed;
    float frame_frequency;
    bool has_spills;
} Allocator;

static ALWAYS_INLINE Cell read_gap(const Bank *bank, uint32_t gap) {
    return bank->cells[gap] | bank->everywhere[gap / CHUNK];
}

// Those from `gap` up to but without `end`.
static ALWAYS_INLINE Cell read_gaps(const Bank *bank, uint32_t gap, uint32_t end) {
    Cell all = 0;
    while (gap < end) {
        uint32_t chunk = gap / CHUNK, stop = MIN(end, (chunk + 1) * CHUNK);
        if (stop - gap == CHUNK) {
            all |= bank->anywhere[chunk];
            gap = stop;
            continue;
        }
        for (all |= bank->everywhere[chunk]; gap < stop; gap++)
            all |= bank->cells[gap];
    }
    return all;
}

static ALWAYS_INLINE void mark_span(const Bank *bank, Span span, Cell bits) {
    for (uint32_t gap = span.first; gap <= span.last;) {
        uint32_t chunk = gap / CHUNK, stop = MIN(span.last + 1, (chunk + 1) * CHUNK);
        bank->anywhere[chunk] |= bits;
        if (stop - gap == CHUNK) {
            bank->everywhere[chunk] |= bits;
            gap = stop;
        }
        for (; gap < stop; gap++)
            bank->cells[gap] |= bits;
    }
}

static inline RegisterSet registers_at(Cell cell, unsigned field, unsigned class) {
    return (RegisterSet)(uint16_t)(cell >> field) << 16 * class;
}

static inline Cell cell_of(RegisterSet registers, unsigned field, unsigned class) {
    return (Cell)(uint16_t)(registers >> 16 * class) << field;
}

// What is clobbered after its last gap does not matter to a span.
static ALWAYS_INLINE Cell read_span(const Bank *bank, Span span) {
    return read_gaps(bank, span.first, span.last) | (read_gap(bank, span.last) & ~cell_of(~0U, CLOBBERED, 0));
}

static inline RegisterSet free_registers(const Allocator *a, Cell all, unsigned class) {
    return a->allowed & registers_at(~(all | all >> CLOBBERED), TAKEN, class);
}

// Gives pieces of the ranges that are in memory the registers that are left.
void split_ranges(Allocator *a);
