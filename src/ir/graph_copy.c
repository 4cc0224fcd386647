// Copies of blocks, for inlining, unrolling and threading, and of whole graphs.
#include "ir/flow.h"
#include "ir/trail.h"

static void copy_tables(GraphCopy *copy, uint32_t live_slot) {
    const Graph *from = copy->from;
    Graph *to = copy->to;
    copy->slot_shift = to->slots.count - 1;
    copy->switch_shift = to->switches.count;
    copy->asm_shift = to->asms.count;
    for (uint32_t i = 1; i < from->slots.count; i++) {
        Slot slot = from->slots.items[i];
        slot.parent = slot.parent ? slot.parent + copy->slot_shift : live_slot;
        VEC_PUSH(to->arena, &to->slots, slot);
    }
    VEC_EACH(choice, &from->switches)
        VEC_PUSH(to->arena, &to->switches,
                 (Switch){choice->first_case + to->cases.count, choice->case_count, choice->otherwise});
    VEC_EACH(each, &from->cases)
        VEC_PUSH(to->arena, &to->cases, *each);
    VEC_EACH(statement, &from->asms) {
        VEC_PUSH(to->arena, &to->asms, *statement);
        VEC_LAST(&to->asms).first_rule += to->asm_rules.count;
    }
    VEC_EACH(rule, &from->asm_rules)
        VEC_PUSH(to->arena, &to->asm_rules, *rule);
    VEC_EACH(symbol, &from->label_symbols)
        VEC_PUSH(to->arena, &to->label_symbols, *symbol);
}

GraphCopy graph_begin_copy(Graph *to, const Graph *from, uint32_t live_slot, Arena *arena) {
    assert(!from->has_replacements);
    GraphCopy copy = {from,
                      to,
                      ARENA_ARRAY(arena, Ref, from->nodes.count),
                      ARENA_ARRAY(arena, Block *, from->blocks.count),
                      from->nodes.count,
                      from->blocks.count,
                      .live_slot = live_slot};
    if (to != from)
        copy_tables(&copy, live_slot);
    return copy;
}

Ref graph_copied(GraphCopy *copy, Ref ref) {
    if (ref_kind(ref) == REF_SLOT)
        return ref_make(REF_SLOT, ref_index(ref) + copy->slot_shift);
    if (!ref_is_node(ref) || ref_index(ref) >= copy->node_count)
        return ref;
    Ref *meaning = &copy->nodes[ref_index(ref)];
    if (LIKELY(meaning->bits) || copy->to == copy->from)
        return meaning->bits ? *meaning : ref;
    return *meaning = graph_constant(copy->to, graph_node(copy->from, ref)->type, graph_constant_bits(copy->from, ref));
}

static Block *copied_block(const GraphCopy *copy, Block *block) {
    return block->id < copy->block_count && copy->blocks[block->id] ? copy->blocks[block->id] : block;
}

static Node copied_node(GraphCopy *copy, Node node) {
    for (int i = 0; i < 3; i++)
        node.args[i] = graph_copied(copy, node.args[i]);
    uint32_t second = ref_index(node.args[1]);
    if (node.op == IR_SWITCH)
        node.args[1] = ref_number(second + copy->switch_shift);
    else if (node.op == IR_ASM)
        node.args[0] = ref_number(ref_index(node.args[0]) + copy->asm_shift);
    else if (node.op == IR_CALL && copy->to != copy->from)
        node.args[1] = ref_number(second ? second + copy->slot_shift : copy->live_slot);
    return node;
}

static void copy_nodes(GraphCopy *copy, const Block *block) {
    Block *twin = copy->blocks[block->id] = graph_new_block(copy->to);
    twin->symbol = block->symbol;
    twin->frequency = block->frequency;
    EACH_NODE(ref, copy->from, block) {
        assert(ref_index(ref) < copy->node_count);
        Node node = *graph_node(copy->from, ref);
        if (copy->nodes[ref_index(ref)].bits)
            continue;
        Ref made = node.op == IR_PHI ? graph_new_phi(copy->to, twin, node.type)
                                     : graph_append(copy->to, twin, copied_node(copy, node));
        if (node.op == IR_PHI) // back into their order
            graph_move_to_end(copy->to, made, twin);
        copy->nodes[ref_index(ref)] = made;
    }
}

static void copy_edge(GraphCopy *copy, Block *twin, Edge edge) {
    Block *target = copied_block(copy, edge.block);
    uint32_t number = graph_add_edge(copy->to, twin, target);
    EACH_PHI(phi, copy->from, edge.block) {
        Ref made = target == edge.block ? phi : copy->nodes[ref_index(phi)];
        Ref input = graph_copied(copy, graph_phi_inputs(copy->from, phi)[edge.twin]);
        if (graph_block_of(copy->to, made) == target)
            graph_phi_inputs(copy->to, made)[number] = input;
    }
}

void graph_copy_blocks(GraphCopy *copy, Block *const *blocks, uint32_t count) {
    uint32_t first = copy->to->nodes.count;
    for (uint32_t i = 0; i < count; i++)
        copy_nodes(copy, blocks[i]);
    if (copy->to == copy->from)
        trail_follow_copies(copy, first);
    for (uint32_t i = 0; i < count; i++)
        VEC_EACH(edge, &blocks[i]->successors)
            copy_edge(copy, copy->blocks[blocks[i]->id], *edge);
}

void graph_forget_copies(GraphCopy *copy, Block *const *blocks, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        copy->blocks[blocks[i]->id] = NULL;
        EACH_NODE(ref, copy->from, blocks[i])
            if (ref_index(ref) < copy->node_count)
                copy->nodes[ref_index(ref)] = NO_REF;
    }
}

Graph *graph_compact(Arena *arena, Graph *graph, Arena scratch) {
    graph_find_order(graph, scratch);
    graph_settle(graph);
    uint32_t count = graph->constants.count;
    VEC_EACH(node, &graph->nodes)
        count += node->block != 0;
    Graph *compact = graph_new(arena, &graph->header);
    VEC_RESERVE(arena, &compact->nodes, count);
    VEC_RESERVE(arena, &compact->blocks, graph->order.count);
    GraphCopy copy = graph_begin_copy(compact, graph, 0, &scratch);
    graph_copy_blocks(&copy, graph->order.items, graph->order.count);
    trail_import(&copy, 1, NO_LOC, scratch);
    compact->entry = copy.blocks[graph->entry->id];
    return compact;
}
