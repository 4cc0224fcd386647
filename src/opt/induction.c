// Finds counters and the tests of them, proves that they do not wrap around, and counts a loop's trips.
#include "opt/induction.h"

#include "opt/fold.h"
#include "opt/fold/order.h"

enum { LONGEST_INCREMENT = 4, FARTHEST_GUARD = 8, LARGEST_STEP = 1 << 24 };

static Ref argument_of(const Graph *graph, const Node *node, int position) {
    return graph_resolve(graph, node->args[position]);
}

// ---- Counters

// Adds what the node adds to the counter's step, and gives what it adds that to; or NO_REF.
static Ref take_increment(const LoopView *view, const Node *node, Counter *counter) {
    if (node->op != IR_ADD && node->op != IR_SUB && node->op != IR_INDEX)
        return NO_REF;
    int side = node->op != IR_ADD || loop_defines(view, node->args[0]);
    Ref amount = argument_of(view->graph, node, side);
    int64_t scale = node->op == IR_INDEX ? node->detail : node->op == IR_SUB ? -1 : 1;
    if (loop_defines(view, amount) || counter->stride.bits)
        return NO_REF;
    if (ref_kind(amount) == REF_IMMEDIATE)
        counter->step += scale * ref_immediate_value(amount);
    else if (!counter->step)
        counter->step = scale, counter->stride = amount;
    else
        return NO_REF;
    if (node->op == IR_INDEX || !(node_hint(node) & HINT_NO_SIGNED_WRAP))
        counter->fits = counter->next_fits = 0;
    return argument_of(view->graph, node, !side);
}

static bool find_counter(const LoopView *view, Ref phi, Counter *counter) {
    *counter = (Counter){phi,
                         loop_next_of(view, phi),
                         loop_start_of(view, phi),
                         .type = graph_node(view->graph, phi)->type,
                         .fits = AS_SIGNED,
                         .next_fits = AS_SIGNED};
    Ref at = counter->next;
    for (int i = 0; i < LONGEST_INCREMENT && at.bits && !ref_equal(at, phi); i++)
        at = take_increment(view, graph_node(view->graph, at), counter);
    return ref_equal(at, phi) && counter->step && counter->step < LARGEST_STEP && counter->step > -LARGEST_STEP &&
           (counter->type == IR_I32 || counter->type == IR_I64);
}

const Counter *induction_counter(const Induction *induction, Ref ref) {
    ref = graph_resolve(induction->view->graph, ref);
    for (int i = 0; i < induction->count; i++)
        if (ref_equal(ref, induction->counters[i].phi) || ref_equal(ref, induction->counters[i].next))
            return &induction->counters[i];
    return NULL;
}

// ---- What holds on the way in

typedef struct {
    Condition condition;
    Ref left, right;
} Relation;

static bool condition_holds(Condition condition, uint64_t a, uint64_t b) {
    return orders_of(condition) & order_between((int64_t)a, (int64_t)b);
}

static bool is_unsigned(Condition condition) {
    return condition >= COND_BELOW;
}

static bool is_upward(Condition condition) {
    return condition == COND_LT || condition == COND_LE || condition == COND_BELOW || condition == COND_BELOW_OR_EQUAL;
}

static bool is_strict(Condition condition) {
    return condition == COND_LT || condition == COND_GT || condition == COND_BELOW || condition == COND_ABOVE;
}

// What holds if the block goes on to that successor. False if nothing is known.
static bool relation_on_edge(const Graph *graph, const Block *block, uint32_t successor, Relation *relation) {
    const Node *branch = graph_node(graph, block->last);
    if (branch->op != IR_BRANCH)
        return false;
    const Node *compare = graph_node(graph, argument_of(graph, branch, 0));
    if (compare->op != IR_COMPARE)
        *relation = (Relation){COND_NE, argument_of(graph, branch, 0), ref_immediate(0)};
    else if (compare->type == IR_I32 || compare->type == IR_I64)
        *relation = (Relation){compare->detail, argument_of(graph, compare, 0), argument_of(graph, compare, 1)};
    else
        return false;
    relation->condition = successor ? condition_negated(relation->condition) : relation->condition;
    return true;
}

static Relation swapped(Relation relation) {
    return (Relation){condition_swapped(relation.condition), relation.right, relation.left};
}

