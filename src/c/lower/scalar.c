// C's scalar operations as the IR's.
#include "c/lower/lowerer.h"

Ref emit_wide_constant(Lowerer *l, const Type *type, Uint128 bits) {
    return type_is(type, IS_FLOAT) ? ir_float(l->func, type->value_ir, bits) : ir_int128(l->func, bits);
}

static Ref to_integer(Lowerer *l, const Type *to, const Type *from, Ref value) {
    if (type_is(from, IS_FLOAT))
        value = ir_float_to_int(l->func, to->value_ir, from->value_ir, type_is(to, IS_SIGNED) || to->size < 4, value);
    else if (to->value_ir != from->value_ir)
        value = ir_resize(l->func, to->value_ir, from->value_ir, type_is(from, IS_SIGNED), value);
    if (UNLIKELY(type_is(to, IS_BIT_PRECISE)))
        return wrap_to_width(l, to, to->width, value);
    bool fits = to->size >= 4 || to->memory_ir == from->memory_ir || from->kind == TYPE_BOOL ||
                (from->size < to->size && (type_is(to, IS_SIGNED) || !type_is(from, IS_SIGNED)));
    return fits ? value : ir_narrow(l->func, to->memory_ir, value);
}

Ref emit_conversion(Lowerer *l, const Type *to, const Type *from, Ref value) {
    if (to->kind == TYPE_BOOL)
        return from->kind == TYPE_BOOL ? value : ir_compare(l->func, COND_NE, from->value_ir, value, ref_immediate(0));
    if (LIKELY(!type_is(to, IS_FLOAT)))
        return to_integer(l, to, from, value);
    if (!type_is(from, IS_FLOAT))
        return ir_int_to_float(l->func, to->value_ir, from->value_ir, type_is(from, IS_SIGNED) || from->size < 4,
                               value);
    return to->value_ir == from->value_ir ? value : ir_float_to_float(l->func, to->value_ir, from->value_ir, value);
}

typedef enum { ON_UNSIGNED, ON_SIGNED, ON_FLOAT } Domain;

static Domain domain_of(const Type *type) {
    return type_is(type, IS_FLOAT) ? ON_FLOAT : type_is(type, IS_SIGNED) ? ON_SIGNED : ON_UNSIGNED;
}

// An IrOp for each domain; for a comparison, a Condition.
static const uint8_t meanings[OP_COUNT][3] = {
    [OP_ADD] = {IR_ADD, IR_ADD, IR_FADD},
    [OP_SUBTRACT] = {IR_SUB, IR_SUB, IR_FSUB},
    [OP_MULTIPLY] = {IR_MUL, IR_MUL, IR_FMUL},
    [OP_DIVIDE] = {IR_UDIV, IR_SDIV, IR_FDIV},
    [OP_REMAINDER] = {IR_UREM, IR_SREM},
    [OP_AND] = {IR_AND, IR_AND},
    [OP_OR] = {IR_OR, IR_OR},
    [OP_XOR] = {IR_XOR, IR_XOR},
    [OP_SHIFT_LEFT] = {IR_SHL, IR_SHL},
    [OP_SHIFT_RIGHT] = {IR_LSHR, IR_ASHR},
    [OP_EQUAL] = {COND_EQ, COND_EQ, COND_EQ},
    [OP_NOT_EQUAL] = {COND_NE, COND_NE, COND_NE},
    [OP_LESS] = {COND_BELOW, COND_LT, COND_LT},
    [OP_GREATER_EQUAL] = {COND_ABOVE_OR_EQUAL, COND_GE, COND_GE},
    [OP_LESS_EQUAL] = {COND_BELOW_OR_EQUAL, COND_LE, COND_LE},
    [OP_GREATER] = {COND_ABOVE, COND_GT, COND_GT},
    [OP_UNORDERED] = {[ON_FLOAT] = COND_UNORDERED},
    [OP_NEGATE] = {IR_NEG, IR_NEG, IR_FNEG},
    [OP_COMPLEMENT] = {IR_NOT, IR_NOT},
    [OP_ABSOLUTE] = {[ON_FLOAT] = IR_FABS},
    [OP_LEADING_ZEROS] = {IR_CLZ},
    [OP_TRAILING_ZEROS] = {IR_CTZ},
    [OP_POPULATION] = {IR_POPCOUNT},
    [OP_BYTE_SWAP] = {IR_BSWAP},
};

Ref emit_operator(Lowerer *l, Operator op, const Type *type, Ref left, Ref right) {
    IrOp meaning = meanings[op][domain_of(type)];
    Ref result = op >= OP_NEGATE ? ir_unary(l->func, meaning, type->value_ir, left)
                                 : ir_binary(l->func, meaning, type->value_ir, left, right);
    if (UNLIKELY(type_is(type, IS_BIT_PRECISE)))
        return wrap_to_width(l, type, type->width, result);
    if (UNLIKELY(l->assumptions.no_signed_overflow) && op <= OP_MULTIPLY && domain_of(type) == ON_SIGNED)
        ir_hint(l->func, HINT_NO_SIGNED_WRAP);
    return result;
}

Condition condition_for(Operator op, const Type *operands) {
    return meanings[op][domain_of(operands)];
}
