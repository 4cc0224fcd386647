// Conversions (C17 6.3), casts (6.5.4), and the conversions that assignment allows (6.5.16.1).
#include "c/parse/expr.h"
#include "c/warn/warn.h"

void fail_on_decimal(Parser *p, const Type *type, SrcLoc loc) {
    parse_fail(p, loc, "values of the decimal floating type '%s' are not supported", describe(p, type->plain));
}

Expr *expr_decay(Parser *p, Expr *expr) {
    Type *type = expr->type;
    if (type_is(type, IS_DECIMAL))
        fail_on_decimal(p, type, expr->loc);
    if (type->kind == TYPE_VOID)
        return expr;
    if (type_is(type, IS_BIT_PRECISE)) {
        bool is_exact = expr_is_constant(expr) || expr->kind == EXPR_CONVERT || expr->flags & EXPR_IS_BIT_FIELD;
        return is_exact ? expr : expr_wrap(p, EXPR_CONVERT, type->plain, expr->loc, expr);
    }
    if (!type_is(type, IS_DECAYING))
        parse_fail(p, expr->loc, "this value has the incomplete type '%s'", describe(p, type));
    if (UNLIKELY(expr->kind == EXPR_LOCAL && expr->entity->is_register))
        diag_error(p->diags, expr->loc, "the array '%s' is 'register', so it has no address",
                   spell(p, expr->entity->name));
    Type *pointer = type_pointer_to(p->types, type->kind == TYPE_ARRAY ? type->base : type);
    return expr_address_of(p, expr, pointer, expr->loc);
}

Expr *expr_convert(Parser *p, Expr *value, Type *type) {
    unsigned traits = value->type->traits | type->traits;
    if (UNLIKELY(traits & (IS_COMPLEX | IS_WIDE_INTEGER)))
        return traits & IS_WIDE_INTEGER ? wide_convert(p, value, type) : complex_convert(p, value, type);
    if (expr_is_constant(value) && !(p->dialect->rounding_math && type_is(type, IS_FLOAT)))
        return expr_constant(p, type, constant_convert(type, value->type, value->bits), value->loc);
    if (value->type == type && !(value->flags & ~(EXPR_HAS_EFFECTS | EXPR_IS_REWRITTEN | EXPR_FORM)))
        return value;
    return expr_wrap(p, EXPR_CONVERT, type, value->loc, value);
}

Expr *expr_reinterpret(Parser *p, Expr *value, Type *type) {
    if (expr_is_constant(value) && type_is(type, IS_IR_VALUE)) {
        Uint128 bits = constant_wrap(type_integer_of_size(p->types, type->size, type_is(type, IS_SIGNED)), value->bits);
        return expr_constant(p, type, bits, value->loc);
    }
    return expr_wrap(p, EXPR_REINTERPRET, type, value->loc, value);
}

static Expr *cast_to_union(Parser *p, Expr *value, Type *type, SrcLoc loc) {
    for (const Member *member = type->tag->members; member < type->tag->members + type->tag->member_count; member++) {
        if (member->is_bit_field || !types_compatible(p->types, member->type->plain, value->type->plain))
            continue;
        Expr *literal = expr_empty_literal(p, type, loc);
        literal->flags = effects_of(value);
        VEC_PUSH(&p->trees, &literal->initializer->items, (InitItem){.type = member->type, .value = value});
        return literal;
    }
    return NULL;
}

// NULL if there is no such cast.
static Expr *cast_aggregate(Parser *p, Expr *value, Type *type, SrcLoc loc) {
    const Type *from = value->type;
    if (type_is(type, IS_RECORD) && from->plain == type)
        return expr_reinterpret(p, value, type);
    if (type->kind == TYPE_UNION)
        return cast_to_union(p, value, type, loc);
    bool has_bits = type_is(type, IS_VECTOR | IS_INTEGER) && type_is(from, IS_VECTOR | IS_INTEGER);
    return has_bits && type->size == from->size ? expr_reinterpret(p, value, type) : NULL;
}

