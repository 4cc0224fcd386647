// Names with linkage (C17 6.2.2): all the declarations of one share an Entity, which gathers what they say.
#include "c/library.h"
#include "c/parse/declaration.h"
#include "c/warn/warn.h"

void report_redefinition(Parser *p, const Entity *entity, SrcLoc loc) {
    Diag *diag = diag_error(p->diags, loc, "'%s' is defined twice", spell(p, entity->name));
    diag_note(diag, entity->loc, "the first definition is here");
}

static void note_earlier(Parser *p, Diag *diag, const Entity *entity) {
    if (entity->is_implicit)
        diag_note(diag, entity->loc, "this call, with no declaration before it, made it '%s'",
                  describe(p, entity->type));
    else
        diag_note(diag, entity->loc, "it was first declared here, as '%s'", describe(p, entity->type));
}

// The entity that earlier declarations of the name have made, whether or not it is visible.
static Entity *find_linked(Parser *p, Name name) {
    for (Entity *entity = binding_of(p, name)->entity; entity; entity = entity->shadowed)
        if (entity->linkage)
            return entity;
    return name_map_get(&p->hidden_externals, name);
}

static void check_storage(Parser *p, const Specifiers *specifiers, const Declarator *declarator) {
    Storage storage = specifiers->storage;
    if (declarator->type->kind == TYPE_FUNCTION) {
        if (specifiers->is_thread_local || storage == STORAGE_REGISTER || storage == STORAGE_AUTO ||
            (storage == STORAGE_STATIC && p->scope_depth))
            parse_fail(p, specifiers->loc, "the function '%s' cannot have this storage class",
                       spell(p, declarator->name));
    } else if (storage == STORAGE_REGISTER || storage == STORAGE_AUTO) {
        parse_fail(p, specifiers->loc, "'%s' is at file scope, so it cannot be 'auto' or 'register'",
                   spell(p, declarator->name));
    }
}

static Type *merged_type(Parser *p, const Entity *entity, const Declarator *declarator, bool defines) {
    Type *old = entity->type, *type = declarator->type;
    // The parameters of an old-style definition are compared with the prototype once their types have been read.
    bool is_old_style = defines && !type->has_prototype && old->has_prototype;
    if (is_old_style ? types_compatible(p->types, old->base, type->base) : types_compatible(p->types, old, type))
        return is_old_style ? old : type_composite(p->types, type, old);

    const char *name = spell(p, entity->name), *text = describe(p, type);
    if (entity->is_implicit && (old->has_prototype || type->base->kind == TYPE_VOID)) {
        note_earlier(
            p,
            diag_warning(p->diags, WARN_UNNAMED, declarator->loc, "conflicting types for '%s': '%s' here", name, text),
            entity);
        return type;
    }
    note_earlier(p, diag_error(p->diags, declarator->loc, "conflicting types for '%s': '%s' here", name, text), entity);
    parse_unwind(p);
}

static bool has_gnu_inline_rules(const Parser *p, const Entity *function) {
    return p->dialect->gnu_inline || entity_has(function, ATTRIBUTE_GNU_INLINE);
}

// GNU C lets a real definition follow an `extern inline` one.
static bool is_replaceable(const Parser *p, const Entity *function) {
    return function->kind == ENTITY_FUNCTION && function_is_inline_only(function) && has_gnu_inline_rules(p, function);
}

static void check_linkage(Parser *p, Entity *entity, const Specifiers *specifiers, SrcLoc loc) {
    const char *problem = NULL;
    if (specifiers->storage == STORAGE_STATIC && entity->linkage == LINKAGE_EXTERNAL) {
        if (is_replaceable(p, entity) || (entity->is_implicit && entity->type->has_prototype))
            entity->linkage = LINKAGE_INTERNAL;
        else
            problem = "is 'static' here, but was not before";
    } else if (!specifiers->storage && entity->kind == ENTITY_STATIC_DATA && entity->linkage == LINKAGE_INTERNAL) {
        problem = "is not 'static' here, but was before";
    } else if (specifiers->is_thread_local != entity->is_thread_local) {
        problem = "is thread-local in only one of its declarations";
    }
    if (problem)
        note_earlier(p, diag_error(p->diags, loc, "'%s' %s", spell(p, entity->name), problem), entity);
}

// Whether an inline function's body is also its external definition (C17 6.7.4p7, or GNU C's opposite rule).
static void track_inline(Parser *p, Entity *function, const Specifiers *specifiers, bool defines) {
    bool is_extern = specifiers->storage == STORAGE_EXTERN;
    function->is_inline |= specifiers->is_inline;
    if (p->scope_depth)
        return;
    if (!has_gnu_inline_rules(p, function))
        function->has_external_definition |= !specifiers->is_inline || is_extern;
    else if (defines)
        function->has_external_definition = !specifiers->is_inline || !is_extern;
    else if (specifiers->is_inline && !is_extern)
        function->has_external_definition = true;
}

