// Labels, cases and the statements that jump to them.
#include <stdlib.h>

#include "c/parse/declaration.h"
#include "c/parse/expr.h"
#include "c/warn/warn.h"

static JumpTarget *target_new(Parser *p, Name name, SrcLoc loc) {
    JumpTarget *target = ARENA_NEW(&p->trees, JumpTarget);
    target->name = name;
    target->loc = loc;
    return target;
}

static JumpTarget *label_named(Parser *p, Token token) {
    void **slot = name_map_slot(&p->trees, &p->function->labels, token_name(token));
    if (!*slot)
        *slot = target_new(p, token_name(token), token.loc);
    return *slot;
}

void parse_local_labels(Parser *p) {
    uses_extension(p, EXTENSION_LOCAL_LABEL, take(p).loc);
    do {
        Token token = expect(p, TOKEN_IDENTIFIER);
        JumpTarget *label = target_new(p, token_name(token), token.loc);
        void **slot = name_map_slot(&p->trees, &p->function->labels, label->name);
        label->shadowed = *slot;
        label->owner = p->function->body;
        *slot = label;
        VEC_PUSH(&p->trees, &p->function->local_labels, label);
    } while (take_if(p, TOKEN_COMMA));
    expect(p, TOKEN_SEMICOLON);
}

void forget_local_labels(Parser *p, uint32_t kept_count) {
    FunctionState *function = p->function;
    while (function->local_labels.count > kept_count) {
        const JumpTarget *label = function->local_labels.items[--function->local_labels.count];
        name_map_find(&function->labels, label->name)->value = label->shadowed;
    }
}

// ---- Where a jump may not go

// A variably modified name whose scope holds `to` but not `from`, or NULL.
static const Entity *entered_scope(const Guard *from, const Guard *to) {
    while (to != from && to) {
        if (from && from->depth >= to->depth) {
            from = from->outer;
            continue;
        }
        if (!to->cleanup)
            return to->variable;
        to = to->outer;
    }
    return NULL;
}

static void check_jump(Parser *p, const Guard *from, uint32_t enclosure, const JumpTarget *target, SrcLoc loc) {
    while (enclosure > target->enclosure)
        enclosure = p->function->outer_enclosures.items[enclosure - 1];
    if (enclosure != target->enclosure)
        diag_error(p->diags, loc, "this jumps into a statement expression");
    const Entity *entered = entered_scope(from, target->guard);
    if (entered) {
        Diag *diag = diag_error(p->diags, loc, "this jumps into the scope of '%s', whose type has a variable size",
                                spell(p, entered->name));
        diag_note(diag, entered->loc, "it is declared here");
    }
}

void check_label_uses(Parser *p) {
    VEC_EACH(use, &p->function->label_uses) {
        if (!use->target->is_defined)
            diag_error(p->diags, use->loc, "the label '%s' is not defined", spell(p, use->target->name));
        else if (!use->only_takes_address)
            check_jump(p, use->guard, use->enclosure, use->target, use->loc);
    }
}

// ---- Labels and cases

static void place(Parser *p, JumpTarget *target, StmtList *list) {
    target->is_defined = true;
    target->guard = p->around.guard;
    target->enclosure = p->around.enclosure;
    Stmt *stmt = stmt_new(p, STMT_LABEL, target->loc);
    stmt->target = target;
    stmt->has_label = true;
    stmt_append(list, stmt);
    p->function->entry_count++;
}

static void parse_named_label(Parser *p, StmtList *list) {
    bool follows_attributes = p->at[-1].kind == TOKEN_RIGHT_BRACKET; // only `maybe_unused` means anything here
    Token token = take(p);
    JumpTarget *label = label_named(p, token);
    if (label->is_defined)
        diag_note(diag_error(p->diags, token.loc, "the label '%s' is defined twice", spell(p, label->name)), label->loc,
                  "the first definition is here");
    label->loc = token.loc;
    place(p, label, list);
    take(p);
    label->may_be_unused = follows_attributes;
    if (next_is(p, KEYWORD_ATTRIBUTE))
        label->may_be_unused |= (bool)attribute_find(parse_attribute_list(p, NULL), ATTRIBUTE_UNUSED);
    if (checking(p))
        check_label(p, label);
}

static Uint128 parse_case_value(Parser *p, const Type *type) {
    return constant_wrap(type, parse_integer_constant(p, "a case label")->bits);
}

void parse_label(Parser *p, StmtList *list) {
    if (next_is(p, TOKEN_IDENTIFIER)) {
        parse_named_label(p, list);
        return;
    }
    Token keyword = take(p);
    SwitchState *state = p->around.choice;
    if (!state)
        parse_fail(p, keyword.loc, "'%s' outside of a 'switch'", token_kind_text(keyword.kind));
    JumpTarget *target = target_new(p, (Name){0}, keyword.loc);
    if (keyword.kind == KEYWORD_CASE) {
        const Type *type = state->stmt->choice.value->type;
        Uint128 low = parse_case_value(p, type), high = take_if(p, TOKEN_ELLIPSIS) ? parse_case_value(p, type) : low;
        if (low != high)
            uses_extension(p, EXTENSION_CASE_RANGE, keyword.loc);
        if (low == high || constant_compare(OP_LESS, type, low, high))
            VEC_PUSH(&p->trees, &state->cases, (Case){low, high, target});
        else
            diag_warning(p->diags, WARN_UNNAMED, keyword.loc, "this range of cases is empty");
    } else if (state->stmt->choice.otherwise) {
        diag_note(diag_error(p->diags, keyword.loc, "a second 'default' in one 'switch'"),
                  state->stmt->choice.otherwise->loc, "the first is here");
    } else {
        state->stmt->choice.otherwise = target;
    }
    expect(p, TOKEN_COLON);
    place(p, target, list);
    state->entry_count++;
    if (checking(p))
        check_label(p, target);
    check_jump(p, state->guard, state->enclosure, target, keyword.loc);
}

