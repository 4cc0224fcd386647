// Takes multiplications and extensions out of a loop's addresses. Each becomes a base and a scaled counter, which the
// machine adds for nothing, or else a pointer that steps. Counters of 32 bits that addresses extend are widened.
//
// A new base or pointer is always an address that the loop accesses, or would in the round after its last. So a
// conservative collector sees the object for as long as it is in use.
// Needs: preheaders, and invariants moved out. Keeps: the blocks and edges.
#include "opt/induction.h"

enum { MOST_FAMILIES = 10, MOST_POINTERS = 6 };

// The same counter in 64 bits.
typedef struct {
    Counter counter;
    unsigned extensions;
} Twin;

// Addresses that differ by constants: each is `address`, plus what its constant is more than that of `sum`.
typedef struct {
    Sum sum;
    Ref base;
    Ref index; // or NO_REF
    int scale;
} Family;

typedef struct {
    Graph *graph;
    const LoopView *view;
    Induction induction;
    Twin twins[MOST_COUNTERS];
    Family families[MOST_FAMILIES];
    int family_count, pointer_count;
    Ref rounds; // a counter from 0, once there is one
    bool is_crowded, changed;
} Reducer;

// ---- Widening

static bool is_natural(const Graph *graph, const Counter *counter) {
    return counter->fits & AS_SIGNED && !counter->stride.bits && counter->step > 0 &&
           graph_is_constant(graph, counter->start) && (int64_t)graph_constant_bits(graph, counter->start) >= 0;
}

// NULL if the counter already has one with the other extension.
static const Counter *twin_of(Reducer *r, const Counter *counter, Extension extension) {
    Twin *twin = &r->twins[counter - r->induction.counters];
    if (counter->type == IR_I64)
        return counter;
    if (!twin->extensions) {
        Sum sum = {{{{counter->phi, extension}, .scale = 1, .counter = counter}}, .count = 1};
        Ref start = sum_emit_start(r->view, &sum), step = sum_emit_step(r->view, &sum);
        *twin = (Twin){emit_counter(r->view, counter->next, start, step),
                       is_natural(r->graph, counter) ? AS_SIGNED | AS_UNSIGNED : extension};
        r->changed = true;
    }
    return twin->extensions & extension ? &twin->counter : NULL;
}

// A counter's phi or next value, extended; or NO_REF.
static Ref widened(Reducer *r, Ref ref, Extension extension) {
    const Counter *counter = induction_counter(&r->induction, ref);
    if (!counter || counter->type != IR_I32)
        return NO_REF;
    bool is_next = ref_equal(graph_resolve(r->graph, ref), counter->next);
    const Counter *twin =
        (is_next ? counter->next_fits : counter->fits) & extension ? twin_of(r, counter, extension) : NULL;
    return !twin ? NO_REF : is_next ? twin->next : twin->phi;
}

static void widen_extension(Reducer *r, Ref ref, const Node *node) {
    Ref wide = widened(r, node->args[0], node->op == IR_SIGN_EXTEND ? AS_SIGNED : AS_UNSIGNED);
    if (wide.bits)
        graph_replace(r->graph, ref, wide);
}

// Extending with the sign keeps both orders, and with zeros only the unsigned one.
static void widen_comparison(Reducer *r, Ref ref, int side) {
    Node node = *graph_node(r->graph, ref);
    const Counter *counter = induction_counter(&r->induction, node.args[side]);
    if (!counter || node.type != IR_I32 || loop_defines(r->view, node.args[!side]))
        return;
    unsigned extensions = r->twins[counter - r->induction.counters].extensions;
    bool is_signed = node.detail >= COND_LT && node.detail <= COND_GT;
    Extension extension = !is_signed && extensions & AS_UNSIGNED ? AS_UNSIGNED : extensions & AS_SIGNED;
    Ref wide = extension ? widened(r, node.args[side], extension) : NO_REF;
    if (!wide.bits)
        return;
    Ref bound = emit_extended(r->view, r->view->preheader->last, graph_resolve(r->graph, node.args[!side]), extension);
    Node *compare = graph_node(r->graph, ref);
    compare->type = IR_I64, compare->args[side] = wide, compare->args[!side] = bound;
}

