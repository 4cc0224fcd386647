// link/resolve.h: decides which definition each name has, as the inputs arrive one by one.
//
// The choices are GNU ld's. A strong definition beats a common one, which beats a weak one, which beats one in a
// shared library. Among equals the first wins, except that commons merge and two strong ones are an error.
#pragma once

#include "link/linker.h"

// Acts on -u, --entry, --wrap and the like, before the first input.
void resolve_options(Linker *linker);
// Applies --undefined-glob to the names that are new since the last call.
void resolve_patterns(Linker *linker);
// Makes a parsed object part of the link.
void resolve_object(Linker *linker, ObjectFile *file);
// From now on the symbol pulls in archive members and --as-needed libraries.
void resolve_want(Linker *linker, uint32_t id);
// Settles what is left once all inputs are in.
void resolve_finish(Linker *linker);
// Whether a reference may stay undefined.
bool resolve_allows_undefined(const Linker *linker);
