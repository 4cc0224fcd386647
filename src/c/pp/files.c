// The stack of open files: batches of tokens from the top one, #include, and include guards.
#include "c/pp/state.h"

enum { DEEPEST_INCLUDE = 200 };
static const char COMMAND_LINE[] = "<command-line>";

LexInput pp_lex_aside(Preprocessor *pp, Str text, const char *label) {
    char *copy = arena_alloc(&pp->arena, text.length + FILE_PADDING);
    memset(mempcpy(copy, text.data, text.length), 0, FILE_PADDING);
    text.data = copy;
    LexInput outer = pp->lexer.input;
    pp->lexer.input =
        lex_input(text, label ? source_add_file(pp->sources, text, (Presumed){.path = label}, NO_LOC) : NO_LOC);
    return outer;
}

void pp_presume(Preprocessor *pp, Presumed presumed, int flag) {
    pp_file(pp)->presumed_path = presumed.path;
    pp->lexer.input.is_system = presumed.in_system_header;
    source_presume(pp->sources, lex_loc(&pp->lexer, pp->lexer.input.at), presumed);
    if (pp->printer)
        print_line_marker(pp->printer, flag);
}

// Entering and leaving

static void enter_file(Preprocessor *pp, FoundHeader found, SrcLoc included_from, int flag) {
    Header *header = found.header;
    names_reserve(pp->names, header->text.length / BYTES_PER_NAME);
    SrcLoc loc =
        source_add_file(pp->sources, header->text, (Presumed){header->path, 1, found.is_system}, included_from);
    if (pp->files.count)
        pp_file(pp)->suspended = pp->lexer.input;
    VEC_PUSH(&pp->arena, &pp->files,
             (OpenFile){.header = header,
                        .presumed_path = header->path,
                        .next_folder = found.next_folder,
                        .outer_conditionals = pp->conditionals.count,
                        .is_pristine = true});
    pp->lexer.input = lex_input(header->text, loc);
    pp->lexer.input.is_system = found.is_system;
    pp->stop = LEX_MORE;
    if (pp->printer)
        print_line_marker(pp->printer, flag);
}

static bool is_worth_entering(Preprocessor *pp, FoundHeader found) {
    headers_add_dependency(&pp->headers, found.header, found.is_system);
    return !pp_is_defined(pp, found.header->guard.id) && !headers_is_once(&pp->headers, found.header);
}

static void report_missing(Preprocessor *pp, Str name, SrcLoc loc, bool is_angled) {
    if (pp->options->missing_headers_are_generated) {
        headers_add_path(&pp->headers, name, is_angled || pp->lexer.input.is_system);
        return;
    }
    Diag *diag = diag_error(pp->diags, loc, "%.*s: No such file or directory", STR_ARGS(name));
    HeaderQuery nearby = {.name = name, .beside = pp_file(pp)->header ? pp_file(pp)->header->path : "", .loc = loc};
    if (is_angled && headers_find(&pp->headers, nearby).header)
        diag_help(diag, "write \"%.*s\" in quotes, since <...> does not look beside the including file",
                  STR_ARGS(name));
    diag_abandon(pp->diags);
}

// In gcc's order: each -imacros, <stdc-predef.h>, each -include, and at last the main file.
static void enter_next_from_command_line(Preprocessor *pp) {
    const COptions *options = pp->options;
    uint32_t index = pp->forced_files++, predefined = options->macro_includes.count;
    if (options->preprocessed || index > predefined + options->forced_includes.count) {
        pp->files.count = 0;
        enter_file(pp, (FoundHeader){.header = pp->main_file, .next_folder = NO_FOLDER}, NO_LOC, 0);
        if (options->is_script && str_starts_with(pp->main_file->text, STR("#!")))
            pp->lexer.input.at = strchrnul(pp->lexer.input.at, '\n');
        return;
    }
    HeaderQuery query = {.name = STR("stdc-predef.h"), .first_folder = pp->headers.first_angled};
    if (index != predefined) {
        const char *path = index < predefined ? options->macro_includes.items[index]
                                              : options->forced_includes.items[index - predefined - 1];
        query = (HeaderQuery){.name = str_from(path), .beside = "./"};
    } else if (options->no_standard_includes || options->dialect.freestanding) {
        return;
    }
    FoundHeader found = headers_find(&pp->headers, query);
    if (!found.header && index != predefined)
        report_missing(pp, query.name, NO_LOC, false);
    pp->drops_text = index < predefined;
    if (found.header && is_worth_entering(pp, found))
        enter_file(pp, found, NO_LOC, 1);
}

