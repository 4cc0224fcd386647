// Macros, repetitions and included files: each gives a text that is read before the rest of the current one.
#include <ctype.h>
#include <errno.h>

#include "as/scan.h"
#include "as/symbols.h"
#include "base/file.h"

typedef struct {
    Str name, value; // the second is its default, or its argument
    bool is_required, takes_rest;
} Parameter;

typedef VEC(Parameter) Parameters;

typedef struct {
    Str text;
    SrcLoc loc; // NO_LOC if it has no place of its own
} Body;

struct Macro {
    Str name;
    Parameters parameters;
    Body body;
};

typedef enum { BLOCK_MACRO, BLOCK_REPETITION } Block;

static void define_macro(Assembler *as, int unused);
static void repeat(Assembler *as, int unused);
static void repeat_over(Assembler *as, int by_character);

static void end_block(Assembler *as, int block) {
    as_fail(as, as->statement, "there is no %s for this to end",
            block == BLOCK_MACRO ? ".macro" : ".rept, .irp or .irpc");
}

// From the end of the current statement to the directive that ends the block.
static Body parse_body(Assembler *as, Block block) {
    as_expect_end(as);
    const char *opening = as->statement, *start = as->at;
    size_t depth = 1;
    for (const Directive *directive; (directive = as_skip_to_directive(as)); as_skip_statement(as)) {
        depth += block == BLOCK_MACRO ? directive->obey == define_macro
                                      : directive->obey == repeat || directive->obey == repeat_over;
        if (directive->obey == end_block && directive->argument == (int)block && !--depth) {
            Body body = {{start, (size_t)(as->statement - start)}, as->source.is_flat ? NO_LOC : as_loc(as, start)};
            as_expect_end(as);
            as->statement = opening;
            return body;
        }
    }
    as_fail(as, opening, "this has no %s", block == BLOCK_MACRO ? ".endm" : ".endr");
}

// ---- Arguments

// GNU as drops the blanks around most operators before it splits arguments.
static bool can_border_argument(char c) {
    return char_is(c, CHAR_NAME) || (c && strchr("*%-([{}\"'\\)", c));
}

static Str parse_quoted_argument(Assembler *as, char closing) {
    const char *start = as->at++;
    Bytes text = {0};
    for (; *as->at != closing || (closing == '"' && as->at[1] == '"'); as->at++) {
        if (!*as->at || *as->at == '\n')
            as_fail(as, start, "this argument has no closing '%c' on its line", closing);
        if (*as->at == '\\' && as->at[1] && as->at[1] != '\n')
            VEC_PUSH(&as->arena, &text, *as->at++);
        else if (*as->at == closing || (closing == '>' && *as->at == '!' && as->at[1]))
            as->at++;
        VEC_PUSH(&as->arena, &text, *as->at);
    }
    as->at++;
    return bytes_text(&text);
}

// Up to a comma, or to a blank that is outside brackets and not beside an operator.
static Str parse_argument(Assembler *as) {
    char first = as_peek(as);
    if (first == '"' || (first == '<' && as->has_alternate_macros))
        return parse_quoted_argument(as, first == '"' ? '"' : '>');
    if (first == '%' && as->has_alternate_macros) {
        as->at++;
        return str_from(arena_format(&as->arena, "%ld", as_parse_constant(as)));
    }
    Bytes text = {0};
    const char *end = as->at;
    for (int depth = 0; !as_at_end(as) && *as->at != ','; end = as->at) {
        const char *start = as->at;
        if (start != end && can_border_argument(end[-1]) && can_border_argument(*start) && *start != ')') {
            if (depth <= 0)
                break;
            VEC_PUSH(&as->arena, &text, ' ');
        }
        depth += (*start == '(' || *start == '[') - (*start == ')' || *start == ']');
        if (*start == '"')
            as_parse_string(as);
        else if (*as->at++ == '\'')
            as_parse_character(as);
        bytes_append(&as->arena, &text, start, (size_t)(as->at - start));
    }
    return bytes_text(&text);
}

static Str parse_rest_of_statement(Assembler *as) {
    const char *start = as_here(as);
    as_skip_statement(as);
    const char *end = as->at;
    while (end > start && char_is(end[-1], CHAR_BLANK))
        end--;
    return (Str){start, (size_t)(end - start)};
}

static Parameter *find_parameter(const Parameters *parameters, Str name) {
    VEC_EACH(parameter, parameters)
        if (str_equal(parameter->name, name))
            return parameter;
    return NULL;
}

// NULL unless `NAME=` is next.
static Parameter *take_keyword_argument(Assembler *as, const Parameters *parameters) {
    const char *start = as->at;
    Parameter *parameter = find_parameter(parameters, as_take_word(as));
    if (parameter && as_take(as, '=') && *as->at != '=')
        return parameter;
    as->at = start;
    return NULL;
}

