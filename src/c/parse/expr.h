// c/parse/expr.h: reading expressions, and building their trees with the checks and conversions that C asks for.
//
// A "value" is an expression that has been through expr_value.
#pragma once

#include "c/constant.h"
#include "c/literal.h"
#include "c/parse/parser.h"

// ---- Reading (expression.c, call.c, literals.c)

struct Specifiers;

Expr *parse_expression(Parser *p);
Expr *parse_assignment(Parser *p);
// `what` names it in an error. The result is a CONSTANT.
Expr *parse_integer_constant(Parser *p, const char *what);
// The type has been read, and `{` is next. `storage` is NULL unless a storage class was given.
Expr *parse_compound_literal(Parser *p, Type *type, const struct Specifiers *storage, SrcLoc loc);

typedef VEC(Expr *) Arguments;

// From `(` to `)`.
Arguments parse_arguments(Parser *p, uint32_t expected_count);
Expr *parse_call(Parser *p, Expr *callee);
Expr *expr_call(Parser *p, Expr *callee, Arguments arguments);
// An error if `function` names an intrinsic. (intrinsic.c)
void refuse_intrinsic_address(Parser *p, const Expr *function);
// Lets a const local with this initializer serve as an immediate. (intrinsic.c)
void note_known_value(Entity *variable, const Expr *value);

Entity *read_number(Parser *p, Token token);

// Its type and value. An imaginary number's type is complex, and the value is its imaginary part.
static inline const Entity *number_of(Parser *p, Token token) {
    const Entity *known = binding_of(p, token_name(token))->entity;
    return LIKELY(known) ? known : read_number(p, token);
}

// One whose type is complex or wide.
Expr *expr_unusual_number(Parser *p, Token token, const Entity *number);
Expr *parse_character(Parser *p);
// Joins adjacent strings.
StringLiteral *parse_string(Parser *p);
// A narrow string that is an argument of the compiler's, and not data.
Str parse_string_text(Parser *p);
StringLiteral *string_literal_new(Parser *p, Str bytes, Type *element);

// ---- Nodes

static inline Expr *expr_new(Parser *p, ExprKind kind, Type *type, SrcLoc loc, unsigned flags) {
    Expr *expr = ARENA_ARRAY_UNSET(&p->trees, Expr, 1);
    expr->kind = (uint8_t)kind;
    expr->op = 0;
    expr->flags = (uint16_t)flags;
    expr->loc = loc;
    expr->type = type;
    return expr;
}

static inline unsigned effects_of(const Expr *expr) {
    return expr->flags & EXPR_HAS_EFFECTS;
}

// The flags of an object of this type: reading a volatile one is an effect.
static inline unsigned lvalue_flags(const Type *type) {
    return type->qualifiers & (QUALIFIER_VOLATILE | QUALIFIER_ATOMIC) ? EXPR_IS_LVALUE | EXPR_HAS_EFFECTS
                                                                      : EXPR_IS_LVALUE;
}

static inline Expr *expr_wrap(Parser *p, ExprKind kind, Type *type, SrcLoc loc, Expr *left) {
    Expr *expr = expr_new(p, kind, type, loc, effects_of(left));
    expr->left = left;
    return expr;
}

static inline Expr *expr_pair(Parser *p, ExprKind kind, Type *type, SrcLoc loc, Expr *left, Expr *right) {
    Expr *expr = expr_new(p, kind, type, loc, (left->flags | right->flags) & EXPR_HAS_EFFECTS);
    expr->left = left;
    expr->right = right;
    return expr;
}

static inline Expr *expr_constant(Parser *p, Type *type, Uint128 bits, SrcLoc loc) {
    Expr *expr = expr_new(p, EXPR_CONSTANT, type, loc, 0);
    expr->bits = bits;
    return expr;
}

static inline Expr *expr_int(Parser *p, int value, SrcLoc loc) {
    return expr_constant(p, basic(p, TYPE_INT), (Uint128)(Int128)value, loc);
}

static inline Expr *expr_size(Parser *p, uint64_t value, SrcLoc loc) {
    return expr_constant(p, basic(p, TYPE_ULONG), value, loc);
}

// Of a variable or a function.
static inline Expr *expr_entity(Parser *p, Entity *entity, Type *type, SrcLoc loc) {
    Expr *expr = expr_new(p, entity->kind == ENTITY_LOCAL ? EXPR_LOCAL : EXPR_GLOBAL, type, loc, lvalue_flags(type));
    entity->mentioned_in = p->function_count;
    entity->use_count++;
    expr->entity = entity;
    expr->initializer = NULL;
    return expr;
}

static inline Expr *expr_address_of(Parser *p, Expr *object, Type *pointer, SrcLoc loc) {
    if (object->kind == EXPR_GLOBAL && UNLIKELY(object->entity->is_nested))
        object->entity->needs_trampoline = true;
    if (UNLIKELY(object->type->kind == TYPE_FUNCTION))
        refuse_intrinsic_address(p, object);
    return expr_wrap(p, EXPR_ADDRESS, pointer, loc, object);
}

