// #pragma and _Pragma. A pragma is run here, or passed to the parser among the tokens, or printed, or dropped.
#include "base/words.h"
#include "c/pp/state.h"

typedef struct {
    Preprocessor *pp;
    SrcLoc loc;
    const char *name;
    const PpToken *operands; // they end in TOKEN_END
} Pragma;

static void run_once(Pragma pragma) {
    Preprocessor *pp = pragma.pp;
    if (pp->files.count == 1)
        diag_warning(pp->diags, WARN_UNNAMED, pragma.loc, "#pragma once in main file");
    headers_mark_once(&pp->headers, pp_file(pp)->header);
}

// The macro that `("NAME")` names, or 0.
static uint32_t quoted_macro_name(Pragma pragma) {
    Preprocessor *pp = pragma.pp;
    const PpToken *at = pragma.operands;
    if (at[0].kind != TOKEN_LEFT_PAREN || !pp_is_plain_string(pp, at[1]) || at[2].kind != TOKEN_RIGHT_PAREN) {
        diag_error(pp->diags, pragma.loc, "expected (\"NAME\") after #pragma %s", pragma.name);
        return 0;
    }
    const char *text = pp_string_value(pp, at[1]);
    PpToken name;
    bool is_name = *text && lex_whole(&pp->lexer, str_from(text), &name) && name.kind == TOKEN_IDENTIFIER;
    pp_cover_names(pp);
    return is_name ? name.name : 0;
}

static void run_push_macro(Pragma pragma) {
    Preprocessor *pp = pragma.pp;
    uint32_t name = quoted_macro_name(pragma);
    if (name)
        VEC_PUSH(&pp->arena, &pp->pushed_macros, (PushedMacro){{name}, pp->macros[name]});
}

static void run_pop_macro(Pragma pragma) {
    Preprocessor *pp = pragma.pp;
    uint32_t name = quoted_macro_name(pragma);
    for (uint32_t i = pp->pushed_macros.count; i-- > 0;) {
        PushedMacro *pushed = &pp->pushed_macros.items[i];
        if (pushed->name.id != name)
            continue;
        pp_set_macro(pp, name, pushed->macro);
        memmove(pushed, pushed + 1, (--pp->pushed_macros.count - i) * sizeof *pushed);
        return;
    }
}

static void run_poison(Pragma pragma) {
    Preprocessor *pp = pragma.pp;
    Macro *poison = ARENA_NEW(&pp->arena, Macro);
    poison->kind = MACRO_POISONED;
    pp->has_poison = true;
    for (const PpToken *name = pragma.operands; name->kind != TOKEN_END; name++) {
        if (name->kind != TOKEN_IDENTIFIER) {
            diag_error(pp->diags, name->loc, "only identifiers can be poisoned, not %s", pp_describe(pp, *name));
            return;
        }
        if (pp_is_defined(pp, name->name))
            diag_warning(pp->diags, WARN_UNNAMED, name->loc, "poisoning existing macro '%s'",
                         pp_spelling(pp, *name).data);
        pp_set_macro(pp, name->name, poison);
    }
}

static void run_system_header(Pragma pragma) {
    Preprocessor *pp = pragma.pp;
    if (pp->files.count == 1) {
        diag_warning(pp->diags, WARN_UNNAMED, pragma.loc, "#pragma system_header ignored outside include file");
        return;
    }
    Presumed presumed = source_presumed(pp->sources, lex_loc(&pp->lexer, pp->lexer.input.at));
    presumed.in_system_header = true;
    pp_presume(pp, presumed, 0);
}

// #pragma GCC warning and #pragma GCC error
static void run_diagnostic(Pragma pragma) {
    Preprocessor *pp = pragma.pp;
    const PpToken *string = pragma.operands;
    if (!pp_is_plain_string(pp, *string))
        diag_error(pp->diags, pragma.loc, "#pragma GCC %s needs a string, found %s", pragma.name,
                   pp_describe(pp, *string));
    else if (strcmp(pragma.name, "error") == 0)
        diag_error(pp->diags, pragma.loc, "%s", pp_string_value(pp, *string));
    else
        diag_warning(pp->diags, WARN_UNNAMED, pragma.loc, "%s", pp_string_value(pp, *string));
}

static PragmaPlace place_of(Pragma pragma) {
    const Preprocessor *pp = pragma.pp;
    SrcLoc first = source_outermost(pp->sources, pragma.loc);
    const Context *batch = pp->contexts;
    bool is_in_macro = pp->context != batch && batch->next > batch->buffer.items;
    return (PragmaPlace){first, is_in_macro ? batch->next[-1].loc : first};
}

