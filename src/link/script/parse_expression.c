#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include "link/script/parse.h"

enum { DEEPEST_EXPRESSION = 1000 };

// A longer spelling comes before one that it starts with.
static const struct {
    char text[3];
    uint8_t operation, precedence;
} binary_operators[] = {
    {"||", OP_EITHER, 1},      {"&&", OP_BOTH, 2},      {"|", OP_OR, 3},        {"^", OP_XOR, 4},
    {"&", OP_AND, 5},          {"==", OP_EQUAL, 6},     {"!=", OP_UNEQUAL, 6},  {"<<", OP_SHIFT_LEFT, 8},
    {">>", OP_SHIFT_RIGHT, 8}, {"<=", OP_AT_MOST, 7},   {">=", OP_AT_LEAST, 7}, {"<", OP_LESS, 7},
    {">", OP_GREATER, 7},      {"+", OP_ADD, 9},        {"-", OP_SUBTRACT, 9},  {"*", OP_MULTIPLY, 10},
    {"/", OP_DIVIDE, 10},      {"%", OP_REMAINDER, 10},
};

// The arguments are an expression, an optional one, a name or a symbol.
static const struct {
    char name[23], arguments[3];
    uint8_t operation;
} functions[] = {
    {"ABSOLUTE", "e", OP_ABSOLUTE},
    {"ADDR", "n", OP_ADDR},
    {"ALIGN", "eo", OP_ALIGN},
    {"ALIGNOF", "n", OP_ALIGNOF},
    {"ASSERT", "en", OP_ASSERT},
    {"BLOCK", "e", OP_ALIGN},
    {"CONSTANT", "n", OP_CONSTANT},
    {"DATA_SEGMENT_ALIGN", "ee", OP_DATA_SEGMENT_ALIGN},
    {"DATA_SEGMENT_END", "e", OP_DATA_SEGMENT_END},
    {"DATA_SEGMENT_RELRO_END", "ee", OP_DATA_SEGMENT_RELRO_END},
    {"DEFINED", "s", OP_DEFINED},
    {"LENGTH", "n", OP_LENGTH},
    {"LOADADDR", "n", OP_LOADADDR},
    {"LOG2CEIL", "e", OP_LOG2CEIL},
    {"MAX", "ee", OP_MAX},
    {"MIN", "ee", OP_MIN},
    {"NEXT", "e", OP_ALIGN},
    {"ORIGIN", "n", OP_ORIGIN},
    {"SEGMENT_START", "ne", OP_SEGMENT_START},
    {"SIZEOF", "n", OP_SIZEOF},
};

static Expression *parse_choice(ScriptLexer *lexer, unsigned depth);

static void check_depth(ScriptLexer *lexer, unsigned depth) {
    if (depth > DEEPEST_EXPRESSION)
        LEXER_FAIL(lexer, "this expression is more than %d operations deep", DEEPEST_EXPRESSION);
}

static Expression *finish(ScriptLexer *lexer, Expression node) {
    node.is_literal = node.operation >= OP_NEGATE && node.operation <= OP_MAX;
    for (size_t i = 0; i < COUNT_OF(node.operands) && node.operands[i]; i++) {
        node.height = MAX(node.height, node.operands[i]->height + 1);
        node.is_literal &= node.operands[i]->is_literal;
    }
    check_depth(lexer, node.height);
    return arena_copy(&lexer->linker->arena, &node, sizeof node);
}

Expression *script_parse_constant(Linker *linker, uint64_t number) {
    return arena_copy(&linker->arena, &(Expression){.number = number, .is_literal = true}, sizeof(Expression));
}

