#include "c/literal.h"

#include <errno.h>
#include <locale.h>
#include <stdlib.h>

#include "base/utf8.h"

// Text being read, and where to complain of it.
typedef struct {
    Diags *diags;
    SrcLoc loc;
    const char *at, *end;
} Reader;

static Reader reader_new(Diags *diags, SrcLoc loc, Str spelling) {
    return (Reader){diags, loc, spelling.data, spelling.data + spelling.length};
}

static char peek(const Reader *reader) {
    return reader->at < reader->end ? *reader->at : '\0';
}

static bool accept_either(Reader *reader, char one, char other) {
    bool found = peek(reader) == one || peek(reader) == other;
    reader->at += found;
    return found;
}

static Str rest(const Reader *reader) {
    return (Str){reader->at, (size_t)(reader->end - reader->at)};
}

// Numbers

static bool is_separator(const Reader *reader, const char *first, unsigned base) {
    return *reader->at == '\'' && reader->at > first && reader->at + 1 < reader->end &&
           digit_value(reader->at[1]) < base;
}

static Str read_digits(Reader *reader, unsigned base) {
    const char *first = reader->at;
    while (reader->at < reader->end && (digit_value(*reader->at) < base || is_separator(reader, first, base)))
        reader->at++;
    return (Str){first, (size_t)(reader->at - first)};
}

static bool read_integer_suffix(Reader *reader, NumberLiteral *number) {
    while (reader->at < reader->end) {
        char letter = *reader->at;
        if (!number->has_unsigned_suffix && accept_either(reader, 'u', 'U'))
            number->has_unsigned_suffix = true;
        else if (!number->long_count && !number->is_bit_precise && accept_either(reader, 'w', 'W'))
            number->is_bit_precise = true;
        else if (!number->long_count && !number->is_bit_precise && accept_either(reader, 'l', 'L'))
            number->long_count = 1 + accept_either(reader, letter, letter);
        else if (!number->is_imaginary && (accept_either(reader, 'i', 'I') || accept_either(reader, 'j', 'J')))
            number->is_imaginary = true;
        else
            return false;
        if ((letter == 'w' && !accept_either(reader, 'b', 'b')) || (letter == 'W' && !accept_either(reader, 'B', 'B')))
            return false;
    }
    return true;
}

static NumberLiteral finish_integer(Reader *reader, Str digits, unsigned base) {
    NumberLiteral number = {.is_decimal = base == 10, .base = (uint8_t)base, .digits = digits};
    bool overflow = false;
    for (size_t i = 0; i < digits.length; i++) {
        if (digits.data[i] == '\'')
            continue;
        unsigned digit = digit_value(digits.data[i]);
        if (digit >= base) {
            diag_error(reader->diags, reader->loc, "invalid digit '%c' in %s constant", digits.data[i],
                       base == 8 ? "octal" : "binary");
            return (NumberLiteral){0};
        }
        overflow |= __builtin_mul_overflow(number.integer, base, &number.integer);
        overflow |= __builtin_add_overflow(number.integer, digit, &number.integer);
    }
    Str suffix = rest(reader);
    if (!read_integer_suffix(reader, &number)) {
        diag_error(reader->diags, reader->loc, "invalid suffix '%.*s' on integer constant", STR_ARGS(suffix));
        return (NumberLiteral){.integer = (uint64_t)number.integer};
    }
    if (number.is_bit_precise) {
        number.is_huge = overflow;
        return number;
    }
    overflow |= number.integer > UINT64_MAX;
    number.integer = (uint64_t)number.integer;
    if (overflow)
        diag_constraint(reader->diags, WARN_UNNAMED, reader->loc, "integer constant is too large for its type");
    return number;
}

static bool is_imaginary_letter(char letter) {
    return (letter | 0x20) == 'i' || (letter | 0x20) == 'j';
}

