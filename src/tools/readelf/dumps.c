// readelf -x, -R and -p: the contents of sections, as bytes and as strings.
#include <stdlib.h>

#include "obj/elf_compressed.h"
#include "tools/readelf/readelf.h"

enum { BYTES_IN_ROW = 16 };

// ---- Which sections

static void mark_dump(Reading *reading, const Dump *dump, uint8_t *marks) {
    const ElfFile *file = &reading->file;
    char *end;
    unsigned long number = strtoul(dump->section, &end, 0);
    if (!*end && number < file->section_count) {
        marks[number] |= dump->kind;
    } else if (!*end) {
        readelf_check(reading, arena_format(&reading->arena, "has no section %s", dump->section));
    } else if (!elf_find_section(&reading->file, dump->section)) {
        subject_warn(&reading->arena, reading->subject,
                     arena_format(&reading->arena, "has no section '%s'", dump->section));
    } else {
        for (uint32_t i = 1; i < file->section_count; i++)
            marks[i] |= strcmp(elf_section_name(file, i), dump->section) == 0 ? dump->kind : 0;
    }
}

// The kinds of dump of each section.
static const uint8_t *mark_sections(Reading *reading) {
    const ElfFile *file = &reading->file;
    uint8_t *marks = ARENA_ARRAY(&reading->arena, uint8_t, file->section_count + (size_t)1);
    VEC_EACH(dump, &reading->request->dumps)
        mark_dump(reading, dump, marks);
    return marks;
}

static Str contents_of(Reading *reading, uint32_t index, DumpKind kind) {
    Str contents = elf_section_contents(&reading->file, index);
    ElfPacking packing;
    if (kind == DUMP_RELOCATED && readelf_relocation_table(reading, index))
        return readelf_relocated_section(reading, index);
    if (!reading->request->decompresses || !readelf_check(reading, elf_packing(&reading->file, index, &packing)) ||
        !packing.method)
        return contents;
    char *expanded = arena_alloc(&reading->arena, packing.size + 1);
    return readelf_check(reading, elf_expand(&packing, expanded)) ? (Str){expanded, packing.size} : contents;
}

// ---- Bytes

static bool is_printable(char byte) {
    return byte >= ' ' && byte <= '~';
}

typedef struct {
    Str bytes;
    uint64_t address;
} Block;

static void put_hex_rows(const void *context, size_t first, size_t end, Text *out, Arena scratch) {
    enum { HEX_COLUMNS = 2 * BYTES_IN_ROW + BYTES_IN_ROW / 4 };
    const Block *block = context;
    (void)scratch;
    for (size_t row = first; row < end; row++) {
        const char *bytes = block->bytes.data + row * BYTES_IN_ROW;
        size_t count = MIN(BYTES_IN_ROW, block->bytes.length - row * BYTES_IN_ROW);
        text_str(out, STR("  0x"));
        text_hex(out, block->address + row * BYTES_IN_ROW, 8, '0');
        char *hex = (char *)memset(text_room(out, HEX_COLUMNS + BYTES_IN_ROW + 2), ' ', HEX_COLUMNS + 1) + 1;
        char *plain = hex + HEX_COLUMNS;
        for (size_t i = 0; i < count; i++) {
            hex[2 * i + i / 4] = "0123456789abcdef"[(uint8_t)bytes[i] >> 4];
            hex[2 * i + i / 4 + 1] = "0123456789abcdef"[bytes[i] & 15];
            plain[i] = is_printable(bytes[i]) ? bytes[i] : '.';
        }
        plain[count] = '\n';
        out->at = plain + count + 1;
    }
}

void readelf_put_hex_dump(Reading *reading, Str bytes, uint64_t address) {
    readelf_put_rows(reading, (bytes.length + BYTES_IN_ROW - 1) / BYTES_IN_ROW, put_hex_rows, &(Block){bytes, address});
    text_char(reading->out, '\n');
}

// ---- Strings

// A string starts at a printable character, and ends after a newline or at a NUL, which stays in `rest`.
static Str take_line(Str *rest) {
    size_t start = 0;
    while (start < rest->length && !is_printable(rest->data[start]))
        start++;
    readelf_take(rest, start);
    size_t length = printable_ascii_length(*rest);
    while (length < rest->length && rest->data[length] && rest->data[length++] != '\n') {
    }
    return readelf_take(rest, length);
}

