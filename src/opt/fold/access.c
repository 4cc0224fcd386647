// Moves the constant parts of an address outward, and at last into the displacement of a load or a store.
#include "opt/fold/folder.h"

enum { MOST_STEPS = 4 };

// ---- Indexes

static bool is_small(int64_t offset) {
    return offset == (int16_t)offset;
}

// If a hinted sum overflowed here, the address would be some gigabytes away from any that the program could mean.
static bool extends_term_by_term(const Folder *f, IrOp extension, const Node *sum) {
    if (extension == IR_SIGN_EXTEND && node_hint(sum) & HINT_NO_SIGNED_WRAP)
        return true;
    Known term = fold_known(f, IR_I32, sum->args[0]);
    int64_t offset = constant_right(f->graph, sum);
    return term.low + MIN(offset, 0) >= (extension == IR_SIGN_EXTEND ? INT32_MIN : 0) &&
           term.high + offset <= INT32_MAX;
}

static Displaced split_extended_sum(Folder *f, Ref ref) {
    const Node *node = graph_node(f->graph, ref), *sum = graph_node(f->graph, node->args[0]);
    if ((node->op != IR_SIGN_EXTEND && node->op != IR_ZERO_EXTEND) || !has_constant_right(f->graph, sum, IR_ADD))
        return split_offset(f->graph, ref);
    int64_t offset = constant_right(f->graph, sum);
    if (!is_small(offset) || !extends_term_by_term(f, node->op, sum))
        return (Displaced){ref, 0};
    return (Displaced){make_conversion(f, node->op, IR_I64, IR_I32, sum->args[0]), offset};
}

// So that a[i] and a[i + 1] share the extension and the product. NO_REF if there is no constant to bring out.
static Ref with_constant_outermost(Folder *f, Ref index) {
    Node node = *graph_node(f->graph, index);
    if (node.op == IR_ADD)
        return NO_REF;
    bool is_scaled = has_constant_right(f->graph, &node, IR_MUL) || has_constant_right(f->graph, &node, IR_SHL);
    Displaced sum = split_extended_sum(f, is_scaled ? node.args[0] : index);
    if (!sum.offset || !is_small(sum.offset))
        return NO_REF;
    Ref offset = ref_immediate((int32_t)sum.offset);
    if (is_scaled) {
        sum.base = make_binary(f, node.op, IR_I64, sum.base, node.args[1]);
        offset = make_binary(f, node.op, IR_I64, offset, node.args[1]);
    }
    return make_binary(f, IR_ADD, IR_I64, sum.base, offset);
}

Ref fold_index(Folder *f, const Node *node) {
    Node simpler = *node;
    const Node *index = graph_node(f->graph, node->args[1]);
    uint64_t count = has_constant_right(f->graph, index, IR_SHL) ? (uint64_t)constant_right(f->graph, index) : 4;
    if (count < 4 && node->detail << count <= 8) {
        simpler.detail = (int16_t)(node->detail << count);
        simpler.args[1] = index->args[0];
    } else {
        simpler.args[1] = with_constant_outermost(f, node->args[1]);
    }
    return simpler.args[1].bits ? fold_make(f, simpler) : NO_REF;
}

// ---- Accesses

// A conservative collector must be able to find the object from the new INDEX, which may be the last pointer to it. So
// that must lie between its base and the bytes that are accessed, or among those, or right after them.
static bool stays_in_object(const Folder *f, const Node *index, int64_t displacement, IrType type) {
    if (ref_kind(index->args[0]) == REF_SLOT || ref_kind(index->args[0]) == REF_SYMBOL)
        return true;
    return displacement > 0 ? fold_known(f, IR_I64, index->args[1]).low >= 0 : -displacement <= ir_type_size(type);
}

// An INDEX from another block is rather a pointer that the program keeps, and taking it apart would keep more alive.
static bool simplify_base(Folder *f, IrType type, Displaced *address) {
    const Graph *graph = f->graph;
    const Node *node = graph_node(graph, address->base);
    if (has_constant_right(graph, node, IR_ADD)) {
        int64_t offset = constant_right(graph, node);
        if (!ref_fits_immediate(offset) || !is_small(address->offset + offset))
            return false;
        *address = (Displaced){node->args[0], address->offset + offset};
        return true;
    }
    if (node->op != IR_INDEX || node->block != graph_node(graph, f->place)->block)
        return false;
    Displaced base = split_offset(graph, node->args[0]), index = split_offset(graph, node->args[1]);
    if (!(base.offset | index.offset) || !is_small(base.offset) || !is_small(index.offset))
        return false;
    int64_t displacement = address->offset + base.offset + index.offset * node->detail;
    Node simpler = {IR_INDEX, IR_I64, node->detail, .args = {base.base, index.base}};
    if (!is_small(displacement) || !stays_in_object(f, &simpler, displacement, type))
        return false;
    *address = (Displaced){fold_make(f, simpler), displacement};
    return true;
}

static Ref constant_in_memory(const Folder *f, const Node *load) {
    Displaced place = split_offset(f->graph, load->args[0]);
    if (ref_kind(place.base) != REF_SYMBOL || !f->program->read_constant || !ref_fits_immediate(place.offset))
        return NO_REF;
    return f->program->read_constant(f->program->context, f->graph, ref_symbol(place.base), place.offset + load->detail,
                                     load->type);
}

NOINLINE bool fold_access(Folder *f, Ref access) {
    fold_at(f, access);
    Graph *graph = f->graph;
    Node *node = graph_node(graph, access);
    IrType type = node->type;
    Displaced address = {node->args[0], node->detail};
    Ref value = node->args[1];
    for (int i = 0; i < MOST_STEPS; i++)
        if (!simplify_base(f, type, &address))
            break;
    if (value.bits && ir_type_is_narrow(type))
        value = fold_for_narrow(f, value, type);
    node = graph_node(graph, access);
    bool changed = !ref_equal(address.base, node->args[0]) || !ref_equal(value, node->args[1]);
    node->detail = (int16_t)address.offset;
    node->args[0] = address.base;
    node->args[1] = value;
    if (node->op != IR_LOAD || !(value = constant_in_memory(f, node)).bits)
        return changed;
    graph_replace(graph, access, value);
    return true;
}
