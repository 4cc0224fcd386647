// Sections of one name and kind are put end to end, symbols are renumbered, and relocations are moved, not applied.
//
// Each group stays apart, and all copies of a COMDAT group are kept: the final link chooses among them, and drops
// the unwind records of the others, as it would have anyway.
#include "link/relocatable.h"

#include "link/object_file.h"
#include "link/symbols.h"

// A section of the output.
typedef struct {
    const char *name;
    Elf64_Shdr header;
    Bytes contents;
    uint32_t symbol;      // its STT_SECTION
    uint32_t relocations; // the number of its SHT_RELA, or 0
} Part;

// Where an input section went. Part 0: nowhere.
typedef struct {
    uint32_t part;
    bool is_in_group;
    uint64_t offset;
} Landing;

typedef struct {
    const ObjectFile *file;
    Landing *places;  // by section
    uint32_t *locals; // the number in the output of each local symbol
} Source;

typedef struct {
    Linker *linker;
    Arena *arena;
    VEC(Source) sources;
    VEC(Part) parts;
    Map parts_by_kind;
    uint32_t *globals; // the number in the output of each Symbol, by id
} Joiner;

enum { SYMBOLS = 1, SYMBOL_NAMES, SECTION_NAMES, STACK_NOTE };

static Part *part_at(const Joiner *joiner, uint32_t number) {
    return &joiner->parts.items[number];
}

static uint32_t add_part(Joiner *joiner, const char *name, Elf64_Shdr header) {
    if (joiner->parts.count == SHN_LORESERVE)
        diag_fatal(joiner->linker->diags, NO_LOC, "the output would have more than %d sections", SHN_LORESERVE);
    VEC_PUSH(joiner->arena, &joiner->parts, (Part){.name = name, .header = header});
    return joiner->parts.count - 1;
}

// Gives their offset.
static uint32_t append(Joiner *joiner, uint32_t number, const void *data, size_t size) {
    Part *part = part_at(joiner, number);
    bytes_append(joiner->arena, &part->contents, data, size);
    part->header.sh_size = part->contents.count;
    return (uint32_t)(part->contents.count - size);
}

static uint32_t add_name(Joiner *joiner, uint32_t table, const char *name) {
    return *name ? append(joiner, table, name, strlen(name) + 1) : 0;
}

// Gives its number.
static uint32_t add_symbol(Joiner *joiner, const char *name, Elf64_Sym entry) {
    entry.st_name = add_name(joiner, SYMBOL_NAMES, name);
    return append(joiner, SYMBOLS, &entry, sizeof entry) / sizeof entry;
}

static void add_tables(Joiner *joiner) {
    add_part(joiner, "", (Elf64_Shdr){0});
    add_part(joiner, ".symtab",
             (Elf64_Shdr){
                 .sh_type = SHT_SYMTAB, .sh_link = SYMBOL_NAMES, .sh_addralign = 8, .sh_entsize = sizeof(Elf64_Sym)});
    append(joiner, add_part(joiner, ".strtab", (Elf64_Shdr){.sh_type = SHT_STRTAB, .sh_addralign = 1}), "", 1);
    append(joiner, add_part(joiner, ".shstrtab", (Elf64_Shdr){.sh_type = SHT_STRTAB, .sh_addralign = 1}), "", 1);
    add_symbol(joiner, "", (Elf64_Sym){0});

    LinkChoice choice = joiner->linker->options->executable_stack;
    bool is_executable = choice == LINK_YES;
    VEC_EACH(file, &joiner->linker->objects)
        is_executable |= choice == LINK_DEFAULT && (*file)->wants_executable_stack;
    add_part(joiner, ".note.GNU-stack",
             (Elf64_Shdr){.sh_type = SHT_PROGBITS, .sh_flags = is_executable ? SHF_EXECINSTR : 0, .sh_addralign = 1});
}

// ---- Sections

