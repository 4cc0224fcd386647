// load/cache.h: the table of libraries that ldconfig writes.
#pragma once

#include "base/core.h"

#define LIBRARY_CACHE "/etc/ld.so.cache"

// The path of the best library of that name for this processor, inside `cache`. NULL if there is none, or if `cache`
// is not such a table.
const char *cache_find(Str cache, const char *name);
