// cli/link_step.h: the linker's command line as gcc would write it, and the link itself.
#pragma once

#include "driver/command.h"

// Links the command's inputs, whose sources are compiled by now. For `lathe run`, it writes no file and returns
// the program's image. Errors go to the diagnostics of the arena's pool.
Str link_inputs(Arena *arena, const Command *command);
