// base/path.h: the parts of a file's name.
#pragma once

#include <stdlib.h>
#include <unistd.h>

#include "base/arena.h"

// As $PWD spells it, if that is true: build systems write their prefix maps from it.
static inline const char *path_of_current_folder(Arena *arena) {
    char *folder = get_current_dir_name();
    if (!folder)
        return ".";
    const char *copy = arena_string(arena, str_from(folder));
    free(folder);
    return copy;
}

// From the last dot of the last component, or the empty string at the path's end.
static inline const char *path_suffix(const char *path) {
    const char *dot = strrchr(basename(path), '.');
    return dot ? dot : path + strlen(path);
}

static inline char *path_with_suffix(Arena *arena, const char *path, const char *suffix) {
    return arena_concat(arena, arena_string(arena, (Str){path, (size_t)(path_suffix(path) - path)}), suffix);
}

static inline char *path_join(Arena *arena, const char *folder, const char *name) {
    return arena_concat(arena, str_ends_with(str_from(folder), STR("/")) ? folder : arena_concat(arena, folder, "/"),
                        name);
}
