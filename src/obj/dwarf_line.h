// obj/dwarf_line.h: writes .debug_line, which maps code to source lines (DWARF 5 section 6.2).
//
// Each section of code is one sequence. Rows are encoded as they come, so their offsets must be final, and must not
// decrease within a section.
#pragma once

#include "obj/object.h"

enum {
    LINE_IS_STATEMENT = 1 << 0, // a good place for a breakpoint
    LINE_PROLOGUE_END = 1 << 1,
    LINE_EPILOGUE_BEGIN = 1 << 2,
    LINE_BASIC_BLOCK = 1 << 3,
    LINE_RESETS_VIEW = 1 << 4, // states its address anew, so that it counts as the first row there
};

typedef struct {
    uint32_t file, line, column, discriminator, flags;
} LineRow;

typedef struct DwarfLines DwarfLines;

DwarfLines *dwarf_lines_new(Pool *pool, Object *object);

// Does what `.file NUMBER "FOLDER" "PATH"` does; the texts must last until the table is written. Without a folder, that
// of the path serves. File 0 is the unit's own, and its folder the compiler's. Without one, file 1 stands in for it.
// Memory grows with `number`, so the caller limits it.
void dwarf_lines_set_file(DwarfLines *lines, uint32_t number, Str folder, Str path);
bool dwarf_lines_has_file(const DwarfLines *lines, uint32_t number);

void dwarf_lines_add_row(DwarfLines *lines, SectionId section, uint64_t offset, LineRow row);

// From version 5, puts the names of files and folders in .debug_line_str, as GNU as does.
void dwarf_lines_pool_names(DwarfLines *lines);
// Ends each sequence at its section's size, and appends the table to .debug_line. `version` is from 2 to 5.
void dwarf_lines_write(DwarfLines *lines, unsigned version);
