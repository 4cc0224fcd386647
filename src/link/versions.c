#include "link/versions.h"

#include "link/dynamic.h"
#include "link/sections.h"

static void append_definition(Linker *linker, Bytes *table, const Version *version, uint16_t number, bool is_last) {
    uint32_t name_count = 1 + version->parents.count;
    Elf64_Verdef definition = {
        .vd_version = VER_DEF_CURRENT,
        .vd_flags = number == VER_NDX_GLOBAL ? VER_FLG_BASE : 0,
        .vd_ndx = number,
        .vd_cnt = (uint16_t)name_count,
        .vd_hash = elf_sysv_hash(str_from(version->name)),
        .vd_aux = sizeof definition,
        .vd_next = is_last ? 0 : (uint32_t)(sizeof definition + name_count * sizeof(Elf64_Verdaux)),
    };
    bytes_append(&linker->arena, table, &definition, sizeof definition);
    for (uint32_t i = 0; i < name_count; i++) {
        Elf64_Verdaux name = {dynamic_add_string(linker, i ? version->parents.items[i - 1] : version->name),
                              i + 1 == name_count ? 0 : sizeof name};
        bytes_append(&linker->arena, table, &name, sizeof name);
    }
}

const char *versions_file_name(const Linker *linker) {
    const LinkOptions *options = linker->options;
    return options->soname ? options->soname : options->output_path ? basename(options->output_path) : "";
}

// The first definition names the file itself.
static void add_definitions(Linker *linker) {
    Version base = {.name = versions_file_name(linker)};
    Bytes table = {0};
    append_definition(linker, &table, &base, VER_NDX_GLOBAL, false);
    for (uint32_t i = 0; i < linker->versions.count; i++)
        append_definition(linker, &table, &linker->versions.items[i], (uint16_t)(FIRST_VERSION + i),
                          i + 1 == linker->versions.count);
    sections_add_bytes(linker, OUT_VERDEF, bytes_text(&table), sizeof(uint64_t));
    link_output(linker, OUT_VERDEF)->header.sh_info = linker->versions.count + 1;
}

// The output's number for a version of a library.
static uint16_t need_version(Linker *linker, SharedLibrary *library, uint32_t its_number) {
    if (!library->output_versions)
        library->output_versions = ARENA_ARRAY(&linker->arena, uint16_t, library->dynamic.version_names.count);
    if (!library->output_versions[its_number]) {
        uint32_t number = FIRST_VERSION + linker->versions.count + linker->needed_version_count++;
        if (number >= ELF_VERSION_HIDDEN)
            diag_fatal(linker->diags, NO_LOC, "the output needs more than %d symbol versions", ELF_VERSION_HIDDEN);
        library->output_versions[its_number] = (uint16_t)number;
    }
    return library->output_versions[its_number];
}

static uint16_t version_of(Linker *linker, const Symbol *symbol) {
    if (symbol->state != STATE_SHARED)
        return symbol->version;
    SharedLibrary *library = linker->libraries.items[symbol->file];
    if (!elf_version_name(&library->dynamic, symbol->index))
        return VER_NDX_GLOBAL;
    return need_version(linker, library, elf_version_number(&library->dynamic, symbol->index));
}

// glibc refuses packed relocations from a file that does not ask for this version, so that older ones cannot
// silently ignore them.
static void need_packed_relocations(Linker *linker, SharedLibrary *library) {
    const StringList *names = &library->dynamic.version_names;
    for (uint32_t i = 0; i < names->count; i++)
        if (names->items[i] && !strcmp(names->items[i], "GLIBC_ABI_DT_RELR"))
            need_version(linker, library, i);
}

static void append_needs(Linker *linker, Bytes *table, const SharedLibrary *library, bool is_last) {
    const StringList *names = &library->dynamic.version_names;
    uint16_t left = 0;
    for (uint32_t i = 0; i < names->count; i++)
        left += library->output_versions[i] != 0;
    Elf64_Verneed need = {VER_NEED_CURRENT, left, library->name_offset, sizeof need,
                          is_last ? 0 : (uint32_t)(sizeof need + left * sizeof(Elf64_Vernaux))};
    bytes_append(&linker->arena, table, &need, sizeof need);
    for (uint32_t i = 0; i < names->count; i++) {
        if (!library->output_versions[i])
            continue;
        Elf64_Vernaux version = {elf_sysv_hash(str_from(names->items[i])), 0, library->output_versions[i],
                                 dynamic_add_string(linker, names->items[i]), --left ? sizeof version : 0};
        bytes_append(&linker->arena, table, &version, sizeof version);
    }
}

static void add_needs(Linker *linker) {
    uint32_t left = 0;
    VEC_EACH(library, &linker->needed_libraries)
        left += (*library)->output_versions != NULL;
    link_output(linker, OUT_VERNEED)->header.sh_info = left;
    Bytes table = {0};
    VEC_EACH(library, &linker->needed_libraries)
        if ((*library)->output_versions)
            append_needs(linker, &table, *library, !--left);
    sections_add_bytes(linker, OUT_VERNEED, bytes_text(&table), sizeof(uint64_t));
}

void versions_allocate(Linker *linker) {
    uint32_t count = linker->dynamic_symbols.count + 1;
    uint16_t *numbers = ARENA_ARRAY(&linker->arena, uint16_t, count);
    for (uint32_t i = 1; i < count; i++)
        numbers[i] = version_of(linker, linker->dynamic_symbols.items[i - 1]);
    if (link_has_output(linker, OUT_RELR_DYN))
        VEC_EACH(library, &linker->needed_libraries)
            need_packed_relocations(linker, *library);
    if (linker->versions.count)
        add_definitions(linker);
    if (linker->needed_version_count)
        add_needs(linker);
    if (linker->versions.count || linker->needed_version_count)
        sections_add_bytes(linker, OUT_VERSYM, (Str){(const char *)numbers, count * sizeof *numbers}, sizeof *numbers);
}
