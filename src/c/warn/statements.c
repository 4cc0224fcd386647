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

static void check_enumerators(Parser *p, const Stmt *stmt, const Tag *tag) {
    Arena scratch = p->images;
    bool *is_named = ARENA_ARRAY(&scratch, bool, stmt->choice.case_count);
    Warning of_extra = warns_of(p, WARN_SWITCH) ? WARN_SWITCH : WARN_SWITCH_ENUM;
    Warning of_missing = stmt->choice.otherwise ? WARN_SWITCH_ENUM : of_extra;
    for (uint32_t i = 0; i < tag->member_count; i++) {
        const Entity *enumerator = tag->enumerators[i];
        const Case *found = case_for(stmt, constant_wrap(stmt->choice.value->type, enumerator->value));
        if (found)
            is_named[found - stmt->choice.cases] = true;
        else if (warns_of(p, of_missing) && !entity_has(enumerator, ATTRIBUTE_UNUSED))
            diag_warning(p->diags, of_missing, stmt->loc, "the 'switch' has no case for '%s'",
                         spell(p, enumerator->name));
    }
    for (uint32_t i = 0; i < stmt->choice.case_count; i++)
        if (!is_named[i])
            diag_warning(p->diags, of_extra, stmt->choice.cases[i].target->loc,
                         "'%s' has no enumerator with the value %lld", describe(p, tag->type),
                         (long long)stmt->choice.cases[i].low);
}

void check_switch(Parser *p, const Stmt *stmt, const Expr *value) {
    if (!stmt->choice.otherwise)
        diag_warning(p->diags, WARN_SWITCH_DEFAULT, stmt->loc, "the 'switch' has no 'default'");
    if (type_is_enum(value->type) && value->type->tag->enumerators && !expr_is_constant(value) &&
        has_only_warnings(p->diags))
        check_enumerators(p, stmt, value->type->tag);
}
