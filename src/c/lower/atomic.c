// Accesses to `_Atomic` objects. One that fits a register is handled as an integer; the others go to libatomic.
#include "c/lower/lowerer.h"

enum { ORDER_SEQUENTIAL = 5, MOST_LIBRARY_ARGUMENTS = 6 };

// VOID if the processor cannot access it at once.
static IrType word_of(const Type *type) {
    if (type_is(type, IS_INTEGER | IS_POINTER))
        return type->size <= sizeof(uint64_t) ? type->memory_ir : IR_VOID;
    return type->size == 1   ? IR_U8
           : type->size == 2 ? IR_U16
           : type->size == 4 ? IR_I32
           : type->size == 8 ? IR_I64
                             : IR_VOID;
}

static Ref to_word(Lowerer *l, const Type *type, Value value) {
    return type_is(type, IS_INTEGER | IS_POINTER) ? value.base : ir_load(l->func, word_of(type), spill(l, type, value));
}

static Value read_plainly(Lowerer *l, const Type *type, Address address) {
    return emit_load(l, (Lvalue){address, type->plain, NULL});
}

static Value from_word(Lowerer *l, const Type *type, Ref word) {
    if (type_is(type, IS_INTEGER | IS_POINTER))
        return ir_at(word);
    Address temporary = new_temporary(l, type);
    ir_store(l->func, word_of(type), temporary, word);
    return read_plainly(l, type, temporary);
}

// Its arguments are the size, the object, the other addresses, and one or two memory orders.
static Ref call_library(Lowerer *l, const char *name, Lvalue object, const Address *others, uint32_t other_count,
                        uint32_t order_count) {
    CallArgument arguments[MOST_LIBRARY_ARGUMENTS] = {
        {.value = ir_int(l->func, IR_I64, (int64_t)object.type->size), .type = IR_I64},
        {.value = ir_address_value(l->func, object.address), .type = IR_I64},
    };
    uint32_t count = 2;
    for (uint32_t i = 0; i < other_count; i++)
        arguments[count++] = (CallArgument){.value = ir_address_value(l->func, others[i]), .type = IR_I64};
    for (uint32_t i = 0; i < order_count; i++)
        arguments[count++] = (CallArgument){.value = ref_immediate(ORDER_SEQUENTIAL), .type = IR_I32};
    Ref callee = ir_symbol(object_named_symbol(l->object, str_from(name)), false);
    return ir_call(l->func,
                   &(Call){.callee = callee, .arguments = arguments, .argument_count = count, .results = {IR_U8}})
        .values[0];
}

Value atomic_load_value(Lowerer *l, Lvalue object) {
    if (word_of(object.type))
        return from_word(l, object.type, ir_load_volatile(l->func, word_of(object.type), object.address));
    Address result = new_temporary(l, object.type);
    call_library(l, "__atomic_load", object, &result, 1, 1);
    return read_plainly(l, object.type, result);
}

Value atomic_exchange_value(Lowerer *l, Lvalue object, Value value) {
    const Type *type = object.type;
    if (word_of(type)) {
        Ref word = to_word(l, type, value);
        return from_word(l, type,
                         ir_atomic_swap(l->func, word_of(type), ir_address_value(l->func, object.address), word));
    }
    Address addresses[] = {spill(l, type, value), new_temporary(l, type)};
    call_library(l, "__atomic_exchange", object, addresses, 2, 1);
    return read_plainly(l, type, addresses[1]);
}

Ref atomic_compare_exchange(Lowerer *l, Lvalue object, Address expected, Value desired) {
    IrType type = word_of(object.type);
    if (!type)
        return call_library(l, "__atomic_compare_exchange", object,
                            (Address[]){expected, spill(l, object.type, desired)}, 2, 2);
    Ref word = to_word(l, object.type, desired), wanted = ir_load(l->func, type, expected);
    Ref found = ir_atomic_compare_swap(l->func, type, ir_address_value(l->func, object.address), wanted, word);
    Ref has_stored = ir_compare(l->func, COND_EQ, type == IR_I64 ? IR_I64 : IR_I32, found, wanted);
    // Once the store is seen, `expected` may belong to another thread.
    Label end = ir_new_label(l->func);
    ir_branch(l->func, COND_NE, IR_I32, has_stored, ref_immediate(0), true, end);
    ir_store(l->func, type, expected, found);
    place_if_used(l, end);
    return has_stored;
}

// What is added to the old value, if that is all that happens to it; else NULL.
static const Expr *plain_addend(const Expr *expr) {
    const Expr *sum = expr->right->kind == EXPR_CONVERT ? expr->right->left : expr->right;
    const Type *type = expr->type;
    bool is_sum = sum->kind == EXPR_BINARY && (sum->op == OP_ADD || sum->op == OP_SUBTRACT) && sum->left == expr->saved;
    return is_sum && type_is(type, IS_INTEGER) && type->kind != TYPE_BOOL && word_of(type) ? sum : NULL;
}

static Value retry_until_stored(Lowerer *l, const Expr *expr, Lvalue object) {
    Lvalue expected = {new_temporary(l, object.type), object.type->plain, NULL};
    emit_store(l, expected, atomic_load_value(l, object));
    Label retry = ir_new_label(l->func);
    if (l->func->reachable)
        ir_place_label(l->func, retry);
    Value old = expr->saved->bound = emit_load(l, expected), value = lower_value(l, expr->right);
    ir_branch(l->func, COND_EQ, IR_I32, atomic_compare_exchange(l, object, expected.address, value), ref_immediate(0),
              true, retry);
    return expr->flags & EXPR_GIVES_OLD ? old : value;
}

Value lower_atomic_modify(Lowerer *l, const Expr *expr, Lvalue object) {
    bool gives_old = expr->flags & EXPR_GIVES_OLD;
    if (gives_old && (expr->right->kind == EXPR_SAVED || expr_is_constant(expr->right)))
        return atomic_exchange_value(l, object, lower_value(l, expr->right));
    const Expr *sum = plain_addend(expr);
    if (!sum)
        return retry_until_stored(l, expr, object);
    Ref addend = lower_scalar(l, sum->right);
    if (sum->op == OP_SUBTRACT)
        addend = ir_unary(l->func, IR_NEG, sum->type->value_ir, addend);
    expr->saved->bound =
        ir_at(ir_atomic_add(l->func, word_of(object.type), ir_address_value(l->func, object.address), addend));
    return gives_old ? expr->saved->bound : lower_value(l, expr->right);
}
