// Setting up, and handing tokens to the parser.
#include "base/path.h"
#include "c/pp/state.h"

// The C library's usual headers bring about 6,000 names.
enum { FIRST_NAME_CAPACITY = 8192, FIRST_CONTEXTS = 32 };

typedef struct {
    const char *text;
    uint8_t kind, dialects;
} Keyword;

#define AS_KEYWORD(id, text, dialects) {text, KEYWORD_##id, dialects},
#define AS_ALIAS(id, text) {text, KEYWORD_##id, IN_ALL},
#define AS_C23_ALIAS(id, text) {text, KEYWORD_##id, IN_C23},
static const Keyword keywords[] = {KEYWORDS(AS_KEYWORD) KEYWORD_ALIASES(AS_ALIAS) C23_KEYWORD_ALIASES(AS_C23_ALIAS)};

#define AS_TEXT(id, text) text,
static const char *const known_names[] = {KNOWN_NAMES(AS_TEXT)};

static bool is_keyword_in(CDialect dialect, KeywordDialects dialects) {
    dialect.gnu &= !dialect.no_gnu_keywords;
    switch (dialects) {
    case IN_GNU: return dialect.gnu;
    case IN_C99: return dialect.standard >= C99;
    case IN_C99_OR_GNU: return dialect.standard >= C99 || dialect.gnu;
    case IN_C23: return dialect.standard >= C23;
    case IN_C23_OR_GNU: return dialect.standard >= C23 || dialect.gnu;
    default: return true;
    }
}

static void intern_fixed_names(Preprocessor *pp) {
    for (size_t i = 0; i < COUNT_OF(known_names); i++)
        lex_intern(pp->names, str_from(known_names[i]), TOKEN_IDENTIFIER);
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (is_keyword_in(pp->options->dialect, keywords[i].dialects))
            pp->roles[entry_id(lex_intern(pp->names, str_from(keywords[i].text), TOKEN_IDENTIFIER))] =
                keywords[i].kind - TOKEN_IDENTIFIER;
}

static void *grow_table(Preprocessor *pp, const void *table, size_t item_size) {
    void *grown = pool_alloc(pp->arena.pool, pp->names->capacity * item_size);
    return table ? memcpy(grown, table, pp->name_capacity * item_size) : grown;
}

void pp_grow_name_tables(Preprocessor *pp) {
    pp->roles = grow_table(pp, pp->roles, sizeof *pp->roles);
    pp->macros = grow_table(pp, pp->macros, sizeof(Macro *));
    pp->parameter_numbers = grow_table(pp, pp->parameter_numbers, sizeof *pp->parameter_numbers);
    pp->name_capacity = pp->names->capacity;
}

// The name in the line marker at `*at`, if it has no flags; it moves to the next line. NULL for any other line.
static const char *peek_marker(Preprocessor *pp, const char **at) {
    const char *line = *at, *end = strchrnul(line, '\n'), *quote = line + strspn(line, "# 0123456789");
    if (line[0] != '#' || *quote != '"' || !*end)
        return NULL;
    *at = end + 1;
    end -= end[-1] == '\r';
    PpToken name;
    Str text = {quote, (size_t)(end - quote)};
    text.data = arena_string(&pp->arena, text);
    bool is_string = lex_whole(&pp->lexer, text, &name) && name.kind == TOKEN_STRING;
    pp_cover_names(pp);
    return is_string ? pp_string_value(pp, name) : NULL;
}

// Under -g, -E writes the folder as a second marker, with two slashes after it.
static void find_origin(Preprocessor *pp) {
    const char *at = pp->main_file->text.data;
    const char *name = pp->options->preprocessed ? peek_marker(pp, &at) : NULL;
    pp->source_name = name ? name : pp->main_file->path;
    if (!pp->options->debug_level)
        return;
    const char *folder = name ? peek_marker(pp, &at) : NULL;
    pp->working_folder = folder && str_ends_with(str_from(folder), STR("//"))
                             ? arena_string(&pp->arena, (Str){folder, strlen(folder) - strlen("//")})
                             : path_of_current_folder(&pp->arena);
}

Preprocessor *pp_new(Pool *pool, const COptions *options, const PpFeatures *features, const char *path) {
    Preprocessor *pp = pool_alloc(pool, sizeof *pp);
    *pp = (Preprocessor){.options = options, .features = features, .diags = pool->diags, .start_time = -1};
    pp->target = options->features;
    pp->arena = arena_new(pool);
    pp->names = names_new(pool);
    pp->sources = pool->diags->sources = source_map_new(pool);
    pp->call = ARENA_NEW(&pp->arena, Call);
    pp->context = pp->contexts = ARENA_ARRAY(&pp->arena, Context, FIRST_CONTEXTS);
    pp->contexts_end = pp->contexts + FIRST_CONTEXTS;

    headers_init(&pp->headers, &pp->arena, options);
    pp->main_file = headers_read_main(&pp->headers, path);
    if (strcmp(path, "-") != 0)
        headers_add_dependency(&pp->headers, pp->main_file, false);

    names_reserve(pp->names, MAX(FIRST_NAME_CAPACITY, pp->main_file->text.length / BYTES_PER_NAME));
    pp_grow_name_tables(pp);
    intern_fixed_names(pp);
    lexer_init(&pp->lexer, pp->names, &pp->arena, options->dialect);
    pp->lexer.wants_margin = options->preprocessed;

    find_origin(pp);
    if (!options->preprocessed) {
        pp_define_builtins(pp);
        pp_predefine(pp);
    }
    return pp;
}

