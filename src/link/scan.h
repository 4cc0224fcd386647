// link/scan.h: the first pass over the relocations of loaded sections.
#pragma once

#include "link/linker.h"

// Checks them, and notes what they need: slots (Symbol.needs), dynamic relocations, and symbols that are undefined.
void scan_relocations(Linker *linker);
