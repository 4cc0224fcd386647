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

// `is_late` once the sweep is over.
static ALWAYS_INLINE void mark(Marks *marks, Ref ref, bool is_late) {
    uint32_t index = graph_index(ref);
    if (is_late) {
        marks->pending[marks->pending_count] = ref;
        marks->pending_count += !marks->is_live[index];
    }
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
static ALWAYS_INLINE void mark_group(Marks *marks, const Node *node, bool is_late) {
    const Node *nodes = marks->graph->nodes.items;
    const Node *previous = &nodes[ref_index(node->previous)], *next = &nodes[ref_index(node->next)];
    if (node_is_argument(previous) || previous->op == IR_ASM_INPUT || node->op == IR_SECOND_RESULT ||
        node->op == IR_ASM_OUTPUT)
        mark(marks, node->previous, is_late);
    if (next->op == IR_SECOND_RESULT || next->op == IR_ASM_OUTPUT)
        mark(marks, node->next, is_late);
}

static ALWAYS_INLINE bool is_grouped(const Node *node) {
    return node->op == IR_CALL || node_is_argument(node) || node->op == IR_SECOND_RESULT || node->op == IR_ASM_INPUT ||
           node->op == IR_ASM || node->op == IR_ASM_OUTPUT;
}

static ALWAYS_INLINE void mark_operands(Marks *marks, Ref ref, bool is_late) {
    const Graph *graph = marks->graph;
    const Node *node = graph_node(graph, ref);
    mark(marks, node->args[0], is_late);
    mark(marks, node->args[1], is_late);
    mark(marks, node->args[2], is_late);
    if (node->op == IR_PHI) {
        const Ref *inputs = graph_phi_inputs(graph, ref);
        for (uint32_t i = graph_block_of(graph, ref)->predecessors.count; i--;)
            mark(marks, inputs[i], is_late);
    } else if (is_grouped(node)) {
        mark_group(marks, node, is_late);
    }
}

// Most nodes are newer than their operands, so one sweep backward marks nearly all. Only the doubtful, which it found
// unmarked, need a worklist.
bool opt_remove_dead_code(Graph *graph, const Program *program, Arena scratch) {
    (void)program;
    uint32_t count = graph->nodes.count, doubtful_count = 0;
    Marks marks = {graph, ARENA_ARRAY(&scratch, bool, count), ARENA_ARRAY_UNSET(&scratch, Ref, count + 1), 0};
    Ref *doubtful = ARENA_ARRAY_UNSET(&scratch, Ref, count);
    for (uint32_t index = count; --index;) {
        const Node *node = &graph->nodes.items[index];
        if (!node->block)
            continue;
        if (marks.is_live[index] || has_effect(graph, node)) {
            marks.is_live[index] = true;
            mark_operands(&marks, ref_make(REF_INST, index), false);
        } else {
            doubtful[doubtful_count++] = ref_make(REF_INST, index);
        }
    }
    for (uint32_t i = 0; i < doubtful_count; i++)
        if (marks.is_live[ref_index(doubtful[i])])
            marks.pending[marks.pending_count++] = doubtful[i];
    marks.is_live[0] = true;
    while (marks.pending_count)
        mark_operands(&marks, marks.pending[--marks.pending_count], true);

    bool changed = false;
    for (uint32_t i = 0; i < doubtful_count; i++) {
        if (!marks.is_live[ref_index(doubtful[i])]) {
            graph_remove(graph, doubtful[i]);
            changed = true;
        }
    }
    return changed;
}
