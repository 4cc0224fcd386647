// load/search.h: the places where a library is looked for, in the order of ld.so(8).
#pragma once

#include "base/map.h"

#define SEARCH_RULES(X)                \
    X(PATH, "path")                    \
    X(RPATH, "RPATH")                  \
    X(LIBRARY_PATH, "LD_LIBRARY_PATH") \
    X(RUNPATH, "RUNPATH")              \
    X(CACHE, "ld.so.cache")            \
    X(SYSTEM, "system folder")         \
    X(INTERPRETER, "interpreter")      \
    X(KERNEL, "kernel")                \
    X(HOST, "host")

#define AS_ENUM(id, text) RULE_##id,
typedef enum { SEARCH_RULES(AS_ENUM) } SearchRule;
#undef AS_ENUM

const char *search_rule_name(SearchRule rule);

// A file that needs a library.
typedef struct Requester Requester;
struct Requester {
    const char *rpath, *runpath; // or NULL
    const char *origin;          // its folder, from the root
    bool shuns_system_folders;
    const Requester *parent; // who needed it; these lead to the program
};

typedef struct {
    Arena arena;
    const char *library_path; // or NULL
    const Requester *program;
    Str cache;      // mapped at its first use
    Map has_levels; // for each folder: 1, or 2 if it holds glibc-hwcaps
} Search;

typedef struct {
    const char *path;   // NULL: the cache has no such name
    const char *folder; // NULL if the path is from the cache, or was given
    SearchRule rule;
} Candidate;

// The folder, the cache, or the path that was given.
const char *search_place_name(Candidate candidate);

// Returns true to end the search.
typedef bool CandidateVisitor(void *context, Arena *arena, Candidate candidate);

// Tells whether a visitor ended it. `name` has been through search_expand.
bool search_visit(Search *search, Arena *arena, const Requester *requester, const char *name, CandidateVisitor *visit,
                  void *context);
// With $ORIGIN, $LIB and $PLATFORM replaced.
const char *search_expand(Arena *arena, const Requester *requester, Str text);
// The folder of `path`, from the root, with no link or dot resolved.
const char *search_origin_of(Arena *arena, const char *path);
// The next search reads the cache again.
void search_forget_cache(Search *search);
