// opt/unit.h: optimizes the functions of one unit together, and hands them to a back end in the order in which they
// came.
//
// The result does not depend on how many threads there are.
#pragma once

#include "base/threads.h"
#include "opt/program.h"

typedef enum { INLINE_NEVER, INLINE_USUAL, INLINE_WANTED, INLINE_ALWAYS } Inlining;

// What the language says of a symbol, beyond what passes are told. All zeros promise nothing.
typedef struct {
    bool is_internal; // only the unit's code names it

    // Of a function of the unit
    bool is_final; // this body is the one that runs, so callers may rely on what it does
    uint8_t inlining;
    bool flattens;      // all that it calls is inlined
    bool is_artificial; // once inlined, its code has the location of the call
    bool is_cold, is_hot;
    Ref stand_in; // what the calls that are not inlined go to instead; or none
} SymbolTraits;

typedef struct {
    // On any thread. It may spoil the graph, and its result is in `arena`.
    void *(*plan)(void *context, Graph *graph, const OptOptions *options, Arena *arena, Arena scratch);
    // These two run on the caller's thread.
    void (*generate)(void *context, void *plan);
    void (*report_call)(void *context, SymbolId callee, SrcLoc loc); // see HINT_IS_REPORTED
    void *context;
} BackEnd;

typedef struct OptUnit OptUnit;

OptUnit *opt_unit_new(Pool *pool);
// Keeps a copy of a function that graph_can_read accepts.
void opt_unit_add(OptUnit *unit, const Func *func);
// For a function that goes to the back end as it is: what it names must stay.
void opt_unit_add_outsider(OptUnit *unit, const Func *func);
// `facts` are the program's, which gain what the whole unit shows. Both arrays have an item for each symbol.
void opt_unit_run(OptUnit *unit, const Program *program, SymbolFacts *facts, const SymbolTraits *traits,
                  const BackEnd *back_end, ThreadBudget *threads);
