// link/provided.h: the symbols that the linker defines: _end, __start_NAME and their kin, and those of --defsym.
#pragma once

#include "link/linker.h"

// Before the inputs, so that --defsym overrides them and pulls in what it refers to.
void provided_read_definitions(Linker *linker);
bool provided_is_standard(const Symbol *symbol);
// After the inputs: defines the standard names that are used and that no object defines.
void provided_define(Linker *linker);
// After the layout.
void provided_place(Linker *linker);
