#include "c/pp/lexer.h"

#include "base/utf8.h"
#include "c/literal.h"
#include "c/pp/window_x64.h"

enum { LONGEST_PUNCTUATOR = 4, LONGEST_RAW_DELIMITER = 16 };

typedef struct {
    char text[LONGEST_PUNCTUATOR + 1];
    uint8_t kind;
} Punctuator;

#define AS_PUNCTUATOR(id, text) {text, TOKEN_##id},
static const Punctuator punctuators[] = {PUNCTUATORS(AS_PUNCTUATOR)};
static const Punctuator digraphs[] = {
    {"<:", TOKEN_LEFT_BRACKET}, {":>", TOKEN_RIGHT_BRACKET}, {"<%", TOKEN_LEFT_BRACE},
    {"%>", TOKEN_RIGHT_BRACE},  {"%:", TOKEN_HASH},          {"%:%:", TOKEN_HASH_HASH},
};

static bool has_digraphs(CDialect dialect) {
    return dialect.gnu || dialect.standard >= C94;
}

static bool has_raw_strings(CDialect dialect) {
    return dialect.gnu && dialect.standard >= C99;
}

void lexer_init(Lexer *lexer, Names *names, Arena *arena, CDialect dialect) {
    *lexer = (Lexer){.names = names, .diags = arena->pool->diags, .arena = arena, .dialect = dialect};
    lexer->has_line_comments = dialect.gnu || dialect.standard >= C99;
    lexer->has_wide_vectors = machine_has_wide_vectors();
    for (size_t i = 0; i < COUNT_OF(punctuators); i++)
        lex_intern(names, str_from(punctuators[i].text), punctuators[i].kind);
    for (size_t i = 0; has_digraphs(dialect) && i < COUNT_OF(digraphs); i++)
        lex_intern(names, str_from(digraphs[i].text), digraphs[i].kind);
    lexer->hash_sign = names_intern_entry(names, STR("#"));
}

// Line splices

// Like gcc, we allow blanks between the backslash and the line ending.
static const char *skip_splices(const char *at) {
    while (UNLIKELY(*at == '\\')) {
        const char *after = at + 1;
        while (is_blank(*after))
            after++;
        if (*after != '\n')
            break;
        at = after + 1;
    }
    return at;
}

// The backslash that splices this line ending, or NULL.
static inline const char *splice_before(const char *newline, const char *floor) {
    const char *at = newline;
    while (at > floor && is_blank(at[-1]))
        at--;
    return at > floor && at[-1] == '\\' ? at - 1 : NULL;
}

bool lex_follows_only_space(const Lexer *lexer, const char *at) {
    const LexInput *input = &lexer->input;
    while (at > input->line_start) {
        at--;
        if (*at == '\n') {
            at = splice_before(at, input->start);
            if (!at)
                return true;
        } else if (!is_blank(*at)) {
            return false;
        }
    }
    return true;
}

// A token being read. `at` never rests on a splice.
typedef struct {
    const char *at;
    const char *end; // of what was taken
    bool needs_cleaning;
} Scan;

static inline void take(Scan *scan) {
    scan->end = ++scan->at;
    if (UNLIKELY(*scan->at == '\\')) {
        scan->at = skip_splices(scan->at);
        scan->needs_cleaning |= scan->at != scan->end;
    }
}

static char peek_second(const Scan *scan) {
    return *skip_splices(scan->at + 1);
}

// Comments

static const char *line_comment_end(const LexInput *input, const char *at) {
    for (;; at++) {
        at = memchr(at, '\n', (size_t)(input->end - at));
        if (!at || !splice_before(at, input->start))
            return at ? at : input->end;
    }
}

// Slashes are far rarer in comments than stars are. NULL if it never ends.
static const char *block_comment_end(const LexInput *input, const char *body) {
    static const ByteSet slash = {{WITHOUT_NUL, MEMBER('/')}};
    for (const char *window = body; window < input->end; window += WINDOW) {
        for (uint64_t found = narrow_find(window, &slash); found; found &= found - 1) {
            const char *at = window + first_bit(found), *after_star = at;
            while (UNLIKELY(after_star[-1] == '\n') && splice_before(after_star - 1, body))
                after_star = splice_before(after_star - 1, body);
            if (after_star > body && after_star[-1] == '*')
                return at + 1;
        }
    }
    return NULL;
}

void lex_skip_block_comment(Lexer *lexer, const char *body) {
    LexInput *input = &lexer->input;
    const char *start = input->at, *end = block_comment_end(input, body);
    if (!end && !lexer->quiet)
        diag_error(lexer->diags, lex_loc(lexer, start), "unterminated comment");
    input->at = end ? end : input->end;
    if (*input->at != '\n' && lex_starts_line(lexer, start))
        input->line_start = input->at;
}

