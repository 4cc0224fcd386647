// Builds a macro's replacement from its body and its arguments (C17 6.10.3.1 to 6.10.3.3).
//
// There are no placemarker tokens: `##` pastes only if both of its operands left something in the result.
#include "c/pp/state.h"

static inline TokenSpan expanded_argument(Preprocessor *pp, Call *call, Argument *argument) {
    return argument->state == ARGUMENT_PLAIN ? argument->raw : pp_expand_argument(pp, call, argument);
}

static bool is_literal(PpToken token) {
    return token.kind == TOKEN_STRING || token.kind == TOKEN_CHARACTER;
}

static PpToken stringize(Preprocessor *pp, TokenSpan tokens, SrcLoc loc) {
    Bytes *text = &pp->text;
    text->count = 0;
    VEC_PUSH(&pp->arena, text, '"');
    size_t backslashes = 0;
    bool has_stray = false;
    for (const PpToken *token = tokens.start; token < tokens.end; token++) {
        Str spelling = pp_spelling(pp, *token);
        pp_spend(pp, spelling.length);
        VEC_RESERVE(&pp->arena, text, 2 * spelling.length + 1);
        char *out = text->items + text->count;
        if (token->has_space && token > tokens.start)
            *out++ = ' ';
        for (size_t i = 0; i < spelling.length; i++) {
            char c = spelling.data[i];
            if (is_literal(*token) && (c == '"' || c == '\\' || c == '\n'))
                *out++ = '\\';
            *out++ = c == '\n' ? 'n' : c;
        }
        text->count = (uint32_t)(out - text->items);
        has_stray |= token->kind == TOKEN_STRAY;
        backslashes = spelling.data[0] == '\\' ? backslashes + 1 : 0;
    }
    if (backslashes % 2) {
        diag_warning(pp->diags, WARN_UNNAMED, loc, "invalid string literal, ignoring final '\\'");
        text->count--;
    }
    VEC_PUSH(&pp->arena, text, '"');
    VEC_PUSH(&pp->arena, text, '\0');
    Str string = {text->items, text->count - 1};
    // An unpaired quote among the tokens breaks the string.
    bool is_string = !has_stray || lex_whole(&pp->lexer, string, &(PpToken){0});
    return pp_make_token(pp, is_string ? TOKEN_STRING : TOKEN_STRAY, string, loc);
}

// Joins the token at `index` to the one before it.
static void paste(Preprocessor *pp, TokenList *result, uint32_t index, SrcLoc loc) {
    PpToken *left = &result->items[index - 1], *right = left + 1, joined;
    Str first = pp_spelling(pp, *left), second = pp_spelling(pp, *right);
    pp_spend(pp, first.length + second.length);
    pp->text.count = 0;
    bytes_append(&pp->arena, &pp->text, first.data, first.length);
    bytes_append(&pp->arena, &pp->text, second.data, second.length + 1);
    bool is_token =
        first.length && second.length && lex_whole(&pp->lexer, (Str){pp->text.items, pp->text.count - 1}, &joined);
    pp_cover_names(pp);
    if (!is_token) {
        if (!pp->options->dialect.is_assembly)
            diag_error(pp->diags, loc, "pasting '%.*s' and '%.*s' does not give a valid preprocessing token",
                       STR_ARGS(first), STR_ARGS(second));
        return;
    }
    *left = with_space(pp_token(joined.kind, joined.name, left->loc), space_of(*left));
    memmove(right, right + 1, (--result->count - index) * sizeof *right);
}

static bool has_variadic_tokens(Preprocessor *pp, Call *call) {
    TokenSpan tokens = expanded_argument(pp, call, &VEC_LAST(&call->arguments));
    return tokens.start < tokens.end;
}

// GNU C's `, ## __VA_ARGS__` pastes nothing, and drops the comma if the argument was left out.
static bool is_variadic_operand(const Call *call, const PpToken *token) {
    return token->kind == PP_RAW_PARAMETER && token[-1].kind == PP_PASTE && call->macro->is_variadic &&
           token->name + 1U == call->macro->parameter_count;
}

// Where substitution stands between two operands.
typedef struct {
    uint64_t space; // owed by operands that were empty
    bool has_left;  // the latest operand, with those pasted to it, was not empty
} Seam;

static inline void append(Preprocessor *pp, TokenList *result, TokenSpan operand, uint64_t space, size_t room_after) {
    size_t count = (size_t)(operand.end - operand.start);
    pp_spend(pp, count);
    VEC_RESERVE(&pp->arena, result, count + room_after);
    PpToken *out = result->items + result->count;
    out[0] = with_space(operand.start[0], space);
    for (size_t i = 1; i < count; i++)
        out[i] = operand.start[i];
    result->count += (uint32_t)count;
}

