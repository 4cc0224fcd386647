// c/lower/lower.h: typed trees to IR for the functions, and to bytes and symbols in an object for the rest.
#pragma once

#include "c/debug/debug.h"
#include "opt/unit.h"

typedef struct Lowerer Lowerer;

// Takes a finished function, whose memory is then reused. The definition lasts only as long as its trees.
typedef struct {
    void (*take)(void *context, Func *finished, Definition definition);
    void *context;
} FuncSink;

// `describer` is NULL without -g.
Lowerer *lowerer_new(Unit *unit, Object *object, Func *first, FuncSink sink, Describer *describer);
void lower_definition(Lowerer *l, const Definition *definition);
// The optimizer must leave alone what a text of assembly names. The text must last.
void lower_note_assembly(Lowerer *l, Str text);
// At the end of the input: tentative definitions, and the inline functions that turned out to be needed.
void lower_remaining(Lowerer *l);

typedef struct {
    Program program;
    SymbolFacts *facts; // the program's
    const SymbolTraits *traits;
} UnitFacts;

// After that, for the optimizer.
UnitFacts lower_facts(Lowerer *l);
// For a call that is left of a function with the `error` or `warning` attribute.
void lower_report_call(Lowerer *l, SymbolId callee, SrcLoc loc);

// Once the code is in the object: bindings, visibilities and aliases.
void lower_finish_symbols(Lowerer *l);
// After that: the section with the types of the external names.
void lower_declarations(Lowerer *l);
