// cli/compile_jobs.h: compiling the sources of a command line, several at once.
#pragma once

#include "driver/command.h"

// Writes what the command's goal asks for, or for a program, sets each source's `object`. Diagnostics are printed
// in the order of the command line, and a file that fails does not stop the others. False if any failed.
bool compile_sources(Arena *arena, Command *command);

// Where the linked program goes.
static inline const char *program_path(const Command *command) {
    return command->output ? command->output : "a.out";
}

// Refuses to write `output` if it is one of the command's input files.
void protect_inputs(Diags *diags, const Command *command, const char *output);
