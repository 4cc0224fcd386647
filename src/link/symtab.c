#include "link/symtab.h"

#include "link/got.h"
#include "link/inputs.h"
#include "link/merge.h"
#include "link/sections.h"
#include "link/symbols.h"

static bool is_local_listed(const Linker *linker, const ObjectFile *file, uint32_t index) {
    const ElfSymbol *entry = &file->symbols.items[index];
    if (ELF64_ST_TYPE(entry->st_info) == STT_SECTION || entry->st_shndx == SHN_UNDEF)
        return false;
    const InputSection *section = object_symbol_section(file, index);
    if (section && !section_is_live(section))
        return false;
    const char *name = elf_symbol_name(&file->symbols, index);
    if (linker->options->discard == DISCARD_NONE || name[0] != '.' || name[1] != 'L')
        return true;
    return linker->options->discard == DISCARD_MERGED_LABELS && section &&
           !(section_header(file, section)->sh_flags & SHF_MERGE);
}

static void list(Worker *worker, ObjectFile *file, bool is_local, Str name, uint32_t index) {
    VEC_PUSH(&worker->arena, is_local ? &file->listed_locals : &file->listed_globals,
             (ListedSymbol){name.data, (uint32_t)name.length, index});
    *(is_local ? &file->local_names_size : &file->global_names_size) += name.length + 1;
}

void symtab_list(const Linker *linker, Worker *worker, ObjectFile *file) {
    for (uint32_t i = 1; linker->options->discard != DISCARD_LOCALS && i < file->symbols.first_global; i++)
        if (is_local_listed(linker, file, i))
            list(worker, file, true, str_from(elf_symbol_name(&file->symbols, i)), i);
    for (uint32_t i = file->symbols.first_global; i < file->symbols.count; i++) {
        if (file->id && file->symbols.items[i].st_shndx == SHN_UNDEF)
            continue;
        const Symbol *symbol = object_global(linker, file, i);
        bool is_own = !file->id || (symbol_is_defined(symbol) && symbol->file == file->id && symbol->index == i);
        if (is_own && (!symbol->section || section_is_live(symbol->section)))
            list(worker, file, symbol_is_defined(symbol) && symbol_is_hidden(symbol), symbol_name(symbol), i);
    }
}

static void retain(const Map *names, ListedSymbols *symbols, uint64_t *names_size) {
    uint32_t kept = 0;
    VEC_EACH(listed, symbols) {
        if (map_get(names, (Str){listed->name, listed->length}))
            symbols->items[kept++] = *listed;
        else
            *names_size -= listed->length + 1;
    }
    symbols->count = kept;
}

static void retain_named_symbols(Linker *linker) {
    Map names = inputs_read_names(linker, linker->options->retained_symbols_path);
    VEC_EACH(file, &linker->objects) {
        retain(&names, &(*file)->listed_locals, &(*file)->local_names_size);
        retain(&names, &(*file)->listed_globals, &(*file)->global_names_size);
    }
}

// The linker's own object lists what no other defines.
static void adopt_remaining_symbols(Linker *linker) {
    VEC(uint32_t) ids = {0};
    for (uint32_t id = 1; id < linker->symbols.count; id++) {
        const Symbol *symbol = link_symbol(linker, id);
        if (symbol_is_defined(symbol)
                ? !symbol->file
                : symbol->dynamic_index || (linker->options->emits_relocations && symbol->is_referenced))
            VEC_PUSH(&linker->arena, &ids, id);
    }
    linker->objects.items[0]->ids = ids.items;
    linker->objects.items[0]->symbols.count = ids.count;
}

static InputSection *add_share(Linker *linker, const ObjectFile *file, StandardOutput output, SectionKind kind,
                               uint64_t size) {
    InputSection *share = size ? sections_add(linker, output, kind, size, 1) : NULL;
    if (share)
        share->file = file->id;
    return share;
}

// The tables of symbols and names come last, and get none.
static uint32_t add_section_symbols(Linker *linker) {
    uint32_t count = 0;
    for (uint32_t i = 1; i < linker->outputs.count; i++)
        count += link_has_output(linker, i) && i != OUT_SYMTAB && i != OUT_STRTAB && i != OUT_SHSTRTAB;
    linker->section_symbols = ARENA_ARRAY(&linker->arena, Elf64_Sym, count);
    linker->section_symbol_count = count;
    sections_add_bytes(linker, OUT_SYMTAB, (Str){(const char *)linker->section_symbols, count * sizeof(Elf64_Sym)}, 1);
    return count;
}

void symtab_allocate(Linker *linker) {
    adopt_remaining_symbols(linker);
    symtab_list(linker, &linker->own_worker, linker->objects.items[0]);
    if (linker->options->retained_symbols_path)
        retain_named_symbols(linker);
    sections_add(linker, OUT_SYMTAB, SECTION_ZEROS, sizeof(Elf64_Sym), alignof(Elf64_Sym));
    sections_add(linker, OUT_STRTAB, SECTION_ZEROS, 1, 1);
    uint64_t local_count = 1 + (linker->options->emits_relocations ? add_section_symbols(linker) : 0), names_size = 1;
    VEC_EACH(item, &linker->objects) {
        ObjectFile *file = *item;
        uint64_t size = file->local_names_size + file->global_names_size;
        add_share(linker, file, OUT_SYMTAB, SECTION_LOCAL_SYMBOLS, file->listed_locals.count * sizeof(Elf64_Sym));
        file->symbol_names = add_share(linker, file, OUT_STRTAB, SECTION_SYMBOL_NAMES, size);
        local_count += file->listed_locals.count;
        names_size += size;
    }
    VEC_EACH(file, &linker->objects)
        add_share(linker, *file, OUT_SYMTAB, SECTION_GLOBAL_SYMBOLS, (*file)->listed_globals.count * sizeof(Elf64_Sym));
    if (names_size > UINT32_MAX)
        diag_fatal(linker->diags, NO_LOC, "the names of the symbols take more than 4 GB; link with -s or -x");
    link_output(linker, OUT_SYMTAB)->header.sh_info = (uint32_t)local_count;
}

