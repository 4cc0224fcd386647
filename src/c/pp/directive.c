// Tells the directives apart, and runs those too small for a file of their own.
#include "c/literal.h"
#include "c/pp/state.h"

const PpToken *pp_lex_line(Preprocessor *pp) {
    lex_line(&pp->lexer, &pp->line);
    pp_cover_names(pp);
    if (UNLIKELY(pp->has_poison) && !pp->lexer.quiet)
        VEC_EACH(token, &pp->line)
            if (pp_is_poisoned(pp, token->name))
                pp_report_poison(pp, *token);
    return pp->line.items;
}

void pp_expect_end(Preprocessor *pp, PpToken token, PpToken directive) {
    if (token.kind == TOKEN_END)
        return;
    Warning warning = directive.name == NAME_ELSE || directive.name == NAME_ENDIF ? WARN_ENDIF_LABELS : WARN_UNNAMED;
    diag_constraint(pp->diags, warning, token.loc, "extra tokens at end of #%s directive",
                    pp_spelling(pp, directive).data);
}

void pp_finish_directive(Preprocessor *pp, PpToken directive) {
    if (!lex_line_ending(&pp->lexer))
        pp_expect_end(pp, *pp_lex_line(pp), directive);
}

bool pp_check_macro_name(Preprocessor *pp, PpToken token, PpToken directive) {
    bool changes_it = directive.name == NAME_DEFINE || directive.name == NAME_UNDEF;
    if (token.kind == TOKEN_END)
        diag_error(pp->diags, token.loc, "no macro name given in #%s directive", pp_spelling(pp, directive).data);
    else if (token.kind != TOKEN_IDENTIFIER)
        diag_error(pp->diags, token.loc, "macro names must be identifiers");
    else if (token.name == NAME_DEFINED && changes_it)
        diag_error(pp->diags, token.loc, "'defined' cannot be used as a macro name");
    else
        return !pp_is_poisoned(pp, token.name);
    return false;
}

const char *pp_string_value(Preprocessor *pp, PpToken string) {
    pp->text.count = 0;
    literal_append_string(pp->diags, string.loc, pp_spelling(pp, string), ENCODING_PLAIN, &pp->arena, &pp->text);
    return arena_string(&pp->arena, bytes_text(&pp->text));
}

static bool read_line_number(Preprocessor *pp, PpToken token, uint32_t *line) {
    Str digits = pp_spelling(pp, token);
    if (token.kind != TOKEN_NUMBER || strspn(digits.data, "0123456789'") != digits.length) {
        diag_error(pp->diags, token.loc, "expected a line number in decimal digits, found %s", pp_describe(pp, token));
        return false;
    }
    bool overflow = false;
    *line = 0;
    for (const char *at = digits.data; *at; at++)
        if (*at != '\'')
            overflow |= __builtin_mul_overflow(*line, 10, line) | __builtin_add_overflow(*line, *at - '0', line);
    if (overflow)
        diag_constraint(pp->diags, WARN_UNNAMED, token.loc, "line number out of range");
    return true;
}

// After the file's name in `# 12 "file" 1 3`. Returns the one that says whether a file starts or resumes.
static int read_marker_flags(Preprocessor *pp, Presumed *presumed) {
    int step = 0;
    presumed->in_system_header = false;
    for (PpToken token; (token = pp_next_raw(pp)).kind != TOKEN_END;) {
        Str flag = pp_spelling(pp, token);
        if (flag.length != 1 || flag.data[0] < '1' || flag.data[0] > '4')
            diag_error(pp->diags, token.loc, "invalid flag %s in line marker", pp_describe(pp, token));
        else if (flag.data[0] < '3')
            step = flag.data[0] - '0';
        else
            presumed->in_system_header = true;
    }
    return step;
}

// A marker that resumes a file need not name it. Returns the flag, or 0 if there is nothing to resume.
static int follow_marker(Preprocessor *pp, Presumed *presumed, int flag) {
    if (flag == 1)
        VEC_PUSH(&pp->arena, &pp->marked_paths, pp_file(pp)->presumed_path);
    if (flag != 2)
        return flag;
    if (!pp->marked_paths.count)
        return 0;
    const char *outer = pp->marked_paths.items[--pp->marked_paths.count];
    presumed->path = *presumed->path ? presumed->path : outer;
    return flag;
}

