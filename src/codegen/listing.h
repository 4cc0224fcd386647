// codegen/listing.h: functions as assembly text, with the directives for their unwind rules and their lines.
#pragma once

#include "codegen/lines.h"
#include "obj/object_print.h"
#include "x64/select.h"

typedef struct {
    SymbolId symbol;
    uint32_t offset;
} ListedLabel;

// Fill in the first five fields, and zero the others.
typedef struct {
    ObjectPrinter *out;
    const Encoder *code;   // which has recorded all the functions
    DwarfSources *sources; // NULL: no lines
    SymbolId personality;
    bool has_unwind_tables; // without them, only debugging information wants the rules

    VEC(ListedLabel) labels; // of the next function
    uint32_t next_record, label_count, file_count;
    bool is_aside; // as the last row was: an assembler remembers that
} Listing;

typedef struct {
    SymbolId symbol;
    SectionId section;
    uint32_t alignment, size;
    CodeShape shape;
    const uint8_t *bytes;
    const CodeMark *marks;
    uint32_t mark_count;
} ListedFunction;

void listing_begin(Listing *listing);
// Functions come in the order in which they were encoded. `scratch` is not the printer's arena.
void listing_add_function(Listing *listing, const ListedFunction *function, Arena scratch);
