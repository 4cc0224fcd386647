// cli/ld.h: `lathe ld`.
#pragma once

#include "driver/ld_options.h"

// Parses as ld_parse_options does, and prints the answer. False if there is nothing to link.
bool ld_take_words(Arena *arena, const char *const *words, size_t count, LinkOptions *options);

// argv[0] is the tool's name.
int ld_main(int argc, char **argv);
