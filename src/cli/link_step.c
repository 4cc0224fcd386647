#include "cli/link_step.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/path.h"
#include "cli/compile_jobs.h"
#include "cli/ld.h"
#include "cli/queries.h"
#include "driver/search_paths.h"

// A compiled source, and the word that stands for it.
typedef struct {
    uint32_t word;
    Str image;
} MemoryObject;

typedef struct {
    Arena *arena;
    const Command *command;
    StringList library_folders;
    StringList words; // the first is the linker's name
    VEC(MemoryObject) objects;
    const char *runtime; // the word that names our own archive, if there is one
} LinkLine;

typedef enum { KIND_PIE, KIND_FIXED, KIND_STATIC, KIND_STATIC_PIE, KIND_SHARED, KIND_RELOCATABLE } Kind;

#define INTERPRETER "-dynamic-linker", "/lib64/ld-linux-x86-64.so.2"

static const struct {
    const char *words[6];
    const char *entry, *begin, *end; // the start files that vary
} kinds[] = {
    [KIND_PIE] = {{"-pie", INTERPRETER}, "Scrt1.o", "crtbeginS.o", "crtendS.o"},
    [KIND_FIXED] = {{INTERPRETER}, "crt1.o", "crtbegin.o", "crtend.o"},
    [KIND_STATIC] = {{"-static"}, "crt1.o", "crtbeginT.o", "crtend.o"},
    [KIND_STATIC_PIE] = {{"-static", "-pie", "--no-dynamic-linker", "-z", "text"},
                         "rcrt1.o",
                         "crtbeginS.o",
                         "crtendS.o"},
    [KIND_SHARED] = {{"-shared"}, NULL, "crtbeginS.o", "crtendS.o"},
    [KIND_RELOCATABLE] = {{"-r"}, NULL, NULL, NULL},
};

static Kind kind_of(const LinkRequest *request) {
    if (request->relocatable)
        return KIND_RELOCATABLE;
    if (request->shared)
        return KIND_SHARED;
    if (request->static_pie)
        return KIND_STATIC_PIE;
    if (request->is_static)
        return KIND_STATIC;
    return request->no_pie ? KIND_FIXED : KIND_PIE;
}

static void add_all(LinkLine *line, const char *const *words) {
    for (; *words; words++)
        VEC_PUSH(line->arena, &line->words, *words);
}

#define ADD(line, ...) add_all(line, (const char *const[]){__VA_ARGS__, NULL})

static void add_start_file(LinkLine *line, const char *name, const char *package) {
    if (!name)
        return;
    const char *path = find_in_folders(line->arena, line->library_folders, name);
    if (!path) {
        Diags *diags = line->arena->pool->diags;
        diag_help(diag_error(diags, NO_LOC, "cannot find the start file '%s'", name),
                  "on Debian and Ubuntu it is in the package %s", package);
        diag_abandon(diags);
    }
    ADD(line, path);
}

static void add_folders(LinkLine *line, StringList folders) {
    VEC_EACH(folder, &folders)
        ADD(line, arena_concat(line->arena, "-L", *folder));
}

static void add_input(LinkLine *line, const Input *input) {
    if (input->object.length) {
        VEC_PUSH(line->arena, &line->objects, (MemoryObject){line->words.count, input->object});
        const char *name = strcmp(input->text, "-") == 0 ? "<stdin>" : input->text;
        ADD(line, name[0] == '@' ? arena_concat(line->arena, "./", name) : name);
    } else if (!input_is_source(input) || line->command->only_describes) {
        ADD(line, input->text);
    }
}

static void add_inputs(LinkLine *line) {
    // On a #! line, the libraries can only be named before the script that needs them.
    bool sources_first = line->command->tool == TOOL_RUN;
    VEC_EACH(input, &line->command->inputs)
        if (!sources_first || input_is_source(input))
            add_input(line, input);
    VEC_EACH(input, &line->command->inputs)
        if (sources_first && !input_is_source(input))
            add_input(line, input);
}

// Few programs need libgcc, and reading it is a third of a small link. It shares no name with libc, so it can wait.
// The linker's inputs point into these words, which is how they are told from a user's -lgcc.
static const char reserve_archive[] = "-lgcc", reserve_library[] = "-lgcc_s";

static bool is_reserve(const LinkLine *line, const LinkInput *input) {
    return (input->name == line->runtime || input->name == &reserve_archive[strlen("-l")] ||
            input->name == &reserve_library[strlen("-l")]) &&
           !input->state.whole_archive;
}

static void add_libgcc(LinkLine *line, bool is_static) {
    const LinkRequest *request = &line->command->link;
    if (is_static || request->static_libgcc)
        ADD(line, "-lgcc", "-lgcc_eh");
    else if (request->shared_libgcc)
        ADD(line, "-lgcc_s", "-lgcc");
    else
        ADD(line, reserve_archive, "--push-state", "--as-needed", reserve_library, "--pop-state");
}

