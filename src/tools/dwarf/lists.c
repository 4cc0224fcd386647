// Lists of locations and of ranges. Most sections of them can be read only by way of the entries that use them.
#include "obj/elf_foreign.h"
#include "tools/dwarf/dumper.h"

enum { NO_VIEWS = UINT32_MAX };

// The key is the offset of a list. Of a value, the high half is the offset of its views, and the low bit tells whether
// its function has a frame base.
typedef VEC(Keyed) Uses;
typedef VEC(Keyed) Bases;

static void find_uses_in_entry(Arena *arena, const DwarfUnit *unit, const DwarfAbbreviation *kind, DwarfCursor *cursor,
                               bool of_locations, bool *has_frame_base, Uses *uses) {
    uint32_t first = uses->count;
    uint64_t views = NO_VIEWS;
    *has_frame_base &= kind->tag != DW_TAG_subprogram && kind->tag != DW_TAG_entry_point;
    for (const DwarfField *field = kind->fields; field && field < kind->fields + kind->field_count; field++) {
        DwarfValue value;
        dwarf_take_value(cursor, unit->version, field, &value);
        *has_frame_base |= field->attribute == DW_AT_frame_base;
        views = field->attribute == DW_AT_GNU_locviews ? value.number : views;
        if (of_locations ? is_location_list(unit, field->attribute, value.form) && field->fact != FACT_LOCLISTS_BASE
                         : field->fact == FACT_RANGES)
            VEC_PUSH(arena, uses, (Keyed){dwarf_list_offset(unit, &value), (uint64_t)NO_VIEWS << 32 | *has_frame_base});
    }
    if (uses->count > first)
        VEC_LAST(uses).value = views << 32 | (VEC_LAST(uses).value & 1);
}

// By rising offset.
static Uses find_uses(Arena *arena, const DwarfUnit *unit, bool of_locations) {
    Uses uses = {0};
    bool has_frame_base = false;
    for (DwarfCursor cursor = unit->entries; dwarf_left(&cursor);) {
        uint64_t code = dwarf_take_uleb(&cursor);
        const DwarfAbbreviation *kind = code ? dwarf_abbreviation(unit, code) : NULL;
        if (code && !kind)
            break;
        if (kind && (of_locations || kind->facts & 1u << FACT_RANGES))
            find_uses_in_entry(arena, unit, kind, &cursor, of_locations, &has_frame_base, &uses);
        else if (kind)
            dwarf_skip_entry(unit, &cursor, kind);
    }
    sort_keyed(uses.items, uses.count, *arena);
    return uses;
}

static void print_margin(const Dumper *dumper, Text *out, const char *at) {
    PUT(out, "    ");
    print_word(out, dump_offset(dumper, at), 4);
}

static void print_pair(Text *out, uint64_t first, uint64_t second, unsigned size) {
    print_word(out, first, size);
    print_word(out, second, size);
}

static void print_order(Text *out, const DwarfListItem *item, const uint64_t views[2]) {
    if (item->start == item->end && views[0] == views[1])
        PUT(out, " (start == end)");
    else if (item->start > item->end || (item->start == item->end && views[0] > views[1]))
        PUT(out, " (start > end)");
}

static const uint64_t no_views[2];

static void print_base(Text *out, const DwarfList *list, const DwarfListItem *item) {
    unsigned size = list->cursor.address_size;
    if (list->unit->version < 5)
        print_word(out, UINT64_MAX, size);
    if (item->kind == DW_LLE_base_addressx) {
        print_word(out, item->operands[0], size);
        text_put(out, list->has_locations ? "(index into .debug_addr) " : "(base address index) ");
    }
    print_word(out, item->start, size);
    PUT(out, "(base address)\n");
}

// ---- Tables of version 5

typedef struct {
    const char *start;
    uint64_t length, version, segment_size, count;
    DwarfCursor offsets, lists;
    DwarfUnit unit; // stands in for the one that uses the table
} Table;

// From the offset of each table's array to the base of its unit's addresses.
static Bases find_address_bases(Dumper *dumper, DwarfFact table_base) {
    Bases bases = {0};
    if (!dumper->file.indexes[DEBUG_ADDR])
        return bases;
    const Units *units = dump_units(dumper);
    for (uint32_t i = 0; i < units->list.count; i++) {
        DwarfUnit unit = units->list.items[i];
        DwarfEntry root;
        if (dwarf_take_root(&unit, &root) && dwarf_fact(&root, table_base))
            VEC_PUSH(dumper->arena, &bases, (Keyed){dwarf_number_of(&root, table_base), unit.addr_base});
    }
    sort_keyed(bases.items, bases.count, *dumper->arena);
    return bases;
}

