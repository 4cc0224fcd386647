// link/script.h: the parts of GNU ld's script language that name inputs, versions and exports.
// A mistake, or a command that is not supported, is fatal.
#pragma once

#include "link/linker.h"

typedef struct {
    VEC(LinkInput) inputs;
    StringList folders;
} InputScript;

typedef struct {
    const char *text;
    uint16_t version; // VER_NDX_LOCAL for what is to be hidden
    bool is_exact;
    bool is_demangled; // it stands in extern "C++"
} SymbolPattern;

typedef VEC(SymbolPattern) SymbolPatterns;

// INPUT, GROUP and their kin, as in libc.so.
InputScript script_read_inputs(Linker *linker, const char *path, Str text, LinkInputState state);
// A version script, whose versions are added to the linker's. A dynamic list has the same form.
void script_read_versions(Linker *linker, const char *path, SymbolPatterns *patterns);
SymbolPattern script_pattern(const char *text, uint16_t version);
