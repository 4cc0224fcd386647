// api/module.h: what the linker made for this process, loaded into it.
//
// The image is a shared library's, and is trusted, having never left memory. It is copied and relocated in writable
// pages, which get their final protection before any of it runs. load/ is not used: it maps files, for a process whose
// libraries and threads it manages itself.
#pragma once

#include "api/imports.h"
#include "api/thread_data.h"
#include "base/diag.h"

typedef struct Export Export;

typedef struct {
    void (*const *items)(void);
    size_t count;
} FunctionArray;

// A zeroed one is not loaded. It must not move once it is.
typedef struct {
    char *mapping, *base;
    size_t mapping_size;
    void **libraries; // from malloc, as `exports` is
    size_t library_count;
    Export *exports; // a hash table
    size_t export_mask;
    FunctionArray constructors, destructors;
    ThreadData thread_data; // open if it has a size
    void *frames;           // .eh_frame, if the unwinder has been told of it
    void *unwinder_state[8];
    bool has_imports;
} Module;

// Failure is fatal to the diagnostics of the imports' arena, and leaves a module that module_unload takes.
void module_load(Module *module, Str image, StringList library_paths, Imports *imports);
void module_construct(const Module *module);
void module_destruct(const Module *module);
void module_unload(Module *module);

// NULL if it exports no such name.
void *module_find(const Module *module, const char *name);
