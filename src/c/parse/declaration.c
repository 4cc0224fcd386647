// Declarations (C17 6.7): each declarator becomes a typedef, a local, or something with static storage.
#include "c/parse/declaration.h"
#include "c/parse/expr.h"
#include "c/warn/warn.h"

void define(Parser *p, Definition definition) {
    Definitions *definitions = p->function ? &p->function->body->statics : &p->definitions;
    VEC_PUSH(&p->trees, definitions, definition);
}

void parse_static_assert(Parser *p) {
    if (is_pedantic(p))
        check_leading_tokens(p);
    SrcLoc loc = take(p).loc;
    expect(p, TOKEN_LEFT_PAREN);
    bool holds = parse_integer_constant(p, "the condition of a static assertion")->bits;
    if (!next_is(p, TOKEN_COMMA))
        uses_extension(p, EXTENSION_BARE_ASSERTION, loc);
    const StringLiteral *message = take_if(p, TOKEN_COMMA) ? parse_string(p) : NULL;
    expect(p, TOKEN_RIGHT_PAREN);
    if (!holds && message)
        diag_error(p->diags, loc, "static assertion failed: \"%.*s\"", STR_ARGS(message->bytes));
    else if (!holds)
        diag_error(p->diags, loc, "static assertion failed");
    expect(p, TOKEN_SEMICOLON);
}

static Guard *push_guard(Parser *p, Entity *entity) {
    Guard *guard = ARENA_NEW(&p->trees, Guard);
    guard->outer = p->around.guard;
    guard->depth = guard->outer ? guard->outer->depth + 1 : 1;
    guard->variable = entity;
    return p->around.guard = guard;
}

static void require_complete(Parser *p, const Entity *variable) {
    if (LIKELY(!type_is(variable->type, IS_INCOMPLETE)))
        return;
    const char *name = spell(p, variable->name);
    if (variable->type->kind == TYPE_ARRAY)
        parse_fail(p, variable->loc, "the array '%s' needs a size or an initializer", name);
    parse_fail(p, variable->loc, "'%s' has the incomplete type '%s'", name, describe(p, variable->type));
}

static void require_initializable(Parser *p, const Entity *variable) {
    if (variable->type->kind != TYPE_ARRAY)
        require_complete(p, variable);
    else if (type_has_variable_size(variable->type) &&
             !(next_is(p, TOKEN_LEFT_BRACE) && p->at[1].kind == TOKEN_RIGHT_BRACE))
        parse_fail(p, variable->loc, "the variable-length array '%s' can have no initializer but '{}'",
                   spell(p, variable->name));
}

// ---- Typedefs

static Type *attributed_type(Parser *p, const Declarator *declarator) {
    Type *type = declarator->type;
    if (attribute_find(declarator->attributes, ATTRIBUTE_ALIGNAS))
        diag_error(p->diags, declarator->loc, "'_Alignas' cannot be applied to a typedef");
    if (type->kind == TYPE_UNION && type->tag->member_count &&
        attribute_find(declarator->attributes, ATTRIBUTE_TRANSPARENT_UNION))
        type->tag->is_transparent = true;
    if (attribute_find(declarator->attributes, ATTRIBUTE_MAY_ALIAS))
        type = type_aliasing_all(p->types, type);
    uint32_t alignment = requested_alignment(declarator->attributes);
    return alignment ? type_aligned(p->types, type, alignment) : type;
}

