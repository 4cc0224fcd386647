// link/dependencies.h: the libraries that a program will load because its own libraries name them.
//
// They define nothing for the link, but the program must export to them, and they may supply its libraries.
#pragma once

#include "link/linker.h"

// NULL if it is nowhere.
SharedLibrary *dependencies_find(Linker *linker, const SharedLibrary *user, const char *name);
// After the inputs. One that cannot be found is no error, since it may be there when the program runs.
void dependencies_load(Linker *linker);
