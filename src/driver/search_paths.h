// driver/search_paths.h: where headers, start files, libraries and programs are looked for.
//
// Nothing is configured at build time. Lathe's own files are found from its executable, so an installation can be
// moved; the system's are found by looking, with as few system calls as a usual system allows.
#pragma once

#include "driver/command.h"

// PREFIX/lib/lathe
const char *find_own_folder(Arena *arena, const Command *command);
// Fills in command->c.include_folders.
void find_include_folders(Arena *arena, Command *command);
// In the order of search, which follows the folders of -L. The start files are in them too.
StringList find_library_folders(Arena *arena, const Command *command);
// NULL if none of the folders has it.
const char *find_in_folders(Arena *arena, StringList folders, const char *name);
