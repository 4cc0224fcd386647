// Expressions, each in the form that its user wants: a value, a place, a branch, or only its effects.
//
// The parser reads `a + b + c + ...` in a loop, to any length, so such chains are lowered in a loop too.
#include "c/lower/lowerer.h"

static COLD _Noreturn void fail_too_deep(Lowerer *l, const Expr *expr) {
    diag_fatal(l->unit->diags, expr->loc, "this expression is nested too deeply");
}

static ALWAYS_INLINE void check_depth(Lowerer *l, const Expr *expr) {
    if (UNLIKELY((uintptr_t)__builtin_frame_address(0) < l->stack_limit))
        fail_too_deep(l, expr);
}

// Pushes `expr` and its left operands of the same kind, and gives the first that is not.
static const Expr *push_spine(Lowerer *l, const Expr *expr, bool same_operator) {
    const Expr *link = expr;
    for (; link->kind == expr->kind && (!same_operator || link->op == expr->op); link = link->left)
        VEC_PUSH(&l->unit->arena, &l->spine, link);
    return link;
}

static const Expr *pop_spine(Lowerer *l) {
    return l->spine.items[--l->spine.count];
}

// The commonest operands need no dispatch.
static ALWAYS_INLINE Ref lower_operand(Lowerer *l, const Expr *expr) {
    if (expr->kind == EXPR_LOCAL && !(expr->flags & EXPR_HAS_EFFECTS))
        return ir_load(l->func, expr->type->memory_ir, ir_at(expr->entity->address));
    if (expr->kind == EXPR_CONSTANT)
        return emit_constant(l, expr->type, expr->bits);
    return lower_scalar(l, expr);
}

// A variable is read after a call beside it, so that it need not be kept across the call.
static ALWAYS_INLINE void lower_operands(Lowerer *l, const Expr *expr, Ref *left, Ref *right) {
    if (UNLIKELY(expr->right->flags & EXPR_HAS_EFFECTS) && expr->left->kind == EXPR_LOCAL) {
        *right = lower_scalar(l, expr->right);
        *left = lower_scalar(l, expr->left);
    } else {
        *left = lower_operand(l, expr->left);
        *right = lower_operand(l, expr->right);
    }
}

// ---- Places

static bool keeps_bits(const Expr *conversion) {
    return conversion->type->memory_ir == conversion->left->type->memory_ir && conversion->type->kind != TYPE_BOOL &&
           !type_is(conversion->type, IS_BIT_PRECISE);
}

Address lower_pointer(Lowerer *l, const Expr *pointer) {
    while (pointer->kind == EXPR_CONVERT && keeps_bits(pointer))
        pointer = pointer->left;
    if (pointer->kind == EXPR_ADDRESS)
        return lower_place(l, pointer->left);
    if (pointer->kind != EXPR_INDEX)
        return ir_at(lower_operand(l, pointer));
    check_depth(l, pointer);
    Address base = lower_pointer(l, pointer->left);
    if (expr_is_constant(pointer->right))
        return ir_offset(l->func, base, (int64_t)((uint64_t)pointer->right->bits * (uint64_t)pointer->scale));
    return (Address){ir_index(l->func, base.base, lower_operand(l, pointer->right), pointer->scale), base.offset};
}

static Value lower_other(Lowerer *l, const Expr *expr);

Address lower_place(Lowerer *l, const Expr *expr) {
    uint64_t offset = 0;
    for (; expr->kind == EXPR_MEMBER; expr = expr->left)
        offset += expr->offset;
    Address address;
    check_depth(l, expr);
    switch (expr->kind) {
    case EXPR_DEREFERENCE: address = lower_pointer(l, expr->left); break;
    case EXPR_LOCAL:
        address = ir_at(expr->entity->address);
        if (UNLIKELY(type_has_variable_size(expr->entity->type)))
            address = ir_at(ir_load(l->func, IR_I64, address));
        break;
    case EXPR_GLOBAL: address = ir_at(lower_global_address(l, expr->entity)); break;
    case EXPR_STRING:
        address = ir_at(l->func->reachable ? ir_symbol(string_symbol(l, expr->string), true) : ref_immediate(0));
        break;
    case EXPR_COMPOUND_LITERAL:
        address = ir_at(expr->entity->address);
        lower_initializer(l, address, expr->initializer);
        break;
    default:
        address = spill(l, expr->type, is_scalar(expr->type) ? ir_at(lower_scalar(l, expr)) : lower_other(l, expr));
    }
    return offset ? ir_offset(l->func, address, (int64_t)offset) : address;
}

