// load/modules.h: a program and its libraries: who needs whom, and in which order they were loaded.
//
// `ldd` builds a set of viewed images, and the loader one of mapped images, by the same steps. A library that cannot be
// had still gets a module, with its `problem`. One thread at a time may change a set; others may meanwhile walk its
// two lists, since a module is whole before it is linked in, and keeps its own links when it is taken out.
#pragma once

#include <link.h>

#include "load/dynamic.h"
#include "load/search.h"

typedef struct Module Module;
typedef VEC(Module *) ModuleList;

typedef struct {
    const char *name;
    Module *module;
    bool is_filtee; // DT_FILTER or DT_AUXILIARY: its definitions come before those of the module that names it
} Need;

enum { MOST_BORROWINGS = 8 };

struct Module {
    struct link_map link; // first, since programs take a handle for one
    Arena arena, empty_arena;
    const char *name, *path; // what it was first asked for as, and what that turned out to be
    StringList other_names;
    SearchRule rule;
    const char *problem;
    bool is_missing; // the problem is that no place has it
    Image image;
    Dynamic dynamic;
    Requester requester;

    VEC(Need) needs;
    bool knows_needs;
    ModuleList closure; // itself and all that it needs, breadth first; empty until modules_load_closure
    Module *root;       // in whose closure it was loaded; NULL for the program's
    Module *next_global;
    Module *borrowings[MOST_BORROWINGS]; // those that may be unloaded, and whose symbols it is bound to
    uint32_t mark;

    bool is_global, binds_deep;
    bool is_from_host; // it was mapped and relocated by someone else
    bool is_permanent; // it is never unloaded
    bool is_relocated, is_initialized, is_closing;
    uint32_t open_count, hold_count; // by dlopen, and by threads that have a destructor in it
    uint32_t tls_id;                 // 0 if it has no thread-local data
};

typedef struct {
    Pool *pool;
    Search search;
    bool maps_images;
    Module *program, *last, *last_global; // the program is the first of both lists
    ModuleList waiting;                   // at hand, and listed when something needs them
    Module *spare;
    uint32_t mark;
    uint64_t added_count, removed_count;
} ModuleSet;

static inline Module *module_next(const Module *module) {
    return (Module *)__atomic_load_n(&module->link.l_next, __ATOMIC_ACQUIRE);
}

static inline Module *module_next_global(const Module *module) {
    return __atomic_load_n(&module->next_global, __ATOMIC_ACQUIRE);
}

#define EACH_MODULE(module, first) for (Module *module = (first); module; module = module_next(module))

ModuleSet modules_new(Pool *pool, const char *library_path, bool maps_images);
// Its `dynamic` is empty if it is a static program. $ORIGIN is the folder of `real_path`.
Module *modules_open_program(ModuleSet *set, const char *path, const char *real_path);
// These three give a module that is in no list yet.
Module *modules_new_module(ModuleSet *set, const char *name);
Module *modules_open_file(ModuleSet *set, const char *path);
Module *modules_adopt(ModuleSet *set, const char *path, Image image);
void modules_append(ModuleSet *set, Module *module);

// One that is listed and goes by that name, or NULL.
Module *modules_find(const ModuleSet *set, const char *name);
// Finds, or else loads, the library that `requester` means. `only_finds` makes the result NULL instead of loading.
Module *modules_require(ModuleSet *set, Module *requester, const char *name, bool only_finds);
// `list` is LD_PRELOAD, or NULL; /etc/ld.so.preload follows it. Gives a module for each name. Those with a problem are
// in no list.
ModuleList modules_preload(ModuleSet *set, const char *list);
// Fills in `root->closure`, loading what is lacking. Those of `first` that have no problem follow the root.
void modules_load_closure(ModuleSet *set, Module *root, ModuleList first);
void modules_make_global(ModuleSet *set, ModuleList modules);
// The order of initialization: each after what it needs, and otherwise the last first.
ModuleList modules_sort(ModuleSet *set, Arena *arena, ModuleList modules, bool heeds_borrowings);

// Takes a module out of the lists. Once nobody is walking them, modules_release may follow.
void modules_unlink(ModuleSet *set, Module *module);
void modules_release(ModuleSet *set, Module *module);
// Releases them all, so that the set can take another program.
void modules_clear(ModuleSet *set);

typedef enum { VERSION_FOUND, VERSION_MISSING, VERSION_NO_LIBRARY, VERSION_NO_INFORMATION } VersionState;
VersionState modules_check_version(const ModuleSet *set, const Version *version, const Module **provider);

// NULL for the program.
Module *module_parent(const Module *module);
// Each place that was tried for a missing module, once.
typedef VEC(Candidate) CandidateList;
CandidateList modules_places_tried(ModuleSet *set, Arena *arena, const Requester *requester, const char *name);
