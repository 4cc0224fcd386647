// GNU C's vector operations: by the machine's instructions if it has them, and else half by half or lane by lane.
#include "c/parse/vector_x64.h"

static void add_lane(Parser *p, Expr *vector, Expr *value) {
    Type *lane = vector->type->base;
    InitItem item = {vector->initializer->items.count * lane->size, lane, NULL, expr_convert(p, value, lane)};
    VEC_PUSH(&p->trees, &vector->initializer->items, item);
}

// Evaluates it once, into memory, from where its lanes are read.
static Expr *share_lanes(Parser *p, Expr *value, Expr **setup) {
    if (type_is(value->type, IS_VECTOR_VALUE)) {
        Type *in_memory = arena_copy(&p->trees, value->type->plain, sizeof(Type));
        in_memory->traits &= (uint16_t)~IS_VECTOR_VALUE;
        in_memory->plain = in_memory;
        in_memory->pointer = in_memory->next_variant = NULL;
        value = expr_reinterpret(p, value, in_memory);
    }
    return expr_share(p, value, setup);
}

// A scalar stands for itself in every lane.
static Expr *lane_of(Parser *p, Expr *shared, Type *lane, uint64_t index) {
    if (!type_is(shared->type, IS_VECTOR))
        return expr_convert(p, shared, lane);
    return expr_part(p, shared, shared->type->base, index * shared->type->base->size);
}

static bool goes_with(const Type *vector, const Type *other) {
    if (!type_is(other, IS_VECTOR))
        return type_is(other, type_is(vector->base, IS_FLOAT) ? IS_REAL : IS_INTEGER);
    return vector->length == other->length && vector->size == other->size &&
           type_is(vector->base, IS_FLOAT) == type_is(other->base, IS_FLOAT);
}

static Type *half_of(Parser *p, const Type *vector) {
    return type_vector_of(p->types, vector->base, vector->length / 2);
}

static Expr *half_at(Parser *p, Expr *shared, uint64_t offset) {
    return type_is(shared->type, IS_VECTOR) ? expr_part(p, shared, half_of(p, shared->type), offset) : shared;
}

// `right` is NULL for a unary operator.
static Expr *by_halves(Parser *p, Operator op, Type *type, Expr *left, Expr *right, SrcLoc loc) {
    Expr *setup = NULL, *result = expr_empty_literal(p, type, loc);
    left = share_lanes(p, left, &setup);
    right = right ? share_lanes(p, right, &setup) : NULL;
    for (uint64_t offset = 0; offset < type->size; offset += type->size / 2) {
        Expr *half = right ? vector_binary(p, op, half_at(p, left, offset), half_at(p, right, offset), loc)
                           : vector_unary(p, op, half_at(p, left, offset), loc);
        VEC_PUSH(&p->trees, &result->initializer->items, (InitItem){offset, half->type, NULL, half});
    }
    return expr_after(p, setup, result);
}

Expr *vector_binary(Parser *p, Operator op, Expr *left, Expr *right, SrcLoc loc) {
    Type *type = (type_is(left->type, IS_VECTOR) ? left : right)->type->plain, *lane = type->base;
    if (!goes_with(type, left->type) || !goes_with(type, right->type))
        fail_operands(p, op, left, right, loc);
    Type *operands = type;
    if (operator_compares(op))
        type = type_vector_of(p->types, type_integer_of_size(p->types, lane->size, true), type->length);
    Expr *direct = vector_binary_x64(p, op, operands, type, left, right, loc);
    if (direct || vector_halves_fit(p, type))
        return direct ? direct : by_halves(p, op, type, left, right, loc);
    Expr *setup = NULL, *result = expr_empty_literal(p, type, loc);
    left = share_lanes(p, left, &setup);
    right = share_lanes(p, right, &setup);
    for (uint64_t i = 0; i < type->length; i++) {
        Expr *value = expr_binary(p, op, lane_of(p, left, lane, i), lane_of(p, right, lane, i), loc);
        add_lane(p, result, operator_compares(op) ? expr_unary(p, OP_NEGATE, value, loc) : value);
    }
    return expr_after(p, setup, result);
}

static Expr *map_lanes(Parser *p, Operator op, Expr *operand, Type *type, SrcLoc loc) {
    Expr *setup = NULL, *result = expr_empty_literal(p, type, loc);
    operand = share_lanes(p, operand, &setup);
    for (uint64_t i = 0; i < type->length; i++)
        add_lane(p, result, expr_unary(p, op, lane_of(p, operand, NULL, i), loc));
    return expr_after(p, setup, result);
}

Expr *vector_unary(Parser *p, Operator op, Expr *operand, SrcLoc loc) {
    Type *type = operand->type->plain;
    Expr *direct = vector_unary_x64(p, op, operand, loc);
    return direct                       ? direct
           : vector_halves_fit(p, type) ? by_halves(p, op, type, operand, NULL, loc)
                                        : map_lanes(p, op, operand, type, loc);
}

