// What can be told of a value without running the program. gcc's folding knows as much, and the checks must not
// know less: they would speak of paths and signs that it has ruled out.
#include "c/constant.h"
#include "c/warn/flow.h"

// Chains of operators have no limit.
enum { DEEPEST = 32 };

static bool keeps_value(const Type *from, const Type *to) {
    return from->traits & to->traits & IS_INTEGER &&
           (type_is(from, IS_SIGNED) == type_is(to, IS_SIGNED) ? from->width <= to->width
                                                               : from->width < to->width && type_is(to, IS_SIGNED));
}

static const Expr *unwidened(const Expr *value) {
    while (value->kind == EXPR_CONVERT && keeps_value(value->left->type, value->type))
        value = value->left;
    return value;
}

static unsigned width_of(const Expr *value) {
    if (value->kind == EXPR_COMPARE || value->kind == EXPR_NOT || value->kind == EXPR_LOGICAL ||
        value->type->kind == TYPE_BOOL)
        return 1;
    return value->flags & EXPR_IS_BIT_FIELD ? value->member->bit_width : value->type->width;
}

uint64_t count_of_values(const Expr *value) {
    unsigned width = width_of(unwidened(value));
    return width < 64 ? 1ULL << width : 0;
}

const Case *case_for(const Stmt *stmt, Uint128 value) {
    const Type *type = stmt->choice.value->type;
    const Case *cases = stmt->choice.cases;
    uint32_t low = 0, high = stmt->choice.case_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (constant_compare(OP_LESS, type, cases[middle].high, value))
            low = middle + 1;
        else
            high = middle;
    }
    return low < stmt->choice.case_count && !constant_compare(OP_LESS, type, value, cases[low].low) ? &cases[low]
                                                                                                    : NULL;
}

// ---- Signs

static bool is_never_negative_within(const Expr *value, unsigned depth);

// An operand keeps its own type where the bits are the same, so an unsigned one may stand for a signed value.
static bool is_never_negative_as(const Type *type, const Expr *operand, unsigned depth) {
    if (!type_is(operand->type, IS_INTEGER))
        return false;
    if (!type_is(operand->type, IS_SIGNED) && width_of(operand) < type->width)
        return true;
    bool may_reach_sign = !type_is(operand->type, IS_SIGNED) || operand->type->width > type->width;
    bool is_bounded = operand->kind == EXPR_BINARY && (operand->op == OP_AND || operand->op == OP_REMAINDER) &&
                      expr_is_constant(operand->right) && !(operand->right->bits >> (type->width - 1));
    return may_reach_sign ? is_bounded || width_of(operand) == 1 : is_never_negative_within(operand, depth + 1);
}

// gcc turns `7 - 2 * (a < b)` into a choice between two constants.
static bool is_scaled_truth(const Expr *value) {
    if (value->kind == EXPR_BINARY && value->op == OP_MULTIPLY)
        value = expr_is_constant(value->left) ? value->right : value->left;
    return width_of(unwidened(value)) == 1;
}

static bool is_binary_never_negative(const Expr *value, unsigned depth) {
    bool left = is_never_negative_as(value->type, value->left, depth);
    switch (value->op) {
    case OP_AND: return left || is_never_negative_as(value->type, value->right, depth);
    case OP_REMAINDER:
    case OP_SHIFT_RIGHT: return left;
    case OP_SUBTRACT: return left && expr_is_constant(value->left) && is_scaled_truth(value->right);
    case OP_SHIFT_LEFT: return false;
    case OP_MULTIPLY:
        if (value->left->kind == EXPR_LOCAL && value->right->kind == EXPR_LOCAL &&
            value->left->entity == value->right->entity)
            return true;
        FALLTHROUGH;
    default: return left && is_never_negative_as(value->type, value->right, depth);
    }
}

// gcc sees an absolute value in `x < 0 ? -x : x`, and a maximum in `x > 0 ? x : 0`.
static bool is_choice_never_negative(const Expr *choice, unsigned depth) {
    const Expr *test = choice->condition, *left = choice->left, *right = choice->right;
    bool is_left = is_never_negative_as(choice->type, left, depth),
         is_right = is_never_negative_as(choice->type, right, depth);
    if (test->kind != EXPR_COMPARE || test->op == OP_EQUAL || test->op == OP_NOT_EQUAL || (is_left && is_right))
        return is_left && is_right;
    bool negates = unwidened(left)->kind == EXPR_UNARY || unwidened(right)->kind == EXPR_UNARY;
    return negates || (is_left && !expr_is_constant(right)) || (is_right && !expr_is_constant(left));
}