static ALWAYS_INLINE Lvalue lower_lvalue(Lowerer *l, const Expr *expr) {
    if (expr->kind == EXPR_LOCAL && is_scalar(expr->type))
        return (Lvalue){ir_at(expr->entity->address), expr->type, NULL};
    return (Lvalue){lower_place(l, expr), expr->type, expr->flags & EXPR_IS_BIT_FIELD ? expr->member : NULL};
}

// ---- Stores

// A store cuts its value to size, so a conversion that only does that can go.
static Value lower_stored_value(Lowerer *l, const Expr *value, const Type *target, bool is_used) {
    if (!is_scalar(target))
        return lower_value(l, value);
    bool only_narrows = value->kind == EXPR_CONVERT && target->size < 4 && value->type->plain == target->plain &&
                        target->kind != TYPE_BOOL && value->left->type->value_ir == IR_I32;
    return ir_at(lower_operand(l, only_narrows && !is_used ? value->left : value));
}

static Value stored_result(Lowerer *l, Lvalue target, Value value, bool is_used) {
    const Member *field = target.bit_field;
    return UNLIKELY(field) && is_used ? ir_at(wrap_to_width(l, field->type, field->bit_width, value.base)) : value;
}

static Value lower_assignment(Lowerer *l, const Expr *expr, bool is_used) {
    Value value = lower_stored_value(l, expr->right, expr->left->type, is_used);
    if (is_used)
        value = snapshot(l, expr->type, value);
    Lvalue target = lower_lvalue(l, expr->left);
    emit_store(l, target, value);
    describe_access(l, expr->left);
    return stored_result(l, target, value, is_used);
}

static Value lower_modification(Lowerer *l, const Expr *expr, bool is_used) {
    Lvalue target = lower_lvalue(l, expr->left);
    if (UNLIKELY(target.type->qualifiers & QUALIFIER_ATOMIC))
        return lower_atomic_modify(l, expr, target);
    bool gives_old = is_used && expr->flags & EXPR_GIVES_OLD;
    Value old = emit_load(l, target);
    describe_access(l, expr->left);
    expr->saved->bound = old = gives_old ? snapshot(l, target.type, old) : old;
    Value value = lower_stored_value(l, expr->right, target.type, is_used && !gives_old);
    emit_store(l, target, value);
    describe_access(l, expr->left);
    return gives_old ? old : stored_result(l, target, value, is_used);
}

// ---- Control flow

static void lower_logical_branch(Lowerer *l, const Expr *expr, bool sense, Label target) {
    bool decisive = expr->op == OP_LOGICAL_OR; // the truth of an operand that settles the whole
    Label settled = decisive == sense ? target : ir_new_label(l->func);
    if (LIKELY(expr->left->kind != EXPR_LOGICAL)) {
        lower_branch(l, expr->left, decisive, settled);
    } else {
        uint32_t outer = l->spine.count;
        lower_branch(l, push_spine(l, expr, true), decisive, settled);
        while (l->spine.count > outer + 1)
            lower_branch(l, pop_spine(l)->right, decisive, settled);
        l->spine.count = outer;
    }
    lower_branch(l, expr->right, sense, target);
    if (decisive != sense)
        place_if_used(l, settled);
}

void lower_branch(Lowerer *l, const Expr *condition, bool sense, Label target) {
    for (;; condition = condition->left) {
        if (condition->kind == EXPR_NOT)
            sense = !sense;
        else if (condition->kind != EXPR_CONVERT || !conversion_keeps_truth(condition))
            break;
        else if (UNLIKELY(condition->flags & (EXPR_USUALLY_TRUE | EXPR_USUALLY_FALSE))) {
            lower_expected_branch(l, condition, sense, target, sense == !!(condition->flags & EXPR_USUALLY_TRUE));
            return;
        }
    }
    check_depth(l, condition);
    l->func->loc = condition->loc;
    Ref left, right;
    switch (condition->kind) {
    case EXPR_COMPARE:
        lower_operands(l, condition, &left, &right);
        ir_branch(l->func, condition_for(condition->op, condition->operand_type), condition->operand_type->value_ir,
                  left, right, sense, target);
        break;
    case EXPR_LOGICAL: lower_logical_branch(l, condition, sense, target); break;
    case EXPR_COMMA:
        lower_effects(l, condition->left);
        lower_branch(l, condition->right, sense, target);
        break;
    case EXPR_CONSTANT:
        if (constant_is_true(condition->type, condition->bits) == sense)
            ir_jump(l->func, target);
        break;
    default:
        ir_branch(l->func, COND_NE, condition->type->value_ir, lower_operand(l, condition), ref_immediate(0), sense,
                  target);
    }
}