static void parse_arguments(Assembler *as, const Macro *macro, Parameters *arguments) {
    for (uint32_t position = 0; !as_at_end(as); as_take(as, ',')) {
        Parameter *parameter = take_keyword_argument(as, arguments);
        if (!parameter && position == arguments->count)
            as_fail(as, as->at, "the macro '%.*s' takes only %u argument%s", STR_ARGS(macro->name), position,
                    position == 1 ? "" : "s");
        parameter = parameter ? parameter : &arguments->items[position++];
        Str value = parameter->takes_rest ? parse_rest_of_statement(as) : parse_argument(as);
        if (value.length)
            parameter->value = value;
    }
    VEC_EACH(parameter, arguments)
        if (parameter->is_required && !parameter->value.length)
            as_fail(as, as->statement, "the macro '%.*s' needs a value for '%.*s'", STR_ARGS(macro->name),
                    STR_ARGS(parameter->name));
}

// ---- Expansion

static void append(Assembler *as, Str text) {
    if (as->expanded_bytes + as->scratch.count + text.length > MAX_EXPANDED_BYTES)
        as_fail_of_expansion(as);
    bytes_append(&as->arena, &as->scratch, text.data, text.length);
}

// Appends the body to the scratch buffer, with `\NAME` replaced, and under .altmacro `NAME` too.
static void substitute(Assembler *as, Str body, const Parameters *arguments) {
    const char *at = body.data, *end = at + body.length, *copied = at;
    while (at < end) {
        bool is_escaped = *at == '\\';
        if (!is_escaped && !(as->has_alternate_macros && char_is(*at, CHAR_NAME))) {
            at++;
            continue;
        }
        Str name = name_at(at + is_escaped), value = {0};
        const char *after = MIN(name.data + name.length, end);
        const Parameter *parameter = find_parameter(arguments, name);
        char number[24];
        if (parameter) {
            value = parameter->value;
            after += as->has_alternate_macros && *after == '&';
        } else if (is_escaped && at[1] == '@') {
            value = (Str){number, (size_t)snprintf(number, sizeof number, "%lu", as->expansion_count)};
            after++;
        } else if (is_escaped && at[1] == '(' && at[2] == ')') {
            after += 2;
        } else {
            at = after;
            continue;
        }
        bool follows_joiner = parameter && as->has_alternate_macros && at > copied && at[-1] == '&';
        append(as, (Str){copied, (size_t)(at - copied - follows_joiner)});
        append(as, value);
        copied = at = after;
    }
    append(as, (Str){copied, (size_t)(end - copied)});
    append(as, STR("\n"));
}

// Symbols keep pointers to their names, so the text has to stay.
static void read_scratch(Assembler *as, Str name, Body body, bool is_macro) {
    Source source = as_source_of_text(as, bytes_text(&as->scratch), as_loc(as, as->statement));
    source.macro_name = name;
    source.body = body.text;
    source.body_loc = body.loc;
    source.is_macro = is_macro;
    as_push_source(as, source);
}

// The names of macros are the same in either case.
static Str in_lower_case(Assembler *as, Str name) {
    as->scratch.count = 0;
    for (size_t i = 0; i < name.length; i++)
        VEC_PUSH(&as->arena, &as->scratch, (char)tolower((uint8_t)name.data[i]));
    return bytes_text(&as->scratch);
}

static Macro **find_macro(Assembler *as, Str name) {
    uint32_t number = map_get(&as->macro_numbers, in_lower_case(as, name));
    return number && as->macros.items[number - 1] ? &as->macros.items[number - 1] : NULL;
}

bool as_expand_macro(Assembler *as, Str name) {
    Macro **found = find_macro(as, name);
    if (!found)
        return false;
    const Macro *macro = *found;
    Parameters arguments = macro->parameters;
    arguments.items = arena_copy(&as->arena, arguments.items, arguments.count * sizeof(Parameter));
    parse_arguments(as, macro, &arguments);
    as->scratch.count = 0;
    substitute(as, macro->body.text, &arguments);
    as->expansion_count++;
    read_scratch(as, macro->name, macro->body, true);
    return true;
}

// ---- Directives

// NAME[:req | :vararg][=DEFAULT]
static void parse_parameter(Assembler *as, Macro *macro) {
    enum { MAX_PARAMETERS = 256 };
    const char *start = as->at;
    Parameter parameter = {.name = as_parse_name(as)};
    if (find_parameter(&macro->parameters, parameter.name))
        as_fail(as, start, "the macro already has a parameter called '%.*s'", STR_ARGS(parameter.name));
    if (macro->parameters.count == MAX_PARAMETERS)
        as_fail(as, start, "a macro can have at most %d parameters", MAX_PARAMETERS);
    if (as_take(as, ':') && !(parameter.is_required = as_take_keyword(as, "req")) &&
        !(parameter.takes_rest = as_take_keyword(as, "vararg")))
        as_fail_expecting(as, "'req' or 'vararg'");
    if (as_take(as, '='))
        parameter.value = parse_argument(as);
    VEC_PUSH(&as->arena, &macro->parameters, parameter);
}

