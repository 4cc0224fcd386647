// Decides whether a loop of one block can run in vectors, and in what lanes.
#include <stdlib.h>

#include "opt/fold.h"
#include "opt/fold/known.h"
#include "opt/vector.h"

enum { MOST_COUNTING_LANES = 8, LARGEST_COUNTING_STEP = 16 }; // so that their first values fit 8 bytes
enum { GATHERED_BYTES = 8 };

static const Node *node_of(const VectorPlan *plan, Ref ref) {
    return graph_node(plan->view.graph, ref);
}

// ---- Ranges

static Range whole_range(IrType type) {
    bool is_unsigned = type == IR_U8 || type == IR_U16;
    return (Range){(uint8_t)(8 * ir_type_size(type) + is_unsigned), is_unsigned};
}

static unsigned bytes_for(Range range) {
    return range.bits <= 8 ? 1 : range.bits <= 16 ? 2 : range.bits <= 32 ? 4 : 8;
}

Range vector_range(VectorPlan *plan, Ref ref, IrType type) {
    if (vector_value(plan, ref))
        return vector_value(plan, ref)->range;
    if (type != IR_I32 && type != IR_I64)
        return whole_range(type);
    Known known = known_value(plan->view.graph, NULL, type, ref);
    return (Range){(uint8_t)(64 - MIN(__builtin_clrsbll(known.low), __builtin_clrsbll(known.high))), known.low >= 0};
}

static unsigned shift_count(const Node *node) {
    return ref_kind(node->args[1]) == REF_IMMEDIATE ? ref_index(node->args[1]) : UINT8_MAX;
}

static Range range_of_conversion(VectorPlan *plan, const Node *node) {
    Range source = vector_range(plan, node->args[0], (IrType)node->detail), whole = whole_range(node->type);
    if (node->op == IR_ZERO_EXTEND && !source.is_natural)
        return (Range){33, true};
    return ir_type_is_float((IrType)node->detail) || source.bits > whole.bits ? whole : source;
}

static Range range_of_operation(VectorPlan *plan, const Node *node) {
    Range whole = whole_range(node->type);
    if (!(node_traits(node) & OP_INTEGER) && node->op != IR_SELECT)
        return node->op == IR_COMPARE ? (Range){2, true} : whole;
    if (ir_op_info(node->op).args[0] == ARG_SECOND)
        return range_of_conversion(plan, node);
    int first = node->op == IR_SELECT;
    Range a = vector_range(plan, node->args[first], node->type);
    Range b = ir_op_info(node->op).args[1] == ARG_TYPED ? vector_range(plan, node->args[first + 1], node->type) : whole;
    unsigned bits = MAX(a.bits, b.bits), count = shift_count(node);
    bool is_natural = a.is_natural && b.is_natural;
    switch (node->op) {
    case IR_AND:
        if (a.is_natural || b.is_natural)
            return (Range){is_natural ? MIN(a.bits, b.bits) : a.is_natural ? a.bits : b.bits, true};
        break;
    case IR_OR:
    case IR_XOR:
    case IR_SELECT: break;
    case IR_ADD: bits++; break;
    case IR_SUB: bits++, is_natural = false; break;
    case IR_MUL: bits = a.bits + b.bits - is_natural; break;
    case IR_SHL: bits = a.bits + count, is_natural = a.is_natural; break;
    case IR_LSHR: a = a.is_natural ? a : (Range){whole.bits + 1, true}; FALLTHROUGH;
    case IR_ASHR: bits = a.bits > count ? a.bits - count : 1, is_natural = a.is_natural; break;
    default: return whole;
    }
    return bits <= whole.bits ? (Range){(uint8_t)bits, is_natural} : whole;
}

