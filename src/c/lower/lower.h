// c/lower/lower.h: typed trees to IR for the functions, and to bytes and symbols in an object for the rest.
#pragma once

#include "c/debug/debug.h"

typedef struct Lowerer Lowerer;

// Takes a finished function, and gives back one to write the next into.
typedef struct {
    Func *(*take)(void *context, Func *finished);
    void *context;
} FuncSink;

// `describer` is NULL without -g.
Lowerer *lowerer_new(Unit *unit, Object *object, Func *first, FuncSink sink, Describer *describer);
void lower_definition(Lowerer *l, const Definition *definition);
// At the end of the input: tentative definitions, and the inline functions that turned out to be needed.
void lower_remaining(Lowerer *l);
// Once the code is in the object: bindings, visibilities and aliases.
void lower_finish_symbols(Lowerer *l);
// After that: the section with the types of the external names.
void lower_declarations(Lowerer *l);
