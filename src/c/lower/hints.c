// What is lowered differently for the optimizer: hints on calls and branches, and questions that it will answer.
#include "c/lower/lowerer.h"

// ---- Calls

static uint32_t hints_of(const Entity *function) {
    uint32_t hints = function->hints & ~HINT_IS_SQUARE_ROOT;
    for (const Attribute *attribute = function->attributes; attribute; attribute = attribute->next) {
        switch (attribute->kind) {
        case ATTRIBUTE_NORETURN: hints |= HINT_NEVER_RETURNS; break;
        case ATTRIBUTE_CONST: hints |= HINT_READS_NOTHING | HINT_WRITES_NOTHING; break;
        case ATTRIBUTE_PURE: hints |= HINT_WRITES_NOTHING; break;
        case ATTRIBUTE_COLD: hints |= HINT_COLD; break;
        case ATTRIBUTE_MALLOC: hints |= HINT_FRESH_RESULT; break;
        case ATTRIBUTE_ERROR:
        case ATTRIBUTE_WARNING: hints |= HINT_IS_REPORTED; break;
        default: break;
        }
    }
    return hints;
}

static const Entity *function_called(const Expr *expr) {
    return expr->left->kind == EXPR_GLOBAL && expr->left->entity->kind == ENTITY_FUNCTION ? expr->left->entity : NULL;
}

void hint_call(Lowerer *l, const Expr *expr, const Call *call) {
    const Entity *function = function_called(expr);
    if (!function || !l->func->reachable)
        return;
    uint32_t hints = hints_of(function);
    // C's `const` and `pure` say nothing of how aggregates travel.
    for (uint32_t i = 0; i < call->argument_count; i++)
        if (call->arguments[i].type == IR_VOID || call->chain.bits || call->is_microsoft)
            hints &= ~HINT_READS_NOTHING;
    if (call->results[0] == IR_VOID || !travels_as_scalar(expr->type) || hints & HINT_NEVER_RETURNS)
        hints &= ~(HINT_READS_NOTHING | HINT_WRITES_NOTHING);
    if (!type_is(expr->type, IS_POINTER))
        hints &= ~HINT_FRESH_RESULT;
    ir_hint(l->func, hints);
    l->func->header.has_queries |= function->hints == HINT_WRITES_NOTHING && call->argument_count == 1; // strlen
}

static Ref append_query(Lowerer *l, IrOp op, IrType type, int detail, Ref first, Ref second) {
    l->func->header.has_queries = true;
    return ir_append(l->func, op, type, detail, first, second);
}

Ref bound_address(Lowerer *l, Ref address, int question, Ref size) {
    return l->func->header.is_optimized && size.bits ? append_query(l, IR_BOUND, IR_I64, question, address, size)
                                                     : address;
}

Ref bound_allocation(Lowerer *l, const Expr *expr, const Value *values, Ref result) {
    const Entity *function = function_called(expr);
    const Attribute *asked = function ? attribute_find(function->attributes, ATTRIBUTE_ALLOC_SIZE) : NULL;
    if (!asked || !type_is(expr->type, IS_POINTER))
        return result;
    Ref size = ref_immediate(1);
    for (const uint16_t *factor = asked->factors; factor < asked->factors + 2 && *factor; factor++) {
        const Type *type = *factor <= expr->argument_count ? expr->arguments[*factor - 1]->type : NULL;
        if (!type || !type_is(type, IS_INTEGER) || !is_scalar(type))
            return result;
        size = ir_binary(l->func, IR_MUL, IR_I64,
                         ir_resize(l->func, IR_I64, type->value_ir, false, values[*factor - 1].base), size);
    }
    return bound_address(l, result, 0, size);
}

// The library is only needed to set `errno`.
Ref lower_square_root(Lowerer *l, const Expr *expr) {
    Func *func = l->func;
    IrType type = expr->type->value_ir;
    CallArgument argument = {.value = lower_scalar(l, expr->arguments[0]), .type = type};
    if (l->options->math.no_errno || !func->reachable)
        return ir_unary(func, IR_FSQRT, type, argument.value);
    Address result = ir_at(ir_slot(func, expr->type->size, expr->type->alignment));
    Label usual = ir_new_label(func), end = ir_new_label(func);
    ir_branch(func, COND_BELOW, type, argument.value, ref_immediate(0), false, usual);
    Call call = {lower_callee(l, expr->left->entity, expr->loc), &argument, 1, .results = {type}};
    Ref failure = ir_call(func, &call).values[0];
    if (func->reachable)
        ir_hint(func, HINT_COLD);
    ir_store(func, type, result, failure);
    ir_jump(func, end);
    place_if_used(l, usual);
    ir_store(func, type, result, ir_unary(func, IR_FSQRT, type, argument.value));
    place_if_used(l, end);
    return ir_load(func, type, result);
}

// ---- Branches

// As in gcc, each operand of `&&` and `||` is expected to go the way of the whole.
void lower_expected_branch(Lowerer *l, const Expr *condition, bool sense, Label target, bool is_usually_taken) {
    enum { MOST_NESTED = 32 };
    for (; condition->kind == EXPR_NOT || (condition->kind == EXPR_CONVERT && conversion_keeps_truth(condition));
         condition = condition->left)
        sense ^= condition->kind == EXPR_NOT;
    if (condition->kind == EXPR_LOGICAL && l->expected_depth < MOST_NESTED) {
        bool decisive = condition->op == OP_LOGICAL_OR;
        Label settled = decisive == sense ? target : ir_new_label(l->func);
        l->expected_depth++;
        lower_expected_branch(l, condition->left, decisive, settled, (decisive == sense) == is_usually_taken);
        lower_expected_branch(l, condition->right, sense, target, is_usually_taken);
        l->expected_depth--;
        if (decisive != sense)
            place_if_used(l, settled);
        return;
    }
    uint32_t first = l->func->insts.count;
    lower_branch(l, condition, sense, target);
    const Inst *last = &VEC_LAST(&l->func->insts);
    if (l->func->insts.count > first && last->op == IR_BRANCH && last->args[1].bits == target.index)
        ir_hint(l->func, is_usually_taken == last->detail ? HINT_USUALLY_TRUE : HINT_USUALLY_FALSE);
}

// ---- Queries

Ref lower_query(Lowerer *l, const Expr *expr) {
    const Expr *subject = expr->arguments[0];
    bool waits = l->func->header.is_optimized;
    if (expr->op == PRIMITIVE_IS_CONSTANT)
        return waits
                   ? append_query(l, IR_IS_CONSTANT, IR_I32, subject->type->value_ir, lower_scalar(l, subject), NO_REF)
                   : ref_immediate(0);
    int question = (int)expr->arguments[1]->bits;
    if (expr->op == PRIMITIVE_OBJECT_SIZE)
        return waits ? append_query(l, IR_OBJECT_SIZE, IR_I64, question, lower_scalar(l, subject), NO_REF)
                     : ref_immediate(question & SIZE_AT_LEAST ? 0 : -1);
    Ref address = lower_scalar(l, subject);
    return bound_address(l, address, question, lower_scalar(l, expr->arguments[2]));
}
