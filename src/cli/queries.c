#include "cli/queries.h"

#include <unistd.h>

#include "base/path.h"
#include "driver/gcc_names.h"
#include "driver/search_paths.h"
#include "driver/version.h"

static const char help[] = "Usage: lathe cc [OPTIONS] FILE...\n"
                           "       lathe cpp [OPTIONS] [FILE [OUTPUT]]\n"
                           "       lathe run [OPTIONS] FILE.c... [-- ARGUMENTS]\n"
                           "\n"
                           "The options are those of gcc " GCC_VERSION ". The usual ones:\n"
                           "  -o FILE                    Write the result there\n"
                           "  -c                         Compile, but do not link\n"
                           "  -E                         Only preprocess; -P drops line markers, -dM lists macros\n"
                           "  -fsyntax-only              Only check\n"
                           "  --emit-ir                  Print the intermediate representation\n"
                           "  -std=STANDARD              c89 to c23, or gnu89 to gnu23; the default is gnu17\n"
                           "  -D NAME[=VALUE], -U NAME   Define or undefine a macro\n"
                           "  -I FOLDER                  Look for headers there\n"
                           "  -M, -MM, -MD, -MMD         Write a rule for make; also -MF, -MT, -MQ, -MP, -MG\n"
                           "  -Wall, -Werror, -w         More warnings, warnings as errors, no warnings\n"
                           "  -fPIC                      Make code for a shared library\n"
                           "  -l NAME, -L FOLDER         Link a library; look for libraries there\n"
                           "  -shared, -static, -no-pie  The kind of output\n"
                           "  -Wl,WORD,...               Pass words to the linker\n"
                           "  -v                         Show the search path and the link line\n"
                           "  --help -v                  Also list the other options\n"
                           "  @FILE                      Read more options from a file";

// Meson knows a compiler like gcc by the name of the Foundation.
static const char version[] = "lathe-cc (Lathe " LATHE_VERSION ") " GCC_VERSION "\n"
                              "Takes the options of GCC; not a work of the Free Software Foundation.";

static StringList program_folders(Arena *arena, const Command *command) {
    StringList folders = {0};
    VEC_PUSH(arena, &folders, path_join(arena, find_own_folder(arena, command), "bin"));
    VEC_EACH(prefix, &command->prefixes)
        VEC_PUSH(arena, &folders, *prefix);
    return folders;
}

static const char *list_folders(Arena *arena, StringList folders) {
    const char *list = "";
    VEC_EACH(folder, &folders)
        list = arena_format(arena, "%s%c%s", list, *list ? ':' : '=', path_join(arena, *folder, ""));
    return list;
}

// As in gcc, what is not found is answered with its bare name.
static const char *locate(Arena *arena, StringList folders, const char *name) {
    const char *path = find_in_folders(arena, folders, name);
    return path ? path : name;
}

static const char *locate_file(Arena *arena, const Command *command, const char *name) {
    if (gcc_names_have("include include/* ", name))
        return path_join(arena, find_own_folder(arena, command), name);
    return locate(arena, find_library_folders(arena, command), name);
}

static const char *locate_program(Arena *arena, const Command *command, const char *name) {
    bool is_other_linker = strcmp(name, "ld") == 0 && command->link.other_linker;
    return locate(arena, program_folders(arena, command), is_other_linker ? command->link.other_linker : name);
}

// The configure scripts of curl and Python look in this for the options that they want.
static const char *long_help(Arena *arena) {
    Bytes text = {0};
    bytes_append(arena, &text, help, strlen(help));
    const char *lists[] = {command_option_names(arena), gcc_harmless_switches, gcc_harmless_options};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        const char *heading = i == 0 ? "\n\nOther options:" : i == 1 ? "\n\nAccepted, with no effect on the code:" : "";
        bytes_append(arena, &text, heading, strlen(heading));
        for (const char *name = lists[i]; *name; name = strchr(name, ' ') + 1) {
            bytes_append(arena, &text, "\n  -", strlen("\n  -"));
            bytes_append(arena, &text, name, strcspn(name, "* "));
        }
    }
    return arena_string(arena, bytes_text(&text));
}

// NULL: not even an empty line.
static const char *answer(Arena *arena, const Command *command) {
    switch (command->query) {
    case QUERY_NONE: return NULL;
    case QUERY_HELP: return command->verbose ? long_help(arena) : help;
    case QUERY_VERSION: return version;
    case QUERY_MAJOR_VERSION: return GCC_MAJOR_VERSION;
    case QUERY_FULL_VERSION: return GCC_VERSION;
    case QUERY_MACHINE: return TARGET_TRIPLET;
    case QUERY_SEARCH_FOLDERS:
        return arena_format(arena, "install: %s/\nprograms: %s\nlibraries: %s", find_own_folder(arena, command),
                            list_folders(arena, program_folders(arena, command)),
                            list_folders(arena, find_library_folders(arena, command)));
    case QUERY_FILE: return locate_file(arena, command, command->query_subject);
    case QUERY_LIBGCC: return locate_file(arena, command, "libgcc.a");
    case QUERY_PROGRAM: return locate_program(arena, command, command->query_subject);
    case QUERY_SYSROOT: return command->sysroot;
    case QUERY_MULTILIBS: return ".;";
    case QUERY_MULTILIB_FOLDER: return ".";
    case QUERY_MULTILIB_OS_FOLDER: return "../lib";
    }
    UNREACHABLE();
}

void query_answer(Arena *arena, const Command *command) {
    const char *text = answer(arena, command);
    if (text)
        output_save(arena->pool->diags, "-", false, (Str[]){str_from(text), STR("\n")}, 2);
}

void describe_compiler(void) {
    fputs("Target: " TARGET_TRIPLET "\nThread model: posix\n"
          "gcc version " GCC_VERSION " (compatible; Lathe " LATHE_VERSION ")\n",
          stderr);
    fflush(stderr);
}

static void describe_folders(const COptions *options, const char *form, bool quoted) {
    fprintf(stderr, "#include %s search starts here:\n", form);
    VEC_EACH(folder, &options->include_folders)
        if ((folder->kind == INCLUDE_QUOTE) == quoted && access(folder->path, F_OK) == 0)
            fprintf(stderr, " %s\n", folder->path);
}

void describe_include_folders(const COptions *options) {
    describe_folders(options, "\"...\"", true);
    describe_folders(options, "<...>", false);
    fputs("End of search list.\n", stderr);
    fflush(stderr);
}

void describe_include(const char *path, unsigned depth) {
    while (depth--)
        fputc('.', stderr);
    fprintf(stderr, " %s\n", path);
    fflush(stderr);
}

// So that a shell reads it back as one word. CMake understands double quotes.
static void describe_word(const char *word) {
    bool quoted = !*word || strpbrk(word, " \t\n\"'\\$`&|;<>()*?[]{}#~!");
    fputs(quoted ? " \"" : " ", stderr);
    for (; *word; word++)
        fprintf(stderr, strchr("\"\\$`", *word) ? "\\%c" : "%c", *word);
    fputs(quoted ? "\"" : "", stderr);
}

void describe_command(StringList words) {
    VEC_EACH(word, &words)
        describe_word(*word);
    fputc('\n', stderr);
    fflush(stderr);
}