// False if something has an effect that vectors cannot have.
static bool list_values(VectorPlan *plan) {
    const Graph *graph = plan->view.graph;
    EACH_NODE(ref, graph, plan->view.header) {
        const Node *node = node_of(plan, ref);
        bool is_access = node->op == IR_LOAD || node->op == IR_STORE;
        if (!(op_is_pure(node->op) || is_access || node->op == IR_PHI || node->op == IR_BRANCH) ||
            ir_type_size(node->type) > 8 || ir_type_is_vector(node->type))
            return false;
        plan->numbers[ref_index(ref)] = (uint8_t)plan->value_count;
        Range range = ir_type_is_float(node->type) && node->op != IR_COMPARE ? whole_range(node->type)
                                                                             : range_of_operation(plan, node);
        plan->values[plan->value_count++] = (LaneValue){ref, .range = range};
        for (int i = 0; i < 3; i++)
            if (vector_value(plan, node->args[i]))
                vector_value(plan, node->args[i])->uses++;
    }
    EACH_PHI(phi, graph, plan->view.header) {
        LaneValue *next = vector_value(plan, loop_next_of(&plan->view, phi));
        if (!next)
            return false;
        next->uses++;
    }
    return true;
}

// ---- Accesses

static bool add_access(VectorPlan *plan, Ref ref, int *directions) {
    const Node *node = node_of(plan, ref);
    LaneAccess *access = &plan->accesses[plan->access_count];
    int64_t step, size = ir_type_size(node->type);
    if (plan->access_count++ == VECTOR_MOST_ACCESSES || !induction_address(&plan->induction, node, &access->sum) ||
        !sum_constant_step(&access->sum, &step))
        return false;
    access->ref = ref, access->is_fixed = !step;
    *directions |= step > 0 ? 1 : step < 0 ? 2 : 0;
    return step == size || step == -size || (!step && node->op == IR_LOAD);
}

// They must all go one way.
static bool list_accesses(VectorPlan *plan) {
    int directions = 0;
    EACH_NODE(ref, plan->view.graph, plan->view.header) {
        IrOp op = node_of(plan, ref)->op;
        if ((op == IR_LOAD || op == IR_STORE) && !add_access(plan, ref, &directions))
            return false;
    }
    plan->is_backward = directions == 2;
    return directions == 1 || directions == 2;
}

// In vectors, the earlier one runs for later rounds before the later one has run for this. False if that may matter,
// and no check can be added.
static bool judge_pair(VectorPlan *plan, const Aliases *aliases, int earlier, int later) {
    const LaneAccess *a = &plan->accesses[earlier], *b = &plan->accesses[later];
    const Node *first = node_of(plan, a->ref), *second = node_of(plan, b->ref);
    if (first->op == IR_LOAD && second->op == IR_LOAD)
        return true;
    unsigned size = ir_type_size(first->type);
    if (size == ir_type_size(second->type) && sums_differ_by_constant(&a->sum, &b->sum)) {
        uint64_t ahead = (uint64_t)b->sum.constant - (uint64_t)a->sum.constant;
        return (plan->is_backward ? -ahead : ahead) - 1 >= plan->lane_count * size - 1;
    }
    MemoryPlace here = place_anywhere(place_of(aliases, first)), there = place_of(aliases, second);
    if (first->op == IR_STORE) // which may end the life of what the other accessed
        here.class = 0;
    if (!places_may_overlap(&here, &there))
        return true;
    if (plan->check_count == VECTOR_MOST_CHECKS)
        return false;
    plan->checks[plan->check_count].earlier = (uint8_t)earlier;
    plan->checks[plan->check_count++].later = (uint8_t)later;
    return true;
}

static bool judge_overlaps(VectorPlan *plan, VectorSurvey *survey) {
    if (!(plan->view.memory_use & WRITES_PLACE) || plan->access_count == 1)
        return true;
    if (!survey->aliases.graph)
        survey->aliases = aliases_find(plan->view.graph, plan->view.program, survey->arena);
    for (int later = 1; later < plan->access_count; later++)
        for (int earlier = 0; earlier < later; earlier++)
            if (!judge_pair(plan, &survey->aliases, earlier, later))
                return false;
    return true;
}

// ---- Reductions

