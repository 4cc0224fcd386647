// c/pp/lexer.h: from bytes to preprocessing tokens.
//
// lexer.c knows every rule, and reads one token at a time. lex_batch.c takes the plain stretches between
// comments, literals and rarities 64 bytes at a time, and calls on lexer.c for the rest.
// Each spelling is interned, and its name's tag is its kind.
#pragma once

#include "base/diag.h"
#include "base/name_table.h"
#include "c/options.h"
#include "c/pp/pp_token.h"

// Text that FILE_PADDING zeros follow, and a position in it.
typedef struct {
    const char *at, *start, *end;
    SrcLoc loc;             // of `start`
    const char *line_start; // a place that only comments precede in its line
    bool has_space;         // before `at`
    bool is_system;
} LexInput;

typedef struct {
    LexInput input;
    Names *names;
    Diags *diags;
    Arena *arena;
    const NameEntry *hash_sign;
    Bytes spelling; // of a token that had to be cleaned
    CDialect dialect;
    bool has_wide_vectors, has_line_comments;
    bool keeps_comments, keeps_directive_comments;
    bool wants_margin; // an indented `#` starts no directive, as in the output of -E
    bool quiet;        // the text is not the user's: its faults are not reported
} Lexer;

// Why a batch ended.
typedef enum { LEX_MORE, LEX_DIRECTIVE, LEX_END } LexStop;

void lexer_init(Lexer *lexer, Names *names, Arena *arena, CDialect dialect);

static inline LexInput lex_input(Str text, SrcLoc loc) {
    return (LexInput){
        .at = text.data, .start = text.data, .end = text.data + text.length, .loc = loc, .line_start = text.data};
}

static inline SrcLoc lex_loc(const Lexer *lexer, const char *at) {
    return (SrcLoc){lexer->input.loc.offset + (uint32_t)(at - lexer->input.start)};
}

// Fills `tokens` with text up to the next directive, whose `#` it passes. It stops sooner when the list is long
// enough or, `by_line`, at the end of a line.
LexStop lex_batch(Lexer *lexer, TokenList *tokens, bool by_line);
// Fills `tokens` with the rest of a directive, passes its line ending, and puts a TOKEN_END after the last item.
void lex_line(Lexer *lexer, TokenList *tokens);
// Passes the rest of a #define with its line ending, and gives only the macro's name. If the line is not plain enough
// for that, the input stays and the name is 0.
PpToken lex_skip_definition(Lexer *lexer);
// Passes over a false group, through the `#` of the next directive. False at the end of the input.
bool lex_skip_to_directive(Lexer *lexer);

// The next token of a directive, or TOKEN_END before its line ending.
PpToken lex_in_line(Lexer *lexer);
// The same in a false group, where what cannot be a conditional's name may be left unread.
PpToken lex_skipped_directive(Lexer *lexer);
// Passes the line ending, if only space comes before it.
bool lex_line_ending(Lexer *lexer);
// Reads `<name>` or `"name"`, with the delimiters, if that comes next in the line.
bool lex_header_name(Lexer *lexer, Str *name, SrcLoc *loc);
// Whether `text`, which a NUL follows, is exactly one token.
bool lex_whole(Lexer *lexer, Str text, PpToken *token);

// Steps that lex_batch.c shares. Each starts at the input's position, and moves it.

// Passes blanks, splices and, unless they are kept, comments; but no line ending.
void lex_skip_space(Lexer *lexer, bool in_directive);
// There must be one, which may be a kept comment.
PpToken lex_token(Lexer *lexer);
// Passes a comment, a literal or else one byte. True if it was the `#` of a directive, which it passes whole.
bool lex_skip_piece(Lexer *lexer);
// The input is at the comment's slash, and `body` follows its star.
void lex_skip_block_comment(Lexer *lexer, const char *body);
bool lex_follows_only_space(const Lexer *lexer, const char *at);

// Whether only blanks and comments come before `at` in its line.
static inline bool lex_starts_line(const Lexer *lexer, const char *at) {
    static const bool may_splice[256] = {
        ['\\'] = true, [' '] = true, ['\t'] = true, ['\r'] = true, ['\f'] = true, ['\v'] = true};
    return (at - lexer->input.start >= 2 && at[-1] == '\n' && !may_splice[(uint8_t)at[-2]]) ||
           lex_follows_only_space(lexer, at);
}

static inline bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\r' || c == '\f' || c == '\v';
}

static inline bool is_lone_hash(const char *at) {
    return at[0] == '#' && at[1] != '#' && at[1] != '\\';
}

static inline uint32_t entry_id(const NameEntry *entry) {
    return entry->tagged_id >> NAME_TAG_BITS;
}

static inline bool entry_is_punctuator(const NameEntry *entry) {
    return (uint8_t)entry->tagged_id >= TOKEN_LEFT_PAREN && (uint8_t)entry->tagged_id < FIRST_KEYWORD;
}

static inline PpToken entry_token(const NameEntry *entry, SrcLoc loc) {
    return (PpToken){.bits = (uint64_t)entry->tagged_id << PP_KIND_SHIFT | loc.offset};
}

static inline NameEntry *lex_intern(Names *names, Str text, unsigned kind) {
    NameEntry *entry = names_intern_entry(names, text);
    entry->tagged_id = entry_id(entry) << NAME_TAG_BITS | kind;
    return entry;
}
