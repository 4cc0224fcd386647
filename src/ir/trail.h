// ir/trail.h: what debuggers will be told of a function while it is optimized. It has no part in what the code does.
//
// In a function with a trail, the location of a node is the number of a point: a place in the source, the scope there,
// and the value that each variable has there. So whatever keeps or copies a location keeps all of those true, and no
// change to the flow can leave a variable with a stale value.
// Points use values weakly: a variable whose value was removed is simply unknown.
#pragma once

#include "ir/graph.h"

typedef struct {
    uint32_t variable; // 0 ends a state
    Ref value;
} Binding;

typedef struct {
    SrcLoc source;
    uint32_t scope;
    uint32_t state; // its first binding
} Point;

// A function, a block, or a call that was inlined. Each comes after its parent, and the function is the first.
typedef struct {
    void *origin; // the front end's
    uint32_t parent;
    SrcLoc call;
} TrailScope;

// A variable of one scope, or a piece of one. Those of a scope are in their order, and pieces come later.
// A piece of no size is a mark of staleness: wherever it has a value, a store to the variable has been left out.
typedef struct {
    const void *origin; // the front end's; NULL for a piece
    uint32_t scope, whole;
    uint32_t offset, size;   // of a piece
    uint32_t staleness;      // its mark, if it has one
    bool is_among_arguments; // it is a block parameter
    bool is_lost;            // it is stale everywhere
} TrailVariable;

// Item 0 of each table is a blank.
typedef struct Trail {
    VEC(Point) points;
    VEC(TrailScope) scopes;
    VEC(Binding) bindings;
    VEC(TrailVariable) variables;
    VEC(uint32_t) owners;  // by slot: the variable that it holds, or held; later slots have none
    uint32_t marked_count; // of nodes, as stale
    bool has_variables;    // else only lines and calls are wanted
} Trail;

// Of one state, which keeps the cost linear. The variables that come later are unknown.
enum { MOST_BINDINGS = 96 };

#define EACH_BINDING(binding, trail, state) \
    for (const Binding *binding = &(trail)->bindings.items[state]; binding->variable; binding++)

Trail *trail_new(Arena *arena);
SrcLoc trail_add_point(Trail *trail, Arena *arena, Point point);
uint32_t trail_add_state(Trail *trail, Arena *arena, const Binding *bindings, uint32_t count);
// Appends a state's bindings to `count` others, as far as there is room, and gives how many there are then.
uint32_t trail_read_state(const Trail *trail, uint32_t state, Binding bindings[MOST_BINDINGS], uint32_t count);
// `slot` may be 0.
void trail_add_variable(Trail *trail, Arena *arena, TrailVariable variable, uint32_t slot);

static inline Point trail_point(const Trail *trail, SrcLoc loc) {
    assert(loc.offset < trail->points.count);
    return trail->points.items[loc.offset];
}

static inline uint32_t trail_owner(const Trail *trail, uint32_t slot) {
    return trail->owners.items[slot < trail->owners.count ? slot : 0];
}

// What to show in a diagnostic. The graph need not have a trail.
static inline SrcLoc graph_source(const Graph *graph, SrcLoc loc) {
    return graph->header.trail ? trail_point(graph->header.trail, loc).source : loc;
}

// ---- For the few steps that give values new names. Each does nothing if there is no trail.

// The nodes from `first` on have just been copied from another graph: in place of the call at `call`, or as a whole.
void trail_import(const GraphCopy *copy, uint32_t first, SrcLoc call, Arena scratch);
// They have just been copied within their graph.
void trail_follow_copies(const GraphCopy *copy, uint32_t first);
// `rename` says what stands for a value at a node, or NO_REF; it is only asked of those for which `is_renamed` holds.
typedef struct {
    bool (*is_renamed)(void *context, Ref value);
    Ref (*rename)(void *context, Ref value, Ref user);
    void *context;
} Renamer;
void trail_rename(Graph *graph, const Renamer *renamer);
// Each node of `kept` will also do the work of its like in `twin`, so only what holds for both stays known.
void trail_merge(Graph *graph, const Block *kept, const Block *twin);
void trail_note_piece(Graph *graph, Ref piece, Ref whole, uint32_t offset);
// The nodes from `first` to `last`, in one block, would have seen a store to a slot or a block parameter that is gone.
void trail_mark_stale(Graph *graph, Ref object, Ref first, Ref last);
// Those that are used keep their order, and the others go.
void trail_drop_slots(Graph *graph, const bool *is_used, const uint32_t *numbers);

// trail_slots.c: these slots are about to become values. The nodes from `first_phi` on are their phis.
typedef struct {
    const bool *is_promoted; // by slot
    uint32_t first_phi;
    const uint32_t *phi_slots;
} Promotion;
void trail_promote(Graph *graph, const Promotion *promotion, Arena scratch);
