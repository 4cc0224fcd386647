// #embed and __has_embed (C23 6.10.4), with gcc's parameter gnu::offset and its --embed-dir.
//
// The bytes of a resource are numbers with commas between them. All but the first and the last travel as one
// TOKEN_EMBED, which an initializer copies whole.
#include <errno.h>

#include "base/path.h"
#include "c/pp/state.h"

typedef enum { EMBED_NOT_FOUND, EMBED_FOUND, EMBED_EMPTY } EmbedAnswer; // the values of __STDC_EMBED_FOUND__ and kin

// Those with tokens for an operand come first.
typedef enum { PREFIX, SUFFIX, IF_EMPTY, LIMIT, OFFSET, UNKNOWN_PARAMETER } Parameter;
static const char *const parameter_names[] = {"prefix", "suffix", "if_empty", "limit", "gnu::offset"};

typedef struct {
    Str name; // with its delimiters
    SrcLoc loc;
    TokenList clauses[LIMIT];
    uint64_t limit, offset;
    bool is_given[UNKNOWN_PARAMETER + 1];
    bool is_question; // __has_embed, for which an unknown parameter is no error
} Embed;

// Parameters

// After the opening parenthesis, through the closing one.
static bool read_balanced(Preprocessor *pp, TokenList *tokens) {
    static const uint8_t closers[FIRST_KEYWORD + 1] = {[TOKEN_LEFT_PAREN] = TOKEN_RIGHT_PAREN,
                                                       [TOKEN_LEFT_BRACKET] = TOKEN_RIGHT_BRACKET,
                                                       [TOKEN_LEFT_BRACE] = TOKEN_RIGHT_BRACE};
    VEC(uint8_t) awaited = {0};
    VEC_PUSH(&pp->arena, &awaited, TOKEN_RIGHT_PAREN);
    for (;;) {
        PpToken token = pp_next(pp);
        if (closers[token.kind]) {
            VEC_PUSH(&pp->arena, &awaited, closers[token.kind]);
        } else if (token.kind == VEC_LAST(&awaited)) {
            if (!--awaited.count)
                return true;
        } else if (token.kind == TOKEN_END || token.kind == TOKEN_RIGHT_PAREN || token.kind == TOKEN_RIGHT_BRACKET ||
                   token.kind == TOKEN_RIGHT_BRACE) {
            diag_error(pp->diags, token.loc, "expected '%s' in the parameter of #embed, found %s",
                       token_kind_text(VEC_LAST(&awaited)), pp_describe(pp, token));
            return false;
        }
        VEC_PUSH(&pp->arena, tokens, token);
    }
}

// `token` starts the name, and is left as what follows it. NULL after an error.
static const char *read_parameter_name(Preprocessor *pp, PpToken *token) {
    Str first = pp_without_underscores(pp_spelling(pp, *token));
    if (is_identifier(*token)) {
        if ((*token = pp_next(pp)).kind != TOKEN_COLON)
            return arena_string(&pp->arena, first);
        if ((*token = pp_next(pp)).kind == TOKEN_COLON && is_identifier(*token = pp_next(pp))) {
            Str second = pp_without_underscores(pp_spelling(pp, *token));
            *token = pp_next(pp);
            return arena_format(&pp->arena, "%.*s::%.*s", STR_ARGS(first), STR_ARGS(second));
        }
    }
    diag_error(pp->diags, token->loc, "expected a parameter of #embed, found %s", pp_describe(pp, *token));
    return NULL;
}

static bool read_operand(Preprocessor *pp, Embed *embed, Parameter parameter) {
    if (parameter == LIMIT || parameter == OFFSET)
        return pp_evaluate_count(pp, parameter_names[parameter], parameter == LIMIT ? &embed->limit : &embed->offset);
    return read_balanced(pp, parameter < LIMIT ? &embed->clauses[parameter] : &(TokenList){0});
}

// Through the end of the line, or the parenthesis that closes a question.
static bool read_parameters(Preprocessor *pp, Embed *embed) {
    for (PpToken token = pp_next(pp); token.kind != (embed->is_question ? TOKEN_RIGHT_PAREN : TOKEN_END);) {
        SrcLoc loc = token.loc;
        const char *name = read_parameter_name(pp, &token), *fault = NULL;
        if (!name)
            return false;
        Parameter parameter = PREFIX;
        while (parameter < UNKNOWN_PARAMETER && strcmp(name, parameter_names[parameter]) != 0)
            parameter++;
        if (parameter == UNKNOWN_PARAMETER)
            fault = embed->is_question ? NULL : "is not a parameter of #embed";
        else if (embed->is_given[parameter])
            fault = "is given twice";
        else if (token.kind != TOKEN_LEFT_PAREN)
            fault = "needs an operand in parentheses";
        if (fault) {
            diag_error(pp->diags, loc, "'%s' %s", name, fault);
            return false;
        }
        embed->is_given[parameter] = true;
        if (token.kind != TOKEN_LEFT_PAREN)
            continue;
        if (!read_operand(pp, embed, parameter))
            return false;
        token = pp_next(pp);
    }
    return true;
}

