// Where two blocks do the same and then go on in the same way, one serves for both. Inlining and macros make many such
// ways of failing and of returning.
#include "base/hash.h"
#include "ir/trail.h"
#include "opt/passes.h"

enum { MOST_NODES = 24, MOST_PHIS = 32, MOST_LOOKALIKES = 8 };

typedef struct {
    Block *block;
    uint32_t hash;
} Entry;

typedef struct {
    Graph *graph;
    uint8_t *positions; // by node: in its block, once that was hashed
    Entry *table;
    uint32_t mask;
} Merger;

// What a value is called by its block: a block's own nodes go by their positions.
static ALWAYS_INLINE uint64_t name_in(const Merger *m, const Block *block, Ref ref) {
    return graph_node(m->graph, ref)->block == block->id ? (uint64_t)m->positions[ref_index(ref)] << 32 : ref.bits;
}

static ALWAYS_INLINE uint32_t operation_of(const Node *node) {
    return node->op | (uint32_t)node->type << 8 | (uint32_t)(uint16_t)node->detail << 16;
}

// Of two such blocks neither dominates the successor, so only its phis can use their values.
static bool may_have_twin(const Graph *graph, const Block *block) {
    if (block->successors.count > 1 || !block->predecessors.count || block->symbol.index ||
        graph_node(graph, block->first)->op == IR_PHI)
        return false;
    const Block *next = block->successors.count ? block_successor(block, 0) : NULL;
    return !next || (next->predecessors.count > 1 && next->rank > block->rank);
}

static bool hash_block(const Merger *m, const Block *block, uint32_t *result) {
    const Graph *graph = m->graph;
    uint64_t hash = 0;
    uint8_t count = 0;
    EACH_NODE(ref, graph, block) {
        const Node *node = graph_node(graph, ref);
        if (count == MOST_NODES)
            return false;
        m->positions[ref_index(ref)] = ++count;
        hash = hash_mix(hash + operation_of(node), name_in(m, block, node->args[0]));
    }
    VEC_EACH(edge, &block->successors) {
        hash = hash_mix(hash, edge->block->id);
        EACH_PHI(phi, graph, edge->block) {
            if (count++ == MOST_NODES + MOST_PHIS)
                return false;
            hash = hash_mix(hash, name_in(m, block, graph_phi_inputs(graph, phi)[edge->twin]));
        }
    }
    *result = (uint32_t)hash;
    return true;
}

static bool are_twins(const Merger *m, const Block *a, const Block *b) {
    const Graph *graph = m->graph;
    const Node *other = graph_node(graph, b->first);
    EACH_NODE(ref, graph, a) {
        const Node *node = graph_node(graph, ref);
        if (operation_of(node) != operation_of(other))
            return false;
        for (int i = 0; i < 3; i++)
            if (name_in(m, a, node->args[i]) != name_in(m, b, other->args[i]))
                return false;
        other = graph_node(graph, other->next);
    }
    if (!a->successors.count)
        return true;
    Edge from_a = a->successors.items[0], from_b = b->successors.items[0];
    if (from_a.block != from_b.block)
        return false;
    EACH_PHI(phi, graph, from_a.block) {
        const Ref *inputs = graph_phi_inputs(graph, phi);
        if (name_in(m, a, inputs[from_a.twin]) != name_in(m, b, inputs[from_b.twin]))
            return false;
    }
    return true;
}

// Notes the block if it is the first of its kind. Only equal hashes count toward the limit: where the others fall
// depends on the numbers of symbols, which -g changes.
static Block *find_twin(const Merger *m, Block *block) {
    uint32_t hash;
    if (!may_have_twin(m->graph, block) || !hash_block(m, block, &hash))
        return NULL;
    for (uint32_t probe = 0, lookalikes = 0; lookalikes < MOST_LOOKALIKES; probe++) {
        Entry *entry = &m->table[(hash + probe) & m->mask];
        if (!entry->block) {
            *entry = (Entry){block, hash};
            break;
        }
        if (entry->hash == hash && are_twins(m, block, entry->block))
            return entry->block;
        lookalikes += entry->hash == hash;
    }
    return NULL;
}

// Backwards, so that blocks whose successors were twins can be twins too.
bool opt_merge_twins(Graph *graph, const Program *program, Arena scratch) {
    (void)program;
    graph_find_order(graph, scratch);
    if (graph->order.count < 4)
        return false;
    uint32_t size = 4U << (31 - __builtin_clz(graph->order.count));
    Merger m = {graph, ARENA_ARRAY_UNSET(&scratch, uint8_t, graph->nodes.count), ARENA_ARRAY(&scratch, Entry, size),
                size - 1};
    bool changed = false;
    for (uint32_t rank = graph->order.count; rank--;) {
        Block *block = graph->order.items[rank], *twin = find_twin(&m, block);
        if (!twin)
            continue;
        trail_merge(graph, twin, block);
        while (block->predecessors.count)
            graph_redirect_edge(graph, VEC_LAST(&block->predecessors).block, VEC_LAST(&block->predecessors).twin, twin);
        graph_remove_successors(graph, block);
        changed = true;
    }
    return changed;
}