// GNU's adds 64 to every control character, and so to DEL too.
static void put_line(Text *out, Str line) {
    text_str(out, readelf_take(&line, printable_ascii_length(line)));
    char *at = text_room(out, 2 * line.length);
    for (size_t i = 0; i < line.length; i++) {
        if (is_control(line.data[i]))
            *at++ = '^';
        *at++ = (char)(line.data[i] + (is_control(line.data[i]) ? 64 : 0));
    }
    out->at = at;
}

static void put_strings(Text *out, Str contents) {
    bool has_any = false, continues = false;
    for (Str rest = contents, line; (line = take_line(&rest)).length; has_any = true) {
        if (continues) {
            text_str(out, STR("            "));
        } else {
            text_str(out, STR("  ["));
            text_hex(out, (uint64_t)(line.data - contents.data), 6, ' ');
            text_str(out, STR("]  "));
        }
        bool has_newline = line.data[line.length - 1] == '\n';
        put_line(out, (Str){line.data, line.length - has_newline});
        text_str(out, has_newline ? STR("\\n\n") : STR("\n"));
        continues = has_newline && rest.length && *rest.data;
    }
    text_put(out, has_any ? "\n" : "  No strings found in this section.\n");
}

// ---- The views

static void show_dump(Reading *reading, uint32_t index, DumpKind kind) {
    Text *out = reading->out;
    bool is_empty = !elf_section_contents(&reading->file, index).length;
    text_put(out, is_empty               ? "Section '"
                  : kind == DUMP_STRINGS ? "\nString dump of section '"
                                         : "\nHex dump of section '");
    readelf_put_section_name(reading, index);
    text_put(out, is_empty ? "' has no data to dump.\n" : "':\n");
    if (is_empty)
        return;
    if (kind != DUMP_RELOCATED && readelf_relocation_table(reading, index))
        text_format(out, "%s: This section has relocations against it, but these have NOT been applied to this dump.\n",
                    kind == DUMP_STRINGS ? "  Note" : " NOTE");
    if (kind == DUMP_STRINGS)
        put_strings(out, contents_of(reading, index, kind));
    else
        readelf_put_hex_dump(reading, contents_of(reading, index, kind), reading->file.sections[index].sh_addr);
}

void readelf_show_dumps(Reading *reading) {
    const uint8_t *marks = mark_sections(reading);
    for (uint32_t i = 0; i < reading->file.section_count; i++)
        for (DumpKind kind = DUMP_HEX; kind <= DUMP_STRINGS; kind <<= 1)
            if (marks[i] & kind)
                show_dump(reading, i, kind);
}

static void add_strings(Reading *reading, Str contents) {
    Json *json = &reading->json;
    json_open(json, "strings", '[');
    for (Str rest = contents; rest.length;) {
        Str string = str_take_until(&rest, '\0');
        if (!string.length)
            continue;
        json_open(json, NULL, '{');
        json_unsigned(json, "offset", (uint64_t)(string.data - contents.data));
        readelf_json_text(reading, "text", string);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void readelf_dumps_json(Reading *reading) {
    Json *json = &reading->json;
    const uint8_t *marks = mark_sections(reading);
    json_open(json, "dumps", '[');
    for (uint32_t i = 0; i < reading->file.section_count; i++) {
        if (!marks[i])
            continue;
        json_open(json, NULL, '{');
        json_unsigned(json, "section", i);
        json_string(json, "name", elf_section_name(&reading->file, i));
        if (marks[i] & DUMP_HEX)
            readelf_json_bytes(reading, "data", contents_of(reading, i, DUMP_HEX));
        if (marks[i] & DUMP_RELOCATED)
            readelf_json_bytes(reading, "relocated_data", contents_of(reading, i, DUMP_RELOCATED));
        if (marks[i] & DUMP_STRINGS)
            add_strings(reading, contents_of(reading, i, DUMP_STRINGS));
        json_close(json, '}');
    }
    json_close(json, ']');
}
