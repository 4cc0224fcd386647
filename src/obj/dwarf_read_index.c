#include "obj/dwarf_read_index.h"

#include "base/sort.h"
#include "obj/dwarf_read_lines.h"

enum { DEEPEST_ORIGIN = 16 };

typedef VEC(Keyed) KeyedList;

// ---- Ranges that may overlap

typedef struct {
    uint64_t start, end;
    uint32_t owner;
    uint32_t wider; // 1 + the nearest range before this one that ends later
} Range;

typedef struct {
    VEC(Range) list;
    Keyed *starts; // once they are sorted; a value is an index in `list`
} Ranges;

static Range *range_at(const Ranges *ranges, uint32_t position) {
    return &ranges->list.items[ranges->starts[position - 1].value];
}

static void ranges_sort(Arena *arena, Ranges *ranges) {
    uint32_t count = ranges->list.count;
    ranges->starts = ARENA_ARRAY_UNSET(arena, Keyed, count + 1);
    for (uint32_t i = 0; i < count; i++)
        ranges->starts[i] = (Keyed){ranges->list.items[i].start, i};
    sort_keyed(ranges->starts, count, *arena);
    for (uint32_t position = 1; position <= count; position++) {
        Range *range = range_at(ranges, position);
        range->wider = position - 1;
        while (range->wider && range_at(ranges, range->wider)->end <= range->end)
            range->wider = range_at(ranges, range->wider)->wider;
    }
}

typedef struct {
    const Ranges *ranges;
    uint64_t address;
    uint32_t position;
} RangeSearch;

static RangeSearch ranges_search(const Ranges *ranges, uint64_t address) {
    return (RangeSearch){ranges, address, (uint32_t)count_keyed_up_to(ranges->starts, ranges->list.count, address)};
}

// The ranges that hold the address, by falling start; then NULL.
static const Range *ranges_next(RangeSearch *search) {
    while (search->position) {
        const Range *range = range_at(search->ranges, search->position);
        bool holds = range->end > search->address;
        search->position = holds ? search->position - 1 : range->wider;
        if (holds)
            return range;
    }
    return NULL;
}

// ---- Units

typedef struct {
    uint32_t file, line, discriminator;
} Row;

typedef struct {
    uint32_t first, count;
} Sequence;

struct IndexedUnit {
    DwarfUnit dwarf;
    DwarfIndex *index;
    bool is_readable, has_lines, has_plain_names;
    bool is_table_read, are_rows_read, are_entries_read;
    const char *folder;
    uint64_t lines_offset;

    DwarfLineTable table;
    const char **paths; // by file number, made on demand
    KeyedList row_addresses;
    VEC(Row) rows;
    VEC(Sequence) sequences;
    Ranges sequence_ranges;

    VEC(DwarfFunction *) functions;
    Ranges function_ranges;
};

struct DwarfIndex {
    DwarfFile *file;
    Arena *arena;
    ThreadBudget *threads;
    DwarfIndex *supplement;
    bool has_code_at_zero;

    KeyedList offsets;   // of the units
    IndexedUnit **units; // NULL until one is opened
    bool *is_listed;     // whether .debug_aranges names a unit
    Ranges listed, unlisted;

    DwarfAbbreviationCache abbreviations;
    KeyedList variable_addresses;
    VEC(DwarfFunction) variables;
    bool are_variables_sorted;
};

static void list_units(DwarfIndex *index) {
    if (index->units)
        return;
    dwarf_load(index->file, index->threads, ~DEBUG_BIT(LOCLISTS));
    Str info = index->file->sections[DEBUG_INFO];
    for (DwarfCursor cursor = dwarf_cursor_in(index->file, info, 0); dwarf_left(&cursor);) {
        Keyed unit = {(uint64_t)(cursor.at - info.data), 0};
        DwarfCursor contents = dwarf_take_table(&cursor);
        if (dwarf_left(&contents))
            VEC_PUSH(index->arena, &index->offsets, unit);
    }
    index->units = ARENA_ARRAY(index->arena, IndexedUnit *, index->offsets.count + 1);
    index->is_listed = ARENA_ARRAY(index->arena, bool, index->offsets.count + 1);
}

static bool has_plain_names(uint64_t language) {
    switch (language) {
    case DW_LANG_C89:
    case DW_LANG_C:
    case DW_LANG_C99:
    case DW_LANG_C11:
    case DW_LANG_UPC:
    case DW_LANG_Cobol74:
    case DW_LANG_Cobol85:
    case DW_LANG_Fortran77:
    case DW_LANG_Pascal83:
    case DW_LANG_PLI:
    case DW_LANG_Mips_Assembler: return true;
    default: return false;
    }
}