static bool take_table(Dumper *dumper, DwarfCursor *section, const Bases *bases, Table *table) {
    DwarfCursor *lists = &table->lists;
    table->start = section->at;
    *lists = dwarf_take_table(section);
    table->length = dwarf_left(lists);
    table->version = dwarf_take(lists, 2);
    dwarf_take_address_size(lists);
    table->segment_size = dwarf_take_byte(lists);
    table->count = dwarf_take(lists, 4);
    table->offsets = dwarf_take_part(lists, table->count * lists->offset_size);
    table->unit = (DwarfUnit){.file = &dumper->file, .entries = *lists, .version = 5};
    if (lists->has_failed || table->version != 5) {
        dump_damage(dumper, dumper->arena, table->start);
        return false;
    }
    size_t count = count_keyed_up_to(bases->items, bases->count, dump_offset(dumper, table->offsets.at));
    table->unit.addr_base = count ? bases->items[count - 1].value : 2 * lists->offset_size;
    return true;
}

static void print_table_header(const Dumper *dumper, const Table *table, const char *title) {
    Text *out = dumper->out;
    text_format(out,
                "  Length:          %#lx\n  DWARF version:   %lu\n  Address size:    %d\n  Segment size:    %lu\n"
                "  Offset entries:  %lu\n",
                table->length, table->version, table->lists.address_size, table->segment_size, table->count);
    if (table->count)
        text_format(out, "\n   %s starting at %#lx:\n", title, dump_offset(dumper, table->offsets.at));
    DwarfCursor offsets = table->offsets;
    for (uint64_t i = 0; i < table->count; i++) {
        PUT(out, "    [");
        text_unsigned(out, i, 6);
        PUT(out, "] ");
        print_hex(out, dwarf_take_offset(&offsets));
        text_char(out, '\n');
    }
}

// ---- Ranges

// Before version 5, every line starts with the offset of the list.
static bool print_ranges(const Dumper *dumper, DwarfList *list) {
    Text *out = dumper->out;
    bool is_old = list->unit->version < 5;
    for (const char *start = list->cursor.at;; start = is_old ? start : list->cursor.at) {
        DwarfListItem item;
        bool has_item = dwarf_take_list_item(list, &item);
        if (list->cursor.has_failed) {
            dump_damage(dumper, dumper->arena, start);
            return false;
        }
        print_margin(dumper, out, start);
        if (!has_item) {
            PUT(out, "<End of list>\n");
            return true;
        }
        if (!item.is_range) {
            print_base(out, list, &item);
            continue;
        }
        print_pair(out, item.start, item.end, list->cursor.address_size);
        out->at -= is_old;
        print_order(out, &item, no_views);
        text_char(out, '\n');
    }
}

void dump_ranges(Dumper *dumper) {
    const Units *units = dump_units(dumper);
    Arena *arena = dumper->arena;
    Uses all = {0}; // with the numbers of their units
    for (uint32_t i = 0; i < units->list.count; i++) {
        Uses uses = units->list.items[i].version < 5 ? find_uses(arena, &units->list.items[i], false) : (Uses){0};
        VEC_EACH(use, &uses)
            VEC_PUSH(arena, &all, (Keyed){use->key, i});
    }
    if (!all.count) {
        PUT(dumper->out, "No range lists in .debug_info section.\n");
        return;
    }
    sort_keyed(all.items, all.count, *arena);
    dump_heading(dumper, false);
    PUT(dumper->out, "\n    Offset   Begin    End\n");
    VEC_EACH(use, &all) {
        DwarfList list = dwarf_open_list(&units->list.items[use->value], dumper->contents, use->key, false);
        if ((use == all.items || use[-1].key != use->key) && !print_ranges(dumper, &list))
            break;
    }
    text_char(dumper->out, '\n');
}

