// One walk over a function, in the order of its text, that knows which code can run and which variables have a value.
//
// Nothing is solved for. A label can be reached unless every jump to it has been seen to be dead. A variable is
// uninitialized if it is read before the first branch and any write, or if the whole function never writes it.
// Taking its address counts as a write.
#include "c/warn/flow.h"
#include "base/words.h"
#include "c/constant.h"

// A function with a deeper expression gets no further warnings.
enum { DEEPEST = 1000 };

// A call through a pointer may not return, since types do not record `noreturn`. A statement after it settles the
// doubt.
typedef enum { UNREACHED, DOUBTFUL, REACHED } Reach;

typedef struct {
    uint8_t reach;
    SrcLoc last_work; // the latest statement since a case, if any
} Point;

typedef struct {
    Point if_true, if_false;
} Fork;

typedef enum { READS, WRITES, TAKES_ADDRESS } Access;

typedef struct {
    Unit *unit;
    Arena scratch;
    Point at;
    Reach switch_reach;
    const JumpTarget *only_case; // of a switch on a constant
    uint32_t depth;
    bool has_branched; // what follows may not run, or may run again
    bool is_guarded;   // a branch has tested a variable whose value gcc may know, and so know that what follows is dead
    bool is_lost;      // it has met what it cannot follow
    VEC(const Expr *) conditional_reads;
} Flow;

static void walk_value(Flow *flow, const Expr *expr);
static void walk_discarded(Flow *flow, const Expr *expr);
static void walk_statements(Flow *flow, const Stmt *stmt);

static Point joined(Point a, Point b) {
    if (a.reach != b.reach)
        return a.reach > b.reach ? a : b;
    return a.last_work.offset ? a : b;
}

static bool is_live(const Flow *flow) {
    return flow->at.reach != UNREACHED && !flow->is_lost;
}

// ---- Variables

static void report_read(Flow *flow, const Expr *read, Warning warning) {
    Entity *variable = read->entity;
    if (!variable->is_unset || flow->is_lost)
        return;
    variable->is_unset = false;
    Diag *diag =
        diag_warning(flow->unit->diags, warning, read->loc, "'%.*s' is read before anything has given it a value",
                     STR_ARGS(entity_name(flow->unit, variable)));
    diag_note(diag, variable->loc, "it is declared here");
}

static void access_variable(Flow *flow, const Expr *variable, Access access) {
    if (access != READS)
        variable->entity->is_unset = false;
    else if (is_live(flow) && flow->has_branched)
        VEC_PUSH(&flow->scratch, &flow->conditional_reads, variable);
    else if (is_live(flow))
        report_read(flow, variable, WARN_UNINITIALIZED);
}

static void walk_object(Flow *flow, const Expr *object, Access access) {
    for (;;) {
        while (object->kind == EXPR_MEMBER)
            object = object->left;
        if (object->kind == EXPR_LOCAL) {
            if (object->entity->is_unset)
                access_variable(flow, object, access);
            return;
        }
        const Expr *pointer = object->kind == EXPR_DEREFERENCE ? object->left : object;
        const Expr *start = pointer != object && pointer->kind == EXPR_INDEX ? pointer->left : NULL;
        if (!start || start->kind != EXPR_ADDRESS || start->left->type->kind != TYPE_ARRAY ||
            start->left->type->base != object->type) {
            walk_value(flow, pointer);
            return;
        }
        walk_value(flow, pointer->right);
        object = start->left;
        if (access != TAKES_ADDRESS && is_live(flow) && !flow->is_guarded)
            check_array_index(flow->unit, object, pointer);
    }
}

// ---- Expressions

static const Entity *tested_variable(const Expr *condition) {
    if (condition->kind == EXPR_COMPARE && expr_is_constant(condition->right))
        condition = condition->left;
    return condition->kind == EXPR_LOCAL ? condition->entity : NULL;
}

