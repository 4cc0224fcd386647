// Structures, unions and enumerations (C17 6.7.2.1 to 6.7.2.3).
#include "c/parse/declaration.h"
#include "c/parse/expr.h"
#include "c/warn/warn.h"

typedef VEC(Member) Members;

static Tag *declare_tag(Parser *p, TagKind kind, Name name, SrcLoc loc) {
    Tag *tag = ARENA_NEW(&p->unit->arena, Tag);
    tag->kind = kind;
    tag->name = name;
    tag->loc = loc;
    tag->type = type_for_tag(p->types, tag);
    if (name.id)
        bind_tag(p, tag);
    return tag;
}

// `enum e : short`, which is not the start of a bit-field.
static bool starts_fixed_type(Parser *p, TagKind kind) {
    return kind == TAG_ENUM && next_is(p, TOKEN_COLON) && token_starts(p, p->at[1], STARTS_TYPE);
}

static COLD _Noreturn void fail_tag(Parser *p, const Tag *first, SrcLoc loc, bool has_other_kind) {
    Diag *diag = has_other_kind ? diag_error(p->diags, loc, "'%s' is already the tag of '%s'", spell(p, first->name),
                                             describe(p, first->type))
                                : diag_error(p->diags, loc, "'%s' is defined twice%s", describe(p, first->type),
                                             p->dialect->standard >= C23 ? ", and differently" : "");
    diag_note(diag, first->loc, "it was first declared here");
    parse_unwind(p);
}

static bool is_defined(const Tag *tag) {
    return tag->kind == TAG_ENUM ? tag->member_count : !type_is(tag->type, IS_INCOMPLETE);
}

// Reads the name, if there is one. `struct s {` and `struct s;` mean a tag of the current scope.
static Tag *parse_tag(Parser *p, TagKind kind, Specifiers *specifiers) {
    if (next_is(p, TOKEN_LEFT_BRACE) || starts_fixed_type(p, kind))
        return declare_tag(p, kind, (Name){0}, here(p));
    Token token = expect(p, TOKEN_IDENTIFIER);
    specifiers->declares_tag = true;
    bool defines = next_is(p, TOKEN_LEFT_BRACE) || starts_fixed_type(p, kind);
    Tag *tag = name_map_get(&p->tags, token_name(token));
    if (!tag || ((defines || next_is(p, TOKEN_SEMICOLON)) && tag->scope_depth != p->scope_depth))
        return declare_tag(p, kind, token_name(token), token.loc);

    bool defines_again = next_is(p, TOKEN_LEFT_BRACE) && is_defined(tag);
    if (tag->kind != kind || (defines && tag->is_being_defined) || (defines_again && p->dialect->standard < C23))
        fail_tag(p, tag, token.loc, tag->kind != kind);
    if (defines_again && kind != TAG_ENUM)
        return declare_tag(p, kind, token_name(token), token.loc);
    if (defines && !is_defined(tag))
        tag->loc = token.loc;
    return tag;
}

// In C23, definitions with one tag and the same members are one type, whatever their scopes.
static void merge_with_namesakes(Parser *p, Tag *tag) {
    void **newest = name_map_slot(&p->unit->arena, &p->defined_tags, tag->name);
    Tag *same = *newest;
    while (same && !type_merge_with(p->types, tag->type, same->type))
        same = same->namesake;
    if (same) {
        tag->type = same->type;
    } else {
        tag->namesake = *newest;
        *newest = tag;
    }
    const Tag *first = tag->shadowed;
    if (first && first->scope_depth == tag->scope_depth && first->type != tag->type)
        fail_tag(p, first, tag->loc, false);
}

// After the closing brace, those in brackets are not about the definition.
static const Attribute *parse_closing_attributes(Parser *p, const Attribute *list) {
    return next_is(p, KEYWORD_ATTRIBUTE) ? parse_attribute_list(p, list) : list;
}

// ---- Members

