// link/relocatable.h: -r, which joins objects into one that can be linked again.
#pragma once

#include "link/script.h"

// Those of --defsym, before the inputs.
Aliases relocatable_read_aliases(Linker *linker);
// Needs the inputs loaded, and takes the place of every later pass.
void relocatable_write(Linker *linker, const Aliases *aliases);
