// Writes an Object as a relocatable ELF file. Everything is counted first, so each byte is written once, in place.
//
// The sections keep their ids as indices. After them come their relocations, then the tables of symbols and names.
#include "obj/object_parts.h"

// The file offsets of sections need no more, however they are aligned in memory.
enum { LARGEST_FILE_ALIGNMENT = 64 };

static const char RELOCATIONS_PREFIX[] = ".rela";

typedef struct {
    char *start;
    uint32_t size;
} StringTable;

typedef struct {
    Object *object;
    Str source_name;

    // Indices into the file's symbol table, by SymbolId and by SectionId. 0: not there.
    uint32_t *symbol_indices, *section_symbol_indices;
    uint32_t symbol_count, first_global;
    uint64_t names_size;

    Elf64_Shdr *headers;
    uint32_t header_count, symbol_table, name_table, extended_index_table;
    uint64_t file_size;

    char *file;
    StringTable names; // of symbols and sections alike
} Writer;

// ---- Symbols

// An alias of what is not defined here stays an alias, and is only another way to refer to its target.
static void resolve_aliases(Object *object) {
    VEC_EACH(symbol, &object->symbols) {
        if (symbol->place != SYMBOL_ALIAS)
            continue;
        const ObjSymbol *target = object_symbol(object, symbol->target);
        for (uint32_t steps = 0; target->place == SYMBOL_ALIAS && steps < object->symbols.count; steps++) {
            symbol->target = target->target;
            target = object_symbol(object, symbol->target);
        }
        if (target->place != SYMBOL_IN_SECTION)
            continue;
        symbol->place = SYMBOL_IN_SECTION;
        symbol->section = target->section;
        symbol->value = target->value;
        symbol->size = target->size;
        if (symbol->type == STT_NOTYPE)
            symbol->type = target->type;
    }
}

// A linker finds a merged piece, or a thread's variable, by its own symbol.
static bool is_reached_through_section(const Object *object, const ObjSymbol *symbol) {
    return !symbol->name.length && symbol->place == SYMBOL_IN_SECTION &&
           (symbol->type == STT_SECTION ||
            !(object->sections.items[symbol->section.index].flags & (SHF_MERGE | SHF_TLS)));
}

static bool is_local(const ObjSymbol *symbol) {
    return symbol->binding == STB_LOCAL && symbol->place != SYMBOL_UNDEFINED;
}

static void mark_needed_symbols(Writer *writer) {
    Object *object = writer->object;
    VEC_EACH(section, &object->sections) {
        if (section->signature.index)
            writer->symbol_indices[section->signature.index] = true;
        VEC_EACH(relocation, &section->relocations) {
            const ObjSymbol *symbol = object_symbol(object, relocation->symbol);
            if (symbol->place == SYMBOL_ALIAS) {
                relocation->symbol = symbol->target;
                symbol = object_symbol(object, symbol->target);
            }
            if (is_reached_through_section(object, symbol))
                writer->section_symbol_indices[symbol->section.index] = true;
            else
                writer->symbol_indices[relocation->symbol.index] = true;
        }
    }
    for (uint32_t id = 1; id < object->symbols.count; id++) {
        const ObjSymbol *symbol = &object->symbols.items[id];
        if (symbol->name.length && symbol->place != SYMBOL_ALIAS &&
            (symbol->place != SYMBOL_UNDEFINED || symbol->is_declared))
            writer->symbol_indices[id] = true;
    }
}

static void number_marked_symbols(Writer *writer, bool locals) {
    for (uint32_t id = 1; id < writer->object->symbols.count; id++) {
        const ObjSymbol *symbol = &writer->object->symbols.items[id];
        if (writer->symbol_indices[id] && is_local(symbol) == locals) {
            writer->symbol_indices[id] = writer->symbol_count++;
            writer->names_size += symbol->name.length + 1;
        }
    }
}

