// .file and .loc, and the DWARF that describes assembly text itself.
#include "as/scan.h"
#include "as/stream.h"
#include "as/symbols.h"
#include "base/path.h"
#include "obj/dwarf.h"

static DwarfLines *line_table(Assembler *as) {
    if (!as->lines) {
        as->lines = dwarf_lines_new(as->arena.pool, as->object);
        dwarf_lines_pool_names(as->lines);
    }
    return as->lines;
}

static Str mapped(Assembler *as, const char *path) {
    return str_from(prefix_map_apply(&as->arena, &as->options.debug_prefixes, path));
}

static Str current_folder(Assembler *as) {
    return mapped(as, path_of_current_folder(&as->arena));
}

// ---- Rows

// Whether nothing but padding, if anything, has come since the last row.
static bool may_share_address(const Stream *stream, Spot here) {
    if (!stream->rows.count || VEC_LAST(&stream->rows).offset != here.offset)
        return false;
    for (uint32_t i = VEC_LAST(&stream->rows).fragment + 1; i <= here.fragment; i++)
        if (stream->fragments.items[i].kind == FRAGMENT_BRANCH)
            return false;
    return true;
}

// Rows at one address are told apart by their views, which count from 0.
static Value next_view(Assembler *as, Spot here) {
    Stream *stream = as->stream;
    Spot last = {stream, VEC_LAST(&stream->rows).fragment, here.offset};
    Value successor = stream->view;
    successor.addend++;
    if (last.fragment == here.fragment)
        return successor;
    SrcLoc loc = as_loc(as, as->statement);
    Value is_same =
        as_apply(as, OP_EQUAL, (Value){.plus = as_label_at(as, here)}, (Value){.plus = as_label_at(as, last)}, loc);
    return as_apply(as, OP_AND, is_same, successor, loc);
}

static void add_row(Assembler *as) {
    Stream *stream = as->stream;
    Spot here = as_spot(as);
    if (as->row.line) {
        bool may_share = may_share_address(stream, here);
        stream->view = may_share && !(as->row.flags & LINE_RESETS_VIEW) ? next_view(as, here) : (Value){0};
        if (!may_share) // a new address resets the view by itself
            as->row.flags &= ~LINE_RESETS_VIEW;
        VEC_PUSH(&as->arena, &stream->rows, (SourceRow){here.fragment, here.offset, as->row});
        if (UNLIKELY(!stream->section->has_rows))
            VEC_PUSH(&as->arena, &as->sections_with_rows, stream->section);
        stream->section->has_rows = true;
    }
    as->row.flags &= LINE_IS_STATEMENT;
    as->row.discriminator = 0;
}

static void describe_instruction(Assembler *as) {
    Presumed place = source_presumed(as->diags->sources, as_loc(as, as->statement));
    uint32_t *number = map_slot(&as->arena, &as->file_numbers, str_from(place.path));
    if (!*number) {
        *number = as->file_numbers.count;
        dwarf_lines_set_file(line_table(as), *number, STR(""), mapped(as, place.path));
        as->first_path = as->first_path ? as->first_path : place.path;
    }
    if (*number == as->row.file && place.line == as->row.line && as->stream->rows.count)
        return;
    as->row.file = *number;
    as->row.line = place.line;
    add_row(as);
}

void as_add_pending_row(Assembler *as) {
    as->row_is_pending = !as->has_line_directives;
    if (as->has_line_directives)
        add_row(as);
    else
        describe_instruction(as);
}

// The text describes another source, so what was noted of its own lines goes.
static void begin_line_directives(Assembler *as) {
    VEC_EACH(section, &as->sections_with_rows) {
        (*section)->has_rows = false;
        VEC_EACH(stream, &(*section)->streams)
            (*stream)->rows.count = 0;
    }
    as->sections_with_rows.count = 0;
    as->lines = NULL;
    as->first_path = NULL;
    as->row_is_pending = false;
    as->has_line_directives = true;
}

// .file "NAME"  or  .file NUMBER ["FOLDER"] "PATH" [md5 SUM]
static void name_file(Assembler *as, int unused) {
    (void)unused;
    if (as_peek(as) == '"') {
        Str name = as_parse_string(as);
        as->source_name = as->source_name.length ? as->source_name : name;
        return;
    }
    uint32_t number = (uint32_t)as_parse_bounded(as, "the number of a file", 0, MAX_FILE_NUMBER);
    Str folder = STR(""), path = as_parse_string(as);
    if (as_peek(as) == '"') {
        folder = path;
        path = as_parse_string(as);
    }
    Uint128 sum;
    if (as_take_keyword(as, "md5") && !as_take_wide_literal(as, &sum))
        as_fail_expecting(as, "a checksum");
    if (!as->has_line_directives)
        begin_line_directives(as);
    as->has_file_zero |= !number;
    as->first_path = as->first_path ? as->first_path : path.data;
    dwarf_lines_set_file(line_table(as), number, mapped(as, folder.data), mapped(as, path.data));
}

