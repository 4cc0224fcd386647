// link/folding.h: --icf, which keeps one copy of functions that are the same.
#pragma once

#include "link/linker.h"

// After garbage collection. Makes the other copies SECTION_FOLDED, and lists them in Linker.folds.
void fold_identical_code(Linker *linker);
