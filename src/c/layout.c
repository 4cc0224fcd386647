// Places the members of a structure or union, as the System V ABI and gcc do. Positions are counted in bits.
#include "c/type.h"

static Uint128 align_bits(Uint128 position, uint32_t alignment_in_bytes) {
    Uint128 mask = (Uint128)alignment_in_bytes * 8 - 1;
    return (position + mask) & ~mask;
}

static uint32_t capped(uint32_t alignment, LayoutRequest request) {
    return request.max_alignment ? MIN(alignment, request.max_alignment) : alignment;
}

static uint32_t member_alignment(const Member *member, LayoutRequest request) {
    // gcc gives `#pragma pack` the last word on a bit-field, even on a packed one.
    bool is_packed = member->is_packed && !(member->is_bit_field && request.max_alignment);
    return capped(MAX(is_packed ? 1 : member->type->alignment, member->alignment), request);
}

static Uint128 place_bit_field(const Member *member, Uint128 position, LayoutRequest request) {
    const Type *type = member->type;
    if (!member->bit_width)
        return align_bits(position, MAX(type->alignment, member->alignment));
    if (member->alignment)
        position = align_bits(position, capped(member->alignment, request));
    if (member->is_packed || request.max_alignment)
        return position;
    // It may not span more units of its type's alignment than the type itself does.
    uint64_t unit = (uint64_t)type->alignment * 8, into_unit = (uint64_t)position & (unit - 1);
    bool spans_more = (into_unit + member->bit_width + unit - 1) / unit > type->size * 8 / unit;
    return spans_more ? align_bits(position, type->alignment) : position;
}

bool type_lay_out(Type *record, LayoutRequest request) {
    Uint128 end = 0;
    uint32_t alignment = MAX(request.alignment, 1);
    for (uint32_t i = 0; i < record->tag->member_count; i++) {
        Member *member = &record->tag->members[i];
        uint32_t own_alignment = member_alignment(member, request);
        Uint128 position = record->kind == TYPE_UNION ? 0 : end;
        position =
            member->is_bit_field ? place_bit_field(member, position, request) : align_bits(position, own_alignment);

        member->offset = (uint64_t)(position / 8);
        member->bit_offset = (uint8_t)(position % 8);
        member->alignment = own_alignment;
        position += member->is_bit_field ? member->bit_width : (Uint128)member->type->size * 8;
        end = MAX(end, position);
        if (!member_is_padding(member))
            alignment = MAX(alignment, own_alignment);
        record->depth = MAX(record->depth, type_is(member->type, IS_POINTER) ? 1 : member->type->depth + 1);
    }
    Uint128 size = align_bits(end, alignment) / 8;
    record->size = (uint64_t)size;
    record->alignment = alignment;
    type_complete(record);
    return size <= OBJECT_SIZE_LIMIT;
}
