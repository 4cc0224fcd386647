// obj/dwarf_read_unit.h: the units of .debug_info, in versions 2 to 5: their entries, values and lists.
//
// The caller loads the sections that these read. What points into one that is not loaded is not found.
#pragma once

#include "base/map.h"
#include "base/vec.h"
#include "obj/dwarf.h"
#include "obj/dwarf_read_file.h"

// The attributes that dwarf_take_entry keeps.
typedef enum {
    FACT_NONE,
    FACT_NAME,
    FACT_LINKAGE_NAME,
    FACT_LOW_PC,
    FACT_HIGH_PC,
    FACT_RANGES,
    FACT_ORIGIN, // abstract, or the specification
    FACT_DECL_FILE,
    FACT_DECL_LINE,
    FACT_CALL_FILE,
    FACT_CALL_LINE,
    FACT_LOCATION,
    FACT_LANGUAGE,
    FACT_FOLDER,
    FACT_LINES,
    FACT_SPLIT_NAME,
    FACT_ADDR_BASE,
    FACT_STR_OFFSETS_BASE,
    FACT_RNGLISTS_BASE,
    FACT_LOCLISTS_BASE,
    FACT_COUNT
} DwarfFact;

typedef struct {
    int64_t constant; // of DW_FORM_implicit_const
    uint32_t attribute;
    uint16_t form;
    uint8_t fact;
} DwarfField;

typedef struct {
    uint64_t code;
    const DwarfField *fields;
    uint32_t tag, field_count;
    uint32_t facts; // a set
    int32_t size;   // of all the values; -1 if it varies
    bool has_children;
} DwarfAbbreviation;

typedef struct {
    const DwarfAbbreviation *items; // by rising code
    uint32_t count;
} DwarfAbbreviations;

typedef struct {
    const DwarfFile *file;
    DwarfCursor entries;
    const char *start; // of its header, from which references count
    uint64_t offset;   // of the same
    uint64_t length, abbreviations_offset;
    uint64_t signature; // of a type, or of a split unit
    uint64_t type_offset;
    uint16_t version;
    uint8_t type;

    DwarfAbbreviations abbreviations;                                                 // set by dwarf_read_abbreviations
    uint64_t base_address, addr_base, str_offsets_base, rnglists_base, loclists_base; // set by dwarf_take_root
} DwarfUnit;

typedef struct {
    uint32_t form;     // not DW_FORM_indirect
    uint64_t number;   // or how many bytes there are
    const char *bytes; // only of a block, an inline string or 16 bytes of data
} DwarfValue;

typedef struct {
    const DwarfAbbreviation *abbreviation;
    DwarfValue facts[FACT_COUNT]; // only those that it has
} DwarfEntry;

// Reads the header at `offset`, in .debug_info or else .debug_types. False if it is damaged or of another version.
bool dwarf_open_unit(DwarfUnit *unit, const DwarfFile *file, Str section, uint64_t offset, bool in_debug_types);

static inline uint64_t dwarf_unit_end(const DwarfUnit *unit) {
    return unit->offset + (uint64_t)(unit->entries.end - unit->start);
}

// The tables of one file that have been read. A zeroed one is empty.
typedef struct {
    Map numbers; // 1 + an index
    VEC(DwarfAbbreviations) tables;
    uint64_t bytes_read;
} DwarfAbbreviationCache;

// Sets the unit's. Of a damaged table, those before the damage.
void dwarf_read_abbreviations(Arena *arena, DwarfAbbreviationCache *cache, DwarfUnit *unit);
// One abbreviation with no fields yet, and one of its fields. False for the zeros that end a table or a list.
bool dwarf_take_abbreviation(DwarfCursor *cursor, DwarfAbbreviation *abbreviation);
bool dwarf_take_field(DwarfCursor *cursor, DwarfField *field);

const DwarfAbbreviation *dwarf_search_abbreviation(const DwarfUnit *unit, uint64_t code);

// NULL if there is none.
static ALWAYS_INLINE const DwarfAbbreviation *dwarf_abbreviation(const DwarfUnit *unit, uint64_t code) {
    const DwarfAbbreviations *table = &unit->abbreviations;
    if (LIKELY(code - 1 < table->count && table->items[code - 1].code == code))
        return &table->items[code - 1];
    return dwarf_search_abbreviation(unit, code);
}

// An unknown form fails the cursor.
void dwarf_take_value(DwarfCursor *cursor, unsigned version, const DwarfField *field, DwarfValue *value);
// These two start after the entry's code.
void dwarf_take_entry(const DwarfUnit *unit, DwarfCursor *cursor, const DwarfAbbreviation *abbreviation,
                      DwarfEntry *entry);

static ALWAYS_INLINE void dwarf_skip_entry(const DwarfUnit *unit, DwarfCursor *cursor,
                                           const DwarfAbbreviation *abbreviation) {
    DwarfEntry unused;
    if (abbreviation->size >= 0)
        dwarf_take_bytes(cursor, (uint64_t)abbreviation->size);
    else
        dwarf_take_entry(unit, cursor, abbreviation, &unused);
}

// The first entry, which describes the unit itself.
bool dwarf_take_root(DwarfUnit *unit, DwarfEntry *root);

// NULL if the entry lacks it.
static inline const DwarfValue *dwarf_fact(const DwarfEntry *entry, DwarfFact fact) {
    return entry->abbreviation->facts & 1u << fact ? &entry->facts[fact] : NULL;
}

static inline uint64_t dwarf_number_of(const DwarfEntry *entry, DwarfFact fact) {
    return dwarf_fact(entry, fact) ? entry->facts[fact].number : 0;
}

typedef enum {
    FORM_OTHER,
    FORM_ADDRESS_INDEX,
    FORM_STRING_INDEX,
    FORM_BLOCK,
    FORM_LOCAL_REFERENCE, // counts from the start of the unit
} DwarfFormClass;

DwarfFormClass dwarf_form_class(uint32_t form);

// These follow offsets and indexes. What is not there is 0, or has NULL as its data. A NUL follows a string.
Str dwarf_string_of(const DwarfUnit *unit, const DwarfValue *value);
uint64_t dwarf_address_of(const DwarfUnit *unit, const DwarfValue *value);
uint64_t dwarf_indexed_address(const DwarfUnit *unit, uint64_t index);
uint64_t dwarf_list_offset(const DwarfUnit *unit, const DwarfValue *value);

// ---- Lists of ranges and of locations

typedef struct {
    const DwarfUnit *unit;
    DwarfCursor cursor;
    uint64_t base;
    bool has_locations;
} DwarfList;

typedef struct {
    uint8_t kind;         // a DW_LLE_, whatever the section
    uint64_t operands[2]; // as they are written
    uint64_t start, end;
    bool is_range;
    DwarfCursor expression;
} DwarfListItem;

// The unit's version tells how `section` is encoded.
DwarfList dwarf_open_list(const DwarfUnit *unit, Str section, uint64_t offset, bool has_locations);
// False at the end, or if the cursor has failed.
bool dwarf_take_list_item(DwarfList *list, DwarfListItem *item);
