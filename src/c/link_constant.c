// Address constants (C17 6.6), and the arithmetic on them that gcc also accepts in a static initializer.
#include "c/constant.h"

enum { DEPTH_LIMIT = 1000 };

typedef struct {
    int depth;
    bool is_for_initializer;
    bool reads_locals;
    bool must_be_certain; // so what the optimizer will answer is not guessed
} Rules;

static bool evaluate(const Expr *expr, LinkConstant *result, Rules rules);

static bool same_place(const Expr *a, const Expr *b) {
    if (!a || !b || a->kind != b->kind)
        return a == b;
    return a->kind == EXPR_GLOBAL   ? a->entity == b->entity
           : a->kind == EXPR_STRING ? a->string == b->string
                                    : a->target == b->target;
}

static bool evaluate_address(const Expr *lvalue, LinkConstant *result, Rules rules) {
    uint64_t offset = 0;
    for (; lvalue->kind == EXPR_MEMBER; lvalue = lvalue->left)
        offset += lvalue->offset;
    if (lvalue->kind == EXPR_STRING ||
        (lvalue->kind == EXPR_GLOBAL && !lvalue->entity->is_thread_local && !lvalue->entity->is_nested))
        *result = (LinkConstant){.base = lvalue};
    else if (lvalue->kind != EXPR_DEREFERENCE || !evaluate(lvalue->left, result, rules))
        return false;
    result->bits += offset;
    return true;
}

// What lies past the end of `bytes` is zero.
static Uint128 read_scalar(Str bytes, uint64_t offset, const Expr *lvalue) {
    const Member *field = lvalue->flags & EXPR_IS_BIT_FIELD ? lvalue->member : NULL;
    Uint128 bits = 0;
    if (offset < bytes.length)
        memcpy(&bits, bytes.data + offset, MIN(field ? sizeof bits : lvalue->type->size, bytes.length - offset));
    if (type_is(lvalue->type, IS_FLOAT))
        return bits;
    Type exact = *lvalue->type;
    exact.width = field ? field->bit_width : exact.width;
    return constant_wrap(&exact, field ? bits >> field->bit_offset : bits);
}

static bool read_contents(const Initializer *contents, uint64_t offset, const Expr *lvalue, LinkConstant *result,
                          Rules rules) {
    const Member *field = lvalue->flags & EXPR_IS_BIT_FIELD ? lvalue->member : NULL;
    uint64_t size = field ? bit_field_size(field) : lvalue->type->size;
    if (offset > contents->size || size > contents->size - offset || (field && size > sizeof(Uint128)))
        return false;
    for (uint32_t i = contents->items.count; i--;) {
        const InitItem *item = &contents->items.items[i];
        if (item->offset >= offset + size || offset >= item->offset + item->type->size)
            continue;
        bool is_same =
            item->offset == offset && item->type->memory_ir == lvalue->type->memory_ir && !item->bit_field && !field;
        return is_same && item->value && evaluate(item->value, result, rules);
    }
    *result = (LinkConstant){.bits = read_scalar(bytes_text(&contents->image), offset, lvalue)};
    return true;
}

// `"text"[2]`, or a part of a const variable.
static bool evaluate_load(const Expr *lvalue, LinkConstant *result, Rules rules) {
    LinkConstant address;
    if (!type_is(lvalue->type, IS_IR_VALUE) || !evaluate_address(lvalue, &address, rules) || !address.base)
        return false;
    uint64_t offset = (uint64_t)address.bits;
    if (address.base->kind == EXPR_STRING) {
        const StringLiteral *string = address.base->string;
        *result = (LinkConstant){.bits = read_scalar(string->bytes, offset, lvalue)};
        return lvalue->type->size == string->type->base->size && offset <= string->bytes.length;
    }
    const Entity *variable = address.base->kind == EXPR_GLOBAL ? address.base->entity : NULL;
    return variable && variable->kind == ENTITY_STATIC_DATA && variable->contents &&
           (rules.is_for_initializer || variable->is_constexpr) &&
           read_contents(variable->contents, offset, lvalue, result, rules);
}