static Ref lower_truth(Lowerer *l, const Expr *condition) {
    Address result = ir_at(ir_slot(l->func, sizeof(int32_t), sizeof(int32_t)));
    Label end = ir_new_label(l->func);
    ir_store(l->func, IR_I32, result, ref_immediate(0));
    lower_branch(l, condition, false, end);
    ir_store(l->func, IR_I32, result, ref_immediate(1));
    place_if_used(l, end);
    return ir_load(l->func, IR_I32, result);
}

// With no `result`, the arm is only run. An aggregate is chosen by its address, or copied if `type` is VOID.
static void lower_arm(Lowerer *l, const Expr *arm, IrType type, Ref result) {
    if (!result.bits)
        lower_effects(l, arm);
    else if (is_scalar(arm->type))
        ir_store(l->func, type, ir_at(result), lower_operand(l, arm));
    else if (type == IR_VOID)
        ir_copy(l->func, ir_at(result), lower_value(l, arm), arm->type->size);
    else
        ir_store(l->func, type, ir_at(result), ir_address_value(l->func, lower_value(l, arm)));
}

// Choosing the address of a small aggregate would keep both in memory.
static bool is_chosen_by_copying(const Lowerer *l, const Type *type) {
    enum { LARGEST = 32 };
    return l->func->header.is_optimized && !is_scalar(type) && !type_has_variable_size(type) && type->size &&
           type->size <= LARGEST;
}

static Value lower_choice(Lowerer *l, const Expr *expr, bool is_used) {
    bool copies = is_used && is_chosen_by_copying(l, expr->type);
    IrType type = is_scalar(expr->type) ? expr->type->value_ir : copies ? IR_VOID : IR_I64;
    Ref result = copies    ? new_temporary(l, expr->type).base
                 : is_used ? ir_slot(l->func, ir_type_size(type), ir_type_size(type))
                           : NO_REF;
    Label otherwise = ir_new_label(l->func), end = ir_new_label(l->func);
    lower_branch(l, expr->condition, false, otherwise);
    lower_arm(l, expr->left, type, result);
    ir_jump(l->func, end);
    place_if_used(l, otherwise);
    lower_arm(l, expr->right, type, result);
    place_if_used(l, end);
    return ir_at(is_used && !copies ? ir_load(l->func, type, ir_at(result)) : result);
}

// ---- Values

static Ref lower_chain(Lowerer *l, const Expr *expr) {
    uint32_t outer = l->spine.count;
    Ref value = lower_operand(l, push_spine(l, expr, false));
    while (l->spine.count > outer) {
        const Expr *link = pop_spine(l);
        value = emit_operator(l, link->op, link->type, value, lower_operand(l, link->right));
    }
    return value;
}

static Value lower_complex(Lowerer *l, const Expr *expr) {
    const Type *part = expr->type->base;
    Ref real = lower_operand(l, expr->left), imaginary = lower_operand(l, expr->right);
    Address result = new_temporary(l, expr->type);
    ir_store(l->func, part->memory_ir, result, real);
    ir_store(l->func, part->memory_ir, ir_offset(l->func, result, (int64_t)part->size), imaginary);
    return result;
}

static Value lower_reinterpretation(Lowerer *l, const Expr *expr) {
    if (expr->type->traits & expr->left->type->traits & IS_VECTOR_VALUE)
        return lower_value(l, expr->left);
    Address bytes = spill(l, expr->left->type, lower_value(l, expr->left));
    return emit_load(l, (Lvalue){bytes, expr->type, NULL});
}

