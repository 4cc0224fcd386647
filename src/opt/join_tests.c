// Joins tests of one value that follow each other: two that make a range or a mask into one comparison, and a longer
// chain into a SWITCH if that can be a table or a test of bits. Leaves: dead comparisons.
#include "opt/passes.h"
#include "opt/ranges.h"
#include "opt/speculate.h"

enum {
    MOST_TEST_COST = 2, // a subtraction or a mask, and a comparison
    LONGEST_CHAIN = 64,
    FEWEST_CASES_AS_BITS = 3,
    FEWEST_CASES_AS_TABLE = 6,
    MOST_ENTRIES_PER_CASE = 8,
    BITS_IN_MASK = 64,
};

static const Node *end_of(const Graph *graph, const Block *block) {
    return graph_node(graph, block->last);
}

static Range range_of_way(const Graph *graph, const Block *block, uint32_t way) {
    Range range = range_of_condition(graph, end_of(graph, block)->args[0]);
    return way ? range_complement(range) : range;
}

static bool only_tests(const Graph *graph, const Block *block) {
    return block->predecessors.count == 1 && block->successors.count == 2 && end_of(graph, block)->op == IR_BRANCH &&
           speculation_cost(graph, end_of(graph, block)->previous, MOST_TEST_COST) != CANNOT_SPECULATE;
}

// ---- Pairs

// Each says when a test leads to the place that the two share, and one of these inserts a test for both; or gives
// NO_REF.
typedef Ref Joiner(Graph *graph, Ref place, Range first, Range second);

static Ref join_ranges(Graph *graph, Ref place, Range first, Range second) {
    bool joins = ref_equal(first.subject, second.subject) && range_unite(first, second, &first);
    return joins ? range_insert_test(graph, place, first) : NO_REF;
}

static Ref insert_mask(Graph *graph, Ref place, Range range, uint64_t mask) {
    Ref bits = graph_constant(graph, range.type, mask);
    return graph_insert(graph, place, (Node){IR_AND, range.type, .args = {range.subject, bits}});
}

// Such as the small and the capital letters.
static Ref join_one_bit_apart(Graph *graph, Ref place, Range first, Range second) {
    uint64_t bit = first.low ^ second.low;
    if (!ref_equal(first.subject, second.subject) || first.span != second.span || !is_power_of_two(bit) ||
        first.span >= bit - (first.low & (bit - 1)))
        return NO_REF;
    first.subject = insert_mask(graph, place, first, ~bit);
    first.low &= ~bit;
    return range_insert_test(graph, place, first);
}

// Turns a test of a masked value into the one value with which it fails, and gives the mask; or 0.
static uint64_t unmask(const Graph *graph, Range *range) {
    const Node *masked = graph_node(graph, range->subject);
    if (masked->op != IR_AND || !graph_is_constant(graph, masked->args[1]))
        return 0;
    uint64_t mask = graph_constant_bits(graph, masked->args[1]) & range_mask(*range);
    *range = range->span || !is_power_of_two(mask) ? range_complement(*range)
                                                   : (Range){NO_REF, range->type, range->low ^ mask, 0};
    range->subject = masked->args[0];
    return range->span || range->low & ~mask ? 0 : mask;
}

static Ref join_flags(Graph *graph, Ref place, Range first, Range second) {
    uint64_t first_mask = unmask(graph, &first), second_mask = unmask(graph, &second);
    if (!first_mask || !second_mask || first_mask & second_mask || !ref_equal(first.subject, second.subject) ||
        first.type != second.type)
        return NO_REF;
    first.subject = insert_mask(graph, place, first, first_mask | second_mask);
    first.low |= second.low;
    return range_insert_test(graph, place, range_complement(first));
}

static Ref join_bits(Graph *graph, Ref place, Range first, Range second) {
    Ref test = join_one_bit_apart(graph, place, first, second);
    return test.bits ? test : join_flags(graph, place, first, second);
}

static uint32_t hint_of_way(const Node *branch, uint32_t way) {
    return way && node_hint(branch) ? HINT_USUALLY_TRUE + HINT_USUALLY_FALSE - node_hint(branch) : node_hint(branch);
}

static bool join_pair(Graph *graph, Block *first, uint32_t way, uint32_t next_way, Joiner *join) {
    Block *next = block_successor(first, !way);
    if (!only_tests(graph, next) ||
        !graph_edges_agree(graph, first->successors.items[way], next->successors.items[next_way]))
        return false;
    Ref test = join(graph, first->last, range_of_way(graph, first, way), range_of_way(graph, next, next_way));
    if (!test.bits)
        return false;
    uint32_t hint = hint_of_way(end_of(graph, first), way);
    if (hint != HINT_USUALLY_TRUE)
        hint = hint_of_way(end_of(graph, next), next_way);
    speculate_before(graph, next->last, first->last);
    Node *end = graph_node(graph, first->last);
    end->args[0] = test;
    end->args[2] = hint ? ref_number(hint) : NO_REF;
    graph_add_edge_like(graph, first, next->successors.items[next_way]);
    graph_add_edge_like(graph, first, next->successors.items[!next_way]);
    graph_remove_edge(graph, first, 1);
    graph_remove_edge(graph, first, 0);
    graph_remove_successors(graph, next);
    return true;
}

static bool join_next(Graph *graph, Block *block, Joiner *join) {
    for (uint32_t way = 0; way < 2; way++) {
        const Block *next = block_successor(block, !way);
        for (uint32_t next_way = 0; next->successors.count == 2 && next_way < 2; next_way++)
            if (block_successor(next, next_way) == block_successor(block, way) &&
                join_pair(graph, block, way, next_way, join))
                return true;
    }
    return false;
}