static bool is_kept(const ObjectFile *file, uint32_t index) {
    uint32_t type = file->elf.sections[index].sh_type;
    if (type == SHT_RELA || type == SHT_GROUP)
        return false;
    // Other kinds of link only pass these over, but the next one may want them.
    const char *name = elf_section_name(&file->elf, index);
    return file->sections[index].kind != SECTION_IGNORED ||
           (type == SHT_PROGBITS && str_starts_with(str_from(name), STR(".gnu.warning")));
}

static uint32_t part_for(Joiner *joiner, const char *name, Elf64_Shdr kind) {
    if (kind.sh_flags & (SHF_GROUP | SHF_LINK_ORDER))
        return add_part(joiner, name, kind);
    const char *key = arena_format(joiner->arena, "%x %lx %lx %s", kind.sh_type, kind.sh_flags, kind.sh_entsize, name);
    uint32_t *known = map_slot(joiner->arena, &joiner->parts_by_kind, str_from(key));
    return *known ? *known : (*known = add_part(joiner, name, kind));
}

static void place_section(Joiner *joiner, const ObjectFile *file, uint32_t index, Landing *place) {
    const ElfSection *header = &file->elf.sections[index];
    Elf64_Shdr kind = {.sh_type = header->sh_type, .sh_flags = header->sh_flags, .sh_entsize = header->sh_entsize};
    kind.sh_flags = place->is_in_group ? kind.sh_flags | SHF_GROUP : kind.sh_flags & ~(uint64_t)SHF_GROUP;
    uint64_t alignment = (uint64_t)1 << file->sections[index].alignment_log2, step = alignment;
    if (file->sections[index].kind == SECTION_EH_FRAME) {
        kind = (Elf64_Shdr){.sh_type = SHT_PROGBITS, .sh_flags = SHF_ALLOC};
        step = 1; // padding would read as the end of the table
    }
    place->part = part_for(joiner, elf_section_name(&file->elf, index), kind);
    Part *part = part_at(joiner, place->part);
    place->offset = align_up(part->header.sh_size, step);
    part->header.sh_addralign = MAX(part->header.sh_addralign, alignment);
    if (kind.sh_type == SHT_NOBITS) {
        part->header.sh_size = place->offset + header->sh_size;
        return;
    }
    size_t gap = place->offset - part->contents.count;
    VEC_RESERVE(joiner->arena, &part->contents, gap + header->sh_size + 1);
    // Control falls through the gaps of .init, so in code they hold no-ops.
    memset(part->contents.items + part->contents.count, kind.sh_flags & SHF_EXECINSTR ? 0x90 : 0, gap);
    part->contents.count += (uint32_t)gap;
    append(joiner, place->part, elf_section_contents(&file->elf, index).data, header->sh_size);
}

static const ElfWord *group_words(const ObjectFile *file, uint32_t index, size_t *count) {
    Str contents = elf_section_contents(&file->elf, index);
    *count = contents.length / sizeof(ElfWord);
    return (const ElfWord *)contents.data;
}

static void place_sections(Joiner *joiner, Source *source) {
    const ObjectFile *file = source->file;
    Landing *places = source->places = ARENA_ARRAY(joiner->arena, Landing, file->elf.section_count);
    // A group comes before its members.
    VEC_EACH(group, &file->groups) {
        Elf64_Shdr header = {.sh_type = SHT_GROUP, .sh_link = SYMBOLS, .sh_addralign = 4, .sh_entsize = 4};
        places[*group].part = add_part(joiner, ".group", header);
        size_t count;
        const ElfWord *words = group_words(file, *group, &count);
        for (size_t i = 1; i < count; i++)
            places[words[i]].is_in_group = true;
    }
    for (uint32_t i = 1; i < file->elf.section_count; i++)
        if (is_kept(file, i))
            place_section(joiner, file, i, &places[i]);
    for (uint32_t i = 1; i < file->elf.section_count; i++) {
        const ElfSection *header = &file->elf.sections[i];
        if (places[i].part && header->sh_flags & SHF_LINK_ORDER && header->sh_link < file->elf.section_count)
            part_at(joiner, places[i].part)->header.sh_link = places[header->sh_link].part;
    }
}

