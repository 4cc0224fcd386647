// Operators and casts that are legal, but seldom mean what they say.
#include "c/warn/flow.h"
#include "c/warn/warn.h"

// ---- Precedence

// The operator at the top of an expression that has no parentheses around it, as kept in its flags.
typedef enum { FORM_OTHER, FORM_ASSIGN, FORM_AND_AND, FORM_XOR, FORM_AND, FORM_EQUALITY, FORM_RELATION, FORM_SUM } Form;

#define BIT(form) (1 << FORM_##form)
#define COMPARISONS (BIT(EQUALITY) | BIT(RELATION))

static const struct {
    uint8_t form;
    uint8_t doubtful; // the forms of operands that readers are apt to group otherwise
} infix_forms[TOKEN_KIND_COUNT] = {
    [TOKEN_ASSIGN] = {FORM_ASSIGN, 0},
    [TOKEN_BAR_BAR] = {FORM_OTHER, BIT(AND_AND)},
    [TOKEN_AND_AND] = {FORM_AND_AND, 0},
    [TOKEN_BAR] = {FORM_OTHER, BIT(XOR) | BIT(AND) | BIT(SUM) | COMPARISONS},
    [TOKEN_CARET] = {FORM_XOR, BIT(AND) | BIT(SUM) | COMPARISONS},
    [TOKEN_AMPERSAND] = {FORM_AND, BIT(SUM) | COMPARISONS},
    [TOKEN_EQUAL] = {FORM_EQUALITY, COMPARISONS},
    [TOKEN_NOT_EQUAL] = {FORM_EQUALITY, COMPARISONS},
    [TOKEN_LESS] = {FORM_RELATION, BIT(RELATION)},
    [TOKEN_GREATER] = {FORM_RELATION, BIT(RELATION)},
    [TOKEN_LESS_EQUAL] = {FORM_RELATION, BIT(RELATION)},
    [TOKEN_GREATER_EQUAL] = {FORM_RELATION, BIT(RELATION)},
    [TOKEN_SHIFT_LEFT] = {FORM_OTHER, BIT(SUM)},
    [TOKEN_SHIFT_RIGHT] = {FORM_OTHER, BIT(SUM)},
    [TOKEN_PLUS] = {FORM_SUM, 0},
    [TOKEN_MINUS] = {FORM_SUM, 0},
};

static Form form_of(const Expr *expr) {
    return (Form)(expr->flags >> EXPR_FORM_SHIFT);
}

static COLD void report_grouping(Parser *p, Token infix, const Expr *operand) {
    static const char *const names[] = {
        [FORM_AND_AND] = "'&&'",        [FORM_XOR] = "'^'",       [FORM_AND] = "'&'", [FORM_EQUALITY] = "comparison",
        [FORM_RELATION] = "comparison", [FORM_SUM] = "'+' or '-'"};
    // Both are asked, since either may come from a system header's macro.
    if (!diag_is_enabled_at(p->diags, WARN_PARENTHESES, infix.loc))
        return;
    Diag *diag = diag_warning(p->diags, WARN_PARENTHESES, operand->loc, "this %s is done before the '%s' beside it",
                              names[form_of(operand)], token_kind_text(infix.kind));
    diag_help(diag, "add parentheses to say what is meant");
}

void check_condition(Parser *p, const Expr *condition) {
    if (form_of(condition) == FORM_ASSIGN)
        diag_help(diag_warning(p->diags, WARN_PARENTHESES, condition->loc, "this assignment is used as a condition"),
                  "write '==' to compare, or put the assignment in parentheses");
}

// ---- Signs

