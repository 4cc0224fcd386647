// opt/inline.h: what a function may know of those that it calls, and the copying of their bodies into it.
#pragma once

#include "opt/unit.h"

enum { WEIGHED_PARAMETERS = 7, MOST_SAVINGS = 8 };

// How much code folds away if all of a set of parameters are constants.
typedef struct {
    uint16_t parameters, size;
} Saving;

typedef struct {
    const SymbolTraits *traits;
    uint32_t call_count; // in the source
    bool has_other_uses; // so it stays even if each of those calls is inlined

    uint32_t hints; // for its calls
    Graph *graph;   // compact; NULL if it is never inlined
    uint32_t size;  // about the number of machine instructions
    uint32_t depth; // how many times its deepest part has been copied
    uint64_t frame_size;
    uint8_t results[2];
    bool returns;
    Saving savings[MOST_SAVINGS];
    uint16_t access_counts[WEIGHED_PARAMETERS]; // loads and stores through a parameter that has no other use
} Callee;

// The function that is being optimized.
typedef struct {
    Graph *graph;
    Callee *self;
    const Program *program;
    // NULL if nothing may be known of what `address` calls.
    const Callee *(*find_callee)(void *context, Ref address);
    void *context;
} Caller;

// ---- inline.c

// Gives the calls their callees' hints, and inlines those that are worth it. Rounds count from 0.
// Says whether it inlined any.
bool opt_inline_calls(const Caller *caller, unsigned round, Arena scratch);

// Copies a small recursive function into itself, for a few levels. Says whether it did.
bool opt_inline_recursion(const Caller *caller, Arena scratch);

static inline bool calls_itself(const Graph *graph, const Node *node) {
    return node->op == IR_CALL && ref_kind(node->args[0]) == REF_SYMBOL &&
           ref_symbol(node->args[0]).index == graph->header.symbol.index;
}

// ---- inline_cost.c

// Fills in the rest of `self`, with a copy in `arena` if some caller may want one.
void inline_weigh_callee(const Caller *caller, Arena *arena, Arena scratch);

// How many copies of itself the function may take in. If any, `self` gets one in `arena`.
uint32_t inline_weigh_recursion(const Caller *caller, Callee *self, Arena *arena, Arena scratch);

// What one round has added to a caller.
typedef struct {
    const Caller *caller;
    unsigned round;
    uint32_t added;
} InlineBudget;

// The arguments are known to suit the parameters.
bool inline_is_worth_it(InlineBudget *budget, Ref call, const Callee *callee, Arena scratch);

// ---- effects.c

// The hints that hold for any call of the function.
uint32_t opt_infer_hints(Graph *graph, const Program *program, Arena scratch);
