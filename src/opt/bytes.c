#include "opt/bytes.h"

static IrType register_for(IrType type) {
    return ir_type_size(type) == sizeof(uint64_t) ? IR_I64 : IR_I32;
}

static Ref converted(Graph *graph, Ref place, IrOp op, IrType to, IrType from, Ref value) {
    return to == from ? value : graph_insert(graph, place, (Node){op, to, (int16_t)from, .args = {value}});
}

static Ref narrowed(Graph *graph, Ref place, IrType type, Ref value) {
    return ir_type_is_narrow(type) ? graph_insert(graph, place, (Node){IR_NARROW, type, .args = {value}}) : value;
}

static Ref shifted(Graph *graph, Ref place, IrOp op, IrType type, Ref value, int32_t bytes) {
    return bytes > 0 ? graph_insert(graph, place, (Node){op, type, .args = {value, ref_immediate(8 * bytes)}}) : value;
}

// The part's bytes where they belong in the load, with zeros below them.
static Ref moved_into(Graph *graph, Ref place, IrType type, int32_t offset, Stored part) {
    IrType from = register_for(part.type), to = register_for(type);
    Ref bits = part.value;
    if (ir_type_is_float(part.type))
        bits = converted(graph, place, IR_BITCAST, from, part.type, bits);
    else if (part.offset + (int32_t)ir_type_size(part.type) < offset + (int32_t)ir_type_size(type))
        bits = narrowed(graph, place, integer_of_size(ir_type_size(part.type)), bits);
    bits = shifted(graph, place, IR_LSHR, from, bits, offset - part.offset);
    bits = converted(graph, place, to == IR_I64 ? IR_ZERO_EXTEND : IR_TRUNCATE, to, from, bits);
    return shifted(graph, place, IR_SHL, to, bits, part.offset - offset);
}

Ref load_from_values(Graph *graph, Ref place, IrType type, int32_t offset, const Stored *parts, uint32_t count) {
    if (parts->type == type && parts->offset == offset)
        return narrowed(graph, place, type, parts->value);
    Ref bits = NO_REF;
    for (const Stored *part = parts; part < parts + count; part++) {
        if (ref_is_zero(part->value))
            continue;
        Ref moved = moved_into(graph, place, type, offset, *part);
        bits = bits.bits ? graph_insert(graph, place, (Node){IR_OR, register_for(type), .args = {bits, moved}}) : moved;
    }
    if (!bits.bits)
        return ref_immediate(0);
    return ir_type_is_float(type) ? converted(graph, place, IR_BITCAST, type, register_for(type), bits)
                                  : narrowed(graph, place, type, bits);
}
