// base/diag.h: errors and warnings, recorded for the caller to print.
//
// A Diags belongs to one thread. A helper thread records into its own, which is then moved to its owner's
// in an order that does not depend on timing. Messages live outside the pools, so they outlast them.
#pragma once

#include <setjmp.h>
#include <stdio.h>

#include "base/warning_pragmas.h"

typedef struct Diag Diag;
struct Diag {
    Diag *next;
    Diag *notes;
    Severity severity;
    int warning;      // a Warning, or -1
    bool is_promoted; // a warning that -Werror or a pragma has made an error
    SrcLoc loc;       // NO_LOC: about the command as a whole
    char text[];
};

struct Diags {
    const WarningLevels *levels;
    const WarningHistory *pragmas; // NULL if there were none; it moves with the diagnostics
    SourceMap *sources;            // NULL if no diagnostic has a location
    Diag *first, *last;
    uint32_t error_count;
    uint32_t promoted_count; // of those errors, how many are warnings by nature
    bool out_of_memory;
    jmp_buf *escape; // of the innermost diag_guard
};

static inline Diags diags_new(const WarningLevels *levels) {
    return (Diags){.levels = levels};
}

// Runs `work`, which diag_abandon may cut short. False if it was cut short.
bool diag_guard(Diags *diags, void (*work)(void *context), void *context);
_Noreturn void diag_abandon(Diags *diags);

COLD Diag *diag_error(Diags *diags, SrcLoc loc, const char *format, ...) PRINTF_LIKE(3);
// Returns NULL if the warning is off. Notes may be added all the same.
COLD Diag *diag_warning(Diags *diags, Warning warning, SrcLoc loc, const char *format, ...) PRINTF_LIKE(4);
// A warning about something that the language standard forbids: an error under -pedantic-errors.
COLD Diag *diag_constraint(Diags *diags, Warning warning, SrcLoc loc, const char *format, ...) PRINTF_LIKE(4);
COLD void diag_note(Diag *diag, SrcLoc loc, const char *format, ...) PRINTF_LIKE(3);
COLD void diag_help(Diag *diag, const char *format, ...) PRINTF_LIKE(2);
// An error, then diag_abandon.
COLD _Noreturn void diag_fatal(Diags *diags, SrcLoc loc, const char *format, ...) PRINTF_LIKE(3);
COLD _Noreturn void diag_out_of_memory(Diags *diags);

// Whether it is on at some place that has been read so far.
static inline bool diag_is_enabled(const Diags *diags, Warning warning) {
    return diags->levels->severity[warning] != SEVERITY_IGNORED ||
           (UNLIKELY(diags->pragmas) && warning_pragmas_turned_on(diags->pragmas) & warning_bit(warning));
}

// Whether diag_warning would record it.
bool diag_is_enabled_at(const Diags *diags, Warning warning, SrcLoc loc);

// Appends all of `from` to `to`, and leaves `from` empty.
void diags_move(Diags *to, Diags *from);
void diags_clear(Diags *diags);

// Writes them in gcc's form. `tool` heads those that have no location. The source map must still be alive.
void diags_print(const Diags *diags, const char *tool, bool colour, FILE *out);
