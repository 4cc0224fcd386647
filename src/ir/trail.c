// A trail's tables, and how they follow nodes that are copied and values that are renamed.
#include "ir/trail.h"

Trail *trail_new(Arena *arena) {
    Trail *trail = ARENA_NEW(arena, Trail);
    VEC_PUSH(arena, &trail->points, (Point){0});
    VEC_PUSH(arena, &trail->scopes, (TrailScope){0});
    VEC_PUSH(arena, &trail->bindings, (Binding){0});
    VEC_PUSH(arena, &trail->variables, (TrailVariable){0});
    VEC_PUSH(arena, &trail->owners, 0);
    return trail;
}

SrcLoc trail_add_point(Trail *trail, Arena *arena, Point point) {
    if (memcmp(&VEC_LAST(&trail->points), &point, sizeof point) != 0)
        VEC_PUSH(arena, &trail->points, point);
    return (SrcLoc){trail->points.count - 1};
}

uint32_t trail_add_state(Trail *trail, Arena *arena, const Binding *bindings, uint32_t count) {
    if (!count)
        return 0;
    uint32_t state = trail->bindings.count;
    VEC_RESERVE(arena, &trail->bindings, count + 1);
    memcpy(trail->bindings.items + state, bindings, count * sizeof *bindings);
    trail->bindings.items[state + count] = (Binding){0};
    trail->bindings.count += count + 1;
    return state;
}

uint32_t trail_read_state(const Trail *trail, uint32_t state, Binding bindings[MOST_BINDINGS], uint32_t count) {
    for (const Binding *binding = &trail->bindings.items[state]; binding->variable && count < MOST_BINDINGS; binding++)
        bindings[count++] = *binding;
    return count;
}

static void set_owner(Trail *trail, Arena *arena, uint32_t slot, uint32_t variable) {
    while (trail->owners.count <= slot)
        VEC_PUSH(arena, &trail->owners, 0);
    trail->owners.items[slot] = variable;
}

void trail_add_variable(Trail *trail, Arena *arena, TrailVariable variable, uint32_t slot) {
    if (slot)
        set_owner(trail, arena, slot, trail->variables.count);
    if (variable.whole && !variable.size)
        trail->variables.items[variable.whole].staleness = trail->variables.count;
    VEC_PUSH(arena, &trail->variables, variable);
}

void trail_note_piece(Graph *graph, Ref piece, Ref whole, uint32_t offset) {
    Trail *trail = graph->header.trail;
    uint32_t owner = trail ? trail_owner(trail, ref_index(whole)) : 0;
    if (owner && !trail->variables.items[owner].whole)
        trail_add_variable(trail, graph->arena,
                           (TrailVariable){NULL, trail->variables.items[owner].scope, owner, offset,
                                           .size = (uint32_t)graph->slots.items[ref_index(piece)].size},
                           ref_index(piece));
}

void trail_drop_slots(Graph *graph, const bool *is_used, const uint32_t *numbers) {
    Trail *trail = graph->header.trail;
    if (!trail)
        return;
    uint32_t kept = 1;
    for (uint32_t slot = 1; slot < trail->owners.count; slot++)
        if (is_used[slot])
            trail->owners.items[kept++] = trail->owners.items[slot];
    trail->owners.count = kept;
    VEC_EACH(binding, &trail->bindings) {
        Ref value = binding->value = graph_resolve(graph, binding->value);
        if (ref_kind(value) == REF_SLOT)
            binding->value = is_used[ref_index(value)] ? ref_make(REF_SLOT, numbers[ref_index(value)]) : NO_REF;
    }
}

static void set_state(Graph *graph, Node *node, uint32_t state) {
    Point point = trail_point(graph->header.trail, node->loc);
    if (point.state != state)
        node->loc = trail_add_point(graph->header.trail, graph->arena, (Point){point.source, point.scope, state});
}

// ---- Staleness

// Past this many marks for each node, a variable is given up.
enum { MARKS_PER_NODE = 8, FREE_MARKS = 1 << 12 };

// The mark goes first, so that it is not the one for which there is no room.
static uint32_t marked_state(Graph *graph, uint32_t state, uint32_t mark) {
    Trail *trail = graph->header.trail;
    EACH_BINDING(binding, trail, state)
    if (binding->variable == mark)
        return state;
    Binding bindings[MOST_BINDINGS];
    bindings[0] = (Binding){mark, ref_immediate(1)};
    return trail_add_state(trail, graph->arena, bindings, trail_read_state(trail, state, bindings, 1));
}

