// The sections that are plain tables: of addresses, strings, names, macros and links.
#include "obj/dwarf_read_lines.h"
#include "obj/dwarf_read_links.h"
#include "tools/dwarf/dumper.h"

// ---- Addresses

void dump_address_ranges(Dumper *dumper) {
    Text *out = dumper->out;
    dump_heading(dumper, false);
    for (DwarfCursor section = dump_cursor(dumper, 0); dwarf_left(&section);) {
        const char *start = section.at;
        DwarfAddressTable table;
        if (!dwarf_take_address_table(&section, &table)) {
            dump_damage(dumper, dumper->arena, start);
            break;
        }
        unsigned size = table.pairs.address_size;
        text_format(
            out,
            "  Length:                   %lu\n  Version:                  %d\n  Offset into .debug_info:  %#lx\n"
            "  Pointer Size:             %u\n  Segment Size:             %d\n\n    %-*s Length\n",
            table.length, table.version, table.unit, size, table.segment_size, size > 4 ? 18 : 10, "Address");
        while (dwarf_left(&table.pairs) >= 2 * size) {
            PUT(out, "    ");
            print_word(out, dwarf_take_address(&table.pairs), size);
            print_word(out, dwarf_take_address(&table.pairs), size);
            out->at[-1] = '\n';
        }
    }
    text_char(out, '\n');
}

// Before version 5 the tables have no headers, so each ends where the next starts.
void dump_addresses(Dumper *dumper) {
    Text *out = dumper->out;
    const Units *units = dump_units(dumper);
    VEC(Keyed) bases = {0};
    for (uint32_t i = 0; i < units->list.count; i++) {
        DwarfUnit unit = units->list.items[i];
        DwarfEntry root;
        if (dwarf_take_root(&unit, &root) && dwarf_fact(&root, FACT_ADDR_BASE))
            VEC_PUSH(dumper->arena, &bases, (Keyed){unit.addr_base, i});
    }
    sort_keyed(bases.items, bases.count, *dumper->arena);
    dump_heading(dumper, false);
    VEC_EACH(base, &bases) {
        const DwarfUnit *unit = &units->list.items[base->value];
        uint64_t end = base < &VEC_LAST(&bases) ? base[1].key : dumper->contents.length;
        if (unit->version >= 5) {
            DwarfCursor rest = dump_cursor(dumper, base->key - 2 * unit->entries.offset_size);
            end = dump_offset(dumper, dwarf_take_table(&rest).end);
        }
        text_format(out, "  For compilation unit at offset %#lx:\n\tIndex\tAddress\n", unit->offset);
        unsigned size = unit->entries.address_size;
        end = MIN(end, dumper->contents.length);
        for (uint64_t i = 0; base->key < end && i < (end - base->key) / size; i++) {
            text_char(out, '\t');
            text_unsigned(out, i, 0);
            PUT(out, ":\t");
            print_word(out, dwarf_indexed_address(unit, i), size);
            out->at[-1] = '\n';
        }
    }
    text_char(out, '\n');
}

// ---- Strings

void dump_strings(Dumper *dumper) {
    enum { ROW = 16, GROUP = 4, HEX_WIDTH = 2 * ROW + ROW / GROUP };
    Text *out = dumper->out;
    dump_heading(dumper, false);
    for (size_t offset = 0; offset < dumper->contents.length; offset += ROW) {
        PUT(out, "  0x");
        print_word(out, offset, offset >> 32 ? 8 : 4);
        size_t count = MIN(dumper->contents.length - offset, ROW);
        char *hex = memset(text_room(out, HEX_WIDTH + ROW + 1), ' ', HEX_WIDTH), *letters = hex + HEX_WIDTH;
        for (size_t i = 0; i < count; i++) {
            uint8_t byte = (uint8_t)dumper->contents.data[offset + i];
            hex[2 * i + i / GROUP] = "0123456789abcdef"[byte >> 4];
            hex[2 * i + i / GROUP + 1] = "0123456789abcdef"[byte & 15];
            letters[i] = (char)(byte >= ' ' && byte < 0x80 ? byte : '.');
        }
        letters[count] = '\n';
        out->at = letters + count + 1;
    }
    text_char(out, '\n');
}

static void print_string_at(const Dumper *dumper, uint64_t offset) {
    Str text = dwarf_string_at(&dumper->file, DEBUG_STR, offset);
    text_str(dumper->out, text.data ? text : STR("<offset is too big>"));
}

