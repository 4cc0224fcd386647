// link/gdb_index.h: .gdb_index, version 7, which spares gdb from reading all debugging information when it starts.
//
// The names come from the tables that -ggnu-pubnames and -gsplit-dwarf make. gdb trusts an index to be whole,
// so if an object has no such tables there is a warning and no index.
#pragma once

#include "link/linker.h"

void gdb_index_allocate(Linker *linker);
// After the layout.
void gdb_index_fill(Linker *linker);