static void define_macro(Assembler *as, int unused) {
    (void)unused;
    Macro *macro = ARENA_NEW(&as->arena, Macro);
    macro->name = as_parse_name(as);
    for (as_take(as, ','); !as_at_end(as); as_take(as, ','))
        parse_parameter(as, macro);
    macro->body = parse_body(as, BLOCK_MACRO);
    if (find_macro(as, macro->name))
        as_fail(as, as->statement, "the macro '%.*s' is already defined", STR_ARGS(macro->name));
    VEC_PUSH(&as->arena, &as->macros, macro);
    *map_slot(&as->arena, &as->macro_numbers, str_from(arena_string(&as->arena, bytes_text(&as->scratch)))) =
        as->macros.count;
}

static void forget_macros(Assembler *as, int unused) {
    (void)unused;
    do {
        const char *start = as_here(as);
        Macro **macro = find_macro(as, as_parse_name(as));
        if (macro)
            *macro = NULL;
        else
            as_warn(as, start, "there is no such macro");
    } while (as_take(as, ','));
}

static void leave_macro(Assembler *as, int unused) {
    (void)unused;
    uint32_t level = as->outer_sources.count;
    for (const Source *source = &as->source; !source->is_macro; source = &as->outer_sources.items[--level])
        if (!level)
            as_fail(as, as->statement, ".exitm is outside any macro");
    while (as->outer_sources.count >= level) {
        as->conditions.count = as->source.conditions;
        as_pop_source(as);
    }
}

static void repeat(Assembler *as, int unused) {
    (void)unused;
    int64_t count = as_parse_bounded(as, "the count", 0, INT64_MAX);
    Str body = parse_body(as, BLOCK_REPETITION).text;
    if (!count)
        return;
    // It is a part of the current text, and is reported as such.
    Source source = as->source;
    source.loc = as_loc(as, body.data);
    source.start = body.data;
    source.end = body.data + body.length;
    source.repeats = (uint64_t)count - 1;
    source.path = NULL;
    source.is_macro = false;
    as_push_source(as, source);
}

// .irp NAME, VALUES...  and  .irpc NAME, CHARACTERS
static void repeat_over(Assembler *as, int by_character) {
    Parameter parameter = {.name = as_parse_name(as)};
    VEC(Str) values = {0};
    for (as_take(as, ','); !as_at_end(as); as_take(as, ',')) {
        Str value = parse_argument(as);
        for (size_t i = 0; by_character && i < value.length; i++)
            VEC_PUSH(&as->arena, &values, (Str){value.data + i, 1});
        if (!by_character)
            VEC_PUSH(&as->arena, &values, value);
    }
    if (!values.count)
        VEC_PUSH(&as->arena, &values, STR(""));
    Body body = parse_body(as, BLOCK_REPETITION);
    as->scratch.count = 0;
    VEC_EACH(value, &values) {
        parameter.value = *value;
        substitute(as, body.text, &(Parameters){&parameter, 1, 1});
    }
    read_scratch(as, by_character ? STR(".irpc") : STR(".irp"), body, false);
}

Str as_parse_and_read_file(Assembler *as, const char **path) {
    const char *start = as_here(as), *name = as_parse_string(as).data;
    File file;
    int error = file_read(&as->arena, *path = name, &file);
    VEC_EACH(folder, &as->options.include_paths) {
        if (error != ENOENT || name[0] == '/')
            break;
        error = file_read(&as->arena, *path = arena_format(&as->arena, "%s/%s", *folder, name), &file);
    }
    if (error)
        as_fail(as, start, "cannot read '%s': %s", name, strerror(error));
    VEC_PUSH(&as->arena, &as->files_read, *path);
    return file.contents;
}

static void include(Assembler *as, int unused) {
    (void)unused;
    const char *path;
    Str contents = as_parse_and_read_file(as, &path);
    as_expect_end(as);
    as_push_source(as, as_source_of_file(as, contents, path, as_loc(as, as->statement)));
}

static void choose_macro_style(Assembler *as, int is_alternate) {
    as->has_alternate_macros = is_alternate;
}

const Directive as_macro_directives[] = {
    {".macro", define_macro, 0},
    {".endm", end_block, BLOCK_MACRO},
    {".exitm", leave_macro, 0},
    {".purgem", forget_macros, 0},
    {".rept", repeat, 0},
    {".irp", repeat_over, false},
    {".irpc", repeat_over, true},
    {".endr", end_block, BLOCK_REPETITION},
    {".include", include, 0},
    {".altmacro", choose_macro_style, true},
    {".noaltmacro", choose_macro_style, false},
    {"", NULL, 0},
};
