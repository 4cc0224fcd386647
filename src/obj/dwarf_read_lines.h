// obj/dwarf_read_lines.h: a line table of .debug_line, and the machine that runs its program (DWARF 5, 6.2).
#pragma once

#include "base/vec.h"
#include "obj/dwarf_read_unit.h"

typedef struct {
    Str name; // a NUL follows it
    uint64_t folder, time, size;
} DwarfPath;

// The folders or the files. They are numbered from 1, but from 0 in version 5.
typedef struct {
    VEC(DwarfPath) paths;
    VEC(DwarfField) columns; // in version 5; each attribute is a DW_LNCT_
    DwarfCursor rows;
} DwarfPathTable;

typedef struct {
    uint64_t length, header_length;
    uint16_t version;
    uint8_t segment_size, instruction_length, most_operations, is_statement, line_range, opcode_base;
    int8_t line_base;
    Str operand_counts; // from opcode 1 on
    DwarfPathTable folders, files;
    DwarfCursor program;
} DwarfLineTable;

// False if the header is damaged or of an unknown version. Strings are found through `unit`.
bool dwarf_take_line_table(Arena *arena, const DwarfUnit *unit, DwarfCursor *section, DwarfLineTable *table);

// NULL if there is none of that number.
static inline const DwarfPath *dwarf_path(const DwarfLineTable *table, const DwarfPathTable *paths, uint64_t number) {
    number -= table->version < 5;
    return number < paths->paths.count ? &paths->paths.items[number] : NULL;
}

// The registers, with the instruction that was run last.
typedef struct {
    uint64_t address;
    uint32_t file, line, discriminator;
    uint32_t view; // counts the rows before this one at its address
    bool is_statement;

    uint8_t opcode, extended_opcode;
    bool is_row, ends_sequence; // then the registers are a row of the table
    uint64_t operand, advance;  // the step of the line or any other number; the step of the address
    DwarfCursor operands;       // of an instruction that is extended or unknown
} DwarfLineState;

static inline DwarfLineState dwarf_line_start(const DwarfLineTable *table) {
    return (DwarfLineState){.file = 1, .line = 1, .is_statement = table->is_statement};
}

void dwarf_run_rare_line_instruction(DwarfLineTable *table, DwarfLineState *state);

static ALWAYS_INLINE void dwarf_advance_address(DwarfLineState *state, uint64_t advance) {
    state->advance = advance;
    state->address += advance;
    state->view = advance ? 0 : state->view;
}

// Runs the next instruction of `table->program`. False at its end.
static ALWAYS_INLINE bool dwarf_run_line_instruction(DwarfLineTable *table, DwarfLineState *state) {
    if (!dwarf_left(&table->program))
        return false;
    if (UNLIKELY(state->ends_sequence))
        *state = dwarf_line_start(table);
    if (state->is_row) {
        state->view++;
        state->discriminator = 0;
    }
    state->opcode = dwarf_take_byte(&table->program);
    state->is_row = state->opcode >= table->opcode_base || state->opcode == DW_LNS_copy;
    if (state->opcode >= table->opcode_base) {
        unsigned special = state->opcode - table->opcode_base;
        dwarf_advance_address(state, special / table->line_range * table->instruction_length);
        state->operand = (uint64_t)(table->line_base + (int)(special % table->line_range));
        state->line += (uint32_t)state->operand;
    } else if (state->opcode == DW_LNS_set_column) {
        state->operand = dwarf_take_uleb(&table->program);
    } else if (state->opcode == DW_LNS_negate_stmt) {
        state->is_statement = !state->is_statement;
    } else if (!state->is_row) {
        dwarf_run_rare_line_instruction(table, state);
    }
    return !table->program.has_failed;
}