Expr *expr_cast(Parser *p, Expr *operand, Type *type, SrcLoc loc) {
    type = type->plain;
    if (type->kind == TYPE_VOID)
        return expr_wrap(p, EXPR_CONVERT, type, loc, operand);
    Expr *value = expr_value(p, operand), *result = NULL;
    const Type *from = value->type;
    unsigned traits = from->traits | type->traits;
    if (type_is(type, IS_INCOMPLETE))
        parse_fail(p, loc, "cannot cast to the incomplete type '%s'", describe(p, type));
    if (UNLIKELY(!type_is(from, IS_SCALAR) || !type_is(type, IS_SCALAR)))
        result = cast_aggregate(p, value, type, loc);
    else if (!(traits & IS_POINTER && traits & (IS_FLOAT | IS_COMPLEX)))
        result = expr_convert(p, value, type);
    if (!result && type_is(type, IS_DECIMAL))
        fail_on_decimal(p, type, loc);
    if (!result)
        parse_fail(p, loc, "cannot cast '%s' to '%s'", describe(p, from), describe(p, type));
    if (from->traits & type->traits & IS_POINTER && expr_is_constant(result))
        result->flags |= EXPR_WAS_POINTER;
    return result;
}

Expr *expr_condition(Parser *p, Expr *expr) {
    Expr *value = expr_value(p, expr);
    if (LIKELY(type_is(value->type, IS_IR_VALUE)))
        return value;
    if (!type_is(value->type, IS_ARITHMETIC))
        parse_fail(p, value->loc, "a condition must be a number or a pointer, not '%s'", describe(p, value->type));
    return expr_convert(p, value, basic(p, TYPE_BOOL));
}

bool expr_is_null_pointer(const Expr *value) {
    const Type *type = value->type;
    if (type_is(type, IS_NULL_POINTER))
        return true;
    return expr_is_constant(value) && !value->bits && !(value->flags & EXPR_WAS_POINTER) &&
           (type_is(type, IS_INTEGER) ||
            (type_is(type, IS_POINTER) && type->base->kind == TYPE_VOID && !type->base->qualifiers));
}

// ---- As if by assignment

static const char *describe_conversion(Parser *p, const Expr *value, const Type *type, Purpose purpose) {
    const char *from = describe(p, value->type->plain), *to = describe(p, type->plain);
    const char *callee = purpose.callee && purpose.callee->name.id ? spell(p, purpose.callee->name) : NULL;
    switch (purpose.kind) {
    case FOR_ASSIGNMENT: return arena_format(&p->trees, "assigning '%s' to '%s'", from, to);
    case FOR_INITIALIZER: return arena_format(&p->trees, "initializing '%s' with '%s'", to, from);
    case FOR_RETURN: return arena_format(&p->trees, "returning '%s' from a function that returns '%s'", from, to);
    default:
        return arena_format(&p->trees, "passing '%s' as argument %u of %s, which takes '%s',", from, purpose.position,
                            callee ? arena_format(&p->trees, "'%s'", callee) : "a function", to);
    }
}

static void note_callee(Diag *diag, Purpose purpose) {
    if (purpose.kind == FOR_ARGUMENT && purpose.callee && purpose.callee->loc.offset)
        diag_note(diag, purpose.callee->loc, "the function is declared here");
}

static COLD void warn_of_conversion(Parser *p, Warning warning, const char *problem, const Expr *value,
                                    const Type *type, Purpose purpose) {
    if (diag_is_enabled(p->diags, warning))
        note_callee(diag_constraint(p->diags, warning, value->loc, "%s %s",
                                    describe_conversion(p, value, type, purpose), problem),
                    purpose);
}

static bool pointees_agree(Parser *p, Type *to, Type *from) {
    return to->plain == from->plain || to->kind == TYPE_VOID || from->kind == TYPE_VOID ||
           types_compatible(p->types, type_unqualified(p->types, to), type_unqualified(p->types, from));
}