// The kinds that give a scalar or an aggregate alike.
static Value lower_other(Lowerer *l, const Expr *expr) {
    switch (expr->kind) {
    case EXPR_CALL: return lower_call(l, expr);
    case EXPR_SAVED: return expr->bound;
    case EXPR_ASSIGN: return lower_assignment(l, expr, true);
    case EXPR_MODIFY: return lower_modification(l, expr, true);
    case EXPR_CHOICE: return lower_choice(l, expr, true);
    case EXPR_COMMA:
        if (expr->left->kind == EXPR_ASM)
            return lower_asm_and_result(l, expr);
        lower_effects(l, expr->left);
        return lower_value(l, expr->right);
    case EXPR_PRIMITIVE: return lower_primitive(l, expr);
    case EXPR_STATEMENTS: return lower_statement_expression(l, expr);
    case EXPR_COMPLEX: return lower_complex(l, expr);
    case EXPR_REINTERPRET: return lower_reinterpretation(l, expr);
    default: UNREACHABLE();
    }
}

Ref lower_scalar(Lowerer *l, const Expr *expr) {
    Ref left, right;
    check_depth(l, expr);
    switch (expr->kind) {
    case EXPR_CONSTANT: return emit_constant(l, expr->type, expr->bits);
    case EXPR_COMPOUND_LITERAL:
        if (type_is(expr->type, IS_VECTOR))
            return lower_vector_initializer(l, expr->type, expr->initializer);
        FALLTHROUGH;
    case EXPR_LOCAL:
    case EXPR_GLOBAL:
    case EXPR_DEREFERENCE:
    case EXPR_MEMBER:
        left = emit_load(l, lower_lvalue(l, expr)).base;
        describe_access(l, expr);
        return left;
    case EXPR_LABEL_ADDRESS: return ir_symbol(label_symbol(l, expr->target), true);
    case EXPR_ADDRESS:
    case EXPR_INDEX: return ir_address_value(l->func, lower_pointer(l, expr));
    case EXPR_CONVERT: return emit_conversion(l, expr->type, expr->left->type, lower_operand(l, expr->left));
    case EXPR_UNARY: return emit_operator(l, expr->op, expr->type, lower_operand(l, expr->left), NO_REF);
    case EXPR_BINARY:
        if (expr->left->kind == EXPR_BINARY && expr->left->left->kind == EXPR_BINARY)
            return lower_chain(l, expr);
        lower_operands(l, expr, &left, &right);
        return emit_operator(l, expr->op, expr->type, left, right);
    case EXPR_COMPARE:
        lower_operands(l, expr, &left, &right);
        return ir_compare(l->func, condition_for(expr->op, expr->operand_type), expr->operand_type->value_ir, left,
                          right);
    case EXPR_NOT:
        return ir_compare(l->func, COND_EQ, expr->left->type->value_ir, lower_operand(l, expr->left), ref_immediate(0));
    case EXPR_LOGICAL: return lower_truth(l, expr);
    case EXPR_SAVED: return expr->bound.base;
    default: return lower_other(l, expr).base;
    }
}

Value lower_value(Lowerer *l, const Expr *expr) {
    if (is_scalar(expr->type))
        return ir_at(lower_operand(l, expr));
    return emit_load(l, (Lvalue){lower_place(l, expr), expr->type, NULL});
}

// ---- Effects

static void lower_sequence(Lowerer *l, const Expr *expr) {
    uint32_t outer = l->spine.count;
    lower_effects(l, push_spine(l, expr, false));
    while (l->spine.count > outer)
        lower_effects(l, pop_spine(l)->right);
}

static void lower_logical_effects(Lowerer *l, const Expr *expr) {
    Label end = ir_new_label(l->func);
    lower_branch(l, expr->left, expr->op == OP_LOGICAL_OR, end);
    lower_effects(l, expr->right);
    place_if_used(l, end);
}

void lower_effects(Lowerer *l, const Expr *expr) {
    if (!(expr->flags & EXPR_HAS_EFFECTS))
        return;
    check_depth(l, expr);
    switch (expr->kind) {
    case EXPR_ASSIGN: lower_assignment(l, expr, false); break;
    case EXPR_MODIFY: lower_modification(l, expr, false); break;
    case EXPR_CALL: lower_call(l, expr); break;
    case EXPR_CONVERT: lower_effects(l, expr->left); break;
    case EXPR_COMMA: lower_sequence(l, expr); break;
    case EXPR_CHOICE: lower_choice(l, expr, false); break;
    case EXPR_LOGICAL: lower_logical_effects(l, expr); break;
    case EXPR_ASM: lower_asm(l, expr); break;
    case EXPR_BIND: expr->saved->bound = lower_value(l, expr->left); break;
    default:
        if (is_scalar(expr->type))
            lower_scalar(l, expr);
        else
            lower_place(l, expr);
    }
}
