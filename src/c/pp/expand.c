// Macro replacement (C17 6.10.3): finding invocations, collecting their arguments, and rescanning.
#include "c/pp/state.h"

enum {
    // What one invocation in the source may lead to. Each token moved costs 1.
    EXPANSION_BUDGET = 1 << 26,
    COST_OF_EXPANSION = 8,
    // Arguments are expanded by recursion, so this bounds the stack.
    DEEPEST_CALL = 4000,
};

void pp_refuse_expansion(Preprocessor *pp) {
    diag_fatal(pp->diags, pp->outermost,
               "this macro expands to too much: the limit is %d tokens, counting those on the way", EXPANSION_BUDGET);
}

// Contexts

static NOINLINE void grow_contexts(Preprocessor *pp) {
    size_t count = (size_t)(pp->contexts_end - pp->contexts), grown = 2 * count;
    Context *contexts = ARENA_ARRAY(&pp->arena, Context, grown);
    memcpy(contexts, pp->contexts, count * sizeof *contexts);
    pp->context = contexts + (pp->context - pp->contexts);
    pp->contexts = contexts;
    pp->contexts_end = contexts + grown;
}

static inline Context *push(Preprocessor *pp, Macro *macro, TokenSpan tokens, uint64_t shift) {
    if (UNLIKELY(pp->context + 1 == pp->contexts_end))
        grow_contexts(pp);
    Context *context = ++pp->context;
    context->next = tokens.start;
    context->end = tokens.end;
    context->shift = shift;
    context->macro = macro;
    context->ends_in_space = false;
    return context;
}

void pp_push(Preprocessor *pp, Macro *macro, TokenSpan tokens) {
    push(pp, macro, tokens, 0);
}

void pp_begin_line(Preprocessor *pp, const PpToken *first) {
    pp->in_directive = true;
    push(pp, NULL, (TokenSpan){first, pp->line.items + pp->line.count}, 0);
    if (pp->context == pp->contexts + 1 && !pp->call->depth) {
        pp->budget = EXPANSION_BUDGET;
        pp->outermost = first->loc;
    }
}

void pp_end_line(Preprocessor *pp) {
    for (; pp->context->macro; pp->context--)
        pp->context->macro->is_disabled = false;
    pp->context--;
    pp->in_directive = false;
}

PpToken pp_next_raw(Preprocessor *pp) {
    while (pp_find_token(pp, REACH_FILE)) {
        PpToken token = context_take(pp->context);
        if (LIKELY(token.kind != PP_COMMENT))
            return token;
    }
    return pp->in_directive ? pp->line.items[pp->line.count] : pp_token(TOKEN_END, 0, pp->outermost);
}

PpToken pp_next(Preprocessor *pp) {
    for (uint64_t space = 0;;) {
        PpToken token = pp_next_raw(pp);
        space |= space_of(token);
        if (!pp->macros[token.name] || !pp_expand(pp, &token))
            return with_space(token, space);
    }
}

// Arguments

Call *pp_enter_call(Preprocessor *pp, const Macro *macro, SrcLoc loc) {
    Call *outer = pp->call;
    if (UNLIKELY(!outer->inner)) {
        if (outer->depth == DEEPEST_CALL)
            diag_fatal(pp->diags, source_outermost(pp->sources, loc), "macro arguments are nested more than %d deep",
                       DEEPEST_CALL);
        outer->inner = ARENA_NEW(&pp->arena, Call);
        *outer->inner = (Call){.outer = outer, .depth = outer->depth + 1};
    }
    Call *call = pp->call = outer->inner;
    call->macro = macro;
    call->expanded.count = call->result.count = 0;
    return call;
}

static bool accept_left_paren(Preprocessor *pp) {
    if (!pp_find_token(pp, REACH_TEXT))
        return false;
    const PpToken *next = pp->context->next;
    while (UNLIKELY(next->kind == PP_COMMENT) && next + 1 < pp->context->end)
        next++;
    if (next->kind != TOKEN_LEFT_PAREN)
        return false;
    pp->context->next = next + 1;
    pp->has_passed_space = false;
    return true;
}

void pp_report_poison(Preprocessor *pp, PpToken token) {
    // A macro that was defined before the poisoning may still use the name. Directives are checked as they are read.
    if (pp->context == pp->contexts)
        diag_error(pp->diags, token.loc, "attempt to use poisoned '%.*s'", STR_ARGS(pp_spelling(pp, token)));
}

