// link/symbols.h: the table of global names.
#pragma once

#include "link/linker.h"

void symbols_init(Linker *linker);

// NAME@@VERSION has the key of NAME, since it is what a plain reference means. `name` ends in a NUL.
NameKey symbols_key(const char *name);
// These make the symbol, undefined, if it is new. `name` must outlast the link.
uint32_t symbols_intern(Linker *linker, const char *name);
enum { SYMBOLS_PER_BATCH = 64 };
void symbols_intern_batch(Linker *linker, const char *const *names, const NameKey *keys, uint32_t count, uint32_t *ids);
// NULL if the name has not been seen.
Symbol *symbols_find(const Linker *linker, Str name);

void symbols_reserve(Linker *linker, size_t count);

// The name that the dynamic linker knows, and what follows its @ or @@.
Str symbol_base_name(const Symbol *symbol);
Str symbol_version_name(const Symbol *symbol);
uint32_t symbol_gnu_hash(Symbol *symbol);
// The entry that defines it, or NULL.
const ElfSymbol *symbol_entry(const Linker *linker, const Symbol *symbol);
uint64_t symbol_size(const Linker *linker, const Symbol *symbol);