static void mark_variable(Graph *graph, uint32_t index, Ref first, Ref last) {
    Trail *trail = graph->header.trail;
    TrailVariable *variable = &trail->variables.items[index];
    if ((variable->is_lost |= trail->marked_count > FREE_MARKS + MARKS_PER_NODE * graph->nodes.count))
        return;
    if (!variable->staleness)
        trail_add_variable(trail, graph->arena, (TrailVariable){.scope = variable->scope, .whole = index}, 0);
    uint32_t mark = trail->variables.items[index].staleness, old_state = 0, new_state = 0;
    for (Ref ref = first, end = graph_node(graph, last)->next; !ref_equal(ref, end); trail->marked_count++) {
        Node *node = graph_node(graph, ref);
        ref = node->next;
        if (!node->loc.offset)
            continue;
        uint32_t state = trail_point(trail, node->loc).state;
        if (state != old_state || !new_state)
            new_state = marked_state(graph, old_state = state, mark);
        set_state(graph, node, new_state);
    }
}

// Block parameters are not told apart. They are among the first variables.
void trail_mark_stale(Graph *graph, Ref object, Ref first, Ref last) {
    const Trail *trail = graph->header.trail;
    uint32_t owner = trail && ref_kind(object) == REF_SLOT ? trail_owner(trail, ref_index(object)) : 0;
    if (owner)
        mark_variable(graph, trail->variables.items[owner].whole ? trail->variables.items[owner].whole : owner, first,
                      last);
    if (!trail || graph_node(graph, object)->op != IR_BLOCK_PARAMETER)
        return;
    for (uint32_t index = 1; index < MIN(trail->variables.count, MOST_BINDINGS); index++)
        if (trail->variables.items[index].is_among_arguments)
            mark_variable(graph, index, first, last);
}

// ---- From another graph

typedef struct {
    const GraphCopy *copy;
    const Trail *from;
    Trail *to;
    uint32_t *scopes, *variables; // by those of `from`
    Binding bindings[MOST_BINDINGS];
    uint32_t outer_count; // the first of those are the caller's
} Importer;

// Scopes that have lost all their code are left behind.
static void import_scopes(Importer *m, uint32_t first, Point call) {
    const Graph *graph = m->copy->to;
    const Trail *from = m->from;
    m->scopes[1] = true;
    for (uint32_t index = first; index < graph->nodes.count; index++)
        m->scopes[trail_point(from, graph->nodes.items[index].loc).scope] = true;
    for (uint32_t scope = from->scopes.count; --scope;)
        m->scopes[from->scopes.items[scope].parent] |= m->scopes[scope];
    m->scopes[0] = call.scope;
    for (uint32_t index = 1; index < from->scopes.count; index++) {
        if (!m->scopes[index])
            continue;
        TrailScope scope = from->scopes.items[index];
        m->scopes[index] = m->to->scopes.count;
        VEC_PUSH(graph->arena, &m->to->scopes,
                 (TrailScope){scope.origin, m->scopes[scope.parent], scope.parent ? scope.call : call.source});
    }
}

static void import_variables(const Importer *m) {
    Arena *arena = m->copy->to->arena;
    for (uint32_t index = 1; index < m->from->variables.count; index++) {
        TrailVariable variable = m->from->variables.items[index];
        variable.scope = m->scopes[variable.scope];
        variable.whole = m->variables[variable.whole];
        variable.staleness = 0;
        m->variables[index] = variable.scope ? m->to->variables.count : 0;
        if (variable.scope)
            trail_add_variable(m->to, arena, variable, 0);
    }
    for (uint32_t slot = 1; slot < m->from->owners.count; slot++)
        set_owner(m->to, arena, slot + m->copy->slot_shift, m->variables[m->from->owners.items[slot]]);
}

// It makes no node, not even a constant, so that the graph is the same with a trail and without.
static uint32_t import_state(Importer *m, uint32_t state) {
    const GraphCopy *copy = m->copy;
    uint32_t count = m->outer_count;
    EACH_BINDING(binding, m->from, state) {
        Ref value = graph_resolve(copy->from, binding->value);
        if (ref_kind(value) == REF_INST)
            value = copy->nodes[ref_index(value)];
        else if (ref_kind(value) == REF_SLOT)
            value = ref_make(REF_SLOT, ref_index(value) + copy->slot_shift);
        if (value.bits && m->variables[binding->variable] && count < MOST_BINDINGS)
            m->bindings[count++] = (Binding){m->variables[binding->variable], value};
    }
    return trail_add_state(m->to, copy->to->arena, m->bindings, count);
}