// Divides `tokens` at their commas. Returns the closing parenthesis, or NULL if they end before it.
static const PpToken *split_arguments(Preprocessor *pp, Call *call, TokenSpan tokens) {
    // Sums of these tell a comma or a closing parenthesis at depth 0 from all else by one comparison.
    enum { STEP = 2 };
    static const int8_t steps[128] = {[TOKEN_LEFT_PAREN] = STEP, [TOKEN_RIGHT_PAREN] = -STEP};
    static const int8_t dips[128] = {[TOKEN_COMMA] = -1};
    const uint8_t *roles = pp->roles;
    uint32_t last = call->macro->is_variadic ? call->macro->parameter_count - 1 : UINT32_MAX;
    call->arguments.count = 0;
    for (const PpToken *start = tokens.start, *at = start;; start = ++at) {
        int64_t depth = call->arguments.count == last;
        uint8_t any_role = 0;
        for (;; at++) {
            if (at == tokens.end)
                return NULL;
            depth += steps[at->kind];
            if (depth + dips[at->kind] < 0)
                break;
            any_role |= roles[at->name];
        }
        VEC_RESERVE(&pp->arena, &call->arguments, 1);
        call->arguments.items[call->arguments.count++] =
            (Argument){.raw = {start, at}, .state = any_role & WAS_MACRO ? ARGUMENT_MAY_EXPAND : ARGUMENT_PLAIN};
        if (at->kind == TOKEN_RIGHT_PAREN)
            return at;
    }
}

// Copies the tokens through the closing parenthesis, wherever they are. False if there is none.
static NOINLINE bool gather_arguments(Preprocessor *pp, Call *call) {
    call->gathered.count = 0;
    for (int64_t depth = 0; depth >= 0;) {
        if (!pp_find_token(pp, REACH_FILE))
            return false;
        PpToken token = context_take(pp->context);
        depth += (token.kind == TOKEN_LEFT_PAREN) - (token.kind == TOKEN_RIGHT_PAREN);
        const Macro *macro = pp->macros[token.name];
        if (macro && macro->kind == MACRO_POISONED)
            pp_report_poison(pp, token);
        if (token.kind != PP_COMMENT)
            VEC_PUSH(&pp->arena, &call->gathered, macro && macro->is_disabled ? with_kind(token, PP_PAINTED) : token);
    }
    pp->has_passed_space = false;
    return true;
}

// Arguments mostly lie in one context, and then stay there. They need no paint yet, since that context
// outlives the replacement, and so does each macro that is disabled now.
static bool collect_arguments(Preprocessor *pp, Call *call) {
    Context *context = pp->context;
    const PpToken *start = context->next, *close = NULL;
    if (LIKELY(!context->shift && !pp->has_poison && !pp->lexer.keeps_comments))
        close = split_arguments(pp, call, (TokenSpan){start, context->end});
    if (LIKELY(close)) {
        context->next = close + 1;
    } else {
        if (!gather_arguments(pp, call))
            return false;
        start = call->gathered.items;
        close = split_arguments(pp, call, span_of(&call->gathered));
    }
    pp_spend(pp, (size_t)(close - start));
    return true;
}

static bool check_argument_count(Preprocessor *pp, Call *call, PpToken name) {
    const Macro *macro = call->macro;
    uint32_t given = call->arguments.count, wanted = macro->parameter_count;
    bool is_empty = given == 1 && call->arguments.items->raw.start == call->arguments.items->raw.end;
    // With `...` alone, an empty argument cannot be told from none. GNU C takes it for none.
    call->omits_variadic = macro->is_variadic && (given + 1 == wanted || (is_empty && pp->options->dialect.gnu));
    if (LIKELY(given == wanted) || (!wanted && is_empty))
        return true;
    if (macro->is_variadic && given + 1 == wanted) {
        VEC_PUSH(&pp->arena, &call->arguments, (Argument){0});
        return true;
    }
    wanted -= macro->is_variadic;
    Diag *diag = diag_error(pp->diags, name.loc, "macro '%.*s' takes %s%u argument%s, but is given %u",
                            STR_ARGS(pp_spelling(pp, name)), macro->is_variadic ? "at least " : "", wanted,
                            wanted == 1 ? "" : "s", given);
    diag_note(diag, macro->loc, "it is defined here");
    return false;
}

static uint64_t take_passed_space(Preprocessor *pp) {
    uint64_t space = (uint64_t)pp->has_passed_space << PP_SPACE_SHIFT;
    pp->has_passed_space = false;
    return space;
}