static bool is_never_negative_within(const Expr *value, unsigned depth) {
    LinkConstant constant;
    if (depth > DEEPEST || value->flags & EXPR_IS_REWRITTEN)
        return true;
    switch (value->kind) {
    case EXPR_COMPARE:
    case EXPR_NOT:
    case EXPR_LOGICAL: return true;
    case EXPR_CONVERT: return is_never_negative_as(value->type, value->left, depth);
    case EXPR_BINARY: return is_binary_never_negative(value, depth);
    case EXPR_CHOICE: return is_choice_never_negative(value, depth);
    case EXPR_ASSIGN:
    case EXPR_COMMA: return is_never_negative_as(value->type, value->right, depth);
    case EXPR_STATEMENTS: return is_never_negative_as(value->type, value->result, depth);
    case EXPR_LOCAL: return value->type->qualifiers & QUALIFIER_CONST && value->entity->is_natural_constant;
    default: return constant_evaluate(value, &constant) && !constant_is_negative(value->type, constant.bits);
    }
}

bool is_never_negative(const Expr *value) {
    return is_never_negative_within(value, 0);
}

// ---- Conditions

static Truth truth_from(bool value) {
    return value ? MAY_BE_TRUE : MAY_BE_FALSE;
}

// `size >= 0` with an unsigned size, or `byte == 256`
static Truth truth_by_range(const Expr *comparison) {
    const Type *type = comparison->operand_type;
    const Expr *value = unwidened(comparison->left);
    if (!type_is(value->type, IS_INTEGER) || !type_is(type, IS_INTEGER))
        return MAY_BE_EITHER;
    bool is_narrow = keeps_value(value->type, type);
    unsigned width = is_narrow ? width_of(value) : type->width;
    bool is_signed =
        type_is(is_narrow ? value->type : type, IS_SIGNED) && (width > 1 || value->flags & EXPR_IS_BIT_FIELD);
    Uint128 highest = width == is_signed ? 0 : ~(Uint128)0 >> (WIDEST_INTEGER - width + is_signed),
            lowest = is_signed ? ~highest : 0;
    Uint128 bound = comparison->right->bits;
    if (comparison->op == OP_EQUAL || comparison->op == OP_NOT_EQUAL) {
        bool is_outside =
            constant_compare(OP_LESS, type, bound, lowest) || constant_compare(OP_LESS, type, highest, bound);
        return is_outside ? truth_from(comparison->op == OP_NOT_EQUAL) : MAY_BE_EITHER;
    }
    return truth_from(constant_compare(comparison->op, type, lowest, bound)) |
           truth_from(constant_compare(comparison->op, type, highest, bound));
}

static bool is_same_variable(const Expr *a, const Expr *b) {
    return a->kind == EXPR_LOCAL && b->kind == EXPR_LOCAL && a->entity == b->entity && !type_is(a->type, IS_FLOAT);
}

static bool is_known_address(const Expr *value) {
    const Expr *object = type_is(value->type, IS_POINTER) ? object_pointed_into(value) : NULL;
    return object && (object->kind != EXPR_GLOBAL || !entity_has(object->entity, ATTRIBUTE_WEAK));
}

Truth truth_of_condition(const Expr *condition) {
    LinkConstant constant;
    if (condition->kind == EXPR_LOCAL || condition->kind == EXPR_CALL)
        return MAY_BE_EITHER;
    if (is_known_address(condition))
        return MAY_BE_TRUE;
    if (constant_evaluate(condition, &constant) && !constant.base)
        return truth_from(constant_is_true(condition->type, constant.bits));
    const Expr *left = condition->left, *right = condition->right;
    if (condition->kind == EXPR_BINARY && (condition->op == OP_AND || condition->op == OP_MULTIPLY))
        return (expr_is_constant(left) && !left->bits) || (expr_is_constant(right) && !right->bits) ? MAY_BE_FALSE
                                                                                                    : MAY_BE_EITHER;
    if (condition->kind == EXPR_BINARY && condition->op == OP_OR && expr_is_constant(right) && right->bits)
        return MAY_BE_TRUE;
    if (condition->kind != EXPR_COMPARE)
        return MAY_BE_EITHER;
    if (is_same_variable(left, right))
        return truth_from(constant_compare(condition->op, condition->operand_type, 0, 0));
    if (!expr_is_constant(right))
        return MAY_BE_EITHER;
    if (!right->bits && is_known_address(left))
        return truth_from(constant_compare(condition->op, condition->operand_type, 1, 0));
    return truth_by_range(condition);
}
