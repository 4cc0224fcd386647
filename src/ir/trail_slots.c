// Adds to each point the values of the variables whose slots are promoted, in one walk of the dominator tree.
// Where different values of a variable meet and it has no phi, since nothing reads it later, it becomes unknown.
#include "ir/flow.h"
#include "ir/trail.h"

// Past this many steps for each node, the variables that are left are unknown.
enum { STEPS_PER_NODE = 100, FREE_STEPS = 1 << 20 };

typedef struct SlotList SlotList;
struct SlotList {
    uint32_t slot;
    SlotList *next;
};

typedef struct {
    Graph *graph;
    Trail *trail;
    const Promotion *promotion;
    Arena arena;
    bool *is_followed;                   // by slot
    SlotList **meetings;                 // by block
    uint32_t *exit_states, *exit_scopes; // likewise

    // Where the walk is
    Binding bindings[MOST_BINDINGS];
    uint32_t count, scope;
    uint32_t state;                     // of those bindings, unless `has_changed`
    uint32_t older_state, joined_state; // what earlier promotions gave the last node, and that with `state`
    bool has_changed, is_joined;
} Follower;

static uint32_t accessed_slot(const Node *node) {
    bool is_access = (node->op == IR_LOAD || node->op == IR_STORE) && ref_kind(node->args[0]) == REF_SLOT;
    return is_access ? ref_index(node->args[0]) : 0;
}

// ---- Where values meet

static BlockList **find_stores(Follower *f) {
    const Graph *graph = f->graph;
    BlockList **stores = ARENA_ARRAY(&f->arena, BlockList *, graph->slots.count);
    VEC_EACH(node, &graph->nodes) {
        uint32_t slot = node->op == IR_STORE && node->block ? accessed_slot(node) : 0;
        if (f->is_followed[slot] && node->block != graph->entry->id &&
            (!stores[slot] || stores[slot]->block->id != node->block))
            block_list_prepend(&f->arena, &stores[slot], graph->blocks.items[node->block]);
    }
    return stores;
}

static void find_meetings(Follower *f) {
    const Graph *graph = f->graph;
    int64_t steps_left = FREE_STEPS + (int64_t)STEPS_PER_NODE * graph->nodes.count;
    BlockList **stores = find_stores(f), **frontiers = NULL;
    for (uint32_t slot = 1; slot < graph->slots.count; slot++) {
        if (stores[slot] && !frontiers)
            frontiers = graph_find_frontiers(graph, &steps_left, &f->arena);
        for (BlockList *pending = stores[slot]; pending && (f->is_followed[slot] = steps_left > 0);) {
            const BlockList *join = frontiers[pending->block->id];
            for (pending = pending->next; join; join = join->next, steps_left--) {
                SlotList **list = &f->meetings[join->block->id];
                if (*list && (*list)->slot == slot)
                    continue;
                *list = arena_copy(&f->arena, &(SlotList){slot, *list}, sizeof **list);
                block_list_prepend(&f->arena, &pending, join->block);
            }
        }
    }
}

// ---- The walk

// NO_REF makes it unknown.
static void bind(Follower *f, uint32_t slot, Ref value) {
    uint32_t variable = trail_owner(f->trail, slot), at = 0;
    while (at < f->count && f->bindings[at].variable != variable)
        at++;
    if (at == f->count && (!value.bits || at == MOST_BINDINGS))
        return;
    f->count += at == f->count;
    f->bindings[at] = value.bits ? (Binding){variable, value} : f->bindings[--f->count];
    f->has_changed = true;
}

static bool encloses(const Trail *trail, uint32_t outer, uint32_t scope) {
    while (scope > outer)
        scope = trail->scopes.items[scope].parent;
    return scope == outer;
}

static void enter_scope(Follower *f, uint32_t scope) {
    if (!encloses(f->trail, f->scope, scope)) {
        uint32_t kept = 0;
        for (uint32_t i = 0; i < f->count; i++)
            if (encloses(f->trail, f->trail->variables.items[f->bindings[i].variable].scope, scope))
                f->bindings[kept++] = f->bindings[i];
        f->has_changed |= kept != f->count;
        f->count = kept;
    }
    f->scope = scope;
}

static uint32_t own_state(Follower *f) {
    if (f->has_changed) {
        f->state = trail_add_state(f->trail, f->graph->arena, f->bindings, f->count);
        f->has_changed = f->is_joined = false;
    }
    return f->state;
}

static uint32_t state_with(Follower *f, uint32_t older) {
    uint32_t own = own_state(f);
    if (older && (!f->is_joined || older != f->older_state)) {
        Binding joined[MOST_BINDINGS];
        uint32_t count = trail_read_state(f->trail, own, joined, trail_read_state(f->trail, older, joined, 0));
        f->joined_state = trail_add_state(f->trail, f->graph->arena, joined, count);
        f->older_state = older;
        f->is_joined = true;
    }
    return older ? f->joined_state : own;
}

static void give_state(Follower *f, Node *node) {
    Point point = trail_point(f->trail, node->loc);
    if (point.scope != f->scope)
        enter_scope(f, point.scope);
    if (f->count)
        node->loc =
            trail_add_point(f->trail, f->graph->arena, (Point){point.source, point.scope, state_with(f, point.state)});
}

static void walk_block(Follower *f, const Block *block) {
    const Promotion *promotion = f->promotion;
    uint32_t state = block == f->graph->entry ? 0 : f->exit_states[block->dominator->id];
    if (state != f->state) {
        f->count = trail_read_state(f->trail, f->state = state, f->bindings, 0);
        f->scope = f->exit_scopes[block->dominator->id];
        f->is_joined = false;
    }
    for (const SlotList *meeting = f->meetings[block->id]; meeting; meeting = meeting->next)
        bind(f, meeting->slot, NO_REF);
    EACH_NODE(ref, f->graph, block) {
        Node *node = graph_node(f->graph, ref);
        bool is_phi = ref_index(ref) >= promotion->first_phi;
        uint32_t slot = is_phi ? promotion->phi_slots[ref_index(ref) - promotion->first_phi] : accessed_slot(node);
        // A narrow access becomes a conversion, and any other is about to go.
        bool stays = !promotion->is_promoted[slot] || ir_type_is_narrow(node->type);
        if (stays && node->loc.offset)
            give_state(f, node);
        if (f->is_followed[slot] && node->op != IR_LOAD)
            bind(f, slot, is_phi || stays ? ref : node->args[1]);
    }
    f->exit_states[block->id] = own_state(f);
    f->exit_scopes[block->id] = f->scope;
}

void trail_promote(Graph *graph, const Promotion *promotion, Arena scratch) {
    Follower f = {graph, graph->header.trail, promotion, .arena = scratch};
    f.is_followed = ARENA_ARRAY(&f.arena, bool, graph->slots.count);
    bool follows_any = false;
    for (uint32_t slot = 1; slot < graph->slots.count; slot++)
        follows_any |= f.is_followed[slot] = promotion->is_promoted[slot] && trail_owner(f.trail, slot);
    if (!follows_any)
        return;
    f.meetings = ARENA_ARRAY(&f.arena, SlotList *, graph->blocks.count);
    f.exit_states = ARENA_ARRAY_UNSET(&f.arena, uint32_t, graph->blocks.count);
    f.exit_scopes = ARENA_ARRAY_UNSET(&f.arena, uint32_t, graph->blocks.count);
    find_meetings(&f);
    VEC_EACH(block, &graph->tree_order)
        walk_block(&f, *block);
}
