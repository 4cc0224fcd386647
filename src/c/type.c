#include "c/type.h"

#include "base/diag.h"

enum { POINTER_SIZE = 8, LARGEST_ATOMIC = 16, LARGEST_VECTOR_ALIGNMENT = 64 };

void types_init(Types *types, Arena *arena, bool unsigned_char) {
#define AS_ROW(kind, text, ir, rank, traits) [TYPE_##kind] = {ir, rank, traits},
    static const struct {
        uint8_t ir, rank;
        uint16_t traits;
    } rows[] = {BASIC_TYPES(AS_ROW)};

    *types = (Types){.arena = arena};
    for (int kind = 0; kind < BASIC_TYPE_COUNT; kind++) {
        int like = kind == TYPE_CHAR && unsigned_char ? TYPE_UCHAR : kind;
        IrType ir = rows[like].ir;
        unsigned size = MAX(ir_type_size(ir), 1);
        types->basic[kind] = (Type){
            .kind = (uint8_t)kind,
            .rank = rows[like].rank,
            .memory_ir = (uint8_t)ir,
            .value_ir = (uint8_t)(kind != TYPE_VOID && size < 4 ? IR_I32 : ir),
            .traits = rows[like].traits,
            .alignment = size,
            .width = (uint8_t)(8 * size),
            .size = size,
            .plain = &types->basic[kind],
        };
    }
}

static Type *derive(Types *types, TypeKind kind, unsigned traits, Type *base) {
    if (UNLIKELY(base->depth >= TYPE_DEPTH_LIMIT))
        diag_fatal(types->arena->pool->diags, NO_LOC, "a type is nested more than %d levels deep", TYPE_DEPTH_LIMIT);
    Type *type = ARENA_NEW(types->arena, Type);
    type->kind = (uint8_t)kind;
    type->traits = (uint16_t)(traits | (base->traits & IS_VARIABLY_MODIFIED));
    type->alignment = base->alignment;
    type->depth = base->depth + 1;
    type->base = base;
    type->plain = type;
    return type;
}

Type *type_new_pointer(Types *types, Type *base) {
    Type *type = derive(types, TYPE_POINTER, IS_POINTER, base);
    type->memory_ir = type->value_ir = IR_I64;
    type->size = type->alignment = POINTER_SIZE;
    type->width = 8 * POINTER_SIZE;
    return base->pointer = type;
}

static Type *plain_copy(Types *types, const Type *type) {
    Type *copy = arena_copy(types->arena, type->plain, sizeof *type);
    copy->plain = copy;
    copy->pointer = copy->next_variant = NULL;
    return copy;
}

Type *type_null_pointer(Types *types) {
    if (!types->null_pointer) {
        types->null_pointer = plain_copy(types, type_pointer_to(types, &types->basic[TYPE_VOID]));
        types->null_pointer->traits |= IS_NULL_POINTER;
    }
    return types->null_pointer;
}

Type *type_array_of(Types *types, Type *element, uint64_t length) {
    Type *type = derive(types, TYPE_ARRAY, IS_DECAYING, element);
    type->length = length;
    type->size = length * element->size;
    return type;
}

Type *type_open_array_of(Types *types, Type *element) {
    return derive(types, TYPE_ARRAY, IS_DECAYING | IS_INCOMPLETE, element);
}

Type *type_variable_array_of(Types *types, Type *element, Entity *size_variable) {
    Type *type = derive(types, TYPE_ARRAY, IS_DECAYING | IS_VARIABLY_MODIFIED, element);
    type->size_variable = size_variable;
    return type;
}

Type *type_complex_of(Types *types, Type *real) {
    Type **known = &types->complex_of[real->kind];
    if (!*known) {
        *known = derive(types, TYPE_COMPLEX, IS_COMPLEX, &types->basic[real->kind]);
        (*known)->length = 2;
        (*known)->size = 2 * real->size;
    }
    return *known;
}

Type *type_vector_of(Types *types, Type *element, uint64_t length) {
    Type *type = derive(types, TYPE_VECTOR, IS_VECTOR, element->plain);
    type->length = length;
    type->size = length * element->size;
    type->alignment = (uint32_t)MIN(type->size, LARGEST_VECTOR_ALIGNMENT);
    // gcc has no register mode for the others.
    if (element->size <= 8 ? length > 1 || !type_is(element, IS_FLOAT) : length == 1 && type_is(element, IS_INTEGER))
        type->memory_ir = type->value_ir = (uint8_t)ir_vector_of_size(type->size);
    if (type->value_ir)
        type->traits |= IS_VECTOR_VALUE;
    return type;
}

