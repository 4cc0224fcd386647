#include "as/scan.h"

#include <ctype.h>
#include <stdarg.h>

#include "as/symbols.h"

enum { ENDS = CHAR_ENDS_STATEMENT | CHAR_ENDS_EXPRESSION };

const uint8_t as_char_classes[256] = {
    [' '] = CHAR_BLANK,
    ['\t'] = CHAR_BLANK,
    ['\r'] = CHAR_BLANK,
    ['\f'] = CHAR_BLANK,
    ['\v'] = CHAR_BLANK,
    ['a' ... 'z'] = CHAR_NAME,
    ['A' ... 'Z'] = CHAR_NAME,
    ['0' ... '9'] = CHAR_NAME | CHAR_DIGIT,
    ['.'] = CHAR_NAME,
    ['_'] = CHAR_NAME,
    ['$'] = CHAR_NAME,
    [0x80 ... 0xff] = CHAR_NAME,
    ['\0'] = ENDS,
    ['\n'] = ENDS,
    [';'] = ENDS,
    ['#'] = ENDS,
    [','] = CHAR_ENDS_EXPRESSION,
    ['('] = CHAR_ENDS_EXPRESSION,
    [')'] = CHAR_ENDS_EXPRESSION,
    [']'] = CHAR_ENDS_EXPRESSION,
};

// ---- Errors

static size_t count_lines(const char *start, const char *end) {
    size_t count = 0;
    for (; start < end; start++)
        count += *start == '\n';
    return count;
}

// An expansion has the lines of its body, once or several times over. The column is kept if nothing before it changed.
static SrcLoc loc_in_body(const Source *source, const char *at, Str *expanded_line) {
    const char *line = at, *original = source->body.data, *body_end = original + source->body.length;
    while (line > source->origin && line[-1] != '\n')
        line--;
    for (size_t left = count_lines(source->origin, line) % (count_lines(original, body_end) + 1); left; original++)
        left -= *original == '\n';
    size_t column = (size_t)(at - line), length = strcspn(line, "\n");
    if (length > (size_t)(body_end - original) || memcmp(line, original, length) != 0) {
        size_t indent = strspn(line, " \t");
        *expanded_line = (Str){line + indent, length - indent};
    }
    if (column > (size_t)(body_end - original) || memcmp(line, original, column) != 0)
        column = strspn(original, " \t");
    return (SrcLoc){source->body_loc.offset + (uint32_t)(original + column - source->body.data)};
}

// The first piece that starts in the line, or else the one that reaches into it.
static SrcLoc loc_of_piece(const Assembler *as, const char *at) {
    SrcLoc loc = as_loc(as, at);
    if (!as->options.pieces || !as->source.is_flat || as->outer_sources.count)
        return loc;
    size_t line = count_lines(as->source.start, at);
    VEC_EACH(piece, as->options.pieces) {
        if (piece->text.offset != as->source.loc.offset || piece->line > line)
            continue;
        loc = piece->loc;
        if (piece->line == line)
            break;
    }
    return loc;
}

static void stop_if_too_many(Assembler *as) {
    if (as->diags->error_count >= MAX_ERRORS)
        diag_fatal(as->diags, NO_LOC, "stopping after %d errors", MAX_ERRORS);
}

static void complain(Assembler *as, bool is_error, const char *at, const char *format, va_list arguments) {
    char text[512];
    vsnprintf(text, sizeof text, format, arguments);
    const Source *source = &as->source;
    Str expanded = {0};
    SrcLoc loc = source->body_loc.offset ? loc_in_body(source, at, &expanded) : loc_of_piece(as, at);
    Diag *diag =
        is_error ? diag_error(as->diags, loc, "%s", text) : diag_warning(as->diags, WARN_UNNAMED, loc, "%s", text);
    if (source->body_loc.offset) {
        diag_note(diag, source->loc, "in this use of '%.*s'", STR_ARGS(source->macro_name));
    } else if (source->is_flat) {
        const char *start = MIN(as->statement, at);
        expanded = (Str){start, strcspn(start, "\n")};
    }
    if (expanded.length)
        diag_help(diag, "the assembler read: %.*s", (int)MIN(expanded.length, 200), expanded.data);
    stop_if_too_many(as);
}

void as_fail(Assembler *as, const char *at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    complain(as, true, at, format, arguments);
    va_end(arguments);
    longjmp(as->recovery, 1);
}

void as_warn(Assembler *as, const char *at, const char *format, ...) {
    if (as->warning_count++ >= MAX_WARNINGS)
        return;
    va_list arguments;
    va_start(arguments, format);
    complain(as, false, at, format, arguments);
    va_end(arguments);
}

void as_report(Assembler *as, SrcLoc loc, const char *format, ...) {
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    diag_error(as->diags, loc, "%s", text);
    stop_if_too_many(as);
}

void as_fail_expecting(Assembler *as, const char *what) {
    if (as_at_end(as))
        as_fail(as, as->at, "expected %s before the end of the statement", what);
    Str word = name_at(as->at);
    if (!word.length && !isprint((uint8_t)*as->at))
        as_fail(as, as->at, "expected %s, not the byte 0x%02x", what, (uint8_t)*as->at);
    as_fail(as, as->at, "expected %s, not '%.*s'", what, (int)MIN(MAX(word.length, 1), 80), as->at);
}

// ---- Blanks and ends

