#include "opt/switches.h"

bool switch_merge_edges(Graph *graph, Block *block, const uint32_t *stand_ins, Arena scratch) {
    uint32_t count = block->successors.count;
    uint32_t *old_numbers = ARENA_ARRAY_UNSET(&scratch, uint32_t, count);
    uint32_t *new_numbers = ARENA_ARRAY_UNSET(&scratch, uint32_t, count);
    for (uint32_t i = count; i--;) {
        old_numbers[i] = i;
        if (stand_ins[i] != i) {
            graph_remove_edge(graph, block, i);
            old_numbers[i] = old_numbers[block->successors.count];
        }
    }
    for (uint32_t i = 0; i < block->successors.count; i++)
        new_numbers[old_numbers[i]] = i;

    Node *end = graph_node(graph, block->last);
    Switch old = switch_of(graph, end), choice = {graph->cases.count, 0, {new_numbers[stand_ins[old.otherwise.index]]}};
    for (uint32_t i = 0; i < old.case_count; i++) {
        SwitchCase each = graph->cases.items[old.first_case + i];
        each.target.index = new_numbers[stand_ins[each.target.index]];
        SwitchCase *last = choice.case_count ? &VEC_LAST(&graph->cases) : NULL;
        if (last && last->target.index == each.target.index && last->high + 1 == each.low) {
            last->high = each.high;
        } else if (each.target.index != choice.otherwise.index) {
            VEC_PUSH(graph->arena, &graph->cases, each);
            choice.case_count++;
        }
    }
    if (choice.case_count == old.case_count && block->successors.count == count) {
        graph->cases.count = choice.first_case;
        return false;
    }
    end->args[1] = ref_number(graph->switches.count);
    VEC_PUSH(graph->arena, &graph->switches, choice);
    return true;
}

static void append_test(Graph *graph, Block *block, const Node *end, SwitchCase each) {
    Node test = {
        IR_COMPARE, end->type, COND_EQ, {end->args[0], graph_constant(graph, end->type, each.low)}, .loc = end->loc};
    if (each.low != each.high) {
        if (each.low) {
            Ref shift = graph_constant(graph, end->type, -each.low);
            test.args[0] =
                graph_append(graph, block, (Node){IR_ADD, end->type, .args = {end->args[0], shift}, .loc = end->loc});
        }
        test.args[1] = graph_constant(graph, end->type, each.high - each.low);
        test.detail = COND_BELOW_OR_EQUAL;
    }
    graph_append(graph, block, (Node){IR_BRANCH, .args = {graph_append(graph, block, test)}, .loc = end->loc});
}

void switch_to_branches(Graph *graph, Block *block) {
    Node end = *graph_node(graph, block->last);
    Switch choice = switch_of(graph, &end);
    if (!choice.case_count) {
        graph_keep_only_edge(graph, block, choice.otherwise.index);
        return;
    }
    Block *old = graph_split_block(graph, block->last);
    for (uint32_t i = 0; i < choice.case_count; i++) {
        SwitchCase each = graph->cases.items[choice.first_case + i];
        append_test(graph, block, &end, each);
        graph_add_edge_like(graph, block, old->successors.items[each.target.index]);
        if (i + 1 < choice.case_count) {
            Block *next = graph_new_block(graph);
            next->rank = block->rank;
            graph_add_edge(graph, block, next);
            block = next;
        }
    }
    graph_add_edge_like(graph, block, old->successors.items[choice.otherwise.index]);
    graph_remove_successors(graph, old);
}
