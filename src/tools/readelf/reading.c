// Finds the tables of a file: through its sections where it has them, and else through its segments.
#include "obj/dwarf_read_file.h"
#include "tools/readelf/readelf.h"

bool readelf_check(Reading *reading, const char *problem) {
    return subject_check(&reading->arena, reading->subject, problem);
}

uint32_t readelf_value_at(const KeyedList *list, uint64_t key) {
    size_t count = count_keyed_up_to(list->items, list->count, key);
    return count && list->items[count - 1].key == key ? (uint32_t)list->items[count - 1].value : 0;
}

// ---- Bytes

Str readelf_take(Str *bytes, uint64_t size) {
    size_t taken = MIN(size, bytes->length);
    Str head = {bytes->data, taken == size ? taken : 0};
    *bytes = (Str){bytes->data + taken, bytes->length - taken};
    return head;
}

uint64_t readelf_take_number(const Reading *reading, Str *bytes, size_t size) {
    Str head = readelf_take(bytes, size);
    return elf_number(&reading->file, head.data, head.length);
}

uint64_t readelf_take_uleb128(Str *bytes) {
    DwarfCursor cursor = dwarf_cursor(*bytes);
    uint64_t value = dwarf_take_uleb(&cursor);
    *bytes = (Str){cursor.at, dwarf_left(&cursor)};
    return value;
}

// ---- Sections and segments

uint32_t readelf_relocation_table(Reading *reading, uint32_t section) {
    const ElfFile *file = &reading->file;
    if (!reading->relocation_tables) {
        uint32_t *tables = ARENA_ARRAY(&reading->arena, uint32_t, file->section_count);
        for (uint32_t i = 1; i < file->section_count; i++) {
            const ElfSection *table = &file->sections[i];
            if ((table->sh_type == SHT_REL || table->sh_type == SHT_RELA) && table->sh_size &&
                table->sh_info < file->section_count)
                tables[table->sh_info] = i;
        }
        reading->relocation_tables = tables;
    }
    return reading->relocation_tables[section];
}

Str readelf_relocated_section(Reading *reading, uint32_t section) {
    Str plain = elf_section_contents(&reading->file, section);
    if (reading->file.header->e_type != ET_REL || !readelf_relocation_table(reading, section))
        return plain;
    DwarfFile file = {.elf = reading->file, .arena = &reading->arena};
    Str relocated = dwarf_load_section(&file, section);
    return readelf_check(reading, file.problem) ? relocated : plain;
}

static const ElfSegment *last_segment_of_type(const Reading *reading, uint32_t type) {
    for (size_t i = reading->segments.count; i--;)
        if (reading->segments.items[i].p_type == type)
            return &reading->segments.items[i];
    return NULL;
}

Str readelf_segment_contents(const Reading *reading, const ElfSegment *segment) {
    Str image = reading->file.image;
    readelf_take(&image, segment->p_offset);
    return readelf_take(&image, segment->p_filesz);
}

Str readelf_bytes_at(const Reading *reading, uint64_t address) {
    for (size_t i = 0; address && i < reading->segments.count; i++) {
        const ElfSegment *segment = &reading->segments.items[i];
        if (segment->p_type == PT_LOAD && address - segment->p_vaddr < segment->p_filesz) {
            Str bytes = readelf_segment_contents(reading, segment);
            readelf_take(&bytes, address - segment->p_vaddr);
            return bytes;
        }
    }
    return (Str){reading->file.image.data, 0};
}

const char *readelf_interpreter(Reading *reading) {
    const ElfSegment *segment = last_segment_of_type(reading, PT_INTERP);
    Str path = segment ? readelf_segment_contents(reading, segment) : STR("");
    return path.length ? arena_string(&reading->arena, path) : NULL;
}

// ---- The dynamic section

uint64_t readelf_dynamic_value(const Reading *reading, int64_t tag) {
    for (size_t i = reading->dynamic.count; i--;)
        if (reading->dynamic.entries[i].d_tag == tag)
            return reading->dynamic.entries[i].d_un.d_val;
    return 0;
}

static Str table_of_tag(const Reading *reading, int64_t tag) {
    return readelf_bytes_at(reading, readelf_dynamic_value(reading, tag));
}

static Str dynamic_strings(const Reading *reading) {
    Str strings = table_of_tag(reading, DT_STRTAB);
    strings.length = MIN(strings.length, readelf_dynamic_value(reading, DT_STRSZ));
    while (strings.length && strings.data[strings.length - 1])
        strings.length--;
    return strings;
}

