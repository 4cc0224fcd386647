// driver/as_command.h: GNU as's command line, which `lathe as` and cc's -Wa share, and the job that it asks for.
#pragma once

#include "as/assembler.h"

typedef enum { STACK_AS_IN_TEXT, STACK_NOT_EXECUTABLE, STACK_EXECUTABLE } StackChoice;

typedef struct {
    AssemblerOptions options;
    StringList inputs;
    const char *output, *rule_path;
    StackChoice stack;
    bool hides_warnings, has_fatal_warnings;
    bool shows_version, shows_help, is_verbose;
} AsCommand;

// Adds what `words` say to `command`. Errors go to the diagnostics of the arena's pool.
void as_parse_options(Arena *arena, AsCommand *command, StringList words);

typedef struct {
    const char *path;
    Str contents; // as file_read gives them; with no data, the path is read, and "-" is standard input
} AsInput;

typedef struct {
    Str object; // meaningless after an error
    StringList included;
} AsResult;

// The inputs make one text. The result lives in `pool`.
AsResult as_assemble(Pool *pool, const AsCommand *command, const AsInput *inputs, size_t input_count);
