// opt/vector.h: the plan for running several rounds of a loop at once, one in each lane of a vector.
//
// Each value is computed in the narrowest lanes that will do: those that hold it whole, or all of it that is used. The
// widest decide how many rounds there are to a vector, and narrower values fill only the start of theirs.
#pragma once

#include "ir/lanes.h"
#include "opt/alias.h"
#include "opt/induction.h"

enum { VECTOR_MOST_NODES = 100, VECTOR_MOST_ACCESSES = 16, VECTOR_MOST_CHECKS = 8, VECTOR_MOST_REDUCTIONS = 4 };

// What an integer can be.
typedef struct {
    uint8_t bits; // that hold it, with its sign
    bool is_natural;
} Range;

typedef struct {
    Ref ref;
    Range range;
    uint8_t uses;       // within the loop
    uint8_t demand;     // how many of its low bytes some vector needs
    uint8_t width;      // of its lanes
    bool extends_zeros; // to wider lanes; or else its sign
    Ref vectors[4];     // once they are made, by the logarithm of their width
} LaneValue;

typedef struct {
    Ref ref;
    Sum sum;
    bool is_fixed; // a load that stays in one place
    Ref start;     // once it is made
} LaneAccess;

// A phi that gathers something from each round, in an order that does not matter.
typedef struct {
    Ref phi, next;
    IrOp op;             // SELECT for the least or the greatest
    Condition condition; // then, under which a value beats another

    // A sum may gather several narrow lanes into each of its own: the distances of two bytes, or the products of two
    // shorts. The width is 0 if it does not.
    uint8_t gathered_width, gathered_type;
    Ref gathered[2];
} Reduction;

typedef struct {
    LoopView view;
    Induction induction;
    uint8_t *numbers; // by node: its place in `values`
    LaneValue values[VECTOR_MOST_NODES];
    LaneAccess accesses[VECTOR_MOST_ACCESSES];
    Reduction reductions[VECTOR_MOST_REDUCTIONS];
    struct {
        uint8_t earlier, later;
    } checks[VECTOR_MOST_CHECKS]; // the accesses of which only run time can tell that they are far enough apart
    int value_count, access_count, reduction_count, check_count;
    unsigned vector_size, lane_count;
    bool is_backward;
} VectorPlan;

// What is found once for a function, when a loop first needs it.
typedef struct {
    Arena *arena;
    uint8_t *numbers;
    bool *is_result;
    Aliases aliases;
} VectorSurvey;

// `view` and `vector_size` are given. False if the loop cannot be vectorized, or it would not pay.
bool vector_plan(VectorPlan *plan, VectorSurvey *survey);

// Whether vectors would do all of a short loop's rounds, and better than copies of it would. The view is measured.
bool vector_beats_unrolling(const LoopView *view, uint64_t trips, VectorSurvey *survey);

// 0 if there are to be none.
static inline unsigned vector_size_for(const Graph *graph, const Program *program) {
    bool is_wanted = program->options.level >= OPT_SPEED && !program->options.avoids_vectors && program->vector_size;
    return is_wanted ? program->vector_size(graph->header.features) : 0;
}

// NULL for what the loop does not define.
static inline LaneValue *vector_value(VectorPlan *plan, Ref ref) {
    return loop_defines(&plan->view, ref) ? &plan->values[plan->numbers[ref_index(ref)]] : NULL;
}

// The gathering reduction whose next value this is; or NULL.
static inline const Reduction *vector_gathering(const VectorPlan *plan, Ref ref) {
    for (int i = 0; i < plan->reduction_count; i++)
        if (plan->reductions[i].gathered_width && ref_equal(plan->reductions[i].next, ref))
            return &plan->reductions[i];
    return NULL;
}

Range vector_range(VectorPlan *plan, Ref ref, IrType type);

// Whether both factors of a product have at most 16 bits.
static inline bool vector_multiplies_shorts(VectorPlan *plan, const Node *node) {
    return vector_range(plan, node->args[0], node->type).bits <= 16 &&
           vector_range(plan, node->args[1], node->type).bits <= 16;
}
