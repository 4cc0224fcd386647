// link/cross_references.h: the table of --cref, in GNU ld's form: each global name, its file, and then its users.
#pragma once

#include "link/linker.h"

void cross_references_print(Linker *linker, Bytes *text);
