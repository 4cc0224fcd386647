// load/host/x64_entries.h: the code that a program enters the host by, where C's calling convention does not hold.
#pragma once

#include "base/core.h"

extern bool entries_can_xsave; // to be set before any of these runs

// From a PLT. It calls bind_lazily.
void entry_lazy(void);
// __libc_start_main, which left to itself would run the host's constructors. It is given lifetime_construct_program,
// unless start files from before glibc 2.34 bring their own function. This leaves no frame for a backtrace to show.
void entry_start_main(void);
// __tls_get_addr
void entry_tls_address(void);
// The functions of TLS descriptors, which may change only %rax.
void entry_static_descriptor(void);
void entry_dynamic_descriptor(void);
void entry_absent_descriptor(void);

// As the kernel starts a program: `stack` holds argc, and `finish` is for atexit.
_Noreturn void enter_program(uintptr_t entry, void *stack, void (*finish)(void));
