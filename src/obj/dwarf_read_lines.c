#include "obj/dwarf_read_lines.h"

// Before version 5, an empty name ends the table.
static void take_old_paths(Arena *arena, DwarfCursor *header, bool are_files, DwarfPathTable *table) {
    table->rows = *header;
    for (DwarfPath path = {0}; (path.name = dwarf_take_string(header)).length;) {
        if (are_files) {
            path.folder = dwarf_take_uleb(header);
            path.time = dwarf_take_uleb(header);
            path.size = dwarf_take_uleb(header);
        }
        VEC_PUSH(arena, &table->paths, path);
    }
}

static void take_paths(Arena *arena, const DwarfUnit *unit, DwarfCursor *header, DwarfPathTable *table) {
    for (unsigned count = dwarf_take_byte(header); count; count--) {
        DwarfField column = {.attribute = (uint32_t)dwarf_take_uleb(header)};
        column.form = (uint16_t)dwarf_take_uleb(header);
        VEC_PUSH(arena, &table->columns, column);
    }
    uint64_t count = dwarf_take_uleb(header);
    table->rows = *header;
    for (; count && !header->has_failed; count--) {
        const char *start = header->at;
        DwarfPath path = {.name = STR("")};
        VEC_EACH(column, &table->columns) {
            DwarfValue value;
            dwarf_take_value(header, 5, column, &value);
            Str name = column->attribute == DW_LNCT_path ? dwarf_string_of(unit, &value) : (Str){0};
            if (name.data)
                path.name = name;
            if (column->attribute == DW_LNCT_directory_index)
                path.folder = value.number;
        }
        if (header->at == start)
            dwarf_fail(header);
        VEC_PUSH(arena, &table->paths, path);
    }
}

bool dwarf_take_line_table(Arena *arena, const DwarfUnit *unit, DwarfCursor *section, DwarfLineTable *table) {
    *table = (DwarfLineTable){.program = dwarf_take_table(section)};
    table->length = dwarf_left(&table->program);
    table->version = (uint16_t)dwarf_take(&table->program, 2);
    if (table->version < 2 || table->version > 5)
        return false;
    if (table->version == 5) {
        dwarf_take_address_size(&table->program);
        table->segment_size = dwarf_take_byte(&table->program);
    }
    table->header_length = dwarf_take_offset(&table->program);
    DwarfCursor header = dwarf_take_part(&table->program, table->header_length);
    table->instruction_length = dwarf_take_byte(&header);
    table->most_operations = table->version >= 4 ? dwarf_take_byte(&header) : 1;
    table->is_statement = dwarf_take_byte(&header);
    table->line_base = (int8_t)dwarf_take_byte(&header);
    table->line_range = dwarf_take_byte(&header);
    table->opcode_base = dwarf_take_byte(&header);
    table->operand_counts = dwarf_take_bytes(&header, table->opcode_base - 1u);
    if (table->version == 5) {
        take_paths(arena, unit, &header, &table->folders);
        take_paths(arena, unit, &header, &table->files);
    } else {
        take_old_paths(arena, &header, false, &table->folders);
        take_old_paths(arena, &header, true, &table->files);
    }
    return !header.has_failed && table->line_range && table->opcode_base;
}

static void run_extended(DwarfCursor *program, DwarfLineState *state) {
    state->operands = dwarf_take_part(program, dwarf_take_uleb(program));
    state->extended_opcode = dwarf_take_byte(&state->operands);
    size_t size = dwarf_left(&state->operands);
    switch (state->extended_opcode) {
    case DW_LNE_end_sequence: state->is_row = state->ends_sequence = true; break;
    case DW_LNE_set_address:
        state->address = size >= 1 && size <= 8 ? dwarf_take(&state->operands, size) : 0;
        state->view = 0;
        break;
    case DW_LNE_set_discriminator: state->discriminator = (uint32_t)dwarf_take_uleb(&state->operands); break;
    default: break;
    }
}

void dwarf_run_rare_line_instruction(DwarfLineTable *table, DwarfLineState *state) {
    DwarfCursor *program = &table->program;
    switch (state->opcode) {
    case DW_LNS_extended: run_extended(program, state); break;
    case DW_LNS_advance_pc: dwarf_advance_address(state, dwarf_take_uleb(program) * table->instruction_length); break;
    case DW_LNS_const_add_pc:
        dwarf_advance_address(state, (255u - table->opcode_base) / table->line_range * table->instruction_length);
        break;
    case DW_LNS_fixed_advance_pc: state->address += state->advance = dwarf_take(program, 2); break; // keeps the view
    case DW_LNS_advance_line:
        state->operand = (uint64_t)dwarf_take_sleb(program);
        state->line += (uint32_t)state->operand;
        break;
    case DW_LNS_set_file: state->file = (uint32_t)dwarf_take_uleb(program); break;
    default:
        state->operands = *program;
        for (unsigned count = (uint8_t)table->operand_counts.data[state->opcode - 1]; count; count--)
            state->operand = dwarf_take_uleb(program);
        state->operands.end = program->at;
    }
}
