// GCC's assertions, an old way to ask about the target: `#assert cpu(x86_64)` and `#if #cpu(x86_64)`.
#include "c/pp/state.h"

// Each is kept as text, such as "cpu(x86_64)". A predicate alone is "cpu(", which starts all of its answers.
static const char *const target_assertions[] = {"system(linux)", "system(unix)", "system(posix)", "cpu(x86_64)",
                                                "machine(x86_64)"};

static void assert_target(Preprocessor *pp) {
    if (pp->assertions.capacity || pp->options->no_system_macros)
        return;
    for (size_t i = 0; i < COUNT_OF(target_assertions); i++)
        VEC_PUSH(&pp->arena, &pp->assertions, target_assertions[i]);
}

// NULL after an error.
static const char *read_assertion(Preprocessor *pp, bool needs_answer) {
    assert_target(pp);
    PpToken predicate = pp_next_raw(pp);
    diag_warning(pp->diags, WARN_DEPRECATED, predicate.loc, "assertions are a deprecated extension");
    if (!is_identifier(predicate)) {
        diag_error(pp->diags, predicate.loc, "expected a predicate, found %s", pp_describe(pp, predicate));
        return NULL;
    }
    const char *name = pp_spelling(pp, predicate).data;
    bool has_answer = pp_find_token(pp, REACH_TEXT) && pp->context->next->kind == TOKEN_LEFT_PAREN;
    if (!has_answer && !needs_answer)
        return arena_format(&pp->arena, "%s(", name);

    TokenList answer = {0};
    PpToken token = pp_next_raw(pp);
    while (has_answer && (token = pp_next_raw(pp)).kind != TOKEN_RIGHT_PAREN && token.kind != TOKEN_END)
        VEC_PUSH(&pp->arena, &answer, token);
    if (!answer.count || token.kind == TOKEN_END) {
        diag_error(pp->diags, token.loc, "predicate '%s' needs an answer in parentheses", name);
        return NULL;
    }
    pp->text.count = 0;
    pp_append_spellings(pp, &pp->text, span_of(&answer));
    return arena_format(&pp->arena, "%s(%.*s)", name, STR_ARGS(bytes_text(&pp->text)));
}

static bool matches(const char *assertion, const char *query) {
    return str_starts_with(str_from(assertion), str_from(query));
}

bool pp_test_assertion(Preprocessor *pp) {
    const char *query = read_assertion(pp, false);
    VEC_EACH(assertion, &pp->assertions)
        if (query && matches(*assertion, query))
            return true;
    return false;
}

void pp_run_assertion(Preprocessor *pp, PpToken directive) {
    pp_begin_line(pp, pp_lex_line(pp));
    const char *text = read_assertion(pp, directive.name == NAME_ASSERT);
    if (text)
        pp_expect_end(pp, pp_next_raw(pp), directive);
    pp_end_line(pp);
    if (text && directive.name == NAME_ASSERT)
        VEC_PUSH(&pp->arena, &pp->assertions, text);
    else if (text)
        VEC_EACH(assertion, &pp->assertions)
            *assertion = matches(*assertion, text) ? "" : *assertion;
}
