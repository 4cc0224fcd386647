// #define and #undef. A body is compiled once: parameters and operators become kinds of token of their own.
#include "c/pp/state.h"

// A body being compiled.
typedef struct {
    Preprocessor *pp;
    Macro *macro;
    const PpToken *at;
    PpToken *out;
} Definition;

static COLD bool refuse(Definition *definition, PpToken token, const char *message) {
    diag_error(definition->pp->diags, token.loc, "%s", message);
    return false;
}

static COLD bool refuse_parameter(Definition *definition, const char *expected) {
    PpToken found = *definition->at;
    diag_error(definition->pp->diags, found.loc, "expected %s in the macro's parameters, found %s", expected,
               pp_describe(definition->pp, found));
    return false;
}

// While a macro is read, each of its parameters has its index plus one in `parameter_numbers`.
static bool add_parameter(Preprocessor *pp, PpToken name) {
    if (pp->parameter_numbers[name.name]) {
        diag_error(pp->diags, name.loc, "duplicate macro parameter '%.*s'", STR_ARGS(pp_spelling(pp, name)));
        return false;
    }
    if (pp->parameters.count == UINT16_MAX) {
        diag_error(pp->diags, name.loc, "a macro may have at most %d parameters", UINT16_MAX);
        return false;
    }
    VEC_PUSH(&pp->arena, &pp->parameters, with_space(name, 0));
    pp->parameter_numbers[name.name] = (uint16_t)pp->parameters.count;
    return true;
}

// Starts after the opening parenthesis.
static bool read_parameters(Definition *definition) {
    for (bool is_first = true; !is_first || definition->at->kind != TOKEN_RIGHT_PAREN;
         is_first = false, definition->at++) {
        PpToken name = *definition->at;
        if (name.kind == TOKEN_IDENTIFIER)
            definition->at++;
        else if (name.kind == TOKEN_ELLIPSIS)
            name = pp_token(TOKEN_IDENTIFIER, NAME_VA_ARGS, name.loc);
        else
            return refuse_parameter(definition, "a name");
        if (!add_parameter(definition->pp, name))
            return false;
        definition->macro->is_variadic = definition->at->kind == TOKEN_ELLIPSIS;
        definition->at += definition->macro->is_variadic;
        if (definition->at->kind == TOKEN_RIGHT_PAREN)
            break;
        if (definition->macro->is_variadic || definition->at->kind != TOKEN_COMMA)
            return refuse_parameter(definition, definition->macro->is_variadic ? "')' after '...'" : "',' or ')'");
    }
    definition->at++;
    return true;
}

static void emit(Definition *definition, unsigned kind, uint32_t number, PpToken source) {
    *definition->out++ = with_space(pp_token(kind, number, source.loc), space_of(source));
}

static bool is_va_opt(const Definition *definition, PpToken token) {
    return token.name == NAME_VA_OPT && definition->macro->is_variadic;
}

static bool compile_tokens(Definition *definition, bool in_va_opt);

// Starts after the word `__VA_OPT__`.
// NOLINTNEXTLINE(misc-no-recursion): it does not nest
static bool compile_va_opt(Definition *definition, unsigned kind, PpToken source, bool in_va_opt) {
    if (in_va_opt)
        return refuse(definition, source, "__VA_OPT__ may not appear in a __VA_OPT__");
    if (definition->at->kind != TOKEN_LEFT_PAREN)
        return refuse(definition, source, "__VA_OPT__ must be followed by an open parenthesis");
    definition->at++;
    PpToken *head = definition->out;
    emit(definition, kind, 0, source);
    if (!compile_tokens(definition, true))
        return false;
    if (definition->at++->kind == TOKEN_END)
        return refuse(definition, source, "unterminated __VA_OPT__");
    if (definition->out - head > MAX_NAMES)
        return refuse(definition, source, "__VA_OPT__ holds too many tokens");
    head->name = (uint32_t)(definition->out - head - 1);
    if (head->name)
        head[1].has_space = false;
    return true;
}

