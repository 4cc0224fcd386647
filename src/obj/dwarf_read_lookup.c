#include "obj/dwarf_read_lookup.h"

#include "base/map.h"
#include "base/sort.h"
#include "obj/dwarf_read_index.h"
#include "obj/dwarf_read_links.h"

// A file's symbols by address.
typedef struct {
    const ElfFile *file;
    const uint64_t *addresses; // of an object's sections; else NULL
    ElfSymbols symbols;
    Keyed *sorted;    // NULL until it is needed; the low half of a value is the symbol, the high half its STT_FILE
    Keyed *functions; // those of them that may be
    size_t count, function_count;
    bool ignores_dynamic;
} SymbolIndex;

struct DwarfLookup {
    Arena arena;
    ThreadBudget *threads;
    DebugFile own, separate;
    DwarfFile dwarf, supplement;
    bool is_started;
    DwarfIndex *index; // NULL if there is no DWARF
    SymbolIndex symbols, separate_symbols;
    Map separate_sections; // by name
};

// ---- Symbols

// An object's sections all start at 0, so they are laid end to end.
static const uint64_t *lay_out(Arena *arena, const ElfFile *file) {
    if (file->header->e_type != ET_REL)
        return NULL;
    uint64_t *addresses = ARENA_ARRAY(arena, uint64_t, file->section_count + 1), end = 0;
    for (uint32_t i = 1; i < file->section_count; i++) {
        const ElfSection *section = &file->sections[i];
        if (section->sh_flags & SHF_ALLOC) {
            addresses[i] = is_power_of_two(section->sh_addralign) ? align_up(end, section->sh_addralign) : end;
            end = addresses[i] + section->sh_size;
        }
    }
    return addresses;
}

static uint64_t start_of(const SymbolIndex *index, uint32_t section) {
    return index->addresses ? index->addresses[section] : index->file->sections[section].sh_addr;
}

// The empty, hidden and local ones are the marks of annobin.
static bool may_be_function(const ElfSymbol *symbol) {
    unsigned type = ELF64_ST_TYPE(symbol->st_info);
    return type != STT_OBJECT && type != STT_TLS && type != STT_COMMON &&
           (symbol->st_size || symbol->st_info != ELF64_ST_INFO(STB_LOCAL, STT_NOTYPE) ||
            ELF64_ST_VISIBILITY(symbol->st_other) != STV_HIDDEN);
}

// A file symbol covers the local symbols after it, and the global ones too if it is the only one and comes first.
static void sort_symbols(Arena *arena, SymbolIndex *index) {
    if (index->sorted)
        return;
    const ElfFile *file = index->file;
    uint32_t table = elf_find_section_of_type(file, SHT_SYMTAB);
    table = table || index->ignores_dynamic ? table : elf_find_section_of_type(file, SHT_DYNSYM);
    if (!table || elf_open_symbols(arena, file, table, &index->symbols))
        index->symbols.count = 0;
    index->sorted = ARENA_ARRAY_UNSET(arena, Keyed, index->symbols.count + 1);
    uint64_t source = 0;
    bool has_seen_symbol = false, covers_globals = true;
    for (uint32_t i = 1; i < index->symbols.count; i++) {
        const ElfSymbol *symbol = &index->symbols.items[i];
        unsigned type = ELF64_ST_TYPE(symbol->st_info);
        if (type == STT_FILE) {
            source = i;
            covers_globals &= !has_seen_symbol;
            continue;
        }
        has_seen_symbol = true;
        uint32_t section = elf_symbol_section(&index->symbols, i);
        if (!section || section >= file->section_count || type == STT_SECTION)
            continue;
        bool is_covered = covers_globals || ELF64_ST_BIND(symbol->st_info) == STB_LOCAL;
        index->sorted[index->count++] = (Keyed){symbol->st_value + (index->addresses ? index->addresses[section] : 0),
                                                (is_covered ? source << 32 : 0) | i};
    }
    sort_keyed(index->sorted, index->count, *arena);
    index->functions = ARENA_ARRAY_UNSET(arena, Keyed, index->count + 1);
    for (size_t i = 0; i < index->count; i++)
        if (may_be_function(&index->symbols.items[(uint32_t)index->sorted[i].value]))
            index->functions[index->function_count++] = index->sorted[i];
}