// One form for each: with no extension that keeps the order, and with an immediate on the right and a strict condition.
static Relation simplest(const Graph *graph, Relation r) {
    if (ref_kind(r.left) == REF_IMMEDIATE)
        r = swapped(r);
    const Node *left = graph_node(graph, r.left), *right = graph_node(graph, r.right);
    bool is_immediate = ref_kind(r.right) == REF_IMMEDIATE;
    int32_t value = ref_immediate_value(r.right);
    bool keeps_order = left->op == IR_SIGN_EXTEND ||
                       (left->op == IR_ZERO_EXTEND && (is_unsigned(r.condition) || r.condition <= COND_NE) &&
                        !(is_immediate && value < 0));
    if (keeps_order && left->detail == IR_I32 && (is_immediate || (right->op == left->op && right->detail == IR_I32)))
        r = (Relation){r.condition, argument_of(graph, left, 0), is_immediate ? r.right : argument_of(graph, right, 0)};
    if (!is_immediate || is_strict(r.condition))
        return r;
    if (r.condition <= COND_NE)
        return r.condition == COND_NE && !value ? (Relation){COND_ABOVE, r.left, r.right} : r;
    int32_t further = value + (is_upward(r.condition) ? 1 : -1);
    if (!ref_fits_immediate(further) || (is_unsigned(r.condition) && (value ^ further) < 0))
        return r;
    return (Relation){condition_swapped(condition_negated(r.condition)), r.left, ref_immediate(further)};
}

static bool implies(const Graph *graph, Relation known, Relation wanted) {
    if (!ref_equal(known.left, wanted.left))
        known = swapped(known);
    if (!ref_equal(known.left, wanted.left))
        return false;
    if (known.condition == wanted.condition && ref_equal(known.right, wanted.right))
        return true;
    if (!is_strict(known.condition) || !graph_is_constant(graph, known.right) ||
        !graph_is_constant(graph, wanted.right))
        return false;
    uint64_t have = graph_constant_bits(graph, known.right), need = graph_constant_bits(graph, wanted.right);
    if (known.condition == COND_GT && wanted.condition == COND_ABOVE)
        return (int64_t)need >= 0 && (int64_t)have >= (int64_t)need;
    return known.condition == wanted.condition && condition_holds(known.condition, have, need);
}

static bool holds_on_entry(const LoopView *view, Relation wanted) {
    const Graph *graph = view->graph;
    if (graph_is_constant(graph, wanted.left) && graph_is_constant(graph, wanted.right))
        return condition_holds(wanted.condition, graph_constant_bits(graph, wanted.left),
                               graph_constant_bits(graph, wanted.right));
    wanted = simplest(graph, wanted);
    const Block *block = view->preheader;
    for (int i = 0; i < FARTHEST_GUARD && block->dominator; i++, block = block->dominator) {
        Edge edge = block->predecessors.items[0];
        Relation known;
        if (block->predecessors.count == 1 && relation_on_edge(graph, edge.block, edge.twin, &known) &&
            implies(graph, simplest(graph, known), wanted))
            return true;
    }
    return false;
}

// ---- Tests

static Extension extension_for(Condition condition) {
    return is_unsigned(condition) ? AS_UNSIGNED : AS_SIGNED;
}

// Whether `value` is a constant to which that much can be added without wrapping.
static bool has_room(const Graph *graph, const Counter *counter, Extension extension, Ref value, int64_t added) {
    if (!graph_is_constant(graph, value))
        return false;
    uint64_t bits = graph_constant_bits(graph, value), mask = counter->type == IR_I32 ? UINT32_MAX : UINT64_MAX;
    uint64_t from_least = (bits + (extension == AS_SIGNED ? mask / 2 + 1 : 0)) & mask;
    return added < 0 ? from_least >= (uint64_t)-added : mask - from_least >= (uint64_t)added;
}

// A counter that goes one by one towards a bound, and stops there, was on one side of it all along.
static void order_inequality(const LoopView *view, LoopTest *test) {
    const Counter *counter = test->counter;
    Condition toward = counter->step > 0 ? COND_BELOW : COND_ABOVE;
    test->ends = counter->step == 1 || counter->step == -1;
    if (test->ends && (test->is_of_next ? holds_on_entry(view, (Relation){toward, counter->start, test->bound})
                                        : toward == COND_ABOVE && ref_is_zero(test->bound)))
        test->condition = toward;
}

