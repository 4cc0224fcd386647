// Statements. One that control cannot reach is skipped, so that it refers to no symbol.
#include "c/lower/lowerer.h"

Label label_of(Lowerer *l, JumpTarget *target) {
    if (!target->label.index) {
        target->label = ir_new_label(l->func);
        if (UNLIKELY(l->optimizes))
            VEC_PUSH(&l->unit->arena, &l->labelled, target);
    }
    return target->label;
}

static void place_exit(Lowerer *l, const JumpTarget *target) {
    if (target)
        place_if_used(l, target->label);
}

// ---- Scopes

void allocate_locals(Lowerer *l, Entity *first) {
    for (Entity *variable = first; variable; variable = variable->next_local) {
        if (UNLIKELY(type_has_variable_size(variable->type))) {
            if (!variable->is_captured)
                variable->address = ir_slot(l->func, sizeof(uint64_t), sizeof(uint64_t));
            variable->saved_stack = ir_slot(l->func, sizeof(uint64_t), sizeof(uint64_t));
        } else if (LIKELY(!variable->is_captured)) {
            variable->address = ir_slot(l->func, variable->type->size, variable_alignment(variable));
        }
    }
}

Ref emit_alloca(Lowerer *l, Ref size, uint32_t alignment) {
    Ref memory = ir_alloca(l->func, size, alignment);
    note_stack_pointer(l);
    return memory;
}

static void allocate_on_stack(Lowerer *l, const Entity *variable) {
    ir_store(l->func, IR_I64, ir_at(variable->saved_stack), ir_save_stack(l->func));
    Ref size = ir_load(l->func, IR_I64, ir_at(variable->type->size_variable->address));
    ir_store(l->func, IR_I64, ir_at(variable->address), emit_alloca(l, size, entity_alignment(variable)));
    if (UNLIKELY(l->options->clears_locals))
        ir_append(l->func, IR_ZERO, IR_VOID, 0, ir_load(l->func, IR_I64, ir_at(variable->address)), size);
}

static void lower_declaration(Lowerer *l, const Stmt *stmt) {
    const Entity *variable = stmt->declare.variable;
    Address address = ir_at(variable->address);
    const Type *type = variable->type;
    if (UNLIKELY(type_has_variable_size(type))) {
        allocate_on_stack(l, variable);
        if (stmt->declare.value)
            lower_effects(l, stmt->declare.value);
    } else if (stmt->declare.value) {
        Value value = lower_value(l, stmt->declare.value);
        emit_store(l, (Lvalue){address, type->qualifiers & QUALIFIER_ATOMIC ? type->plain : type, NULL}, value);
    } else if (stmt->declare.initializer && type_is(type, IS_VECTOR_VALUE)) {
        ir_store(l->func, type->memory_ir, address, lower_vector_initializer(l, type, stmt->declare.initializer));
    } else if (stmt->declare.initializer) {
        lower_initializer(l, address, stmt->declare.initializer);
    }
}

// The innermost one with a cleanup, from `guard` outward; or NULL.
static const Guard *cleaning_guard(const Guard *guard) {
    while (guard && !guard->cleanup)
        guard = guard->outer;
    return guard;
}

static Label pad_of(const Guard *guard) {
    guard = cleaning_guard(guard);
    return guard ? guard->pad : (Label){0};
}

// If the cleanup itself is unwound through, it must not run again.
static void run_cleanup(Lowerer *l, const Guard *guard) {
    Label pad = l->pad;
    l->pad = pad_of(guard->outer);
    lower_effects(l, guard->cleanup);
    l->pad = pad;
}

// The pad stands at the start of the scope, where its variable's slot is alive.
static void lower_landing_pad(Lowerer *l, Guard *guard) {
    Func *func = l->func;
    Label after = ir_new_label(func);
    ir_jump(func, after);
    ir_place_label(func, guard->pad = ir_new_label(func));
    ir_store(func, IR_I64, ir_at(l->exception), ir_exception(func));
    ir_place_label(func, guard->unwinding = ir_new_label(func));
    run_cleanup(l, guard);
    const Guard *outer = cleaning_guard(guard->outer);
    if (outer) {
        ir_jump(func, outer->unwinding);
    } else {
        CallArgument thrown = {.value = ir_load(func, IR_I64, ir_at(l->exception)), .type = IR_I64};
        Ref resume = ir_symbol(object_named_symbol(l->object, STR("_Unwind_Resume")), false);
        ir_call(func, &(Call){.callee = resume, .arguments = &thrown, .argument_count = 1});
        ir_unreachable(func);
    }
    place_if_used(l, after);
    l->pad = guard->pad;
}

