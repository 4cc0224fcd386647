// Numbers the sections and symbols that stay, and makes all that holds those numbers: the tables of symbols and names,
// relocations, groups, and the links in section headers. The order of each is that of GNU's tools.
#include "obj/string_tails.h"
#include "tools/objcopy/model.h"

enum { SHT_LLVM_ADDRESS_SIGNIFICANCE = 0x6fff4c03 };

typedef struct {
    Model *model;
    Indexes sections;                                             // by their numbers
    uint32_t symbols, large_indexes, symbol_names, section_names; // the new tables, or 0
} Tables;

static void set_contents(Section *section, Str contents) {
    section->contents = contents.data;
    section->header.sh_size = contents.length;
}

static uint64_t word_size(const Model *model) {
    return elf_record_size(&model->output, ELF_ADDRESS);
}

// ---- Numbers

static void number_section(Tables *tables, uint32_t index) {
    Section *section = model_section(tables->model, index);
    if (!index || section->is_removed)
        return;
    section->number = tables->sections.count;
    VEC_PUSH(tables->model->arena, &tables->sections, index);
}

static uint32_t add_table(Tables *tables, const char *name, uint32_t type, uint64_t alignment, uint64_t entry_size) {
    uint32_t index = tables->model->sections.count;
    model_add_section(tables->model, name, ROLE_TABLE,
                      (Elf64_Shdr){.sh_type = type, .sh_addralign = alignment, .sh_entsize = entry_size});
    number_section(tables, index);
    return index;
}

static void number_sections(Tables *tables) {
    Model *model = tables->model;
    bool has_symbols = model->symbol_order.count;
    VEC_RESERVE(model->arena, &tables->sections, model->sections.count);
    VEC_PUSH(model->arena, &tables->sections, 0);
    VEC_EACH(index, &model->section_order)
        if (model_section(model, *index)->header.sh_type == SHT_GROUP)
            number_section(tables, *index);
    VEC_EACH(index, &model->section_order) {
        const Section *section = model_section(model, *index);
        if (section->header.sh_type != SHT_GROUP)
            number_section(tables, *index);
        number_section(tables, section->relocations);
        has_symbols |= model_section(model, section->relocations)->number != 0;
    }
    if (has_symbols) {
        tables->symbols =
            add_table(tables, ".symtab", SHT_SYMTAB, word_size(model), elf_record_size(&model->output, ELF_SYMBOL));
        if (tables->sections.count > SHN_LORESERVE - 2)
            tables->large_indexes = add_table(tables, ".symtab_shndx", SHT_SYMTAB_SHNDX, 4, 4);
        tables->symbol_names = add_table(tables, ".strtab", SHT_STRTAB, 1, 0);
    }
    tables->section_names = add_table(tables, ".shstrtab", SHT_STRTAB, 1, 0);
}

// ---- Strings

static TableString table_string(const char *text) {
    return (TableString){text, (uint32_t)strlen(text) + 1, 0};
}

// None of the strings is empty.
static void fill_string_table(const Model *model, uint32_t table, TableString *strings, uint32_t count) {
    uint64_t size = string_tails_place(*model->arena, strings, count, 1, 1);
    if (size > UINT32_MAX)
        model_fail(model, "would have more than 4 GB of names");
    char *text = arena_alloc(model->arena, size);
    text[0] = '\0';
    for (uint64_t i = 0, end = 1; i < count; i++) {
        if (strings[i].offset != end)
            continue;
        memcpy(text + end, strings[i].data, strings[i].size);
        end += strings[i].size;
    }
    set_contents(model_section(model, table), (Str){text, size});
}

static void name_sections(Tables *tables) {
    Model *model = tables->model;
    Indexes order = {0};
    VEC_RESERVE(model->arena, &order, 2 * (size_t)model->section_order.count + 4);
    order.items[order.count++] = tables->symbols;
    order.items[order.count++] = tables->symbol_names;
    order.items[order.count++] = tables->section_names;
    VEC_EACH(index, &model->section_order) {
        order.items[order.count++] = *index;
        order.items[order.count++] = model_section(model, *index)->relocations;
    }
    order.items[order.count++] = tables->large_indexes;
    TableString *names = ARENA_ARRAY_UNSET(model->arena, TableString, order.count);
    uint32_t count = 0;
    VEC_EACH(index, &order) {
        Section *section = model_section(model, *index);
        section->header.sh_name = 0;
        if (!section->number || !*section->name)
            continue;
        names[count] = table_string(section->name);
        order.items[count++] = *index;
    }
    fill_string_table(model, tables->section_names, names, count);
    for (uint32_t i = 0; i < count; i++)
        model_section(model, order.items[i])->header.sh_name = names[i].offset;
}

// ---- Symbols