// NULL if it is damaged.
static IndexedUnit *open_unit(DwarfIndex *index, uint32_t number) {
    IndexedUnit *unit = index->units[number];
    if (unit)
        return unit->is_readable ? unit : NULL;
    unit = index->units[number] = ARENA_NEW(index->arena, IndexedUnit);
    unit->index = index;
    DwarfUnit *dwarf = &unit->dwarf;
    if (!dwarf_open_unit(dwarf, index->file, index->file->sections[DEBUG_INFO], index->offsets.items[number].key,
                         false))
        return NULL;
    dwarf_read_abbreviations(index->arena, &index->abbreviations, dwarf);
    DwarfEntry root;
    if (!dwarf_take_root(dwarf, &root))
        return NULL;
    unit->is_readable = true;
    unit->folder = dwarf_string_of(dwarf, dwarf_fact(&root, FACT_FOLDER)).data;
    unit->has_lines = dwarf_fact(&root, FACT_LINES);
    unit->lines_offset = dwarf_number_of(&root, FACT_LINES);
    unit->has_plain_names = has_plain_names(dwarf_number_of(&root, FACT_LANGUAGE));
    return unit;
}

// 1 + the number of the unit that holds `offset`.
static uint32_t unit_at(DwarfIndex *index, uint64_t offset) {
    list_units(index);
    return (uint32_t)count_keyed_up_to(index->offsets.items, index->offsets.count, offset);
}

// Joins it to the last one if it can. A linker leaves the code that it drops at 0.
static bool add_range(DwarfIndex *index, Ranges *ranges, uint64_t start, uint64_t end, uint32_t owner) {
    if (start >= end || (!start && !index->has_code_at_zero))
        return false;
    Range *last = ranges->list.count ? &VEC_LAST(&ranges->list) : NULL;
    if (last && last->owner == owner && last->end == start)
        last->end = end;
    else
        VEC_PUSH(index->arena, &ranges->list, (Range){start, end, owner, 0});
    return true;
}

static void add_ranges_of_entry(const IndexedUnit *unit, const DwarfEntry *entry, Ranges *ranges, uint32_t owner) {
    const DwarfUnit *dwarf = &unit->dwarf;
    const DwarfValue *high = dwarf_fact(entry, FACT_HIGH_PC), *offset = dwarf_fact(entry, FACT_RANGES);
    if (high) {
        uint64_t low = dwarf_address_of(dwarf, dwarf_fact(entry, FACT_LOW_PC));
        bool is_address = high->form == DW_FORM_addr || dwarf_form_class(high->form) == FORM_ADDRESS_INDEX;
        add_range(unit->index, ranges, low, is_address ? dwarf_address_of(dwarf, high) : low + high->number, owner);
    } else if (offset) {
        Str section = dwarf->file->sections[dwarf->version < 5 ? DEBUG_RANGES : DEBUG_RNGLISTS];
        DwarfList list = dwarf_open_list(dwarf, section, dwarf_list_offset(dwarf, offset), false);
        for (DwarfListItem item; dwarf_take_list_item(&list, &item);)
            if (item.is_range)
                add_range(unit->index, ranges, item.start, item.end, owner);
    }
}

// ---- Lines

static void read_table(IndexedUnit *unit) {
    if (unit->is_table_read)
        return;
    unit->is_table_read = true;
    DwarfIndex *index = unit->index;
    DwarfCursor section = dwarf_cursor_in(index->file, index->file->sections[DEBUG_LINE], unit->lines_offset);
    if (!unit->has_lines || !dwarf_take_line_table(index->arena, &unit->dwarf, &section, &unit->table))
        unit->table = (DwarfLineTable){0};
    unit->paths = ARENA_ARRAY(index->arena, const char *, unit->table.files.paths.count + 1);
}

static const char *join(Arena *arena, const char *folder, const char *name) {
    if (!folder || name[0] == '/')
        return name;
    size_t length = strlen(name) + 1;
    char *path = arena_alloc(arena, strlen(folder) + 1 + length);
    memcpy(stpcpy(stpcpy(path, folder), "/"), name, length);
    return path;
}

