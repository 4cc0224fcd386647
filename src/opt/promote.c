// Turns each slot that is only loaded and stored, as a whole and with one size, into values and phis
// (Cytron and others, 1991). A phi is only made where the variable is alive. What was never stored is 0.
// Keeps: the blocks and edges.
#include "ir/trail.h"
#include "opt/passes.h"

// Finding where phis go may visit each block once for each variable. Past this many steps for each node, the
// variables that are left stay in memory. What takes memory counts for more, and most if all later passes will read it.
enum { STEPS_PER_NODE = 100, FREE_STEPS = 1 << 21, STEPS_PER_FRONTIER = 8, STEPS_PER_PHI_INPUT = 24 };

typedef struct {
    uint8_t type; // VOID until it is accessed
    bool is_refused;
    uint32_t last_stored_in, last_read_in; // ids of blocks
    BlockList *stores;
    BlockList *early_reads; // the blocks that load it before they store it
    Ref value;              // while renaming
} Variable;

typedef struct {
    uint32_t slot;
    Ref value;
    const Block *block; // it holds again once this one's subtree is left
} Shadowed;

typedef struct {
    Graph *graph;
    Arena arena;
    Variable *variables; // by slot
    BlockList **frontiers;
    uint32_t *stored_marks, *live_marks, *phi_marks; // by block: the slot that each was last true of
    Blocks pending;
    int64_t steps_left;
    uint32_t first_phi;
    VEC(uint32_t) phi_slots; // of each node from that one on
    VEC(Shadowed) shadowed;
} Promoter;

// ---- Which slots are variables

static bool is_same_kind(IrType a, IrType b) {
    return a == b || (ir_type_is_narrow(a) && ir_type_size(a) == ir_type_size(b));
}

static void note_access(Promoter *p, Block *block, const Node *node) {
    Variable *variable = &p->variables[ref_index(node->args[0])];
    variable->type = variable->type ? variable->type : node->type;
    variable->is_refused |= node->detail || !is_same_kind(variable->type, node->type);
    if (variable->is_refused || variable->last_stored_in == block->id)
        return;
    uint32_t *last = node->op == IR_STORE ? &variable->last_stored_in : &variable->last_read_in;
    if (*last != block->id)
        block_list_prepend(&p->arena, node->op == IR_STORE ? &variable->stores : &variable->early_reads, block);
    *last = block->id;
}

static void note_escapes(Promoter *p, const Ref *args, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (UNLIKELY(ref_kind(args[i]) == REF_SLOT))
            p->variables[ref_index(args[i])].is_refused = true;
}

static ALWAYS_INLINE bool accesses_slot(const Node *node) {
    return (node->op == IR_LOAD || node->op == IR_STORE) && ref_kind(node->args[0]) == REF_SLOT;
}

static bool find_variables(Promoter *p) {
    const Graph *graph = p->graph;
    VEC_EACH(block, &graph->order) {
        EACH_NODE(ref, graph, *block) {
            const Node *node = graph_node(graph, ref);
            if (accesses_slot(node)) {
                note_access(p, *block, node);
                note_escapes(p, &node->args[1], 1);
            } else if (node->op == IR_PHI) {
                note_escapes(p, graph_phi_inputs(graph, ref), (*block)->predecessors.count);
            } else {
                note_escapes(p, node->args, 3);
            }
        }
    }
    bool found = false;
    p->graph->spent_slots = 0;
    for (const Variable *variable = p->variables + 1; variable < p->variables + graph->slots.count; variable++) {
        found |= variable->type && !variable->is_refused;
        p->graph->spent_slots += !variable->type && !variable->is_refused;
    }
    return found;
}

// ---- Where phis go

static void find_frontiers(Promoter *p) {
    uint32_t count = p->graph->blocks.count;
    p->steps_left /= STEPS_PER_FRONTIER;
    p->frontiers = graph_find_frontiers(p->graph, &p->steps_left, &p->arena);
    p->steps_left *= STEPS_PER_FRONTIER;
    p->stored_marks = ARENA_ARRAY(&p->arena, uint32_t, count);
    p->live_marks = ARENA_ARRAY(&p->arena, uint32_t, count);
    p->phi_marks = ARENA_ARRAY(&p->arena, uint32_t, count);
}

// No phi can be needed if one block has all the stores, and is above all the other loads.
static bool is_stored_above_reads(const Variable *variable) {
    if (!variable->stores || variable->stores->next)
        return !variable->stores || !variable->early_reads;
    const Block *top = variable->stores->block;
    for (const BlockList *read = variable->early_reads; read; read = read->next)
        if (read->block == top || !block_dominates(top, read->block))
            return false;
    return true;
}

static void mark_live_blocks(Promoter *p, uint32_t slot) {
    for (const BlockList *read = p->variables[slot].early_reads; read; read = read->next) {
        p->live_marks[read->block->id] = slot;
        VEC_PUSH(&p->arena, &p->pending, read->block);
    }
    while (p->pending.count) {
        const Block *block = p->pending.items[--p->pending.count];
        p->steps_left -= block->predecessors.count;
        VEC_EACH(edge, &block->predecessors) {
            uint32_t id = edge->block->id;
            if (p->live_marks[id] != slot && p->stored_marks[id] != slot) {
                p->live_marks[id] = slot;
                VEC_PUSH(&p->arena, &p->pending, edge->block);
            }
        }
    }
}

