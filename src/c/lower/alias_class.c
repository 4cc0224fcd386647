// What an lvalue's type and path say of the memory that it may name (C17 6.5p7). Where gcc in practice lets a program
// pun, so does this; and in some more places, where it costs little.
#include "c/lower/lowerer.h"

// The same for all pointers, and for integers of one size; 0 for characters.
static uint32_t kind_of(const Type *type) {
    static_assert((int)IR_F128 < CLASS_KINDS, "a scalar's kind is its type in the IR");
    if (type_is(type, IS_POINTER))
        return IR_I8;
    if (type->size == 1 || !type_is(type, IS_REAL))
        return 0;
    return type->size == 2 ? IR_I16 : type->memory_ir;
}

static bool may_hold_anything(const Type *type) {
    return type->kind == TYPE_UNION || type_is(type, IS_VECTOR) || type_aliases_all(type);
}

// The pointer that a DEREFERENCE starts from.
static const Expr *unindexed(const Expr *pointer) {
    while (pointer->kind == EXPR_INDEX)
        pointer = pointer->left;
    return pointer;
}

static uint32_t class_of_field(Lowerer *l, uint32_t kind, const Expr *field) {
    Tag *tag = field->left->type->tag;
    if (!tag->alias_number && l->record_count + 1 < CLASS_RECORDS)
        tag->alias_number = ++l->record_count;
    bool is_plain = field->offset + 1 < CLASS_FIELDS && !field->member->through && !field->member->offset_variable &&
                    field->type->size;
    return is_plain ? alias_class(kind, (uint32_t)field->offset + 1, tag->alias_number) : kind;
}

// The walk goes outward. The field that counts is the innermost that is in no union.
static uint32_t class_of(Lowerer *l, const Expr *lvalue) {
    uint32_t kind = kind_of(lvalue->type);
    const Expr *field = NULL;
    bool has_index = false, is_element = false; // the second: there is one between the scalar and `field`
    for (const Expr *part = lvalue; part;) {
        if (type_aliases_all(part->type))
            return 0;
        if (may_hold_anything(part->type))
            kind = 0, field = NULL;
        if (part->kind == EXPR_MEMBER) {
            if (part->member && part->member->through) // which may be a union
                kind = 0, field = NULL;
            if (!field && part->member)
                field = part, is_element = has_index;
            part = part->left;
            continue;
        }
        const Expr *pointer = part->kind == EXPR_DEREFERENCE ? unindexed(part->left) : NULL;
        if (pointer && pointer->kind == EXPR_CONVERT && !field)
            return 0;
        part = pointer && pointer->kind == EXPR_ADDRESS ? pointer->left : NULL;
        if (part && part->type->kind != TYPE_ARRAY && !field) // `(&s->first)[i]` may reach the others
            return 0;
        has_index = true;
    }
    // An array of bytes may hold whole records.
    return !field || (is_element && !kind) ? kind : class_of_field(l, kind, field);
}

void hint_alias_class(Lowerer *l, const Expr *lvalue) {
    if (lvalue->kind != EXPR_LOCAL && !(lvalue->flags & EXPR_IS_BIT_FIELD) &&
        is_plain_scalar((Lvalue){.type = lvalue->type}))
        ir_hint(l->func, class_of(l, lvalue));
}