static uint32_t parse_field(Assembler *as, const char *what) {
    const char *at = as_here(as);
    uint64_t number = 0;
    for (; char_is(*at, CHAR_DIGIT) && number <= INT32_MAX; at++)
        number = number * 10 + (unsigned)(*at - '0');
    bool is_plain = at > as->at && *as->at != '0' && number <= INT32_MAX &&
                    (*at == '\n' || (*at == ' ' && char_is(at[1], CHAR_NAME)));
    if (!is_plain && !(at == as->at + 1 && !number && char_is(*at, CHAR_BLANK | CHAR_ENDS_STATEMENT)))
        return (uint32_t)as_parse_bounded(as, what, 0, UINT32_MAX);
    as->at = at;
    return (uint32_t)number;
}

// A name for the row's view, or 0 to say that it is the first at its address, or -0 to make it so.
static Symbol *parse_view(Assembler *as) {
    const char *start = as_here(as);
    if (*start != '-' && !char_is(*start, CHAR_DIGIT))
        return as_symbol_to_define(as, as_parse_name(as), start);
    as_parse_bounded(as, "a view's number", 0, 0);
    as->row.flags |= *start == '-' ? LINE_RESETS_VIEW : 0;
    return NULL;
}

// .loc FILE LINE [COLUMN] [OPTION]...
static void locate(Assembler *as, int unused) {
    (void)unused;
    LineRow *row = &as->row;
    if (as->row_is_pending && as->has_line_directives)
        add_row(as);
    const char *start = as_here(as);
    uint32_t file = parse_field(as, "the number of a file");
    if (!as->has_line_directives || !dwarf_lines_has_file(as->lines, file))
        as_fail(as, start, "no .file directive has given the number %u to a file", file);
    row->file = file;
    row->line = parse_field(as, "the line");
    if (char_is(as_peek(as), CHAR_DIGIT))
        row->column = parse_field(as, "the column");

    bool has_view = false;
    Symbol *view = NULL;
    while (!as_at_end(as)) {
        Str word = as_take_word(as);
        if (str_equal(word, STR("view"))) {
            has_view = true;
            view = parse_view(as);
        } else if (str_equal(word, STR("is_stmt"))) {
            row->flags = (row->flags & ~LINE_IS_STATEMENT) | (parse_field(as, "is_stmt") ? LINE_IS_STATEMENT : 0);
        } else if (str_equal(word, STR("discriminator"))) {
            row->discriminator = parse_field(as, "the discriminator");
        } else if (str_equal(word, STR("prologue_end"))) {
            row->flags |= LINE_PROLOGUE_END;
        } else if (str_equal(word, STR("epilogue_begin"))) {
            row->flags |= LINE_EPILOGUE_BEGIN;
        } else if (str_equal(word, STR("basic_block"))) {
            row->flags |= LINE_BASIC_BLOCK;
        } else if (str_equal(word, STR("isa"))) {
            as_parse_bounded(as, "the instruction set", 0, 0);
        } else {
            as->at = word.data;
            as_fail_expecting(as, "an option of .loc");
        }
    }
    // Without a view, the row belongs to the next instruction.
    as->row_is_pending = !has_view;
    if (has_view)
        add_row(as);
    if (view)
        as_equate(as, view, as->stream->view, as_loc(as, start));
}

const Directive as_line_directives[] = {{".loc", locate, 0}, {".file", name_file, 0}, {"", NULL, 0}};

// ---- Tables

static unsigned dwarf_version(const Assembler *as) {
    return as->has_file_zero ? 5 : as->options.dwarf_version ? as->options.dwarf_version : 3;
}

static bool has_contents(const Assembler *as, Str name) {
    SectionId id = object_find_section(as->object, name);
    const Section *section = id.index < as->sections.count ? as->sections.items[id.index] : NULL;
    return id.index && (object_section_size(as->object, id) || (section && section->end));
}

// Returns where the additions start.
static Value begin_additions(Assembler *as, Str name) {
    Section *section = as_stream_named(as, name, SHT_PROGBITS, 0)->section;
    section->is_settled = false;
    as->stream = VEC_LAST(&section->streams);
    return (Value){.plus = as_label_at(as, as_spot(as))};
}

static void put_address(Assembler *as, Section *section, bool is_end) {
    Value start = {.plus = as_label_at(as, (Spot){section->streams.items[0], 0, 0})};
    start.addend = is_end ? (int64_t)(section->end - section->start) : 0;
    as_put_field(as, (Fixup){.value = start, .size = 8});
}