// ---- Symbols

static Elf64_Sym moved_entry(const Source *source, uint32_t index) {
    Elf64_Sym entry = source->file->symbols.items[index];
    uint32_t section = elf_symbol_section(&source->file->symbols, index);
    if (section) {
        entry.st_shndx = (uint16_t)source->places[section].part;
        entry.st_value += source->places[section].offset;
    }
    return entry;
}

static void add_locals(Joiner *joiner, Source *source) {
    const ElfSymbols *symbols = &source->file->symbols;
    source->locals = ARENA_ARRAY(joiner->arena, uint32_t, symbols->first_global + 1);
    for (uint32_t i = 1; i < symbols->first_global; i++) {
        Elf64_Sym entry = moved_entry(source, i);
        if (entry.st_shndx == SHN_UNDEF)
            continue;
        bool is_section = ELF64_ST_TYPE(entry.st_info) == STT_SECTION && elf_symbol_section(symbols, i);
        source->locals[i] = is_section ? part_at(joiner, entry.st_shndx)->symbol
                                       : add_symbol(joiner, elf_symbol_name(symbols, i), entry);
    }
}

static void add_global(Joiner *joiner, uint32_t id) {
    const Symbol *symbol = link_symbol(joiner->linker, id);
    Elf64_Sym entry = {.st_info = ELF64_ST_INFO(symbol->is_wanted ? STB_GLOBAL : STB_WEAK, symbol->type)};
    if (symbol_is_defined(symbol))
        entry = moved_entry(&joiner->sources.items[symbol->file - 1], symbol->index);
    else if (!symbol->is_referenced && !symbol->is_wanted)
        return;
    if (symbol->state == STATE_COMMON)
        entry.st_value = symbol->value;
    entry.st_other = symbol->visibility;
    joiner->globals[id] = add_symbol(joiner, symbol->name, entry);
}

static void add_symbols(Joiner *joiner) {
    for (uint32_t i = STACK_NOTE; i < joiner->parts.count; i++)
        part_at(joiner, i)->symbol = add_symbol(
            joiner, "", (Elf64_Sym){.st_info = ELF64_ST_INFO(STB_LOCAL, STT_SECTION), .st_shndx = (uint16_t)i});
    VEC_EACH(source, &joiner->sources)
        add_locals(joiner, source);
    part_at(joiner, SYMBOLS)->header.sh_info = part_at(joiner, SYMBOLS)->contents.count / sizeof(Elf64_Sym);
    joiner->globals = ARENA_ARRAY(joiner->arena, uint32_t, joiner->linker->symbols.count);
    for (uint32_t id = 1; id < joiner->linker->symbols.count; id++)
        add_global(joiner, id);
}

static uint32_t symbol_number(Joiner *joiner, const Source *source, uint64_t index) {
    const ObjectFile *file = source->file;
    if (index && index >= file->symbols.count)
        object_file_refuse(&joiner->linker->own_worker, file, "is corrupt: a relocation names no symbol");
    return !index || index < file->symbols.first_global
               ? source->locals[index]
               : joiner->globals[file->ids[index - file->symbols.first_global]];
}

// ---- Relocations and groups

static uint32_t relocations_of(Joiner *joiner, uint32_t number) {
    const Part *part = part_at(joiner, number);
    if (part->relocations)
        return part->relocations;
    Elf64_Shdr header = {.sh_type = SHT_RELA,
                         .sh_flags = SHF_INFO_LINK | (part->header.sh_flags & SHF_GROUP),
                         .sh_link = SYMBOLS,
                         .sh_info = number,
                         .sh_addralign = 8,
                         .sh_entsize = sizeof(Elf64_Rela)};
    uint32_t table = add_part(joiner, arena_concat(joiner->arena, ".rela", part->name), header);
    return part_at(joiner, number)->relocations = table;
}