Type *type_function_returning(Types *types, Type *result) {
    Type *type = derive(types, TYPE_FUNCTION, IS_DECAYING, result);
    type->size = type->alignment = 1;
    return type;
}

Type *type_with_microsoft_convention(Types *types, const Type *function) {
    Type *copy = plain_copy(types, function);
    copy->is_microsoft = true;
    return copy;
}

Type *type_for_tag(Types *types, Tag *tag) {
    Type *type = ARENA_NEW(types->arena, Type);
    if (tag->kind == TAG_ENUM) {
        *type = types->basic[TYPE_UINT];
        type->pointer = type->next_variant = NULL;
    } else {
        type->kind = tag->kind == TAG_STRUCT ? TYPE_STRUCT : TYPE_UNION;
        type->traits = IS_RECORD;
        type->alignment = 1;
    }
    type->traits |= IS_INCOMPLETE;
    type->plain = type;
    type->tag = tag;
    return type;
}

// ---- Variants

static uint32_t natural_alignment(const Type *plain, unsigned qualifiers) {
    bool is_lock_free = qualifiers & QUALIFIER_ATOMIC && is_power_of_two(plain->size) && plain->size <= LARGEST_ATOMIC;
    return is_lock_free ? MAX((uint32_t)plain->size, plain->alignment) : plain->alignment;
}

// Makes `variant` its plain type again, but for what sets it apart. `own_alignment` is 0 if it has none.
static void fill_variant(Type *variant, const Type *plain, unsigned qualifiers, uint32_t own_alignment) {
    Type *next = variant->next_variant, *pointer = variant->pointer;
    const TypeAlias *alias = variant->alias;
    *variant = *plain;
    variant->alias = alias;
    variant->qualifiers = (uint8_t)qualifiers;
    variant->has_own_alignment = own_alignment;
    variant->alignment = own_alignment ? own_alignment : natural_alignment(plain, qualifiers);
    variant->next_variant = next;
    variant->pointer = pointer;
}

static uint32_t own_alignment_of(const Type *type) {
    return type->has_own_alignment ? type->alignment : 0;
}

static Type *add_variant(Types *types, Type *after, const TypeAlias *alias, unsigned qualifiers,
                         uint32_t own_alignment) {
    Type *variant = ARENA_NEW(types->arena, Type);
    variant->next_variant = after->next_variant;
    variant->alias = alias;
    fill_variant(variant, after->plain, qualifiers, own_alignment);
    return after->next_variant = variant;
}

// The result has the alias of `type`.
static Type *find_variant(Types *types, Type *type, unsigned qualifiers, uint32_t own_alignment) {
    Type *first = type->alias ? type->alias->type : type->plain;
    for (Type *variant = first; variant && variant->alias == first->alias; variant = variant->next_variant)
        if (variant->qualifiers == qualifiers && own_alignment_of(variant) == own_alignment)
            return variant;
    return add_variant(types, first, first->alias, qualifiers, own_alignment);
}

Type *type_aliased(Types *types, Type *target, Name name, SrcLoc loc) {
    Type *last = target->plain;
    while (last->next_variant && !last->next_variant->alias)
        last = last->next_variant;
    TypeAlias *alias = ARENA_NEW(types->arena, TypeAlias);
    *alias =
        (TypeAlias){name, loc, target, add_variant(types, last, alias, target->qualifiers, own_alignment_of(target))};
    return alias->type;
}

void type_complete(Type *plain) {
    plain->traits &= (uint16_t)~IS_INCOMPLETE;
    for (Type *variant = plain->next_variant; variant; variant = variant->next_variant)
        fill_variant(variant, plain, variant->qualifiers, own_alignment_of(variant));
}

// `type` with another base, which has the same size.
static Type *rebased(Types *types, Type *type, Type *base) {
    if (base == type->base)
        return type;
    Type *copy = plain_copy(types, type);
    copy->base = base;
    return find_variant(types, copy, type->qualifiers, own_alignment_of(type));
}

Type *type_qualified(Types *types, Type *type, unsigned qualifiers) {
    if (!(qualifiers & ~type->qualifiers))
        return type;
    if (type->kind == TYPE_ARRAY)
        return rebased(types, type, type_qualified(types, type->base, qualifiers));
    return find_variant(types, type, type->qualifiers | qualifiers, own_alignment_of(type));
}

Type *type_unqualified(Types *types, Type *type) {
    return type->kind == TYPE_ARRAY ? rebased(types, type, type_unqualified(types, type->base)) : type->plain;
}

