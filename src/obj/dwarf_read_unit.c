#include "obj/dwarf_read_unit.h"

#include <stdlib.h>

bool dwarf_open_unit(DwarfUnit *unit, const DwarfFile *file, Str section, uint64_t offset, bool in_debug_types) {
    DwarfCursor rest = dwarf_cursor_in(file, section, offset), *header = &unit->entries;
    *unit = (DwarfUnit){.file = file, .start = rest.at, .offset = offset};
    *header = dwarf_take_table(&rest);
    unit->length = dwarf_left(header);
    unit->version = (uint16_t)dwarf_take(header, 2);
    if (unit->version >= 5) {
        unit->type = dwarf_take_byte(header);
        dwarf_take_address_size(header);
        unit->abbreviations_offset = dwarf_take_offset(header);
        // A split unit names no bases: its tables follow the first headers.
        uint64_t length_size = header->offset_size == 8 ? 12 : 4;
        unit->str_offsets_base = unit->addr_base = length_size + 4;
        unit->rnglists_base = unit->loclists_base = length_size + 8;
    } else {
        unit->type = in_debug_types ? DW_UT_type : DW_UT_compile;
        unit->abbreviations_offset = dwarf_take_offset(header);
        dwarf_take_address_size(header);
    }
    if (unit->type != DW_UT_compile && unit->type != DW_UT_partial)
        unit->signature = dwarf_take(header, 8);
    if (unit->type == DW_UT_type || unit->type == DW_UT_split_type)
        unit->type_offset = dwarf_take_offset(header);
    return !header->has_failed && unit->version >= 2 && unit->version <= 5;
}

// ---- Forms

// How a value is written. From 1 to 8, it is a number of so many bytes.
enum {
    SHAPE_UNKNOWN,
    SHAPE_NOTHING = 9,
    SHAPE_ADDRESS,
    SHAPE_OFFSET,
    SHAPE_SECTION_REFERENCE,
    SHAPE_ULEB,
    SHAPE_SLEB,
    SHAPE_STRING,
    SHAPE_16_BYTES,
    SHAPE_BLOCK,
    SHAPE_BLOCK1,
    SHAPE_BLOCK2,
    SHAPE_BLOCK4 = SHAPE_BLOCK + 4,
    SHAPE_INDIRECT,
};

typedef struct {
    uint8_t shape, class;
} FormInfo;

