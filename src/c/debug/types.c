// Types (DWARF 5 chapter 5). Writing one only asks for those that it refers to, so nothing here recurses.
#include "c/debug/describer.h"

// The type that qualifiers were added to: as a typedef names it, or plain.
static const Type *as_named(const Type *type) {
    return type->alias ? type->alias->type : type->plain;
}

static unsigned added_qualifiers(const Type *type) {
    return type->qualifiers & ~as_named(type)->qualifiers;
}

DwarfLabel want_type(Describer *d, const Type *type) {
    if (!added_qualifiers(type))
        type = as_named(type);
    if (type->kind == TYPE_VOID && type == type->plain)
        return (DwarfLabel){0};
    Str key = {(const char *)&type, sizeof(const Type *)};
    WantedTypes *types = type_is(type, IS_VARIABLY_MODIFIED) ? &d->variable_types : &d->fixed_types;
    DwarfLabel label = {map_get(&types->labels, key)};
    if (label.index)
        return label;

    label = dwarf_new_label(d->dwarf);
    key.data = arena_copy(&d->arena, key.data, key.length);
    *map_slot(&d->arena, &types->labels, key) = label.index;
    VEC_PUSH(&d->arena, &types->unwritten, (WantedType){type, label});
    return label;
}

void put_type(Describer *d, const Type *type) {
    dwarf_reference(d->dwarf, DW_AT_type, want_type(d, type));
}

static void write_entry_of_type(Describer *d, DwarfTag tag, const Type *type) {
    dwarf_begin_entry(d->dwarf, tag);
    put_type(d, type);
    dwarf_end_entry(d->dwarf);
}

// ---- Qualifiers and typedefs

static void write_qualified(Describer *d, const Type *type) {
    static const uint8_t tags[] = {[QUALIFIER_CONST] = DW_TAG_const_type,
                                   [QUALIFIER_VOLATILE] = DW_TAG_volatile_type,
                                   [QUALIFIER_RESTRICT] = DW_TAG_restrict_type,
                                   [QUALIFIER_ATOMIC] = DW_TAG_atomic_type};
    unsigned left = added_qualifiers(type);
    for (; !is_power_of_two(left); left &= left - 1) {
        DwarfLabel rest = dwarf_new_label(d->dwarf);
        dwarf_begin_entry(d->dwarf, tags[left & -left]);
        dwarf_reference(d->dwarf, DW_AT_type, rest);
        dwarf_end_entry(d->dwarf);
        dwarf_place_label(d->dwarf, rest);
    }
    write_entry_of_type(d, tags[left], as_named(type));
}

static void write_typedef(Describer *d, const TypeAlias *alias) {
    dwarf_begin_entry(d->dwarf, DW_TAG_typedef);
    put_name(d, alias->name);
    put_declaration_place(d, alias->loc);
    put_type(d, alias->target);
    if (alias->target->has_own_alignment)
        dwarf_unsigned(d->dwarf, DW_AT_alignment, alias->target->alignment);
    dwarf_end_entry(d->dwarf);
}

// ---- Scalars

static unsigned encoding_of(const Type *type) {
    if (type->kind == TYPE_COMPLEX)
        return DW_ATE_complex_float;
    if (type->kind == TYPE_BOOL)
        return DW_ATE_boolean;
    if (type_is(type, IS_FLOAT))
        return DW_ATE_float;
    if (type->size == 1 && !type_is(type, IS_BIT_PRECISE))
        return type_is(type, IS_SIGNED) ? DW_ATE_signed_char : DW_ATE_unsigned_char;
    return type_is(type, IS_SIGNED) ? DW_ATE_signed : DW_ATE_unsigned;
}

