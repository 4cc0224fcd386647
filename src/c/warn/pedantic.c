// -pedantic: what GNU C allows and the chosen standard does not.
#include "c/warn/warn.h"

enum { NO_STANDARD = C23 + 1 };

static void report(Parser *p, unsigned standard, const char *what, SrcLoc loc) {
    static const struct {
        const char *name;
        Warning gate; // its -Wno- form allows that standard's features
    } standards[] = {
        [C99] = {"C99", WARN_C99_IN_C89}, [C11] = {"C11", WARN_C11_IN_C99}, [C23] = {"C23", WARN_C23_IN_C11}};
    if (standard == NO_STANDARD)
        diag_constraint(p->diags, WARN_PEDANTIC, loc, "ISO C does not allow %s", what);
    else if (p->dialect->standard < standard && diag_is_enabled_at(p->diags, standards[standard].gate, loc))
        diag_constraint(p->diags, WARN_PEDANTIC, loc, "ISO C does not allow %s before %s", what,
                        standards[standard].name);
}

void report_extension(Parser *p, Extension extension, SrcLoc loc) {
#define AS_ROW(id, standard, text) {standard, text},
    static const struct {
        uint8_t standard;
        const char *text;
    } extensions[] = {EXTENSIONS(AS_ROW)};
    report(p, extensions[extension].standard, extensions[extension].text, loc);
}

// GNU C's own spellings, such as `__thread`, are reserved names that no standard speaks of.
static void check_keyword(Parser *p, Token keyword) {
    static const uint8_t standards[TOKEN_KIND_COUNT] = {
        [KEYWORD_BOOL] = C99,           [KEYWORD_COMPLEX] = C99,       [KEYWORD_ALIGNAS] = C11,
        [KEYWORD_ALIGNOF] = C11,        [KEYWORD_ATOMIC] = C11,        [KEYWORD_GENERIC] = C11,
        [KEYWORD_NORETURN] = C11,       [KEYWORD_STATIC_ASSERT] = C11, [KEYWORD_THREAD_LOCAL] = C11,
        [KEYWORD_BIT_INT] = C23,        [KEYWORD_FLOAT32] = C23,       [KEYWORD_FLOAT32X] = C23,
        [KEYWORD_FLOAT64] = C23,        [KEYWORD_FLOAT64X] = C23,      [KEYWORD_FLOAT128] = C23,
        [KEYWORD_INT128] = NO_STANDARD,
    };
    const char *text = token_kind_text(keyword.kind);
    if (standards[keyword.kind] && str_equal(name_text(p->unit->names, token_name(keyword)), str_from(text)))
        report(p, standards[keyword.kind], arena_format(&p->trees, "'%s'", text), keyword.loc);
}

void check_leading_tokens(Parser *p) {
    if (token_is_keyword(*p->at))
        check_keyword(p, *p->at);
    else if (next_is(p, TOKEN_AND_AND))
        report_extension(p, EXTENSION_LABEL_ADDRESS, here(p));
    else if (next_is(p, TOKEN_LEFT_PAREN) && p->at[1].kind == TOKEN_LEFT_BRACE)
        report_extension(p, EXTENSION_STATEMENT_EXPRESSION, here(p));
}

void check_long_long(Parser *p, SrcLoc loc) {
    if (p->depths.extension)
        return;
    bool is_foreign = p->dialect->standard < C99 && p->checks.is_pedantic;
    (is_foreign ? diag_constraint : diag_warning)(p->diags, WARN_LONG_LONG, loc,
                                                  "ISO C does not allow 'long long' before C99");
}

void check_number(Parser *p, Token token, const NumberLiteral *number) {
    Str text = name_text(p->unit->names, token_name(token));
    if (str_starts_with(text, STR("0b")) || str_starts_with(text, STR("0B")))
        uses_extension(p, EXTENSION_BINARY_CONSTANT, token.loc);
    if (number->is_imaginary)
        uses_extension(p, EXTENSION_IMAGINARY_CONSTANT, token.loc);
    if (!number->is_float && number->long_count == 2)
        check_long_long(p, token.loc);
}
