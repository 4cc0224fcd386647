// link/symtab.h: .symtab and .strtab, to which each object contributes its own symbols.
#pragma once

#include "link/linker.h"

void symtab_allocate(Linker *linker);
// `share` is a SECTION_LOCAL_SYMBOLS or SECTION_GLOBAL_SYMBOLS.
void symtab_write(const Linker *linker, const InputSection *share, char *out);
void symtab_write_names(const ObjectFile *file, char *out);
// A global symbol's entry, without its name.
Elf64_Sym symtab_describe(const Linker *linker, const Symbol *symbol);
