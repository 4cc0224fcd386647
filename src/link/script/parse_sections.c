#include <ctype.h>
#include <stdlib.h>

#include "link/script/parse.h"

// ---- Input sections

static bool accept_sort(ScriptLexer *lexer, uint8_t *key) {
    static const struct {
        char name[22];
        uint8_t key;
    } sorts[] = {{"SORT", SORT_NAME},
                 {"SORT_BY_NAME", SORT_NAME},
                 {"SORT_BY_ALIGNMENT", SORT_ALIGNMENT},
                 {"SORT_BY_INIT_PRIORITY", SORT_PRIORITY},
                 {"SORT_NONE", SORT_NOT}};
    for (size_t i = 0; i < COUNT_OF(sorts); i++) {
        if (lexer_accept_call(lexer, sorts[i].name)) {
            *key = sorts[i].key;
            return true;
        }
    }
    return false;
}

static void parse_exclusions(ScriptLexer *lexer, StringList *files) {
    if (lexer_accept_call(lexer, "EXCLUDE_FILE"))
        while (!lexer_accept(lexer, ")"))
            VEC_PUSH(&lexer->linker->arena, files, lexer_take_word(lexer, FILE_NAME_STOPS));
}

// Files are picked in the same words as sections.
static SectionPattern parse_pattern(ScriptLexer *lexer) {
    SectionPattern pattern = {0};
    size_t depth = 0;
    parse_exclusions(lexer, &pattern.excluded_files);
    while (depth < COUNT_OF(pattern.sort) && accept_sort(lexer, &pattern.sort[depth]))
        depth++;
    pattern.is_never_sorted = depth && pattern.sort[0] == SORT_NOT;
    parse_exclusions(lexer, &pattern.excluded_files);
    pattern.text = lexer_take_word(lexer, FILE_NAME_STOPS);
    if (lexer_is_at(lexer, "(") && !strcmp(pattern.text, "REVERSE"))
        LEXER_FAIL(lexer, "REVERSE is not supported");
    while (depth--)
        lexer_expect(lexer, ")");
    return pattern;
}

static void parse_flag_conditions(ScriptLexer *lexer, InputRule *rule) {
    static const struct {
        char name[16];
        uint32_t bit;
    } flags[] = {{"SHF_WRITE", SHF_WRITE}, {"SHF_ALLOC", SHF_ALLOC},     {"SHF_EXECINSTR", SHF_EXECINSTR},
                 {"SHF_MERGE", SHF_MERGE}, {"SHF_STRINGS", SHF_STRINGS}, {"SHF_LINK_ORDER", SHF_LINK_ORDER},
                 {"SHF_GROUP", SHF_GROUP}, {"SHF_TLS", SHF_TLS}};
    do {
        uint64_t *set = lexer_accept(lexer, "!") ? &rule->forbidden_flags : &rule->required_flags;
        size_t i = 0;
        while (!lexer_accept(lexer, flags[i].name))
            if (++i == COUNT_OF(flags))
                lexer_fail_expecting(lexer, "a section flag");
        *set |= flags[i].bit;
    } while (lexer_accept(lexer, "&"));
    lexer_expect(lexer, ")");
}

// --sort-section orders what the script leaves open, but for the code that must stay in the order of the files.
static SectionPattern sorted_by_option(const Linker *linker, SectionPattern pattern) {
    if (pattern.sort[1] == pattern.sort[0])
        pattern.sort[1] = SORT_NOT;
    uint8_t *open = &pattern.sort[pattern.sort[0] != SORT_NOT];
    if (linker->options->section_order && *open == SORT_NOT && !pattern.is_never_sorted &&
        strcmp(pattern.text, ".init") != 0 && strcmp(pattern.text, ".fini") != 0)
        *open = linker->options->section_order == SORT_BY_NAME ? SORT_NAME : SORT_ALIGNMENT;
    return pattern;
}

static InputRule *parse_rule(ScriptLexer *lexer) {
    Arena *arena = &lexer->linker->arena;
    InputRule *rule = ARENA_NEW(arena, InputRule);
    rule->keeps = lexer_accept_call(lexer, "KEEP");
    if (lexer_accept_call(lexer, "INPUT_SECTION_FLAGS"))
        parse_flag_conditions(lexer, rule);
    SectionPattern files = parse_pattern(lexer);
    rule->files = files.text;
    rule->excluded_files = files.excluded_files;
    rule->sorts_files = files.sort[0] == SORT_NAME;
    if (lexer_accept(lexer, "(")) {
        do {
            VEC_PUSH(arena, &rule->patterns, sorted_by_option(lexer->linker, parse_pattern(lexer)));
            lexer_accept(lexer, ",");
        } while (!lexer_accept(lexer, ")"));
    } else if (strcmp(rule->files, "CONSTRUCTORS") != 0) { // which means nothing in ELF
        VEC_PUSH(arena, &rule->patterns, (SectionPattern){.text = "*"});
    }
    if (rule->keeps)
        lexer_expect(lexer, ")");
    return rule;
}

