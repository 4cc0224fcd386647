// Guesses how often each block runs. Each branch gets its odds from a hint or from the look of the code around it (Ball
// and Larus, 1993), and one run of the entry then flows along the edges, round each loop as often as its exits allow
// (Wu and Larus, 1994).
#include "ir/flow.h"

// Each is the odds of the way that it describes, against the other.
static const float ODDS_OF_COLD = 1.0F / 2000;
static const float ODDS_AGAINST_HINT = 1.0F / 50;
static const float ODDS_OF_EXIT = 1.0F / 7; // shared among the exits of a loop
static const float ODDS_OF_EXIT_CASE = 1.0F / 4;
static const float ODDS_OF_LOOP = 1.3F;
// These are rounded from a fit to the counted branches of the programs in `make bench`.
static const float ODDS_OF_EQUAL = 0.5F;
static const float ODDS_OF_NULL = 0.65F;
static const float ODDS_OF_ZERO = 1.3F;
static const float ODDS_OF_CLEAR_FLAG = 2;
static const float ODDS_OF_NEGATIVE = 0.6F;
static const float ODDS_OF_LESS = 1.6F;
static const float ODDS_OF_CALL = 0.6F;
static const float ODDS_OF_LONE_CALL = 0.35F; // in a block that then only jumps
static const float ODDS_OF_LONG_WAY = 1.4F;
static const float ODDS_OF_BUSY_JOIN = 0.75F;
static const float ODDS_OF_RETURN = 0.8F;
static const float ODDS_OF_FAILURE = 0.35F; // a return of null, or of a constant that is no truth value

static const float MOST_TRIPS = 1000, LEAST_FREQUENCY = 1e-12F, MOST_FREQUENCY = 1e12F;

enum {
    MOST_SHARING_EXITS = 4,
    WIDEST_WEIGHED_CASE = 4,
    DEEPEST_WEIGHED_LOOP = 12, // each level takes another walk over the blocks inside it
    MOST_JUMPS_FOLLOWED = 2,
    SHORTEST_LONG_WAY = 12, // in the blocks that it dominates
    FEWEST_WAYS_TO_BUSY_JOIN = 4,
};

typedef struct {
    bool has_call;
    bool is_doomed; // all ways from here end in what should not happen
} Outlook;

typedef struct {
    uint32_t exit_count;
    float trips;
} LoopGuess;

typedef struct {
    Graph *graph;
    Outlook *outlooks; // by block
    LoopGuess *loops;
} Guesser;

static float *probabilities_of(const Graph *graph, const Block *block) {
    return &graph->probabilities.items[block->first_probability];
}

float graph_edge_probability(const Graph *graph, const Block *block, uint32_t successor) {
    assert(graph->known & KNOWS_FREQUENCIES && successor < block->successors.count);
    return probabilities_of(graph, block)[successor];
}

static bool leaves_loop(const Block *from, const Block *to) {
    return from->loop && !loop_contains(from->loop, to);
}

// ---- What lies ahead

static void note_calls(Guesser *g) {
    VEC_EACH(node, &g->graph->nodes) {
        if (node->op != IR_CALL)
            continue;
        g->outlooks[node->block].has_call |= !(node_hint(node) & (HINT_WRITES_NOTHING | HINT_READS_NOTHING));
        g->outlooks[node->block].is_doomed |= (node_hint(node) & (HINT_COLD | HINT_NEVER_RETURNS)) != 0;
    }
}

static void look_ahead(Guesser *g, const Block *block) {
    bool is_doomed = graph_node(g->graph, block->last)->op != IR_RETURN;
    VEC_EACH(edge, &block->successors) {
        bool is_next_doomed = edge->block->rank > block->rank && g->outlooks[edge->block->id].is_doomed;
        is_doomed &= is_next_doomed;
        if (!is_next_doomed && leaves_loop(block, edge->block))
            g->loops[block->loop->id].exit_count++;
    }
    g->outlooks[block->id].is_doomed |= is_doomed;
}

// ---- Branches

static float odds_of_equal(const Graph *graph, const Node *test) {
    if (!ref_is_zero(test->args[1]) || ir_type_is_float(test->type))
        return ODDS_OF_EQUAL;
    IrOp source = graph_node(graph, test->args[0])->op;
    if (source == IR_AND)
        return ODDS_OF_CLEAR_FLAG;
    return test->type == IR_I64 ? ODDS_OF_NULL : source == IR_CALL || source == IR_LOAD ? ODDS_OF_ZERO : 1;
}

