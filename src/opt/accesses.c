#include "opt/accesses.h"

static ALWAYS_INLINE Access *add(Accesses *accesses, Arena *arena, Ref ref, const Node *node, unsigned use) {
    VEC_RESERVE(arena, &accesses->list, 1);
    Access *access = &accesses->list.items[accesses->list.count++];
    access->ref = ref;
    access->op = node->op;
    access->type = node->type;
    access->use = (uint8_t)use;
    access->is_replaced = false;
    return access;
}

Accesses accesses_find(Graph *graph, const Program *program, Arena *arena) {
    graph_find_order(graph, *arena);
    Accesses accesses = {.aliases = aliases_find(graph, program, arena)};
    accesses.starts = ARENA_ARRAY_UNSET(arena, uint32_t, graph->order.count + 1);
    VEC_RESERVE(arena, &accesses.list, graph->nodes.count / 4 + 1);
    VEC_EACH(block, &graph->order) {
        accesses.starts[(*block)->rank] = accesses.list.count;
        EACH_NODE(ref, graph, *block) {
            const Node *node = graph_node(graph, ref);
            unsigned use = node_memory_use(graph, node);
            if (!use)
                continue;
            if (UNLIKELY(node->op == IR_COPY)) {
                add(&accesses, arena, ref, node, READS_PLACE)->place = place_copied_by(&accesses.aliases, node);
                use = WRITES_PLACE;
            }
            Access *access = add(&accesses, arena, ref, node, use);
            if (use & (READS_PLACE | WRITES_PLACE))
                access->place = place_of(&accesses.aliases, node);
        }
    }
    accesses.starts[graph->order.count] = accesses.list.count;
    accesses.noted_mask = UINT32_MAX >> __builtin_clz(2 * accesses.list.count + 1);
    accesses.noted = ARENA_ARRAY(arena, uint32_t, accesses.noted_mask + 1);
    return accesses;
}
