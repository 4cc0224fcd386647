// .eh_frame and .debug_frame: their instructions, or the rows that they make.
#include "obj/dwarf_read_frames.h"
#include "tools/dwarf/dumper.h"

enum { MOST_COLUMNS = 128, COLUMN_WIDTH = 5, CFA_WIDTH = 8 };

// How to find a register of the caller.
typedef struct {
    uint64_t reg;
    int64_t number;
    char rule; // u, s, c and v as they are printed; r: in a register; e, x: at, or the value of, an expression
} Column;

typedef struct State State;
struct State {
    State *remembered;
    uint64_t cfa_register;
    int64_t cfa_offset;
    bool is_cfa_computed;
    uint32_t count;
    Column columns[MOST_COLUMNS]; // by rising register
};

typedef struct {
    const Dumper *dumper;
    Text *out;
    Arena scratch;
    bool shows_rows;
    DwarfFrameSection section;
    uint64_t common_offset;
    DwarfFrameCommon common;
    State initial; // that the common entry leaves
    State state;
    uint64_t address;
} Printer;

static void print_register_name(const Printer *printer, uint64_t number) {
    const char *name = register_name(printer->dumper, number);
    if (name)
        text_put(printer->out, name);
    else
        text_format(printer->out, "r%lu", number);
}

static void print_register(const Printer *printer, uint64_t number) {
    Text *out = printer->out;
    text_char(out, 'r');
    text_unsigned(out, number, 0);
    const char *name = register_name(printer->dumper, number);
    if (name) {
        PUT(out, " (");
        text_put(out, name);
        text_char(out, ')');
    }
}

static void print_with_sign(Text *out, int64_t number) {
    if (number >= 0)
        text_char(out, '+');
    text_signed(out, number, 0);
}

static void print_address(const Printer *printer, uint64_t address) {
    print_word(printer->out, address, printer->common.address_size);
    printer->out->at--;
}

// ---- Instructions

// R, O: the register and the other one     N, +: the number, and with its sign     L: the location     E: the
// expression
static const char *layout_of(unsigned opcode) {
    switch (opcode) {
    case DW_CFA_advance_loc:
    case DW_CFA_advance_loc1:
    case DW_CFA_advance_loc2:
    case DW_CFA_advance_loc4: return ": N to L";
    case DW_CFA_set_loc: return ": L";
    case DW_CFA_offset:
    case DW_CFA_offset_extended:
    case DW_CFA_offset_extended_sf:
    case DW_CFA_GNU_negative_offset_extended: return ": R at cfa+";
    case DW_CFA_val_offset:
    case DW_CFA_val_offset_sf: return ": R is cfa+";
    case DW_CFA_restore:
    case DW_CFA_restore_extended:
    case DW_CFA_undefined:
    case DW_CFA_same_value:
    case DW_CFA_def_cfa_register: return ": R";
    case DW_CFA_register: return ": R in O";
    case DW_CFA_def_cfa:
    case DW_CFA_def_cfa_sf: return ": R ofs N";
    case DW_CFA_def_cfa_offset:
    case DW_CFA_def_cfa_offset_sf:
    case DW_CFA_GNU_args_size: return ": N";
    case DW_CFA_def_cfa_expression: return " E";
    case DW_CFA_expression:
    case DW_CFA_val_expression: return ": R E";
    default: return "";
    }
}

static bool is_move(unsigned opcode) {
    return opcode == DW_CFA_advance_loc || (opcode >= DW_CFA_set_loc && opcode <= DW_CFA_advance_loc4);
}

static void move(Printer *printer, const DwarfFrameInstruction *instruction) {
    printer->address = (instruction->opcode == DW_CFA_set_loc ? 0 : printer->address) + (uint64_t)instruction->number;
}

static bool print_instructions(Printer *printer, DwarfCursor code) {
    Text *out = printer->out;
    for (DwarfFrameInstruction step; dwarf_take_frame_instruction(&printer->section, &printer->common, &code, &step);) {
        if (is_move(step.opcode))
            move(printer, &step);
        PUT(out, "  ");
        text_put(out, get_DW_CFA_name(step.opcode));
        for (const char *layout = layout_of(step.opcode); *layout; layout++) {
            switch (*layout) {
            case 'R': print_register(printer, step.reg); break;
            case 'O': print_register(printer, step.other); break;
            case 'N': text_signed(out, step.number, 0); break;
            case '+': print_with_sign(out, step.number); break;
            case 'L': print_address(printer, printer->address); break;
            case 'E': print_expression(printer->dumper, NULL, out, step.expression); break;
            default: text_char(out, *layout);
            }
        }
        text_char(out, '\n');
    }
    return !code.has_failed;
}

// ---- Rows