static ALWAYS_INLINE FormInfo form_info(uint32_t form) {
    static const FormInfo forms[] = {
        [DW_FORM_addr] = {SHAPE_ADDRESS, FORM_OTHER},
        [DW_FORM_block2] = {SHAPE_BLOCK2, FORM_BLOCK},
        [DW_FORM_block4] = {SHAPE_BLOCK4, FORM_BLOCK},
        [DW_FORM_data2] = {2, FORM_OTHER},
        [DW_FORM_data4] = {4, FORM_OTHER},
        [DW_FORM_data8] = {8, FORM_OTHER},
        [DW_FORM_string] = {SHAPE_STRING, FORM_OTHER},
        [DW_FORM_block] = {SHAPE_BLOCK, FORM_BLOCK},
        [DW_FORM_block1] = {SHAPE_BLOCK1, FORM_BLOCK},
        [DW_FORM_data1] = {1, FORM_OTHER},
        [DW_FORM_flag] = {1, FORM_OTHER},
        [DW_FORM_sdata] = {SHAPE_SLEB, FORM_OTHER},
        [DW_FORM_strp] = {SHAPE_OFFSET, FORM_OTHER},
        [DW_FORM_udata] = {SHAPE_ULEB, FORM_OTHER},
        [DW_FORM_ref_addr] = {SHAPE_SECTION_REFERENCE, FORM_OTHER},
        [DW_FORM_ref1] = {1, FORM_LOCAL_REFERENCE},
        [DW_FORM_ref2] = {2, FORM_LOCAL_REFERENCE},
        [DW_FORM_ref4] = {4, FORM_LOCAL_REFERENCE},
        [DW_FORM_ref8] = {8, FORM_LOCAL_REFERENCE},
        [DW_FORM_ref_udata] = {SHAPE_ULEB, FORM_LOCAL_REFERENCE},
        [DW_FORM_indirect] = {SHAPE_INDIRECT, FORM_OTHER},
        [DW_FORM_sec_offset] = {SHAPE_OFFSET, FORM_OTHER},
        [DW_FORM_exprloc] = {SHAPE_BLOCK, FORM_BLOCK},
        [DW_FORM_flag_present] = {SHAPE_NOTHING, FORM_OTHER},
        [DW_FORM_strx] = {SHAPE_ULEB, FORM_STRING_INDEX},
        [DW_FORM_addrx] = {SHAPE_ULEB, FORM_ADDRESS_INDEX},
        [DW_FORM_ref_sup4] = {4, FORM_OTHER},
        [DW_FORM_strp_sup] = {SHAPE_OFFSET, FORM_OTHER},
        [DW_FORM_data16] = {SHAPE_16_BYTES, FORM_OTHER},
        [DW_FORM_line_strp] = {SHAPE_OFFSET, FORM_OTHER},
        [DW_FORM_ref_sig8] = {8, FORM_OTHER},
        [DW_FORM_implicit_const] = {SHAPE_NOTHING, FORM_OTHER},
        [DW_FORM_loclistx] = {SHAPE_ULEB, FORM_OTHER},
        [DW_FORM_rnglistx] = {SHAPE_ULEB, FORM_OTHER},
        [DW_FORM_ref_sup8] = {8, FORM_OTHER},
        [DW_FORM_strx1] = {1, FORM_STRING_INDEX},
        [DW_FORM_strx2] = {2, FORM_STRING_INDEX},
        [DW_FORM_strx3] = {3, FORM_STRING_INDEX},
        [DW_FORM_strx4] = {4, FORM_STRING_INDEX},
        [DW_FORM_addrx1] = {1, FORM_ADDRESS_INDEX},
        [DW_FORM_addrx2] = {2, FORM_ADDRESS_INDEX},
        [DW_FORM_addrx3] = {3, FORM_ADDRESS_INDEX},
        [DW_FORM_addrx4] = {4, FORM_ADDRESS_INDEX},
    };
    if (LIKELY(form < COUNT_OF(forms)))
        return forms[form];
    if (form == DW_FORM_GNU_addr_index || form == DW_FORM_GNU_str_index)
        return forms[form == DW_FORM_GNU_addr_index ? DW_FORM_addrx : DW_FORM_strx];
    return (FormInfo){form == DW_FORM_GNU_ref_alt || form == DW_FORM_GNU_strp_alt ? SHAPE_OFFSET : SHAPE_UNKNOWN,
                      FORM_OTHER};
}

DwarfFormClass dwarf_form_class(uint32_t form) {
    return form_info(form).class;
}

// With the sizes of the unit filled in.
static ALWAYS_INLINE unsigned shape_of(const DwarfCursor *cursor, unsigned version, uint32_t form) {
    unsigned shape = form_info(form).shape;
    if (shape < SHAPE_ADDRESS || shape > SHAPE_SECTION_REFERENCE)
        return shape;
    return shape == SHAPE_ADDRESS || (shape == SHAPE_SECTION_REFERENCE && version == 2) ? cursor->address_size
                                                                                        : cursor->offset_size;
}

static void take_rare_value(DwarfCursor *cursor, unsigned version, unsigned shape, DwarfValue *value) {
    Str bytes = STR("");
    switch (shape) {
    case SHAPE_ULEB: value->number = dwarf_take_uleb(cursor); return;
    case SHAPE_SLEB: value->number = (uint64_t)dwarf_take_sleb(cursor); return;
    case SHAPE_STRING: bytes = dwarf_take_string(cursor); break;
    case SHAPE_16_BYTES: bytes = dwarf_take_bytes(cursor, 16); break;
    case SHAPE_BLOCK: bytes = dwarf_take_bytes(cursor, dwarf_take_uleb(cursor)); break;
    case SHAPE_BLOCK1:
    case SHAPE_BLOCK2:
    case SHAPE_BLOCK4: bytes = dwarf_take_bytes(cursor, dwarf_take(cursor, shape - SHAPE_BLOCK)); break;
    case SHAPE_INDIRECT: {
        DwarfField field = {.form = (uint16_t)dwarf_take_uleb(cursor)};
        field.form = field.form == DW_FORM_indirect ? 0 : field.form;
        field.constant = field.form == DW_FORM_implicit_const ? dwarf_take_sleb(cursor) : 1;
        dwarf_take_value(cursor, version, &field, value);
        return;
    }
    default: dwarf_fail(cursor);
    }
    value->bytes = bytes.data;
    value->number = bytes.length;
}