// The one of two integers that may be negative, and that their common type makes unsigned; or NULL.
static const Expr *operand_losing_sign(Parser *p, const Expr *left, const Expr *right) {
    if (!(left->type->traits & right->type->traits & IS_INTEGER) ||
        !((left->type->traits ^ right->type->traits) & IS_SIGNED) ||
        (left->type->traits | right->type->traits) & IS_BIT_PRECISE || p->depths.unevaluated)
        return NULL;
    if (type_is(type_common(p->types, promoted_type(p, left), promoted_type(p, right)), IS_SIGNED))
        return NULL;
    const Expr *operand = type_is(left->type, IS_SIGNED) ? left : right;
    return is_never_negative(operand) ? NULL : operand;
}

// With a constant below the sign bit, equality is the same in either type. With one that no negative `operand` can
// become, it never holds.
static bool is_safe_equality(const Expr *operand, const Expr *other) {
    LinkConstant constant;
    if (!constant_evaluate(other, &constant))
        return false;
    Uint128 lowest = constant_wrap(other->type, -(Uint128)(count_of_values(operand) / 2));
    return !(constant.bits >> (other->type->width - 1)) || constant.bits < lowest;
}

static void check_comparison(Parser *p, Token infix, const Expr *left, const Expr *right, const Expr *result) {
    bool is_equality = infix_forms[infix.kind].form == FORM_EQUALITY;
    if (is_equality && (left->type->traits | right->type->traits) & IS_FLOAT)
        diag_warning(p->diags, WARN_FLOAT_EQUAL, infix.loc, "'%s' compares floating values exactly",
                     token_kind_text(infix.kind));
    const Expr *operand = warns_of(p, WARN_SIGN_COMPARE) ? operand_losing_sign(p, left, right) : NULL;
    const Expr *other = operand == left ? right : left;
    if (operand && !(is_equality && is_safe_equality(operand, other)) &&
        (expr_is_constant(result) || truth_of_condition(result) == MAY_BE_EITHER))
        diag_warning(p->diags, WARN_SIGN_COMPARE, infix.loc,
                     "comparing '%s' with '%s' makes a negative value a large one", describe(p, left->type->plain),
                     describe(p, right->type->plain));
}

NOINLINE void check_choice(Parser *p, const Expr *left, const Expr *right, Expr *result) {
    result->flags &= ~EXPR_FORM; // a constant condition leaves one side
    if ((left->type->kind == TYPE_VOID) != (right->type->kind == TYPE_VOID))
        uses_extension(p, EXTENSION_HALF_VOID_CHOICE, result->loc);
    bool is_open = result->kind == EXPR_CHOICE && result != left && result != right;
    const Expr *operand = is_open && warns_of(p, WARN_SIGN_COMPARE) ? operand_losing_sign(p, left, right) : NULL;
    if (operand && truth_of_condition(result->condition) == MAY_BE_EITHER &&
        diag_is_enabled_at(p->diags, WARN_SIGN_COMPARE, result->loc))
        diag_warning(p->diags, WARN_SIGN_COMPARE, operand->loc, "the other side of '?:' makes this '%s' an '%s'",
                     describe(p, operand->type->plain), describe(p, result->type));
}

NOINLINE void check_infix(Parser *p, Token infix, const Expr *left, const Expr *right, Expr *result) {
    unsigned form = infix_forms[infix.kind].form, doubtful = infix_forms[infix.kind].doubtful;
    if (doubtful >> form_of(left) & 1)
        report_grouping(p, infix, left);
    else if (doubtful >> form_of(right) & 1)
        report_grouping(p, infix, right);
    if (form == FORM_EQUALITY || form == FORM_RELATION)
        check_comparison(p, infix, left, right, result);
    result->flags = (uint16_t)((result->flags & ~EXPR_FORM) | form << EXPR_FORM_SHIFT);
}

// ---- Pointers

void check_subscript(Parser *p, const Expr *index, SrcLoc loc) {
    LinkConstant constant;
    if (index->type->kind == TYPE_CHAR && !type_is_enum(index->type) && !(index->flags & EXPR_IS_BIT_FIELD) &&
        !constant_evaluate(index, &constant))
        diag_help(diag_warning(p->diags, WARN_CHAR_SUBSCRIPTS, loc, "this index is a 'char', which may be negative"),
                  "cast it to 'unsigned char'");
}