static void parse_bit_width(Parser *p, Member *member) {
    const Expr *width = parse_integer_constant(p, "the width of a bit-field");
    const char *name = spell(p, member->name);
    const Type *type = member->type;
    if (!type_is(type, IS_INTEGER) || type->qualifiers & QUALIFIER_ATOMIC)
        parse_fail(p, member->loc, "the bit-field '%s' needs an integer type, not '%s'", name, describe(p, type));
    if (constant_is_negative(width->type, width->bits))
        parse_fail(p, width->loc, "the bit-field '%s' has a negative width", name);
    if (width->bits > (type->kind == TYPE_BOOL ? 1 : type->width))
        parse_fail(p, width->loc, "the bit-field '%s' is wider than its type '%s'", name, describe(p, type));
    if (!width->bits && member->name.id)
        parse_fail(p, width->loc, "the bit-field '%s' has a name, so its width cannot be zero", name);
    member->is_bit_field = true;
    member->bit_width = (uint8_t)width->bits;
}

static bool is_flexible(const Member *member) {
    return member->type->kind == TYPE_ARRAY && type_is(member->type, IS_INCOMPLETE);
}

static void add_member(Parser *p, Members *members, Member member, const Attribute *attributes) {
    const Type *type = member.type;
    if (UNLIKELY(type_is(type, IS_DECAYING | IS_INCOMPLETE | IS_VARIABLY_MODIFIED))) {
        if (type->kind == TYPE_FUNCTION)
            parse_fail(p, member.loc, "the member '%s' cannot be a function; make it a pointer to one",
                       spell(p, member.name));
        if (type_is(type, IS_INCOMPLETE) && !is_flexible(&member))
            parse_fail(p, member.loc, "the member '%s' has the incomplete type '%s'", spell(p, member.name),
                       describe(p, type));
        if (type_is(type, IS_VARIABLY_MODIFIED) && !p->scope_depth)
            parse_fail(p, member.loc, "the size of the member '%s' is not constant, and it is at file scope",
                       spell(p, member.name));
    }
    if (UNLIKELY(members->count && is_flexible(&VEC_LAST(members))))
        parse_fail(p, VEC_LAST(members).loc, "a flexible array member must come last");
    if (is_pedantic(p) && !member.is_bit_field && (!member.name.id || is_flexible(&member)))
        report_extension(p, member.name.id ? EXTENSION_FLEXIBLE_ARRAY : EXTENSION_ANONYMOUS_MEMBER, member.loc);
    member.alignment = requested_alignment(attributes);
    member.is_packed = attribute_find(attributes, ATTRIBUTE_PACKED);
    VEC_PUSH(&p->trees, members, member);
}

static void parse_member_declaration(Parser *p, Members *members, Expr **sizes) {
    bool is_typedef_name = next_is(p, TOKEN_IDENTIFIER);
    Specifiers specifiers;
    parse_specifiers(p, &specifiers, false);
    if (!specifiers.names_type && !specifiers.type->qualifiers)
        parse_fail_expecting(p, "a member's type");
    if (UNLIKELY(specifiers.sizes))
        *sizes = expr_after(p, *sizes, specifiers.sizes);
    if (take_if(p, TOKEN_SEMICOLON) || next_is(p, TOKEN_RIGHT_BRACE)) {
        bool is_anonymous = p->dialect->ms_extensions || (!specifiers.declares_tag && !is_typedef_name);
        if (type_is(specifiers.type, IS_RECORD) && is_anonymous)
            add_member(p, members, (Member){.loc = specifiers.loc, .type = specifiers.type}, specifiers.attributes);
        else
            diag_constraint(p->diags, WARN_UNNAMED, specifiers.loc, "this declares no member");
        return;
    }
    do {
        Declarator declarator = {.loc = here(p), .type = specifiers.type, .attributes = specifiers.attributes};
        if (!next_is(p, TOKEN_COLON))
            parse_declarator(p, &specifiers, DECLARATOR_NAMED, &declarator);
        if (UNLIKELY(declarator.sizes))
            *sizes = expr_after(p, *sizes, declarator.sizes);
        Member member = {.name = declarator.name, .loc = declarator.loc, .type = declarator.type};
        if (take_if(p, TOKEN_COLON))
            parse_bit_width(p, &member);
        add_member(p, members, member, parse_attributes(p, declarator.attributes));
    } while (take_if(p, TOKEN_COMMA));
    if (next_is(p, TOKEN_RIGHT_BRACE))
        diag_constraint(p->diags, WARN_UNNAMED, p->at[-1].loc, "no ';' after the last member");
    else
        expect(p, TOKEN_SEMICOLON);
}

