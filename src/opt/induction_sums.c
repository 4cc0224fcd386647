// Takes an address apart into a sum over a loop's counters and invariants, and builds what follows from such a sum.
//
// An extension is pushed down to the leaves wherever a hint says that the arithmetic under it does not wrap. The leaves
// are then extended one by one, so the sum is exact in each round that uses it, even if that is not the first.
#include "opt/induction.h"

enum { MOST_STEPS = 32 };

typedef struct {
    const Induction *induction;
    Sum *sum;
    int steps_left;
} Summer;

// What the value in hand is multiplied by.
typedef struct {
    uint64_t scale;
    Factor factor;
} Weight;

static bool factors_equal(Factor a, Factor b) {
    return ref_equal(a.value, b.value) && a.extension == b.extension;
}

static bool terms_are_like(const Term *a, const Term *b) {
    return factors_equal(a->first, b->first) && factors_equal(a->second, b->second);
}

static bool add_term(Sum *sum, Term term) {
    for (Term *like = sum->terms; like < sum->terms + sum->count; like++) {
        if (terms_are_like(like, &term)) {
            like->scale = (int64_t)((uint64_t)like->scale + (uint64_t)term.scale);
            return true;
        }
    }
    if (sum->count == MOST_TERMS)
        return false;
    sum->terms[sum->count++] = term;
    return true;
}

static bool add_constant(Sum *sum, uint64_t value, Weight weight) {
    if (weight.factor.value.bits)
        return add_term(sum, (Term){weight.factor, .scale = (int64_t)(value * weight.scale)});
    sum->constant = (int64_t)((uint64_t)sum->constant + value * weight.scale);
    return true;
}

static uint64_t extended_constant(const Graph *graph, Factor constant) {
    uint64_t bits = graph_constant_bits(graph, constant.value);
    return constant.extension == AS_UNSIGNED ? (uint32_t)bits : bits;
}

static Weight scaled(Weight weight, uint64_t scale) {
    return (Weight){weight.scale * scale, weight.factor};
}

static bool add_counter(Summer *s, const Counter *counter, Factor value, Weight weight) {
    bool is_next = ref_equal(value.value, counter->next);
    if (value.extension && !((is_next ? counter->next_fits : counter->fits) & value.extension))
        return false;
    return add_term(s->sum, (Term){{counter->phi, value.extension}, weight.factor, (int64_t)weight.scale, counter}) &&
           (!is_next || add_constant(s->sum, (uint64_t)counter->step, weight));
}

static bool add_value(Summer *s, Ref ref, Extension extension, Weight weight);

static bool add_product(Summer *s, const Node *node, Extension extension, Weight weight) {
    const LoopView *view = s->induction->view;
    int side = loop_defines(view, node->args[0]);
    Factor other = {graph_resolve(view->graph, node->args[side]), extension};
    if (graph_is_constant(view->graph, other.value))
        return add_value(s, node->args[!side], extension, scaled(weight, extended_constant(view->graph, other)));
    return !loop_defines(view, other.value) && !weight.factor.value.bits &&
           add_value(s, node->args[!side], extension, (Weight){weight.scale, other});
}

static bool add_operation(Summer *s, const Node *node, Extension extension, Weight weight) {
    if (extension && !(extension == AS_SIGNED && ir_takes_hint(node->op) && node_hint(node) & HINT_NO_SIGNED_WRAP))
        return false;
    Ref left = node->args[0], right = graph_resolve(s->induction->view->graph, node->args[1]);
    switch (node->op) {
    case IR_ADD:
    case IR_SUB:
    case IR_INDEX: {
        int64_t scale = node->op == IR_INDEX ? node->detail : node->op == IR_SUB ? -1 : 1;
        return add_value(s, left, extension, weight) && add_value(s, right, extension, scaled(weight, (uint64_t)scale));
    }
    case IR_NEG: return add_value(s, left, extension, scaled(weight, UINT64_MAX));
    case IR_MUL: return add_product(s, node, extension, weight);
    case IR_SHL:
        return ref_kind(right) == REF_IMMEDIATE && ref_index(right) < 31 &&
               add_value(s, left, extension, scaled(weight, 1ULL << ref_index(right)));
    case IR_SIGN_EXTEND: return node->detail == IR_I32 && add_value(s, left, AS_SIGNED, weight);
    case IR_ZERO_EXTEND: return node->detail == IR_I32 && add_value(s, left, AS_UNSIGNED, weight);
    default: return false;
    }
}