void pp_open_command_line(Preprocessor *pp) {
    pp_lex_aside(pp, STR(""), COMMAND_LINE);
    VEC_PUSH(&pp->arena, &pp->files, (OpenFile){.presumed_path = COMMAND_LINE});
    pp->stop = LEX_END;
    if (pp->options->preprocessed)
        return;
    if (pp->printer)
        print_line_marker(pp->printer, 0);

    VEC_EACH(option, &pp->options->macros) {
        // -DNAME=BODY is `#define NAME BODY`, and only its first line counts.
        Bytes *text = &pp->text;
        size_t length = strcspn(option->text, "\n");
        text->count = 0;
        bytes_append(&pp->arena, text, option->text, length);
        bytes_append(&pp->arena, text, " 1", 2);
        char *equals = memchr(text->items, '=', length);
        if (equals && !option->undefine)
            *equals = ' ';
        LexInput outer =
            pp_lex_aside(pp, (Str){text->items, equals || option->undefine ? length : length + 2}, COMMAND_LINE);
        if (option->undefine)
            pp_undefine(pp, pp_token(TOKEN_IDENTIFIER, NAME_UNDEF, NO_LOC));
        else
            pp_define(pp, pp_token(TOKEN_IDENTIFIER, NAME_DEFINE, NO_LOC));
        pp->lexer.input = outer;
    }
}

// False at the end of the main file.
static bool leave_file(Preprocessor *pp) {
    OpenFile *file = pp_file(pp);
    if (!file->header) {
        pp->drops_text = false;
        enter_next_from_command_line(pp);
        return true;
    }
    pp_close_conditionals(pp);
    if (pp->files.count == 1)
        return false;
    if (file->guard.id)
        file->header->guard = file->guard;
    pp->files.count--;
    pp->lexer.input = pp_file(pp)->suspended;
    pp->stop = LEX_MORE;
    if (pp->printer)
        print_line_marker(pp->printer, 2);
    return true;
}

bool pp_refill(Preprocessor *pp, Reach reach) {
    for (;;) {
        if (pp->stop == LEX_DIRECTIVE) {
            if (reach == REACH_TEXT)
                return false;
            pp->stop = LEX_MORE;
            pp->contexts->buffer.count = 0;
            pp_run_directive(pp);
        } else if (pp->stop == LEX_END) {
            if (reach != REACH_UNIT || !leave_file(pp))
                return false;
            continue;
        } else {
            pp->stop = lex_batch(&pp->lexer, &pp->contexts->buffer, pp->printer);
            pp_cover_names(pp);
        }
        Context *batch = pp->contexts;
        if (!batch->buffer.count)
            continue;
        pp_file(pp)->is_pristine = false;
        pp_file(pp)->guard = (Name){0};
        if (pp->drops_text)
            continue;
        batch->next = batch->buffer.items;
        batch->end = batch->next + batch->buffer.count;
        return true;
    }
}

// #include

static bool is_bracketed(const Context *context) {
    const PpToken *at = context->next;
    while (at < context->end && at->kind != TOKEN_GREATER)
        at++;
    return !context->macro && context->next->kind == TOKEN_LESS && at < context->end;
}

