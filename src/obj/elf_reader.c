#include "obj/elf_reader.h"

#include "obj/elf_foreign.h"

static bool is_inside(Str image, uint64_t offset, uint64_t size) {
    return offset <= image.length && size <= image.length - offset;
}

// With 65,280 sections or more, their number and the index of their names move into section 0.
static const char *open_section_table(Arena *arena, ElfFile *file) {
    const ElfHeader *header = file->header;
    size_t size = elf_record_size(file, ELF_SECTION);
    if (!header->e_shoff)
        return NULL;
    if (header->e_shentsize != size)
        return "is corrupt: its section headers have the wrong size";
    if (!is_inside(file->image, header->e_shoff, size))
        return "is truncated: it ends before its section table";
    const char *table = file->image.data + header->e_shoff;
    const ElfSection *first = elf_records(arena, file, ELF_SECTION, (Str){table, size}, NULL);
    uint64_t count = header->e_shnum ? header->e_shnum : first->sh_size;
    if (count > UINT32_MAX || !is_inside(file->image, header->e_shoff, count * size))
        return "is truncated: it ends inside its section table";
    file->sections = elf_records(arena, file, ELF_SECTION, (Str){table, MAX(count, 1) * size}, NULL);
    file->section_count = (uint32_t)count;
    if (count && file->sections[0].sh_type != SHT_NULL)
        return "is corrupt: its first section is not the null one";

    for (const ElfSection *section = file->sections; section < file->sections + count; section++)
        if (!is_inside(file->image, section->sh_offset, section->sh_size) && section->sh_type != SHT_NOBITS &&
            section->sh_type != SHT_NULL)
            return "is truncated or corrupt: a section runs past its end";

    uint32_t names = header->e_shstrndx == SHN_XINDEX ? file->sections[0].sh_link : header->e_shstrndx;
    return names ? elf_open_strings(file, names, &file->section_names) : NULL;
}

const char *elf_open_any(Arena *arena, ElfFile *file, Str image) {
    *file = (ElfFile){.image = image};
    if (!elf_has_magic(image))
        return "is not an ELF file";
    if (image.length < EI_NIDENT || image.length < elf_record_size(file, ELF_HEADER))
        return "is truncated: it ends inside its ELF header";
    if ((!elf_is_32_bit(file) && image.data[EI_CLASS] != ELFCLASS64) ||
        (!elf_is_big_endian(file) && image.data[EI_DATA] != ELFDATA2LSB))
        return "is corrupt: its class or its byte order is unknown";
    file->header = elf_records(arena, file, ELF_HEADER, (Str){image.data, elf_record_size(file, ELF_HEADER)}, NULL);
    return open_section_table(arena, file);
}

const char *elf_open(ElfFile *file, Str image) {
    *file = (ElfFile){.image = image};
    if (elf_has_magic(image) && image.length > EI_DATA) {
        if (elf_is_32_bit(file))
            return "is a 32-bit file, and only 64-bit ones are supported";
        if (elf_is_big_endian(file))
            return "is not a 64-bit little-endian ELF file";
    }
    return elf_open_any(NULL, file, image);
}

const char *elf_open_segments(Arena *arena, const ElfFile *file, ElfSegments *segments) {
    const ElfHeader *header = file->header;
    uint64_t count = header->e_phnum == PN_XNUM && file->sections ? file->sections[0].sh_info : header->e_phnum;
    Str table = {file->image.data, count * elf_record_size(file, ELF_SEGMENT)};
    *segments = (ElfSegments){0};
    if (!count)
        return NULL;
    if (header->e_phentsize != elf_record_size(file, ELF_SEGMENT))
        return "is corrupt: its program headers have the wrong size";
    if (!is_inside(file->image, header->e_phoff, table.length))
        return "is truncated: it ends inside its program headers";
    table.data += header->e_phoff;
    segments->items = elf_records(arena, file, ELF_SEGMENT, table, &segments->count);
    return NULL;
}

const char *elf_open_strings(const ElfFile *file, uint32_t index, Str *strings) {
    if (index >= file->section_count || file->sections[index].sh_type != SHT_STRTAB)
        return "is corrupt: a string table is missing";
    *strings = elf_section_contents(file, index);
    return strings->length && strings->data[strings->length - 1] ? "is corrupt: a string table has no end" : NULL;
}

static const char *find_large_indexes(Arena *arena, const ElfFile *file, uint32_t table, ElfSymbols *symbols) {
    for (uint32_t i = 0; i < file->section_count; i++) {
        if (file->sections[i].sh_type != SHT_SYMTAB_SHNDX || file->sections[i].sh_link != table)
            continue;
        Str contents = elf_section_contents(file, i);
        if (contents.length / sizeof(ElfWord) < symbols->count)
            return "is corrupt: its table of large section indexes is too short";
        symbols->large_indexes = elf_records(arena, file, ELF_WORD, contents, NULL);
    }
    return NULL;
}

const char *elf_open_symbols(Arena *arena, const ElfFile *file, uint32_t index, ElfSymbols *symbols) {
    const ElfSection *section = &file->sections[index];
    size_t count;
    const ElfSymbol *items = elf_records(arena, file, ELF_SYMBOL, elf_section_contents(file, index), &count);
    if (section->sh_entsize != elf_record_size(file, ELF_SYMBOL) || count > UINT32_MAX || section->sh_info > count ||
        (count && !section->sh_info))
        return "is corrupt: its symbol table has an impossible shape";
    *symbols = (ElfSymbols){items, (uint32_t)count, section->sh_info, {0}, NULL};
    const char *problem = elf_open_strings(file, section->sh_link, &symbols->names);
    return problem || file->section_count < SHN_LORESERVE ? problem : find_large_indexes(arena, file, index, symbols);
}

const char *elf_check_symbols(const ElfFile *file, const ElfSymbols *symbols) {
    for (uint32_t i = 0; i < symbols->count; i++) {
        const ElfSymbol *symbol = &symbols->items[i];
        if (symbol->st_name >= symbols->names.length && symbol->st_name)
            return "is corrupt: a symbol's name lies outside the string table";
        uint32_t section = elf_symbol_section(symbols, i);
        if (section >= file->section_count || (symbol->st_shndx == SHN_XINDEX && !section))
            return "is corrupt: a symbol is in a section that does not exist";
    }
    return NULL;
}

uint32_t elf_find_section(const ElfFile *file, const char *name) {
    for (uint32_t i = 1; i < file->section_count; i++)
        if (strcmp(elf_section_name(file, i), name) == 0)
            return i;
    return 0;
}

uint32_t elf_find_section_of_type(const ElfFile *file, uint32_t type) {
    for (uint32_t i = 1; i < file->section_count; i++)
        if (file->sections[i].sh_type == type)
            return i;
    return 0;
}