static ALWAYS_INLINE void take_value(DwarfCursor *cursor, unsigned version, const DwarfField *field,
                                     DwarfValue *value) {
    unsigned shape = shape_of(cursor, version, field->form);
    value->form = field->form;
    if (LIKELY(shape - 1 < 8))
        value->number = dwarf_take(cursor, shape);
    else if (shape == SHAPE_NOTHING)
        value->number = (uint64_t)field->constant;
    else
        take_rare_value(cursor, version, shape, value);
}

void dwarf_take_value(DwarfCursor *cursor, unsigned version, const DwarfField *field, DwarfValue *value) {
    take_value(cursor, version, field, value);
}

// ---- Abbreviations

// Fields may take no bytes, so this is what keeps the work in proportion to a unit's size.
enum { MOST_FIELDS = 1000 };
// Sound tables do not overlap, so only damage has the section read more often than this.
enum { MOST_PASSES = 16 };

static DwarfFact fact_of(uint64_t attribute) {
    switch (attribute) {
    case DW_AT_name: return FACT_NAME;
    case DW_AT_linkage_name:
    case DW_AT_MIPS_linkage_name: return FACT_LINKAGE_NAME;
    case DW_AT_low_pc: return FACT_LOW_PC;
    case DW_AT_high_pc: return FACT_HIGH_PC;
    case DW_AT_ranges: return FACT_RANGES;
    case DW_AT_abstract_origin:
    case DW_AT_specification: return FACT_ORIGIN;
    case DW_AT_decl_file: return FACT_DECL_FILE;
    case DW_AT_decl_line: return FACT_DECL_LINE;
    case DW_AT_call_file: return FACT_CALL_FILE;
    case DW_AT_call_line: return FACT_CALL_LINE;
    case DW_AT_location: return FACT_LOCATION;
    case DW_AT_language: return FACT_LANGUAGE;
    case DW_AT_comp_dir: return FACT_FOLDER;
    case DW_AT_stmt_list: return FACT_LINES;
    case DW_AT_dwo_name:
    case DW_AT_GNU_dwo_name: return FACT_SPLIT_NAME;
    case DW_AT_addr_base:
    case DW_AT_GNU_addr_base: return FACT_ADDR_BASE;
    case DW_AT_str_offsets_base: return FACT_STR_OFFSETS_BASE;
    case DW_AT_rnglists_base: return FACT_RNGLISTS_BASE;
    case DW_AT_loclists_base: return FACT_LOCLISTS_BASE;
    default: return FACT_NONE;
    }
}

bool dwarf_take_abbreviation(DwarfCursor *cursor, DwarfAbbreviation *abbreviation) {
    *abbreviation = (DwarfAbbreviation){.code = dwarf_left(cursor) ? dwarf_take_uleb(cursor) : 0};
    if (!abbreviation->code)
        return false;
    abbreviation->tag = (uint32_t)dwarf_take_uleb(cursor);
    abbreviation->has_children = dwarf_take_byte(cursor);
    return !cursor->has_failed;
}

bool dwarf_take_field(DwarfCursor *cursor, DwarfField *field) {
    field->attribute = (uint32_t)dwarf_take_uleb(cursor);
    field->form = (uint16_t)dwarf_take_uleb(cursor);
    field->constant = field->form == DW_FORM_implicit_const ? dwarf_take_sleb(cursor) : 1;
    field->fact = fact_of(field->attribute);
    return field->attribute || field->form;
}

static int compare_codes(const void *left, const void *right) {
    uint64_t a = ((const DwarfAbbreviation *)left)->code, b = ((const DwarfAbbreviation *)right)->code;
    return (a > b) - (a < b);
}

static DwarfAbbreviations read_abbreviations(Arena *arena, const DwarfUnit *unit, uint64_t *bytes_read) {
    DwarfCursor cursor = dwarf_cursor_in(unit->file, unit->file->sections[DEBUG_ABBREV], unit->abbreviations_offset);
    if (*bytes_read > MOST_PASSES * unit->file->sections[DEBUG_ABBREV].length)
        return (DwarfAbbreviations){0};
    const char *start = cursor.at;
    VEC(DwarfAbbreviation) table = {0};
    bool is_sorted = true;
    for (DwarfAbbreviation item; dwarf_take_abbreviation(&cursor, &item);) {
        DwarfField fields[MOST_FIELDS], *field = fields;
        for (; field < fields + MOST_FIELDS && dwarf_take_field(&cursor, field); field++) {
            unsigned shape = shape_of(&unit->entries, unit->version, field->form);
            item.facts |= 1u << field->fact;
            if (shape != SHAPE_NOTHING)
                item.size = item.size >= 0 && shape - 1 < 8 ? item.size + (int32_t)shape : -1;
        }
        item.field_count = (uint32_t)(field - fields);
        if (cursor.has_failed || item.field_count == MOST_FIELDS)
            break;
        item.fields = item.field_count ? arena_copy(arena, fields, item.field_count * sizeof *fields) : NULL;
        is_sorted &= !table.count || VEC_LAST(&table).code < item.code;
        VEC_PUSH(arena, &table, item);
    }
    *bytes_read += (uint64_t)(cursor.at - start);
    if (!is_sorted)
        qsort(table.items, table.count, sizeof *table.items, compare_codes);
    return (DwarfAbbreviations){table.items, table.count};
}