Type *type_aligned(Types *types, Type *type, uint32_t alignment) {
    return find_variant(types, type, type->qualifiers, alignment);
}

Type *type_aliasing_all(Types *types, Type *type) {
    if (type_is(type, IS_RECORD))
        type->tag->may_alias = true;
    else if (type->kind == TYPE_ARRAY)
        return rebased(types, type, type_aliasing_all(types, type->base));
    bool needs_mark = type_is(type, IS_SCALAR) && !type_is(type, IS_INCOMPLETE);
    return needs_mark ? type_aligned(types, type, type->alignment) : type;
}

// ---- Arithmetic

Type *type_integer_of_size(Types *types, uint64_t size, bool is_signed) {
    switch (size) {
    case 1: return &types->basic[is_signed ? TYPE_SCHAR : TYPE_UCHAR];
    case 2: return &types->basic[is_signed ? TYPE_SHORT : TYPE_USHORT];
    case 4: return &types->basic[is_signed ? TYPE_INT : TYPE_UINT];
    case 8: return &types->basic[is_signed ? TYPE_LONG : TYPE_ULONG];
    case 16: return &types->basic[is_signed ? TYPE_INT128 : TYPE_UINT128];
    default: return NULL;
    }
}

static Type *new_wide_integer(Types *types, unsigned width, bool is_signed) {
    Type *limb = &types->basic[TYPE_ULONG];
    Type *type = derive(types, TYPE_WIDE_INTEGER, IS_WIDE_INTEGER | (is_signed ? IS_SIGNED : 0), limb);
    type->length = width;
    type->size = align_up(width, limb->width) / 8;
    return type;
}

static Type *new_bit_precise(Types *types, unsigned width, bool is_signed) {
    unsigned size = 1;
    while (8 * size < width)
        size *= 2;
    Type *type = plain_copy(types, type_integer_of_size(types, size, is_signed));
    type->traits |= IS_BIT_PRECISE;
    type->width = (uint8_t)width;
    type->alignment = MIN(size, sizeof(uint64_t));
    type->rank = 0;
    return type;
}

Type *type_bit_precise(Types *types, unsigned width, bool is_signed) {
    void **known = name_map_slot(types->arena, &types->bit_precise, (Name){2 * width + is_signed});
    if (!*known)
        *known = (width > WIDEST_INTEGER ? new_wide_integer : new_bit_precise)(types, width, is_signed);
    return *known;
}

Type *type_integer_of_width(Types *types, unsigned width, bool is_signed) {
    Type *usual = width % 8 ? NULL : type_integer_of_size(types, width / 8, is_signed);
    return usual ? usual : type_bit_precise(types, width, is_signed);
}

Type *type_element(const Type *type) {
    while (type->kind == TYPE_ARRAY)
        type = type->base;
    return (Type *)type;
}

Type *type_promoted(Types *types, Type *type) {
    if ((type->traits & (IS_INTEGER | IS_BIT_PRECISE)) != IS_INTEGER)
        return type->plain;
    return &types->basic[type->size < 4 ? TYPE_INT : type->kind];
}

Type *type_promoted_argument(Types *types, Type *type) {
    return type->kind == TYPE_FLOAT ? &types->basic[TYPE_DOUBLE] : type_promoted(types, type);
}

Type *type_common(Types *types, Type *a, Type *b) {
    bool goes_by_width = a->traits & b->traits & IS_INTEGER && a->width != b->width;
    Type *higher = (goes_by_width ? a->width > b->width : a->rank >= b->rank) ? a : b, *lower = higher == a ? b : a;
    if (goes_by_width || !type_is(higher, IS_SIGNED) || type_is(lower, IS_SIGNED))
        return higher;
    if (type_is(higher, IS_BIT_PRECISE))
        return lower;
    return higher->kind == TYPE_LLONG ? &types->basic[TYPE_ULLONG] : type_integer_of_size(types, higher->size, false);
}

// ---- Compatibility

static bool has_fixed_length(const Type *array) {
    return !type_is(array, IS_INCOMPLETE) && !array->size_variable;
}

// GNU C lets a parameter that is a transparent union stand for any of its members.
static bool stands_for(Types *types, const Type *parameter, Type *other) {
    if (parameter->kind != TYPE_UNION || !parameter->tag->is_transparent)
        return false;
    for (uint32_t i = 0; i < parameter->tag->member_count; i++)
        if (types_compatible(types, parameter->tag->members[i].type->plain, other))
            return true;
    return false;
}

