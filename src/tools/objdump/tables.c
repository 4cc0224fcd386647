// objdump -t, -T, -r, -R and -s. Long tables are printed in pieces, side by side.
#include "base/hex.h"
#include "tools/objdump/objdump.h"
#include "tools/objdump/source.h"

enum { ROWS_PER_PIECE = 2048 };

typedef struct Table Table;
struct Table {
    const Dump *dump;
    void (*put_row)(const Dump *dump, const Table *table, size_t row);
    size_t first, end;
    const ElfSymbols *symbols;
    const ShownSection *section;
    const ElfRelocation *relocations;
    SourceTracker *source;
    uint64_t start, stop; // offsets in the section
    unsigned digits;
};

static void put_piece(void *context, size_t piece, Text *out, Arena scratch) {
    const Table *table = context;
    Dump dump = {table->dump->request, table->dump->view, out, NULL, scratch};
    size_t first = table->first + piece * ROWS_PER_PIECE;
    for (size_t row = first; row < MIN(first + ROWS_PER_PIECE, table->end); row++)
        table->put_row(&dump, table, row);
}

static void put_table(Table *table) {
    const Dump *dump = table->dump;
    size_t pieces = (table->end - table->first + ROWS_PER_PIECE - 1) / ROWS_PER_PIECE;
    if (pieces > 2 && dump->threads && !table->source)
        text_in_parallel(dump->out, dump->threads, pieces, put_piece, table);
    else
        for (size_t piece = 0; piece < pieces; piece++)
            put_piece(table, piece, dump->out, dump->arena);
}

// ---- Symbols

void put_versioned_name(Text *out, const char *name, const ShownSymbol *symbol) {
    text_escaped(out, str_from(name));
    if (symbol->version && symbol->version[0] && ELF64_ST_TYPE(symbol->entry->st_info) != STT_SECTION) {
        text_put(out, symbol->is_version_hidden || symbol->section == IN_UNDEFINED ? "@" : "@@");
        text_escaped(out, str_from(symbol->version));
    }
}

static void put_symbol_flags(Text *out, const ShownSymbol *symbol, bool is_dynamic) {
    unsigned binding = ELF64_ST_BIND(symbol->entry->st_info), type = ELF64_ST_TYPE(symbol->entry->st_info);
    bool is_defined = symbol->section >= IN_ABSOLUTE;
    char flags[] = "         ";
    flags[1] = binding == STB_LOCAL                  ? 'l'
               : binding == STB_GLOBAL && is_defined ? 'g'
               : binding == STB_GNU_UNIQUE           ? 'u'
                                                     : ' ';
    flags[2] = binding == STB_WEAK ? 'w' : ' ';
    flags[5] = type == STT_GNU_IFUNC ? 'i' : ' ';
    flags[6] = type == STT_SECTION || type == STT_FILE ? 'd' : is_dynamic ? 'D' : ' ';
    flags[7] = type == STT_FUNC ? 'F' : type == STT_FILE ? 'f' : type == STT_OBJECT || type == STT_COMMON ? 'O' : ' ';
    text_str(out, (Str){flags, sizeof flags - 1});
}

static void put_symbol_row(const Dump *dump, const Table *table, size_t index) {
    static const char visibilities[][16] = {" ", " .internal ", " .hidden ", " .protected "};
    const View *view = dump->view;
    Text *out = dump->out;
    ShownSymbol symbol = view_symbol(view, table->symbols, (uint32_t)index);
    const char *section = view_section_name(view, symbol.section);
    bool is_picked = !dump->request->sections.count;
    VEC_EACH(name, &dump->request->sections)
        is_picked |= strcmp(*name, section) == 0;
    if (!is_picked)
        return;
    put_address(dump, symbol.value);
    put_symbol_flags(out, &symbol, table->symbols == &view->dynamic_symbols);
    text_put(out, section);
    text_char(out, '\t');
    put_address(dump, symbol.section <= IN_COMMON ? symbol.entry->st_value : symbol.entry->st_size);
    if (symbol.version) {
        text_put(out, symbol.is_version_hidden ? " (" : "  ");
        text_put(out, symbol.version);
        text_repeat(out, ')', symbol.is_version_hidden);
        text_repeat(out, ' ', 11 - symbol.is_version_hidden - (ptrdiff_t)strlen(symbol.version));
    }
    if (symbol.entry->st_other < COUNT_OF(visibilities))
        text_put(out, visibilities[symbol.entry->st_other]);
    else
        text_format(out, " 0x%02x ", symbol.entry->st_other);
    Arena scratch = dump->arena;
    text_put(out, written_name(dump->request, &scratch, symbol.name));
    text_char(out, '\n');
}

void dump_symbols(const Dump *dump, const ElfSymbols *table) {
    text_put(dump->out, table == &dump->view->symbols ? "SYMBOL TABLE:\n" : "DYNAMIC SYMBOL TABLE:\n");
    if (table->count > 1)
        put_table(&(Table){dump, put_symbol_row, 1, table->count, .symbols = table});
    else
        text_put(dump->out, "no symbols\n");
    text_put(dump->out, "\n\n");
}

// ---- Relocations

void put_offset(Text *out, int64_t offset, int digits) {
    if (offset) {
        text_put(out, offset < 0 ? "-0x" : "+0x");
        text_hex(out, offset < 0 ? -(uint64_t)offset : (uint64_t)offset, digits, '0');
    }
}

