// link/library_index.h: which shared libraries may define a name, for links with too many to ask each in turn.
#pragma once

#include "link/linker.h"

// Call it for each new library. The index begins only once there are many.
void library_index_update(Linker *linker);

static inline bool library_index_exists(const Linker *linker) {
    return linker->library_index.heads;
}

// Start with a zeroed cursor. Gives, newest first, each library that has a name with about this hash, and then NULL.
const SharedLibrary *library_index_next(const Linker *linker, uint32_t gnu_hash, uint32_t *cursor);
