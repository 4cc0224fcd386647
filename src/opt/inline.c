// Replaces calls with copies of their callees. inline_cost.c says which.
#include "opt/inline.h"

#include "ir/flow.h"
#include "ir/trail.h"

typedef struct {
    Ref call;
    const Callee *callee;
} Site;

// ---- What cannot be inlined

static bool argument_suits(const Node *argument, const Node *parameter) {
    if (parameter->op == IR_PARAMETER)
        return argument->op == IR_ARGUMENT &&
               (ir_type_is_narrow(argument->type) ? IR_I32 : argument->type) == node_value_type(parameter);
    if (parameter->op == IR_BLOCK_PARAMETER)
        return argument->op == IR_BLOCK_ARGUMENT && ref_equal(argument->args[1], parameter->args[1]);
    return argument->op == IR_CHAIN_ARGUMENT;
}

// A call with no prototype, or through a cast, may disagree with the definition.
static bool call_suits(const Graph *graph, Ref call, const Callee *callee) {
    const Graph *body = callee->graph;
    const Node *node = graph_node(graph, call), *second = graph_node(graph, node->next);
    const Node *argument = graph_node(graph, graph_group_first(graph, call));
    for (const Node *parameter = graph_node(body, body->entry->first); node_is_parameter(parameter);
         parameter = graph_node(body, parameter->next), argument = graph_node(graph, argument->next))
        if (!argument_suits(argument, parameter))
            return false;
    if (node_returns_twice(node) || !(node->detail & CALL_MICROSOFT) != !body->header.is_microsoft)
        return false;
    return !callee->returns || ((node->type == IR_VOID || node_value_type(node) == callee->results[0]) &&
                                (second->op != IR_SECOND_RESULT || node_value_type(second) == callee->results[1]));
}

static bool may_inline(const Graph *graph, Ref call, const Callee *callee) {
    if (!callee->graph || callee->graph->header.features & ~graph->header.features)
        return false;
    const Hardening *inner = &callee->graph->header.hardening, *outer = &graph->header.hardening;
    bool is_hardened_alike =
        inner->stack_protection == outer->stack_protection && inner->realigns_stack <= outer->realigns_stack;
    return (is_hardened_alike || callee->traits->inlining == INLINE_ALWAYS) && call_suits(graph, call, callee);
}

// ---- Copying

static Ref narrowed(Graph *graph, Ref place, IrType type, Ref value) {
    return ir_type_is_narrow(type) ? graph_insert(graph, place, (Node){IR_NARROW, (uint8_t)type, .args = {value}})
                                   : value;
}

static GraphCopy pass_arguments(Graph *graph, Ref call, const Graph *body, Arena *scratch) {
    Ref first = graph_group_first(graph, call), argument = first;
    uint32_t live_slot = ref_index(graph_node(graph, call)->args[1]), count = 0;
    Ref *values = ARENA_ARRAY_UNSET(scratch, Ref, body->nodes.count);
    for (const Node *parameter = graph_node(body, body->entry->first); node_is_parameter(parameter);
         parameter = graph_node(body, parameter->next), argument = graph_node(graph, argument)->next) {
        Ref value = graph_node(graph, argument)->args[0];
        if (parameter->op == IR_BLOCK_PARAMETER) {
            uint32_t size = ref_index(parameter->args[1]);
            Ref slot = graph_new_slot(graph, align_up(size, sizeof(uint64_t)), 1U << parameter->detail, live_slot);
            graph_insert(graph, first, (Node){IR_COPY, .args = {slot, value, graph_constant(graph, IR_I64, size)}});
            live_slot = ref_index(value = slot);
        }
        values[count++] = narrowed(graph, first, parameter->type, value);
    }
    while (!ref_equal(first, call)) {
        Ref next = graph_node(graph, first)->next;
        graph_remove(graph, first);
        first = next;
    }
    GraphCopy copy = graph_begin_copy(graph, body, live_slot, scratch);
    for (Ref parameter = body->entry->first; count--; parameter = graph_node(body, parameter)->next)
        copy.nodes[ref_index(parameter)] = *values++;
    return copy;
}

