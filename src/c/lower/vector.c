// Vectors as values.
#include "c/lower/lowerer.h"

static Ref load_half(Lowerer *l, Address lanes, uint64_t lane_size) {
    if (lane_size == 8)
        return ir_load(l->func, IR_I64, lanes);
    Ref low = ir_resize(l->func, IR_I64, IR_I32, false, ir_load(l->func, IR_I32, lanes));
    Ref high = ir_resize(l->func, IR_I64, IR_I32, false, ir_load(l->func, IR_I32, ir_offset(l->func, lanes, 4)));
    return ir_binary(l->func, IR_OR, IR_I64, low, ir_binary(l->func, IR_SHL, IR_I64, high, ref_immediate(32)));
}

// One load would have to wait until the stores of the lanes had retired. With few lanes, it is quicker to join them.
static Ref load_fresh_lanes(Lowerer *l, const Type *vector, Address lanes) {
    uint64_t lane_size = vector->base->size;
    if (vector->size != 16 || (lane_size != 4 && lane_size != 8))
        return ir_load(l->func, vector->memory_ir, lanes);
    Ref low = load_half(l, lanes, lane_size);
    return ir_binary(l->func, IR_PAIR, IR_V128, low, load_half(l, ir_offset(l->func, lanes, 8), lane_size));
}

Ref lower_vector_initializer(Lowerer *l, const Type *vector, const Initializer *initializer) {
    Str image = bytes_text(&initializer->image);
    if (initializer->items.count) {
        Address lanes = new_temporary(l, vector);
        lower_initializer(l, lanes, initializer);
        return load_fresh_lanes(l, vector, lanes);
    }
    while (image.length && !image.data[image.length - 1])
        image.length--;
    if (!image.length || !l->func->reachable)
        return ref_immediate(0);
    SymbolId constant = constant_symbol(l, image, vector->size - image.length, (uint32_t)vector->size);
    return ir_load(l->func, vector->memory_ir, ir_at(ir_symbol(constant, true)));
}
