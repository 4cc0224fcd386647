// Sends each pure node to what can simplify it, and has the few folds that belong nowhere else.
#include "opt/fold/folder.h"

static ALWAYS_INLINE bool belongs_on_right(const Graph *graph, Ref left, Ref right) {
    return graph_is_constant(graph, left) && !graph_is_constant(graph, right);
}

void fold_order_operands(const Graph *graph, Node *node) {
    Ref left = node->args[0], right = node->args[1];
    if (LIKELY(!belongs_on_right(graph, left, right)) || !(node->op == IR_COMPARE || node_traits(node) & OP_COMMUTES))
        return;
    node->args[0] = right;
    node->args[1] = left;
    if (node->op == IR_COMPARE)
        node->detail = (int16_t)condition_of(orders_mirrored(orders_of((Condition)node->detail)));
}

// ---- Bits that do not matter

// A simpler value that is the same in these bits; or itself.
static Ref fold_for_bits(const Folder *f, Ref value, uint64_t bits) {
    const Graph *graph = f->graph;
    const Node *node = graph_node(graph, value);
    uint64_t changed = ~0ULL;
    if (node->op == IR_NARROW)
        changed = ~bits_of_type(node->type);
    else if (has_constant_right(graph, node, IR_AND))
        changed = ~(uint64_t)constant_right(graph, node);
    else if (has_constant_right(graph, node, IR_OR) || has_constant_right(graph, node, IR_XOR))
        changed = (uint64_t)constant_right(graph, node);
    else if (has_constant_right(graph, node, IR_ADD))
        changed = (uint64_t)constant_right(graph, node) | -(uint64_t)constant_right(graph, node);
    return changed & bits ? value : node->args[0];
}

// The low bits of these depend on no higher ones of their operands.
static bool carries_upward(IrOp op) {
    return op == IR_ADD || op == IR_SUB || op == IR_MUL || op == IR_AND || op == IR_OR || op == IR_XOR ||
           op == IR_NOT || op == IR_NEG || op == IR_SHL;
}

Ref fold_for_narrow(Folder *f, Ref value, IrType type) {
    value = fold_for_bits(f, value, bits_of_type(type));
    Node node = *graph_node(f->graph, value);
    bool is_simpler = false;
    for (int i = 0; i < 2 && carries_upward(node.op); i++) {
        const Node *operand = graph_node(f->graph, node.args[i]);
        if (operand->op == IR_NARROW && ir_type_size(operand->type) >= ir_type_size(type)) {
            node.args[i] = operand->args[0];
            is_simpler = true;
        }
    }
    node.args[2] = NO_REF;
    return is_simpler ? fold_make(f, node) : value;
}

static Ref with_operand_for_bits(Folder *f, const Node *node, int position, uint64_t bits) {
    Node simpler = *node;
    simpler.args[position] = fold_for_bits(f, node->args[position], bits);
    if (ref_equal(simpler.args[position], node->args[position]))
        return NO_REF;
    simpler.args[2] = NO_REF;
    return fold_make(f, simpler);
}

static Ref fold_mask(Folder *f, const Node *node) {
    uint64_t mask = (uint64_t)constant_right(f->graph, node), possible = fold_known(f, node->type, node->args[0]).bits;
    if (!(possible & mask) || !(possible & ~mask))
        return possible & mask ? node->args[0] : ref_immediate(0);
    return with_operand_for_bits(f, node, 0, mask & bits_of_type(node->type));
}

// A count is taken modulo the width, so width - n is -n.
static Ref fold_count(Folder *f, const Node *node, uint64_t bits) {
    const Node *count = graph_node(f->graph, node->args[1]);
    if (count->op != IR_SUB || !graph_is_constant(f->graph, count->args[0]) ||
        graph_constant_bits(f->graph, count->args[0]) & bits)
        return with_operand_for_bits(f, node, 1, bits);
    return make_binary(f, node->op, node->type, node->args[0], make_unary(f, IR_NEG, IR_I32, count->args[1]));
}

