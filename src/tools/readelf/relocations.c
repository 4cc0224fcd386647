// readelf -r: relocations, from the sections or through the dynamic section.
#include "tools/readelf/readelf.h"

typedef struct {
    const Reading *reading;
    uint32_t type;    // SHT_REL, SHT_RELA or SHT_RELR
    uint32_t section; // or 0, for a table that the dynamic section names
    const char *name;
    uint64_t address; // without a section
    Str contents;
    const SymbolTable *symbols;
    ElfRelocations entries; // but for SHT_RELR
} Table;

// ---- Reading

// r_info holds a symbol of 32 bits there, and then four bytes, of which the last three are types.
static bool has_three_types(const Reading *reading) {
    return reading->machine == EM_MIPS && !reading->is_32_bit;
}

ElfRelocations readelf_relocations(Reading *reading, Str contents, bool has_addends) {
    ElfRelocations entries;
    entries.items =
        elf_records(&reading->arena, &reading->file, has_addends ? ELF_RELA : ELF_REL, contents, &entries.count);
    if (has_three_types(reading) && !elf_is_big_endian(&reading->file) && entries.count) {
        Elf64_Rela *copy = arena_copy(&reading->arena, entries.items, entries.count * sizeof *copy);
        for (size_t i = 0; i < entries.count; i++)
            copy[i].r_info = copy[i].r_info << 32 | __builtin_bswap32((uint32_t)(copy[i].r_info >> 32));
        entries.items = copy;
    }
    return entries;
}

static uint32_t type_of(const Reading *reading, const ElfRelocation *entry) {
    return has_three_types(reading) ? entry->r_info & 0xff : ELF64_R_TYPE(entry->r_info);
}

// An even word of SHT_RELR is an address. The bits of an odd one stand for the words that follow the last.
typedef struct {
    const Reading *reading;
    Str words;
    uint64_t bits, at, next;
} PackedAddresses;

static bool next_address(PackedAddresses *packed, uint64_t *address) {
    size_t size = elf_record_size(&packed->reading->file, ELF_ADDRESS);
    while (!packed->bits) {
        if (packed->words.length < size)
            return false;
        uint64_t word = readelf_take_number(packed->reading, &packed->words, size);
        packed->at = word & 1 ? packed->next : word;
        packed->bits = word & 1 ? word >> 1 : 1;
        packed->next = packed->at + size * (word & 1 ? 8 * size - 1 : 1);
    }
    *address = packed->at + size * (unsigned)__builtin_ctzll(packed->bits);
    packed->bits &= packed->bits - 1;
    return true;
}

typedef void TableVisitor(Reading *reading, const Table *table);

static void visit_table(Reading *reading, Table table, TableVisitor *visit) {
    if (table.type != SHT_RELR)
        table.entries = readelf_relocations(reading, table.contents, table.type == SHT_RELA);
    visit(reading, &table);
}

static bool visit_sections(Reading *reading, TableVisitor *visit) {
    const ElfFile *file = &reading->file;
    bool has_any = false;
    for (uint32_t i = 1; i < file->section_count; i++) {
        uint32_t type = file->sections[i].sh_type;
        if ((type != SHT_REL && type != SHT_RELA && type != SHT_RELR) || !file->sections[i].sh_size)
            continue;
        has_any = true;
        visit_table(reading,
                    (Table){reading, type, i, elf_section_name(file, i), .contents = elf_section_contents(file, i),
                            .symbols = readelf_symbols(reading, file->sections[i].sh_link)},
                    visit);
    }
    return has_any;
}

// With no visitor, only tells whether there are any.
static bool visit_dynamic_tables(Reading *reading, TableVisitor *visit) {
    static const struct {
        char name[5];
        uint8_t type, address_tag, size_tag;
    } kinds[] = {{"REL", SHT_REL, DT_REL, DT_RELSZ},
                 {"RELA", SHT_RELA, DT_RELA, DT_RELASZ},
                 {"RELR", SHT_RELR, DT_RELR, DT_RELRSZ},
                 {"PLT", SHT_NULL, DT_JMPREL, DT_PLTRELSZ}};
    const SymbolTable *symbols = NULL;
    bool has_any = false;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        uint64_t address = readelf_dynamic_value(reading, kinds[i].address_tag);
        uint64_t size = readelf_dynamic_value(reading, kinds[i].size_tag);
        has_any |= size != 0;
        if (!size || !visit)
            continue;
        uint32_t type = kinds[i].type                                         ? kinds[i].type
                        : readelf_dynamic_value(reading, DT_PLTREL) == DT_REL ? SHT_REL
                                                                              : SHT_RELA;
        Str rest = readelf_bytes_at(reading, address), contents = readelf_take(&rest, size);
        symbols = symbols ? symbols : readelf_dynamic_symbols(reading);
        if (readelf_check(reading, contents.length ? NULL : "is corrupt: its dynamic relocations are not in the file"))
            visit_table(reading, (Table){reading, type, 0, kinds[i].name, address, contents, .symbols = symbols},
                        visit);
    }
    return has_any;
}

