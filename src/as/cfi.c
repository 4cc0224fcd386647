// The .cfi_ directives, and the tables that they make: .eh_frame and .debug_frame (DWARF 5 section 6.4).
#include "as/scan.h"
#include "as/stream.h"
#include "as/symbols.h"
#include "base/leb128.h"
#include "x64/unwind.h"

enum {
    CFA_ADVANCE_1 = 0x02,
    CFA_ADVANCE_2 = 0x03,
    CFA_ADVANCE_4 = 0x04,
    CFA_OFFSET_EXTENDED = 0x05,
    CFA_RESTORE_EXTENDED = 0x06,
    CFA_UNDEFINED = 0x07,
    CFA_SAME_VALUE = 0x08,
    CFA_REGISTER = 0x09,
    CFA_REMEMBER_STATE = 0x0a,
    CFA_RESTORE_STATE = 0x0b,
    CFA_DEFINE = 0x0c,
    CFA_DEFINE_REGISTER = 0x0d,
    CFA_DEFINE_OFFSET = 0x0e,
    CFA_OFFSET_SIGNED = 0x11,
    CFA_DEFINE_SIGNED = 0x12,
    CFA_DEFINE_OFFSET_SIGNED = 0x13,
    CFA_VALUE_OFFSET = 0x14,
    CFA_VALUE_OFFSET_SIGNED = 0x15,
    CFA_ADVANCE = 0x40, // these three hold a number below SMALL_OPERAND
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xc0,
    SMALL_OPERAND = 0x40,
};

enum { DATA_ALIGNMENT = -8, STACK_POINTER = 7, RETURN_ADDRESS = 16 };
enum { POINTER_RELATIVE = 0x10, POINTER_OMITTED = 0xff };

typedef struct {
    uint32_t fragment, offset; // in the frame's stream
    uint32_t program_offset;   // of the first rule that holds from there
} Advance;

typedef struct {
    Value value;
    uint8_t encoding;
} Pointer;

struct Frame {
    Spot start, latest, end;
    Bytes program; // without its advances
    VEC(Advance) advances;
    uint32_t shared_size; // of the first rules, which go to a common entry; UINT32_MAX while that may still grow
    int64_t offset;       // of the canonical frame address
    VEC(int64_t) remembered;
    Pointer personality, data;
    uint32_t return_column;
    bool is_signal_frame, is_ignored;
    SrcLoc loc;
};

// ---- Directives

static Frame *open_frame(Assembler *as) {
    if (LIKELY(as->stream->frame))
        return as->stream->frame;
    if (!as->is_in_function)
        as_fail(as, as->statement, "this needs a .cfi_startproc before it, in the same section");
    return arena_copy(&as->arena, &(Frame){.is_ignored = true}, sizeof(Frame));
}

static void stop_sharing(Frame *frame) {
    frame->shared_size = MIN(frame->shared_size, frame->program.count);
}

// For a rule that holds from here.
static Frame *advance_frame(Assembler *as) {
    Frame *frame = open_frame(as);
    Spot here = as_spot(as);
    if (here.offset != frame->latest.offset || here.fragment != frame->latest.fragment) {
        stop_sharing(frame);
        VEC_PUSH(&as->arena, &frame->advances, (Advance){here.fragment, here.offset, frame->program.count});
        frame->latest = here;
    }
    return frame;
}

static void add_byte(Assembler *as, Frame *frame, unsigned byte) {
    VEC_PUSH(&as->arena, &frame->program, (char)byte);
}

static void add_rule(Assembler *as, Frame *frame, unsigned operation, uint64_t operand) {
    add_byte(as, frame, operation);
    bytes_append_uleb128(&as->arena, &frame->program, operand);
}

static uint32_t parse_register(Assembler *as) {
    static const struct {
        char name[8];
        uint8_t number;
    } others[] = {{"rflags", 49}, {"eflags", 49}, {"fs.base", 58}, {"gs.base", 59}, {"tr", 62},
                  {"ldtr", 63},   {"mxcsr", 64},  {"fcw", 65},     {"fsw", 66}};
    const char *start = as_here(as);
    if (char_is(*start, CHAR_DIGIT))
        return (uint32_t)as_parse_bounded(as, "a register's number", 0, INT32_MAX);
    as->at += *start == '%';
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (as_take_keyword(as, others[i].name))
            return others[i].number;
    as->at = start;
    bool had_bare_registers = as->has_bare_registers;
    as->has_bare_registers = *start != '%';
    MachineRegister reg = as_take_register(as);
    as->has_bare_registers = had_bare_registers;
    if (!reg.kind)
        return (uint32_t)as_parse_bounded(as, "a register's number", 0, INT32_MAX);
    if (x64_written_dwarf_register(reg) < 0)
        as_fail(as, start, "this register has no number in unwind tables");
    return (uint32_t)x64_written_dwarf_register(reg);
}

