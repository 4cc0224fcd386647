// .debug_info, .debug_types and .debug_abbrev.
#include "tools/dwarf/dumper.h"
#include "tools/dwarf/meanings.h"

enum { NAME_WIDTH = 18, DEEPEST_TYPE = 20, FIRST_USER_TAG = 0x4080, LAST_USER_TAG = 0xffff };

// ---- Names

static void print_tag(Text *out, uint32_t tag) {
    const char *name = get_DW_TAG_name(tag);
    if (name)
        text_put(out, name);
    else
        text_format(out, "%s TAG value: %#x", tag >= FIRST_USER_TAG && tag <= LAST_USER_TAG ? "User" : "Unknown", tag);
}

static void print_attribute(Text *out, uint32_t attribute) {
    const char *name = attribute ? get_DW_AT_name(attribute) : "DW_AT value: 0";
    if (name)
        text_left(out, name, NAME_WIDTH);
    else
        text_format(out, "Unknown AT value: %x", attribute);
}

static void print_form(Text *out, uint32_t form) {
    const char *name = form ? get_DW_FORM_name(form) : "DW_FORM value: 0";
    if (name)
        text_put(out, name);
    else
        text_format(out, "Unknown FORM value: %x", form);
}

// ---- Values

static void print_string(const Dumper *dumper, const DwarfUnit *unit, Text *out, const DwarfValue *value) {
    bool is_alternate = value->form == DW_FORM_GNU_strp_alt;
    if (dumper->request->is_wide)
        PUT(out, "(offset: ");
    else if (value->form == DW_FORM_strp)
        PUT(out, "(indirect string, offset: ");
    else
        text_put(out, is_alternate                       ? "(alt indirect string, offset: "
                      : value->form == DW_FORM_line_strp ? "(indirect line string, offset: "
                                                         : "(indexed string: ");
    print_hex(out, value->number);
    text_str(out, is_alternate ? STR(") ") : STR("): "));
    Str text = dwarf_string_of(unit, value);
    text_str(out, text.data                                 ? text
                  : is_alternate && !unit->file->supplement ? STR("<no links available>")
                                                            : STR("<offset is too big>"));
}

static void print_indexed(Text *out, uint64_t index, uint64_t target) {
    PUT(out, "(index: ");
    print_hex(out, index);
    PUT(out, "): ");
    print_hex(out, target);
}

static void print_16_bytes(const DwarfUnit *unit, Text *out, const DwarfValue *value) {
    DwarfCursor halves = dwarf_cursor_in(unit->file, (Str){value->bytes, value->number}, 0);
    uint64_t first = dwarf_take(&halves, 8), second = dwarf_take(&halves, 8);
    uint64_t high = halves.is_big_endian ? first : second, low = halves.is_big_endian ? second : first;
    if (high)
        text_format(out, " %#lx%016lx", high, low);
    else
        text_format(out, " %#lx", low);
}

static void print_reference(Text *out, Str opening, uint64_t offset) {
    text_str(out, opening);
    print_hex(out, offset);
    text_char(out, '>');
}

