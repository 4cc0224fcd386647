// codegen/exceptions.h: the tables that lead libgcc's personality routine for C to the landing pads.
#pragma once

#include "obj/object.h"

// Places in the code are symbols, since inline assembly or another assembler may move them.
typedef struct {
    SymbolId return_address, pad;
} LandingSite;

// Gives the table's symbol. The sites are in the order of the code.
SymbolId write_exception_table(Object *object, SymbolId function, const LandingSite *sites, uint32_t count);
// A word that holds the routine's address.
SymbolId write_personality_pointer(Object *object);
