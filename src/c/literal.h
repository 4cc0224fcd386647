// c/literal.h: the values of numbers, character constants and strings, for `#if` and for the parser alike.
//
// Each function takes a token's whole spelling. It reports what is wrong at `loc`, and then returns a harmless value.
#pragma once

#include "base/diag.h"
#include "c/options.h"

typedef enum {
    FLOAT_SUFFIX_NONE,
    FLOAT_SUFFIX_F,
    FLOAT_SUFFIX_L, // also `w`
    FLOAT_SUFFIX_F32,
    FLOAT_SUFFIX_F64,
    FLOAT_SUFFIX_F128, // also `q`
    FLOAT_SUFFIX_F32X,
    FLOAT_SUFFIX_F64X,
} FloatSuffix;

typedef struct {
    bool is_float, is_imaginary;
    bool is_decimal, has_unsigned_suffix, is_bit_precise; // of an integer
    uint8_t long_count;                                   // of an integer: 0, 1 or 2
    FloatSuffix float_suffix;
    bool is_huge; // a bit-precise one of more than 128 bits, which these two spell
    uint8_t base;
    Str digits;
    Uint128 integer; // only a bit-precise one has more than 64 bits
    __float128 real; // already rounded to the type that the suffix names; this format holds each of them exactly
} NumberLiteral;

NumberLiteral literal_number(Diags *diags, SrcLoc loc, Str spelling);

typedef enum { ENCODING_PLAIN, ENCODING_UTF8, ENCODING_UTF16, ENCODING_UTF32, ENCODING_WIDE } Encoding;

Encoding literal_encoding(const CDialect *dialect, Str spelling);

static inline unsigned encoding_unit_size(Encoding encoding) {
    return encoding <= ENCODING_UTF8 ? 1 : encoding == ENCODING_UTF16 ? 2 : 4;
}

// Its value in its own type: int, char16_t, char32_t or wchar_t.
int64_t literal_character(Diags *diags, SrcLoc loc, Str spelling, const CDialect *dialect);

// Appends the string's code units in `encoding`, whatever its own prefix, with no terminator.
void literal_append_string(Diags *diags, SrcLoc loc, Str spelling, Encoding encoding, Arena *arena, Bytes *units);

// The value of a hexadecimal digit, or at least 16.
static inline unsigned digit_value(char c) {
    unsigned decimal = (unsigned char)c - '0', letter = ((unsigned char)c | 0x20) - 'a';
    return decimal < 10 ? decimal : letter < 6 ? letter + 10 : 16;
}
