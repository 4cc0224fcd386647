#include "link/script.h"

#include <ctype.h>
#include <stdarg.h>

#include "link/inputs.h"

enum { MOST_VERSIONS = 0x4000 };

typedef struct {
    Linker *linker;
    const char *path;
    Str text;
    const char *cursor, *end;
    const char *punctuation; // each of these characters is a token
    Str token;               // empty at the end
    bool is_quoted;
} Script;

static COLD _Noreturn PRINTF_LIKE(2) void fail(const Script *script, const char *format, ...) {
    unsigned line = 1;
    for (const char *at = script->text.data; at < script->token.data; at++)
        line += *at == '\n';
    char message[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    diag_fatal(script->linker->diags, NO_LOC, "%s:%u: %s", script->path, line, message);
}

static Str rest(const Script *script) {
    return (Str){script->cursor, (size_t)(script->end - script->cursor)};
}

static void skip_past(Script *script, size_t opening_length, Str closing, const char *what) {
    script->token.data = script->cursor;
    script->cursor += opening_length;
    const char *found = memmem(script->cursor, rest(script).length, closing.data, closing.length);
    if (!found && what)
        fail(script, "this %s has no end", what);
    script->cursor = found ? found + closing.length : script->end;
}

static void skip_space(Script *script) {
    while (script->cursor < script->end) {
        if (isspace((uint8_t)*script->cursor))
            script->cursor++;
        else if (*script->cursor == '#')
            skip_past(script, 1, STR("\n"), NULL);
        else if (str_starts_with(rest(script), STR("/*")))
            skip_past(script, 2, STR("*/"), "comment");
        else
            break;
    }
}

static bool continues_word(const Script *script) {
    char next = *script->cursor;
    return !isspace((uint8_t)next) && next != '"' && !strchr(script->punctuation, next) &&
           !str_starts_with(rest(script), STR("/*"));
}

static void advance(Script *script) {
    skip_space(script);
    const char *start = script->cursor;
    script->is_quoted = start < script->end && *start == '"';
    if (script->is_quoted) {
        skip_past(script, 1, STR("\""), "string");
        script->token = (Str){start + 1, (size_t)(script->cursor - start) - 2};
        return;
    }
    while (script->cursor < script->end && continues_word(script))
        script->cursor++;
    if (script->cursor == start && start < script->end)
        script->cursor++;
    script->token = (Str){start, (size_t)(script->cursor - start)};
}

static Script script_open(Linker *linker, const char *path, Str text, const char *punctuation) {
    Script script = {linker, path, text, text.data, text.data + text.length, punctuation, {0}, false};
    if (str_starts_with(text, STR("\xef\xbb\xbf")))
        script.cursor += 3;
    advance(&script);
    return script;
}

static bool at_end(const Script *script) {
    return !script->token.length && !script->is_quoted;
}

static bool is_at(const Script *script, const char *word) {
    return !script->is_quoted && str_equal(script->token, str_from(word));
}

static bool accept(Script *script, const char *word) {
    bool matches = is_at(script, word);
    if (matches)
        advance(script);
    return matches;
}

static COLD _Noreturn void fail_expecting(const Script *script, const char *what) {
    if (at_end(script))
        fail(script, "expected %s at the end of the file", what);
    fail(script, "expected %s before '%.*s'", what, STR_ARGS(script->token));
}

static void expect(Script *script, const char *word) {
    if (!accept(script, word))
        fail_expecting(script, arena_format(&script->linker->arena, "'%s'", word));
}

static const char *take_name(Script *script) {
    if (at_end(script) || (!script->is_quoted && strchr(script->punctuation, script->token.data[0])))
        fail_expecting(script, "a name");
    const char *name = arena_string(&script->linker->arena, script->token);
    advance(script);
    return name;
}

// ---- Scripts that stand for libraries

static void read_input(Script *script, InputScript *result, LinkInput input) {
    input.is_library = !script->is_quoted && str_starts_with(script->token, STR("-l"));
    input.name = take_name(script) + (input.is_library ? 2 : 0);
    VEC_PUSH(&script->linker->arena, &result->inputs, input);
    accept(script, ",");
}

static void read_input_list(Script *script, InputScript *result, LinkInput shape) {
    expect(script, "(");
    while (!accept(script, ")")) {
        if (!accept(script, "AS_NEEDED")) {
            read_input(script, result, shape);
            continue;
        }
        LinkInput optional = shape;
        optional.state.as_needed = true;
        expect(script, "(");
        while (!accept(script, ")"))
            read_input(script, result, optional);
        accept(script, ",");
    }
}

static void read_machine(Script *script) {
    expect(script, "(");
    if (!memmem(script->token.data, script->token.length, "x86-64", strlen("x86-64")))
        fail(script, "the script is for '%.*s', not for x86-64", STR_ARGS(script->token));
    while (!accept(script, ")")) {
        take_name(script);
        accept(script, ",");
    }
}

static COLD _Noreturn void refuse_command(Script *script, bool is_first) {
    static const char *const commands[] = {"SECTIONS",       "MEMORY",  "PHDRS",   "ENTRY",  "PROVIDE",
                                           "PROVIDE_HIDDEN", "INCLUDE", "INSERT",  "EXTERN", "VERSION",
                                           "ASSERT",         "OUTPUT",  "STARTUP", "TARGET"};
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (is_at(script, commands[i]))
            fail(script, "the linker script command %s is not supported", commands[i]);
    Script next = *script;
    advance(&next);
    if (is_at(&next, "="))
        fail(script, "assignments in linker scripts are not supported; --defsym is");
    if (!is_first)
        fail_expecting(script, "a linker script command");
    Diags *diags = script->linker->diags;
    Diag *diag = diag_error(diags, NO_LOC, "'%s' is not an object, a library or a linker script", script->path);
    if (memchr(script->text.data, ';', script->text.length))
        diag_help(diag, "if it is C source, give it a name that ends in '.c', or put '-x c' before it");
    diag_abandon(diags);
}

InputScript script_read_inputs(Linker *linker, const char *path, Str text, LinkInputState state) {
    InputScript result = {0};
    Script script = script_open(linker, path, text, "(){},;");
    for (uint32_t command = 1; !at_end(&script); command++) {
        if (accept(&script, "GROUP")) {
            read_input_list(&script, &result, (LinkInput){.state = state, .group = command});
        } else if (accept(&script, "INPUT")) {
            read_input_list(&script, &result, (LinkInput){.state = state});
        } else if (accept(&script, "OUTPUT_FORMAT") || accept(&script, "OUTPUT_ARCH")) {
            read_machine(&script);
        } else if (accept(&script, "SEARCH_DIR")) {
            expect(&script, "(");
            VEC_PUSH(&linker->arena, &result.folders, take_name(&script));
            expect(&script, ")");
        } else if (!accept(&script, ";")) {
            refuse_command(&script, command == 1);
        }
    }
    return result;
}

// ---- Version scripts

SymbolPattern script_pattern(const char *text, uint16_t version) {
    return (SymbolPattern){text, version, !strpbrk(text, "*?[\\"), false};
}

static void read_pattern(Script *script, SymbolPatterns *patterns, uint16_t version) {
    bool is_quoted = script->is_quoted;
    SymbolPattern pattern = script_pattern(take_name(script), version);
    pattern.is_exact |= is_quoted;
    VEC_PUSH(&script->linker->arena, patterns, pattern);
    if (!is_at(script, "}"))
        expect(script, ";");
}

static void read_language_block(Script *script, SymbolPatterns *patterns, uint16_t version) {
    bool is_demangled = str_equal(script->token, STR("C++"));
    if (!is_demangled && !str_equal(script->token, STR("C")))
        fail(script, "patterns for extern \"%.*s\" are not supported: write the mangled names",
             STR_ARGS(script->token));
    advance(script);
    const char *punctuation = script->punctuation;
    script->punctuation = "{};"; // colons are part of the names
    expect(script, "{");
    while (!is_at(script, "}")) {
        read_pattern(script, patterns, version);
        VEC_LAST(patterns).is_demangled = is_demangled;
    }
    script->punctuation = punctuation;
    advance(script);
    accept(script, ";");
}

// A symbol may be called "global" too, so it takes the colon to make a label.
static bool accept_label(Script *script, const char *label) {
    Script ahead = *script;
    if (!accept(&ahead, label) || !accept(&ahead, ":"))
        return false;
    *script = ahead;
    return true;
}

static void read_version_body(Script *script, SymbolPatterns *patterns, uint16_t version) {
    expect(script, "{");
    for (uint16_t current = version; !accept(script, "}");) {
        if (accept_label(script, "global"))
            current = version;
        else if (accept_label(script, "local"))
            current = VER_NDX_LOCAL;
        else if (accept(script, "extern"))
            read_language_block(script, patterns, current);
        else
            read_pattern(script, patterns, current);
    }
}

static void read_named_version(Script *script, SymbolPatterns *patterns) {
    Linker *linker = script->linker;
    if (map_get(&linker->versions_by_name, script->token))
        fail(script, "the version '%.*s' is defined twice", STR_ARGS(script->token));
    if (linker->versions.count == MOST_VERSIONS)
        fail(script, "there are more than %d versions", MOST_VERSIONS);
    Version version = {.name = take_name(script)};
    uint16_t number = (uint16_t)(FIRST_VERSION + linker->versions.count);
    read_version_body(script, patterns, number);
    while (!at_end(script) && !is_at(script, ";")) {
        if (!map_get(&linker->versions_by_name, script->token))
            fail(script, "'%.*s' is not a version that was defined before", STR_ARGS(script->token));
        VEC_PUSH(&linker->arena, &version.parents, take_name(script));
    }
    VEC_PUSH(&linker->arena, &linker->versions, version);
    *map_slot(&linker->arena, &linker->versions_by_name, str_from(version.name)) = number;
}

void script_read_versions(Linker *linker, const char *path, SymbolPatterns *patterns) {
    Script script = script_open(linker, path, inputs_read_script(linker, path), "{};:");
    while (!at_end(&script)) {
        if (is_at(&script, "{"))
            read_version_body(&script, patterns, VER_NDX_GLOBAL);
        else
            read_named_version(&script, patterns);
        if (!at_end(&script))
            expect(&script, ";");
    }
}
