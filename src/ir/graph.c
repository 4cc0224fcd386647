// The small changes that all passes make: to nodes, constants, phis and edges.
#include "ir/graph.h"

#include "base/diag.h"
#include "base/hash.h"
#include "ir/flow.h"

enum { MOST_NODES = 1 << 28, FIRST_CONSTANT_CAPACITY = 16 };

Graph *graph_new(Arena *arena, const FuncHeader *header) {
    Graph *graph = ARENA_NEW(arena, Graph);
    graph->header = *header;
    graph->arena = arena;
    VEC_PUSH(arena, &graph->nodes, (Node){0});
    VEC_PUSH(arena, &graph->blocks, NULL);
    VEC_PUSH(arena, &graph->slots, (Slot){0});
    return graph;
}

Ref graph_new_slot(Graph *graph, uint64_t size, uint32_t alignment, uint32_t parent) {
    VEC_PUSH(graph->arena, &graph->slots, (Slot){.size = size, .alignment = alignment, .parent = parent});
    return ref_make(REF_SLOT, graph->slots.count - 1);
}

Ref graph_new_variable(Graph *graph, IrType type) {
    Ref slot = graph_new_slot(graph, ir_type_size(type), ir_type_size(type), 0);
    VEC_LAST(&graph->slots).is_lasting = true;
    return slot;
}

// ---- Nodes

void graph_grow_nodes(Graph *graph) {
    if (graph->nodes.count >= MOST_NODES)
        diag_fatal(graph->arena->pool->diags, graph->header.loc, "this function needs more than %d operations",
                   MOST_NODES);
    Node *old = graph->nodes.items;
    VEC_RESERVE(graph->arena, &graph->nodes, 1);
#ifndef NDEBUG // so that a pointer that was held too long is noticed
    if (old != graph->nodes.items)
        memset(old, 0xff, graph->nodes.count * sizeof(Node));
#endif
    (void)old;
}

Ref graph_new_node(Graph *graph, Node node) {
    if (UNLIKELY(graph->nodes.count == graph->nodes.capacity))
        graph_grow_nodes(graph);
    node.previous = node.next = NO_REF;
    node.block = 0;
    graph->nodes.items[graph->nodes.count] = node;
    return ref_make(REF_INST, graph->nodes.count++);
}

static ALWAYS_INLINE Ref *link_after(const Graph *graph, Block *block, Ref previous) {
    return previous.bits ? &graph->nodes.items[ref_index(previous)].next : &block->first;
}

static ALWAYS_INLINE Ref *link_before(const Graph *graph, Block *block, Ref next) {
    return next.bits ? &graph->nodes.items[ref_index(next)].previous : &block->last;
}

static ALWAYS_INLINE void unlink_node(Graph *graph, Node *node) {
    Block *block = graph->blocks.items[node->block];
    if (!block)
        return;
    *link_after(graph, block, node->previous) = node->next;
    *link_before(graph, block, node->next) = node->previous;
    node->block = 0;
}

static ALWAYS_INLINE void link_node(Graph *graph, Ref ref, Block *block, Ref previous, Ref next) {
    Node *node = &graph->nodes.items[ref_index(ref)];
    node->block = block->id;
    node->previous = previous;
    node->next = next;
    *link_after(graph, block, previous) = ref;
    *link_before(graph, block, next) = ref;
}

void graph_move_before(Graph *graph, Ref ref, Ref place) {
    unlink_node(graph, graph_node(graph, ref));
    link_node(graph, ref, graph_block_of(graph, place), graph_node(graph, place)->previous, place);
}

void graph_move_to_end(Graph *graph, Ref ref, Block *block) {
    unlink_node(graph, graph_node(graph, ref));
    link_node(graph, ref, block, block->last, NO_REF);
}

Ref graph_insert(Graph *graph, Ref place, Node node) {
    if (!node.loc.offset)
        node.loc = graph_node(graph, place)->loc;
    Ref ref = graph_new_node(graph, node);
    link_node(graph, ref, graph_block_of(graph, place), graph_node(graph, place)->previous, place);
    return ref;
}

void graph_remove(Graph *graph, Ref ref) {
    assert(ref_is_node(ref));
    Node *node = graph_node(graph, ref);
    unlink_node(graph, node);
    node->op = IR_NOP;
    graph->gap_count++;
}

void graph_replace(Graph *graph, Ref ref, Ref value) {
    assert(graph_node(graph, ref)->block && value.bits && !ref_equal(ref, graph_resolve(graph, value)));
    Node *node = graph_node(graph, ref);
    unlink_node(graph, node);
    node->op = IR_REPLACED;
    node->args[0] = value;
    graph->has_replacements = true;
    graph->gap_count++;
}