void print_value(const Dumper *dumper, const DwarfUnit *unit, Text *out, const DwarfValue *value, char separator) {
    uint64_t number = value->number;
    bool is_wide = dumper->request->is_wide;
    const char *form = is_wide ? get_DW_FORM_name(value->form) : NULL;
    if (form) {
        text_char(out, separator);
        text_char(out, '(');
        text_put(out, form + STR("DW_FORM_").length);
        text_char(out, ')');
    }
    if (value->form == DW_FORM_data16) {
        print_16_bytes(unit, out, value);
        return;
    }
    // GNU's tools show no bytes for an expression that starts with an indexed address.
    if (dwarf_form_class(value->form) == FORM_BLOCK && number && (uint8_t)*value->bytes == DW_OP_addrx)
        return;
    text_char(out, separator);
    switch (value->form) {
    case DW_FORM_data1:
    case DW_FORM_data2:
    case DW_FORM_udata:
    case DW_FORM_flag:
    case DW_FORM_flag_present: text_unsigned(out, number, 0); break;
    case DW_FORM_sdata:
    case DW_FORM_implicit_const: text_signed(out, (int64_t)number, 0); break;
    case DW_FORM_addr:
    case DW_FORM_data4:
    case DW_FORM_data8:
    case DW_FORM_ref8:
    case DW_FORM_sec_offset: print_hex(out, number); break;
    case DW_FORM_ref1:
    case DW_FORM_ref2:
    case DW_FORM_ref4:
    case DW_FORM_ref_udata: print_reference(out, STR("<"), unit->offset + number); break;
    case DW_FORM_ref_addr:
    case DW_FORM_ref_sup4:
    case DW_FORM_ref_sup8:
    case DW_FORM_strp_sup: print_reference(out, STR("<"), number); break;
    case DW_FORM_GNU_ref_alt: print_reference(out, is_wide ? STR("<") : STR("<alt "), number); break;
    case DW_FORM_ref_sig8: text_format(out, "%s: %#lx", is_wide ? "" : "signature", number); break;
    case DW_FORM_string: text_str(out, (Str){value->bytes, number}); break;
    case DW_FORM_loclistx:
    case DW_FORM_rnglistx: print_indexed(out, number, dwarf_list_offset(unit, value)); break;
    default:
        if (dwarf_form_class(value->form) == FORM_BLOCK)
            print_block(out, (Str){value->bytes, number});
        else if (dwarf_form_class(value->form) == FORM_ADDRESS_INDEX)
            print_indexed(out, number, dwarf_address_of(unit, value));
        else
            print_string(dumper, unit, out, value);
    }
}

// ---- Remarks after a value

typedef struct {
    const Dumper *dumper;
    const Units *units;
    const DwarfUnit *unit;
    Text *out;
    bool has_frame_base;
} Printer;

typedef enum { PLAIN, ENUMERATED, LOCATION, COMPUTED, SIZE, REFERENCE } AttributeKind;

static ALWAYS_INLINE AttributeKind kind_of(uint32_t attribute) {
    switch (attribute) {
    case DW_AT_location:
    case DW_AT_loclists_base:
    case DW_AT_frame_base:
    case DW_AT_string_length:
    case DW_AT_return_addr:
    case DW_AT_data_member_location:
    case DW_AT_vtable_elem_location:
    case DW_AT_segment:
    case DW_AT_static_link:
    case DW_AT_use_location:
    case DW_AT_call_value:
    case DW_AT_call_data_value:
    case DW_AT_call_target:
    case DW_AT_call_target_clobbered:
    case DW_AT_GNU_call_site_value:
    case DW_AT_GNU_call_site_data_value:
    case DW_AT_GNU_call_site_target:
    case DW_AT_GNU_call_site_target_clobbered: return LOCATION;
    case DW_AT_allocated:
    case DW_AT_associated:
    case DW_AT_data_location:
    case DW_AT_byte_stride:
    case DW_AT_upper_bound:
    case DW_AT_lower_bound:
    case DW_AT_rank: return COMPUTED;
    case DW_AT_byte_size:
    case DW_AT_bit_size:
    case DW_AT_data_bit_offset: return SIZE;
    case DW_AT_type:
    case DW_AT_import: return REFERENCE;
    case DW_AT_name:
    case DW_AT_decl_file:
    case DW_AT_decl_line: return PLAIN;
    default: return ENUMERATED;
    }
}

bool is_location_list(const DwarfUnit *unit, uint32_t attribute, uint32_t form) {
    return (form == DW_FORM_sec_offset || form == DW_FORM_loclistx ||
            (unit->version < 4 && (form == DW_FORM_data4 || form == DW_FORM_data8))) &&
           kind_of(attribute) == LOCATION;
}

