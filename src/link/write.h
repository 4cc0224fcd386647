// link/write.h: produces the bytes of the output.
//
// The file is cut into jobs, by sizes alone. A small output is put together in memory. In a large one each job is
// made in its thread's buffer, and is hashed and written while it is still in the cache.
#pragma once

#include "link/linker.h"

// Sets `linker->image`.
// The finished contents of one output, after the layout.
Str write_to_memory(Linker *linker, const OutputSection *output);
void write_output(Linker *linker);