static void declare_typedef(Parser *p, const Declarator *declarator) {
    Type *type = declarator->attributes ? attributed_type(p, declarator) : declarator->type;
    if (UNLIKELY(p->unit->describes_types))
        type = type_aliased(p->types, type, declarator->name, declarator->loc);
    Entity *entity = entity_new(scope_arena(p), ENTITY_TYPEDEF, declarator->name, declarator->loc, type);
    entity->attributes = declarator->attributes;
    const Entity *first = binding_of(p, entity->name)->entity;
    if (!first || first->kind != ENTITY_TYPEDEF || first->scope_depth != p->scope_depth) {
        bind_new_entity(p, entity);
    } else if (type_is(type, IS_VARIABLY_MODIFIED)) {
        report_redeclaration(p, first, ENTITY_TYPEDEF, entity->loc);
    } else if (types_compatible(p->types, first->type, type) || !first->loc.offset) {
        if (is_pedantic(p) && first->loc.offset && !source_in_system_header(p->diags->sources, first->loc))
            report_extension(p, EXTENSION_REPEATED_TYPEDEF, entity->loc);
        entity->mentioned_in = first->mentioned_in;
        if (first->type->has_own_alignment && !type->has_own_alignment)
            entity->type = first->type;
        bind_entity(p, entity);
    } else {
        Diag *diag = diag_error(p->diags, entity->loc, "conflicting types for '%s': '%s' here", spell(p, entity->name),
                                describe(p, type));
        diag_note(diag, first->loc, "it was first declared as '%s'", describe(p, first->type));
    }
    if (type_is(type, IS_VARIABLY_MODIFIED))
        push_guard(p, entity);
    if (next_is(p, TOKEN_ASSIGN))
        parse_fail(p, here(p), "the typedef '%s' cannot have an initializer", spell(p, entity->name));
}

// ---- Automatic variables

static void add_cleanup(Parser *p, Entity *variable, const Attribute *attribute, StmtList *list) {
    Entity *function = attribute->function;
    SrcLoc loc = attribute->loc;
    Arguments arguments = {0};
    VEC_PUSH(&p->trees, &arguments, expr_address(p, expr_entity(p, variable, variable->type, loc), loc));
    Expr *call = expr_call(p, expr_entity(p, function, function->type, loc), arguments);
    push_guard(p, variable)->cleanup = call;
    if (!p->unit->options->exceptions)
        return;
    Stmt *stmt = stmt_new(p, STMT_GUARD, variable->loc);
    stmt->guard = p->around.guard;
    stmt->has_label = true; // a jump may pass it, and its scope is still unwound
    stmt_append(list, stmt);
}

static Expr *parse_variable_size_initializer(Parser *p, Entity *variable) {
    Expr *object = expr_entity(p, variable, variable->type, here(p));
    if (!take_if(p, TOKEN_LEFT_BRACE))
        return expr_assign_variable_size(
            p, object, expr_assigned(p, parse_assignment(p), variable->type, (Purpose){.kind = FOR_INITIALIZER}));
    if (!take_if(p, TOKEN_RIGHT_BRACE))
        parse_fail(p, here(p), "'%s' has a variable size, so its braces must be empty", spell(p, variable->name));
    return expr_clear_variable_size(p, object);
}

static void parse_local_initializer(Parser *p, Stmt *stmt) {
    Entity *variable = stmt->declare.variable;
    require_initializable(p, variable);
    if (UNLIKELY(type_has_variable_size(variable->type)))
        stmt->declare.value = parse_variable_size_initializer(p, variable);
    else if (next_is(p, TOKEN_LEFT_BRACE) || variable->type->kind == TYPE_ARRAY)
        stmt->declare.initializer = parse_initializer(p, &variable->type, false);
    else
        stmt->declare.value = expr_assigned(p, parse_assignment(p), variable->type, (Purpose){.kind = FOR_INITIALIZER});
    if (UNLIKELY(variable->type->qualifiers == QUALIFIER_CONST) && stmt->declare.value)
        note_known_value(variable, stmt->declare.value);
}

