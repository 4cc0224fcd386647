// load/host/binding.h: the address that a symbol is bound to, which for a few of glibc's is a function of the host's.
#pragma once

#include "load/host/host.h"

// Before anything is bound.
void binding_prepare(void);
// Fills in the slot of that relocation of the PLT, and gives the function.
uintptr_t bind_lazily(Module *module, uint64_t index);
