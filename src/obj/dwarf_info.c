#include "obj/dwarf_info.h"

#include "base/leb128.h"
#include "base/map.h"

enum { ADDRESS_SIZE = sizeof(Elf64_Addr), OFFSET_SIZE = sizeof(uint32_t), LONGEST_ABBREVIATION = 64 };

// A field that the object fills in.
typedef struct {
    uint32_t offset;
    uint32_t type; // of a relocation; R_X86_64_NONE: the distance from `minus` to `symbol`
    SymbolId symbol, minus;
    int32_t addend;
} SymbolField;

typedef struct {
    SymbolId start, end;
} CodeRange;

// The contents of a section, as they grow.
typedef struct {
    Bytes bytes;
    VEC(SymbolField) fields;
    SymbolId start;
} Table;

struct Dwarf {
    Object *object;
    Arena arena;
    unsigned version;
    Table info, abbreviations, range_lists, location_lists;
    uint32_t unit_ranges_field;
    Table *list; // in hand
    SymbolId list_base;
    VEC(CodeRange) covered;
    VEC(CodeRange) ranges; // by SectionId

    VEC(uint32_t) label_offsets;
    VEC(uint32_t) references; // the offsets of fields that hold a label until the end

    Map abbreviation_codes;
    // The entry in hand: where its code goes, and its abbreviation so far.
    uint32_t entry_start, children_flag;
    char *abbreviation_end;
    char abbreviation[LONGEST_ABBREVIATION];
};

// ---- Tables

static SymbolId new_symbol(Dwarf *dwarf) {
    return object_private_symbol(dwarf->object, STR(""));
}

static void put_number(Dwarf *dwarf, Table *table, uint64_t value, unsigned size) {
    VEC_RESERVE(&dwarf->arena, &table->bytes, sizeof value);
    memcpy(table->bytes.items + table->bytes.count, &value, sizeof value);
    table->bytes.count += size;
}

static void put_field(Dwarf *dwarf, Table *table, uint32_t type, SymbolId symbol, SymbolId minus) {
    VEC_PUSH(&dwarf->arena, &table->fields, (SymbolField){table->bytes.count, type, symbol, minus, 0});
    put_number(dwarf, table, 0, type == R_X86_64_64 || type == R_X86_64_DTPOFF64 ? ADDRESS_SIZE : OFFSET_SIZE);
}

static void put_address(Dwarf *dwarf, Table *table, SymbolId symbol) {
    put_field(dwarf, table, R_X86_64_64, symbol, (SymbolId){0});
}

static void put_place(Dwarf *dwarf, Table *table, DwarfPlace place) {
    if (!place.symbol.index) {
        put_number(dwarf, table, place.offset, ADDRESS_SIZE);
        return;
    }
    put_address(dwarf, table, place.symbol);
    VEC_LAST(&table->fields).addend = (int32_t)place.offset;
}

static void put_distance(Dwarf *dwarf, Table *table, DwarfPlace from, DwarfPlace to) {
    if (from.symbol.index == to.symbol.index) {
        put_number(dwarf, table, to.offset - from.offset, OFFSET_SIZE);
        return;
    }
    put_field(dwarf, table, R_X86_64_NONE, to.symbol, from.symbol);
    VEC_LAST(&table->fields).addend = (int32_t)(to.offset - from.offset);
}

static void put_section_offset(Dwarf *dwarf, Table *table, SymbolId symbol) {
    put_field(dwarf, table, R_X86_64_32, symbol, (SymbolId){0});
}

// Into its first field.
static void set_length(Table *table) {
    uint32_t length = table->bytes.count - OFFSET_SIZE;
    memcpy(table->bytes.items, &length, sizeof length);
}

// Defines the table's symbol, if it has one.
static void add_to_object(Dwarf *dwarf, const Table *table, Str name) {
    Object *object = dwarf->object;
    SectionId section = object_section(object, name, SHT_PROGBITS, 0);
    uint64_t start = object_lend(object, section, bytes_text(&table->bytes), 1);
    if (table->start.index) {
        ObjSymbol *symbol = object_symbol(object, table->start);
        symbol->place = SYMBOL_IN_SECTION;
        symbol->section = section;
        symbol->value = start;
    }
    VEC_EACH(field, &table->fields) {
        if (field->type == R_X86_64_NONE)
            object_store_difference(object, section, start + field->offset, OFFSET_SIZE, field->symbol, field->minus,
                                    field->addend);
        else
            object_relocate(object, section, start + field->offset, field->type, field->symbol, field->addend);
    }
}

