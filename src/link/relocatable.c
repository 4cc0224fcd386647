// Sections of one name and kind are put end to end, symbols are renumbered, and relocations are moved, not applied.
//
// Each group stays apart. Of a COMDAT group only the first copy is kept, and the unwind records of the others go too.
#include "link/relocatable.h"

#include "link/eh_frame.h"
#include "link/gc.h"
#include "link/object_file.h"
#include "link/properties.h"
#include "link/provided.h"
#include "link/resolve.h"
#include "link/sections.h"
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
    const Aliases *aliases;
    VEC(uint32_t) symbol_parts; // of each symbol of the output, if its entry cannot hold the number
    uint32_t *globals;          // the number in the output of each Symbol, by id
} Joiner;

enum { SYMBOLS = 1, SYMBOL_NAMES, SECTION_NAMES, STACK_NOTE };

static Part *part_at(const Joiner *joiner, uint32_t number) {
    return &joiner->parts.items[number];
}

static uint32_t add_part(Joiner *joiner, const char *name, Elf64_Shdr header) {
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

// Gives its number. With `part` 0, the entry says itself where it is.
static uint32_t add_symbol(Joiner *joiner, const char *name, Elf64_Sym entry, uint32_t part) {
    if (part)
        entry.st_shndx = part < SHN_LORESERVE ? (uint16_t)part : SHN_XINDEX;
    VEC_PUSH(joiner->arena, &joiner->symbol_parts, part < SHN_LORESERVE ? 0 : part);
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
    add_symbol(joiner, "", (Elf64_Sym){0}, 0);

    LinkChoice choice = joiner->linker->options->executable_stack;
    bool is_executable = choice == LINK_YES;
    VEC_EACH(file, &joiner->linker->objects)
        is_executable |= choice == LINK_DEFAULT && (*file)->wants_executable_stack;
    add_part(joiner, ".note.GNU-stack",
             (Elf64_Shdr){.sh_type = SHT_PROGBITS, .sh_flags = is_executable ? SHF_EXECINSTR : 0, .sh_addralign = 1});
    Str note = properties_merge(joiner->linker);
    Elf64_Shdr header = {.sh_type = SHT_NOTE, .sh_flags = SHF_ALLOC, .sh_addralign = 8};
    if (note.length)
        append(joiner, add_part(joiner, ".note.gnu.property", header), note.data, note.length);
}

// ---- Sections

static bool is_dropped(const InputSection *section) {
    return section->kind == SECTION_DISCARDED || section->kind == SECTION_UNUSED;
}

static bool is_kept(const ObjectFile *file, uint32_t index) {
    uint32_t type = file->elf.sections[index].sh_type;
    if (type == SHT_RELA || type == SHT_GROUP || is_dropped(&file->sections[index]))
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

// What follows the last record ends the table, and is kept too.
static void append_frames(Joiner *joiner, const ObjectFile *file, uint32_t part, Str contents) {
    uint32_t start = part_at(joiner, part)->contents.count, end = 0;
    VEC_EACH(record, &file->frames) {
        end = record->offset + record->size;
        record->is_kept = !record->code || !is_dropped(&file->sections[record->code]);
        if (!record->is_kept)
            continue;
        record->output_offset = append(joiner, part, contents.data + record->offset, record->size) - start;
        ElfWord *distance = (ElfWord *)(part_at(joiner, part)->contents.items + start + record->output_offset) + 1;
        if (!record->is_cie)
            *distance =
                record->output_offset + (uint32_t)sizeof *distance - file->frames.items[record->cie].output_offset;
    }
    append(joiner, part, contents.data + end, contents.length - end);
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
    Str contents = elf_section_contents(&file->elf, index);
    if (&file->sections[index] == file->eh_frame)
        append_frames(joiner, file, place->part, contents);
    else
        append(joiner, place->part, contents.data, header->sh_size);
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
        size_t count;
        const ElfWord *words = group_words(file, *group, &count);
        if (joiner->linker->options->dissolves_groups ||
            (count > 1 && file->sections[words[1]].kind == SECTION_DISCARDED))
            continue;
        places[*group].part = add_part(joiner, ".group", header);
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

static Landing landing_of(const Source *source, uint32_t symbol) {
    return source->places[elf_symbol_section(&source->file->symbols, symbol)];
}

static bool is_symbol_dropped(const Source *source, uint32_t index) {
    return elf_symbol_section(&source->file->symbols, index) && !landing_of(source, index).part;
}

static Elf64_Sym moved_entry(const Source *source, uint32_t index) {
    Elf64_Sym entry = source->file->symbols.items[index];
    entry.st_value += landing_of(source, index).offset;
    return entry;
}

static void add_locals(Joiner *joiner, Source *source) {
    const ElfSymbols *symbols = &source->file->symbols;
    source->locals = ARENA_ARRAY(joiner->arena, uint32_t, symbols->first_global + 1);
    for (uint32_t i = 1; i < symbols->first_global; i++) {
        Elf64_Sym entry = moved_entry(source, i);
        uint32_t part = landing_of(source, i).part;
        if (entry.st_shndx == SHN_UNDEF || is_symbol_dropped(source, i))
            continue;
        bool is_section = ELF64_ST_TYPE(entry.st_info) == STT_SECTION && part;
        source->locals[i] =
            is_section ? part_at(joiner, part)->symbol : add_symbol(joiner, elf_symbol_name(symbols, i), entry, part);
    }
}

static void add_alias(Joiner *joiner, uint32_t id) {
    const Symbol *symbol = link_symbol(joiner->linker, id), *target = symbol;
    uint64_t addend = 0;
    for (uint32_t steps = 0;
         target && target->state == STATE_DEFINED && !target->file && steps < joiner->aliases->count; steps++) {
        const Alias *alias = &joiner->aliases->items[target->value];
        addend += alias->addend;
        target = alias->target ? link_symbol(joiner->linker, alias->target) : NULL;
    }
    if (target && (target->state != STATE_DEFINED || !target->file))
        diag_fatal(joiner->linker->diags, NO_LOC, "--defsym bases '%s' on '%s', which no object defines", symbol->name,
                   target->name);
    const Source *source = target ? &joiner->sources.items[target->file - 1] : NULL;
    Elf64_Sym entry = {.st_info = ELF64_ST_INFO(STB_GLOBAL, target ? target->type : STT_NOTYPE),
                       .st_other = symbol->visibility,
                       .st_shndx = SHN_ABS,
                       .st_value = addend + (target ? moved_entry(source, target->index).st_value : 0)};
    joiner->globals[id] = add_symbol(joiner, symbol->name, entry, target ? landing_of(source, target->index).part : 0);
}

static void add_global(Joiner *joiner, uint32_t id) {
    const Symbol *symbol = link_symbol(joiner->linker, id);
    Elf64_Sym entry = {.st_info = ELF64_ST_INFO(symbol->is_wanted ? STB_GLOBAL : STB_WEAK, symbol->type)};
    uint32_t part = 0;
    if (symbol_is_defined(symbol)) {
        const Source *source = &joiner->sources.items[symbol->file - 1];
        if (is_symbol_dropped(source, symbol->index))
            return;
        entry = moved_entry(source, symbol->index);
        part = landing_of(source, symbol->index).part;
    } else if (!symbol->is_referenced && !symbol->is_wanted) {
        return;
    }
    if (symbol->state == STATE_COMMON)
        entry.st_value = symbol->value;
    entry.st_other = symbol->visibility;
    joiner->globals[id] = add_symbol(joiner, symbol->name, entry, part);
}

static void add_symbols(Joiner *joiner) {
    for (uint32_t i = STACK_NOTE; i < joiner->parts.count; i++)
        part_at(joiner, i)->symbol =
            add_symbol(joiner, "", (Elf64_Sym){.st_info = ELF64_ST_INFO(STB_LOCAL, STT_SECTION)}, i);
    VEC_EACH(source, &joiner->sources)
        add_locals(joiner, source);
    part_at(joiner, SYMBOLS)->header.sh_info = part_at(joiner, SYMBOLS)->contents.count / sizeof(Elf64_Sym);
    joiner->globals = ARENA_ARRAY(joiner->arena, uint32_t, joiner->linker->symbols.count);
    for (uint32_t id = 1; id < joiner->linker->symbols.count; id++) {
        const Symbol *symbol = link_symbol(joiner->linker, id);
        if (symbol_is_defined(symbol) && !symbol->file)
            add_alias(joiner, id);
        else
            add_global(joiner, id);
    }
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

// A pair of zeros would end a list in these two, so what was dropped gets address 1 there.
static bool needs_tombstone(const Part *part) {
    return !strcmp(part->name, ".debug_ranges") || !strcmp(part->name, ".debug_loc");
}

static void move_run(Joiner *joiner, Source *source, uint32_t section, ElfRelocations relocations, uint64_t shift) {
    const ObjectFile *file = source->file;
    uint32_t part = source->places[section].part;
    uint32_t table = source->places[file->sections[section].relocations].part = relocations_of(joiner, part);
    for (size_t i = 0; i < relocations.count; i++) {
        Elf64_Rela moved = relocations.items[i];
        uint32_t index = ELF64_R_SYM(moved.r_info), number = symbol_number(joiner, source, index);
        moved.r_offset += shift;
        moved.r_info = ELF64_R_INFO(number, ELF64_R_TYPE(moved.r_info));
        if (index && !number) {
            if (part_at(joiner, part)->header.sh_flags & SHF_EXECINSTR)
                object_file_refuse(&joiner->linker->own_worker, file,
                                   "has code that refers to a section which was discarded");
            if (!needs_tombstone(part_at(joiner, part)))
                continue;
            moved.r_addend = 1;
        } else if (index && ELF64_ST_TYPE(file->symbols.items[index].st_info) == STT_SECTION) {
            moved.r_addend = (int64_t)((uint64_t)moved.r_addend + moved_entry(source, index).st_value);
        }
        append(joiner, table, &moved, sizeof moved);
    }
}

static void move_relocations(Joiner *joiner, Source *source, uint32_t section) {
    const ObjectFile *file = source->file;
    Landing place = source->places[section];
    ElfRelocations relocations = section_relocations(file, &file->sections[section]);
    if (!place.part || !relocations.count)
        return;
    if (&file->sections[section] != file->eh_frame) {
        move_run(joiner, source, section, relocations, place.offset);
        return;
    }
    VEC_EACH(record, &file->frames)
        if (record->is_kept)
            move_run(joiner, source, section, eh_frame_relocations(file, record),
                     place.offset + record->output_offset - record->offset);
}

static void fill_group(Joiner *joiner, const Source *source, uint32_t index) {
    uint32_t group = source->places[index].part;
    if (!group)
        return;
    part_at(joiner, group)->header.sh_info = symbol_number(joiner, source, source->file->elf.sections[index].sh_info);
    size_t count;
    const ElfWord *words = group_words(source->file, index, &count);
    append(joiner, group, words, sizeof *words);
    for (size_t i = 1; i < count; i++)
        if (source->places[words[i]].part)
            append(joiner, group, &source->places[words[i]].part, sizeof(uint32_t));
}

// ---- The file

// Numbers that do not fit into 16 bits go into a table of their own, and the count into the first header.
static void extend_numbering(Joiner *joiner) {
    Elf64_Shdr header = {.sh_type = SHT_SYMTAB_SHNDX, .sh_link = SYMBOLS, .sh_addralign = 4, .sh_entsize = 4};
    append(joiner, add_part(joiner, ".symtab_shndx", header), joiner->symbol_parts.items,
           joiner->symbol_parts.count * sizeof(uint32_t));
    part_at(joiner, 0)->header.sh_size = joiner->parts.count;
}

static Str make_image(Joiner *joiner) {
    if (joiner->parts.count >= SHN_LORESERVE)
        extend_numbering(joiner);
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
        .e_shnum = joiner->parts.count < SHN_LORESERVE ? (uint16_t)joiner->parts.count : 0,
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

static void add_root(Linker *linker, InputSection *section) {
    Symbol *root = ARENA_NEW(&linker->arena, Symbol);
    root->section = section;
    VEC_PUSH(&linker->arena, &linker->roots, root);
}

// The next link may take a group in place of a whole copy of it, or ask for a section by __start_NAME, so those stay.
// Unless an option names the roots, any global name may be wanted too.
static void drop_unused_sections(Linker *linker) {
    const LinkOptions *options = linker->options;
    sections_name_outputs(linker);
    VEC_EACH(file, &linker->objects)
        for (uint32_t i = 1; i < (*file)->elf.section_count; i++)
            if ((*file)->elf.sections[i].sh_flags & SHF_GROUP || !strchr(elf_section_name(&(*file)->elf, i), '.'))
                add_root(linker, &(*file)->sections[i]);
    bool has_roots = options->entry || options->undefined.count || options->required.count;
    for (uint32_t id = 1; !has_roots && id < linker->symbols.count; id++)
        VEC_PUSH(&linker->arena, &linker->roots, link_symbol(linker, id));
    gc_sections(linker);
}

// Such a symbol is in no file, and its value is its place in the list.
Aliases relocatable_read_aliases(Linker *linker) {
    Aliases aliases = script_read_aliases(linker);
    VEC_EACH(alias, &aliases) {
        provided_set_definition(alias->symbol, NULL, (uint64_t)(alias - aliases.items));
        if (!alias->target)
            continue;
        resolve_want(linker, alias->target);
        VEC_PUSH(&linker->arena, &linker->roots, link_symbol(linker, alias->target));
    }
    return aliases;
}

void relocatable_write(Linker *linker, const Aliases *aliases) {
    if (linker->options->gc_sections)
        drop_unused_sections(linker);
    Joiner joiner = {.linker = linker, .arena = &linker->arena, .aliases = aliases};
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
