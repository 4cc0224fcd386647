// c/token.h: what the preprocessor hands to the parser.
#pragma once

#include "base/names.h"
#include "base/source.h"

// clang-format off
// Digraphs have the kind of what they stand for.
#define PUNCTUATORS(X)                                                                                   \
    X(LEFT_PAREN, "(") X(RIGHT_PAREN, ")") X(LEFT_BRACKET, "[") X(RIGHT_BRACKET, "]")                    \
    X(LEFT_BRACE, "{") X(RIGHT_BRACE, "}") X(COMMA, ",") X(SEMICOLON, ";") X(COLON, ":")                 \
    X(QUESTION, "?") X(DOT, ".") X(ARROW, "->") X(ELLIPSIS, "...") X(INCREMENT, "++") X(DECREMENT, "--") \
    X(TILDE, "~") X(BANG, "!") X(STAR, "*") X(SLASH, "/") X(PERCENT, "%") X(PLUS, "+") X(MINUS, "-")     \
    X(SHIFT_LEFT, "<<") X(SHIFT_RIGHT, ">>") X(AMPERSAND, "&") X(CARET, "^") X(BAR, "|")                 \
    X(LESS, "<") X(GREATER, ">") X(LESS_EQUAL, "<=") X(GREATER_EQUAL, ">=") X(EQUAL, "==")               \
    X(NOT_EQUAL, "!=") X(AND_AND, "&&") X(BAR_BAR, "||") X(ASSIGN, "=") X(STAR_ASSIGN, "*=")             \
    X(SLASH_ASSIGN, "/=") X(PERCENT_ASSIGN, "%=") X(PLUS_ASSIGN, "+=") X(MINUS_ASSIGN, "-=")             \
    X(SHIFT_LEFT_ASSIGN, "<<=") X(SHIFT_RIGHT_ASSIGN, ">>=") X(AMPERSAND_ASSIGN, "&=")                   \
    X(CARET_ASSIGN, "^=") X(BAR_ASSIGN, "|=") X(HASH, "#") X(HASH_HASH, "##")

// In which dialects a spelling is a keyword.
typedef enum { IN_ALL, IN_GNU, IN_C99, IN_C99_OR_GNU, IN_C23, IN_C23_OR_GNU } KeywordDialects;

#define KEYWORDS(X)                           \
    X(ALIGNAS, "_Alignas", IN_ALL)            \
    X(ALIGNOF, "_Alignof", IN_ALL)            \
    X(ASM, "asm", IN_GNU)                     \
    X(ATOMIC, "_Atomic", IN_ALL)              \
    X(ATTRIBUTE, "__attribute__", IN_ALL)     \
    X(AUTO, "auto", IN_ALL)                   \
    X(AUTO_TYPE, "__auto_type", IN_ALL)       \
    X(BIT_INT, "_BitInt", IN_ALL)             \
    X(BOOL, "_Bool", IN_ALL)                  \
    X(BREAK, "break", IN_ALL)                 \
    X(CASE, "case", IN_ALL)                   \
    X(CHAR, "char", IN_ALL)                   \
    X(COMPLEX, "_Complex", IN_ALL)            \
    X(CONST, "const", IN_ALL)                 \
    X(CONSTEXPR, "constexpr", IN_C23)         \
    X(CONTINUE, "continue", IN_ALL)           \
    X(DEFAULT, "default", IN_ALL)             \
    X(DO, "do", IN_ALL)                       \
    X(DOUBLE, "double", IN_ALL)               \
    X(ELSE, "else", IN_ALL)                   \
    X(ENUM, "enum", IN_ALL)                   \
    X(EXTENSION, "__extension__", IN_ALL)     \
    X(EXTERN, "extern", IN_ALL)               \
    X(FALSE, "false", IN_C23)                 \
    X(FLOAT, "float", IN_ALL)                 \
    X(FLOAT16, "_Float16", IN_ALL)            \
    X(FLOAT32, "_Float32", IN_ALL)            \
    X(FLOAT32X, "_Float32x", IN_ALL)          \
    X(FLOAT64, "_Float64", IN_ALL)            \
    X(FLOAT64X, "_Float64x", IN_ALL)          \
    X(FLOAT128, "_Float128", IN_ALL)          \
    X(FOR, "for", IN_ALL)                     \
    X(GENERIC, "_Generic", IN_ALL)            \
    X(GOTO, "goto", IN_ALL)                   \
    X(IF, "if", IN_ALL)                       \
    X(IMAG, "__imag__", IN_ALL)               \
    X(INLINE, "inline", IN_C99_OR_GNU)        \
    X(INT, "int", IN_ALL)                     \
    X(INT128, "__int128", IN_ALL)             \
    X(LABEL, "__label__", IN_ALL)             \
    X(LONG, "long", IN_ALL)                   \
    X(NORETURN, "_Noreturn", IN_ALL)          \
    X(NULLPTR, "nullptr", IN_C23)             \
    X(REAL, "__real__", IN_ALL)               \
    X(REGISTER, "register", IN_ALL)           \
    X(RESTRICT, "restrict", IN_C99)           \
    X(RETURN, "return", IN_ALL)               \
    X(SHORT, "short", IN_ALL)                 \
    X(SIGNED, "signed", IN_ALL)               \
    X(SIZEOF, "sizeof", IN_ALL)               \
    X(STATIC, "static", IN_ALL)               \
    X(STATIC_ASSERT, "_Static_assert", IN_ALL) \
    X(STRUCT, "struct", IN_ALL)               \
    X(SWITCH, "switch", IN_ALL)               \
    X(THREAD_LOCAL, "_Thread_local", IN_ALL)  \
    X(TRUE, "true", IN_C23)                   \
    X(TYPEDEF, "typedef", IN_ALL)             \
    X(TYPEOF, "typeof", IN_C23_OR_GNU)        \
    X(TYPEOF_UNQUAL, "typeof_unqual", IN_C23) \
    X(UNION, "union", IN_ALL)                 \
    X(UNSIGNED, "unsigned", IN_ALL)           \
    X(VOID, "void", IN_ALL)                   \
    X(VOLATILE, "volatile", IN_ALL)           \
    X(WHILE, "while", IN_ALL)