SymbolNumbers symtab_number_symbols(Linker *linker) {
    for (uint32_t i = 0; i < MIN(linker->section_symbol_count, linker->layout.count); i++)
        linker->section_symbols[i] = (Elf64_Sym){.st_info = ELF64_ST_INFO(STB_LOCAL, STT_SECTION),
                                                 .st_shndx = (uint16_t)(i + 1),
                                                 .st_value = linker->layout.items[i]->header.sh_addr};
    SymbolNumbers numbers = {ARENA_ARRAY(&linker->arena, uint32_t, linker->symbols.count),
                             ARENA_ARRAY(&linker->arena, uint32_t *, linker->objects.count)};
    VEC_EACH(file, &linker->objects)
        numbers.locals[(*file)->id] = ARENA_ARRAY(&linker->arena, uint32_t, (*file)->symbols.first_global + 1);
    VEC_EACH(item, &link_output(linker, OUT_SYMTAB)->members) {
        const InputSection *share = *item;
        if (share->kind != SECTION_LOCAL_SYMBOLS && share->kind != SECTION_GLOBAL_SYMBOLS)
            continue;
        const ObjectFile *file = linker->objects.items[share->file];
        uint32_t number = (uint32_t)(share->address / sizeof(Elf64_Sym)), first = file->symbols.first_global;
        VEC_EACH(listed, share->kind == SECTION_LOCAL_SYMBOLS ? &file->listed_locals : &file->listed_globals)
            *(listed->index < first ? &numbers.locals[file->id][listed->index]
                                    : &numbers.globals[file->ids[listed->index - first]]) = number++;
    }
    return numbers;
}

static void place_entry(const Linker *linker, Elf64_Sym *entry, const InputSection *section, uint64_t address) {
    uint16_t number = section ? link_output(linker, section->output)->number : 0;
    entry->st_shndx = number ? number : SHN_ABS;
    entry->st_value = ELF64_ST_TYPE(entry->st_info) == STT_TLS ? address - linker->tls_start : address;
}

Elf64_Sym symtab_describe(const Linker *linker, const Symbol *symbol) {
    if (!symbol_is_defined(symbol) && !symbol->section) {
        uint8_t binding = symbol->is_required ? STB_GLOBAL : STB_WEAK;
        return (Elf64_Sym){.st_info = ELF64_ST_INFO(binding, symbol->type), .st_value = symbol->value};
    }
    uint8_t binding =
        symbol_is_defined(symbol) ? symbol->binding : ELF64_ST_BIND(symbol_entry(linker, symbol)->st_info);
    Elf64_Sym entry = {
        .st_info = ELF64_ST_INFO(symbol_is_hidden(symbol) ? STB_LOCAL : binding, symbol->type),
        .st_other = symbol_is_hidden(symbol) ? STV_DEFAULT : symbol->visibility,
        .st_size = symbol_size(linker, symbol),
    };
    place_entry(linker, &entry, symbol->section,
                got_is_indirect_function(symbol) ? linker->slots.items[symbol->slots].resolver : symbol->value);
    return entry;
}

static Elf64_Sym describe_local(const Linker *linker, const ObjectFile *file, uint32_t index) {
    Elf64_Sym entry = file->symbols.items[index];
    const InputSection *section = object_symbol_section(file, index);
    if (section)
        place_entry(linker, &entry, section, section_address_of(file, section, entry.st_value));
    return entry;
}

void symtab_write(const Linker *linker, const InputSection *share, char *out) {
    const ObjectFile *file = linker->objects.items[share->file];
    bool is_local = share->kind == SECTION_LOCAL_SYMBOLS;
    uint64_t name_offset = file->symbol_names->address + (is_local ? 0 : file->local_names_size);
    ElfSymbol *next = (ElfSymbol *)out;
    VEC_EACH(listed, is_local ? &file->listed_locals : &file->listed_globals) {
        Elf64_Sym entry = listed->index < file->symbols.first_global
                              ? describe_local(linker, file, listed->index)
                              : symtab_describe(linker, object_global(linker, file, listed->index));
        entry.st_name = (uint32_t)name_offset;
        name_offset += listed->length + 1;
        *next++ = entry;
    }
}

static char *write_names(const ListedSymbols *symbols, char *out) {
    VEC_EACH(listed, symbols) {
        out = mempcpy(out, listed->name, listed->length);
        *out++ = '\0';
    }
    return out;
}

void symtab_write_names(const ObjectFile *file, char *out) {
    write_names(&file->listed_globals, write_names(&file->listed_locals, out));
}
