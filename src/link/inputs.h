// link/inputs.h: finds the input files, tells their kinds by content, and takes them in the order of the command line.
#pragma once

#include "link/linker.h"

void inputs_load(Linker *linker);

// A file that is named by another, or by an option. Failure is fatal.
Str inputs_read(Linker *linker, const char *path);
// The same, but it is also sought in the library folders.
Str inputs_read_script(Linker *linker, const char *path);
// The words of a file, each with its place among them, counted from 1.
Map inputs_read_names(Linker *linker, const char *path);
// What -T or INCLUDE names: here, in the library folders, or beside `user` unless that is NULL. NULL if nowhere.
const InputFile *inputs_find_script(Linker *linker, const char *name, const char *user);
void inputs_add_folder(Linker *linker, const char *folder);
// Objects that join the link whatever happens are parsed in batches. They are resolved before the next search.
void inputs_queue_object(Linker *linker, ObjectFile *file);
// NULL unless the file is a shared library that can be read. It does not become part of the link.
SharedLibrary *inputs_try_library(Linker *linker, const char *path);