// The section has the last word: in a separate debug file, it alone says that the contents are gone.
static void open_dynamic(Reading *reading) {
    const ElfSegment *segment = last_segment_of_type(reading, PT_DYNAMIC);
    if (!segment)
        return;
    uint32_t section = elf_find_section(&reading->file, ".dynamic");
    Str contents = section ? elf_section_contents(&reading->file, section) : readelf_segment_contents(reading, segment);
    if (!section && contents.length != segment->p_filesz)
        readelf_check(reading, "is truncated: it ends before its dynamic section does");
    DynamicSection *dynamic = &reading->dynamic;
    size_t count;
    dynamic->entries = elf_records(&reading->arena, &reading->file, ELF_DYNAMIC_ENTRY, contents, &count);
    dynamic->offset = section ? reading->file.sections[section].sh_offset : segment->p_offset;
    while (dynamic->count < count && dynamic->entries[dynamic->count++].d_tag != DT_NULL) {
    }
    if (!section || elf_open_strings(&reading->file, reading->file.sections[section].sh_link, &dynamic->strings))
        dynamic->strings = dynamic_strings(reading);
}

bool readelf_open(Reading *reading) {
    ElfFile *file = &reading->file;
    if (!subject_open(&reading->arena, reading->subject, file))
        *file = (ElfFile){.image = file->image, .header = file->header};
    if (!file->header)
        return false;
    reading->machine = file->header->e_machine;
    reading->is_32_bit = elf_is_32_bit(file);
    reading->is_wide = reading->request->is_wide;
    reading->address_digits = reading->is_32_bit ? 8 : 16;
    readelf_check(reading, elf_open_segments(&reading->arena, file, &reading->segments));
    open_dynamic(reading);
    return true;
}

// ---- Symbols and their versions

static const char *open_versions_by_tags(Reading *reading, ElfVersions *versions) {
    Arena *arena = &reading->arena;
    const ElfFile *file = &reading->file;
    Str strings = reading->dynamic.strings, numbers = table_of_tag(reading, DT_VERSYM);
    numbers.length = MIN(numbers.length, readelf_hashed_symbol_count(reading) * sizeof(ElfHalf));
    versions->of_symbols = elf_records(arena, file, ELF_HALF, numbers, &versions->symbol_count);
    const char *problem =
        elf_read_version_definitions(arena, file, table_of_tag(reading, DT_VERDEF), strings, versions);
    return problem ? problem
                   : elf_read_version_needs(arena, file, table_of_tag(reading, DT_VERNEED), strings, versions);
}

const ElfVersions *readelf_versions(Reading *reading) {
    if (!reading->versions) {
        ElfVersions *versions = ARENA_NEW(&reading->arena, ElfVersions);
        reading->versions = versions;
        readelf_check(reading, reading->file.section_count
                                   ? elf_open_versions(&reading->arena, &reading->file, versions)
                                   : open_versions_by_tags(reading, versions));
    }
    return reading->versions;
}

const SymbolTable *readelf_symbols(Reading *reading, uint32_t section) {
    static const SymbolTable none;
    uint32_t type = section < reading->file.section_count ? reading->file.sections[section].sh_type : SHT_NULL;
    if (type != SHT_SYMTAB && type != SHT_DYNSYM)
        return &none;
    const SymbolTable **last = &reading->last_symbols[type == SHT_DYNSYM];
    if (!*last || (*last)->section != section) {
        SymbolTable *table = ARENA_NEW(&reading->arena, SymbolTable);
        table->section = section;
        table->versions = type == SHT_DYNSYM ? readelf_versions(reading) : NULL;
        if (!readelf_check(reading, elf_open_symbols(&reading->arena, &reading->file, section, &table->symbols)))
            table->symbols = none.symbols;
        *last = table;
    }
    return *last;
}

const SymbolTable *readelf_dynamic_symbols(Reading *reading) {
    uint32_t section = elf_find_section_of_type(&reading->file, SHT_DYNSYM);
    if (section)
        return readelf_symbols(reading, section);
    SymbolTable *table = ARENA_NEW(&reading->arena, SymbolTable);
    Str bytes = table_of_tag(reading, DT_SYMTAB);
    size_t count = MIN(readelf_hashed_symbol_count(reading), UINT32_MAX);
    bytes.length = MIN(bytes.length, count * elf_record_size(&reading->file, ELF_SYMBOL));
    table->symbols.items = elf_records(&reading->arena, &reading->file, ELF_SYMBOL, bytes, &count);
    table->symbols.count = (uint32_t)count;
    table->symbols.names = reading->dynamic.strings;
    table->versions = readelf_versions(reading);
    return table;
}