// ---- Entries

DwarfLabel dwarf_new_label(Dwarf *dwarf) {
    VEC_PUSH(&dwarf->arena, &dwarf->label_offsets, 0);
    return (DwarfLabel){dwarf->label_offsets.count - 1};
}

bool dwarf_is_placed(const Dwarf *dwarf, DwarfLabel label) {
    return dwarf->label_offsets.items[label.index];
}

void dwarf_place_label(Dwarf *dwarf, DwarfLabel label) {
    dwarf->label_offsets.items[label.index] = dwarf->info.bytes.count;
}

void dwarf_begin_entry(Dwarf *dwarf, DwarfTag tag) {
    dwarf->entry_start = dwarf->info.bytes.count;
    put_number(dwarf, &dwarf->info, 0, 1);
    char *flag = put_uleb128(dwarf->abbreviation, tag);
    *flag = false;
    dwarf->children_flag = (uint32_t)(flag - dwarf->abbreviation);
    dwarf->abbreviation_end = flag + 1;
}

static void add_attribute(Dwarf *dwarf, DwarfAttribute attribute, DwarfForm form) {
    assert(dwarf->abbreviation_end + 4 <= dwarf->abbreviation + LONGEST_ABBREVIATION);
    char *at = put_uleb128(dwarf->abbreviation_end, attribute);
    *at = (char)form;
    dwarf->abbreviation_end = at + 1;
}

static NOINLINE uint32_t add_abbreviation(Dwarf *dwarf, Str abbreviation) {
    Table *table = &dwarf->abbreviations;
    uint32_t code = dwarf->abbreviation_codes.count + 1;
    abbreviation.data = arena_copy(&dwarf->arena, abbreviation.data, abbreviation.length);
    *map_slot(&dwarf->arena, &dwarf->abbreviation_codes, abbreviation) = code;
    bytes_append_uleb128(&dwarf->arena, &table->bytes, code);
    bytes_append(&dwarf->arena, &table->bytes, abbreviation.data, abbreviation.length);
    put_number(dwarf, table, 0, 2);
    return code;
}

// One byte was left for the code, and that is nearly always enough.
static NOINLINE void make_room_for_code(Dwarf *dwarf, uint32_t extra) {
    Table *info = &dwarf->info;
    uint32_t start = dwarf->entry_start, size = info->bytes.count - start;
    put_number(dwarf, info, 0, extra);
    memmove(info->bytes.items + start + extra, info->bytes.items + start, size);
    for (uint32_t i = info->fields.count; i && info->fields.items[i - 1].offset > start; i--)
        info->fields.items[i - 1].offset += extra;
    for (uint32_t i = dwarf->references.count; i && dwarf->references.items[i - 1] > start; i--)
        dwarf->references.items[i - 1] += extra;
}

void dwarf_end_entry(Dwarf *dwarf) {
    Str abbreviation = {dwarf->abbreviation, (size_t)(dwarf->abbreviation_end - dwarf->abbreviation)};
    uint32_t code = map_get(&dwarf->abbreviation_codes, abbreviation);
    if (UNLIKELY(!code))
        code = add_abbreviation(dwarf, abbreviation);
    for (uint32_t rest = code >> 7; rest; rest >>= 7)
        make_room_for_code(dwarf, 1);
    put_uleb128(dwarf->info.bytes.items + dwarf->entry_start, code);
}

void dwarf_begin_children(Dwarf *dwarf) {
    dwarf->abbreviation[dwarf->children_flag] = true;
    dwarf_end_entry(dwarf);
}

void dwarf_end_children(Dwarf *dwarf) {
    put_number(dwarf, &dwarf->info, 0, 1);
}

// ---- Attributes. Version 4 brought forms that say more plainly what they hold.

