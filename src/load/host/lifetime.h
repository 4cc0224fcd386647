// load/host/lifetime.h: a module's way from mapped to running, and back: at the start and at exit, and in dlopen and
// dlclose.
#pragma once

#include "load/host/host.h"

typedef struct {
    const Module *module; // NULL: all is well
    const char *reason;
} Failure;

// The steps for the modules from `first` on, which are new, and in the closure of `root`.
Failure lifetime_check(Module *first);
Failure lifetime_link(Module *root, bool is_lazy);
// Runs the program's preinit_array, and its libraries' constructors.
void lifetime_start(void);
// libc calls this in its turn.
void lifetime_construct_program(int argc, char **argv, char **envp);
// At exit.
void lifetime_finish(void);

// With `reports`, a failure is kept for dlerror.
Module *lifetime_open(const char *name, int mode, const void *caller, bool reports);
// False if it is not open.
bool lifetime_close(Module *module);
// Keeps a module for as long as a thread has yet to run a destructor that lies in it.
int lifetime_at_thread_exit(void (*destroy)(void *), void *object, void *owner);
void lifetime_prepare_for_forks(void);
