#include "codegen/listing.h"

#include <stdlib.h>

#include "x64/print.h"
#include "x64/unwind.h"

// ---- Lines

// Those that have been numbered since the last call. Only DWARF 5 has a file 0.
static void print_new_files(Listing *listing) {
    ObjectPrinter *out = listing->out;
    const DwarfSources *sources = listing->sources;
    for (; listing->file_count < sources->paths.count; listing->file_count++) {
        uint32_t number = listing->file_count;
        if (!number && sources->version < 5)
            continue;
        print_text(out, "\t.file\t");
        print_number(out, number);
        print_char(out, ' ');
        if (!number) {
            print_string(out, str_from(sources->folder));
            print_char(out, ' ');
        }
        print_string(out, str_from(sources->paths.items[number]));
        print_char(out, '\n');
    }
}

static void print_row(Listing *listing, LineRow row) {
    ObjectPrinter *out = listing->out;
    print_new_files(listing);
    print_text(out, "\t.loc\t");
    print_number(out, row.file);
    print_char(out, ' ');
    print_number(out, row.line);
    print_char(out, ' ');
    print_number(out, row.column);
    if (listing->is_aside != !(row.flags & LINE_IS_STATEMENT))
        print_text(out, (listing->is_aside ^= true) ? " is_stmt 0" : " is_stmt 1");
    print_text(out, row.flags & LINE_PROLOGUE_END ? " prologue_end" : "");
    print_text(out, row.flags & LINE_EPILOGUE_BEGIN ? " epilogue_begin\n" : "\n");
}

// ---- Unwinding

static bool describes_frames(const Listing *listing) {
    return listing->has_unwind_tables || listing->sources;
}

static void print_pointer(ObjectPrinter *out, const char *directive, int encoding, SymbolId symbol) {
    print_text(out, arena_format(&out->arena, "\t%s\t%#x, ", directive, encoding));
    print_symbol(out, symbol);
    print_char(out, '\n');
}

static void begin_frame(const Listing *listing, CodeShape shape) {
    print_text(listing->out, "\t.cfi_startproc\n");
    if (shape.exception_table.index) {
        print_pointer(listing->out, ".cfi_personality", POINTERS_INDIRECT_32, listing->personality);
        print_pointer(listing->out, ".cfi_lsda", POINTERS_RELATIVE_32, shape.exception_table);
    }
}

static void print_rule(ObjectPrinter *out, const UnwindRule *rule) {
    static const char directives[][24] = {[UNWIND_CFA] = "\t.cfi_def_cfa\t",
                                          [UNWIND_CFA_REGISTER] = "\t.cfi_def_cfa_register\t",
                                          [UNWIND_CFA_OFFSET] = "\t.cfi_def_cfa_offset\t",
                                          [UNWIND_SAVED] = "\t.cfi_offset\t",
                                          [UNWIND_RESTORED] = "\t.cfi_restore\t"};
    bool has_register = rule->kind != UNWIND_CFA_OFFSET,
         has_offset = rule->kind != UNWIND_CFA_REGISTER && rule->kind != UNWIND_RESTORED;
    print_text(out, directives[rule->kind]);
    if (has_register)
        x64_print_register(out, rule->reg);
    print_text(out, has_register && has_offset ? ", " : "");
    if (has_offset)
        print_number(out, rule->offset);
    print_char(out, '\n');
}

// ---- Functions

// Each cursor is at the first of its kind that has not been printed.
typedef struct {
    Listing *listing;
    const ListedFunction *function;
    const uint32_t *label_numbers;
    UnwindRules rules;
    LineRow row;
    uint32_t rule, label, mark;
} Walk;

static int compare_labels(const void *first, const void *second) {
    const ListedLabel *a = first, *b = second;
    return a->offset != b->offset ? (a->offset < b->offset ? -1 : 1) : (a->symbol.index < b->symbol.index ? -1 : 1);
}

// By offset; 0 where no instruction refers.
static uint32_t *number_labels(Listing *listing, const InstructionRecord *first, const InstructionRecord *end,
                               uint32_t size, Arena *scratch) {
    uint32_t *numbers = ARENA_ARRAY(scratch, uint32_t, (size_t)size + 1);
    for (const InstructionRecord *record = first; record < end; record++)
        if (operand_base(record->rm) == BASE_LABEL)
            numbers[operand_value(record->rm)] = true;
    for (const InstructionRecord *record = first; record < end; record++)
        if (numbers[record->offset])
            numbers[record->offset] = ++listing->label_count;
    return numbers;
}

static void end_instructions(const Walk *walk) {
    ObjectPrinter *out = walk->listing->out;
    if (describes_frames(walk->listing))
        print_text(out, "\t.cfi_endproc\n");
    print_directive_on(out, ".size", walk->function->symbol);
    print_text(out, ", .-");
    print_symbol(out, walk->function->symbol);
    print_char(out, '\n');
}

// All that stands between two instructions.
static void print_place(Walk *walk, uint32_t offset) {
    Listing *listing = walk->listing;
    const ListedFunction *function = walk->function;
    ObjectPrinter *out = listing->out;
    for (; walk->rule < walk->rules.count && walk->rules.items[walk->rule].from == offset; walk->rule++)
        print_rule(out, &walk->rules.items[walk->rule]);
    for (; walk->label < listing->labels.count && listing->labels.items[walk->label].offset == offset; walk->label++)
        print_definition(out, listing->labels.items[walk->label].symbol);
    if (offset == function->shape.size)
        end_instructions(walk);
    if (walk->label_numbers[offset]) {
        x64_print_label(out, walk->label_numbers[offset]);
        print_text(out, ":\n");
    }
    for (; walk->mark < function->mark_count && function->marks[walk->mark].offset == offset; walk->mark++)
        if (advance_row(listing->sources, function->marks[walk->mark], &walk->row))
            print_row(listing, walk->row);
}

void listing_begin(Listing *listing) {
    if (listing->sources)
        print_new_files(listing);
    if (listing->sources && !listing->has_unwind_tables)
        print_text(listing->out, "\t.cfi_sections\t.debug_frame\n");
}

void listing_add_function(Listing *listing, const ListedFunction *function, Arena scratch) {
    // Only the first record of a function is at offset 0.
    const InstructionRecord *records = listing->code->records.items, *first = records + listing->next_record;
    do
        listing->next_record++;
    while (listing->next_record < listing->code->records.count && records[listing->next_record].offset);
    const InstructionRecord *end = records + listing->next_record;

    Walk walk = {listing, function, .label_numbers = number_labels(listing, first, end, function->size, &scratch)};
    if (listing->labels.count)
        qsort(listing->labels.items, listing->labels.count, sizeof(ListedLabel), compare_labels);

    ObjectPrinter *out = listing->out;
    if (out->section.index == function->section.index)
        print_char(out, '\n');
    print_section(out, function->section);
    print_alignment(out, function->alignment);
    print_definition(out, function->symbol);
    if (describes_frames(listing)) {
        x64_unwind_rules(function->shape, &walk.rules);
        begin_frame(listing, function->shape);
    }
    InstructionPrinter printer = {out, listing->code, function->bytes, walk.label_numbers};
    for (const InstructionRecord *record = first; record < end; record++) {
        if (record + 1 == end || record[1].offset != record->offset) // padding may be empty
            print_place(&walk, record->offset);
        x64_print_instruction(&printer, record, record + 1 < end ? record[1].offset : function->size);
    }
    print_place(&walk, function->size);
    assert(walk.rule == walk.rules.count && walk.label == listing->labels.count && walk.mark == function->mark_count);
    listing->labels.count = 0;
}
