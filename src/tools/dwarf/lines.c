// .debug_line: its instructions, or the rows that they make.
#include "obj/dwarf_read_lines.h"
#include "tools/dwarf/dumper.h"

enum { FILE_WIDTH = 35, LINE_WIDTH = 11, ADDRESS_WIDTH = 18, VIEW_WIDTH = 6 };

// ---- The header

static void print_old_paths(const Dumper *dumper, const DwarfPathTable *table, bool are_files, Text *out) {
    text_format(out, " (offset %#lx):\n%s", dump_offset(dumper, table->rows.at),
                are_files ? "  Entry\tDir\tTime\tSize\tName\n" : "");
    for (uint32_t i = 0; i < table->paths.count; i++) {
        const DwarfPath *path = &table->paths.items[i];
        uint64_t numbers[] = {i + 1, path->folder, path->time, path->size};
        PUT(out, "  ");
        for (size_t column = 0; column < (are_files ? COUNT_OF(numbers) : 1); column++) {
            text_unsigned(out, numbers[column], 0);
            text_char(out, '\t');
        }
        text_str(out, path->name);
        text_char(out, '\n');
    }
}

// The name is moved to the last column.
static void print_new_paths(const Dumper *dumper, const DwarfPathTable *table, Text *out) {
    static const char titles[][8] = {"", "Name", "Dir", "Time", "Size", "MD5\t\t\t"};
    text_format(out, " (offset %#lx, lines %u, columns %u):\n  Entry", dump_offset(dumper, table->rows.at),
                table->paths.count, table->columns.count);
    for (int is_name = 0; is_name < 2; is_name++) {
        VEC_EACH(column, &table->columns) {
            if ((column->attribute == DW_LNCT_path) != is_name)
                continue;
            if (column->attribute && column->attribute < COUNT_OF(titles))
                text_format(out, "\t%s", titles[column->attribute]);
            else
                text_format(out, "\t(Unknown format content type %u)", column->attribute);
        }
    }
    text_char(out, '\n');
    DwarfUnit unit = {.file = &dumper->file, .entries = table->rows};
    DwarfCursor next = table->rows;
    for (uint32_t i = 0; i < table->paths.count; i++) {
        PUT(out, "  ");
        text_unsigned(out, i, 0);
        DwarfCursor row = next;
        for (int is_name = 0; is_name < 2; is_name++) {
            next = row;
            VEC_EACH(column, &table->columns) {
                DwarfValue value;
                dwarf_take_value(&next, 5, column, &value);
                if ((column->attribute == DW_LNCT_path) == is_name)
                    print_value(dumper, &unit, out, &value, '\t');
            }
        }
        text_char(out, '\n');
    }
}

static void print_paths(const Dumper *dumper, const DwarfLineTable *table, bool are_files, Text *out) {
    const DwarfPathTable *paths = are_files ? &table->files : &table->folders;
    text_put(out, are_files ? "\n The File Name Table" : "\n The Directory Table");
    if (!paths->paths.count)
        PUT(out, " is empty.\n");
    else if (table->version < 5)
        print_old_paths(dumper, paths, are_files, out);
    else
        print_new_paths(dumper, paths, out);
}

static void print_setting(Text *out, const char *label, int64_t value) {
    PUT(out, "  ");
    text_left(out, label, 29);
    text_signed(out, value, 0);
    text_char(out, '\n');
}

static void print_header(const Dumper *dumper, const DwarfLineTable *table, uint64_t offset, Text *out) {
    text_format(out, "  Offset:                      %#lx\n", offset);
    print_setting(out, "Length:", (int64_t)table->length);
    print_setting(out, "DWARF Version:", table->version);
    if (table->version >= 5) {
        print_setting(out, "Address size (bytes):", table->program.address_size);
        print_setting(out, "Segment selector (bytes):", table->segment_size);
    }
    print_setting(out, "Prologue Length:", (int64_t)table->header_length);
    print_setting(out, "Minimum Instruction Length:", table->instruction_length);
    if (table->version >= 4)
        print_setting(out, "Maximum Ops per Instruction:", table->most_operations);
    print_setting(out, "Initial value of 'is_stmt':", table->is_statement);
    print_setting(out, "Line Base:", table->line_base);
    print_setting(out, "Line Range:", table->line_range);
    print_setting(out, "Opcode Base:", table->opcode_base);
    PUT(out, "\n Opcodes:\n");
    for (size_t i = 0; i < table->operand_counts.length; i++) {
        uint8_t count = (uint8_t)table->operand_counts.data[i];
        PUT(out, "  Opcode ");
        text_unsigned(out, i + 1, 0);
        PUT(out, " has ");
        text_unsigned(out, count, 0);
        text_put(out, count == 1 ? " arg\n" : " args\n");
    }
    print_paths(dumper, table, false, out);
    print_paths(dumper, table, true, out);
}

