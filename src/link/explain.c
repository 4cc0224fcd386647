#include "link/explain.h"

#include <inttypes.h>

#include "link/hints.h"
#include "link/object_file.h"
#include "link/reference.h"
#include "link/symbols.h"

// One cause often has thousands of effects, and each message costs a search.
enum { MOST_PER_ITEM = 3, MOST_SYMBOLS = 40, MOST_WITH_HINTS = 10, MOST_REFERENCES = 3 };

static const char *shown(Linker *linker, const Symbol *symbol) {
    return link_shown_name(linker, &linker->arena, symbol->name);
}

// ---- Places

// "function 'main' of main.o"
static const char *describe_place(const Linker *linker, Arena *arena, const ObjectFile *file, uint32_t section,
                                  uint64_t offset) {
    for (uint32_t i = 1; i < file->symbols.count; i++) {
        const ElfSymbol *entry = &file->symbols.items[i];
        if (elf_symbol_section(&file->symbols, i) == section && offset - entry->st_value < entry->st_size)
            return arena_format(
                arena, "%s '%s' of %s", ELF64_ST_TYPE(entry->st_info) == STT_FUNC ? "function" : "variable",
                link_shown_name(linker, arena, elf_symbol_name(&file->symbols, i)), object_file_describe(arena, file));
    }
    return arena_format(arena, "%s+0x%" PRIx64 " of %s", elf_section_name(&file->elf, section), offset,
                        object_file_describe(arena, file));
}

static const char *describe_site(const Linker *linker, Arena *arena, const ObjectFile *file,
                                 const InputSection *section, const ElfRelocation *relocation) {
    return describe_place(linker, arena, file, section_index(file, section), relocation->r_offset);
}

static const char *referent_name(const Linker *linker, Arena *arena, const ObjectFile *file,
                                 const ElfRelocation *relocation) {
    uint32_t index = ELF64_R_SYM(relocation->r_info);
    if (ELF64_ST_TYPE(file->symbols.items[index].st_info) == STT_SECTION)
        return elf_section_name(&file->elf, elf_symbol_section(&file->symbols, index));
    return link_shown_name(linker, arena, elf_symbol_name(&file->symbols, index));
}

static const char *definer_name(const Linker *linker, Arena *arena, const Symbol *symbol) {
    return symbol->state == STATE_SHARED ? linker->libraries.items[symbol->file]->path
                                         : object_file_describe(arena, linker->objects.items[symbol->file]);
}

// ---- Inputs

void explain_program_as_input(Diags *diags, const char *path) {
    Diag *diag = diag_error(diags, NO_LOC, "'%s' is a program, not an object or a library", path);
    diag_help(diag, "to name the output, put -o before it");
    diag_abandon(diags);
}

// ---- Relocations

void explain_relocation(const Linker *linker, Worker *worker, const ObjectFile *file, const InputSection *section,
                        const ElfRelocation *relocation, RelocationProblem problem) {
    static const char *const reasons[] = {
        [PROBLEM_READ_ONLY] = "would have the dynamic linker write to a read-only section",
        [PROBLEM_TEXT_RELOCATION] = "has the dynamic linker write to a read-only section (DT_TEXTREL)",
        [PROBLEM_ABSOLUTE_SYMBOL] = "is relative, but the symbol is absolute and the output can be loaded anywhere",
        [PROBLEM_DISCARDED] = "leads into a section that was discarded",
        [PROBLEM_IS_THREAD_LOCAL] = "is for an ordinary variable, but the symbol is thread-local",
        [PROBLEM_IS_NOT_THREAD_LOCAL] = "is for a thread-local variable, but the symbol is not one",
        [PROBLEM_UNKNOWN_INSTRUCTION] = "is in an instruction that the ABI does not allow for it",
        [PROBLEM_NOT_LOADED] = "cannot be used in a section that is not loaded",
    };
    if (problem != PROBLEM_TEXT_RELOCATION && worker->complaints++ >= MOST_PER_ITEM)
        return;
    Arena scratch = worker->arena;
    const char *reason = problem != PROBLEM_NEEDS_PIC      ? reasons[problem]
                         : linker->options->host           ? "cannot be used in code that is loaded into this process"
                         : linker->is_shared               ? "cannot be used in a shared library"
                         : linker->is_position_independent ? "cannot be used in a position-independent executable"
                                                           : "cannot reach into a shared library";
    const char *text = arena_format(&scratch, "the %s relocation against '%s' in %s %s",
                                    x64_relocation_name(ELF64_R_TYPE(relocation->r_info)),
                                    referent_name(linker, &worker->arena, file, relocation),
                                    describe_site(linker, &scratch, file, section, relocation), reason);
    Diag *diag = problem == PROBLEM_TEXT_RELOCATION ? diag_warning(worker->diags, WARN_UNNAMED, NO_LOC, "%s", text)
                                                    : diag_error(worker->diags, NO_LOC, "%s", text);
    const Symbol *symbol = referent_of(linker, file, ELF64_R_SYM(relocation->r_info)).symbol;
    if (problem == PROBLEM_IS_THREAD_LOCAL || problem == PROBLEM_IS_NOT_THREAD_LOCAL)
        diag_note(diag, NO_LOC, "it is defined in %s", definer_name(linker, &scratch, symbol));
    else if (problem <= PROBLEM_ABSOLUTE_SYMBOL)
        diag_help(diag, "recompile with -fPIC%s", linker->options->kind == LINK_PIE ? ", or link with -no-pie" : "");
}