// The resource

// Reads at most `limit` bytes of the first file that is found, and gives its path. NULL if there is none.
static const char *read_resource(Preprocessor *pp, const Embed *embed, uint64_t limit, Str *bytes) {
    const char *name = arena_string(&pp->arena, pp_without_delimiters(embed->name));
    const char *includer = pp_file(pp)->header->path;
    StringList paths = {0};
    if (name[0] == '/')
        VEC_PUSH(&pp->arena, &paths, name);
    else if (embed->name.data[0] == '"')
        VEC_PUSH(&pp->arena, &paths,
                 arena_format(&pp->arena, "%.*s%s", (int)(basename(includer) - includer), includer, name));
    for (uint32_t i = 0; name[0] != '/' && i < pp->options->embed_folders.count; i++)
        VEC_PUSH(&pp->arena, &paths, path_join(&pp->arena, pp->options->embed_folders.items[i], name));

    uint64_t end = embed->offset + MIN(limit, UINT64_MAX - embed->offset);
    VEC_EACH(path, &paths) {
        File file;
        int error = file_read_start(&pp->arena, *path, end, &file);
        if (error == ENOENT || error == ENOTDIR || error == EISDIR || (error && embed->is_question))
            continue;
        if (error)
            diag_fatal(pp->diags, embed->loc, "%s: %s", *path, strerror(error));
        size_t skipped = MIN(embed->offset, file.contents.length);
        *bytes = (Str){file.contents.data + skipped, file.contents.length - skipped};
        return *path;
    }
    return NULL;
}

uint32_t pp_has_embed(Preprocessor *pp) {
    Embed embed = {.limit = UINT64_MAX, .is_question = true};
    Str bytes;
    if (!pp_read_header_name(pp, true, &embed.name, &embed.loc) || !read_parameters(pp, &embed) ||
        embed.is_given[UNKNOWN_PARAMETER] || !read_resource(pp, &embed, MIN(embed.limit, 1), &bytes))
        return EMBED_NOT_FOUND;
    return bytes.length ? EMBED_FOUND : EMBED_EMPTY;
}

static void report_missing(Preprocessor *pp, const Embed *embed) {
    Str name = pp_without_delimiters(embed->name);
    if (pp->options->missing_headers_are_generated) {
        headers_add_path(&pp->headers, name, pp->lexer.input.is_system);
        return;
    }
    Diag *diag = diag_error(pp->diags, embed->loc, "%.*s: No such file or directory", STR_ARGS(name));
    if (pp->options->include_folders.count && pp->options->include_folders.items->kind != INCLUDE_SYSTEM)
        diag_help(diag, "#embed searches the folders of --embed-dir=, not those of -I");
    diag_abandon(pp->diags);
}

// Tokens

static void append_clause(Preprocessor *pp, TokenList *out, const TokenList *clause) {
    VEC_EACH(token, clause)
        VEC_PUSH(&pp->arena, out, *token);
}

static void append_bytes(Preprocessor *pp, TokenList *out, Str bytes, SrcLoc loc) {
    // A macro must see each comma among its arguments.
    bool has_run = bytes.length > 2 && !pp->call->depth;
    PpToken comma = pp_make_token(pp, TOKEN_COMMA, STR(","), loc);
    for (size_t i = 0; i < bytes.length; i++) {
        if (i)
            VEC_PUSH(&pp->arena, out, comma);
        if (has_run && i == 1) {
            Str run = {bytes.data + 1, bytes.length - 2};
            EmbedSpelling spelling = {"#embed", run};
            VEC_PUSH(&pp->arena, out, pp_make_token(pp, TOKEN_EMBED, (Str){(char *)&spelling, sizeof spelling}, loc));
            i = run.length;
        } else {
            VEC_PUSH(&pp->arena, out, pp_number_token(pp, (uint8_t)bytes.data[i], loc));
        }
    }
}

void pp_embed(Preprocessor *pp, PpToken directive) {
    Embed embed = {.limit = UINT64_MAX};
    bool is_valid = pp_begin_header_line(pp, &embed.name, &embed.loc) && read_parameters(pp, &embed);
    pp_end_line(pp);
    if (!is_valid)
        return;
    Str bytes;
    const char *path = read_resource(pp, &embed, embed.limit, &bytes);
    if (!path) {
        report_missing(pp, &embed);
        return;
    }
    headers_add_path(&pp->headers, str_from(path), pp->lexer.input.is_system);
    if (pp->printer)
        print_resource(pp->printer, path, directive.loc);

    TokenList *batch = &pp->contexts->buffer;
    append_clause(pp, batch, &embed.clauses[bytes.length ? PREFIX : IF_EMPTY]);
    append_bytes(pp, batch, bytes, directive.loc);
    if (bytes.length)
        append_clause(pp, batch, &embed.clauses[SUFFIX]);
}
