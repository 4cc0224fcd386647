// cli/report.h: showing diagnostics to the user.
#pragma once

#include <stdlib.h>
#include <unistd.h>

#include "driver/command.h"

static inline bool wants_colour(const Command *command) {
    if (command->colour != COLOUR_ON_TERMINAL)
        return command->colour == COLOUR_ALWAYS;
    const char *terminal = getenv("TERM");
    return terminal && strcmp(terminal, "dumb") != 0 && !getenv("NO_COLOR") && isatty(STDERR_FILENO);
}

// Prints and forgets them. False if one was an error.
static inline bool report_diagnostics(const Command *command, Diags *diags, FILE *out) {
    bool clean = !diags->error_count;
    if (diags->first || !clean)
        diags_print(diags, command->tool_name, wants_colour(command), out);
    diags_clear(diags);
    return clean;
}