// Gives the number of the first that is not local.
static uint32_t number_symbols(const Model *model, Symbol **numbered) {
    uint32_t next_local = 1, first_global = 1;
    VEC_EACH(index, &model->symbol_order)
        first_global += ELF64_ST_BIND(model->symbols.items[*index].entry.st_info) == STB_LOCAL;
    uint32_t next_global = first_global;
    VEC_EACH(index, &model->symbol_order) {
        Symbol *symbol = &model->symbols.items[*index];
        symbol->number = ELF64_ST_BIND(symbol->entry.st_info) == STB_LOCAL ? next_local++ : next_global++;
        numbered[symbol->number] = symbol;
    }
    return first_global;
}

static bool is_gnu_extension(const Elf64_Sym *entry) {
    return ELF64_ST_TYPE(entry->st_info) == STT_GNU_IFUNC || ELF64_ST_BIND(entry->st_info) == STB_GNU_UNIQUE;
}

static void make_symbol_table(Tables *tables) {
    Model *model = tables->model;
    uint32_t count = model->symbol_order.count + 1, name_count = 0;
    Symbol **numbered = ARENA_ARRAY_UNSET(model->arena, Symbol *, count);
    Elf64_Sym *entries = ARENA_ARRAY_UNSET(model->arena, Elf64_Sym, count);
    uint32_t *large = tables->large_indexes ? ARENA_ARRAY(model->arena, uint32_t, count) : NULL;
    TableString *names = ARENA_ARRAY_UNSET(model->arena, TableString, count);
    Section *table = model_section(model, tables->symbols);
    table->header.sh_info = number_symbols(model, numbered);
    table->header.sh_link = model_section(model, tables->symbol_names)->number;
    entries[0] = (Elf64_Sym){0};
    for (uint32_t i = 1; i < count; i++) {
        const Symbol *symbol = numbered[i];
        uint32_t section = model_section(model, symbol->section)->number;
        entries[i] = symbol->entry;
        if (section)
            entries[i].st_shndx = (uint16_t)(section < SHN_LORESERVE ? section : SHN_XINDEX);
        if (large && section >= SHN_LORESERVE)
            large[i] = section;
        entries[i].st_name = *symbol->name && ELF64_ST_TYPE(symbol->entry.st_info) != STT_SECTION;
        if (entries[i].st_name)
            names[name_count++] = table_string(symbol->name);
        if (is_gnu_extension(&entries[i]) && !model->header.e_ident[EI_OSABI])
            model->header.e_ident[EI_OSABI] = ELFOSABI_GNU;
    }
    fill_string_table(model, tables->symbol_names, names, name_count);
    for (uint32_t i = 1; i < count; i++)
        if (entries[i].st_name)
            entries[i].st_name = names++->offset;
    set_contents(table, elf_pack_records(model->arena, &model->output, ELF_SYMBOL, entries, count));
    if (large) {
        set_contents(model_section(model, tables->large_indexes), (Str){(char *)large, count * sizeof *large});
        model_section(model, tables->large_indexes)->header.sh_link = table->number;
    }
}

// ---- What refers to sections and symbols

static void renumber_relocations(const Tables *tables, Section *table) {
    const Model *model = tables->model;
    const Section *target = model_section(model, table->header.sh_info);
    ElfRelocations old = model_relocations(model, table);
    Elf64_Rela *entries = ARENA_ARRAY_UNSET(model->arena, Elf64_Rela, old.count), *next = entries;
    const Symbol *symbols = model->symbols.items;
    bool is_object = model->header.e_type == ET_REL, is_stripped = model->request->stripping == STRIP_ALL;
    uint64_t shift = is_object ? 0 : target->header.sh_addr - model->input.sections[table->header.sh_info].sh_addr;
    for (const ElfRelocation *at = old.items; at < old.items + old.count; at++) {
        const Symbol *symbol = &symbols[ELF64_R_SYM(at->r_info)];
        if (!is_stripped || symbol->is_needed)
            *next++ = (Elf64_Rela){at->r_offset + shift, ELF64_R_INFO(symbol->number, ELF64_R_TYPE(at->r_info)),
                                   at->r_addend};
    }
    ElfRecord record = table->header.sh_type == SHT_REL ? ELF_REL : ELF_RELA;
    table->name = arena_concat(model->arena, record == ELF_REL ? ".rel" : ".rela", target->name);
    table->header =
        (Elf64_Shdr){.sh_type = table->header.sh_type,
                     .sh_flags = SHF_INFO_LINK | (model_section(model, target->group)->number ? SHF_GROUP : 0),
                     .sh_link = model_section(model, tables->symbols)->number,
                     .sh_info = target->number,
                     .sh_addralign = word_size(model),
                     .sh_entsize = elf_record_size(&model->output, record)};
    set_contents(table, elf_pack_records(model->arena, &model->output, record, entries, (size_t)(next - entries)));
}

