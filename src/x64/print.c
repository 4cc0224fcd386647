#include "x64/print.h"

#include "x64/instructions.h"
#include "x64/template.h"

typedef struct {
    char mnemonic[15];
    uint8_t shape, sizing;
} Spelling;

#define AS_SPELLING(form, mnemonic, shape, sizing, ...) {mnemonic, SHAPE_##shape, SIZED_##sizing},
static const Spelling spellings[FORM_COUNT] = {X64_FORMS(AS_SPELLING)};

// ---- Operands

void x64_print_label(ObjectPrinter *out, uint32_t number) {
    print_text(out, ".LB");
    print_number(out, number);
}

static void print_register(ObjectPrinter *out, Register reg, Width width) {
    unsigned kind = is_sse(reg) ? KIND_XMM + MAX(width, W128) - W128 : KIND_GPR8 + width;
    print_char(out, '%');
    print_text(out, x64_register_texts[kind][reg % XMM0].name);
}

void x64_print_register(ObjectPrinter *out, Register reg) {
    print_register(out, reg, W64);
}

// What a special base stands for.
static void print_target(const InstructionPrinter *printer, Operand target) {
    ObjectPrinter *out = printer->out;
    uint32_t value = (uint32_t)operand_value(target);
    switch (operand_base(target)) {
    case BASE_LABEL: x64_print_label(out, printer->label_numbers[value]); break;
    case BASE_RUNTIME: print_text(out, printer->code->runtime_names.items[value]); break;
    case BASE_ABSOLUTE: print_number(out, operand_value(target)); break;
    default: print_operand_symbol(out, (SymbolId){value});
    }
}

static void print_special_address(const InstructionPrinter *printer, Operand address) {
    SpecialBase base = operand_base(address);
    print_target(printer, address);
    print_text(printer->out, base == BASE_GOT_ENTRY || base == BASE_RUNTIME ? "@GOTPCREL"
                             : base == BASE_TLS_INDEX                       ? "@tlsgd"
                             : base == BASE_TLS_GOT_ENTRY                   ? "@gottpoff"
                             : base == BASE_TLS_OFFSET                      ? "@tpoff"
                                                                            : "");
    print_addend(printer->out, operand_addend(address));
    if (base != BASE_ABSOLUTE && base != BASE_TLS_OFFSET)
        print_text(printer->out, "(%rip)");
}

static void print_address(ObjectPrinter *out, Operand address, int64_t displacement) {
    if (displacement)
        print_number(out, displacement);
    print_char(out, '(');
    x64_print_register(out, operand_register(address));
    if (operand_index(address) != RSP) {
        print_char(out, ',');
        x64_print_register(out, operand_index(address));
        print_char(out, ',');
        print_number(out, 1 << operand_scale(address));
    }
    print_char(out, ')');
}

// ---- The parts of one instruction

typedef struct {
    const InstructionPrinter *printer;
    ObjectPrinter *out;
    const InstructionRecord *record;
    const Spelling *spelling;
    const uint8_t *end;
    bool has_operand;
} Line;

// Of its operands in integer registers, unless the form says otherwise.
static Width integer_width(const Line *line) {
    switch (line->spelling->sizing) {
    case SIZED_INTEGER: return line->record->width;
    case SIZED_WIDE: return line->record->width == W64 ? W64 : W32;
    default: return W64;
    }
}

static void print_mnemonic(const Line *line) {
    const InstructionRecord *record = line->record;
    Shape shape = line->spelling->shape;
    Width width = integer_width(line);
    ObjectPrinter *out = line->out;
    if (record->is_vex && shape != SHAPE_R_RM_R && shape != SHAPE_R_R_RM)
        print_char(out, 'v');
    print_text(out, record->form == X_LOAD_I && width == W64 ? "movabs" : line->spelling->mnemonic);
    if (shape == SHAPE_CONDITION_RM8 || shape == SHAPE_CONDITION_TARGET)
        print_text(out, x64_condition_name(record->reg));
    else if (record->form == X_SSE_FROM_BITS || record->form == X_SSE_TO_BITS)
        print_char(out, width == W64 ? 'q' : 'd');
    else if (line->spelling->sizing == SIZED_INTEGER || line->spelling->sizing == SIZED_WIDE || shape == SHAPE_R)
        print_char(out, "bwlq"[width]);
    else if (line->spelling->sizing != SIZED_FIXED && record->width < W128)
        print_text(out, record->width == W64 ? "sd" : "ss");
    else if (line->spelling->sizing != SIZED_FIXED)
        print_text(out, record->form == X_SSE_LOAD || record->form == X_SSE_STORE ? "ups" : "ps");
}

static void begin_operand(Line *line) {
    print_text(line->out, line->has_operand ? ", " : "\t");
    line->has_operand = true;
}

static void print_register_operand(const Line *line, Register reg, Width width) {
    print_register(line->out, reg, is_sse(reg) ? line->record->width : width);
}

static void print_r(Line *line) {
    begin_operand(line);
    print_register_operand(line, line->record->reg, integer_width(line));
}

static void print_source(Line *line) {
    begin_operand(line);
    print_register_operand(line, line->record->source, integer_width(line));
}

static int64_t signed_field(const uint8_t *end, unsigned size) {
    uint64_t bits = 0, unused = 8 * (sizeof bits - size);
    memcpy(&bits, end - size, size);
    return (int64_t)(bits << unused) >> unused;
}