static Fork walk_condition(Flow *flow, const Expr *condition) {
    while (condition->kind == EXPR_CONVERT && condition->type->size >= condition->left->type->size &&
           type_is(condition->left->type, IS_INTEGER))
        condition = condition->left;
    for (; condition->kind == EXPR_COMMA; condition = condition->right)
        walk_discarded(flow, condition->left);
    flow->is_lost |= flow->depth >= DEEPEST;
    if (flow->is_lost)
        return (Fork){0};
    if (condition->kind != EXPR_NOT && condition->kind != EXPR_LOGICAL) {
        walk_value(flow, condition);
        const Entity *tested = tested_variable(condition);
        flow->is_lost |= tested && tested->is_natural_constant; // when gcc optimizes, it knows which way that goes
        flow->is_guarded |= tested && !tested->is_parameter;
        Truth truth = truth_of_condition(condition);
        flow->has_branched |= truth == MAY_BE_EITHER;
        Point at =
            flow->at.reach ? (Point){REACHED, truth == MAY_BE_EITHER ? condition->loc : flow->at.last_work} : flow->at;
        return (Fork){truth & MAY_BE_TRUE ? at : (Point){0}, truth & MAY_BE_FALSE ? at : (Point){0}};
    }
    flow->depth++;
    Fork left = walk_condition(flow, condition->left), fork = {left.if_false, left.if_true};
    if (condition->kind == EXPR_LOGICAL) {
        bool is_and = condition->op == OP_LOGICAL_AND;
        flow->at = is_and ? left.if_true : left.if_false;
        fork = walk_condition(flow, condition->right);
        Point *shared = is_and ? &fork.if_false : &fork.if_true;
        *shared = joined(*shared, is_and ? left.if_false : left.if_true);
    }
    flow->depth--;
    return fork;
}

// A value that is thrown away is not read.
static void walk_discarded(Flow *flow, const Expr *expr) {
    while (expr->kind == EXPR_CONVERT)
        expr = expr->left;
    if (!(expr->flags & EXPR_HAS_EFFECTS))
        return;
    if (expr->kind != EXPR_COMMA || flow->depth > DEEPEST) {
        walk_value(flow, expr);
        return;
    }
    flow->depth++;
    walk_discarded(flow, expr->left);
    walk_discarded(flow, expr->right);
    flow->depth--;
}

static void walk_initializer(Flow *flow, const Initializer *initializer) {
    VEC_EACH(item, &initializer->items)
        if (item->value)
            walk_value(flow, item->value);
}

static bool never_returns(const Flow *flow, const Entity *callee) {
    if (callee->attributes && entity_has(callee, ATTRIBUTE_NORETURN))
        return true;
    // gcc knows these, however they are declared.
    const Attribute *symbol = callee->loc.offset ? NULL : attribute_find(callee->attributes, ATTRIBUTE_ASM_NAME);
    Str name = symbol ? symbol->text : entity_name(flow->unit, callee);
    return name.length <= strlen("longjmp") && word_is_among("abort exit _exit _Exit longjmp ", name);
}

static void walk_call(Flow *flow, const Expr *call) {
    const Expr *named = call->left;
    while (named->kind == EXPR_DEREFERENCE || named->kind == EXPR_ADDRESS || named->kind == EXPR_CONVERT)
        named = named->left;
    const Entity *callee = named->kind == EXPR_GLOBAL && named->entity->kind == ENTITY_FUNCTION ? named->entity : NULL;
    if (!callee)
        walk_value(flow, call->left);
    for (uint32_t i = 0; i < call->argument_count; i++)
        walk_value(flow, call->arguments[i]);
    if (!callee) {
        flow->at.reach = MIN(flow->at.reach, call->type->kind == TYPE_VOID ? DOUBTFUL : REACHED);
        return;
    }
    if (callee->known && is_live(flow))
        check_buffer_call(flow->unit, call);
    flow->has_branched |= callee->returns_twice;
    if (never_returns(flow, callee))
        flow->at = (Point){0};
}