// Changes to the unit of the entry that `reference` names, and leaves `fields` after its code. NULL if it is elsewhere.
static const DwarfAbbreviation *follow(const Units *units, const DwarfUnit **unit, const DwarfValue *reference,
                                       DwarfCursor *fields) {
    uint64_t offset = reference->number;
    if (reference->form == DW_FORM_ref_addr) {
        size_t count = count_keyed_up_to(units->offsets.items, units->offsets.count, offset);
        *unit = count ? &units->list.items[count - 1] : *unit;
        offset -= (*unit)->offset;
    } else if (dwarf_form_class(reference->form) != FORM_LOCAL_REFERENCE) {
        return NULL;
    }
    *fields = (*unit)->entries;
    fields->at = (*unit)->start;
    dwarf_take_bytes(fields, offset);
    return dwarf_abbreviation(*unit, dwarf_take_uleb(fields));
}

// The names along a chain of types, in the order of their attributes. GNU's tools stop at an implicit constant.
static void print_type_names(const Printer *printer, const DwarfUnit *unit, const DwarfValue *type, unsigned depth) {
    DwarfCursor fields;
    const DwarfAbbreviation *target = depth <= DEEPEST_TYPE ? follow(printer->units, &unit, type, &fields) : NULL;
    for (uint32_t i = 0; target && i < target->field_count && target->fields[i].form != DW_FORM_implicit_const; i++) {
        DwarfValue value;
        uint32_t attribute = target->fields[i].attribute;
        dwarf_take_value(&fields, unit->version, &target->fields[i], &value);
        if (attribute == DW_AT_type) {
            print_type_names(printer, unit, &value, depth + 1);
            depth = DEEPEST_TYPE; // an entry has one type
        } else if ((attribute == DW_AT_name || attribute == DW_AT_linkage_name) &&
                   (value.form == DW_FORM_strp || value.form == DW_FORM_string)) {
            PUT(printer->out, ", ");
            text_str(printer->out, dwarf_string_of(unit, &value));
        }
    }
}

static void print_import(const Printer *printer, const DwarfValue *value) {
    if (value->form == DW_FORM_ref_sig8 || value->form == DW_FORM_GNU_ref_alt)
        return;
    const DwarfUnit *unit = printer->unit;
    DwarfCursor fields;
    const DwarfAbbreviation *target = follow(printer->units, &unit, value, &fields);
    PUT(printer->out, "\t[Abbrev Number: ");
    text_unsigned(printer->out, target ? target->code : 0, 0);
    if (target) {
        PUT(printer->out, " (");
        print_tag(printer->out, target->tag);
        text_char(printer->out, ')');
    }
    text_char(printer->out, ']');
}

static void print_computation(const Printer *printer, const DwarfValue *value) {
    DwarfCursor code = printer->unit->entries;
    code.at = value->bytes;
    code.end = value->bytes + value->number;
    text_char(printer->out, '\t');
    if (print_expression(printer->dumper, printer->unit, printer->out, code) && !printer->has_frame_base)
        PUT(printer->out, " [without DW_AT_frame_base]");
}

static void print_remark(Printer *printer, uint32_t attribute, const DwarfValue *value) {
    switch (kind_of(attribute)) {
    case PLAIN: break;
    case ENUMERATED: print_meaning(printer->out, attribute, value->number); break;
    case LOCATION:
        printer->has_frame_base |= attribute == DW_AT_frame_base;
        if (is_location_list(printer->unit, attribute, value->form))
            PUT(printer->out, " (location list)");
        FALLTHROUGH;
    case COMPUTED:
        if (dwarf_form_class(value->form) == FORM_BLOCK)
            print_computation(printer, value);
        break;
    case SIZE:
        if (value->form == DW_FORM_exprloc)
            print_computation(printer, value);
        break;
    case REFERENCE:
        if (attribute == DW_AT_import)
            print_import(printer, value);
        else if (printer->dumper->request->is_wide)
            print_type_names(printer, printer->unit, value, 0);
        break;
    }
}

// ---- Units