static int64_t parse_offset(Assembler *as) {
    return as_parse_bounded(as, "the offset", -LARGEST_FILLING, LARGEST_FILLING);
}

static void add_factored(Assembler *as, Frame *frame, int64_t offset) {
    if (offset % DATA_ALIGNMENT)
        as_fail(as, as->statement, "the offset, %ld, is not a multiple of 8", offset);
    bytes_append_sleb128(&as->arena, &frame->program, offset / DATA_ALIGNMENT);
}

static void add_frame_offset(Assembler *as, Frame *frame) {
    if (frame->offset < 0)
        add_factored(as, frame, frame->offset);
    else
        bytes_append_uleb128(&as->arena, &frame->program, (uint64_t)frame->offset);
}

static void add_definition(Assembler *as, Frame *frame, uint32_t reg, int64_t offset) {
    frame->offset = offset;
    add_rule(as, frame, offset < 0 ? CFA_DEFINE_SIGNED : CFA_DEFINE, reg);
    add_frame_offset(as, frame);
}

static void add_saved_register(Assembler *as, Frame *frame, uint32_t reg, int64_t offset, bool is_value) {
    if (offset > 0 || offset % DATA_ALIGNMENT) {
        add_rule(as, frame, is_value ? CFA_VALUE_OFFSET_SIGNED : CFA_OFFSET_SIGNED, reg);
        add_factored(as, frame, offset);
        return;
    }
    if (is_value || reg >= SMALL_OPERAND)
        add_rule(as, frame, is_value ? CFA_VALUE_OFFSET : CFA_OFFSET_EXTENDED, reg);
    else
        add_byte(as, frame, CFA_OFFSET | reg);
    bytes_append_uleb128(&as->arena, &frame->program, (uint64_t)(offset / DATA_ALIGNMENT));
}

static Frame *new_frame(Assembler *as, bool is_simple, SrcLoc loc) {
    Frame *frame = as->stream->frame = arena_alloc(&as->arena, sizeof *frame);
    *frame = (Frame){.start = as_spot(as),
                     .latest = as_spot(as),
                     .shared_size = UINT32_MAX,
                     .personality.encoding = POINTER_OMITTED,
                     .data.encoding = POINTER_OMITTED,
                     .return_column = RETURN_ADDRESS,
                     .loc = loc};
    VEC_PUSH(&as->arena, &as->frames, frame);
    if (!is_simple) {
        add_definition(as, frame, STACK_POINTER, -DATA_ALIGNMENT);
        add_saved_register(as, frame, RETURN_ADDRESS, DATA_ALIGNMENT, false);
    }
    return frame;
}

static void start_frame(Assembler *as, int unused) {
    (void)unused;
    if (as->stream->frame)
        as_fail(as, as->statement, "the last .cfi_startproc in this section has no .cfi_endproc");
    new_frame(as, !as_at_end(as) && as_take_keyword(as, "simple"), as_loc(as, as->statement));
}

static void end_frame(Assembler *as, int unused) {
    (void)unused;
    Frame *frame = open_frame(as);
    stop_sharing(frame);
    frame->end = as_spot(as);
    as->stream->frame = NULL;
}

static void define_frame_address(Assembler *as, int unused) {
    (void)unused;
    Frame *frame = advance_frame(as);
    uint32_t reg = parse_register(as);
    as_expect(as, ',');
    add_definition(as, frame, reg, parse_offset(as));
}

static void set_frame_offset(Assembler *as, Frame *frame, int64_t offset) {
    frame->offset = offset;
    add_byte(as, frame, offset < 0 ? CFA_DEFINE_OFFSET_SIGNED : CFA_DEFINE_OFFSET);
    add_frame_offset(as, frame);
}

static void define_frame_offset(Assembler *as, int is_relative) {
    Frame *frame = advance_frame(as);
    set_frame_offset(as, frame, (int64_t)((uint64_t)parse_offset(as) + (is_relative ? (uint64_t)frame->offset : 0)));
}

typedef enum { SAVED_FROM_FRAME, SAVED_FROM_REGISTER, IS_FRAME_PLUS } Saving;

static void save_register(Assembler *as, int saving) {
    Frame *frame = advance_frame(as);
    uint32_t reg = parse_register(as);
    as_expect(as, ',');
    int64_t offset = parse_offset(as) - (saving == SAVED_FROM_REGISTER ? frame->offset : 0);
    add_saved_register(as, frame, reg, offset, saving == IS_FRAME_PLUS);
}