// ---- Output sections

// Plain hexadecimal digits are a pattern of any length. Any other expression gives four bytes.
static Statement *parse_fill(ScriptLexer *lexer) {
    Statement *fill = script_statement(lexer->linker, STATEMENT_FILL, lexer_place(lexer));
    ScriptLexer ahead = *lexer;
    const char *word = lexer_try_symbol(&ahead);
    size_t digits = word && word[0] == '0' && tolower((uint8_t)word[1]) == 'x' ? strlen(word + 2) : 0;
    Str rest = lexer_rest(&ahead);
    bool goes_on = rest.length && strchr("+-*/%&|^<>?", rest.data[0]) && !lexer_is_at(&ahead, "/DISCARD/");
    if (!digits || goes_on || strspn(word + 2, "0123456789abcdefABCDEF") != digits) {
        fill->expression = script_parse_expression(lexer);
        return fill;
    }
    *lexer = ahead;
    Bytes bytes = {0};
    for (const char *at = word + 2 - digits % 2; *at; at += 2) {
        char pair[] = {at == word + 1 ? (char)'0' : at[0], at[1], '\0'};
        VEC_PUSH(&lexer->linker->arena, &bytes, (char)strtoul(pair, NULL, 16));
    }
    fill->pattern = bytes_text(&bytes);
    return fill;
}

static Expression *try_argument_of(ScriptLexer *lexer, const char *keyword) {
    if (!lexer_accept_call(lexer, keyword))
        return NULL;
    Expression *argument = script_parse_expression(lexer);
    lexer_expect(lexer, ")");
    return argument;
}

static Statement *parse_content(ScriptLexer *lexer, OutputStatement *output) {
    static const struct {
        char name[6];
        uint8_t size;
    } data[] = {{"BYTE", 1}, {"SHORT", 2}, {"LONG", 4}, {"QUAD", 8}, {"SQUAD", 8}};
    Statement *statement = script_parse_try_assignment(lexer);
    if (statement)
        return statement;
    if (lexer_accept_call(lexer, "FILL")) {
        statement = parse_fill(lexer);
        lexer_expect(lexer, ")");
        return statement;
    }
    statement = script_statement(lexer->linker, STATEMENT_DATA, lexer_place(lexer));
    for (size_t i = 0; i < COUNT_OF(data); i++) {
        statement->size = data[i].size;
        if ((statement->expression = try_argument_of(lexer, data[i].name)))
            return statement;
    }
    if (lexer_is_at(lexer, "CREATE_OBJECT_SYMBOLS") || lexer_is_at(lexer, "ASCIZ"))
        LEXER_FAIL(lexer, "%s is not supported", lexer_take_symbol(&(ScriptLexer[]){*lexer}[0]));
    statement->kind = STATEMENT_INPUTS;
    statement->rule = parse_rule(lexer);
    statement->rule->output = output;
    return statement;
}

static void parse_body_item(ScriptLexer *lexer, void *context) {
    OutputStatement *output = context;
    if (lexer_accept(lexer, "LINKER_VERSION")) // which does nothing without --enable-linker-version
        return;
    VEC_PUSH(&lexer->linker->arena, &output->body, parse_content(lexer, output));
}

static bool accept_type(ScriptLexer *lexer, OutputStatement *output) {
    static const struct {
        char name[9];
        uint8_t type;
    } types[] = {{"NOLOAD", OUTPUT_NOT_LOADED},  {"READONLY", OUTPUT_READ_ONLY},  {"INFO", OUTPUT_NOT_ALLOCATED},
                 {"COPY", OUTPUT_NOT_ALLOCATED}, {"DSECT", OUTPUT_NOT_ALLOCATED}, {"OVERLAY", OUTPUT_NOT_ALLOCATED}};
    ScriptLexer ahead = *lexer;
    if (!lexer_accept(&ahead, "("))
        return false;
    if (lexer_is_at(&ahead, "TYPE"))
        LEXER_FAIL(&ahead, "TYPE is not supported");
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (lexer_accept(&ahead, types[i].name))
            output->type = types[i].type;
    if (!lexer_accept(&ahead, ")"))
        return false;
    *lexer = ahead;
    return true;
}

static void parse_heading(ScriptLexer *lexer, OutputStatement *output) {
    if (!accept_type(lexer, output) && !lexer_is_at(lexer, ":") && !lexer_is_at(lexer, "{")) {
        output->address = script_parse_expression(lexer);
        accept_type(lexer, output);
    }
    lexer_expect(lexer, ":");
    output->load_address = try_argument_of(lexer, "AT");
    output->alignment = try_argument_of(lexer, "ALIGN");
    output->aligns_load_with_input = lexer_accept(lexer, "ALIGN_WITH_INPUT");
    output->member_alignment = try_argument_of(lexer, "SUBALIGN");
    output->condition = lexer_accept(lexer, "ONLY_IF_RO")   ? ONLY_IF_READ_ONLY
                        : lexer_accept(lexer, "ONLY_IF_RW") ? ONLY_IF_WRITABLE
                                                            : ONLY_ALWAYS;
}