static void move_relocations(Joiner *joiner, Source *source, uint32_t section) {
    const ObjectFile *file = source->file;
    Landing place = source->places[section];
    ElfRelocations relocations = section_relocations(file, &file->sections[section]);
    if (!place.part || !relocations.count)
        return;
    uint32_t table = source->places[file->sections[section].relocations].part = relocations_of(joiner, place.part);
    for (size_t i = 0; i < relocations.count; i++) {
        Elf64_Rela moved = relocations.items[i];
        uint32_t index = ELF64_R_SYM(moved.r_info);
        moved.r_offset += place.offset;
        moved.r_info = ELF64_R_INFO(symbol_number(joiner, source, index), ELF64_R_TYPE(moved.r_info));
        if (index && ELF64_ST_TYPE(file->symbols.items[index].st_info) == STT_SECTION)
            moved.r_addend = (int64_t)((uint64_t)moved.r_addend + moved_entry(source, index).st_value);
        append(joiner, table, &moved, sizeof moved);
    }
}

static void fill_group(Joiner *joiner, const Source *source, uint32_t index) {
    uint32_t group = source->places[index].part;
    part_at(joiner, group)->header.sh_info = symbol_number(joiner, source, source->file->elf.sections[index].sh_info);
    size_t count;
    const ElfWord *words = group_words(source->file, index, &count);
    append(joiner, group, words, sizeof *words);
    for (size_t i = 1; i < count; i++)
        if (source->places[words[i]].part)
            append(joiner, group, &source->places[words[i]].part, sizeof(uint32_t));
}

// ---- The file

static Str make_image(Joiner *joiner) {
    for (uint32_t i = 1; i < joiner->parts.count; i++)
        part_at(joiner, i)->header.sh_name = add_name(joiner, SECTION_NAMES, part_at(joiner, i)->name);
    size_t size = sizeof(Elf64_Ehdr);
    for (Part *part = joiner->parts.items + 1; part < joiner->parts.items + joiner->parts.count; part++) {
        part->header.sh_offset = size;
        size = align_up(size + part->contents.count, alignof(Elf64_Shdr));
    }
    Str image = {.length = size + joiner->parts.count * sizeof(Elf64_Shdr)};
    char *bytes = pool_alloc(joiner->linker->pool, image.length);
    *(Elf64_Ehdr *)bytes = (Elf64_Ehdr){
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT, ELFOSABI_GNU},
        .e_type = ET_REL,
        .e_machine = EM_X86_64,
        .e_version = EV_CURRENT,
        .e_shoff = size,
        .e_ehsize = sizeof(Elf64_Ehdr),
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = (uint16_t)joiner->parts.count,
        .e_shstrndx = SECTION_NAMES,
    };
    Elf64_Shdr *header = (Elf64_Shdr *)(bytes + size);
    VEC_EACH(part, &joiner->parts) {
        *header++ = part->header;
        if (part->contents.count)
            memcpy(bytes + part->header.sh_offset, part->contents.items, part->contents.count);
    }
    image.data = bytes;
    return image;
}

void relocatable_write(Linker *linker) {
    Joiner joiner = {.linker = linker, .arena = &linker->arena};
    for (uint32_t i = 1; i < linker->objects.count; i++)
        VEC_PUSH(joiner.arena, &joiner.sources, (Source){.file = linker->objects.items[i]});
    add_tables(&joiner);
    VEC_EACH(source, &joiner.sources)
        place_sections(&joiner, source);
    add_symbols(&joiner);
    VEC_EACH(source, &joiner.sources) {
        for (uint32_t i = 1; i < source->file->elf.section_count; i++)
            move_relocations(&joiner, source, i);
        VEC_EACH(group, &source->file->groups)
            fill_group(&joiner, source, *group);
    }
    Str image = make_image(&joiner);
    if (linker->options->output_path)
        output_save(linker->diags, linker->options->output_path, false, &image, 1);
    if (!link_has_failed(linker))
        linker->image = image;
}