void dwarf_string(Dwarf *dwarf, DwarfAttribute attribute, Str text) {
    add_attribute(dwarf, attribute, DW_FORM_string);
    bytes_append(&dwarf->arena, &dwarf->info.bytes, text.data, text.length);
    put_number(dwarf, &dwarf->info, 0, 1);
}

void dwarf_unsigned(Dwarf *dwarf, DwarfAttribute attribute, uint64_t value) {
    add_attribute(dwarf, attribute, DW_FORM_udata);
    bytes_append_uleb128(&dwarf->arena, &dwarf->info.bytes, value);
}

void dwarf_signed(Dwarf *dwarf, DwarfAttribute attribute, int64_t value) {
    add_attribute(dwarf, attribute, DW_FORM_sdata);
    bytes_append_sleb128(&dwarf->arena, &dwarf->info.bytes, value);
}

void dwarf_flag(Dwarf *dwarf, DwarfAttribute attribute, bool value) {
    if (!value)
        return;
    add_attribute(dwarf, attribute, dwarf->version >= 4 ? DW_FORM_flag_present : DW_FORM_flag);
    if (dwarf->version < 4)
        put_number(dwarf, &dwarf->info, true, 1);
}

void dwarf_reference(Dwarf *dwarf, DwarfAttribute attribute, DwarfLabel label) {
    if (!label.index)
        return;
    add_attribute(dwarf, attribute, DW_FORM_ref4);
    VEC_PUSH(&dwarf->arena, &dwarf->references, dwarf->info.bytes.count);
    put_number(dwarf, &dwarf->info, label.index, OFFSET_SIZE);
}

void dwarf_place(Dwarf *dwarf, DwarfAttribute attribute, DwarfPlace place) {
    add_attribute(dwarf, attribute, DW_FORM_addr);
    put_place(dwarf, &dwarf->info, place);
}

void dwarf_address(Dwarf *dwarf, DwarfAttribute attribute, SymbolId symbol) {
    dwarf_place(dwarf, attribute, (DwarfPlace){symbol, 0});
}

void dwarf_place_range(Dwarf *dwarf, DwarfPlace start, DwarfPlace end) {
    dwarf_place(dwarf, DW_AT_low_pc, start);
    add_attribute(dwarf, DW_AT_high_pc, dwarf->version >= 4 ? DW_FORM_data4 : DW_FORM_addr);
    if (dwarf->version >= 4)
        put_distance(dwarf, &dwarf->info, start, end);
    else
        put_place(dwarf, &dwarf->info, end);
}

void dwarf_code_range(Dwarf *dwarf, SymbolId start, SymbolId end) {
    dwarf_place_range(dwarf, (DwarfPlace){start, 0}, (DwarfPlace){end, 0});
}

static void add_section_offset(Dwarf *dwarf, DwarfAttribute attribute, SymbolId symbol) {
    add_attribute(dwarf, attribute, dwarf->version >= 4 ? DW_FORM_sec_offset : DW_FORM_data4);
    put_section_offset(dwarf, &dwarf->info, symbol);
}

static void begin_expression(Dwarf *dwarf, DwarfAttribute attribute, uint32_t size) {
    add_attribute(dwarf, attribute, dwarf->version >= 4 ? DW_FORM_exprloc : DW_FORM_block);
    bytes_append_uleb128(&dwarf->arena, &dwarf->info.bytes, size);
}

void dwarf_symbol_location(Dwarf *dwarf, SymbolId symbol, bool is_thread_local) {
    Table *info = &dwarf->info;
    begin_expression(dwarf, DW_AT_location, 1 + ADDRESS_SIZE + is_thread_local);
    put_number(dwarf, info, is_thread_local ? DW_OP_const8u : DW_OP_addr, 1);
    put_field(dwarf, info, is_thread_local ? R_X86_64_DTPOFF64 : R_X86_64_64, symbol, (SymbolId){0});
    if (is_thread_local)
        put_number(dwarf, info, DW_OP_form_tls_address, 1);
}

// ---- Lists of ranges and of locations (sections 2.6.2 and 2.17.3)

