// as/scan.h: the words of a statement, read straight from the text, and errors in them.
//
// Functions that read skip blanks first. Those that cannot go on call as_fail, which abandons the statement.
#pragma once

#include <emmintrin.h>
#include <strings.h>

#include "as/state.h"
#include "base/name_table.h"

enum { CHAR_BLANK = 1, CHAR_NAME = 2, CHAR_DIGIT = 4, CHAR_ENDS_STATEMENT = 8, CHAR_ENDS_EXPRESSION = 16 };
extern const uint8_t as_char_classes[256];

static inline bool char_is(char c, unsigned classes) {
    return as_char_classes[(uint8_t)c] & classes;
}

static inline bool starts_name(char c) {
    return (as_char_classes[(uint8_t)c] & (CHAR_NAME | CHAR_DIGIT)) == CHAR_NAME;
}

static inline SrcLoc as_loc(const Assembler *as, const char *at) {
    return (SrcLoc){as->source.loc.offset + (as->source.is_flat ? 0 : (uint32_t)(at - as->source.start))};
}

COLD _Noreturn void as_fail(Assembler *as, const char *at, const char *format, ...) PRINTF_LIKE(3);
// Says "expected WHAT", and what is there instead.
COLD _Noreturn void as_fail_expecting(Assembler *as, const char *what);
COLD void as_warn(Assembler *as, const char *at, const char *format, ...) PRINTF_LIKE(3);
// For what is found after the text has been read.
COLD void as_report(Assembler *as, SrcLoc loc, const char *format, ...) PRINTF_LIKE(3);

char as_peek_after_comment(Assembler *as);

// Skips blanks and /* comments */, and returns the next byte.
static inline char as_peek(Assembler *as) {
    const char *at = as->at;
    while (char_is(*at, CHAR_BLANK))
        at++;
    as->at = at;
    return UNLIKELY(*at == '/') ? as_peek_after_comment(as) : *at;
}

static inline const char *as_here(Assembler *as) {
    as_peek(as);
    return as->at;
}

static inline bool as_take(Assembler *as, char c) {
    bool is_there = as_peek(as) == c;
    as->at += is_there;
    return is_there;
}

static inline bool as_at_end(Assembler *as) {
    return char_is(as_peek(as), CHAR_ENDS_STATEMENT);
}

void as_expect(Assembler *as, char c);
void as_expect_end(Assembler *as);
// Moves to the byte that ends the statement.
void as_skip_statement(Assembler *as);

// The letters, digits, dots, underscores, dollars and bytes outside ASCII that start at `at`.
static ALWAYS_INLINE Str name_at(const char *at) {
    for (size_t length = 0;; length += 16) {
        __m128i bytes = _mm_loadu_si128((const __m128i *)(at + length));
        // Each range is moved to the top of the signed bytes, where one comparison finds it.
        __m128i letters = _mm_add_epi8(_mm_or_si128(bytes, _mm_set1_epi8(0x20)), _mm_set1_epi8(INT8_MAX - 'z'));
        __m128i digits = _mm_add_epi8(bytes, _mm_set1_epi8(INT8_MAX - '9'));
        __m128i found = _mm_or_si128(_mm_cmpgt_epi8(letters, _mm_set1_epi8(INT8_MAX - 26)),
                                     _mm_cmpgt_epi8(digits, _mm_set1_epi8(INT8_MAX - 10)));
        found = _mm_or_si128(found, _mm_or_si128(bytes, _mm_cmpeq_epi8(bytes, _mm_set1_epi8('.'))));
        found = _mm_or_si128(found, _mm_cmpeq_epi8(bytes, _mm_set1_epi8('_')));
        found = _mm_or_si128(found, _mm_cmpeq_epi8(bytes, _mm_set1_epi8('$')));
        unsigned count = (unsigned)__builtin_ctz(~(unsigned)_mm_movemask_epi8(found));
        if (LIKELY(count < 16))
            return (Str){at, length + count};
    }
}

// Empty if no name is next.
static inline Str as_take_word(Assembler *as) {
    Str word = name_at(as_here(as));
    as->at += word.length;
    return word;
}

// In either case.
static inline bool word_is(Str word, const char *keyword) {
    return strlen(keyword) == word.length && strncasecmp(word.data, keyword, word.length) == 0;
}

// Takes the next word only if it is `keyword`.
static inline bool as_take_keyword(Assembler *as, const char *keyword) {
    Str word = name_at(as_here(as));
    bool is_there = word_is(word, keyword);
    as->at += is_there ? word.length : 0;
    return is_there;
}

// A word, or any text in quotes.
Str as_parse_name(Assembler *as);
// Appends the bytes that a string in quotes stands for.
void as_append_string(Assembler *as, Bytes *out);
// A NUL follows it.
Str as_parse_string(Assembler *as);
// After a single quote.
uint8_t as_parse_character(Assembler *as);

// The first 16 bytes of a name, for the tables of directives, mnemonics and registers.
static inline ShortName key_of(Str name) {
    return short_name_load(name.data, MIN(name.length, SHORT_NAME));
}

// A byte's top bit is set by the first sum from 'A' up, and by the second above 'Z'.
static inline uint64_t bytes_in_lower_case(uint64_t bytes) {
    const uint64_t each = 0x0101010101010101, ascii = bytes & 0x7f * each;
    uint64_t capitals = (ascii + (0x80 - 'A') * each) & ~(ascii + (0x7f - 'Z') * each) & ~bytes & 0x80 * each;
    return bytes | capitals >> 2;
}

static inline ShortName key_in_lower_case(Str name) {
    ShortName key = key_of(name);
    return (ShortName){bytes_in_lower_case(key.low), bytes_in_lower_case(key.high)};
}

MachineRegister as_take_register_slowly(Assembler *as);

// Its kind is KIND_NONE if no register is next.
static ALWAYS_INLINE MachineRegister as_take_register(Assembler *as) {
    if (as_peek(as) == '%') {
        Str name = name_at(as->at + 1);
        MachineRegister reg = x64_find_register(key_of(name).low);
        if (UNLIKELY(!reg.kind || reg.kind == KIND_X87))
            return as_take_register_slowly(as);
        as->at = name.data + name.length;
        return reg;
    }
    if (as->has_bare_registers && starts_name(*as->at)) {
        Str name = name_at(as->at);
        MachineRegister reg = x64_find_register(bytes_in_lower_case(key_of(name).low));
        if (reg.kind == KIND_X87 || reg.kind >= KIND_RIZ)
            return as_take_register_slowly(as);
        if (reg.kind) {
            as->at += name.length;
            return reg;
        }
    }
    return as->has_register_symbols ? as_take_register_slowly(as) : (MachineRegister){0};
}
