// link/raw_data.h: any file as data of the program, for -b binary.
#pragma once

#include "link/linker.h"

// An object that has `contents` in .data, between _binary_PATH_start and _binary_PATH_end.
Str raw_data_object(Linker *linker, const char *path, Str contents);