// It shortens the way for the next.
Ref graph_follow_replacements(const Graph *graph, Ref ref) {
    Ref value = ref;
    while (graph_node(graph, value)->op == IR_REPLACED)
        value = graph_node(graph, value)->args[0];
    while (!ref_equal(ref, value)) {
        Node *node = graph_node(graph, ref);
        ref = node->args[0];
        node->args[0] = value;
    }
    return value;
}

static ALWAYS_INLINE bool names_replaced(const Graph *graph, const Node *node) {
    return graph_node(graph, node->args[0])->op == IR_REPLACED || graph_node(graph, node->args[1])->op == IR_REPLACED ||
           (ref_if_node(node->args[2]).bits && graph_node(graph, node->args[2])->op == IR_REPLACED);
}

void graph_settle(Graph *graph) {
    if (!graph->has_replacements)
        return;
    graph->has_replacements = false;
    for (Node *node = graph->nodes.items, *end = node + graph->nodes.count; node < end; node++) {
        if (node->op == IR_PHI) {
            Ref *inputs = &graph->phi_inputs.items[ref_index(node->args[0])];
            for (uint32_t i = node->block ? graph->blocks.items[node->block]->predecessors.count : 0; i--;)
                inputs[i] = graph_resolve(graph, inputs[i]);
        } else if (UNLIKELY(names_replaced(graph, node)) && node->block) {
            graph_resolve_arguments(graph, node);
        }
    }
}

uint32_t *graph_count_uses(const Graph *graph, Arena *arena) {
    assert(!graph->has_replacements);
    uint32_t *uses = ARENA_ARRAY(arena, uint32_t, graph->nodes.count);
    for (uint32_t index = 1; index < graph->nodes.count; index++) {
        const Node *node = &graph->nodes.items[index];
        if (!node->block)
            continue;
        bool is_phi = node->op == IR_PHI;
        const Ref *args = is_phi ? graph_phi_inputs(graph, ref_make(REF_INST, index)) : node->args;
        for (uint32_t i = is_phi ? graph->blocks.items[node->block]->predecessors.count : 3; i--;)
            uses[graph_index(args[i])]++;
    }
    return uses;
}

// ---- Groups

static bool joins_next(const Graph *graph, const Node *node) {
    const Node *next = graph_node(graph, node->next);
    return node_is_argument(node) || node->op == IR_ASM_INPUT || next->op == IR_SECOND_RESULT ||
           next->op == IR_ASM_OUTPUT || node_is_parameter(next);
}

bool graph_asm_has_effect(const Graph *graph, const Node *node) {
    const IrAsm *statement = &graph->asms.items[ref_index(node->args[0])];
    for (uint32_t i = 0; i < statement->operand_count; i++) {
        const AsmRule *rule = &graph->asm_rules.items[statement->first_rule + i];
        if (rule->kind == ASM_MEMORY && rule->flags & ASM_WRITTEN)
            return true;
    }
    return statement->flags & (ASM_VOLATILE | ASM_CLOBBERS_MEMORY);
}

Ref graph_group_first(const Graph *graph, Ref ref) {
    for (Ref previous; (previous = graph_node(graph, ref)->previous).bits; ref = previous)
        if (!joins_next(graph, graph_node(graph, previous)))
            break;
    return ref;
}

Ref graph_group_last(const Graph *graph, Ref ref) {
    while (joins_next(graph, graph_node(graph, ref)))
        ref = graph_node(graph, ref)->next;
    return ref;
}

Ref graph_after_phis(const Graph *graph, const Block *block) {
    Ref ref = ref_known_node(block->first);
    while (graph_node(graph, ref)->op == IR_PHI || node_is_parameter(graph_node(graph, ref)))
        ref = ref_known_node(graph_node(graph, ref)->next);
    return ref;
}

// ---- Constants

static Ref *find_constant(const Graph *graph, IrType type, uint64_t bits) {
    for (uint64_t at = hash_mix(bits, type);; at++) {
        Ref *entry = &graph->constants.items[at & (graph->constants.capacity - 1)];
        if (!entry->bits || (graph_node(graph, *entry)->type == type && graph_constant_bits(graph, *entry) == bits))
            return entry;
    }
}

