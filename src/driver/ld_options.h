// driver/ld_options.h: GNU ld's command line.
#pragma once

#include "link/link.h"

typedef struct {
    Str answer; // to --version or --help, for standard output
    bool links; // false after an error, and if the answer is all that is asked for
} LdRequest;

// `words` excludes the tool's name, and must outlast `options`: an input that is a path has its word as `name`.
// Errors go to arena->pool->diags.
LdRequest ld_parse_options(Arena *arena, const char *const *words, size_t count, LinkOptions *options);
