#include "link/dependencies.h"

#include <stdlib.h>

#include "link/inputs.h"
#include "link/libraries.h"

typedef struct {
    Linker *linker;
    const SharedLibrary *user;
    const char *name;
    SharedLibrary *found;
} Search;

static const char *expand_origin(const Search *search, const char *folder) {
    static const char *const spellings[] = {"$ORIGIN", "${ORIGIN}"};
    const char *path = search->user->path, *slash = strrchr(path, '/');
    Str origin = slash ? (Str){path, (size_t)(slash - path)} : STR(".");
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (str_starts_with(str_from(folder), str_from(spellings[i])))
            return arena_format(&search->linker->arena, "%.*s%s", STR_ARGS(origin), folder + strlen(spellings[i]));
    return folder;
}

// `folders` is NULL, or has colons between them.
static void try_folders(Search *search, const char *folders) {
    Arena *arena = &search->linker->arena;
    char *rest = folders && !search->found ? arena_string(arena, str_from(folders)) : NULL;
    for (const char *folder; !search->found && (folder = strsep(&rest, ":"));)
        if (*folder)
            search->found = inputs_try_library(
                search->linker, arena_format(arena, "%s/%s", expand_origin(search, folder), search->name));
}

// In GNU ld's order. The -L folders come last, where it would give up.
SharedLibrary *dependencies_find(Linker *linker, const SharedLibrary *user, const char *name) {
    uint32_t known = map_get(&linker->libraries_by_name, str_from(name));
    if (known)
        return linker->libraries.items[known - 1];
    if (strchr(name, '/'))
        return inputs_try_library(linker, name);
    Search search = {linker, user, name, NULL};
    VEC_EACH(folders, &linker->options->dependency_folders)
        try_folders(&search, *folders);
    VEC_EACH(folders, &linker->options->run_paths)
        try_folders(&search, *folders);
    if (!linker->options->sysroot) {
        try_folders(&search, getenv("LD_LIBRARY_PATH"));
        try_folders(&search, user->dynamic.run_path);
    }
    const StringList *all = &linker->library_folders;
    for (uint32_t i = 0; i < all->count; i++)
        try_folders(&search, all->items[(i + linker->options->library_folders.count) % all->count]);
    return search.found;
}

static void load_dependencies_of(Linker *linker, const SharedLibrary *user) {
    VEC_EACH(name, &user->dynamic.needed) {
        SharedLibrary *library = dependencies_find(linker, user, *name);
        if (library)
            libraries_add_dependency(linker, library);
        else
            linker->lacks_dependencies = true;
    }
}

void dependencies_load(Linker *linker) {
    if (linker->is_shared && linker->options->allow_library_undefined != LINK_NO)
        return; // it exports everything, and checks nothing
    VEC_EACH(library, &linker->needed_libraries)
        load_dependencies_of(linker, *library);
    for (uint32_t i = 0; i < linker->dependencies.count; i++)
        load_dependencies_of(linker, linker->dependencies.items[i]);
}
