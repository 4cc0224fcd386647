// The pragmas that change layout and linkage.
#include "base/words.h"
#include "c/parse/declaration.h"
#include "c/parse/expr.h"

enum { LARGEST_PACKING = 16 };

struct PackEntry {
    Name name;
    uint32_t max_alignment;
};

static Str word_text(const Parser *p, Token token) {
    return token.kind == TOKEN_IDENTIFIER || token_is_keyword(token) ? name_text(p->unit->names, token_name(token))
                                                                     : STR("");
}

static bool take_word(Parser *p, const char *word) {
    return str_equal(word_text(p, *p->at), str_from(word)) && take_if(p, p->at->kind);
}

// Each of these gives false if the pragma is malformed.

static bool parse_packing(Parser *p) {
    if (!next_is(p, TOKEN_NUMBER))
        return false;
    const Entity *number = number_of(p, take(p));
    if (!type_is(number->type, IS_INTEGER) || number->value > LARGEST_PACKING || number->value & (number->value - 1))
        return false;
    p->max_alignment = (uint32_t)number->value;
    return true;
}

static bool parse_pack_push(Parser *p) {
    VEC_PUSH(&p->unit->arena, &p->pack_stack, (struct PackEntry){.max_alignment = p->max_alignment});
    while (take_if(p, TOKEN_COMMA)) {
        if (next_is(p, TOKEN_IDENTIFIER))
            VEC_LAST(&p->pack_stack).name = token_name(take(p));
        else if (!parse_packing(p))
            return false;
    }
    return true;
}

static bool parse_pack_pop(Parser *p) {
    uint32_t count = p->pack_stack.count;
    if (take_if(p, TOKEN_COMMA) && next_is(p, TOKEN_IDENTIFIER))
        for (Name name = token_name(take(p)); count && p->pack_stack.items[count - 1].name.id != name.id;)
            count--;
    if (!count)
        return false;
    p->pack_stack.count = count - 1;
    p->max_alignment = p->pack_stack.items[count - 1].max_alignment;
    return true;
}

static bool parse_pack(Parser *p) {
    if (!take_if(p, TOKEN_LEFT_PAREN))
        return false;
    if (take_if(p, TOKEN_RIGHT_PAREN)) {
        p->max_alignment = 0;
        return true;
    }
    bool is_sound = take_word(p, "push")  ? parse_pack_push(p)
                    : take_word(p, "pop") ? parse_pack_pop(p)
                                          : parse_packing(p);
    return is_sound && take_if(p, TOKEN_RIGHT_PAREN);
}

static bool parse_visibility(Parser *p) {
    if (take_word(p, "pop"))
        return p->visibility_stack.count && p->visibility_stack.count--;
    if (!take_word(p, "push") || !take_if(p, TOKEN_LEFT_PAREN) || !word_text(p, *p->at).length)
        return false;
    Token word = take(p);
    Attribute *visibility = attribute_new(p, ATTRIBUTE_VISIBILITY, word.loc, NULL);
    visibility->number = visibility_named(p, word_text(p, word), word.loc);
    VEC_PUSH(&p->unit->arena, &p->visibility_stack, visibility);
    return take_if(p, TOKEN_RIGHT_PAREN);
}

static Entity *linked_entity(Parser *p, Name name) {
    Entity *entity = binding_of(p, name)->entity;
    entity = entity && entity->kind == ENTITY_REDECLARATION ? entity->original : entity;
    return entity && entity->linkage ? entity : NULL;
}

// Gives a name an attribute, now or when it is declared.
static Attribute *attach(Parser *p, Token name, AttributeKind kind) {
    Entity *entity = linked_entity(p, token_name(name));
    void **pending = entity ? NULL : name_map_slot(&p->unit->arena, &p->pragma_attributes, token_name(name));
    Attribute *attribute = attribute_new(p, kind, name.loc, entity ? entity->attributes : *pending);
    if (entity)
        entity->attributes = attribute;
    else
        *pending = attribute;
    return attribute;
}

static bool parse_weak(Parser *p) {
    if (!next_is(p, TOKEN_IDENTIFIER))
        return false;
    Token name = take(p);
    attach(p, name, ATTRIBUTE_WEAK);
    if (!take_if(p, TOKEN_ASSIGN))
        return true;
    if (!next_is(p, TOKEN_IDENTIFIER))
        return false;
    // The alias is made whether or not the name is ever declared.
    Entity *alias =
        declare_runtime_function(p, word_text(p, name), type_function_returning(p->types, basic(p, TYPE_VOID)));
    Attribute *target =
        attribute_new(p, ATTRIBUTE_ALIAS, name.loc, attribute_new(p, ATTRIBUTE_WEAK, name.loc, alias->attributes));
    target->text = word_text(p, take(p));
    alias->attributes = target;
    alias->is_defined = p->has_aliases = true;
    unit_finish_later(p->unit, alias);
    return true;
}

static bool parse_redefine_extname(Parser *p) {
    if (!next_is(p, TOKEN_IDENTIFIER) || p->at[1].kind != TOKEN_IDENTIFIER)
        return false;
    Attribute *symbol = attach(p, take(p), ATTRIBUTE_ASM_NAME);
    symbol->text = word_text(p, take(p));
    return true;
}

// The preprocessor has left the name of a `GCC` pragma, and the features that hold after it.
static bool parse_options_change(Parser *p) {
    Str name = word_text(p, take(p));
    if (str_equal(name, STR("push_options")))
        VEC_PUSH(&p->unit->arena, &p->unoptimized_stack, p->is_unoptimized);
    else if (str_equal(name, STR("pop_options")) && p->unoptimized_stack.count)
        p->is_unoptimized = p->unoptimized_stack.items[--p->unoptimized_stack.count];
    else if (str_equal(name, STR("reset_options")))
        p->is_unoptimized = false;
    return (p->features = (FeatureSet)number_of(p, take(p))->value);
}

static bool parse_pragma_words(Parser *p) {
    if (take_word(p, "pack"))
        return parse_pack(p);
    if (word_is_among("target push_options pop_options reset_options ", word_text(p, *p->at)))
        return parse_options_change(p);
    if (take_word(p, "weak"))
        return parse_weak(p);
    if (take_word(p, "redefine_extname"))
        return parse_redefine_extname(p);
    bool is_gcc = take_word(p, "GCC");
    if (is_gcc && take_word(p, "visibility"))
        return parse_visibility(p);
    if (is_gcc && take_word(p, "optimize")) {
        PathChoice path = parse_optimize_options(p);
        p->is_unoptimized = path ? path == PATH_QUICK : p->is_unoptimized;
        return true;
    }
    diag_error(p->diags, here(p), "the pragma '%.*s' is not supported", STR_ARGS(word_text(p, *p->at)));
    return true;
}

void parse_pragma(Parser *p) {
    SrcLoc loc = take(p).loc;
    if (!parse_pragma_words(p))
        diag_warning(p->diags, WARN_PRAGMAS, loc, "this pragma is malformed, or pops what was never pushed");
    while (!take_if(p, TOKEN_PRAGMA_END) && !next_is(p, TOKEN_END))
        take(p);
}

void apply_pragmas(Parser *p, Entity *entity) {
    if (entity->linkage != LINKAGE_EXTERNAL)
        return;
    const Attribute *visibility = p->visibility_stack.count ? VEC_LAST(&p->visibility_stack) : NULL;
    entity->attributes = attributes_joined(p, name_map_get(&p->pragma_attributes, entity->name), visibility);
}
