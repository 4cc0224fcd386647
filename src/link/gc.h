// link/gc.h: --gc-sections.
#pragma once

#include "link/linker.h"

// Turns into SECTION_UNUSED the loaded sections that no root reaches through relocations.
// Needs: the exports, and the outputs' names.
void gc_sections(Linker *linker);
