// Reading expressions (C17 6.5), by precedence climbing.
#include "c/parse/builtins.h"
#include "c/parse/declaration.h"
#include "c/warn/warn.h"

typedef enum {
    BINDS_NOTHING,
    BINDS_COMMA,
    BINDS_ASSIGNMENT,
    BINDS_CONDITIONAL,
    BINDS_LOGICAL_OR,
    BINDS_LOGICAL_AND,
    BINDS_OR,
    BINDS_XOR,
    BINDS_AND,
    BINDS_EQUALITY,
    BINDS_RELATION,
    BINDS_SHIFT,
    BINDS_SUM,
    BINDS_PRODUCT,
    BINDS_POSTFIX,
} Precedence;

static const struct {
    uint8_t precedence, op;
} infixes[TOKEN_KIND_COUNT] = {
    [TOKEN_COMMA] = {BINDS_COMMA, 0},
    [TOKEN_ASSIGN] = {BINDS_ASSIGNMENT, 0},
    [TOKEN_STAR_ASSIGN] = {BINDS_ASSIGNMENT, OP_MULTIPLY},
    [TOKEN_SLASH_ASSIGN] = {BINDS_ASSIGNMENT, OP_DIVIDE},
    [TOKEN_PERCENT_ASSIGN] = {BINDS_ASSIGNMENT, OP_REMAINDER},
    [TOKEN_PLUS_ASSIGN] = {BINDS_ASSIGNMENT, OP_ADD},
    [TOKEN_MINUS_ASSIGN] = {BINDS_ASSIGNMENT, OP_SUBTRACT},
    [TOKEN_SHIFT_LEFT_ASSIGN] = {BINDS_ASSIGNMENT, OP_SHIFT_LEFT},
    [TOKEN_SHIFT_RIGHT_ASSIGN] = {BINDS_ASSIGNMENT, OP_SHIFT_RIGHT},
    [TOKEN_AMPERSAND_ASSIGN] = {BINDS_ASSIGNMENT, OP_AND},
    [TOKEN_CARET_ASSIGN] = {BINDS_ASSIGNMENT, OP_XOR},
    [TOKEN_BAR_ASSIGN] = {BINDS_ASSIGNMENT, OP_OR},
    [TOKEN_QUESTION] = {BINDS_CONDITIONAL, 0},
    [TOKEN_BAR_BAR] = {BINDS_LOGICAL_OR, OP_LOGICAL_OR},
    [TOKEN_AND_AND] = {BINDS_LOGICAL_AND, OP_LOGICAL_AND},
    [TOKEN_BAR] = {BINDS_OR, OP_OR},
    [TOKEN_CARET] = {BINDS_XOR, OP_XOR},
    [TOKEN_AMPERSAND] = {BINDS_AND, OP_AND},
    [TOKEN_EQUAL] = {BINDS_EQUALITY, OP_EQUAL},
    [TOKEN_NOT_EQUAL] = {BINDS_EQUALITY, OP_NOT_EQUAL},
    [TOKEN_LESS] = {BINDS_RELATION, OP_LESS},
    [TOKEN_GREATER] = {BINDS_RELATION, OP_GREATER},
    [TOKEN_LESS_EQUAL] = {BINDS_RELATION, OP_LESS_EQUAL},
    [TOKEN_GREATER_EQUAL] = {BINDS_RELATION, OP_GREATER_EQUAL},
    [TOKEN_SHIFT_LEFT] = {BINDS_SHIFT, OP_SHIFT_LEFT},
    [TOKEN_SHIFT_RIGHT] = {BINDS_SHIFT, OP_SHIFT_RIGHT},
    [TOKEN_PLUS] = {BINDS_SUM, OP_ADD},
    [TOKEN_MINUS] = {BINDS_SUM, OP_SUBTRACT},
    [TOKEN_STAR] = {BINDS_PRODUCT, OP_MULTIPLY},
    [TOKEN_SLASH] = {BINDS_PRODUCT, OP_DIVIDE},
    [TOKEN_PERCENT] = {BINDS_PRODUCT, OP_REMAINDER},
    [TOKEN_LEFT_PAREN] = {BINDS_POSTFIX, 0},
    [TOKEN_LEFT_BRACKET] = {BINDS_POSTFIX, 0},
    [TOKEN_DOT] = {BINDS_POSTFIX, 0},
    [TOKEN_ARROW] = {BINDS_POSTFIX, 0},
    [TOKEN_INCREMENT] = {BINDS_POSTFIX, OP_ADD},
    [TOKEN_DECREMENT] = {BINDS_POSTFIX, OP_SUBTRACT},
};