void trail_import(const GraphCopy *copy, uint32_t first, SrcLoc call, Arena scratch) {
    Graph *graph = copy->to;
    const Trail *from = copy->from->header.trail;
    if (!from)
        return;
    if (graph->header.trail == from)
        graph->header.trail = trail_new(graph->arena);
    Importer m;
    m.copy = copy;
    m.from = from;
    m.to = graph->header.trail;
    m.to->has_variables = from->has_variables;
    m.scopes = ARENA_ARRAY(&scratch, uint32_t, from->scopes.count);
    m.variables = ARENA_ARRAY(&scratch, uint32_t, from->variables.count);
    Point outer = trail_point(m.to, call);
    outer.scope = MAX(outer.scope, m.to->scopes.count > 1);
    m.outer_count = trail_read_state(m.to, outer.state, m.bindings, 0);
    import_scopes(&m, first, outer);
    import_variables(&m);
    uint32_t old_state = 0, new_state = outer.state;
    for (uint32_t index = first; index < graph->nodes.count; index++) {
        SrcLoc *loc = &graph->nodes.items[index].loc;
        if (!loc->offset)
            continue;
        Point point = trail_point(from, *loc);
        if (point.state != old_state)
            new_state = import_state(&m, old_state = point.state);
        *loc = trail_add_point(m.to, graph->arena, (Point){point.source, m.scopes[point.scope], new_state});
    }
}

// ---- Within a graph

// Gives the same state if nothing in it is renamed.
static ALWAYS_INLINE uint32_t renamed_state(Graph *graph, uint32_t state, const Renamer *renamer, Ref user) {
    Binding bindings[MOST_BINDINGS];
    uint32_t count = 0;
    bool changed = false;
    EACH_BINDING(binding, graph->header.trail, state) {
        Ref value = graph_resolve(graph, binding->value);
        if (ref_is_node(value) && renamer->is_renamed(renamer->context, value)) {
            value = renamer->rename(renamer->context, value, user);
            changed = true;
        }
        bindings[count] = (Binding){binding->variable, value};
        count += value.bits != 0;
    }
    return changed ? trail_add_state(graph->header.trail, graph->arena, bindings, count) : state;
}

static Ref copy_of(void *context, Ref value, Ref user) {
    (void)user;
    const GraphCopy *copy = context;
    return ref_index(value) < copy->node_count ? copy->nodes[ref_index(value)] : NO_REF;
}

static bool has_copy(void *context, Ref value) {
    return copy_of(context, value, NO_REF).bits;
}

void trail_follow_copies(const GraphCopy *copy, uint32_t first) {
    Graph *graph = copy->to;
    const Renamer renamer = {has_copy, copy_of, (void *)copy};
    uint32_t old_state = 0, new_state = 0;
    for (uint32_t index = first; graph->header.trail && index < graph->nodes.count; index++) {
        Node *node = &graph->nodes.items[index];
        uint32_t state = trail_point(graph->header.trail, node->loc).state;
        if (state && state != old_state)
            new_state = renamed_state(graph, old_state = state, &renamer, NO_REF);
        if (state)
            set_state(graph, node, new_state);
    }
}

void trail_rename(Graph *graph, const Renamer *renamer) {
    const Trail *trail = graph->header.trail;
    uint32_t old_state = 0, new_state = 0, block = 0;
    for (uint32_t index = 1; trail && index < graph->nodes.count; index++) {
        Node *node = &graph->nodes.items[index];
        uint32_t state = node->block ? trail_point(trail, node->loc).state : 0;
        if (!state)
            continue;
        if (state != old_state || (new_state != old_state && node->block != block))
            new_state = renamed_state(graph, old_state = state, renamer, ref_make(REF_INST, index));
        block = node->block;
        set_state(graph, node, new_state);
    }
}

static void merge_states(Graph *graph, Node *node, SrcLoc other) {
    Trail *trail = graph->header.trail;
    uint32_t state = trail_point(trail, node->loc).state, other_state = trail_point(trail, other).state;
    if (state == other_state)
        return;
    Binding shared[MOST_BINDINGS];
    uint32_t count = 0;
    EACH_BINDING(binding, trail, state) {
        const Binding *twin = &trail->bindings.items[other_state];
        while (twin->variable && twin->variable != binding->variable)
            twin++;
        if (twin->variable && ref_equal(graph_resolve(graph, twin->value), graph_resolve(graph, binding->value)))
            shared[count++] = *binding;
    }
    set_state(graph, node, trail_add_state(trail, graph->arena, shared, count));
}

void trail_merge(Graph *graph, const Block *kept, const Block *twin) {
    if (!graph->header.trail)
        return;
    const Node *other = graph_node(graph, twin->first);
    EACH_NODE(ref, graph, kept) {
        merge_states(graph, graph_node(graph, ref), other->loc);
        other = graph_node(graph, other->next);
    }
}
