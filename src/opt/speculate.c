#include "opt/speculate.h"

// A float operation may raise an exception, and a load or a division may trap.
static uint32_t cost_of(const Node *node) {
    if (ir_type_size(node->type) > sizeof(uint64_t) || ir_type_is_float_or_vector(node->type))
        return CANNOT_SPECULATE;
    switch (node->op) {
    case IR_TRUNCATE: return 0;
    case IR_ADD:
    case IR_SUB:
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
    case IR_ROTATE_LEFT:
    case IR_NEG:
    case IR_NOT:
    case IR_BSWAP:
    case IR_INDEX:
    case IR_COMPARE:
    case IR_NARROW:
    case IR_SIGN_EXTEND:
    case IR_ZERO_EXTEND:
    case IR_SELECT: return 1;
    case IR_MUL: return 2;
    default: return CANNOT_SPECULATE;
    }
}

uint32_t speculation_cost(const Graph *graph, Ref last, uint32_t most) {
    uint32_t cost = 0;
    for (Ref ref = last; ref.bits && cost <= most; ref = graph_node(graph, ref)->previous)
        cost += cost_of(graph_node(graph, ref));
    return cost <= most ? cost : CANNOT_SPECULATE;
}

void speculate_before(Graph *graph, Ref end, Ref place) {
    const Block *block = graph_block_of(graph, end);
    while (!ref_equal(block->first, end)) {
        Node *node = graph_node(graph, block->first);
        if (ir_takes_hint(node->op)) // it only held where the node stood
            node->args[2] = NO_REF;
        graph_move_before(graph, block->first, place);
    }
}
