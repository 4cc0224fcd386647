// The expression of an #if, in intmax_t and uintmax_t, by precedence climbing.
#include "c/literal.h"
#include "c/pp/state.h"

enum { DEEPEST_EXPRESSION = 4000 };

typedef struct {
    uint64_t bits;
    bool is_unsigned;
} Value;

typedef struct {
    Preprocessor *pp;
    PpToken token;         // the next one; TOKEN_END once it has failed
    unsigned unevaluated;  // how many enclosing operands are skipped by && || or ?:
    const char *parameter; // of #embed, if that is what is evaluated
    bool failed;
} Evaluator;

enum { COMMA_LEVEL = 1, CONDITIONAL_LEVEL };
static const uint8_t levels[FIRST_KEYWORD + 1] = {
    [TOKEN_COMMA] = COMMA_LEVEL,
    [TOKEN_QUESTION] = CONDITIONAL_LEVEL,
    [TOKEN_BAR_BAR] = 3,
    [TOKEN_AND_AND] = 4,
    [TOKEN_BAR] = 5,
    [TOKEN_CARET] = 6,
    [TOKEN_AMPERSAND] = 7,
    [TOKEN_EQUAL] = 8,
    [TOKEN_NOT_EQUAL] = 8,
    [TOKEN_LESS] = 9,
    [TOKEN_GREATER] = 9,
    [TOKEN_LESS_EQUAL] = 9,
    [TOKEN_GREATER_EQUAL] = 9,
    [TOKEN_SHIFT_LEFT] = 10,
    [TOKEN_SHIFT_RIGHT] = 10,
    [TOKEN_PLUS] = 11,
    [TOKEN_MINUS] = 11,
    [TOKEN_STAR] = 12,
    [TOKEN_SLASH] = 12,
    [TOKEN_PERCENT] = 12,
};

static Value truth(bool holds) {
    return (Value){holds, false};
}

static void advance(Evaluator *evaluator) {
    if (evaluator->failed)
        return;
    Preprocessor *pp = evaluator->pp;
    do
        evaluator->token = pp_next_raw(pp);
    while (pp->macros[evaluator->token.name] && pp_expand(pp, &evaluator->token));
}

static Value give_up(Evaluator *evaluator) {
    evaluator->failed = true;
    evaluator->token = pp_token(TOKEN_END, 0, evaluator->token.loc);
    return truth(false);
}

static COLD Value expected(Evaluator *evaluator, const char *what) {
    if (!evaluator->failed)
        diag_error(evaluator->pp->diags, evaluator->token.loc, "expected %s in the %s, found %s", what,
                   evaluator->parameter ? "parameter" : "condition", pp_describe(evaluator->pp, evaluator->token));
    return give_up(evaluator);
}

static void expect(Evaluator *evaluator, TokenKind kind, const char *what) {
    if (evaluator->token.kind == kind)
        advance(evaluator);
    else
        expected(evaluator, what);
}

static void check_overflow(Evaluator *evaluator, PpToken sign, bool overflows) {
    if (overflows && !evaluator->unevaluated)
        diag_constraint(evaluator->pp->diags, WARN_UNNAMED, sign.loc, "integer overflow in preprocessor expression");
}

// Operands. These leave the evaluator at their last token.

static Value number_value(Evaluator *evaluator) {
    Preprocessor *pp = evaluator->pp;
    SrcLoc loc = evaluator->token.loc;
    NumberLiteral number = literal_number(pp->diags, loc, pp_spelling(pp, evaluator->token));
    if (number.is_float || number.is_imaginary)
        return expected(evaluator, "an integer");
    bool is_large = number.integer > INT64_MAX;
    if (is_large && number.is_decimal && !number.has_unsigned_suffix)
        diag_constraint(pp->diags, WARN_UNNAMED, loc, "integer constant is so large that it is unsigned");
    return (Value){number.integer, number.has_unsigned_suffix || is_large};
}

static Value character_value(Preprocessor *pp, PpToken token) {
    Str spelling = pp_spelling(pp, token);
    Encoding encoding = literal_encoding(&pp->options->dialect, spelling);
    bool unsigned_char = pp->options->dialect.unsigned_char;
    uint64_t value = (uint64_t)literal_character(pp->diags, token.loc, spelling, &pp->options->dialect);
    return (Value){value, encoding == ENCODING_PLAIN ? unsigned_char && value <= UINT8_MAX : encoding != ENCODING_WIDE};
}