// To the end of the line, or to the parenthesis that closes a __VA_OPT__.
// NOLINTNEXTLINE(misc-no-recursion)
static bool compile_tokens(Definition *definition, bool in_va_opt) {
    Preprocessor *pp = definition->pp;
    const PpToken *first = definition->at;
    for (int depth = 0; definition->at->kind != TOKEN_END;) {
        const PpToken *at = definition->at;
        depth += (at->kind == TOKEN_LEFT_PAREN) - (at->kind == TOKEN_RIGHT_PAREN);
        if (in_va_opt && depth < 0)
            break;
        definition->at++;
        uint32_t number = pp->parameter_numbers[at->name];
        if (number) {
            bool is_pasted = at[-1].kind == TOKEN_HASH_HASH || at[1].kind == TOKEN_HASH_HASH;
            emit(definition, is_pasted ? PP_RAW_PARAMETER : PP_PARAMETER, number - 1, *at);
        } else if (at->kind == TOKEN_HASH_HASH) {
            if (at == first || at[1].kind == TOKEN_END || (in_va_opt && !depth && at[1].kind == TOKEN_RIGHT_PAREN))
                return refuse(definition, *at,
                              in_va_opt ? "'##' cannot appear at either end of __VA_OPT__"
                                        : "'##' cannot appear at either end of a macro expansion");
            emit(definition, PP_PASTE, 0, *at);
            if (definition->macro->kind == MACRO_OBJECT)
                definition->macro->kind = MACRO_PASTING_OBJECT;
        } else if (at->kind == TOKEN_HASH && definition->macro->kind == MACRO_FUNCTION &&
                   (!pp->options->dialect.is_assembly || pp->parameter_numbers[at[1].name])) {
            PpToken operand = *definition->at++;
            if (pp->parameter_numbers[operand.name])
                emit(definition, PP_STRINGIZE, pp->parameter_numbers[operand.name] - 1, *at);
            else if (!is_va_opt(definition, operand))
                return refuse(definition, *at, "'#' is not followed by a macro parameter");
            else if (!compile_va_opt(definition, PP_STRINGIZE_VA_OPT, *at, in_va_opt))
                return false;
        } else if (is_va_opt(definition, *at)) {
            if (!compile_va_opt(definition, PP_VA_OPT, *at, in_va_opt))
                return false;
        } else {
            if (UNLIKELY(at->name == NAME_VA_ARGS || at->name == NAME_VA_OPT))
                diag_constraint(pp->diags, WARN_UNNAMED, at->loc,
                                "%.*s can only appear in the body of a macro that takes '...'",
                                STR_ARGS(pp_spelling(pp, *at)));
            *definition->out++ = *at;
        }
    }
    return true;
}

Macro *pp_read_definition(Preprocessor *pp, const TokenList *line) {
    const PpToken *name = line->items;
    // The line's tokens are enough for the body and the parameters together.
    Macro *macro = arena_alloc(&pp->arena, sizeof *macro + (line->count - 1) * sizeof(PpToken));
    *macro = (Macro){.kind = MACRO_OBJECT, .loc = name->loc};
    Definition definition = {.pp = pp, .macro = macro, .at = name + 1, .out = macro->tokens};
    pp->parameters.count = 0;
    bool is_valid = true;
    if (name[1].kind == TOKEN_LEFT_PAREN && !name[1].has_space) {
        macro->kind = MACRO_FUNCTION;
        definition.at++;
        is_valid = read_parameters(&definition);
    } else if (name[1].kind != TOKEN_END && !name[1].has_space) {
        diag_constraint(pp->diags, WARN_UNNAMED, name[1].loc, "missing whitespace after the macro name");
    }
    is_valid = is_valid && compile_tokens(&definition, false);

    macro->size = name[line->count].loc.offset - name->loc.offset + 1;
    macro->body_count = (uint32_t)(definition.out - macro->tokens);
    macro->parameter_count = pp->parameters.count;
    if (macro->body_count)
        macro->tokens[0] = with_space(macro->tokens[0], 0);
    VEC_EACH(parameter, &pp->parameters) {
        pp->parameter_numbers[parameter->name] = 0;
        *definition.out++ = *parameter;
    }
    return is_valid ? macro : NULL;
}

void pp_define_unread(Preprocessor *pp, const LexInput *text, PpToken name) {
    const LexInput *last = pp->unread_texts.count ? &VEC_LAST(&pp->unread_texts) : NULL;
    if (!last || last->loc.offset != text->loc.offset)
        VEC_PUSH(&pp->arena, &pp->unread_texts, *text);
    Macro *macro = arena_alloc(&pp->arena, sizeof *macro);
    *macro = (Macro){.kind = MACRO_UNREAD, .loc = name.loc, .size = pp->unread_texts.count - 1};
    pp_set_macro(pp, name.name, macro);
}

Macro *pp_read_macro(Preprocessor *pp, uint32_t name) {
    const Macro *unread = pp->macros[name];
    LexInput outer = pp->lexer.input, *input = &pp->lexer.input;
    *input = pp->unread_texts.items[unread->size];
    input->at = input->start + (unread->loc.offset - input->loc.offset);
    lex_line(&pp->lexer, &pp->unread_line);
    pp_cover_names(pp);
    *input = outer;
    Macro *macro = pp_read_definition(pp, &pp->unread_line);
    if (!macro)
        diag_abandon(pp->diags);
    return pp->macros[name] = macro;
}