static void check_pointers(Parser *p, const Expr *value, Type *type, Purpose purpose) {
    Type *to = type->base, *from = value->type->base;
    unsigned lost = from->qualifiers & ~type_element(to)->qualifiers & (QUALIFIER_CONST | QUALIFIER_VOLATILE);
    bool agree = pointees_agree(p, to, from);
    if (is_pedantic(p) && agree && (to->kind == TYPE_FUNCTION) != (from->kind == TYPE_FUNCTION) &&
        !expr_is_null_pointer(value))
        report_extension(p, EXTENSION_FUNCTION_AS_OBJECT, value->loc);
    if (!agree && !(to->traits & from->traits & IS_INTEGER && to->rank == from->rank))
        warn_of_conversion(p, WARN_INCOMPATIBLE_POINTER_TYPES, "mixes incompatible pointer types", value, type,
                           purpose);
    else if (lost && from->kind != TYPE_FUNCTION)
        warn_of_conversion(p, WARN_DISCARDED_QUALIFIERS,
                           lost & QUALIFIER_CONST ? "discards 'const'" : "discards 'volatile'", value, type, purpose);
    else if (!agree)
        warn_of_conversion(p, WARN_POINTER_SIGN, "mixes pointers that differ in signedness", value, type, purpose);
}

// It is passed as its first member is.
static Expr *pass_as_transparent_union(Parser *p, Expr *value, const Tag *tag) {
    for (const Member *member = tag->members; member < tag->members + tag->member_count; member++) {
        Type *type = member->type->plain;
        bool fits = types_compatible(p->types, type, value->type->plain) ||
                    (type_is(type, IS_POINTER) &&
                     (expr_is_null_pointer(value) ||
                      (type_is(value->type, IS_POINTER) && pointees_agree(p, type->base, value->type->base))));
        if (fits)
            return type_is(type, IS_SCALAR) ? expr_convert(p, value, type) : value;
    }
    return NULL;
}

static COLD _Noreturn void fail_conversion(Parser *p, const Expr *value, const Type *type, Purpose purpose) {
    const Type *from = value->type;
    if (type_is(type, IS_DECIMAL))
        fail_on_decimal(p, type, value->loc);
    if (from->kind == TYPE_VOID)
        parse_fail(p, value->loc, "this expression is void, so it has no value to use");
    Diag *diag =
        diag_error(p->diags, value->loc, "%s mixes incompatible types", describe_conversion(p, value, type, purpose));
    if (type_is(type, IS_POINTER) && type->base->plain == from->plain)
        diag_help(diag, "take its address with '&'");
    else if (type_is(from, IS_POINTER) && from->base->plain == type->plain)
        diag_help(diag, "dereference it with '*'");
    note_callee(diag, purpose);
    parse_unwind(p);
}

Expr *expr_convert_implicitly(Parser *p, Expr *expr, Type *type, Purpose purpose) {
    Expr *value = expr_value(p, expr);
    Type *from = value->type->plain;
    type = type->plain;
    if (UNLIKELY(type_is(type, IS_NULL_POINTER)
                     ? !expr_is_null_pointer(value)
                     : type_is(from, IS_NULL_POINTER) && !type_is(type, IS_POINTER) && type->kind != TYPE_BOOL))
        fail_conversion(p, value, type, purpose);
    if (type_is(type, IS_POINTER) && type_is(from, IS_POINTER | IS_INTEGER)) {
        if (type_is(from, IS_POINTER))
            check_pointers(p, value, type, purpose);
        else if (!expr_is_null_pointer(value))
            warn_of_conversion(p, WARN_INT_CONVERSION, "makes a pointer from an integer without a cast", value, type,
                               purpose);
        return expr_coerce(p, value, type);
    }
    if (type_is(type, IS_INTEGER) && type_is(from, IS_POINTER)) {
        if (type->kind != TYPE_BOOL)
            warn_of_conversion(p, WARN_INT_CONVERSION, "makes an integer from a pointer without a cast", value, type,
                               purpose);
        return expr_coerce(p, value, type);
    }
    if (type_is(type, IS_ARITHMETIC) && type_is(from, IS_ARITHMETIC))
        return expr_coerce(p, value, type);
    if (type_is(type, IS_RECORD) && from == type)
        return value;
    if (type->traits & from->traits & IS_VECTOR && type->size == from->size && type->length == from->length &&
        type_is(type->base, IS_FLOAT) == type_is(from->base, IS_FLOAT))
        return value;
    Expr *passed = NULL;
    if (purpose.kind == FOR_ARGUMENT && type->kind == TYPE_UNION && type->tag->is_transparent)
        passed = pass_as_transparent_union(p, value, type->tag);
    if (!passed)
        fail_conversion(p, value, type, purpose);
    return passed;
}