static void grow_constants(Graph *graph) {
    const Ref *old = graph->constants.items;
    uint32_t old_capacity = graph->constants.capacity;
    graph->constants.capacity = MAX(2 * old_capacity, FIRST_CONSTANT_CAPACITY);
    graph->constants.items = ARENA_ARRAY(graph->arena, Ref, graph->constants.capacity);
    for (uint32_t i = 0; i < old_capacity; i++)
        if (old[i].bits)
            *find_constant(graph, graph_node(graph, old[i])->type, graph_constant_bits(graph, old[i])) = old[i];
}

Ref graph_constant(Graph *graph, IrType type, uint64_t bits) {
    assert(ir_type_size(type) == 4 || ir_type_size(type) == 8);
    bits = type == IR_I32 ? (uint64_t)(int32_t)bits : type == IR_F32 ? (uint32_t)bits : bits;
    if (ir_type_is_float_or_vector(type) ? !bits : ref_fits_immediate((int64_t)bits))
        return ref_immediate((int32_t)bits);
    if (2 * graph->constants.count >= graph->constants.capacity)
        grow_constants(graph);
    Ref *entry = find_constant(graph, type, bits);
    if (!entry->bits) {
        graph->constants.count++;
        *entry = graph_new_node(graph, (Node){IR_CONSTANT, (uint8_t)type,
                                              .args = {ref_number((uint32_t)bits), ref_number((uint32_t)(bits >> 30)),
                                                       ref_number((uint32_t)(bits >> 60))}});
    }
    return *entry;
}

// ---- Phis. The arguments of one say where its inputs start, and how many have room.

static void give_room(Graph *graph, Ref phi, uint32_t kept, uint32_t room) {
    VEC_RESERVE(graph->arena, &graph->phi_inputs, MAX(room, 1));
    Ref *inputs = graph->phi_inputs.items + graph->phi_inputs.count;
    for (uint32_t i = 0; i < room; i++)
        inputs[i] = i < kept ? graph_phi_inputs(graph, phi)[i] : NO_REF;
    graph_node(graph, phi)->args[0] = ref_number(graph->phi_inputs.count);
    graph_node(graph, phi)->args[1] = ref_number(room);
    graph->phi_inputs.count += room;
}

Ref graph_new_phi(Graph *graph, Block *block, IrType type) {
    Ref phi = graph_new_node(graph, (Node){.op = IR_PHI, .type = (uint8_t)type});
    link_node(graph, phi, block, NO_REF, block->first);
    give_room(graph, phi, 0, MAX(block->predecessors.count, 2));
    return phi;
}

// ---- Blocks and edges

Block *graph_new_block(Graph *graph) {
    // Few blocks have more edges than these.
    struct Roomy {
        Block block;
        Edge predecessors[2], successors[2];
    } *roomy = ARENA_ARRAY_UNSET(graph->arena, struct Roomy, 1);
    roomy->block = (Block){.id = graph->blocks.count,
                           .predecessors = {roomy->predecessors, 0, COUNT_OF(roomy->predecessors)},
                           .successors = {roomy->successors, 0, COUNT_OF(roomy->successors)}};
    VEC_PUSH(graph->arena, &graph->blocks, &roomy->block);
    graph->known = 0;
    return &roomy->block;
}

static uint32_t add_predecessor(Graph *graph, Block *to, Block *from, uint32_t successor) {
    uint32_t number = to->predecessors.count;
    VEC_PUSH(graph->arena, &to->predecessors, (Edge){from, successor});
    from->successors.items[successor] = (Edge){to, number};
    EACH_PHI(phi, graph, to) {
        if (number >= ref_index(graph_node(graph, phi)->args[1]))
            give_room(graph, phi, number, 2 * number);
        graph_phi_inputs(graph, phi)[number] = NO_REF;
    }
    graph->known = 0;
    return number;
}

static void remove_predecessor(Graph *graph, Edge edge) {
    Block *to = edge.block;
    uint32_t last = --to->predecessors.count;
    Edge moved = to->predecessors.items[edge.twin] = to->predecessors.items[last];
    moved.block->successors.items[moved.twin].twin = edge.twin;
    EACH_PHI(phi, graph, to)
        graph_phi_inputs(graph, phi)[edge.twin] = graph_phi_inputs(graph, phi)[last];
    graph->known = 0;
}

uint32_t graph_add_edge(Graph *graph, Block *from, Block *to) {
    VEC_PUSH(graph->arena, &from->successors, (Edge){0});
    return add_predecessor(graph, to, from, from->successors.count - 1);
}

uint32_t graph_redirect_edge(Graph *graph, Block *from, uint32_t successor, Block *to) {
    remove_predecessor(graph, from->successors.items[successor]);
    return add_predecessor(graph, to, from, successor);
}