// #pragma GCC diagnostic
static void run_warning_control(Pragma pragma) {
    static const char *const kinds[] = {
        [SEVERITY_IGNORED] = "ignored", [SEVERITY_WARNING] = "warning", [SEVERITY_ERROR] = "error"};
    Preprocessor *pp = pragma.pp;
    Diags *diags = pp->diags;
    const char *kind = pp_spelling(pp, pragma.operands[0]).data;
    Severity severity = 0;
    while (severity < COUNT_OF(kinds) && !(kinds[severity] && strcmp(kind, kinds[severity]) == 0))
        severity++;
    if (diags->levels->silent || strcmp(kind, "ignored_attributes") == 0)
        return;
    if (strcmp(kind, "push") == 0) {
        diags->pragmas = warning_pragma_push(&pp->arena, diags->pragmas);
    } else if (strcmp(kind, "pop") == 0) {
        diags->pragmas = warning_pragma_pop(&pp->arena, diags->pragmas, place_of(pragma));
    } else if (severity == COUNT_OF(kinds)) {
        diag_warning(diags, WARN_PRAGMAS, pragma.loc,
                     "expected push, pop, ignored, warning or error after #pragma GCC diagnostic, found %s",
                     pp_describe(pp, pragma.operands[0]));
    } else if (!pp_is_plain_string(pp, pragma.operands[1]) ||
               strncmp(pp_spelling(pp, pragma.operands[1]).data, "\"-W", 3) != 0) {
        diag_warning(diags, WARN_PRAGMAS, pragma.loc, "#pragma GCC diagnostic %s needs an option such as \"-Wformat\"",
                     kind);
    } else {
        WarningSet named = warnings_named(str_from(pp_string_value(pp, pragma.operands[1]) + strlen("-W")));
        diags->pragmas =
            warning_pragma_set(&pp->arena, diags->pragmas, place_of(pragma), diags->levels, named, severity);
    }
}

static void run_dependency(Pragma pragma) {
    Preprocessor *pp = pragma.pp;
    Str name;
    SrcLoc loc;
    pp_begin_line(pp, pragma.operands);
    if (pp_read_header_name(pp, true, &name, &loc)) {
        const Header *header = pp_find_header(pp, name, loc, false).header;
        if (!header)
            diag_error(pp->diags, loc, "%.*s: No such file or directory", (int)name.length - 2, name.data + 1);
        else if (header->stamp.modified > pp_file(pp)->header->stamp.modified)
            diag_warning(pp->diags, WARN_UNNAMED, loc, "current file is older than %s", header->path);
    }
    pp_end_line(pp);
}

static void run_message(Pragma pragma) {
    Preprocessor *pp = pragma.pp;
    const char *text = "";
    pp_begin_line(pp, pragma.operands);
    for (PpToken token; (token = pp_next(pp)).kind != TOKEN_END;)
        if (token.kind == TOKEN_STRING)
            text = arena_format(&pp->arena, "%s%s", text, pp_string_value(pp, token));
    pp_end_line(pp);

    // It is a note that stands alone, which neither -w nor -Werror affects.
    diag_error(pp->diags, pragma.loc, "#pragma message: %s", text)->severity = SEVERITY_NOTE;
    pp->diags->error_count--;
}

typedef enum {
    FOR_PREPROCESSOR = 1, // it is run even under -E, and leaves no trace there
    FOR_PARSER = 2,
    EXPANDS = 4,     // macros among its operands
    ALWAYS_RUNS = 8, // under -E too, which also prints it
    SETS_TARGET = 16,
} PragmaTraits;

typedef struct {
    bool is_gcc; // `GCC` comes before the name
    const char *name;
    PragmaTraits traits;
    void (*run)(Pragma pragma);
} PragmaInfo;

static const PragmaInfo pragmas[] = {
    {false, "once", FOR_PREPROCESSOR, run_once},
    {false, "push_macro", FOR_PREPROCESSOR, run_push_macro},
    {false, "pop_macro", FOR_PREPROCESSOR, run_pop_macro},
    {true, "poison", FOR_PREPROCESSOR, run_poison},
    {true, "system_header", FOR_PREPROCESSOR, run_system_header},
    {true, "warning", FOR_PREPROCESSOR, run_diagnostic},
    {true, "error", FOR_PREPROCESSOR, run_diagnostic},
    {true, "dependency", FOR_PREPROCESSOR, run_dependency},
    {true, "diagnostic", ALWAYS_RUNS, run_warning_control},
    {false, "message", EXPANDS, run_message},
    {false, "pack", FOR_PARSER, NULL},
    {false, "weak", FOR_PARSER, NULL},
    {false, "redefine_extname", FOR_PARSER | EXPANDS, NULL},
    {false, "scalar_storage_order", FOR_PARSER, NULL},
    {true, "visibility", FOR_PARSER, NULL},
    {true, "optimize", FOR_PARSER, NULL},
    {true, "target", FOR_PARSER | SETS_TARGET, NULL},
    {true, "push_options", FOR_PARSER | SETS_TARGET, NULL},
    {true, "pop_options", FOR_PARSER | SETS_TARGET, NULL},
    {true, "reset_options", FOR_PARSER | SETS_TARGET, NULL},
};

static PragmaInfo find_pragma(Preprocessor *pp, const PpToken *words) {
    bool is_gcc = str_equal(pp_spelling(pp, words[0]), STR("GCC"));
    const char *name = pp_spelling(pp, words[is_gcc]).data;
    for (size_t i = 0; i < COUNT_OF(pragmas); i++)
        if (pragmas[i].is_gcc == is_gcc && strcmp(pragmas[i].name, name) == 0)
            return pragmas[i];
    return (PragmaInfo){0};
}