static void prove_fit(const LoopView *view, Counter *counter, LoopTest *test) {
    Extension extension = extension_for(test->condition);
    int64_t past = counter->step - (is_strict(test->condition) ? (counter->step > 0 ? 1 : -1) : 0);
    bool stays = !past || has_room(view->graph, counter, extension, test->bound, past);
    test->is_guarded = holds_on_entry(view, (Relation){test->condition, counter->start, test->bound});
    if (stays && !test->is_of_next) {
        counter->fits |= extension;
    } else if (stays &&
               (test->is_guarded || has_room(view->graph, counter, extension, counter->start, counter->step))) {
        counter->fits |= extension;
        counter->next_fits |= extension;
    }
    test->ends = stays || counter->next_fits & extension;
}

static LoopTest find_test(Induction *induction, const Block *block) {
    const LoopView *view = induction->view;
    Relation relation;
    if (block->successors.count != 2)
        return (LoopTest){0};
    uint32_t onward = loop_contains(view->loop, block_successor(block, 1));
    if (loop_contains(view->loop, block_successor(block, !onward)) ||
        !relation_on_edge(view->graph, block, onward, &relation))
        return (LoopTest){0};
    if (loop_defines(view, relation.right))
        relation = swapped(relation);
    const Counter *counter = induction_counter(induction, relation.left);
    if (!counter || counter->stride.bits || loop_defines(view, relation.right) || relation.condition == COND_EQ ||
        (relation.condition != COND_NE && is_upward(relation.condition) != (counter->step > 0)))
        return (LoopTest){0};
    LoopTest test = {counter, argument_of(view->graph, graph_node(view->graph, block->last), 0), relation.right,
                     relation.condition, .is_of_next = ref_equal(relation.left, counter->next)};
    if (test.condition == COND_NE)
        order_inequality(view, &test);
    if (test.condition != COND_NE)
        prove_fit(view, &induction->counters[counter - induction->counters], &test);
    return test;
}

// One that rises from a constant that is not negative is the same in both extensions.
static void note_natural(const Graph *graph, Counter *counter) {
    if (counter->stride.bits || counter->step < 0 || !graph_is_constant(graph, counter->start) ||
        (int64_t)graph_constant_bits(graph, counter->start) < 0)
        return;
    counter->fits |= counter->fits & AS_SIGNED ? AS_UNSIGNED : 0;
    counter->next_fits |= counter->next_fits & AS_SIGNED ? AS_UNSIGNED : 0;
}

bool induction_find(const LoopView *view, Induction *induction) {
    induction->view = view;
    induction->count = 0;
    induction->test = (LoopTest){0};
    EACH_PHI(phi, view->graph, view->header)
        if (induction->count < MOST_COUNTERS)
            induction->count += find_counter(view, phi, &induction->counters[induction->count]);
    if (!induction->count)
        return false;
    for (const Block *block = view->before_repeat; block != view->preheader; block = block->dominator) {
        LoopTest test = find_test(induction, block);
        if (block == view->latch)
            induction->test = test;
    }
    for (int i = 0; i < induction->count; i++)
        note_natural(view->graph, &induction->counters[i]);
    return true;
}

// ---- Trips

bool induction_is_counted(const Induction *induction) {
    const LoopTest *test = &induction->test;
    if (!test->counter || test->ends)
        return test->counter;
    int64_t step = test->counter->step;
    return test->counter->type == IR_I64 &&
           (test->condition != COND_NE || is_power_of_two((uint64_t)(step < 0 ? -step : step)));
}

uint64_t induction_constant_trips(const Induction *induction) {
    const LoopTest *test = &induction->test;
    const Counter *counter = test->counter;
    const Graph *graph = induction->view->graph;
    if (!counter || !graph_is_constant(graph, counter->start) || !graph_is_constant(graph, test->bound))
        return 0;
    uint64_t first = graph_constant_bits(graph, counter->start) + (test->is_of_next ? (uint64_t)counter->step : 0);
    uint64_t bound = graph_constant_bits(graph, test->bound);
    uint64_t distance = counter->step > 0 ? bound - first : first - bound;
    uint64_t size = (uint64_t)(counter->step > 0 ? counter->step : -counter->step);
    if (counter->type == IR_I32)
        first = (uint64_t)(int32_t)first, distance = (uint32_t)distance;
    if (!condition_holds(test->condition, first, bound))
        return 1;
    if (test->condition == COND_NE)
        return distance % size ? 0 : distance / size + 1;
    return test->ends ? (distance - is_strict(test->condition)) / size + 2 : 0;
}