static void read_float_suffix(Reader *reader, NumberLiteral *number) {
    static const struct {
        char text[8]; // only the first letter may be a capital
        FloatSuffix suffix;
    } suffixes[] = {
        {"f", FLOAT_SUFFIX_F},       {"l", FLOAT_SUFFIX_L},       {"d", FLOAT_SUFFIX_NONE},
        {"w", FLOAT_SUFFIX_L},       {"q", FLOAT_SUFFIX_F128},    {"f32", FLOAT_SUFFIX_F32},
        {"f64", FLOAT_SUFFIX_F64},   {"f128", FLOAT_SUFFIX_F128}, {"f32x", FLOAT_SUFFIX_F32X},
        {"f64x", FLOAT_SUFFIX_F64X},
    };
    Str whole = rest(reader), text = whole;
    if (text.length && (is_imaginary_letter(text.data[0]) || is_imaginary_letter(text.data[text.length - 1]))) {
        number->is_imaginary = true;
        text = (Str){text.data + is_imaginary_letter(text.data[0]), text.length - 1};
    }
    if (!text.length)
        return;
    char first = (char)(text.data[0] | 0x20);
    Str tail = {text.data + 1, text.length - 1};
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        if (first == suffixes[i].text[0] && str_equal(tail, str_from(suffixes[i].text + 1))) {
            number->float_suffix = suffixes[i].suffix;
            return;
        }
    }
    if (first == 'd' && tail.length == 1 && strchr("fdlFDL", tail.data[0]))
        diag_error(reader->diags, reader->loc, "decimal floating constants are not supported");
    else if (first == 'f' && str_equal(tail, STR("16")))
        diag_error(reader->diags, reader->loc, "_Float16 constants are not supported");
    else
        diag_error(reader->diags, reader->loc, "invalid suffix '%.*s' on floating constant", STR_ARGS(whole));
}

// Rounds once, to the suffix's own format. The locale is named, since a program that embeds Lathe may have set one.
static __float128 convert_float(const char *text, FloatSuffix suffix) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    __float128 value;
    switch (suffix) {
    case FLOAT_SUFFIX_F:
    case FLOAT_SUFFIX_F32: value = strtof_l(text, NULL, plain); break;
    case FLOAT_SUFFIX_L:
    case FLOAT_SUFFIX_F64X: value = strtold_l(text, NULL, plain); break;
    case FLOAT_SUFFIX_F128: value = strtof128_l(text, NULL, plain); break;
    default: value = strtod_l(text, NULL, plain); break;
    }
    freelocale(plain);
    return value;
}

static __float128 float_value(Reader *reader, Str digits, FloatSuffix suffix) {
    char *text = malloc(digits.length + 1), *end = text;
    if (!text)
        diag_out_of_memory(reader->diags);
    for (size_t i = 0; i < digits.length; i++)
        if (digits.data[i] != '\'')
            *end++ = digits.data[i];
    *end = '\0';
    errno = 0;
    __float128 value = convert_float(text, suffix);
    bool out_of_range = errno == ERANGE;
    free(text);
    if (out_of_range && value > 1)
        diag_warning(reader->diags, WARN_OVERFLOW, reader->loc, "floating constant exceeds the range of its type");
    else if (out_of_range && value == 0)
        diag_warning(reader->diags, WARN_OVERFLOW, reader->loc, "floating constant truncated to zero");
    return value;
}

// The reader is past the whole part, of which there were `digit_count` digits.
static NumberLiteral finish_float(Reader *reader, const char *start, size_t digit_count, unsigned base) {
    NumberLiteral number = {.is_float = true};
    if (accept_either(reader, '.', '.'))
        digit_count += read_digits(reader, base).length;
    const char *problem = digit_count ? NULL : "no digits in hexadecimal floating constant";
    if (base == 16 ? accept_either(reader, 'p', 'P') : accept_either(reader, 'e', 'E')) {
        accept_either(reader, '+', '-');
        if (!read_digits(reader, 10).length)
            problem = "exponent has no digits";
    } else if (peek(reader) == '.') {
        problem = "too many decimal points in number";
    } else if (base == 16) {
        problem = "hexadecimal floating constants require an exponent";
    }
    if (problem) {
        diag_error(reader->diags, reader->loc, "%s", problem);
        return number;
    }
    read_float_suffix(reader, &number);
    number.real = float_value(reader, (Str){start, (size_t)(reader->at - start)}, number.float_suffix);
    return number;
}