static uint32_t begin_list(Dwarf *dwarf, Table *table) {
    if (!table->start.index)
        table->start = new_symbol(dwarf);
    if (!table->bytes.count && dwarf->version >= 5) {
        put_number(dwarf, table, 0, OFFSET_SIZE);
        put_number(dwarf, table, dwarf->version, sizeof(uint16_t));
        put_number(dwarf, table, ADDRESS_SIZE, 2);     // and no segments
        put_number(dwarf, table, 0, sizeof(uint32_t)); // no table of offsets
    }
    dwarf->list = table;
    dwarf->list_base = (SymbolId){0};
    return table->bytes.count;
}

void dwarf_begin_list(Dwarf *dwarf, DwarfAttribute attribute) {
    uint32_t offset = begin_list(dwarf, attribute == DW_AT_ranges ? &dwarf->range_lists : &dwarf->location_lists);
    add_section_offset(dwarf, attribute, dwarf->list->start);
    VEC_LAST(&dwarf->info.fields).addend = (int32_t)offset;
}

static void put_range_of_version_4(Dwarf *dwarf, DwarfPlace start, DwarfPlace end) {
    Table *list = dwarf->list;
    if (!dwarf->list_base.index) {
        put_number(dwarf, list, UINT64_MAX, ADDRESS_SIZE);
        put_address(dwarf, list, dwarf->list_base = start.symbol);
    }
    for (int i = 0; i < 2; i++) {
        put_distance(dwarf, list, (DwarfPlace){dwarf->list_base, 0}, i ? end : start);
        put_number(dwarf, list, 0, ADDRESS_SIZE - OFFSET_SIZE);
    }
}

// A distance that is not known yet has no form of a fixed size.
static void put_range(Dwarf *dwarf, DwarfPlace start, DwarfPlace end) {
    Table *list = dwarf->list;
    bool has_locations = list == &dwarf->location_lists;
    if (start.symbol.index != end.symbol.index) {
        put_number(dwarf, list, has_locations ? DW_LLE_start_end : DW_RLE_start_end, 1);
        put_place(dwarf, list, start);
        put_place(dwarf, list, end);
        return;
    }
    if (dwarf->list_base.index != start.symbol.index) {
        put_number(dwarf, list, has_locations ? DW_LLE_base_address : DW_RLE_base_address, 1);
        put_address(dwarf, list, dwarf->list_base = start.symbol);
    }
    static_assert((int)DW_LLE_offset_pair == DW_RLE_offset_pair && (int)DW_LLE_end_of_list == DW_RLE_end_of_list, "");
    put_number(dwarf, list, DW_RLE_offset_pair, 1);
    bytes_append_uleb128(&dwarf->arena, &list->bytes, start.offset);
    bytes_append_uleb128(&dwarf->arena, &list->bytes, end.offset);
}

void dwarf_add_to_list(Dwarf *dwarf, DwarfPlace start, DwarfPlace end, Str expression) {
    Table *list = dwarf->list;
    (dwarf->version >= 5 ? put_range : put_range_of_version_4)(dwarf, start, end);
    if (list != &dwarf->location_lists)
        return;
    if (dwarf->version >= 5)
        bytes_append_uleb128(&dwarf->arena, &list->bytes, expression.length);
    else
        put_number(dwarf, list, expression.length, sizeof(uint16_t));
    bytes_append(&dwarf->arena, &list->bytes, expression.data, expression.length);
}

void dwarf_end_list(Dwarf *dwarf) {
    if (dwarf->version >= 5) {
        put_number(dwarf, dwarf->list, DW_RLE_end_of_list, 1);
        set_length(dwarf->list);
    } else {
        put_number(dwarf, dwarf->list, 0, ADDRESS_SIZE);
        put_number(dwarf, dwarf->list, 0, ADDRESS_SIZE);
    }
}

// ---- Expressions

static char *push(DwarfExpression *expression, DwarfOperation operation) {
    assert(expression->size + 1 + LONGEST_LEB128 <= sizeof expression->bytes);
    expression->bytes[expression->size++] = (char)operation;
    return expression->bytes + expression->size;
}

void dwarf_push_operation(DwarfExpression *expression, DwarfOperation operation) {
    push(expression, operation);
}

void dwarf_push_with_operand(DwarfExpression *expression, DwarfOperation operation, uint64_t operand) {
    expression->size = (uint32_t)(put_uleb128(push(expression, operation), operand) - expression->bytes);
}

