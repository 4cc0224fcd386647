// link/script/lexer.h: the words of a script. What ends a word depends on where it stands (`a-b` is one file name,
// but two symbols), so nothing is read ahead: the parser says each time what it can take.
#pragma once

#include "link/linker.h"

// A place in a script. Its line is counted only for a message.
typedef struct {
    const char *path; // or the option that holds the text
    const char *text, *at;
} ScriptPlace;

typedef struct {
    Linker *linker;
    const char *path; // NULL for the text of --defsym
    const char *start, *cursor, *end;
} ScriptLexer;

ScriptLexer lexer_open(Linker *linker, const char *path, Str text);
// These all skip blanks and comments first.
ScriptPlace lexer_place(ScriptLexer *lexer);
Str lexer_rest(ScriptLexer *lexer);
bool lexer_is_at(ScriptLexer *lexer, const char *text);
// A keyword must not be the start of a longer name.
bool lexer_accept(ScriptLexer *lexer, const char *text);
void lexer_expect(ScriptLexer *lexer, const char *text);
// `keyword` and an opening parenthesis, or nothing.
bool lexer_accept_call(ScriptLexer *lexer, const char *keyword);
// A quoted string, or all up to a blank or one of `stops`.
const char *lexer_take_word(ScriptLexer *lexer, const char *stops);
// A quoted string, or letters, digits, dots and the like. NULL if there is neither.
const char *lexer_try_symbol(ScriptLexer *lexer);
const char *lexer_take_symbol(ScriptLexer *lexer);

COLD _Noreturn void lexer_fail_expecting(ScriptLexer *lexer, const char *what);
COLD Diag *script_error(Linker *linker, ScriptPlace place, const char *format, ...) PRINTF_LIKE(3);
#define SCRIPT_FAIL(linker, ...) (script_error(linker, __VA_ARGS__), diag_abandon((linker)->diags))
#define LEXER_FAIL(lexer, ...) SCRIPT_FAIL((lexer)->linker, lexer_place(lexer), __VA_ARGS__)
