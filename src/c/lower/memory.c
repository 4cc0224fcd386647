// Reading, writing and initializing objects.
#include "c/lower/lowerer.h"

// Up to this size, an object's constant bytes are stored from immediates rather than copied.
enum { LARGEST_STORED_IMAGE = 32 };

Address new_temporary(Lowerer *l, const Type *type) {
    return ir_at(ir_slot(l->func, align_up(type->size, sizeof(uint64_t)), type->alignment));
}

Address spill(Lowerer *l, const Type *type, Value value) {
    if (!is_scalar(type))
        return value;
    Address temporary = new_temporary(l, type);
    ir_store(l->func, type->memory_ir, temporary, value.base);
    return temporary;
}

Value snapshot(Lowerer *l, const Type *type, Value value) {
    if (is_scalar(type))
        return value;
    Address copy = new_temporary(l, type);
    ir_copy(l->func, copy, value, type->size);
    return copy;
}

static Ref load_as(Lowerer *l, const Type *object, IrType type, Address address) {
    return object->qualifiers & QUALIFIER_VOLATILE ? ir_load_volatile(l->func, type, address)
                                                   : ir_load(l->func, type, address);
}

static void store_as(Lowerer *l, const Type *object, IrType type, Address address, Ref value) {
    if (object->qualifiers & QUALIFIER_VOLATILE)
        ir_store_volatile(l->func, type, address, value);
    else
        ir_store(l->func, type, address, value);
}

// ---- Bit-fields. Only the bytes that hold one are touched, since another thread may own their neighbours.

// The largest access that fits in `left` bytes.
typedef struct {
    unsigned size;
    IrType memory, value;
} Chunk;

static Chunk chunk_within(uint64_t left) {
    return left >= 8   ? (Chunk){8, IR_I64, IR_I64}
           : left >= 4 ? (Chunk){4, IR_I32, IR_I32}
           : left >= 2 ? (Chunk){2, IR_U16, IR_I32}
                       : (Chunk){1, IR_U8, IR_I32};
}

static Ref shifted(Lowerer *l, IrOp op, IrType type, Ref value, unsigned count) {
    return count ? ir_binary(l->func, op, type, value, ref_immediate((int32_t)count)) : value;
}

static Ref resized(Lowerer *l, IrType to, IrType from, Ref value) {
    return to == from ? value : ir_resize(l->func, to, from, false, value);
}

Ref wrap_to_width(Lowerer *l, const Type *integer, unsigned width, Ref value) {
    IrType type = integer->value_ir;
    unsigned spare = 8 * ir_type_size(type) - width;
    if (!type_is(integer, IS_SIGNED) && width < 32 && type != IR_I128)
        return ir_binary(l->func, IR_AND, type, value, ir_int(l->func, type, (INT64_C(1) << width) - 1));
    return shifted(l, type_is(integer, IS_SIGNED) ? IR_ASHR : IR_LSHR, type, shifted(l, IR_SHL, type, value, spare),
                   spare);
}

static Ref load_bit_field(Lowerer *l, Lvalue lvalue) {
    const Member *field = lvalue.bit_field;
    IrType type = field->type->value_ir;
    Ref value = NO_REF;
    for (unsigned start = 0, size = bit_field_size(field); start < size;) {
        Chunk chunk = chunk_within(size - start);
        Ref piece = load_as(l, lvalue.type, chunk.memory, ir_offset(l->func, lvalue.address, start));
        if (!start) {
            value = resized(l, type, chunk.value, shifted(l, IR_LSHR, chunk.value, piece, field->bit_offset));
        } else {
            piece = shifted(l, IR_SHL, type, resized(l, type, chunk.value, piece), 8 * start - field->bit_offset);
            value = ir_binary(l->func, IR_OR, type, value, piece);
        }
        start += chunk.size;
    }
    return wrap_to_width(l, field->type, field->bit_width, value);
}

