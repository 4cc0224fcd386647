// base/demangle.h: C++ and Rust symbols as their authors wrote them.
#pragma once

#include "base/arena.h"

// A zeroed one gives what `nm -C` prints.
typedef struct {
    int style; // from demangling_style; 0 tries Rust and C++
    bool omits_parameters;
    bool is_verbose;  // Rust's hashes, and std::string spelt out
    bool takes_types; // `i` is `int`
    bool is_deep;     // C++ names of over 1,024 characters too
} Demangling;

// Of a name such as "auto" or "rust". False if it is unknown.
bool demangling_style(const char *name, int *style);
// NULL if it is not a mangled name.
const char *demangle_name(Arena *arena, Str name, Demangling how);
// Any other name comes back as it is. Dots before it and a version after an `@` are kept.
const char *demangle_symbol(Arena *arena, const char *symbol, Demangling how);

static inline const char *demangle(Arena *arena, const char *symbol) {
    return demangle_symbol(arena, symbol, (Demangling){0});
}
