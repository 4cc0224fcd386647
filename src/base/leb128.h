// base/leb128.h: numbers of seven bits to a byte, the low ones first (DWARF 5 section 7.6).
#pragma once

#include "base/vec.h"

enum { LONGEST_LEB128 = 10 };

// These two return the end of what they wrote.
static inline char *put_uleb128(char *at, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        *at++ = (char)(value | 0x80);
    *at++ = (char)value;
    return at;
}

static inline char *put_sleb128(char *at, int64_t value) {
    for (; value < -0x40 || value >= 0x40; value >>= 7)
        *at++ = (char)(value | 0x80);
    *at++ = (char)(value & 0x7f);
    return at;
}

static inline void bytes_append_uleb128(Arena *arena, Bytes *bytes, uint64_t value) {
    VEC_RESERVE(arena, bytes, LONGEST_LEB128);
    bytes->count = (uint32_t)(put_uleb128(bytes->items + bytes->count, value) - bytes->items);
}

static inline void bytes_append_sleb128(Arena *arena, Bytes *bytes, int64_t value) {
    VEC_RESERVE(arena, bytes, LONGEST_LEB128);
    bytes->count = (uint32_t)(put_sleb128(bytes->items + bytes->count, value) - bytes->items);
}
