// link/symtab.h: .symtab and .strtab, to which each object contributes its own symbols.
#pragma once

#include "link/linker.h"

// Chooses the entries that an object brings. Every input must have had this before symtab_allocate.
void symtab_list(const Linker *linker, Worker *worker, ObjectFile *file);
void symtab_allocate(Linker *linker);
// `share` is a SECTION_LOCAL_SYMBOLS or SECTION_GLOBAL_SYMBOLS.
void symtab_write(const Linker *linker, const InputSection *share, char *out);
void symtab_write_names(const ObjectFile *file, char *out);
// A global symbol's entry, without its name.
Elf64_Sym symtab_describe(const Linker *linker, const Symbol *symbol);