static void push_register(DwarfExpression *expression, int64_t number) {
    enum { SHORT_REGISTERS = 32 };
    if (number < SHORT_REGISTERS)
        push(expression, DW_OP_reg0 + number);
    else
        dwarf_push_with_operand(expression, DW_OP_regx, (uint64_t)number);
}

static bool is_nowhere(DwarfHome home) {
    return home.kind == HOME_FRAME_ADDRESS || home.kind == HOME_CONSTANT || home.kind == HOME_ARRIVAL;
}

// Its address; or its value, if it is nowhere.
static void push_number(DwarfExpression *expression, DwarfHome home) {
    if (home.kind == HOME_ARRIVAL) {
        dwarf_push_with_operand(expression, expression->is_before_version_5 ? DW_OP_GNU_entry_value : DW_OP_entry_value,
                                1);
        push_register(expression, home.at);
        return;
    }
    char *operand = push(expression, home.kind == HOME_CONSTANT ? DW_OP_consts : DW_OP_fbreg);
    expression->size = (uint32_t)(put_sleb128(operand, home.at) - expression->bytes);
    if (home.kind == HOME_BEHIND_POINTER)
        push(expression, DW_OP_deref);
}

void dwarf_push_home(DwarfExpression *expression, DwarfHome home) {
    assert(home.kind != HOME_NONE);
    if (home.kind == HOME_REGISTER)
        push_register(expression, home.at);
    else
        push_number(expression, home);
    if (is_nowhere(home))
        push(expression, DW_OP_stack_value);
}

void dwarf_push_contents(DwarfExpression *expression, DwarfHome home) {
    if (home.kind == HOME_REGISTER) {
        dwarf_push_with_operand(expression, DW_OP_bregx, (uint64_t)home.at);
        expression->bytes[expression->size++] = 0; // what is added to it
        return;
    }
    push_number(expression, home);
    if (!is_nowhere(home))
        push(expression, DW_OP_deref);
}

void dwarf_expression(Dwarf *dwarf, DwarfAttribute attribute, const DwarfExpression *expression) {
    begin_expression(dwarf, attribute, expression->size);
    bytes_append(&dwarf->arena, &dwarf->info.bytes, expression->bytes, expression->size);
}

// ---- The unit

static void put_unit_header(Dwarf *dwarf) {
    Table *info = &dwarf->info;
    put_number(dwarf, info, 0, OFFSET_SIZE);
    put_number(dwarf, info, dwarf->version, sizeof(uint16_t));
    if (dwarf->version >= 5) {
        put_number(dwarf, info, DW_UT_compile, 1);
        put_number(dwarf, info, ADDRESS_SIZE, 1);
    }
    put_section_offset(dwarf, info, dwarf->abbreviations.start);
    if (dwarf->version < 5)
        put_number(dwarf, info, ADDRESS_SIZE, 1);
}

Dwarf *dwarf_begin_unit(Pool *pool, Object *object, const DwarfUnit *unit) {
    Dwarf *dwarf = pool_alloc(pool, sizeof *dwarf);
    dwarf->object = object;
    dwarf->arena = arena_new(pool);
    dwarf->version = unit->version;
    dwarf->info.start = new_symbol(dwarf);
    dwarf->abbreviations.start = new_symbol(dwarf);
    dwarf->range_lists.start = new_symbol(dwarf);
    dwarf_new_label(dwarf);
    put_unit_header(dwarf);

    dwarf_begin_entry(dwarf, DW_TAG_compile_unit);
    dwarf_string(dwarf, DW_AT_producer, str_from(unit->producer));
    dwarf_unsigned(dwarf, DW_AT_language, unit->language);
    dwarf_string(dwarf, DW_AT_name, str_from(unit->path));
    dwarf_string(dwarf, DW_AT_comp_dir, str_from(unit->folder));
    add_attribute(dwarf, DW_AT_low_pc, DW_FORM_addr); // the base of its ranges
    put_number(dwarf, &dwarf->info, 0, ADDRESS_SIZE);
    dwarf->unit_ranges_field = dwarf->info.fields.count;
    add_section_offset(dwarf, DW_AT_ranges, dwarf->range_lists.start);
    SectionId lines = object_section(object, STR(".debug_line"), SHT_PROGBITS, 0);
    add_section_offset(dwarf, DW_AT_stmt_list, object_section_symbol(object, lines));
    dwarf_begin_children(dwarf);
    return dwarf;
}

