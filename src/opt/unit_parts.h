// opt/unit_parts.h: what the files that work on a whole unit share.
#pragma once

#include <stdatomic.h>

#include "base/diag.h"
#include "opt/inline.h"

// A place that names a symbol, which may be a function.
typedef struct {
    uint32_t symbol;
    uint32_t call; // the instruction that calls it there, in a flat function; or 0
} Mention;

typedef VEC(Mention) Mentions;

typedef struct {
    SymbolId callee;
    SrcLoc loc;
} WatchedCall;

enum { MOST_COMMON_ARGUMENTS = 8 };

typedef struct {
    const Func *flat;
    Mentions mentions; // of its latest form
    bool is_needed;
    uint32_t rank;                               // it may look into the functions of lower rank
    Ref common_arguments[MOST_COMMON_ARGUMENTS]; // or NO_REF

    Callee callee;
    atomic_bool is_known; // `callee` is filled in
    bool is_finished;
    SrcLoc unsettled; // where an immediate of assembly is no constant; then it has no plan
    void *plan;
    VEC(WatchedCall) watched_calls;
    Diags diags;
} UnitFunction;

// How the code uses a symbol.
enum { USE_INDEXED_READ = 1, USE_STORE = 2, USE_OTHER = 4 };

struct OptUnit {
    Arena arena;
    VEC(UnitFunction) functions;
    Mentions outside_mentions, pending;
    VEC(uint8_t) uses; // by symbol
    size_t instruction_count;

    const SymbolTraits *traits;
    UnitFunction **by_symbol;
    uint32_t symbol_count;
    VEC(UnitFunction *) order;
};

static inline UnitFunction *unit_function(const OptUnit *unit, uint32_t symbol) {
    return symbol < unit->symbol_count ? unit->by_symbol[symbol] : NULL;
}

// ---- references.c

// Appends to `mentions`, and notes the uses.
void unit_scan_function(OptUnit *unit, const Func *func, Mentions *mentions);
// Renews its mentions and watched calls.
void unit_scan_graph(const OptUnit *unit, UnitFunction *function, const Graph *graph, Arena *arena);
void unit_find_variable_facts(const OptUnit *unit, SymbolFacts *facts);

// ---- common_arguments.c

// Before the call is counted.
void unit_note_arguments(UnitFunction *callee, const Inst *call);
void unit_use_common_arguments(const UnitFunction *function, Graph *graph);

// ---- call_graph.c

// Sets `is_needed`, and lists those functions in `order`.
void unit_find_needed(OptUnit *unit);
// Counts the calls of the needed functions, and sorts and ranks them with callees first.
void unit_rank_functions(OptUnit *unit);
