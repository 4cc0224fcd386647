// Names, values and results that nothing uses.
#include "base/map.h"
#include "c/warn/warn.h"

// ---- Values

// The variable that an assignment to `target` writes all or a part of, or NULL.
static Entity *assigned_variable(const Expr *target) {
    for (;;) {
        if (target->kind == EXPR_LOCAL || target->kind == EXPR_GLOBAL)
            return target->entity;
        if (target->kind == EXPR_MEMBER) {
            target = target->left;
            continue;
        }
        const Expr *start =
            target->kind == EXPR_DEREFERENCE && target->left->kind == EXPR_INDEX ? target->left->left : NULL;
        // In `*(a + 1)` the places of the two operators differ, and gcc counts that as a use of `a`.
        if (!start || start->kind != EXPR_ADDRESS || start->left->type->kind != TYPE_ARRAY ||
            target->loc.offset != target->left->loc.offset || start->loc.offset != start->left->loc.offset)
            return NULL;
        target = start->left;
    }
}

static void check_ignored_result(Parser *p, const Expr *call, bool is_cast_away) {
    const Entity *callee = call->left->kind == EXPR_GLOBAL ? call->left->entity : NULL;
    if (!callee || !callee->attributes || call->type->kind == TYPE_VOID)
        return;
    const Attribute *nodiscard = is_cast_away ? NULL : attribute_find(callee->attributes, ATTRIBUTE_NODISCARD);
    // gcc looks for the other attribute only in the functions that it compiles.
    bool may_be_unneeded = !p->function || p->function->entity->is_inline;
    if (nodiscard)
        diag_warning(p->diags, WARN_UNUSED_RESULT, call->loc,
                     "the result of '%s' is ignored, but it is 'nodiscard'%s%.*s", spell(p, callee->name),
                     nodiscard->text.length ? ": " : "", STR_ARGS(nodiscard->text));
    else if (entity_has(callee, ATTRIBUTE_WARN_UNUSED_RESULT) && !may_be_unneeded)
        diag_warning(p->diags, WARN_UNUSED_RESULT, call->loc,
                     "the result of '%s' is ignored, but it is 'warn_unused_result'", spell(p, callee->name));
}

static bool computes_for_nothing(const Expr *value) {
    switch (value->kind) {
    case EXPR_BINARY:
    case EXPR_COMPARE: return true;
    case EXPR_DEREFERENCE: return !(value->type->qualifiers & (QUALIFIER_VOLATILE | QUALIFIER_ATOMIC));
    default: return false;
    }
}

static void check_unused_value(Parser *p, const Expr *value) {
    if (value->type->kind == TYPE_VOID || value->flags & EXPR_IS_REWRITTEN || !warns_of(p, WARN_UNUSED_VALUE))
        return;
    if (!effects_of(value)) {
        Diag *diag = diag_warning(p->diags, WARN_UNUSED_VALUE, value->loc, "this expression has no effect");
        if (value->kind == EXPR_COMPARE && value->op == OP_EQUAL)
            diag_help(diag, "did you mean '='?");
        else if (value->kind == EXPR_GLOBAL && value->type->kind == TYPE_FUNCTION)
            diag_help(diag, "to call it, add '()'");
    } else if (computes_for_nothing(value)) {
        diag_warning(p->diags, WARN_UNUSED_VALUE, value->loc, "this value is computed, but not used");
    }
}

NOINLINE void check_discarded(Parser *p, const Expr *value) {
    if (p->depths.unevaluated)
        return;
    // The sizes of variable-length arrays are computed by trees that the user did not write.
    bool may_hold_sizes = p->size_variables && effects_of(value);
    while (value->kind == EXPR_COMMA && !(value->flags & EXPR_IS_REWRITTEN))
        value = value->right;
    Entity *variable = value->kind == EXPR_ASSIGN ? assigned_variable(value->left) : NULL;
    if (variable)
        variable->use_count--;
    else if (value->kind == EXPR_CALL)
        check_ignored_result(p, value, false);
    else if (value->kind == EXPR_CONVERT && value->type->kind == TYPE_VOID && value->left->kind == EXPR_CALL)
        check_ignored_result(p, value->left, true);
    else if (!may_hold_sizes)
        check_unused_value(p, value);
}

// ---- Names

static bool is_excused(const Entity *entity) {
    for (const Attribute *each = entity->attributes; each; each = each->next) {
        switch (each->kind) {
        case ATTRIBUTE_ALIAS:
        case ATTRIBUTE_CLEANUP:
        case ATTRIBUTE_CONSTRUCTOR:
        case ATTRIBUTE_DESTRUCTOR:
        case ATTRIBUTE_IFUNC:
        case ATTRIBUTE_UNUSED:
        case ATTRIBUTE_USED:
        case ATTRIBUTE_WEAKREF: return true;
        default: break;
        }
    }
    const Type *type = entity->type;
    return !entity->name.id || (type_is(type, IS_RECORD | IS_INTEGER) && type->tag && type->tag->may_be_unused);
}

