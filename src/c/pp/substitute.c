// Builds a macro's replacement from its body and its arguments (C17 6.10.3.1 to 6.10.3.3).
//
// There are no placemarker tokens: `##` pastes only if both of its operands left something in the result.
#include "c/pp/state.h"

static TokenSpan raw_argument(const Call *call, const Argument *argument) {
    const PpToken *start = call->raw.items + argument->start;
    return (TokenSpan){start, start + argument->count};
}

static inline TokenSpan expanded_argument(Preprocessor *pp, Call *call, Argument *argument) {
    return argument->state == ARGUMENT_PLAIN ? raw_argument(call, argument) : pp_expand_argument(pp, call, argument);
}

static bool is_literal(PpToken token) {
    return token.kind == TOKEN_STRING || token.kind == TOKEN_CHARACTER;
}

static PpToken stringize(Preprocessor *pp, TokenSpan tokens, SrcLoc loc) {
    Bytes *text = &pp->text;
    text->count = 0;
    VEC_PUSH(&pp->arena, text, '"');
    size_t backslashes = 0;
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
        backslashes = spelling.data[0] == '\\' ? backslashes + 1 : 0;
    }
    if (backslashes % 2) {
        diag_warning(pp->diags, WARN_UNNAMED, loc, "invalid string literal, ignoring final '\\'");
        text->count--;
    }
    VEC_PUSH(&pp->arena, text, '"');
    PpToken token;
    // An unpaired quote among the tokens breaks the string.
    bool has_stray = false;
    for (const PpToken *at = tokens.start; at < tokens.end; at++)
        has_stray |= at->kind == TOKEN_STRAY;
    VEC_PUSH(&pp->arena, text, '\0');
    Str string = {text->items, text->count - 1};
    return pp_make_token(pp, !has_stray || lex_whole(&pp->lexer, string, &token) ? TOKEN_STRING : TOKEN_STRAY, string,
                         loc);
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
static bool is_gnu_comma(const Call *call, const PpToken *right) {
    return right->kind == PP_RAW_PARAMETER && call->macro->is_variadic &&
           right->name + 1U == call->macro->parameter_count && right[-1].kind == PP_PASTE &&
           VEC_LAST(&call->result).kind == TOKEN_COMMA;
}

static void substitute(Preprocessor *pp, Call *call, TokenSpan body);

// NOLINTNEXTLINE(misc-no-recursion): __VA_OPT__ does not nest
static PpToken stringize_va_opt(Preprocessor *pp, Call *call, const PpToken *token, SrcLoc loc) {
    uint32_t start = call->result.count;
    if (has_variadic_tokens(pp, call))
        substitute(pp, call, (TokenSpan){token + 1, token + 1 + token->name});
    TokenSpan tokens = {call->result.items + start, call->result.items + call->result.count};
    call->result.count = start;
    return stringize(pp, tokens, loc);
}

// NOLINTNEXTLINE(misc-no-recursion)
static void substitute(Preprocessor *pp, Call *call, TokenSpan body) {
    TokenList *result = &call->result;
    uint64_t shift = call->shift, space = 0; // the space is owed by operands that were empty
    bool has_left = false;                   // the latest operand, with those pasted to it, was not empty
    const PpToken *pasting = NULL;           // the `##` that waits for its right operand
    VEC_RESERVE(&pp->arena, result, (size_t)(body.end - body.start) + 1);
    for (const PpToken *at = body.start; at < body.end; at++) {
        PpToken token = {.bits = at->bits + shift};
        if (LIKELY(token.kind < PP_PARAMETER && !pasting)) {
            result->items[result->count++].bits = token.bits | space;
            space = 0;
            has_left = true;
            continue;
        }
        if (token.kind == PP_PASTE) {
            pasting = at;
            continue;
        }
        space |= pasting ? 0 : space_of(token);
        TokenSpan operand = {&token, &token + 1};
        uint64_t space_after = 0;
        switch (token.kind) {
        case PP_PARAMETER:
            operand = expanded_argument(pp, call, &call->arguments.items[at->name]);
            space_after = call->arguments.items[at->name].ends_in_space ? PP_SPACE_BIT : 0;
            break;
        case PP_RAW_PARAMETER:
            operand = raw_argument(call, &call->arguments.items[at->name]);
            if (pasting && has_left && is_gnu_comma(call, at)) {
                result->count -= call->omits_variadic;
                space = operand.start < operand.end ? space_of(*operand.start) : 0;
                pasting = NULL;
            }
            break;
        case PP_STRINGIZE:
            token = stringize(pp, raw_argument(call, &call->arguments.items[at->name]), token.loc);
            break;
        case PP_VA_OPT:
            if (at->name && has_variadic_tokens(pp, call))
                continue;
            at += at->name;
            operand.end = operand.start;
            break;
        case PP_STRINGIZE_VA_OPT:
            token = stringize_va_opt(pp, call, at, token.loc);
            at += at->name;
            break;
        default: break;
        }

        size_t count = (size_t)(operand.end - operand.start);
        if (count) {
            pp_spend(pp, count);
            VEC_RESERVE(&pp->arena, result, count + (size_t)(body.end - at));
            uint32_t first = result->count;
            result->items[first] = with_space(*operand.start, space);
            for (size_t i = 1; i < count; i++)
                result->items[first + i] = operand.start[i];
            result->count += (uint32_t)count;
            space = 0;
            if (pasting && has_left)
                paste(pp, result, first, (SrcLoc){pasting->loc.offset + (uint32_t)shift});
        }
        space |= space_after;
        has_left = count || (pasting && has_left);
        pasting = NULL;
    }
}

void pp_substitute(Preprocessor *pp, Call *call) {
    substitute(pp, call, (TokenSpan){call->macro->tokens, call->macro->tokens + call->macro->body_count});
}