// Some of their operands are objects that they write.
static void walk_operand(Flow *flow, const Expr *operand) {
    if (operand->flags & EXPR_IS_LVALUE)
        walk_object(flow, operand, TAKES_ADDRESS);
    else
        walk_value(flow, operand);
}

static void walk_choice(Flow *flow, const Expr *choice) {
    void (*walk)(Flow *, const Expr *) = choice->type->kind == TYPE_VOID ? walk_discarded : walk_value;
    Fork fork = walk_condition(flow, choice->condition);
    flow->at = fork.if_true;
    walk(flow, choice->left);
    Point after_left = flow->at;
    flow->at = fork.if_false;
    walk(flow, choice->right);
    flow->at = joined(after_left, flow->at);
}

static void walk_assignment(Flow *flow, const Expr *assignment) {
    const Expr *target = assignment->left, *value = assignment->right;
    // `x = x` is how people tell a compiler to be quiet.
    if (target->kind != EXPR_LOCAL || value->kind != EXPR_LOCAL || target->entity != value->entity)
        walk_value(flow, value);
    walk_object(flow, target, assignment->kind == EXPR_MODIFY && target->kind == EXPR_LOCAL ? READS : WRITES);
}

// `x * 0` and `x ^ x` need no value.
static bool ignores_operands(const Expr *binary) {
    const Expr *left = binary->left, *right = binary->right;
    return !(binary->flags & EXPR_HAS_EFFECTS) &&
           ((expr_is_constant(right) && !right->bits && binary->kind == EXPR_BINARY) ||
            (left->kind == EXPR_LOCAL && right->kind == EXPR_LOCAL && left->entity == right->entity &&
             binary->op != OP_ADD && binary->op != OP_MULTIPLY));
}

static void walk_parts(Flow *flow, const Expr *expr) {
    switch (expr->kind) {
    case EXPR_LOCAL:
    case EXPR_MEMBER:
    case EXPR_DEREFERENCE: walk_object(flow, expr, type_is(expr->type, IS_IR_VALUE) ? READS : TAKES_ADDRESS); break;
    case EXPR_ADDRESS: walk_object(flow, expr->left, TAKES_ADDRESS); break;
    case EXPR_CONVERT: (expr->type->kind == TYPE_VOID ? walk_discarded : walk_value)(flow, expr->left); break;
    case EXPR_REINTERPRET:
    case EXPR_UNARY:
    case EXPR_BIND: walk_value(flow, expr->left); break;
    case EXPR_BINARY:
    case EXPR_COMPARE:
        if (ignores_operands(expr))
            break;
        FALLTHROUGH;
    case EXPR_INDEX:
    case EXPR_COMPLEX:
        walk_value(flow, expr->left);
        walk_value(flow, expr->right);
        break;
    case EXPR_COMMA:
        walk_discarded(flow, expr->left);
        walk_value(flow, expr->right);
        break;
    case EXPR_NOT:
    case EXPR_LOGICAL: {
        Fork fork = walk_condition(flow, expr);
        flow->at = joined(fork.if_true, fork.if_false);
        break;
    }
    case EXPR_CHOICE: walk_choice(flow, expr); break;
    case EXPR_ASSIGN:
    case EXPR_MODIFY: walk_assignment(flow, expr); break;
    case EXPR_CALL: walk_call(flow, expr); break;
    case EXPR_PRIMITIVE:
        for (uint32_t i = 0; i < expr->argument_count; i++)
            walk_operand(flow, expr->arguments[i]);
        flow->has_branched |= expr->op == PRIMITIVE_SET_JUMP;
        if (expr->op == PRIMITIVE_TRAP || expr->op == PRIMITIVE_UNREACHABLE || expr->op == PRIMITIVE_LONG_JUMP)
            flow->at = (Point){0};
        break;
    case EXPR_ASM:
        for (uint32_t i = 0; i < expr->assembly->output_count + expr->assembly->input_count; i++)
            walk_operand(flow, expr->assembly->operands[i].value);
        break;
    case EXPR_COMPOUND_LITERAL: walk_initializer(flow, expr->initializer); break;
    case EXPR_STATEMENTS:
        walk_statements(flow, expr->block);
        if (expr->result)
            walk_value(flow, expr->result);
        break;
    case EXPR_GLOBAL:
    case EXPR_STRING:
    case EXPR_LABEL_ADDRESS:
    case EXPR_SAVED: break;
    default: flow->is_lost = true;
    }
}