// 0 if the instruction gives no register a rule; `i` for its initial one.
static char rule_of(unsigned opcode) {
    switch (opcode) {
    case DW_CFA_offset:
    case DW_CFA_offset_extended:
    case DW_CFA_offset_extended_sf:
    case DW_CFA_GNU_negative_offset_extended: return 'c';
    case DW_CFA_val_offset:
    case DW_CFA_val_offset_sf: return 'v';
    case DW_CFA_restore:
    case DW_CFA_restore_extended: return 'i';
    case DW_CFA_undefined: return 'u';
    case DW_CFA_same_value: return 's';
    case DW_CFA_register: return 'r';
    case DW_CFA_expression: return 'e';
    case DW_CFA_val_expression: return 'x';
    default: return 0;
    }
}

static size_t size_of(const State *state) {
    return offsetof(State, columns) + state->count * sizeof(Column);
}

static uint32_t position_of(const State *state, uint64_t reg) {
    uint32_t position = 0;
    while (position < state->count && state->columns[position].reg < reg)
        position++;
    return position;
}

static bool has_column(const State *state, uint32_t position, uint64_t reg) {
    return position < state->count && state->columns[position].reg == reg;
}

// Every row has a column for each register that any instruction gives a rule.
static bool add_columns(Printer *printer, DwarfCursor code, bool *has_work) {
    State *state = &printer->state;
    for (DwarfFrameInstruction step; dwarf_take_frame_instruction(&printer->section, &printer->common, &code, &step);) {
        *has_work |= step.opcode != DW_CFA_nop;
        uint32_t position = rule_of(step.opcode) ? position_of(state, step.reg) : 0;
        if (!rule_of(step.opcode) || has_column(state, position, step.reg))
            continue;
        if (state->count == MOST_COLUMNS)
            return false;
        Column *column = &state->columns[position];
        memmove(column + 1, column, (state->count++ - position) * sizeof *column);
        *column = (Column){step.reg, 0, 'u'};
    }
    return !code.has_failed;
}

static void apply(Printer *printer, const DwarfFrameInstruction *step) {
    State *state = &printer->state;
    Column column = {step->reg, step->opcode == DW_CFA_register ? (int64_t)step->other : step->number,
                     rule_of(step->opcode)};
    if (column.rule == 'i') {
        uint32_t position = position_of(&printer->initial, step->reg);
        column = has_column(&printer->initial, position, step->reg) ? printer->initial.columns[position]
                                                                    : (Column){step->reg, 0, 'u'};
    }
    if (column.rule)
        state->columns[position_of(state, step->reg)] = column;
    switch (step->opcode) {
    case DW_CFA_def_cfa:
    case DW_CFA_def_cfa_sf: state->cfa_offset = step->number; FALLTHROUGH;
    case DW_CFA_def_cfa_register:
        state->cfa_register = step->reg;
        state->is_cfa_computed = false;
        break;
    case DW_CFA_def_cfa_offset:
    case DW_CFA_def_cfa_offset_sf: state->cfa_offset = step->number; break;
    case DW_CFA_def_cfa_expression: state->is_cfa_computed = true; break;
    case DW_CFA_remember_state: state->remembered = arena_copy(&printer->scratch, state, size_of(state)); break;
    case DW_CFA_restore_state:
        if (state->remembered)
            memcpy(state, state->remembered, size_of(state));
        break;
    default: break;
    }
}

// A cell is put together in place, so there must be room for all of it.
static const char *start_cell(Text *out) {
    return text_room(out, 64);
}

static void end_cell(Text *out, const char *start, int width) {
    text_repeat(out, ' ', 1 + MAX(width - (out->at - start), 0));
}

static void print_titles(const Printer *printer) {
    Text *out = printer->out;
    text_left(out, "   LOC", 2 * printer->common.address_size);
    PUT(out, " CFA      ");
    for (uint32_t i = 0; i < printer->state.count; i++) {
        const char *cell = start_cell(out);
        if (printer->state.columns[i].reg == printer->common.return_column)
            PUT(out, "ra");
        else
            print_register_name(printer, printer->state.columns[i].reg);
        end_cell(out, cell, COLUMN_WIDTH);
    }
    text_char(out, '\n');
}

static void print_row(const Printer *printer) {
    Text *out = printer->out;
    const State *state = &printer->state;
    print_word(out, printer->address, printer->common.address_size);
    const char *cell = start_cell(out);
    if (state->is_cfa_computed) {
        PUT(out, "exp");
    } else {
        print_register_name(printer, state->cfa_register);
        print_with_sign(out, state->cfa_offset);
    }
    end_cell(out, cell, CFA_WIDTH);
    for (const Column *column = state->columns; column < state->columns + state->count; column++) {
        cell = start_cell(out);
        if (column->rule == 'r')
            print_register(printer, (uint64_t)column->number);
        else if (column->rule == 'e' || column->rule == 'x')
            text_put(out, column->rule == 'e' ? "exp" : "vexp");
        else
            text_char(out, column->rule);
        if (column->rule == 'c' || column->rule == 'v')
            print_with_sign(out, column->number);
        end_cell(out, cell, COLUMN_WIDTH);
    }
    text_char(out, '\n');
}