static NOINLINE NumberLiteral read_any_number(Diags *diags, SrcLoc loc, Str spelling) {
    Reader reader = reader_new(diags, loc, spelling);
    unsigned base = spelling.data[0] == '0' ? 8 : 10;
    if (base == 8 && spelling.length > 2) {
        char marker = (char)(spelling.data[1] | 0x20), first = spelling.data[2];
        if (marker == 'x' && (digit_value(first) < 16 || first == '.'))
            base = 16;
        else if (marker == 'b' && digit_value(first) < 2)
            base = 2;
        reader.at += base == 8 ? 0 : 2;
    }
    Str digits = read_digits(&reader, MAX(base, 10));
    char next = peek(&reader);
    if (base != 2 && (next == '.' || (next | 0x20) == (base == 16 ? 'p' : 'e')))
        return finish_float(&reader, spelling.data, digits.length, MAX(base, 10));
    return finish_integer(&reader, digits, base);
}

// Most numbers are a few decimal digits and nothing else.
NumberLiteral literal_number(Diags *diags, SrcLoc loc, Str spelling) {
    enum { DIGITS_THAT_FIT = 19 };
    bool is_decimal = spelling.data[0] != '0';
    if (spelling.length > (is_decimal ? DIGITS_THAT_FIT : 1))
        return read_any_number(diags, loc, spelling);
    uint64_t value = 0;
    for (size_t i = 0; i < spelling.length; i++) {
        unsigned digit = (uint8_t)spelling.data[i] - '0';
        if (digit > 9)
            return read_any_number(diags, loc, spelling);
        value = 10 * value + digit;
    }
    return (NumberLiteral){.integer = value, .is_decimal = is_decimal};
}

// Characters and strings

Encoding literal_encoding(const CDialect *dialect, Str spelling) {
    switch (spelling.data[0]) {
    case 'L': return dialect->short_wchar ? ENCODING_UTF16 : ENCODING_WIDE;
    case 'U': return ENCODING_UTF32;
    case 'u': return spelling.data[1] == '8' ? ENCODING_UTF8 : ENCODING_UTF16;
    default: return ENCODING_PLAIN;
    }
}

// The code units of one source character or escape sequence.
typedef struct {
    uint32_t values[UTF8_LONGEST];
    size_t count;
} Units;

static Units one_unit(uint32_t value) {
    return (Units){{value}, 1};
}

static Units encode(uint32_t code, unsigned unit_size) {
    if (unit_size == 2 && code > 0xffff)
        return (Units){{0xd800 + ((code - 0x10000) >> 10), 0xdc00 + (code & 0x3ff)}, 2};
    if (unit_size > 1)
        return one_unit(code);
    char bytes[UTF8_LONGEST];
    Units units = {.count = utf8_encode(code, bytes)};
    for (size_t i = 0; i < units.count; i++)
        units.values[i] = (uint8_t)bytes[i];
    return units;
}

static Units read_numeric_escape(Reader *reader, unsigned base, size_t most_digits, unsigned unit_size) {
    uint64_t value = 0, largest = UINT32_MAX >> (32 - 8 * unit_size);
    bool overflow = false;
    size_t count = 0;
    for (; count < most_digits && digit_value(peek(reader)) < base; count++) {
        value = value * base + digit_value(*reader->at++);
        overflow |= value > largest;
        value &= largest;
    }
    if (!count)
        diag_error(reader->diags, reader->loc, "\\x used with no following hex digits");
    if (overflow)
        diag_constraint(reader->diags, WARN_UNNAMED, reader->loc, "%s escape sequence out of range",
                        base == 8 ? "octal" : "hex");
    return one_unit((uint32_t)value);
}

static Units read_universal_character(Reader *reader, int digit_count, unsigned unit_size) {
    const char *start = reader->at - 2;
    uint32_t code = 0;
    for (; digit_count && digit_value(peek(reader)) < 16; digit_count--)
        code = code << 4 | digit_value(*reader->at++);
    int length = (int)(reader->at - start);
    if (digit_count)
        diag_error(reader->diags, reader->loc, "incomplete universal character name %.*s", length, start);
    else if (!is_scalar_value(code) || (code < 0xa0 && code != '$' && code != '@' && code != '`'))
        diag_error(reader->diags, reader->loc, "%.*s is not a valid universal character", length, start);
    else
        return encode(code, unit_size);
    return one_unit('?');
}

static Units read_source_character(Reader *reader, unsigned unit_size) {
    uint32_t code;
    size_t length = unit_size == 1 ? 0 : utf8_decode(reader->at, &code);
    if (length) {
        reader->at += length;
        return encode(code, unit_size);
    }
    if (unit_size > 1)
        diag_help(
            diag_error(reader->diags, reader->loc, "byte 0x%02x in a wide literal is not UTF-8", (uint8_t)*reader->at),
            "save the file as UTF-8");
    return one_unit((uint8_t)*reader->at++);
}