// Besides C's forms: $FF, a suffix for the base, and K or M.
static uint64_t read_number(Linker *linker, ScriptPlace place, const char *word) {
    static const char suffixes[] = "hxodb";
    static const int bases[] = {16, 16, 8, 10, 2};
    const char *last = word + strlen(word) - 1, *suffix = strchr(suffixes, tolower((uint8_t)*last));
    bool is_hexadecimal = word[0] == '$' || (word[0] == '0' && tolower((uint8_t)word[1]) == 'x');
    int base = is_hexadecimal ? 16 : suffix ? bases[suffix - suffixes] : 0;
    unsigned shift = tolower((uint8_t)*last) == 'k' ? 10 : tolower((uint8_t)*last) == 'm' ? 20 : 0;
    char *end;
    errno = 0;
    uint64_t number = strtoull(word + (word[0] == '$'), &end, base);
    if (errno || end != last + !(shift || (suffix && !is_hexadecimal)))
        SCRIPT_FAIL(linker, place, errno ? "'%s' does not fit into 64 bits" : "'%s' is not a number", word);
    return number << shift;
}

static Expression *parse_arguments(ScriptLexer *lexer, Expression node, const char *arguments, unsigned depth) {
    Expression **operand = node.operands;
    for (const char *kind = arguments; *kind && !(*kind == 'o' && lexer_is_at(lexer, ")")); kind++) {
        if (kind != arguments)
            lexer_expect(lexer, ",");
        if (*kind == 'n')
            node.name = lexer_take_word(lexer, FILE_NAME_STOPS);
        else if (*kind == 's')
            (node.symbol = script_symbol(lexer->linker, lexer_take_symbol(lexer)))->is_inspected = true;
        else
            *operand++ = parse_choice(lexer, depth);
    }
    lexer_expect(lexer, ")");
    return finish(lexer, node);
}

static Expression *name_expression(ScriptLexer *lexer, ScriptPlace place, const char *name) {
    if (!strcmp(name, "."))
        return finish(lexer, (Expression){OP_DOT, .place = place});
    return finish(lexer, (Expression){OP_SYMBOL, .place = place, .symbol = script_symbol(lexer->linker, name)});
}

static Expression *parse_operand(ScriptLexer *lexer, unsigned depth) {
    check_depth(lexer, ++depth);
    Expression node = {.place = lexer_place(lexer)};
    if (lexer_accept(lexer, "(")) {
        Expression *inner = parse_choice(lexer, depth);
        lexer_expect(lexer, ")");
        return inner;
    }
    if (lexer_accept(lexer, "+"))
        return parse_operand(lexer, depth);
    node.operation = lexer_accept(lexer, "-")   ? OP_NEGATE
                     : lexer_accept(lexer, "!") ? OP_NOT
                     : lexer_accept(lexer, "~") ? OP_COMPLEMENT
                                                : OP_NUMBER;
    if (node.operation != OP_NUMBER) {
        node.operands[0] = parse_operand(lexer, depth);
        return finish(lexer, node);
    }
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        node.operation = functions[i].operation;
        if (lexer_accept_call(lexer, functions[i].name))
            return parse_arguments(lexer, node, functions[i].arguments, depth);
    }
    if (lexer_accept(lexer, "SIZEOF_HEADERS") || lexer_accept(lexer, "sizeof_headers")) {
        script_of(lexer->linker)->uses_headers_size = true;
        return finish(lexer, (Expression){OP_SIZEOF_HEADERS, .place = node.place});
    }
    const char *word = lexer_try_symbol(lexer);
    if (!word)
        lexer_fail_expecting(lexer, "an expression");
    if (isdigit((uint8_t)*node.place.at) || (*node.place.at == '$' && isxdigit((uint8_t)word[1])))
        return script_parse_constant(lexer->linker, read_number(lexer->linker, node.place, word));
    return name_expression(lexer, node.place, word);
}

// COUNT_OF(binary_operators) if there is none.
static size_t find_operator(ScriptLexer *lexer) {
    size_t i = lexer_is_at(lexer, "/DISCARD/") ? COUNT_OF(binary_operators) : 0;
    while (i < COUNT_OF(binary_operators) && !lexer_is_at(lexer, binary_operators[i].text))
        i++;
    return i;
}