static void leave_guard(Lowerer *l, const Guard *guard) {
    const Entity *variable = guard->variable;
    if (guard->cleanup)
        run_cleanup(l, guard);
    else if (variable->kind == ENTITY_LOCAL && type_has_variable_size(variable->type) && !guard->keeps_stack)
        ir_restore_stack(l->func, ir_load(l->func, IR_I64, ir_at(variable->saved_stack)));
}

// Those that hold `from` but not `to`.
static void leave_guards(Lowerer *l, const Guard *from, const Guard *to) {
    while (from && from != to) {
        if (to && to->depth > from->depth) {
            to = to->outer;
        } else {
            leave_guard(l, from);
            from = from->outer;
        }
    }
}

static NOINLINE void clear_locals(Lowerer *l, const Entity *first) {
    for (const Entity *variable = first; variable; variable = variable->next_local) {
        const Type *type = variable->type;
        if (type_is(type, IS_IR_VALUE))
            ir_store(l->func, type->memory_ir, ir_at(variable->address), ref_immediate(0));
        else if (variable->name.id && type->size)
            ir_zero(l->func, ir_at(variable->address), type->size);
    }
}

static void lower_block_start(Lowerer *l, const Stmt *block) {
    allocate_locals(l, block->block.locals);
    if (UNLIKELY(l->options->clears_locals))
        clear_locals(l, block->block.locals);
    if (UNLIKELY(l->describer))
        debug_open_scope(l->describer, l->func, block);
    for (const Stmt *stmt = block->block.first; stmt; stmt = stmt->next)
        lower_statement(l, stmt);
}

static void lower_block_end(Lowerer *l, const Stmt *block) {
    if (UNLIKELY(block->block.guard_at_end != block->block.guard_outside)) {
        leave_guards(l, block->block.guard_at_end, block->block.guard_outside);
        l->pad = pad_of(block->block.guard_outside);
    }
    if (UNLIKELY(l->describer))
        debug_close_scope(l->describer, l->func, block);
}

Value lower_statement_expression(Lowerer *l, const Expr *expr) {
    bool needs_copy = expr->result && !is_scalar(expr->type);
    Value result = needs_copy ? new_temporary(l, expr->type) : (Value){0};
    SlotMark mark = ir_mark_slots(l->func);
    lower_block_start(l, expr->block);
    if (needs_copy)
        ir_copy(l->func, result, lower_value(l, expr->result), expr->type->size);
    else if (expr->result)
        result = lower_value(l, expr->result);
    lower_block_end(l, expr->block);
    ir_release_slots(l->func, mark);
    return result;
}

// ---- Control

// The target, if the statement is nothing but a jump.
static JumpTarget *plain_jump_of(const Stmt *stmt) {
    if (stmt && stmt->kind == STMT_BLOCK && stmt->block.first && !stmt->block.first->next)
        stmt = stmt->block.first;
    return stmt && stmt->kind == STMT_JUMP && stmt->guard == stmt->target->guard ? stmt->target : NULL;
}

static void lower_if(Lowerer *l, const Stmt *stmt) {
    Label end = {0};
    for (; stmt && stmt->kind == STMT_IF; stmt = stmt->branch.otherwise) {
        SlotMark mark = ir_mark_slots(l->func);
        l->func->loc = stmt->loc;
        JumpTarget *target = l->func->header.is_debugged ? NULL : plain_jump_of(stmt->branch.then);
        Label skip = target ? label_of(l, target) : ir_new_label(l->func);
        lower_branch(l, stmt->branch.condition, target, skip);
        ir_release_slots(l->func, mark);
        if (target)
            continue;
        lower_statement(l, stmt->branch.then);
        if (stmt->branch.otherwise && l->func->reachable) {
            end = end.index ? end : ir_new_label(l->func);
            ir_jump(l->func, end);
        }
        place_if_used(l, skip);
    }
    lower_statement(l, stmt);
    place_if_used(l, end);
}

// The test stands after the body, so each trip takes one jump.
static void lower_loop(Lowerer *l, const Stmt *stmt) {
    const Expr *condition = stmt->loop.condition;
    bool is_constant = !condition || expr_is_constant(condition);
    bool repeats = !condition || !is_constant || constant_is_true(condition->type, condition->bits);
    Label top = ir_new_label(l->func), test = ir_new_label(l->func);
    if (!stmt->loop.tests_last && (!is_constant || !repeats))
        ir_jump(l->func, test);
    if (repeats)
        ir_place_label(l->func, top);
    l->func->loop_depth += repeats;
    lower_statement(l, stmt->loop.body);
    place_exit(l, stmt->loop.next_trip);
    if (stmt->loop.step) {
        l->func->loc = stmt->loop.step->loc;
        lower_effects(l, stmt->loop.step);
    }
    place_if_used(l, test);
    if (!is_constant) {
        l->func->loc = condition->loc;
        lower_branch(l, condition, true, top);
    } else if (repeats) {
        ir_jump(l->func, top);
    }
    l->func->loop_depth -= repeats;
    place_exit(l, stmt->loop.exit);
}

