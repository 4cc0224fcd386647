// codegen/lines.h: which source line each stretch of code belongs to.
//
// Marks are noted as each function is generated, and become rows only at the end, in one sweep over the source.
#pragma once

#include "ir/func.h"
#include "obj/dwarf_sources.h"

typedef struct {
    uint32_t offset : 29; // in its function
    bool ends_prologue : 1, starts_epilogue : 1;
    bool is_aside : 1; // no place to stop at
    SrcLoc loc;
} CodeMark;

typedef VEC(CodeMark) CodeMarks;

// `offsets` are those of x64_instruction_offsets.
void note_code_marks(Arena *arena, CodeMarks *marks, const Func *func, const uint32_t *offsets);

// Turns the mark into the row that follows `row`. False if that says nothing new.
bool advance_row(DwarfSources *sources, CodeMark mark, LineRow *row);
// Adds the rows of a function that starts at `offset`.
void add_rows(DwarfLines *lines, DwarfSources *sources, SectionId section, uint64_t offset, const CodeMark *marks,
              uint32_t count);
void write_line_table(DwarfLines *lines, const DwarfSources *sources);