void dump_string_offsets(Dumper *dumper) {
    Text *out = dumper->out;
    dwarf_load(&dumper->file, NULL, DEBUG_BIT(STR));
    dump_heading(dumper, false);
    for (DwarfCursor section = dump_cursor(dumper, 0); dwarf_left(&section);) {
        const char *start = section.at;
        DwarfCursor table = dwarf_take_table(&section);
        uint64_t length = dwarf_left(&table), version = dwarf_take(&table, 2);
        dwarf_take_bytes(&table, 2);
        if (!length && start == dumper->contents.data) { // split DWARF 4 has no header, and its first offset is 0
            table = dump_cursor(dumper, 0);
            section.at = section.end;
            text_format(out, "    Length: %#zx\n", dumper->contents.length);
        } else if (table.has_failed) {
            dump_damage(dumper, dumper->arena, start);
            return;
        } else {
            text_format(out, "    Length: %#lx\n    Version: %#lx\n", length, version);
        }
        PUT(out, "       Index   Offset [String]\n");
        for (uint64_t i = 0; dwarf_left(&table) >= table.offset_size; i++) {
            uint64_t offset = dwarf_take_offset(&table);
            text_unsigned(out, i, 12);
            text_char(out, ' ');
            print_word(out, offset, table.offset_size);
            text_char(out, ' ');
            print_string_at(dumper, offset);
            text_char(out, '\n');
        }
    }
}

// ---- Names

static const char name_kinds[][9] = {"no info", "type",    "variable", "function",
                                     "other",   "unused5", "unused6",  "unused7"};

static void print_names(const Dumper *dumper, const void *has_kinds, DwarfCursor run, Text *out, Arena scratch) {
    bool is_gnu = *(const bool *)has_kinds;
    while (dwarf_left(&run)) {
        const char *start = run.at;
        DwarfNameTable table;
        if (dwarf_take_name_table(&run, &table))
            text_format(out,
                        "  Length:                              %lu\n  Version:                             %d\n"
                        "  Offset into .debug_info section:     %#lx\n  Size of area in .debug_info section: %lu\n\n%s",
                        table.length, table.version, table.unit, table.unit_size,
                        is_gnu ? "    Offset  Kind          Name\n" : "    Offset\tName\n");
        for (DwarfName name; dwarf_take_name(&table, is_gnu, &name);) {
            PUT(out, "    ");
            text_hex(out, name.entry, 0, '0');
            text_repeat(out, ' ', 6 - (67 - __builtin_clzll(name.entry)) / 4);
            text_put(out, !is_gnu ? "\t" : name.kind & 0x80 ? "  s," : "  g,");
            if (is_gnu)
                text_left(out, name_kinds[name.kind >> 4 & 7], 12);
            text_str(out, name.text);
            text_char(out, '\n');
        }
        if (table.names.has_failed) {
            dump_damage(dumper, &scratch, start);
            return;
        }
    }
}

void dump_public_names(Dumper *dumper) {
    dump_heading(dumper, false);
    dump_in_runs(dumper, print_names, &(bool){str_starts_with(dwarf_section_stem(dumper->name), STR("gnu_"))});
    text_char(dumper->out, '\n');
}

static void print_index_symbol(const Dumper *dumper, DwarfCursor pool, uint64_t name, uint64_t uses,
                               uint64_t unit_count) {
    Text *out = dumper->out;
    DwarfCursor list = pool;
    dwarf_take_bytes(&pool, name);
    dwarf_take_bytes(&list, uses);
    text_str(out, dwarf_take_string(&pool));
    uint64_t count = dwarf_take(&list, 4);
    text_put(out, count == 1 ? ":" : ":\n");
    for (list = dwarf_take_part(&list, 4 * count); dwarf_left(&list);) {
        uint64_t use = dwarf_take(&list, 4), unit = use & 0xffffff;
        text_put(out, count == 1 ? " " : "\t");
        text_put(out, unit < unit_count ? "" : "T");
        text_unsigned(out, unit < unit_count ? unit : unit - unit_count, 0);
        text_put(out, use >> 31 ? " [static, " : " [global, ");
        text_put(out, name_kinds[use >> 28 & 7]);
        PUT(out, "]\n");
    }
}

