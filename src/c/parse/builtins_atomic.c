// `__atomic_*` and `__sync_*`, as operations on an `_Atomic` view of the object.
//
// Each is sequentially consistent, whatever order is asked for, but for a store or a fence that a constant makes
// weaker.
#include "c/parse/builtins.h"

enum { ORDER_SEQUENTIAL = 5, ORDER_MASK = 0xffff, LARGEST_LOCK_FREE = 8 };
// Beside an Operator, in a builtin's `detail`.
enum { GIVES_OLD = 0x40, INVERTS = 0x80, OPERATOR_MASK = 0x3f };
enum { BY_VALUE, BY_POINTER };

static Type *object_type(Parser *p, const BuiltinUse *use, uint32_t index) {
    const Type *pointer = use->arguments[index]->type;
    if (!type_is(pointer, IS_POINTER) || type_is(pointer->base, IS_INCOMPLETE | IS_DECAYING))
        fail_builtin_argument(p, use, index, "a pointer to a complete object");
    return pointer->base->plain;
}

static Expr *viewed_as(Parser *p, const BuiltinUse *use, uint32_t index, Type *type, unsigned qualifiers) {
    Type *pointer = type_pointer_to(p->types, type_qualified(p->types, type, qualifiers));
    return expr_dereference(p, expr_cast(p, use->arguments[index], pointer, use->loc), use->loc);
}

static Expr *atomic_object(Parser *p, const BuiltinUse *use) {
    return viewed_as(p, use, 0, object_type(p, use, 0), QUALIFIER_ATOMIC);
}

// The plain object that an argument points to.
static Expr *pointee(Parser *p, const BuiltinUse *use, uint32_t index) {
    Type *type = object_type(p, use, 0);
    const Type *own = use->arguments[index]->type;
    if (!type_is(own, IS_POINTER) || (own->base->size != type->size && own->base->kind != TYPE_VOID))
        fail_builtin_argument(p, use, index, "a pointer to an object of the same size as the first");
    return viewed_as(p, use, index, type, 0);
}

static Expr *new_value(Parser *p, const BuiltinUse *use, uint32_t index) {
    return use->builtin->detail == BY_POINTER ? pointee(p, use, index)
                                              : expr_cast(p, use->arguments[index], object_type(p, use, 0), use->loc);
}

static Expr *discarded(Parser *p, Expr *expr) {
    return expr_cast(p, expr, basic(p, TYPE_VOID), expr->loc);
}

// The generic forms put their result where an argument points.
static Expr *deliver(Parser *p, const BuiltinUse *use, uint32_t index, Expr *result) {
    if (use->builtin->detail == BY_POINTER)
        return builtin_after_rest(p, use, index + 1,
                                  discarded(p, expr_assign(p, pointee(p, use, index), result, use->loc)));
    return builtin_after_rest(p, use, index, result);
}

static bool may_be_sequential(const Expr *order) {
    return !expr_is_constant(order) || (order->bits & ORDER_MASK) == ORDER_SEQUENTIAL;
}

static Expr *fence(Parser *p, bool for_processor, SrcLoc loc) {
    Expr *argument = expr_int(p, for_processor, loc);
    return expr_primitive(p, PRIMITIVE_FENCE, basic(p, TYPE_VOID), loc, &argument, 1);
}

static Expr *store(Parser *p, const BuiltinUse *use, Type *type, Expr *value, bool is_sequential) {
    bool is_plain = !is_sequential && type_is(type, IS_IR_VALUE) && type->size <= LARGEST_LOCK_FREE;
    Expr *assignment =
        expr_assign(p, viewed_as(p, use, 0, type, is_plain ? QUALIFIER_VOLATILE : QUALIFIER_ATOMIC), value, use->loc);
    return expr_after(p, is_plain ? fence(p, false, use->loc) : NULL, discarded(p, assignment));
}

static Expr *exchange(Parser *p, Expr *object, Expr *value, SrcLoc loc) {
    Expr *setup = NULL;
    value = expr_share(p, value, &setup);
    return expr_after(p, setup, expr_update(p, object, expr_old_value(p, object), value, true, loc));
}