static void store_bit_field(Lowerer *l, Lvalue lvalue, Ref value) {
    const Member *field = lvalue.bit_field;
    IrType type = field->type->value_ir;
    for (unsigned start = 0, size = bit_field_size(field); start < size;) {
        Chunk chunk = chunk_within(size - start);
        Address address = ir_offset(l->func, lvalue.address, start);
        unsigned low = start ? 0 : field->bit_offset,
                 high = MIN(8 * chunk.size, field->bit_offset + field->bit_width - 8 * start);
        Ref piece =
            resized(l, chunk.value, type, shifted(l, IR_LSHR, type, value, start ? 8 * start - field->bit_offset : 0));
        piece = shifted(l, IR_SHL, chunk.value, piece, low);
        if (high - low < 8 * chunk.size) {
            int64_t mask = (int64_t)(((UINT64_C(1) << (high - low)) - 1) << low);
            piece = ir_binary(l->func, IR_AND, chunk.value, piece, ir_int(l->func, chunk.value, mask));
            Ref others = ir_binary(l->func, IR_AND, chunk.value, load_as(l, lvalue.type, chunk.memory, address),
                                   ir_int(l->func, chunk.value, ~mask));
            piece = ir_binary(l->func, IR_OR, chunk.value, others, piece);
        }
        store_as(l, lvalue.type, chunk.memory, address, piece);
        start += chunk.size;
    }
}

// ---- Any object

static bool has_volatile_part(const Type *type) {
    return type->qualifiers & QUALIFIER_VOLATILE || (type_is(type, IS_RECORD) && type->tag->has_volatile_member);
}

// The IR has no volatile copy. A volatile store of the object's address keeps the optimizer from all that it would do
// to one: the object is no longer hidden, and no access to it crosses the store.
static void guard_if_volatile(Lowerer *l, Lvalue aggregate) {
    if (l->func->header.is_optimized && has_volatile_part(aggregate.type))
        ir_store_volatile(l->func, IR_I64, ir_at(ir_slot(l->func, sizeof(uint64_t), sizeof(uint64_t))),
                          ir_address_value(l->func, aggregate.address));
}

Value load_unusual(Lowerer *l, Lvalue lvalue) {
    if (lvalue.bit_field)
        return ir_at(load_bit_field(l, lvalue));
    if (lvalue.type->qualifiers & QUALIFIER_ATOMIC)
        return atomic_load_value(l, lvalue);
    if (is_scalar(lvalue.type))
        return ir_at(load_as(l, lvalue.type, lvalue.type->memory_ir, lvalue.address));
    guard_if_volatile(l, lvalue);
    return lvalue.address;
}

void store_unusual(Lowerer *l, Lvalue lvalue, Value value) {
    if (lvalue.bit_field) {
        store_bit_field(l, lvalue, value.base);
    } else if (lvalue.type->qualifiers & QUALIFIER_ATOMIC) {
        atomic_exchange_value(l, lvalue, value);
    } else if (is_scalar(lvalue.type)) {
        store_as(l, lvalue.type, lvalue.type->memory_ir, lvalue.address, value.base);
    } else {
        ir_copy(l->func, lvalue.address, value, lvalue.type->size);
        guard_if_volatile(l, lvalue);
    }
}

// ---- Initializers

// `bytes`, and then zeros up to `size`.
static void fill(Lowerer *l, Address object, Str bytes, uint64_t size) {
    uint64_t done = 0;
    if (bytes.length > LARGEST_STORED_IMAGE && l->func->reachable) {
        ir_copy(l->func, object, ir_at(ir_symbol(constant_symbol(l, bytes, 0, sizeof(uint64_t)), true)), bytes.length);
        done = bytes.length;
    }
    while (done < bytes.length && l->func->reachable) {
        Chunk chunk = chunk_within(size - done);
        int64_t word = 0;
        memcpy(&word, bytes.data + done, MIN(chunk.size, bytes.length - done));
        ir_store(l->func, chunk.memory, ir_offset(l->func, object, (int64_t)done), ir_int(l->func, chunk.value, word));
        done += chunk.size;
    }
    if (done < size)
        ir_zero(l->func, ir_offset(l->func, object, (int64_t)done), size - done);
}

static bool items_cover_all(const Initializer *initializer) {
    uint64_t covered = 0;
    VEC_EACH(item, &initializer->items)
        covered += item->bit_field ? 0 : item->type->size;
    return covered == initializer->size && !initializer->has_overlaps;
}

void lower_initializer(Lowerer *l, Address object, const Initializer *initializer) {
    if (!items_cover_all(initializer))
        fill(l, object, bytes_text(&initializer->image), initializer->size);
    VEC_EACH(item, &initializer->items) {
        uint64_t size = item->type->size;
        if (item->value && item->value->kind != EXPR_STRING) {
            Value value = lower_value(l, item->value);
            emit_store(l,
                       (Lvalue){ir_offset(l->func, object, (int64_t)item->offset), item->type->plain, item->bit_field},
                       value);
        } else {
            Str bytes = item->value ? item->value->string->bytes : STR("");
            fill(l, ir_offset(l->func, object, (int64_t)item->offset), (Str){bytes.data, MIN(bytes.length, size)},
                 size);
        }
    }
}