// ELF wants the locals first.
static void number_symbols(Writer *writer) {
    Object *object = writer->object;
    writer->symbol_indices = ARENA_ARRAY(&object->arena, uint32_t, object->symbols.count);
    writer->section_symbol_indices = ARENA_ARRAY(&object->arena, uint32_t, object->sections.count);
    mark_needed_symbols(writer);

    writer->symbol_count = writer->source_name.length ? 2 : 1; // the blank one, and the source file
    writer->names_size = writer->source_name.length + writer->symbol_count;
    for (uint32_t id = 1; id < object->sections.count; id++)
        if (writer->section_symbol_indices[id])
            writer->section_symbol_indices[id] = writer->symbol_count++;
    number_marked_symbols(writer, true);
    writer->first_global = writer->symbol_count;
    number_marked_symbols(writer, false);
}

// ---- Layout

static uint32_t add_header(Writer *writer, Elf64_Shdr header) {
    header.sh_offset = align_up(writer->file_size, MIN(header.sh_addralign, LARGEST_FILE_ALIGNMENT));
    if (header.sh_type != SHT_NOBITS)
        writer->file_size = header.sh_offset + header.sh_size;
    writer->headers[writer->header_count] = header;
    return writer->header_count++;
}

static Elf64_Shdr table_header(uint32_t type, uint64_t count, uint64_t entry_size) {
    return (Elf64_Shdr){
        .sh_type = type, .sh_size = count * entry_size, .sh_addralign = MIN(entry_size, 8), .sh_entsize = entry_size};
}

static uint64_t entry_size_of(const ObjSection *section) {
    if (section->entry_size)
        return section->entry_size;
    if (section->type == SHT_INIT_ARRAY || section->type == SHT_FINI_ARRAY || section->type == SHT_PREINIT_ARRAY)
        return sizeof(Elf64_Addr);
    return section->flags & SHF_MERGE ? section->alignment : 0;
}

static void add_to_group(Object *object, SectionId group, Elf64_Word member) {
    if (group.index)
        memcpy(object_bytes(object, group, object_reserve(object, group, sizeof member, 1)), &member, sizeof member);
}

// The relocations of a member are members too.
static void fill_groups(Object *object) {
    uint32_t relocations_header = object->sections.count;
    for (uint32_t id = 1; id < object->sections.count; id++) {
        const ObjSection *section = &object->sections.items[id];
        add_to_group(object, section->group, id);
        if (section->relocations.count)
            add_to_group(object, section->group, relocations_header++);
    }
}

static void lay_out(Writer *writer) {
    Object *object = writer->object;
    uint32_t section_count = object->sections.count;
    writer->headers = ARENA_ARRAY(&object->arena, Elf64_Shdr, 2 * (size_t)section_count + 3);
    writer->header_count = 1;
    writer->file_size = sizeof(Elf64_Ehdr);

    writer->symbol_table = section_count;
    for (uint32_t id = 1; id < section_count; id++) {
        const ObjSection *section = &object->sections.items[id];
        add_header(writer, (Elf64_Shdr){.sh_type = section->type,
                                        .sh_flags = section->flags,
                                        .sh_size = section->size,
                                        .sh_link = section->linked.index,
                                        .sh_addralign = section->alignment,
                                        .sh_entsize = entry_size_of(section)});
        writer->names_size += section->name.length + 1;
        writer->symbol_table += section->relocations.count != 0;
    }
    for (uint32_t id = 1; id < section_count; id++) {
        uint32_t count = object->sections.items[id].relocations.count;
        if (!count)
            continue;
        Elf64_Shdr header = table_header(SHT_RELA, count, sizeof(Elf64_Rela));
        header.sh_flags = SHF_INFO_LINK | (object->sections.items[id].flags & SHF_GROUP);
        header.sh_link = writer->symbol_table;
        header.sh_info = id;
        add_header(writer, header);
        writer->names_size += strlen(RELOCATIONS_PREFIX);
    }

    Elf64_Shdr symbols = table_header(SHT_SYMTAB, writer->symbol_count, sizeof(Elf64_Sym));
    symbols.sh_link = writer->symbol_table + 1;
    symbols.sh_info = writer->first_global;
    add_header(writer, symbols);

    bool needs_extended_indices = section_count > SHN_LORESERVE;
    writer->names_size += sizeof ".symtab" + sizeof ".strtab" + (needs_extended_indices ? sizeof ".symtab_shndx" : 0);
    writer->name_table =
        add_header(writer, (Elf64_Shdr){.sh_type = SHT_STRTAB, .sh_size = writer->names_size, .sh_addralign = 1});
    if (needs_extended_indices) {
        Elf64_Shdr indices = table_header(SHT_SYMTAB_SHNDX, writer->symbol_count, sizeof(Elf64_Word));
        indices.sh_link = writer->symbol_table;
        writer->extended_index_table = add_header(writer, indices);
    }
    writer->file_size = align_up(writer->file_size, alignof(Elf64_Shdr)) + writer->header_count * sizeof(Elf64_Shdr);
}