static void state_of_registers(Assembler *as, int operation) {
    Frame *frame = advance_frame(as);
    do {
        uint32_t reg = parse_register(as);
        if (operation == CFA_RESTORE_EXTENDED && reg < SMALL_OPERAND)
            add_byte(as, frame, CFA_RESTORE | reg);
        else
            add_rule(as, frame, (unsigned)operation, reg);
    } while (operation != CFA_DEFINE_REGISTER && as_take(as, ','));
}

static void copy_register(Assembler *as, int unused) {
    (void)unused;
    Frame *frame = advance_frame(as);
    add_rule(as, frame, CFA_REGISTER, parse_register(as));
    as_expect(as, ',');
    bytes_append_uleb128(&as->arena, &frame->program, parse_register(as));
}

static void stack_state(Assembler *as, int operation) {
    Frame *frame = advance_frame(as);
    stop_sharing(frame);
    add_byte(as, frame, (unsigned)operation);
    if (operation == CFA_REMEMBER_STATE)
        VEC_PUSH(&as->arena, &frame->remembered, frame->offset);
    else if (frame->remembered.count)
        frame->offset = frame->remembered.items[--frame->remembered.count];
    else if (!frame->is_ignored)
        as_fail(as, as->statement, "there is no .cfi_remember_state for this to restore");
}

static void add_raw_bytes(Assembler *as, int unused) {
    (void)unused;
    Frame *frame = advance_frame(as);
    stop_sharing(frame);
    do
        add_byte(as, frame, (uint8_t)as_parse_constant(as));
    while (as_take(as, ','));
}

// 0 if it has no fixed size.
static unsigned pointer_size(uint8_t encoding) {
    static const uint8_t sizes[8] = {8, 0, 2, 4, 8};
    return encoding == POINTER_OMITTED ? 0 : sizes[encoding & 7];
}

static void set_pointer(Assembler *as, int is_personality) {
    Frame *frame = open_frame(as);
    const char *start = as_here(as);
    Pointer pointer = {.encoding = (uint8_t)as_parse_bounded(as, "the encoding", 0, POINTER_OMITTED)};
    if (pointer.encoding != POINTER_OMITTED) {
        if (!pointer_size(pointer.encoding) || pointer.encoding & 0x60)
            as_fail(as, start, "the encoding must be of a fixed size, and absolute or relative to its own place");
        as_expect(as, ',');
        pointer.value = as_parse_expression(as);
    }
    *(is_personality ? &frame->personality : &frame->data) = pointer;
}

static void set_return_column(Assembler *as, int unused) {
    (void)unused;
    Frame *frame = open_frame(as);
    frame->return_column = parse_register(as);
    if (frame->return_column > UINT8_MAX)
        as_fail(as, as->statement, "the return column must be below 256");
}

static void mark_signal_frame(Assembler *as, int unused) {
    (void)unused;
    open_frame(as)->is_signal_frame = true;
}

static void choose_tables(Assembler *as, int unused) {
    (void)unused;
    as->omits_eh_frame = true;
    as->wants_debug_frame = false;
    for (; !as_at_end(as); as_take(as, ',')) {
        if (as_take_keyword(as, ".eh_frame"))
            as->omits_eh_frame = false;
        else if (as_take_keyword(as, ".debug_frame"))
            as->wants_debug_frame = true;
        else
            as_fail_expecting(as, "'.eh_frame' or '.debug_frame'");
    }
}

const Directive as_frame_directives[] = {
    {".cfi_startproc", start_frame, 0},
    {".cfi_endproc", end_frame, 0},
    {".cfi_def_cfa", define_frame_address, 0},
    {".cfi_def_cfa_offset", define_frame_offset, false},
    {".cfi_adjust_cfa_offset", define_frame_offset, true},
    {".cfi_def_cfa_register", state_of_registers, CFA_DEFINE_REGISTER},
    {".cfi_offset", save_register, SAVED_FROM_FRAME},
    {".cfi_rel_offset", save_register, SAVED_FROM_REGISTER},
    {".cfi_val_offset", save_register, IS_FRAME_PLUS},
    {".cfi_restore", state_of_registers, CFA_RESTORE_EXTENDED},
    {".cfi_undefined", state_of_registers, CFA_UNDEFINED},
    {".cfi_same_value", state_of_registers, CFA_SAME_VALUE},
    {".cfi_register", copy_register, 0},
    {".cfi_remember_state", stack_state, CFA_REMEMBER_STATE},
    {".cfi_restore_state", stack_state, CFA_RESTORE_STATE},
    {".cfi_escape", add_raw_bytes, 0},
    {".cfi_personality", set_pointer, true},
    {".cfi_lsda", set_pointer, false},
    {".cfi_return_column", set_return_column, 0},
    {".cfi_signal_frame", mark_signal_frame, 0},
    {".cfi_sections", choose_tables, 0},
    {"", NULL, 0},
};

