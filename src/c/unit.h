// c/unit.h: what the parser and lowering share about one translation unit.
#pragma once

#include "base/diag.h"
#include "c/options.h"
#include "c/tree.h"

// An `asm` outside any function.
typedef struct {
    Str text;
    SrcLoc loc;
} FileAsm;

typedef struct {
    Arena arena; // for what lasts as long as the unit
    Diags *diags;
    const Names *names;
    const COptions *options;
    Types types;
    // Those with something left to do at the end: tentative definitions, inline functions, aliases.
    VEC(Entity *) unfinished;
    VEC(FileAsm) assembly; // what has been read since the caller last emptied this
    TextPieces assembly_pieces;
    bool asks_for_sizes;       // of objects, in a way that waits for the optimizer
    uint32_t global_registers; // as in FuncHeader

    // For debugging information. Only then do typedefs leave a trace in types, and are these lists kept.
    bool describes_types;
    VEC(Type *) cast_types; // and those of `sizeof`
    VEC(Tag *) enumerations;
} Unit;

static inline Str entity_name(const Unit *unit, const Entity *entity) {
    return entity->name.id ? name_text(unit->names, entity->name) : STR("<unnamed>");
}

static inline void unit_finish_later(Unit *unit, Entity *entity) {
    if (!entity->is_listed)
        VEC_PUSH(&unit->arena, &unit->unfinished, entity);
    entity->is_listed = true;
}

static inline bool entity_has(const Entity *entity, AttributeKind kind) {
    return attribute_find(entity->attributes, kind);
}

// The strictest that is asked for, or 0.
static inline uint32_t requested_alignment(const Attribute *list) {
    uint64_t alignment = 0;
    for (; list; list = list->next)
        if (list->kind == ATTRIBUTE_ALIGNED || list->kind == ATTRIBUTE_ALIGNAS)
            alignment = MAX(alignment, list->number);
    return (uint32_t)alignment;
}

// On a variable, an attribute may also lower the alignment.
static inline uint32_t entity_alignment(const Entity *entity) {
    uint32_t requested = requested_alignment(entity->attributes);
    return requested ? requested : entity->type->alignment;
}

// Whether its body is only there to be inlined, so that its address is that of a definition elsewhere.
static inline bool function_is_inline_only(const Entity *function) {
    return function->is_inline && function->linkage == LINKAGE_EXTERNAL && !function->has_external_definition;
}

// Of an inline function that nothing refers to.
static inline bool function_is_needed_anyway(const Entity *function) {
    if (function->linkage == LINKAGE_EXTERNAL)
        return function->has_external_definition;
    return entity_has(function, ATTRIBUTE_USED) || entity_has(function, ATTRIBUTE_CONSTRUCTOR) ||
           entity_has(function, ATTRIBUTE_DESTRUCTOR);
}
