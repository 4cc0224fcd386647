// Decides which symbols stay, and with what names and bindings. Needs: the sections are edited.
#include "obj/declarations.h"
#include "tools/objcopy/model.h"

static unsigned type_of(const Symbol *symbol) {
    return ELF64_ST_TYPE(symbol->entry.st_info);
}

static unsigned binding_of(const Symbol *symbol) {
    return ELF64_ST_BIND(symbol->entry.st_info);
}

static bool is_undefined(const Symbol *symbol) {
    return symbol->entry.st_shndx == SHN_UNDEF;
}

static bool is_common(const Symbol *symbol) {
    return !symbol->section && !is_undefined(symbol) && symbol->entry.st_shndx != SHN_ABS;
}

// ---- Reading

static const char *new_name(const Model *model, const char *name) {
    const Request *request = model->request;
    uint32_t number = request->redefined.count ? map_get(&request->redefined, str_from(name)) : 0;
    name = number ? request->new_names.items[number - 1] : name;
    return request->symbol_prefix ? arena_concat(model->arena, request->symbol_prefix, name) : name;
}

static void read_symbols(Model *model, bool renames) {
    const ElfSymbols *input = &model->input_symbols;
    const char *problem = elf_check_symbols(&model->input, input);
    if (problem)
        model_fail(model, "%s", problem);
    size_t room = (size_t)input->count + model->request->added_symbols.count + 1;
    VEC_RESERVE(model->arena, &model->symbols, room);
    VEC_RESERVE(model->arena, &model->symbol_order, room);
    model->symbols.items[0] = (Symbol){.name = ""};
    model->symbols.count = MAX(input->count, 1);
    for (uint32_t i = 1; i < input->count; i++) {
        Symbol *symbol = &model->symbols.items[i];
        *symbol = (Symbol){input->items[i], elf_symbol_name(input, i), .section = elf_symbol_section(input, i)};
        const Section *section = model_section(model, symbol->section);
        if (symbol->section && section->role != ROLE_CONTENTS) {
            symbol->section = 0;
            symbol->entry.st_shndx = SHN_ABS;
        }
        if (symbol->section && model->header.e_type != ET_REL && type_of(symbol) != STT_TLS)
            symbol->entry.st_value += section->header.sh_addr - model->input.sections[symbol->section].sh_addr;
        // As in GNU's, even a marker that a linker has put there, such as gold's _end.
        if (section->header.sh_flags & SHF_TLS && type_of(symbol) != STT_SECTION)
            symbol->entry.st_info = ELF64_ST_INFO(binding_of(symbol), STT_TLS);
        if (renames && strcmp(symbol->name, "__gnu_lto_slim") == 0)
            model_fail(model, "holds only code for link-time optimization, whose symbols cannot be renamed");
        symbol->name = type_of(symbol) == STT_SECTION && !*symbol->name ? section->name : new_name(model, symbol->name);
    }
}

// With all symbols stripped, only the relocations for those that are kept by name stay.
static void mark_relocated(Model *model, Section *table) {
    const Request *request = model->request;
    ElfRelocations relocations = model_relocations(model, table);
    bool is_stripped = request->stripping == STRIP_ALL;
    Symbol *symbols = model->symbols.items;
    table->is_removed = true;
    for (const ElfRelocation *at = relocations.items; at < relocations.items + relocations.count; at++) {
        uint64_t index = ELF64_R_SYM(at->r_info);
        if (index >= model->symbols.count)
            model_fail(model, "is corrupt: a relocation in '%s' names a symbol that does not exist", table->name);
        if (is_stripped && !request_names_symbol(request, &request->kept, symbols[index].name))
            continue;
        symbols[index].is_needed = true;
        table->is_removed = false;
    }
}

static void mark_needed(Model *model) {
    VEC_EACH(section, &model->sections) {
        if (section->is_removed)
            continue;
        if (section->role == ROLE_RELOCATIONS)
            mark_relocated(model, section);
        else if (section->header.sh_type == SHT_GROUP)
            model->symbols.items[section->header.sh_info].is_needed = true;
    }
}

// ---- Which stay

static bool is_compiler_label(const char *name) {
    return (name[0] == '.' && (name[1] == 'L' || name[1] == '.')) || strncmp(name, "_.L_", 4) == 0;
}

static bool stays_by_kind(const Model *model, const Symbol *symbol) {
    const Request *request = model->request;
    Stripping stripping = request->stripping;
    if (stripping == STRIP_ALL)
        return false;
    if (binding_of(symbol) != STB_LOCAL || is_undefined(symbol)) {
        bool can_be_linked =
            model->header.e_type == ET_REL && (!is_undefined(symbol) || binding_of(symbol) == STB_WEAK);
        return can_be_linked || stripping != STRIP_UNNEEDED;
    }
    if (type_of(symbol) == STT_SECTION || type_of(symbol) == STT_FILE)
        return stripping != STRIP_DEBUG && stripping != STRIP_UNNEEDED;
    return stripping != STRIP_UNNEEDED && request->discarding != DISCARD_LOCALS &&
           !(request->discarding == DISCARD_LABELS && is_compiler_label(symbol->name));
}