const Names *pp_names(const Preprocessor *pp) {
    return pp->names;
}

const char *pp_source_name(const Preprocessor *pp) {
    return pp->source_name;
}

const char *pp_working_folder(const Preprocessor *pp) {
    return pp->working_folder;
}

size_t pp_main_file_size(const Preprocessor *pp) {
    return pp->main_file->stamp.size;
}

const Dependencies *pp_dependencies(const Preprocessor *pp) {
    return &pp->headers.dependencies;
}

// Spellings

PpToken pp_make_token(Preprocessor *pp, unsigned kind, Str spelling, SrcLoc loc) {
    PpToken token = entry_token(lex_intern(pp->names, spelling, kind), loc);
    pp_cover_names(pp);
    return token;
}

PpToken pp_number_token(Preprocessor *pp, uint32_t value, SrcLoc loc) {
    char digits[sizeof "4294967295"], *end = digits + sizeof digits, *start = end;
    do
        *--start = (char)('0' + value % 10);
    while (value /= 10);
    return pp_make_token(pp, TOKEN_NUMBER, (Str){start, (size_t)(end - start)}, loc);
}

void pp_append_spellings(Preprocessor *pp, Bytes *text, TokenSpan tokens) {
    for (const PpToken *token = tokens.start; token < tokens.end; token++) {
        Str spelling = pp_spelling(pp, *token);
        bytes_append(&pp->arena, text, " ", token->has_space && token > tokens.start);
        bytes_append(&pp->arena, text, spelling.data, spelling.length);
    }
}

void pp_append_quoted(Preprocessor *pp, Bytes *text, const char *value) {
    VEC_RESERVE(&pp->arena, text, 2 * strlen(value) + 2);
    char *out = text->items + text->count;
    *out++ = '"';
    for (; *value; value++) {
        if (*value == '"' || *value == '\\' || *value == '\n')
            *out++ = '\\';
        *out++ = *value == '\n' ? 'n' : *value;
    }
    *out++ = '"';
    text->count = (uint32_t)(out - text->items);
}

const char *pp_describe(Preprocessor *pp, PpToken token) {
    if (token.kind == TOKEN_END)
        return pp->in_directive || !pp->call->depth ? "the end of the line" : "no more tokens";
    return arena_format(&pp->arena, "'%s'", pp_spelling(pp, token).data);
}

// Reading

static inline void put_token(Token *out, PpToken token, uint64_t role) {
    static_assert(sizeof(Token) == sizeof(PpToken), "they differ only in the byte that holds the kind");
    uint64_t bits = with_space(token, 0).bits + (role << PP_KIND_SHIFT);
    memcpy(out, &bits, sizeof bits);
}

// Copies from the top context for as long as the tokens need no thought.
static inline Token *copy_plain_tokens(Preprocessor *pp, Token *out, const Token *limit) {
    Context *context = pp->context;
    const PpToken *next = context->next;
    const uint8_t *roles = pp->roles;
    uint64_t shift = context->shift;
    ptrdiff_t count = MIN(context->end - next, limit - out), i = 0;
    for (uint8_t role; i < count && (role = roles[next[i].bits >> PP_NAME_SHIFT]) < WAS_MACRO; i++)
        put_token(&out[i], (PpToken){.bits = next[i].bits + shift}, role);
    context->next = next + i;
    return out + i;
}

size_t pp_read(Preprocessor *pp, Token *tokens, size_t capacity) {
    if (!pp->files.count)
        pp_open_command_line(pp);
    Token *out = tokens, *limit = tokens + capacity;
    while (out < limit) {
        if (!pp_find_token(pp, REACH_UNIT)) {
            const LexInput *input = &pp->lexer.input;
            bool ends_line = input->end > input->start && input->end[-1] == '\n';
            *out++ = (Token){.loc = lex_loc(&pp->lexer, input->end - ends_line), .kind = TOKEN_END};
            break;
        }
        out = copy_plain_tokens(pp, out, limit);
        if (out == limit || pp->context->next == pp->context->end)
            continue;
        PpToken token = context_take(pp->context);
        if (!pp->macros[token.name] || !pp_expand(pp, &token))
            put_token(out++, token.kind == PP_PAINTED ? with_kind(token, TOKEN_IDENTIFIER) : token,
                      pp->roles[token.name] & ~WAS_MACRO);
    }
    return (size_t)(out - tokens);
}
