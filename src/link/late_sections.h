// link/late_sections.h: sections that are not loaded, and whose size is known only once the addresses are.
#pragma once

#include "link/linker.h"

static inline bool late_sections_are_wanted(const LinkOptions *options) {
    return options->debug_compression || options->gdb_index || options->emits_relocations;
}

// Makes the outputs that the options ask for, still empty.
void late_sections_allocate(Linker *linker);
// Gives its index.
uint32_t late_sections_add(Linker *linker, const char *name, Elf64_Shdr header, uint64_t alignment);
// Gives the output these contents in place of its members'.
void late_sections_replace(Linker *linker, OutputSection *output, Str contents);
// Fills them, compresses the debug sections if that is asked for, and moves what follows them in the file.
void late_sections_finish(Linker *linker);