static inline Expr *expr_string(Parser *p, StringLiteral *string, SrcLoc loc) {
    Expr *expr = expr_new(p, EXPR_STRING, string->type, loc, EXPR_IS_LVALUE);
    expr->string = string;
    return expr;
}

// ---- Building blocks (nodes.c)

// `first` may be NULL. The result has the type of `then`, and is an lvalue only if it is `then` itself.
Expr *expr_after(Parser *p, Expr *first, Expr *then);
// Gives a stand-in for a value that may be used many times, and adds its one evaluation to `setup`.
Expr *expr_share(Parser *p, Expr *value, Expr **setup);
// An unnamed variable of the current block.
Expr *expr_temporary(Parser *p, Type *type, SrcLoc loc);
// A value that is all zeros until the caller adds items to its initializer.
Expr *expr_empty_literal(Parser *p, Type *type, SrcLoc loc);
// The part of a complex number or a vector at `offset`.
Expr *expr_part(Parser *p, Expr *whole, Type *type, uint64_t offset);
Expr *expr_primitive(Parser *p, Primitive primitive, Type *type, SrcLoc loc, Expr *const *arguments, uint32_t count);
// The arguments already have the types of the parameters.
Expr *expr_runtime_call(Parser *p, const char *name, Type *type, SrcLoc loc, Expr *const *arguments);
Expr *expr_nothing(Parser *p, SrcLoc loc);
// In bytes; not constant for a variable-length array.
Expr *expr_size_of(Parser *p, const Type *type, SrcLoc loc);
// A CONSTANT if gcc would take it for one, else `value` itself.
Expr *expr_folded(Parser *p, Expr *value);

// ---- Conversions (convert.c)

COLD _Noreturn void fail_on_decimal(Parser *p, const Type *type, SrcLoc loc);
Expr *expr_decay(Parser *p, Expr *expr);

// What an operand gives: arrays and functions decay, and padding bits are cleared. It may still be void.
static inline Expr *expr_value(Parser *p, Expr *expr) {
    return UNLIKELY(type_is(expr->type, IS_DECAYING | IS_INCOMPLETE | IS_BIT_PRECISE | IS_DECIMAL))
               ? expr_decay(p, expr)
               : expr;
}

// The type of a value after the integer promotions.
static inline Type *promoted_type(Parser *p, const Expr *value) {
    if (UNLIKELY(value->flags & (EXPR_FITS_INT | EXPR_FITS_UINT)))
        return basic(p, value->flags & EXPR_FITS_INT ? TYPE_INT : TYPE_UINT);
    return type_promoted(p->types, value->type);
}

// Between arithmetic and pointer types, unchecked. The result has exactly that type, and is no lvalue.
Expr *expr_convert(Parser *p, Expr *value, Type *type);

// The same for an operand, which keeps its own type where the bits stay the same. So never coerce twice.
static inline Expr *expr_coerce(Parser *p, Expr *value, Type *type) {
    const Type *from = value->type;
    bool same_bits =
        from->plain == type || (from->value_ir == type->value_ir && type->size >= 4 && type_is(type, IS_IR_VALUE) &&
                                !type_is(type, IS_BIT_PRECISE) && !expr_is_constant(value));
    return same_bits ? value : expr_convert(p, value, type);
}

Expr *expr_cast(Parser *p, Expr *operand, Type *type, SrcLoc loc);
// The same bytes, as another type of the same size.
Expr *expr_reinterpret(Parser *p, Expr *value, Type *type);

// A value for `if` or `&&` to test: a real number or a pointer.
Expr *expr_condition(Parser *p, Expr *expr);
bool expr_is_null_pointer(const Expr *value);

// Why a value is being converted, for messages.
typedef struct {
    enum { FOR_ASSIGNMENT, FOR_INITIALIZER, FOR_RETURN, FOR_ARGUMENT } kind;
    uint32_t position; // of an argument, from 1
    const Entity *callee;
} Purpose;

Expr *expr_convert_implicitly(Parser *p, Expr *expr, Type *type, Purpose purpose);

// For a constant that is implicitly converted to the integer `type`, of which `width` bits are kept. (warn/constants.c)
void check_constant_fits(Parser *p, const Expr *value, const Type *type, unsigned width);

// As if by assignment (C17 6.5.16.1). The result is coerced.
static inline Expr *expr_assigned(Parser *p, Expr *expr, Type *type, Purpose purpose) {
    if (expr_is_constant(expr) && UNLIKELY(type->rank < expr->type->rank && (uint64_t)expr->bits > UINT8_MAX))
        check_constant_fits(p, expr, type, type->width);
    if (type_is(type, IS_REAL) && type_is(expr->type, IS_REAL) && !type_is(expr->type, IS_INCOMPLETE | IS_BIT_PRECISE))
        return expr_coerce(p, expr, type->plain);
    bool is_same = expr->type->plain == type->plain && type_is(type, IS_POINTER);
    return is_same ? expr : expr_convert_implicitly(p, expr, type, purpose);
}

// ---- Operators (operators.c, access.c, assign.c)