// `inferred` is the initializer if that has been read already.
static void declare_local(Parser *p, const Specifiers *specifiers, const Declarator *declarator, Expr *inferred,
                          StmtList *list) {
    Entity *variable = entity_new(&p->trees, ENTITY_LOCAL, declarator->name, declarator->loc, declarator->type);
    variable->is_register = specifiers->storage == STORAGE_REGISTER;
    variable->attributes = declarator->attributes;
    variable->next_local = p->around.block->block.locals;
    p->around.block->block.locals = variable;
    bind_new_entity(p, variable);
    if (UNLIKELY(specifiers->is_thread_local))
        parse_fail(p, variable->loc, "the thread-local '%s' must be 'static' or 'extern'", spell(p, variable->name));

    bool is_variably_modified = type_is(variable->type, IS_VARIABLY_MODIFIED);
    if (inferred || is_variably_modified || next_is(p, TOKEN_ASSIGN)) {
        Stmt *stmt = stmt_new(p, STMT_DECLARE, variable->loc);
        stmt->declare.variable = variable;
        stmt->declare.value = inferred;
        if (take_if(p, TOKEN_ASSIGN))
            parse_local_initializer(p, stmt);
        if (checking(p))
            check_local_declaration(p, stmt);
        stmt_append(list, stmt);
    }
    require_complete(p, variable);
    if (is_variably_modified)
        push_guard(p, variable);
    const Attribute *cleanup = attribute_find(variable->attributes, ATTRIBUTE_CLEANUP);
    if (UNLIKELY(cleanup))
        add_cleanup(p, variable, cleanup, list);
}

// ---- Static storage

// The initializer of a `constexpr` scalar, which its conversion may not change (C23 6.7.2p6).
static Expr *parse_exact_value(Parser *p, const Entity *variable) {
    Expr *given = expr_folded(p, expr_value(p, parse_assignment(p)));
    Type *type = variable->type, *from = given->type;
    if (!expr_is_constant(given) ||
        (type_is(type, IS_POINTER) ? !expr_is_null_pointer(given)
                                   : type_is(type, IS_INTEGER) && !type_is(from, IS_INTEGER)))
        parse_fail(p, given->loc, "the initializer of the 'constexpr' '%s' must be a constant of its kind",
                   spell(p, variable->name));
    Uint128 bits = constant_convert(type, from, given->bits);
    bool changes_sign = type->traits & from->traits & IS_INTEGER &&
                        constant_is_negative(type, bits) != constant_is_negative(from, given->bits);
    if (constant_convert(from, type, bits) != given->bits || changes_sign)
        parse_fail(p, given->loc, "'%s' cannot hold this value exactly, as 'constexpr' demands",
                   describe(p, type->plain));
    return expr_assigned(p, given, type, (Purpose){.kind = FOR_INITIALIZER});
}

static void parse_static_initializer(Parser *p, Entity *variable, Expr *inferred) {
    enum { LARGEST_KEPT_CONSTANT = 1024 };
    require_initializable(p, variable);
    variable->is_defined = true;
    if (variable->is_constexpr && !inferred && type_is(variable->type, IS_IR_VALUE) && !next_is(p, TOKEN_LEFT_BRACE))
        inferred = parse_exact_value(p, variable);
    Initializer *initializer = inferred ? initializer_of_value(p, variable->type, inferred, true)
                                        : parse_initializer(p, &variable->type, true);
    define(p, (Definition){.entity = variable, .initializer = initializer});
    if ((type_element(variable->type)->qualifiers & ~QUALIFIER_RESTRICT) == QUALIFIER_CONST &&
        (initializer->size <= LARGEST_KEPT_CONSTANT || variable->is_constexpr) &&
        !entity_has(variable, ATTRIBUTE_WEAK)) {
        variable->contents = initializer;
        p->keeps_trees |= !p->function;
    }
}

