// driver/as_input.h: .s and .S files on cc's command line.
#pragma once

#include "c/compile.h"
#include "driver/command.h"

// Sets the command's `assembler` from -Wa, and from those options of its own that gcc passes on to GNU as.
void as_configure(Arena *arena, Command *command);
// `options` are those of the preprocessor.
CResult as_translate(Pool *pool, const Command *command, const COptions *options, const Input *input);
