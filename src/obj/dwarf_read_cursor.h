// obj/dwarf_read_cursor.h: the numbers and strings of DWARF, taken from the front of some bytes.
//
// Taking more than there is gives zero or nothing, empties the cursor and sets `has_failed`. So a loop that takes
// something each time round ends, and one test after it is enough.
#pragma once

#include "base/core.h"

typedef struct {
    const char *at, *end;
    bool is_big_endian, has_failed;
    uint8_t offset_size, address_size; // of the unit or table that it is in
} DwarfCursor;

static inline DwarfCursor dwarf_cursor(Str bytes) {
    return (DwarfCursor){.at = bytes.data, .end = bytes.data + bytes.length};
}

static ALWAYS_INLINE size_t dwarf_left(const DwarfCursor *cursor) {
    return (size_t)(cursor->end - cursor->at);
}

static ALWAYS_INLINE void dwarf_fail(DwarfCursor *cursor) {
    cursor->at = cursor->end;
    cursor->has_failed = true;
}

static ALWAYS_INLINE Str dwarf_take_bytes(DwarfCursor *cursor, uint64_t size) {
    if (UNLIKELY(size > dwarf_left(cursor))) {
        dwarf_fail(cursor);
        size = 0;
    }
    cursor->at += size;
    return (Str){cursor->at - size, size};
}

static ALWAYS_INLINE uint8_t dwarf_take_byte(DwarfCursor *cursor) {
    if (LIKELY(cursor->at < cursor->end))
        return (uint8_t)*cursor->at++;
    cursor->has_failed = true;
    return 0;
}

uint64_t dwarf_take_slowly(DwarfCursor *cursor, size_t size);
uint64_t dwarf_take_long_leb(DwarfCursor *cursor, bool is_signed);

// `size` is from 1 to 8.
static ALWAYS_INLINE uint64_t dwarf_take(DwarfCursor *cursor, size_t size) {
    uint64_t number;
    if (UNLIKELY(dwarf_left(cursor) < sizeof number || cursor->is_big_endian))
        return dwarf_take_slowly(cursor, size);
    memcpy(&number, cursor->at, sizeof number);
    cursor->at += size;
    return number & UINT64_MAX >> (64 - 8 * size);
}

static inline int64_t dwarf_take_signed(DwarfCursor *cursor, size_t size) {
    return (int64_t)(dwarf_take(cursor, size) << (64 - 8 * size)) >> (64 - 8 * size);
}

static ALWAYS_INLINE uint64_t dwarf_take_offset(DwarfCursor *cursor) {
    return dwarf_take(cursor, cursor->offset_size);
}

static ALWAYS_INLINE uint64_t dwarf_take_address(DwarfCursor *cursor) {
    return dwarf_take(cursor, cursor->address_size);
}

static ALWAYS_INLINE uint64_t dwarf_take_uleb(DwarfCursor *cursor) {
    if (LIKELY(cursor->at < cursor->end && !(*cursor->at & 0x80)))
        return (uint8_t)*cursor->at++;
    return dwarf_take_long_leb(cursor, false);
}

static ALWAYS_INLINE int64_t dwarf_take_sleb(DwarfCursor *cursor) {
    if (LIKELY(cursor->at < cursor->end && !(*cursor->at & 0x80)))
        return (*cursor->at++ ^ 0x40) - 0x40;
    return (int64_t)dwarf_take_long_leb(cursor, true);
}

// A NUL follows the result, also after a failure.
Str dwarf_take_string(DwarfCursor *cursor);
// The next `size` bytes, as a cursor of their own.
DwarfCursor dwarf_take_part(DwarfCursor *cursor, uint64_t size);
// A unit or a table, which starts with its length (DWARF 5, 7.4). That also tells the size of its offsets.
DwarfCursor dwarf_take_table(DwarfCursor *cursor);
// Fails unless it is from 1 to 8.
void dwarf_take_address_size(DwarfCursor *cursor);

// A table of .debug_aranges. `pairs` holds starts and lengths, as addresses.
typedef struct {
    uint64_t length, unit;
    uint16_t version;
    uint8_t segment_size;
    DwarfCursor pairs;
} DwarfAddressTable;

bool dwarf_take_address_table(DwarfCursor *section, DwarfAddressTable *table);

// A table of .debug_pubnames or its like.
typedef struct {
    uint64_t length, unit, unit_size;
    uint16_t version;
    DwarfCursor names;
} DwarfNameTable;

typedef struct {
    uint64_t entry;
    uint8_t kind; // only in GNU's tables
    Str text;
} DwarfName;

bool dwarf_take_name_table(DwarfCursor *section, DwarfNameTable *table);
// False at the table's end.
bool dwarf_take_name(DwarfNameTable *table, bool has_kind, DwarfName *name);