// Any of the binary operators but `&&` and `||`.
Expr *expr_binary(Parser *p, Operator op, Expr *left, Expr *right, SrcLoc loc);
Expr *expr_logical(Parser *p, Operator op, Expr *left, Expr *right, SrcLoc loc);
// `-`, `~`, or OP_ADD for `+`.
Expr *expr_unary(Parser *p, Operator op, Expr *operand, SrcLoc loc);
Expr *expr_not(Parser *p, Expr *operand, SrcLoc loc);
Expr *expr_choice(Parser *p, Expr *condition, Expr *left, Expr *right, SrcLoc loc);
// These two work in `type`, which is real, and check nothing.
Expr *expr_compute(Parser *p, Operator op, Type *type, Expr *left, Expr *right, SrcLoc loc);
Expr *expr_compute_unary(Parser *p, Operator op, Type *type, Expr *operand, SrcLoc loc);
COLD _Noreturn void fail_operands(Parser *p, Operator op, const Expr *left, const Expr *right, SrcLoc loc);

static inline bool operator_compares(Operator op) {
    return op >= OP_EQUAL && op <= OP_UNORDERED;
}

Expr *expr_address(Parser *p, Expr *operand, SrcLoc loc);
Expr *expr_dereference(Parser *p, Expr *operand, SrcLoc loc);
// pointer + index, or pointer - index. Both are values.
Expr *expr_offset_pointer(Parser *p, Expr *pointer, Expr *index, bool subtracts, SrcLoc loc);
Expr *expr_subscript(Parser *p, Expr *base, Expr *index, SrcLoc loc);
const Member *find_member(Parser *p, const Type *record, Token name);
Expr *expr_member(Parser *p, Expr *operand, Token name, bool through_pointer);

Expr *expr_assign(Parser *p, Expr *target, Expr *value, SrcLoc loc);
// `+=` and kin; `++` and `--` have no `operand`.
Expr *expr_modify(Parser *p, Operator op, Expr *target, Expr *operand, bool gives_old, SrcLoc loc);
// The steps of that: a stand-in for the target's old value, and the store of what has been computed from it.
Expr *expr_old_value(Parser *p, const Expr *target);
Expr *expr_update(Parser *p, Expr *target, Expr *old, Expr *value, bool gives_old, SrcLoc loc);

// ---- Inline assembly (asm.c)

// Checks the parts, and gives a void expression. It copies `parts` and the operands, but not the strings, which must
// last as long as the unit. An operand keeps its type: convert it first. Any vector of 8 to 64 bytes fits `x` or `v`.
Expr *expr_asm(Parser *p, const Asm *parts, SrcLoc loc);

// ---- Objects of variable size (variable_size.c)

// The record, moved by the variable part of a member's offset.
Expr *expr_shifted_for(Parser *p, Expr *record, const Member *member);
Expr *expr_assign_variable_size(Parser *p, Expr *target, Expr *value);
Expr *expr_clear_variable_size(Parser *p, Expr *object);
// The copy lasts until the function returns.
Expr *expr_address_of_copy(Parser *p, Expr *value);

// ---- A `_BitInt` of more than 128 bits (wide_integer.c). One of the types in each operation is such.

static inline bool expr_is_wide_constant(const Expr *value) {
    return value->kind == EXPR_REINTERPRET && value->left->kind == EXPR_STRING && type_is(value->type, IS_WIDE_INTEGER);
}

Expr *wide_literal(Parser *p, const NumberLiteral *number, SrcLoc loc);
Expr *wide_convert(Parser *p, Expr *value, Type *type);
Type *wide_common_type(const Expr *left, const Expr *right);
Expr *wide_binary(Parser *p, Operator op, Expr *left, Expr *right, SrcLoc loc);
Expr *wide_unary(Parser *p, Operator op, Expr *operand, SrcLoc loc);

// ---- Complex numbers (complex.c) and vectors (vector.c), as operations on their parts

Expr *complex_of_parts(Parser *p, Type *type, Expr *real, Expr *imaginary);
// The usual arithmetic conversions, where either value may be complex.
Type *complex_common_type(Parser *p, const Expr *left, const Expr *right);
Expr *complex_convert(Parser *p, Expr *value, Type *type);
Expr *complex_binary(Parser *p, Operator op, Expr *left, Expr *right, SrcLoc loc);
Expr *complex_unary(Parser *p, Operator op, Expr *operand, SrcLoc loc);
// `__real__` and `__imag__`.
Expr *complex_part(Parser *p, Expr *operand, bool imaginary, SrcLoc loc);

Expr *vector_binary(Parser *p, Operator op, Expr *left, Expr *right, SrcLoc loc);
Expr *vector_unary(Parser *p, Operator op, Expr *operand, SrcLoc loc);
// `second` may be NULL.
Expr *vector_shuffle(Parser *p, Expr *first, Expr *second, Expr *mask, SrcLoc loc);
// Lanes of two vectors, by constant indices.
Expr *vector_pick(Parser *p, Expr *const *arguments, uint32_t count, SrcLoc loc);
Expr *vector_convert(Parser *p, Expr *value, Type *type, SrcLoc loc);