static void place_phis(Promoter *p, uint32_t slot) {
    const Variable *variable = &p->variables[slot];
    for (const BlockList *store = variable->stores; store; store = store->next)
        p->stored_marks[store->block->id] = slot;
    mark_live_blocks(p, slot);
    for (const BlockList *store = variable->stores; store; store = store->next)
        VEC_PUSH(&p->arena, &p->pending, store->block);
    while (p->pending.count) {
        const Block *block = p->pending.items[--p->pending.count];
        for (const BlockList *join = p->frontiers[block->id]; join; join = join->next, p->steps_left--) {
            uint32_t id = join->block->id;
            if (p->phi_marks[id] == slot || p->live_marks[id] != slot)
                continue;
            p->phi_marks[id] = slot;
            p->steps_left -= (int64_t)STEPS_PER_PHI_INPUT * join->block->predecessors.count;
            graph_new_phi(p->graph, join->block, ir_type_is_narrow(variable->type) ? IR_I32 : variable->type);
            VEC_PUSH(&p->arena, &p->phi_slots, slot);
            if (p->stored_marks[id] != slot)
                VEC_PUSH(&p->arena, &p->pending, join->block);
        }
    }
}

// ---- Renaming

static void assign(Promoter *p, uint32_t slot, Ref value, const Block *block) {
    Variable *variable = &p->variables[slot];
    VEC_PUSH(&p->arena, &p->shadowed, (Shadowed){slot, variable->value, block});
    variable->value = value;
}

static void rename_access(Promoter *p, Ref ref, const Block *block) {
    Graph *graph = p->graph;
    Node *node = graph_node(graph, ref);
    uint32_t slot = ref_index(node->args[0]);
    const Variable *variable = &p->variables[slot];
    bool is_narrow = ir_type_is_narrow(variable->type);
    node->args[1] = graph_resolve(graph, node->args[1]);
    if (node->op == IR_LOAD && node->type == variable->type) {
        graph_replace(graph, ref, variable->value);
    } else if (node->op == IR_LOAD) {
        node->op = IR_NARROW;
        node->args[0] = variable->value;
        node->args[2] = NO_REF;
    } else if (is_narrow) {
        node->op = IR_NARROW;
        node->type = variable->type;
        node->args[0] = node->args[1];
        node->args[1] = node->args[2] = NO_REF;
        assign(p, slot, ref, block);
    } else {
        assign(p, slot, node->args[1], block);
        graph_remove(graph, ref);
    }
}

static void rename_block(Promoter *p, const Block *block) {
    Graph *graph = p->graph;
    while (p->shadowed.count && !block_dominates(VEC_LAST(&p->shadowed).block, block)) {
        const Shadowed *old = &p->shadowed.items[--p->shadowed.count];
        p->variables[old->slot].value = old->value;
    }
    EACH_NODE(ref, graph, block) {
        Node *node = graph_node(graph, ref);
        if (ref_index(ref) >= p->first_phi) {
            assign(p, p->phi_slots.items[ref_index(ref) - p->first_phi], ref, block);
            continue;
        }
        if (accesses_slot(node) && p->variables[ref_index(node->args[0])].value.bits)
            rename_access(p, ref, block);
    }
    VEC_EACH(edge, &block->successors)
        EACH_PHI(phi, graph, edge->block)
            if (ref_index(phi) >= p->first_phi)
                graph_phi_inputs(graph, phi)[edge->twin] =
                    p->variables[p->phi_slots.items[ref_index(phi) - p->first_phi]].value;
}

static void tell_trail(Promoter *p) {
    bool *is_promoted = ARENA_ARRAY_UNSET(&p->arena, bool, p->graph->slots.count);
    for (uint32_t slot = 0; slot < p->graph->slots.count; slot++)
        is_promoted[slot] = p->variables[slot].value.bits;
    trail_promote(p->graph, &(Promotion){is_promoted, p->first_phi, p->phi_slots.items}, p->arena);
}

bool opt_promote_slots(Graph *graph, const Program *program, Arena scratch) {
    (void)program;
    if (!graph_may_use_slots(graph))
        return false;
    Promoter p = {graph, scratch, .steps_left = FREE_STEPS + (int64_t)STEPS_PER_NODE * graph->nodes.count,
                  .first_phi = graph->nodes.count};
    p.variables = ARENA_ARRAY(&p.arena, Variable, graph->slots.count);
    if (!find_variables(&p))
        return false;
    graph_find_dominators(graph, p.arena);
    for (uint32_t slot = 1; slot < graph->slots.count; slot++) {
        Variable *variable = &p.variables[slot];
        if (!variable->type || variable->is_refused)
            continue;
        if (!is_stored_above_reads(variable)) {
            if (!p.frontiers && !graph->has_enough_phis)
                find_frontiers(&p);
            graph->has_enough_phis |= p.steps_left <= 0;
            if (graph->has_enough_phis)
                continue;
            place_phis(&p, slot);
        }
        variable->value = ref_immediate(0);
        graph->spent_slots++;
    }
    if (graph->header.trail)
        tell_trail(&p);
    VEC_EACH(block, &graph->tree_order)
        rename_block(&p, *block);
    return true;
}