static const char *path_of_file(IndexedUnit *unit, uint32_t number) {
    read_table(unit);
    const DwarfPath *file = dwarf_path(&unit->table, &unit->table.files, number);
    if (!file)
        return "<unknown>";
    if (!unit->paths[number]) {
        const DwarfPath *folder = dwarf_path(&unit->table, &unit->table.folders, file->folder);
        Arena *arena = unit->index->arena;
        unit->paths[number] =
            join(arena, unit->folder, join(arena, folder ? folder->name.data : NULL, file->name.data));
    }
    return unit->paths[number];
}

static void end_sequence(IndexedUnit *unit, uint32_t first, uint64_t end) {
    DwarfIndex *index = unit->index;
    Sequence sequence = {first, unit->rows.count - first};
    if (!sequence.count)
        return;
    Keyed *addresses = unit->row_addresses.items + first;
    sort_keyed(addresses, sequence.count, *index->arena);
    if (add_range(index, &unit->sequence_ranges, addresses->key, end, unit->sequences.count))
        VEC_PUSH(index->arena, &unit->sequences, sequence);
}

// Of the rows at one address, the last one counts.
static void read_rows(IndexedUnit *unit) {
    if (unit->are_rows_read)
        return;
    unit->are_rows_read = true;
    read_table(unit);
    Arena *arena = unit->index->arena;
    DwarfLineTable table = unit->table;
    enum { USUAL_ROW_SIZE = 4 };
    VEC_RESERVE(arena, &unit->rows, dwarf_left(&table.program) / USUAL_ROW_SIZE);
    VEC_RESERVE(arena, &unit->row_addresses, dwarf_left(&table.program) / USUAL_ROW_SIZE);
    uint32_t first = 0;
    for (DwarfLineState state = dwarf_line_start(&table); dwarf_run_line_instruction(&table, &state);) {
        if (!state.is_row)
            continue;
        if (state.ends_sequence) {
            end_sequence(unit, first, state.address);
            first = unit->rows.count;
            continue;
        }
        if (unit->rows.count > first && VEC_LAST(&unit->row_addresses).key == state.address)
            unit->rows.count--;
        else
            VEC_PUSH(arena, &unit->row_addresses, (Keyed){state.address, unit->rows.count});
        VEC_PUSH(arena, &unit->rows, (Row){state.file, state.line, state.discriminator});
    }
    ranges_sort(arena, &unit->sequence_ranges);
}

static bool find_row(IndexedUnit *unit, uint64_t address, SourcePlace *place) {
    read_rows(unit);
    RangeSearch search = ranges_search(&unit->sequence_ranges, address);
    const Range *first = NULL;
    for (const Range *range; (range = ranges_next(&search));)
        first = range;
    if (!first)
        return false;
    Sequence sequence = unit->sequences.items[first->owner];
    const Keyed *addresses = unit->row_addresses.items + sequence.first;
    const Row *row = &unit->rows.items[addresses[count_keyed_up_to(addresses, sequence.count, address) - 1].value];
    place->file = path_of_file(unit, row->file);
    place->line = row->line;
    place->discriminator = row->discriminator;
    return true;
}

// ---- Functions and variables

static void add_variable(IndexedUnit *unit, const char *start, const DwarfEntry *entry) {
    DwarfIndex *index = unit->index;
    const DwarfValue *location = &entry->facts[FACT_LOCATION];
    size_t size = unit->dwarf.entries.address_size;
    if (location->number <= size || dwarf_form_class(location->form) != FORM_BLOCK)
        return;
    bool is_static = location->number == 1 + size && *location->bytes == DW_OP_addr;
    bool is_thread_local = location->number == 2 + size && *location->bytes == DW_OP_const8u &&
                           (uint8_t)location->bytes[1 + size] != DW_OP_stack_value;
    if (!is_static && !is_thread_local)
        return;
    DwarfCursor operand = dwarf_cursor_in(index->file, (Str){location->bytes, location->number}, 1);
    uint64_t address = is_static ? dwarf_take(&operand, size) : 0; // as GNU's tools place a thread-local one
    VEC_PUSH(index->arena, &index->variable_addresses, (Keyed){address, index->variables.count});
    VEC_PUSH(index->arena, &index->variables, (DwarfFunction){.unit = unit, .entry = start});
}