static Expr *parse_unary(Parser *p);
static Expr *parse_infixes(Parser *p, Expr *left, Precedence weakest);

static ALWAYS_INLINE Expr *parse_above(Parser *p, Precedence weakest) {
    Expr *left = parse_unary(p);
    return infixes[p->at->kind].precedence < weakest ? left : parse_infixes(p, left, weakest);
}

Expr *parse_expression(Parser *p) {
    return parse_above(p, BINDS_COMMA);
}

Expr *parse_assignment(Parser *p) {
    return parse_above(p, BINDS_ASSIGNMENT);
}

Expr *parse_integer_constant(Parser *p, const char *what) {
    SrcLoc loc = here(p);
    nest(p);
    Expr *value = expr_folded(p, expr_value(p, parse_above(p, BINDS_CONDITIONAL)));
    unnest(p);
    if (UNLIKELY(!expr_is_constant(value) || !type_is(value->type, IS_INTEGER)))
        parse_fail(p, loc, "%s must be an integer constant", what);
    return value;
}

// ---- Primary and postfix expressions

static NOINLINE Expr *parse_unusual_name(Parser *p, Token token, Entity *entity) {
    if (!entity && next_is(p, TOKEN_LEFT_PAREN))
        entity = declare_implicitly(p, token);
    if (!entity || entity->kind == ENTITY_FAILED)
        parse_fail_undeclared(p, token, false);
    Type *type = entity->type;
    if (entity->kind == ENTITY_REDECLARATION)
        entity = entity->original;
    check_use_of(p, entity->name, entity->attributes, token.loc);
    switch (entity->kind) {
    case ENTITY_BUILTIN: return as_rewritten(parse_builtin(p, entity, token.loc));
    case ENTITY_TYPEDEF: parse_fail(p, token.loc, "expected an expression, but '%s' is a type", spell(p, entity->name));
    case ENTITY_ENUMERATOR:
        entity->mentioned_in = p->function_count;
        return expr_constant(p, type, entity->value, token.loc);
    default: return expr_entity(p, entity, type, token.loc);
    }
}

static ALWAYS_INLINE Expr *parse_name(Parser *p) {
    Token token = take(p);
    Entity *entity = look_up(p, token_name(token));
    if (LIKELY(entity && entity->kind <= ENTITY_FUNCTION && !entity->attributes))
        return expr_entity(p, entity, entity->type, token.loc);
    return parse_unusual_name(p, token, entity);
}

static ALWAYS_INLINE Expr *parse_number(Parser *p) {
    Token token = take(p);
    const Entity *number = number_of(p, token);
    Type *type = number->type;
    if (LIKELY(type_is(type, IS_REAL)))
        return expr_constant(p, type, number->value, token.loc);
    return expr_unusual_number(p, token, number);
}

static Expr *parse_generic(Parser *p) {
    SrcLoc loc = take(p).loc;
    expect(p, TOKEN_LEFT_PAREN);
    p->depths.unevaluated++;
    Expr *chosen = NULL, *otherwise = NULL, *sizes = NULL;
    Type *control = expr_value(p, parse_assignment(p))->type->plain;
    while (take_if(p, TOKEN_COMMA)) {
        SrcLoc start = here(p);
        Type *type = take_if(p, KEYWORD_DEFAULT) ? NULL : parse_type_name(p, &sizes);
        expect(p, TOKEN_COLON);
        Expr *expr = parse_assignment(p);
        if (type && (type_is(type, IS_INCOMPLETE | IS_VARIABLY_MODIFIED) || type->kind == TYPE_FUNCTION))
            parse_fail(p, start, "'_Generic' needs complete object types of constant size, not '%s'",
                       describe(p, type));
        Expr **slot = !type ? &otherwise : types_compatible(p->types, control, type) ? &chosen : NULL;
        if (slot && *slot)
            parse_fail(p, start, "'_Generic' has two choices for '%s'", type ? describe(p, control) : "default");
        if (slot)
            *slot = expr;
    }
    p->depths.unevaluated--;
    expect(p, TOKEN_RIGHT_PAREN);
    if (!chosen && !otherwise)
        parse_fail(p, loc, "'_Generic' has no choice for '%s'", describe(p, control));
    return chosen ? chosen : otherwise;
}