static void put_string(Assembler *as, const char *text) {
    as_put_bytes(as, (Str){text, strlen(text) + 1});
}

// Stores the length of the unit that begins at `start`, and ends here.
static void end_unit(Assembler *as, Value start) {
    uint32_t offset = start.plus->spot.offset, length = as->stream->bytes.count - offset - (uint32_t)sizeof length;
    memcpy(as->stream->bytes.items + offset, &length, sizeof length);
}

static Value put_ranges(Assembler *as, unsigned version) {
    Value start = begin_additions(as, version >= 5 ? STR(".debug_rnglists") : STR(".debug_ranges")), list = start;
    if (version >= 5) {
        as_put_bytes(as, STR("\0\0\0\0\5\0\10\0\0\0\0\0")); // length, version, sizes of addresses, no offsets
        list.addend = 12;
    }
    VEC_EACH(section, &as->sections_with_rows) {
        as_put_number(as, DW_RLE_start_end, version >= 5);
        put_address(as, *section, false);
        put_address(as, *section, true);
    }
    as_fill(as, (Value){.addend = version >= 5 ? 1 : 16}, 0, 1, NO_LOC);
    if (version >= 5)
        end_unit(as, start);
    return list;
}

static void put_address_table(Assembler *as, Value unit) {
    Value start = begin_additions(as, STR(".debug_aranges"));
    as_put_bytes(as, STR("\0\0\0\0\2\0")); // length and version
    as_put_field(as, (Fixup){.value = unit, .size = 4});
    as_put_number(as, 8, 6); // the sizes of an address and of a segment, and padding
    VEC_EACH(section, &as->sections_with_rows) {
        put_address(as, *section, false);
        as_put_number(as, (*section)->end - (*section)->start, 8);
    }
    as_fill(as, (Value){.addend = 16}, 0, 1, NO_LOC);
    end_unit(as, start);
}

// Debuggers find a line table only through a unit.
void as_emit_compilation_unit(Assembler *as) {
    enum { LANGUAGE_ASSEMBLY = 0x8001, FORM_DATA2 = 0x05 };
    if (!as->sections_with_rows.count || has_contents(as, STR(".debug_info")))
        return;
    unsigned version = dwarf_version(as);
    char offset_form = version >= 4 ? DW_FORM_sec_offset : DW_FORM_data4;
    Value lines = begin_additions(as, STR(".debug_line")), ranges = put_ranges(as, version);
    Value abbreviations = begin_additions(as, STR(".debug_abbrev"));
    // clang-format off
    const char abbreviation[] = {
        1, DW_TAG_compile_unit, false,
        DW_AT_stmt_list, offset_form, DW_AT_low_pc, DW_FORM_addr, DW_AT_ranges, offset_form,
        DW_AT_name, DW_FORM_string, DW_AT_comp_dir, DW_FORM_string, DW_AT_producer, DW_FORM_string,
        DW_AT_language, FORM_DATA2, 0, 0,
        0,
    };
    // clang-format on
    as_put_bytes(as, (Str){abbreviation, sizeof abbreviation});

    Value unit = begin_additions(as, STR(".debug_info"));
    as_put_number(as, (uint64_t)version << 32, 6);
    as_put_number(as, DW_UT_compile | 8 << 8, version >= 5 ? 2 : 0);
    as_put_field(as, (Fixup){.value = abbreviations, .size = 4});
    as_put_number(as, 8, version < 5);
    as_put_number(as, 1, 1);
    as_put_field(as, (Fixup){.value = lines, .size = 4});
    as_put_number(as, 0, 8);
    as_put_field(as, (Fixup){.value = ranges, .size = 4});
    put_string(as, mapped(as, as->first_path).data);
    put_string(as, current_folder(as).data);
    put_string(as, "Lathe");
    as_put_number(as, LANGUAGE_ASSEMBLY, 2);
    end_unit(as, unit);
    put_address_table(as, unit);
}

void as_write_line_table(Assembler *as) {
    // A unit needs a table, even one with no rows. A text with neither, or with a table of its own, gets none.
    if (!as->lines || (!as->sections_with_rows.count &&
                       (!has_contents(as, STR(".debug_info")) || has_contents(as, STR(".debug_line")))))
        return;
    if (!as->has_file_zero && as->first_path && dwarf_version(as) >= 5)
        dwarf_lines_set_file(as->lines, 0, current_folder(as), mapped(as, as->first_path));
    VEC_EACH(section, &as->sections_with_rows)
        VEC_EACH(stream, &(*section)->streams)
            VEC_EACH(row, &(*stream)->rows)
                dwarf_lines_add_row(as->lines, (*section)->id,
                                    spot_address((Spot){*stream, row->fragment, row->offset}), row->row);
    dwarf_lines_write(as->lines, dwarf_version(as));
}