Ref induction_emit_trips(const Induction *induction) {
    const LoopTest *test = &induction->test;
    const Counter *counter = test->counter;
    const LoopView *view = induction->view;
    Ref place = view->preheader->last, one = ref_immediate(1), step = ref_immediate((int32_t)counter->step);
    IrType type = counter->type;
    Extension extension = type == IR_I32 ? AS_UNSIGNED : UNEXTENDED;
    int32_t size = (int32_t)(counter->step > 0 ? counter->step : -counter->step);

    // From a start that is known to pass, or from the first value that is tested.
    bool is_from_start = test->is_of_next && test->is_guarded;
    Ref from = test->is_of_next && !is_from_start ? emit_binary(view, place, IR_ADD, type, counter->start, step)
                                                  : counter->start;
    Ref passes = counter->step > 0 ? emit_binary(view, place, IR_SUB, type, test->bound, from)
                                   : emit_binary(view, place, IR_SUB, type, from, test->bound);
    if (test->condition == COND_NE) {
        passes = emit_binary(view, place, IR_UDIV, type, passes, ref_immediate(size));
    } else if (size > 1 || !is_strict(test->condition)) {
        passes = emit_binary(view, place, IR_SUB, type, passes, ref_immediate(is_strict(test->condition)));
        passes = emit_binary(view, place, IR_UDIV, type, passes, ref_immediate(size));
        passes = emit_binary(view, place, IR_ADD, IR_I64, emit_extended(view, place, passes, extension), one);
        extension = UNEXTENDED;
    }
    passes = emit_extended(view, place, passes, extension);
    if (is_from_start)
        return passes;
    if (test->condition != COND_NE && !test->is_guarded) {
        Ref goes_on = emit_compare(view, place, test->condition, type, from, test->bound);
        passes = fold_insert(view->graph, view->program, place,
                             (Node){IR_SELECT, IR_I64, .args = {goes_on, passes, ref_immediate(0)}});
    }
    return emit_binary(view, place, IR_ADD, IR_I64, passes, one);
}

Ref induction_emit_after(const LoopView *view, Ref place, const Counter *counter, Ref rounds) {
    Ref added = counter->type == IR_I32 ? emit_truncated(view, place, rounds) : rounds;
    added = emit_binary(view, place, IR_MUL, counter->type, added, ref_immediate((int32_t)counter->step));
    if (counter->stride.bits)
        added = emit_binary(view, place, IR_MUL, counter->type, added, counter->stride);
    return counter->type == IR_I64 ? emit_offset(view, place, counter->start, added)
                                   : emit_binary(view, place, IR_ADD, IR_I32, counter->start, added);
}

// ---- Making nodes

Ref emit_binary(const LoopView *view, Ref place, IrOp op, IrType type, Ref a, Ref b) {
    return fold_insert(view->graph, view->program, place, (Node){(uint8_t)op, (uint8_t)type, .args = {a, b}});
}

Ref emit_compare(const LoopView *view, Ref place, Condition condition, IrType type, Ref a, Ref b) {
    return fold_insert(view->graph, view->program, place,
                       (Node){IR_COMPARE, (uint8_t)type, (int16_t)condition, .args = {a, b}});
}

Ref emit_extended(const LoopView *view, Ref place, Ref value, Extension extension) {
    if (extension == UNEXTENDED)
        return value;
    IrOp op = extension == AS_SIGNED ? IR_SIGN_EXTEND : IR_ZERO_EXTEND;
    return fold_insert(view->graph, view->program, place, (Node){(uint8_t)op, IR_I64, IR_I32, .args = {value}});
}

Ref emit_truncated(const LoopView *view, Ref place, Ref value) {
    return fold_insert(view->graph, view->program, place, (Node){IR_TRUNCATE, IR_I32, IR_I64, .args = {value}});
}

Ref emit_offset(const LoopView *view, Ref place, Ref pointer, Ref offset) {
    return fold_insert(view->graph, view->program, place, (Node){IR_INDEX, IR_I64, 1, .args = {pointer, offset}});
}

Counter emit_counter(const LoopView *view, Ref place, Ref start, Ref step) {
    Graph *graph = view->graph;
    Ref phi = graph_new_phi(graph, view->header, IR_I64);
    bool is_constant = ref_kind(step) == REF_IMMEDIATE;
    Ref next =
        graph_insert(graph, place, (Node){is_constant ? IR_ADD : IR_INDEX, IR_I64, !is_constant, .args = {phi, step}});
    for (uint32_t i = 0; i < view->header->predecessors.count; i++)
        graph_phi_inputs(graph, phi)[i] = i == view->entry ? start : next;
    return (Counter){
        phi, next, start, is_constant ? ref_immediate_value(step) : 1, is_constant ? NO_REF : step, .type = IR_I64};
}