static COLD bool is_line_comment_in_c89(Lexer *lexer, const char *body, bool in_directive) {
    if (lexer->input.is_system || lexer->quiet)
        return true;
    if (in_directive || *skip_splices(body) == '*')
        return false;
    diag_help(diag_error(lexer->diags, lex_loc(lexer, lexer->input.at), "'//' comments are not allowed in ISO C90"),
              "use -std=gnu89 or -std=c99");
    lexer->has_line_comments = true; // once is enough
    return true;
}

// The input is at a slash.
static bool skip_comment(Lexer *lexer, bool in_directive) {
    LexInput *input = &lexer->input;
    const char *second = skip_splices(input->at + 1);
    if (*second == '/') {
        if (!lexer->has_line_comments && !is_line_comment_in_c89(lexer, second + 1, in_directive))
            return false;
        input->at = line_comment_end(input, second);
        return true;
    }
    if (*second != '*')
        return false;
    lex_skip_block_comment(lexer, second + 1);
    return true;
}

static bool skip_splice_between_tokens(Lexer *lexer) {
    const char *at = lexer->input.at;
    lexer->input.at = skip_splices(at);
    if (lexer->input.at != at && !lexer->quiet && (at[1] == ' ' || at[1] == '\t'))
        diag_warning(lexer->diags, WARN_UNNAMED, lex_loc(lexer, at), "backslash and newline separated by space");
    return lexer->input.at != at;
}

static COLD void skip_nul_bytes(Lexer *lexer) {
    LexInput *input = &lexer->input;
    if (!lexer->quiet)
        diag_warning(lexer->diags, WARN_UNNAMED, lex_loc(lexer, input->at), "null characters ignored");
    while (input->at < input->end && !*input->at)
        input->at++;
}

void lex_skip_space(Lexer *lexer, bool in_directive) {
    LexInput *input = &lexer->input;
    for (;;) {
        char c = *input->at;
        if (is_blank(c)) {
            const char *at = input->at + 1;
            while (*at == ' ' || *at == '\t')
                at++;
            input->at = at;
        } else if (c == '/') {
            if ((in_directive ? lexer->keeps_directive_comments : lexer->keeps_comments) ||
                !skip_comment(lexer, in_directive))
                return;
        } else if (c == '\\' && skip_splice_between_tokens(lexer)) {
            continue;
        } else if (UNLIKELY(!c) && input->at < input->end) {
            skip_nul_bytes(lexer);
        } else {
            return;
        }
        input->has_space = true;
    }
}

// Identifiers and numbers

// C17 D.1, less the ranges above the first plane, which follow one rule.
static bool is_identifier_code(uint32_t code) {
    static const uint16_t ranges[][2] = {
        {0x0024, 0x0024}, {0x00a8, 0x00a8}, {0x00aa, 0x00aa}, {0x00ad, 0x00ad}, {0x00af, 0x00af}, {0x00b2, 0x00b5},
        {0x00b7, 0x00ba}, {0x00bc, 0x00be}, {0x00c0, 0x00d6}, {0x00d8, 0x00f6}, {0x00f8, 0x167f}, {0x1681, 0x180d},
        {0x180f, 0x1fff}, {0x200b, 0x200d}, {0x202a, 0x202e}, {0x203f, 0x2040}, {0x2054, 0x2054}, {0x2060, 0x218f},
        {0x2460, 0x24ff}, {0x2776, 0x2793}, {0x2c00, 0x2dff}, {0x2e80, 0x2fff}, {0x3004, 0x3007}, {0x3021, 0x302f},
        {0x3031, 0xd7ff}, {0xf900, 0xfd3d}, {0xfd40, 0xfdcf}, {0xfdf0, 0xfe44}, {0xfe47, 0xfffd},
    };
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        if (code >= ranges[i][0] && code <= ranges[i][1])
            return true;
    return code >= 0x10000 && code < 0xf0000 && (code & 0xffff) <= 0xfffd;
}

// C17 D.2
static bool is_combining_code(uint32_t code) {
    return (code >= 0x300 && code <= 0x36f) || (code >= 0x1dc0 && code <= 0x1dff) ||
           (code >= 0x20d0 && code <= 0x20ff) || (code >= 0xfe20 && code <= 0xfe2f);
}

