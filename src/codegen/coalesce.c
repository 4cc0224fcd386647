// Merges each phi's range with those of its inputs, the busiest edges first, wherever they are not alive together.
// What cannot be merged, and what the machine wants in particular registers, becomes affinities.
#include "codegen/planner.h"
#include "x64/abi.h"
#include "x64/prepare.h"

// Merging moves spans about. Past this many for each gap, the copies that are left stay.
enum { MOVED_SPANS_PER_GAP = 400, FREE_MOVED_SPANS = 1 << 22 };
// A brief range, in gaps, joins a neighbour of any length that has no more than this many spans.
enum { LONGEST_BRIEF = 6, MOST_SPANS_JOINED = 64 };

// Beside a copy that is spared, a two-address instruction that needs none first is worth this much.
#define IN_PLACE_WEIGHT 0.5F

typedef struct {
    float weight;
    uint32_t phi, input; // ranges
    bool is_kept;        // it is there to let a value change registers
} Copy;

typedef VEC(Copy) Copies;

static uint32_t leader_of(const Planner *p, Ref ref) {
    return range_leader(p, p->range_of[graph_index(ref)]);
}

// ---- Merging

// The first span that does not end before `gap`.
static const Span *first_reaching(const Span *first, const Span *end, uint32_t gap) {
    while (first < end) {
        const Span *middle = first + (end - first) / 2;
        if (middle->last < gap)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

static bool overlaps(const Range *small, const Range *large) {
    const Span *other = large->spans.items, *end = other + large->spans.count;
    VEC_EACH(span, &small->spans) {
        other = first_reaching(other, end, span->first);
        if (other < end && other->first <= span->last)
            return true;
    }
    return false;
}

// From the back, so that it is done in place. Gives how many spans it moved.
static uint32_t absorb(Planner *p, Range *large, Range *small) {
    VEC_RESERVE(&p->arena, &large->spans, small->spans.count);
    Span *spans = large->spans.items;
    uint32_t kept = large->spans.count;
    for (uint32_t left = small->spans.count; left; left--) {
        Span span = small->spans.items[left - 1];
        uint32_t before = (uint32_t)(first_reaching(spans, spans + kept, span.first) - spans);
        memmove(spans + before + left, spans + before, (kept - before) * sizeof(Span));
        spans[before + left - 1] = span;
        kept = before;
    }
    large->spans.count += small->spans.count;
    large->weight += small->weight;
    small->leader = large->leader;
    small->spans.count = 0;
    return large->spans.count - kept;
}

static Copies find_copies(Planner *p) {
    const Graph *graph = p->graph;
    Copies copies = {0};
    VEC_EACH(block, &p->layout) {
        EACH_PHI(phi, graph, *block) {
            for (uint32_t i = 0; i < (*block)->predecessors.count; i++)
                VEC_PUSH(&p->arena, &copies,
                         (Copy){block_predecessor(*block, i)->frequency, leader_of(p, phi),
                                leader_of(p, graph_phi_inputs(graph, phi)[i]), *block == p->frame_body});
        }
    }
    return copies;
}

// A constant that is kept in a register must be able to give it up.
static bool is_mergeable(const Planner *p, const Range *range) {
    return graph_node(p->graph, range->value)->op != IR_MOVE;
}

static void merge_copies(Planner *p, const Copies *copies) {
    int64_t budget = FREE_MOVED_SPANS + (int64_t)MOVED_SPANS_PER_GAP * p->strides.count;
    uint8_t *ranks = ARENA_ARRAY_UNSET(&p->arena, uint8_t, copies->count);
    VEC_EACH(copy, copies)
        ranks[copy - copies->items] = copy->is_kept || !copy->input ? NO_RANK : rank_of(copy->weight);
    for (const uint32_t *next = sort_by_rank(ranks, copies->count, &p->arena); *next != UINT32_MAX; next++) {
        const Copy *copy = &copies->items[*next];
        Range *a = &p->ranges.items[range_leader(p, copy->phi)], *b = &p->ranges.items[range_leader(p, copy->input)];
        if (a == b || !a->spans.count || !b->spans.count || budget < 0)
            continue;
        Range *small = a->spans.count < b->spans.count ? a : b, *large = small == a ? b : a;
        budget -= small->spans.count;
        if (is_mergeable(p, b) && !overlaps(small, large))
            budget -= absorb(p, large, small);
    }
}

static bool is_same_kind(IrType a, IrType b) {
    return a == b || ((a == IR_I32 || a == IR_I64) && (b == IR_I32 || b == IR_I64));
}

static bool is_brief(const Range *range) {
    return range->spans.count == 1 && range->spans.items[0].last - range->spans.items[0].first < LONGEST_BRIEF;
}

// An instruction that computes its result in place needs no copy if one of its operands ends where the result starts.
static void merge_in_place(Planner *p, Ref ref, const Ref shares[2]) {
    Range *result = &p->ranges.items[leader_of(p, ref)];
    for (int i = 0; i < 2 && result->spans.count; i++) {
        Range *operand = &p->ranges.items[leader_of(p, shares[i])];
        if (operand == result)
            return;
        Range *small = is_brief(operand) ? operand : result, *large = small == operand ? result : operand;
        if (operand->spans.count && is_brief(small) && large->spans.count <= MOST_SPANS_JOINED &&
            is_same_kind(operand->type, result->type) && is_mergeable(p, operand) && is_mergeable(p, result) &&
            !overlaps(small, large)) {
            absorb(p, large, small);
            return;
        }
    }
}

// ---- Affinities

static void add_affinity(Planner *p, uint32_t range, Affinity affinity) {
    if (!range)
        return;
    affinity.next = p->ranges.items[range].affinities;
    p->ranges.items[range].affinities = ARENA_ARRAY_UNSET(&p->arena, Affinity, 1);
    *p->ranges.items[range].affinities = affinity;
}

static void attract(Planner *p, uint32_t a, uint32_t b, float weight) {
    if (!a || !b || a == b)
        return;
    add_affinity(p, a, (Affinity){b, .weight = weight});
    add_affinity(p, b, (Affinity){a, .weight = weight});
}

static void prefer(Planner *p, Ref value, RegisterSet reg, float weight) {
    if (is_power_of_two(reg))
        add_affinity(p, leader_of(p, value), (Affinity){0, first_register(reg), weight, NULL});
}

static RegisterSet next_argument_register(AbiCursor *cursor, IrType type) {
    AbiPlace place = abi_place_scalar(cursor, type);
    return place.home == ABI_ON_STACK ? 0 : REGISTER_BIT(abi_register(place));
}

// `earlier` is the type of the first result, if this is the second.
static RegisterSet result_register(IrType type, IrType earlier) {
    bool is_float = ir_type_is_float_or_vector(type);
    return REGISTER_BIT(
        abi_result_register(type, earlier != IR_VOID && ir_type_is_float_or_vector(earlier) == is_float));
}

static void note_machine_wishes(Planner *p, Ref ref, float weight) {
    const Node *node = graph_node(p->graph, ref);
    RegisterHints hints = x64_register_hints(p->graph, node);
    for (int i = 0; i < 3; i++)
        prefer(p, node->args[i], hints.arguments[i], weight);
    prefer(p, ref, hints.result, weight);
    if (is_folded(p, ref))
        return;
    while (hints.shares[0].bits && is_folded(p, hints.shares[0]))
        hints = x64_register_hints(p->graph, graph_node(p->graph, hints.shares[0]));
    for (int i = 0; i < 2 && hints.shares[i].bits; i++)
        attract(p, leader_of(p, ref), leader_of(p, hints.shares[i]), IN_PLACE_WEIGHT * weight);
}

static void note_wishes(Planner *p, Ref ref, AbiCursor *cursor, float weight) {
    const Graph *graph = p->graph;
    const Node *node = graph_node(graph, ref);
    switch (node->op) {
    case IR_PARAMETER: prefer(p, ref, next_argument_register(cursor, node->type), weight); break;
    case IR_ARGUMENT: prefer(p, node->args[0], next_argument_register(cursor, node->type), weight); break;
    case IR_CALL: prefer(p, ref, result_register(node->type, IR_VOID), weight); break;
    case IR_SECOND_RESULT: {
        const Node *first = graph_node(graph, node->previous);
        prefer(p, ref, result_register(node->type, first->op == IR_CALL ? first->type : IR_VOID), weight);
        break;
    }
    case IR_RETURN:
        prefer(p, node->args[0], result_register(node->type, IR_VOID), weight);
        prefer(p, node->args[1], result_register((IrType)node->detail, node->type), weight);
        break;
    default: note_machine_wishes(p, ref, weight);
    }
    if (!node_is_argument(node) && !node_is_parameter(node))
        *cursor = (AbiCursor){0};
}

void coalesce_ranges(Planner *p) {
    Copies copies = find_copies(p);
    if (copies.count)
        merge_copies(p, &copies);
    VEC_EACH(stride, &p->strides)
        if (p->range_of[ref_index(stride->last)])
            merge_in_place(p, stride->last, x64_register_hints(p->graph, graph_node(p->graph, stride->last)).shares);
    VEC_EACH(copy, &copies) {
        uint32_t phi = range_leader(p, copy->phi), input = range_leader(p, copy->input);
        if (phi == input)
            continue;
        p->ranges.items[phi].weight += copy->weight;
        p->ranges.items[input].weight += copy->weight;
        attract(p, phi, input, copy->weight);
    }
    VEC_EACH(block, &p->layout) {
        AbiCursor cursor = {0};
        EACH_NODE(ref, p->graph, *block)
            note_wishes(p, ref, &cursor, (*block)->frequency);
    }
}