// Goes on from `printer->state`.
static bool run_instructions(Printer *printer, DwarfCursor code, bool prints) {
    bool has_work = false;
    if (!add_columns(printer, code, &has_work))
        return false;
    Arena mark = printer->scratch;
    prints &= has_work;
    if (prints)
        print_titles(printer);
    for (DwarfFrameInstruction step; dwarf_take_frame_instruction(&printer->section, &printer->common, &code, &step);) {
        if (!is_move(step.opcode)) {
            apply(printer, &step);
        } else if (prints) {
            print_row(printer);
            move(printer, &step);
        }
    }
    if (prints)
        print_row(printer);
    printer->state.remembered = NULL;
    printer->scratch = mark;
    return true;
}

// ---- Entries

static bool choose_common(Printer *printer, uint64_t offset) {
    if (printer->common_offset == offset && printer->common.instructions.end)
        return true;
    printer->common_offset = offset;
    memset(&printer->state, 0, offsetof(State, columns));
    printer->initial.count = 0;
    if (!dwarf_read_frame_common(&printer->section, offset, &printer->common) ||
        (printer->shows_rows && !run_instructions(printer, printer->common.instructions, false)))
        return false;
    memcpy(&printer->initial, &printer->state, size_of(&printer->state));
    return true;
}

static void print_augmentation(Text *out, Str data) {
    PUT(out, "  Augmentation data:    ");
    for (size_t i = 0; i < data.length; i++) {
        text_char(out, ' ');
        text_hex(out, (uint8_t)data.data[i], 2, '0');
    }
}

static bool print_common(Printer *printer) {
    Text *out = printer->out;
    const DwarfFrameCommon *common = &printer->common;
    printer->address = 0;
    if (printer->shows_rows) {
        text_format(out, "CIE \"%s\" cf=%lu df=%ld ra=%lu\n", common->augmentation.data, common->code_factor,
                    common->data_factor, common->return_column);
        memset(&printer->state, 0, offsetof(State, columns));
        return run_instructions(printer, common->instructions, true);
    }
    text_format(out, "CIE\n  Version:               %d\n  Augmentation:          \"%s\"\n", common->version,
                common->augmentation.data);
    if (common->version >= 4)
        text_format(out, "  Pointer Size:          %d\n  Segment Size:          %d\n", common->address_size,
                    common->segment_size);
    text_format(out, "  Code alignment factor: %lu\n  Data alignment factor: %ld\n  Return address column: %lu\n",
                common->code_factor, common->data_factor, common->return_column);
    if (common->augmentation_data.length)
        print_augmentation(out, common->augmentation_data);
    text_char(out, '\n');
    return print_instructions(printer, common->instructions);
}

static bool print_frame(Printer *printer, const DwarfFrameEntry *entry) {
    Text *out = printer->out;
    DwarfFrame frame;
    if (!dwarf_read_frame(&printer->section, entry, &printer->common, &frame))
        return false;
    PUT(out, "FDE cie=");
    text_hex(out, entry->common_offset, 8, '0');
    PUT(out, " pc=");
    print_address(printer, printer->address = frame.start);
    PUT(out, "..");
    print_address(printer, frame.start + frame.size);
    text_char(out, '\n');
    if (printer->shows_rows) {
        memcpy(&printer->state, &printer->initial, size_of(&printer->initial));
        return run_instructions(printer, frame.instructions, true);
    }
    if (frame.augmentation_data.length) {
        print_augmentation(out, frame.augmentation_data);
        text_char(out, '\n');
    }
    return print_instructions(printer, frame.instructions);
}

static bool print_entry(Printer *printer, DwarfCursor *entries) {
    Text *out = printer->out;
    DwarfFrameEntry entry;
    if (!dwarf_take_frame_entry(&printer->section, entries, &entry) ||
        (entry.length && !choose_common(printer, entry.is_common ? entry.offset : entry.common_offset)))
        return false;
    text_char(out, '\n');
    print_word(out, entry.offset, 4);
    if (!entry.length) {
        PUT(out, "ZERO terminator\n\n");
        while (dwarf_left(entries) && !*entries->at)
            entries->at++;
        return true;
    }
    print_word(out, entry.length, printer->common.address_size);
    print_word(out, entry.id, entry.rest.offset_size);
    return entry.is_common ? print_common(printer) : print_frame(printer, &entry);
}

static void print_entries(const Dumper *dumper, const void *shows_rows, DwarfCursor run, Text *out, Arena scratch) {
    Printer printer = {dumper, out, scratch, *(const bool *)shows_rows,
                       .section = {dump_cursor(dumper, 0), dumper->file.elf.sections[dumper->index].sh_addr,
                                   strcmp(dumper->name, ".eh_frame") == 0}};
    while (dwarf_left(&run)) {
        const char *start = run.at;
        if (!print_entry(&printer, &run)) {
            dump_damage(dumper, &scratch, start);
            return;
        }
    }
}

static void dump(const Dumper *dumper, bool shows_rows) {
    dump_heading(dumper, false);
    dump_in_runs(dumper, print_entries, &shows_rows);
    text_char(dumper->out, '\n');
}

void dump_frames(Dumper *dumper) {
    dump(dumper, false);
}

void dump_frame_rows(Dumper *dumper) {
    dump(dumper, true);
}
