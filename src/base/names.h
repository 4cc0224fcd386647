// base/names.h: interned spellings, compared as integers.
//
// Ids are dense and start at 1, so a module keeps what it knows of a name in an array indexed by id.
// One thread interns while others may read the names that it has handed them.
#pragma once

#include "base/arena.h"

typedef struct {
    uint32_t id; // 0: no name
} Name;

typedef struct Names Names;

Names *names_new(Pool *pool);
// A NUL follows the text. It is empty for id 0.
Str name_text(const Names *names, Name name);