// Takes \uXXXX or \UXXXXXXXX, if that comes next.
static bool take_universal_name(Scan *scan, uint32_t *code) {
    Scan ahead = *scan;
    if (*ahead.at != '\\')
        return false;
    take(&ahead);
    if ((*ahead.at | 0x20) != 'u')
        return false;
    int digits = *ahead.at == 'u' ? 4 : 8;
    for (*code = 0, take(&ahead); digits; digits--, take(&ahead)) {
        if (digit_value(*ahead.at) >= 16)
            return false;
        *code = *code << 4 | digit_value(*ahead.at);
    }
    *scan = ahead;
    scan->needs_cleaning = true;
    return true;
}

static COLD bool take_extended_letter(Lexer *lexer, Scan *scan, bool is_first) {
    if (lexer->dialect.standard < C99)
        return false;
    const char *start = scan->at;
    uint32_t code;
    if (!take_universal_name(scan, &code)) {
        size_t length = utf8_decode(start, &code);
        if (!length || !is_identifier_code(code))
            return false;
        scan->at += length - 1;
        take(scan);
    }
    if (!lexer->quiet && (!is_identifier_code(code) || (is_first && is_combining_code(code))))
        diag_error(lexer->diags, lex_loc(lexer, start), "character U+%04X is not valid %s an identifier", code,
                   is_identifier_code(code) ? "at the start of" : "in");
    return true;
}

static inline bool is_word_byte(char c) {
    static const bool table[256] = {
        ['0' ... '9'] = true, ['A' ... 'Z'] = true, ['a' ... 'z'] = true, ['_'] = true, ['$'] = true};
    return table[(uint8_t)c];
}

static inline bool take_word_character(Lexer *lexer, Scan *scan, bool is_first) {
    char c = *scan->at;
    if (LIKELY(is_word_byte(c)) && (c != '$' || !lexer->dialect.is_assembly)) {
        take(scan);
        return true;
    }
    if (LIKELY(c != '\\' && !(c & 0x80)))
        return false;
    Scan copy = *scan; // lets the caller's stay in registers
    bool taken = take_extended_letter(lexer, &copy, is_first);
    *scan = copy;
    return taken;
}

static Scan scan_number(Lexer *lexer, Scan scan) {
    bool has_hex_floats = lexer->dialect.gnu || lexer->dialect.standard >= C99;
    for (;;) {
        char c = *scan.at, letter = (char)(c | 0x20);
        if (c == '.' || (c == '\'' && lexer->dialect.standard >= C23 && is_word_byte(peek_second(&scan))))
            take(&scan);
        else if (!take_word_character(lexer, &scan, false))
            return scan;
        if ((letter == 'e' || (letter == 'p' && has_hex_floats)) && (*scan.at == '+' || *scan.at == '-'))
            take(&scan);
    }
}

// Literals

// One that is not terminated takes the rest of its line, and is a stray.
static unsigned scan_quoted(const LexInput *input, Scan *result) {
    Scan scan = *result;
    char quote = *scan.at;
    unsigned kind = quote == '"' ? TOKEN_STRING : TOKEN_CHARACTER;
    for (take(&scan); *scan.at != quote; take(&scan)) {
        if (*scan.at == '\\')
            take(&scan);
        if (UNLIKELY(*scan.at == '\n' || scan.at >= input->end)) {
            scan.end -= scan.end[-1] == '\r';
            *result = scan;
            return TOKEN_STRAY;
        }
    }
    take(&scan);
    *result = scan;
    return kind;
}

// The end of the raw string whose quote is at `quote`, or NULL.
static const char *raw_string_end(const LexInput *input, const char *quote) {
    size_t length = strcspn(quote + 1, " ()\\\t\v\f\r\n");
    if (length > LONGEST_RAW_DELIMITER || quote[1 + length] != '(')
        return NULL;
    for (const char *at = quote + 1 + length; (at = memchr(at, ')', (size_t)(input->end - at))); at++)
        if (strncmp(at + 1, quote + 1, length) == 0 && at[1 + length] == '"')
            return at + length + 2;
    return NULL;
}

static bool is_encoding_prefix(CDialect dialect, Str word, char quote) {
    if (!word.length || str_equal(word, STR("L")))
        return true;
    if (dialect.standard < (dialect.gnu ? C99 : C11))
        return false;
    if (str_equal(word, STR("u8")))
        return quote == '"' || dialect.standard >= C23;
    return word.length == 1 && (word.data[0] | 0x20) == 'u';
}

