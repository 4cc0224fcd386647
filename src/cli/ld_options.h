// cli/ld_options.h: GNU ld's command line.
#pragma once

#include "link/link.h"

typedef enum { LD_LINK, LD_DONE /* --version or --help was printed */, LD_FAILED } LdRequest;

// `words` excludes the tool's name, and must outlast `options`: an input that is a path has its word as `name`.
// Errors go to arena->pool->diags.
LdRequest ld_parse_options(Arena *arena, const char *const *words, size_t count, LinkOptions *options);

// `lathe ld`; argv[0] is the tool's name.
int ld_main(int argc, char **argv);