// Appends the expansion of `tokens` to `out`. True if space follows it.
static bool expand_alone(Preprocessor *pp, TokenSpan tokens, TokenList *out) {
    push(pp, NULL, tokens, 0);
    pp->has_passed_space = false;
    uint64_t space = 0; // owed by macros that have left no token yet
    while (pp_find_token(pp, REACH_TEXT)) {
        space |= take_passed_space(pp);
        Context *context = pp->context;
        const PpToken *next = context->next, *end = context->end;
        VEC_RESERVE(&pp->arena, out, (size_t)(end - next));
        PpToken *to = out->items + out->count;
        Macro **macros = pp->macros;
        for (uint64_t shift = context->shift; next < end && !macros[next->name]; space = 0)
            to++->bits = (next++->bits + shift) | space;
        out->count = (uint32_t)(to - out->items);
        context->next = next;
        if (next == end)
            continue;
        PpToken token = {.bits = context_take(context).bits | space};
        space = space_of(token);
        if (!pp_expand(pp, &token)) {
            out->items[out->count++] = token;
            space = 0;
        }
    }
    pp->context--;
    return space | take_passed_space(pp);
}

TokenSpan pp_expand_argument(Preprocessor *pp, Call *call, Argument *argument) {
    TokenList *out = &call->expanded;
    if (argument->state == ARGUMENT_MAY_EXPAND) {
        argument->state = ARGUMENT_EXPANDED;
        argument->expanded_start = out->count;
        argument->ends_in_space = expand_alone(pp, argument->raw, out);
        argument->expanded_count = out->count - argument->expanded_start;
    }
    const PpToken *start = out->items + argument->expanded_start;
    return (TokenSpan){start, start + argument->expanded_count};
}

// Invocations

static inline uint64_t trace_expansion(Preprocessor *pp, const Macro *macro, SrcLoc use) {
    pp_spend(pp, COST_OF_EXPANSION + macro->body_count);
    if (!macro->body_count)
        return 0;
    uint32_t shift = source_add_expansion(pp->sources, macro->loc, macro->size, use);
    if (UNLIKELY(!shift))
        pp->is_untraced = true;
    return shift;
}

static void push_result(Preprocessor *pp, Macro *macro, Call *call, SrcLoc use) {
    call->shift = trace_expansion(pp, macro, use);
    bool ends_in_space = pp_substitute(pp, call);
    if (!call->result.count && !ends_in_space)
        return;
    Context *context = push(pp, macro, span_of(&call->result), 0);
    context->ends_in_space = ends_in_space;
    TokenList spare = context->buffer;
    context->buffer = call->result;
    call->result = spare;
    macro->is_disabled = true;
}

static NOINLINE bool expand_call(Preprocessor *pp, Macro *macro, PpToken name) {
    if (macro->kind == MACRO_FUNCTION && !accept_left_paren(pp))
        return false;
    Call *call = pp_enter_call(pp, macro, name.loc);
    bool is_valid = true;
    if (macro->kind == MACRO_FUNCTION) {
        is_valid = collect_arguments(pp, call);
        if (!is_valid)
            diag_error(pp->diags, name.loc, "unterminated argument list invoking macro '%.*s'",
                       STR_ARGS(pp_spelling(pp, name)));

        is_valid = is_valid && check_argument_count(pp, call, name);
    }
    if (is_valid)
        push_result(pp, macro, call, name.loc);
    pp->call = call->outer;
    return is_valid;
}

static inline bool expand_in_place(Preprocessor *pp, Macro *macro, PpToken *token) {
    uint64_t shift = trace_expansion(pp, macro, token->loc);
    if (macro->body_count == 1 && !pp->macros[macro->tokens[0].name] && LIKELY(!pp->keeps_macro_comments)) {
        token->bits = (macro->tokens[0].bits + shift) | space_of(*token);
        return false;
    }
    push(pp, macro, (TokenSpan){macro->tokens, macro->tokens + macro->body_count}, shift);
    macro->is_disabled = true;
    return true;
}

bool pp_expand(Preprocessor *pp, PpToken *token) {
    Macro *macro = pp->macros[token->name];
    if (UNLIKELY(macro->is_disabled || token->kind == PP_PAINTED)) {
        *token = with_kind(*token, PP_PAINTED);
        return false;
    }
    if (pp->context == pp->contexts) {
        pp->budget = EXPANSION_BUDGET;
        pp->outermost = token->loc;
    }
    if (UNLIKELY(macro->kind == MACRO_UNREAD))
        macro = pp_read_macro(pp, token->name);
    switch (macro->kind) {
    case MACRO_OBJECT: return expand_in_place(pp, macro, token);
    case MACRO_PASTING_OBJECT:
    case MACRO_FUNCTION: return expand_call(pp, macro, *token);
    case MACRO_BUILTIN: return pp_expand_builtin(pp, macro, token);
    default: pp_report_poison(pp, *token); return false;
    }
}