static Expr *compare_exchange(Parser *p, const BuiltinUse *use, Expr *expected, Expr *desired) {
    Expr *arguments[] = {atomic_object(p, use), expected, desired};
    return expr_primitive(p, PRIMITIVE_COMPARE_EXCHANGE, basic(p, TYPE_BOOL), use->loc, arguments, 3);
}

static Expr *build_load(Parser *p, const BuiltinUse *use) {
    return deliver(p, use, 1, expr_cast(p, atomic_object(p, use), object_type(p, use, 0), use->loc));
}

static Expr *build_store(Parser *p, const BuiltinUse *use) {
    return builtin_after_rest(
        p, use, 2, store(p, use, object_type(p, use, 0), new_value(p, use, 1), may_be_sequential(use->arguments[2])));
}

static Expr *build_exchange(Parser *p, const BuiltinUse *use) {
    return deliver(p, use, 2, exchange(p, atomic_object(p, use), new_value(p, use, 1), use->loc));
}

static Expr *build_compare_exchange(Parser *p, const BuiltinUse *use) {
    return builtin_after_rest(p, use, 3, compare_exchange(p, use, pointee(p, use, 1), new_value(p, use, 2)));
}

// A pointer counts in bytes here, unlike in `+=`.
static Expr *build_modify(Parser *p, const BuiltinUse *use) {
    Type *type = object_type(p, use, 0);
    if (!type_is(type, IS_INTEGER | IS_POINTER) || type->kind == TYPE_BOOL)
        fail_builtin_argument(p, use, 0, "a pointer to an integer or to a pointer");
    unsigned detail = use->builtin->detail;
    Type *integer = type_is(type, IS_POINTER) ? basic(p, TYPE_ULONG) : type;
    Expr *setup = NULL, *operand = expr_share(p, expr_cast(p, use->arguments[1], integer, use->loc), &setup);
    Expr *object = viewed_as(p, use, 0, integer, QUALIFIER_ATOMIC), *old = expr_old_value(p, object);
    Expr *value = expr_binary(p, detail & OPERATOR_MASK, old, operand, use->loc);
    if (detail & INVERTS)
        value = expr_unary(p, OP_COMPLEMENT, value, use->loc);
    Expr *result = expr_convert(p, expr_update(p, object, old, value, detail & GIVES_OLD, use->loc), type);
    return builtin_after_rest(p, use, 2, expr_after(p, setup, result));
}

static Expr *build_test_and_set(Parser *p, const BuiltinUse *use) {
    Expr *flag = viewed_as(p, use, 0, basic(p, TYPE_UCHAR), QUALIFIER_ATOMIC);
    return builtin_after_rest(
        p, use, 1, expr_convert(p, exchange(p, flag, expr_int(p, 1, use->loc), use->loc), basic(p, TYPE_BOOL)));
}

static Expr *build_clear(Parser *p, const BuiltinUse *use) {
    return builtin_after_rest(
        p, use, 1, store(p, use, basic(p, TYPE_UCHAR), expr_int(p, 0, use->loc), may_be_sequential(use->arguments[1])));
}

static Expr *build_release(Parser *p, const BuiltinUse *use) {
    return store(p, use, object_type(p, use, 0), expr_int(p, 0, use->loc), false);
}

static Expr *build_fence(Parser *p, const BuiltinUse *use) {
    bool for_processor = use->builtin->detail && (!use->count || may_be_sequential(use->arguments[0]));
    return builtin_after_rest(p, use, 0, fence(p, for_processor, use->loc));
}

static Expr *build_is_lock_free(Parser *p, const BuiltinUse *use) {
    Expr *setup = NULL, *size = expr_share(p, builtin_argument(p, use, 0, basic(p, TYPE_ULONG)), &setup);
    Expr *below = expr_binary(p, OP_SUBTRACT, size, expr_int(p, 1, use->loc), use->loc);
    Expr *is_small = expr_binary(p, OP_LESS, below, expr_int(p, LARGEST_LOCK_FREE, use->loc), use->loc);
    Expr *is_power = expr_not(p, expr_binary(p, OP_AND, size, below, use->loc), use->loc);
    return expr_after(p, setup,
                      expr_convert(p, expr_binary(p, OP_AND, is_small, is_power, use->loc), basic(p, TYPE_BOOL)));
}