static void index_member(Parser *p, Tag *tag, Member *member) {
    void **slot = name_map_slot(&p->unit->arena, &tag->by_name, member->name);
    if (UNLIKELY(*slot)) {
        Diag *diag = diag_error(p->diags, member->loc, "there are two members called '%s'", spell(p, member->name));
        diag_note(diag, ((const Member *)*slot)->loc, "the first is here");
    }
    *slot = member;
}

static void index_anonymous_member(Parser *p, Tag *tag, const Member *anonymous) {
    const NameMap *inner = &anonymous->type->tag->by_name;
    for (uint32_t i = 0; i < inner->capacity; i++) {
        if (!inner->entries[i].value)
            continue;
        Member *member = arena_copy(&p->unit->arena, inner->entries[i].value, sizeof *member);
        member->type = type_qualified(p->types, member->type, anonymous->type->qualifiers);
        member->offset += anonymous->offset;
        member->through = anonymous;
        if (member->offset_variable && anonymous->offset_variable)
            parse_fail(p, anonymous->loc, "an anonymous member of variable size cannot follow another such member");
        if (anonymous->offset_variable)
            member->offset_variable = anonymous->offset_variable;
        index_member(p, tag, member);
    }
}

// Once it has been placed by its declared type, a wide bit-field has a type of its own width, as in gcc.
static void narrow_type_of(Parser *p, Member *field) {
    const Type *declared = field->type;
    if (field->bit_width < declared->width && !type_is(declared, IS_BIT_PRECISE))
        field->type =
            type_qualified(p->types, type_integer_of_width(p->types, field->bit_width, type_is(declared, IS_SIGNED)),
                           declared->qualifiers);
    field->declared_type = declared;
}

static void finish_record(Parser *p, Tag *tag, const Members *members, const Attribute *attributes, Expr **sizes) {
    if (members->count && is_flexible(&VEC_LAST(members)) && (tag->kind == TAG_UNION || members->count == 1))
        parse_fail(p, VEC_LAST(members).loc, "a flexible array member must follow another member of a structure");
    tag->members = arena_copy(&p->unit->arena, members->items, members->count * sizeof(Member));
    tag->member_count = members->count;
    tag->is_transparent =
        tag->kind == TAG_UNION && members->count && attribute_find(attributes, ATTRIBUTE_TRANSPARENT_UNION);
    tag->may_alias |= attribute_find(attributes, ATTRIBUTE_MAY_ALIAS) != NULL;
    Member *end = tag->members + tag->member_count;
    if (attribute_find(attributes, ATTRIBUTE_PACKED))
        for (Member *member = tag->members; member < end; member++)
            member->is_packed = true;
    if (!type_lay_out(tag->type, (LayoutRequest){requested_alignment(attributes),
                                                 attribute_find(attributes, ATTRIBUTE_MS_STRUCT), p->max_alignment}))
        parse_fail(p, tag->loc, "'%s' is too large", describe(p, tag->type));
    if (tag->type->depth >= TYPE_DEPTH_LIMIT)
        parse_fail(p, tag->loc, "a type is nested more than %d levels deep", TYPE_DEPTH_LIMIT);

    if (UNLIKELY(type_is(tag->type, IS_VARIABLY_MODIFIED)))
        lay_out_at_run_time(p, tag, sizes);

    name_map_reserve(&p->unit->arena, &tag->by_name, tag->member_count);
    for (Member *member = tag->members; member < end; member++) {
        if (UNLIKELY(member->bit_width > 32))
            narrow_type_of(p, member);
        const Type *element = type_element(member->type);
        if (element->qualifiers & QUALIFIER_CONST || (type_is(element, IS_RECORD) && element->tag->has_const_member))
            tag->has_const_member = true;
        tag->has_volatile_member |= element->qualifiers & QUALIFIER_VOLATILE ||
                                    (type_is(element, IS_RECORD) && element->tag->has_volatile_member);
        if (member->name.id)
            index_member(p, tag, member);
        else if (!member->is_bit_field)
            index_anonymous_member(p, tag, member);
    }
    tag->may_be_unused = attribute_find(attributes, ATTRIBUTE_UNUSED);
    if (!tag->by_name.count)
        uses_extension(p, EXTENSION_EMPTY_RECORD, tag->loc);
}