// ---- Compiled code

void assembler_use_debug_frame(Assembler *as) {
    as->omits_eh_frame = as->wants_debug_frame = true;
}

// A frame that text left open is reported with the tables.
void as_begin_compiled_frame(Assembler *as, Symbol *personality, Symbol *exception_table) {
    Frame *frame = new_frame(as, false, NO_LOC);
    if (exception_table) {
        frame->personality = (Pointer){{.plus = personality}, POINTERS_INDIRECT_32};
        frame->data = (Pointer){{.plus = exception_table}, POINTERS_RELATIVE_32};
    }
}

void assembler_add_rule(Assembler *as, const UnwindRule *rule) {
    if (!as->stream->frame)
        return; // assembler_end_frame reports it
    Frame *frame = advance_frame(as);
    uint32_t reg = x64_dwarf_register(rule->reg);
    switch (rule->kind) {
    case UNWIND_CFA: add_definition(as, frame, reg, rule->offset); break;
    case UNWIND_CFA_REGISTER: add_rule(as, frame, CFA_DEFINE_REGISTER, reg); break;
    case UNWIND_CFA_OFFSET: set_frame_offset(as, frame, rule->offset); break;
    case UNWIND_RESTORED: add_rule(as, frame, CFA_RESTORE_EXTENDED, reg); break;
    case UNWIND_SAVED: add_saved_register(as, frame, reg, rule->offset, false); break;
    }
}

void assembler_end_frame(Assembler *as) {
    if (as->stream->frame)
        end_frame(as, 0);
    else
        as_report(as, as->source.loc,
                  "this function's assembly ends its unwind rules, and has no .cfi_startproc after");
}

// ---- Tables

typedef struct {
    const Frame *first; // that it was made for
    uint32_t offset;    // in the stream
} CommonEntry;

typedef struct {
    bool is_eh_frame;
    uint64_t shift; // what turns an offset in the stream into an address
    VEC(CommonEntry) common_entries;
} Table;

static void put_pointer(Assembler *as, Pointer pointer, SrcLoc loc) {
    if (pointer.encoding != POINTER_OMITTED)
        as_put_field(as, (Fixup){.value = pointer.value,
                                 .loc = loc,
                                 .size = (uint8_t)pointer_size(pointer.encoding),
                                 .use = pointer.encoding & POINTER_RELATIVE ? FIELD_RELATIVE : FIELD_DATA});
}

static uint32_t begin_entry(Assembler *as) {
    as_put_number(as, 0, sizeof(uint32_t));
    return as->stream->bytes.count - sizeof(uint32_t);
}

static void end_entry(Assembler *as, const Table *table, uint32_t start, unsigned alignment) {
    Bytes *bytes = &as->stream->bytes;
    as_put_number(as, 0, (unsigned)-(table->shift + bytes->count) & (alignment - 1));
    uint32_t length = bytes->count - start - (uint32_t)sizeof length;
    memcpy(bytes->items + start, &length, sizeof length);
}

static void put_common_entry(Assembler *as, const Table *table, const Frame *frame) {
    bool has_personality = frame->personality.encoding != POINTER_OMITTED,
         has_data = frame->data.encoding != POINTER_OMITTED;
    uint32_t start = begin_entry(as);
    as_put_number(as, table->is_eh_frame ? 0 : UINT32_MAX, 4);
    as_put_number(as, 1, 1); // the version
    if (table->is_eh_frame)
        as_put_bytes(as, str_from(arena_format(&as->arena, "z%s%sR", has_personality ? "P" : "", has_data ? "L" : "")));
    as_put_number(as, 'S', frame->is_signal_frame);
    as_put_bytes(as, (Str){(char[]){'\0', 1, DATA_ALIGNMENT & 0x7f, (char)frame->return_column}, 4});
    if (table->is_eh_frame) {
        as_put_number(as, has_personality + pointer_size(frame->personality.encoding) + has_data + 1, 1);
        as_put_number(as, frame->personality.encoding, has_personality);
        put_pointer(as, frame->personality, frame->loc);
        as_put_number(as, frame->data.encoding, has_data);
        as_put_number(as, POINTERS_RELATIVE_32, 1);
    }
    as_put_bytes(as, (Str){frame->program.items, frame->shared_size});
    end_entry(as, table, start, table->is_eh_frame ? 4 : 8);
}

