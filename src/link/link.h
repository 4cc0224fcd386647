// link/link.h: objects, archives and shared libraries into a program or a shared library.
#pragma once

#include "base/diag.h"
#include "base/threads.h"
#include "base/vec.h"

typedef enum { LINK_FIXED_EXECUTABLE, LINK_PIE, LINK_SHARED } LinkOutputKind;

// The options whose effect depends on their place among the inputs.
typedef struct {
    bool as_needed, whole_archive, static_only;
} LinkInputState;

typedef struct {
    const char *name; // a path, what follows -l, or what messages call `image`
    Str image;        // an object that is already in memory, aligned to 16 bytes; or empty
    bool is_library;  // -l
    LinkInputState state;
    uint32_t group; // the same non-zero number for all inputs between --start-group and --end-group
} LinkInput;

typedef struct {
    LinkOutputKind kind;
    const char *output_path; // NULL: only return the image
    VEC(LinkInput) inputs;
    StringList library_folders;
    const char *sysroot;
    const char *interpreter; // NULL: none
    ThreadBudget *threads;
} LinkOptions;

// Links, and writes `options->output_path`. Returns the image, which lives in `pool`; after an error, it is empty.
// A fatal error abandons the pool's diagnostics.
Str link_program(Pool *pool, const LinkOptions *options);
