#include "link/got.h"

#include "link/libraries.h"
#include "link/sections.h"
#include "link/symbols.h"
#include "x64/relocation.h"

enum { WORD = sizeof(uint64_t), OWN_MODULE = 1, LARGEST_COPY_ALIGNMENT = 1 << 30, LARGEST_COPY_LOG2 = 40 };

static uint32_t add_entry(Linker *linker, const Symbol *symbol, GotEntryKind kind) {
    VEC_PUSH(&linker->arena, &linker->got, (GotEntry){symbol, kind});
    return linker->got.count;
}

static uint32_t add_pair(Linker *linker, const Symbol *symbol, GotEntryKind first, GotEntryKind second) {
    add_entry(linker, symbol, first);
    return add_entry(linker, symbol, second) - 1;
}

static Str address_key(const ElfSymbol *entry) {
    return (Str){(const char *)entry + offsetof(Elf64_Sym, st_value), sizeof entry->st_value};
}

// The copy that the variable has under any of its names, or NULL.
static InputSection *find_copy(const Linker *linker, const SharedLibrary *library, const ElfSymbol *entry) {
    uint32_t number = map_get(&library->copies, address_key(entry));
    if (!number)
        return NULL;
    const Symbol *copied = linker->copies.items[number - 1];
    const ElfSymbol *original = symbol_entry(linker, copied);
    bool is_alias =
        entry->st_shndx == original->st_shndx && ELF64_ST_TYPE(entry->st_info) == ELF64_ST_TYPE(original->st_info);
    return is_alias ? copied->section : NULL;
}

// The library must find a copy under each of the variable's names: libc writes to `environ` as `__environ`.
static void move_aliases(Linker *linker, const SharedLibrary *library) {
    const ElfSymbols *table = &library->dynamic.symbols;
    for (uint32_t i = table->first_global; i < table->count; i++) {
        const ElfSymbol *entry = &table->items[i];
        InputSection *copy = ELF64_ST_TYPE(entry->st_info) == STT_FUNC ? NULL : find_copy(linker, library, entry);
        if (!copy)
            continue;
        Symbol *alias = link_symbol(linker, symbols_intern(linker, elf_symbol_name(table, i)));
        libraries_search(linker, alias);
        if (alias->state == STATE_SHARED && alias->file == library->id && alias->index == i) {
            alias->section = copy;
            alias->is_preemptible = true;
            alias->needs |= NEEDS_DYNAMIC_SYMBOL;
        }
    }
}

static void add_copy(Linker *linker, Symbol *symbol) {
    SharedLibrary *library = linker->libraries.items[symbol->file];
    const ElfSymbol *entry = symbol_entry(linker, symbol);
    if ((symbol->section = find_copy(linker, library, entry)))
        return;
    const char *obstacle = linker->options->no_copy_relocations                    ? "-z nocopyreloc forbids it"
                           : ELF64_ST_VISIBILITY(entry->st_other) == STV_PROTECTED ? "it is protected"
                           : entry->st_shndx >= library->elf.section_count         ? "it is in no section"
                           : entry->st_size >> LARGEST_COPY_LOG2                   ? "it is too large"
                                                                                   : NULL;
    if (obstacle) {
        Diag *diag = diag_error(linker->diags, NO_LOC, "the program needs its own copy of '%s' from '%s', but %s",
                                symbol->name, library->path, obstacle);
        diag_help(diag, "compile the code that uses it with -fPIC");
        return;
    }
    const ElfSection *home = &library->elf.sections[entry->st_shndx];
    uint64_t low_bits = entry->st_value | MAX(home->sh_addralign, 1) | LARGEST_COPY_ALIGNMENT;
    bool is_constant =
        !(home->sh_flags & SHF_WRITE) || !strcmp(elf_section_name(&library->elf, entry->st_shndx), ".data.rel.ro");
    symbol->section = sections_add(linker, is_constant ? OUT_DATA_REL_RO : OUT_BSS, SECTION_ZEROS, entry->st_size,
                                   low_bits & -low_bits);
    VEC_PUSH(&linker->arena, &linker->copies, symbol);
    // A bare label may share the address of a variable, whose aliases matter more.
    uint32_t *number = map_slot(&linker->arena, &library->copies, address_key(entry));
    if (!*number || symbol->type == STT_OBJECT)
        *number = linker->copies.count;
}