static Ref only_user(const VectorPlan *plan, Ref ref) {
    for (Ref user = node_of(plan, ref)->next; user.bits; user = node_of(plan, user)->next)
        for (int i = 0; i < 3; i++)
            if (ref_equal(node_of(plan, user)->args[i], ref))
                return user;
    return NO_REF;
}

// `next` is `phi op a op b ...`, and nothing else sees the steps.
static bool is_chain(VectorPlan *plan, Reduction *reduction) {
    for (Ref at = reduction->phi; !ref_equal(at, reduction->next);) {
        Ref user = only_user(plan, at);
        const Node *node = node_of(plan, user);
        bool subtracts = (node->op == IR_SUB || node->op == IR_FSUB) && ref_equal(node->args[0], at);
        IrOp op = subtracts ? (node->op == IR_SUB ? IR_ADD : IR_FADD) : node->op;
        if (vector_value(plan, at)->uses != 1 || !user.bits || (reduction->op && op != reduction->op))
            return false;
        reduction->op = op;
        at = user;
    }
    return reduction->op == IR_ADD || reduction->op == IR_AND || reduction->op == IR_OR || reduction->op == IR_XOR ||
           (reduction->op == IR_FADD && plan->view.program->options.may_reassociate);
}

// `next` is `a < b ? a : b` or the like, where one of the two is the phi.
static bool is_extreme(VectorPlan *plan, Reduction *reduction) {
    const Node *choice = node_of(plan, reduction->next), *compare = node_of(plan, choice->args[0]);
    Ref a = choice->args[1], b = choice->args[2];
    bool is_swapped = !ref_equal(compare->args[0], a);
    if (compare->op != IR_COMPARE || choice->type != IR_I32 || compare->detail <= COND_NE ||
        !ref_equal(compare->args[is_swapped], a) || !ref_equal(compare->args[!is_swapped], b) ||
        ref_equal(a, reduction->phi) == ref_equal(b, reduction->phi))
        return false;
    reduction->op = IR_SELECT;
    reduction->condition = is_swapped ? condition_swapped(compare->detail) : (Condition)compare->detail;
    return vector_value(plan, reduction->phi)->uses == 2 && vector_value(plan, choice->args[0])->uses == 1;
}

static bool is_byte(VectorPlan *plan, Ref ref, IrType type) {
    Range range = vector_range(plan, ref, type);
    return range.is_natural && range.bits <= 9;
}

// If the node is `|a - b|` of two bytes, the subtraction; or NULL.
static const Node *as_distance(VectorPlan *plan, const Node *node) {
    const Node *test = node_of(plan, node->args[0]);
    if (node->op != IR_SELECT || test->op != IR_COMPARE || test->detail < COND_LT || test->detail > COND_GT)
        return NULL;
    bool is_less = test->detail == COND_LT || test->detail == COND_LE;
    const Node *kept = node_of(plan, node->args[1 + is_less]), *turned = node_of(plan, node->args[2 - is_less]);
    if (kept->op != IR_SUB || turned->op != IR_SUB || !ref_equal(kept->args[0], turned->args[1]) ||
        !ref_equal(kept->args[1], turned->args[0]))
        return NULL;
    bool tests_sign = ref_equal(test->args[0], node->args[1 + is_less]) && ref_is_zero(test->args[1]);
    bool tests_order = ref_equal(test->args[0], kept->args[0]) && ref_equal(test->args[1], kept->args[1]);
    bool has_bytes = is_byte(plan, kept->args[0], kept->type) && is_byte(plan, kept->args[1], kept->type);
    return (tests_sign || tests_order) && has_bytes ? kept : NULL;
}