static bool stays(const Model *model, const Symbol *symbol) {
    const Request *request = model->request;
    const Section *section = model_section(model, symbol->section);
    bool is_named = request_names_symbol(request, &request->stripped, symbol->name);
    if (symbol->is_needed && section->is_removed)
        model_fail(model, "needs the symbol '%s' for a relocation, so its section '%s' cannot be removed", symbol->name,
                   section->name);
    if (symbol->is_needed && is_named)
        model_fail(model, "needs the symbol '%s' for a relocation, so it cannot be stripped", symbol->name);
    if (symbol->is_needed || (symbol->section ? section->is_removed : model->drops_sectionless))
        return symbol->is_needed;
    if (type_of(symbol) == STT_SECTION &&
        (!symbol->section ||
         (model->header.e_type != ET_REL && !request->keeps_section_symbols && !model->has_relocations)))
        return false;
    if (!is_named && stays_by_kind(model, symbol) &&
        !request_names_symbol(request, &request->stripped_if_unneeded, symbol->name))
        return true;
    return (request->keeps_file_symbols && type_of(symbol) == STT_FILE) ||
           request_names_symbol(request, &request->kept, symbol->name);
}

static unsigned new_binding(const Request *request, const Symbol *symbol) {
    const char *name = symbol->name;
    unsigned binding = binding_of(symbol), visibility = ELF64_ST_VISIBILITY(symbol->entry.st_other);
    if (binding == STB_LOCAL)
        return type_of(symbol) != STT_SECTION && request_names_symbol(request, &request->globalized, name) ? STB_GLOBAL
                                                                                                           : STB_LOCAL;
    if (is_common(symbol))
        return binding;
    if (request->weakens_all || request_names_symbol(request, &request->weakened, name))
        binding = STB_WEAK;
    if (is_undefined(symbol) || binding == STB_GNU_UNIQUE)
        return binding;
    bool is_localized =
        request_names_symbol(request, &request->localized, name) ||
        (!name_set_is_empty(&request->only_global) && !request_names_symbol(request, &request->only_global, name)) ||
        (request->localizes_hidden && (visibility == STV_HIDDEN || visibility == STV_INTERNAL));
    return is_localized ? STB_LOCAL : binding;
}

// ---- New ones

static void add_symbol(Model *model, const AddedSymbol *added) {
    Symbol symbol = {
        {.st_info = ELF64_ST_INFO(added->binding, added->type), .st_shndx = SHN_ABS, .st_value = added->value},
        .name = added->name};
    if (added->section && !(symbol.section = model_find_section(model, added->section)))
        model_fail(model, "has no section '%s' for the symbol '%s'", added->section, added->name);
    if (symbol.section && model->header.e_type != ET_REL)
        symbol.entry.st_value += model_section(model, symbol.section)->header.sh_addr;
    Indexes *order = &model->symbol_order;
    uint32_t place = added->before ? 0 : order->count;
    while (place < order->count && strcmp(model->symbols.items[order->items[place]].name, added->before) != 0)
        place++;
    if (added->before && place == order->count)
        model_fail(model, "has no symbol '%s' to put '%s' before", added->before, added->name);
    memmove(order->items + place + 1, order->items + place, (order->count++ - place) * sizeof *order->items);
    order->items[place] = model->symbols.count;
    model->symbols.items[model->symbols.count++] = symbol;
}

// ---- Lathe's own section

// It names symbols by their text. A record follows its symbol's new name, and goes when other objects can no longer
// see that symbol. A file that is left with no symbols cannot be linked, so its records do no harm.
static void update_declarations(Model *model, Section *section) {
    Map visible = {0}; // from the name in the input
    VEC_EACH(index, &model->symbol_order)
        if (*index < model->input_symbols.count && binding_of(&model->symbols.items[*index]) != STB_LOCAL)
            *map_slot(model->arena, &visible, str_from(elf_symbol_name(&model->input_symbols, *index))) = *index;
    Bytes records = {0};
    Declaration declaration;
    for (DeclarationReader reader = {.rest = section_contents(section)}; declaration_read(&reader, &declaration);) {
        uint32_t index = map_get(&visible, declaration.name);
        declaration.name = str_from(model->symbols.items[index].name);
        if (index)
            declaration_append(model->arena, &records, &declaration);
    }
    Str head = declarations_head(model->arena, records.count);
    Bytes unit = {0};
    bytes_append(model->arena, &unit, head.data, head.length);
    bytes_append(model->arena, &unit, records.items, records.count);
    section->contents = unit.items;
    section->header.sh_size = unit.count;
}

void symbols_edit(Model *model) {
    const Request *request = model->request;
    if (request->stripping == STRIP_ALL && name_set_is_empty(&request->kept) && !request->keeps_file_symbols &&
        !request->added_symbols.count) {
        VEC_EACH(section, &model->sections)
            section->is_removed |= section->role == ROLE_RELOCATIONS;
        return;
    }
    bool changes_interface = request->redefined.count || request->symbol_prefix;
    read_symbols(model, changes_interface);
    mark_needed(model);
    for (uint32_t i = 1; i < model->symbols.count; i++) {
        Symbol *symbol = &model->symbols.items[i];
        bool is_kept = stays(model, symbol);
        unsigned binding = is_kept ? new_binding(request, symbol) : STB_LOCAL;
        changes_interface |= binding == STB_LOCAL && binding_of(symbol) != STB_LOCAL;
        symbol->entry.st_info = ELF64_ST_INFO(binding, type_of(symbol));
        if (is_kept)
            model->symbol_order.items[model->symbol_order.count++] = i;
    }
    VEC_EACH(added, &request->added_symbols)
        add_symbol(model, added);
    uint32_t declarations = changes_interface ? model_find_section(model, DECLARATIONS_SECTION) : 0;
    if (declarations && model_section(model, declarations)->contents)
        update_declarations(model, model_section(model, declarations));
}