// `4 * atan(1)`
static bool evaluate_call(const Expr *call, LinkConstant *result, Rules rules) {
    const Entity *function = call->left->kind == EXPR_GLOBAL ? call->left->entity : NULL;
    if (!rules.is_for_initializer || !function || function->kind != ENTITY_FUNCTION || !function->math ||
        call->argument_count > 2)
        return false;
    __float128 operands[2] = {0};
    for (uint32_t i = 0; i < call->argument_count; i++) {
        if (!evaluate(call->arguments[i], result, rules) || result->base)
            return false;
        operands[i] = constant_to_real(call->arguments[i]->type, result->bits);
    }
    result->bits = constant_from_real(call->type, constant_math(function->math, operands[0], operands[1]));
    return true;
}

static bool evaluate_truth(const Expr *expr, bool *truth, Rules rules) {
    LinkConstant value;
    if (!evaluate(expr, &value, rules) || value.minus)
        return false;
    if (value.base && value.base->kind == EXPR_GLOBAL) {
        const Attribute *attributes = value.base->entity->attributes;
        if (attribute_find(attributes, ATTRIBUTE_WEAK) || attribute_find(attributes, ATTRIBUTE_WEAKREF))
            return false;
    }
    *truth = value.base || constant_is_true(expr->type, value.bits);
    return true;
}

static bool evaluate_conversion(const Expr *expr, LinkConstant *result, Rules rules) {
    if (expr->type->kind == TYPE_BOOL) {
        bool truth = false;
        bool known = evaluate_truth(expr->left, &truth, rules);
        *result = (LinkConstant){.bits = truth};
        return known;
    }
    if (!type_is(expr->type, IS_IR_VALUE) || !evaluate(expr->left, result, rules))
        return false;
    if (result->base)
        return !type_is(expr->type, IS_FLOAT) && (expr->type->size == sizeof(uint64_t) || result->minus);
    result->bits = constant_convert(expr->type, expr->left->type, result->bits);
    return true;
}

static bool evaluate_binary(const Expr *expr, LinkConstant *result, Rules rules) {
    LinkConstant left, right;
    if (!evaluate(expr->left, &left, rules) || !evaluate(expr->right, &right, rules))
        return false;
    Operator op = expr->op;
    if (op == OP_SUBTRACT && right.base && !left.minus && !right.minus) {
        if (same_place(left.base, right.base))
            left.base = NULL;
        else if (left.base && left.base->kind == EXPR_LABEL_ADDRESS && right.base->kind == EXPR_LABEL_ADDRESS)
            left.minus = right.base;
        else
            return false;
        right.base = NULL;
    }
    if (right.base ? left.base || op != OP_ADD : left.base && op != OP_ADD && op != OP_SUBTRACT)
        return false;
    *result = right.base ? right : left;
    return constant_binary(op, expr->type, constant_wrap(expr->type, left.bits), constant_wrap(expr->type, right.bits),
                           &result->bits);
}

// An attribute could give an object another's address, or none.
static bool is_unique(const Expr *place) {
    return place->kind == EXPR_GLOBAL && !place->entity->attributes;
}

static bool evaluate_comparison(const Expr *expr, bool *truth, Rules rules) {
    LinkConstant left, right;
    if (!evaluate(expr->left, &left, rules) || !evaluate(expr->right, &right, rules) || left.minus || right.minus)
        return false;
    const Type *type = expr->operand_type;
    if (same_place(left.base, right.base)) {
        *truth = constant_compare(expr->op, type, constant_wrap(type, left.bits), constant_wrap(type, right.bits));
        return true;
    }
    bool are_apart =
        left.base && right.base && !left.bits && !right.bits && is_unique(left.base) && is_unique(right.base);
    if (are_apart && (expr->op == OP_EQUAL || expr->op == OP_NOT_EQUAL)) {
        *truth = expr->op == OP_NOT_EQUAL;
        return true;
    }
    bool against_null = (!left.base && !left.bits) || (!right.base && !right.bits);
    if (!against_null || (expr->op != OP_EQUAL && expr->op != OP_NOT_EQUAL) ||
        !evaluate_truth(left.base ? expr->left : expr->right, truth, rules))
        return false;
    *truth = expr->op == OP_NOT_EQUAL;
    return true;
}