static void dispatch_by_comparing(Lowerer *l, const Stmt *stmt, Ref value) {
    const Type *type = stmt->choice.value->type;
    for (const Case *each = stmt->choice.cases; each < stmt->choice.cases + stmt->choice.case_count; each++) {
        Ref distance = ir_binary(l->func, IR_SUB, type->value_ir, value, emit_constant(l, type, each->low));
        ir_branch(l->func, COND_BELOW_OR_EQUAL, type->value_ir, distance,
                  emit_constant(l, type, each->high - each->low), true, label_of(l, each->target));
    }
}

static void dispatch(Lowerer *l, const Stmt *stmt, Label otherwise) {
    const Expr *value = stmt->choice.value;
    const Type *type = value->type;
    const Case *cases = stmt->choice.cases;
    uint32_t count = stmt->choice.case_count;
    if (expr_is_constant(value)) {
        for (uint32_t i = 0; i < count; i++)
            if (value->bits - cases[i].low <= cases[i].high - cases[i].low)
                otherwise = label_of(l, cases[i].target);
    } else if (type->value_ir == IR_I128) {
        dispatch_by_comparing(l, stmt, lower_scalar(l, value));
    } else {
        Ref ref = lower_scalar(l, value);
        Arena scratch = l->scratch;
        SwitchCase *table = ARENA_ARRAY_UNSET(&scratch, SwitchCase, count);
        for (uint32_t i = 0; i < count; i++)
            table[i] = (SwitchCase){(uint64_t)cases[i].low, (uint64_t)cases[i].high, label_of(l, cases[i].target)};
        ir_switch(l->func, type->value_ir, type_is(type, IS_SIGNED), ref, table, count, otherwise);
    }
    ir_jump(l->func, otherwise);
}

static void lower_switch(Lowerer *l, const Stmt *stmt) {
    Label end = stmt->choice.exit ? label_of(l, stmt->choice.exit) : ir_new_label(l->func);
    dispatch(l, stmt, stmt->choice.otherwise ? label_of(l, stmt->choice.otherwise) : end);
    lower_statement(l, stmt->choice.body);
    place_if_used(l, end);
}

static void lower_label(Lowerer *l, JumpTarget *target) {
    if (!target->name.id) {
        place_if_used(l, target->label);
        return;
    }
    ir_place_label(l->func, label_of(l, target));
    if (UNLIKELY(l->describer))
        debug_note_label(l->describer, l->func, target);
    if (target->is_address_taken)
        ir_name_label(l->func, target->label, label_symbol(l, target));
}

static void lower_return(Lowerer *l, const Stmt *stmt) {
    const Type *type = l->function->type->base;
    bool has_value = stmt->value && type->kind != TYPE_VOID;
    Value value = {0};
    if (has_value)
        value = lower_value(l, stmt->value);
    else if (stmt->value)
        lower_effects(l, stmt->value);
    else
        ir_stop_point(l->func);
    if (UNLIKELY(stmt->guard) && has_value)
        value = snapshot(l, type, value);
    for (const Guard *guard = stmt->guard; guard; guard = guard->outer)
        if (guard->cleanup || l->func->header.is_optimized) // once it is inlined, no epilogue frees its arrays
            leave_guard(l, guard);
    emit_return(l, has_value, value);
}

void lower_statement(Lowerer *l, const Stmt *stmt) {
    if (!stmt || (!l->func->reachable && !stmt->has_label))
        return;
    l->func->loc = stmt->loc;
    SlotMark mark = ir_mark_slots(l->func);
    switch ((StmtKind)stmt->kind) {
    case STMT_EXPRESSION: lower_effects(l, stmt->value); break;
    case STMT_BLOCK:
        lower_block_start(l, stmt);
        lower_block_end(l, stmt);
        break;
    case STMT_DECLARE: lower_declaration(l, stmt); break;
    case STMT_IF: lower_if(l, stmt); break;
    case STMT_LOOP: lower_loop(l, stmt); break;
    case STMT_SWITCH: lower_switch(l, stmt); break;
    case STMT_LABEL: lower_label(l, stmt->target); break;
    case STMT_JUMP:
        ir_stop_point(l->func);
        leave_guards(l, stmt->guard, stmt->target->guard);
        ir_jump(l->func, label_of(l, stmt->target));
        break;
    case STMT_GUARD: lower_landing_pad(l, stmt->guard); break;
    case STMT_FAR_JUMP: lower_far_jump(l, stmt->target); break;
    case STMT_COMPUTED_JUMP: ir_jump_indirect(l->func, lower_scalar(l, stmt->value)); break;
    case STMT_RETURN: lower_return(l, stmt); break;
    }
    ir_release_slots(l->func, mark);
}
