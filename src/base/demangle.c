#include "base/demangle.h"

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include "base/vec.h"

typedef struct {
    Arena *arena;
    Bytes text;
} Sink;

static void append(const char *piece, size_t length, void *context) {
    Sink *sink = context;
    bytes_append(sink->arena, &sink->text, piece, length);
}

const char *demangle(Arena *arena, const char *symbol) {
    if (symbol[0] != '_' || (symbol[1] != 'Z' && symbol[1] != 'R'))
        return symbol;
    const char *version = strchrnul(symbol, '@');
    const char *name = arena_string(arena, (Str){symbol, (size_t)(version - symbol)});
    // Rust's older names are valid C++ ones too, so it goes first.
    Sink rust = {.arena = arena}, cxx = {.arena = arena};
    Sink *result = rust_demangle_callback(name, DMGL_PARAMS, append, &rust)                  ? &rust
                   : cplus_demangle_v3_callback(name, DMGL_PARAMS | DMGL_ANSI, append, &cxx) ? &cxx
                                                                                             : NULL;
    if (!result)
        return symbol;
    append(version, strlen(version) + 1, result);
    return result->text.items;
}
