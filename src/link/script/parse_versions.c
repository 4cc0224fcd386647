// Version scripts, and dynamic lists, which have the same form.
#include "link/inputs.h"
#include "link/script/parse.h"

enum { MOST_VERSIONS = 0x4000 };

#define VERSION_STOPS "{};:"

SymbolPattern script_pattern(const char *text, uint16_t version) {
    return (SymbolPattern){text, version, !strpbrk(text, "*?[\\"), false};
}

static void read_pattern(ScriptLexer *lexer, SymbolPatterns *patterns, uint16_t version, const char *stops) {
    bool is_quoted = lexer_is_at(lexer, "\"");
    SymbolPattern pattern = script_pattern(lexer_take_word(lexer, stops), version);
    pattern.is_exact |= is_quoted;
    VEC_PUSH(&lexer->linker->arena, patterns, pattern);
    if (!lexer_is_at(lexer, "}"))
        lexer_expect(lexer, ";");
}

static void read_language_block(ScriptLexer *lexer, SymbolPatterns *patterns, uint16_t version) {
    const char *language = lexer_take_word(lexer, VERSION_STOPS);
    bool is_demangled = !strcmp(language, "C++");
    if (!is_demangled && strcmp(language, "C") != 0)
        LEXER_FAIL(lexer, "patterns for extern \"%s\" are not supported: write the mangled names", language);
    lexer_expect(lexer, "{");
    while (!lexer_accept(lexer, "}")) {
        read_pattern(lexer, patterns, version, "{};"); // colons are part of the names
        VEC_LAST(patterns).is_demangled = is_demangled;
    }
    lexer_accept(lexer, ";");
}

// A symbol may be called "global" too, so it takes what follows to make a keyword.
static bool accept_before(ScriptLexer *lexer, const char *keyword, const char *next) {
    ScriptLexer ahead = *lexer;
    if (!lexer_accept(&ahead, keyword) || !lexer_is_at(&ahead, next))
        return false;
    *lexer = ahead;
    lexer_accept(lexer, ":");
    return true;
}

static void read_version_body(ScriptLexer *lexer, SymbolPatterns *patterns, uint16_t version) {
    lexer_expect(lexer, "{");
    for (uint16_t current = version; !lexer_accept(lexer, "}");) {
        if (accept_before(lexer, "global", ":"))
            current = version;
        else if (accept_before(lexer, "local", ":"))
            current = VER_NDX_LOCAL;
        else if (accept_before(lexer, "extern", "\""))
            read_language_block(lexer, patterns, current);
        else
            read_pattern(lexer, patterns, current, VERSION_STOPS);
    }
}

static bool is_at_end_of_version(ScriptLexer *lexer) {
    return !lexer_rest(lexer).length || lexer_is_at(lexer, ";") || lexer_is_at(lexer, "}");
}

static void read_named_version(ScriptLexer *lexer, SymbolPatterns *patterns) {
    Linker *linker = lexer->linker;
    ScriptPlace place = lexer_place(lexer);
    Version version = {.name = lexer_take_word(lexer, VERSION_STOPS)};
    if (map_get(&linker->versions_by_name, str_from(version.name)))
        SCRIPT_FAIL(linker, place, "the version '%s' is defined twice", version.name);
    if (linker->versions.count == MOST_VERSIONS)
        SCRIPT_FAIL(linker, place, "there are more than %d versions", MOST_VERSIONS);
    uint16_t number = (uint16_t)(FIRST_VERSION + linker->versions.count);
    read_version_body(lexer, patterns, number);
    while (!is_at_end_of_version(lexer)) {
        place = lexer_place(lexer);
        const char *parent = lexer_take_word(lexer, VERSION_STOPS);
        if (!map_get(&linker->versions_by_name, str_from(parent)))
            SCRIPT_FAIL(linker, place, "'%s' is not a version that was defined before", parent);
        VEC_PUSH(&linker->arena, &version.parents, parent);
    }
    VEC_PUSH(&linker->arena, &linker->versions, version);
    *map_slot(&linker->arena, &linker->versions_by_name, str_from(version.name)) = number;
}

static void read_version(ScriptLexer *lexer, SymbolPatterns *patterns) {
    if (lexer_is_at(lexer, "{"))
        read_version_body(lexer, patterns, VER_NDX_GLOBAL);
    else
        read_named_version(lexer, patterns);
    if (lexer_rest(lexer).length)
        lexer_expect(lexer, ";");
}

void script_parse_version_block(ScriptLexer *lexer, SymbolPatterns *patterns) {
    lexer_expect(lexer, "{");
    while (!lexer_accept(lexer, "}"))
        read_version(lexer, patterns);
}

void script_read_versions(Linker *linker, const char *path, SymbolPatterns *patterns) {
    ScriptLexer lexer = lexer_open(linker, path, inputs_read_script(linker, path));
    while (lexer_rest(&lexer).length)
        read_version(&lexer, patterns);
}
