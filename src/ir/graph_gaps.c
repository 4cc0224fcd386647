// Closes the gaps that removed nodes and blocks leave. Promotion alone removes nearly half of all nodes, and each later
// sweep would otherwise step over them with a branch that cannot be predicted.
#include "ir/trail.h"

enum { FEWEST_GAPS = 16, MOST_NODES_PER_GAP = 4 };

typedef struct {
    Graph *graph;
    Ref *names;     // by old index: what stands for the node afterwards
    uint32_t *kept; // by new index: the old one
    uint32_t kept_count;
    uint32_t *block_ids; // by old id
} Closer;

static ALWAYS_INLINE Ref renamed(const Closer *c, Ref ref) {
    Ref name = c->names[graph_index(ref)];
    return (Ref){name.bits | (ref.bits ^ ref_if_node(ref).bits)};
}

static void choose_names(Closer *c, Arena scratch) {
    const Graph *graph = c->graph;
    uint32_t *replaced = ARENA_ARRAY_UNSET(&scratch, uint32_t, graph->nodes.count), replaced_count = 0, kept_count = 1;
    c->names[0] = NO_REF;
    for (uint32_t index = 1, count = graph->nodes.count; index < count; index++) {
        const Node *node = &graph->nodes.items[index];
        uint32_t is_kept = (uint32_t)(node->block != 0) | (node->op == IR_CONSTANT);
        c->names[index] = ref_make(REF_INST, kept_count & -is_kept);
        c->kept[kept_count] = replaced[replaced_count] = index;
        kept_count += is_kept;
        replaced_count += node->op == IR_REPLACED;
    }
    c->kept_count = kept_count;
    for (uint32_t i = 0; i < replaced_count; i++)
        c->names[replaced[i]] = renamed(c, graph_resolve(graph, graph->nodes.items[replaced[i]].args[0]));
}

static void move_blocks(const Closer *c) {
    Graph *graph = c->graph;
    uint32_t count = 1;
    c->block_ids[0] = 0;
    for (uint32_t id = 1; id < graph->blocks.count; id++) {
        Block *block = graph->blocks.items[id];
        if (block->is_removed)
            continue;
        EACH_PHI(phi, graph, block) {
            Ref *inputs = graph_phi_inputs(graph, phi);
            for (uint32_t i = 0; i < block->predecessors.count; i++)
                inputs[i] = renamed(c, inputs[i]);
        }
        block->first = c->names[ref_index(block->first)];
        block->last = c->names[ref_index(block->last)];
        block->id = c->block_ids[id] = count;
        graph->blocks.items[count++] = block;
    }
    graph->blocks.count = count;
}

static void move_nodes(Closer c) {
    Node *nodes = c.graph->nodes.items;
    for (uint32_t index = 1; index < c.kept_count; index++) {
        const Node *old = &nodes[c.kept[index]];
        nodes[index] = (Node){old->op,
                              old->type,
                              old->detail,
                              {renamed(&c, old->args[0]), renamed(&c, old->args[1]), renamed(&c, old->args[2])},
                              old->loc,
                              c.names[ref_index(old->previous)],
                              c.names[ref_index(old->next)],
                              c.block_ids[old->block]};
    }
    c.graph->nodes.count = c.kept_count;
}

void graph_close_gaps(Graph *graph, Arena scratch) {
    uint32_t count = graph->nodes.count;
    if (graph->gap_count < MAX(FEWEST_GAPS, count / MOST_NODES_PER_GAP)) {
        graph_settle(graph);
        return;
    }
    Closer c = {graph, ARENA_ARRAY_UNSET(&scratch, Ref, count), ARENA_ARRAY_UNSET(&scratch, uint32_t, count), 0,
                ARENA_ARRAY_UNSET(&scratch, uint32_t, graph->blocks.count)};
    choose_names(&c, scratch);
    for (uint32_t i = 0; i < graph->constants.capacity; i++)
        graph->constants.items[i] = renamed(&c, graph->constants.items[i]);
    if (graph->header.trail)
        VEC_EACH(binding, &graph->header.trail->bindings)
            binding->value = renamed(&c, binding->value);
    move_blocks(&c);
    move_nodes(c);
    graph->gap_count = 0;
    graph->has_replacements = false;
}
