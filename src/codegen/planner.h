// codegen/planner.h: what the steps of the full path share, on the way from a graph to a plan.
//
// The code is a row of steps, each of which the selector takes at once. Gaps are the places between steps, and each
// block has one at either end. A value is alive in the gaps from the one after its definition to the one before its
// last use; an input of a phi is used in the last gap of its predecessor.
#pragma once

#include "codegen/codegen.h"
#include "ir/flow.h"
#include "x64/plan.h"

typedef struct {
    uint32_t first, last; // gaps
} Span;

typedef VEC(Span) Spans;

// The step after a gap. That after a block's last gap is empty.
typedef struct {
    Ref first, last;
    RegisterSet clobbered;
} Stride;

// A wish to share a register, with another range or with the machine.
typedef struct Affinity Affinity;
struct Affinity {
    uint32_t range; // 0: it is for `reg`
    Register reg;
    float weight;
    Affinity *next;
};

// Where a value is alive; or several values that share a home, since phis join them.
typedef struct {
    Spans spans; // in order; none if it is never used
    Affinity *affinities;
    Operand home;
    uint32_t leader; // itself, or a range that it was merged into
    float weight;    // of its uses and definitions
    Ref value;
    uint8_t type;
    bool is_unmapped; // it has one span that covers everything, and a place in memory to itself
} Range;

typedef struct {
    uint32_t entry, exit; // gaps
    uint32_t place;       // in the layout
    bool is_framed, leaves_frame;
} BlockPlan;

// A copy between a value's home in memory and a piece of it that has a register. It is made in a gap.
typedef struct Transfer Transfer;
struct Transfer {
    Ref to, from;
    Transfer *next;
};

typedef struct Life Life;

typedef struct {
    Graph *graph;
    const PlanOptions *options;
    Arena arena; // scratch

    bool has_frame_pointer, makes_calls;
    bool needs_whole_frame; // with a frame pointer, from the first instruction to the last
    bool has_escaping_slots;
    uint64_t outgoing_size; // of the arguments that calls pass on the stack
    Block *frame_entry;     // where the prologue is; NULL: first of all
    Block *frame_body;      // the next, whose phis only rename
    bool is_wrapped;        // false once a block above `frame_entry` needs the frame after all

    const bool *is_folded; // by node
    uint32_t folded_count; // newer nodes are not
    Blocks layout;
    BlockPlan *blocks; // by id
    VEC(Stride) strides;
    float *gap_frequencies;
    uint32_t *range_of; // by node; 0: none
    VEC(Range) ranges;
    Life *lives; // by range, for a trail
    uint32_t life_count;

    // These three are NULL if no value is in memory. A piece is a node that is in no list.
    Transfer **transfers;   // by gap
    Ref *first_names;       // by node: the piece in which it is computed; or none
    uint32_t *unsplit_uses; // by node

    RegisterSet *occupied; // by gap
    RegisterSet saved;
} Planner;

#define EACH_IN_STRIDE(ref, graph, stride)                                                        \
    for (Ref ref = ref_known_node((stride).first), end_ = graph_node(graph, (stride).last)->next; \
         !ref_equal(ref, end_); ref = ref_known_node(graph_node(graph, ref)->next))

#define KEEP(arena, vec) ((vec)->count ? arena_copy(arena, (vec)->items, (vec)->count * sizeof *(vec)->items) : NULL)

static inline bool is_folded(const Planner *p, Ref ref) {
    return ref_index(ref) < p->folded_count && p->is_folded[ref_index(ref)];
}

// 0 for the integer registers, and 1 for the others.
static inline unsigned class_of(const Range *range) {
    return ir_type_is_float_or_vector(range->type);
}

static inline uint32_t range_leader(const Planner *p, uint32_t range) {
    Range *ranges = p->ranges.items;
    while (ranges[range].leader != range)
        range = ranges[range].leader = ranges[ranges[range].leader].leader;
    return range;
}

static inline Operand home_of(const Planner *p, Ref ref) {
    return p->ranges.items[range_leader(p, p->range_of[graph_index(ref)])].home;
}

// What the node's own instruction defines.
static inline Ref first_name(const Planner *p, Ref ref) {
    return p->first_names && p->first_names[ref_index(ref)].bits ? p->first_names[ref_index(ref)] : ref;
}

static inline const Transfer *transfers_in(const Planner *p, uint32_t gap) {
    return p->transfers ? p->transfers[gap] : NULL;
}

// Weights are sorted into these, the heaviest first. The top bits of a float are nearly its logarithm.
enum { RANK_COUNT = 128 };

static inline uint8_t rank_of(float weight) {
    enum { FRACTION_BITS = 21, RANK_OF_ONE = RANK_COUNT / 2, BITS_OF_ONE = 127 << (23 - FRACTION_BITS) };
    int32_t bits;
    memcpy(&bits, &weight, sizeof bits);
    int32_t rank = RANK_OF_ONE + BITS_OF_ONE - (bits >> FRACTION_BITS);
    return (uint8_t)MAX(0, MIN(RANK_COUNT - 1, rank));
}

// The numbers below `count` by their ranks, and in order within one. Those with NO_RANK are left out, up to a
// UINT32_MAX.
enum { NO_RANK = RANK_COUNT };
const uint32_t *sort_by_rank(const uint8_t *ranks, uint32_t count, Arena *arena);

static inline bool is_tail_call(const Node *node) {
    return node->op == IR_CALL && node_hint(node) & HINT_TAIL;
}

static inline bool clobbers_like_call(RegisterSet clobbered) {
    return (clobbered & CALLER_SAVED_REGISTERS & INTEGER_REGISTERS) == (CALLER_SAVED_REGISTERS & INTEGER_REGISTERS);
}

// The registers whose values outlast the step after `gap`, which defines `results`.
static inline RegisterSet live_through(const Planner *p, uint32_t gap, RegisterSet results) {
    return p->occupied[gap] & p->occupied[gap + 1] & ~results;
}

// ---- The steps, in order

// exits.c: finds what kind of frame is needed, gives returns blocks of their own, and marks tail calls.
void survey_frame(Planner *p);
void arrange_exits(Planner *p);
// wrap.c: finds the part of the function that needs a frame, and gives it blocks to enter and leave by.
void wrap_frame(Planner *p);
// liveness.c
void find_ranges(Planner *p);
// coalesce.c
void coalesce_ranges(Planner *p);
// allocate.c
void allocate_homes(Planner *p);
// stack.c: the first gives where the homes in memory end.
uint64_t place_homes(Planner *p);
FramePlan lay_out_frame(const Planner *p, const Func *func, uint64_t homes_end, Arena *arena);
// check_homes.c: in a debug build, a value that is not in its home when it is used is a fatal diagnostic.
void check_homes(const Planner *p);
// flatten.c
void flatten_graph(Planner *p, Plan *plan, Arena *arena);
// whereabouts.c, if the graph has a trail. The first comes before ranges are merged, and the second last of all.
void remember_lives(Planner *p);
void find_whereabouts(Planner *p, Plan *plan, Arena *arena);
// check_plan.c: like check_homes.
void check_plan(const Plan *plan, Arena scratch);

// ---- liveness.c, for the others

// All that selecting the node may overwrite.
RegisterSet node_clobbers(const Planner *p, const Node *node);
