// The output of -E, laid out as gcc lays it out: each token on the line that it came from.
#include "c/pp/state.h"

enum {
    FLUSH_SIZE = 64 << 10,
    MOST_BLANK_LINES = 7, // beyond that, a line marker is shorter
    NEARBY = 512,         // how far it is quicker to count lines than to ask the source map
};

struct Printer {
    Preprocessor *pp;
    PpTextOptions options;
    Output *output;
    Bytes *kept; // takes the text in place of `output`
    Bytes text;
    uint32_t line;    // of the source, that the output's last line stands for
    PpToken previous; // in that line; TOKEN_END if it has none
    bool line_is_open;
    // A place in the file being read, and the line that it is in.
    const char *known;
    uint32_t known_line;
    SrcLoc marked; // where the latest line marker took effect
};

static void put(Printer *printer, Str text) {
    bytes_append(&printer->pp->arena, &printer->text, text.data, text.length);
}

static void put_repeated(Printer *printer, char c, size_t count) {
    VEC_RESERVE(&printer->pp->arena, &printer->text, count + 1);
    memset(printer->text.items + printer->text.count, c, count);
    printer->text.count += (uint32_t)count;
}

static void flush(Printer *printer) {
    if (printer->output && printer->text.count)
        output_write(printer->output, bytes_text(&printer->text));
    if (printer->kept)
        bytes_append(&printer->pp->arena, printer->kept, printer->text.items, printer->text.count);
    printer->text.count = 0;
}

// Lines

static void close_line(Printer *printer) {
    if (printer->line_is_open) {
        put(printer, STR("\n"));
        printer->line++;
    }
    printer->line_is_open = false;
    printer->previous = (PpToken){0};
    if (printer->text.count >= FLUSH_SIZE)
        flush(printer);
}

static void put_marker(Printer *printer, Presumed presumed, int flag) {
    close_line(printer);
    printer->line = presumed.line;
    if (printer->options.no_line_markers)
        return;
    char number[sizeof "# 4294967295 "];
    put(printer, (Str){number, (size_t)snprintf(number, sizeof number, "# %u ", presumed.line)});
    pp_append_quoted(printer->pp, &printer->text, presumed.path);
    put(printer, str_from(flag == 1 ? " 1" : flag == 2 ? " 2" : ""));
    put(printer, str_from(presumed.in_system_header ? " 3 4\n" : "\n"));
}

static void move_to_line(Printer *printer, uint32_t line) {
    close_line(printer);
    Preprocessor *pp = printer->pp;
    if (printer->options.no_line_markers || line - printer->line > MOST_BLANK_LINES)
        put_marker(printer, (Presumed){pp_file(pp)->presumed_path, line, pp->lexer.input.is_system}, 0);
    put_repeated(printer, '\n', line - printer->line);
    printer->line = line;
}

static uint32_t count_lines(const char *at, const char *end) {
    uint32_t count = 0;
    for (; at < end; at++)
        count += *at == '\n';
    return count;
}

// NULL if `loc` is not in the file being read.
static const char *text_at(const Printer *printer, SrcLoc loc) {
    const LexInput *input = &printer->pp->lexer.input;
    size_t offset = loc.offset - input->loc.offset;
    return offset <= (size_t)(input->end - input->start) ? input->start + offset : NULL;
}

static uint32_t line_at(Printer *printer, SrcLoc loc) {
    const char *at = text_at(printer, loc);
    if (at && printer->known && at >= printer->known && at - printer->known < NEARBY)
        printer->known_line += count_lines(printer->known, at);
    else
        printer->known_line = source_presumed(printer->pp->sources, loc).line;
    // A #line lies between here and a token that was read before it.
    printer->known = loc.offset >= printer->marked.offset ? at : NULL;
    return printer->known_line;
}

void print_line_marker(Printer *printer, int flag) {
    Preprocessor *pp = printer->pp;
    printer->marked = lex_loc(&pp->lexer, pp->lexer.input.at);
    printer->known = NULL;
    put_marker(printer, source_presumed(pp->sources, printer->marked), flag);
}

void print_before_include(Printer *printer, SrcLoc loc) {
    move_to_line(printer, line_at(printer, loc));
}

static void open_line(Printer *printer, SrcLoc loc, Str start) {
    move_to_line(printer, line_at(printer, loc));
    put(printer, start);
    printer->line_is_open = true;
}

// Starts the line of `token`, which is in the file, and indents it as the source does.
static void indent_to(Printer *printer, PpToken token) {
    open_line(printer, token.loc, STR(""));
    const char *at = text_at(printer, token.loc), *start = at;
    while (at && start > printer->pp->lexer.input.start && start[-1] != '\n' && at - start < NEARBY)
        start--;
    put_repeated(printer, ' ', (size_t)(at - start));
}

// Directives

