#include "driver/search_paths.h"

#include <ctype.h>
#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "base/path.h"
#include "driver/version.h"

static const char *const header_folders[] = {"/usr/local/include", "/usr/include/" TARGET_TRIPLET, "/usr/include"};
static const char *const library_folders[] = {
    "/usr/lib/" TARGET_TRIPLET, "/lib/" TARGET_TRIPLET, "/usr/lib64", "/lib64", "/usr/lib", "/lib"};
// Each holds a folder for each version of gcc.
static const char *const gcc_homes[] = {"/usr/lib/gcc/" TARGET_TRIPLET, "/usr/lib/gcc/x86_64-redhat-linux",
                                        "/usr/lib/gcc/x86_64-pc-linux-gnu", "/usr/lib64/gcc/x86_64-suse-linux"};

const char *find_own_folder(Arena *arena, const Command *command) {
    if (command->own_folder)
        return command->own_folder;
    char path[PATH_MAX];
    ssize_t length = readlink("/proc/self/exe", path, sizeof path - 1);
    if (length >= 0)
        path[length] = '\0';
    else if (!realpath((const char *)getauxval(AT_EXECFN), path)) // a chroot may have no /proc
        diag_fatal(arena->pool->diags, NO_LOC, "cannot find where Lathe is installed: %m");
    for (int level = 0; level < 2 && strrchr(path, '/'); level++) // from PREFIX/bin/lathe
        *strrchr(path, '/') = '\0';
    return arena_concat(arena, path, "/lib/lathe");
}

static const char *below_root(Arena *arena, const char *root, const char *path) {
    return root ? arena_concat(arena, root, path) : path;
}

// Between colons, an empty name is the current folder.
static StringList folders_in_variable(Arena *arena, const char *variable) {
    StringList folders = {0};
    const char *value = getenv(variable);
    char *rest = value && *value ? arena_string(arena, str_from(value)) : NULL;
    for (const char *folder; (folder = strsep(&rest, ":"));)
        VEC_PUSH(arena, &folders, *folder ? folder : ".");
    return folders;
}

static const char *header_root(const Command *command) {
    return command->header_sysroot ? command->header_sysroot : command->sysroot;
}

static void add_include_folder(Arena *arena, Command *command, const char *path, IncludeKind kind) {
    VEC_PUSH(arena, &command->c.include_folders, (IncludeFolder){path, kind});
}

static void add_include_folders(Arena *arena, Command *command, StringList paths, IncludeKind kind) {
    const char *root = header_root(command);
    VEC_EACH(item, &paths) {
        const char *path = *item;
        if (root && path[0] == '=')
            path = below_root(arena, root, path + 1);
        else if (root && str_starts_with(str_from(path), STR("$SYSROOT")))
            path = below_root(arena, root, path + strlen("$SYSROOT"));
        add_include_folder(arena, command, path, kind);
    }
}

void find_include_folders(Arena *arena, Command *command) {
    add_include_folders(arena, command, command->quote_folders, INCLUDE_QUOTE);
    add_include_folders(arena, command, command->user_folders, INCLUDE_USER);
    add_include_folders(arena, command, folders_in_variable(arena, "CPATH"), INCLUDE_USER);
    VEC_EACH(prefix, &command->prefixes)
        add_include_folder(arena, command, path_join(arena, *prefix, "include"), INCLUDE_SYSTEM);
    add_include_folders(arena, command, command->system_folders, INCLUDE_SYSTEM);
    add_include_folders(arena, command, folders_in_variable(arena, "C_INCLUDE_PATH"), INCLUDE_SYSTEM);
    if (!command->c.no_standard_includes) {
        add_include_folder(arena, command, path_join(arena, find_own_folder(arena, command), "include"),
                           INCLUDE_SYSTEM);
        for (size_t i = 0; i < COUNT_OF(header_folders); i++)
            add_include_folder(arena, command, below_root(arena, header_root(command), header_folders[i]),
                               INCLUDE_SYSTEM);
    }
    add_include_folders(arena, command, command->late_folders, INCLUDE_SYSTEM);
}

// A version's folder may hold only the Fortran compiler, say.
static bool has_c_runtime(Arena *arena, const char *folder) {
    return access(path_join(arena, folder, "crtbegin.o"), F_OK) == 0;
}

static const char *find_newest_gcc(Arena *arena, const char *home) {
    DIR *listing = opendir(home);
    if (!listing)
        return NULL;
    const char *newest = NULL;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const char *folder = path_join(arena, home, entry->d_name);
        if (isdigit((unsigned char)entry->d_name[0]) && (!newest || strverscmp(folder, newest) > 0) &&
            has_c_runtime(arena, folder))
            newest = folder;
    }
    closedir(listing);
    return newest;
}

// The version that we stand in for, which takes one system call to find, or else the newest.
static const char *find_gcc_folder(Arena *arena, const char *root) {
    const char *folder = path_join(arena, below_root(arena, root, gcc_homes[0]), GCC_MAJOR_VERSION);
    if (has_c_runtime(arena, folder))
        return folder;
    for (size_t i = 0; i < COUNT_OF(gcc_homes); i++)
        if ((folder = find_newest_gcc(arena, below_root(arena, root, gcc_homes[i]))))
            return folder;
    return root ? find_gcc_folder(arena, NULL) : NULL; // gcc's own files are no part of a sysroot
}

StringList find_library_folders(Arena *arena, const Command *command) {
    const char *gcc_folder = find_gcc_folder(arena, command->sysroot);
    StringList folders = {0};
    StringList from_environment = folders_in_variable(arena, "LIBRARY_PATH");
    VEC_EACH(prefix, &command->prefixes)
        VEC_PUSH(arena, &folders, *prefix);
    VEC_EACH(folder, &from_environment)
        VEC_PUSH(arena, &folders, *folder);
    if (gcc_folder)
        VEC_PUSH(arena, &folders, gcc_folder);
    for (size_t i = 0; i < COUNT_OF(library_folders); i++)
        VEC_PUSH(arena, &folders, below_root(arena, command->sysroot, library_folders[i]));
    return folders;
}

const char *find_in_folders(Arena *arena, StringList folders, const char *name) {
    VEC_EACH(folder, &folders) {
        const char *path = path_join(arena, *folder, name);
        if (access(path, F_OK) == 0)
            return path;
    }
    return NULL;
}