static DwarfFunction *add_function(IndexedUnit *unit, const char *start, const DwarfEntry *entry,
                                   DwarfFunction *outer) {
    bool is_inlined = entry->abbreviation->tag == DW_TAG_inlined_subroutine;
    Ranges *ranges = &unit->function_ranges;
    uint32_t first = ranges->list.count;
    if (!is_inlined || (outer && outer->has_code))
        add_ranges_of_entry(unit, entry, ranges, unit->functions.count);
    DwarfFunction *function = ARENA_ARRAY_UNSET(unit->index->arena, DwarfFunction, 1);
    *function = (DwarfFunction){
        .unit = unit,
        .entry = start,
        .start = ranges->list.count > first ? ranges->list.items[first].start : 0,
        .caller = is_inlined ? outer : NULL,
        .call_file = dwarf_fact(entry, FACT_CALL_FILE) ? (uint32_t)dwarf_number_of(entry, FACT_CALL_FILE) : UINT32_MAX,
        .call_line = (uint32_t)dwarf_number_of(entry, FACT_CALL_LINE),
        .has_code = ranges->list.count > first || (is_inlined && outer && outer->has_code),
    };
    VEC_PUSH(unit->index->arena, &unit->functions, function);
    return function;
}

static void read_entries(IndexedUnit *unit) {
    if (unit->are_entries_read)
        return;
    unit->are_entries_read = true;
    Arena *arena = unit->index->arena;
    VEC(DwarfFunction *) outer = {0}; // for each entry whose children are being read
    DwarfFunction *current = NULL;
    DwarfEntry entry;
    for (DwarfCursor cursor = unit->dwarf.entries; dwarf_left(&cursor);) {
        const char *start = cursor.at;
        uint64_t code = dwarf_take_uleb(&cursor);
        if (!code) {
            current = outer.count ? outer.items[--outer.count] : NULL;
            continue;
        }
        const DwarfAbbreviation *kind = dwarf_abbreviation(&unit->dwarf, code);
        if (!kind)
            break;
        DwarfFunction *inner = current;
        if (kind->tag == DW_TAG_inlined_subroutine ||
            (kind->facts & (1u << FACT_HIGH_PC | 1u << FACT_RANGES) &&
             (kind->tag == DW_TAG_subprogram || kind->tag == DW_TAG_entry_point))) {
            dwarf_take_entry(&unit->dwarf, &cursor, kind, &entry);
            inner = add_function(unit, start, &entry, current);
        } else if (kind->tag == DW_TAG_variable && kind->facts & 1u << FACT_LOCATION) {
            dwarf_take_entry(&unit->dwarf, &cursor, kind, &entry);
            add_variable(unit, start, &entry);
        } else {
            dwarf_skip_entry(&unit->dwarf, &cursor, kind);
        }
        if (kind->has_children) {
            VEC_PUSH(arena, &outer, current);
            current = inner;
        }
    }
    ranges_sort(arena, &unit->function_ranges);
}

// Gives the entry that `reference` names, and changes to its unit; or gives NULL.
static const char *follow(IndexedUnit **unit, const DwarfValue *reference) {
    uint64_t offset = reference->number;
    if (dwarf_form_class(reference->form) != FORM_LOCAL_REFERENCE) {
        DwarfIndex *index = reference->form == DW_FORM_ref_addr ? (*unit)->index : (*unit)->index->supplement;
        uint32_t number = index && reference->form != DW_FORM_ref_sig8 ? unit_at(index, offset) : 0;
        if (!number || !(*unit = open_unit(index, number - 1)))
            return NULL;
        offset -= (*unit)->dwarf.offset;
    }
    const DwarfUnit *dwarf = &(*unit)->dwarf;
    return offset < (uint64_t)(dwarf->entries.end - dwarf->start) ? dwarf->start + offset : NULL;
}

// As in GNU's tools, an origin overrides the place that is written before it, as clang writes it.
static bool is_final(const DwarfAbbreviation *kind, DwarfFact fact) {
    uint32_t i = kind->field_count - 1;
    while (kind->fields[i].fact != fact && kind->fields[i].fact != FACT_ORIGIN)
        i--;
    return kind->fields[i].fact == fact;
}