static Expression *parse_binary(ScriptLexer *lexer, unsigned weakest, unsigned depth) {
    Expression *left = parse_operand(lexer, depth);
    for (size_t i;
         (i = find_operator(lexer)) < COUNT_OF(binary_operators) && binary_operators[i].precedence >= weakest;) {
        Expression node = {binary_operators[i].operation, .place = lexer_place(lexer), .operands = {left}};
        lexer_expect(lexer, binary_operators[i].text);
        node.operands[1] = parse_binary(lexer, binary_operators[i].precedence + 1U, depth + 1);
        left = finish(lexer, node);
    }
    return left;
}

static Expression *parse_choice(ScriptLexer *lexer, unsigned depth) {
    Expression node = {OP_CHOOSE, .place = lexer_place(lexer)};
    node.operands[0] = parse_binary(lexer, 1, depth);
    if (!lexer_accept(lexer, "?"))
        return node.operands[0];
    node.operands[1] = parse_choice(lexer, depth + 1);
    lexer_expect(lexer, ":");
    node.operands[2] = parse_choice(lexer, depth + 1);
    return finish(lexer, node);
}

Expression *script_parse_expression(ScriptLexer *lexer) {
    return parse_choice(lexer, 0);
}

// ---- Assignments

Statement *script_statement(Linker *linker, StatementKind kind, ScriptPlace place) {
    return arena_copy(&linker->arena, &(Statement){.kind = kind, .place = place}, sizeof(Statement));
}

static bool mentions(const Expression *node, const ScriptSymbol *symbol) {
    return node && (node->symbol == symbol || mentions(node->operands[0], symbol) ||
                    mentions(node->operands[1], symbol) || mentions(node->operands[2], symbol));
}

// `=` gives OP_NUMBER.
static bool accept_assignment_sign(ScriptLexer *lexer, ScriptOperator *operation) {
    *operation = OP_NUMBER;
    if (lexer_accept(lexer, "="))
        return true;
    size_t i = find_operator(lexer);
    if (i == COUNT_OF(binary_operators) || binary_operators[i].operation > OP_XOR)
        return false;
    *operation = binary_operators[i].operation;
    return lexer_accept(lexer, binary_operators[i].text) && lexer->cursor < lexer->end && *lexer->cursor++ == '=';
}

static Statement *try_bare_assignment(ScriptLexer *lexer) {
    ScriptPlace place = lexer_place(lexer);
    ScriptOperator operation;
    const char *name = lexer_try_symbol(lexer);
    bool is_path = lexer->end - lexer->cursor > 1 && lexer->cursor[0] == '/' && lexer->cursor[1] == '*';
    if (!name || is_path || !accept_assignment_sign(lexer, &operation)) {
        lexer->cursor = place.at;
        return NULL;
    }
    Statement *statement = script_statement(lexer->linker, STATEMENT_ASSIGN, place);
    Expression *target = name_expression(lexer, place, name), *value = script_parse_expression(lexer);
    statement->symbol = target->symbol;
    statement->expression =
        operation ? finish(lexer, (Expression){operation, .place = place, .operands = {target, value}}) : value;
    if (target->symbol && mentions(statement->expression, target->symbol))
        target->symbol->is_inspected = true;
    return statement;
}

Statement *script_parse_try_assignment(ScriptLexer *lexer) {
    if (lexer_is_at(lexer, "ASSERT")) {
        Statement *check = script_statement(lexer->linker, STATEMENT_CHECK, lexer_place(lexer));
        check->expression = parse_operand(lexer, 0);
        return check;
    }
    bool is_both = lexer_accept_call(lexer, "PROVIDE_HIDDEN");
    bool is_provided = is_both || lexer_accept_call(lexer, "PROVIDE");
    bool is_hidden = is_both || (!is_provided && lexer_accept_call(lexer, "HIDDEN"));
    Statement *statement = try_bare_assignment(lexer);
    if (!is_provided && !is_hidden) {
        if (statement && lexer->path && !lexer_accept(lexer, ","))
            lexer_expect(lexer, ";");
        return statement;
    }
    if (!statement || !statement->symbol)
        lexer_fail_expecting(lexer, "an assignment to a symbol");
    lexer_expect(lexer, ")");
    statement->is_provided = is_provided;
    statement->is_hidden = is_hidden;
    return statement;
}
