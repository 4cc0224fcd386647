#include "link/agreement.h"

#include "link/object_file.h"
#include "link/symbols.h"
#include "obj/declarations.h"

enum { MOST_REPORTS = 40 };

typedef struct {
    const ObjectFile *file;
    DeclarationReader reader; // about to read it
    bool is_reported;
} Definition;

typedef struct {
    Linker *linker;
    Map names; // to 1 + an index into `definitions`
    VEC(Definition) definitions;
    uint32_t report_count;
} Checker;

static DeclarationReader reader_of(const ObjectFile *file) {
    return (DeclarationReader){.rest = file->declarations};
}

// Of weak and common definitions, only the one that the link has chosen counts.
static void add_definitions(Checker *checker, const ObjectFile *file) {
    Arena *arena = &checker->linker->arena;
    Declaration declaration;
    for (DeclarationReader reader = reader_of(file), before = reader; declaration_read(&reader, &declaration);
         before = reader) {
        const Symbol *symbol =
            declaration.flags & DECLARES_DEFINITION ? symbols_find(checker->linker, declaration.name) : NULL;
        if (!symbol || !symbol_entry(checker->linker, symbol) || symbol->state == STATE_SHARED ||
            symbol->file != file->id)
            continue;
        VEC_PUSH(arena, &checker->definitions, (Definition){file, before, false});
        *map_slot(arena, &checker->names, declaration.name) = checker->definitions.count;
    }
}

static void note_declaration(Checker *checker, Diag *diag, const ObjectFile *file, const Declaration *declaration) {
    const char *verb = declaration->flags & DECLARES_DEFINITION ? "defines"
                       : declaration->flags & DECLARES_NO_PROTOTYPE && declaration->flags & DECLARES_FUNCTION
                           ? "calls"
                           : "declares";
    diag_note(diag, NO_LOC, "%.*s:%u %s it as '%.*s', in %s", STR_ARGS(declaration->file), declaration->line, verb,
              STR_ARGS(declaration->type_text), object_file_name(&checker->linker->arena, file));
}

static void check_uses(Checker *checker, const ObjectFile *file) {
    Declaration use, chosen;
    for (DeclarationReader reader = reader_of(file); declaration_read(&reader, &use);) {
        // Nothing runs a weak function that another has replaced.
        if (use.flags & DECLARES_DEFINITION && use.flags & DECLARES_FUNCTION)
            continue;
        uint32_t index = map_get(&checker->names, use.name);
        Definition *definition = index ? &checker->definitions.items[index - 1] : NULL;
        if (!definition || definition->file == file || definition->is_reported)
            continue;
        DeclarationReader at_definition = definition->reader;
        declaration_read(&at_definition, &chosen);
        const char *cause = declarations_clash(&use, &chosen);
        if (!cause || checker->report_count++ >= MOST_REPORTS)
            continue;
        definition->is_reported = true;
        Diag *diag = diag_warning(checker->linker->diags, WARN_UNNAMED, NO_LOC,
                                  "two files disagree on the type of '%.*s': %s", STR_ARGS(use.name), cause);
        note_declaration(checker, diag, definition->file, &chosen);
        note_declaration(checker, diag, file, &use);
        diag_help(diag, "declare it once, in a header that both include");
    }
}

void agreement_check(Linker *linker) {
    uint32_t described = 0;
    VEC_EACH(file, &linker->objects)
        described += (*file)->declarations.length != 0;
    if (described < 2 || linker->options->allows_mismatch)
        return;
    Checker checker = {.linker = linker};
    VEC_EACH(file, &linker->objects)
        add_definitions(&checker, *file);
    VEC_EACH(file, &linker->objects)
        check_uses(&checker, *file);
}
