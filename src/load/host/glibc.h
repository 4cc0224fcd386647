// load/host/glibc.h: all that the host knows of glibc's inside. It holds from glibc 2.35 on.
#pragma once

#include <dlfcn.h>

#include "load/host/host.h"

// glibc calls these in place of its own loader, for the program's calls and for its own: NSS and iconv modules, and
// libgcc_s for backtrace and pthread_cancel. It has the hook for libraries that a static program opens.
typedef struct {
    void *(*open)(const char *name, int mode, void *caller);
    int (*close)(void *handle);
    void *(*symbol)(void *handle, const char *name, void *caller);
    void *(*versioned_symbol)(void *handle, const char *name, const char *version, void *caller);
    char *(*error)(void);
    int (*address)(const void *address, Dl_info *info);
    int (*address_in_full)(const void *address, Dl_info *info, void **extra, int flags);
    int (*information)(void *handle, int request, void *result);
    void *(*open_in_namespace)(Lmid_t space, const char *name, int mode, void *caller);
    void *(*libc_open)(const char *name, int mode);
    void *(*libc_symbol)(void *handle, const char *name);
    void *(*libc_versioned_symbol)(void *handle, const char *name, const char *version);
    int (*libc_close)(void *handle);
} LoaderHooks;

// Makes modules of the host, the vDSO, libc and glibc's loader. The last two wait until something needs them.
void glibc_adopt_modules(void);
void glibc_install_hooks(const LoaderHooks *hooks);
// Points libc's references at the program's definitions: its copies of `stdout` and `environ`, or its `malloc`.
void glibc_follow_interposition(void);
// With the thread pointer of each thread, while none can come or go.
void glibc_each_thread(void (*visit)(char *thread, void *context), void *context);
// For a static program, whose own libc will register with the kernel.
void glibc_retire(void);

// What debuggers read, and the program finds in DT_DEBUG.
extern struct r_debug_extended debugger_record;
void glibc_tell_debugger(int state);