static Value defined_value(Evaluator *evaluator) {
    Preprocessor *pp = evaluator->pp;
    if (evaluator->parameter)
        return expected(evaluator, "a constant");
    evaluator->token = pp_next_raw(pp);
    bool has_parentheses = evaluator->token.kind == TOKEN_LEFT_PAREN;
    if (has_parentheses)
        evaluator->token = pp_next_raw(pp);
    if (!is_identifier(evaluator->token))
        return expected(evaluator, "a macro's name after 'defined'");
    Value value = truth(pp_is_defined(pp, evaluator->token.name));
    if (has_parentheses && (evaluator->token = pp_next_raw(pp)).kind != TOKEN_RIGHT_PAREN)
        return expected(evaluator, "')' after the operand of 'defined'");
    return value;
}

static Value undefined_value(Evaluator *evaluator) {
    Preprocessor *pp = evaluator->pp;
    PpToken name = evaluator->token;
    advance(evaluator);
    if (evaluator->token.kind == TOKEN_LEFT_PAREN) {
        diag_error(pp->diags, name.loc, "'%s' is used as a function-like macro, but is not defined as one",
                   pp_spelling(pp, name).data);
        return give_up(evaluator);
    }
    if ((name.name == NAME_TRUE || name.name == NAME_FALSE) && pp->options->dialect.standard >= C23)
        return truth(name.name == NAME_TRUE);
    if (!evaluator->unevaluated && diag_is_enabled(pp->diags, WARN_UNDEF))
        diag_warning(pp->diags, WARN_UNDEF, name.loc, "'%s' is not defined, evaluates to 0",
                     pp_spelling(pp, name).data);
    return truth(false);
}

// Operators

static Value shift(Evaluator *evaluator, PpToken sign, Value value, Value count) {
    bool is_negative = !count.is_unsigned && (int64_t)count.bits < 0;
    uint64_t distance = MIN(is_negative ? -count.bits : count.bits, 64);
    Int128 wide = value.is_unsigned ? (Int128)value.bits : (Int128)(int64_t)value.bits;
    wide = (sign.kind == TOKEN_SHIFT_LEFT) != is_negative ? (Int128)((Uint128)wide << distance) : wide >> distance;
    check_overflow(evaluator, sign, !value.is_unsigned && wide != (int64_t)wide);
    return (Value){(uint64_t)wide, value.is_unsigned};
}

// 128 bits hold either type, and every result of the signed one.
static Value apply(Evaluator *evaluator, PpToken sign, Value left, Value right) {
    bool is_unsigned = left.is_unsigned || right.is_unsigned;
    Int128 a = is_unsigned ? (Int128)left.bits : (Int128)(int64_t)left.bits;
    Int128 b = is_unsigned ? (Int128)right.bits : (Int128)(int64_t)right.bits, result = 0;
    switch (sign.kind) {
    case TOKEN_COMMA: return right;
    case TOKEN_BAR_BAR: return truth(a || b);
    case TOKEN_AND_AND: return truth(a && b);
    case TOKEN_EQUAL: return truth(a == b);
    case TOKEN_NOT_EQUAL: return truth(a != b);
    case TOKEN_LESS: return truth(a < b);
    case TOKEN_GREATER: return truth(a > b);
    case TOKEN_LESS_EQUAL: return truth(a <= b);
    case TOKEN_GREATER_EQUAL: return truth(a >= b);
    case TOKEN_SHIFT_LEFT:
    case TOKEN_SHIFT_RIGHT: return shift(evaluator, sign, left, right);
    case TOKEN_BAR: result = a | b; break;
    case TOKEN_CARET: result = a ^ b; break;
    case TOKEN_AMPERSAND: result = a & b; break;
    case TOKEN_PLUS: result = a + b; break;
    case TOKEN_MINUS: result = a - b; break;
    case TOKEN_STAR: result = (Int128)((Uint128)a * (Uint128)b); break;
    default:
        if (b)
            result = sign.kind == TOKEN_SLASH ? a / b : a % b;
        else if (!evaluator->unevaluated && !evaluator->failed)
            diag_error(evaluator->pp->diags, sign.loc, "division by zero in #if");
    }
    check_overflow(evaluator, sign, !is_unsigned && result != (int64_t)result);
    return (Value){(uint64_t)result, is_unsigned};
}