// A source uses few of the macros that system headers define, and nobody is warned about those.
static bool put_off_definition(Preprocessor *pp) {
    Lexer *lexer = &pp->lexer;
    if (!lexer->input.is_system || pp->has_poison || pp->keeps_macro_comments)
        return false;
    const char *start = lexer->input.at;
    PpToken name = lex_skip_definition(lexer);
    pp_cover_names(pp);
    if (!name.name || name.name == NAME_DEFINED || pp->macros[name.name]) {
        lexer->input.at = start;
        return false;
    }
    pp_define_unread(pp, &lexer->input, name);
    if (pp->printer)
        print_macro_change(pp->printer, name);
    return true;
}

static bool same_definition(const Macro *a, const Macro *b) {
    if (a->kind != b->kind || a->is_variadic != b->is_variadic || a->body_count != b->body_count ||
        a->parameter_count != b->parameter_count)
        return false;
    for (uint32_t i = 0; i < a->body_count + a->parameter_count; i++)
        if ((a->tokens[i].bits ^ b->tokens[i].bits) >> PP_KIND_SHIFT)
            return false;
    return true;
}

static void check_redefinition(Preprocessor *pp, PpToken name, const Macro *macro) {
    const Macro *old = pp->macros[name.name];
    if (old->kind == MACRO_UNREAD)
        old = pp_read_macro(pp, name.name);
    if (same_definition(old, macro))
        return;
    bool is_builtin = old->kind == MACRO_BUILTIN;
    Diag *diag = diag_constraint(pp->diags, is_builtin ? WARN_BUILTIN_MACRO_REDEFINED : WARN_UNNAMED, name.loc,
                                 "'%.*s' redefined", STR_ARGS(pp_spelling(pp, name)));
    if (!is_builtin)
        diag_note(diag, old->loc, "the previous definition is here");
}

// One that runs to the end of its line would hide what follows the macro.
static PpToken as_block_comment(Preprocessor *pp, PpToken comment) {
    Str text = pp_spelling(pp, comment);
    if (text.data[1] == '*')
        return comment;
    char *block = arena_format(&pp->arena, "/*%s*/", text.data + strlen("//"));
    for (char *end = block + 1; (end = strstr(end + 1, "*/")) && end[2];)
        end[1] = '|';
    return with_space(pp_make_token(pp, PP_COMMENT, str_from(block), comment.loc), space_of(comment));
}

// For -CC. A comment stays if it is in the body, and could not be taken for an operand.
static COLD const PpToken *lex_line_with_comments(Preprocessor *pp) {
    pp->lexer.keeps_directive_comments = true;
    pp_lex_line(pp);
    pp->lexer.keeps_directive_comments = false;
    PpToken *first = pp->line.items, *out = first, *at = first;
    for (bool in_parameters = false; at->kind != TOKEN_END; at++) {
        if (at->kind != PP_COMMENT) {
            for (; at->kind == TOKEN_HASH_HASH && out > first && out[-1].kind == PP_COMMENT; out--) {
            }
            in_parameters = out == first + 1 ? at->kind == TOKEN_LEFT_PAREN && !at->has_space
                                             : in_parameters && at->kind != TOKEN_RIGHT_PAREN;
            *out++ = *at;
        } else if (out == first || in_parameters || out[-1].kind == TOKEN_HASH || out[-1].kind == TOKEN_HASH_HASH ||
                   out[-1].name == NAME_VA_OPT) {
            at[1].has_space = true;
        } else {
            at->has_space |= out == first + 1;
            *out++ = as_block_comment(pp, *at);
        }
    }
    *out = *at;
    pp->line.count = (uint32_t)(out - first);
    return first;
}

void pp_define(Preprocessor *pp, PpToken directive) {
    if (put_off_definition(pp))
        return;
    PpToken name = UNLIKELY(pp->keeps_macro_comments) ? *lex_line_with_comments(pp) : *pp_lex_line(pp);
    if (!pp_check_macro_name(pp, name, directive))
        return;
    Macro *macro = pp_read_definition(pp, &pp->line);
    if (!macro)
        return;
    if (pp->macros[name.name])
        check_redefinition(pp, name, macro);
    pp_set_macro(pp, name.name, macro);
    if (pp->printer)
        print_macro_change(pp->printer, name);
}

void pp_undefine(Preprocessor *pp, PpToken directive) {
    const PpToken *name = pp_lex_line(pp);
    if (!pp_check_macro_name(pp, *name, directive))
        return;
    pp_expect_end(pp, name[1], directive);
    if (pp->macros[name->name] && pp->macros[name->name]->kind == MACRO_BUILTIN)
        diag_warning(pp->diags, WARN_BUILTIN_MACRO_REDEFINED, name->loc, "undefining '%.*s'",
                     STR_ARGS(pp_spelling(pp, *name)));
    pp_set_macro(pp, name->name, NULL);
    if (pp->printer)
        print_macro_change(pp->printer, *name);
}