// The gdb manual describes it, under "Index Section Format".
void dump_gdb_index(Dumper *dumper) {
    enum { UNITS, TYPE_UNITS, ADDRESSES, SYMBOLS, POOL, AREAS };
    Text *out = dumper->out;
    DwarfCursor header = dwarf_cursor(dumper->contents), rest = header, areas[AREAS];
    uint64_t version = dwarf_take(&header, 4);
    dwarf_take_bytes(&rest, dwarf_take(&header, 4));
    for (int area = UNITS; area < POOL; area++)
        areas[area] = dwarf_take_part(&rest, dwarf_take(&header, 4) - dump_offset(dumper, rest.at));
    areas[POOL] = rest;
    if (version < 7 || version > 8 || rest.has_failed) {
        dump_damage(dumper, dumper->arena, dumper->contents.data);
        return;
    }
    dump_heading(dumper, false);
    text_format(out, "Version %lu\n\nCU table:\n", version);
    uint64_t unit_count = 0;
    while (dwarf_left(&areas[UNITS])) {
        uint64_t offset = dwarf_take(&areas[UNITS], 8);
        text_format(out, "[%3lu] %#lx - %#lx\n", unit_count++, offset, offset + dwarf_take(&areas[UNITS], 8) - 1);
    }
    PUT(out, "\nTU table:\n");
    for (uint64_t i = 0; dwarf_left(&areas[TYPE_UNITS]); i++) {
        uint64_t offset = dwarf_take(&areas[TYPE_UNITS], 8), type = dwarf_take(&areas[TYPE_UNITS], 8);
        text_format(out, "[%3lu] %#lx %#lx %016lx\n", i, offset, type, dwarf_take(&areas[TYPE_UNITS], 8));
    }
    PUT(out, "\nAddress table:\n");
    while (dwarf_left(&areas[ADDRESSES])) {
        print_word(out, dwarf_take(&areas[ADDRESSES], 8), 8);
        print_word(out, dwarf_take(&areas[ADDRESSES], 8), 8);
        text_unsigned(out, dwarf_take(&areas[ADDRESSES], 4), 0);
        text_char(out, '\n');
    }
    PUT(out, "\nSymbol table:\n");
    for (uint64_t i = 0; dwarf_left(&areas[SYMBOLS]); i++) {
        uint64_t name = dwarf_take(&areas[SYMBOLS], 4), uses = dwarf_take(&areas[SYMBOLS], 4);
        if (!name && !uses)
            continue;
        text_char(out, '[');
        text_unsigned(out, i, 3);
        PUT(out, "] ");
        print_index_symbol(dumper, areas[POOL], name, uses, unit_count);
    }
}

// ---- Macros

enum {
    MACRO_DEFINE = 1,
    MACRO_UNDEF,
    MACRO_START_FILE,
    MACRO_END_FILE,
    MACRO_DEFINE_STRP,
    MACRO_UNDEF_STRP,
    MACRO_IMPORT
};
enum { MACRO_DEFINE_SUP = 8, MACRO_UNDEF_SUP, MACRO_IMPORT_SUP, MACRO_DEFINE_STRX, MACRO_UNDEF_STRX };
enum { HAS_LONG_OFFSETS = 1, HAS_LINES = 2, HAS_OPERAND_TABLE = 4 };

// GNU's tools name the file only from a table of the older kind.
static void print_file_name(Text *out, const DwarfLineTable *lines, uint64_t number) {
    const DwarfPath *file = lines->version < 5 ? dwarf_path(lines, &lines->files, number) : NULL;
    const DwarfPath *folder = file ? dwarf_path(lines, &lines->folders, file->folder) : NULL;
    if (file)
        text_format(out, " filename: %s%s%s", folder ? folder->name.data : "", folder ? "/" : "", file->name.data);
}

// The first four instructions are the same in .debug_macinfo, for which `lines` is NULL.
static void print_macro(const Dumper *dumper, DwarfCursor *cursor, unsigned code, const DwarfLineTable *lines) {
    static const char names[][12] = {"",           "define", "undef",      "start_file", "end_file",   "define_strp",
                                     "undef_strp", "import", "define_sup", "undef_sup",  "import_sup", "define_strx",
                                     "undef_strx"};
    Text *out = dumper->out;
    if (code > (lines ? MACRO_UNDEF_STRX : MACRO_END_FILE)) {
        dwarf_fail(cursor);
        return;
    }
    text_put(out, lines ? " DW_MACRO_" : " DW_MACINFO_");
    text_put(out, names[code]);
    if (code == MACRO_IMPORT || code == MACRO_IMPORT_SUP) {
        PUT(out, " - offset : ");
        print_hex(out, dwarf_take_offset(cursor));
    } else if (code == MACRO_START_FILE) {
        uint64_t line = dwarf_take_uleb(cursor), file = dwarf_take_uleb(cursor);
        text_format(out, " - lineno: %lu filenum: %lu", line, file);
        if (lines)
            print_file_name(out, lines, file);
    } else if (code >= MACRO_DEFINE_STRX) {
        uint64_t line = dwarf_take_uleb(cursor);
        DwarfValue index = {DW_FORM_strx, dwarf_take_uleb(cursor), NULL};
        DwarfUnit unit = {.file = &dumper->file, .entries = *cursor, .str_offsets_base = 2 * cursor->offset_size};
        text_format(out, " (with offset %#lx) lineno : %lu macro : ", index.number, line);
        text_str(out, dwarf_string_of(&unit, &index));
    } else if (code != MACRO_END_FILE) {
        PUT(out, " - lineno : ");
        text_unsigned(out, dwarf_take_uleb(cursor), 0);
        text_put(out, code >= MACRO_DEFINE_SUP ? " macro offset : " : " macro : ");
        if (code >= MACRO_DEFINE_SUP)
            print_hex(out, dwarf_take_offset(cursor));
        else if (code >= MACRO_DEFINE_STRP)
            print_string_at(dumper, dwarf_take_offset(cursor));
        else
            text_str(out, dwarf_take_string(cursor));
    }
    text_char(out, '\n');
}

