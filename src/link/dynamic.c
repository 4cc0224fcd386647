#include "link/dynamic.h"

#include "link/dynamic_relocations.h"
#include "link/dynamic_symbols.h"
#include "link/sections.h"
#include "link/symbols.h"
#include "link/versions.h"

typedef struct {
    const Linker *linker;
    Arena *arena;
    VEC(Elf64_Dyn) entries;
} Table;

uint32_t dynamic_add_string(Linker *linker, const char *text) {
    uint32_t offset = linker->dynamic_strings.count;
    bytes_append(&linker->arena, &linker->dynamic_strings, text, strlen(text) + 1);
    return offset;
}

static uint32_t add_name(Linker *linker, int64_t tag, const char *text) {
    uint32_t offset = dynamic_add_string(linker, text);
    VEC_PUSH(&linker->arena, &linker->dynamic_names, (Elf64_Dyn){tag, {offset}});
    return offset;
}

// One entry, with colons between the distinct items.
static void add_list(Linker *linker, int64_t tag, const StringList *items) {
    const char *joined = NULL;
    Map seen = {0};
    VEC_EACH(item, items)
        if (!(*map_slot(&linker->arena, &seen, str_from(*item)))++)
            joined = joined ? arena_format(&linker->arena, "%s:%s", joined, *item) : *item;
    if (joined)
        add_name(linker, tag, joined);
}

// The dynamic linker looks only at the program, which therefore repeats what its libraries ask for.
static void add_auditors(Linker *linker) {
    StringList inherited = {0};
    VEC_EACH(name, &linker->options->dependency_auditors)
        VEC_PUSH(&linker->arena, &inherited, *name);
    VEC_EACH(library, &linker->needed_libraries)
        if ((*library)->dynamic.auditors)
            VEC_PUSH(&linker->arena, &inherited, (*library)->dynamic.auditors);
    add_list(linker, DT_AUDIT, &linker->options->auditors);
    add_list(linker, DT_DEPAUDIT, &inherited);
}

static void add_names(Linker *linker) {
    const LinkOptions *options = linker->options;
    dynamic_add_string(linker, "");
    VEC_EACH(library, &linker->libraries)
        if ((*library)->is_needed)
            (*library)->name_offset = add_name(linker, DT_NEEDED, (*library)->needed_name);
    if (options->soname)
        add_name(linker, DT_SONAME, options->soname);
    add_list(linker, options->old_run_path_tag ? DT_RPATH : DT_RUNPATH, &options->run_paths);
    add_auditors(linker);
    VEC_EACH(name, &options->filters)
        add_name(linker, DT_FILTER, *name);
    VEC_EACH(name, &options->auxiliary_filters)
        add_name(linker, DT_AUXILIARY, *name);
}

static void add(Table *table, int64_t tag, uint64_t value) {
    VEC_PUSH(table->arena, &table->entries, (Elf64_Dyn){tag, {value}});
}

static void add_unless_zero(Table *table, int64_t tag, uint64_t value) {
    if (value)
        add(table, tag, value);
}

// True if the section is there. `size_tag` may be DT_NULL.
static bool add_section(Table *table, StandardOutput output, int64_t address_tag, int64_t size_tag) {
    if (!link_has_output(table->linker, output))
        return false;
    add(table, address_tag, link_output_address(table->linker, output));
    if (size_tag != DT_NULL)
        add(table, size_tag, link_output(table->linker, output)->header.sh_size);
    return true;
}

static void add_function(Table *table, int64_t tag, const char *name) {
    const Symbol *symbol = symbols_find(table->linker, str_from(name));
    if (symbol && symbol_is_defined(symbol))
        add(table, tag, symbol->value);
}

static void add_flags(Table *table) {
    const Linker *linker = table->linker;
    const LinkOptions *options = linker->options;
    if (linker->has_text_relocations)
        add(table, DT_TEXTREL, 0);
    add_unless_zero(
        table, DT_FLAGS,
        (options->dynamic_flags_1 & DF_1_ORIGIN ? DF_ORIGIN : 0) |
            (options->dynamic_flags_1 & DF_1_NOW ? DF_BIND_NOW : 0) | (linker->has_text_relocations ? DF_TEXTREL : 0) |
            (linker->needs_static_tls ? DF_STATIC_TLS : 0) |
            (linker->is_shared && options->symbolic == SYMBOLIC_ALL && !options->dynamic_lists.count ? DF_SYMBOLIC
                                                                                                     : 0));
    add_unless_zero(table, DT_FLAGS_1, options->dynamic_flags_1 | (options->kind == LINK_PIE ? DF_1_PIE : 0));
}

