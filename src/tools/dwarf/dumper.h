// tools/dwarf/dumper.h: what the dumps of the sections share.
#pragma once

#include "base/sort.h"
#include "obj/dwarf_read_unit.h"
#include "tools/dwarf/dump.h"

// libiberty's names, which no installed header declares. An unknown number gives NULL.
const char *get_DW_TAG_name(unsigned tag);
const char *get_DW_AT_name(unsigned attribute);
const char *get_DW_FORM_name(unsigned form);
const char *get_DW_OP_name(unsigned operation);
const char *get_DW_CFA_name(unsigned instruction);
const char *get_DW_UT_name(unsigned type);

enum {
    RUN_SIZE = 24 << 10
}; // the input of one piece; its text is some twenty times that, and should stay in the cache

// The units of one section, up to any that is damaged, with their abbreviations and bases.
typedef struct {
    VEC(DwarfUnit) list;
    VEC(Keyed) offsets;
    bool are_read;
} Units;

// It is only read while pieces are being printed.
typedef struct {
    const DwarfDumps *request;
    Subject subject;
    bool has_relatives; // then a heading says which file it is from
    Text *out;
    ThreadBudget *threads;
    Arena *arena;
    DwarfFile file;
    DwarfAbbreviationCache abbreviations;
    Units units; // of .debug_info

    // The section that is being dumped.
    uint32_t index;
    const char *name;
    Str contents;
} Dumper;

typedef void SectionDump(Dumper *dumper);
SectionDump dump_info, dump_raw_lines, dump_decoded_lines, dump_frames, dump_frame_rows, dump_abbreviations;
SectionDump dump_locations, dump_ranges, dump_range_tables, dump_address_ranges, dump_addresses;
SectionDump dump_strings, dump_string_offsets, dump_public_names, dump_macros, dump_old_macros, dump_gdb_index,
    dump_link;

// ---- In dump.c

void dump_heading(const Dumper *dumper, bool is_raw);
// Records an error, and prints nothing.
SectionDump dump_unsupported;
// Records an error in the diagnostics of `arena`.
COLD void dump_damage(const Dumper *dumper, Arena *arena, const char *at);
// Of a section that consists of tables with lengths. Runs of them are printed side by side; `print` takes one.
typedef void RunPrinter(const Dumper *dumper, const void *context, DwarfCursor run, Text *out, Arena scratch);
void dump_in_runs(const Dumper *dumper, RunPrinter *print, const void *context);

static inline DwarfCursor dump_cursor(const Dumper *dumper, uint64_t offset) {
    return dwarf_cursor_in(&dumper->file, dumper->contents, offset);
}

static inline uint64_t dump_offset(const Dumper *dumper, const char *at) {
    return (uint64_t)(at - dumper->contents.data);
}

// ---- In info.c

const Units *dump_units(Dumper *dumper);
// `separator` comes first.
void print_value(const Dumper *dumper, const DwarfUnit *unit, Text *out, const DwarfValue *value, char separator);
// Whether the value is the offset or the index of a list of locations.
bool is_location_list(const DwarfUnit *unit, uint32_t attribute, uint32_t form);

// ---- In expressions.c

// NULL if it has none.
const char *register_name(const Dumper *dumper, uint64_t number);
// "3 byte block: 91 d8 7e "
void print_block(Text *out, Str bytes);
// `unit` may be NULL. These give whether the frame base is used, and the second adds parentheses.
bool print_operations(const Dumper *dumper, const DwarfUnit *unit, Text *out, DwarfCursor code);
bool print_expression(const Dumper *dumper, const DwarfUnit *unit, Text *out, DwarfCursor code);

// ---- Text

#define PUT(out, literal) \
    (memcpy(text_room(out, sizeof(literal)), "" literal, sizeof(literal) - 1), (out)->at += sizeof(literal) - 1)

// As printf's "%#x".
static inline void print_hex(Text *out, uint64_t number) {
    if (number)
        PUT(out, "0x");
    text_hex(out, number, 0, '0');
}

// All the digits of `size` bytes, and a space.
static inline void print_word(Text *out, uint64_t number, unsigned size) {
    text_hex(out, size < sizeof number ? number & ~(UINT64_MAX << 8 * size) : number, 2 * (int)size, '0');
    text_char(out, ' ');
}