static void declare_local_static(Parser *p, const Specifiers *specifiers, const Declarator *declarator,
                                 Expr *inferred) {
    Entity *variable = entity_new(&p->trees, ENTITY_STATIC_DATA, declarator->name, declarator->loc, declarator->type);
    variable->is_thread_local = specifiers->is_thread_local;
    variable->is_constexpr = specifiers->is_constexpr;
    variable->attributes = declarator->attributes;
    variable->is_defined = true;
    bind_new_entity(p, variable);
    if (UNLIKELY(p->unit->describes_types))
        push_entity(p, &p->around.block->block.statics, variable);
    if (type_has_variable_size(variable->type))
        parse_fail(p, variable->loc, "the size of the static array '%s' is not constant", spell(p, variable->name));
    if (inferred || take_if(p, TOKEN_ASSIGN)) {
        parse_static_initializer(p, variable, inferred);
    } else {
        require_complete(p, variable);
        define(p, (Definition){.entity = variable});
    }
}

static void declare_global(Parser *p, const Specifiers *specifiers, const Declarator *declarator, Expr *inferred) {
    Entity *entity = declare_linked(p, specifiers, declarator, false);
    if (inferred || next_is(p, TOKEN_ASSIGN)) {
        if (entity->kind == ENTITY_FUNCTION)
            parse_fail(p, here(p), "the function '%s' cannot have an initializer", spell(p, entity->name));
        if (p->scope_depth)
            parse_fail(p, here(p), "'%s' is 'extern' in a block, so it cannot have an initializer",
                       spell(p, entity->name));
        if (entity->is_defined)
            report_redefinition(p, entity, declarator->loc);
        entity->loc = declarator->loc;
        entity->is_constexpr = specifiers->is_constexpr;
        take_if(p, TOKEN_ASSIGN);
        parse_static_initializer(p, entity, inferred);
    } else if (entity->kind == ENTITY_STATIC_DATA && specifiers->storage != STORAGE_EXTERN) {
        entity->is_tentative = true;
        unit_finish_later(p->unit, entity);
    }
}

// ---- The whole declaration

static Expr *parse_inferred_value(Parser *p, const Specifiers *specifiers, Declarator *declarator) {
    if (specifiers->names_type || declarator->type != specifiers->type || !take_if(p, TOKEN_ASSIGN))
        parse_fail(p, declarator->loc, "a type can only be inferred for a plain name with an initializer");
    Expr *value = expr_value(p, parse_assignment(p));
    Type *type = value->flags & EXPR_IS_BIT_FIELD ? promoted_type(p, value) : value->type->plain;
    declarator->type = type_qualified(p->types, type, specifiers->type->qualifiers);
    return expr_assigned(p, value, type, (Purpose){.kind = FOR_INITIALIZER});
}

static COLD void check_unusual_declarator(Parser *p, const Specifiers *specifiers, const Declarator *declarator) {
    const char *name = spell(p, declarator->name);
    bool has_linkage =
        specifiers->storage == STORAGE_EXTERN || (declarator->type->kind == TYPE_FUNCTION && !specifiers->storage);
    if (type_is(declarator->type, IS_VARIABLY_MODIFIED) && (!p->scope_depth || has_linkage))
        parse_fail(p, declarator->loc, "the size in the type of '%s' is not constant, and %s", name,
                   p->scope_depth ? "it has linkage" : "it is at file scope");
    const Attribute *alignas_ = attribute_find(declarator->attributes, ATTRIBUTE_ALIGNAS);
    uint32_t alignment = requested_alignment(declarator->attributes);
    if (alignas_ && alignment && alignment < declarator->type->alignment)
        diag_error(p->diags, alignas_->loc, "'_Alignas' cannot lower the alignment of '%s'", name);
}

// It never changes, so one static object serves every call.
static COLD void prepare_constexpr(Parser *p, Specifiers *specifiers, Declarator *declarator, bool has_initializer) {
    const Type *element = type_element(declarator->type);
    if (!has_initializer || element->kind == TYPE_FUNCTION || element->qualifiers & ~QUALIFIER_CONST ||
        specifiers->storage == STORAGE_EXTERN || specifiers->storage == STORAGE_TYPEDEF || specifiers->is_thread_local)
        parse_fail(p, declarator->loc, "'constexpr' needs a plain variable with an initializer, and '%s' is none",
                   spell(p, declarator->name));
    declarator->type = type_qualified(p->types, declarator->type, QUALIFIER_CONST);
    specifiers->storage = STORAGE_STATIC;
}

