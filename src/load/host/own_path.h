// load/host/own_path.h: /proc/self/exe, where the kernel cannot be told that the process is now the program.
//
// That takes a privilege. Without it, libc's functions that take a path are wrapped, and see the program's instead.
#pragma once

typedef struct {
    const char *name;
    const void *address;
} Substitute;

// A row without a name ends them.
extern const Substitute own_path_substitutes[];
