// link/symtab.h: .symtab and .strtab, to which each object contributes its own symbols.
#pragma once

#include "link/linker.h"

// Chooses the entries that an object brings. Every input must have had this before symtab_allocate.
void symtab_list(const Linker *linker, Worker *worker, ObjectFile *file);
void symtab_allocate(Linker *linker);

// The place of each symbol in .symtab, or 0.
typedef struct {
    uint32_t *globals; // by id
    uint32_t **locals; // by object, and index in it
} SymbolNumbers;

// Under --emit-relocs, after the layout. It also fills in the symbol that has the number of each section.
SymbolNumbers symtab_number_symbols(Linker *linker);
// `share` is a SECTION_LOCAL_SYMBOLS or SECTION_GLOBAL_SYMBOLS.
void symtab_write(const Linker *linker, const InputSection *share, char *out);
void symtab_write_names(const ObjectFile *file, char *out);
// A global symbol's entry, without its name.
Elf64_Sym symtab_describe(const Linker *linker, const Symbol *symbol);
