// Statements and blocks (C17 6.8). Labels and jumps are in jumps.c.
#include "c/parse/declaration.h"
#include "c/parse/expr.h"
#include "c/warn/warn.h"

static Stmt *parse_statement(Parser *p);

void append_evaluation(Parser *p, StmtList *list, Expr *value) {
    if (!value)
        return;
    Stmt *stmt = stmt_new(p, STMT_EXPRESSION, value->loc);
    stmt->value = value;
    stmt_append(list, stmt);
}

static bool starts_label(const Parser *p) {
    return next_is(p, KEYWORD_CASE) || next_is(p, KEYWORD_DEFAULT) ||
           (next_is(p, TOKEN_IDENTIFIER) && p->at[1].kind == TOKEN_COLON);
}

static bool starts_declaration(Parser *p) {
    if (!next_is(p, TOKEN_IDENTIFIER))
        return token_roles[p->at->kind] & STARTS_DECLARATION;
    const Entity *entity = look_up(p, token_name(*p->at));
    if (LIKELY(entity && entity->kind != ENTITY_FAILED))
        return entity->kind == ENTITY_TYPEDEF;
    // It is an error either way, and this makes it the likelier one.
    return p->at[1].kind == TOKEN_IDENTIFIER || p->at[1].kind == TOKEN_STAR || token_roles[p->at[1].kind] & STARTS_TYPE;
}

// ---- Blocks

typedef struct {
    StmtList list;
    Stmt *stmt, *outer;
    uint32_t entry_count, local_label_count;
} OpenBlock;

static void open_block(Parser *p, OpenBlock *block) {
    Stmt *stmt = stmt_new(p, STMT_BLOCK, here(p));
    stmt->block.guard_outside = p->around.guard;
    *block = (OpenBlock){
        {NULL, &stmt->block.first}, stmt, p->around.block, p->function->entry_count, p->function->local_labels.count};
    p->around.block = stmt;
}

static Stmt *close_block(Parser *p, const OpenBlock *block) {
    Stmt *stmt = block->stmt;
    stmt->block.guard_at_end = p->around.guard;
    stmt->has_label = p->function->entry_count != block->entry_count;
    p->around.guard = stmt->block.guard_outside;
    p->around.block = block->outer;
    if (UNLIKELY(p->function->local_labels.count != block->local_label_count))
        forget_local_labels(p, block->local_label_count);
    return stmt;
}

// A missing brace makes the functions that follow nested ones.
static COLD _Noreturn void fail_at_end_of_input(Parser *p) {
    const FunctionBody *body = p->function->body;
    if (!body->nested.count)
        parse_fail_expecting_token(p, TOKEN_RIGHT_BRACE);
    const Entity *first = body->nested.items[0];
    parse_fail(p, first->loc, "'%s' never ends: is a '}' missing before '%s'?", spell(p, p->function->entity->name),
               spell(p, first->name));
}

// A declaration or a statement.
static NOINLINE void parse_extension_item(Parser *p, StmtList *list) {
    while (take_if(p, KEYWORD_EXTENSION)) {
    }
    p->depths.extension++;
    if (starts_declaration(p) || starts_standard_attributes(p)) {
        parse_declaration(p, list, parse_attributes(p, NULL));
    } else {
        Stmt *stmt = parse_statement(p);
        if (stmt)
            stmt_append(list, stmt);
    }
    p->depths.extension--;
}

static bool parse_block_items(Parser *p, void *context) {
    StmtList *list = context;
    for (bool follows_statement = false; !next_is(p, TOKEN_RIGHT_BRACE);) {
        if (starts_label(p)) {
            parse_label(p, list);
            follows_statement = false;
        } else if (starts_declaration(p)) {
            if (follows_statement && checking(p))
                check_late_declaration(p);
            follows_statement = false;
            parse_declaration(p, list, NULL);
        } else if (starts_standard_attributes(p)) {
            const Attribute *attributes = parse_attribute_list(p, NULL);
            if (next_is(p, TOKEN_SEMICOLON) || (!starts_label(p) && starts_declaration(p)))
                parse_declaration(p, list, attributes);
        } else if (UNLIKELY(next_is(p, KEYWORD_EXTENSION))) {
            parse_extension_item(p, list);
        } else if (UNLIKELY(next_is(p, KEYWORD_LABEL))) {
            parse_local_labels(p);
        } else if (UNLIKELY(next_is(p, TOKEN_PRAGMA))) {
            parse_pragma(p);
        } else if (UNLIKELY(next_is(p, TOKEN_END))) {
            fail_at_end_of_input(p);
        } else {
            Stmt *stmt = parse_statement(p);
            if (stmt)
                stmt_append(list, stmt);
            follows_statement = true;
        }
    }
    return false;
}

