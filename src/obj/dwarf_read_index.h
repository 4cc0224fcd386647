// obj/dwarf_read_index.h: the lines, functions and variables of one file's DWARF, by address.
//
// Each part of a unit is read when a question first needs it. Where several units describe an address, as they do for
// a C++ function that the linker has merged, the first one answers.
#pragma once

#include "obj/dwarf_read_lookup.h"
#include "obj/dwarf_read_unit.h"

typedef struct DwarfIndex DwarfIndex;
typedef struct IndexedUnit IndexedUnit;

// Or a variable.
struct DwarfFunction {
    IndexedUnit *unit;
    const char *entry;
    uint64_t start;        // of its first range
    DwarfFunction *caller; // if it is inlined
    uint32_t call_file, call_line;
    bool has_code;

    // These are set by the time that it is given out.
    bool is_described;
    bool is_linkage_name;
    const char *name;
    IndexedUnit *declaring_unit;
    uint32_t file, line;
};

// `supplement` may be NULL.
DwarfIndex *dwarf_index_new(DwarfFile *file, DwarfFile *supplement, ThreadBudget *threads);
// Sets the file, the line and the discriminator, and the innermost function if there is one.
bool dwarf_index_code(DwarfIndex *index, uint64_t address, SourcePlace *place, DwarfFunction **function);
bool dwarf_index_declaration(DwarfIndex *index, uint64_t address, const char *symbol, bool is_function,
                             SourcePlace *place);
bool dwarf_index_caller(SourcePlace *place);
