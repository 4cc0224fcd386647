// tools/dwarf/dump.h: debugging information as text, for `readelf --debug-dump` and `objdump --dwarf`.
#pragma once

#include "tools/job.h"

// A zeroed one asks for nothing.
typedef struct {
    uint32_t kinds; // a set; not 0 once a dump is asked for
    bool ignores_links;
    // For the tool to set.
    bool is_wide, is_objdump;
    uint64_t depth; // how many levels of entries are shown; 0 for all
} DwarfDumps;

// The value of -w or -W, and that of the long option. NULL asks for everything. A mistake is fatal.
void dwarf_dumps_add_letters(DwarfDumps *dumps, Diags *diags, const char *letters);
void dwarf_dumps_add_words(DwarfDumps *dumps, Diags *diags, const char *words);

typedef enum { DWARF_OWN_FILE = 1, DWARF_LINKED_FILES = 2, DWARF_ALL_FILES = 3 } DwarfFiles;

// Prints the sections that are asked for, in the file's order. Damage is recorded in the diagnostics of `scratch`.
void dwarf_dump(const DwarfDumps *dumps, DwarfFiles which, const Subject *subject, const ElfFile *file, Text *out,
                ThreadBudget *threads, Arena scratch);