static void widen_uses(Reducer *r) {
    EACH_LOOP_BLOCK(block, r->view->loop) {
        EACH_NODE(ref, r->graph, block) {
            const Node *node = graph_node(r->graph, ref);
            if ((node->op == IR_SIGN_EXTEND || node->op == IR_ZERO_EXTEND) && node->type == IR_I64)
                widen_extension(r, ref, node);
        }
    }
    EACH_LOOP_BLOCK(block, r->view->loop)
        EACH_NODE(ref, r->graph, block)
            for (int side = 0; side < 2 && graph_node(r->graph, ref)->op == IR_COMPARE; side++)
                widen_comparison(r, ref, side);
}

static void retire_narrow_counters(Reducer *r) {
    for (int i = 0; i < r->induction.count; i++) {
        const Counter *narrow = &r->induction.counters[i], *wide = &r->twins[i].counter;
        if (!r->twins[i].extensions)
            continue;
        graph_replace(r->graph, narrow->next, emit_truncated(r->view, narrow->next, wide->next));
        graph_replace(r->graph, narrow->phi,
                      emit_truncated(r->view, graph_after_phis(r->graph, r->view->header), wide->phi));
    }
}

// ---- Addresses

static bool is_scale(int64_t scale) {
    return scale == 1 || scale == 2 || scale == 4 || scale == 8;
}

static bool is_register(const Reducer *r, Ref ref) {
    const Node *node = graph_node(r->graph, graph_resolve(r->graph, ref));
    bool is_extension = node->op == IR_SIGN_EXTEND || node->op == IR_ZERO_EXTEND;
    return !loop_defines(r->view, ref) || induction_counter(&r->induction, is_extension ? node->args[0] : ref);
}

static Ref without_displacement(const Reducer *r, Ref ref) {
    const Node *node = graph_node(r->graph, graph_resolve(r->graph, ref));
    return node->op == IR_ADD && ref_kind(node->args[1]) == REF_IMMEDIATE ? node->args[0] : ref;
}

// Once counters are widened, at least.
static bool is_free_address(const Reducer *r, Ref address) {
    address = without_displacement(r, address);
    const Node *node = graph_node(r->graph, graph_resolve(r->graph, address));
    return is_register(r, address) ||
           ((node->op == IR_INDEX || node->op == IR_ADD) && is_register(r, without_displacement(r, node->args[0])) &&
            is_register(r, node->args[1]));
}

// The only term that has a counter, if the machine can scale that.
static const Term *scaled_term(const Sum *sum) {
    const Term *found = NULL;
    for (const Term *term = sum->terms; term < sum->terms + sum->count; term++) {
        if (term->counter && (found || term->second.value.bits || !is_scale(term->scale)))
            return NULL;
        found = term->counter ? term : found;
    }
    return found;
}

static Ref round_counter(Reducer *r) {
    if (!r->rounds.bits)
        r->rounds = emit_counter(r->view, r->view->before_repeat->last, ref_immediate(0), ref_immediate(1)).phi;
    return r->rounds;
}

// With the pointer that the program has: `p[i + 1]`.
static bool index_own_pointer(Reducer *r, Family *family, const Term *term) {
    const Term *pointer = &family->sum.terms[0];
    if (family->sum.count != 2 || term == pointer || pointer->scale != 1 || pointer->first.extension ||
        pointer->second.value.bits)
        return false;
    const Counter *counter = twin_of(r, term->counter, term->first.extension);
    if (counter) {
        family->base = pointer->first.value, family->index = counter->phi, family->scale = (int)term->scale;
        family->sum.constant = 0;
    }
    return counter;
}

// With the first address as the base: `p[row + i]`. The counter's start goes into the displacement.
static bool index_first_address(Reducer *r, Family *family, const Term *term) {
    Ref start = term->counter->start;
    if (ref_kind(start) != REF_IMMEDIATE || ref_index(start) > INT8_MAX)
        return false;
    const Counter *counter = twin_of(r, term->counter, term->first.extension);
    if (counter) {
        family->base = sum_emit_start(r->view, &family->sum);
        family->index = counter->phi, family->scale = (int)term->scale;
        family->sum.constant += term->scale * ref_immediate_value(start);
    }
    return counter;
}