static Expr *build_compare_swap(Parser *p, const BuiltinUse *use) {
    Type *type = object_type(p, use, 0);
    Expr *expected = expr_temporary(p, type, use->loc);
    Expr *setup = expr_assign(p, expected, expr_cast(p, use->arguments[1], type, use->loc), use->loc);
    Expr *swapped =
        expr_after(p, setup, compare_exchange(p, use, expected, expr_cast(p, use->arguments[2], type, use->loc)));
    return use->builtin->detail & GIVES_OLD ? expr_after(p, swapped, expected) : swapped;
}

// clang-format off
#define MODIFIERS(name, op)                                                          \
    {"__atomic_fetch_" name, build_modify, 3, 3, SUFFIX_SIZE, (op) | GIVES_OLD},     \
    {"__atomic_" name "_fetch", build_modify, 3, 3, SUFFIX_SIZE, op},                \
    {"__sync_fetch_and_" name, build_modify, 2, ANY_COUNT, SUFFIX_SIZE, (op) | GIVES_OLD}, \
    {"__sync_" name "_and_fetch", build_modify, 2, ANY_COUNT, SUFFIX_SIZE, op}
// clang-format on

const Builtin atomic_builtins[] = {
    {"__atomic_load_n", build_load, 2, 2, SUFFIX_NONE, BY_VALUE},
    {"__atomic_load", build_load, 3, 3, SUFFIX_NONE, BY_POINTER},
    {"__atomic_load", build_load, 2, 2, SUFFIX_SIZE, BY_VALUE},
    {"__atomic_store_n", build_store, 3, 3, SUFFIX_NONE, BY_VALUE},
    {"__atomic_store", build_store, 3, 3, SUFFIX_NONE, BY_POINTER},
    {"__atomic_store", build_store, 3, 3, SUFFIX_SIZE, BY_VALUE},
    {"__atomic_exchange_n", build_exchange, 3, 3, SUFFIX_NONE, BY_VALUE},
    {"__atomic_exchange", build_exchange, 4, 4, SUFFIX_NONE, BY_POINTER},
    {"__atomic_exchange", build_exchange, 3, 3, SUFFIX_SIZE, BY_VALUE},
    {"__atomic_compare_exchange_n", build_compare_exchange, 6, 6, SUFFIX_NONE, BY_VALUE},
    {"__atomic_compare_exchange", build_compare_exchange, 6, 6, SUFFIX_NONE, BY_POINTER},
    {"__atomic_compare_exchange", build_compare_exchange, 6, 6, SUFFIX_SIZE, BY_VALUE},
    {"__atomic_test_and_set", build_test_and_set, 2, 2, SUFFIX_NONE, 0},
    {"__atomic_clear", build_clear, 2, 2, SUFFIX_NONE, 0},
    {"__atomic_thread_fence", build_fence, 1, 1, SUFFIX_NONE, true},
    {"__atomic_signal_fence", build_fence, 1, 1, SUFFIX_NONE, false},
    {"__atomic_always_lock_free", build_is_lock_free, 2, 2, SUFFIX_NONE, 0},
    {"__atomic_is_lock_free", build_is_lock_free, 2, 2, SUFFIX_NONE, 0},
    {"__sync_synchronize", build_fence, 0, 0, SUFFIX_NONE, true},
    {"__sync_lock_test_and_set", build_exchange, 2, ANY_COUNT, SUFFIX_SIZE, BY_VALUE},
    {"__sync_lock_release", build_release, 1, ANY_COUNT, SUFFIX_SIZE, 0},
    {"__sync_bool_compare_and_swap", build_compare_swap, 3, ANY_COUNT, SUFFIX_SIZE, 0},
    {"__sync_val_compare_and_swap", build_compare_swap, 3, ANY_COUNT, SUFFIX_SIZE, GIVES_OLD},
    MODIFIERS("add", OP_ADD),
    MODIFIERS("sub", OP_SUBTRACT),
    MODIFIERS("and", OP_AND),
    MODIFIERS("or", OP_OR),
    MODIFIERS("xor", OP_XOR),
    MODIFIERS("nand", OP_AND | INVERTS),
    {0},
};
