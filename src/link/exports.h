// link/exports.h: which symbols other modules may see, under which versions, and which they may replace.
#pragma once

#include "link/linker.h"

// Sets `version`, `is_localized`, `is_exported` and `is_preemptible` of every symbol.
void exports_decide(Linker *linker);