static void find_gathering(VectorPlan *plan, Reduction *reduction) {
    const Node *sum = node_of(plan, reduction->next);
    int side = ref_equal(sum->args[0], reduction->phi);
    if (sum->op != IR_ADD || !ref_equal(sum->args[!side], reduction->phi))
        return;
    Ref term = sum->args[side];
    const Node *node = node_of(plan, term), *distance = as_distance(plan, node);
    if (!vector_value(plan, term))
        return;
    Ref a = term, b = ref_immediate(0);
    if (distance) {
        a = distance->args[0], b = distance->args[1];
    } else if (!is_byte(plan, term, sum->type)) {
        if (sum->type != IR_I32 || node->op != IR_MUL || !vector_multiplies_shorts(plan, node))
            return;
        a = node->args[0], b = node->args[1];
    }
    reduction->gathered_width = distance || ref_equal(a, term) ? 1 : 2;
    reduction->gathered_type = sum->type;
    reduction->gathered[0] = a, reduction->gathered[1] = b;
}

static bool list_reductions(VectorPlan *plan, bool may_gather) {
    EACH_PHI(phi, plan->view.graph, plan->view.header) {
        if (induction_counter(&plan->induction, phi))
            continue;
        Reduction reduction = {phi, .next = loop_next_of(&plan->view, phi)};
        LaneValue *next = vector_value(plan, reduction.next);
        bool is_choice = node_of(plan, reduction.next)->op == IR_SELECT;
        if (plan->reduction_count == VECTOR_MOST_REDUCTIONS || next->uses != 1 ||
            !(is_choice ? is_extreme(plan, &reduction) : is_chain(plan, &reduction)))
            return false;
        next->demand = (uint8_t)ir_type_size(node_of(plan, phi)->type);
        if (may_gather)
            find_gathering(plan, &reduction);
        plan->reductions[plan->reduction_count++] = reduction;
    }
    return true;
}

// Only counters and finished reductions can be given to the code after the loop.
static bool has_other_results(VectorPlan *plan, const bool *is_result) {
    for (const LaneValue *value = plan->values; value < plan->values + plan->value_count; value++) {
        bool is_known = !is_result[ref_index(value->ref)] || induction_counter(&plan->induction, value->ref);
        for (int i = 0; i < plan->reduction_count; i++)
            is_known |= ref_equal(value->ref, plan->reductions[i].next);
        if (!is_known)
            return true;
    }
    return false;
}

// ---- Lanes. Each of these gives a cost, in instructions, or REFUSED

enum { REFUSED = 1 << 16 };

static int demand(VectorPlan *plan, Ref ref, unsigned width) {
    LaneValue *value = vector_value(plan, ref);
    if (value)
        value->demand = (uint8_t)MAX(value->demand, width);
    return 0;
}

static int demand_both(VectorPlan *plan, const Ref *args, unsigned width) {
    return demand(plan, args[0], width) + demand(plan, args[1], width);
}

static int plan_comparison(VectorPlan *plan, LaneValue *value, const Node *node) {
    Range a = vector_range(plan, node->args[0], node->type), b = vector_range(plan, node->args[1], node->type);
    bool is_float = ir_type_is_float(node->type);
    value->width = (uint8_t)(is_float ? ir_type_size(node->type) : MAX(bytes_for(a), bytes_for(b)));
    if (is_float ? node->detail > COND_GT : value->width == 8)
        return REFUSED;
    return 2 + (node->detail >= COND_BELOW) * 2 + demand_both(plan, node->args, value->width);
}

static int plan_right_shift(VectorPlan *plan, LaneValue *value, const Node *node) {
    Range range = vector_range(plan, node->args[0], node->type);
    bool keeps_sign = node->op == IR_ASHR && !range.is_natural;
    value->width = (uint8_t)(range.is_natural || keeps_sign ? MAX(bytes_for(range), 2) : ir_type_size(node->type));
    return keeps_sign && value->width == 8 ? REFUSED : 1 + demand(plan, node->args[0], value->width);
}

static int plan_conversion(VectorPlan *plan, LaneValue *value, const Node *node) {
    IrType from = (IrType)node->detail;
    value->width = (uint8_t)ir_type_size(node->type);
    if (from == IR_I64 || node->type == IR_I64 || ir_type_size(from) > 8)
        return REFUSED;
    return 1 + demand(plan, node->args[0], ir_type_size(from));
}