// As in GNU's tools, only the first list is shown of a table with no array of offsets.
void dump_range_tables(Dumper *dumper) {
    Text *out = dumper->out;
    dump_heading(dumper, false);
    Bases bases = find_address_bases(dumper, FACT_RNGLISTS_BASE);
    Table table;
    for (DwarfCursor section = dump_cursor(dumper, 0);
         dwarf_left(&section) && take_table(dumper, &section, &bases, &table); text_char(out, '\n')) {
        text_format(out, " Table at Offset: %#lx:\n", dump_offset(dumper, table.start));
        print_table_header(dumper, &table, "Offsets");
        DwarfList list = {&table.unit, table.lists, 0, false};
        for (uint64_t i = 0; i < MAX(table.count, 1) && dwarf_left(&list.cursor); i++) {
            PUT(out, "\n  Offset: ");
            print_hex(out, dump_offset(dumper, list.cursor.at));
            PUT(out, ", Index: ");
            print_hex(out, (uint64_t)(list.cursor.at - table.offsets.at));
            PUT(out, "\n    Offset   Begin    End\n");
            list.base = 0;
            print_ranges(dumper, &list);
        }
    }
}

// ---- Locations

typedef struct {
    const Dumper *dumper;
    const Keyed *relocations; // their offsets
    size_t relocation_count;
    VEC(uint32_t) runs; // the first unit of each, and one more
} Locations;

static void print_views(Text *out, DwarfCursor *views, uint64_t pair[2], unsigned size) {
    for (int i = 0; i < 2; i++) {
        text_char(out, 'v');
        text_hex(out, pair[i] = dwarf_take_uleb(views), 2 * (int)size - 1, '0');
        text_char(out, ' ');
    }
}

static void print_view_pairs(const Dumper *dumper, Text *out, DwarfCursor views, unsigned size) {
    text_char(out, '\n');
    for (uint64_t pair[2]; dwarf_left(&views);) {
        print_margin(dumper, out, views.at);
        print_views(out, &views, pair, size);
        PUT(out, "location view pair\n");
    }
    text_char(out, '\n');
}

// In an object, an empty range at the start of a section looks like the end of a list, but for its relocations.
static bool take_location(const Locations *locations, DwarfList *list, DwarfListItem *item) {
    uint64_t offset = dump_offset(locations->dumper, list->cursor.at);
    if (dwarf_take_list_item(list, item))
        return true;
    size_t count = count_keyed_up_to(locations->relocations, locations->relocation_count, offset);
    if (list->unit->version >= 5 || !count || locations->relocations[count - 1].key != offset)
        return false;
    *item = (DwarfListItem){.kind = DW_LLE_offset_pair, .start = list->base, .end = list->base, .is_range = true};
    item->expression = dwarf_take_part(&list->cursor, dwarf_take(&list->cursor, 2));
    return !list->cursor.has_failed;
}

// A list that is found through a table's array has no views, and is shown more plainly.
static void print_locations(const Locations *locations, Text *out, DwarfList *list, DwarfCursor *views,
                            bool has_frame_base, bool is_plain) {
    const Dumper *dumper = locations->dumper;
    unsigned size = list->cursor.address_size;
    for (DwarfListItem item; print_margin(dumper, out, list->cursor.at), take_location(locations, list, &item);) {
        uint64_t pair[2] = {0};
        if (item.kind == DW_LLE_GNU_view_pair) {
            text_format(out, "v%0*lx v%0*lx views for:\n", 2 * size - 1, item.start, 2 * size - 1, item.end);
            continue;
        }
        if (!item.is_range) {
            print_base(out, list, &item);
            list->base = is_plain ? 0 : list->base;
            continue;
        }
        if (views) {
            uint64_t offset = dump_offset(dumper, views->at);
            print_views(out, views, pair, size);
            PUT(out, "views at ");
            print_word(out, offset, 4);
            PUT(out, "for:\n             ");
        }
        print_pair(out, item.start, item.end, size);
        if ((is_plain ? print_operations : print_expression)(dumper, list->unit, out, item.expression) &&
            !has_frame_base)
            PUT(out, " [without DW_AT_frame_base]");
        print_order(out, &item, pair);
        text_char(out, '\n');
    }
    PUT(out, "<End of list>\n");
}

