// readelf -s and --dyn-syms: the symbol tables.
#include "tools/readelf/readelf.h"

// ---- The parts of a symbol

SymbolVersion readelf_symbol_version(const SymbolTable *table, uint32_t symbol) {
    if (!table->versions)
        return (SymbolVersion){0};
    uint16_t entry = elf_symbol_version_entry(table->versions, symbol);
    ElfVersion version = elf_version_of_entry(table->versions, entry);
    if (version.file)
        return (SymbolVersion){version.name, entry, .is_needed = true};
    // The symbol that stands for a version is not shown with it.
    if (table->symbols.items[symbol].st_shndx == SHN_UNDEF || version.name == elf_symbol_name(&table->symbols, symbol))
        return (SymbolVersion){0};
    return (SymbolVersion){version.name, entry, .is_default = !(entry & ELF_VERSION_HIDDEN)};
}

void readelf_put_version(Text *out, SymbolVersion version) {
    if (version.name) {
        text_str(out, version.is_default ? STR("@@") : STR("@"));
        text_put(out, version.name);
    }
}

const char *readelf_symbol_name(const Reading *reading, const SymbolTable *table, uint32_t symbol) {
    const ElfSymbol *item = &table->symbols.items[symbol];
    if (item->st_name || ELF64_ST_TYPE(item->st_info) != STT_SECTION)
        return item->st_name < table->symbols.names.length ? table->symbols.names.data + item->st_name : "<corrupt>";
    uint32_t section = elf_symbol_section(&table->symbols, symbol);
    return section < reading->file.section_count ? elf_section_name(&reading->file, section) : "";
}

const char *readelf_symbol_type(const Reading *reading, Arena *arena, const ElfSymbol *symbol) {
    enum { TYPE_RELC = 8, TYPE_SRELC };
    unsigned type = ELF64_ST_TYPE(symbol->st_info), abi = reading->file.header->e_ident[EI_OSABI];
    if (type == TYPE_RELC || type == TYPE_SRELC)
        return type == TYPE_RELC ? "RELC" : "SRELC";
    if (type == STT_GNU_IFUNC && (abi == ELFOSABI_GNU || abi == ELFOSABI_FREEBSD))
        return "IFUNC";
    return type == STT_ARM_TFUNC && reading->machine == EM_ARM ? "THUMB_FUNC" : elf_symbol_type_name(arena, type);
}

static const char *binding_of(const Reading *reading, Arena *arena, const ElfSymbol *symbol) {
    static const char names[][8] = {"LOCAL", "GLOBAL", "WEAK"};
    unsigned binding = ELF64_ST_BIND(symbol->st_info);
    if (binding < COUNT_OF(names))
        return names[binding];
    bool is_unique = binding == STB_GNU_UNIQUE && reading->file.header->e_ident[EI_OSABI] == ELFOSABI_GNU;
    return is_unique ? "UNIQUE" : elf_unnamed_symbol_kind(arena, binding);
}

static const char *visibility_of(const ElfSymbol *symbol) {
    static const char names[][10] = {"DEFAULT", "INTERNAL", "HIDDEN", "PROTECTED"};
    return names[ELF64_ST_VISIBILITY(symbol->st_other)];
}

// `other` is st_other without the visibility.
static const char *machine_bits(const Reading *reading, Arena *arena, unsigned other) {
    enum { VARIANT = 0x80, LAST_LOCAL_ENTRY = 6 };
    unsigned entry = other >> STO_PPC64_LOCAL_BIT;
    switch (reading->machine) {
    case EM_AARCH64:
        if (other & VARIANT)
            return other == VARIANT ? "VARIANT_PCS" : arena_format(arena, "VARIANT_PCS | %x", other ^ VARIANT);
        break;
    case EM_RISCV: return other == VARIANT ? "VARIANT_CC" : arena_format(arena, "%x", other & ~VARIANT);
    case EM_PPC64:
        if (!(other & ~STO_PPC64_LOCAL_MASK) && entry <= LAST_LOCAL_ENTRY)
            return arena_format(arena, "<localentry>: %u", entry == 1 ? 1 : 1u << entry);
        break;
    case EM_MIPS:
        switch (other) {
        case 0x04: return "OPTIONAL";
        case 0x08: return "MIPS PLT";
        case 0x20: return "MIPS PIC";
        case 0x80: return "MICROMIPS";
        case 0xa0: return "MICROMIPS, MIPS PIC";
        case 0xf0: return "MIPS16";
        default: break;
        }
        break;
    default: break;
    }
    return arena_format(arena, "<other>: %x", other);
}