void explain_overflow(const Linker *linker, Worker *worker, const ObjectFile *file, const InputSection *section,
                      const ElfRelocation *relocation, uint64_t value) {
    if (worker->complaints++ >= MOST_PER_ITEM)
        return;
    Arena scratch = worker->arena;
    uint32_t type = ELF64_R_TYPE(relocation->r_info);
    Diag *diag = diag_error(
        worker->diags, NO_LOC,
        "the %s relocation against '%s' in %s is out of range: %" PRId64 " does not fit into %d bits",
        x64_relocation_name(type), referent_name(linker, &worker->arena, file, relocation),
        describe_site(linker, &scratch, file, section, relocation), (int64_t)value, 8 * x64_relocation_info(type).size);
    VEC_EACH(output, &linker->layout) {
        const Elf64_Shdr *header = &(*output)->header;
        if (header->sh_size >> 30 == 0 || !(header->sh_flags & SHF_ALLOC) || header->sh_flags & X64_SECTION_LARGE)
            continue;
        diag_note(diag, NO_LOC, "section '%.*s' takes %" PRIu64 " MB", STR_ARGS((*output)->name),
                  header->sh_size >> 20);
        diag_help(diag, "code and static data must fit into 2 GB: allocate large arrays at run time, or compile with "
                        "-mcmodel=medium");
        return;
    }
}

void explain_unsound_relocation(Worker *worker, const ObjectFile *file, const InputSection *section,
                                const ElfRelocation *relocation) {
    uint32_t type = ELF64_R_TYPE(relocation->r_info);
    const char *name = elf_section_name(&file->elf, section_index(file, section));
    object_file_refuse(
        worker, file,
        x64_relocation_info(type).formula == FORMULA_UNKNOWN
            ? arena_format(&worker->arena, "has a relocation of the unknown type %" PRIu32 " in section '%s'", type,
                           name)
            : arena_format(&worker->arena,
                           "is corrupt: a relocation of section '%s' names a symbol or a place that does not exist",
                           name));
}

// ---- Who needs what

static bool needs(const ObjectFile *file, uint32_t index) {
    const ElfSymbol *entry = &file->symbols.items[index];
    return (entry->st_shndx == SHN_UNDEF || entry->st_shndx == SHN_COMMON) && ELF64_ST_BIND(entry->st_info) != STB_WEAK;
}

const char **explain_first_referrers(Linker *linker) {
    const char **names = ARENA_ARRAY_UNSET(&linker->arena, const char *, linker->symbols.count);
    for (uint32_t id = 1; id < linker->symbols.count; id++)
        names[id] = link_symbol(linker, id)->is_in_library ? "a shared library" : "the command line";
    for (uint32_t number = linker->objects.count - 1; number; number--) {
        const ObjectFile *file = linker->objects.items[number];
        const char *name = object_file_name(&linker->arena, file);
        for (uint32_t i = file->symbols.first_global; i < file->symbols.count; i++)
            if (needs(file, i))
                names[file->ids[i - file->symbols.first_global]] = name;
    }
    return names;
}

static void note_why_pulled(Linker *linker, Diag *diag, const ObjectFile *file) {
    if (file->pulled_by)
        diag_note(diag, NO_LOC, "%s is in the link because %s needs '%s'", object_file_name(&linker->arena, file),
                  explain_first_referrers(linker)[file->pulled_by],
                  shown(linker, link_symbol(linker, file->pulled_by)));
}

void explain_backward_reference(Linker *linker, uint32_t id, const char *library_path) {
    if (linker->backward_references++ >= MOST_SYMBOLS)
        return;
    Diag *diag =
        diag_warning(linker->diags, WARN_UNNAMED, NO_LOC, "%s needs '%s' from %s, which comes before it",
                     explain_first_referrers(linker)[id], shown(linker, link_symbol(linker, id)), library_path);
    diag_help(diag, "GNU ld would not look back: name each library after what uses it");
}

// ---- Definitions

