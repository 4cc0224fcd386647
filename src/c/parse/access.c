// The operators that reach objects: `&`, `*`, `[]`, `.`, `->`, and adding to a pointer.
#include "base/words.h"
#include "c/parse/expr.h"
#include "c/warn/warn.h"

Expr *expr_address(Parser *p, Expr *operand, SrcLoc loc) {
    if (UNLIKELY((operand->flags & (EXPR_IS_LVALUE | EXPR_IS_BIT_FIELD)) != EXPR_IS_LVALUE))
        parse_fail(p, loc,
                   operand->flags & EXPR_IS_BIT_FIELD ? "a bit-field has no address"
                                                      : "'&' needs an lvalue, and this value has no address");
    const Expr *whole = operand;
    while (whole->kind == EXPR_MEMBER)
        whole = whole->left;
    if (UNLIKELY(whole->kind == EXPR_LOCAL && whole->entity->is_register))
        diag_error(p->diags, loc, "'%s' is 'register', so it has no address", spell(p, whole->entity->name));
    return expr_address_of(p, operand, type_pointer_to(p->types, operand->type), loc);
}

static Expr *pointee_of(Parser *p, Expr *pointer, SrcLoc loc) {
    Expr *object = expr_wrap(p, EXPR_DEREFERENCE, pointer->type->base, loc, pointer);
    object->flags |= lvalue_flags(object->type);
    return object;
}

Expr *expr_dereference(Parser *p, Expr *operand, SrcLoc loc) {
    operand = expr_value(p, operand);
    if (UNLIKELY(!type_is(operand->type, IS_POINTER)))
        parse_fail(p, loc, "unary '*' needs a pointer, not '%s'", describe(p, operand->type));
    return pointee_of(p, operand, loc);
}

Expr *expr_offset_pointer(Parser *p, Expr *pointer, Expr *index, bool subtracts, SrcLoc loc) {
    const Type *element = pointer->type->base;
    Type *offset_type = basic(p, TYPE_LONG);
    int64_t scale = (int64_t)element->size;
    if (UNLIKELY(type_is(element, IS_INCOMPLETE) && element->kind != TYPE_VOID))
        parse_fail(p, loc, "arithmetic on a pointer to the incomplete type '%s'", describe(p, element));
    if (UNLIKELY(type_has_variable_size(element))) {
        index = expr_compute(p, OP_MULTIPLY, offset_type, index, expr_size_of(p, element, loc), loc);
        scale = 1;
    }
    index = subtracts ? expr_compute_unary(p, OP_NEGATE, offset_type, index, loc) : expr_coerce(p, index, offset_type);
    Expr *sum = expr_pair(p, EXPR_INDEX, pointer->type->plain, loc, pointer, index);
    sum->scale = scale;
    return sum;
}

Expr *expr_subscript(Parser *p, Expr *base, Expr *index, SrcLoc loc) {
    if (UNLIKELY(type_is(base->type, IS_VECTOR))) {
        Type *lane = type_qualified(p->types, base->type->base, base->type->qualifiers);
        base = expr_wrap(p, EXPR_ADDRESS, type_pointer_to(p->types, lane), loc, base);
    }
    base = expr_value(p, base);
    index = expr_value(p, index);
    Expr *pointer = type_is(index->type, IS_POINTER) ? index : base;
    index = pointer == base ? index : base;
    if (UNLIKELY(!type_is(pointer->type, IS_POINTER)))
        parse_fail(p, loc, "'[]' needs an array or a pointer, not '%s'", describe(p, pointer->type));
    if (UNLIKELY(pointer->type->base->kind == TYPE_FUNCTION))
        parse_fail(p, loc, "'[]' cannot be applied to a function");
    if (UNLIKELY(type_is(index->type, IS_WIDE_INTEGER)))
        index = wide_convert(p, index, basic(p, TYPE_LONG));
    if (UNLIKELY(!type_is(index->type, IS_INTEGER)))
        parse_fail(p, loc, "an index must be an integer, not '%s'", describe(p, index->type));
    return pointee_of(p, expr_offset_pointer(p, pointer, index, false, loc), loc);
}

