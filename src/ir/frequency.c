// Guesses how often each block runs. Each branch gets its odds from a hint or from the look of the code around it (Ball
// and Larus, 1993), and one run of the entry then flows along the edges, round each loop as often as its exits allow
// (Wu and Larus, 1994).
#include "ir/flow.h"

// Each is the odds of the way that it describes, against the other.
static const float ODDS_OF_COLD = 1.0F / 2000;
static const float ODDS_AGAINST_HINT = 1.0F / 50;
static const float ODDS_OF_EXIT = 1.0F / 7; // shared among the exits of a loop
static const float ODDS_OF_EXIT_CASE = 1.0F / 4;
static const float ODDS_OF_LOOP = 2.5F;
static const float ODDS_OF_CALL = 0.55F;
static const float ODDS_OF_EQUAL_WORDS = 0.4F; // which are mostly pointers
static const float ODDS_OF_EQUAL = 0.5F;
static const float ODDS_OF_NEGATIVE = 0.4F;
static const float ODDS_OF_RETURN = 0.7F;
static const float ODDS_OF_CONSTANT_RETURN = 0.45F;
static const float ODDS_OF_NEGATIVE_RETURN = 0.1F;

static const float MOST_TRIPS = 1000, LEAST_FREQUENCY = 1e-12F, MOST_FREQUENCY = 1e12F;

enum {
    MOST_SHARING_EXITS = 4,
    WIDEST_WEIGHED_CASE = 4,
    DEEPEST_WEIGHED_LOOP = 12, // each level takes another walk over the blocks inside it
    MOST_JUMPS_FOLLOWED = 2,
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

static float odds_of_condition(const Graph *graph, Ref condition) {
    const Node *test = graph_node(graph, condition);
    if (test->op != IR_COMPARE)
        return 1;
    bool is_with_zero = ref_is_zero(test->args[1]);
    // An int that is compared with zero is mostly a truth value.
    float equal = test->type == IR_I64 ? ODDS_OF_EQUAL_WORDS : is_with_zero && test->type == IR_I32 ? 1 : ODDS_OF_EQUAL;
    float less = is_with_zero ? ODDS_OF_NEGATIVE : 1;
    switch (test->detail) {
    case COND_EQ: return equal;
    case COND_NE: return 1 / equal;
    case COND_LT:
    case COND_LE: return less;
    case COND_GT:
    case COND_GE: return 1 / less;
    case COND_UNORDERED: return ODDS_AGAINST_HINT;
    default: return 1;
    }
}

static float odds_of_return(const Graph *graph, Edge edge) {
    Ref result = graph_node(graph, edge.block->last)->args[0];
    if (graph_node(graph, result)->op == IR_PHI && graph_block_of(graph, result) == edge.block)
        result = graph_phi_inputs(graph, result)[edge.twin];
    if (ref_kind(result) != REF_IMMEDIATE)
        return ODDS_OF_RETURN;
    return ref_immediate_value(result) < 0 ? ODDS_OF_NEGATIVE_RETURN : ODDS_OF_CONSTANT_RETURN;
}

// From what only this way does, and where it soon comes.
static float odds_of_way(const Guesser *g, const Block *from, Edge edge) {
    bool has_call = false;
    float odds = 1;
    for (int jumps = 0; jumps <= MOST_JUMPS_FOLLOWED && edge.block->rank > from->rank; jumps++) {
        const Block *block = edge.block;
        IrOp end = graph_node(g->graph, block->last)->op;
        bool is_own = block->predecessors.count == 1;
        has_call |= is_own && g->outlooks[block->id].has_call;
        if (block->loop && block->loop->header == block)
            odds = ODDS_OF_LOOP;
        else if (end == IR_RETURN)
            odds = odds_of_return(g->graph, edge);
        if (end != IR_JUMP || !is_own)
            break;
        edge = block->successors.items[0];
    }
    return has_call ? odds * ODDS_OF_CALL : odds;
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
