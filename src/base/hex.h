// base/hex.h: hexadecimal digits for hot loops, without a branch for each. All may write HEX_ROOM bytes.
#pragma once

#include "base/core.h"

enum { HEX_ROOM = 16 };

// The eight digits of `number`, as they lie in memory.
static ALWAYS_INLINE uint64_t hex_digits(uint32_t number) {
    const uint64_t ones = 0x0101010101010101;
    uint64_t nibbles = number;
    nibbles = (nibbles | nibbles << 16) & 0x0000ffff0000ffff;
    nibbles = (nibbles | nibbles << 8) & 0x00ff00ff00ff00ff;
    nibbles = (nibbles | nibbles << 4) & 15 * ones;
    return __builtin_bswap64(nibbles + '0' * ones + ((nibbles + 6 * ones) >> 4 & ones) * ('a' - '9' - 1));
}

static ALWAYS_INLINE unsigned hex_digit_count(uint64_t number) {
    return (unsigned)(67 - __builtin_clzll(number | 1)) / 4;
}

// The last `count` digits, from 1 to 16. Gives their end.
static ALWAYS_INLINE char *put_hex_digits(char *at, uint64_t number, unsigned count) {
    number <<= 64 - 4 * count;
    uint64_t digits = hex_digits((uint32_t)(number >> 32));
    memcpy(at, &digits, sizeof digits);
    if (count > sizeof digits) {
        digits = hex_digits((uint32_t)number);
        memcpy(at + sizeof digits, &digits, sizeof digits);
    }
    return at + count;
}

static ALWAYS_INLINE char *put_hex(char *at, uint64_t number) {
    return put_hex_digits(at, number, hex_digit_count(number));
}