static void walk_value(Flow *flow, const Expr *expr) {
    if (expr->kind == EXPR_CONSTANT || (expr->kind == EXPR_LOCAL && !expr->entity->is_unset))
        return;
    if (++flow->depth > DEEPEST)
        flow->is_lost = true;
    else
        walk_parts(flow, expr);
    flow->depth--;
}

// ---- Statements

static void start_work(Flow *flow, SrcLoc loc) {
    if (flow->at.reach)
        flow->at = (Point){REACHED, loc};
}

// Those that jump to the end of a loop or of a switch have all been seen.
static void arrive_at(Flow *flow, const JumpTarget *target, SrcLoc loc) {
    if (target && target->jump_count)
        flow->at = joined(flow->at, (Point){REACHED, loc});
}

static void walk_jump(Flow *flow, JumpTarget *target) {
    target->jump_count -= flow->at.reach != REACHED;
    flow->at = (Point){0};
}

static void walk_label(Flow *flow, const Stmt *stmt) {
    const JumpTarget *label = stmt->target;
    if (flow->at.reach == REACHED && flow->at.last_work.offset && flow->switch_reach && !flow->is_lost &&
        diag_is_enabled(flow->unit->diags, WARN_IMPLICIT_FALLTHROUGH))
        check_fallthrough(flow->unit, stmt, flow->at.last_work);
    Reach reach = label->name.id                                 ? (label->jump_count ? REACHED : UNREACHED)
                  : !flow->only_case || flow->only_case == label ? flow->switch_reach
                                                                 : UNREACHED;
    flow->at = (Point){MAX(flow->at.reach, reach), NO_LOC};
    flow->has_branched = true;
}

static void walk_if(Flow *flow, const Stmt *stmt) {
    Point after = {0};
    do {
        Fork fork = walk_condition(flow, stmt->branch.condition);
        flow->at = fork.if_true;
        walk_statements(flow, stmt->branch.then);
        after = joined(after, flow->at);
        flow->at = fork.if_false;
        stmt = stmt->branch.otherwise;
    } while (stmt && stmt->kind == STMT_IF);
    walk_statements(flow, stmt);
    flow->at = joined(after, flow->at);
}

static Point walk_loop_test(Flow *flow, const Stmt *loop) {
    if (!loop->loop.condition)
        return (Point){0};
    Fork fork = walk_condition(flow, loop->loop.condition);
    flow->at = fork.if_true;
    return fork.if_false;
}

static void walk_loop(Flow *flow, const Stmt *loop) {
    const Expr *condition = loop->loop.condition;
    bool repeats = !condition || !expr_is_constant(condition) || condition->bits;
    flow->has_branched |= repeats;
    Point after = loop->loop.tests_last ? (Point){0} : walk_loop_test(flow, loop);
    walk_statements(flow, loop->loop.body);
    arrive_at(flow, loop->loop.next_trip, NO_LOC);
    if (loop->loop.step)
        walk_discarded(flow, loop->loop.step);
    // A doubt lasts through `do { ... } while (0)`.
    flow->at = !loop->loop.tests_last ? after : repeats ? walk_loop_test(flow, loop) : flow->at;
    if (repeats)
        flow->at.last_work = NO_LOC;
    arrive_at(flow, loop->loop.exit, NO_LOC);
}

static bool covers_every_value(const Stmt *stmt) {
    Uint128 covered = 0, possible = count_of_values(stmt->choice.value);
    for (uint32_t i = 0; i < stmt->choice.case_count; i++)
        covered += stmt->choice.cases[i].high - stmt->choice.cases[i].low + 1;
    return possible && covered >= possible;
}