Type *parse_record(Parser *p, Specifiers *specifiers) {
    TagKind kind = take(p).kind == KEYWORD_STRUCT ? TAG_STRUCT : TAG_UNION;
    const Attribute *attributes = parse_attributes(p, NULL);
    Tag *tag = parse_tag(p, kind, specifiers);
    if (!next_is(p, TOKEN_LEFT_BRACE))
        return tag->type;

    Members members = {0};
    tag->is_being_defined = true;
    open_brace(p);
    for (uint32_t extension = p->depths.extension; !next_is(p, TOKEN_RIGHT_BRACE); p->depths.extension = extension) {
        while (take_if(p, KEYWORD_EXTENSION))
            p->depths.extension++;
        if (next_is(p, TOKEN_PRAGMA))
            parse_pragma(p);
        else if (next_is(p, KEYWORD_STATIC_ASSERT))
            parse_static_assert(p);
        else if (next_is(p, TOKEN_SEMICOLON))
            uses_extension(p, EXTENSION_EXTRA_SEMICOLON, take(p).loc);
        else
            parse_member_declaration(p, &members, &specifiers->sizes);
    }
    close_brace(p);
    finish_record(p, tag, &members, parse_closing_attributes(p, attributes), &specifiers->sizes);
    tag->is_being_defined = false;
    if (p->dialect->standard >= C23 && tag->name.id)
        merge_with_namesakes(p, tag);
    return tag->type;
}

// ---- Enumerations

typedef struct {
    Tag *tag;
    bool is_repeated; // C23 lets the same definition stand twice
    Int128 lowest, highest;
    bool has_wide; // no int can hold some enumerator
    VEC(Entity *) enumerators;
} Enumeration;

static bool holds(const Type *type, Int128 value) {
    return type->kind == TYPE_BOOL ? (Uint128)value <= 1 : constant_wrap(type, (Uint128)value) == (Uint128)value;
}

// Sets `value`, which holds that of the enumerator before, and gives the type that it has until the list ends.
static Type *parse_enumerator_value(Parser *p, const Tag *tag, Token name, Type *type, Int128 *value) {
    const char *problem = NULL;
    SrcLoc loc = name.loc;
    if (take_if(p, TOKEN_ASSIGN)) {
        const Expr *given = parse_integer_constant(p, "the value of an enumerator");
        *value = (Int128)given->bits;
        loc = given->loc;
        if (!tag->has_fixed_type)
            type = holds(basic(p, TYPE_INT), *value) ? basic(p, TYPE_INT) : given->type;
        if (!holds(basic(p, TYPE_LONG), *value) && !holds(basic(p, TYPE_ULONG), *value))
            problem = "needs more than 64 bits";
    } else if (!holds(type, ++*value) && !tag->has_fixed_type && p->dialect->standard >= C23) {
        type = type_integer_of_size(p->types, sizeof(int64_t), type_is(type, IS_SIGNED));
    }
    if (!problem && !holds(type, *value))
        problem = arena_format(&p->trees, "overflows '%s'", describe(p, basic(p, type->kind)));
    if (problem)
        parse_fail(p, loc, "the value of '%s' %s", spell(p, token_name(name)), problem);
    return type;
}

static void parse_enumerators(Parser *p, Enumeration *e) {
    Type *type = e->tag->has_fixed_type ? e->tag->type : basic(p, TYPE_INT);
    Int128 value = -1;
    do {
        Token name = expect(p, TOKEN_IDENTIFIER);
        const Attribute *attributes = parse_attributes(p, NULL);
        type = parse_enumerator_value(p, e->tag, name, type, &value);
        Arena *arena = p->unit->describes_types || checking(p) ? &p->unit->arena : scope_arena(p);
        Entity *enumerator = entity_new(arena, ENTITY_ENUMERATOR, token_name(name), name.loc, type);
        enumerator->value = (Uint128)value;
        enumerator->attributes = attributes;
        const Entity *first = binding_of(p, enumerator->name)->entity;
        if (!e->is_repeated)
            bind_new_entity(p, enumerator);
        else if (!first || first->kind != ENTITY_ENUMERATOR || first->value != enumerator->value)
            fail_tag(p, e->tag, name.loc, false);
        if (is_pedantic(p) && !holds(basic(p, TYPE_INT), value))
            report_extension(p, EXTENSION_WIDE_ENUMERATOR, name.loc);
        e->lowest = MIN(e->lowest, value);
        e->highest = MAX(e->highest, value);
        e->has_wide |= type != basic(p, TYPE_INT);
        VEC_PUSH(&p->trees, &e->enumerators, enumerator);
    } while (take_if(p, TOKEN_COMMA) && !next_is(p, TOKEN_RIGHT_BRACE));
    if (p->at[-1].kind == TOKEN_COMMA)
        uses_extension(p, EXTENSION_ENUM_COMMA, p->at[-1].loc);
}

