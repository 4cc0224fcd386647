#include "load/host/report.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "base/diag.h"
#include "load/request.h"

enum { LONGEST_LINE = 2048 };

// It may run in a signal handler, on a small stack, and between two of the program's looks at errno.
static void print_line(const char *heading, const char *format, va_list arguments) {
    int saved_error = errno;
    char line[LONGEST_LINE], *text = stpcpy(line, heading);
    vsnprintf(text, sizeof line - (size_t)(text - line), format, arguments);
    for (; *text; text++)
        if ((uint8_t)*text < ' ' || *text == '\177' || (*text == '\302' && (uint8_t)text[1] < 0xa0))
            *text = '?';
    *text++ = '\n';
    while (write(STDERR_FILENO, line, (size_t)(text - line)) < 0 && errno == EINTR) {
    }
    errno = saved_error;
}

#define PRINT_LINE(heading, format)             \
    do {                                        \
        va_list arguments;                      \
        va_start(arguments, format);            \
        print_line(heading, format, arguments); \
        va_end(arguments);                      \
    } while (0)

#define ERROR_HEADING "lathe-load: error: "

void report_error(const char *format, ...) {
    PRINT_LINE(ERROR_HEADING, format);
}

void report_warning(const char *format, ...) {
    PRINT_LINE("lathe-load: warning: ", format);
}

static PRINTF_LIKE(1) void report_note(const char *format, ...) {
    PRINT_LINE("  note: ", format);
}

void report_fatal(int status, const char *format, ...) {
    PRINT_LINE(ERROR_HEADING, format);
    _exit(status);
}

// Arenas end in these two. The host has no caller to return a diagnostic to.
void diag_fatal(Diags *diags, SrcLoc loc, const char *format, ...) {
    (void)diags, (void)loc;
    PRINT_LINE(ERROR_HEADING, format);
    _exit(STATUS_NOT_FOUND);
}

void diag_out_of_memory(Diags *diags) {
    diag_fatal(diags, NO_LOC, "out of memory");
}

void report_unloadable(Module *module) {
    const char *requester = module_parent(module)->path;
    if (!module->is_missing) {
        report_error("'%s', which '%s' needs, cannot be loaded: %s", module->path, requester, module->problem);
        return;
    }
    report_error("cannot find '%s', which '%s' needs (%s)", module->name, requester, module->problem);
    CandidateList places = modules_places_tried(&host.set, &module->arena, module->requester.parent, module->name);
    VEC_EACH(place, &places)
        report_note("looked in %s [%s]", search_place_name(*place), search_rule_name(place->rule));
}

void trace(const char *format, ...) {
    if (host.traces)
        PRINT_LINE("load: ", format);
}

void trace_mapping(const Module *module) {
    const Module *parent = module_parent(module);
    trace("%s %s at %#" PRIxPTR "-%#" PRIxPTR " [%s]%s%s", module->is_from_host ? "share" : "map", module->path,
          module->image.start, module->image.end, search_rule_name(module->rule), parent ? " for " : "",
          parent ? parent->path : "");
}

void trace_relocations(const Module *module, bool is_lazy) {
    const Dynamic *dynamic = &module->dynamic;
    if (!host.traces)
        return;
    size_t relative = dynamic->relative_count, others = dynamic->relocations.count - relative;
    for (size_t i = 0; i < dynamic->packed_count; i++)
        relative += dynamic->packed_relocations[i] & 1 ? __builtin_popcountll(dynamic->packed_relocations[i]) - 1 : 1;
    trace("relocate %s: %zu relocations: %zu relative, %zu others, %zu in the PLT (%s)", module->path,
          relative + others + dynamic->plt_relocations.count, relative, others, dynamic->plt_relocations.count,
          is_lazy && !(dynamic->flags & DF_BIND_NOW) ? "lazy" : "now");
}

void trace_memory_image(const void *stack) {
    if (!host.traces)
        return;
    trace("memory image:");
    EACH_MODULE(module, host.set.program)
        for (size_t i = 0; i < module->image.segment_count; i++) {
            const Elf64_Phdr *segment = &module->image.segments[i];
            uintptr_t start = module->image.base + segment->p_vaddr;
            if (segment->p_type == PT_LOAD || segment->p_type == PT_GNU_RELRO)
                trace("  %012" PRIxPTR "-%012" PRIxPTR " %c%c%c %s%s", start, start + segment->p_memsz,
                      segment->p_flags & PF_R ? 'r' : '-', segment->p_flags & PF_W ? 'w' : '-',
                      segment->p_flags & PF_X ? 'x' : '-', module->path, segment->p_type == PT_LOAD ? "" : " (RELRO)");
        }
    trace("  %012" PRIxPTR " stack", (uintptr_t)stack);
    trace("start %s at %#" PRIx64, host.file, host.set.program->image.base + host.set.program->image.entry);
}