static float odds_of_condition(const Graph *graph, Ref condition) {
    const Node *test = graph_node(graph, condition);
    if (test->op != IR_COMPARE)
        return 1;
    bool is_with_zero = ref_is_zero(test->args[1]);
    float less = is_with_zero ? ODDS_OF_NEGATIVE : ODDS_OF_LESS, at_most = is_with_zero ? 1 : ODDS_OF_LESS;
    float below = graph_is_constant(graph, test->args[1]) ? 1 : ODDS_OF_LESS;
    switch ((Condition)test->detail) {
    case COND_EQ: return odds_of_equal(graph, test);
    case COND_NE: return 1 / odds_of_equal(graph, test);
    case COND_LT: return less;
    case COND_GE: return 1 / less;
    case COND_LE: return at_most;
    case COND_GT: return 1 / at_most;
    case COND_BELOW:
    case COND_BELOW_OR_EQUAL: return below;
    case COND_ABOVE:
    case COND_ABOVE_OR_EQUAL: return 1 / below;
    case COND_UNORDERED: return ODDS_AGAINST_HINT;
    }
    UNREACHABLE();
}

static float odds_of_return(const Graph *graph, Edge edge) {
    const Node *end = graph_node(graph, edge.block->last);
    Ref result = end->args[0];
    if (graph_node(graph, result)->op == IR_PHI && graph_block_of(graph, result) == edge.block)
        result = graph_phi_inputs(graph, result)[edge.twin];
    if (ref_kind(result) != REF_IMMEDIATE)
        return result.bits ? 1 : ODDS_OF_RETURN;
    bool is_failure = ref_is_zero(result) ? end->type == IR_I64 : ref_immediate_value(result) != 1;
    return is_failure ? ODDS_OF_FAILURE : ODDS_OF_RETURN;
}

static float odds_of_destination(const Graph *graph, const Block *from, Edge edge) {
    for (int jumps = 0; jumps <= MOST_JUMPS_FOLLOWED && edge.block->rank > from->rank; jumps++) {
        const Block *block = edge.block;
        IrOp end = graph_node(graph, block->last)->op;
        if (block->loop && block->loop->header == block)
            return ODDS_OF_LOOP;
        if (end == IR_RETURN)
            return odds_of_return(graph, edge);
        if (end != IR_JUMP || block->predecessors.count != 1)
            return block->predecessors.count >= FEWEST_WAYS_TO_BUSY_JOIN ? ODDS_OF_BUSY_JOIN : 1;
        edge = block->successors.items[0];
    }
    return 1;
}

// From where this way soon comes, and what only it does.
static float odds_of_way(const Guesser *g, const Block *from, Edge edge) {
    const Block *block = edge.block;
    float odds = odds_of_destination(g->graph, from, edge);
    if (block->predecessors.count != 1)
        return odds;
    if (g->outlooks[block->id].has_call)
        odds *= block->successors.count == 1 ? ODDS_OF_LONE_CALL : ODDS_OF_CALL;
    return block->tree_size >= SHORTEST_LONG_WAY ? odds * ODDS_OF_LONG_WAY : odds;
}

static float odds_of_exit(const Guesser *g, const Block *block) {
    uint32_t count = MAX(g->loops[block->loop->id].exit_count, 1);
    return ODDS_OF_EXIT / (float)MIN(count, MOST_SHARING_EXITS);
}

// Of successor 0. The first three reasons each settle it, and the weaker ones multiply.
static float odds_of_branch(const Guesser *g, const Block *block) {
    const Node *end = graph_node(g->graph, block->last);
    Edge yes = block->successors.items[0], no = block->successors.items[1];
    if (g->outlooks[yes.block->id].is_doomed != g->outlooks[no.block->id].is_doomed)
        return g->outlooks[yes.block->id].is_doomed ? ODDS_OF_COLD : 1 / ODDS_OF_COLD;
    if (node_hint(end))
        return node_hint(end) == HINT_USUALLY_FALSE ? ODDS_AGAINST_HINT : 1 / ODDS_AGAINST_HINT;
    if (leaves_loop(block, yes.block) != leaves_loop(block, no.block))
        return leaves_loop(block, yes.block) ? odds_of_exit(g, block) : 1 / odds_of_exit(g, block);
    return odds_of_condition(g->graph, end->args[0]) * odds_of_way(g, block, yes) / odds_of_way(g, block, no);
}

// ---- Blocks with many ways