static void print_fields(Printer *printer, const DwarfAbbreviation *abbreviation, DwarfCursor *cursor) {
    Text *out = printer->out;
    if (abbreviation->tag == DW_TAG_subprogram || abbreviation->tag == DW_TAG_entry_point)
        printer->has_frame_base = false;
    for (uint32_t i = 0; i < abbreviation->field_count; i++) {
        const DwarfField *field = &abbreviation->fields[i];
        uint64_t offset = dump_offset(printer->dumper, cursor->at);
        DwarfValue value;
        dwarf_take_value(cursor, printer->unit->version, field, &value);
        if (cursor->has_failed)
            return;
        PUT(out, "    <");
        text_hex(out, offset, 0, '0');
        PUT(out, ">   ");
        print_attribute(out, field->attribute);
        text_char(out, ':');
        if (UNLIKELY(field->form == DW_FORM_indirect)) {
            text_put(out, printer->dumper->request->is_wide ? " (indirect) " : " ");
            print_form(out, value.form);
        }
        print_value(printer->dumper, printer->unit, out, &value, ' ');
        print_remark(printer, field->attribute, &value);
        text_char(out, '\n');
    }
}

static void print_entry(Printer *printer, int64_t level, const char *start, uint64_t code,
                        const DwarfAbbreviation *abbreviation, DwarfCursor *fields) {
    Text *out = printer->out;
    PUT(out, " <");
    text_signed(out, level, 0);
    PUT(out, "><");
    text_hex(out, dump_offset(printer->dumper, start), 0, '0');
    PUT(out, ">: Abbrev Number: ");
    text_unsigned(out, code, 0);
    if (!abbreviation) {
        text_char(out, '\n');
        return;
    }
    PUT(out, " (");
    print_tag(out, abbreviation->tag);
    PUT(out, ")\n");
    print_fields(printer, abbreviation, fields);
}

static void print_header(Text *out, const DwarfUnit *unit) {
    text_format(out, "  Compilation Unit @ offset %#lx:\n   Length:        %#lx (%d-bit)\n   Version:       %d\n",
                unit->offset, unit->length, 8 * unit->entries.offset_size, unit->version);
    const char *type = get_DW_UT_name(unit->type);
    if (unit->version >= 5)
        text_format(out, "   Unit Type:     %s (%x)\n", type ? type : "???", unit->type);
    text_format(out, "   Abbrev Offset: %#lx\n   Pointer Size:  %d\n", unit->abbreviations_offset,
                unit->entries.address_size);
    if (unit->type == DW_UT_type || unit->type == DW_UT_split_type)
        text_format(out, "   Signature:     %#lx\n   Type Offset:   %#lx\n", unit->signature, unit->type_offset);
    if (unit->type == DW_UT_skeleton || unit->type == DW_UT_split_compile)
        text_format(out, "   DWO ID:        %#lx\n", unit->signature);
}

static void print_unit(Printer *printer, Arena *scratch) {
    Text *out = printer->out;
    const DwarfUnit *unit = printer->unit;
    print_header(out, unit);
    DwarfCursor cursor = unit->entries;
    const char *padding = cursor.end;
    while (padding > cursor.at && !padding[-1])
        padding--;
    int64_t depth = printer->dumper->request->depth ? (int64_t)printer->dumper->request->depth : INT64_MAX;
    bool was_shown = true;
    for (int64_t level = 0; dwarf_left(&cursor) && (level || cursor.at < padding);) {
        const char *start = cursor.at;
        uint64_t code = dwarf_take_uleb(&cursor);
        const DwarfAbbreviation *abbreviation = code ? dwarf_abbreviation(unit, code) : NULL;
        if (level < depth) {
            print_entry(printer, level, start, code, abbreviation, &cursor);
        } else if (abbreviation) {
            if (was_shown)
                text_format(out, " <%ld><%lx>: ...\n", level, dump_offset(printer->dumper, start));
            dwarf_skip_entry(unit, &cursor, abbreviation);
        }
        was_shown = abbreviation ? level < depth : was_shown;
        if (cursor.has_failed || (code && !abbreviation)) {
            dump_damage(printer->dumper, scratch, start);
            return;
        }
        level += abbreviation ? abbreviation->has_children : -1;
    }
}

