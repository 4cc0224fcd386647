// Most of a file is words, blanks and simple punctuators. Bit masks find where those start and end, so that the loop
// over tokens has no branch on their kind: each is looked up among the names, whose tag gives the kind. A run of
// signs is taken for one punctuator; the few that are not, such as `=-`, miss, and go to lexer.c like any stop.
#include "c/pp/lexer.h"
#include "c/pp/window_x64.h"

enum { BATCH_TOKENS = 1024 };

#define PIECES MEMBER('"'), MEMBER('\''), MEMBER('/'), MEMBER('#'), MEMBER('%')
static const ByteSet skipping_stops = {{PIECES}};
static const ByteSet text_stops = {{PIECES, MEMBER('$'), MEMBER('\\')}};
static const ByteSet line_stops = {{PIECES, MEMBER('$'), MEMBER('\\'), MEMBER('\n')}};

// A spelling that is long, or new. NULL if it is not a word.
static NOINLINE NameEntry *intern_word(Names *names, const char *text, size_t length, bool is_word) {
    if (!is_word)
        return NULL;
    NameEntry *entry = length <= SHORT_NAME ? names_add_short(names, short_name_load(text, length), length)
                                            : names_intern_entry(names, (Str){text, length});
    entry->tagged_id |= is_digit(*text) ? TOKEN_NUMBER : TOKEN_IDENTIFIER;
    return entry;
}

// Where a number may hold a dot or a sign: `1.5`, `.5`, `1e+5`.
static inline uint64_t number_hazards(Window window) {
    uint64_t first_digits = window.digit & ~(window.word << 1);
    uint64_t after_numbers = (window.word + first_digits) & ~window.word;
    return (after_numbers & (window.dot | (window.sign & ~(window.digit << 1)))) | (window.dot & window.digit >> 1);
}

// Appends the plain tokens at the start of the window, and moves the input past them.
// True if what comes next needs lexer.c, rather than another window.
static ALWAYS_INLINE bool lex_window(Lexer *lexer, TokenList *tokens, Window window) {
    LexInput *input = &lexer->input;
    const char *text = input->at;
    uint64_t stops = window.stop | number_hazards(window);
    uint64_t last = stops | (uint64_t)1 << (WINDOW - 1), before_last = (last - 1) & ~last;
    // A token that touches a stop may go on beyond it, so it is left for the next step.
    uint64_t joins = (window.word & window.word << 1) | (window.sign & window.sign << 1) |
                     (last & ~window.blank & (window.word | window.sign) << 1);
    uint64_t starts = ~window.blank & ~joins, ends = ~window.blank & ~(joins >> 1) & before_last;
    uint64_t spaced = window.blank << 1 | input->has_space;

    PpToken *out = tokens->items + tokens->count;
    uint64_t base = lex_loc(lexer, text).offset;
    NameBuckets buckets = lexer->names->buckets;
    for (; ends; starts &= starts - 1, ends &= ends - 1) {
        size_t start = first_bit(starts), length = first_bit(ends) + 1 - start;
        NameEntry *entry = NULL;
        if (LIKELY(length <= SHORT_NAME))
            entry = names_find_short(buckets, short_name_load(text + start, length), length);
        if (UNLIKELY(!entry)) {
            entry = intern_word(lexer->names, text + start, length, window.word >> start & 1);
            if (!entry)
                break;
            buckets = lexer->names->buckets;
        }
        out++->bits =
            (uint64_t)entry->tagged_id << PP_KIND_SHIFT | (spaced >> start & 1) << PP_SPACE_SHIFT | (base + start);
    }
    tokens->count = (uint32_t)(out - tokens->items);

    unsigned next = first_bit(starts | last);
    input->at = text + next;
    input->has_space = spaced >> next & 1;
    return stops || ends || !next;
}

typedef Window Classifier(const char *at, const ByteSet *stops);
typedef enum { READ_TEXT, READ_TEXT_LINE, READ_DIRECTIVE } Reading;

// Takes what stopped a window. False if the batch ends there, for the reason in `stop`.
static inline bool lex_at_stop(Lexer *lexer, TokenList *tokens, Reading reading, LexStop *stop) {
    LexInput *input = &lexer->input;
    const char *start = input->at;
    if (*start == '/' || *start == '\\' || !*start) {
        lex_skip_space(lexer, reading == READ_DIRECTIVE);
        if (input->at != start && *input->at != '\n')
            return true;
    }
    if (*input->at == '\n') {
        input->at++;
        input->has_space = true;
        return reading == READ_TEXT || (reading == READ_TEXT_LINE && !tokens->count);
    }
    if (input->at == input->end) {
        *stop = LEX_END;
        return false;
    }
    PpToken token = lex_token(lexer);
    if (token.kind == TOKEN_HASH && reading != READ_DIRECTIVE && lex_starts_line(lexer, start) &&
        (!lexer->wants_margin || start == input->start || start[-1] == '\n')) {
        *stop = LEX_DIRECTIVE;
        return false;
    }
    tokens->items[tokens->count++] = token;
    return true;
}

