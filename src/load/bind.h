// load/bind.h: which module's definition a symbol means.
//
// The global modules are searched first, and then the closure that the user of the symbol was loaded in. Nothing here
// takes a lock or allocates, so a symbol may be bound in a signal handler, or while another thread is loading.
#pragma once

#include "load/modules.h"

typedef struct {
    Module *module; // NULL if there is none
    const ElfSymbol *symbol;
} Definition;

// The first in `scope` that comes after `after`, which may be NULL.
Definition bind_in_list(ModuleList scope, const Module *after, const SymbolQuery *query);
Definition bind_in_globals(const ModuleSet *set, const Module *after, const SymbolQuery *query);
// As `user` sees it. The module that defines it then stays for as long as `user`.
Definition bind_query(const ModuleSet *set, Module *user, const SymbolQuery *query);
// `symbol` is from the table of `user`.
Definition bind_symbol(const ModuleSet *set, Module *user, const ElfSymbol *symbol, SymbolUse use);
// The one definition in the process, if `found` is STB_GNU_UNIQUE.
Definition bind_unique(const ModuleSet *set, Definition found, const SymbolQuery *query);

SymbolUse bind_use_of(uint32_t relocation_type);
// "undefined symbol: NAME, version VERSION"
const char *bind_describe_undefined(Arena *arena, const Module *user, const ElfSymbol *symbol);

static inline bool symbol_is_weak(const ElfSymbol *symbol) {
    return ELF64_ST_BIND(symbol->st_info) == STB_WEAK;
}
