// What kind of frame a function needs, and the ways out of it.
#include "codegen/planner.h"
#include "x64/abi.h"

// A larger frame is probed in a loop, which needs a frame pointer.
enum { LARGEST_PROBED_IN_LINE = 16 << 10 };

// ---- The frame

// How much stack the arguments before `call` take.
static uint64_t stack_arguments_size(const Graph *graph, Ref call) {
    AbiCursor cursor = {0};
    for (Ref ref = graph_group_first(graph, call); !ref_equal(ref, call); ref = graph_node(graph, ref)->next) {
        const Node *argument = graph_node(graph, ref);
        if (argument->op == IR_BLOCK_ARGUMENT)
            abi_place_block(&cursor, ref_index(argument->args[1]), 1U << argument->detail);
        else if (argument->op == IR_ARGUMENT)
            abi_place_scalar(&cursor, argument->type);
    }
    return cursor.stack_bytes;
}

// These move the stack pointer, or may.
static bool needs_frame_pointer(const Graph *graph, const Node *node) {
    switch (node->op) {
    case IR_ALLOCA:
    case IR_SAVE_STACK:
    case IR_RESTORE_STACK:
    case IR_FRAME_ADDRESS: return true;
    case IR_BLOCK_ARGUMENT: return 1 << node->detail > X64_STACK_ALIGNMENT;
    case IR_CALL: return node->detail & CALL_MICROSOFT;
    case IR_TO_SIGNED:
    case IR_TO_UNSIGNED:
    case IR_FCONVERT: return node->detail == IR_F80;
    case IR_ASM: {
        const IrAsm *statement = &graph->asms.items[ref_index(node->args[0])];
        return (statement->flags & ASM_VOLATILE && statement->text.length) ||
               statement->clobbers[0] & REGISTER_BIT(RBP);
    }
    default: return false;
    }
}

static void note_slot_uses(Planner *p, const Node *node, const Ref *args, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        if (LIKELY(ref_kind(args[i]) != REF_SLOT))
            continue;
        bool is_access = !i && (node->op == IR_LOAD || node->op == IR_STORE);
        p->graph->slots.items[ref_index(args[i])].accesses |= is_access ? 1U << node->type : SLOT_ESCAPES;
        p->has_escaping_slots |= !is_access;
    }
}

void survey_frame(Planner *p) {
    Graph *graph = p->graph;
    const FuncHeader *header = &graph->header;
    bool needs_pointer = header->is_variadic || header->is_microsoft || header->hardening.realigns_stack ||
                         header->hardening.stack_protection == PROTECT_ALL;
    bool uses_slots = graph_may_use_slots(graph);
    VEC_EACH(slot, &graph->slots)
        slot->accesses = 0;
    VEC_EACH(block, &graph->order) {
        EACH_NODE(ref, graph, *block) {
            const Node *node = graph_node(graph, ref);
            bool is_phi = node->op == IR_PHI;
            if (uses_slots)
                note_slot_uses(p, node, is_phi ? graph_phi_inputs(graph, ref) : node->args,
                               is_phi ? (*block)->predecessors.count : 3);
            needs_pointer |= needs_frame_pointer(graph, node);
            p->has_escaping_slots |= node->op == IR_BLOCK_PARAMETER;
            if (node->op == IR_CALL)
                p->outgoing_size = MAX(p->outgoing_size, stack_arguments_size(graph, ref));
        }
    }
    uint64_t size = p->outgoing_size;
    VEC_EACH(slot, &graph->slots) {
        size += slot->accesses ? MIN(slot->size, X64_LARGEST_FRAME) : 0;
        needs_pointer |=
            x64_slot_is_overaligned(slot) || (slot->accesses & SLOT_ESCAPES && header->hardening.stack_protection);
    }
    p->needs_whole_frame = needs_pointer || (header->hardening.probes_stack && size > LARGEST_PROBED_IN_LINE) ||
                           p->outgoing_size > X64_LARGEST_FRAME / 2;
    p->has_frame_pointer = p->needs_whole_frame || p->options->keeps_frame_pointer;
}

// ---- Returns

static bool only_returns(const Graph *graph, const Block *block) {
    return graph_node(graph, graph_after_phis(graph, block))->op == IR_RETURN && block->predecessors.count &&
           !block->symbol.index;
}

// A return of its own puts its value straight into the result's register, and may be a tail call or need no frame.
static void give_own_return(Graph *graph, Block *shared, uint32_t number) {
    Edge edge = shared->predecessors.items[number];
    Node copy = *graph_node(graph, shared->last);
    for (int i = 0; i < 2; i++) {
        copy.args[i] = graph_resolve(graph, copy.args[i]);
        if (graph_block_of(graph, copy.args[i]) == shared)
            copy.args[i] = graph_phi_inputs(graph, copy.args[i])[number];
    }
    Block *block = edge.block;
    if (graph_node(graph, block->last)->op != IR_JUMP)
        block = graph_split_edge(graph, block, edge.twin);
    graph_remove_successors(graph, block);
    graph_remove(graph, block->last);
    graph_append(graph, block, copy);
}

static void separate_returns(Graph *graph, Arena scratch) {
    Blocks pending = {0};
    VEC_EACH(block, &graph->order)
        if (only_returns(graph, *block))
            VEC_PUSH(&scratch, &pending, *block);
    while (pending.count) {
        Block *shared = pending.items[--pending.count];
        for (uint32_t number = shared->predecessors.count; number--;) {
            Block *from = block_predecessor(shared, number);
            bool jumps = graph_node(graph, from->last)->op == IR_JUMP;
            // Branches may as well go on sharing one that has nothing to choose.
            if (!jumps && (shared->predecessors.count == 1 || graph_node(graph, shared->first)->op != IR_PHI))
                continue;
            give_own_return(graph, shared, number);
            if (jumps && only_returns(graph, from))
                VEC_PUSH(&scratch, &pending, from);
        }
    }
}

// ---- Tail calls

static bool passes_on(const Graph *graph, Ref result, IrType type, Ref returned) {
    IrType its_type = graph_node(graph, result)->type;
    return type == IR_VOID ? its_type != IR_F80 : ref_equal(result, returned) && its_type == type;
}

static void mark_tail_call(Graph *graph, const Block *block) {
    const Node *end = graph_node(graph, block->last);
    Ref call = end->previous, second = NO_REF;
    if (graph_node(graph, call)->op == IR_SECOND_RESULT) {
        second = call;
        call = graph_node(graph, call)->previous;
    }
    Node *node = graph_node(graph, call);
    if (end->op == IR_RETURN && node->op == IR_CALL && passes_on(graph, call, end->type, end->args[0]) &&
        passes_on(graph, second, (IrType)end->detail, end->args[1]) && !stack_arguments_size(graph, call))
        node->args[2] = ref_number(node_hint(node) | HINT_TAIL);
}

void arrange_exits(Planner *p) {
    Graph *graph = p->graph;
    separate_returns(graph, p->arena);
    graph_find_order(graph, p->arena);
    graph_settle(graph);
    if (p->options->keeps_calls || p->needs_whole_frame || p->has_escaping_slots || graph->header.calls_returning_twice)
        return;
    VEC_EACH(block, &graph->order)
        mark_tail_call(graph, *block);
}
