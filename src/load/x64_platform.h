// load/x64_platform.h: what the search for libraries knows of x86-64 Linux and of this processor.
#pragma once

#include "base/core.h"

#define PLATFORM_INTERPRETER "/lib64/ld-linux-x86-64.so.2"
#define PLATFORM_VDSO "linux-vdso.so.1"

enum { PLATFORM_CACHE_FLAGS = 0x303 }; // in ld.so.cache: a 64-bit library for glibc

// The subfolders of glibc-hwcaps that this processor can run, best first. NULL ends them.
const char *const *platform_levels(void);
// $PLATFORM
const char *platform_name(void);
// $LIB
const char *platform_library_folder(void);
// Where libraries are looked for last, with colons between.
const char *platform_system_folders(void);