static void add_default_libraries(LinkLine *line) {
    const LinkRequest *request = &line->command->link;
    bool is_static = request->is_static || request->static_pie;
    line->runtime = arena_concat(line->arena, find_own_folder(line->arena, line->command), "/libruntime.a");
    ADD(line, line->runtime);
    if (is_static)
        ADD(line, "--start-group");
    add_libgcc(line, is_static);
    if (request->pthread)
        ADD(line, "-lpthread");
    if (!request->no_libc)
        ADD(line, "-lc");
    if (is_static)
        ADD(line, "--end-group");
    else
        add_libgcc(line, is_static);
}

static void write_line(LinkLine *line) {
    const Command *command = line->command;
    const LinkRequest *request = &command->link;
    Kind kind = kind_of(request);
    bool has_start_files = !request->no_start_files && kind != KIND_RELOCATABLE;

    ADD(line, request->other_linker ? request->other_linker : "lathe-ld");
    if (command->sysroot)
        ADD(line, arena_concat(line->arena, "--sysroot=", command->sysroot));
    if (kind != KIND_RELOCATABLE && command->tool != TOOL_RUN)
        ADD(line, "--build-id");
    ADD(line, "--eh-frame-hdr", "-m", "elf_x86_64", "--hash-style=gnu", "--as-needed", "-o", program_path(command));
    add_all(line, kinds[kind].words);
    VEC_EACH(word, &request->words)
        ADD(line, *word);
    if (has_start_files) {
        add_start_file(line, kinds[kind].entry, "libc6-dev");
        add_start_file(line, "crti.o", "libc6-dev");
        add_start_file(line, kinds[kind].begin, "libgcc-12-dev");
    }
    add_folders(line, request->folders);
    add_folders(line, line->library_folders);
    add_inputs(line);
    if (!request->no_default_libraries && kind != KIND_RELOCATABLE)
        add_default_libraries(line);
    if (has_start_files) {
        add_start_file(line, kinds[kind].end, "libgcc-12-dev");
        add_start_file(line, "crtn.o", "libc6-dev");
    }
}

static Str link_in_process(LinkLine *line) {
    if (line->command->verbose)
        describe_command(line->words);
    LinkOptions options = {0};
    if (!ld_take_words(line->arena, line->words.items + 1, line->words.count - 1, &options))
        return (Str){0};
    // The inputs keep the order and the addresses of their words.
    uint32_t next = 0;
    VEC_EACH(input, &options.inputs) {
        input->is_reserve = is_reserve(line, input);
        if (next < line->objects.count && input->name == line->words.items[line->objects.items[next].word])
            input->image = line->objects.items[next++].image;
    }
    options.threads = line->command->c.threads;
    thread_budget_limit(options.threads, (unsigned)MIN(options.thread_limit, MAX_WORKERS));
    if (line->command->tool == TOOL_RUN)
        options.output_path = NULL;
    return link_program(line->arena->pool, &options);
}

static void run_other_linker(LinkLine *line) {
    Diags *diags = line->arena->pool->diags;
    const char *name = line->words.items[0];
    const char *beside = strchr(name, '/') ? NULL : find_in_folders(line->arena, line->command->prefixes, name);
    line->words.items[0] = beside ? beside : name;
    if (line->command->verbose)
        describe_command(line->words);
    VEC_PUSH(line->arena, &line->words, NULL);

    pid_t child;
    int status, error = posix_spawnp(&child, line->words.items[0], NULL, NULL, (char **)line->words.items, environ);
    if (error || waitpid(child, &status, 0) < 0)
        diag_error(diags, NO_LOC, "cannot run the linker '%s': %s", name, strerror(error ? error : errno));
    else if (WIFSIGNALED(status))
        diag_error(diags, NO_LOC, "'%s' was stopped: %s", name, strsignal(WTERMSIG(status)));
    else if (WEXITSTATUS(status))
        diag_error(diags, NO_LOC, "'%s' returned %d exit status", name, WEXITSTATUS(status));
}

// Another linker needs the objects as files.
static void link_in_other_process(LinkLine *line) {
    Diags *diags = line->arena->pool->diags;
    const char *temporaries = getenv("TMPDIR");
    char *folder = path_join(line->arena, temporaries && *temporaries ? temporaries : "/tmp", "lathe-XXXXXX");
    if (!mkdtemp(folder))
        diag_fatal(diags, NO_LOC, "cannot make the folder '%s': %m", folder);
    VEC_EACH(object, &line->objects) {
        const char **word = &line->words.items[object->word];
        *word = arena_format(line->arena, "%s/%u-%.100s.o", folder, object->word, basename(*word));
        output_save(diags, *word, false, &object->image, 1);
    }
    if (!diags->error_count)
        run_other_linker(line);
    VEC_EACH(object, &line->objects)
        unlink(line->words.items[object->word]);
    rmdir(folder);
}

Str link_inputs(Arena *arena, const Command *command) {
    LinkLine line = {.arena = arena, .command = command, .library_folders = find_library_folders(arena, command)};
    write_line(&line);
    if (command->only_describes)
        describe_command(line.words);
    else if (command->link.other_linker)
        link_in_other_process(&line);
    else
        return link_in_process(&line);
    return (Str){0};
}