// The same tags before and after the layout, which only fills in the values.
static Table build_table(const Linker *linker, Arena *arena) {
    Table table = {linker, arena, {0}};
    VEC_EACH(entry, &linker->dynamic_names)
        add(&table, entry->d_tag, entry->d_un.d_val);
    add_function(&table, DT_INIT, link_init_name(linker));
    add_function(&table, DT_FINI, link_fini_name(linker));
    add_section(&table, OUT_PREINIT_ARRAY, DT_PREINIT_ARRAY, DT_PREINIT_ARRAYSZ);
    add_section(&table, OUT_INIT_ARRAY, DT_INIT_ARRAY, DT_INIT_ARRAYSZ);
    add_section(&table, OUT_FINI_ARRAY, DT_FINI_ARRAY, DT_FINI_ARRAYSZ);
    add_section(&table, OUT_HASH, DT_HASH, DT_NULL);
    add_section(&table, OUT_GNU_HASH, DT_GNU_HASH, DT_NULL);
    add_section(&table, OUT_DYNSTR, DT_STRTAB, DT_STRSZ);
    add_section(&table, OUT_DYNSYM, DT_SYMTAB, DT_NULL);
    add(&table, DT_SYMENT, sizeof(Elf64_Sym));
    if (!linker->is_shared)
        add(&table, DT_DEBUG, 0);
    add_section(&table, OUT_GOT_PLT, DT_PLTGOT, DT_NULL);
    if (add_section(&table, OUT_RELA_PLT, DT_JMPREL, DT_PLTRELSZ))
        add(&table, DT_PLTREL, DT_RELA);
    if (add_section(&table, OUT_RELA_DYN, DT_RELA, DT_RELASZ))
        add(&table, DT_RELAENT, sizeof(Elf64_Rela));
    add_unless_zero(&table, DT_RELACOUNT, linker->relative_count);
    if (add_section(&table, OUT_RELR_DYN, DT_RELR, DT_RELRSZ))
        add(&table, DT_RELRENT, sizeof(Elf64_Relr));
    add_section(&table, OUT_VERSYM, DT_VERSYM, DT_NULL);
    if (add_section(&table, OUT_VERDEF, DT_VERDEF, DT_NULL))
        add(&table, DT_VERDEFNUM, link_output(linker, OUT_VERDEF)->header.sh_info);
    if (add_section(&table, OUT_VERNEED, DT_VERNEED, DT_NULL))
        add(&table, DT_VERNEEDNUM, link_output(linker, OUT_VERNEED)->header.sh_info);
    add_flags(&table);
    for (uint64_t i = 0; i <= linker->options->spare_dynamic_tags; i++)
        add(&table, DT_NULL, 0);
    return table;
}

void dynamic_allocate(Linker *linker) {
    const char *interpreter = linker->options->interpreter;
    if (interpreter && !linker->is_shared && !link_has_output(linker, OUT_INTERP))
        sections_add_bytes(linker, OUT_INTERP, (Str){interpreter, strlen(interpreter) + 1}, 1);
    add_names(linker);
    dynamic_relocations_allocate(linker);
    dynamic_symbols_choose(linker);
    versions_allocate(linker);
    dynamic_symbols_allocate(linker);
    Arena scratch = linker->arena;
    uint64_t size = build_table(linker, &scratch).entries.count * sizeof(Elf64_Dyn);
    sections_add(linker, OUT_DYNAMIC, SECTION_DYNAMIC, size, alignof(Elf64_Dyn));
}

void dynamic_write(const Linker *linker, Arena scratch, char *out) {
    Table table = build_table(linker, &scratch);
    memcpy(out, table.entries.items, table.entries.count * sizeof(Elf64_Dyn));
}
