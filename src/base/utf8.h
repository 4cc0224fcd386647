// base/utf8.h: one character to and from UTF-8.
#pragma once

#include "base/core.h"

enum { UTF8_LONGEST = 4, LAST_CODE_POINT = 0x10ffff };

static inline bool is_scalar_value(uint32_t code) {
    return code <= LAST_CODE_POINT && (code < 0xd800 || code > 0xdfff);
}

// Returns how many bytes it wrote.
static inline size_t utf8_encode(uint32_t code, char bytes[UTF8_LONGEST]) {
    size_t length = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    for (size_t i = length - 1; i > 0; i--, code >>= 6)
        bytes[i] = (char)(0x80 | (code & 0x3f));
    bytes[0] = (char)(length == 1 ? code : 0xff00 >> length | code);
    return length;
}

// Returns how many bytes it read, or 0 if they are not UTF-8. It stops at the first byte that does not fit.
static inline size_t utf8_decode(const char *bytes, uint32_t *code) {
    static const uint32_t smallest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    uint8_t lead = (uint8_t)bytes[0];
    *code = lead;
    if (lead < 0x80)
        return 1;
    if (lead < 0xc0 || lead >= 0xf8)
        return 0;
    size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    *code &= 0x7f >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3f);
    }
    return *code >= smallest[length] && is_scalar_value(*code) ? length : 0;
}