static bool callable_without_prototype(Types *types, const Type *function) {
    for (uint32_t i = 0; i < function->parameter_count; i++)
        if (function->parameters[i]->kind != type_promoted_argument(types, function->parameters[i])->kind)
            return false;
    return !function->is_variadic;
}

static bool parameters_compatible(Types *types, const Type *a, const Type *b) {
    if (!a->has_prototype || !b->has_prototype)
        return callable_without_prototype(types, a->has_prototype ? a : b);
    if (a->parameter_count != b->parameter_count || a->is_variadic != b->is_variadic)
        return false;
    for (uint32_t i = 0; i < a->parameter_count; i++) {
        Type *x = a->parameters[i], *y = b->parameters[i];
        if (!types_compatible(types, x, y) && !stands_for(types, x, y) && !stands_for(types, y, x))
            return false;
    }
    return true;
}

bool types_compatible(Types *types, Type *a, Type *b) {
    for (;; a = a->base, b = b->base) {
        if (a->kind != b->kind || (a->qualifiers != b->qualifiers && a->kind != TYPE_FUNCTION))
            return false;
        if (a->plain == b->plain)
            return true;
        switch (a->kind) {
        case TYPE_POINTER:
            if ((a->traits | b->traits) & IS_NULL_POINTER)
                return false;
            break;
        case TYPE_ARRAY:
        case TYPE_VECTOR:
            if (has_fixed_length(a) && has_fixed_length(b) && a->length != b->length)
                return false;
            break;
        case TYPE_FUNCTION:
            if (a->is_microsoft != b->is_microsoft || !parameters_compatible(types, a, b))
                return false;
            break;
        default: return type_is(a, IS_INTEGER) && (!a->tag || !b->tag) && !((a->traits | b->traits) & IS_BIT_PRECISE);
        }
    }
}

static bool members_agree(Types *types, const Type *a, const Type *b) {
    if (a->kind != b->kind || a->size != b->size || a->alignment != b->alignment ||
        a->tag->member_count != b->tag->member_count)
        return false;
    for (uint32_t i = 0; i < a->tag->member_count; i++) {
        const Member *x = &a->tag->members[i], *y = &b->tag->members[i];
        bool are_unnamed_records = x->type->traits & y->type->traits & IS_RECORD && !x->name.id;
        if (x->name.id != y->name.id || x->offset != y->offset || x->bit_width != y->bit_width ||
            !(are_unnamed_records ? members_agree(types, x->type, y->type) : types_compatible(types, x->type, y->type)))
            return false;
    }
    return true;
}

static void set_plain(Type *first, Type *plain) {
    for (Type *variant = first; variant; variant = variant->next_variant)
        variant->plain = plain;
}

// Members may point to the type itself, so the two are taken to be one while they are compared.
bool type_merge_with(Types *types, Type *record, Type *earlier) {
    set_plain(record, earlier);
    bool agree = members_agree(types, record, earlier);
    if (!agree)
        set_plain(record, record);
    return agree;
}

static Type *composite_function(Types *types, Type *a, Type *b) {
    Type *result = type_composite(types, a->base, b->base);
    if (!a->has_prototype || !b->has_prototype)
        return rebased(types, a->has_prototype ? a : b, result);

    Type *merged = rebased(types, a, result);
    for (uint32_t i = 0; i < a->parameter_count; i++) {
        Type *x = a->parameters[i], *y = b->parameters[i];
        Type *parameter = x->kind == y->kind ? type_composite(types, x, y) : x->kind == TYPE_UNION ? x : y;
        if (parameter == x)
            continue;
        if (merged->parameters == a->parameters) {
            merged = plain_copy(types, merged);
            merged->parameters = arena_copy(types->arena, a->parameters, a->parameter_count * sizeof(Type *));
        }
        merged->parameters[i] = parameter;
    }
    return merged;
}

Type *type_composite(Types *types, Type *a, Type *b) {
    if (a->plain == b->plain)
        return a;
    switch (a->kind) {
    case TYPE_POINTER: return rebased(types, a, type_composite(types, a->base, b->base));
    case TYPE_ARRAY: {
        bool b_says_more = type_is(a, IS_INCOMPLETE) || (a->size_variable && has_fixed_length(b));
        Type *element = type_composite(types, a->base, b->base), *fuller = b_says_more ? b : a;
        return element->size == fuller->base->size ? rebased(types, fuller, element) : fuller;
    }
    case TYPE_FUNCTION: return composite_function(types, a, b);
    default: return a;
    }
}
