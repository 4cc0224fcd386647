#include "opt/ranges.h"

static bool extend(Range first, Range second, Range *both) {
    uint64_t mask = range_mask(first), start = (second.low - first.low) & mask;
    if (start > first.span + 1 || second.span >= mask - start)
        return false;
    *both = first;
    both->span = MAX(first.span, start + second.span);
    return true;
}

bool range_unite(Range a, Range b, Range *both) {
    return extend(a, b, both) || extend(b, a, both);
}

bool range_of_comparison(const Graph *graph, const Node *comparison, Range *range) {
    bool is_swapped = !graph_is_constant(graph, comparison->args[1]);
    if ((comparison->type != IR_I32 && comparison->type != IR_I64) ||
        is_swapped != graph_is_constant(graph, comparison->args[0]))
        return false;
    Range r = {comparison->args[is_swapped], comparison->type, 0, 0};
    uint64_t mask = range_mask(r), bound = graph_constant_bits(graph, comparison->args[!is_swapped]) & mask;
    Condition condition = (Condition)comparison->detail;
    bool is_opposite = condition == COND_NE;
    if (condition == COND_EQ || condition == COND_NE) {
        r.low = bound;
    } else {
        bool is_signed = condition == COND_LT || condition == COND_GE || condition == COND_LE || condition == COND_GT;
        bool is_less =
            condition == COND_LT || condition == COND_LE || condition == COND_BELOW || condition == COND_BELOW_OR_EQUAL;
        bool is_strict =
            condition == COND_LT || condition == COND_GT || condition == COND_BELOW || condition == COND_ABOVE;
        is_opposite = is_less == is_swapped;
        bool leaves_out_bound = is_strict != is_opposite;
        r.low = is_signed ? mask / 2 + 1 : 0;
        r.span = (bound - r.low - leaves_out_bound) & mask;
        if (r.span == mask)
            return false;
    }
    const Node *sum = graph_node(graph, r.subject);
    if (sum->op == IR_ADD && graph_is_constant(graph, sum->args[1]) && !graph_is_constant(graph, sum->args[0])) {
        r.subject = sum->args[0];
        r.low = (r.low - graph_constant_bits(graph, sum->args[1])) & mask;
    }
    *range = is_opposite ? range_complement(r) : r;
    return true;
}

Range range_of_condition(const Graph *graph, Ref condition) {
    const Node *node = graph_node(graph, condition);
    Range range;
    if (node->op == IR_COMPARE && range_of_comparison(graph, node, &range))
        return range;
    return (Range){condition, IR_I32, 1, UINT32_MAX - 1};
}

Ref range_insert_test(Graph *graph, Ref place, Range range) {
    Range others = range_complement(range);
    bool is_opposite = others.span < range.span;
    Range r = is_opposite ? others : range;
    uint64_t mask = range_mask(r), least = mask / 2 + 1, end = (r.low + r.span + 1) & mask, bound = r.span + 1;
    Condition condition = is_opposite ? COND_ABOVE_OR_EQUAL : COND_BELOW;
    if (!r.span) {
        condition = is_opposite ? COND_NE : COND_EQ;
        bound = r.low;
    } else if (r.low == least || end == least) {
        condition = (r.low == least) != is_opposite ? COND_LT : COND_GE;
        bound = r.low == least ? end : r.low;
    } else if (!end) {
        condition = is_opposite ? COND_BELOW : COND_ABOVE_OR_EQUAL;
        bound = r.low;
    } else if (r.low) {
        Ref shift = graph_constant(graph, r.type, -r.low);
        r.subject = graph_insert(graph, place, (Node){IR_ADD, r.type, .args = {r.subject, shift}});
    }
    Ref right = graph_constant(graph, r.type, bound);
    return graph_insert(graph, place, (Node){IR_COMPARE, r.type, (int16_t)condition, .args = {r.subject, right}});
}
