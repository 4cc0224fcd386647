#include <ctype.h>

#include "link/inputs.h"
#include "link/resolve.h"
#include "link/script/parse.h"
#include "link/script/steps.h"

enum { DEEPEST_INCLUDE = 10 };

typedef struct {
    InputScript result;
    LinkInputState state;
    Statements statements;
    uint32_t command_count;
    bool is_main, is_inserted;
} Reading;

static void parse_items(ScriptLexer *lexer, ParseItem *parse, void *context) {
    while (lexer_rest(lexer).length)
        script_parse_item(lexer, parse, context);
}

void script_parse_item(ScriptLexer *lexer, ParseItem *parse, void *context) {
    if (lexer_accept(lexer, ";"))
        return;
    ScriptPlace place = lexer_place(lexer);
    if (!lexer_accept(lexer, "INCLUDE")) {
        parse(lexer, context);
        return;
    }
    Script *script = script_of(lexer->linker);
    const char *name = lexer_take_word(lexer, FILE_NAME_STOPS);
    if (++script->include_depth > DEEPEST_INCLUDE)
        SCRIPT_FAIL(lexer->linker, place, "'%s' includes itself, or scripts nest too deeply", name);
    const InputFile *file = inputs_find_script(lexer->linker, name, lexer->path);
    if (!file)
        SCRIPT_FAIL(lexer->linker, place, "cannot find '%s' to include", name);
    ScriptLexer inner = lexer_open(lexer->linker, file->path, file->contents);
    parse_items(&inner, parse, context);
    script->include_depth--;
}

void script_parse_block(ScriptLexer *lexer, ParseItem *parse, void *context) {
    ScriptPlace opening = lexer_place(lexer);
    lexer_expect(lexer, "{");
    while (!lexer_accept(lexer, "}")) {
        if (!lexer_rest(lexer).length)
            SCRIPT_FAIL(lexer->linker, opening, "this '{' has no '}'");
        script_parse_item(lexer, parse, context);
    }
}

static const char *take_argument(ScriptLexer *lexer) {
    const char *word = lexer_take_word(lexer, FILE_NAME_STOPS);
    lexer_expect(lexer, ")");
    return word;
}

// ---- Inputs and formats

static void read_input(ScriptLexer *lexer, InputScript *result, LinkInput input) {
    input.is_library = lexer_accept(lexer, "-l");
    input.name = lexer_take_word(lexer, FILE_NAME_STOPS);
    VEC_PUSH(&lexer->linker->arena, &result->inputs, input);
    lexer_accept(lexer, ",");
}

static void read_input_list(ScriptLexer *lexer, InputScript *result, LinkInput shape) {
    while (!lexer_accept(lexer, ")")) {
        if (!lexer_accept_call(lexer, "AS_NEEDED")) {
            read_input(lexer, result, shape);
            continue;
        }
        LinkInput optional = shape;
        optional.state.as_needed = true;
        while (!lexer_accept(lexer, ")"))
            read_input(lexer, result, optional);
        lexer_accept(lexer, ",");
    }
}

static void read_machine(ScriptLexer *lexer, bool is_format) {
    ScriptPlace place = lexer_place(lexer);
    const char *name = lexer_take_word(lexer, FILE_NAME_STOPS);
    if (is_format && !strcmp(name, "binary"))
        script_of(lexer->linker)->options.is_raw_binary = true;
    else if (!strstr(name, "x86-64") || strstr(name, "elf32") || !strncmp(name, "pe", 2))
        SCRIPT_FAIL(lexer->linker, place, "the script is for '%s', not for x86-64", name);
    while (lexer_accept(lexer, ","))
        lexer_take_word(lexer, FILE_NAME_STOPS);
    lexer_expect(lexer, ")");
}

static void add_root(Linker *linker, const char *name) {
    const ScriptSymbol *root = script_symbol(linker, name);
    VEC_PUSH(&linker->arena, &linker->roots, root->symbol);
    root->symbol->is_referenced = true;
    resolve_want(linker, root->id);
}

