// obj/raw_data.h: any file as data of the program, for `ld -b binary` and `objcopy -I binary`.
#pragma once

#include "base/arena.h"

// An object that has `contents` in .data, between _binary_PATH_start and _binary_PATH_end.
Str raw_data_object(Arena *arena, const char *path, Str contents);
