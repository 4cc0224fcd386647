// load/host/process.h: making the host's process look as if the kernel had started the program in it.
#pragma once

#include "load/host/tls.h"

// Returns if the host can give what is asked. Otherwise starts over, in a copy of the host that can.
void process_require(TlsReserve reserve, bool needs_executable_stack);

// How many words the program's first stack frame takes.
size_t process_frame_size(void);
// Writes argc, the arguments, the environment and the auxiliary vector there, and points `host` at them. Then tells the
// kernel all that it will take: the name, the environment and the executable.
void process_become_program(uintptr_t *frame);
