// Infers from a function's body what its calls can do.
#include "ir/flow.h"
#include "opt/inline.h"

enum { MOST_ADDRESS_STEPS = 4, NO_EFFECT = HINT_WRITES_NOTHING | HINT_READS_NOTHING };

static Ref base_of(const Graph *graph, Ref address) {
    for (int step = 0; step < MOST_ADDRESS_STEPS; step++) {
        const Node *node = graph_node(graph, address);
        if (node->op != IR_INDEX && !(node->op == IR_ADD && graph_is_constant(graph, node->args[1])))
            break;
        address = node->args[0];
    }
    return address;
}

static bool is_own(const Graph *graph, Ref address) {
    Ref base = base_of(graph, address);
    return ref_kind(base) == REF_SLOT || graph_node(graph, base)->op == IR_BLOCK_PARAMETER;
}

static uint32_t hints_of_read(const Graph *graph, const Program *program, Ref address) {
    bool never_changes =
        ref_kind(base_of(graph, address)) == REF_SLOT || program_facts(program, base_of(graph, address))->is_constant;
    return never_changes ? NO_EFFECT : HINT_WRITES_NOTHING;
}

// Those that it leaves true.
static uint32_t hints_of_node(const Graph *graph, const Program *program, const Node *node) {
    switch (node->op) {
    case IR_LOAD:
    case IR_BLOCK_ARGUMENT: return hints_of_read(graph, program, node->args[0]);
    case IR_STORE:
    case IR_ZERO: return is_own(graph, node->args[0]) ? NO_EFFECT : 0;
    case IR_COPY: return is_own(graph, node->args[0]) ? hints_of_read(graph, program, node->args[1]) : 0;
    case IR_CALL:
        return node_hint(node) & (HINT_NEVER_RETURNS | HINT_IS_REPORTED) ? 0
               : node_hint(node) & HINT_READS_NOTHING                    ? NO_EFFECT
                                                                         : node_hint(node) & HINT_WRITES_NOTHING;
    case IR_THREAD_LOCAL: return HINT_WRITES_NOTHING;
    case IR_ASM:
    case IR_FRAME_ADDRESS: // its result depends on the caller
    case IR_SAVE_STACK: return 0;
    case IR_JUMP:
    case IR_BRANCH:
    case IR_SWITCH:
    case IR_RETURN:
    case IR_UNREACHABLE:
    case IR_SECOND_RESULT: return NO_EFFECT;
    default:
        if (node_traits(node) & OP_FLOAT && program->options.rounding_is_dynamic)
            return HINT_WRITES_NOTHING;
        return node_traits(node) & OP_EFFECT && !node_is_parameter(node) && !node_is_argument(node) ? 0 : NO_EFFECT;
    }
}

uint32_t opt_infer_hints(Graph *graph, const Program *program, Arena scratch) {
    graph_find_order(graph, scratch);
    uint32_t hints = NO_EFFECT;
    bool returns = false;
    VEC_EACH(each, &graph->order) {
        const Block *block = *each;
        returns |= graph_node(graph, block->last)->op == IR_RETURN;
        VEC_EACH(edge, &block->successors)
            if (edge->block->rank <= block->rank) // a loop may never end
                hints = 0;
        for (Ref ref = block->first; hints && ref.bits; ref = graph_node(graph, ref)->next)
            hints &= hints_of_node(graph, program, graph_node(graph, ref));
    }
    // An `asm` may return by itself.
    return returns ? hints : graph->asms.count ? 0 : HINT_NEVER_RETURNS;
}
