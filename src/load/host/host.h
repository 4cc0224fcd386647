// load/host/host.h: the state of lib/lathe/loader, the process that becomes the program.
//
// glibc's loader starts the host and gives it libc.so.6, which cannot run without that loader. The host maps and links
// everything else itself, and stays in the process to bind lazily and to serve the dlopen family. It is bound to libc
// before the program is there, so its own calls never reach a function that the program interposes.
//
// Locks, outermost first: `load_lock` around dlopen and dlclose; `list_lock` keeps modules mapped for the callbacks of
// dl_iterate_phdr. Looking a symbol or an address up takes neither: it is a reading, which dlclose waits out.
#pragma once

#include "load/relocate.h"

typedef struct {
    int argc;
    char **argv, **envp;
    char ***environment;     // `environ`, which may be the program's copy
    const char *file, *name; // see load/request.h
    const char *real_path;   // of `file`
    bool traces, binds_now;
    bool is_known_to_kernel; // /proc/self/exe names the program

    Pool pool;
    ModuleSet set;
    Module *libc, *interpreter;
    Module *own; // the host's executable, which is in no list

    pthread_mutex_t load_lock, list_lock;
    unsigned epoch, readers[2];
    unsigned pending_closes;
} Host;

extern Host host;
extern const Surroundings host_surroundings;

static inline unsigned reading_begin(void) {
    unsigned side = __atomic_load_n(&host.epoch, __ATOMIC_SEQ_CST) & 1;
    __atomic_fetch_add(&host.readers[side], 1, __ATOMIC_SEQ_CST);
    return side;
}

static inline void reading_end(unsigned side) {
    __atomic_fetch_sub(&host.readers[side], 1, __ATOMIC_RELEASE);
}

// NULL if it is in none. For a reader, or under a lock.
static inline Module *module_holding(const void *address) {
    EACH_MODULE(module, host.set.program)
        if ((uintptr_t)address - module->image.start < module->image.end - module->image.start)
            return module;
    return NULL;
}

static inline char *thread_pointer(void) {
    return (char *)pthread_self();
}
