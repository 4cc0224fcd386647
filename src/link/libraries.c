#include "link/libraries.h"

#include "link/explain.h"
#include "link/library_index.h"
#include "link/reports.h"
#include "link/resolve.h"
#include "link/symbols.h"

SharedLibrary *libraries_open(Linker *linker, const char *path, const char *default_name, const ElfFile *elf) {
    SharedLibrary *library = ARENA_NEW(&linker->arena, SharedLibrary);
    *library = (SharedLibrary){.path = path, .elf = *elf, .id = linker->libraries.count};
    const char *problem = elf->header->e_machine == EM_X86_64 ? elf_open_dynamic(&linker->arena, elf, &library->dynamic)
                                                              : "is for another machine than x86-64";
    if (problem)
        diag_fatal(linker->diags, NO_LOC, "'%s' %s", path, problem);
    if (library->dynamic.is_program)
        explain_program_as_input(linker->diags, path);
    library->needed_name = library->dynamic.soname ? library->dynamic.soname : default_name;

    uint32_t *known = map_slot(&linker->arena, &linker->libraries_by_name, str_from(library->needed_name));
    if (!*known) {
        if (library->id == UINT16_MAX)
            diag_fatal(linker->diags, NO_LOC, "the link has more than %d shared libraries", UINT16_MAX);
        VEC_PUSH(&linker->arena, &linker->libraries, library);
        *known = linker->libraries.count;
        library_index_update(linker);
    }
    return linker->libraries.items[*known - 1];
}

static uint32_t find(const SharedLibrary *library, Symbol *symbol) {
    Str version = symbol->has_version_suffix ? symbol_version_name(symbol) : STR("");
    return elf_find_dynamic(&library->dynamic, symbol_base_name(symbol), symbol_gnu_hash(symbol), version);
}

// The turn of the first needed library that defines it, or the number of those libraries.
static uint32_t first_turn(const Linker *linker, Symbol *symbol) {
    uint32_t turn = linker->needed_libraries.count, cursor = 0;
    for (const SharedLibrary *library; (library = library_index_next(linker, symbol_gnu_hash(symbol), &cursor));)
        if (library->is_needed && library->turn < turn && find(library, symbol))
            turn = library->turn;
    return turn;
}

void libraries_search(const Linker *linker, Symbol *symbol) {
    if (symbol->state == STATE_UNDEFINED && symbol->visibility == STV_DEFAULT && library_index_exists(linker) &&
        symbol->libraries_searched + 1U < linker->needed_libraries.count)
        symbol->libraries_searched = (uint16_t)first_turn(linker, symbol);
    while (symbol->state == STATE_UNDEFINED && symbol->visibility == STV_DEFAULT &&
           symbol->libraries_searched < linker->needed_libraries.count) {
        const SharedLibrary *library = linker->needed_libraries.items[symbol->libraries_searched++];
        uint32_t index = find(library, symbol);
        if (!index)
            continue;
        uint8_t type = ELF64_ST_TYPE(library->dynamic.symbols.items[index].st_info);
        symbol->state = STATE_SHARED;
        symbol->file = library->id;
        symbol->index = index;
        symbol->type = type == STT_GNU_IFUNC ? STT_FUNC : type;
    }
}

static bool is_defined_in(const SharedLibrary *library, Symbol *symbol, bool must_be_loaded) {
    return (!must_be_loaded || library->is_needed || library->is_dependency) && find(library, symbol);
}

static bool is_in_any_library(const Linker *linker, Symbol *symbol, bool must_be_loaded) {
    if (!library_index_exists(linker)) {
        VEC_EACH(library, &linker->libraries)
            if (is_defined_in(*library, symbol, must_be_loaded))
                return true;
        return false;
    }
    uint32_t cursor = 0;
    for (const SharedLibrary *library; (library = library_index_next(linker, symbol_gnu_hash(symbol), &cursor));)
        if (is_defined_in(library, symbol, must_be_loaded))
            return true;
    return false;
}

bool libraries_mention(const Linker *linker, Symbol *symbol) {
    return symbol->is_in_library || is_in_any_library(linker, symbol, true);
}

// A reference with a version was bound when its library was linked, and a weak one may stay unbound.
static bool is_open_reference(const ElfDynamic *dynamic, uint32_t index) {
    const ElfSymbol *entry = &dynamic->symbols.items[index];
    return entry->st_shndx == SHN_UNDEF && ELF64_ST_BIND(entry->st_info) != STB_WEAK &&
           elf_version_number(dynamic, index) <= VER_NDX_GLOBAL;
}

static void note_references(Linker *linker, const SharedLibrary *library) {
    const ElfDynamic *dynamic = &library->dynamic;
    for (uint32_t i = dynamic->symbols.first_global; i < dynamic->first_hashed; i++) {
        if (dynamic->symbols.items[i].st_shndx != SHN_UNDEF)
            continue;
        uint32_t id = symbols_intern(linker, elf_symbol_name(&dynamic->symbols, i));
        Symbol *symbol = link_symbol(linker, id);
        symbol->is_in_library = true;
        if (symbol->is_traced)
            reports_trace(linker, symbol, library->path, false);
        if (!library->is_needed || !is_open_reference(dynamic, i))
            continue;
        symbol->is_wanted_late |= linker->is_looking_back;
        resolve_want(linker, id);
    }
}