// Other spellings, valid in every dialect.
#define KEYWORD_ALIASES(X)                                                                               \
    X(ALIGNOF, "__alignof") X(ALIGNOF, "__alignof__") X(ASM, "__asm") X(ASM, "__asm__")                  \
    X(ATTRIBUTE, "__attribute") X(COMPLEX, "__complex") X(COMPLEX, "__complex__") X(CONST, "__const")    \
    X(CONST, "__const__") X(IMAG, "__imag") X(INLINE, "__inline") X(INLINE, "__inline__")                \
    X(INT128, "__int128__") X(REAL, "__real") X(RESTRICT, "__restrict") X(RESTRICT, "__restrict__")      \
    X(SIGNED, "__signed") X(SIGNED, "__signed__") X(THREAD_LOCAL, "__thread") X(TYPEOF, "__typeof")      \
    X(TYPEOF, "__typeof__") X(VOLATILE, "__volatile") X(VOLATILE, "__volatile__")                        \
    X(TYPEOF_UNQUAL, "__typeof_unqual") X(TYPEOF_UNQUAL, "__typeof_unqual__")

#define C23_KEYWORD_ALIASES(X)                                                                           \
    X(ALIGNAS, "alignas") X(ALIGNOF, "alignof") X(BOOL, "bool") X(STATIC_ASSERT, "static_assert")        \
    X(THREAD_LOCAL, "thread_local")
// clang-format on

#define AS_PUNCTUATOR_KIND(id, ...) TOKEN_##id,
#define AS_KEYWORD_KIND(id, ...) KEYWORD_##id,
typedef enum {
    TOKEN_END,
    TOKEN_IDENTIFIER,
    TOKEN_NUMBER,    // a preprocessing number, not yet checked
    TOKEN_CHARACTER, // with its prefix and quotes
    TOKEN_STRING,    // with its prefix and quotes; adjacent ones are not joined
    TOKEN_STRAY,     // a character that starts no token, or an unterminated literal
    TOKEN_PRAGMA,    // the words of a pragma that the parser acts on follow, then TOKEN_PRAGMA_END
    TOKEN_PRAGMA_END,
    TOKEN_EMBED, // numbers from #embed, with commas between them; a comma is also on either side
    PUNCTUATORS(AS_PUNCTUATOR_KIND) KEYWORDS(AS_KEYWORD_KIND) TOKEN_KIND_COUNT
} TokenKind;
#undef AS_PUNCTUATOR_KIND
#undef AS_KEYWORD_KIND

typedef struct {
    SrcLoc loc;
    uint32_t kind : 8;
    uint32_t spelling : 24; // a Name, for identifiers, keywords, literals and strays; line splices are gone
} Token;
static_assert(sizeof(Token) == 8, "a token travels in one register");

static inline Name token_name(Token token) {
    return (Name){token.spelling};
}

// The spelling of a TOKEN_EMBED says where its bytes are. The mark tells it from any other token's.
typedef struct {
    char mark[sizeof(void *)];
    Str bytes;
} EmbedSpelling;

static inline Str embedded_bytes(const Names *names, Name name) {
    EmbedSpelling spelling;
    memcpy(&spelling, name_text(names, name).data, sizeof spelling);
    return spelling.bytes;
}

#define AS_ONE(...) +1 // NOLINT(bugprone-macro-parentheses)
enum { FIRST_KEYWORD = TOKEN_KIND_COUNT - (0 KEYWORDS(AS_ONE)) };
#undef AS_ONE

static inline bool token_is_keyword(Token token) {
    return token.kind >= FIRST_KEYWORD;
}

// The usual spelling of a punctuator or keyword; for other kinds, a description such as "a number".
const char *token_kind_text(TokenKind kind);