static Stmt *parse_braces(Parser *p, OpenBlock *block) {
    uint32_t header_semicolons = p->depths.header_semicolons;
    p->depths.header_semicolons = 0;
    open_block(p, block);
    expect(p, TOKEN_LEFT_BRACE);
    parse_items(p, parse_block_items, &block->list);
    take(p);
    p->depths.header_semicolons = header_semicolons;
    return close_block(p, block);
}

Stmt *parse_block_in_scope(Parser *p) {
    OpenBlock block;
    return parse_braces(p, &block);
}

static Stmt *parse_block(Parser *p) {
    Scope outer = open_scope(p);
    Stmt *stmt = parse_block_in_scope(p);
    if (checking(p))
        check_block_names(p, outer);
    close_scope(p, outer);
    return stmt;
}

Expr *parse_statement_expression(Parser *p) {
    if (!p->function)
        parse_fail(p, here(p), "a statement expression can only stand inside a function");
    Expr *expr = expr_new(p, EXPR_STATEMENTS, basic(p, TYPE_VOID), here(p), EXPR_HAS_EFFECTS);
    uint32_t outer_enclosure = p->around.enclosure;
    VEC_PUSH(&p->trees, &p->function->outer_enclosures, outer_enclosure);
    p->around.enclosure = p->function->outer_enclosures.count;
    Scope outer = open_scope(p);
    OpenBlock block;
    expr->block = parse_braces(p, &block);
    if (checking(p))
        check_block_names(p, outer);
    close_scope(p, outer);
    p->around.enclosure = outer_enclosure;

    Stmt *last = block.list.last;
    expr->result = NULL;
    if (last && last->kind == STMT_EXPRESSION && last->value->type->kind != TYPE_VOID) {
        expr->result = expr_value(p, last->value);
        if (type_has_variable_size(expr->result->type))
            parse_fail(p, last->loc, "a statement expression whose value has a variable size is not supported");
        expr->type = expr->result->type->plain;
        expr->flags |= expr->result->flags & (EXPR_FITS_INT | EXPR_FITS_UINT);
        last->value = expr_nothing(p, last->loc);
    }
    return expr;
}

// The body of an `if`, a loop or a `switch`; NULL if it is empty.
static Stmt *parse_substatement(Parser *p) {
    if (starts_standard_attributes(p))
        parse_attribute_list(p, NULL);
    if (LIKELY(!starts_label(p)))
        return parse_statement(p);
    Stmt *block = stmt_new(p, STMT_BLOCK, here(p));
    StmtList list = {NULL, &block->block.first};
    block->has_label = true;
    while (starts_label(p)) {
        parse_label(p, &list);
        if (starts_standard_attributes(p))
            parse_attribute_list(p, NULL);
    }
    *list.tail = parse_statement(p);
    return block;
}

// ---- Selection and iteration

static Expr *parse_parenthesized(Parser *p) {
    expect(p, TOKEN_LEFT_PAREN);
    Expr *expr = parse_expression(p);
    expect(p, TOKEN_RIGHT_PAREN);
    return expr;
}

static Expr *checked_condition(Parser *p, Expr *condition) {
    if (checking(p))
        check_condition(p, condition);
    return expr_condition(p, condition);
}

static ALWAYS_INLINE Expr *parse_discarded(Parser *p) {
    Expr *value = parse_expression(p);
    // The last statement of a statement expression gives its value.
    if (checking(p) &&
        !(p->around.enclosure && (p->at[1].kind == TOKEN_RIGHT_BRACE || p->at[1].kind == TOKEN_SEMICOLON)))
        check_discarded(p, value);
    return value;
}

