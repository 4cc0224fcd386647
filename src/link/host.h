// link/host.h: a link for the process that runs the linker. See link_for_host.
#pragma once

#include "link/linker.h"

// Marks the required symbols that only the host defines. They stay undefined, for the loader to bind.
void host_offer_symbols(Linker *linker);
// After resolution: does that again, lists the libraries, and refuses what no loader in a process could honour.
void host_finish(Linker *linker);
