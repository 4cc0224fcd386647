// cli/queries.h: what the driver says about itself. Build systems parse all of it.
#pragma once

#include "driver/command.h"

// On standard output.
void query_answer(Arena *arena, const Command *command);

// For -v, on standard error.
void describe_compiler(void);
void describe_include_folders(const COptions *options);
void describe_include(const char *path, unsigned depth);
void describe_command(StringList words);