static Units read_character(Reader *reader, unsigned unit_size) {
    if (!accept_either(reader, '\\', '\\'))
        return read_source_character(reader, unit_size);
    if (digit_value(peek(reader)) < 8)
        return read_numeric_escape(reader, 8, 3, unit_size);
    char letter = *reader->at++;
    switch (letter) {
    case 'a': return one_unit('\a');
    case 'b': return one_unit('\b');
    case 'e':
    case 'E': return one_unit(0x1b);
    case 'f': return one_unit('\f');
    case 'n': return one_unit('\n');
    case 'r': return one_unit('\r');
    case 't': return one_unit('\t');
    case 'v': return one_unit('\v');
    case 'x': return read_numeric_escape(reader, 16, SIZE_MAX, unit_size);
    case 'u': return read_universal_character(reader, 4, unit_size);
    case 'U': return read_universal_character(reader, 8, unit_size);
    default:
        if (!strchr("\\'\"?([{%", letter))
            diag_constraint(reader->diags, WARN_UNNAMED, reader->loc, "unknown escape sequence: '\\%c'", letter);
        return one_unit((uint8_t)letter);
    }
}

// Leaves the reader with what is between the quotes. True for a raw string.
static bool strip_quotes(Reader *reader) {
    bool raw = false;
    for (; *reader->at != '"' && *reader->at != '\''; reader->at++)
        raw = *reader->at == 'R';
    reader->at++;
    reader->end--;
    for (bool in_delimiter = raw; in_delimiter; reader->end--)
        in_delimiter = *reader->at++ != '(';
    return raw;
}

int64_t literal_character(Diags *diags, SrcLoc loc, Str spelling, const CDialect *dialect) {
    Reader reader = reader_new(diags, loc, spelling);
    Encoding encoding = literal_encoding(dialect, spelling);
    unsigned unit_size = encoding_unit_size(encoding);
    strip_quotes(&reader);
    uint32_t value = 0;
    size_t count = 0;
    while (reader.at < reader.end) {
        Units units = read_character(&reader, unit_size);
        for (size_t i = 0; i < units.count; i++, count++)
            value = unit_size == 1 ? value << 8 | units.values[i] : units.values[i];
    }
    if (!count)
        diag_error(diags, loc, "empty character constant");
    else if (count > 1 && encoding == ENCODING_UTF8)
        diag_error(diags, loc, "character constant too long for its type");
    else if (count > (encoding == ENCODING_PLAIN ? sizeof(int32_t) : 1))
        diag_warning(diags, WARN_UNNAMED, loc, "character constant too long for its type");
    else if (count > 1)
        diag_warning(diags, WARN_MULTICHAR, loc, "multi-character character constant");

    if (encoding == ENCODING_PLAIN && count == 1 && !dialect->unsigned_char)
        return (int8_t)value;
    return encoding == ENCODING_PLAIN || encoding == ENCODING_WIDE ? (int64_t)(int32_t)value : (int64_t)value;
}

void literal_append_string(Diags *diags, SrcLoc loc, Str spelling, Encoding encoding, Arena *arena, Bytes *units) {
    Reader reader = reader_new(diags, loc, spelling);
    unsigned unit_size = encoding_unit_size(encoding);
    bool raw = strip_quotes(&reader);
    // No source byte gives more than one unit.
    VEC_RESERVE(arena, units, rest(&reader).length * unit_size);
    while (reader.at < reader.end) {
        if (unit_size == 1 && (raw || *reader.at != '\\')) {
            const char *escape = raw ? NULL : memchr(reader.at, '\\', rest(&reader).length);
            const char *stop = escape ? escape : reader.end;
            bytes_append(arena, units, reader.at, (size_t)(stop - reader.at));
            reader.at = stop;
            continue;
        }
        Units next = raw ? read_source_character(&reader, unit_size) : read_character(&reader, unit_size);
        for (size_t i = 0; i < next.count; i++)
            for (unsigned byte = 0; byte < unit_size; byte++)
                units->items[units->count++] = (char)(next.values[i] >> 8 * byte);
    }
}