static void declare(Parser *p, Specifiers *specifiers, Declarator *declarator, StmtList *list) {
    Expr *inferred = UNLIKELY(specifiers->infers_type) ? parse_inferred_value(p, specifiers, declarator) : NULL;
    if (UNLIKELY(specifiers->is_constexpr))
        prepare_constexpr(p, specifiers, declarator, inferred || next_is(p, TOKEN_ASSIGN));
    if (UNLIKELY(!specifiers->names_type && !inferred))
        report_implicit_int(p, declarator);
    if (UNLIKELY(type_is(declarator->type, IS_VARIABLY_MODIFIED) ||
                 attribute_find(declarator->attributes, ATTRIBUTE_ALIGNAS)))
        check_unusual_declarator(p, specifiers, declarator);
    if (UNLIKELY(declarator->function && !declarator->function->has_prototype &&
                 declarator->function->parameters.count))
        diag_constraint(p->diags, WARN_UNNAMED, declarator->loc, "the parameters of '%s' have names but no types",
                        spell(p, declarator->name));
    if (UNLIKELY(declarator->sizes && list))
        append_evaluation(p, list, declarator->sizes);

    if (UNLIKELY(specifiers->storage == STORAGE_REGISTER) && declare_register_variable(p, declarator))
        return;
    if (specifiers->storage == STORAGE_TYPEDEF)
        declare_typedef(p, declarator);
    else if (UNLIKELY(list && specifiers->storage == STORAGE_AUTO) && declarator->type->kind == TYPE_FUNCTION)
        declare_nested(p, specifiers, declarator, false);
    else if (!list || specifiers->storage == STORAGE_EXTERN || declarator->type->kind == TYPE_FUNCTION)
        declare_global(p, specifiers, declarator, inferred);
    else if (specifiers->storage == STORAGE_STATIC)
        declare_local_static(p, specifiers, declarator, inferred);
    else
        declare_local(p, specifiers, declarator, inferred, list);
}

static bool starts_function_body(Parser *p, const Declarator *declarator) {
    const ParameterList *list = declarator->function;
    return list && (next_is(p, TOKEN_LEFT_BRACE) ||
                    (!list->has_prototype && list->parameters.count && token_starts(p, *p->at, STARTS_DECLARATION)));
}

void parse_declaration(Parser *p, StmtList *list, const Attribute *leading) {
    if (next_is(p, KEYWORD_STATIC_ASSERT)) {
        parse_static_assert(p);
        return;
    }
    Specifiers specifiers;
    parse_specifiers(p, &specifiers, true);
    if (UNLIKELY(leading))
        specifiers.attributes = attributes_joined(p, leading, specifiers.attributes);
    if (UNLIKELY(specifiers.sizes && list))
        append_evaluation(p, list, specifiers.sizes);
    if (take_if(p, TOKEN_SEMICOLON)) {
        if (specifiers.names_type && !specifiers.declares_tag)
            diag_constraint(p->diags, WARN_UNNAMED, specifiers.loc, "this declares nothing");
        return;
    }

    Declarator declarator;
    parse_declarator(p, &specifiers, DECLARATOR_NAMED, &declarator);
    if (starts_function_body(p, &declarator)) {
        parse_function_definition(p, &specifiers, &declarator);
        return;
    }
    declare(p, &specifiers, &declarator, list);
    while (take_if(p, TOKEN_COMMA)) {
        parse_declarator(p, &specifiers, DECLARATOR_NAMED, &declarator);
        declare(p, &specifiers, &declarator, list);
    }
    expect(p, TOKEN_SEMICOLON);
}