bool script_parse_try_entry(ScriptLexer *lexer) {
    if (!lexer_accept_call(lexer, "ENTRY"))
        return false;
    Script *script = script_of(lexer->linker);
    const char *name = take_argument(lexer);
    if (!script->has_entry_option)
        add_root(lexer->linker, script->options.entry = name);
    return true;
}

// ---- MEMORY and PHDRS

static void name_region(Linker *linker, ScriptPlace place, const char *name, uint32_t number) {
    uint32_t *slot = map_slot(&linker->arena, &linker->script->regions_by_name, str_from(name));
    if (*slot)
        SCRIPT_FAIL(linker, place, "the memory region '%s' is defined twice", name);
    *slot = number;
}

static void parse_attributes(ScriptLexer *lexer, Region *region) {
    static const char letters[] = "rwxail";
    static const uint8_t traits[] = {TRAIT_READ_ONLY, TRAIT_DATA,     TRAIT_CODE,
                                     TRAIT_ALLOCATED, TRAIT_CONTENTS, TRAIT_CONTENTS};
    for (bool is_inverted = false; !lexer_accept(lexer, ")"); lexer->cursor++) {
        const char *letter =
            lexer_rest(lexer).length ? memchr(letters, tolower((uint8_t)*lexer->cursor), sizeof traits) : NULL;
        if (letter)
            *(is_inverted ? &region->unwanted_traits : &region->wanted_traits) |= traits[letter - letters];
        else if (lexer_is_at(lexer, "!"))
            is_inverted = !is_inverted;
        else
            lexer_fail_expecting(lexer, "one of the attributes 'rwxail!'");
    }
}

static Expression *parse_setting(ScriptLexer *lexer, const char *name, const char *shorter, const char *shortest) {
    if (!lexer_accept(lexer, shorter) && !lexer_accept(lexer, shortest))
        lexer_expect(lexer, name);
    lexer_expect(lexer, "=");
    Expression *value = script_parse_expression(lexer);
    lexer_accept(lexer, ",");
    return value;
}

static void parse_region(ScriptLexer *lexer, void *context) {
    Script *script = context;
    Region *region = ARENA_NEW(&lexer->linker->arena, Region);
    region->place = lexer_place(lexer);
    region->name = lexer_take_word(lexer, NAME_STOPS);
    if (lexer_accept(lexer, "("))
        parse_attributes(lexer, region);
    lexer_expect(lexer, ":");
    region->origin_expression = parse_setting(lexer, "ORIGIN", "org", "o");
    region->length_expression = parse_setting(lexer, "LENGTH", "len", "l");
    VEC_PUSH(&lexer->linker->arena, &script->regions, region);
    name_region(lexer->linker, region->place, region->name, script->regions.count);
}

static void parse_region_alias(ScriptLexer *lexer) {
    Script *script = script_of(lexer->linker);
    ScriptPlace place = lexer_place(lexer);
    const char *alias = lexer_take_word(lexer, FILE_NAME_STOPS);
    lexer_expect(lexer, ",");
    const Region *region = script_find_region(lexer->linker, place, take_argument(lexer));
    name_region(lexer->linker, place, alias, map_get(&script->regions_by_name, str_from(region->name)));
}