// What an entry lacks comes from its origin, and a linkage name is preferred wherever it is.
static DwarfFunction *describe(DwarfFunction *function) {
    IndexedUnit *unit = function->unit;
    const char *at = function->is_described ? NULL : function->entry;
    function->is_described = true;
    bool has_linkage_name = false, has_file = false, has_line = false;
    for (unsigned depth = 0; at && depth < DEEPEST_ORIGIN; depth++) {
        DwarfCursor cursor = unit->dwarf.entries;
        cursor.at = at;
        const DwarfAbbreviation *kind = dwarf_abbreviation(&unit->dwarf, dwarf_take_uleb(&cursor));
        if (!kind)
            break;
        DwarfEntry entry;
        dwarf_take_entry(&unit->dwarf, &cursor, kind, &entry);
        const char *name =
            has_linkage_name ? NULL : dwarf_string_of(&unit->dwarf, dwarf_fact(&entry, FACT_LINKAGE_NAME)).data;
        if (name) {
            function->name = name;
            function->is_linkage_name = has_linkage_name = true;
        } else if (!function->name) {
            function->name = dwarf_string_of(&unit->dwarf, dwarf_fact(&entry, FACT_NAME)).data;
            function->is_linkage_name = function->name && unit->has_plain_names;
        }
        if (!has_file && dwarf_fact(&entry, FACT_DECL_FILE)) {
            has_file = is_final(kind, FACT_DECL_FILE);
            function->declaring_unit = unit;
            function->file = (uint32_t)dwarf_number_of(&entry, FACT_DECL_FILE);
        }
        if (!has_line && dwarf_fact(&entry, FACT_DECL_LINE)) {
            has_line = is_final(kind, FACT_DECL_LINE);
            function->line = (uint32_t)dwarf_number_of(&entry, FACT_DECL_LINE);
        }
        at = dwarf_fact(&entry, FACT_ORIGIN) ? follow(&unit, &entry.facts[FACT_ORIGIN]) : NULL;
    }
    return function;
}

// A symbol may have a version, or the suffix of a clone.
static bool is_declared_as(DwarfFunction *function, const char *symbol) {
    return describe(function)->name && function->declaring_unit && strstr(symbol, function->name);
}

// That with the shortest range at the address; of equals, the innermost. `symbol` may be NULL.
static DwarfFunction *find_function(IndexedUnit *unit, uint64_t address, const char *symbol) {
    read_entries(unit);
    RangeSearch search = ranges_search(&unit->function_ranges, address);
    const Range *best = NULL;
    for (const Range *range; (range = ranges_next(&search));) {
        uint64_t size = range->end - range->start, best_size = best ? best->end - best->start : UINT64_MAX;
        if ((!best || size < best_size || (size == best_size && range->owner > best->owner)) &&
            (!symbol || is_declared_as(unit->functions.items[range->owner], symbol)))
            best = range;
    }
    return best ? describe(unit->functions.items[best->owner]) : NULL;
}

static DwarfFunction *find_variable(DwarfIndex *index, uint64_t address, const char *symbol) {
    KeyedList *addresses = &index->variable_addresses;
    if (!index->are_variables_sorted) {
        list_units(index);
        for (uint32_t number = 0; number < index->offsets.count; number++) {
            IndexedUnit *unit = open_unit(index, number);
            if (unit)
                read_entries(unit);
        }
        sort_keyed(addresses->items, addresses->count, *index->arena);
        index->are_variables_sorted = true;
    }
    DwarfFunction *best = NULL;
    size_t i = count_keyed_up_to(addresses->items, addresses->count, address);
    while (i-- && addresses->items[i].key == address) {
        DwarfFunction *variable = &index->variables.items[addresses->items[i].value];
        if ((!best || variable->unit->dwarf.offset < best->unit->dwarf.offset) && is_declared_as(variable, symbol))
            best = variable;
    }
    return best;
}

// ---- From an address to its units

static void read_listed_ranges(DwarfIndex *index) {
    list_units(index);
    DwarfCursor section = dwarf_cursor_in(index->file, index->file->sections[DEBUG_ARANGES], 0);
    for (DwarfAddressTable table; dwarf_left(&section) && dwarf_take_address_table(&section, &table);) {
        uint32_t number = unit_at(index, table.unit);
        while (number && dwarf_left(&table.pairs)) {
            uint64_t start = dwarf_take_address(&table.pairs), size = dwarf_take_address(&table.pairs);
            add_range(index, &index->listed, start, start + size, number - 1);
            index->is_listed[number - 1] = true;
        }
    }
    ranges_sort(index->arena, &index->listed);
}

