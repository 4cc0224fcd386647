#include "link/script/tree.h"

#include "link/symbols.h"

Script *script_of(Linker *linker) {
    if (linker->script)
        return linker->script;
    Script *script = linker->script = ARENA_NEW(&linker->arena, Script);
    script->options = *linker->options;
    script->has_entry_option = linker->options->entry;
    script->anywhere.length = UINT64_MAX;
    linker->options = &script->options;
    return script;
}

ScriptSymbol *script_symbol(Linker *linker, const char *name) {
    Script *script = script_of(linker);
    uint32_t *number = map_slot(&linker->arena, &script->symbols_by_name, str_from(name));
    if (!*number) {
        ScriptSymbol *symbol = ARENA_NEW(&linker->arena, ScriptSymbol);
        symbol->id = symbols_intern(linker, name);
        symbol->symbol = link_symbol(linker, symbol->id);
        symbol->value.is_unknown = true;
        VEC_PUSH(&linker->arena, &script->symbols, symbol);
        *number = script->symbols.count;
    }
    return script->symbols.items[*number - 1];
}

OutputStatement *script_find_output(const Script *script, const char *name) {
    VEC_EACH(output, &script->outputs)
        if (!strcmp((*output)->name, name))
            return *output;
    return NULL;
}

Region *script_find_region(Linker *linker, ScriptPlace place, const char *name) {
    uint32_t number = map_get(&linker->script->regions_by_name, str_from(name));
    if (!number)
        SCRIPT_FAIL(linker, place, "there is no memory region '%s'", name);
    return linker->script->regions.items[number - 1];
}

uint8_t script_traits(uint32_t type, uint64_t flags) {
    bool is_data = flags & SHF_ALLOC && type != SHT_NOBITS && !(flags & SHF_EXECINSTR);
    return (flags & SHF_ALLOC ? TRAIT_ALLOCATED : 0) | (type != SHT_NOBITS ? TRAIT_CONTENTS : 0) |
           (flags & SHF_WRITE ? 0 : TRAIT_READ_ONLY) | (flags & SHF_EXECINSTR ? TRAIT_CODE : 0) |
           (flags & SHF_TLS ? TRAIT_THREAD_LOCAL : 0) | (is_data ? TRAIT_DATA : 0);
}