// ---- Bytes

static void *contents_of(const Writer *writer, uint32_t header) {
    return writer->file + writer->headers[header].sh_offset;
}

static uint32_t append_text(StringTable *table, Str text) {
    uint32_t offset = table->size;
    if (text.length)
        memcpy(table->start + offset, text.data, text.length);
    table->size += (uint32_t)text.length;
    return offset;
}

static uint32_t add_name(StringTable *table, Str name) {
    uint32_t offset = append_text(table, name);
    table->size++;
    return offset;
}

static void write_relocations(const Writer *writer, const ObjSection *section, Elf64_Rela *out) {
    VEC_EACH(relocation, &section->relocations) {
        uint32_t index = writer->symbol_indices[relocation->symbol.index];
        int64_t addend = relocation->addend;
        if (!index) {
            const ObjSymbol *label = object_symbol(writer->object, relocation->symbol);
            index = writer->section_symbol_indices[label->section.index];
            addend += (int64_t)label->value;
        }
        *out++ = (Elf64_Rela){relocation->offset, ELF64_R_INFO(index, relocation->type), addend};
    }
}

static void write_sections(Writer *writer) {
    uint32_t relocations_header = writer->object->sections.count;
    for (uint32_t id = 1; id < writer->object->sections.count; id++) {
        const ObjSection *section = &writer->object->sections.items[id];
        if (section->type != SHT_NOBITS)
            object_copy_contents(section, contents_of(writer, id));
        if (section->relocations.count) {
            write_relocations(writer, section, contents_of(writer, relocations_header));
            // The section's own name is the tail of this one.
            writer->headers[relocations_header++].sh_name = append_text(&writer->names, str_from(RELOCATIONS_PREFIX));
        }
        if (section->signature.index) {
            writer->headers[id].sh_link = writer->symbol_table;
            writer->headers[id].sh_info = writer->symbol_indices[section->signature.index];
        }
        writer->headers[id].sh_name = add_name(&writer->names, section->name);
    }
}

static void write_differences(const Writer *writer) {
    Object *object = writer->object;
    VEC_EACH(difference, &object->differences) {
        const ObjSymbol *plus = object_symbol(object, difference->plus);
        const ObjSymbol *minus = object_symbol(object, difference->minus);
        assert(plus->section.index == minus->section.index);
        uint64_t value = plus->value - minus->value + (uint64_t)difference->addend;
        memcpy((char *)contents_of(writer, difference->section.index) + difference->offset, &value, difference->size);
    }
}

static Elf64_Section section_index_of(const Writer *writer, uint32_t symbol_index, uint32_t section) {
    if (section < SHN_LORESERVE)
        return (Elf64_Section)section;
    ((Elf64_Word *)contents_of(writer, writer->extended_index_table))[symbol_index] = section;
    return SHN_XINDEX;
}

