#include "link/hints.h"

#include <ctype.h>
#include <glob.h>
#include <stdlib.h>

#include "link/object_file.h"
#include "link/symbols.h"
#include "obj/archive.h"

enum { LONGEST_COMPARED = 32 };

// The libraries that people most often forget. They are tried first, and for some, libNAME.so is only a script.
static const char *const usual_libraries[] = {"libm.so.6",     "libstdc++.so.6",  "libatomic.so.1",   "libgomp.so.1",
                                              "libtinfo.so.6", "libncurses.so.6", "libquadmath.so.0", "libssl.so",
                                              "libcrypto.so",  "libreadline.so",  "libz.so",          "libcrypt.so",
                                              "libresolv.so"};

static bool hint_own_entry(Linker *linker, Diag *diag, const Symbol *symbol) {
    for (uint32_t number = 1; number < linker->objects.count; number++) {
        const ObjectFile *file = linker->objects.items[number];
        for (uint32_t i = 1; i < file->symbols.count; i++) {
            const ElfSymbol *entry = &file->symbols.items[i];
            if (!elf_symbol_section(&file->symbols, i) || ELF64_ST_TYPE(entry->st_info) == STT_SECTION ||
                strcmp(elf_symbol_name(&file->symbols, i), symbol->name) != 0)
                continue;
            diag_note(diag, NO_LOC, "%s defines '%s', but %s", object_file_describe(&linker->arena, file),
                      link_shown_name(linker, &linker->arena, symbol->name),
                      i < file->symbols.first_global
                          ? "as static, which other files cannot see"
                          : "in a group of sections that an earlier file also has, without it");
            return true;
        }
    }
    return false;
}

static bool library_defines(const ElfDynamic *dynamic, Symbol *symbol) {
    return elf_find_dynamic(dynamic, symbol_base_name(symbol), symbol_gnu_hash(symbol), STR(""));
}

static bool hint_unusable_library(const Linker *linker, Diag *diag, Symbol *symbol) {
    VEC_EACH(library, &linker->libraries) {
        if (!library_defines(&(*library)->dynamic, symbol))
            continue;
        if (symbol->has_version_suffix)
            diag_note(diag, NO_LOC, "%s has it, but not in that version", (*library)->path);
        else if (symbol->visibility != STV_DEFAULT)
            diag_note(diag, NO_LOC, "%s has it, but a hidden symbol cannot come from a shared library",
                      (*library)->path);
        else if ((*library)->is_dependency)
            diag_help(diag, "it is in %s, which only another library names: add it to the command", (*library)->path);
        else
            continue;
        return true;
    }
    return false;
}

static bool index_names(const Archive *archive, Str name) {
    for (Str names = archive->symbol_names; names.length;)
        if (str_equal(str_take_until(&names, '\0'), name))
            return true;
    return false;
}

static bool hint_if_defined_in(Linker *linker, Diag *diag, Symbol *symbol, const char *path) {
    Arena scratch = linker->arena;
    File file;
    ElfFile elf;
    ElfDynamic dynamic;
    Archive archive;
    if (file_read_among_many(&scratch, path, &file))
        return false;
    bool defines = archive_has_magic(file.contents)
                       ? !archive_open(&archive, file.contents) && index_names(&archive, symbol_base_name(symbol))
                       : !elf_open(&elf, file.contents) && !elf_open_dynamic(&scratch, &elf, &dynamic) &&
                             library_defines(&dynamic, symbol);
    if (!defines)
        return false;
    const char *name = basename(path), *suffix = strstr(name, ".so") ? strstr(name, ".so") : strrchr(name, '.');
    Str option = {name + strlen("lib"), (size_t)(suffix - name) - strlen("lib")};
    diag_help(diag, "'%s' is in %s: add -l%.*s to the command", link_shown_name(linker, &linker->arena, symbol->name),
              name, STR_ARGS(option));
    return true;
}

static bool hint_usual_library(Linker *linker, Diag *diag, Symbol *symbol) {
    for (size_t i = 0; i < COUNT_OF(usual_libraries); i++)
        VEC_EACH(folder, &linker->library_folders)
            if (hint_if_defined_in(linker, diag, symbol,
                                   arena_format(&linker->arena, "%s/%s", *folder, usual_libraries[i])))
                return true;
    return false;
}

// The sanitizers' libraries wrap other libraries' functions, and are not what is missing.
static bool hint_installed_library(Linker *linker, Diag *diag, Symbol *symbol, const char *suffix) {
    bool is_found = false;
    VEC_EACH(folder, &linker->library_folders) {
        glob_t paths;
        if (is_found || glob(arena_format(&linker->arena, "%s/lib*%s", *folder, suffix), 0, NULL, &paths))
            continue;
        for (size_t i = 0; i < paths.gl_pathc && !is_found; i++)
            is_found = !strstr(basename(paths.gl_pathv[i]), "san.") &&
                       hint_if_defined_in(linker, diag, symbol, paths.gl_pathv[i]);
        globfree(&paths);
    }
    return is_found;
}