// ---- Instructions

static void print_advance(Text *out, Str words, const DwarfLineState *state) {
    text_str(out, words);
    text_unsigned(out, state->advance, 0);
    PUT(out, " to ");
    print_hex(out, state->address);
}

static void print_line_step(Text *out, const DwarfLineState *state) {
    text_signed(out, (int64_t)state->operand, 0);
    PUT(out, " to ");
    text_signed(out, (int32_t)state->line, 0);
}

static void print_extended(Text *out, const DwarfLineState *state) {
    PUT(out, "Extended opcode ");
    text_unsigned(out, state->extended_opcode, 0);
    switch (state->extended_opcode) {
    case DW_LNE_end_sequence: PUT(out, ": End of Sequence\n"); break;
    case DW_LNE_set_address:
        PUT(out, ": set Address to ");
        print_hex(out, state->address);
        break;
    case DW_LNE_set_discriminator:
        PUT(out, ": set Discriminator to ");
        text_unsigned(out, state->discriminator, 0);
        break;
    default:
        text_format(out, ": %s: length %zu [", state->extended_opcode >= 0x80 ? "user defined" : "UNKNOWN",
                    dwarf_left(&state->operands));
        for (DwarfCursor bytes = state->operands; dwarf_left(&bytes);)
            text_format(out, " %02x", dwarf_take_byte(&bytes));
        text_char(out, ']');
    }
}

static void print_standard(Text *out, const DwarfLineState *state) {
    switch (state->opcode) {
    case DW_LNS_extended: print_extended(out, state); break;
    case DW_LNS_copy: PUT(out, "Copy"); break;
    case DW_LNS_advance_pc: print_advance(out, STR("Advance PC by "), state); break;
    case DW_LNS_const_add_pc: print_advance(out, STR("Advance PC by constant "), state); break;
    case DW_LNS_fixed_advance_pc: print_advance(out, STR("Advance PC by fixed size amount "), state); break;
    case DW_LNS_advance_line:
        PUT(out, "Advance Line by ");
        print_line_step(out, state);
        break;
    case DW_LNS_set_file:
        PUT(out, "Set File Name to entry ");
        text_unsigned(out, state->file, 0);
        PUT(out, " in the File Name Table");
        break;
    case DW_LNS_set_column:
        PUT(out, "Set column to ");
        text_unsigned(out, state->operand, 0);
        break;
    case DW_LNS_negate_stmt:
        PUT(out, "Set is_stmt to ");
        text_char(out, state->is_statement ? '1' : '0');
        break;
    case DW_LNS_set_basic_block: PUT(out, "Set basic block"); break;
    case DW_LNS_set_prologue_end: PUT(out, "Set prologue_end to true"); break;
    case DW_LNS_set_epilogue_begin: PUT(out, "Set epilogue_begin to true"); break;
    case DW_LNS_set_isa: text_format(out, "Set ISA to %lu", state->operand); break;
    default:
        text_format(out, "Unknown opcode %d with operands: ", state->opcode);
        for (DwarfCursor operands = state->operands; dwarf_left(&operands);) {
            print_hex(out, dwarf_take_uleb(&operands));
            text_put(out, dwarf_left(&operands) ? ", " : "");
        }
    }
}

static void print_instructions(const Dumper *dumper, DwarfLineTable *table, Text *out) {
    if (!dwarf_left(&table->program)) {
        PUT(out, "\n No Line Number Statements.\n");
        return;
    }
    PUT(out, "\n Line Number Statements:\n");
    const char *start = table->program.at;
    for (DwarfLineState state = dwarf_line_start(table); dwarf_run_line_instruction(table, &state);
         start = table->program.at) {
        PUT(out, "  [0x");
        text_hex(out, dump_offset(dumper, start), 8, '0');
        PUT(out, "]  ");
        if (state.opcode < table->opcode_base) {
            print_standard(out, &state);
        } else {
            PUT(out, "Special opcode ");
            text_unsigned(out, state.opcode - table->opcode_base, 0);
            print_advance(out, STR(": advance Address by "), &state);
            PUT(out, " and Line by ");
            print_line_step(out, &state);
        }
        if (state.is_row && state.view && !state.ends_sequence) {
            PUT(out, " (view ");
            text_unsigned(out, state.view, 0);
            text_char(out, ')');
        }
        text_char(out, '\n');
    }
    text_char(out, '\n');
}