static void check_local_name(Parser *p, const Entity *entity) {
    if (entity->use_count || is_excused(entity))
        return;
    static const Warning warnings[2][2] = {{WARN_UNUSED_VARIABLE, WARN_UNUSED_BUT_SET_VARIABLE},
                                           {WARN_UNUSED_PARAMETER, WARN_UNUSED_BUT_SET_PARAMETER}};
    bool is_set = entity->mentioned_in;
    Warning warning = warnings[entity->is_parameter][is_set];
    if (warns_of(p, warning))
        diag_warning(p->diags, warning, entity->loc, "the %s '%s' is %s",
                     entity->is_parameter ? "parameter" : "variable", spell(p, entity->name),
                     is_set ? "set, but never used" : "unused");
}

void check_block_names(Parser *p, Scope outer) {
    for (uint32_t i = outer.entities; i < p->scoped_entities.count && has_only_warnings(p->diags); i++) {
        const Entity *entity = p->scoped_entities.items[i];
        if (entity->is_nested && !entity->mentioned_in && !entity->is_inline && !is_excused(entity))
            diag_warning(p->diags, WARN_UNUSED_FUNCTION, entity->loc, "the nested function '%s' is unused",
                         spell(p, entity->name));
        else if (entity->kind == ENTITY_LOCAL || entity->kind == ENTITY_STATIC_DATA)
            check_local_name(p, entity);
        else if (entity->kind == ENTITY_TYPEDEF && !entity->mentioned_in && !is_excused(entity) &&
                 binding_of(p, entity->name)->entity == entity)
            diag_warning(p->diags, WARN_UNUSED_LOCAL_TYPEDEFS, entity->loc, "the typedef '%s' is unused",
                         spell(p, entity->name));
    }
}

void check_unused_labels(Parser *p) {
    VEC_EACH(each, &p->function->defined_labels)
        if (!(*each)->jump_count && !(*each)->may_be_unused)
            diag_warning(p->diags, WARN_UNUSED_LABEL, (*each)->loc, "the label '%s' is unused",
                         spell(p, (*each)->name));
}

static void add_targets_of(Parser *p, const Entity *entity, Map *targets) {
    for (const Attribute *each = entity->attributes; each; each = each->next)
        if ((each->kind == ATTRIBUTE_ALIAS || each->kind == ATTRIBUTE_IFUNC || each->kind == ATTRIBUTE_WEAKREF) &&
            each->text.length)
            *map_slot(&p->trees, targets, each->text) = 1;
}

// An alias names its target in a string.
static void mention_alias_targets(Parser *p) {
    Map targets = {0};
    VEC_EACH(each, &p->unit->unfinished)
        add_targets_of(p, *each, &targets);
    VEC_EACH(each, &p->checks.internal_names)
        add_targets_of(p, *each, &targets);
    VEC_EACH(each, &p->checks.internal_names) {
        const Attribute *symbol = attribute_find((*each)->attributes, ATTRIBUTE_ASM_NAME);
        if (targets.count && map_get(&targets, symbol ? symbol->text : entity_name(p->unit, *each)))
            (*each)->mentioned_in = p->function_count;
    }
}

// In preprocessed text, only the line markers tell.
static bool is_in_main_file(const Parser *p, SrcLoc loc) {
    Place place = source_place(p->diags->sources, loc), end = source_place(p->diags->sources, here(p));
    return !place.included_from.offset && strcmp(place.path, end.path) == 0;
}

static void check_internal_name(Parser *p, const Entity *entity) {
    const char *name = spell(p, entity->name);
    unsigned qualifiers = type_element(entity->type)->qualifiers;
    if (entity->kind == ENTITY_FUNCTION)
        diag_warning(p->diags, WARN_UNUSED_FUNCTION, entity->loc, "the static function '%s' is %s", name,
                     entity->is_defined ? "unused" : "declared, but never defined");
    else if (!(qualifiers & (QUALIFIER_CONST | QUALIFIER_VOLATILE)))
        diag_warning(p->diags, WARN_UNUSED_VARIABLE, entity->loc, "the static variable '%s' is unused", name);
    // A header's constants are there for whoever needs them.
    else if (!(qualifiers & QUALIFIER_VOLATILE) && is_in_main_file(p, entity->loc))
        diag_warning(p->diags, WARN_UNUSED_CONST_VARIABLE, entity->loc, "the static constant '%s' is unused", name);
}

void check_unused_in_unit(Parser *p) {
    if (!p->checks.internal_names.count)
        return;
    mention_alias_targets(p);
    VEC_EACH(each, &p->checks.internal_names)
        if (!(*each)->mentioned_in && !(*each)->is_inline && !is_excused(*each))
            check_internal_name(p, *each);
}
