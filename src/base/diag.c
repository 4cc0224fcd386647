#include "base/diag.h"

#include <stdarg.h>
#include <stdlib.h>

bool diag_guard(Diags *diags, void (*work)(void *context), void *context) {
    jmp_buf escape, *outer = diags->escape;
    diags->escape = &escape;
    if (setjmp(escape)) {
        diags->escape = outer;
        return false;
    }
    work(context);
    diags->escape = outer;
    return true;
}

void diag_abandon(Diags *diags) {
    assert(diags->escape);
    longjmp(*diags->escape, 1);
}

void diag_out_of_memory(Diags *diags) {
    diags->out_of_memory = true;
    diags->error_count++;
    diag_abandon(diags);
}

// NULL if there is no memory for it.
static Diag *new_diag(Severity severity, SrcLoc loc, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, again) + 1;
    va_end(again);

    Diag *diag = malloc(sizeof *diag + size);
    if (diag) {
        *diag = (Diag){.severity = severity, .warning = -1, .loc = loc};
        vsnprintf(diag->text, size, format, arguments);
    }
    return diag;
}

static Diag *record(Diags *diags, Severity severity, SrcLoc loc, const char *format, va_list arguments) {
    Diag *diag = new_diag(severity, loc, format, arguments);
    if (!diag)
        diag_out_of_memory(diags);
    *(diags->last ? &diags->last->next : &diags->first) = diag;
    diags->last = diag;
    diags->error_count += severity == SEVERITY_ERROR;
    return diag;
}

static Severity severity_at(const Diags *diags, Warning warning, bool is_constraint, SrcLoc loc) {
    const WarningLevels *levels = diags->levels;
    Severity severity = levels->severity[warning];
    if (severity && is_constraint && levels->pedantic_errors && !(levels->never_errors & warning_bit(warning)))
        severity = SEVERITY_ERROR;
    if (!loc.offset || !diags->sources)
        return severity;
    if (diags->pragmas)
        severity = warning_severity_at(diags->pragmas, diags->sources, warning, loc, severity);
    // `#warning` is how a system header speaks to its user.
    bool quiet_there = !levels->system_headers && warning != WARN_CPP;
    return severity && quiet_there && source_in_system_header(diags->sources, loc) ? SEVERITY_IGNORED : severity;
}

bool diag_is_enabled_at(const Diags *diags, Warning warning, SrcLoc loc) {
    return severity_at(diags, warning, false, loc) != SEVERITY_IGNORED;
}

static Diag *record_warning(Diags *diags, Warning warning, bool is_constraint, SrcLoc loc, const char *format,
                            va_list arguments) {
    Severity severity = severity_at(diags, warning, is_constraint, loc);
    if (severity == SEVERITY_IGNORED)
        return NULL;
    Diag *diag = record(diags, severity, loc, format, arguments);
    diag->warning = (int)warning;
    diag->is_promoted = severity == SEVERITY_ERROR && !(is_constraint && diags->levels->pedantic_errors);
    diags->promoted_count += severity == SEVERITY_ERROR;
    return diag;
}

static void attach(Diag *diag, Severity severity, SrcLoc loc, const char *format, va_list arguments) {
    if (!diag)
        return;
    Diag **end = &diag->notes;
    while (*end)
        end = &(*end)->next;
    *end = new_diag(severity, loc, format, arguments);
}

Diag *diag_error(Diags *diags, SrcLoc loc, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Diag *diag = record(diags, SEVERITY_ERROR, loc, format, arguments);
    va_end(arguments);
    return diag;
}

void diag_fatal(Diags *diags, SrcLoc loc, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    record(diags, SEVERITY_ERROR, loc, format, arguments);
    va_end(arguments);
    diag_abandon(diags);
}

Diag *diag_warning(Diags *diags, Warning warning, SrcLoc loc, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Diag *diag = record_warning(diags, warning, false, loc, format, arguments);
    va_end(arguments);
    return diag;
}

Diag *diag_constraint(Diags *diags, Warning warning, SrcLoc loc, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Diag *diag = record_warning(diags, warning, true, loc, format, arguments);
    va_end(arguments);
    return diag;
}

void diag_note(Diag *diag, SrcLoc loc, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    attach(diag, SEVERITY_NOTE, loc, format, arguments);
    va_end(arguments);
}

void diag_help(Diag *diag, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    attach(diag, SEVERITY_HELP, NO_LOC, format, arguments);
    va_end(arguments);
}

static void forget(Diags *diags) {
    diags->first = diags->last = NULL;
    diags->error_count = diags->promoted_count = 0;
    diags->out_of_memory = false;
}

void diags_move(Diags *to, Diags *from) {
    if (from->first) {
        *(to->last ? &to->last->next : &to->first) = from->first;
        to->last = from->last;
    }
    to->error_count += from->error_count;
    to->promoted_count += from->promoted_count;
    to->pragmas = from->pragmas ? from->pragmas : to->pragmas;
    to->out_of_memory |= from->out_of_memory;
    forget(from);
}

static void free_list(Diag *diag) {
    while (diag) {
        Diag *next = diag->next;
        free_list(diag->notes);
        free(diag);
        diag = next;
    }
}

void diags_clear(Diags *diags) {
    free_list(diags->first);
    diags->pragmas = NULL;
    forget(diags);
}
