// Reporting an error, and finding a place to go on from.
#include <stdarg.h>

#include "base/words.h"
#include "c/library.h"
#include "c/parse/parser.h"

enum { ERROR_LIMIT = 100, MOST_SUGGESTIONS = 20, LONGEST_MESSAGE = 1024, LONGEST_QUOTED_TOKEN = 40 };

const char *spell(Parser *p, Name name) {
    return name.id ? arena_string(&p->trees, name_text(p->unit->names, name)) : "<unnamed>";
}

const char *describe(Parser *p, const Type *type) {
    return type_text(&p->trees, p->unit->names, type);
}

void parse_unwind(Parser *p) {
    if (p->diags->error_count - p->diags->promoted_count >= MAX(ERROR_LIMIT, p->diags->levels->most_errors + 1))
        diag_fatal(p->diags, NO_LOC, "stopping after %u errors", p->diags->error_count);
    longjmp(*p->recovery, 1);
}

void parse_fail(Parser *p, SrcLoc loc, const char *format, ...) {
    char message[LONGEST_MESSAGE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    diag_error(p->diags, loc, "%s", message);
    parse_unwind(p);
}

void parse_fail_nesting(Parser *p) {
    diag_fatal(p->diags, here(p), "brackets, blocks and operators are nested more than %d levels deep", NESTING_LIMIT);
}

// ---- Unexpected tokens

static _Noreturn void fail_on_stray(Parser *p, Token token) {
    Str text = name_text(p->unit->names, token_name(token));
    for (size_t i = 0; i < text.length; i++)
        if (text.data[i] == '"' || text.data[i] == '\'')
            parse_fail(p, token.loc, "missing terminating %c character", text.data[i]);
    unsigned char first = (unsigned char)text.data[0];
    if (text.length == 1 && (first < ' ' || first > '~'))
        parse_fail(p, token.loc, "stray byte 0x%02x in the program", first);
    parse_fail(p, token.loc, "stray '%.*s' in the program", STR_ARGS(text));
}

static const char *describe_token(Parser *p, Token token) {
    switch (token.kind) {
    case TOKEN_END: return "the end of the input";
    case TOKEN_PRAGMA: return "a pragma";
    case TOKEN_PRAGMA_END: return "the end of the pragma";
    case TOKEN_STRING: return "a string";
    case TOKEN_CHARACTER: return "a character constant";
    case TOKEN_IDENTIFIER:
    case TOKEN_NUMBER: return arena_format(&p->trees, "'%.*s'", LONGEST_QUOTED_TOKEN, spell(p, token_name(token)));
    default: return arena_format(&p->trees, "'%s'", token_kind_text(token.kind));
    }
}

static bool is_conflict_marker(const Parser *p) {
    if (p->at->kind != p->at[1].kind || next_is(p, TOKEN_END) || !here(p).offset)
        return false;
    Str line = source_place(p->diags->sources, here(p)).line_text;
    return str_starts_with(line, STR("<<<<<<<")) || str_starts_with(line, STR("=======")) ||
           str_starts_with(line, STR(">>>>>>>"));
}

static Diag *report_expecting(Parser *p, SrcLoc loc, const char *what) {
    if (next_is(p, TOKEN_STRAY))
        fail_on_stray(p, *p->at);
    if (next_is(p, TOKEN_IDENTIFIER) &&
        word_is_among("__seg_fs __seg_gs ", name_text(p->unit->names, token_name(*p->at))))
        return diag_error(p->diags, here(p), "the address space '%s' is not supported", spell(p, token_name(*p->at)));
    if (is_conflict_marker(p))
        return diag_error(p->diags, here(p), "this is a conflict marker from version control");
    return diag_error(p->diags, loc, "expected %s before %s", what, describe_token(p, *p->at));
}

// At the end of the input, the last token is a better place than the end itself.
static SrcLoc place_of_trouble(const Parser *p) {
    return next_is(p, TOKEN_END) && p->at[-1].loc.offset ? p->at[-1].loc : here(p);
}

void parse_fail_expecting(Parser *p, const char *what) {
    report_expecting(p, place_of_trouble(p), what);
    parse_unwind(p);
}

static bool starts_new_line(const Parser *p) {
    return p->at[-1].loc.offset && here(p).offset &&
           source_place(p->diags->sources, p->at[-1].loc).line != source_place(p->diags->sources, here(p)).line;
}

void parse_fail_expecting_token(Parser *p, TokenKind kind) {
    const char *what = kind == TOKEN_IDENTIFIER ? "a name" : describe_token(p, (Token){.kind = kind});
    // What is missing at the end of a line belongs to that line.
    bool closes = kind == TOKEN_SEMICOLON || kind == TOKEN_RIGHT_PAREN || kind == TOKEN_RIGHT_BRACKET;
    report_expecting(p, closes && starts_new_line(p) ? p->at[-1].loc : place_of_trouble(p), what);
    parse_unwind(p);
}

// ---- Unknown names

void suggest_declared_name(Parser *p, Diag *diag, Name name, bool wants_type) {
    if (!diag)
        return;
    Suggestion suggestion = {.typed = name_text(p->unit->names, name)};
    if (word_is_among("asm typeof ", suggestion.typed)) {
        diag_help(diag, "under this -std, write '__%.*s__'", STR_ARGS(suggestion.typed));
        return;
    }
    if (word_is_among("constexpr nullptr typeof_unqual ", suggestion.typed)) {
        diag_help(diag, "'%.*s' needs -std=c23", STR_ARGS(suggestion.typed));
        return;
    }
    const char *header = library_header_of(suggestion.typed);
    if (header) {
        diag_help(diag, "'%.*s' is declared in <%s>: include it", STR_ARGS(suggestion.typed), header);
        return;
    }
    if (wants_type && name_map_get(&p->tags, name)) {
        static const char *const keywords[] = {[TAG_STRUCT] = "struct", [TAG_UNION] = "union", [TAG_ENUM] = "enum"};
        const Tag *tag = name_map_get(&p->tags, name);
        diag_help(diag, "write '%s %.*s'", keywords[tag->kind], STR_ARGS(suggestion.typed));
        return;
    }
    // Old code calls thousands of undeclared functions, and each search visits every name.
    if (diag->warning >= 0 && ++p->suggestion_count > MOST_SUGGESTIONS)
        return;
    for (uint32_t id = 1; id < p->binding_count; id++) {
        if (!p->bindings[id].entity)
            continue;
        Str text = name_text(p->unit->names, (Name){id});
        const Entity *entity = text.data[text.length - 1] == '"' ? NULL : p->bindings[id].entity;
        if (entity && entity->name.id && entity->kind != ENTITY_FAILED &&
            wants_type == (entity->kind == ENTITY_TYPEDEF))
            suggestion_consider(&suggestion, text);
    }
    if (suggestion.best.length)
        diag_help(diag, "did you mean '%.*s'?", STR_ARGS(suggestion.best));
}

// Later uses of the name fail with no message.
static void poison(Parser *p, Token token) {
    Name name = token_name(token);
    if (!look_up(p, name))
        binding_of(p, name)->entity = entity_new(&p->unit->arena, ENTITY_FAILED, name, token.loc, NULL);
}

void parse_fail_undeclared(Parser *p, Token token, bool wants_type) {
    Name name = token_name(token);
    if (!look_up(p, name)) {
        Diag *diag = wants_type ? diag_error(p->diags, token.loc, "unknown type name '%s'", spell(p, name))
                                : diag_error(p->diags, token.loc, "'%s' is undeclared", spell(p, name));
        suggest_declared_name(p, diag, name, wants_type);
        poison(p, token);
    }
    parse_unwind(p);
}

// ---- Recovery

static bool opens_block(Token before) {
    return before.kind == TOKEN_RIGHT_PAREN || before.kind == KEYWORD_ELSE || before.kind == KEYWORD_DO;
}

// Stops after the statement's last token, or before the brace that closes the block around it.
static void skip_rest_of_item(Parser *p, uint32_t open_braces, uint32_t header_semicolons) {
    bool in_block = false;
    while (!next_is(p, TOKEN_END)) {
        if (next_is(p, TOKEN_RIGHT_BRACE) && !open_braces && p->scope_depth)
            return;
        if (next_is(p, TOKEN_LEFT_BRACE) && !open_braces++)
            in_block = opens_block(p->at[-1]);
        Token token = take(p);
        bool ends = false;
        if (token.kind == TOKEN_IDENTIFIER && !in_block)
            poison(p, token);
        else if (token.kind == TOKEN_RIGHT_BRACE)
            ends = !open_braces || (!--open_braces && in_block);
        else if (token.kind == TOKEN_SEMICOLON && !open_braces)
            ends = !header_semicolons || !header_semicolons--;
        else if (token.kind == TOKEN_PRAGMA_END)
            ends = !open_braces;
        if (ends && !next_is(p, KEYWORD_ELSE))
            return;
    }
}

typedef struct {
    Scope scope;
    Depths depths;
    FunctionState *function;
    Surroundings around;
    jmp_buf *outer;
} Checkpoint;

static COLD void recover(Parser *p, const Checkpoint *start) {
    Depths failed_at = p->depths;
    // The names of the block that was being read stay, so that their uses are no further errors.
    while (p->scoped_entities.count > start->scope.entities &&
           VEC_LAST(&p->scoped_entities)->scope_depth > start->scope.depth)
        unbind_since(p, (Scope){.entities = p->scoped_entities.count - 1, .tags = p->scoped_tags.count});
    while (p->scoped_tags.count > start->scope.tags && VEC_LAST(&p->scoped_tags)->scope_depth > start->scope.depth)
        unbind_since(p, (Scope){.entities = p->scoped_entities.count, .tags = p->scoped_tags.count - 1});
    p->scope_depth = start->scope.depth;
    p->depths = start->depths;
    p->function = start->function;
    p->around = start->around;
    skip_rest_of_item(p, failed_at.open_braces - start->depths.open_braces, failed_at.header_semicolons);
    if (next_is(p, TOKEN_END))
        diag_abandon(p->diags);
}

void parse_items(Parser *p, bool (*parse_item)(Parser *p, void *context), void *context) {
    const Checkpoint start = {current_scope(p), p->depths, p->function, p->around, p->recovery};
    jmp_buf recovery;
    p->recovery = &recovery;
    if (setjmp(recovery))
        recover(p, &start);
    while (parse_item(p, context)) {
    }
    p->recovery = start.outer;
}
