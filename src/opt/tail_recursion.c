// Turns a function's calls of itself into a loop, where their result is returned as it is, or after one integer sum
// or product. Those are gathered on the way down instead, which gives the same bits since they wrap around.
// Needs: that the function's symbol really names this body.
#include "opt/passes.h"

enum { MOST_JUMPS = 4 };

typedef struct {
    Ref call;
    Ref gathering; // the ADD or MUL of its result; or none
} TailCall;

typedef VEC(TailCall) TailCalls;

// The next trip would reuse memory that the last one may have pointed at.
static bool needs_own_frame(const Graph *graph) {
    for (uint32_t index = 1; index < graph->nodes.count; index++) {
        const Node *node = &graph->nodes.items[index];
        if (!node->block)
            continue;
        if (node->op == IR_ALLOCA || node->op == IR_VA_START || node->op == IR_FRAME_ADDRESS ||
            (node_is_parameter(node) && node->op != IR_PARAMETER))
            return true;
        bool is_phi = node->op == IR_PHI;
        const Ref *args = is_phi ? graph_phi_inputs(graph, ref_make(REF_INST, index)) : node->args;
        for (uint32_t i = is_phi ? graph->blocks.items[node->block]->predecessors.count : 3; i--;)
            if (ref_kind(args[i]) == REF_SLOT)
                return true;
    }
    return false;
}

static bool passes_all_parameters(const Graph *graph, Ref call) {
    const Node *argument = graph_node(graph, graph_group_first(graph, call));
    for (const Node *parameter = graph_node(graph, graph->entry->first); parameter->op == IR_PARAMETER;
         parameter = graph_node(graph, parameter->next), argument = graph_node(graph, argument->next))
        if (argument->op != IR_ARGUMENT || argument->type != node_value_type(parameter))
            return false;
    return argument->op == IR_CALL;
}

// Whether nothing happens after the block but that `value` is returned.
static bool only_returns(const Graph *graph, const Block *block, Ref value, IrType type) {
    for (int jumps = 0; jumps < MOST_JUMPS && graph_node(graph, block->last)->op == IR_JUMP; jumps++) {
        Edge edge = block->successors.items[0];
        if (!ref_equal(graph_after_phis(graph, block = edge.block), edge.block->last))
            return false;
        Ref passed = value;
        EACH_PHI(phi, graph, block)
            value = ref_equal(graph_phi_inputs(graph, phi)[edge.twin], passed) ? phi : value;
    }
    const Node *end = graph_node(graph, block->last);
    return end->op == IR_RETURN && end->detail == IR_VOID &&
           (end->type == IR_VOID || (end->type == type && ref_equal(end->args[0], value)));
}

static int times_used(const Node *node, Ref value) {
    return value.bits
               ? ref_equal(node->args[0], value) + ref_equal(node->args[1], value) + ref_equal(node->args[2], value)
               : 0;
}

static bool is_tail_call(const Graph *graph, TailCall *tail) {
    const Node *call = graph_node(graph, tail->call);
    const Block *block = graph_block_of(graph, tail->call);
    for (Ref ref = call->next; !ref_equal(ref, block->last); ref = graph_node(graph, ref)->next) {
        const Node *node = graph_node(graph, ref);
        int uses = times_used(node, tail->call);
        bool gathers = uses == 1 && !tail->gathering.bits && (node->op == IR_ADD || node->op == IR_MUL);
        bool is_independent = !uses && !times_used(node, tail->gathering) && node_traits(node) & OP_INTEGER &&
                              node->op != IR_SDIV && node->op != IR_UDIV && node->op != IR_SREM && node->op != IR_UREM;
        if (gathers)
            tail->gathering = ref;
        else if (!is_independent)
            return false;
    }
    return passes_all_parameters(graph, tail->call) &&
           only_returns(graph, block, tail->gathering.bits ? tail->gathering : tail->call, node_value_type(call));
}