// The sizes of the values depend on the unit.
void dwarf_read_abbreviations(Arena *arena, DwarfAbbreviationCache *cache, DwarfUnit *unit) {
    uint64_t key[] = {unit->abbreviations_offset,
                      unit->entries.address_size << 16 | unit->entries.offset_size << 8 | (unit->version == 2)};
    uint32_t *number = map_slot(arena, &cache->numbers, (Str){arena_copy(arena, key, sizeof key), sizeof key});
    if (!*number) {
        VEC_PUSH(arena, &cache->tables, read_abbreviations(arena, unit, &cache->bytes_read));
        *number = cache->tables.count;
    }
    unit->abbreviations = cache->tables.items[*number - 1];
}

const DwarfAbbreviation *dwarf_search_abbreviation(const DwarfUnit *unit, uint64_t code) {
    const DwarfAbbreviations *table = &unit->abbreviations;
    DwarfAbbreviation key = {.code = code};
    return table->count ? bsearch(&key, table->items, table->count, sizeof key, compare_codes) : NULL;
}

// ---- Entries

void dwarf_take_entry(const DwarfUnit *unit, DwarfCursor *cursor, const DwarfAbbreviation *abbreviation,
                      DwarfEntry *entry) {
    entry->abbreviation = abbreviation;
    for (uint32_t i = 0; i < abbreviation->field_count; i++)
        take_value(cursor, unit->version, &abbreviation->fields[i], &entry->facts[abbreviation->fields[i].fact]);
}

static void set_if_given(uint64_t *base, const DwarfEntry *root, DwarfFact fact) {
    if (dwarf_fact(root, fact))
        *base = root->facts[fact].number;
}

bool dwarf_take_root(DwarfUnit *unit, DwarfEntry *root) {
    DwarfCursor cursor = unit->entries;
    const DwarfAbbreviation *abbreviation = dwarf_abbreviation(unit, dwarf_take_uleb(&cursor));
    if (!abbreviation)
        return false;
    dwarf_take_entry(unit, &cursor, abbreviation, root);
    set_if_given(&unit->addr_base, root, FACT_ADDR_BASE);
    set_if_given(&unit->str_offsets_base, root, FACT_STR_OFFSETS_BASE);
    set_if_given(&unit->rnglists_base, root, FACT_RNGLISTS_BASE);
    set_if_given(&unit->loclists_base, root, FACT_LOCLISTS_BASE);
    unit->base_address = dwarf_address_of(unit, dwarf_fact(root, FACT_LOW_PC));
    return !cursor.has_failed;
}

// ---- Following values

static uint64_t table_item(const DwarfUnit *unit, DwarfSection section, uint64_t base, uint64_t index, size_t size) {
    DwarfCursor cursor = dwarf_cursor_in(unit->file, unit->file->sections[section], base + index * size);
    return dwarf_take(&cursor, size);
}

Str dwarf_string_of(const DwarfUnit *unit, const DwarfValue *value) {
    const DwarfFile *file = unit->file;
    switch (value ? value->form : 0) {
    case 0: return (Str){0};
    case DW_FORM_string: return (Str){value->bytes, value->number};
    case DW_FORM_strp: return dwarf_string_at(file, DEBUG_STR, value->number);
    case DW_FORM_line_strp: return dwarf_string_at(file, DEBUG_LINE_STR, value->number);
    case DW_FORM_strp_sup:
    case DW_FORM_GNU_strp_alt:
        return file->supplement ? dwarf_string_at(file->supplement, DEBUG_STR, value->number) : (Str){0};
    default:
        if (dwarf_form_class(value->form) != FORM_STRING_INDEX)
            return (Str){0};
        return dwarf_string_at(
            file, DEBUG_STR,
            table_item(unit, DEBUG_STR_OFFSETS, unit->str_offsets_base, value->number, unit->entries.offset_size));
    }
}

