// load/host/report.h: the host's errors, and --trace. All goes to standard error, a whole line at a time.
#pragma once

#include "load/host/host.h"

void report_error(const char *format, ...) PRINTF_LIKE(1);
void report_warning(const char *format, ...) PRINTF_LIKE(1);
_Noreturn void report_fatal(int status, const char *format, ...) PRINTF_LIKE(2);
// Of a library that the program needs to start.
void report_unloadable(Module *module);

// These do nothing without --trace.
void trace(const char *format, ...) PRINTF_LIKE(1);
void trace_mapping(const Module *module);
void trace_relocations(const Module *module, bool is_lazy);
void trace_memory_image(const void *stack);