static void put_body(Printer *printer, const Macro *macro) {
    const PpToken *parameters = macro->tokens + macro->body_count, *va_opt_last = NULL;
    for (const PpToken *token = macro->tokens; token < parameters; token++) {
        unsigned kind = token->kind;
        put_repeated(printer, ' ', token->has_space || kind == PP_PASTE);
        put_repeated(printer, '#', kind == PP_PASTE ? 2 : kind == PP_STRINGIZE || kind == PP_STRINGIZE_VA_OPT);
        if (kind == PP_VA_OPT || kind == PP_STRINGIZE_VA_OPT) {
            put(printer, STR("__VA_OPT__("));
            va_opt_last = token + token->name;
        } else if (kind != PP_PASTE) {
            put(printer, pp_spelling(printer->pp, kind >= PP_PARAMETER ? parameters[token->name] : *token));
        }
        put_repeated(printer, ')', token == va_opt_last);
    }
}

static void put_definition(Printer *printer, uint32_t name) {
    Preprocessor *pp = printer->pp;
    const Macro *macro = pp->macros[name]->kind == MACRO_UNREAD ? pp_read_macro(pp, name) : pp->macros[name];
    put(printer, STR("#define "));
    put(printer, name_text(pp->names, (Name){name}));
    if (macro->kind == MACRO_FUNCTION && !printer->options.with_macro_names) {
        put(printer, STR("("));
        for (uint32_t i = 0; i < macro->parameter_count; i++) {
            PpToken parameter = macro->tokens[macro->body_count + i];
            put_repeated(printer, ',', i > 0);
            put(printer, parameter.name == NAME_VA_ARGS ? STR("") : pp_spelling(pp, parameter));
        }
        put(printer, str_from(macro->is_variadic ? "...)" : ")"));
    }
    if (!printer->options.with_macro_names) {
        put(printer, STR(" "));
        put_body(printer, macro);
    }
    printer->line_is_open = true;
    close_line(printer);
}

static void put_all_definitions(Printer *printer) {
    Preprocessor *pp = printer->pp;
    for (uint32_t name = 1; name <= pp->names->count; name++)
        if (pp_is_defined(pp, name) && pp->macros[name]->kind != MACRO_BUILTIN)
            put_definition(printer, name);
}

void print_macro_change(Printer *printer, PpToken name) {
    if (!printer->options.with_macros)
        return;
    bool is_defined = pp_is_defined(printer->pp, name.name);
    open_line(printer, name.loc, is_defined ? STR("") : STR("#undef "));
    if (is_defined)
        put_definition(printer, name.name);
    else
        put(printer, pp_spelling(printer->pp, name));
    close_line(printer);
}

void print_include(Printer *printer, PpToken directive, Str name) {
    if (!printer->options.with_includes)
        return;
    open_line(printer, directive.loc, STR("#"));
    put(printer, pp_spelling(printer->pp, directive));
    put(printer, STR(" "));
    put(printer, name);
    close_line(printer);
}

void print_ident(Printer *printer, PpToken string) {
    open_line(printer, string.loc, STR("#ident "));
    put(printer, pp_spelling(printer->pp, string));
    close_line(printer);
}

void print_resource(Printer *printer, const char *path, SrcLoc loc) {
    Presumed here = source_presumed(printer->pp->sources, loc);
    put_marker(printer, (Presumed){path, 1, here.in_system_header}, 1);
    put_marker(printer, here, 2);
}

// Tokens

static void put_embedded(Printer *printer, Str bytes) {
    struct {
        char text[sizeof "255,"];
        uint8_t length;
    } numbers[UINT8_MAX + 1];
    for (int i = 0; i <= UINT8_MAX; i++)
        numbers[i].length = (uint8_t)snprintf(numbers[i].text, sizeof numbers[i].text, "%d,", i);
    for (size_t done = 0; done < bytes.length;) {
        flush(printer);
        size_t end = MIN(bytes.length, done + FLUSH_SIZE);
        VEC_RESERVE(&printer->pp->arena, &printer->text, (end - done) * strlen("255,"));
        char *out = printer->text.items;
        for (; done < end; out += numbers[(uint8_t)bytes.data[done++]].length)
            memcpy(out, numbers[(uint8_t)bytes.data[done]].text, strlen("255,"));
        printer->text.count = (uint32_t)(out - printer->text.items);
    }
    printer->text.count--; // the last comma is a token
    printer->previous = (PpToken){0};
}

static bool would_join_punctuator(Preprocessor *pp, Str left, PpToken right) {
    char next = pp_spelling(pp, right).data[0], last = left.data[left.length - 1];
    if ((last == '/' && (next == '/' || next == '*')) || (last == '.' && (next == '.' || is_digit(next))) ||
        (last == ':' && next == '%'))
        return true;
    ShortName joined = short_name_load(left.data, left.length);
    joined.low |= (uint64_t)(uint8_t)next << 8 * left.length;
    const NameEntry *entry = names_find_short(pp->names->buckets, joined, left.length + 1);
    return entry && entry_is_punctuator(entry);
}

