// link/notes.h: the note that names the package which a file belongs to, for tools that read core dumps.
#pragma once

#include "link/linker.h"

void notes_add_package(Linker *linker);
