#include "tools/objdump/view.h"

#include "obj/elf_foreign.h"
#include "obj/elf_listed.h"
#include "obj/elf_names.h"

// ---- Sections

static bool is_relocation_table(const ElfSection *section) {
    return section->sh_type == SHT_RELA || section->sh_type == SHT_REL;
}

static uint32_t flags_by_name(const ElfFile *file, uint32_t index, Str name) {
    if (elf_section_is_debugging(file, index))
        return SHOWN_AS(DEBUGGING) | (strstr(name.data, "debug") || strstr(name.data, ".wi.") ? SHOWN_AS(OCTETS) : 0);
    bool is_note = str_starts_with(name, STR(".note.gnu")) || str_starts_with(name, STR(".gnu.build.attributes"));
    return is_note ? SHOWN_AS(OCTETS) : 0;
}

static uint32_t flags_of(const ElfFile *file, const ElfSection *header, const ShownSection *section) {
    Str name = str_from(section->name);
    bool has_contents = header->sh_type != SHT_NOBITS, is_loaded = has_contents && header->sh_flags & SHF_ALLOC;
    bool is_group = header->sh_type == SHT_GROUP;
    bool is_once = is_group ? section->contents.length >= 4 && elf_number(file, section->contents.data, 4) & GRP_COMDAT
                            : str_starts_with(name, STR(".gnu.linkonce")) && !(header->sh_flags & SHF_GROUP);
    return (has_contents ? SHOWN_AS(CONTENTS) : 0) | (is_loaded ? SHOWN_AS(LOAD) : 0) |
           (header->sh_flags & SHF_ALLOC ? SHOWN_AS(ALLOC) : flags_by_name(file, section->index, name)) |
           (header->sh_flags & SHF_WRITE ? 0 : SHOWN_AS(READONLY)) |
           (header->sh_flags & SHF_EXECINSTR ? SHOWN_AS(CODE)
            : is_loaded                      ? SHOWN_AS(DATA)
                                             : 0) |
           (header->sh_flags & SHF_EXCLUDE ? SHOWN_AS(EXCLUDE) : 0) |
           (header->sh_flags & SHF_TLS ? SHOWN_AS(THREAD_LOCAL) : 0) | (is_group ? SHOWN_AS(GROUP) : 0) |
           (is_once ? SHOWN_AS(LINK_ONCE_DISCARD) : 0);
}

static void add_section(Arena *arena, View *view, uint32_t index, bool expands) {
    const ElfFile *file = &view->file;
    const ElfSection *header = &file->sections[index];
    ShownSection section = {elf_section_name(file, index),
                            elf_section_contents(file, index),
                            header->sh_addr,
                            header->sh_size,
                            header->sh_offset,
                            header->sh_addralign,
                            .index = index};
    section.flags = flags_of(file, header, &section);
    size_t header_size =
        expands && header->sh_flags & SHF_COMPRESSED ? elf_record_size(file, ELF_COMPRESSION_HEADER) : 0;
    if (header_size && header_size <= section.contents.length) {
        Elf64_Chdr original;
        memcpy(&original,
               elf_records(arena, file, ELF_COMPRESSION_HEADER, (Str){section.contents.data, header_size}, NULL),
               sizeof original);
        section.size = original.ch_size;
        section.alignment = original.ch_addralign;
    }
    view->section_numbers[index] = (int32_t)view->sections.count;
    VEC_PUSH(arena, &view->sections, section);
}

static void find_sections(Arena *arena, View *view, bool expands) {
    const ElfFile *file = &view->file;
    view->symbol_table = elf_find_section_of_type(file, SHT_SYMTAB);
    view->dynamic_symbol_table = elf_find_section_of_type(file, SHT_DYNSYM);
    view->section_numbers = ARENA_ARRAY_UNSET(arena, int32_t, file->section_count);
    VEC_RESERVE(arena, &view->sections, file->section_count);
    for (uint32_t index = 0; index < file->section_count; index++) {
        view->section_numbers[index] = IN_ABSOLUTE;
        if (index && elf_section_is_listed(file, index))
            add_section(arena, view, index, expands);
    }
    for (uint32_t index = 1; index < file->section_count; index++) {
        const ElfSection *table = &file->sections[index];
        if (!is_relocation_table(table) || view->section_numbers[index] >= 0 ||
            view->section_numbers[table->sh_info] < 0)
            continue;
        ShownSection *section = &view->sections.items[view->section_numbers[table->sh_info]];
        section->flags |= SHOWN_AS(RELOC);
        section->relocations = index;
        view->has_relocations = true;
    }
}

static bool lies_in(uint64_t start, uint64_t size, uint64_t outer_start, uint64_t outer_size) {
    return start >= outer_start && size <= outer_size && start - outer_start <= outer_size - size;
}

uint64_t view_load_address(const View *view, const ShownSection *section) {
    const ElfSegment *first = view->segments.items, *end = first ? first + view->segments.count : NULL;
    uint64_t address =
        section->address - (section->flags & SHOWN_AS(DEBUGGING) || view->has_relocations ? 0 : view->adjustment);
    bool has_physical = false;
    unsigned loaded = 0;
    for (const ElfSegment *segment = first; segment != end && !has_physical; segment++) {
        has_physical = segment->p_paddr;
        loaded += segment->p_type == PT_LOAD && segment->p_memsz;
    }
    if (!(section->flags & SHOWN_AS(ALLOC)) || (!has_physical && loaded > 1))
        return address;
    for (const ElfSegment *segment = first; segment != end; segment++) {
        if (segment->p_type != (section->flags & SHOWN_AS(THREAD_LOCAL) ? PT_TLS : PT_LOAD) ||
            !lies_in(address, section->size, segment->p_vaddr, segment->p_memsz))
            continue;
        if (!(section->flags & SHOWN_AS(LOAD)))
            return segment->p_paddr + address - segment->p_vaddr;
        if (lies_in(section->offset, section->size, segment->p_offset, segment->p_filesz))
            return segment->p_paddr + section->offset - segment->p_offset;
    }
    return address;
}

