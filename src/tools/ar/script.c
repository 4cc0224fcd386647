// `ar -M`: the command language of the MRI librarian. The first mistake ends the script.
#include <strings.h>
#include <unistd.h>

#include "base/file.h"
#include "tools/ar/library.h"

typedef struct {
    Job *job;
    LibraryOptions options;
    Library *current; // or NULL
    StringList words; // of a command, after its name
    uint32_t line;
    bool is_verbose, has_ended;
} Script;

static _Noreturn void refuse(const Script *script, const char *problem, const char *word) {
    diag_fatal(script->job->diags, NO_LOC, "line %u of the script: '%s' %s", script->line, word, problem);
}

static Member *claim(Script *script, Library *library, const char *name) {
    Member *member = library_claim(library, name, 0);
    if (!member)
        refuse(script, "is not in the archive", name);
    return member;
}

// The members of the archive that the first word names: those in the other words, or else all.
static void each_chosen(Script *script, void (*visit)(Script *script, Library *library, Member *member)) {
    Library *library = library_open(script->job, script->words.items[0], script->options);
    library_index_names(library);
    for (uint32_t i = 1; i < script->words.count; i++)
        visit(script, library, claim(script, library, script->words.items[i]));
    if (script->words.count == 1)
        EACH_MEMBER(member, library)
    visit(script, library, member);
}

// ---- Commands. As in GNU's, what is added goes to the front.

static void create(Script *script) {
    script->current = library_new(script->job, script->words.items[0], script->options);
}

static void open_archive(Script *script) {
    script->current = library_open(script->job, script->words.items[0], script->options);
}

static void add_copy(Script *script, Library *library, Member *member) {
    if (script->current->is_thin) {
        if (!library->is_thin)
            refuse(script, "is an ordinary archive, whose members a thin one cannot point to", library->path);
        library_add_file(script->current, &script->current->ring, member->name);
        return;
    }
    library_contents(library, member);
    Member *copy = arena_copy(&script->job->arena, member, sizeof *member);
    if (library->is_thin)
        copy->entry.name = str_from(basename(member->name));
    member_insert(&script->current->ring, copy);
}

static void add_library(Script *script) {
    each_chosen(script, add_copy);
}

static void add_modules(Script *script) {
    Member *after = &script->current->ring;
    VEC_EACH(path, &script->words)
        after = library_add_file(script->current, after, *path);
}

static void delete_modules(Script *script) {
    library_index_names(script->current);
    VEC_EACH(name, &script->words) {
        member_remove(claim(script, script->current, *name));
        for (Member *member; (member = library_claim(script->current, *name, 0));)
            member_remove(member);
    }
}

static void replace_modules(Script *script) {
    library_index_names(script->current);
    VEC_EACH(path, &script->words) {
        Member *old = library_claim(script->current, *path, 0);
        library_add_file(script->current, old ? old : script->current->ring.previous, *path);
        if (old)
            member_remove(old);
    }
}

static void extract_modules(Script *script) {
    if (script->current->is_thin)
        refuse(script, "is thin, so its members are files already", script->current->path);
    library_index_names(script->current);
    VEC_EACH(name, &script->words)
        member_extract(script->current, claim(script, script->current, *name), NULL, false);
}

static void list_member(Script *script, Library *library, Member *member) {
    member_list(library, member, script->is_verbose, false);
}

static void list_directory(Script *script) {
    each_chosen(script, list_member);
}

static void list_current(Script *script) {
    text_format(&script->job->out, "Current open archive is %s\n", script->current->path);
    EACH_MEMBER(member, script->current)
    member_list(script->current, member, true, false);
}

static void clear(Script *script) {
    script->current = library_new(script->job, script->current->path, script->options);
}

static void save(Script *script) {
    library_save(script->current);
    script->current = NULL;
}

static void toggle_verbose(Script *script) {
    script->is_verbose = !script->is_verbose;
}

static void end(Script *script) {
    script->has_ended = true;
}

static const struct {
    const char *name;
    void (*obey)(Script *script);
    bool needs_archive, needs_name;
} commands[] = {
    {"addlib", add_library, true, true},
    {"addmod", add_modules, true, true},
    {"clear", clear, true, false},
    {"create", create, false, true},
    {"delete", delete_modules, true, true},
    {"directory", list_directory, false, true},
    {"end", end, false, false},
    {"extract", extract_modules, true, true},
    {"list", list_current, true, false},
    {"open", open_archive, false, true},
    {"replace", replace_modules, true, true},
    {"save", save, true, false},
    {"verbose", toggle_verbose, false, false},
};

// ---- Lines

static void obey(Script *script) {
    const char *name = *script->words.items++;
    script->words.count--;
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcasecmp(name, commands[i].name) != 0)
            continue;
        if (commands[i].needs_archive && !script->current)
            refuse(script, "needs an archive, from CREATE or OPEN", name);
        if (commands[i].needs_name && !script->words.count)
            refuse(script, "needs the name of a file", name);
        commands[i].obey(script);
        return;
    }
    refuse(script, "is not a command", name);
}

// A file's contents end in a NUL.
static Str take_line(Str *text) {
    Str line = {text->data, strcspn(text->data, "\r\n")};
    size_t taken = MIN(line.length + 1 + (strncmp(line.data + line.length, "\r\n", 2) == 0), text->length);
    *text = (Str){text->data + taken, text->length - taken};
    return line;
}

// True if the command goes on in the next line, as it does after a `+`.
static bool take_words(Script *script, Str line) {
    Arena *arena = &script->job->arena;
    char *text = arena_string(arena, line), *rest;
    text[strcspn(text, "*;")] = '\0';
    for (char *word; (word = strtok_r(text, " \t,()", &rest)); text = NULL)
        VEC_PUSH(arena, &script->words, word);
    bool goes_on = script->words.count && strcmp(VEC_LAST(&script->words), "+") == 0;
    script->words.count -= goes_on;
    return goes_on;
}

void library_run_script(Job *job, LibraryOptions options) {
    File file;
    int error = file_read_descriptor(&job->arena, STDIN_FILENO, &file);
    if (error)
        diag_fatal(job->diags, NO_LOC, "cannot read the script: %s", strerror(error));
    Str text = file.contents, byte_order_mark = STR("\xef\xbb\xbf");
    if (str_starts_with(text, byte_order_mark))
        text = (Str){text.data + byte_order_mark.length, text.length - byte_order_mark.length};
    Script script = {job, options, .is_verbose = false};
    while (text.length && !script.has_ended) {
        script.line++;
        if ((take_words(&script, take_line(&text)) && text.length) || !script.words.count)
            continue;
        obey(&script);
        script.words = (StringList){0};
    }
}