void libraries_add_dependency(Linker *linker, SharedLibrary *library) {
    if (library->is_needed || library->is_dependency)
        return;
    library->is_dependency = true;
    VEC_PUSH(&linker->arena, &linker->dependencies, library);
    note_references(linker, library);
}

// Whether an --as-needed library is needed for the sake of this symbol, which may be NULL.
static bool supplies(Linker *linker, const SharedLibrary *library, Symbol *symbol, bool serves_libraries) {
    if (!symbol || !symbol->is_wanted)
        return false;
    libraries_search(linker, symbol);
    if (symbol->state != STATE_UNDEFINED || symbol->visibility != STV_DEFAULT ||
        !(symbol_looks_back(symbol) || serves_libraries) || !find(library, symbol))
        return false;
    if (linker->is_looking_back && linker->options->warn_backrefs)
        explain_backward_reference(linker, symbols_intern(linker, symbol->name), library->path);
    return true;
}

// Also drops from the list of unresolved symbols those that no longer are.
static bool supplies_an_unresolved_symbol(Linker *linker, const SharedLibrary *library, bool serves_libraries) {
    bool is_needed = false;
    uint32_t kept = 0;
    VEC_EACH(id, &linker->unresolved) {
        Symbol *symbol = link_symbol(linker, *id);
        libraries_search(linker, symbol);
        if (symbol->state != STATE_UNDEFINED)
            continue;
        linker->unresolved.items[kept++] = *id;
        is_needed = is_needed || supplies(linker, library, symbol, serves_libraries);
    }
    linker->unresolved.count = kept;
    return is_needed;
}

static bool supplies_an_own_name(Linker *linker, const SharedLibrary *library, bool serves_libraries) {
    const ElfDynamic *dynamic = &library->dynamic;
    for (uint32_t i = dynamic->symbols.first_global; i < dynamic->symbols.count; i++) {
        const char *name = elf_symbol_name(&dynamic->symbols, i);
        if (supplies(linker, library, symbols_find(linker, str_from(name)), serves_libraries))
            return true;
        const char *version = linker->seeks_versions ? elf_version_name(dynamic, i) : NULL;
        if (!version)
            continue;
        Arena scratch = linker->own_worker.arena;
        Symbol *versioned = symbols_find(linker, str_from(arena_format(&scratch, "%s@%s", name, version)));
        if (supplies(linker, library, versioned, serves_libraries))
            return true;
    }
    return false;
}

// Goes through the shorter of the two lists, so that no library takes longer than its size warrants.
static bool supplies_something(Linker *linker, const SharedLibrary *library) {
    bool serves_libraries = !linker->is_looking_back && !map_get(&linker->loaded_names, str_from(library->needed_name));
    return linker->unresolved.count <= library->dynamic.symbols.count
               ? supplies_an_unresolved_symbol(linker, library, serves_libraries)
               : supplies_an_own_name(linker, library, serves_libraries);
}

bool libraries_consider(Linker *linker, SharedLibrary *library, bool as_needed) {
    if (library->is_needed || (as_needed && !supplies_something(linker, library)))
        return false;
    library->is_needed = true;
    library->turn = linker->needed_libraries.count;
    VEC_PUSH(&linker->arena, &linker->needed_libraries, library);
    VEC_EACH(name, &library->dynamic.needed)
        *map_slot(&linker->arena, &linker->loaded_names, str_from(*name)) = true;
    note_references(linker, library);
    return true;
}

void libraries_bind_remaining(Linker *linker) {
    for (uint32_t id = 1; linker->needed_libraries.count && id < linker->symbols.count; id++) {
        Symbol *symbol = link_symbol(linker, id);
        if (symbol->is_referenced || symbol->is_wanted)
            libraries_search(linker, symbol);
    }
    VEC_EACH(name, &linker->options->traced_symbols) {
        Symbol *symbol = link_symbol(linker, symbols_intern(linker, *name));
        VEC_EACH(library, &linker->libraries)
            if (find(*library, symbol))
                reports_trace(linker, symbol, (*library)->path, true);
    }
}

static void check_references_of(Linker *linker, const SharedLibrary *library) {
    const ElfDynamic *dynamic = &library->dynamic;
    for (uint32_t i = dynamic->symbols.first_global; i < dynamic->first_hashed; i++) {
        if (!is_open_reference(dynamic, i))
            continue;
        Symbol *symbol = link_symbol(linker, symbols_intern(linker, elf_symbol_name(&dynamic->symbols, i)));
        bool is_supplied = symbol->state == STATE_SHARED || symbol->is_exported;
        if (!is_supplied && !is_in_any_library(linker, symbol, false))
            explain_library_undefined(linker, symbol, library);
    }
}

void libraries_check_undefined(Linker *linker) {
    LinkChoice allowed = linker->options->allow_library_undefined;
    if (allowed == LINK_YES || (allowed == LINK_DEFAULT && linker->is_shared))
        return;
    if (linker->lacks_dependencies) // they could define anything
        return;
    VEC_EACH(library, &linker->needed_libraries)
        check_references_of(linker, *library);
    VEC_EACH(library, &linker->dependencies)
        check_references_of(linker, *library);
}
