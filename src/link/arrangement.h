// link/arrangement.h: options that set sections apart from their usual output, or change their order within it.
#pragma once

#include "link/linker.h"

// --unique and -z keep-text-section-prefix, once every section has an output.
void arrangement_separate(Linker *linker);
// --sort-section and --symbol-ordering-file, once the outputs have their members.
void arrangement_sort(Linker *linker);
