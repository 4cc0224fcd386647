// link/agreement.h: whether the files that share a name agree on its type, as far as Lathe compiled them.
#pragma once

#include "link/linker.h"

// After resolution. A disagreement is a warning, since configure's probes and old programs must still link.
void agreement_check(Linker *linker);