bool pp_read_header_name(Preprocessor *pp, bool may_be_written, Str *name, SrcLoc *loc) {
    bool is_written = may_be_written && pp_find_token(pp, REACH_TEXT) && is_bracketed(pp->context);
    PpToken token = pp_next(pp);
    *loc = token.loc;
    *name = pp_spelling(pp, token);
    if (token.kind == TOKEN_STRING && name->data[0] == '"')
        return true;
    if (token.kind != TOKEN_LESS) {
        diag_error(pp->diags, token.loc, "expected \"FILENAME\" or <FILENAME>, found %s", pp_describe(pp, token));
        return false;
    }
    Bytes text = {0};
    for (bool is_first = true; token.kind != TOKEN_END; is_first = false) {
        Str spelling = pp_spelling(pp, token);
        bytes_append(&pp->arena, &text, " ", !is_first && token.has_space && token.kind != TOKEN_GREATER);
        bytes_append(&pp->arena, &text, spelling.data, spelling.length);
        *name = bytes_text(&text);
        if (token.kind == TOKEN_GREATER)
            return true;
        token = is_written ? pp_next_raw(pp) : pp_next(pp);
    }
    diag_error(pp->diags, *loc, "missing terminating > character");
    return false;
}

FoundHeader pp_find_header(Preprocessor *pp, Str name, SrcLoc loc, bool is_next) {
    const OpenFile *file = pp_file(pp);
    HeaderQuery query = {.name = pp_without_delimiters(name), .loc = loc};
    if (is_next && file->next_folder != NO_FOLDER)
        query.first_folder = file->next_folder;
    else if (name.data[0] == '<')
        query.first_folder = pp->headers.first_angled;
    else
        query.beside = file->header->path;
    FoundHeader found = headers_find(&pp->headers, query);
    found.is_system |= pp->lexer.input.is_system;
    return found;
}

static bool begin_line_after(Preprocessor *pp, bool is_written, Str *name, SrcLoc *loc) {
    if (is_written)
        name->data = arena_string(&pp->arena, *name); // the lexer may have lent it
    pp_begin_line(pp, pp_lex_line(pp));
    return is_written || pp_read_header_name(pp, false, name, loc);
}

bool pp_begin_header_line(Preprocessor *pp, Str *name, SrcLoc *loc) {
    return begin_line_after(pp, lex_header_name(&pp->lexer, name, loc), name, loc);
}

static bool read_include_operand(Preprocessor *pp, PpToken directive, Str *name, SrcLoc *loc) {
    bool is_written = lex_header_name(&pp->lexer, name, loc);
    if (is_written && lex_line_ending(&pp->lexer))
        return true;
    bool is_valid = begin_line_after(pp, is_written, name, loc);
    if (is_valid)
        pp_expect_end(pp, pp_next(pp), directive);
    pp_end_line(pp);
    return is_valid;
}

void pp_include(Preprocessor *pp, PpToken directive) {
    Str name;
    SrcLoc loc;
    if (!read_include_operand(pp, directive, &name, &loc))
        return;
    if (name.length == 2) {
        diag_error(pp->diags, loc, "empty filename in #%s", pp_spelling(pp, directive).data);
        return;
    }
    if (pp->files.count >= DEEPEST_INCLUDE) {
        Diag *diag = diag_error(pp->diags, loc, "#include is nested more than %d deep", DEEPEST_INCLUDE);
        diag_help(diag, "a header that includes itself, even through others, needs an include guard");
        diag_abandon(pp->diags);
    }
    if (directive.name == NAME_INCLUDE_NEXT && pp->files.count == 1)
        diag_warning(pp->diags, WARN_UNNAMED, directive.loc, "#include_next in the main source file");

    FoundHeader found = pp_find_header(pp, name, loc, directive.name == NAME_INCLUDE_NEXT);
    if (!found.header) {
        report_missing(pp, pp_without_delimiters(name), loc,
                       name.data[0] == '<' && directive.name != NAME_INCLUDE_NEXT);
        return;
    }
    bool was_read = found.header->is_dependency, enters = is_worth_entering(pp, found);
    if (directive.name == NAME_IMPORT) {
        diag_warning(pp->diags, WARN_DEPRECATED, directive.loc, "#import is a deprecated extension");
        headers_mark_once(&pp->headers, found.header);
        enters &= !was_read;
    }
    if (pp->printer)
        print_include(pp->printer, directive, name);
    if (enters && pp->options->on_include)
        pp->options->on_include(found.header->path, pp->files.count);
    if (enters && pp->printer)
        print_before_include(pp->printer, directive.loc);
    if (enters)
        enter_file(pp, found, directive.loc, 1);
}