// `#line 12 "file"`, or a line marker, whose `directive` is its number.
static void run_line(Preprocessor *pp, PpToken directive) {
    bool is_marker = directive.kind == TOKEN_NUMBER;
    Presumed presumed = {.path = pp_file(pp)->presumed_path, .in_system_header = pp->lexer.input.is_system};
    int flag = 0;
    pp_begin_line(pp, pp_lex_line(pp));
    bool is_valid = read_line_number(pp, is_marker ? directive : pp_next(pp), &presumed.line);
    PpToken name = pp_next(pp);
    if (is_valid && pp_is_plain_string(pp, name)) {
        presumed.path = pp_string_value(pp, name);
        if (is_marker)
            flag = follow_marker(pp, &presumed, read_marker_flags(pp, &presumed));
        else
            pp_expect_end(pp, pp_next(pp), directive);
    } else if (is_valid && name.kind != TOKEN_END) {
        diag_error(pp->diags, name.loc, "expected a file name in quotes, found %s", pp_describe(pp, name));
        is_valid = false;
    }
    pp_end_line(pp);
    if (is_valid)
        pp_presume(pp, presumed, flag);
}

const PpToken *pp_lex_prose(Preprocessor *pp) {
    pp->lexer.quiet = true;
    pp_lex_line(pp);
    pp->lexer.quiet = false;
    return pp->line.items;
}

static void run_message(Preprocessor *pp, PpToken directive) {
    pp_lex_prose(pp);
    pp->text.count = 0;
    bytes_append(&pp->arena, &pp->text, " ", 1);
    pp_append_spellings(pp, &pp->text, span_of(&pp->line));
    Str text = {pp->text.items, pp->line.count ? pp->text.count : 0};
    if (directive.name == NAME_ERROR)
        diag_error(pp->diags, directive.loc, "#error%.*s", STR_ARGS(text));
    else
        diag_warning(pp->diags, WARN_CPP, directive.loc, "#warning%.*s", STR_ARGS(text));
}

// The string is only a remark, so an object does not keep it.
static void run_ident(Preprocessor *pp, PpToken directive) {
    pp_begin_line(pp, pp_lex_line(pp));
    PpToken string = pp_next(pp);
    if (string.kind != TOKEN_STRING)
        diag_error(pp->diags, string.loc, "#%s needs a string, found %s", pp_spelling(pp, directive).data,
                   pp_describe(pp, string));
    else
        pp_expect_end(pp, pp_next(pp), directive);
    if (string.kind == TOKEN_STRING && pp->printer)
        print_ident(pp->printer, string);
    pp_end_line(pp);
}

// In assembly it is a comment.
static void refuse_directive(Preprocessor *pp, PpToken directive) {
    if (pp->options->dialect.is_assembly) {
        pp_lex_prose(pp);
        if (pp->printer)
            print_unknown_directive(pp->printer, directive, span_of(&pp->line));
        return;
    }
    diag_error(pp->diags, directive.loc, "invalid preprocessing directive #%s", pp_spelling(pp, directive).data);
    pp_lex_prose(pp);
}

// What -E leaves in its output, of which the definitions are only for show.
static void run_preprocessed(Preprocessor *pp, PpToken directive) {
    if (directive.name != NAME_DEFINE && directive.name != NAME_UNDEF)
        diag_error(pp->diags, directive.loc, "#%s in a file that is already preprocessed",
                   pp_spelling(pp, directive).data);
    pp_lex_prose(pp);
}

void pp_run_directive(Preprocessor *pp) {
    PpToken directive = lex_in_line(&pp->lexer);
    pp_cover_names(pp);
    if (directive.kind == TOKEN_END)
        return;
    OpenFile *file = pp_file(pp);
    bool is_first = file->is_pristine;
    file->is_pristine = false;
    file->guard = (Name){0};

    if ((directive.kind == TOKEN_NUMBER && !pp->options->dialect.is_assembly) || directive.name == NAME_LINE) {
        run_line(pp, directive);
    } else if (directive.name == NAME_PRAGMA) {
        pp_run_pragma_directive(pp, directive);
    } else if (directive.name == NAME_IDENT || directive.name == NAME_SCCS) {
        run_ident(pp, directive);
    } else if (pp->options->preprocessed) {
        run_preprocessed(pp, directive);
    } else if (pp_is_conditional(pp, directive)) {
        pp_run_conditional(pp, directive, is_first);
    } else {
        switch (directive.name) {
        case NAME_DEFINE: pp_define(pp, directive); break;
        case NAME_UNDEF: pp_undefine(pp, directive); break;
        case NAME_INCLUDE:
        case NAME_INCLUDE_NEXT:
        case NAME_IMPORT: pp_include(pp, directive); break;
        case NAME_EMBED: pp_embed(pp, directive); break;
        case NAME_ASSERT:
        case NAME_UNASSERT: pp_run_assertion(pp, directive); break;
        case NAME_ERROR:
        case NAME_WARNING: run_message(pp, directive); break;
        default: refuse_directive(pp, directive); break;
        }
    }
}