static Expr *parse_postfix_operators(Parser *p, Expr *operand) {
    do {
        if (next_is(p, TOKEN_LEFT_PAREN)) {
            operand = parse_call(p, operand);
            continue;
        }
        Token token = take(p);
        if (token.kind == TOKEN_ARROW || token.kind == TOKEN_DOT) {
            operand = expr_member(p, operand, expect(p, TOKEN_IDENTIFIER), token.kind == TOKEN_ARROW);
        } else if (token.kind == TOKEN_LEFT_BRACKET) {
            nest(p);
            Expr *index = parse_expression(p);
            if (checking(p))
                check_subscript(p, index, token.loc);
            operand = expr_subscript(p, operand, index, token.loc);
            unnest(p);
            expect(p, TOKEN_RIGHT_BRACKET);
        } else {
            operand = expr_modify(p, infixes[token.kind].op, operand, NULL, true, token.loc);
        }
    } while (infixes[p->at->kind].precedence == BINDS_POSTFIX);
    return operand;
}

static ALWAYS_INLINE Expr *parse_postfix(Parser *p, Expr *operand) {
    return infixes[p->at->kind].precedence == BINDS_POSTFIX ? parse_postfix_operators(p, operand) : operand;
}

// ---- Unary expressions and casts

// The parenthesis has been read. It gives NULL and the type, or else a compound literal with what follows it.
static Expr *parse_parenthesized_type(Parser *p, SrcLoc loc, Type **type, Expr **sizes) {
    *type = parse_type_name(p, sizes);
    if (UNLIKELY(p->unit->describes_types))
        VEC_PUSH(&p->unit->arena, &p->unit->cast_types, *type);
    expect(p, TOKEN_RIGHT_PAREN);
    if (LIKELY(!next_is(p, TOKEN_LEFT_BRACE)))
        return NULL;
    uses_extension(p, EXTENSION_COMPOUND_LITERAL, loc);
    return parse_postfix(p, expr_after(p, *sizes, parse_compound_literal(p, *type, NULL, loc)));
}

// `(static int[]){1, 2}`
static NOINLINE Expr *parse_literal_with_storage(Parser *p, SrcLoc loc) {
    Specifiers specifiers;
    Expr *sizes = NULL;
    parse_specifiers(p, &specifiers, true);
    Type *type = parse_rest_of_type_name(p, &specifiers, &sizes);
    expect(p, TOKEN_RIGHT_PAREN);
    if (!next_is(p, TOKEN_LEFT_BRACE) || specifiers.storage == STORAGE_TYPEDEF || specifiers.storage == STORAGE_EXTERN)
        parse_fail(p, specifiers.loc, "this storage class cannot stand in an expression");
    return parse_postfix(p, expr_after(p, sizes, parse_compound_literal(p, type, &specifiers, loc)));
}

static Expr *parse_parentheses(Parser *p) {
    SrcLoc loc = take(p).loc;
    if (token_starts(p, *p->at, STARTS_DECLARATION)) {
        if (UNLIKELY(token_roles[p->at->kind] == STARTS_DECLARATION))
            return parse_literal_with_storage(p, loc);
        Type *type;
        Expr *sizes = NULL, *literal = parse_parenthesized_type(p, loc, &type, &sizes);
        if (literal)
            return literal;
        Expr *operand = parse_unary(p);
        if (checking(p) ||
            UNLIKELY((type->traits ^ operand->type->traits) & IS_POINTER && type->size != operand->type->size))
            check_cast(p, operand, type, loc);
        Expr *cast = expr_cast(p, operand, type, loc);
        return UNLIKELY(sizes) ? expr_after(p, sizes, cast) : cast;
    }
    Expr *inner = UNLIKELY(next_is(p, TOKEN_LEFT_BRACE)) ? parse_statement_expression(p) : parse_expression(p);
    expect(p, TOKEN_RIGHT_PAREN);
    inner->flags &= ~EXPR_FORM;
    return parse_postfix(p, inner);
}