uint64_t dwarf_indexed_address(const DwarfUnit *unit, uint64_t index) {
    return table_item(unit, DEBUG_ADDR, unit->addr_base, index, unit->entries.address_size);
}

uint64_t dwarf_address_of(const DwarfUnit *unit, const DwarfValue *value) {
    if (!value)
        return 0;
    return dwarf_form_class(value->form) == FORM_ADDRESS_INDEX ? dwarf_indexed_address(unit, value->number)
                                                               : value->number;
}

uint64_t dwarf_list_offset(const DwarfUnit *unit, const DwarfValue *value) {
    bool is_ranges = value->form == DW_FORM_rnglistx;
    if (!is_ranges && value->form != DW_FORM_loclistx)
        return value->number;
    uint64_t base = is_ranges ? unit->rnglists_base : unit->loclists_base;
    return base + table_item(unit, is_ranges ? DEBUG_RNGLISTS : DEBUG_LOCLISTS, base, value->number,
                             unit->entries.offset_size);
}

// ---- Lists

DwarfList dwarf_open_list(const DwarfUnit *unit, Str section, uint64_t offset, bool has_locations) {
    DwarfList list = {unit, dwarf_cursor_in(unit->file, section, offset), unit->base_address, has_locations};
    list.cursor.offset_size = unit->entries.offset_size;
    list.cursor.address_size = unit->entries.address_size;
    return list;
}

// Before version 5, an item is two addresses.
static void take_old_operands(DwarfCursor *cursor, DwarfListItem *item) {
    uint64_t first = dwarf_take_address(cursor), second = dwarf_take_address(cursor);
    bool is_base = first == UINT64_MAX >> (64 - 8 * cursor->address_size) && second != first;
    item->kind = is_base ? DW_LLE_base_address : first || second ? DW_LLE_offset_pair : DW_LLE_end_of_list;
    item->operands[0] = is_base ? second : first;
    item->operands[1] = is_base ? first : second;
}

static void take_operands(DwarfCursor *cursor, bool has_locations, DwarfListItem *item) {
    static const char operands[][3] = {
        [DW_LLE_base_addressx] = "u", [DW_LLE_startx_endx] = "uu",   [DW_LLE_startx_length] = "uu",
        [DW_LLE_offset_pair] = "uu",  [DW_LLE_base_address] = "a",   [DW_LLE_start_end] = "aa",
        [DW_LLE_start_length] = "au", [DW_LLE_GNU_view_pair] = "uu",
    };
    unsigned kind = dwarf_take_byte(cursor);
    kind += !has_locations && kind >= DW_RLE_base_address ? DW_LLE_base_address - DW_RLE_base_address : 0;
    if (kind >= COUNT_OF(operands)) {
        dwarf_fail(cursor);
        kind = DW_LLE_end_of_list;
    }
    item->kind = (uint8_t)kind;
    item->operands[0] = item->operands[1] = 0;
    for (size_t i = 0; operands[kind][i]; i++)
        item->operands[i] = operands[kind][i] == 'a' ? dwarf_take_address(cursor) : dwarf_take_uleb(cursor);
}

bool dwarf_take_list_item(DwarfList *list, DwarfListItem *item) {
    DwarfCursor *cursor = &list->cursor;
    bool is_old = list->unit->version < 5;
    if (is_old)
        take_old_operands(cursor, item);
    else
        take_operands(cursor, list->has_locations, item);
    unsigned kind = item->kind;
    if (kind == DW_LLE_end_of_list)
        return false;
    item->start =
        kind <= DW_LLE_startx_length ? dwarf_indexed_address(list->unit, item->operands[0]) : item->operands[0];
    item->end = kind == DW_LLE_startx_endx ? dwarf_indexed_address(list->unit, item->operands[1]) : item->operands[1];
    if (kind == DW_LLE_startx_length || kind == DW_LLE_start_length)
        item->end += item->start;
    if (kind == DW_LLE_offset_pair) {
        item->start += list->base;
        item->end += list->base;
    }
    bool is_base = kind == DW_LLE_base_address || kind == DW_LLE_base_addressx;
    if (is_base)
        list->base = item->start;
    item->is_range = !is_base && kind != DW_LLE_GNU_view_pair;
    if (item->is_range && list->has_locations)
        item->expression = dwarf_take_part(cursor, is_old ? dwarf_take(cursor, 2) : dwarf_take_uleb(cursor));
    return !cursor->has_failed;
}