// clang lists no units. One that does not give its ranges either has those of its lines.
static void read_unlisted_ranges(DwarfIndex *index) {
    for (uint32_t number = 0; number < index->offsets.count; number++) {
        IndexedUnit *unit = index->is_listed[number] ? NULL : open_unit(index, number);
        DwarfEntry root;
        if (!unit || !dwarf_take_root(&unit->dwarf, &root))
            continue;
        if (dwarf_fact(&root, FACT_HIGH_PC) || dwarf_fact(&root, FACT_RANGES)) {
            add_ranges_of_entry(unit, &root, &index->unlisted, number);
        } else if (root.abbreviation->tag == DW_TAG_compile_unit) {
            read_rows(unit);
            VEC_EACH(range, &unit->sequence_ranges.list)
                add_range(index, &index->unlisted, range->start, range->end, number);
        }
    }
    ranges_sort(index->arena, &index->unlisted);
}

typedef struct {
    DwarfIndex *index;
    uint64_t address;
    uint32_t least; // number of a unit
    bool is_past_listed;
} UnitSearch;

static IndexedUnit *next_unit(UnitSearch *search) {
    DwarfIndex *index = search->index;
    for (;;) {
        Ranges *ranges = search->is_past_listed ? &index->unlisted : &index->listed;
        if (!ranges->starts)
            (search->is_past_listed ? read_unlisted_ranges : read_listed_ranges)(index);
        RangeSearch holders = ranges_search(ranges, search->address);
        uint32_t number = UINT32_MAX;
        for (const Range *range; (range = ranges_next(&holders));)
            number = range->owner >= search->least ? MIN(number, range->owner) : number;
        search->least = number + 1;
        if (number == UINT32_MAX && search->is_past_listed)
            return NULL;
        search->is_past_listed |= number == UINT32_MAX;
        IndexedUnit *unit = number == UINT32_MAX ? NULL : open_unit(index, number);
        if (unit)
            return unit;
    }
}

// The lines of a unit also cover the gaps between its functions. As in GNU's tools, that counts once they have been
// read.
static bool find_row_of_padding(const DwarfIndex *index, const Ranges *ranges, uint64_t address, SourcePlace *place) {
    uint32_t position = ranges_search(ranges, address).position;
    IndexedUnit *unit = position ? index->units[range_at(ranges, position)->owner] : NULL;
    return unit && unit->are_rows_read && find_row(unit, address, place);
}

// ---- Questions

DwarfIndex *dwarf_index_new(DwarfFile *file, DwarfFile *supplement, ThreadBudget *threads) {
    DwarfIndex *index = ARENA_NEW(file->arena, DwarfIndex);
    *index = (DwarfIndex){.file = file, .arena = file->arena, .threads = threads};
    for (uint32_t i = 1; i < file->elf.section_count && !index->has_code_at_zero; i++)
        index->has_code_at_zero = file->elf.sections[i].sh_flags & SHF_EXECINSTR && !file->elf.sections[i].sh_addr;
    if (supplement) {
        dwarf_load(supplement, threads, DEBUG_BIT(STR));
        file->supplement = supplement;
        index->supplement = dwarf_index_new(supplement, NULL, threads);
    }
    return index;
}

bool dwarf_index_code(DwarfIndex *index, uint64_t address, SourcePlace *place, DwarfFunction **function) {
    UnitSearch search = {index, address, 0, false};
    for (IndexedUnit *unit; (unit = next_unit(&search));) {
        place->scope = *function = find_function(unit, address, NULL);
        if (find_row(unit, address, place) || *function)
            return true;
    }
    return find_row_of_padding(index, &index->listed, address, place) ||
           find_row_of_padding(index, &index->unlisted, address, place);
}

bool dwarf_index_declaration(DwarfIndex *index, uint64_t address, const char *symbol, bool is_function,
                             SourcePlace *place) {
    const DwarfFunction *found = is_function ? NULL : find_variable(index, address, symbol);
    UnitSearch search = {index, address, 0, false};
    for (IndexedUnit *unit; is_function && !found && (unit = next_unit(&search));)
        found = find_function(unit, address, symbol);
    if (found) {
        place->file = path_of_file(found->declaring_unit, found->file);
        place->line = found->line;
    }
    return found;
}

bool dwarf_index_caller(SourcePlace *place) {
    const DwarfFunction *inlined = place->scope;
    if (!inlined || !inlined->caller)
        return false;
    place->file = inlined->call_file == UINT32_MAX ? NULL : path_of_file(inlined->unit, inlined->call_file);
    place->line = inlined->call_line;
    place->function = describe(inlined->caller)->name;
    place->scope = inlined->caller;
    return true;
}
