// link/provided.h: the symbols that the linker defines: _end, __start_NAME and their kin.
#pragma once

#include "link/linker.h"

// Makes it the linker's own.
void provided_set_definition(Symbol *symbol, InputSection *section, uint64_t value);
bool provided_is_standard(const Symbol *symbol);
// After the inputs: defines the standard names that are used and that no object defines.
void provided_define(Linker *linker);
// After the layout.
void provided_place(Linker *linker);
