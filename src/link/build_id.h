// link/build_id.h: the note that identifies an output by its contents.
#pragma once

#include "link/linker.h"

typedef struct {
    uint64_t low, high;
} Digest;

enum { BUILD_ID_OFFSET = 16 }; // of the id in its note

// Adds the note. An id that depends on the contents is left as zeros.
void build_id_allocate(Linker *linker);
Digest build_id_digest(Str bytes);
// The id of an output whose parts have these digests.
Str build_id_combine(Linker *linker, const Digest *parts, size_t count);
