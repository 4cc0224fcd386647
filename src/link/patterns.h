// link/patterns.h: finds the pattern of a version script or a dynamic list that decides a name.
//
// A wildcard is filed under the plain text that it starts with, or else ends with, so a name meets only those that fit.
#pragma once

#include "link/script.h"

typedef struct {
    Map last; // from the text to 1 + the index of the last pattern that has it
    VEC(uint32_t) lengths;
} Affixes;

typedef struct {
    Map exact; // 1 + an index
    Affixes prefixes, suffixes;
} PatternGroup;

typedef struct {
    const SymbolPattern *patterns;
    uint32_t *previous; // 1 + the index of another pattern with the same affix
    PatternGroup mangled, demangled;
    bool needs_demangling;
    bool is_empty;
} PatternIndex;

// Exact mangled names are left out, since the table of symbols finds them sooner.
PatternIndex patterns_index(Arena *arena, const SymbolPatterns *patterns);
// NULL if none matches. `name` ends in a NUL.
const SymbolPattern *patterns_best(const PatternIndex *index, Arena scratch, Str name);
