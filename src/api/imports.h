// api/imports.h: where loaded code finds the names that it does not define.
//
// First come those that the host added, then what the process exports, and last the libraries that the link named.
// That is dlopen's order too, and the one in which a variable that the program has copied from a library is found.
#pragma once

#include "base/map.h"
#include "base/vec.h"

// Start with only `arena` set.
typedef struct {
    Arena *arena;
    Map numbers; // by name, 1 + an index into `addresses`
    VEC(const void *) addresses;
    void **libraries; // from dlopen
    size_t library_count;
} Imports;

// It replaces an earlier one of that name, which it does not copy.
void imports_add(Imports *imports, const char *name, const void *address);
// NULL if there is none.
const void *imports_find(const Imports *imports, const char *name);