static void allocate_slots(Linker *linker, Symbol *symbol, SymbolList *indirect_functions) {
    uint8_t needs = symbol->needs;
    if (!(needs & ~NEEDS_DYNAMIC_SYMBOL))
        return;
    Slots slots = {0};
    if (needs & NEEDS_GOT)
        slots.got = add_entry(linker, symbol, GOT_ADDRESS);
    if (needs & NEEDS_TLS_OFFSET)
        slots.tls_offset = add_entry(linker, symbol, GOT_TLS_FROM_THREAD);
    if (needs & NEEDS_TLS_PAIR)
        slots.tls_pair = add_pair(linker, symbol, GOT_TLS_MODULE, GOT_TLS_IN_MODULE);
    if (needs & NEEDS_TLS_DESCRIPTOR)
        slots.tls_descriptor = add_pair(linker, symbol, GOT_TLS_DESCRIPTOR, GOT_UNUSED);
    if (needs & NEEDS_PLT)
        VEC_PUSH(&linker->arena, symbol->is_preemptible ? &linker->plt : indirect_functions, symbol);
    else if (needs & NEEDS_FIXED_ADDRESS)
        add_copy(linker, symbol);
    linker->needs_static_tls |= linker->is_shared && needs & NEEDS_TLS_OFFSET;
    symbol->slots = linker->slots.count;
    VEC_PUSH(&linker->arena, &linker->slots, slots);
}

static void add_sections(Linker *linker) {
    uint32_t count = linker->plt.count;
    if (linker->got.count)
        sections_add(linker, OUT_GOT, SECTION_GOT, (uint64_t)linker->got.count * WORD, WORD);
    if (count || linker->needs_got_base)
        sections_add(linker, OUT_GOT_PLT, SECTION_GOT_PLT, x64_plt_slot_offset(count), WORD);
    if (count) {
        sections_add(linker, OUT_PLT, SECTION_PLT, x64_plt_entry_offset(count), X64_PLT_ENTRY_SIZE);
        if (linker->marks_branch_targets)
            sections_add(linker, OUT_SECOND_PLT, SECTION_PLT, (uint64_t)count * X64_PLT_ENTRY_SIZE, X64_PLT_ENTRY_SIZE)
                ->detail = true;
        sections_add(linker, OUT_RELA_PLT, SECTION_PLT_RELOCATIONS, count * sizeof(Elf64_Rela), WORD);
    }
    link_output(linker, OUT_GOT_PLT)->is_relro = linker->options->dynamic_flags_1 & DF_1_NOW;
}

void got_allocate(Linker *linker) {
    VEC_PUSH(&linker->arena, &linker->slots, (Slots){0});
    SymbolList indirect_functions = {0};
    for (uint32_t id = 1; id < linker->symbols.count; id++)
        allocate_slots(linker, link_symbol(linker, id), &indirect_functions);
    VEC_EACH(library, &linker->needed_libraries)
        if ((*library)->copies.count)
            move_aliases(linker, *library);
    VEC_EACH(file, &linker->objects) {
        for (uint32_t i = 0; (*file)->promoted && i < (*file)->symbols.first_global; i++) {
            if (!(*file)->promoted[i])
                continue;
            VEC_PUSH(&linker->arena, &linker->promoted, (*file)->promoted[i]);
            allocate_slots(linker, (*file)->promoted[i], &indirect_functions);
        }
    }
    if (linker->needs_tls_module_pair)
        linker->tls_module_pair = add_pair(linker, NULL, GOT_TLS_MODULE, GOT_UNUSED);

    // Last, since their resolvers run at once and may call the others.
    VEC_EACH(symbol, &indirect_functions)
        VEC_PUSH(&linker->arena, &linker->plt, *symbol);
    for (uint32_t i = 0; i < linker->plt.count; i++)
        linker->slots.items[linker->plt.items[i]->slots].plt = i + 1;
    add_sections(linker);
}

