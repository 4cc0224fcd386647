// load/host/dlfcn.h: the dlopen family, and the other ways to ask the loader about the process.
#pragma once

#include "load/host/glibc.h"

extern const LoaderHooks dlfcn_hooks;

// Keeps a message for the calling thread's dlerror.
void dlfcn_fail(const char *format, ...) PRINTF_LIKE(1);

// glibc has no hook for these: dl_iterate_phdr, _dl_find_object, backtrace_symbols and backtrace_symbols_fd.
int dlfcn_iterate(int (*visit)(struct dl_phdr_info *info, size_t size, void *context), void *context);
int dlfcn_find_object(void *address, struct dl_find_object *result);
char **dlfcn_name_frames(void *const *frames, int count);
void dlfcn_print_frames(void *const *frames, int count, int descriptor);
