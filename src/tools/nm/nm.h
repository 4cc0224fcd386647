// tools/nm/nm.h: the symbols of one object: read and filtered, sorted, and printed.
#pragma once

#include <locale.h>

#include "base/demangle.h"
#include "base/sort.h"
#include "obj/dwarf_read_lookup.h"
#include "obj/elf_versions.h"
#include "tools/job.h"
#include "tools/json.h"

typedef struct {
    enum { BSD, POSIX, SYSTEM_V, JUST_SYMBOLS, JSON } format;
    enum { BY_NAME, BY_ADDRESS, BY_SIZE, UNSORTED } order;
    enum { ALL, ONLY_DEFINED, ONLY_UNDEFINED } chosen;
    bool is_dynamic, is_reversed, is_quiet, demangles;
    bool only_external, omits_weak, omits_versions;
    bool shows_debugging, shows_synthetic, shows_file, shows_size, shows_lines, shows_index;
    unsigned radix;
    const char *ifunc_letters; // for a global and a local one; or NULL
    Demangling demangling;
    locale_t collation; // or NULL, for the order of bytes
} NmOptions;

typedef struct {
    const char *name;
    uint64_t value, size;
    uint32_t index;   // in the ELF table; 0 for a symbol that is not from one
    uint32_t section; // 0 unless it is IN_SECTION
    enum __attribute__((packed)) { IN_SECTION, UNDEFINED, COMMON, ABSOLUTE } place;
    uint8_t type, binding;
    char letter;
} NmSymbol;

typedef struct {
    const NmOptions *options;
    const Subject *subject;
    ThreadBudget *threads;
    ElfFile file; // has no header if the subject is bitcode
    ElfSymbols table;
    ElfVersions versions;
    VEC(NmSymbol) symbols;   // those that the options choose
    Keyed *order;            // the values index `symbols`
    uint32_t count;          // of `order`
    bool has_any;            // chosen or not
    bool is_narrow;          // its numbers have 8 digits
    DwarfLookup *lines;      // for -l
    SourcePlace *first_uses; // of the undefined symbols, by index
} NmListing;

// NULL, or the reason as a phrase that follows the name of the subject.
const char *nm_read(Arena *arena, NmListing *listing);
void nm_sort(Arena *arena, NmListing *listing);
void nm_print(NmListing *listing, Text *out, Arena scratch);
void nm_print_json(NmListing *listing, Json *json, Arena scratch);

// The collation that the environment asks for, unless that is the order of bytes.
locale_t nm_collation(void);