// ---- Rows

static void print_title(const Dumper *dumper, const DwarfLineTable *table, Text *out) {
    const DwarfPath *file = table->files.paths.items;
    if (!file) {
        PUT(out, "CU: No directory table\nCU: Empty file name table\n");
        return;
    }
    const DwarfPath *folder = dwarf_path(table, &table->folders, file->folder);
    if (!table->folders.paths.count)
        PUT(out, "CU: ");
    else if (dumper->request->is_wide)
        text_format(out, "CU: %s/", folder ? folder->name.data : file->folder ? "<corrupt>" : ".");
    text_str(out, file->name);
    PUT(out, ":\nFile name                            Line number    Starting address    View    Stmt\n");
}

static void print_file_change(const DwarfLineTable *table, uint32_t number, Text *out) {
    const DwarfPath *file = dwarf_path(table, &table->files, number);
    if (!file) {
        text_format(out, "\n <over large file table index %u>", number - (table->version < 5));
        return;
    }
    const DwarfPath *folder = dwarf_path(table, &table->folders, file->folder);
    text_char(out, '\n');
    text_str(out, folder ? folder->name : STR("."));
    text_char(out, '/');
    text_str(out, file->name);
    text_str(out, folder ? STR(":\n") : STR(":[++]\n"));
}

static void print_row(const Dumper *dumper, const DwarfLineTable *table, const DwarfLineState *state, Text *out) {
    const DwarfPath *file = dwarf_path(table, &table->files, state->file);
    Str name = file ? file->name : table->files.paths.count ? STR("<corrupt>") : STR("<unknown>");
    if (name.length > FILE_WIDTH && !dumper->request->is_wide)
        name = (Str){name.data + name.length - FILE_WIDTH, FILE_WIDTH};
    text_str(out, name);
    text_repeat(out, ' ', MAX(FILE_WIDTH - (ptrdiff_t)name.length, 0) + 2);
    if (state->ends_sequence)
        text_right(out, "-", LINE_WIDTH);
    else
        text_signed(out, (int32_t)state->line, LINE_WIDTH);
    text_repeat(out, ' ', 2 + ADDRESS_WIDTH - (state->address ? 2 + (67 - __builtin_clzll(state->address)) / 4 : 1));
    print_hex(out, state->address);
    if (state->ends_sequence) {
        PUT(out, "\n\n");
        return;
    }
    if (state->view)
        text_unsigned(out, state->view, 2 + VIEW_WIDTH);
    else
        PUT(out, "        ");
    if (state->is_statement)
        PUT(out, "       x");
    text_char(out, '\n');
}

static void print_rows(const Dumper *dumper, DwarfLineTable *table, Text *out) {
    print_title(dumper, table, out);
    for (DwarfLineState state = dwarf_line_start(table); dwarf_run_line_instruction(table, &state);) {
        if (state.is_row)
            print_row(dumper, table, &state, out);
        else if (state.opcode == DW_LNS_set_file)
            print_file_change(table, state.file, out);
    }
    text_char(out, '\n');
}

// ---- Tables

static void print_tables(const Dumper *dumper, const void *is_raw, DwarfCursor run, Text *out, Arena scratch) {
    DwarfUnit unit = {.file = &dumper->file, .entries = run};
    while (dwarf_left(&run)) {
        const char *start = run.at;
        Arena paths = scratch;
        DwarfLineTable table;
        bool is_sound = dwarf_take_line_table(&paths, &unit, &run, &table);
        if (is_sound && *(const bool *)is_raw) {
            print_header(dumper, &table, dump_offset(dumper, start), out);
            print_instructions(dumper, &table, out);
        } else if (is_sound) {
            print_rows(dumper, &table, out);
        }
        if (!is_sound || table.program.has_failed) {
            dump_damage(dumper, &scratch, start);
            return;
        }
    }
}

void dump_raw_lines(Dumper *dumper) {
    dwarf_load(&dumper->file, dumper->threads, DEBUG_BIT(LINE_STR) | DEBUG_BIT(STR));
    dump_heading(dumper, true);
    dump_in_runs(dumper, print_tables, &(bool){true});
}

void dump_decoded_lines(Dumper *dumper) {
    dwarf_load(&dumper->file, dumper->threads, DEBUG_BIT(LINE_STR) | DEBUG_BIT(STR));
    dump_heading(dumper, false);
    dump_in_runs(dumper, print_tables, &(bool){false});
}
