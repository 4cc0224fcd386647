// link/merge_tails.h: strings that end other strings are stored as their tails. It takes a sort, so it is done only
// under a script, where sizes are to be those of GNU ld.
#pragma once

#include "link/linker.h"

// Gives all pieces of the pool their offsets, while MergedSection.shifts still index them. Returns the pool's size.
uint64_t merge_tails(const Linker *linker, Arena scratch, const MergePool *pool);
