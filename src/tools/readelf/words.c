// The pieces of text that several views share.
#include "tools/readelf/readelf.h"

// ---- Names

static size_t put_at_most(Text *out, const char *name, size_t columns) {
    size_t length = printable_ascii_length((Str){name, strnlen(name, columns)});
    for (size_t used = length; name[length]; length++) {
        used += is_control(name[length]) ? 2 : 1;
        if (used > columns)
            break;
    }
    return text_escaped(out, (Str){name, length});
}

// As in GNU's readelf, it is the mangled name whose length decides whether the mark of a cut is shown.
size_t readelf_put_name(const Reading *reading, Text *out, Arena scratch, const char *name, int width) {
    if (!width)
        return 0;
    const Request *request = reading->request;
    const Str mark = STR("[...]");
    size_t columns = (size_t)(width < 0 ? -width : width), used;
    const char *shown = request->demangles ? demangle_name(&scratch, str_from(name), request->demangling) : NULL;
    shown = shown ? shown : name;
    if (request->is_wide) {
        used = text_escaped(out, str_from(shown));
    } else if (request->cuts_silently || strnlen(name, columns + 1) <= columns) {
        used = put_at_most(out, shown, columns);
    } else {
        used = put_at_most(out, shown, columns - MIN(columns, mark.length)) + mark.length;
        text_str(out, mark);
    }
    if (width < 0)
        text_repeat(out, ' ', (ptrdiff_t)columns - (ptrdiff_t)used);
    return used;
}

void readelf_put_section_name(const Reading *reading, uint32_t section) {
    enum { MOST_COLUMNS = 256 };
    if (section >= reading->file.section_count || !reading->file.section_names.length) {
        text_put(reading->out, section >= reading->file.section_count ? "<corrupt>" : "<no-strings>");
        return;
    }
    const char *name = elf_section_name(&reading->file, section);
    Str rest = {name, strnlen(name, MOST_COLUMNS)};
    while (rest.length) {
        text_str(reading->out, readelf_take(&rest, printable_ascii_length(rest)));
        Str odd = readelf_take(&rest, 1);
        if (odd.length && (uint8_t)*odd.data >= 0x80)
            text_format(reading->out, "<%02X>", (uint8_t)*odd.data);
        else if (odd.length)
            text_escaped(reading->out, odd);
    }
}

void readelf_put_table_title(const Reading *reading, const char *kind, uint32_t section, bool has_offset,
                             size_t count) {
    Text *out = reading->out;
    text_char(out, '\n');
    text_put(out, kind);
    text_put(out, " '");
    readelf_put_section_name(reading, section);
    text_char(out, '\'');
    if (has_offset) {
        text_put(out, " at offset 0x");
        text_hex(out, reading->file.sections[section].sh_offset, 0, '0');
    }
    text_put(out, " contains ");
    text_unsigned(out, count, 0);
    text_put(out, count == 1 ? " entry:\n" : " entries:\n");
}

void readelf_put_bytes(Text *out, Str bytes, const char *after_each) {
    Str after = str_from(after_each);
    for (size_t i = 0; i < bytes.length; i++) {
        text_hex(out, (uint8_t)bytes.data[i], 2, '0');
        text_str(out, after);
    }
}

// ---- Lists of words

Str readelf_word(const char *list, uint64_t index) {
    Str rest = str_from(list);
    for (; index && rest.length; index--)
        str_take_until(&rest, '|');
    return str_take_until(&rest, '|');
}

uint64_t readelf_put_flags(Text *out, uint64_t bits, const char *list, const char *before) {
    for (uint64_t rest = bits; rest; rest &= rest - 1) {
        Str word = readelf_word(list, (unsigned)__builtin_ctzll(rest));
        if (word.length) {
            text_put(out, before);
            text_str(out, word);
            bits ^= rest & -rest;
        }
    }
    return bits;
}

// ---- JSON

void readelf_json_text(Reading *reading, const char *key, Str text) {
    Arena scratch = reading->arena;
    json_string(&reading->json, key, arena_string(&scratch, text));
}

void readelf_json_symbol_name(Reading *reading, const char *key, const char *name) {
    Arena scratch = reading->arena;
    json_string(&reading->json, key, name);
    if (reading->request->demangles)
        json_string(&reading->json, "demangled", demangle_symbol(&scratch, name, reading->request->demangling));
}

void readelf_json_name(Reading *reading, const char *key, const char *name, uint64_t number) {
    Arena scratch = reading->arena;
    json_string(&reading->json, key, name ? name : arena_format(&scratch, "0x%lx", number));
}

void readelf_json_flags(Reading *reading, const char *key, uint64_t bits, const char *list) {
    json_open(&reading->json, key, '[');
    for (; bits; bits &= bits - 1) {
        Str word = readelf_word(list, (unsigned)__builtin_ctzll(bits));
        if (word.length)
            readelf_json_text(reading, NULL, word);
        else
            readelf_json_name(reading, NULL, NULL, bits & -bits);
    }
    json_close(&reading->json, ']');
}

void readelf_json_bytes(Reading *reading, const char *key, Str bytes) {
    Arena scratch = reading->arena;
    char *digits = arena_alloc(&scratch, 2 * bytes.length + 1);
    for (size_t i = 0; i < 2 * bytes.length; i++)
        digits[i] = "0123456789abcdef"[(uint8_t)bytes.data[i / 2] >> (i % 2 ? 0 : 4) & 15];
    digits[2 * bytes.length] = '\0';
    json_string(&reading->json, key, digits);
}

// ---- Long tables

enum { ROWS_IN_PIECE = 2048, FEWEST_SHARED_ROWS = 4 * ROWS_IN_PIECE };

typedef struct {
    RowPrinter *print;
    const void *table;
    size_t count;
} Rows;

static void put_piece(void *context, size_t index, Text *out, Arena scratch) {
    const Rows *rows = context;
    rows->print(rows->table, index * ROWS_IN_PIECE, MIN((index + 1) * ROWS_IN_PIECE, rows->count), out, scratch);
}

void readelf_put_rows(Reading *reading, size_t count, RowPrinter *print, const void *table) {
    if (count < FEWEST_SHARED_ROWS || !reading->threads)
        print(table, 0, count, reading->out, reading->arena);
    else
        text_in_parallel(reading->out, reading->threads, (count + ROWS_IN_PIECE - 1) / ROWS_IN_PIECE, put_piece,
                         &(Rows){print, table, count});
}