// ---- Text

enum { NAME_COLUMNS = 22 };

static const char *target_name(const Table *table, uint32_t index) {
    const ElfSymbol *symbol = &table->symbols->symbols.items[index];
    if (!symbol->st_name && ELF64_ST_TYPE(symbol->st_info) != STT_SECTION)
        return "<null>";
    if (!symbol->st_name && (symbol->st_shndx == SHN_ABS || symbol->st_shndx == SHN_COMMON))
        return symbol->st_shndx == SHN_ABS ? "ABS" : "COMMON";
    return readelf_symbol_name(table->reading, table->symbols, index);
}

static void put_target(const Table *table, uint32_t index, Text *out, Arena scratch) {
    const Reading *reading = table->reading;
    const ElfSymbol *symbol = &table->symbols->symbols.items[index];
    SymbolVersion version = readelf_symbol_version(table->symbols, index);
    const char *name = target_name(table, index);
    text_char(out, ' ');
    if (ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC) { // its value is that of a call
        int width = reading->is_32_bit ? 8 : 14;
        size_t used = readelf_put_name(reading, out, scratch, symbol->st_name ? name : "??", width);
        readelf_put_version(out, version);
        text_str(out, STR("() "));
        text_repeat(out, ' ', width - (ptrdiff_t)used);
    } else {
        text_hex(out, symbol->st_value, reading->address_digits, '0');
        text_str(out, reading->is_32_bit ? STR("   ") : STR(" "));
    }
    readelf_put_name(reading, out, scratch, name, NAME_COLUMNS);
    readelf_put_version(out, version);
}

static void put_addend(Text *out, int64_t addend, Str plus, Str minus) {
    text_str(out, addend < 0 ? minus : plus);
    text_hex(out, addend < 0 ? -(uint64_t)addend : (uint64_t)addend, 0, '0');
}

static void put_further_types(const ElfRelocation *entry, Text *out) {
    for (int i = 2; i <= 3; i++) {
        uint32_t type = entry->r_info >> 8 * (i - 1) & 0xff;
        const char *name = elf_relocation_name(EM_MIPS, type);
        if (name)
            text_format(out, "                    Type%d: %-17.17s\n", i, name);
        else
            text_format(out, "                    Type%d: unrecognized: %-7x\n", i, type);
    }
}

// Runs of one type are long, so its column is made once.
typedef struct {
    uint64_t type;
    size_t length;
    char text[48];
} TypeColumn;

static void fill_type_column(TypeColumn *column, const Reading *reading, uint32_t type, Arena scratch) {
    const char *known = elf_relocation_name(reading->machine, type);
    Str name = str_from(known ? known : arena_format(&scratch, "unrecognized: %-7x", type));
    column->type = type;
    column->length = !known ? name.length : reading->is_wide ? MAX(name.length, 22) : 17;
    assert(name.length <= sizeof column->text);
    memcpy(memset(column->text, ' ', sizeof column->text), name.data, name.length);
}

static void put_entries(const void *context, size_t first, size_t end, Text *out, Arena scratch) {
    const Table *table = context;
    const Reading *reading = table->reading;
    int digits = reading->is_32_bit ? 8 : reading->is_wide ? 16 : 12;
    TypeColumn column = {.type = UINT64_MAX};
    const char *problem = NULL;
    for (const ElfRelocation *entry = table->entries.items + first; entry < table->entries.items + end; entry++) {
        uint32_t symbol = ELF64_R_SYM(entry->r_info), type = type_of(reading, entry);
        text_hex(out, entry->r_offset, digits, '0');
        text_str(out, STR("  "));
        text_hex(out, reading->is_32_bit ? ELF32_R_INFO(symbol, type) : entry->r_info, digits, '0');
        text_char(out, ' ');
        if (type != column.type)
            fill_type_column(&column, reading, type, scratch);
        out->at = (char *)memcpy(text_room(out, sizeof column.text), column.text, sizeof column.text) + column.length;
        if (symbol && symbol < table->symbols->symbols.count) {
            put_target(table, symbol, out, scratch);
            if (table->type == SHT_RELA)
                put_addend(out, entry->r_addend, STR(" + "), STR(" - "));
        } else if (symbol) {
            text_format(out, " <no symbol %u>", symbol);
            problem = "is corrupt: a relocation names a symbol that does not exist";
        } else if (table->type == SHT_RELA) {
            text_str(out, reading->is_32_bit ? STR("            ") : STR("                    "));
            put_addend(out, entry->r_addend, STR(""), STR("-"));
        }
        text_char(out, '\n');
        if (has_three_types(reading))
            put_further_types(entry, out);
    }
    subject_check(&scratch, reading->subject, problem);
}

