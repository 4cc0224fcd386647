// link/relocate.h: the second pass over relocations, which applies them to a copy of their section.
#pragma once

#include "link/linker.h"

// After the layout, and before the rest of this header: gives each object a table of its symbols' addresses, with 0 for
// those that need a closer look. Most relocations then read nothing else.
void relocate_prepare(Linker *linker);

// A loaded section, or a part of one that moves by itself, which has been scanned and copied to `out`.
typedef struct {
    const ObjectFile *file;
    const InputSection *section;
    ElfRelocations relocations;
    uint64_t offset, address; // of its first byte, in the input section and in the program
    char *out;
} Piece;

void relocate_piece(const Linker *linker, Worker *worker, const Piece *piece);
// Copies a SECTION_PLAIN to `out` and relocates it.
void relocate_section(const Linker *linker, Worker *worker, const InputSection *section, char *out);
// S + A.
uint64_t relocate_target(const Linker *linker, const ObjectFile *file, const ElfRelocation *relocation);