// Removes splices and, from what is not a literal, universal character names, in favour of UTF-8.
static COLD Str clean_spelling(Lexer *lexer, const char *start, const char *end, bool is_word) {
    lexer->spelling.count = 0;
    for (Scan scan = {.at = start}; scan.at < end;) {
        char bytes[UTF8_LONGEST] = {*scan.at};
        size_t length = 1;
        uint32_t code;
        Scan ahead = scan;
        if (is_word && take_universal_name(&ahead, &code) && is_identifier_code(code)) {
            length = utf8_encode(code, bytes);
            scan = ahead;
        } else {
            take(&scan);
        }
        bytes_append(lexer->arena, &lexer->spelling, bytes, length);
    }
    return bytes_text(&lexer->spelling);
}

static inline Str spelling_of(Lexer *lexer, Scan scan, bool is_word) {
    const char *start = lexer->input.at;
    if (UNLIKELY(scan.needs_cleaning))
        return clean_spelling(lexer, start, scan.end, is_word);
    return (Str){start, (size_t)(scan.end - start)};
}

// The scan has taken a word, and a quote follows it.
static unsigned scan_after_prefix(Lexer *lexer, Scan *scan) {
    Str word = spelling_of(lexer, *scan, true);
    bool is_raw = *scan->at == '"' && word.data[word.length - 1] == 'R' && has_raw_strings(lexer->dialect);
    word.length -= is_raw;
    if (!is_encoding_prefix(lexer->dialect, word, *scan->at))
        return TOKEN_IDENTIFIER;
    const char *end = is_raw ? raw_string_end(&lexer->input, scan->at) : NULL;
    if (end) {
        *scan = (Scan){end, end, scan->needs_cleaning};
        return TOKEN_STRING;
    }
    if (is_raw && !lexer->quiet)
        diag_error(lexer->diags, lex_loc(lexer, lexer->input.at),
                   "raw string has a bad delimiter, or is not terminated");
    return is_raw ? TOKEN_IDENTIFIER : scan_quoted(&lexer->input, scan);
}

// Punctuators

// The longest that matches. They are all interned, so the table of names knows them.
static const NameEntry *scan_punctuator(Lexer *lexer, Scan *scan) {
    static const bool continues[256] = {
        ['='] = true, ['+'] = true, ['-'] = true, ['&'] = true, ['|'] = true, ['<'] = true,
        ['>'] = true, ['.'] = true, [':'] = true, ['#'] = true, ['%'] = true};
    Scan ahead = *scan;
    ShortName text = {0};
    NameEntry *longest = NULL;
    size_t length = 0;
    do {
        text.low |= (uint64_t)(uint8_t)*ahead.at << 8 * length++;
        take(&ahead);
        NameEntry *entry = names_find_short(lexer->names->buckets, text, length);
        if (entry && entry_is_punctuator(entry)) {
            longest = entry;
            scan->end = ahead.end;
        }
    } while (length < LONGEST_PUNCTUATOR && continues[(uint8_t)*ahead.at]);
    return longest;
}

static PpToken finish_token(Lexer *lexer, const NameEntry *entry, const char *end) {
    LexInput *input = &lexer->input;
    PpToken token = entry_token(entry, lex_loc(lexer, input->at));
    token.bits |= (uint64_t)input->has_space << PP_SPACE_SHIFT;
    input->at = end;
    input->has_space = false;
    return token;
}

static NOINLINE PpToken lex_word(Lexer *lexer, Scan scan) {
    while (take_word_character(lexer, &scan, false)) {
    }
    unsigned kind = TOKEN_IDENTIFIER;
    if (UNLIKELY(*scan.at == '"' || *scan.at == '\'')) {
        Scan literal = scan;
        kind = scan_after_prefix(lexer, &literal);
        scan = literal;
    }
    return finish_token(lexer, lex_intern(lexer->names, spelling_of(lexer, scan, kind == TOKEN_IDENTIFIER), kind),
                        scan.end);
}

static bool scan_kept_comment(Lexer *lexer, Scan *scan) {
    bool found = skip_comment(lexer, true);
    scan->end = lexer->input.at - (found && lexer->input.at[-1] == '\r');
    lexer->input.at = scan->at;
    return found;
}