// NOLINTBEGIN(misc-no-recursion): __VA_OPT__ does not nest
static bool substitute(Preprocessor *pp, Call *call, TokenSpan body);

static PpToken stringize_va_opt(Preprocessor *pp, Call *call, const PpToken *token, SrcLoc loc) {
    uint32_t start = call->result.count;
    if (has_variadic_tokens(pp, call))
        substitute(pp, call, (TokenSpan){token + 1, token + 1 + token->name});
    TokenSpan tokens = {call->result.items + start, call->result.items + call->result.count};
    call->result.count = start;
    return stringize(pp, tokens, loc);
}

// Substitutes the operand at the start of `body`, with the `##` before it if there is one. Returns what follows.
static NOINLINE const PpToken *substitute_operand(Preprocessor *pp, Call *call, TokenSpan body, Seam *seam) {
    const PpToken *pasting = body.start->kind == PP_PASTE ? body.start : NULL, *at = body.start;
    while (at->kind == PP_PASTE)
        at++;
    seam->space |= pasting ? 0 : space_of(*at);
    // The parentheses of a __VA_OPT__ that is taken make no difference.
    at += at->kind == PP_VA_OPT && at->name && has_variadic_tokens(pp, call);

    PpToken token = {.bits = at->bits + call->shift};
    TokenSpan operand = {&token, &token + 1};
    Argument *arguments = call->arguments.items;
    bool joins = pasting && seam->has_left, has_space_after = false;
    switch (at->kind) {
    case PP_PARAMETER:
        operand = expanded_argument(pp, call, &arguments[at->name]);
        has_space_after = arguments[at->name].ends_in_space;
        break;
    case PP_RAW_PARAMETER:
        operand = arguments[at->name].raw;
        if (joins && is_variadic_operand(call, at) && VEC_LAST(&call->result).kind == TOKEN_COMMA) {
            call->result.count -= call->omits_variadic;
            seam->space = operand.start < operand.end ? space_of(*operand.start) : 0;
            joins = false;
        }
        break;
    case TOKEN_COMMA:
        if (call->omits_variadic && at + 2 < body.end && is_variadic_operand(call, at + 2))
            operand.end = operand.start;
        break;
    case PP_STRINGIZE: token = stringize(pp, arguments[at->name].raw, token.loc); break;
    case PP_VA_OPT:
        operand.end = operand.start;
        at += at->name;
        break;
    case PP_STRINGIZE_VA_OPT:
        token = stringize_va_opt(pp, call, at, token.loc);
        at += at->name;
        break;
    default: break;
    }

    seam->has_left = joins;
    if (operand.start < operand.end) {
        uint32_t first = call->result.count;
        append(pp, &call->result, operand, seam->space, (size_t)(body.end - at));
        if (joins)
            paste(pp, &call->result, first, (SrcLoc){pasting->loc.offset + (uint32_t)call->shift});
        *seam = (Seam){.has_left = true};
    }
    seam->space |= (uint64_t)has_space_after << PP_SPACE_SHIFT;
    return at + 1;
}

// The result always has room for what is left of the body. True if space follows it.
static bool substitute(Preprocessor *pp, Call *call, TokenSpan body) {
    TokenList *result = &call->result;
    Seam seam = {0};
    VEC_RESERVE(&pp->arena, result, (size_t)(body.end - body.start) + 1);
    uint64_t shift = call->shift;
    for (const PpToken *at = body.start; at < body.end;) {
        if (at->kind < PP_PARAMETER) {
            PpToken *out = result->items + result->count;
            out++->bits = (at++->bits + shift) | seam.space;
            while (at < body.end && at->kind < PP_PARAMETER)
                out++->bits = at++->bits + shift;
            result->count = (uint32_t)(out - result->items);
            seam = (Seam){.has_left = true};
            if (at == body.end)
                break;
        }
        const Argument *argument = at->kind == PP_PARAMETER ? &call->arguments.items[at->name] : NULL;
        if (LIKELY(argument && argument->state == ARGUMENT_PLAIN && argument->raw.start < argument->raw.end)) {
            append(pp, result, argument->raw, seam.space | space_of(*at), (size_t)(body.end - at));
            seam = (Seam){.has_left = true};
            at++;
        } else {
            Seam copy = seam; // lets ours stay in registers
            at = substitute_operand(pp, call, (TokenSpan){at, body.end}, &copy);
            seam = copy;
        }
    }
    return seam.space;
}
// NOLINTEND(misc-no-recursion)

bool pp_substitute(Preprocessor *pp, Call *call) {
    return substitute(pp, call, (TokenSpan){call->macro->tokens, call->macro->tokens + call->macro->body_count});
}
