// A call such as `setjmp` can return again from within any later call, and no edge shows that.
//
// A variable that is set on both sides of it has no sure value then, says C. Programs count on the newest all the same,
// and so its slot escapes: it stays in memory, and is up to date at each call. All other slots may be promoted.
#include "ir/flow.h"

enum { BEFORE = 1, AFTER = 2 };

// Marks the blocks that lead to `start`, or that it leads to.
static void spread(uint8_t *sides, const Block *start, unsigned side, Arena scratch) {
    VEC(const Block *) pending = {0};
    VEC_PUSH(&scratch, &pending, start);
    while (pending.count) {
        const Block *block = pending.items[--pending.count];
        VEC_EACH(edge, side == BEFORE ? &block->predecessors : &block->successors) {
            if (!(sides[edge->block->id] & side))
                VEC_PUSH(&scratch, &pending, edge->block);
            sides[edge->block->id] |= side;
        }
    }
}

static uint32_t count_calls(const Graph *graph, const Block *block) {
    uint32_t count = 0;
    EACH_NODE(ref, graph, block)
        count += node_returns_twice(graph_node(graph, ref));
    return count;
}

// Any mention but a plain load may write.
static void note_writes(const Graph *graph, const Block *block, unsigned side, uint8_t *written) {
    uint32_t calls_left = count_calls(graph, block);
    EACH_NODE(ref, graph, block) {
        const Node *node = graph_node(graph, ref);
        for (int i = 0; i < 3 && node->op != IR_LOAD; i++)
            if (ref_kind(node->args[i]) == REF_SLOT)
                written[ref_index(node->args[i])] |= side | (calls_left ? BEFORE : 0);
        calls_left -= node_returns_twice(node);
        side |= node_returns_twice(node) ? AFTER : 0;
    }
}

void graph_expose_revived_slots(Graph *graph, Arena scratch) {
    uint32_t slot_count = graph->slots.count;
    uint8_t *sides = ARENA_ARRAY(&scratch, uint8_t, graph->blocks.count);
    uint8_t *written = ARENA_ARRAY(&scratch, uint8_t, slot_count);
    VEC_EACH(block, &graph->order) {
        if (count_calls(graph, *block)) {
            spread(sides, *block, BEFORE, scratch);
            spread(sides, *block, AFTER, scratch);
        }
    }
    VEC_EACH(block, &graph->order)
        note_writes(graph, *block, sides[(*block)->id], written);
    Ref window = graph_new_variable(graph, IR_I64), place = graph->entry->last;
    for (uint32_t slot = 1; slot < slot_count; slot++)
        if (written[slot] == (BEFORE | AFTER))
            graph_insert(graph, place,
                         (Node){IR_STORE_VOLATILE, IR_I64, .args = {window, ref_make(REF_SLOT, slot)},
                                .loc = graph_node(graph, place)->loc});
}