// gcc obeys or passes over these with no warning.
static void report_if_unknown(Preprocessor *pp, SrcLoc loc) {
    const PpToken *words = pp->line.items;
    Str first = pp_spelling(pp, words[0]);
    bool is_gcc = str_equal(first, STR("GCC")), has_space = is_gcc || str_equal(first, STR("STDC"));
    Str name = pp_spelling(pp, words[has_space]);
    if (!word_is_among(is_gcc ? "ivdep optimize pch_preprocess pop_options push_options reset_options target unroll "
                              : "FLOAT_CONST_DECIMAL64 ",
                       name))
        diag_warning(pp->diags, WARN_UNKNOWN_PRAGMAS, loc, "the unknown '#pragma %.*s%s%.*s' is ignored",
                     STR_ARGS(has_space ? first : STR("")), has_space ? " " : "", STR_ARGS(name));
}

static void pass_on(Preprocessor *pp, SrcLoc loc, bool expands) {
    TokenList *passed = &pp->passed;
    VEC_PUSH(&pp->arena, passed, pp_token(TOKEN_PRAGMA, 0, loc));
    pp_begin_line(pp, pp->line.items);
    for (PpToken token = pp_next_raw(pp); token.kind != TOKEN_END; token = expands ? pp_next(pp) : pp_next_raw(pp))
        VEC_PUSH(&pp->arena, passed, pp->macros[token.name] ? with_kind(token, PP_PAINTED) : token);
    pp_end_line(pp);
    VEC_PUSH(&pp->arena, passed, pp_token(TOKEN_PRAGMA_END, 0, pp->line.items[pp->line.count].loc));
}

static void trade(TokenList *a, TokenList *b) {
    TokenList spare = *a;
    *a = *b;
    *b = spare;
}

// Runs the pragma whose words are in `line`. What the parser must see of it is left in `passed`.
static void run_pragma(Preprocessor *pp, SrcLoc loc) {
    pp->passed.count = 0;
    PragmaInfo info = find_pragma(pp, pp->line.items);
    if (!info.name && !pp->printer && pp->line.count)
        report_if_unknown(pp, loc);
    if (info.traits & SETS_TARGET)
        pp_run_target_pragma(pp, info.name, pp->line.items + 2, loc);
    bool passes = pp->printer ? !(info.traits & FOR_PREPROCESSOR) : info.traits & FOR_PARSER;
    if (passes)
        pass_on(pp, loc, info.traits & EXPANDS);
    if (info.run && (!passes || info.traits & ALWAYS_RUNS))
        info.run((Pragma){pp, loc, info.name, pp->line.items + 1 + info.is_gcc});
    if (pp->printer && pp->passed.count) {
        print_pragma(pp->printer, span_of(&pp->passed));
        pp->passed.count = 0;
    }
}

void pp_run_pragma_directive(Preprocessor *pp, PpToken directive) {
    pp_lex_prose(pp);
    run_pragma(pp, directive.loc);
    if (pp->passed.count)
        trade(&pp->passed, &pp->contexts->buffer);
}

// C17 6.10.9
static void lex_destringized(Preprocessor *pp, PpToken string, SrcLoc loc) {
    Str spelling = pp_spelling(pp, string);
    pp->text.count = 0;
    VEC_RESERVE(&pp->arena, &pp->text, spelling.length);
    for (const char *at = strchr(spelling.data, '"') + 1; at < spelling.data + spelling.length - 1; at++) {
        at += at[0] == '\\' && (at[1] == '\\' || at[1] == '"');
        pp->text.items[pp->text.count++] = *at;
    }
    LexInput outer = pp_lex_aside(pp, bytes_text(&pp->text), NULL);
    pp_lex_prose(pp);
    pp->lexer.input = outer;
    for (uint32_t i = 0; i <= pp->line.count; i++)
        pp->line.items[i].loc = loc;
}

bool pp_expand_pragma_operator(Preprocessor *pp, Macro *macro, PpToken name) {
    // In an argument it waits for the rescan, since the argument may be used twice, or not at all.
    if (pp->in_directive || pp->call->depth)
        return false;
    pp_enter_call(pp, NULL, name.loc);
    PpToken string;
    bool is_valid = pp_next(pp).kind == TOKEN_LEFT_PAREN && (string = pp_next(pp)).kind == TOKEN_STRING &&
                    pp_next(pp).kind == TOKEN_RIGHT_PAREN;
    pp->call = pp->call->outer;
    if (!is_valid) {
        diag_error(pp->diags, name.loc, "_Pragma takes a parenthesized string literal");
        return true;
    }
    lex_destringized(pp, string, name.loc);
    run_pragma(pp, name.loc);
    if (pp->passed.count) {
        pp_push(pp, macro, span_of(&pp->passed));
        trade(&pp->passed, &pp->context->buffer);
    }
    return true;
}