// `gathering` gets the operation and type of those that gather, which must all be alike.
static TailCalls find_tail_calls(const Graph *graph, Node *gathering, Arena *arena) {
    TailCalls tails = {0};
    VEC_EACH(block, &graph->order) {
        TailCall tail = {0};
        if ((*block)->successors.count > 1)
            continue;
        EACH_NODE(ref, graph, *block)
            tail.call = graph_node(graph, ref)->op == IR_CALL ? ref : tail.call;
        Ref callee = graph_node(graph, tail.call)->args[0];
        if (ref_kind(callee) != REF_SYMBOL || ref_symbol(callee).index != graph->header.symbol.index ||
            !is_tail_call(graph, &tail))
            continue;
        const Node *node = graph_node(graph, tail.gathering);
        if (node->op && !gathering->op)
            *gathering = (Node){.op = node->op, .type = node->type};
        if (!node->op || (node->op == gathering->op && node->type == gathering->type))
            VEC_PUSH(arena, &tails, tail);
    }
    return tails;
}

// Its phis are in the reverse order of the parameters.
static Block *make_head(Graph *graph) {
    Block *head = graph_split_block(graph, graph_after_phis(graph, graph->entry));
    Ref jump = graph_append(graph, graph->entry, (Node){IR_JUMP, .loc = graph_node(graph, head->first)->loc});
    graph_add_edge(graph, graph->entry, head);
    for (Ref ref = graph->entry->first, next; !ref_equal(ref, jump); ref = next) {
        Node parameter = *graph_node(graph, ref);
        Ref fresh = graph_insert(graph, ref, parameter), phi = graph_new_phi(graph, head, node_value_type(&parameter));
        graph_phi_inputs(graph, phi)[0] = fresh;
        graph_replace(graph, ref, phi);
        next = parameter.next;
    }
    return head;
}

static void jump_back(Graph *graph, TailCall tail, Block *head, Ref total) {
    Block *block = graph_block_of(graph, tail.call);
    SrcLoc loc = graph_node(graph, tail.call)->loc;
    graph_remove_successors(graph, block);
    graph_remove(graph, block->last);
    Ref jump = graph_append(graph, block, (Node){IR_JUMP, .loc = loc});
    uint32_t number = graph_add_edge(graph, block, head);
    if (tail.gathering.bits) {
        Node *node = graph_node(graph, tail.gathering);
        node->args[ref_equal(node->args[1], tail.call)] = total;
        node->args[2] = NO_REF; // this order may overflow where the first did not
    }
    Ref parameter = graph_node(graph, graph->entry->last)->previous;
    EACH_PHI(phi, graph, head) {
        Ref value = tail.gathering.bits ? tail.gathering : total;
        if (!ref_equal(phi, total)) {
            Ref argument = graph_node(graph, tail.call)->previous;
            uint8_t type = graph_node(graph, parameter)->type;
            value = graph_node(graph, argument)->args[0];
            value =
                ir_type_is_narrow(type) ? graph_insert(graph, jump, (Node){IR_NARROW, type, .args = {value}}) : value;
            graph_remove(graph, argument);
            parameter = graph_node(graph, parameter)->previous;
        }
        graph_phi_inputs(graph, phi)[number] = value;
    }
    graph_remove(graph, tail.call);
}

bool opt_loop_tail_recursion(Graph *graph, const Program *program, Arena scratch) {
    if (program->options.keeps_calls || graph->header.calls_returning_twice)
        return false;
    graph_find_order(graph, scratch);
    Node gathering = {0};
    TailCalls tails = find_tail_calls(graph, &gathering, &scratch);
    if (!tails.count || needs_own_frame(graph))
        return false;
    Block *head = make_head(graph);
    Ref total = gathering.op ? graph_new_phi(graph, head, gathering.type) : NO_REF;
    if (total.bits)
        graph_phi_inputs(graph, total)[0] = ref_immediate(gathering.op == IR_MUL);
    VEC_EACH(tail, &tails)
        jump_back(graph, *tail, head, total);
    graph_find_order(graph, scratch);
    VEC_EACH(block, &graph->order) {
        const Node *end = graph_node(graph, (*block)->last);
        if (!total.bits || end->op != IR_RETURN || end->type == IR_VOID)
            continue;
        gathering.args[0] = total;
        gathering.args[1] = end->args[0];
        Ref result = graph_insert(graph, (*block)->last, gathering);
        graph_node(graph, (*block)->last)->args[0] = result;
    }
    return true;
}
