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

// Microsoft's compiler gives a run of bit-fields a whole object of their type, and shares it with no other size.
typedef struct {
    uint64_t size; // 0: none is open
    Uint128 end;
    bool was_closed; // by the last member, which had no width
} BitUnit;

static Uint128 place_as_microsoft(const Member *member, Uint128 position, uint32_t alignment, BitUnit *unit) {
    uint64_t size = member->bit_width ? member->type->size : 0;
    bool is_empty = member->is_bit_field && !size;
    if (size && size == unit->size && position + member->bit_width <= unit->end)
        return position;
    if (!is_empty || unit->size)
        position = align_bits(MAX(position, unit->end), alignment);
    *unit = (BitUnit){size, position + 8 * size, is_empty && unit->size};
    return position;
}

bool type_lay_out(Type *record, LayoutRequest request) {
    Uint128 end = 0;
    BitUnit unit = {0};
    uint32_t alignment = MAX(request.alignment, 1);
    for (uint32_t i = 0; i < record->tag->member_count; i++) {
        Member *member = &record->tag->members[i];
        uint32_t own_alignment = member_alignment(member, request);
        Uint128 position = record->kind == TYPE_UNION ? 0 : end;
        if (UNLIKELY(request.is_microsoft) && record->kind == TYPE_STRUCT)
            position = place_as_microsoft(member, position, own_alignment, &unit);
        else if (member->is_bit_field)
            position = place_bit_field(member, position, request);
        else
            position = align_bits(position, own_alignment);

        member->offset = (uint64_t)(position / 8);
        member->bit_offset = (uint8_t)(position % 8);
        member->alignment = own_alignment;
        position += member->is_bit_field ? member->bit_width : (Uint128)member->type->size * 8;
        end = MAX(end, position);
        if (!member_is_padding(member) || (request.is_microsoft && (member->bit_width || unit.was_closed)))
            alignment = MAX(alignment, own_alignment);
        record->traits |= member->type->traits & IS_VARIABLY_MODIFIED;
        record->depth = MAX(record->depth, type_is(member->type, IS_POINTER) ? 1 : member->type->depth + 1);
    }
    Uint128 size = align_bits(MAX(end, unit.end), alignment) / 8;
    record->size = (uint64_t)size;
    record->alignment = alignment;
    type_complete(record);
    return size <= OBJECT_SIZE_LIMIT;
}
