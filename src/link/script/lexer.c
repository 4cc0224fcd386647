#include "link/script/lexer.h"

#include <ctype.h>
#include <stdarg.h>

enum { LONGEST_MESSAGE = 1024, LONGEST_QUOTE = 40 };

Diag *script_error(Linker *linker, ScriptPlace place, const char *format, ...) {
    char message[LONGEST_MESSAGE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (!place.text)
        return diag_error(linker->diags, NO_LOC, "%s", message);
    if (!place.path)
        return diag_error(linker->diags, NO_LOC, "--defsym %s: %s", place.text, message);
    unsigned line = 1;
    for (const char *at = place.text; at < place.at; at++)
        line += *at == '\n';
    return diag_error(linker->diags, NO_LOC, "%s:%u: %s", place.path, line, message);
}

ScriptLexer lexer_open(Linker *linker, const char *path, Str text) {
    size_t mark = str_starts_with(text, STR("\xef\xbb\xbf")) ? 3 : 0;
    return (ScriptLexer){linker, path, text.data, text.data + mark, text.data + text.length};
}

static Str unread(const ScriptLexer *lexer) {
    return (Str){lexer->cursor, (size_t)(lexer->end - lexer->cursor)};
}

static void skip_past(ScriptLexer *lexer, size_t opening_length, Str closing, const char *what) {
    const char *found =
        memmem(lexer->cursor + opening_length, unread(lexer).length - opening_length, closing.data, closing.length);
    if (!found && what)
        SCRIPT_FAIL(lexer->linker, (ScriptPlace){lexer->path, lexer->start, lexer->cursor}, "this %s has no end", what);
    lexer->cursor = found ? found + closing.length : lexer->end;
}

Str lexer_rest(ScriptLexer *lexer) {
    while (lexer->cursor < lexer->end) {
        if (isspace((uint8_t)*lexer->cursor))
            lexer->cursor++;
        else if (*lexer->cursor == '#')
            skip_past(lexer, 1, STR("\n"), NULL);
        else if (str_starts_with(unread(lexer), STR("/*")))
            skip_past(lexer, 2, STR("*/"), "comment");
        else
            break;
    }
    return unread(lexer);
}

ScriptPlace lexer_place(ScriptLexer *lexer) {
    return (ScriptPlace){lexer->path, lexer->start, lexer_rest(lexer).data};
}

static bool is_symbol_character(char c) {
    return isalnum((uint8_t)c) || c == '_' || c == '.' || c == '$' || c == '@' || (uint8_t)c > 127;
}

bool lexer_is_at(ScriptLexer *lexer, const char *text) {
    Str rest = lexer_rest(lexer), wanted = str_from(text);
    return str_starts_with(rest, wanted) &&
           !(isalpha((uint8_t)text[0]) && rest.length > wanted.length && is_symbol_character(rest.data[wanted.length]));
}

bool lexer_accept(ScriptLexer *lexer, const char *text) {
    bool matches = lexer_is_at(lexer, text);
    if (matches)
        lexer->cursor += strlen(text);
    return matches;
}

bool lexer_accept_call(ScriptLexer *lexer, const char *keyword) {
    const char *before = lexer_rest(lexer).data;
    if (lexer_accept(lexer, keyword) && lexer_accept(lexer, "("))
        return true;
    lexer->cursor = before;
    return false;
}

void lexer_fail_expecting(ScriptLexer *lexer, const char *what) {
    Str rest = lexer_rest(lexer);
    if (!rest.length)
        LEXER_FAIL(lexer, "expected %s at the end%s", what, lexer->path ? " of the file" : "");
    size_t length = 1;
    while (length < MIN(rest.length, LONGEST_QUOTE) && is_symbol_character(rest.data[0]) &&
           is_symbol_character(rest.data[length]))
        length++;
    LEXER_FAIL(lexer, "expected %s before '%.*s'", what, (int)length, rest.data);
}

void lexer_expect(ScriptLexer *lexer, const char *text) {
    if (!lexer_accept(lexer, text))
        lexer_fail_expecting(lexer, arena_format(&lexer->linker->arena, "'%s'", text));
}

static const char *try_quoted(ScriptLexer *lexer) {
    if (!lexer_is_at(lexer, "\""))
        return NULL;
    const char *start = lexer->cursor + 1;
    skip_past(lexer, 1, STR("\""), "string");
    return arena_string(&lexer->linker->arena, (Str){start, (size_t)(lexer->cursor - start) - 1});
}

static const char *taken_since(const ScriptLexer *lexer, const char *start) {
    return lexer->cursor > start ? arena_string(&lexer->linker->arena, (Str){start, (size_t)(lexer->cursor - start)})
                                 : NULL;
}

// In a path such as `boot/*.o` the same two characters start no comment.
static bool is_at_comment(const ScriptLexer *lexer) {
    Str rest = unread(lexer);
    return str_starts_with(rest, STR("/*")) && rest.length > 2 && isspace((uint8_t)rest.data[2]);
}

const char *lexer_take_word(ScriptLexer *lexer, const char *stops) {
    const char *word = try_quoted(lexer), *start = lexer->cursor;
    if (word)
        return word;
    while (lexer->cursor < lexer->end && !isspace((uint8_t)*lexer->cursor) && *lexer->cursor != '"' &&
           !strchr(stops, *lexer->cursor) && !is_at_comment(lexer))
        lexer->cursor++;
    if (!(word = taken_since(lexer, start)))
        lexer_fail_expecting(lexer, "a name");
    return word;
}

const char *lexer_try_symbol(ScriptLexer *lexer) {
    const char *word = try_quoted(lexer), *start = lexer->cursor;
    while (!word && lexer->cursor < lexer->end && is_symbol_character(*lexer->cursor))
        lexer->cursor++;
    return word ? word : taken_since(lexer, start);
}

const char *lexer_take_symbol(ScriptLexer *lexer) {
    const char *name = lexer_try_symbol(lexer);
    if (!name)
        lexer_fail_expecting(lexer, "a name");
    return name;
}