// NULL for a symbol that is in a section, or has an index with no name.
static const char *special_section(const Reading *reading, const ElfSymbol *symbol) {
    enum { X86_64_LARGE_COMMON = 0xff02 };
    switch (symbol->st_shndx) {
    case SHN_UNDEF: return "UND";
    case SHN_ABS: return "ABS";
    case SHN_COMMON: return "COM";
    case X86_64_LARGE_COMMON: return reading->machine == EM_X86_64 ? "LARGE_COM" : NULL;
    case SHN_MIPS_SCOMMON: return reading->machine == EM_MIPS ? "SCOM" : NULL;
    case SHN_MIPS_SUNDEFINED: return reading->machine == EM_MIPS ? "SUND" : NULL;
    default: return NULL;
    }
}

void readelf_put_symbol_section(const Reading *reading, Text *out, const SymbolTable *table, uint32_t symbol,
                                int width) {
    const char *special = special_section(reading, &table->symbols.items[symbol]);
    uint32_t section = elf_symbol_section(&table->symbols, symbol), index = table->symbols.items[symbol].st_shndx;
    if (special)
        text_right(out, special, width);
    else if (!section)
        text_format(out, "%s[0x%04x]", index <= SHN_HIPROC ? "PRC" : index <= SHN_HIOS ? "OS " : "RSV", index);
    else if (reading->file.section_count && section >= reading->file.section_count)
        text_format(out, "bad section index[%3u]", section);
    else
        text_unsigned(out, section, width);
}

// ---- Text

typedef struct {
    const Reading *reading;
    const SymbolTable *table;
} Listing;

static void put_size(Text *out, uint64_t size, unsigned base) {
    bool is_hex = base == 16 || (!base && size > 99999);
    if (is_hex)
        text_str(out, STR("0x"));
    text_number(out, size, is_hex ? 16 : base ? base : 10, 5, is_hex ? '0' : ' ');
}

// The version takes its columns from those of the name.
static void put_versioned_name(const Listing *listing, uint32_t index, Text *out, Arena scratch) {
    SymbolVersion version = readelf_symbol_version(listing->table, index);
    int width = 21;
    if (version.name && !listing->reading->is_wide) {
        width -= 1 + version.is_default + (int)strnlen(version.name, UINT16_MAX);
        for (unsigned rest = version.is_needed ? version.number : 0; rest; rest /= 10)
            width--;
        width -= version.is_needed ? (int)strlen(" ()") : 0;
    }
    readelf_put_name(listing->reading, out, scratch, readelf_symbol_name(listing->reading, listing->table, index),
                     width);
    readelf_put_version(out, version);
    if (version.is_needed) {
        text_str(out, STR(" ("));
        text_unsigned(out, version.number, 0);
        text_char(out, ')');
    }
}

static void put_symbol(const Listing *listing, uint32_t index, Text *out, Arena scratch) {
    const Reading *reading = listing->reading;
    const ElfSymbol *symbol = &listing->table->symbols.items[index];
    text_unsigned(out, index, 6);
    text_str(out, STR(": "));
    text_hex(out, symbol->st_value, reading->address_digits, '0');
    text_char(out, ' ');
    put_size(out, symbol->st_size, reading->request->size_base);
    text_char(out, ' ');
    text_left(out, readelf_symbol_type(reading, &scratch, symbol), 7);
    text_char(out, ' ');
    text_left(out, binding_of(reading, &scratch, symbol), 6);
    text_char(out, ' ');
    text_put(out, visibility_of(symbol));
    if (ELF64_ST_VISIBILITY(symbol->st_other) == STV_HIDDEN)
        text_char(out, ' ');
    unsigned other = symbol->st_other ^ ELF64_ST_VISIBILITY(symbol->st_other);
    if (other)
        text_format(out, " [%s] ", machine_bits(reading, &scratch, other));
    text_char(out, ' ');
    readelf_put_symbol_section(reading, out, listing->table, index, 4);
    text_char(out, ' ');
    put_versioned_name(listing, index, out, scratch);
    text_char(out, '\n');
}

static void put_symbols(const void *context, size_t first, size_t end, Text *out, Arena scratch) {
    for (size_t i = first; i < end; i++)
        put_symbol(context, (uint32_t)i, out, scratch);
}