GotWord got_describe(const Linker *linker, GotEntry entry) {
    static const uint32_t dynamic_types[] = {
        [GOT_ADDRESS] = DYNAMIC_GOT,
        [GOT_TLS_MODULE] = DYNAMIC_TLS_MODULE,
        [GOT_TLS_IN_MODULE] = DYNAMIC_TLS_IN_MODULE,
        [GOT_TLS_FROM_THREAD] = DYNAMIC_TLS_FROM_THREAD,
        [GOT_TLS_DESCRIPTOR] = DYNAMIC_TLS_DESCRIPTOR,
    };
    const Symbol *symbol = entry.symbol;
    if (entry.kind == GOT_UNUSED)
        return (GotWord){0};
    if (symbol && symbol->is_preemptible)
        return (GotWord){0, dynamic_types[entry.kind], symbol->dynamic_index};
    if (!symbol || entry.kind == GOT_TLS_MODULE)
        return linker->is_shared ? (GotWord){.type = DYNAMIC_TLS_MODULE} : (GotWord){.value = OWN_MODULE};
    if (entry.kind == GOT_ADDRESS)
        return (GotWord){symbol->value, symbol->section && linker->is_position_independent ? DYNAMIC_RELATIVE : 0, 0};
    if (entry.kind == GOT_TLS_FROM_THREAD && !linker->is_shared)
        return (GotWord){.value = symbol->value - linker->thread_pointer};
    return (GotWord){symbol->value - linker->tls_start, entry.kind == GOT_TLS_IN_MODULE ? 0 : dynamic_types[entry.kind],
                     0};
}

void got_write(const Linker *linker, char *out) {
    ElfXword *word = (ElfXword *)out;
    VEC_EACH(entry, &linker->got)
        *word++ = got_describe(linker, *entry).value;
}

void got_write_plt(const Linker *linker, const InputSection *table, char *out) {
    uint64_t slots = link_output_address(linker, OUT_GOT_PLT);
    if (table->detail)
        x64_write_second_plt(out, table->address, slots, linker->plt.count);
    else
        x64_write_plt(out, table->address, slots, linker->plt.count, linker->marks_branch_targets);
}

void got_write_plt_slots(const Linker *linker, char *out) {
    ElfXword *word = memset(out, 0, x64_plt_slot_offset(0));
    word[0] = link_output_address(linker, OUT_DYNAMIC);
    uint64_t unbound =
        link_output_address(linker, OUT_PLT) + (linker->marks_branch_targets ? 0 : X64_PLT_UNBOUND_OFFSET);
    for (uint32_t i = 0; i < linker->plt.count; i++)
        word[X64_PLT_RESERVED_SLOTS + i] = unbound + x64_plt_entry_offset(i);
}

void got_write_plt_relocations(const Linker *linker, char *out) {
    ElfRelocation *relocations = (ElfRelocation *)out;
    for (uint32_t i = 0; i < linker->plt.count; i++) {
        const Symbol *symbol = linker->plt.items[i];
        uint64_t slot = link_output_address(linker, OUT_GOT_PLT) + x64_plt_slot_offset(i);
        if (symbol->is_preemptible)
            relocations[i] = (Elf64_Rela){slot, ELF64_R_INFO(symbol->dynamic_index, DYNAMIC_PLT), 0};
        else
            relocations[i] = (Elf64_Rela){slot, DYNAMIC_INDIRECT, (int64_t)linker->slots.items[symbol->slots].resolver};
    }
}