static void print_units(const Dumper *dumper, const void *context, DwarfCursor run, Text *out, Arena scratch) {
    const Units *units = context;
    size_t count = count_keyed_up_to(units->offsets.items, units->offsets.count, dump_offset(dumper, run.at));
    for (size_t i = count ? count - 1 : 0; i < units->list.count && units->list.items[i].start < run.end; i++)
        if (units->list.items[i].start >= run.at)
            print_unit(&(Printer){dumper, units, &units->list.items[i], out, false}, &scratch);
}

// Gives the offset of the first that is damaged, or the section's size.
static uint64_t read_units(Dumper *dumper, Str section, bool are_types, Units *units) {
    uint64_t offset = 0;
    for (DwarfUnit unit; offset < section.length && dwarf_open_unit(&unit, &dumper->file, section, offset, are_types);
         offset = dwarf_unit_end(&unit)) {
        DwarfEntry root;
        dwarf_read_abbreviations(dumper->arena, &dumper->abbreviations, &unit);
        dwarf_take_root(&unit, &root);
        VEC_PUSH(dumper->arena, &units->list, unit);
        VEC_PUSH(dumper->arena, &units->offsets, (Keyed){offset, 0});
    }
    units->are_read = true;
    return offset;
}

const Units *dump_units(Dumper *dumper) {
    dwarf_load(&dumper->file, dumper->threads, DEBUG_BIT(INFO) | DEBUG_BIT(ABBREV) | DEBUG_BIT(ADDR));
    if (!dumper->units.are_read)
        read_units(dumper, dumper->file.sections[DEBUG_INFO], false, &dumper->units);
    return &dumper->units;
}

void dump_info(Dumper *dumper) {
    Units units = {0};
    uint64_t end =
        read_units(dumper, dumper->contents, str_equal(dwarf_section_stem(dumper->name), STR("types")), &units);
    if (dumper->index == dumper->file.indexes[DEBUG_INFO])
        dumper->units = units;
    dump_heading(dumper, false);
    dump_in_runs(dumper, print_units, &units);
    if (end < dumper->contents.length)
        dump_damage(dumper, dumper->arena, dumper->contents.data + end);
    text_char(dumper->out, '\n');
}

// ---- Abbreviations

static void print_abbreviation(Text *out, const DwarfAbbreviation *abbreviation, DwarfCursor *cursor) {
    PUT(out, "   ");
    text_unsigned(out, abbreviation->code, 0);
    PUT(out, "      ");
    print_tag(out, abbreviation->tag);
    text_str(out, abbreviation->has_children ? STR("    [has children]\n") : STR("    [no children]\n"));
    for (bool has_more = true; has_more;) {
        DwarfField field;
        has_more = dwarf_take_field(cursor, &field);
        PUT(out, "    ");
        print_attribute(out, field.attribute);
        text_char(out, ' ');
        print_form(out, field.form);
        if (field.form == DW_FORM_implicit_const) {
            PUT(out, ": ");
            text_signed(out, field.constant, 0);
        }
        text_char(out, '\n');
    }
}

void dump_abbreviations(Dumper *dumper) {
    dump_heading(dumper, false);
    for (DwarfCursor cursor = dump_cursor(dumper, 0); dwarf_left(&cursor);) {
        const char *start = cursor.at;
        DwarfAbbreviation abbreviation;
        for (bool is_first = true; dwarf_take_abbreviation(&cursor, &abbreviation); is_first = false) {
            if (is_first)
                text_format(dumper->out, "  Number TAG (%#lx)\n", dump_offset(dumper, start));
            print_abbreviation(dumper->out, &abbreviation, &cursor);
        }
        if (cursor.has_failed)
            dump_damage(dumper, dumper->arena, start);
    }
    text_char(dumper->out, '\n');
}