void graph_add_edge_like(Graph *graph, Block *from, Edge model) {
    uint32_t number = graph_add_edge(graph, from, model.block);
    EACH_PHI(phi, graph, model.block)
        graph_phi_inputs(graph, phi)[number] = graph_phi_inputs(graph, phi)[model.twin];
}

bool graph_edges_agree(const Graph *graph, Edge a, Edge b) {
    if (a.block != b.block)
        return false;
    EACH_PHI(phi, graph, a.block)
        if (!ref_equal(graph_phi_inputs(graph, phi)[a.twin], graph_phi_inputs(graph, phi)[b.twin]))
            return false;
    return true;
}

void graph_remove_edge(Graph *graph, Block *block, uint32_t successor) {
    remove_predecessor(graph, block->successors.items[successor]);
    if (successor == --block->successors.count)
        return;
    Edge moved = block->successors.items[successor] = block->successors.items[block->successors.count];
    moved.block->predecessors.items[moved.twin].twin = successor;
}

void graph_remove_successors(Graph *graph, Block *block) {
    for (uint32_t i = 0; i < block->successors.count; i++)
        remove_predecessor(graph, block->successors.items[i]);
    block->successors.count = 0;
}

void graph_keep_only_edge(Graph *graph, Block *block, uint32_t successor) {
    for (uint32_t i = 0; i < block->successors.count; i++)
        if (i != successor)
            remove_predecessor(graph, block->successors.items[i]);
    Edge kept = block->successors.items[0] = block->successors.items[successor];
    kept.block->predecessors.items[kept.twin].twin = 0;
    block->successors.count = 1;
    Node *end = graph_node(graph, block->last);
    *end = (Node){IR_JUMP, .loc = end->loc, .previous = end->previous, .block = end->block};
}

Block *graph_split_edge(Graph *graph, Block *from, uint32_t successor) {
    Block *middle = graph_new_block(graph);
    Edge edge = from->successors.items[successor];
    middle->predecessors.items[middle->predecessors.count++] = (Edge){from, successor};
    middle->successors.items[middle->successors.count++] = edge;
    from->successors.items[successor] = edge.block->predecessors.items[edge.twin] = (Edge){middle, 0};
    graph_append(graph, middle, (Node){IR_JUMP, .loc = graph_node(graph, from->last)->loc});
    return middle;
}

// `first` and all after it go to the end of `to`, which has no successors.
static void move_tail(Graph *graph, Block *from, Ref first, Block *to) {
    Ref before = graph_node(graph, first)->previous;
    for (Ref ref = first; ref.bits; ref = graph_node(graph, ref)->next)
        graph_node(graph, ref)->block = to->id;
    graph_node(graph, first)->previous = to->last;
    *link_after(graph, to, to->last) = first;
    to->last = from->last;
    *link_after(graph, from, before) = NO_REF;
    from->last = before;

    __typeof__(to->successors) unused = to->successors;
    to->successors = from->successors;
    from->successors = unused;
    from->successors.count = 0;
    VEC_EACH(edge, &to->successors)
        edge->block->predecessors.items[edge->twin].block = to;
    graph->known = 0;
}

Block *graph_split_block(Graph *graph, Ref first) {
    Block *tail = graph_new_block(graph);
    move_tail(graph, graph_block_of(graph, first), first, tail);
    return tail;
}

void graph_split_edges_to_phis(Graph *graph, Arena scratch) {
    graph_find_order(graph, scratch);
    VEC_EACH(each, &graph->order) {
        Block *block = *each;
        if (block->predecessors.count == 1)
            EACH_PHI(phi, graph, block)
                graph_replace(graph, phi, graph_phi_inputs(graph, phi)[0]);
        for (uint32_t i = 0; graph_node(graph, block->first)->op == IR_PHI && i < block->predecessors.count; i++) {
            Edge edge = block->predecessors.items[i];
            if (graph_node(graph, edge.block->last)->op != IR_JUMP)
                graph_split_edge(graph, edge.block, edge.twin);
        }
    }
    graph_settle(graph);
}

void graph_absorb_successor(Graph *graph, Block *block) {
    Block *next = block_successor(block, 0);
    assert(graph_node(graph, block->last)->op == IR_JUMP && next->predecessors.count == 1 && next != block);
    EACH_PHI(phi, graph, next)
        graph_replace(graph, phi, graph_phi_inputs(graph, phi)[0]);
    graph_remove(graph, block->last);
    move_tail(graph, next, next->first, block);
    next->predecessors.count = 0;
    next->is_removed = true;
}