static Type *underlying_type(Parser *p, const Enumeration *e, const Attribute *attributes) {
    bool is_packed = p->dialect->short_enums || attribute_find(attributes, ATTRIBUTE_PACKED);
    for (uint64_t size = is_packed ? 1 : 4;; size *= 2) {
        Type *type = type_integer_of_size(p->types, size, e->lowest < 0);
        if (size == 8 || (holds(type, e->lowest) && holds(type, e->highest)))
            return attribute_find(attributes, ATTRIBUTE_MODE) ? apply_type_attributes(p, type, attributes) : type;
    }
}

static void complete_enum(Tag *tag, const Type *underlying) {
    Type *type = tag->type, complete = *underlying;
    complete.plain = type;
    complete.next_variant = type->next_variant;
    complete.pointer = type->pointer;
    complete.tag = tag;
    *type = complete;
    type_complete(type);
}

static void parse_fixed_type(Parser *p, Tag *tag) {
    Specifiers specifiers;
    take(p);
    nest(p);
    parse_specifiers(p, &specifiers, false);
    unnest(p);
    const Type *type = specifiers.type->plain;
    if ((type->traits & (IS_INTEGER | IS_BIT_PRECISE)) != IS_INTEGER || type->tag)
        parse_fail(p, specifiers.loc, "an enumeration cannot be based on '%s'", describe(p, type));
    if (!type_is(tag->type, IS_INCOMPLETE) && (!tag->has_fixed_type || tag->type->kind != type->kind))
        fail_tag(p, tag, specifiers.loc, false);
    tag->has_fixed_type = true;
    complete_enum(tag, type);
}

Type *parse_enum(Parser *p, Specifiers *specifiers) {
    take(p);
    const Attribute *attributes = parse_attributes(p, NULL);
    Tag *tag = parse_tag(p, TAG_ENUM, specifiers);
    if (starts_fixed_type(p, TAG_ENUM))
        parse_fixed_type(p, tag);
    if (!next_is(p, TOKEN_LEFT_BRACE) && type_is(tag->type, IS_INCOMPLETE))
        uses_extension(p, EXTENSION_FORWARD_ENUM, p->at[-1].loc);
    if (!next_is(p, TOKEN_LEFT_BRACE))
        return tag->type;

    Enumeration e = {.tag = tag, .is_repeated = is_defined(tag)};
    specifiers->declares_tag = tag->is_being_defined = true;
    open_brace(p);
    parse_enumerators(p, &e);
    close_brace(p);
    tag->is_being_defined = false;
    if (e.is_repeated && e.enumerators.count != tag->member_count)
        fail_tag(p, tag, p->at[-1].loc, false);
    tag->member_count = e.enumerators.count;
    if ((UNLIKELY(p->unit->describes_types) || checking(p)) && !e.is_repeated)
        tag->enumerators = arena_copy(&p->unit->arena, e.enumerators.items, tag->member_count * sizeof(Entity *));
    if (UNLIKELY(p->unit->describes_types) && !e.is_repeated)
        VEC_PUSH(&p->unit->arena, &p->unit->enumerations, tag);

    attributes = parse_closing_attributes(p, attributes);
    tag->may_be_unused = attribute_find(attributes, ATTRIBUTE_UNUSED);
    tag->may_alias |= attribute_find(attributes, ATTRIBUTE_MAY_ALIAS) != NULL;
    if (!tag->has_fixed_type)
        complete_enum(tag, underlying_type(p, &e, attributes));
    // Before C23, those that fit an int stay one.
    VEC_EACH(each, &e.enumerators) {
        if (e.has_wide && ((*each)->type != basic(p, TYPE_INT) || p->dialect->standard >= C23)) {
            (*each)->type = tag->type;
            (*each)->value = constant_wrap(tag->type, (*each)->value);
        }
    }
    return tag->type;
}
