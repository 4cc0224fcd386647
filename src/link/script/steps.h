// link/script/steps.h: what the files of this folder ask of one another once the scripts are parsed.
#pragma once

#include "link/script/tree.h"

// One walk over the statements, which computes every address from those of the walk before.
typedef struct {
    Linker *linker;
    uint64_t dot;
    const OutputStatement *output; // NULL between output sections
    bool is_early;                 // nothing has an address yet: only the kinds of values count
    bool is_trial;                 // of the data segment's first address, so its results are not recorded
    bool is_last;                  // the values have settled, so what is wrong now is an error
    const Statement *changed;      // the first whose result is not what it was
    Str fill;
    uint16_t neighbour; // the output that a symbol set to dot belongs to, between output sections
} Walk;

// evaluate.c
Value script_evaluate(Walk *walk, const Expression *node);
// A plain number counts from the start of the output section that the walk is in.
Value script_evaluate_address(Walk *walk, const Expression *node);
static inline uint64_t script_evaluate_number(Walk *walk, const Expression *node) {
    return value_address(script_evaluate(walk, node));
}

// symbols.c
// Claims the symbols that the statements assign, and asks the archives for those that they use.
void script_announce(Linker *linker, const Statements *statements);
// Returns the value.
uint64_t script_assign_symbol(Walk *walk, const Statement *statement);

// match.c
void script_match_sections(Linker *linker);
// Gives the rules the linker's own tables, takes from them what was dropped, and sorts the rest.
void script_settle_inputs(Linker *linker);
void script_add_output(Linker *linker, OutputStatement *output);
// Gives the output the type and flags that it needs to hold the input.
void script_absorb(Linker *linker, OutputStatement *output, const ScriptInput *input);

// orphans.c
void script_place_orphans(Linker *linker);

// walk.c
void script_walk(Walk *walk);

// segments.c
// Fills in Linker.segments, and the offsets of the loaded sections. Returns the offset after them.
uint64_t script_make_segments(Walk *walk);

// checks.c
void script_check_layout(Linker *linker);
