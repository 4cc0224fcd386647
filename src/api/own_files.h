// api/own_files.h: the compiler's own headers and run-time code, which the library carries within itself.
//
// So a program that is linked with liblathe.a needs no installation of Lathe. The Makefile fills own_files.s.
#pragma once

#include "c/options.h"

// `path` is below CARRIED_FOLDER. The contents are padded as file_read's are, and have no data if there is no such
// file.
Str own_file(const char *path);
