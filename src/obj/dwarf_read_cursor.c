#include "obj/dwarf_read_cursor.h"

uint64_t dwarf_take_slowly(DwarfCursor *cursor, size_t size) {
    Str bytes = dwarf_take_bytes(cursor, size);
    uint64_t number = 0;
    for (size_t i = 0; i < bytes.length; i++)
        number = number << 8 | (uint8_t)bytes.data[cursor->is_big_endian ? i : bytes.length - 1 - i];
    return number;
}

uint64_t dwarf_take_long_leb(DwarfCursor *cursor, bool is_signed) {
    uint64_t number = 0, shift = 0;
    uint8_t byte;
    do {
        byte = dwarf_take_byte(cursor);
        if (shift < 64)
            number |= (uint64_t)(byte & 0x7f) << shift;
        shift += 7;
    } while (byte & 0x80);
    return is_signed && byte & 0x40 && shift < 64 ? number | UINT64_MAX << shift : number;
}

Str dwarf_take_string(DwarfCursor *cursor) {
    const char *start = cursor->at, *end = start < cursor->end ? memchr(start, 0, dwarf_left(cursor)) : NULL;
    if (!end) {
        dwarf_fail(cursor);
        return STR("");
    }
    cursor->at = end + 1;
    return (Str){start, (size_t)(end - start)};
}

DwarfCursor dwarf_take_part(DwarfCursor *cursor, uint64_t size) {
    Str bytes = dwarf_take_bytes(cursor, size);
    DwarfCursor part = *cursor;
    part.at = bytes.data;
    part.end = bytes.data + bytes.length;
    return part;
}

DwarfCursor dwarf_take_table(DwarfCursor *cursor) {
    uint64_t length = dwarf_take(cursor, 4);
    bool is_64_bit = length == UINT32_MAX;
    DwarfCursor table = dwarf_take_part(cursor, is_64_bit ? dwarf_take(cursor, 8) : length);
    table.offset_size = is_64_bit ? 8 : 4;
    return table;
}

void dwarf_take_address_size(DwarfCursor *cursor) {
    cursor->address_size = dwarf_take_byte(cursor);
    if (cursor->address_size < 1 || cursor->address_size > 8) {
        cursor->address_size = 8;
        dwarf_fail(cursor);
    }
}

bool dwarf_take_address_table(DwarfCursor *section, DwarfAddressTable *table) {
    const char *start = section->at;
    DwarfCursor *pairs = &table->pairs;
    *pairs = dwarf_take_table(section);
    table->length = dwarf_left(pairs);
    table->version = (uint16_t)dwarf_take(pairs, 2);
    table->unit = dwarf_take_offset(pairs);
    dwarf_take_address_size(pairs);
    table->segment_size = dwarf_take_byte(pairs);
    size_t pair_size = 2 * pairs->address_size, excess = (size_t)(pairs->at - start) % pair_size;
    dwarf_take_bytes(pairs, excess ? pair_size - excess : 0);
    return !pairs->has_failed;
}

bool dwarf_take_name_table(DwarfCursor *section, DwarfNameTable *table) {
    DwarfCursor *names = &table->names;
    *names = dwarf_take_table(section);
    table->length = dwarf_left(names);
    table->version = (uint16_t)dwarf_take(names, 2);
    table->unit = dwarf_take_offset(names);
    table->unit_size = dwarf_take_offset(names);
    return !names->has_failed;
}

bool dwarf_take_name(DwarfNameTable *table, bool has_kind, DwarfName *name) {
    DwarfCursor *names = &table->names;
    name->entry = dwarf_left(names) ? dwarf_take_offset(names) : 0;
    if (!name->entry)
        return false;
    name->kind = has_kind ? dwarf_take_byte(names) : 0;
    name->text = dwarf_take_string(names);
    return !names->has_failed;
}