// These only say how the lanes are to be extended, if they ever are.
static int plan_resizing(VectorPlan *plan, LaneValue *value, const Node *node) {
    unsigned kept = node->op == IR_NARROW ? ir_type_size(node->type) : 4;
    if (node->op != IR_NARROW && ir_type_size((IrType)node->detail) > 8)
        return REFUSED;
    value->extends_zeros = value->width > kept;
    value->width = (uint8_t)MIN(value->width, kept);
    return demand(plan, node->args[0], value->width);
}

static int plan_counter(VectorPlan *plan, const Counter *counter) {
    bool is_small = counter->step <= LARGEST_COUNTING_STEP && counter->step >= -LARGEST_COUNTING_STEP;
    return counter->stride.bits || !is_small || plan->is_backward ? REFUSED : 1;
}

static int plan_operation(VectorPlan *plan, LaneValue *value, const Node *node) {
    bool shifts = node->op == IR_SHL || node->op == IR_LSHR || node->op == IR_ASHR;
    if (shifts && shift_count(node) >= 8 * ir_type_size(node->type))
        return REFUSED;
    switch (node->op) {
    case IR_PHI: return 0;
    case IR_LOAD:
        value->width = (uint8_t)ir_type_size(node->type), value->extends_zeros = value->range.is_natural;
        return 1;
    case IR_MUL:
        value->width = MAX(value->width, 2);
        return value->width == 8 ? REFUSED
                                 : (value->width == 2 || vector_multiplies_shorts(plan, node) ? 2 : 5) +
                                       demand_both(plan, node->args, value->width);
    case IR_SHL: value->width = MAX(value->width, 2); return 1 + demand(plan, node->args[0], value->width);
    case IR_ADD:
    case IR_SUB:
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_NEG:
    case IR_NOT:
    case IR_FADD:
    case IR_FSUB:
    case IR_FMUL:
    case IR_FDIV:
    case IR_FNEG:
    case IR_FABS:
    case IR_FSQRT: return 1 + demand_both(plan, node->args, value->width);
    case IR_LSHR:
    case IR_ASHR: return plan_right_shift(plan, value, node);
    case IR_COMPARE: return plan_comparison(plan, value, node);
    case IR_SELECT:
        if (node_of(plan, node->args[0])->op != IR_COMPARE || !vector_value(plan, node->args[0]))
            return REFUSED;
        return 3 + demand(plan, node->args[0], 1) + demand_both(plan, node->args + 1, value->width);
    case IR_NARROW:
    case IR_TRUNCATE:
    case IR_SIGN_EXTEND:
    case IR_ZERO_EXTEND: return plan_resizing(plan, value, node);
    case IR_FROM_SIGNED:
    case IR_TO_SIGNED:
    case IR_FCONVERT: return plan_conversion(plan, value, node);
    default: return REFUSED;
    }
}

// Arithmetic on the unused lanes of a vector could raise an exception.
static bool computes_floats(const Node *node) {
    IrType type = node->op == IR_TO_SIGNED ? (IrType)node->detail : node->type;
    return type == IR_F32 && node->op != IR_LOAD && node->op != IR_STORE && node->op != IR_FCONVERT;
}

