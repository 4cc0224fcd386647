// link/versions.h: the sections that say which symbol versions the output defines and needs
// (Linux Standard Base, "Symbol Versioning").
#pragma once

#include "link/linker.h"

const char *versions_file_name(const Linker *linker);
// Needs the dynamic symbols in their order.
void versions_allocate(Linker *linker);