const char *view_section_name(const View *view, int32_t section) {
    static const char names[][16] = {"LARGE_COMMON", "*COM*", "*UND*", "*ABS*"};
    return section < 0 ? names[section - IN_NO_SECTION] : view->sections.items[section].name;
}

// ---- Files

static const char *format_of(const ElfFile *file) {
    bool is_narrow = elf_is_32_bit(file);
    unsigned machine = file->header->e_machine;
    if (elf_is_big_endian(file))
        return is_narrow ? "elf32-big" : "elf64-big";
    if (machine == EM_X86_64)
        return is_narrow ? "elf32-x86-64" : "elf64-x86-64";
    return !is_narrow ? "elf64-little" : machine == EM_386 ? "elf32-i386" : "elf32-little";
}

bool view_open(Arena *arena, const Subject *subject, bool expands, View *view) {
    *view = (View){.subject = subject};
    ElfFile *file = &view->file;
    if (!subject_open(arena, subject, file))
        return false;
    view->format = format_of(file);
    view->address_digits = elf_is_32_bit(file) ? 8 : 16;
    view->is_linked = file->header->e_type == ET_EXEC || file->header->e_type == ET_DYN;
    find_sections(arena, view, expands);
    const char *problem = elf_open_segments(arena, file, &view->segments);
    if (!problem && view->symbol_table)
        problem = elf_open_symbols(arena, file, view->symbol_table, &view->symbols);
    if (!problem && view->dynamic_symbol_table)
        problem = elf_open_symbols(arena, file, view->dynamic_symbol_table, &view->dynamic_symbols);
    if (!problem && view->dynamic_symbol_table)
        problem = elf_open_versions(arena, file, &view->versions);
    return subject_check(arena, subject, problem);
}

void view_open_bytes(Arena *arena, const Subject *subject, View *view) {
    *view = (View){.subject = subject, .format = "binary", .address_digits = 8};
    VEC_PUSH(arena, &view->sections,
             (ShownSection){".data", subject->image, .size = subject->image.length,
                            .flags = SHOWN_AS(CONTENTS) | SHOWN_AS(ALLOC) | SHOWN_AS(LOAD) | SHOWN_AS(DATA)});
}

void view_adjust(View *view, uint64_t distance) {
    view->adjustment = distance;
    VEC_EACH(section, &view->sections)
        section->address += section->flags & SHOWN_AS(DEBUGGING) ? 0 : distance;
}

// ---- Symbols and relocations

static void find_version(const View *view, uint16_t entry, ShownSymbol *symbol) {
    ElfVersion version = elf_version_of_entry(&view->versions, entry);
    unsigned number = entry & ~ELF_VERSION_HIDDEN;
    symbol->version = version.name               ? version.name
                      : number == VER_NDX_LOCAL  ? ""
                      : number == VER_NDX_GLOBAL ? "Base"
                                                 : "<corrupt>";
    symbol->is_version_hidden = entry & ELF_VERSION_HIDDEN || version.file;
}

ShownSymbol view_symbol(const View *view, const ElfSymbols *table, uint32_t index) {
    static const ElfSymbol absolute = {.st_info = STT_SECTION};
    if (!index || index >= table->count)
        return (ShownSymbol){.name = "*ABS*", .entry = &absolute, .section = IN_ABSOLUTE};
    const ElfSymbol *entry = &table->items[index];
    ShownSymbol symbol = {elf_symbol_name(table, index), NULL, entry->st_value, entry, IN_ABSOLUTE, false};
    uint32_t home = elf_symbol_section(table, index);
    if (home && home < view->file.section_count) {
        symbol.section = view->section_numbers[home];
        if (symbol.section >= 0 && !view->is_linked)
            symbol.value += view->sections.items[symbol.section].address;
        if (!symbol.name[0] && ELF64_ST_TYPE(entry->st_info) == STT_SECTION)
            symbol.name = elf_section_name(&view->file, home);
    } else if (entry->st_shndx == SHN_UNDEF) {
        symbol.section = IN_UNDEFINED;
    } else if (elf_symbol_is_common(&view->file, entry)) {
        symbol.section = entry->st_shndx == SHN_COMMON ? IN_COMMON : IN_LARGE_COMMON;
        symbol.value = entry->st_size;
    }
    const ElfVersions *versions = &view->versions;
    if (versions->of_symbols && (versions->definitions.count || versions->needs.count))
        find_version(view, table == &view->dynamic_symbols ? elf_symbol_version_entry(versions, index) : 0, &symbol);
    return symbol;
}

ElfRelocations view_relocations(Arena *arena, const View *view, uint32_t table) {
    const ElfFile *file = &view->file;
    ElfRelocations relocations = {0};
    if (table)
        relocations.items = elf_records(arena, file, file->sections[table].sh_type == SHT_REL ? ELF_REL : ELF_RELA,
                                        elf_section_contents(file, table), &relocations.count);
    return relocations;
}

bool view_has_dynamic_relocations_in(const View *view, uint32_t table) {
    const ElfSection *section = &view->file.sections[table];
    return is_relocation_table(section) && section->sh_link && section->sh_link == view->dynamic_symbol_table;
}

const char *view_relocation_name(const View *view, const ElfRelocation *relocation) {
    unsigned machine = view->file.header->e_machine;
    const char *name = elf_relocation_name(machine, ELF64_R_TYPE(relocation->r_info));
    return name ? name : "UNKNOWN";
}
