// link/hints.h: guesses at why a symbol is undefined.
#pragma once

#include "link/linker.h"

// Adds the likeliest cause to `diag`, if there is one. It searches all inputs, so it is for a few symbols only.
COLD void hints_for_undefined(Linker *linker, Diag *diag, Symbol *symbol);