// A chain of `else if` is read in a loop, since generated code makes long ones.
static Stmt *parse_if(Parser *p) {
    uint32_t entry_count = p->function->entry_count;
    Stmt *first = NULL, **link = &first;
    do {
        Stmt *stmt = *link = stmt_new(p, STMT_IF, take(p).loc);
        stmt->branch.condition = checked_condition(p, parse_parenthesized(p));
        if (checking(p))
            check_body_start(p, KEYWORD_IF);
        stmt->branch.then = parse_substatement(p);
        link = take_if(p, KEYWORD_ELSE) ? &stmt->branch.otherwise : NULL;
    } while (link && next_is(p, KEYWORD_IF));
    if (link && checking(p))
        check_body_start(p, KEYWORD_ELSE);
    if (link)
        *link = parse_substatement(p);
    if (p->function->entry_count != entry_count)
        for (Stmt *stmt = first; stmt && stmt->kind == STMT_IF; stmt = stmt->branch.otherwise)
            stmt->has_label = true;
    return first;
}

static void parse_loop_body(Parser *p, Stmt *loop) {
    Exit breaks = p->around.breaks, continues = p->around.continues;
    uint32_t entry_count = p->function->entry_count;
    p->around.breaks = (Exit){&loop->loop.exit, p->around.guard};
    p->around.continues = (Exit){&loop->loop.next_trip, p->around.guard};
    loop->loop.body = parse_substatement(p);
    loop->has_label = p->function->entry_count != entry_count;
    p->around.breaks = breaks;
    p->around.continues = continues;
}

static Stmt *parse_while(Parser *p) {
    Stmt *loop = stmt_new(p, STMT_LOOP, take(p).loc);
    loop->loop.condition = checked_condition(p, parse_parenthesized(p));
    parse_loop_body(p, loop);
    return loop;
}

static Stmt *parse_do(Parser *p) {
    Stmt *loop = stmt_new(p, STMT_LOOP, take(p).loc);
    loop->loop.tests_last = true;
    if (checking(p))
        check_body_start(p, KEYWORD_DO);
    parse_loop_body(p, loop);
    expect(p, KEYWORD_WHILE);
    loop->loop.condition = checked_condition(p, parse_parenthesized(p));
    expect(p, TOKEN_SEMICOLON);
    return loop;
}

static void parse_for_start(Parser *p, StmtList *list) {
    if (UNLIKELY(next_is(p, KEYWORD_EXTENSION))) {
        parse_extension_item(p, list);
        return;
    }
    const Attribute *attributes = starts_standard_attributes(p) ? parse_attribute_list(p, NULL) : NULL;
    if (!starts_declaration(p)) {
        append_evaluation(p, list, next_is(p, TOKEN_SEMICOLON) ? NULL : parse_discarded(p));
        expect(p, TOKEN_SEMICOLON);
        return;
    }
    if (p->dialect->standard < C99)
        diag_error(p->diags, here(p), "a declaration in a 'for' loop needs -std=c99 or later");
    if (p->dialect->standard < C23 &&
        (next_is(p, KEYWORD_STATIC) || next_is(p, KEYWORD_EXTERN) || next_is(p, KEYWORD_TYPEDEF)))
        diag_error(p->diags, here(p), "a 'for' loop can only declare automatic variables");
    parse_declaration(p, list, attributes);
}

static Stmt *parse_for(Parser *p) {
    OpenBlock block;
    open_block(p, &block);
    Stmt *loop = stmt_new(p, STMT_LOOP, take(p).loc);
    expect(p, TOKEN_LEFT_PAREN);
    p->depths.header_semicolons = 2;
    parse_for_start(p, &block.list);
    p->depths.header_semicolons = 1;
    if (!next_is(p, TOKEN_SEMICOLON))
        loop->loop.condition = checked_condition(p, parse_expression(p));
    expect(p, TOKEN_SEMICOLON);
    p->depths.header_semicolons = 0;
    if (!next_is(p, TOKEN_RIGHT_PAREN))
        loop->loop.step = parse_discarded(p);
    expect(p, TOKEN_RIGHT_PAREN);
    parse_loop_body(p, loop);
    stmt_append(&block.list, loop);
    return close_block(p, &block);
}