static void parse_ending(ScriptLexer *lexer, OutputStatement *output) {
    if (lexer_accept(lexer, ">"))
        output->region_name = lexer_take_word(lexer, NAME_STOPS);
    if (lexer_accept(lexer, "AT")) {
        lexer_expect(lexer, ">");
        output->load_region_name = lexer_take_word(lexer, NAME_STOPS);
        if (output->load_address)
            SCRIPT_FAIL(lexer->linker, output->place, "section '%s' has both a load address and a load region",
                        output->name);
    }
    while (lexer_accept(lexer, ":"))
        VEC_PUSH(&lexer->linker->arena, &output->segment_names, lexer_take_word(lexer, NAME_STOPS));
    if (lexer_accept(lexer, "="))
        output->fill = parse_fill(lexer);
    lexer_accept(lexer, ",");
}

static Statement *start_output(ScriptLexer *lexer) {
    Statement *statement = script_statement(lexer->linker, STATEMENT_OUTPUT, lexer_place(lexer));
    OutputStatement *output = statement->output = ARENA_NEW(&lexer->linker->arena, OutputStatement);
    output->place = statement->place;
    output->name = lexer_take_word(lexer, NAME_STOPS);
    return statement;
}

static Statement *parse_output(ScriptLexer *lexer) {
    Statement *statement = start_output(lexer);
    OutputStatement *output = statement->output;
    parse_heading(lexer, output);
    if (!strcmp(output->name, "/DISCARD/"))
        output->type = OUTPUT_DISCARDED;
    script_parse_block(lexer, parse_body_item, output);
    parse_ending(lexer, output);
    return statement;
}

// ---- Overlays: sections that run at one address, and are loaded one after another

// __load_start_NAME and __load_stop_NAME, with only those characters of the name that C allows.
static void provide_load_bounds(Linker *linker, const OutputStatement *output, Statements *statements) {
    char *plain = arena_string(&linker->arena, str_from(output->name)), *end = plain;
    for (const char *at = output->name; *at; at++)
        if (isalnum((uint8_t)*at) || *at == '_')
            *end++ = *at;
    *end = '\0';
    const char *text = arena_format(
        &linker->arena,
        "PROVIDE(__load_start_%s = LOADADDR(\"%s\")) PROVIDE(__load_stop_%s = LOADADDR(\"%s\") + SIZEOF(\"%s\"))",
        plain, output->name, plain, output->name, output->name);
    ScriptLexer lexer = lexer_open(linker, output->place.path, str_from(text));
    while (lexer_rest(&lexer).length)
        VEC_PUSH(&linker->arena, statements, script_parse_try_assignment(&lexer));
}

static void parse_overlay_item(ScriptLexer *lexer, void *context) {
    Statement *statement = start_output(lexer);
    script_parse_block(lexer, parse_body_item, statement->output);
    parse_ending(lexer, statement->output);
    VEC_PUSH(&lexer->linker->arena, (Statements *)context, statement);
}

static void parse_overlay(ScriptLexer *lexer, Statements *statements) {
    OutputStatement shared = {.name = "OVERLAY", .place = lexer_place(lexer)};
    Statements members = {0};
    parse_heading(lexer, &shared);
    if (lexer_is_at(lexer, "NOCROSSREFS"))
        LEXER_FAIL(lexer, "NOCROSSREFS is not supported");
    script_parse_block(lexer, parse_overlay_item, &members);
    parse_ending(lexer, &shared);
    const OutputStatement *previous = NULL;
    VEC_EACH(member, &members) {
        OutputStatement *output = (*member)->output;
        output->overlaid = previous;
        output->address = shared.address;
        output->load_address = previous ? NULL : shared.load_address;
        output->member_alignment = shared.member_alignment;
        output->region_name = shared.region_name;
        output->load_region_name = shared.load_region_name;
        output->segment_names = output->segment_names.count ? output->segment_names : shared.segment_names;
        output->fill = output->fill ? output->fill : shared.fill;
        VEC_PUSH(&lexer->linker->arena, statements, *member);
        previous = output;
    }
    VEC_EACH(member, &members)
        provide_load_bounds(lexer->linker, (*member)->output, statements);
}

static void parse_sections_item(ScriptLexer *lexer, void *context) {
    if (script_parse_try_entry(lexer))
        return;
    if (lexer_accept(lexer, "OVERLAY")) {
        parse_overlay(lexer, context);
        return;
    }
    Statement *statement = script_parse_try_assignment(lexer);
    VEC_PUSH(&lexer->linker->arena, (Statements *)context, statement ? statement : parse_output(lexer));
}

void script_parse_sections(ScriptLexer *lexer, Statements *statements) {
    script_parse_block(lexer, parse_sections_item, statements);
}