static int compare_cases(const void *left, const void *right, void *type) {
    const Case *a = left, *b = right;
    if (a->low == b->low)
        return a->target->loc.offset < b->target->loc.offset ? -1 : 1;
    return constant_compare(OP_LESS, type, a->low, b->low) ? -1 : 1;
}

// The index of the first case that does not start after the one before it ends, or the count.
static uint32_t first_out_of_order(const SwitchState *state, const Type *type) {
    uint32_t i = 1;
    while (i < state->cases.count &&
           constant_compare(OP_LESS, type, state->cases.items[i - 1].high, state->cases.items[i].low))
        i++;
    return i;
}

void finish_switch(Parser *p, SwitchState *state) {
    Type *type = state->stmt->choice.value->type;
    Case *cases = state->stmt->choice.cases = state->cases.items;
    uint32_t count = state->stmt->choice.case_count = state->cases.count;
    p->function->entry_count -= state->entry_count;
    if (first_out_of_order(state, type) >= count)
        return;
    qsort_r(cases, count, sizeof *cases, compare_cases, type);
    uint32_t clash = first_out_of_order(state, type);
    if (clash < count) {
        Diag *diag =
            diag_error(p->diags, cases[clash].target->loc, "duplicate case value %lld", (long long)cases[clash].low);
        diag_note(diag, cases[clash - 1].target->loc, "it is also handled here");
    }
}

// ---- Jumps

// The function around this one that has declared the label with `__label__`, or else this one.
static FunctionState *function_with_label(Parser *p, Name name) {
    for (FunctionState *function = p->function; function; function = function->outer) {
        const JumpTarget *label = name_map_get(&function->labels, name);
        if (label && (label->owner || function == p->function))
            return function;
    }
    return p->function;
}

JumpTarget *parse_label_use(Parser *p, bool only_takes_address) {
    Token token = expect(p, TOKEN_IDENTIFIER);
    FunctionState *function = function_with_label(p, token_name(token));
    bool is_far = function != p->function;
    JumpTarget *label = is_far ? name_map_get(&function->labels, token_name(token)) : label_named(p, token);
    LabelUse use = {label, p->around.guard, token.loc, p->around.enclosure, only_takes_address || is_far};
    VEC_PUSH(&p->trees, &function->label_uses, use);
    use.target->jump_count++;
    label->is_address_taken |= is_far;
    return label;
}

Expr *parse_label_address(Parser *p) {
    SrcLoc loc = take(p).loc;
    if (!p->function)
        parse_fail(p, loc, "the address of a label can only be taken inside a function");
    Expr *expr = expr_new(p, EXPR_LABEL_ADDRESS, type_pointer_to(p->types, basic(p, TYPE_VOID)), loc, 0);
    expr->target = parse_label_use(p, true);
    expr->target->is_address_taken = p->function->body->takes_label_address = true;
    return expr;
}

static JumpTarget *exit_target(Parser *p, Token keyword) {
    bool breaks = keyword.kind == KEYWORD_BREAK;
    Exit exit = breaks ? p->around.breaks : p->around.continues;
    if (!exit.target)
        parse_fail(p, keyword.loc, breaks ? "'break' outside of a loop or a 'switch'" : "'continue' outside of a loop");
    if (!*exit.target) {
        *exit.target = target_new(p, (Name){0}, keyword.loc);
        (*exit.target)->guard = exit.guard;
    }
    (*exit.target)->jump_count++;
    return *exit.target;
}

Stmt *parse_jump(Parser *p) {
    Token keyword = take(p);
    Stmt *stmt = stmt_new(p, STMT_JUMP, keyword.loc);
    stmt->guard = p->around.guard;
    if (keyword.kind != KEYWORD_GOTO) {
        stmt->target = exit_target(p, keyword);
    } else if (!take_if(p, TOKEN_STAR)) {
        stmt->target = parse_label_use(p, false);
        if (UNLIKELY(stmt->target->owner) && stmt->target->owner != p->function->body) {
            stmt->kind = STMT_FAR_JUMP;
            stmt->target->owner->is_reentered = true;
        }
    } else {
        uses_extension(p, EXTENSION_COMPUTED_GOTO, keyword.loc);
        Expr *address = expr_value(p, parse_expression(p));
        if (!type_is(address->type, IS_POINTER) && !expr_is_null_pointer(address))
            parse_fail(p, address->loc, "a computed 'goto' needs a pointer, not '%s'", describe(p, address->type));
        stmt->kind = STMT_COMPUTED_JUMP;
        stmt->value = expr_coerce(p, address, basic(p, TYPE_ULONG));
    }
    return stmt;
}