static Stmt *parse_switch(Parser *p) {
    Stmt *stmt = stmt_new(p, STMT_SWITCH, take(p).loc);
    Expr *value = expr_value(p, parse_parenthesized(p));
    if (!type_is(value->type, IS_INTEGER))
        parse_fail(p, value->loc, "'switch' needs an integer, not '%s'", describe(p, value->type));
    stmt->choice.value = expr_convert(p, value, promoted_type(p, value));

    SwitchState state = {.stmt = stmt, .guard = p->around.guard, .enclosure = p->around.enclosure};
    SwitchState *outer = p->around.choice;
    Exit breaks = p->around.breaks;
    p->around.choice = &state;
    p->around.breaks = (Exit){&stmt->choice.exit, p->around.guard};
    stmt->choice.body = parse_substatement(p);
    p->around.choice = outer;
    p->around.breaks = breaks;
    finish_switch(p, &state);
    if (checking(p))
        check_switch(p, stmt, value);
    return stmt;
}

// Since C99 each is a scope of its own, for the tags and enumerators that its expressions declare (C17 6.8.4p3).
static Stmt *parse_structured(Parser *p, Stmt *(*parse)(Parser *p)) {
    uint32_t entry_count = p->function->entry_count;
    nest(p);
    bool is_scope = p->dialect->standard >= C99;
    Scope outer = is_scope ? open_scope(p) : (Scope){0};
    Stmt *stmt = parse(p);
    if (is_scope && checking(p))
        check_block_names(p, outer);
    if (is_scope)
        close_scope(p, outer);
    unnest(p);
    stmt->has_label = p->function->entry_count != entry_count;
    return stmt;
}

// ---- Simple statements

static Stmt *parse_return(Parser *p) {
    Stmt *stmt = stmt_new(p, STMT_RETURN, take(p).loc);
    const Entity *function = p->function->entity;
    Type *result = function->type->base;
    stmt->guard = p->around.guard;
    if (next_is(p, TOKEN_SEMICOLON)) {
        if (result->kind != TYPE_VOID && p->dialect->standard >= C99)
            diag_constraint(p->diags, WARN_RETURN_TYPE, stmt->loc, "'return' with no value, but '%s' returns '%s'",
                            spell(p, function->name), describe(p, result));
        return stmt;
    }
    stmt->value = parse_expression(p);
    if (result->kind != TYPE_VOID)
        stmt->value = expr_assigned(p, stmt->value, result, (Purpose){.kind = FOR_RETURN, .callee = function});
    else if (stmt->value->type->kind != TYPE_VOID)
        diag_constraint(p->diags, WARN_RETURN_TYPE, stmt->value->loc, "'return' with a value, but '%s' returns void",
                        spell(p, function->name));
    else
        uses_extension(p, EXTENSION_RETURNED_VOID, stmt->loc);
    if (type_is(result, IS_POINTER))
        check_returned_pointer(p, stmt->value, stmt->value->loc);
    return stmt;
}

static Stmt *parse_expression_statement(Parser *p) {
    Stmt *stmt = stmt_new(p, STMT_EXPRESSION, here(p));
    stmt->value = parse_discarded(p);
    return stmt;
}

static Stmt *parse_statement(Parser *p) {
    Stmt *stmt = NULL;
    switch (p->at->kind) {
    case TOKEN_LEFT_BRACE:
        nest(p);
        stmt = parse_block(p);
        unnest(p);
        return stmt;
    case KEYWORD_IF: return parse_structured(p, parse_if);
    case KEYWORD_WHILE: return parse_structured(p, parse_while);
    case KEYWORD_DO: return parse_structured(p, parse_do);
    case KEYWORD_FOR: return parse_structured(p, parse_for);
    case KEYWORD_SWITCH: return parse_structured(p, parse_switch);
    case KEYWORD_ASM: return parse_asm(p);
    case TOKEN_PRAGMA:
        while (next_is(p, TOKEN_PRAGMA))
            parse_pragma(p);
        nest(p);
        stmt = parse_substatement(p);
        unnest(p);
        return stmt;
    case KEYWORD_ELSE: parse_fail(p, here(p), "'else' with no 'if' before it");
    case KEYWORD_RETURN: stmt = parse_return(p); break;
    case KEYWORD_GOTO:
    case KEYWORD_BREAK:
    case KEYWORD_CONTINUE: stmt = parse_jump(p); break;
    case KEYWORD_ATTRIBUTE: parse_attribute_list(p, NULL); break;
    case TOKEN_SEMICOLON: break;
    default: stmt = parse_expression_statement(p);
    }
    expect(p, TOKEN_SEMICOLON);
    return stmt;
}
