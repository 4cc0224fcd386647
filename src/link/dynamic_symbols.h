// link/dynamic_symbols.h: .dynsym, its names and its hash tables.
#pragma once

#include "link/linker.h"

// Numbers the imports and exports, and makes the hash tables.
void dynamic_symbols_choose(Linker *linker);
// Once .dynstr has all its other strings.
void dynamic_symbols_allocate(Linker *linker);
void dynamic_symbols_write(const Linker *linker, const InputSection *run, char *out);
void dynamic_symbols_write_names(const Linker *linker, const InputSection *run, char *out);
