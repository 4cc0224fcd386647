// link/dynamic.h: .dynamic and .interp, and the strings of .dynstr that name no symbol.
#pragma once

#include "link/linker.h"

// Once the slots are allocated: makes all the sections that only the dynamic linker reads.
void dynamic_allocate(Linker *linker);
// The string's offset in .dynstr.
uint32_t dynamic_add_string(Linker *linker, const char *text);
void dynamic_write(const Linker *linker, Arena scratch, char *out);
