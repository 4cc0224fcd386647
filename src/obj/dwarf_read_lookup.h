// obj/dwarf_read_lookup.h: from a place in a program or an object to its place in the source.
//
// The answers come from DWARF, in the file or in a separate one, and else from the symbol table. Only the units that a
// question needs are read, and what is damaged gives no answer. A lookup belongs to one thread at a time. It and all
// that it returns last as long as its pool.
#pragma once

#include "base/threads.h"
#include "obj/elf_reader.h"

typedef struct DwarfLookup DwarfLookup;
typedef struct DwarfFunction DwarfFunction;

typedef struct {
    const char *file, *function; // NULL if not known; the function's name is still mangled
    uint32_t line, discriminator;
    const DwarfFunction *scope; // for dwarf_lookup_caller
} SourcePlace;

// Reads nothing yet. `path` leads to separate debug files, and is NULL for a member of an archive.
DwarfLookup *dwarf_lookup_open(Pool *pool, ThreadBudget *threads, const ElfFile *file, const char *path);
// Before the first question: a stripped file then names no functions.
void dwarf_lookup_ignore_dynamic_symbols(DwarfLookup *lookup);
// `offset` counts from the start of the section. False if nothing at all is known.
bool dwarf_lookup_offset(DwarfLookup *lookup, uint32_t section, uint64_t offset, SourcePlace *place);
// The same, in the first section that is loaded at `address` and has an answer.
bool dwarf_lookup_address(DwarfLookup *lookup, uint64_t address, SourcePlace *place);
// Where the function or variable that a symbol names is declared: only `file` and `line`.
bool dwarf_lookup_declaration(DwarfLookup *lookup, uint32_t section, uint64_t offset, const char *symbol,
                              bool is_function, SourcePlace *place);
// If `place` is in an inlined function, moves it to the call. The discriminator stays.
bool dwarf_lookup_caller(DwarfLookup *lookup, SourcePlace *place);
// The full table, or else the dynamic one; it may be empty.
ElfSymbols dwarf_lookup_symbols(DwarfLookup *lookup);
// Why the debugging sections could not be loaded for the questions so far, as in elf_reader.h; or NULL.
const char *dwarf_lookup_problem(const DwarfLookup *lookup);