static bool evaluate_test(const Expr *expr, bool *truth, Rules rules) {
    if (expr->kind == EXPR_COMPARE)
        return evaluate_comparison(expr, truth, rules);
    if (!evaluate_truth(expr->left, truth, rules))
        return false;
    if (expr->kind == EXPR_NOT)
        *truth = !*truth;
    else if (*truth == (expr->op == OP_LOGICAL_AND))
        return evaluate_truth(expr->right, truth, rules);
    return true;
}

// Where a constant is needed at once, there is no waiting for the optimizer.
static bool evaluate_query(const Expr *expr, LinkConstant *result, Rules rules) {
    if (expr->op == PRIMITIVE_BOUND)
        return evaluate(expr->arguments[0], result, rules);
    bool is_largest = expr->op == PRIMITIVE_OBJECT_SIZE && !(expr->arguments[1]->bits & SIZE_AT_LEAST);
    *result = (LinkConstant){.bits = is_largest ? UINT64_MAX : 0};
    return expr->op == PRIMITIVE_OBJECT_SIZE || expr->op == PRIMITIVE_IS_CONSTANT;
}

static bool evaluate(const Expr *expr, LinkConstant *result, Rules rules) {
    if (++rules.depth > DEPTH_LIMIT)
        return false;
    bool truth = false;
    LinkConstant index;
    switch (expr->kind) {
    case EXPR_CONSTANT: *result = (LinkConstant){.bits = expr->bits}; return true;
    case EXPR_LOCAL:
        *result = (LinkConstant){.bits = (Uint128)(Int128)expr->entity->known_value};
        return rules.reads_locals && expr->entity->has_known_value;
    case EXPR_LABEL_ADDRESS: *result = (LinkConstant){.base = expr}; return true;
    case EXPR_GLOBAL:
    case EXPR_MEMBER:
    case EXPR_DEREFERENCE: return evaluate_load(expr, result, rules);
    case EXPR_ADDRESS: return evaluate_address(expr->left, result, rules);
    case EXPR_PRIMITIVE: return !rules.must_be_certain && evaluate_query(expr, result, rules);
    case EXPR_CALL: return evaluate_call(expr, result, rules);
    case EXPR_CONVERT: return evaluate_conversion(expr, result, rules);
    case EXPR_BINARY: return evaluate_binary(expr, result, rules);
    case EXPR_INDEX:
        if (!evaluate(expr->left, result, rules) || !evaluate(expr->right, &index, rules) || index.base)
            return false;
        result->bits = (uint64_t)(result->bits + index.bits * (uint64_t)expr->scale);
        return true;
    case EXPR_UNARY:
        if (!evaluate(expr->left, result, rules) || result->base)
            return false;
        result->bits = constant_unary(expr->op, expr->type, result->bits);
        return true;
    case EXPR_CHOICE:
        return evaluate_truth(expr->condition, &truth, rules) &&
               evaluate(truth ? expr->left : expr->right, result, rules);
    case EXPR_COMPARE:
    case EXPR_NOT:
    case EXPR_LOGICAL:
        if (!evaluate_test(expr, &truth, rules))
            return false;
        *result = (LinkConstant){.bits = truth};
        return true;
    default: return false;
    }
}

bool constant_evaluate(const Expr *expr, LinkConstant *result) {
    return evaluate(expr, result, (Rules){.is_for_initializer = true});
}

bool constant_evaluate_number(const Expr *expr, Uint128 *bits) {
    LinkConstant value;
    if (!evaluate(expr, &value, (Rules){0}) || value.base)
        return false;
    *bits = value.bits;
    return true;
}

bool constant_is_certain(const Expr *expr) {
    LinkConstant value;
    return evaluate(expr, &value, (Rules){.must_be_certain = true}) && !value.base;
}

bool constant_evaluate_immediate(const Expr *expr, Uint128 *bits) {
    LinkConstant value;
    if (!type_is(expr->type, IS_INTEGER) ||
        !evaluate(expr, &value, (Rules){.is_for_initializer = true, .reads_locals = true}) || value.base)
        return false;
    *bits = constant_wrap(expr->type, value.bits);
    return true;
}