void explain_duplicate(Linker *linker, const Symbol *symbol, const ObjectFile *file, uint32_t index) {
    if (linker->duplicates++ >= MOST_SYMBOLS) {
        if (linker->duplicates == MOST_SYMBOLS + 1)
            diag_error(linker->diags, NO_LOC, "there are more multiple definitions");
        return;
    }
    const ObjectFile *first = linker->objects.items[symbol->file];
    Diag *diag = diag_error(linker->diags, NO_LOC, "multiple definition of '%s'", shown(linker, symbol));
    diag_note(diag, NO_LOC, "it is defined in %s", object_file_describe(&linker->arena, first));
    diag_note(diag, NO_LOC, "and again in %s", object_file_describe(&linker->arena, file));
    if (linker->duplicates > MOST_WITH_HINTS)
        return;
    note_why_pulled(linker, diag, first);
    note_why_pulled(linker, diag, file);
    const InputSection *again = object_symbol_section(file, index);
    if (first->elf.image.data == file->elf.image.data)
        diag_help(diag, "the same file is given twice");
    else if (symbol->type == STT_OBJECT && again &&
             (again->output == OUT_BSS || (symbol->section && symbol->section->output == OUT_BSS)))
        diag_help(
            diag,
            "if a header defines '%s', make it 'extern' there and define it in one .c file, or compile with -fcommon",
            shown(linker, symbol));
}

void explain_common(Linker *linker, const Symbol *symbol, const ObjectFile *file) {
    diag_warning(linker->diags, WARN_UNNAMED, NO_LOC, "the common symbol '%s' is defined in both %s and %s",
                 shown(linker, symbol), definer_name(linker, &linker->arena, symbol),
                 object_file_describe(&linker->arena, file));
}

// ---- Undefined symbols

typedef struct {
    Symbol *symbol;
    Diag *diag;
    const char *last_place;
    uint32_t reference_count, places_shown, unshown;
} Missing;

static Diag *report_missing(Linker *linker, const Symbol *symbol) {
    const char *text = arena_format(&linker->arena, "undefined reference to %s'%s'",
                                    symbol->visibility == STV_DEFAULT ? "" : "hidden symbol ", shown(linker, symbol));
    return linker->options->warn_unresolved ? diag_warning(linker->diags, WARN_UNNAMED, NO_LOC, "%s", text)
                                            : diag_error(linker->diags, NO_LOC, "%s", text);
}

static void note_reference(Linker *linker, Missing *missing, const ObjectFile *file, uint32_t section,
                           uint64_t offset) {
    if (missing->reference_count++ >= MOST_REFERENCES * MOST_REFERENCES || missing->places_shown == MOST_REFERENCES) {
        missing->unshown++;
        return;
    }
    const char *place = describe_place(linker, &linker->arena, file, section, offset);
    if (missing->last_place && !strcmp(place, missing->last_place))
        return;
    diag_note(missing->diag, NO_LOC, "it is used in %s", place);
    if (!missing->places_shown++)
        note_why_pulled(linker, missing->diag, file);
    missing->last_place = place;
}

static void check_required(Linker *linker) {
    VEC_EACH(name, &linker->options->required)
        if (link_symbol(linker, symbols_intern(linker, *name))->state == STATE_UNDEFINED)
            diag_error(linker->diags, NO_LOC, "the required symbol '%s' is not defined", *name);
}

void explain_undefined(Linker *linker) {
    check_required(linker);
    VEC(Missing) all = {0};
    Map numbers = {0};
    VEC_EACH(item, &linker->objects) {
        const ObjectFile *file = *item;
        VEC_EACH(place, &file->undefined_references) {
            const ElfRelocation *relocation = object_relocation(file, *place);
            Symbol *symbol = object_global(linker, file, ELF64_R_SYM(relocation->r_info));
            uint32_t *number = map_slot(&linker->arena, &numbers, symbol_name(symbol));
            if (!*number) {
                VEC_PUSH(&linker->arena, &all,
                         (Missing){.symbol = symbol,
                                   .diag = all.count < MOST_SYMBOLS ? report_missing(linker, symbol) : NULL});
                *number = all.count;
            }
            if (*number <= MOST_SYMBOLS)
                note_reference(linker, &all.items[*number - 1], file, place->section, relocation->r_offset);
        }
    }
    for (uint32_t i = 0; i < MIN(all.count, MOST_SYMBOLS); i++) {
        const Missing *missing = &all.items[i];
        if (missing->unshown)
            diag_note(missing->diag, NO_LOC, "and %" PRIu32 " more times", missing->unshown);
        if (i < MOST_WITH_HINTS)
            hints_for_undefined(linker, missing->diag, missing->symbol);
    }
    if (all.count > MOST_SYMBOLS)
        diag_note(all.items[MOST_SYMBOLS - 1].diag, NO_LOC, "%" PRIu32 " more symbols are undefined",
                  all.count - MOST_SYMBOLS);
}

void explain_library_undefined(Linker *linker, Symbol *symbol, const SharedLibrary *library) {
    uint32_t earlier = linker->library_references++;
    if (earlier >= MOST_SYMBOLS)
        return;
    Diag *diag = report_missing(linker, symbol);
    diag_note(diag, NO_LOC, "the shared library %s needs it", library->path);
    if (symbol_is_defined(symbol))
        diag_note(diag, NO_LOC, "%s defines it, but hides it from other modules",
                  definer_name(linker, &linker->arena, symbol));
    else if (earlier < MOST_WITH_HINTS)
        hints_for_undefined(linker, diag, symbol);
}
