// link/symbols.h: the table of global names.
#pragma once

#include "link/linker.h"

void symbols_init(Linker *linker);

// NAME@@VERSION has the key of NAME, since it is what a plain reference means. `name` ends in a NUL.
NameKey symbols_key(const char *name);
// These make the symbol, undefined, if it is new. `name` must outlast the link.
uint32_t symbols_intern_key(Linker *linker, const char *name, NameKey key);
uint32_t symbols_intern(Linker *linker, const char *name);
// NULL if the name has not been seen.
Symbol *symbols_find(const Linker *linker, Str name);

// Make room for `count` more names, and then fetch ahead what interning one will touch.
void symbols_reserve(Linker *linker, size_t count);
static inline void symbols_prefetch(const Linker *linker, NameKey key) {
    __builtin_prefetch(&linker->symbols.buckets[key.hash & (linker->symbols.bucket_count - 1)]);
}

// The name that the dynamic linker knows, and what follows its @ or @@.
Str symbol_base_name(const Symbol *symbol);
Str symbol_version_name(const Symbol *symbol);
uint32_t symbol_gnu_hash(Symbol *symbol);
// The entry that defines it, or NULL.
const ElfSymbol *symbol_entry(const Linker *linker, const Symbol *symbol);
uint64_t symbol_size(const Linker *linker, const Symbol *symbol);