static bool join_all_next(Graph *graph, Block *block, Joiner *join) {
    bool changed = false;
    while (join_next(graph, block, join))
        changed = true;
    return changed;
}

// ---- Chains

typedef struct {
    Block *block;
    uint32_t way; // that leaves the chain
    int64_t low, high;
} Test;

typedef struct {
    Ref subject;
    IrType type;
    uint32_t count;
    Test tests[LONGEST_CHAIN];
} Chain;

// A test lets a few values out, which no earlier one has.
static bool add_test(const Graph *graph, Chain *chain, Block *block) {
    Range range = range_of_way(graph, block, 0);
    uint32_t way = range.span >= BITS_IN_MASK;
    range = way ? range_complement(range) : range;
    int64_t low = range.type == IR_I32 ? (int32_t)range.low : (int64_t)range.low;
    if (node_hint(end_of(graph, block)) || range.span >= BITS_IN_MASK || low < INT32_MIN ||
        low > INT32_MAX - BITS_IN_MASK)
        return false;
    Test test = {block, way, low, low + (int64_t)range.span};
    for (uint32_t i = 0; i < chain->count; i++)
        if (test.low <= chain->tests[i].high && chain->tests[i].low <= test.high)
            return false;
    chain->subject = range.subject;
    chain->type = range.type;
    chain->tests[chain->count++] = test;
    return true;
}

static void find_chain(const Graph *graph, Block *block, Chain *chain) {
    chain->count = 0;
    while (chain->count < LONGEST_CHAIN && add_test(graph, chain, block)) {
        block = block_successor(block, !chain->tests[chain->count - 1].way);
        if (!only_tests(graph, block) || !ref_equal(range_of_way(graph, block, 0).subject, chain->subject))
            break;
    }
}

static Edge exit_of(const Test *test) {
    return test->block->successors.items[test->way];
}

// How many of its first tests are better as a switch.
static uint32_t paying_length(const Graph *graph, const Chain *chain) {
    int64_t low = INT64_MAX, high = INT64_MIN;
    uint32_t best = 0;
    bool has_one_exit = true;
    for (uint32_t count = 1; count <= chain->count; count++) {
        const Test *test = &chain->tests[count - 1];
        low = MIN(low, test->low);
        high = MAX(high, test->high);
        has_one_exit = has_one_exit && graph_edges_agree(graph, exit_of(chain->tests), exit_of(test));
        if ((has_one_exit && count >= FEWEST_CASES_AS_BITS && high - low < BITS_IN_MASK) ||
            (count >= FEWEST_CASES_AS_TABLE && high - low < (int64_t)count * MOST_ENTRIES_PER_CASE))
            best = count;
    }
    return best;
}

static void add_case(Graph *graph, uint32_t first_case, SwitchCase each) {
    uint32_t at = graph->cases.count;
    VEC_PUSH(graph->arena, &graph->cases, each);
    for (; at > first_case && (int64_t)graph->cases.items[at - 1].low > (int64_t)each.low; at--)
        graph->cases.items[at] = graph->cases.items[at - 1];
    graph->cases.items[at] = each;
}

static void make_switch(Graph *graph, Chain *chain) {
    Block *head = chain->tests[0].block;
    SrcLoc loc = end_of(graph, head)->loc;
    for (uint32_t i = 1; i < chain->count; i++)
        speculate_before(graph, chain->tests[i].block->last, head->last);
    chain->tests[0].block = graph_split_block(graph, head->last);
    Switch choice = {graph->cases.count, chain->count, {chain->count}};
    for (uint32_t i = 0; i < chain->count; i++) {
        const Test *test = &chain->tests[i];
        graph_add_edge_like(graph, head, exit_of(test));
        add_case(graph, choice.first_case, (SwitchCase){(uint64_t)test->low, (uint64_t)test->high, {i}});
    }
    const Test *last = &chain->tests[chain->count - 1];
    graph_add_edge_like(graph, head, last->block->successors.items[!last->way]);
    for (uint32_t i = 0; i < chain->count; i++)
        graph_remove_successors(graph, chain->tests[i].block);
    graph_append(
        graph, head,
        (Node){IR_SWITCH, (uint8_t)chain->type, true, {chain->subject, ref_number(graph->switches.count)}, .loc = loc});
    VEC_PUSH(graph->arena, &graph->switches, choice);
}

static bool join_chain(Graph *graph, Block *block) {
    Chain chain;
    find_chain(graph, block, &chain);
    chain.count = chain.count >= FEWEST_CASES_AS_BITS ? paying_length(graph, &chain) : 0;
    if (chain.count)
        make_switch(graph, &chain);
    return chain.count;
}

static bool leads_to_bare_test(const Graph *graph, const Block *block) {
    return block->successors.count == 2 && end_of(graph, block)->op == IR_BRANCH &&
           (only_tests(graph, block_successor(block, 0)) || only_tests(graph, block_successor(block, 1)));
}

bool opt_join_tests(Graph *graph, const Program *program, Arena scratch) {
    (void)program;
    bool changed = false;
    graph_find_order(graph, scratch);
    VEC_EACH(block, &graph->order) {
        if (!leads_to_bare_test(graph, *block))
            continue;
        changed |= join_all_next(graph, *block, join_ranges);
        changed |= join_chain(graph, *block) || join_all_next(graph, *block, join_bits);
    }
    return changed;
}