// The name of a C++ function outside any namespace, whose symbol is _Z, the name's length, the name and its types.
static Str unmangled_name(const char *name) {
    if (name[0] != '_' || name[1] != 'Z' || !isdigit((uint8_t)name[2]))
        return STR("");
    char *start;
    size_t length = strtoul(name + 2, &start, 10);
    return length < strlen(start) ? (Str){start, length} : STR("");
}

// Counts insertions, deletions, replacements and swaps of neighbours; a change of case is free.
static unsigned edit_distance(Str a, Str b) {
    uint16_t rows[3][LONGEST_COMPARED + 1];
    for (size_t j = 0; j <= b.length; j++)
        rows[0][j] = (uint16_t)j;
    for (size_t i = 1; i <= a.length; i++) {
        uint16_t *row = rows[i % 3], *above = rows[(i - 1) % 3], *two_above = rows[(i + 1) % 3];
        row[0] = (uint16_t)i;
        for (size_t j = 1; j <= b.length; j++) {
            int cost = above[j - 1] + (tolower((uint8_t)a.data[i - 1]) != tolower((uint8_t)b.data[j - 1]));
            cost = MIN(cost, MIN(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && a.data[i - 1] == b.data[j - 2] && a.data[i - 2] == b.data[j - 1])
                cost = MIN(cost, two_above[j - 2] + 1);
            row[j] = (uint16_t)cost;
        }
    }
    return rows[a.length % 3][b.length];
}

typedef struct {
    Str wanted;
    unsigned limit; // a candidate must be nearer than this
    const char *nearest, *other_language;
} Search;

// What two names share at their ends costs nothing, and long names mostly differ in a short middle.
static void trim_common_ends(Str *a, Str *b) {
    for (; a->length && b->length && a->data[0] == b->data[0]; a->length--, b->length--)
        a->data++, b->data++;
    while (a->length && b->length && a->data[a->length - 1] == b->data[b->length - 1])
        a->length--, b->length--;
}

static void consider(Search *search, const char *candidate) {
    Str a = search->wanted, b = str_from(candidate);
    if (str_equal(unmangled_name(candidate), a) || (b.length && str_equal(unmangled_name(a.data), b)))
        search->other_language = candidate;
    if (MAX(a.length, b.length) - MIN(a.length, b.length) >= search->limit || str_equal(a, b))
        return;
    trim_common_ends(&a, &b);
    unsigned distance = MAX(a.length, b.length) <= LONGEST_COMPARED ? edit_distance(a, b) : search->limit;
    if (distance < search->limit) {
        search->limit = distance;
        search->nearest = candidate;
    }
}

static bool hint_similar_name(Linker *linker, Diag *diag, const Symbol *symbol) {
    Search search = {symbol_name(symbol), symbol->name_length < 4 ? 1 : symbol->name_length < 10 ? 2 : 3, NULL, NULL};
    for (uint32_t id = 1; id < linker->symbols.count; id++) {
        const Symbol *other = link_symbol(linker, id);
        if (symbol_is_defined(other) || other->offers)
            consider(&search, other->name);
    }
    VEC_EACH(library, &linker->libraries) {
        const ElfSymbols *table = &(*library)->dynamic.symbols;
        for (uint32_t i = table->first_global; i < table->count; i++)
            if (table->items[i].st_shndx != SHN_UNDEF)
                consider(&search, elf_symbol_name(table, i));
    }
    if (search.other_language)
        diag_help(diag, "'%s' is defined, which is the same name in %s: declare it 'extern \"C\"' in the C++ code",
                  link_shown_name(linker, &linker->arena, search.other_language),
                  unmangled_name(symbol->name).length ? "C" : "C++");
    else if (search.nearest)
        diag_help(diag, "did you mean '%s'?", link_shown_name(linker, &linker->arena, search.nearest));
    return search.other_language || search.nearest;
}

void hints_for_undefined(Linker *linker, Diag *diag, Symbol *symbol) {
    if (hint_own_entry(linker, diag, symbol) || hint_unusable_library(linker, diag, symbol))
        return;
    const LinkHost *host = linker->options->host;
    if (!host && str_equal(symbol_name(symbol), STR("main"))) {
        diag_help(diag, "a program needs a function 'main'; to compile without linking, use -c");
        return;
    }
    if (hint_usual_library(linker, diag, symbol) || hint_similar_name(linker, diag, symbol))
        return;
    if (host) // it may try again at once, and reading every library takes as long as a thousand links
        diag_help(diag, "%s", host->advice);
    else if (!hint_installed_library(linker, diag, symbol, ".so"))
        hint_installed_library(linker, diag, symbol, ".a");
}
