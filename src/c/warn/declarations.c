// Names that hide others, and functions with no prototype.
#include "c/warn/flow.h"
#include "c/warn/warn.h"

static bool is_callable(const Entity *entity) {
    const Type *type = entity->type;
    return type->kind == TYPE_FUNCTION || (type->kind == TYPE_POINTER && type->base->kind == TYPE_FUNCTION);
}

static void check_shadowing(Parser *p, const Entity *entity, const Entity *hidden) {
    if (!hidden || hidden->kind >= ENTITY_BUILTIN || hidden->is_implicit || !hidden->loc.offset ||
        entity->kind == ENTITY_REDECLARATION)
        return;
    bool is_local = hidden->scope_depth && hidden->kind != ENTITY_REDECLARATION;
    Warning warning = is_local && !warns_of(p, WARN_SHADOW) ? WARN_SHADOW_LOCAL : WARN_SHADOW;
    // A variable called `index` or `time` is no hazard: calling it by mistake would be an error.
    bool hides_function = hidden->type->kind == TYPE_FUNCTION && hidden->kind != ENTITY_TYPEDEF;
    if ((hides_function && !is_callable(entity)) || source_in_system_header(p->diags->sources, hidden->loc))
        return;
    Diag *diag =
        diag_warning(p->diags, warning, entity->loc, "this declaration of '%s' hides %s", spell(p, entity->name),
                     hidden->is_parameter ? "a parameter"
                     : is_local           ? "a local one"
                                          : "a global one");
    diag_note(diag, hidden->loc, "the hidden declaration is here");
}

static bool warns_of_shadows(const Parser *p) {
    return warns_of(p, WARN_SHADOW) || warns_of(p, WARN_SHADOW_LOCAL);
}

NOINLINE void check_new_name(Parser *p, const Entity *entity) {
    if (!p->scope_depth) {
        if (entity->linkage == LINKAGE_INTERNAL)
            VEC_PUSH(&p->unit->arena, &p->checks.internal_names, (Entity *)entity);
        return;
    }
    // Parameters wait for a body, since those of a prototype hide nothing that matters.
    const Entity *visible = binding_of(p, entity->name)->entity;
    if (visible && p->function && !entity->is_parameter && visible->scope_depth != p->scope_depth &&
        warns_of_shadows(p))
        check_shadowing(p, entity, visible);
}

void check_missing_prototype(Parser *p, SrcLoc loc, bool is_outermost) {
    // A definition is judged with the declarations before it.
    if (is_outermost && (next_is(p, TOKEN_LEFT_BRACE) || token_starts(p, *p->at, STARTS_DECLARATION)))
        return;
    diag_help(diag_warning(p->diags, WARN_STRICT_PROTOTYPES, loc, "this function declarator is not a prototype"),
              "write '(void)' if it takes no arguments");
}

static void check_definition(Parser *p, const Entity *earlier, const Specifiers *specifiers,
                             const Declarator *declarator) {
    Str name = name_text(p->unit->names, declarator->name);
    bool is_declared = earlier && !earlier->is_implicit, has_prototype = earlier && earlier->type->has_prototype;
    bool is_static = specifiers->storage == STORAGE_STATIC || (earlier && earlier->linkage == LINKAGE_INTERNAL);
    bool is_shared = !is_static && !specifiers->is_inline && !p->function && !str_equal(name, STR("main"));
    SrcLoc loc = declarator->loc;
    if (!declarator->type->has_prototype && !has_prototype && warns_of(p, WARN_STRICT_PROTOTYPES)) {
        diag_warning(p->diags, WARN_STRICT_PROTOTYPES, loc, "'%.*s' is defined with no prototype", STR_ARGS(name));
    } else if (is_shared && !has_prototype && warns_of(p, WARN_MISSING_PROTOTYPES)) {
        diag_help(
            diag_warning(p->diags, WARN_MISSING_PROTOTYPES, loc, "no previous prototype for '%.*s'", STR_ARGS(name)),
            "include the header that declares it, or make it 'static'");
    } else if (is_shared && !is_declared && !has_prototype && warns_of(p, WARN_MISSING_DECLARATIONS)) {
        diag_warning(p->diags, WARN_MISSING_DECLARATIONS, loc, "no previous declaration for '%.*s'", STR_ARGS(name));
    }
    if (!declarator->type->has_prototype)
        diag_warning(p->diags, WARN_OLD_STYLE_DEFINITION, loc, "'%.*s' has an old-style definition", STR_ARGS(name));
}

void check_linked_declaration(Parser *p, const Entity *earlier, const Specifiers *specifiers,
                              const Declarator *declarator, bool defines) {
    if (defines)
        check_definition(p, earlier, specifiers, declarator);
    else if (p->function && warns_of(p, WARN_NESTED_EXTERNS))
        diag_warning(p->diags, WARN_NESTED_EXTERNS, declarator->loc, "'%s' is declared 'extern' inside a function",
                     spell(p, declarator->name));
}

void check_function_start(Parser *p, const Entity *function, const ParameterList *list, const FunctionBody *body) {
    for (uint32_t i = 0; i < body->parameter_count; i++) {
        const Entity *parameter = body->parameters[i];
        if (!parameter->name.id)
            uses_extension(p, EXTENSION_UNNAMED_PARAMETER, parameter->loc);
        else if (warns_of_shadows(p))
            check_shadowing(p, parameter, parameter->shadowed);
    }
    if (!list->has_prototype && body->parameter_count && warns_of(p, WARN_OLD_STYLE_CALL))
        check_old_style_definition(p, function, body);
}

void check_local_declaration(Parser *p, const Stmt *stmt) {
    Entity *variable = stmt->declare.variable;
    const Expr *value = stmt->declare.value;
    const Initializer *initializer = stmt->declare.initializer;
    // When gcc optimizes, it reads such a variable as its value.
    if (value && variable->type->qualifiers & QUALIFIER_CONST && type_is(variable->type, IS_INTEGER))
        variable->is_natural_constant = !effects_of(value) && is_never_negative(value);
    if (!initializer || !is_pedantic(p) || type_is(variable->type, IS_SCALAR | IS_VECTOR))
        return;
    LinkConstant constant;
    VEC_EACH(item, &initializer->items)
        if (item->value && type_is(item->type, IS_IR_VALUE) && !constant_evaluate(item->value, &constant))
            report_extension(p, EXTENSION_VARYING_INITIALIZER, item->value->loc);
}

void check_variable_array(Parser *p, Name name, SrcLoc loc) {
    bool is_foreign = p->dialect->standard < C99 && p->checks.is_pedantic;
    if (!warns_of(p, WARN_VLA) || (is_foreign && p->depths.extension))
        return;
    const char *array = name.id ? arena_format(&p->trees, "'%s'", spell(p, name)) : "this";
    if (is_foreign)
        diag_constraint(p->diags, WARN_VLA, loc, "%s is a variable-length array, which needs C99", array);
    else
        diag_warning(p->diags, WARN_VLA, loc, "%s is a variable-length array", array);
}

// C17 6.7.4p3: each file would get a variable of its own.
void check_inline_statics(Parser *p, const Entity *function) {
    VEC_EACH(definition, &function->body->statics) {
        const Entity *variable = definition->entity;
        if (variable->kind == ENTITY_STATIC_DATA && variable->name.id &&
            !(type_element(variable->type)->qualifiers & QUALIFIER_CONST))
            diag_constraint(p->diags, WARN_UNNAMED, variable->loc,
                            "'%s' is 'static', but the inline function '%s' is not", spell(p, variable->name),
                            spell(p, function->name));
    }
}