// Each RETURN of the copy becomes a jump to `after`, where phis take the place of the results.
static void join_returns(Graph *graph, const Ref *results, uint32_t first_block, Block *after) {
    Ref phis[2] = {0};
    for (int i = 0; i < 2; i++)
        if (graph_node(graph, results[i])->type != IR_VOID)
            phis[i] = graph_new_phi(graph, after, node_value_type(graph_node(graph, results[i])));
    for (uint32_t id = first_block; id < graph->blocks.count; id++) {
        Block *block = graph->blocks.items[id];
        Node end = *graph_node(graph, block->last);
        if (end.op != IR_RETURN)
            continue;
        uint32_t number = graph_add_edge(graph, block, after);
        for (int i = 0; i < 2; i++) {
            if (phis[i].bits) {
                Ref value = narrowed(graph, block->last, graph_node(graph, results[i])->type, end.args[i]);
                graph_phi_inputs(graph, phis[i])[number] = value;
            }
        }
        graph_remove(graph, block->last);
        graph_append(graph, block, (Node){IR_JUMP, .loc = end.loc});
    }
    for (int i = 0; i < 2; i++) {
        if (phis[i].bits)
            graph_replace(graph, results[i], phis[i]);
        else if (results[i].bits)
            graph_remove(graph, results[i]);
        if (phis[i].bits && after->predecessors.count == 1)
            graph_replace(graph, phis[i], graph_phi_inputs(graph, phis[i])[0]);
    }
}

// The nodes from `first` on are a copy of the callee.
static void map_locations(const GraphCopy *copy, uint32_t first, const Callee *callee, SrcLoc call, Arena scratch) {
    if (callee->traits->is_artificial)
        for (uint32_t index = first; index < copy->to->nodes.count; index++)
            copy->to->nodes.items[index].loc = call;
    else
        trail_import(copy, first, call, scratch);
}

static void inline_call(Graph *graph, Ref call, const Callee *callee, Arena scratch) {
    const Graph *body = callee->graph;
    Block *before = graph_block_of(graph, call);
    SrcLoc loc = graph_node(graph, call)->loc;
    Ref last = graph_group_last(graph, call), results[2] = {call, ref_equal(last, call) ? NO_REF : last};
    Block *after = graph_split_block(graph, graph_node(graph, last)->next);
    graph->header.has_queries |= body->header.has_queries;
    GraphCopy copy = pass_arguments(graph, call, body, &scratch);
    uint32_t first_node = graph->nodes.count, first_block = graph->blocks.count;
    graph_copy_blocks(&copy, body->blocks.items + 1, body->blocks.count - 1);
    map_locations(&copy, first_node, callee, loc, scratch);
    join_returns(graph, results, first_block, after);
    graph_append(graph, before, (Node){IR_JUMP, .loc = loc});
    graph_add_edge(graph, before, copy.blocks[body->entry->id]);
}

// ---- All the calls of a function

bool opt_inline_calls(const Caller *caller, unsigned round, Arena scratch) {
    Graph *graph = caller->graph;
    VEC(Site) sites = {0};
    InlineBudget budget = {caller, round, 0};
    uint32_t added_nodes = 0;
    for (uint32_t index = 1; index < graph->nodes.count; index++) {
        Node *node = &graph->nodes.items[index];
        const Callee *callee =
            node->op == IR_CALL && node->block ? caller->find_callee(caller->context, node->args[0]) : NULL;
        if (!callee)
            continue;
        if (callee->hints)
            node->args[2] = ref_number(node_hint(node) | callee->hints);
        Ref call = ref_make(REF_INST, index);
        if (may_inline(graph, call, callee) && inline_is_worth_it(&budget, call, callee, scratch)) {
            VEC_PUSH(&scratch, &sites, (Site){call, callee});
            caller->self->depth = MAX(caller->self->depth, callee->depth + 1);
            added_nodes += callee->graph->nodes.count + 2;
        }
    }
    if (!sites.count)
        return false;
    VEC_RESERVE(graph->arena, &graph->nodes, added_nodes);
    // The last goes first, so that what is split off a block is short.
    for (uint32_t i = sites.count; i--;)
        inline_call(graph, sites.items[i].call, sites.items[i].callee, scratch);
    graph_find_order(graph, scratch);
    graph_close_gaps(graph, scratch);
    graph_verify(graph, "inline", scratch);
    return true;
}

// Each level is whole or left out, so that the last calls are all as deep.
bool opt_inline_recursion(const Caller *caller, Arena scratch) {
    enum { MOST_LEVELS = 3 };
    Graph *graph = caller->graph;
    Callee self = {.traits = caller->self->traits};
    uint32_t room = inline_weigh_recursion(caller, &self, graph->arena, scratch), level = 0;
    for (; room && level < MOST_LEVELS; level++) {
        VEC(Ref) calls = {0};
        for (uint32_t index = 1; index < graph->nodes.count; index++) {
            Ref ref = ref_make(REF_INST, index);
            if (graph_block_of(graph, ref) && calls_itself(graph, graph_node(graph, ref)) &&
                call_suits(graph, ref, &self))
                VEC_PUSH(&scratch, &calls, ref);
        }
        if (calls.count > room)
            break;
        room -= calls.count;
        VEC_EACH(call, &calls)
            inline_call(graph, *call, &self, scratch);
        graph_find_order(graph, scratch);
        graph_settle(graph);
        graph_verify(graph, "inline", scratch);
    }
    return level;
}