static void renumber_group(const Tables *tables, Section *group) {
    const Model *model = tables->model;
    size_t count;
    const ElfWord *old = group_words(group, &count);
    uint32_t *words = ARENA_ARRAY_UNSET(model->arena, uint32_t, 2 * count), *next = words;
    *next++ = old[0];
    for (size_t i = 1; i < count; i++) {
        const Section *member = model_section(model, old[i]);
        if (member->role != ROLE_CONTENTS || !member->number)
            continue;
        *next++ = member->number;
        if (model_section(model, member->relocations)->number)
            *next++ = model_section(model, member->relocations)->number;
    }
    set_contents(group, (Str){(char *)words, (size_t)(next - words) * sizeof *words});
    group->header.sh_link = model_section(model, tables->symbols)->number;
    group->header.sh_info = model->symbols.items[group->header.sh_info].number;
}

static uint32_t number_of(const Tables *tables, uint32_t index) {
    const Model *model = tables->model;
    if (index && index == model->symbol_table)
        return model_section(model, tables->symbols)->number;
    return index < model->input.section_count ? model_section(model, index)->number : 0;
}

// Relocations for the dynamic linker apply to the section that their name tells, but those of the PLT to its GOT.
static void link_dynamic_relocations(const Tables *tables, Section *section) {
    const Model *model = tables->model;
    const char *prefix = section->header.sh_type == SHT_REL ? ".rel" : ".rela", *name = section->name;
    uint32_t target = 0;
    if (strncmp(name, prefix, strlen(prefix)) == 0) {
        name += strlen(prefix);
        bool is_plt = strcmp(name, ".plt") == 0;
        target = model_find_section(model, is_plt ? ".got.plt" : name);
        target = is_plt && !target ? model_find_section(model, ".got") : target;
    }
    section->header.sh_link = model_section(model, model_find_section(model, ".dynsym"))->number;
    if (!section->header.sh_link)
        section->header.sh_link = model_section(model, tables->symbols)->number;
    section->header.sh_info = model_section(model, target)->number;
    section->header.sh_flags |= target ? SHF_INFO_LINK : 0;
}

static void relink(const Tables *tables, Section *section) {
    const Model *model = tables->model;
    Elf64_Shdr *header = &section->header;
    bool has_info_link = header->sh_flags & SHF_INFO_LINK;
    header->sh_flags &= ~(uint64_t)SHF_INFO_LINK;
    if (!model_section(model, section->group)->number)
        header->sh_flags &= ~(uint64_t)SHF_GROUP;
    if (header->sh_type == SHT_INIT_ARRAY || header->sh_type == SHT_FINI_ARRAY || header->sh_type == SHT_PREINIT_ARRAY)
        header->sh_entsize = word_size(model);
    if (header->sh_flags & SHF_LINK_ORDER && header->sh_link && !number_of(tables, header->sh_link))
        model_fail(model, "has a section '%s' that is tied to one that is removed", section->name);
    // These keep the numbers of the full file, so that a debugger can match the two.
    if (header->sh_type == SHT_NOBITS && !(header->sh_flags & SHF_LINK_ORDER)) {
        if (header->sh_info && model->request->stripping != STRIP_ALL_BUT_DEBUG &&
            strcmp(section->name, ".rela.plt") == 0)
            header->sh_flags |= SHF_INFO_LINK;
        return;
    }
    if ((header->sh_type == SHT_RELA || header->sh_type == SHT_REL) && header->sh_flags & SHF_ALLOC) {
        link_dynamic_relocations(tables, section);
        return;
    }
    // It lists symbols by their old numbers. With no link, linkers know not to trust it.
    header->sh_link = header->sh_type == SHT_LLVM_ADDRESS_SIGNIFICANCE ? 0 : number_of(tables, header->sh_link);
    if (has_info_link) {
        header->sh_info = number_of(tables, header->sh_info);
        header->sh_flags |= header->sh_info ? SHF_INFO_LINK : 0;
    }
}

Indexes tables_make(Model *model) {
    Tables tables = {.model = model};
    number_sections(&tables);
    if (tables.symbols)
        make_symbol_table(&tables);
    for (uint32_t i = 1; i < tables.sections.count; i++) {
        Section *section = model_section(model, tables.sections.items[i]);
        if (section->role == ROLE_RELOCATIONS)
            renumber_relocations(&tables, section);
        else if (section->header.sh_type == SHT_GROUP)
            renumber_group(&tables, section);
        else if (section->role == ROLE_CONTENTS)
            relink(&tables, section);
    }
    name_sections(&tables);
    return tables.sections;
}