static void show_table(Reading *reading, const SymbolTable *table, bool is_of_image) {
    uint32_t count = table->symbols.count;
    if (is_of_image)
        text_format(reading->out, "\nSymbol table for image contains %u %s:\n", count,
                    count == 1 ? "entry" : "entries");
    else
        readelf_put_table_title(reading, "Symbol table", table->section, false, count);
    text_put(reading->out, reading->is_32_bit ? "   Num:    Value  Size Type    Bind   Vis      Ndx Name\n"
                                              : "   Num:    Value          Size Type    Bind   Vis      Ndx Name\n");
    readelf_put_rows(reading, count, put_symbols, &(Listing){reading, table});
}

// ---- JSON

static void add_symbol(Reading *reading, const SymbolTable *table, uint32_t index) {
    Json *json = &reading->json;
    Arena scratch = reading->arena;
    const ElfSymbol *symbol = &table->symbols.items[index];
    const char *name = readelf_symbol_name(reading, table, index), *special = special_section(reading, symbol);
    unsigned type = ELF64_ST_TYPE(symbol->st_info), binding = ELF64_ST_BIND(symbol->st_info);
    const char *type_name = type == STT_GNU_IFUNC ? "IFUNC" : readelf_symbol_type(reading, &scratch, symbol);
    const char *binding_name = binding == STB_GNU_UNIQUE ? "UNIQUE" : binding_of(reading, &scratch, symbol);
    uint32_t section = elf_symbol_section(&table->symbols, index);
    json_open(json, NULL, '{');
    readelf_json_symbol_name(reading, "name", name);
    json_unsigned(json, "value", symbol->st_value);
    json_unsigned(json, "size", symbol->st_size);
    readelf_json_name(reading, "type", *type_name == '<' ? NULL : type_name, type);
    readelf_json_name(reading, "binding", *binding_name == '<' ? NULL : binding_name, binding);
    json_string(json, "visibility", visibility_of(symbol));
    if (section)
        json_unsigned(json, "section", section);
    else
        readelf_json_name(reading, "section", special, symbol->st_shndx);
    SymbolVersion version = readelf_symbol_version(table, index);
    if (version.name) {
        json_string(json, "version", version.name);
        json_bool(json, "default_version", version.is_default);
    }
    json_close(json, '}');
}

static void add_table(Reading *reading, const SymbolTable *table, bool is_of_image) {
    Json *json = &reading->json;
    json_open(json, NULL, '{');
    json_string(json, "name", is_of_image ? NULL : elf_section_name(&reading->file, table->section));
    json_bool(json, "dynamic", table->versions != NULL);
    json_open(json, "symbols", '[');
    for (uint32_t i = 0; i < table->symbols.count; i++)
        add_symbol(reading, table, i);
    json_close(json, ']');
    json_close(json, '}');
}

// ---- Which tables

// False if the file has no place to look in.
static bool visit_tables(Reading *reading, void (*visit)(Reading *, const SymbolTable *, bool is_of_image)) {
    bool wants_all = reading->request->views & VIEW_SYMBOLS;
    if (wants_all && reading->request->uses_dynamic) {
        bool is_hashed = readelf_dynamic_value(reading, DT_HASH) || readelf_dynamic_value(reading, DT_GNU_HASH);
        const SymbolTable *table = is_hashed ? readelf_dynamic_symbols(reading) : NULL;
        if (table && table->symbols.count) {
            visit(reading, table, true);
            return true;
        }
        if (!(reading->request->views & VIEW_DYNAMIC_SYMBOLS))
            return false;
    }
    for (uint32_t i = 1; i < reading->file.section_count; i++) {
        uint32_t type = reading->file.sections[i].sh_type;
        if (type == SHT_DYNSYM || (type == SHT_SYMTAB && wants_all))
            visit(reading, readelf_symbols(reading, i), false);
    }
    return reading->file.section_count || !wants_all;
}

void readelf_show_symbols(Reading *reading) {
    if (!visit_tables(reading, show_table))
        text_put(reading->out, "\nDynamic symbol information is not available for displaying symbols.\n");
}

void readelf_symbols_json(Reading *reading) {
    json_open(&reading->json, "symbol_tables", '[');
    visit_tables(reading, add_table);
    json_close(&reading->json, ']');
}
