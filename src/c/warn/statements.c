// Statements that are legal, but look like slips.
#include "c/warn/flow.h"
#include "c/warn/warn.h"

void check_body_start(Parser *p, TokenKind keyword) {
    if (!next_is(p, TOKEN_SEMICOLON) || (keyword == KEYWORD_IF && p->at[1].kind == KEYWORD_ELSE))
        return;
    diag_help(diag_warning(p->diags, WARN_EMPTY_BODY, here(p), "this ';' is the whole body of the '%s'",
                           token_kind_text(keyword)),
              "remove it, or write '{}' if the body is meant to be empty");
}

void check_label(Parser *p, JumpTarget *label) {
    if (label->name.id) {
        VEC_PUSH(&p->trees, &p->function->defined_labels, label);
    } else {
        label->is_announced = p->checks.announces_fallthrough;
        p->checks.announces_fallthrough = false;
    }
    bool is_declaration =
        !next_is(p, KEYWORD_ATTRIBUTE) && p->at[1].kind != TOKEN_COLON && token_starts(p, *p->at, STARTS_DECLARATION);
    if (is_pedantic(p) && (is_declaration || next_is(p, TOKEN_RIGHT_BRACE)))
        report_extension(p, EXTENSION_LABEL_WITHOUT_STATEMENT, is_declaration ? here(p) : label->loc);
}

void check_late_declaration(Parser *p) {
    // It may be `__attribute__((fallthrough));`
    if (next_is(p, KEYWORD_ATTRIBUTE))
        return;
    bool is_foreign = p->dialect->standard < C99 && p->checks.is_pedantic;
    (is_foreign ? diag_constraint : diag_warning)(p->diags, WARN_DECLARATION_AFTER_STATEMENT, here(p),
                                                  "this declaration follows a statement, which needs C99");
}

void check_returned_pointer(Parser *p, const Expr *value, SrcLoc loc) {
    const Expr *object = object_pointed_into(value);
    if (!object || object->kind != EXPR_LOCAL || !object->entity->name.id || object->entity->is_captured)
        return;
    Diag *diag =
        diag_warning(p->diags, WARN_RETURN_LOCAL_ADDR, loc,
                     "this returns the address of '%s', which ends with the function", spell(p, object->entity->name));
    diag_note(diag, object->entity->loc, "it is declared here");
}

// ---- Switches

static bool has_case(const Stmt *stmt, Uint128 value) {
    const Type *type = stmt->choice.value->type;
    uint32_t low = 0, high = stmt->choice.case_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (constant_compare(OP_LESS, type, stmt->choice.cases[middle].high, value))
            low = middle + 1;
        else
            high = middle;
    }
    return low < stmt->choice.case_count && !constant_compare(OP_LESS, type, value, stmt->choice.cases[low].low);
}

static void check_enumerators(Parser *p, const Stmt *stmt, const Tag *tag, Warning warning) {
    for (uint32_t i = 0; tag->enumerators && i < tag->member_count; i++) {
        const Entity *enumerator = tag->enumerators[i];
        if (!entity_has(enumerator, ATTRIBUTE_UNUSED) &&
            !has_case(stmt, constant_wrap(stmt->choice.value->type, enumerator->value)))
            diag_warning(p->diags, warning, stmt->loc, "the 'switch' has no case for '%s'", spell(p, enumerator->name));
    }
}

void check_switch(Parser *p, const Stmt *stmt, const Expr *value) {
    bool has_default = stmt->choice.otherwise;
    if (!has_default)
        diag_warning(p->diags, WARN_SWITCH_DEFAULT, stmt->loc, "the 'switch' has no 'default'");
    Warning warning = !has_default && warns_of(p, WARN_SWITCH) ? WARN_SWITCH : WARN_SWITCH_ENUM;
    if (type_is_enum(value->type) && !expr_is_constant(value) && warns_of(p, warning) && has_only_warnings(p->diags))
        check_enumerators(p, stmt, value->type->tag, warning);
}
