// Vectors as values.
#include "c/lower/lowerer.h"

Ref lower_vector_initializer(Lowerer *l, const Type *vector, const Initializer *initializer) {
    Str image = bytes_text(&initializer->image);
    if (initializer->items.count) {
        Address lanes = new_temporary(l, vector);
        lower_initializer(l, lanes, initializer);
        return ir_load(l->func, vector->memory_ir, lanes);
    }
    while (image.length && !image.data[image.length - 1])
        image.length--;
    if (!image.length || !l->func->reachable)
        return ref_immediate(0);
    SymbolId constant = constant_symbol(l, image, vector->size - image.length, (uint32_t)vector->size);
    return ir_load(l->func, vector->memory_ir, ir_at(ir_symbol(constant, true)));
}