static void weigh_ways(const Guesser *g, const Block *block, float *shares) {
    const Graph *graph = g->graph;
    const Node *end = graph_node(graph, block->last);
    for (uint32_t i = 0; i < block->successors.count; i++)
        shares[i] = end->op == IR_SWITCH ? ODDS_OF_COLD : 1;
    if (end->op == IR_SWITCH) {
        const Switch *choice = &graph->switches.items[ref_index(end->args[1])];
        shares[choice->otherwise.index] += 1;
        for (uint32_t i = 0; i < choice->case_count; i++) {
            const SwitchCase *each = &graph->cases.items[choice->first_case + i];
            shares[each->target.index] += (float)(MIN(each->high - each->low, WIDEST_WEIGHED_CASE - 1) + 1);
        }
    }
    float total = 0;
    for (uint32_t i = 0; i < block->successors.count; i++) {
        const Block *next = block_successor(block, i);
        shares[i] *= g->outlooks[next->id].is_doomed ? ODDS_OF_COLD : leaves_loop(block, next) ? ODDS_OF_EXIT_CASE : 1;
        total += shares[i];
    }
    for (uint32_t i = 0; i < block->successors.count; i++)
        shares[i] /= total;
}

static void guess_probabilities(const Guesser *g, Block *block) {
    Graph *graph = g->graph;
    VEC_RESERVE(graph->arena, &graph->probabilities, block->successors.count + 1);
    block->first_probability = graph->probabilities.count;
    graph->probabilities.count += block->successors.count;
    float *shares = probabilities_of(graph, block);
    if (block->successors.count <= 1) {
        shares[0] = 1;
    } else if (graph_node(graph, block->last)->op == IR_BRANCH) {
        float odds = odds_of_branch(g, block);
        shares[1] = 1 / (1 + odds);
        shares[0] = odds * shares[1];
    } else {
        weigh_ways(g, block, shares);
    }
}

// ---- Frequencies

// Each block must come after those that lead forward to it. What flows back into a cycle that is no loop is lost.
static void spread(const Guesser *g, Block *const *blocks, uint32_t count) {
    blocks[0]->frequency = 1;
    for (uint32_t i = 1; i < count; i++) {
        Block *block = blocks[i];
        float sum = 0;
        VEC_EACH(edge, &block->predecessors)
            if (edge->block->rank < block->rank)
                sum += edge->block->frequency * probabilities_of(g->graph, edge->block)[edge->twin];
        if (block->loop && block->loop->header == block)
            sum *= g->loops[block->loop->id].trips;
        block->frequency = MIN(MAX(sum, LEAST_FREQUENCY), MOST_FREQUENCY);
    }
}

static float count_trips(const Guesser *g, const Loop *loop) {
    if (loop->depth > DEEPEST_WEIGHED_LOOP)
        return 1 + 1 / ODDS_OF_EXIT;
    spread(g, loop->blocks, loop->block_count);
    float leaving = 0;
    for (uint32_t i = 0; i < loop->block_count; i++) {
        const Block *block = loop->blocks[i];
        for (uint32_t way = 0; block->successors.count > 1 && way < block->successors.count; way++)
            if (!loop_contains(loop, block_successor(block, way)))
                leaving += block->frequency * probabilities_of(g->graph, block)[way];
    }
    return 1 / MIN(MAX(leaving, 1 / MOST_TRIPS), 1);
}

static bool is_cold_edge(const Guesser *g, Edge in, const Block *to) {
    const Node *end = graph_node(g->graph, in.block->last);
    // A loop that is usually not left is still left in the end.
    bool is_against_hint = end->op == IR_BRANCH && !leaves_loop(in.block, to) &&
                           node_hint(end) == (in.twin ? HINT_USUALLY_TRUE : HINT_USUALLY_FALSE);
    return in.block->is_cold || is_against_hint ||
           (g->outlooks[to->id].is_doomed && !g->outlooks[in.block->id].is_doomed);
}

static bool is_cold(const Guesser *g, const Block *block) {
    VEC_EACH(edge, &block->predecessors)
        if (edge->block->rank < block->rank && !is_cold_edge(g, *edge, block))
            return false;
    return block->predecessors.count != 0;
}

void graph_find_frequencies(Graph *graph, Arena scratch) {
    if (graph->known & KNOWS_FREQUENCIES)
        return;
    graph_find_loops(graph, scratch);
    Guesser g = {graph, ARENA_ARRAY(&scratch, Outlook, graph->blocks.count),
                 ARENA_ARRAY(&scratch, LoopGuess, graph->loops.count)};
    note_calls(&g);
    for (uint32_t rank = graph->order.count; rank--;)
        look_ahead(&g, graph->order.items[rank]);
    graph->probabilities.count = 0;
    VEC_RESERVE(graph->arena, &graph->probabilities, 2 * (size_t)graph->order.count);
    VEC_EACH(block, &graph->order) {
        guess_probabilities(&g, *block);
        (*block)->is_cold = is_cold(&g, *block);
    }
    VEC_EACH(loop, &graph->loops)
        g.loops[(*loop)->id].trips = count_trips(&g, *loop);
    spread(&g, graph->order.items, graph->order.count);
    graph->known |= KNOWS_FREQUENCIES;
}