static ALWAYS_INLINE LexStop lex_with(Classifier *classify, Lexer *lexer, TokenList *tokens, Reading reading) {
    const ByteSet *stops = reading == READ_TEXT ? &text_stops : &line_stops;
    LexStop stop = LEX_MORE;
    tokens->count = 0;
    do {
        VEC_RESERVE(lexer->arena, tokens, WINDOW + 1);
        if (lex_window(lexer, tokens, classify(lexer->input.at, stops)) && !lex_at_stop(lexer, tokens, reading, &stop))
            break;
    } while (reading != READ_TEXT || tokens->count < BATCH_TOKENS);
    return stop;
}

static LexStop lex_narrow(Lexer *lexer, TokenList *tokens, Reading reading) {
    return lex_with(narrow_classify, lexer, tokens, reading);
}

WIDE_VECTORS static LexStop lex_wide(Lexer *lexer, TokenList *tokens, Reading reading) {
    return lex_with(wide_classify, lexer, tokens, reading);
}

static LexStop lex(Lexer *lexer, TokenList *tokens, Reading reading) {
    return lexer->has_wide_vectors ? lex_wide(lexer, tokens, reading) : lex_narrow(lexer, tokens, reading);
}

// Most directives follow another, or a comment, and then no window need be read.
static bool accept_directive(Lexer *lexer) {
    LexInput *input = &lexer->input;
    for (;;) {
        const char *at = input->at + short_run_length(input->at, '\n');
        input->has_space |= at != input->at;
        input->at = at;
        if (at[0] != '/' || at[1] != '*' || lexer->keeps_comments)
            break;
        lex_skip_block_comment(lexer, at + 2);
        input->has_space = true;
    }
    const char *at = input->at;
    bool is_directive = is_lone_hash(at) && at > input->start && at[-1] == '\n' && lex_starts_line(lexer, at);
    input->at += is_directive;
    return is_directive;
}

LexStop lex_batch(Lexer *lexer, TokenList *tokens, bool by_line) {
    tokens->count = 0;
    if (accept_directive(lexer))
        return LEX_DIRECTIVE;
    return lex(lexer, tokens, by_line ? READ_TEXT_LINE : READ_TEXT);
}

void lex_line(Lexer *lexer, TokenList *tokens) {
    LexStop stop = lex(lexer, tokens, READ_DIRECTIVE);
    tokens->items[tokens->count] = pp_token(TOKEN_END, 0, lex_loc(lexer, lexer->input.at - (stop != LEX_END)));
}

// Passes the rest of a directive, of which `stops` covers the first window. False if it has more than plain tokens,
// block comments and simple splices.
static ALWAYS_INLINE bool skip_plain_line(Classifier *classify, Lexer *lexer, uint64_t stops) {
    LexInput *input = &lexer->input;
    for (;; stops = classify(input->at, &line_stops).stop) {
        const char *at = input->at += stops ? first_bit(stops) : WINDOW;
        if (!stops)
            continue;
        if (*at == '\n' || at == input->end) {
            input->at += at != input->end;
            return true;
        }
        if (at[0] == '/' && at[1] == '*')
            lex_skip_block_comment(lexer, at + 2);
        else if ((at[0] == '\\' && at[1] == '\n') || (at[0] == '/' && at[1] == ' '))
            input->at += 2;
        else
            return false;
    }
}

static ALWAYS_INLINE PpToken skip_definition_with(Classifier *classify, Lexer *lexer) {
    const char *start = lexer->input.at, *at = start + short_run_length(start, ' ');
    at += *at == '\t';
    Window window = classify(at, &line_stops);
    size_t length = first_bit(~window.word | (uint64_t)1 << (WINDOW - 1));
    lexer->input.at = at;
    if (length && !is_digit(*at) && (is_blank(at[length]) || at[length] == '(' || at[length] == '\n') &&
        skip_plain_line(classify, lexer, window.stop))
        return entry_token(lex_intern(lexer->names, (Str){at, length}, TOKEN_IDENTIFIER), lex_loc(lexer, at));
    lexer->input.at = start;
    return (PpToken){0};
}

WIDE_VECTORS static PpToken skip_definition_wide(Lexer *lexer) {
    return skip_definition_with(wide_classify, lexer);
}

PpToken lex_skip_definition(Lexer *lexer) {
    return lexer->has_wide_vectors ? skip_definition_wide(lexer) : skip_definition_with(narrow_classify, lexer);
}

static ALWAYS_INLINE bool skip_with(uint64_t find(const char *at, const ByteSet *set), Lexer *lexer) {
    LexInput *input = &lexer->input;
    for (;;) {
        const char *at = input->at;
        uint64_t found;
        while (!(found = find(at, &skipping_stops)))
            at += WINDOW;
        input->at = at + first_bit(found);
        if (input->at == input->end)
            return false;
        if (lex_skip_piece(lexer))
            return true;
    }
}

WIDE_VECTORS static bool skip_wide(Lexer *lexer) {
    return skip_with(wide_find, lexer);
}

bool lex_skip_to_directive(Lexer *lexer) {
    return lexer->has_wide_vectors ? skip_wide(lexer) : skip_with(narrow_find, lexer);
}