// NOLINTBEGIN(misc-no-recursion): DEEPEST_EXPRESSION bounds it
enum { UNARY_LEVEL = UINT8_MAX };
static Value evaluate(Evaluator *evaluator, unsigned lowest_level, bool is_skipped);

static Value evaluate_operand(Evaluator *evaluator) {
    PpToken token = evaluator->token;
    Value value;
    switch (token.kind) {
    case TOKEN_NUMBER: value = number_value(evaluator); break;
    case TOKEN_CHARACTER: value = character_value(evaluator->pp, token); break;
    case TOKEN_HASH: value = truth(pp_test_assertion(evaluator->pp)); break;
    case TOKEN_IDENTIFIER:
    case PP_PAINTED:
        if (token.name != NAME_DEFINED)
            return undefined_value(evaluator);
        value = defined_value(evaluator);
        break;
    case TOKEN_LEFT_PAREN:
        advance(evaluator);
        value = evaluate(evaluator, COMMA_LEVEL, false);
        expect(evaluator, TOKEN_RIGHT_PAREN, "an operator or ')'");
        return value;
    case TOKEN_PLUS:
    case TOKEN_MINUS:
    case TOKEN_TILDE:
    case TOKEN_BANG:
        advance(evaluator);
        value = evaluate(evaluator, UNARY_LEVEL, false);
        if (token.kind == TOKEN_TILDE)
            return (Value){~value.bits, value.is_unsigned};
        return token.kind == TOKEN_BANG ? truth(!value.bits) : apply(evaluator, token, truth(false), value);
    default: return expected(evaluator, "a value");
    }
    advance(evaluator);
    return value;
}

static Value evaluate_choice(Evaluator *evaluator, bool condition) {
    Value first = evaluate(evaluator, COMMA_LEVEL, !condition);
    expect(evaluator, TOKEN_COLON, "':'");
    Value second = evaluate(evaluator, CONDITIONAL_LEVEL, condition);
    return (Value){condition ? first.bits : second.bits, first.is_unsigned || second.is_unsigned};
}

static Value evaluate(Evaluator *evaluator, unsigned lowest_level, bool is_skipped) {
    if (++evaluator->pp->expression_depth > DEEPEST_EXPRESSION)
        diag_fatal(evaluator->pp->diags, evaluator->pp->outermost, "the condition is nested more than %d deep",
                   DEEPEST_EXPRESSION);
    evaluator->unevaluated += is_skipped;
    Value left = evaluate_operand(evaluator);
    while (levels[evaluator->token.kind] >= lowest_level) {
        PpToken sign = evaluator->token;
        advance(evaluator);
        bool is_decided = sign.kind == (left.bits ? TOKEN_BAR_BAR : TOKEN_AND_AND);
        left = sign.kind == TOKEN_QUESTION
                   ? evaluate_choice(evaluator, left.bits)
                   : apply(evaluator, sign, left, evaluate(evaluator, levels[sign.kind] + 1U, is_decided));
    }
    evaluator->unevaluated -= is_skipped;
    evaluator->pp->expression_depth--;
    return left;
}
// NOLINTEND(misc-no-recursion)

bool pp_evaluate_count(Preprocessor *pp, const char *parameter, uint64_t *count) {
    Evaluator evaluator = {.pp = pp, .parameter = parameter};
    advance(&evaluator);
    SrcLoc loc = evaluator.token.loc;
    Value value = evaluate(&evaluator, COMMA_LEVEL, false);
    if (evaluator.token.kind != TOKEN_RIGHT_PAREN)
        expected(&evaluator, "an operator or ')'");
    bool is_negative = !evaluator.failed && !value.is_unsigned && (int64_t)value.bits < 0;
    if (is_negative)
        diag_error(pp->diags, loc, "the operand of '%s' is negative", parameter);
    *count = value.bits;
    return !evaluator.failed && !is_negative;
}

bool pp_evaluate(Preprocessor *pp, PpToken directive) {
    Evaluator evaluator = {.pp = pp};
    pp_begin_line(pp, pp->line.items);
    advance(&evaluator);
    if (evaluator.token.kind == TOKEN_END) {
        diag_error(pp->diags, directive.loc, "#%s with no expression", pp_spelling(pp, directive).data);
        give_up(&evaluator);
    }
    Value value = evaluate(&evaluator, COMMA_LEVEL, false);
    if (evaluator.token.kind != TOKEN_END)
        expected(&evaluator, "an operator");
    pp_end_line(pp);
    return value.bits && !evaluator.failed;
}