static void print_macro_table(const Dumper *dumper, DwarfCursor *cursor, Arena scratch) {
    uint64_t offset = dump_offset(dumper, cursor->at), version = dwarf_take(cursor, 2), flags = dwarf_take_byte(cursor);
    cursor->offset_size = flags & HAS_LONG_OFFSETS ? 8 : 4;
    if (version < 4 || version > 5 || flags & HAS_OPERAND_TABLE) {
        dwarf_fail(cursor);
        return;
    }
    text_format(dumper->out,
                "  Offset:                      %#lx\n  Version:                     %lu\n"
                "  Offset size:                 %d\n",
                offset, version, cursor->offset_size);
    DwarfLineTable lines = {0};
    if (flags & HAS_LINES) {
        offset = dwarf_take_offset(cursor);
        text_format(dumper->out, "  Offset into .debug_line:     %#lx\n", offset);
        DwarfCursor section = dwarf_cursor_in(&dumper->file, dumper->file.sections[DEBUG_LINE], offset);
        dwarf_take_line_table(&scratch, &(DwarfUnit){.file = &dumper->file, .entries = section}, &section, &lines);
    }
    text_char(dumper->out, '\n');
    for (unsigned code; (code = dwarf_take_byte(cursor));)
        print_macro(dumper, cursor, code, &lines);
    text_char(dumper->out, '\n');
}

void dump_macros(Dumper *dumper) {
    dwarf_load(&dumper->file, dumper->threads, DEBUG_BIT(STR) | DEBUG_BIT(STR_OFFSETS) | DEBUG_BIT(LINE));
    dump_heading(dumper, false);
    for (DwarfCursor cursor = dump_cursor(dumper, 0); dwarf_left(&cursor);) {
        const char *start = cursor.at;
        print_macro_table(dumper, &cursor, *dumper->arena);
        if (cursor.has_failed)
            dump_damage(dumper, dumper->arena, start);
    }
}

void dump_old_macros(Dumper *dumper) {
    dump_heading(dumper, false);
    for (DwarfCursor cursor = dump_cursor(dumper, 0); dwarf_left(&cursor);) {
        const char *start = cursor.at;
        unsigned code = dwarf_take_byte(&cursor);
        if (code)
            print_macro(dumper, &cursor, code, NULL);
        if (cursor.has_failed)
            dump_damage(dumper, dumper->arena, start);
    }
}

// ---- Links

void dump_link(Dumper *dumper) {
    Text *out = dumper->out;
    DebugLink link;
    if (!dwarf_read_link(&dumper->file.elf, dumper->index, &link)) {
        dump_damage(dumper, dumper->arena, dumper->contents.data);
        return;
    }
    bool is_standard = dwarf_section_stem(dumper->name).length;
    dump_heading(dumper, is_standard);
    if (is_standard) {
        DwarfCursor header = dump_cursor(dumper, 0);
        text_format(out, "  Version:      %lu\n", dwarf_take(&header, 2));
        text_format(out, "  Is Supp:      %d\n  Filename:     %s\n  Checksum Len: %zu\n", dwarf_take_byte(&header),
                    link.name, link.id.length);
        text_put(out, link.id.length ? "  Checksum:     " : "");
    } else if (link.id.data) {
        text_format(out, "  Separate debug info file: %s\n  Build-ID (%#zx bytes):\n", link.name, link.id.length);
    } else {
        text_format(out, "  Separate debug info file: %s\n  CRC value: %#x\n", link.name, link.checksum);
    }
    for (size_t i = 0; i < link.id.length; i++)
        text_format(out, is_standard ? "0x%x " : " %02x", (uint8_t)link.id.data[i]);
    text_put(out, link.id.length && !is_standard ? "\n\n" : is_standard && !link.id.length ? "" : "\n");
}