static void add_attributes(Parser *p, Entity *entity, const Declarator *declarator) {
    const Attribute *attributes = declarator->attributes;
    entity->attributes = attributes_joined(p, attributes, entity->attributes);
    if (attribute_find(attributes, ATTRIBUTE_ALWAYS_INLINE) && !entity->is_defined)
        function_features(p, entity);
    p->has_aliases |= attribute_find(attributes, ATTRIBUTE_ALIAS) || attribute_find(attributes, ATTRIBUTE_IFUNC) ||
                      attribute_find(attributes, ATTRIBUTE_WEAKREF);
    if (attribute_find(attributes, ATTRIBUTE_WEAKREF))
        return;
    if (attribute_find(attributes, ATTRIBUTE_ALIAS) || attribute_find(attributes, ATTRIBUTE_IFUNC)) {
        if (entity->is_defined && !entity_has(entity, ATTRIBUTE_WEAKREF))
            report_redefinition(p, entity, declarator->loc);
        entity->is_defined = true;
        unit_finish_later(p->unit, entity);
    }
}

static Entity *new_linked(Parser *p, EntityKind kind, const Specifiers *specifiers, const Declarator *declarator) {
    Entity *entity = entity_new(&p->unit->arena, kind, declarator->name, declarator->loc, declarator->type);
    entity->linkage = specifiers->storage == STORAGE_STATIC ? LINKAGE_INTERNAL : LINKAGE_EXTERNAL;
    entity->is_thread_local = specifiers->is_thread_local;
    if (UNLIKELY(p->visibility_stack.count || p->pragma_attributes.count))
        apply_pragmas(p, entity);
    if (p->scope_depth)
        *name_map_slot(&p->unit->arena, &p->hidden_externals, entity->name) = entity;
    return entity;
}

// In a block, the name gets a binding of its own, since the type that it has there ends with the block.
static void bind_in_block(Parser *p, Entity *entity, Type *type, SrcLoc loc) {
    Entity *local = entity_new(&p->trees, ENTITY_REDECLARATION, entity->name, loc, type);
    local->original = entity;
    const Entity *visible = binding_of(p, entity->name)->entity;
    if (visible && visible->kind == ENTITY_REDECLARATION)
        bind_entity(p, local);
    else
        bind_new_entity(p, local);
}

Entity *declare_linked(Parser *p, const Specifiers *specifiers, const Declarator *declarator, bool defines) {
    check_storage(p, specifiers, declarator);
    Type *type = declarator->type;
    EntityKind kind = type->kind == TYPE_FUNCTION ? ENTITY_FUNCTION : ENTITY_STATIC_DATA;
    Entity *entity = find_linked(p, declarator->name);
    if (checking(p))
        check_linked_declaration(p, entity, specifiers, declarator, defines);
    if (!entity) {
        entity = new_linked(p, kind, specifiers, declarator);
    } else if (entity->kind != kind) {
        report_redeclaration(p, entity, kind, declarator->loc);
        parse_unwind(p);
    } else {
        type = merged_type(p, entity, declarator, defines);
        if (defines && entity->is_defined && !is_replaceable(p, entity))
            report_redefinition(p, entity, declarator->loc);
        check_linkage(p, entity, specifiers, declarator->loc);
        if (UNLIKELY(p->visibility_stack.count) && entity->linkage == LINKAGE_EXTERNAL &&
            !entity_has(entity, ATTRIBUTE_VISIBILITY))
            entity->attributes = attributes_joined(p, VEC_LAST(&p->visibility_stack), entity->attributes);
    }

    if (p->scope_depth) {
        bind_in_block(p, entity, type, declarator->loc);
    } else {
        entity->type = type;
        entity->is_implicit = false;
        if (binding_of(p, entity->name)->entity != entity)
            bind_new_entity(p, entity);
    }
    if (declarator->attributes)
        add_attributes(p, entity, declarator);
    if (kind == ENTITY_FUNCTION)
        track_inline(p, entity, specifiers, defines);
    return entity;
}

Entity *declare_implicitly(Parser *p, Token token) {
    Name name = token_name(token);
    Str text = name_text(p->unit->names, name);
    if (str_starts_with(text, STR("__builtin_")))
        parse_fail(p, token.loc, "the builtin '%s' is not supported", spell(p, name));
    Diag *diag = (p->dialect->standard >= C99 ? diag_constraint : diag_warning)(
        p->diags, WARN_IMPLICIT_FUNCTION, token.loc, "implicit declaration of function '%s'", spell(p, name));
    suggest_declared_name(p, diag, name, false);
    Entity *function = name_map_get(&p->hidden_externals, name);
    if (!function || function->kind != ENTITY_FUNCTION) {
        Type *known = options_allow_builtin(p->unit->options, text) ? library_function_type(p->types, text) : NULL;
        Declarator declarator = {.name = name, .loc = token.loc};
        declarator.type = known ? known : type_function_returning(p->types, basic(p, TYPE_INT));
        function = new_linked(p, ENTITY_FUNCTION, &(Specifiers){0}, &declarator);
        function->is_implicit = true;
    }
    return binding_of(p, name)->entity = function;
}

Entity *declare_runtime_function(Parser *p, Str symbol, Type *type) {
    Entity *function = entity_new(&p->unit->arena, ENTITY_FUNCTION, (Name){0}, NO_LOC, type);
    Attribute *name = attribute_new(p, ATTRIBUTE_ASM_NAME, NO_LOC, NULL);
    name->text = symbol;
    function->attributes = name;
    function->linkage = LINKAGE_EXTERNAL;
    function->is_classified = true;
    return function;
}