static Ref drop_unneeded_bits(Folder *f, const Node *node) {
    const Graph *graph = f->graph;
    uint64_t all = bits_of_type(node->type), count_bits = (uint64_t)word_width(node->type) - 1;
    switch (node->op) {
    case IR_TRUNCATE: return with_operand_for_bits(f, node, 0, all);
    case IR_AND: return graph_is_constant(graph, node->args[1]) ? fold_mask(f, node) : NO_REF;
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
    case IR_ROTATE_LEFT:
        if (!graph_is_constant(graph, node->args[1]))
            return fold_count(f, node, count_bits);
        uint64_t count = (uint64_t)constant_right(graph, node);
        if (count > count_bits)
            return make_with_constant(f, node->op, node->type, node->args[0], count & count_bits);
        return node->op == IR_ROTATE_LEFT
                   ? NO_REF
                   : with_operand_for_bits(f, node, 0, node->op == IR_SHL ? all >> count : all << count & all);
    default: return NO_REF;
    }
}

// ---- Single operations

static NOINLINE Ref fold_narrow(Folder *f, const Node *node) {
    if (known_within(fold_known(f, IR_I32, node->args[0]), known_of_type(node->type)))
        return node->args[0];
    Ref simpler = fold_for_narrow(f, node->args[0], node->type);
    return ref_equal(simpler, node->args[0]) ? NO_REF : make_unary(f, IR_NARROW, node->type, simpler);
}

static NOINLINE Ref fold_bitcast(Folder *f, const Node *node) {
    const Node *source = graph_node(f->graph, node->args[0]);
    if (source->op != IR_BITCAST || source->type == IR_F80 || node->type == IR_F80 || source->detail == IR_F80)
        return NO_REF;
    return source->detail == node->type
               ? source->args[0]
               : make_conversion(f, IR_BITCAST, node->type, (IrType)source->detail, source->args[0]);
}

static NOINLINE Ref fold_integer(Folder *f, const Node *node) {
    if (!ir_type_is_word(node->type) ||
        (ir_op_info(node->op).detail == DETAIL_TYPE && !ir_type_is_word((IrType)node->detail)))
        return NO_REF;
    Ref value = drop_unneeded_bits(f, node);
    value = value.bits ? value : fold_by_rules(f, node);
    if (value.bits)
        return value;
    switch (node->op) {
    case IR_INDEX: return fold_index(f, node);
    case IR_AND:
    case IR_OR:
    case IR_XOR: return fold_two_compares(f, node);
    case IR_SDIV:
    case IR_UDIV:
    case IR_SREM:
    case IR_UREM: return fold_division(f, node);
    default: return NO_REF;
    }
}

// ---- Nodes

Ref fold_node(Folder *f, const Node *node) {
    if (UNLIKELY(graph_is_constant(f->graph, node->args[0]))) {
        Ref value = fold_constants(f->graph, f->program, *node);
        if (value.bits)
            return value;
    }
    if (UNLIKELY(--f->steps_left < 0))
        return NO_REF;
    switch (node->op) {
    case IR_COMPARE: return fold_compare(f, node);
    case IR_NARROW: return fold_narrow(f, node);
    case IR_SELECT: return fold_select(f, node);
    case IR_BITCAST: return fold_bitcast(f, node);
    default: return node_traits(node) & OP_INTEGER ? fold_integer(f, node) : fold_float(f, node);
    }
}

Ref fold_make(Folder *f, Node node) {
    fold_order_operands(f->graph, &node);
    Ref value = fold_node(f, &node), spare = NO_REF;
    if (value.bits)
        return value;
    Ref *entry = f->numbers && fold_may_share(f, &node) ? numbers_find(f->numbers, &node) : &spare;
    if (!entry->bits)
        *entry = graph_insert(f->graph, f->place, node);
    return *entry;
}

Ref fold_insert(Graph *graph, const Program *program, Ref place, Node node) {
    assert(op_is_pure(node.op));
    Folder f = {graph, .program = program};
    fold_at(&f, place);
    graph_resolve_arguments(graph, &node);
    return graph_resolve(graph, fold_make(&f, node));
}