static uint32_t alignment_of(const Expr *operand) {
    if (operand->kind == EXPR_LOCAL || operand->kind == EXPR_GLOBAL)
        return entity_alignment(operand->entity);
    return operand->kind == EXPR_MEMBER && operand->member ? operand->member->alignment : operand->type->alignment;
}

static Expr *parse_size_or_alignment(Parser *p) {
    Token keyword = take(p);
    Type *type = NULL;
    Expr *sizes = NULL, *operand;
    p->depths.unevaluated++;
    if (next_is(p, TOKEN_LEFT_PAREN) && token_starts(p, p->at[1], STARTS_TYPE))
        operand = parse_parenthesized_type(p, take(p).loc, &type, &sizes);
    else
        operand = parse_unary(p);
    p->depths.unevaluated--;

    const char *word = token_kind_text(keyword.kind);
    if (operand && operand->flags & EXPR_IS_BIT_FIELD)
        parse_fail(p, keyword.loc, "'%s' cannot be applied to a bit-field", word);
    type = operand ? operand->type : type;
    if (type_is(type, IS_INCOMPLETE) && type->kind != TYPE_VOID)
        parse_fail(p, keyword.loc, "'%s' cannot be applied to the incomplete type '%s'", word, describe(p, type));
    if (checking(p))
        check_sizeof(p, keyword, operand, type);
    if (keyword.kind == KEYWORD_ALIGNOF)
        return expr_size(p, operand ? alignment_of(operand) : type->alignment, keyword.loc);
    Expr *size = expr_size_of(p, type, keyword.loc);
    return type_has_variable_size(type) ? expr_after(p, operand ? operand : sizes, size) : size;
}

static Expr *parse_prefix(Parser *p) {
    if (next_is(p, KEYWORD_SIZEOF) || next_is(p, KEYWORD_ALIGNOF))
        return parse_size_or_alignment(p);
    if (next_is(p, KEYWORD_GENERIC))
        return parse_postfix(p, parse_generic(p));
    Token token = take(p);
    Expr *operand = parse_unary(p);
    switch (token.kind) {
    case TOKEN_AMPERSAND: return expr_address(p, operand, token.loc);
    case TOKEN_STAR: return expr_dereference(p, operand, token.loc);
    case TOKEN_BANG: return expr_not(p, operand, token.loc);
    case TOKEN_PLUS: return expr_unary(p, OP_ADD, operand, token.loc);
    case TOKEN_MINUS: return expr_unary(p, OP_NEGATE, operand, token.loc);
    case TOKEN_TILDE: return expr_unary(p, OP_COMPLEMENT, operand, token.loc);
    case TOKEN_INCREMENT:
    case TOKEN_DECREMENT: return expr_modify(p, infixes[token.kind].op, operand, NULL, false, token.loc);
    case KEYWORD_REAL:
    case KEYWORD_IMAG: return complex_part(p, operand, token.kind == KEYWORD_IMAG, token.loc);
    default: UNREACHABLE();
    }
}

static NOINLINE Expr *parse_extension(Parser *p) {
    take(p);
    p->depths.extension++;
    Expr *operand = parse_unary(p);
    p->depths.extension--;
    return operand;
}

