#include "load/bind.h"

static inline Definition bind_in(Module *module, const SymbolQuery *query) {
    const ElfSymbol *symbol = dynamic_find(&module->dynamic, query);
    return (Definition){symbol ? module : NULL, symbol};
}

Definition bind_in_list(ModuleList scope, const Module *after, const SymbolQuery *query) {
    uint32_t i = 0;
    while (after && i < scope.count && scope.items[i++] != after) {
    }
    Definition found = {0};
    for (; i < scope.count && !found.module; i++)
        found = bind_in(scope.items[i], query);
    return found;
}

static Definition search_globals(Module *module, const SymbolQuery *query, bool sees_closing) {
    for (; module; module = module_next_global(module)) {
        Definition found = bind_in(module, query);
        if (found.module && (sees_closing || !module->is_closing))
            return found;
    }
    return (Definition){0};
}

Definition bind_in_globals(const ModuleSet *set, const Module *after, const SymbolQuery *query) {
    return search_globals(after ? module_next_global(after) : set->program, query, false);
}

static ModuleList closure_of(const Module *module) {
    uint32_t count = __atomic_load_n(&module->closure.count, __ATOMIC_ACQUIRE);
    return (ModuleList){module->closure.items, count, count};
}

static bool list_holds(ModuleList list, const Module *module) {
    VEC_EACH(member, &list)
        if (*member == module)
            return true;
    return false;
}

// A library that was opened later, and needs `user` too, lends it its closure.
static Definition bind_in_later_closures(const ModuleSet *set, const Module *user, const SymbolQuery *query) {
    Definition found = {0};
    for (Module *root = module_next(set->program); root && !found.module; root = module_next(root))
        if (root != user->root && root->open_count && list_holds(closure_of(root), user))
            found = bind_in_list(closure_of(root), NULL, query);
    return found;
}

static Definition search_scopes(const ModuleSet *set, Module *user, const SymbolQuery *query) {
    const Module *root = __atomic_load_n(&user->root, __ATOMIC_ACQUIRE);
    Definition found = {0};
    if (user->dynamic.flags & DF_SYMBOLIC && query->use != USE_COPY)
        found = bind_in(user, query);
    if (!found.module && root && user->binds_deep)
        found = bind_in_list(closure_of(root), NULL, query);
    if (!found.module)
        found = search_globals(query->use == USE_COPY ? module_next_global(set->program) : set->program, query,
                               user->is_closing);
    if (!found.module && root && !user->binds_deep)
        found = bind_in_list(closure_of(root), NULL, query);
    if (!found.module && root)
        found = bind_in_later_closures(set, user, query);
    return found;
}

static bool is_unique(const ElfSymbol *symbol) {
    return symbol && ELF64_ST_BIND(symbol->st_info) == STB_GNU_UNIQUE;
}

Definition bind_unique(const ModuleSet *set, Definition found, const SymbolQuery *query) {
    if (!is_unique(found.symbol) || !found.module->root)
        return found;
    EACH_MODULE(module, set->program) {
        Definition first = bind_in(module, query);
        if (is_unique(first.symbol) && !module->is_closing) {
            module->is_permanent = true;
            return first;
        }
    }
    return found;
}

static void borrow(Module *user, Module *lender) {
    VEC_EACH(need, &user->needs)
        if (need->module == lender)
            return;
    for (size_t i = 0; i < MOST_BORROWINGS && !user->is_permanent; i++) {
        Module *held = NULL;
        if (__atomic_compare_exchange_n(&user->borrowings[i], &held, lender, false, __ATOMIC_SEQ_CST,
                                        __ATOMIC_SEQ_CST) ||
            held == lender)
            return;
    }
    lender->is_permanent = true;
}

Definition bind_query(const ModuleSet *set, Module *user, const SymbolQuery *query) {
    Definition found = bind_unique(set, search_scopes(set, user, query), query);
    if (found.module && found.module != user && !found.module->is_permanent)
        borrow(user, found.module);
    return found;
}

Definition bind_symbol(const ModuleSet *set, Module *user, const ElfSymbol *symbol, SymbolUse use) {
    bool is_defined = symbol->st_shndx != SHN_UNDEF && use != USE_COPY;
    if (ELF64_ST_BIND(symbol->st_info) == STB_LOCAL ||
        (is_defined && ELF64_ST_VISIBILITY(symbol->st_other) != STV_DEFAULT))
        return (Definition){user, symbol};
    const Dynamic *dynamic = &user->dynamic;
    SymbolQuery query =
        symbol_query(dynamic_symbol_name(dynamic, symbol), use, dynamic_symbol_version(dynamic, symbol));
    return bind_query(set, user, &query);
}

SymbolUse bind_use_of(uint32_t relocation_type) {
    switch (relocation_type) {
    case R_X86_64_COPY: return USE_COPY;
    case R_X86_64_JUMP_SLOT:
    case R_X86_64_DTPMOD64:
    case R_X86_64_DTPOFF64:
    case R_X86_64_TPOFF64:
    case R_X86_64_TLSDESC: return USE_CALL;
    default: return USE_ADDRESS;
    }
}

const char *bind_describe_undefined(Arena *arena, const Module *user, const ElfSymbol *symbol) {
    const Version *version = dynamic_symbol_version(&user->dynamic, symbol);
    return arena_format(arena, "undefined symbol: %s%s%s", dynamic_symbol_name(&user->dynamic, symbol),
                        version ? ", version " : "", version ? version->name : "");
}