char as_peek_after_comment(Assembler *as) {
    while (as->at[0] == '/' && as->at[1] == '*') {
        const char *end =
            as->at + 2 < as->source.end ? memmem(as->at + 2, (size_t)(as->source.end - as->at - 2), "*/", 2) : NULL;
        if (!end)
            as_warn(as, as->at, "this comment never ends");
        for (as->at = end ? end + 2 : as->at + strlen(as->at); char_is(*as->at, CHAR_BLANK);)
            as->at++;
    }
    return *as->at;
}

void as_expect(Assembler *as, char c) {
    if (!as_take(as, c))
        as_fail_expecting(as, (char[]){'\'', c, '\'', '\0'});
}

void as_expect_end(Assembler *as) {
    if (!as_at_end(as))
        as_fail_expecting(as, "the end of the statement");
}

void as_skip_statement(Assembler *as) {
    while (!as_at_end(as)) {
        const char *at = as->at;
        char first = *at++;
        if (first == '"') {
            while (*at && *at != '"' && *at != '\n')
                at += 1 + (at[0] == '\\' && at[1]);
            at += *at == '"';
        } else if (first == '\'') {
            at += *at == '\\';
            at += *at && *at != '\n';
            at += *at == '\'';
        } else {
            at += name_at(at).length;
        }
        as->at = at;
    }
}

// ---- Words

Str as_parse_name(Assembler *as) {
    const char *start = as_here(as);
    if (*start != '"' && !starts_name(*start))
        as_fail_expecting(as, "a name");
    if (*start != '"')
        return as_take_word(as);
    Str name = as_parse_string(as);
    if (!name.length || strlen(name.data) != name.length)
        as_fail(as, start, "a name cannot be empty, or hold a NUL");
    return name;
}

static MachineRegister register_named(Str name) {
    return starts_name(*name.data) && name.length <= LONGEST_REGISTER_NAME
               ? x64_find_register(key_in_lower_case(name).low)
               : (MachineRegister){0};
}

MachineRegister as_take_register_slowly(Assembler *as) {
    const char *start = as->at;
    bool has_prefix = as_take(as, '%');
    Str name = as_take_word(as);
    MachineRegister reg = has_prefix || as->has_bare_registers ? register_named(name) : (MachineRegister){0};
    // Without a prefix, these two would take common names from programs.
    if (!has_prefix && reg.kind >= KIND_RIZ && !as->has_zero_indices)
        reg.kind = KIND_NONE;
    const Symbol *symbol = !reg.kind && name.length && as->has_register_symbols ? as_find_symbol(as, name) : NULL;
    if (symbol && symbol->kind == IS_REGISTER)
        return symbol->reg;
    if (!reg.kind && has_prefix)
        as_fail(as, start, "there is no register called '%%%.*s'", STR_ARGS(name));
    if (!reg.kind)
        as->at = start;
    if (reg.kind == KIND_X87 && as_take(as, '(')) {
        if (as_peek(as) < '0' || *as->at > '7')
            as_fail_expecting(as, "a number from 0 to 7");
        reg.number = (uint8_t)(*as->at++ - '0');
        as_expect(as, ')');
    }
    return reg;
}

// ---- Strings

// After the backslash.
static uint8_t parse_escape(Assembler *as) {
    static const char letters[] = "bfnrtv", bytes[] = "\b\f\n\r\t\v";
    const char *at = as->at, *letter = *at ? strchr(letters, *at) : NULL;
    unsigned byte = 0;
    if (char_is(*at, CHAR_DIGIT)) {
        for (int count = 0; count < 3 && char_is(*at, CHAR_DIGIT); count++)
            byte = byte * 8 + (unsigned)(*at++ - '0');
    } else if ((*at | 0x20) == 'x') {
        for (at++; isxdigit((uint8_t)*at); at++)
            byte = byte * 16 + (unsigned)(*at <= '9' ? *at - '0' : (*at | 0x20) - 'a' + 10);
    } else if (*at && *at != '\n') {
        byte = (uint8_t)(letter ? bytes[letter - letters] : *at);
        at++;
    }
    as->at = at;
    return (uint8_t)byte;
}

uint8_t as_parse_character(Assembler *as) {
    if (!*as->at || *as->at == '\n')
        as_fail(as, as->at - 1, "expected a character after the quote");
    uint8_t byte = (uint8_t)*as->at++;
    if (byte == '\\')
        byte = parse_escape(as);
    as->at += *as->at == '\'';
    return byte;
}

void as_append_string(Assembler *as, Bytes *out) {
    if (!as_take(as, '"'))
        as_fail_expecting(as, "a string in quotes");
    for (const char *quote = as->at - 1, *at = as->at;;) {
        VEC_RESERVE(&as->arena, out, sizeof(__m128i));
        __m128i bytes = _mm_loadu_si128((const __m128i *)at);
        __m128i stops =
            _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('"')), _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\\')));
        stops = _mm_or_si128(stops, _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8('\n')),
                                                 _mm_cmpeq_epi8(bytes, _mm_setzero_si128())));
        unsigned plain = (unsigned)__builtin_ctz((unsigned)_mm_movemask_epi8(stops) | 1u << sizeof bytes);
        _mm_storeu_si128((__m128i *)(out->items + out->count), bytes);
        out->count += plain;
        at += plain;
        if (plain == sizeof bytes)
            continue;
        as->at = at;
        if (*at != '"' && *at != '\\')
            as_fail(as, quote, "this string has no closing quote on its line");
        as->at++;
        if (*at == '"')
            return;
        out->items[out->count++] = (char)parse_escape(as);
        at = as->at;
    }
}

Str as_parse_string(Assembler *as) {
    Bytes bytes = {0};
    as_append_string(as, &bytes);
    bytes.items[bytes.count] = '\0'; // where the closing quote was copied
    return bytes_text(&bytes);
}
