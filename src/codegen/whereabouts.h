// codegen/whereabouts.h: the lines, scopes and variables of a planned function, stretch by stretch of its code.
//
// They are found from its trail along with the plan, in terms of steps, and get offsets once it has been selected.
#pragma once

#include "codegen/lines.h"
#include "ir/trail.h"
#include "x64/plan.h"

// Steps in which a variable is in one place, or that belong to a scope. Twice the number of a step is its start, and
// one more is just past its first byte: an operand that dies in a step can only be trusted before that step begins.
typedef struct {
    uint32_t from, to;
    uint32_t next; // of the same variable or scope; 0: none
    enum {
        STAY_HOME,
        STAY_CONSTANT,
        STAY_ARRIVAL, // it is what the register `home` held when the function was entered
    } kind;
    union {
        Operand home; // an address stands for itself
        int64_t constant;
    };
} Stay;

typedef struct {
    TrailVariable variable;
    uint32_t first_stay;
    uint32_t slot;        // if it is still in one
    uint32_t first_piece; // they are in the order of their offsets
    uint32_t next;        // of its scope, or of its whole
} VariableTrace;

typedef struct {
    TrailScope scope;
    uint32_t first_stay, first_variable, first_child, next_sibling;
} ScopeTrace;

typedef struct {
    uint32_t step : 31, is_statement : 1;
    SrcLoc loc;
} StepLine;

// A direct call says what it passed, where that outlasts it. So a debugger can show a parameter that the callee has
// lost.
typedef struct {
    Register reg;
    Stay value;
} PassedValue;

typedef struct {
    SymbolId callee; // none: the call is indirect
    uint32_t number; // among all the calls of the plan
    uint32_t first_passed, passed_count;
    bool is_tail;
} CallTrace;

typedef struct Whereabouts {
    const Stay *stays;
    const VariableTrace *variables;
    const ScopeTrace *scopes; // the function's is number 1
    const StepLine *lines;
    const CallTrace *calls; // the direct ones, and all tail calls
    const PassedValue *passed;
    uint32_t line_count, call_count;
} Whereabouts;

// ---- stretches.c, while the function is the last that was selected

// Twice an offset at which an instruction starts; or one more, for the byte after that.
typedef uint32_t CodeSpot;

typedef struct {
    CodeSpot start, end;
    DwarfHome home;
} Stretch;

typedef VEC(Stretch) Stretches;

typedef struct Selected {
    const Plan *plan;
    const Selector *selector;
    uint32_t size;
    bool may_move; // an assembler will lay the code out
} Selected;

void note_planned_marks(Arena *arena, CodeMarks *marks, const Selected *selected);
// Appends those of a list of stays, in order. None is empty.
void find_stretches(const Selected *selected, uint32_t first_stay, Arena *arena, Stretches *stretches);
// Where a stay has its value just before `spot`.
DwarfHome home_before(const Selected *selected, const Stay *stay, CodeSpot spot);