void dwarf_cover_code(Dwarf *dwarf, SymbolId start, SymbolId end) {
    VEC_PUSH(&dwarf->arena, &dwarf->covered, (CodeRange){start, end});
}

static bool comes_before(const Dwarf *dwarf, SymbolId first, SymbolId second) {
    return object_symbol(dwarf->object, first)->value < object_symbol(dwarf->object, second)->value;
}

static void find_range_of_each_section(Dwarf *dwarf) {
    VEC_EACH(code, &dwarf->covered) {
        SectionId section = object_symbol(dwarf->object, code->start)->section;
        while (dwarf->ranges.count <= section.index)
            VEC_PUSH(&dwarf->arena, &dwarf->ranges, (CodeRange){0});
        CodeRange *range = &dwarf->ranges.items[section.index];
        if (!range->start.index || comes_before(dwarf, code->start, range->start))
            range->start = code->start;
        if (!range->end.index || comes_before(dwarf, range->end, code->end))
            range->end = code->end;
    }
}

static void write_unit_ranges(Dwarf *dwarf) {
    Table *list = &dwarf->range_lists;
    dwarf->info.fields.items[dwarf->unit_ranges_field].addend = (int32_t)begin_list(dwarf, list);
    VEC_EACH(range, &dwarf->ranges) {
        if (!range->start.index)
            continue;
        if (dwarf->version >= 5)
            put_number(dwarf, list, DW_RLE_start_end, 1);
        put_address(dwarf, list, range->start);
        put_address(dwarf, list, range->end);
    }
    dwarf_end_list(dwarf);
}

// Some tools find the unit of an address only through this table.
static void write_address_index(Dwarf *dwarf) {
    enum { VERSION = 2, PADDING = 4 };
    Table index = {0};
    put_number(dwarf, &index, 0, OFFSET_SIZE);
    put_number(dwarf, &index, VERSION, sizeof(uint16_t));
    put_section_offset(dwarf, &index, dwarf->info.start);
    put_number(dwarf, &index, ADDRESS_SIZE, 2 + PADDING); // and no segments
    VEC_EACH(range, &dwarf->ranges) {
        if (!range->start.index)
            continue;
        put_address(dwarf, &index, range->start);
        put_field(dwarf, &index, R_X86_64_NONE, range->end, range->start);
        put_number(dwarf, &index, 0, ADDRESS_SIZE - OFFSET_SIZE);
    }
    put_number(dwarf, &index, 0, ADDRESS_SIZE);
    put_number(dwarf, &index, 0, ADDRESS_SIZE);
    set_length(&index);
    add_to_object(dwarf, &index, STR(".debug_aranges"));
}

void dwarf_end_unit(Dwarf *dwarf) {
    dwarf_end_children(dwarf);
    set_length(&dwarf->info);
    VEC_EACH(offset, &dwarf->references) {
        char *field = dwarf->info.bytes.items + *offset;
        uint32_t label;
        memcpy(&label, field, sizeof label);
        assert(dwarf->label_offsets.items[label]);
        memcpy(field, &dwarf->label_offsets.items[label], sizeof label);
    }
    find_range_of_each_section(dwarf);
    write_unit_ranges(dwarf);
    add_to_object(dwarf, &dwarf->info, STR(".debug_info"));
    put_number(dwarf, &dwarf->abbreviations, 0, 1);
    add_to_object(dwarf, &dwarf->abbreviations, STR(".debug_abbrev"));
    add_to_object(dwarf, &dwarf->range_lists, dwarf->version >= 5 ? STR(".debug_rnglists") : STR(".debug_ranges"));
    if (dwarf->location_lists.bytes.count)
        add_to_object(dwarf, &dwarf->location_lists, dwarf->version >= 5 ? STR(".debug_loclists") : STR(".debug_loc"));
    write_address_index(dwarf);
}