// gdb tells `long double` from `_Float128` by the name, and knows their complex types only as gcc spells them.
static void write_arithmetic(Describer *d, const Type *type) {
    bool is_complex = type->kind == TYPE_COMPLEX;
    const char *real = type_text(&d->arena, d->unit->names, is_complex ? type->base : type);
    dwarf_begin_entry(d->dwarf, DW_TAG_base_type);
    dwarf_string(d->dwarf, DW_AT_name, str_from(is_complex ? arena_concat(&d->arena, "complex ", real) : real));
    dwarf_unsigned(d->dwarf, DW_AT_encoding, encoding_of(type));
    dwarf_unsigned(d->dwarf, DW_AT_byte_size, type->size);
    if (type_is(type, IS_BIT_PRECISE) && type->size <= sizeof(uint64_t)) // gdb refuses to cut wider ones
        dwarf_unsigned(d->dwarf, DW_AT_bit_size, type->width);
    dwarf_end_entry(d->dwarf);
}

static void write_pointer(Describer *d, const Type *type) {
    dwarf_begin_entry(d->dwarf, DW_TAG_pointer_type);
    dwarf_unsigned(d->dwarf, DW_AT_byte_size, type->size);
    put_type(d, type->base);
    dwarf_end_entry(d->dwarf);
}

// ---- Arrays and functions

// False if the variable that holds it is out of reach.
static bool push_size(Describer *d, DwarfExpression *expression, const Type *type) {
    if (type_has_variable_size(type))
        return push_contents(d, expression, type->size_variable);
    dwarf_push_with_operand(expression, DW_OP_constu, MAX(type->size, 1)); // it may become a divisor
    return true;
}

static void put_length(Describer *d, const Type *array) {
    DwarfExpression length = {0};
    if (!type_has_variable_size(array)) {
        if (!type_is(array, IS_INCOMPLETE))
            dwarf_unsigned(d->dwarf, DW_AT_count, array->length);
    } else if (push_size(d, &length, array) && push_size(d, &length, array->base)) {
        dwarf_push_operation(&length, DW_OP_div);
        dwarf_expression(d->dwarf, DW_AT_count, &length);
    }
}

static void write_array(Describer *d, const Type *type) {
    dwarf_begin_entry(d->dwarf, DW_TAG_array_type);
    put_type(d, type->base);
    dwarf_flag(d->dwarf, DW_AT_GNU_vector, type->kind == TYPE_VECTOR);
    dwarf_begin_children(d->dwarf);
    dwarf_begin_entry(d->dwarf, DW_TAG_subrange_type);
    put_type(d, &d->unit->types.basic[TYPE_ULONG]);
    put_length(d, type);
    dwarf_end_entry(d->dwarf);
    dwarf_end_children(d->dwarf);
}

static void write_function_type(Describer *d, const Type *type) {
    bool takes_more = type->is_variadic || !type->has_prototype;
    dwarf_begin_entry(d->dwarf, DW_TAG_subroutine_type);
    put_type(d, type->base);
    dwarf_flag(d->dwarf, DW_AT_prototyped, type->has_prototype);
    if (!type->parameter_count && !takes_more) {
        dwarf_end_entry(d->dwarf);
        return;
    }
    dwarf_begin_children(d->dwarf);
    for (uint32_t i = 0; i < type->parameter_count; i++)
        write_entry_of_type(d, DW_TAG_formal_parameter, type->parameters[i]);
    if (takes_more) {
        dwarf_begin_entry(d->dwarf, DW_TAG_unspecified_parameters);
        dwarf_end_entry(d->dwarf);
    }
    dwarf_end_children(d->dwarf);
}

// ---- Structures, unions and enumerations

