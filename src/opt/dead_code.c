// Removes the nodes that no effect depends on. Marking the live ones, rather than counting uses, also catches cycles
// of dead phis.
// Keeps: the blocks and edges.
#include "opt/passes.h"

typedef struct {
    const Graph *graph;
    bool *is_live;
    Ref *pending;
    uint32_t pending_count;
} Marks;

static ALWAYS_INLINE void mark(Marks *marks, Ref ref) {
    size_t index = (size_t)(graph_node(marks->graph, ref) - marks->graph->nodes.items);
    marks->pending[marks->pending_count] = ref;
    marks->pending_count += !marks->is_live[index];
    marks->is_live[index] = true;
}

static bool has_effect(const Graph *graph, const Node *node) {
    if (node->op == IR_CALL)
        return !(node_hint(node) & (HINT_WRITES_NOTHING | HINT_READS_NOTHING)) || node_hint(node) & HINT_NEVER_RETURNS;
    if (node->op == IR_ASM)
        return graph_asm_has_effect(graph, node);
    return node_traits(node) & OP_EFFECT && !node_is_argument(node) && node->op != IR_SECOND_RESULT;
}

// A group lives or dies as a whole, so each member marks its neighbours in it.
static void mark_group(Marks *marks, const Node *node) {
    const Node *previous = graph_node(marks->graph, node->previous), *next = graph_node(marks->graph, node->next);
    if (node_is_argument(previous) || previous->op == IR_ASM_INPUT || node->op == IR_SECOND_RESULT ||
        node->op == IR_ASM_OUTPUT)
        mark(marks, node->previous);
    if (next->op == IR_SECOND_RESULT || next->op == IR_ASM_OUTPUT)
        mark(marks, node->next);
}

static void mark_what_is_needed(Marks *marks) {
    const Graph *graph = marks->graph;
    while (marks->pending_count) {
        Ref ref = marks->pending[--marks->pending_count];
        const Node *node = graph_node(graph, ref);
        for (int i = 0; i < 3; i++)
            mark(marks, node->args[i]);
        if (node->op == IR_PHI)
            for (uint32_t i = graph_block_of(graph, ref)->predecessors.count; i--;)
                mark(marks, graph_phi_inputs(graph, ref)[i]);
        else if (node->op == IR_CALL || node_is_argument(node) || node->op == IR_SECOND_RESULT ||
                 node->op == IR_ASM_INPUT || node->op == IR_ASM || node->op == IR_ASM_OUTPUT)
            mark_group(marks, node);
    }
}

bool opt_remove_dead_code(Graph *graph, const Program *program, Arena scratch) {
    (void)program;
    uint32_t count = graph->nodes.count;
    Marks marks = {graph, ARENA_ARRAY(&scratch, bool, count), ARENA_ARRAY_UNSET(&scratch, Ref, count + 1), 0};
    marks.is_live[0] = true;
    for (uint32_t index = 1; index < count; index++)
        if (graph->nodes.items[index].block && has_effect(graph, &graph->nodes.items[index]))
            mark(&marks, ref_make(REF_INST, index));
    mark_what_is_needed(&marks);

    bool changed = false;
    for (uint32_t index = 1; index < count; index++) {
        if (!marks.is_live[index] && graph->nodes.items[index].block) {
            graph_remove(graph, ref_make(REF_INST, index));
            changed = true;
        }
    }
    return changed;
}
