#include "cli/load.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "base/path.h"
#include "cli/report.h"
#include "driver/search_paths.h"
#include "driver/version.h"
#include "load/request.h"

// The kernel's limits.
enum { LONGEST_SCRIPT_LINE = 256, DEEPEST_SCRIPTS = 5 };

static const char usage[] = "Usage: lathe load [OPTION]... PROGRAM [ARGUMENT]...\n"
                            "  --trace         print each mapping, relocation count and binding, and the memory image\n"
                            "  --argv0 NAME    give the program this name for itself\n";

typedef struct {
    Pool pool;
    Arena arena;
    char **words;
    const char *own_name;
    bool traces;
    int status;
} Launch;

static int why_not_executable(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0 || faccessat(AT_FDCWD, path, X_OK, AT_EACCESS) != 0)
        return errno;
    return S_ISREG(status.st_mode) ? 0 : S_ISDIR(status.st_mode) ? EISDIR : EACCES;
}

// The current folder comes after PATH.
static const char *find_program(Arena *arena, const char *name) {
    const char *folders = getenv("PATH");
    for (Str rest = str_from(folders ? folders : "/bin:/usr/bin"); rest.length && !strchr(name, '/');) {
        Str folder = str_take_until(&rest, ':');
        const char *path = path_join(arena, folder.length ? arena_string(arena, folder) : ".", name);
        if (!why_not_executable(path))
            return path;
    }
    return name;
}

// `script` is the one that names `path` as its interpreter, or NULL.
static _Noreturn void refuse(Launch *launch, const char *path, const char *script, int error, const char *reason) {
    Diags *diags = launch->pool.diags;
    launch->status = error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
    reason = reason ? reason : strerror(error);
    if (!script)
        diag_fatal(diags, NO_LOC, "cannot run '%s': %s", path, reason);
    if (str_ends_with(str_from(path), STR("\r")))
        diag_fatal(diags, NO_LOC, "the #! line of '%s' ends in a carriage return", script);
    diag_fatal(diags, NO_LOC, "cannot run '%s', the interpreter of '%s': %s", path, script, reason);
}

// What follows the #!; NULL for an ELF file, which the host will judge.
static char *read_script_line(Launch *launch, const char *path, const char *script) {
    char *line = ARENA_ARRAY(&launch->arena, char, LONGEST_SCRIPT_LINE);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0 || pread(descriptor, line, LONGEST_SCRIPT_LINE - 1, 0) < 0)
        refuse(launch, path, script, errno, NULL);
    close(descriptor);
    Str start = str_from(line);
    if (str_starts_with(start, STR(ELFMAG)))
        return NULL;
    if (!str_starts_with(start, STR("#!")))
        refuse(launch, path, script, ENOEXEC,
               str_starts_with(start, STR("\xef\xbb\xbf#!"))
                   ? "a byte-order mark comes before its #!"
                   : "it is not an ELF file, nor a script that starts with #!");
    int error = why_not_executable(path);
    if (error)
        refuse(launch, path, script, error, NULL);
    size_t length = strcspn(line, "\n");
    while (strchr(" \t", line[length - 1]))
        length--;
    line[length] = '\0';
    return line + strlen("#!");
}

// Gives the ELF file. `reversed` holds the arguments, the last first.
static const char *follow_scripts(Launch *launch, const char *path, StringList *reversed) {
    const char *script = NULL;
    for (int depth = 0; depth <= DEEPEST_SCRIPTS; depth++) {
        char *line = read_script_line(launch, path, script);
        if (!line)
            return path;
        char *interpreter = line + strspn(line, " \t"), *end = interpreter + strcspn(interpreter, " \t");
        VEC_LAST(reversed) = script = path;
        if (*end)
            VEC_PUSH(&launch->arena, reversed, end + strspn(end, " \t"));
        *end = '\0';
        path = interpreter;
        VEC_PUSH(&launch->arena, reversed, path);
    }
    refuse(launch, script, NULL, ELOOP, "too many scripts are each other's interpreters");
}

static char **environment_for_host(Launch *launch, const char *file, const char *name) {
    Arena *arena = &launch->arena;
    StringList variables = {0};
    for (char **variable = environ; *variable; variable++)
        VEC_PUSH(arena, &variables,
                 str_starts_with(str_from(*variable), STR(LOADER_PREFIX))
                     ? arena_concat(arena, HIDDEN_LOADER_PREFIX, *variable + strlen(LOADER_PREFIX))
                     : *variable);
    VEC_PUSH(arena, &variables, arena_concat(arena, REQUEST_FILE, file));
    VEC_PUSH(arena, &variables, arena_concat(arena, REQUEST_NAME, name));
    VEC_PUSH(arena, &variables, launch->traces ? REQUEST_TRACE "1" : REQUEST_TRACE);
    VEC_PUSH(arena, &variables, NULL);
    return (char **)variables.items;
}

// False if an option was all that there was to do.
static bool read_options(Launch *launch) {
    for (const char *word; (word = *launch->words) && *word == '-';) {
        launch->words++;
        if (strcmp(word, "--") == 0)
            break;
        if (strcmp(word, "--trace") == 0) {
            launch->traces = true;
        } else if (strcmp(word, "--argv0") == 0 && *launch->words) {
            launch->own_name = *launch->words++;
        } else if (strcmp(word, "--help") == 0 || strcmp(word, "--version") == 0) {
            fputs(word[2] == 'h' ? usage : "lathe-load (Lathe) " LATHE_VERSION "\n", stdout);
            launch->status = EXIT_SUCCESS;
            return false;
        } else {
            diag_fatal(launch->pool.diags, NO_LOC, "the option '%s' is unknown, or lacks its value", word);
        }
    }
    if (!*launch->words)
        diag_fatal(launch->pool.diags, NO_LOC, "no program is named");
    return true;
}

static void launch_host(void *context) {
    Launch *launch = context;
    Arena *arena = &launch->arena;
    *arena = arena_new(&launch->pool);
    if (!read_options(launch))
        return;
    size_t count = 0;
    while (launch->words[count])
        count++;
    StringList reversed = {0};
    while (count)
        VEC_PUSH(arena, &reversed, launch->words[--count]);
    if (launch->own_name)
        VEC_LAST(&reversed) = launch->own_name;

    const char *name = find_program(arena, launch->words[0]), *file = follow_scripts(launch, name, &reversed);
    char **arguments = ARENA_ARRAY(arena, char *, reversed.count + 1);
    for (uint32_t i = 0; i < reversed.count; i++)
        arguments[i] = (char *)reversed.items[reversed.count - 1 - i];
    const char *host = path_join(arena, find_own_folder(arena, &(Command){0}), "loader");
    execve(host, arguments, environment_for_host(launch, file, name));
    launch->status = STATUS_CANNOT_RUN;
    diag_fatal(launch->pool.diags, NO_LOC, "cannot start '%s': %m", host);
}

int load_main(int argc, char **argv) {
    // The pool starts here, since clearing a huge page would take longer than all else that this process does.
    alignas(64) static char memory[64 << 10];
    Command command = {.tool_name = "lathe-load", .warnings = warning_default_levels()};
    Diags diags = diags_new(&command.warnings);
    Launch launch = {pool_new(&diags), .words = argv + (argc > 0), .status = EXIT_FAILURE};
    launch.pool.cursor = memory;
    launch.pool.limit = memory + sizeof memory;
    diag_guard(&diags, launch_host, &launch);
    report_diagnostics(&command, &diags, stderr);
    return launch.status;
}