// Whether two tokens that a macro brought together could be read back as something else.
static bool needs_space(Preprocessor *pp, PpToken left, PpToken right) {
    if (left.kind == TOKEN_END)
        return right.kind == TOKEN_HASH;
    Str spelling = pp_spelling(pp, left);
    if (left.loc.offset + spelling.length == right.loc.offset)
        return false;
    bool is_word = is_identifier(right) || right.kind == TOKEN_NUMBER || right.kind == TOKEN_CHARACTER;
    char next = pp_spelling(pp, right).data[0];
    switch (left.kind) {
    case TOKEN_IDENTIFIER:
    case PP_PAINTED: return is_word || right.kind == TOKEN_STRING;
    case TOKEN_NUMBER:
        return is_word || (right.kind == TOKEN_STRING && next != '"') || next == '.' || next == '+' || next == '-';
    case TOKEN_STRAY: return is_word;
    case TOKEN_CHARACTER:
    case TOKEN_STRING:
    case PP_COMMENT: return false;
    default: return would_join_punctuator(pp, spelling, right);
    }
}

static void put_token(Printer *printer, PpToken token, bool has_space) {
    Preprocessor *pp = printer->pp;
    if (!printer->line_is_open)
        open_line(printer, pp->outermost, STR(""));
    Str spelling = pp_spelling(pp, token);
    if (has_space || needs_space(pp, printer->previous, token))
        VEC_PUSH(&pp->arena, &printer->text, ' ');
    put(printer, spelling);
    if (token.kind == PP_COMMENT || (token.kind == TOKEN_STRING && spelling.data[0] != '"'))
        printer->line += count_lines(spelling.data, spelling.data + spelling.length);
    printer->previous = token;
    if (printer->text.count >= FLUSH_SIZE)
        flush(printer);
}

void print_pragma(Printer *printer, TokenSpan tokens) {
    open_line(printer, tokens.start->loc, STR("#pragma"));
    for (const PpToken *word = tokens.start + 1; word->kind != TOKEN_PRAGMA_END; word++)
        put_token(printer, *word, word->has_space || word == tokens.start + 1);
    close_line(printer);
}

void print_unknown_directive(Printer *printer, PpToken directive, TokenSpan rest) {
    open_line(printer, directive.loc, STR("#"));
    put_token(printer, directive, directive.has_space);
    for (const PpToken *word = rest.start; word < rest.end; word++)
        put_token(printer, *word, word->has_space);
    close_line(printer);
}

static void put_tokens(Printer *printer) {
    Preprocessor *pp = printer->pp;
    bool has_space = false, follows_macro = false;
    while (pp_find_token(pp, REACH_UNIT)) {
        // The lexer gives a line at a time.
        bool is_in_file = pp->context == pp->contexts,
             starts_line = is_in_file && pp->context->next == pp->context->buffer.items;
        PpToken token = context_take(pp->context);
        has_space |= token.has_space;

        bool may_break = (has_space || follows_macro) && !printer->options.no_line_markers;
        if (is_in_file &&
            (starts_line || !printer->line_is_open || (may_break && line_at(printer, token.loc) != printer->line))) {
            indent_to(printer, token);
            has_space = false;
        }
        follows_macro = !is_in_file || pp->macros[token.name];
        if (pp->macros[token.name] && pp_expand(pp, &token))
            continue;
        if (UNLIKELY(token.kind == TOKEN_EMBED))
            put_embedded(printer, embedded_bytes(pp->names, (Name){token.name}));
        else
            put_token(printer, token, has_space);
        has_space = false;
    }
    close_line(printer);
}

static void write_text(Preprocessor *pp, const PpTextOptions *options, Output *output, Bytes *kept) {
    Printer *printer = ARENA_NEW(&pp->arena, Printer);
    *printer = (Printer){.pp = pp, .options = *options, .output = output, .kept = kept};
    printer->options.with_macros |= options->with_macro_names;
    if ((!output && !kept) || options->only_macros) {
        Token tokens[256];
        while (tokens[pp_read(pp, tokens, COUNT_OF(tokens)) - 1].kind != TOKEN_END) {
        }
        if (output)
            put_all_definitions(printer);
    } else {
        pp->printer = printer;
        pp->lexer.keeps_comments = options->keep_comments || options->keep_macro_comments;
        pp->keeps_macro_comments = options->keep_macro_comments;
        if (!pp->options->preprocessed) {
            put_marker(printer, (Presumed){.path = pp->main_file->path}, 0);
            if (pp->working_folder && !options->no_working_folder)
                put_marker(printer, (Presumed){.path = arena_concat(&pp->arena, pp->working_folder, "//"), .line = 1},
                           0);
            put_marker(printer, (Presumed){.path = "<built-in>"}, 0);
        }
        if (printer->options.with_macros)
            put_all_definitions(printer);
        pp_open_command_line(pp);
        put_tokens(printer);
    }
    flush(printer);
}

void pp_write_text(Preprocessor *pp, const PpTextOptions *options, Output *output) {
    write_text(pp, options, output, NULL);
}

Str pp_text(Preprocessor *pp) {
    Bytes text = {0};
    write_text(pp, &(PpTextOptions){.no_working_folder = true}, NULL, &text);
    bytes_append(&pp->arena, &text, (char[FILE_PADDING]){0}, FILE_PADDING);
    return (Str){text.items, text.count - FILE_PADDING};
}
