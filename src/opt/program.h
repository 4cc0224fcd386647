// opt/program.h: what the passes may know of the program around a function. It does not change while they run.
#pragma once

#include "ir/graph.h"

typedef enum { OPT_NONE, OPT_DEBUGGING, OPT_BASIC, OPT_SIZE, OPT_SPEED, OPT_MOST } OptLevel; // -O0 -Og -O1 -Os -O2 -O3

typedef struct {
    OptLevel level;
    bool floats_never_trap;
    bool rounding_is_dynamic;              // so an inexact float operation is not folded
    bool may_reassociate;                  // float sums and products
    bool keeps_frame_pointer, keeps_calls; // the second: none becomes a jump
    bool inlines_only_declared;            // but for what makes the code smaller
    bool keeps_called_once;                // having one caller is no reason to be inlined
    bool has_flattening;                   // some function inlines all that it calls
    bool avoids_vectors;                   // no loop is vectorized
    bool avoids_library;                   // no loop becomes what the back end may call memset or memcpy for
} OptOptions;

// The functions of the C library that any front end may name, and that passes know.
typedef enum {
    ROUTINE_NONE,
    ROUTINE_MEMCPY,
    ROUTINE_MEMMOVE,
    ROUTINE_MEMSET,
    ROUTINE_MEMCMP,
    ROUTINE_STRLEN,
    ROUTINE_COUNT
} Routine;

// All zeros: nothing is known.
typedef struct {
    bool is_distinct; // no other symbol names its memory
    bool is_present;  // its address is not null
    bool is_constant; // nothing writes it
    bool is_private;  // its address is only used for direct loads and stores, so no pointer reaches it
    uint8_t routine;
    uint64_t size; // of data that may be read anywhere
} SymbolFacts;

typedef struct {
    OptOptions options;
    const SymbolFacts *symbols; // by index
    uint32_t symbol_count;
    // What a LOAD at that place always gives; or NO_REF. May be NULL.
    Ref (*read_constant)(const void *context, Graph *graph, SymbolId symbol, int64_t offset, IrType type);
    const void *context;
    // Of the vectors that LANES takes in a function with these features. May be NULL.
    unsigned (*vector_size)(uint64_t features);
} Program;

// `ref` may be of any kind.
static inline const SymbolFacts *program_facts(const Program *program, Ref ref) {
    static const SymbolFacts unknown;
    bool is_known = ref_kind(ref) == REF_SYMBOL && ref_symbol(ref).index < program->symbol_count;
    return is_known ? &program->symbols[ref_symbol(ref).index] : &unknown;
}