static void print_rm(Line *line) {
    const InstructionRecord *record = line->record;
    Form form = record->form;
    Shape shape = line->spelling->shape;
    Operand rm = record->rm;
    begin_operand(line);
    if (form == X_CALL_RM || form == X_JUMP_RM)
        print_char(line->out, '*');
    if (record->offset && record[-1].form == X_FS)
        print_text(line->out, "%fs:");

    if (is_register(rm)) {
        print_register_operand(line, operand_register(rm),
                               shape == SHAPE_R_RM8 || shape == SHAPE_CONDITION_RM8 ? W8
                               : form == X_LOAD_I16 || form == X_LOAD_U16           ? W16
                               : form == X_LOAD_I32                                 ? W32
                                                                                    : integer_width(line));
    } else if (has_special_base(rm)) {
        print_special_address(line->printer, rm);
    } else {
        bool may_be_patched = operand_value(rm) != (int8_t)operand_value(rm);
        print_address(line->out, rm,
                      may_be_patched ? signed_field(line->end - record->immediate_size, 4) : operand_value(rm));
    }
}

static void print_immediate(Line *line, unsigned size) {
    int64_t value = signed_field(line->end, size);
    begin_operand(line);
    print_char(line->out, '$');
    print_number(line->out, line->spelling->shape == SHAPE_RM_I8 || line->spelling->shape == SHAPE_R_RM_I8
                                ? (uint8_t)value
                                : value);
}

static void print_destination(Line *line) {
    Operand target = line->record->rm;
    SpecialBase base = operand_base(target);
    begin_operand(line);
    print_target(line->printer, target);
    if (base == BASE_RUNTIME ||
        (base == BASE_SYMBOL &&
         object_symbol(line->out->object, (SymbolId){(uint32_t)operand_value(target)})->binding != STB_LOCAL))
        print_text(line->out, "@PLT");
}

static void print_unequal_vectors(Line *line) {
    bool widens = line->spelling->shape == SHAPE_R_HALF_RM;
    begin_operand(line);
    print_register(line->out, operand_register(line->record->rm), widens ? W128 : line->record->width);
    begin_operand(line);
    print_register(line->out, line->record->reg, widens ? line->record->width : W128);
}

static bool shifts_by_cl(Form form) {
    return form == X_SHL || form == X_SHR || form == X_SAR || form == X_ROL || form == X_SHLD || form == X_SHRD;
}

// AT&T syntax has the destination last.
static void print_operands(Line *line) {
    const InstructionRecord *record = line->record;
    if (shifts_by_cl(record->form)) {
        begin_operand(line);
        print_register(line->out, RCX, W8);
    }
    if (record->immediate_size)
        print_immediate(line, record->immediate_size);
    switch ((Shape)line->spelling->shape) {
    case SHAPE_BARE: break;
    case SHAPE_R_I: print_immediate(line, 1U << integer_width(line)); FALLTHROUGH;
    case SHAPE_R: print_r(line); break;
    case SHAPE_RM_R: print_r(line); FALLTHROUGH;
    case SHAPE_RM:
    case SHAPE_RM_I:
    case SHAPE_RM_SHORT_I:
    case SHAPE_CONDITION_RM8: print_rm(line); break;
    case SHAPE_R_RM:
    case SHAPE_R_RM8:
    case SHAPE_R_RM_I8:
    case SHAPE_R_R_RM:
    case SHAPE_R_RM_SHORT_I:
        print_rm(line);
        if (record->is_vex && !x64_has_one_source(record->form))
            print_source(line);
        print_r(line);
        break;
    case SHAPE_RM_I8:
        print_rm(line);
        if (record->is_vex)
            print_source(line);
        break;
    case SHAPE_R_HALF_RM:
    case SHAPE_HALF_R_RM: print_unequal_vectors(line); break;
    case SHAPE_R_RM_R:
        print_source(line);
        print_rm(line);
        print_r(line);
        break;
    case SHAPE_DATA:
        begin_operand(line);
        print_number(line->out, signed_field(line->end, 4));
        break;
    case SHAPE_TARGET:
    case SHAPE_CONDITION_TARGET: print_destination(line); break;
    case SHAPE_DISTANCE:
        print_destination(line);
        print_char(line->out, '-');
        x64_print_label(line->out, line->printer->label_numbers[record->reg]);
        break;
    }
}

// ---- Lines

// Prints it, and takes it back. The result lasts until something else is printed.
static Str spell_symbol(void *context, SymbolId symbol) {
    ObjectPrinter *out = context;
    uint32_t start = out->text.count;
    print_operand_symbol(out, symbol);
    Str name = {out->text.items + start, out->text.count - start};
    out->text.count = start;
    return name;
}

static bool shares_a_line(Form form) {
    return form == X_LOCK || form == X_NOTRACK;
}

void x64_print_instruction(const InstructionPrinter *printer, const InstructionRecord *record, uint32_t end) {
    ObjectPrinter *out = printer->out;
    if (record->form == X_TEMPLATE) {
        Str text = printer->code->templates.items[record->reg].text;
        print_verbatim(out, x64_spell_template(&out->arena, text, spell_symbol, out));
    } else if (record->form != X_FS) { // that one goes with an operand
        Line line = {printer, out, record, &spellings[record->form], printer->bytes + end, false};
        print_char(out, record->offset && shares_a_line(record[-1].form) ? ' ' : '\t');
        print_mnemonic(&line);
        print_operands(&line);
        if (!shares_a_line(record->form))
            print_char(out, '\n');
    }
}