static bool found_family(Reducer *r, Family *family, bool is_in_each_round) {
    const Term *term = scaled_term(&family->sum);
    int64_t step = 0;
    bool is_constant = sum_constant_step(&family->sum, &step);
    if (term && index_own_pointer(r, family, term))
        return true;
    if (!is_in_each_round || r->is_crowded || (is_constant && !step))
        return false;
    if (term && index_first_address(r, family, term))
        return true;
    if (!(is_constant && is_scale(step)) && r->pointer_count++ >= MOST_POINTERS)
        return false;
    family->base = sum_emit_start(r->view, &family->sum);
    if (is_constant && is_scale(step))
        family->index = round_counter(r), family->scale = (int)step;
    else
        family->base =
            emit_counter(r->view, r->view->before_repeat->last, family->base, sum_emit_step(r->view, &family->sum)).phi;
    return true;
}

static const Family *family_of(Reducer *r, const Sum *sum, bool is_in_each_round) {
    for (int i = 0; i < r->family_count; i++)
        if (sums_differ_by_constant(&r->families[i].sum, sum))
            return &r->families[i];
    if (r->family_count == MOST_FAMILIES)
        return NULL;
    Family *family = &r->families[r->family_count];
    *family = (Family){.sum = *sum};
    if (!found_family(r, family, is_in_each_round))
        return NULL;
    r->family_count++;
    return family;
}

static void reduce_address(Reducer *r, Ref ref, bool is_in_each_round) {
    const Node *node = graph_node(r->graph, ref);
    Sum sum;
    if (is_free_address(r, node->args[0]) || !induction_address(&r->induction, node, &sum))
        return;
    const Family *family = family_of(r, &sum, is_in_each_round);
    int64_t displacement = family ? (int64_t)((uint64_t)sum.constant - (uint64_t)family->sum.constant) : 0;
    if (!family || !ref_fits_immediate(displacement))
        return;
    Ref address = family->base;
    if (family->index.bits)
        address = graph_insert(r->graph, ref,
                               (Node){IR_INDEX, IR_I64, (int16_t)family->scale, .args = {address, family->index}});
    if (displacement != (int16_t)displacement) {
        address = emit_binary(r->view, ref, IR_ADD, IR_I64, address, ref_immediate((int32_t)displacement));
        displacement = 0;
    }
    graph_node(r->graph, ref)->args[0] = address;
    graph_node(r->graph, ref)->detail = (int16_t)displacement;
    r->changed = true;
}

// Those of each round come first, since only they may found a family.
static void reduce_addresses(Reducer *r, bool of_each_round) {
    EACH_LOOP_BLOCK(block, r->view->loop) {
        if (block_dominates(block, r->view->before_repeat) != of_each_round)
            continue;
        EACH_NODE(ref, r->graph, block) {
            IrOp op = graph_node(r->graph, ref)->op;
            if (op == IR_LOAD || op == IR_STORE)
                reduce_address(r, ref, of_each_round);
        }
    }
}

bool opt_reduce_strength(Graph *graph, const Program *program, Arena scratch) {
    graph_find_loops(graph, scratch);
    Reducer *r = ARENA_ARRAY_UNSET(&scratch, Reducer, 1);
    r->graph = graph, r->changed = false;
    EACH_LOOP(view, graph, program, OF_ANY_SHAPE) {
        if (!induction_find(&view, &r->induction) || !loop_measure(&view))
            continue;
        r->view = &view, r->family_count = r->pointer_count = 0, r->rounds = NO_REF;
        memset(r->twins, 0, (size_t)r->induction.count * sizeof *r->twins);
        if (loop_is_innermost(view.loop) && program->options.level != OPT_SIZE) {
            r->is_crowded = loop_is_crowded(&view, scratch);
            reduce_addresses(r, true);
            reduce_addresses(r, false);
        }
        widen_uses(r);
        retire_narrow_counters(r);
    }
    return r->changed;
}