static void print_locations_of_unit(const Locations *locations, const DwarfUnit *unit, Text *out, Arena scratch) {
    const Dumper *dumper = locations->dumper;
    if ((unit->version >= 5) != (dumper->index == dumper->file.indexes[DEBUG_LOCLISTS]))
        return;
    Uses uses = find_uses(&scratch, unit, true);
    VEC_EACH(use, &uses) {
        uint64_t first_view = use->value >> 32;
        if (use > uses.items && use[-1].key == use->key && use[-1].value >> 32 == first_view)
            continue;
        DwarfList list = dwarf_open_list(unit, dumper->contents, use->key, true);
        DwarfCursor views = dump_cursor(dumper, first_view), pairs = views;
        const char *start = pairs.end = list.cursor.at;
        if (views.at < start)
            print_view_pairs(dumper, out, pairs, list.cursor.address_size);
        print_locations(locations, out, &list, first_view == NO_VIEWS ? NULL : &views, use->value & 1, false);
        if (list.cursor.has_failed) {
            dump_damage(dumper, &scratch, start);
            return;
        }
    }
}

static void print_locations_of_run(void *context, size_t index, Text *out, Arena scratch) {
    const Locations *locations = context;
    for (uint32_t i = locations->runs.items[index]; i < locations->runs.items[index + 1]; i++)
        print_locations_of_unit(locations, &locations->dumper->units.list.items[i], out, scratch);
}

static void dump_location_tables(Dumper *dumper) {
    Text *out = dumper->out;
    Bases bases = find_address_bases(dumper, FACT_LOCLISTS_BASE);
    Table table;
    for (DwarfCursor section = dump_cursor(dumper, 0);
         dwarf_left(&section) && take_table(dumper, &section, &bases, &table); text_char(out, '\n')) {
        text_format(out, "Table at Offset %#lx\n", dump_offset(dumper, table.start));
        print_table_header(dumper, &table, "Offset Entries");
        DwarfList list = {&table.unit, table.lists, 0, true};
        for (uint64_t i = 0; dwarf_left(&list.cursor); i++) {
            PUT(out, "\n   Offset Entry ");
            text_unsigned(out, i, 0);
            text_char(out, '\n');
            print_locations(&(Locations){.dumper = dumper}, out, &list, NULL, true, true);
        }
        if (list.cursor.has_failed)
            dump_damage(dumper, dumper->arena, table.start);
        text_char(out, '\n');
    }
}

static void read_relocations(Dumper *dumper, Locations *locations) {
    const ElfFile *elf = &dumper->file.elf;
    uint32_t table = dwarf_find_relocations(elf, dumper->index);
    if (!table)
        return;
    size_t count;
    const ElfRelocation *items =
        elf_records(dumper->arena, elf, elf->sections[table].sh_type == SHT_RELA ? ELF_RELA : ELF_REL,
                    elf_section_contents(elf, table), &count);
    Keyed *offsets = ARENA_ARRAY(dumper->arena, Keyed, count + 1);
    for (size_t i = 0; i < count; i++)
        offsets[i].key = items[i].r_offset;
    sort_keyed(offsets, count, *dumper->arena);
    locations->relocations = offsets;
    locations->relocation_count = count;
}

static bool starts_with_array(const Dumper *dumper) {
    DwarfCursor section = dump_cursor(dumper, 0), header = dwarf_take_table(&section);
    dwarf_take_bytes(&header, 4);
    return dwarf_take(&header, 4);
}

void dump_locations(Dumper *dumper) {
    dump_heading(dumper, false);
    bool is_new = dumper->index == dumper->file.indexes[DEBUG_LOCLISTS];
    if (!is_new && str_ends_with(str_from(dumper->name), STR(".dwo"))) {
        dump_unsupported(dumper);
        return;
    }
    if (is_new && starts_with_array(dumper)) {
        dump_location_tables(dumper);
        return;
    }
    const Units *units = dump_units(dumper);
    Locations locations = {.dumper = dumper};
    if (!is_new)
        read_relocations(dumper, &locations);
    if (locations.relocation_count && !locations.relocations->key)
        PUT(dumper->out, " Warning: This section has relocations - addresses seen here may not be accurate.\n\n");
    PUT(dumper->out, "    Offset   Begin            End              Expression\n");
    for (uint32_t i = 0; i < units->list.count; i++)
        if (!i || units->list.items[i].offset - units->list.items[VEC_LAST(&locations.runs)].offset >= RUN_SIZE)
            VEC_PUSH(dumper->arena, &locations.runs, i);
    VEC_PUSH(dumper->arena, &locations.runs, units->list.count);
    text_in_parallel(dumper->out, dumper->threads, locations.runs.count - 1, print_locations_of_run, &locations);
    text_char(dumper->out, '\n');
}
