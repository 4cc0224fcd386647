// link/versions.h: the sections that say which symbol versions the output defines and needs
// (Linux Standard Base, "Symbol Versioning").
#pragma once

#include "link/linker.h"

// Needs the dynamic symbols in their order.
void versions_allocate(Linker *linker);