// The nearest that is not after the offset; of several there, the first of the largest. Sets the file only if it is not
// known. Gives whether there is one, and its address.
static bool name_function(Arena *arena, SymbolIndex *index, uint32_t section, uint64_t offset, SourcePlace *place,
                          uint64_t *address) {
    sort_symbols(arena, index);
    uint64_t start = start_of(index, section), best_size = 0;
    const Keyed *best = NULL;
    for (size_t i = count_keyed_up_to(index->functions, index->function_count, start + offset);
         i-- && index->functions[i].key >= (best ? best->key : start);) {
        uint32_t number = (uint32_t)index->functions[i].value;
        const ElfSymbol *symbol = &index->symbols.items[number];
        if (elf_symbol_section(&index->symbols, number) == section && MAX(symbol->st_size, 1) >= best_size) {
            best = &index->functions[i];
            best_size = MAX(symbol->st_size, 1);
        }
    }
    if (!best)
        return false;
    *address = best->key;
    place->function = elf_symbol_name(&index->symbols, (uint32_t)best->value);
    if (!place->file && best->value >> 32)
        place->file = elf_symbol_name(&index->symbols, (uint32_t)(best->value >> 32));
    return true;
}

// The first global one that starts there, or else the last of any kind; or 0.
static uint32_t symbol_at(Arena *arena, SymbolIndex *index, uint32_t section, uint64_t offset) {
    uint64_t address = start_of(index, section) + offset;
    uint32_t best = 0;
    sort_symbols(arena, index);
    for (size_t i = count_keyed_up_to(index->sorted, index->count, address); i-- && index->sorted[i].key == address;) {
        uint32_t number = (uint32_t)index->sorted[i].value;
        if (elf_symbol_section(&index->symbols, number) == section &&
            (!best || ELF64_ST_BIND(index->symbols.items[number].st_info) == STB_GLOBAL))
            best = number;
    }
    return best;
}

// ---- Finding the DWARF

static bool open_dwarf(DwarfLookup *lookup, const DebugFile *file, SymbolIndex *symbols) {
    Arena *arena = &lookup->arena;
    symbols->file = &file->elf;
    symbols->addresses = lay_out(arena, &file->elf);
    dwarf_open(&lookup->dwarf, arena, &file->elf);
    if (!lookup->dwarf.indexes[DEBUG_INFO])
        return false;
    lookup->dwarf.addresses = symbols->addresses;
    DebugFile shared;
    bool has_supplement = file->path && dwarf_find_supplement(arena, file, &shared);
    if (has_supplement)
        dwarf_open(&lookup->supplement, arena, &shared.elf);
    lookup->index = dwarf_index_new(&lookup->dwarf, has_supplement ? &lookup->supplement : NULL, lookup->threads);
    return true;
}

static void start(DwarfLookup *lookup) {
    if (lookup->is_started)
        return;
    lookup->is_started = true;
    Arena *arena = &lookup->arena;
    DebugFile *separate = &lookup->separate;
    if (open_dwarf(lookup, &lookup->own, &lookup->symbols) || !lookup->own.path ||
        !(dwarf_find_by_build_id(arena, &lookup->own.elf, separate) ||
          dwarf_find_by_link(arena, &lookup->own, separate)) ||
        !open_dwarf(lookup, separate, &lookup->separate_symbols))
        return;
    for (uint32_t i = 1; i < separate->elf.section_count; i++)
        *map_slot(arena, &lookup->separate_sections, str_from(elf_section_name(&separate->elf, i))) = i;
}

// The symbols of the file that holds the DWARF, with the section's index there.
static SymbolIndex *symbols_beside_dwarf(DwarfLookup *lookup, uint32_t *section) {
    uint32_t twin = 0;
    if (lookup->separate_sections.count)
        twin = map_get(&lookup->separate_sections, str_from(elf_section_name(&lookup->own.elf, *section)));
    *section = twin ? twin : *section;
    return twin ? &lookup->separate_symbols : &lookup->symbols;
}