static bool add_value(Summer *s, Ref ref, Extension extension, Weight weight) {
    const LoopView *view = s->induction->view;
    Factor value = {graph_resolve(view->graph, ref), extension};
    if (graph_is_constant(view->graph, value.value))
        return add_constant(s->sum, extended_constant(view->graph, value), weight);
    if (!loop_defines(view, value.value))
        return add_term(s->sum, (Term){value, weight.factor, .scale = (int64_t)weight.scale});
    const Counter *counter = induction_counter(s->induction, value.value);
    if (counter && (!counter->stride.bits || ref_equal(value.value, counter->phi)))
        return add_counter(s, counter, value, weight);
    return s->steps_left-- > 0 && add_operation(s, graph_node(view->graph, value.value), extension, weight);
}

bool induction_address(const Induction *induction, const Node *access, Sum *sum) {
    sum->count = 0;
    sum->constant = access->detail;
    return add_value(&(Summer){induction, sum, MOST_STEPS}, access->args[0], UNEXTENDED, (Weight){.scale = 1});
}

bool sums_differ_by_constant(const Sum *a, const Sum *b) {
    int matches = 0;
    for (int i = 0; a->count == b->count && i < a->count; i++)
        for (int j = 0; j < b->count; j++)
            matches += terms_are_like(&a->terms[i], &b->terms[j]) && a->terms[i].scale == b->terms[j].scale;
    return a->count == b->count && matches == a->count;
}

bool sum_constant_step(const Sum *sum, int64_t *step) {
    uint64_t total = 0;
    for (const Term *term = sum->terms; term < sum->terms + sum->count; term++) {
        if (term->counter && (term->counter->stride.bits || term->second.value.bits))
            return false;
        total += term->counter ? (uint64_t)term->scale * (uint64_t)term->counter->step : 0;
    }
    *step = (int64_t)total;
    return true;
}

// The term, with `first` in the place of its own.
static Ref emit_term(const LoopView *view, const Term *term, Ref first, uint64_t scale) {
    Graph *graph = view->graph;
    Ref place = view->preheader->last, product = emit_extended(view, place, first, term->first.extension);
    if (term->second.value.bits) {
        Ref second = emit_extended(view, place, term->second.value, term->second.extension);
        product = emit_binary(view, place, IR_MUL, IR_I64, product, second);
    }
    return emit_binary(view, place, IR_MUL, IR_I64, product, graph_constant(graph, IR_I64, scale));
}

// The pointer is added last, so that no value on the way points outside its object.
Ref sum_emit_start(const LoopView *view, const Sum *sum) {
    Graph *graph = view->graph;
    Ref place = view->preheader->last, total = graph_constant(graph, IR_I64, (uint64_t)sum->constant);
    for (int i = sum->count; i--;) {
        const Term *term = &sum->terms[i];
        Ref part =
            emit_term(view, term, term->counter ? term->counter->start : term->first.value, (uint64_t)term->scale);
        total = i ? emit_binary(view, place, IR_ADD, IR_I64, part, total) : emit_offset(view, place, part, total);
    }
    return total;
}

Ref sum_emit_step(const LoopView *view, const Sum *sum) {
    Ref total = ref_immediate(0);
    for (const Term *term = sum->terms; term < sum->terms + sum->count; term++) {
        const Counter *counter = term->counter;
        if (!counter)
            continue;
        Ref part = emit_term(view, term, counter->stride.bits ? counter->stride : ref_immediate(1),
                             (uint64_t)term->scale * (uint64_t)counter->step);
        total = emit_binary(view, view->preheader->last, IR_ADD, IR_I64, total, part);
    }
    return total;
}
