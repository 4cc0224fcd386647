// base/demangle.h: C++ and Rust symbols as their authors wrote them.
#pragma once

#include "base/arena.h"

// Any other name comes back as it is. A version after an `@` is kept.
const char *demangle(Arena *arena, const char *symbol);