static bool can_share(const Table *table, const Frame *first, const Frame *frame) {
    const Value *a = &first->personality.value, *b = &frame->personality.value;
    bool has_same_pointers = first->personality.encoding == frame->personality.encoding && a->plus == b->plus &&
                             a->addend == b->addend && first->data.encoding == frame->data.encoding;
    return (has_same_pointers || !table->is_eh_frame) && first->return_column == frame->return_column &&
           first->is_signal_frame == frame->is_signal_frame &&
           str_starts_with((Str){frame->program.items, frame->shared_size},
                           (Str){first->program.items, first->shared_size});
}

// As in GNU as, the newest one serves whose rules the frame starts with.
static CommonEntry find_or_put_common_entry(Assembler *as, Table *table, const Frame *frame) {
    enum { MOST_TRIED = 64 };
    uint32_t count = table->common_entries.count;
    for (uint32_t i = 1; i <= MIN(count, MOST_TRIED); i++)
        if (can_share(table, table->common_entries.items[count - i].first, frame))
            return table->common_entries.items[count - i];
    VEC_PUSH(&as->arena, &table->common_entries, (CommonEntry){frame, as->stream->bytes.count});
    put_common_entry(as, table, frame);
    return VEC_LAST(&table->common_entries);
}

static void put_rules(Assembler *as, const Frame *frame, uint32_t written) {
    uint64_t address = spot_address(frame->start);
    VEC_EACH(advance, &frame->advances) {
        if (advance->program_offset > written)
            as_put_bytes(as, (Str){frame->program.items + written, advance->program_offset - written});
        written = advance->program_offset;
        uint64_t distance = spot_address((Spot){frame->start.stream, advance->fragment, advance->offset}) - address;
        address += distance;
        if (distance < SMALL_OPERAND)
            as_put_number(as, CFA_ADVANCE | distance, distance != 0);
        else if (distance <= UINT8_MAX)
            as_put_number(as, CFA_ADVANCE_1 | distance << 8, 2);
        else
            as_put_number(as, (distance <= UINT16_MAX ? CFA_ADVANCE_2 : CFA_ADVANCE_4) | distance << 8,
                          distance <= UINT16_MAX ? 3 : 5);
    }
    if (frame->program.count > written)
        as_put_bytes(as, (Str){frame->program.items + written, frame->program.count - written});
}

static void put_entry(Assembler *as, Table *table, const Frame *frame, bool is_last) {
    CommonEntry common = find_or_put_common_entry(as, table, frame);
    uint32_t start = begin_entry(as);
    if (table->is_eh_frame) {
        as_put_number(as, as->stream->bytes.count - common.offset, 4);
    } else {
        Spot spot = as_spot(as);
        spot.offset = common.offset;
        as_put_field(as, (Fixup){.value.plus = as_label_at(as, spot), .size = 4});
    }
    put_pointer(as, (Pointer){{.plus = as_label_at(as, frame->start)}, table->is_eh_frame ? POINTERS_RELATIVE_32 : 0},
                frame->loc);
    as_put_number(as, spot_address(frame->end) - spot_address(frame->start), table->is_eh_frame ? 4 : 8);
    if (table->is_eh_frame) {
        as_put_number(as, pointer_size(frame->data.encoding), 1);
        put_pointer(as, frame->data, frame->loc);
    }
    put_rules(as, frame, common.first->shared_size);
    end_entry(as, table, start, table->is_eh_frame && !is_last ? 4 : 8);
}

static void put_table(Assembler *as, Str name, bool is_eh_frame) {
    Section *section = as_stream_named(as, name, SHT_PROGBITS, is_eh_frame ? SHF_ALLOC : 0)->section;
    section->alignment = MAX(section->alignment, 8);
    section->is_settled = false;
    as->stream = VEC_LAST(&section->streams);
    Table table = {is_eh_frame, VEC_LAST(&as->stream->fragments).shift, {0}};
    VEC_EACH(frame, &as->frames)
        put_entry(as, &table, *frame, frame == &VEC_LAST(&as->frames));
}

void as_emit_frames(Assembler *as) {
    VEC_EACH(frame, &as->frames)
        if (!(*frame)->end.stream)
            as_report(as, (*frame)->loc, "this has no .cfi_endproc");
    if (!as->frames.count || as->diags->error_count)
        return;
    if (!as->omits_eh_frame)
        put_table(as, STR(".eh_frame"), true);
    if (as->wants_debug_frame)
        put_table(as, STR(".debug_frame"), false);
}
