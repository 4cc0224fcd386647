// link/relocatable.h: -r, which joins objects into one that can be linked again.
#pragma once

#include "link/linker.h"

// Needs the inputs loaded, and takes the place of every later pass.
void relocatable_write(Linker *linker);
