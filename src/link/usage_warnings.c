#include "link/usage_warnings.h"

#include "link/object_file.h"
#include "link/symbols.h"

#define PREFIX STR(".gnu.warning")

typedef struct {
    Linker *linker;
    VEC(Str) texts;
    uint32_t *by_id; // 1 + an index; NULL until a name with a warning is in use
} Warnings;

static Str text_of(const ElfFile *elf, uint32_t index) {
    Str contents = elf_section_contents(elf, index);
    return contents.length ? (Str){contents.data, strnlen(contents.data, contents.length)} : STR("");
}

// `object` is NULL for a shared library, whose warnings hold only for the names that it supplies.
static void collect(Warnings *warnings, const ElfFile *elf, const ObjectFile *object, uint32_t library) {
    Linker *linker = warnings->linker;
    for (uint32_t i = 1; i < elf->section_count; i++) {
        if (elf->sections[i].sh_type != SHT_PROGBITS || (!object && elf->sections[i].sh_flags & SHF_ALLOC))
            continue;
        Str name = str_from(elf_section_name(elf, i));
        if (!str_starts_with(name, PREFIX))
            continue;
        if (name.length == PREFIX.length) {
            if (object)
                diag_warning(linker->diags, WARN_UNNAMED, NO_LOC, "'%s' says: %.*s",
                             object_file_name(&linker->arena, object), STR_ARGS(text_of(elf, i)));
            continue;
        }
        const char *warned = name.data + PREFIX.length + 1;
        const Symbol *symbol = symbols_find(linker, str_from(warned));
        if (!symbol || !symbol->is_referenced ||
            (!object && (symbol->state != STATE_SHARED || symbol->file != library)))
            continue;
        if (!warnings->by_id)
            warnings->by_id = ARENA_ARRAY(&linker->arena, uint32_t, linker->symbols.count);
        VEC_PUSH(&linker->arena, &warnings->texts, text_of(elf, i));
        warnings->by_id[symbols_intern(linker, warned)] = warnings->texts.count;
    }
}

// Only what ends up in the output counts, so that --gc-sections silences the warning with the code.
static bool is_used(const ObjectFile *file, uint32_t symbol) {
    for (uint32_t i = 1; i < file->elf.section_count; i++) {
        if (!section_is_live(&file->sections[i]))
            continue;
        ElfRelocations relocations = section_relocations(file, &file->sections[i]);
        for (size_t j = 0; j < relocations.count; j++)
            if (ELF64_R_SYM(relocations.items[j].r_info) == symbol)
                return true;
    }
    return false;
}

static void warn_user(const Warnings *warnings, const ObjectFile *file) {
    Linker *linker = warnings->linker;
    for (uint32_t i = file->symbols.first_global; i < file->symbols.count; i++) {
        uint32_t number = warnings->by_id[file->ids[i - file->symbols.first_global]];
        if (!number || file->symbols.items[i].st_shndx != SHN_UNDEF || !is_used(file, i))
            continue;
        Diag *diag =
            diag_warning(linker->diags, WARN_UNNAMED, NO_LOC, "%.*s", STR_ARGS(warnings->texts.items[number - 1]));
        diag_note(diag, NO_LOC, "'%s' is used in %s",
                  link_shown_name(linker, &linker->arena, object_global(linker, file, i)->name),
                  object_file_describe(&linker->arena, file));
    }
}

void usage_warnings_report(Linker *linker) {
    Warnings warnings = {.linker = linker};
    VEC_EACH(file, &linker->objects)
        if ((*file)->has_warnings)
            collect(&warnings, &(*file)->elf, *file, 0);
    VEC_EACH(library, &linker->needed_libraries)
        collect(&warnings, &(*library)->elf, NULL, (*library)->id);
    for (uint32_t i = 1; warnings.by_id && i < linker->objects.count; i++)
        warn_user(&warnings, linker->objects.items[i]);
}