Expr *vector_convert(Parser *p, Expr *value, Type *type, SrcLoc loc) {
    if (!type_is(value->type, IS_VECTOR) || !type_is(type, IS_VECTOR) || value->type->length != type->length)
        parse_fail(p, loc, "'%s' and '%s' are not vectors of the same length", describe(p, value->type),
                   describe(p, type));
    Expr *direct = vector_convert_x64(p, value, type->plain, loc);
    return direct ? direct : map_lanes(p, OP_ADD, value, type->plain, loc);
}

// No instruction takes more.
enum { MOST_SHUFFLED_LANES = 16 };

static Expr *shuffle_by_constant(Parser *p, Expr *first, Expr *second, const Expr *mask, SrcLoc loc) {
    uint64_t length = first->type->length;
    if (mask->kind != EXPR_COMPOUND_LITERAL || mask->initializer->items.count || length > MOST_SHUFFLED_LANES)
        return NULL;
    uint8_t indices[MOST_SHUFFLED_LANES] = {0};
    const Bytes *image = &mask->initializer->image;
    for (uint64_t i = 0, size = mask->type->base->size; i < length && i * size < image->count; i++)
        indices[i] = (uint8_t)((uint8_t)image->items[i * size] % (second ? 2 * length : length));
    return vector_pick_x64(p, first, second, indices, loc);
}

Expr *vector_shuffle(Parser *p, Expr *first, Expr *second, Expr *mask, SrcLoc loc) {
    Type *type = first->type->plain;
    if (!type_is(type, IS_VECTOR) || (second && !types_compatible(p->types, type, second->type->plain)) ||
        !type_is(mask->type, IS_VECTOR) || !type_is(mask->type->base, IS_INTEGER) || mask->type->length != type->length)
        parse_fail(p, loc, "a shuffle needs vectors of one type, and a vector of as many integers");
    Expr *direct = shuffle_by_constant(p, first, second, mask, loc);
    if (direct)
        return direct;
    Expr *setup = NULL, *result = expr_empty_literal(p, type, loc), *length = expr_size(p, type->length, loc);
    first = share_lanes(p, first, &setup);
    second = second ? share_lanes(p, second, &setup) : NULL;
    mask = share_lanes(p, mask, &setup);
    for (uint64_t i = 0; i < type->length; i++) {
        Expr *choice = lane_of(p, mask, NULL, i), *index = expr_binary(p, OP_REMAINDER, choice, length, loc);
        Expr *value = expr_subscript(p, first, index, loc);
        if (second)
            value = expr_choice(p, expr_binary(p, OP_AND, choice, length, loc), expr_subscript(p, second, index, loc),
                                value, loc);
        add_lane(p, result, value);
    }
    return expr_after(p, setup, result);
}

// -1 stands for any.
static uint64_t picked_lane(const Expr *index) {
    return (Int128)index->bits < 0 ? 0 : (uint64_t)index->bits;
}

Expr *vector_pick(Parser *p, Expr *const *arguments, uint32_t count, SrcLoc loc) {
    const Type *a = arguments[0]->type, *b = arguments[1]->type;
    if (!type_is(a, IS_VECTOR) || !type_is(b, IS_VECTOR) || a->base != b->base || !is_power_of_two(count - 2))
        parse_fail(p, loc,
                   "a shuffle needs two vectors of one element type, and a number of indices that is a power of two");
    uint8_t indices[MOST_SHUFFLED_LANES];
    for (uint32_t i = 2; i < count; i++) {
        const Expr *index = arguments[i];
        if (!expr_is_constant(index) || !type_is(index->type, IS_INTEGER) || index->bits + 1 > a->length + b->length)
            parse_fail(p, index->loc, "this must be a constant index into the two vectors, or -1");
        indices[(i - 2) % MOST_SHUFFLED_LANES] = (uint8_t)picked_lane(index);
    }
    bool is_even = a->length == count - 2 && b->length == count - 2;
    Expr *direct = is_even ? vector_pick_x64(p, arguments[0], arguments[1], indices, loc) : NULL;
    if (direct)
        return direct;
    Expr *setup = NULL, *result = expr_empty_literal(p, type_vector_of(p->types, a->base, count - 2), loc);
    Expr *first = share_lanes(p, arguments[0], &setup), *second = share_lanes(p, arguments[1], &setup);
    for (uint32_t i = 2; i < count; i++) {
        uint64_t at = picked_lane(arguments[i]);
        add_lane(p, result, at < a->length ? lane_of(p, first, NULL, at) : lane_of(p, second, NULL, at - a->length));
    }
    return expr_after(p, setup, result);
}