static void write_symbols(Writer *writer) {
    const Object *object = writer->object;
    Elf64_Sym *table = contents_of(writer, writer->symbol_table);
    if (writer->source_name.length)
        table[1] = (Elf64_Sym){.st_name = add_name(&writer->names, writer->source_name),
                               .st_info = ELF64_ST_INFO(STB_LOCAL, STT_FILE),
                               .st_shndx = SHN_ABS};
    for (uint32_t id = 1; id < object->sections.count; id++) {
        uint32_t index = writer->section_symbol_indices[id];
        if (index)
            table[index] = (Elf64_Sym){.st_info = ELF64_ST_INFO(STB_LOCAL, STT_SECTION),
                                       .st_shndx = section_index_of(writer, index, id)};
    }
    for (uint32_t id = 1; id < object->symbols.count; id++) {
        uint32_t index = writer->symbol_indices[id];
        if (!index)
            continue;
        const ObjSymbol *symbol = &object->symbols.items[id];
        unsigned binding = symbol->binding == STB_LOCAL && !is_local(symbol) ? STB_GLOBAL : symbol->binding;
        table[index] = (Elf64_Sym){.st_name = add_name(&writer->names, symbol->name),
                                   .st_info = (unsigned char)ELF64_ST_INFO(binding, symbol->type),
                                   .st_other = symbol->visibility,
                                   .st_shndx = symbol->place == SYMBOL_IN_SECTION
                                                   ? section_index_of(writer, index, symbol->section.index)
                                               : symbol->place == SYMBOL_COMMON   ? SHN_COMMON
                                               : symbol->place == SYMBOL_ABSOLUTE ? SHN_ABS
                                                                                  : SHN_UNDEF,
                                   .st_value = symbol->value,
                                   .st_size = symbol->size};
    }
}

static bool uses_gnu_extensions(const Object *object) {
    VEC_EACH(symbol, &object->symbols)
        if (symbol->type == STT_GNU_IFUNC || symbol->binding == STB_GNU_UNIQUE)
            return true;
    VEC_EACH(section, &object->sections)
        if (section->flags & SHF_GNU_RETAIN)
            return true;
    return false;
}

static void write_headers(Writer *writer) {
    Elf64_Shdr *headers = writer->headers;
    headers[writer->symbol_table].sh_name = add_name(&writer->names, STR(".symtab"));
    headers[writer->name_table].sh_name = add_name(&writer->names, STR(".strtab"));
    if (writer->extended_index_table)
        headers[writer->extended_index_table].sh_name = add_name(&writer->names, STR(".symtab_shndx"));
    assert(writer->names.size == writer->names_size);

    // A number that is too large for the file header goes in the blank section header.
    if (writer->header_count >= SHN_LORESERVE)
        headers[0].sh_size = writer->header_count;
    if (writer->name_table >= SHN_LORESERVE)
        headers[0].sh_link = writer->name_table;

    size_t headers_size = writer->header_count * sizeof(Elf64_Shdr);
    memcpy(writer->file + writer->file_size - headers_size, headers, headers_size);
    *(Elf64_Ehdr *)writer->file =
        (Elf64_Ehdr){.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT,
                                 uses_gnu_extensions(writer->object) ? ELFOSABI_GNU : ELFOSABI_NONE},
                     .e_type = ET_REL,
                     .e_machine = EM_X86_64,
                     .e_version = EV_CURRENT,
                     .e_shoff = writer->file_size - headers_size,
                     .e_ehsize = sizeof(Elf64_Ehdr),
                     .e_shentsize = sizeof(Elf64_Shdr),
                     .e_shnum = headers[0].sh_size ? 0 : (Elf64_Half)writer->header_count,
                     .e_shstrndx = headers[0].sh_link ? SHN_XINDEX : (Elf64_Half)writer->name_table};
}

Str object_write_elf(Object *object, Str source_name) {
    // Without this section, linkers make the stack executable.
    if (!object->stack_is_unstated)
        object_section(object, STR(".note.GNU-stack"), SHT_PROGBITS, 0);

    Writer writer = {.object = object, .source_name = source_name};
    resolve_aliases(object);
    number_symbols(&writer);
    fill_groups(object);
    lay_out(&writer);

    writer.file = pool_alloc(object->arena.pool, writer.file_size);
    writer.names = (StringTable){contents_of(&writer, writer.name_table), 1};
    write_sections(&writer);
    write_differences(&writer);
    write_symbols(&writer);
    write_headers(&writer);
    return (Str){writer.file, writer.file_size};
}