// ---- Members

static COLD _Noreturn void fail_member(Parser *p, const Type *record, Token name) {
    const char *text = spell(p, token_name(name));
    if (!type_is(record, IS_RECORD))
        parse_fail(p, name.loc, "'%s' is not a structure or a union, so it has no member '%s'", describe(p, record),
                   text);
    if (type_is(record, IS_INCOMPLETE)) {
        Diag *diag = diag_error(p->diags, name.loc, "'%s' is incomplete here, so its member '%s' is unknown",
                                describe(p, record->plain), text);
        diag_note(diag, record->tag->loc, "it is declared here, with no members");
        parse_unwind(p);
    }
    Diag *diag = diag_error(p->diags, name.loc, "'%s' has no member named '%s'", describe(p, record->plain), text);
    Suggestion suggestion = {.typed = str_from(text)};
    const NameMap *members = &record->tag->by_name;
    for (uint32_t i = 0; i < members->capacity; i++)
        if (members->entries[i].value)
            suggestion_consider(&suggestion, name_text(p->unit->names, members->entries[i].name));
    if (suggestion.best.length)
        diag_help(diag, "did you mean '%.*s'?", STR_ARGS(suggestion.best));
    parse_unwind(p);
}

const Member *find_member(Parser *p, const Type *record, Token name) {
    const Member *member = type_is(record, IS_RECORD) ? name_map_get(&record->tag->by_name, token_name(name)) : NULL;
    if (UNLIKELY(!member))
        fail_member(p, record, name);
    return member;
}

static COLD _Noreturn void fail_member_operator(Parser *p, const Type *type, bool through_pointer, SrcLoc loc) {
    Diag *diag = through_pointer ? diag_error(p->diags, loc, "'->' needs a pointer, not '%s'", describe(p, type))
                                 : diag_error(p->diags, loc, "'.' needs a structure or a union, not the pointer '%s'",
                                              describe(p, type));
    if (type_is(through_pointer ? type : type->base, IS_RECORD))
        diag_help(diag, "did you mean '%s'?", through_pointer ? "." : "->");
    parse_unwind(p);
}

static unsigned bit_field_flags(const Member *member) {
    if (type_is(member->type, IS_BIT_PRECISE))
        return EXPR_IS_BIT_FIELD;
    bool is_signed = type_is(member->type, IS_SIGNED);
    unsigned value_bits = member->bit_width - is_signed;
    return EXPR_IS_BIT_FIELD | (value_bits < 32 ? EXPR_FITS_INT : member->bit_width == 32 ? EXPR_FITS_UINT : 0);
}

Expr *expr_member(Parser *p, Expr *operand, Token name, bool through_pointer) {
    if (through_pointer)
        operand = expr_value(p, operand);
    if (UNLIKELY(type_is(operand->type, IS_POINTER) != through_pointer))
        fail_member_operator(p, operand->type, through_pointer, name.loc);
    if (through_pointer)
        operand = pointee_of(p, operand, name.loc);
    const Member *member = find_member(p, operand->type, name);
    if (UNLIKELY(member->offset_variable))
        operand = expr_shifted_for(p, operand, member);
    unsigned qualifiers = operand->type->qualifiers & ~QUALIFIER_ATOMIC;
    Type *type = qualifiers ? type_qualified(p->types, member->type, qualifiers) : member->type;

    Expr *expr = expr_wrap(p, EXPR_MEMBER, type, name.loc, operand);
    expr->flags |= lvalue_flags(type) & (operand->flags | EXPR_HAS_EFFECTS);
    if (member->is_bit_field)
        expr->flags |= bit_field_flags(member);
    expr->member = member;
    expr->offset = member->offset;
    return expr;
}
