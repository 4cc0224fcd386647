#include "c/token.h"

#define AS_PUNCTUATOR_TEXT(id, text) [TOKEN_##id] = (text),
#define AS_KEYWORD_TEXT(id, text, dialects) [KEYWORD_##id] = (text),
// clang-format off
static const char *const kind_texts[TOKEN_KIND_COUNT] = {
    [TOKEN_END] = "the end of the file",
    [TOKEN_IDENTIFIER] = "an identifier",
    [TOKEN_NUMBER] = "a number",
    [TOKEN_CHARACTER] = "a character constant",
    [TOKEN_STRING] = "a string",
    [TOKEN_STRAY] = "a stray character",
    [TOKEN_PRAGMA] = "#pragma",
    [TOKEN_PRAGMA_END] = "the end of the pragma",
    [TOKEN_EMBED] = "#embed",
    PUNCTUATORS(AS_PUNCTUATOR_TEXT)
    KEYWORDS(AS_KEYWORD_TEXT)
};
// clang-format on

const char *token_kind_text(TokenKind kind) {
    return kind_texts[kind];
}