static NOINLINE PpToken lex_any_token(Lexer *lexer) {
    Scan scan = {.at = lexer->input.at};
    char c = *scan.at;
    unsigned kind = TOKEN_STRAY;
    const NameEntry *punctuator;
    if (is_digit(c) || (c == '.' && is_digit(peek_second(&scan)))) {
        scan = scan_number(lexer, scan);
        kind = TOKEN_NUMBER;
    } else if (take_word_character(lexer, &scan, true)) {
        return lex_word(lexer, scan);
    } else if (c == '"' || c == '\'') {
        kind = scan_quoted(&lexer->input, &scan);
        if (kind == TOKEN_STRAY && !lexer->quiet && !lexer->dialect.is_assembly)
            diag_constraint(lexer->diags, WARN_UNNAMED, lex_loc(lexer, lexer->input.at),
                            "missing terminating %c character", c);
    } else if (c == '/' && lexer->keeps_comments && scan_kept_comment(lexer, &scan)) {
        kind = PP_COMMENT;
    } else if ((punctuator = scan_punctuator(lexer, &scan))) {
        return finish_token(lexer, punctuator, scan.end);
    } else {
        uint32_t code;
        size_t length = utf8_decode(scan.at, &code);
        scan.end = scan.at + MAX(length, 1);
    }
    return finish_token(lexer, lex_intern(lexer->names, spelling_of(lexer, scan, kind == TOKEN_NUMBER), kind),
                        scan.end);
}

// Half of a system header is directives, and each brings its name here.
static inline PpToken lex_likely_word(Lexer *lexer) {
    const char *at = lexer->input.at;
    size_t length = short_word_length(at);
    if (length && (uint8_t)at[length] <= ' ') {
        const NameEntry *entry = names_find_short(lexer->names->buckets, short_name_load(at, length), length);
        if (entry)
            return finish_token(lexer, entry, at + length);
    }
    return lex_any_token(lexer);
}

PpToken lex_token(Lexer *lexer) {
    const char *at = lexer->input.at;
    return is_lone_hash(at) ? finish_token(lexer, lexer->hash_sign, at + 1) : lex_any_token(lexer);
}

// The usual gaps in a directive need no call.
static inline void skip_space_in_line(Lexer *lexer) {
    LexInput *input = &lexer->input;
    const char *at = input->at + short_run_length(input->at, ' ');
    input->has_space |= at != input->at;
    input->at = at;
    if (*at != '\n' && *at < 'a')
        lex_skip_space(lexer, true);
}

PpToken lex_in_line(Lexer *lexer) {
    skip_space_in_line(lexer);
    const char *at = lexer->input.at;
    return *at == '\n' || at == lexer->input.end ? pp_token(TOKEN_END, 0, lex_loc(lexer, at)) : lex_likely_word(lexer);
}

PpToken lex_skipped_directive(Lexer *lexer) {
    skip_space_in_line(lexer);
    char first = *lexer->input.at;
    return first == 'i' || first == 'e' ? lex_likely_word(lexer) : (PpToken){0};
}

bool lex_line_ending(Lexer *lexer) {
    skip_space_in_line(lexer);
    if (*lexer->input.at != '\n')
        return false;
    lexer->input.at++;
    return true;
}

bool lex_header_name(Lexer *lexer, Str *name, SrcLoc *loc) {
    lex_skip_space(lexer, true);
    Scan scan = {.at = lexer->input.at};
    if (*scan.at != '<' && *scan.at != '"')
        return false;
    char closer = *scan.at == '<' ? '>' : '"';
    for (take(&scan); *scan.at != closer; take(&scan))
        if (*scan.at == '\n' || !*scan.at)
            return false;
    take(&scan);
    *name = spelling_of(lexer, scan, false);
    *loc = lex_loc(lexer, lexer->input.at);
    lexer->input.at = scan.end;
    return true;
}

bool lex_whole(Lexer *lexer, Str text, PpToken *token) {
    if (str_starts_with(text, STR("/*")))
        return false; // the search for its end would need padding
    LexInput outer = lexer->input;
    lexer->input = lex_input(text, NO_LOC);
    lexer->quiet = true;
    *token = lex_any_token(lexer);
    bool is_whole = lexer->input.at == lexer->input.end && token->kind != TOKEN_STRAY && token->kind != PP_COMMENT;
    lexer->quiet = false;
    lexer->input = outer;
    return is_whole;
}

bool lex_skip_piece(Lexer *lexer) {
    LexInput *input = &lexer->input;
    const char *start = input->at;
    Scan scan = {.at = start, .end = start + 1};
    if (*start == '/' && skip_comment(lexer, true))
        return false;
    bool is_directive = false;
    if (*start == '"' || *start == '\'') {
        bool is_raw = *start == '"' && start > input->start && start[-1] == 'R' && has_raw_strings(lexer->dialect);
        if (!is_raw || !(scan.end = raw_string_end(input, start)))
            scan_quoted(input, &scan);
    } else if (*start && lex_starts_line(lexer, start)) {
        is_directive = is_lone_hash(start) || (uint8_t)scan_punctuator(lexer, &scan)->tagged_id == TOKEN_HASH;
    }
    input->at = scan.end;
    return is_directive;
}
