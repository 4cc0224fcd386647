// Joins tests of one value that follow each other: two that make a range into one comparison, and a longer chain into a
// SWITCH if that can be a table or a test of bits.
// Leaves: dead comparisons.
#include "opt/passes.h"
#include "opt/ranges.h"
#include "opt/speculate.h"

enum {
    MOST_TEST_COST = 2, // a subtraction and a comparison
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

// Whether all that it does is to test the subject again.
static bool goes_on_testing(const Graph *graph, const Block *block, Ref subject) {
    const Node *end = end_of(graph, block);
    return block->predecessors.count == 1 && end->op == IR_BRANCH &&
           speculation_cost(graph, end->previous, MOST_TEST_COST) != CANNOT_SPECULATE &&
           ref_equal(range_of_condition(graph, end->args[0]).subject, subject);
}

// ---- Ranges

static uint32_t hint_of_way(const Node *branch, uint32_t way) {
    return way && node_hint(branch) ? HINT_USUALLY_TRUE + HINT_USUALLY_FALSE - node_hint(branch) : node_hint(branch);
}

// The way of `first` and that of the next block lead to one place.
static bool join_pair(Graph *graph, Block *first, uint32_t way, uint32_t next_way) {
    Block *next = block_successor(first, !way);
    Range range = range_of_way(graph, first, way);
    if (!goes_on_testing(graph, next, range.subject) ||
        !graph_edges_agree(graph, first->successors.items[way], next->successors.items[next_way]) ||
        !range_unite(range, range_of_way(graph, next, next_way), &range))
        return false;
    uint32_t hint = hint_of_way(end_of(graph, first), way);
    if (hint != HINT_USUALLY_TRUE)
        hint = hint_of_way(end_of(graph, next), next_way);
    speculate_before(graph, next->last, first->last);
    Ref test = range_insert_test(graph, first->last, range);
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

static bool join_range(Graph *graph, Block *block) {
    for (uint32_t way = 0; way < 2; way++) {
        const Block *next = block_successor(block, !way);
        for (uint32_t next_way = 0; next->successors.count == 2 && next_way < 2; next_way++)
            if (block_successor(next, next_way) == block_successor(block, way) &&
                join_pair(graph, block, way, next_way))
                return true;
    }
    return false;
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
        if (!goes_on_testing(graph, block, chain->subject))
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
    if (block->successors.count != 2 || end_of(graph, block)->op != IR_BRANCH)
        return false;
    VEC_EACH(edge, &block->successors)
        if (edge->block->predecessors.count == 1 && edge->block->successors.count == 2 &&
            speculation_cost(graph, end_of(graph, edge->block)->previous, MOST_TEST_COST) != CANNOT_SPECULATE)
            return true;
    return false;
}

bool opt_join_tests(Graph *graph, const Program *program, Arena scratch) {
    (void)program;
    bool changed = false;
    graph_find_order(graph, scratch);
    VEC_EACH(block, &graph->order) {
        if (!leads_to_bare_test(graph, *block))
            continue;
        while (join_range(graph, *block))
            changed = true;
        changed |= join_chain(graph, *block);
    }
    return changed;
}
