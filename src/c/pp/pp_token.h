// c/pp/pp_token.h: a token inside the preprocessor.
//
// Unlike the parser's Token, it has a name even if it is a punctuator, knows whether space came before it,
// and is never a keyword.
#pragma once

#include "base/vec.h"
#include "c/token.h"

// Keywords do not exist yet, which frees their numbers.
enum {
    PP_PAINTED = FIRST_KEYWORD, // an identifier that must never be expanded (C17 6.10.3.4)
    PP_COMMENT,                 // only under -C and -CC
    // The rest occur only in a macro's body. Their `name` is a number.
    PP_PARAMETER,     // its index; the argument is expanded first
    PP_RAW_PARAMETER, // the same beside a `##`, where it is not
    PP_STRINGIZE,     // `#` and a parameter's index
    PP_PASTE,
    PP_VA_OPT,           // how many of the following tokens were in its parentheses
    PP_STRINGIZE_VA_OPT, // the same, after a `#`
};

typedef union {
    struct {
        SrcLoc loc;
        uint32_t kind : 7;
        uint32_t has_space : 1;
        uint32_t name : 24;
    };
    uint64_t bits; // lets hot loops change a token without taking it apart
} PpToken;

enum { PP_KIND_SHIFT = 32, PP_SPACE_SHIFT = 39, PP_NAME_SHIFT = 40 };
#define PP_SPACE_BIT ((uint64_t)1 << PP_SPACE_SHIFT)

typedef VEC(PpToken) TokenList;

typedef struct {
    const PpToken *start, *end;
} TokenSpan;

static inline PpToken pp_token(unsigned kind, uint32_t name, SrcLoc loc) {
    return (PpToken){.bits = loc.offset | (uint64_t)kind << PP_KIND_SHIFT | (uint64_t)name << PP_NAME_SHIFT};
}

// `space` is 0 or PP_SPACE_BIT.
static inline PpToken with_space(PpToken token, uint64_t space) {
    return (PpToken){.bits = (token.bits & ~PP_SPACE_BIT) | space};
}

static inline uint64_t space_of(PpToken token) {
    return token.bits & PP_SPACE_BIT;
}

static inline PpToken with_kind(PpToken token, unsigned kind) {
    return with_space(pp_token(kind, token.name, token.loc), space_of(token));
}

static inline bool is_identifier(PpToken token) {
    return token.kind == TOKEN_IDENTIFIER || token.kind == PP_PAINTED;
}

static inline TokenSpan span_of(const TokenList *list) {
    return (TokenSpan){list->items, list->items + list->count};
}
