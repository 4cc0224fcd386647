// link/libraries.h: shared libraries as inputs.
//
// Their definitions are never entered into the table of symbols. An undefined symbol is looked up in their own hash
// tables instead, just before its being undefined would matter, and remembers how many it has been through.
#pragma once

#include "link/linker.h"

// `default_name` is what the output calls a library that has no soname.
SharedLibrary *libraries_open(Linker *linker, const char *path, const char *default_name, const ElfFile *elf);
// Makes the library needed; with `as_needed`, only if it defines something that is missing. True if it did so.
bool libraries_consider(Linker *linker, SharedLibrary *library, bool as_needed);

// Binds an undefined symbol to the first needed library that defines it.
void libraries_search(const Linker *linker, Symbol *symbol);
void libraries_bind_remaining(Linker *linker);
// Whether the program must export its own definition, so that a library uses it.
bool libraries_mention(const Linker *linker, Symbol *symbol);
// Reports what the libraries need and nothing defines.
void libraries_check_undefined(Linker *linker);
// For a library that another one loads: the output exports to it, and takes nothing from it.
void libraries_add_dependency(Linker *linker, SharedLibrary *library);