static void walk_switch(Flow *flow, const Stmt *stmt) {
    Reach outer_reach = flow->switch_reach;
    const JumpTarget *outer_case = flow->only_case;
    start_work(flow, stmt->loc);
    walk_value(flow, stmt->choice.value);
    LinkConstant constant;
    bool is_constant = constant_evaluate(stmt->choice.value, &constant) && !constant.base;
    const Case *taken = is_constant ? case_for(stmt, constant.bits) : NULL;
    flow->only_case = taken ? taken->target : is_constant ? stmt->choice.otherwise : NULL;
    bool may_miss = is_constant ? !flow->only_case : !stmt->choice.otherwise && !covers_every_value(stmt);
    Point missed = may_miss ? flow->at : (Point){0};
    flow->switch_reach = is_constant && may_miss ? UNREACHED : flow->at.reach;
    flow->has_branched = true;
    flow->at = (Point){0};
    walk_statements(flow, stmt->choice.body);
    flow->at = joined(missed, flow->at);
    arrive_at(flow, stmt->choice.exit, stmt->loc);
    flow->switch_reach = outer_reach;
    flow->only_case = outer_case;
}

static void walk_block(Flow *flow, const Stmt *block) {
    for (Entity *local = block->block.locals; local; local = local->next_local)
        local->is_unset =
            local->name.id && !local->attributes && !local->is_captured && !type_element(local->type)->qualifiers;
    walk_statements(flow, block->block.first);
}

static void walk_declaration(Flow *flow, const Stmt *stmt) {
    stmt->declare.variable->is_unset = false;
    start_work(flow, stmt->loc);
    if (stmt->declare.value)
        walk_value(flow, stmt->declare.value);
    else if (stmt->declare.initializer)
        walk_initializer(flow, stmt->declare.initializer);
}

static void walk_statements(Flow *flow, const Stmt *stmt) {
    for (; stmt; stmt = stmt->next) {
        switch (stmt->kind) {
        case STMT_EXPRESSION:
            if (stmt->value->flags & EXPR_HAS_EFFECTS && stmt->value->kind != EXPR_STATEMENTS)
                start_work(flow, stmt->value->loc);
            walk_discarded(flow, stmt->value);
            break;
        case STMT_BLOCK: walk_block(flow, stmt); break;
        case STMT_DECLARE: walk_declaration(flow, stmt); break;
        case STMT_IF: walk_if(flow, stmt); break;
        case STMT_LOOP: walk_loop(flow, stmt); break;
        case STMT_SWITCH: walk_switch(flow, stmt); break;
        case STMT_LABEL: walk_label(flow, stmt); break;
        case STMT_JUMP: walk_jump(flow, stmt->target); break;
        case STMT_FAR_JUMP:
        case STMT_COMPUTED_JUMP:
        case STMT_RETURN:
            if (stmt->value)
                walk_value(flow, stmt->value);
            flow->at = (Point){0};
            break;
        default: break;
        }
    }
}

void check_flow(Unit *unit, const Entity *function, const FunctionBody *body, Arena scratch) {
    Flow flow = {.unit = unit, .scratch = scratch, .at = {.reach = REACHED}};
    walk_statements(&flow, body->block);
    VEC_EACH(read, &flow.conditional_reads)
        report_read(&flow, *read, WARN_MAYBE_UNINITIALIZED);
    Str name = entity_name(unit, function);
    if (flow.at.reach == REACHED && !flow.is_lost && function->type->base->kind != TYPE_VOID &&
        !str_equal(name, STR("main")) && !entity_has(function, ATTRIBUTE_NORETURN) &&
        !entity_has(function, ATTRIBUTE_NAKED))
        diag_warning(unit->diags, WARN_MISSING_RETURN, body->end, "'%.*s' can reach its end without returning a value",
                     STR_ARGS(name));
}