static void put_relocation_row(const Dump *dump, const Table *table, size_t index) {
    const View *view = dump->view;
    const ElfRelocation *relocation = &table->relocations[index];
    uint64_t place = relocation->r_offset - (table->section && view->is_linked ? table->section->address : 0);
    if (place < dump->request->start || place > dump->request->stop)
        return;
    if (table->source)
        source_put_position(table->source, table->section, place);
    put_address(dump, place);
    text_char(dump->out, ' ');
    text_left(dump->out, view_relocation_name(view, relocation), 16);
    text_put(dump->out, "  ");
    ShownSymbol symbol = view_symbol(view, table->symbols, ELF64_R_SYM(relocation->r_info));
    Arena scratch = dump->arena;
    put_versioned_name(dump->out, written_name(dump->request, &scratch, symbol.name), &symbol);
    put_offset(dump->out, relocation->r_addend, view->address_digits);
    text_char(dump->out, '\n');
}

static void put_relocation_heading(const Dump *dump, bool is_empty) {
    if (is_empty)
        text_put(dump->out, " (none)\n\n");
    else
        text_format(dump->out, "\n%-*s TYPE              VALUE\n", dump->view->address_digits, "OFFSET");
}

void dump_relocations(const Dump *dump) {
    const View *view = dump->view;
    Dump own = *dump;
    SourceTracker *source = dump->request->lines ? source_open(&own) : NULL;
    VEC_EACH(section, &view->sections) {
        if (!section->relocations || !section->is_picked)
            continue;
        ElfRelocations relocations = view_relocations(&own.arena, view, section->relocations);
        text_put(dump->out, "RELOCATION RECORDS FOR [");
        text_escaped(dump->out, str_from(section->name));
        text_put(dump->out, "]:");
        put_relocation_heading(dump, !relocations.count);
        put_table(&(Table){&own, put_relocation_row, 0, relocations.count, &view->symbols, section, relocations.items,
                           .source = source});
        text_put(dump->out, relocations.count ? "\n\n" : "");
    }
}

void dump_dynamic_relocations(const Dump *dump) {
    const View *view = dump->view;
    Dump own = *dump;
    bool is_empty = true;
    text_put(dump->out, "DYNAMIC RELOCATION RECORDS");
    for (uint32_t index = 1; index < view->file.section_count; index++) {
        ElfRelocations relocations =
            view_relocations(&own.arena, view, view_has_dynamic_relocations_in(view, index) ? index : 0);
        if (is_empty && relocations.count)
            put_relocation_heading(dump, is_empty = false);
        put_table(&(Table){&own, put_relocation_row, 0, relocations.count, &view->dynamic_symbols,
                           .relocations = relocations.items});
    }
    if (is_empty)
        put_relocation_heading(dump, true);
    else
        text_put(dump->out, "\n\n");
}

// ---- Contents

enum { WORD = 4, ROW = 4 * WORD };

// A space follows each byte that ends a word of the section.
static char *put_odd_row(char *at, const uint8_t *bytes, uint64_t offset, size_t count) {
    *at++ = ' ';
    for (size_t i = 0; i < ROW; i++) {
        at = i < count ? put_hex_digits(at, bytes[i], 2) : mempcpy(at, "  ", 2);
        *at = ' ';
        at += (offset + i + 1) % WORD == 0;
    }
    *at++ = ' ';
    for (size_t i = 0; i < ROW; i++)
        at[i] = i < count ? printable(bytes[i]) : ' ';
    return at + ROW;
}

static char *put_whole_row(char *restrict at, const uint8_t *restrict bytes) {
    for (unsigned i = 0; i < ROW; i += WORD) {
        uint32_t word;
        memcpy(&word, bytes + i, WORD);
        *at++ = ' ';
        at = put_hex_digits(at, __builtin_bswap32(word), 2 * WORD);
    }
    at = mempcpy(at, "  ", 2);
    for (unsigned i = 0; i < ROW; i++)
        at[i] = printable(bytes[i]);
    return at + ROW;
}

static void put_bytes_row(const Dump *dump, const Table *table, size_t row) {
    uint64_t offset = table->start + row * ROW, count = MIN(table->stop - offset, ROW);
    const uint8_t *bytes = (const uint8_t *)table->section->contents.data + offset;
    char *at = text_room(dump->out, 2 * HEX_ROOM + 4 * ROW);
    at = put_hex_digits(mempcpy(at, " ", 1), table->section->address + offset, table->digits);
    at = count == ROW && offset % WORD == 0 ? put_whole_row(at, bytes) : put_odd_row(at, bytes, offset, count);
    dump->out->at = mempcpy(at, "\n", 1);
}

void dump_contents(const Dump *dump) {
    VEC_EACH(section, &dump->view->sections) {
        Table table = {dump, put_bytes_row, .section = section};
        if (!section->is_picked || !(section->flags & SHOWN_AS(CONTENTS)) ||
            !clip_section(dump->request, section, &table.start, &table.stop))
            continue;
        text_put(dump->out, "Contents of section ");
        text_escaped(dump->out, str_from(section->name));
        text_char(dump->out, ':');
        if (dump->request->shows_offsets)
            text_format(dump->out, "  (Starting at file offset: 0x%lx)", section->offset + table.start);
        text_char(dump->out, '\n');
        table.digits = hex_digit_count((section->address + table.start) | (section->address + table.stop - 1) | 0xffff);
        table.end = (table.stop - table.start + ROW - 1) / ROW;
        put_table(&table);
    }
}
