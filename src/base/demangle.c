#include "base/demangle.h"

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>
#include <setjmp.h>
#include <stdlib.h>

#include "base/vec.h"

// libiberty's stack grows with a name, and back-references let a short name stand for an endless one.
enum { LONGEST_NAME = 16 << 10, LONGEST_RESULT = 1 << 20 };

typedef struct {
    Arena *arena;
    Bytes text;
    jmp_buf too_long;
} Sink;

bool demangling_style(const char *name, int *style) {
    enum demangling_styles named = cplus_demangle_name_to_style(name);
    *style = named == auto_demangling ? 0 : named;
    return named != unknown_demangling;
}

static void append(const char *piece, size_t length, void *context) {
    Sink *sink = context;
    if (sink->text.count + length > LONGEST_RESULT)
        longjmp(sink->too_long, 1);
    VEC_RESERVE(sink->arena, &sink->text, length + 1);
    bytes_append(sink->arena, &sink->text, piece, length);
}

// Rust's older names are valid C++ ones too, with a hash as their last part.
static bool demangle_into(Sink *sink, const char *name, int style, int options) {
    if (setjmp(sink->too_long))
        return false;
    bool may_be_rust = style != DMGL_GNU_V3 && name[0] == '_' && (name[1] == 'R' || strstr(name, "17h"));
    if (may_be_rust && rust_demangle_callback(name, options & ~DMGL_NO_RECURSE_LIMIT, append, sink))
        return true;
    sink->text.count = 0;
    return style != DMGL_RUST && cplus_demangle_v3_callback(name, options, append, sink);
}

static const char *demangle_rare_style(Arena *arena, const char *name, int options) {
    char *result = cplus_demangle(name, options);
    const char *copy = result ? arena_string(arena, str_from(result)) : NULL;
    free(result);
    return copy;
}

const char *demangle_name(Arena *arena, Str name, Demangling how) {
    if (!name.length || name.length > LONGEST_NAME || how.style == no_demangling)
        return NULL;
    if (name.data[0] != '_' && !how.takes_types && how.style != DMGL_GNAT)
        return NULL;
    int options = DMGL_ANSI | (how.omits_parameters ? 0 : DMGL_PARAMS) | (how.is_verbose ? DMGL_VERBOSE : 0) |
                  (how.takes_types ? DMGL_TYPES : 0) | (how.is_deep ? DMGL_NO_RECURSE_LIMIT : 0);
    const char *mangled = arena_string(arena, name);
    if (how.style & (DMGL_JAVA | DMGL_GNAT | DMGL_DLANG))
        return demangle_rare_style(arena, mangled, options | how.style);
    Sink sink;
    sink.arena = arena;
    sink.text = (Bytes){0};
    if (!demangle_into(&sink, mangled, how.style, options))
        return NULL;
    VEC_PUSH(arena, &sink.text, '\0');
    return sink.text.items;
}

const char *demangle_symbol(Arena *arena, const char *symbol, Demangling how) {
    const char *start = symbol + strspn(symbol, ".$"), *version = strchrnul(start, '@');
    const char *name = demangle_name(arena, (Str){start, (size_t)(version - start)}, how);
    if (name && (start != symbol || *version))
        return arena_concat(arena, arena_string(arena, (Str){symbol, (size_t)(start - symbol)}),
                            arena_concat(arena, name, version));
    return name ? name : symbol;
}