static int plan_lanes(VectorPlan *plan) {
    int cost = 2;
    unsigned widest = 1;
    bool counts = false, needs_full_floats = false, gathers_bytes = false;
    for (LaneValue *value = plan->values + plan->value_count; value-- > plan->values && cost < REFUSED;) {
        const Node *node = node_of(plan, value->ref);
        const Counter *counter = induction_counter(&plan->induction, value->ref);
        const Reduction *gathering = vector_gathering(plan, value->ref);
        if (gathering) {
            value->width = value->demand;
            cost += 2 + demand_both(plan, gathering->gathered, gathering->gathered_width);
            widest = MAX(widest, gathering->gathered_width);
            gathers_bytes |= gathering->gathered_width == 1;
            continue;
        }
        if (node->op == IR_STORE) {
            value->width = (uint8_t)ir_type_size(node->type);
            cost += 1 + demand(plan, node->args[1], value->width);
        } else if (value->demand) {
            value->width = (uint8_t)MIN(value->demand, bytes_for(value->range));
            cost += counter ? plan_counter(plan, counter) : plan_operation(plan, value, node);
            cost += 2 * abs(__builtin_ctz(value->demand) - __builtin_ctz(value->width)) * (node->op != IR_COMPARE);
            counts |= counter != NULL;
            needs_full_floats |= computes_floats(node);
        }
        widest = MAX(widest, MAX(value->width, value->demand));
    }
    plan->lane_count = plan->vector_size / widest;
    if (gathers_bytes && plan->lane_count < GATHERED_BYTES)
        return REFUSED;
    return (counts && plan->lane_count > MOST_COUNTING_LANES) || (needs_full_floats && widest > 4) ? REFUSED : cost;
}

static int scalar_cost(const VectorPlan *plan) {
    int cost = 2;
    for (const LaneValue *value = plan->values; value < plan->values + plan->value_count; value++) {
        IrOp op = node_of(plan, value->ref)->op;
        cost += value->width && op != IR_PHI && op != IR_SIGN_EXTEND && op != IR_ZERO_EXTEND && op != IR_TRUNCATE;
    }
    return cost;
}

static bool lanes_pay(VectorPlan *plan, bool may_gather) {
    plan->value_count = plan->reduction_count = 0;
    if (!list_values(plan) || !list_reductions(plan, may_gather) ||
        !(plan->reduction_count || plan->view.memory_use & WRITES_PLACE))
        return false;
    int cost = plan_lanes(plan);
    uint64_t trips = induction_constant_trips(&plan->induction);
    return 4 * cost <= 3 * scalar_cost(plan) * (int)plan->lane_count && (!trips || trips >= plan->lane_count);
}

bool vector_plan(VectorPlan *plan, VectorSurvey *survey) {
    const LoopView *view = &plan->view;
    plan->access_count = plan->check_count = 0;
    if (view->size > VECTOR_MOST_NODES || view->has_call || !induction_find(view, &plan->induction) ||
        !induction_is_counted(&plan->induction) || !list_accesses(plan))
        return false;
    if (!survey->numbers)
        survey->numbers = ARENA_ARRAY_UNSET(survey->arena, uint8_t, view->graph->nodes.count);
    plan->numbers = survey->numbers;
    if (!lanes_pay(plan, true) && !(plan->reduction_count && lanes_pay(plan, false)))
        return false;
    if (!survey->is_result)
        survey->is_result = loops_find_results(view->graph, survey->arena);
    return !has_other_results(plan, survey->is_result) && judge_overlaps(plan, survey);
}

// Copies could keep a local array in registers, and fold what is read from a table.
static bool walks_over_known_values(const VectorPlan *plan, const Aliases *aliases) {
    for (const LaneAccess *access = plan->accesses; access < plan->accesses + plan->access_count; access++) {
        const Node *node = node_of(plan, access->ref);
        MemoryPlace place = place_of(aliases, node);
        if (!access->is_fixed && node->op == IR_LOAD &&
            (ref_kind(place.object) == REF_SLOT || place.region == REGION_CONSTANT))
            return true;
    }
    return false;
}

bool vector_beats_unrolling(const LoopView *view, uint64_t trips, VectorSurvey *survey) {
    enum { FEWEST_LANES = 4 };
    VectorPlan plan;
    plan.view = *view, plan.vector_size = vector_size_for(view->graph, view->program);
    if (!plan.vector_size || trips < FEWEST_LANES || view->loop->block_count > 1 || !vector_plan(&plan, survey))
        return false;
    if (plan.check_count || plan.reduction_count || plan.lane_count < FEWEST_LANES || trips % plan.lane_count)
        return false;
    return plan.access_count > 2 && !walks_over_known_values(&plan, &survey->aliases);
}
