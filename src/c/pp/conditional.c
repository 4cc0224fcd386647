// Conditional inclusion (C17 6.10.1). A false group is never turned into tokens: the lexer jumps from `#` to `#`.
#include "c/pp/state.h"

static bool opens_chain(PpToken directive) {
    return directive.name == NAME_IF || directive.name == NAME_IFDEF || directive.name == NAME_IFNDEF;
}

bool pp_is_conditional(const Preprocessor *pp, PpToken directive) {
    if (directive.name == NAME_ELIFDEF || directive.name == NAME_ELIFNDEF)
        return pp->options->dialect.gnu || pp->options->dialect.standard >= C23;
    return directive.name >= NAME_IF && directive.name <= NAME_ENDIF;
}

// The X of a line that is `!defined X` or `!defined(X)`.
static Name negated_name(const TokenList *line) {
    const PpToken *tokens = line->items;
    if (line->count < 3 || tokens[0].kind != TOKEN_BANG || tokens[1].name != NAME_DEFINED)
        return (Name){0};
    return (Name){line->count == 3                                         ? tokens[2].name
                  : line->count == 5 && tokens[2].kind == TOKEN_LEFT_PAREN ? tokens[3].name
                                                                           : 0};
}

// Sets `guard` if the condition is only that a macro is not defined.
static bool test_condition(Preprocessor *pp, PpToken directive, Name *guard) {
    const PpToken *line = pp_lex_line(pp);
    if (directive.name == NAME_IF || directive.name == NAME_ELIF) {
        *guard = negated_name(&pp->line);
        return pp_evaluate(pp, directive);
    }
    bool is_negated = directive.name == NAME_IFNDEF || directive.name == NAME_ELIFNDEF;
    if (!pp_check_macro_name(pp, line[0], directive))
        return false;
    pp_expect_end(pp, line[1], directive);
    guard->id = is_negated ? line[0].name : 0;
    return pp_is_defined(pp, line[0].name) != is_negated;
}

// Runs an #elif, #else or #endif of the innermost chain. True if the text after it is to be read.
static bool continue_chain(Preprocessor *pp, PpToken directive) {
    Conditional *chain = &VEC_LAST(&pp->conditionals);
    if (directive.name == NAME_ENDIF) {
        pp_finish_directive(pp, directive);
        pp_file(pp)->guard = chain->guard;
        pp->conditionals.count--;
        return true;
    }
    if (chain->directive == NAME_ELSE)
        diag_note(diag_error(pp->diags, directive.loc, "#%s after #else", pp_spelling(pp, directive).data), chain->loc,
                  "the conditional began here");
    chain->directive = directive.name;
    chain->guard = (Name){0};
    if (directive.name == NAME_ELSE)
        pp_finish_directive(pp, directive);
    if (chain->is_taken)
        return false;
    Name guard;
    chain->is_taken = directive.name == NAME_ELSE || test_condition(pp, directive, &guard);
    return chain->is_taken;
}

static void skip_groups(Preprocessor *pp) {
    for (size_t depth = 0; lex_skip_to_directive(&pp->lexer);) {
        PpToken directive = lex_skipped_directive(&pp->lexer);
        pp_cover_names(pp);
        if (!pp_is_conditional(pp, directive))
            continue;
        if (opens_chain(directive))
            depth++;
        else if (depth)
            depth -= directive.name == NAME_ENDIF;
        else if (continue_chain(pp, directive))
            return;
    }
}

void pp_run_conditional(Preprocessor *pp, PpToken directive, bool is_first_in_file) {
    bool is_read = true;
    if (opens_chain(directive)) {
        Name guard = {0};
        is_read = test_condition(pp, directive, &guard);
        VEC_PUSH(&pp->arena, &pp->conditionals,
                 (Conditional){directive.loc, directive.name, is_read, is_first_in_file ? guard : (Name){0}});
    } else if (pp->conditionals.count > pp_file(pp)->outer_conditionals) {
        is_read = continue_chain(pp, directive);
    } else {
        diag_error(pp->diags, directive.loc, "#%s without #if", pp_spelling(pp, directive).data);
        pp_lex_prose(pp);
    }
    if (!is_read)
        skip_groups(pp);
}

void pp_close_conditionals(Preprocessor *pp) {
    for (; pp->conditionals.count > pp_file(pp)->outer_conditionals; pp->conditionals.count--) {
        const Conditional *chain = &VEC_LAST(&pp->conditionals);
        diag_error(pp->diags, chain->loc, "unterminated #%s: the file ends before its #endif",
                   name_text(pp->names, (Name){chain->directive}).data);
    }
}
