// A name's binding is its innermost declaration, which points to the one that it hides.
#include "c/parse/parser.h"
#include "c/warn/warn.h"

enum { FIRST_BINDING_COUNT = 8192 };

void grow_bindings(Parser *p, Name name) {
    uint32_t count = MAX(FIRST_BINDING_COUNT, 2 * name.id);
    Binding *bindings = pool_alloc(p->trees.pool, count * sizeof *bindings);
    if (p->binding_count)
        memcpy(bindings, p->bindings, p->binding_count * sizeof *bindings);
    p->bindings = bindings;
    p->binding_count = count;
}

void bind_entity(Parser *p, Entity *entity) {
    Binding *binding = binding_of(p, entity->name);
    entity->scope_depth = p->scope_depth;
    entity->shadowed = binding->entity;
    binding->entity = entity;
    if (p->scope_depth)
        VEC_PUSH(&p->unit->arena, &p->scoped_entities, entity);
}

static const char *kind_of_name(EntityKind kind) {
    switch (kind) {
    case ENTITY_FUNCTION: return "a function";
    case ENTITY_TYPEDEF: return "a type";
    case ENTITY_ENUMERATOR: return "an enumerator";
    default: return "a variable";
    }
}

void report_redeclaration(Parser *p, const Entity *first, EntityKind kind, SrcLoc loc) {
    const char *name = spell(p, first->name), *now = kind_of_name(kind);
    const char *before = kind_of_name(first->kind == ENTITY_REDECLARATION ? first->original->kind : first->kind);
    Diag *diag = strcmp(before, now) == 0
                     ? diag_error(p->diags, loc, "'%s' is declared twice in one scope", name)
                     : diag_error(p->diags, loc, "'%s' is declared as %s, but it is already %s", name, now, before);
    diag_note(diag, first->loc, "the first declaration is here");
}

void bind_new_entity(Parser *p, Entity *entity) {
    const Entity *visible = binding_of(p, entity->name)->entity;
    if (UNLIKELY(visible && visible->scope_depth == p->scope_depth && visible->kind < ENTITY_BUILTIN))
        report_redeclaration(p, visible, entity->kind, entity->loc);
    if (checking(p))
        check_new_name(p, entity);
    bind_entity(p, entity);
}

void bind_tag(Parser *p, Tag *tag) {
    void **slot = name_map_slot(&p->unit->arena, &p->tags, tag->name);
    tag->scope_depth = p->scope_depth;
    tag->shadowed = *slot;
    *slot = tag;
    if (p->scope_depth)
        VEC_PUSH(&p->unit->arena, &p->scoped_tags, tag);
}

void unbind_since(Parser *p, Scope outer) {
    while (p->scoped_entities.count > outer.entities) {
        const Entity *entity = p->scoped_entities.items[--p->scoped_entities.count];
        p->bindings[entity->name.id].entity = entity->shadowed;
    }
    while (p->scoped_tags.count > outer.tags) {
        const Tag *tag = p->scoped_tags.items[--p->scoped_tags.count];
        name_map_find(&p->tags, tag->name)->value = tag->shadowed;
    }
}