static uint32_t parse_segment_type(ScriptLexer *lexer) {
#define TYPE(name) \
    { #name, name }
    static const struct {
        char name[16];
        uint32_t type;
    } types[] = {TYPE(PT_NULL),         TYPE(PT_LOAD),      TYPE(PT_DYNAMIC),   TYPE(PT_INTERP),
                 TYPE(PT_NOTE),         TYPE(PT_SHLIB),     TYPE(PT_PHDR),      TYPE(PT_TLS),
                 TYPE(PT_GNU_EH_FRAME), TYPE(PT_GNU_STACK), TYPE(PT_GNU_RELRO), TYPE(PT_GNU_PROPERTY)};
#undef TYPE
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (lexer_accept(lexer, types[i].name))
            return types[i].type;
    ScriptLexer before = *lexer;
    const Expression *number = script_parse_expression(lexer);
    if (number->operation != OP_NUMBER)
        lexer_fail_expecting(&before, "a segment's type, such as PT_LOAD or a number,");
    return (uint32_t)number->number;
}

static void parse_segment(ScriptLexer *lexer, void *context) {
    SegmentStatement segment = {.place = lexer_place(lexer)};
    segment.name = lexer_take_word(lexer, NAME_STOPS);
    segment.type = parse_segment_type(lexer);
    while (!lexer_accept(lexer, ";")) {
        if (lexer_accept(lexer, "FILEHDR"))
            segment.has_file_header = true;
        else if (lexer_accept(lexer, "PHDRS"))
            segment.has_program_headers = true;
        else if (lexer_accept(lexer, "AT"))
            segment.load_address = script_parse_expression(lexer);
        else if (lexer_accept(lexer, "FLAGS"))
            segment.flags = script_parse_expression(lexer);
        else
            lexer_fail_expecting(lexer, "';'");
    }
    VEC_PUSH(&lexer->linker->arena, &((Script *)context)->segments, segment);
}

// ---- Commands

static void parse_insertion(ScriptLexer *lexer, Reading *reading) {
    Insertion insertion = {reading->statements, lexer_place(lexer), .is_before = lexer_accept(lexer, "BEFORE")};
    if (!insertion.is_before)
        lexer_expect(lexer, "AFTER");
    insertion.anchor = lexer_take_word(lexer, NAME_STOPS);
    VEC_PUSH(&lexer->linker->arena, &script_of(lexer->linker)->insertions, insertion);
    script_announce(lexer->linker, &reading->statements);
    reading->statements = (Statements){0};
    reading->is_inserted = true;
}

static COLD _Noreturn void refuse_command(ScriptLexer *lexer, const Reading *reading) {
    static const char *const commands[] = {"OUTPUT",
                                           "STARTUP",
                                           "NOCROSSREFS",
                                           "NOCROSSREFS_TO",
                                           "LD_FEATURE",
                                           "MAP",
                                           "INHIBIT_COMMON_ALLOCATION",
                                           "FORCE_GROUP_ALLOCATION"};
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (lexer_is_at(lexer, commands[i]))
            LEXER_FAIL(lexer, "the linker script command %s is not supported", commands[i]);
    if (reading->is_main || reading->command_count > 1)
        lexer_fail_expecting(lexer, "a linker script command");
    Diags *diags = lexer->linker->diags;
    Diag *diag = diag_error(diags, NO_LOC, "'%s' is not an object, a library or a linker script", lexer->path);
    if (memchr(lexer->start, ';', (size_t)(lexer->end - lexer->start)))
        diag_help(diag, "if it is C source, give it a name that ends in '.c', or put '-x c' before it");
    diag_abandon(diags);
}

static void parse_command(ScriptLexer *lexer, void *context) {
    Linker *linker = lexer->linker;
    Reading *reading = context;
    Statement *assignment;
    reading->command_count++;
    if (lexer_accept_call(lexer, "GROUP")) {
        read_input_list(lexer, &reading->result, (LinkInput){.state = reading->state, .group = reading->command_count});
    } else if (lexer_accept_call(lexer, "INPUT")) {
        read_input_list(lexer, &reading->result, (LinkInput){.state = reading->state});
    } else if (lexer_accept_call(lexer, "OUTPUT_FORMAT")) {
        read_machine(lexer, true);
    } else if (lexer_accept_call(lexer, "OUTPUT_ARCH") || lexer_accept_call(lexer, "TARGET")) {
        read_machine(lexer, false);
    } else if (lexer_accept_call(lexer, "SEARCH_DIR")) {
        inputs_add_folder(linker, take_argument(lexer));
    } else if (lexer_accept_call(lexer, "EXTERN")) {
        for (; !lexer_accept(lexer, ")"); lexer_accept(lexer, ","))
            add_root(linker, lexer_take_word(lexer, FILE_NAME_STOPS));
    } else if (lexer_accept(lexer, "SECTIONS")) {
        script_of(linker)->has_sections = true;
        script_parse_sections(lexer, &reading->statements);
    } else if (lexer_accept(lexer, "MEMORY")) {
        script_parse_block(lexer, parse_region, script_of(linker));
    } else if (lexer_accept_call(lexer, "REGION_ALIAS")) {
        parse_region_alias(lexer);
    } else if (lexer_accept(lexer, "PHDRS")) {
        script_parse_block(lexer, parse_segment, script_of(linker));
    } else if (lexer_accept(lexer, "VERSION")) {
        script_parse_version_block(lexer, &script_of(linker)->version_patterns);
    } else if (lexer_accept(lexer, "INSERT")) {
        parse_insertion(lexer, reading);
    } else if ((assignment = script_parse_try_assignment(lexer))) {
        VEC_PUSH(&linker->arena, &reading->statements, assignment);
    } else if (!script_parse_try_entry(lexer) && !lexer_accept(lexer, "FORCE_COMMON_ALLOCATION")) {
        refuse_command(lexer, reading);
    }
}

static void adopt(Linker *linker, const Statements *statements) {
    script_announce(linker, statements);
    VEC_EACH(statement, statements)
        VEC_PUSH(&linker->arena, &script_of(linker)->statements, *statement);
}

static void list_placed_files(Linker *linker, const Statements *statements, StringList *names) {
    VEC_EACH(statement, statements) {
        const InputRule *rule = (*statement)->rule;
        if ((*statement)->output)
            list_placed_files(linker, &(*statement)->output->body, names);
        else if (rule && rule->patterns.count && !strpbrk(rule->files, "*?[:"))
            VEC_PUSH(&linker->arena, names, rule->files);
    }
}

InputScript script_read(Linker *linker, const InputFile *file, LinkInputState state, bool is_main) {
    Reading reading = {.result.path = file->path, .state = state, .is_main = is_main};
    ScriptLexer lexer = lexer_open(linker, file->path, file->contents);
    if (is_main && memchr(file->contents.data, '\0', file->contents.length))
        diag_fatal(linker->diags, NO_LOC, "'%s' is not a linker script: it is binary, or text in UTF-16", file->path);
    parse_items(&lexer, parse_command, &reading);
    adopt(linker, &reading.statements);
    list_placed_files(linker, &reading.statements, &reading.result.placed_files);
    Script *script = linker->script;
    if (is_main && !reading.is_inserted && script)
        script->replaces_default |= script->has_sections || script->regions.count || script->segments.count;
    return reading.result;
}

static Statements parse_definitions(Linker *linker) {
    Statements statements = {0};
    VEC_EACH(text, &linker->options->definitions) {
        ScriptLexer lexer = lexer_open(linker, NULL, str_from(*text));
        Statement *statement = script_parse_try_assignment(&lexer);
        if (!statement || !statement->symbol)
            LEXER_FAIL(&lexer, "expected NAME=EXPRESSION");
        if (lexer_rest(&lexer).length)
            lexer_fail_expecting(&lexer, "an operator");
        VEC_PUSH(&linker->arena, &statements, statement);
    }
    return statements;
}

void script_read_definitions(Linker *linker) {
    Statements statements = parse_definitions(linker);
    adopt(linker, &statements);
}

// Adds the expression to the alias, or takes it away. False if that takes more than a symbol and a number.
static bool add_terms(Alias *alias, const Expression *expression, bool is_negative) {
    ScriptOperator operation = expression->operation;
    if (operation == OP_ADD || operation == OP_SUBTRACT)
        return add_terms(alias, expression->operands[0], is_negative) &&
               add_terms(alias, expression->operands[1], is_negative != (operation == OP_SUBTRACT));
    if (operation == OP_NEGATE)
        return add_terms(alias, expression->operands[0], !is_negative);
    if (operation == OP_NUMBER)
        alias->addend += is_negative ? -expression->number : expression->number;
    else if (operation == OP_SYMBOL && !is_negative && !alias->target)
        alias->target = expression->symbol->id;
    else
        return false;
    return true;
}

Aliases script_read_aliases(Linker *linker) {
    Statements statements = parse_definitions(linker);
    Aliases aliases = {0};
    VEC_EACH(statement, &statements) {
        Alias alias = {.symbol = (*statement)->symbol->symbol};
        if (!add_terms(&alias, (*statement)->expression, false))
            diag_fatal(linker->diags, NO_LOC,
                       "with '-r', --defsym can only give '%s' a sum of numbers and at most one symbol",
                       alias.symbol->name);
        VEC_PUSH(&linker->arena, &aliases, alias);
    }
    return aliases;
}