static void check_has_size(Parser *p, const Type *type, const char *operation, SrcLoc loc) {
    if ((type->kind == TYPE_VOID || type->kind == TYPE_FUNCTION) && !p->depths.extension)
        diag_constraint(p->diags, WARN_POINTER_ARITH, loc, "%s %s, which has no size", operation,
                        type->kind == TYPE_VOID ? "'void'" : "a function");
}

void check_pointer_step(Parser *p, const Type *pointer, SrcLoc loc) {
    check_has_size(p, pointer->base, "arithmetic on a pointer to", loc);
}

void check_sizeof(Parser *p, Token keyword, const Expr *operand, const Type *type) {
    if (keyword.kind == KEYWORD_ALIGNOF) {
        if (operand && str_equal(name_text(p->unit->names, token_name(keyword)), STR("_Alignof")))
            uses_extension(p, EXTENSION_ALIGNOF_EXPRESSION, keyword.loc);
        return;
    }
    check_has_size(p, type, "'sizeof' is applied to", keyword.loc);
    p->checks.last_sizeof.operand = operand;
    p->checks.last_sizeof.type = type;
    p->checks.last_sizeof.loc = keyword.loc;
}

static void check_pointer_cast(Parser *p, const Expr *value, const Type *type, SrcLoc loc) {
    const Type *from = value->type->base, *to = type->base;
    if ((from->kind == TYPE_FUNCTION) != (to->kind == TYPE_FUNCTION) && !expr_is_null_pointer(value))
        uses_extension(p, EXTENSION_FUNCTION_AS_OBJECT, loc);
    if (!warns_of(p, WARN_CAST_QUAL))
        return;
    unsigned lost = 0;
    for (; from->kind != TYPE_FUNCTION && to->kind != TYPE_FUNCTION; from = from->base, to = to->base) {
        lost |= from->qualifiers & ~type_element(to)->qualifiers & (QUALIFIER_CONST | QUALIFIER_VOLATILE);
        if (from->kind != TYPE_POINTER || to->kind != TYPE_POINTER)
            break;
    }
    if (lost)
        diag_warning(p->diags, WARN_CAST_QUAL, loc, "the cast from '%s' to '%s' discards '%s'",
                     describe(p, value->type->plain), describe(p, type->plain),
                     lost & QUALIFIER_CONST ? "const" : "volatile");
}

static bool is_plain_integer(const Type *type) {
    return type_is(type, IS_INTEGER) && type->kind != TYPE_BOOL && !type->tag;
}

NOINLINE void check_cast(Parser *p, Expr *operand, const Type *type, SrcLoc loc) {
    if (type->kind == TYPE_VOID)
        return;
    const Expr *value =
        type_is(operand->type, IS_DECAYING) && operand->kind != EXPR_LOCAL ? expr_value(p, operand) : operand;
    const Type *from = value->type;
    LinkConstant constant;
    if (from->traits & type->traits & IS_POINTER)
        check_pointer_cast(p, value, type, loc);
    else if (type_is(type, IS_RECORD))
        uses_extension(p, EXTENSION_CAST_TO_AGGREGATE, loc);
    else if (from->size == type->size)
        return;
    else if (type_is(from, IS_POINTER) && is_plain_integer(type))
        diag_help(diag_warning(p->diags, WARN_POINTER_TO_INT_CAST, loc,
                               "a pointer is cast to '%s', which has another size", describe(p, type->plain)),
                  "cast it to 'uintptr_t' first");
    else if (type_is(type, IS_POINTER) && is_plain_integer(from) && !constant_evaluate(value, &constant))
        diag_help(diag_warning(p->diags, WARN_INT_TO_POINTER_CAST, loc,
                               "'%s' is cast to a pointer, which has another size", describe(p, from->plain)),
                  "cast it to 'uintptr_t' first");
}
