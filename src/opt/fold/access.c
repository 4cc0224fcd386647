// Moves the constant parts of an address into the displacement of the load or store that uses it.
#include "opt/fold/folder.h"

enum { MOST_STEPS = 4 };

static bool displace(int64_t *displacement, int64_t offset, int scale) {
    bool fits =
        ref_fits_immediate(offset) && *displacement + offset * scale == (int16_t)(*displacement + offset * scale);
    *displacement += fits ? offset * scale : 0;
    return fits;
}

// The I64 without the constant that is added to it; or NO_REF.
static Ref without_offset(Folder *f, Ref ref, int64_t *displacement, int scale) {
    const Graph *graph = f->graph;
    const Node *node = graph_node(graph, ref);
    if (has_constant_right(graph, node, IR_ADD))
        return displace(displacement, constant_right(graph, node), scale) ? node->args[0] : NO_REF;
    const Node *sum = graph_node(graph, node->args[0]);
    if ((node->op != IR_SIGN_EXTEND && node->op != IR_ZERO_EXTEND) || !has_constant_right(graph, sum, IR_ADD))
        return NO_REF;
    Known term = fold_known(f, IR_I32, sum->args[0]);
    int64_t offset = constant_right(graph, sum), least = node->op == IR_SIGN_EXTEND ? INT32_MIN : 0;
    if (term.low + MIN(offset, 0) < least || term.high + offset > INT32_MAX || !displace(displacement, offset, scale))
        return NO_REF;
    return make_conversion(f, node->op, IR_I64, IR_I32, sum->args[0]);
}

// An INDEX from another block is rather a pointer that the program keeps, and taking it apart would keep more alive.
static Ref simpler_base(Folder *f, Ref base, int64_t *displacement) {
    const Graph *graph = f->graph;
    const Node *node = graph_node(graph, base);
    if (node->op == IR_ADD)
        return without_offset(f, base, displacement, 1);
    if (node->op != IR_INDEX || node->block != graph_node(graph, f->place)->block)
        return NO_REF;
    Node index = *node;
    for (int i = 0; i < 2; i++) {
        Ref part = without_offset(f, index.args[i], displacement, i ? index.detail : 1);
        if (part.bits) {
            index.args[i] = part;
            return fold_make(f, index);
        }
    }
    return NO_REF;
}

static Ref constant_in_memory(const Folder *f, const Node *load) {
    Displaced place = split_offset(f->graph, load->args[0]);
    if (ref_kind(place.base) != REF_SYMBOL || !f->program->read_constant || !ref_fits_immediate(place.offset))
        return NO_REF;
    return f->program->read_constant(f->program->context, f->graph, ref_symbol(place.base), place.offset + load->detail,
                                     load->type);
}

bool fold_access(Folder *f, Ref access) {
    Graph *graph = f->graph;
    Node *node = graph_node(graph, access);
    int64_t displacement = node->detail;
    Ref base = node->args[0], value = node->args[1], simpler;
    for (int i = 0; i < MOST_STEPS && (simpler = simpler_base(f, base, &displacement)).bits; i++)
        base = simpler;
    node = graph_node(graph, access);
    if (value.bits && ir_type_is_narrow(node->type))
        value = fold_for_bits(f, value, bits_of_type(node->type));
    bool changed = !ref_equal(base, node->args[0]) || !ref_equal(value, node->args[1]);
    node->detail = (int16_t)displacement;
    node->args[0] = base;
    node->args[1] = value;
    if (node->op != IR_LOAD || !(value = constant_in_memory(f, node)).bits)
        return changed;
    graph_replace(graph, access, value);
    return true;
}
