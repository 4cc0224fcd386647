// base/path.h: the parts of a file's name.
#pragma once

#include "base/arena.h"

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