static void write_member(Describer *d, const Member *member) {
    DwarfExpression shift = {0};
    // DWARF can give a bit-field only a constant place.
    if (member->offset_variable && (member->is_bit_field || !push_contents(d, &shift, member->offset_variable)))
        return;
    dwarf_begin_entry(d->dwarf, DW_TAG_member);
    put_name(d, member->name);
    put_type(d, member->declared_type ? member->declared_type : member->type);
    if (member->offset_variable) {
        dwarf_push_operation(&shift, DW_OP_plus);
        dwarf_push_with_operand(&shift, DW_OP_plus_uconst, member->offset);
        dwarf_expression(d->dwarf, DW_AT_data_member_location, &shift);
    } else if (member->is_bit_field) {
        dwarf_unsigned(d->dwarf, DW_AT_bit_size, member->bit_width);
        dwarf_unsigned(d->dwarf, DW_AT_data_bit_offset, 8 * member->offset + member->bit_offset);
    } else {
        dwarf_unsigned(d->dwarf, DW_AT_data_member_location, member->offset);
    }
    dwarf_end_entry(d->dwarf);
}

static void write_enumerator(Describer *d, const Entity *enumerator, const Type *enumeration) {
    dwarf_begin_entry(d->dwarf, DW_TAG_enumerator);
    put_name(d, enumerator->name);
    if (type_is(enumeration, IS_SIGNED))
        dwarf_signed(d->dwarf, DW_AT_const_value, (int64_t)enumerator->value);
    else
        dwarf_unsigned(d->dwarf, DW_AT_const_value, (uint64_t)enumerator->value);
    dwarf_end_entry(d->dwarf);
}

static void write_tagged(Describer *d, const Type *type) {
    static const uint8_t tags[] = {
        [TAG_STRUCT] = DW_TAG_structure_type, [TAG_UNION] = DW_TAG_union_type, [TAG_ENUM] = DW_TAG_enumeration_type};
    const Tag *tag = type->tag;
    dwarf_begin_entry(d->dwarf, tags[tag->kind]);
    put_name(d, tag->name);
    if (type_is(type, IS_INCOMPLETE)) {
        dwarf_flag(d->dwarf, DW_AT_declaration, true);
    } else {
        put_declaration_place(d, tag->loc);
        DwarfExpression size = {0};
        if (type_has_variable_size(type) && push_size(d, &size, type))
            dwarf_expression(d->dwarf, DW_AT_byte_size, &size);
        else
            dwarf_unsigned(d->dwarf, DW_AT_byte_size, type->size);
        if (tag->kind == TAG_ENUM)
            put_type(d, &d->unit->types.basic[type->kind]);
    }
    if (!tag->member_count) {
        dwarf_end_entry(d->dwarf);
        return;
    }
    dwarf_begin_children(d->dwarf);
    for (uint32_t i = 0; i < tag->member_count; i++) {
        if (tag->kind == TAG_ENUM)
            write_enumerator(d, tag->enumerators[i], type);
        else if (!member_is_padding(&tag->members[i]))
            write_member(d, &tag->members[i]);
    }
    dwarf_end_children(d->dwarf);
}

// DWARF has no such type, so it is shown as an array of its two parts.
static bool is_complex_integer(const Type *type) {
    return type->kind == TYPE_COMPLEX && !type_is(type->base, IS_FLOAT);
}

static void write_type(Describer *d, const Type *type) {
    if (added_qualifiers(type))
        write_qualified(d, type);
    else if (type->alias)
        write_typedef(d, type->alias);
    else if (type_is(type, IS_RECORD) || type_is_enum(type))
        write_tagged(d, type);
    else if (type->kind == TYPE_POINTER)
        write_pointer(d, type);
    else if (type->kind == TYPE_ARRAY || type->kind == TYPE_VECTOR || is_complex_integer(type))
        write_array(d, type);
    else if (type->kind == TYPE_FUNCTION)
        write_function_type(d, type);
    else
        write_arithmetic(d, type);
}

void write_types(Describer *d, WantedTypes *types) {
    for (uint32_t i = 0; i < types->unwritten.count; i++) {
        dwarf_place_label(d->dwarf, types->unwritten.items[i].label);
        write_type(d, types->unwritten.items[i].type);
    }
    types->unwritten.count = 0;
}