static void put_addresses(const Table *table) {
    Text *out = table->reading->out;
    uint64_t address, count = 0;
    for (PackedAddresses packed = {table->reading, .words = table->contents}; next_address(&packed, &address);)
        count++;
    text_format(out, "  %lu offset%s\n", count, count == 1 ? "" : "s");
    for (PackedAddresses packed = {table->reading, .words = table->contents}; next_address(&packed, &address);) {
        text_hex(out, address, table->reading->address_digits, '0');
        text_char(out, '\n');
    }
}

static void show_table(Reading *reading, const Table *table) {
    Text *out = reading->out;
    size_t word_count = table->contents.length / readelf_word_size(reading);
    if (table->section)
        readelf_put_table_title(reading, "Relocation section", table->section, true,
                                table->type == SHT_RELR ? word_count : table->entries.count);
    else
        text_format(out, "\n'%s' relocation section at offset %#lx contains %zu bytes:\n", table->name, table->address,
                    table->contents.length);
    if (table->type == SHT_RELR) {
        put_addresses(table);
        return;
    }
    if (reading->is_32_bit)
        text_put(out, reading->is_wide ? " Offset     Info    Type                Sym. Value  Symbol's Name"
                                       : " Offset     Info    Type            Sym.Value  Sym. Name");
    else
        text_put(out, reading->is_wide
                          ? "    Offset             Info             Type               Symbol's Value  Symbol's Name"
                          : "  Offset          Info           Type           Sym. Value    Sym. Name");
    text_put(out, table->type == SHT_RELA ? " + Addend\n" : "\n");
    readelf_put_rows(reading, table->entries.count, put_entries, table);
}

void readelf_show_relocations(Reading *reading) {
    if (reading->request->uses_dynamic) {
        if (!visit_dynamic_tables(reading, show_table))
            text_put(reading->out, "\nThere are no dynamic relocations in this file.\n");
    } else if (!visit_sections(reading, show_table)) {
        text_put(reading->out, visit_dynamic_tables(reading, NULL)
                                   ? "\nThere are no static relocations in this file.\n"
                                     "To see the dynamic relocations add --use-dynamic to the command line.\n"
                                   : "\nThere are no relocations in this file.\n");
    }
}

// ---- JSON

static void add_entry(Reading *reading, const Table *table, const ElfRelocation *entry) {
    Json *json = &reading->json;
    uint32_t symbol = ELF64_R_SYM(entry->r_info), type = type_of(reading, entry);
    json_open(json, NULL, '{');
    json_unsigned(json, "offset", entry->r_offset);
    readelf_json_name(reading, "type", elf_relocation_name(reading->machine, type), type);
    if (symbol)
        json_unsigned(json, "symbol_index", symbol);
    if (symbol && symbol < table->symbols->symbols.count) {
        readelf_json_symbol_name(reading, "symbol", readelf_symbol_name(reading, table->symbols, symbol));
        SymbolVersion version = readelf_symbol_version(table->symbols, symbol);
        if (version.name)
            json_string(json, "version", version.name);
    }
    if (table->type == SHT_RELA)
        json_signed(json, "addend", entry->r_addend);
    json_close(json, '}');
}

static void add_table(Reading *reading, const Table *table) {
    Json *json = &reading->json;
    json_open(json, NULL, '{');
    json_string(json, "name", table->name);
    json_string(json, "type", elf_section_type_name(reading->machine, table->type));
    json_open(json, "relocations", '[');
    for (size_t i = 0; i < table->entries.count; i++)
        add_entry(reading, table, &table->entries.items[i]);
    uint64_t address;
    for (PackedAddresses packed = {reading, .words = table->contents};
         table->type == SHT_RELR && next_address(&packed, &address);) {
        json_open(json, NULL, '{');
        json_unsigned(json, "offset", address);
        json_close(json, '}');
    }
    json_close(json, ']');
    json_close(json, '}');
}

void readelf_relocations_json(Reading *reading) {
    json_open(&reading->json, "relocation_tables", '[');
    (reading->request->uses_dynamic ? visit_dynamic_tables : visit_sections)(reading, add_table);
    json_close(&reading->json, ']');
}
