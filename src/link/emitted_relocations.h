// link/emitted_relocations.h: the objects' relocations, kept in the output for tools that move code (--emit-relocs).
#pragma once

#include "link/linker.h"

// Adds a .rela section for each output that has any. Comes before the symbol table is made.
void emitted_relocations_allocate(Linker *linker);
// After the layout.
void emitted_relocations_fill(Linker *linker);
