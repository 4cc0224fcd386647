// c/warn/flow.h: the checks that depend on which code can run, and what they ask of trees.
#pragma once

#include "c/unit.h"

// ---- flow.c

// Walks the body once. As in gcc, an inline function is only checked if it is compiled.
void check_flow(Unit *unit, const Entity *function, const FunctionBody *body, Arena scratch);

// ---- truth.c

typedef enum { MAY_BE_FALSE = 1, MAY_BE_TRUE = 2, MAY_BE_EITHER = 3 } Truth;

// Of a condition with no `&&`, `||` or `!` at its top.
Truth truth_of_condition(const Expr *condition);
// How many values an integer expression can have, by its type or the width of its bit-field; 0 if there are very many.
uint64_t count_of_values(const Expr *value);
// Of a finished switch; NULL if no case takes the value.
const Case *case_for(const Stmt *stmt, Uint128 value);
bool is_never_negative(const Expr *value);

// ---- fallthrough.c

// Control comes to the first of a run of labels from the statement at `from`.
void check_fallthrough(Unit *unit, const Stmt *label, SrcLoc from);

// ---- buffers.c

typedef enum {
    MOVES_NOTHING,
    MOVES_COUNT,     // memcpy: as many bytes as its count says
    MOVES_PADDED,    // strncpy: it fills as many bytes, but may read fewer
    MOVES_STRING,    // strcpy
    MOVES_FORMATTED, // sprintf
} Movement;

// A function of the C library. Arguments count from 1, and 0 is none.
typedef struct {
    char name[12];
    uint8_t parameter_count;
    uint8_t movement, target, source, count;
    FormatAttribute format;
} KnownFunction;

extern const KnownFunction known_functions[]; // Entity.known counts from 1; the last has no name

static inline const KnownFunction *known_callee(const Expr *call) {
    const Entity *callee = call->left->kind == EXPR_GLOBAL ? call->left->entity : NULL;
    return callee && callee->kind == ENTITY_FUNCTION && callee->known ? &known_functions[callee->known - 1] : NULL;
}

// The variable or literal that a pointer plainly points into, or NULL.
const Expr *object_pointed_into(const Expr *pointer);
// The text from there to the end of a literal of `char`, without the terminator. False if it points into none.
bool literal_pointed_into(const Expr *pointer, Str *text);
// With no `unit`, it only answers whether the call certainly overruns a buffer.
bool check_buffer_call(Unit *unit, const Expr *call);
// `element` is an INDEX from the start of `array`, and what it points to is read or written.
void check_array_index(Unit *unit, const Expr *array, const Expr *element);