// ---- Questions

DwarfLookup *dwarf_lookup_open(Pool *pool, ThreadBudget *threads, const ElfFile *file, const char *path) {
    Arena arena = arena_new(pool);
    DwarfLookup *lookup = ARENA_NEW(&arena, DwarfLookup);
    lookup->arena = arena;
    lookup->threads = threads;
    lookup->own = (DebugFile){.path = path, .elf = *file};
    return lookup;
}

void dwarf_lookup_ignore_dynamic_symbols(DwarfLookup *lookup) {
    lookup->symbols.ignores_dynamic = true;
}

bool dwarf_lookup_declaration(DwarfLookup *lookup, uint32_t section, uint64_t offset, const char *symbol,
                              bool is_function, SourcePlace *place) {
    start(lookup);
    *place = (SourcePlace){0};
    if (!lookup->index || section >= lookup->own.elf.section_count)
        return false;
    const SymbolIndex *symbols = symbols_beside_dwarf(lookup, &section);
    return dwarf_index_declaration(lookup->index, start_of(symbols, section) + offset, symbol, is_function, place);
}

static bool look_in_dwarf(DwarfLookup *lookup, uint32_t section, uint64_t offset, SourcePlace *place) {
    Arena *arena = &lookup->arena;
    bool is_code = lookup->own.elf.sections[section].sh_flags & SHF_EXECINSTR;
    uint32_t datum = is_code ? 0 : symbol_at(arena, &lookup->symbols, section, offset);
    const ElfSymbols *own = &lookup->symbols.symbols;
    SymbolIndex *symbols = symbols_beside_dwarf(lookup, &section);
    uint64_t address = start_of(symbols, section) + offset;
    DwarfFunction *function = NULL;
    bool is_found = datum ? dwarf_index_declaration(lookup->index, address, elf_symbol_name(own, datum),
                                                    ELF64_ST_TYPE(own->items[datum].st_info) == STT_FUNC, place)
                          : dwarf_index_code(lookup->index, address, place, &function);
    if (function)
        place->function = function->name;
    if (function && function->is_linkage_name)
        return true;
    // DWARF often lacks the linkage name of a local C++ function. As in GNU's tools, the symbol stands in for it the
    // first time, and for good if the two start together.
    bool is_named = name_function(arena, symbols, section, offset, place, &address);
    if (function) {
        function->name = is_named && address == function->start ? place->function : function->name;
        function->is_linkage_name = true;
    }
    return is_found || is_named;
}

bool dwarf_lookup_offset(DwarfLookup *lookup, uint32_t section, uint64_t offset, SourcePlace *place) {
    start(lookup);
    *place = (SourcePlace){0};
    uint64_t address;
    return section < lookup->own.elf.section_count &&
           ((lookup->index && look_in_dwarf(lookup, section, offset, place)) ||
            name_function(&lookup->arena, &lookup->symbols, section, offset, place, &address));
}

bool dwarf_lookup_address(DwarfLookup *lookup, uint64_t address, SourcePlace *place) {
    const ElfFile *file = &lookup->own.elf;
    *place = (SourcePlace){0};
    for (uint32_t i = 1; i < file->section_count; i++) {
        const ElfSection *section = &file->sections[i];
        if (section->sh_flags & SHF_ALLOC && address - section->sh_addr < section->sh_size &&
            dwarf_lookup_offset(lookup, i, address - section->sh_addr, place))
            return true;
    }
    return false;
}

bool dwarf_lookup_caller(DwarfLookup *lookup, SourcePlace *place) {
    return lookup->index && dwarf_index_caller(place);
}

ElfSymbols dwarf_lookup_symbols(DwarfLookup *lookup) {
    start(lookup);
    sort_symbols(&lookup->arena, &lookup->symbols);
    return lookup->symbols.symbols;
}

const char *dwarf_lookup_problem(const DwarfLookup *lookup) {
    return lookup->dwarf.problem;
}
