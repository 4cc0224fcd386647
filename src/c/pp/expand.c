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
    if (pp_find_token(pp, REACH_FILE))
        return context_take(pp->context);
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
    call->arguments.count = call->raw.count = call->expanded.count = call->result.count = 0;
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
    return true;
}

void pp_report_poison(Preprocessor *pp, PpToken token) {
    // A macro that was defined before the poisoning may still use the name. Directives are checked as they are read.
    if (pp->context == pp->contexts)
        diag_error(pp->diags, token.loc, "attempt to use poisoned '%.*s'", STR_ARGS(pp_spelling(pp, token)));
}

// Reads through the closing parenthesis. False if there is none.
static bool collect_arguments(Preprocessor *pp, Call *call) {
    enum { SPAN = 64 };
    uint32_t last = call->macro->is_variadic ? call->macro->parameter_count - 1 : UINT32_MAX, depth = 0;
    Argument argument = {0};
    while (pp_find_token(pp, REACH_FILE)) {
        VEC_RESERVE(&pp->arena, &call->raw, SPAN);
        Context *context = pp->context;
        const PpToken *next = context->next, *end = next + MIN(context->end - next, SPAN);
        PpToken *out = call->raw.items + call->raw.count;
        bool is_closed = false;
        while (next < end && !is_closed) {
            PpToken token = {.bits = next++->bits + context->shift};
            const Macro *macro = pp->macros[token.name];
            if (macro) {
                if (UNLIKELY(macro->kind == MACRO_POISONED))
                    pp_report_poison(pp, token);
                argument.state = ARGUMENT_HAS_MACROS;
                *out++ = macro->is_disabled ? with_kind(token, PP_PAINTED) : token;
                continue;
            }
            unsigned kind = token.kind;
            if (!depth && (kind == TOKEN_RIGHT_PAREN || (kind == TOKEN_COMMA && call->arguments.count != last))) {
                argument.count = (uint32_t)(out - call->raw.items) - argument.start;
                VEC_PUSH(&pp->arena, &call->arguments, argument);
                argument = (Argument){.start = argument.start + argument.count};
                is_closed = kind == TOKEN_RIGHT_PAREN;
                continue;
            }
            depth += (kind == TOKEN_LEFT_PAREN) - (kind == TOKEN_RIGHT_PAREN);
            *out = token;
            out += kind != PP_COMMENT;
        }
        context->next = next;
        call->raw.count = (uint32_t)(out - call->raw.items);
        if (is_closed)
            return true;
    }
    return false;
}

static bool check_argument_count(Preprocessor *pp, Call *call, PpToken name) {
    const Macro *macro = call->macro;
    uint32_t given = call->arguments.count, wanted = macro->parameter_count;
    // With `...` alone, an empty argument cannot be told from none. GNU C takes it for none.
    call->omits_variadic =
        macro->is_variadic && (given + 1 == wanted || (wanted == 1 && !call->raw.count && pp->options->dialect.gnu));
    if (LIKELY(given == wanted) || (!wanted && given == 1 && !call->raw.count))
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

TokenSpan pp_expand_argument(Preprocessor *pp, Call *call, Argument *argument) {
    TokenList *out = &call->expanded;
    if (argument->state == ARGUMENT_HAS_MACROS) {
        argument->state = ARGUMENT_EXPANDED;
        argument->expanded_start = out->count;
        const PpToken *raw = call->raw.items + argument->start;
        push(pp, NULL, (TokenSpan){raw, raw + argument->count}, 0);
        VEC_RESERVE(&pp->arena, out, 1);
        uint64_t space = 0;
        while (pp_find_token(pp, REACH_TEXT)) {
            PpToken token = context_take(pp->context);
            token.bits |= space;
            space = space_of(token);
            if (pp->macros[token.name]) {
                PpToken name = token;
                if (pp_expand(pp, &name))
                    continue;
                token = name;
            }
            VEC_PUSH(&pp->arena, out, token);
            space = 0;
        }
        pp->context--;
        argument->expanded_count = out->count - argument->expanded_start;
        argument->ends_in_space = space;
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
    pp_substitute(pp, call);
    if (!call->result.count)
        return;
    Context *context = push(pp, macro, span_of(&call->result), 0);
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
        pp_spend(pp, call->raw.count);
        is_valid = is_valid && check_argument_count(pp, call, name);
    }
    if (is_valid)
        push_result(pp, macro, call, name.loc);
    pp->call = call->outer;
    return is_valid;
}

static inline bool expand_in_place(Preprocessor *pp, Macro *macro, PpToken *token) {
    uint64_t shift = trace_expansion(pp, macro, token->loc);
    if (macro->body_count == 1 && !pp->macros[macro->tokens[0].name]) {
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
        macro = pp_read_predefined(pp, token->name);
    switch (macro->kind) {
    case MACRO_OBJECT: return expand_in_place(pp, macro, token);
    case MACRO_PASTING_OBJECT:
    case MACRO_FUNCTION: return expand_call(pp, macro, *token);
    case MACRO_BUILTIN: return pp_expand_builtin(pp, macro, token);
    default: pp_report_poison(pp, *token); return false;
    }
}