static NOINLINE Expr *parse_other_unary(Parser *p) {
    SrcLoc loc = here(p);
    Expr *expr;
    nest(p);
    if (is_pedantic(p))
        check_leading_tokens(p);
    switch (p->at->kind) {
    case TOKEN_LEFT_PAREN: expr = parse_parentheses(p); break;
    case TOKEN_STRING: expr = parse_postfix(p, expr_string(p, parse_string(p), loc)); break;
    case TOKEN_CHARACTER: expr = parse_postfix(p, parse_character(p)); break;
    case KEYWORD_FALSE:
    case KEYWORD_TRUE:
        expr = parse_postfix(p, expr_constant(p, basic(p, TYPE_BOOL), take(p).kind == KEYWORD_TRUE, loc));
        break;
    case KEYWORD_NULLPTR: expr = expr_constant(p, type_null_pointer(p->types), 0, take(p).loc); break;
    case TOKEN_EMBED: expr = parse_embedded_byte(p); break;
    case TOKEN_AND_AND: expr = parse_label_address(p); break;
    case TOKEN_AMPERSAND:
    case TOKEN_STAR:
    case TOKEN_BANG:
    case TOKEN_PLUS:
    case TOKEN_MINUS:
    case TOKEN_TILDE:
    case TOKEN_INCREMENT:
    case TOKEN_DECREMENT:
    case KEYWORD_SIZEOF:
    case KEYWORD_ALIGNOF:
    case KEYWORD_GENERIC:
    case KEYWORD_REAL:
    case KEYWORD_IMAG: expr = parse_prefix(p); break;
    case KEYWORD_EXTENSION: expr = parse_extension(p); break;
    default: parse_fail_expecting(p, "an expression");
    }
    unnest(p);
    return expr;
}

static Expr *parse_unary(Parser *p) {
    if (next_is(p, TOKEN_IDENTIFIER))
        return parse_postfix(p, parse_name(p));
    if (next_is(p, TOKEN_NUMBER))
        return parse_postfix(p, parse_number(p));
    return parse_other_unary(p);
}

// ---- Infix operators

static bool is_known_to_be(const Expr *condition, bool truth) {
    return expr_is_constant(condition) && constant_is_true(condition->type, condition->bits) == truth;
}

static Expr *parse_operand_unless(Parser *p, bool is_skipped, Precedence weakest) {
    p->depths.unevaluated += is_skipped;
    nest(p);
    Expr *operand = parse_above(p, weakest);
    unnest(p);
    p->depths.unevaluated -= is_skipped;
    return operand;
}

static Expr *parse_choice(Parser *p, Expr *tested, SrcLoc loc) {
    Expr *setup = NULL, *left = NULL;
    if (UNLIKELY(next_is(p, TOKEN_COLON))) {
        uses_extension(p, EXTENSION_OMITTED_OPERAND, loc);
        tested = left = expr_share(p, expr_folded(p, expr_value(p, tested)), &setup);
    }
    Expr *condition = expr_condition(p, tested);
    if (!left)
        left = parse_operand_unless(p, is_known_to_be(condition, false), BINDS_COMMA);
    expect(p, TOKEN_COLON);
    Expr *right = parse_operand_unless(p, is_known_to_be(condition, true), BINDS_CONDITIONAL);
    Expr *choice = expr_choice(p, condition, left, right, loc);
    if (checking(p))
        check_choice(p, left, right, choice);
    return expr_after(p, setup, choice);
}

static Expr *parse_infixes(Parser *p, Expr *left, Precedence weakest) {
    do {
        Precedence precedence = infixes[p->at->kind].precedence;
        // Such an operator can only be left over after a cast or a label's address.
        if (UNLIKELY(precedence == BINDS_POSTFIX))
            parse_fail_expecting(p, "an operator");
        Token token = take(p);
        Operator op = infixes[token.kind].op;
        Expr *first = left, *right = NULL;
        if (precedence >= BINDS_OR) {
            right = parse_above(p, precedence + 1);
            left = expr_binary(p, op, left, right, token.loc);
        } else if (precedence == BINDS_ASSIGNMENT) {
            right = parse_operand_unless(p, false, BINDS_ASSIGNMENT);
            left = token.kind == TOKEN_ASSIGN ? expr_assign(p, left, right, token.loc)
                                              : expr_modify(p, op, left, right, false, token.loc);
        } else if (precedence > BINDS_CONDITIONAL) {
            left = expr_condition(p, left);
            right = parse_operand_unless(p, is_known_to_be(left, op == OP_LOGICAL_OR), precedence + 1);
            left = expr_logical(p, op, left, right, token.loc);
        } else if (precedence == BINDS_CONDITIONAL) {
            left = parse_choice(p, left, token.loc);
        } else {
            if (checking(p))
                check_discarded(p, left);
            left = expr_after(p, left, expr_value(p, parse_assignment(p)));
        }
        if (checking(p) && right)
            check_infix(p, token, first, right, left);
    } while (infixes[p->at->kind].precedence >= weakest);
    return left;
}
