// Joins blocks into chains along the edges that gain the most by falling through (Pettis and Hansen, 1990), and then
// puts the chains in the order of the flow, with each loop's together and the cold ones last.
#include "codegen/layout.h"

#include "ir/flow.h"

// A jump that falls through is saved whole, but a branch stays.
static const float GAIN_OF_JUMP = 2;
// A loop's top is aligned if it is jumped to this often for each call, and for each time that it is fallen into.
static const float LEAST_ALIGNED_FREQUENCY = 2, LEAST_JUMPS_PER_FALL = 3;

enum { GRADE_SHIFT = 20 }; // gains are sorted by their exponent and three more bits

typedef struct {
    Block *previous, *next;
    Block *other_end; // of its chain, if it is at one end
    uint32_t place;   // in the result, from 1
} Link;

typedef struct {
    Block *from, *to;
    Block *via; // an empty block on the edge; or NULL
    uint32_t grade;
    uint32_t next; // of the same grade
} Candidate;

typedef struct {
    Graph *graph;
    Link *links; // by block
    Candidate *candidates;
    uint32_t candidate_count;
    Blocks result;
} Layout;

static Link *link_of(const Layout *l, const Block *block) {
    return &l->links[block->id];
}

// It was made to hold the moves of a branch's edge, or may as well have been.
static bool is_edge_block(const Graph *graph, const Block *block) {
    return graph_node(graph, block->first)->op == IR_JUMP && block->predecessors.count == 1 &&
           graph_node(graph, block_predecessor(block, 0)->last)->op == IR_BRANCH;
}

// Values mostly share the register of their phi, but a constant has to be put there.
static bool needs_moves(const Graph *graph, Edge edge) {
    EACH_PHI(phi, graph, edge.block)
        if (!graph_block_of(graph, graph_phi_inputs(graph, phi)[edge.twin]))
            return true;
    return false;
}

static bool goes_round(const Block *from, const Block *to) {
    return to->rank <= from->rank;
}

// ---- Chains

static void propose(Layout *l, Block *from, Block *via, Block *to, float gain) {
    uint32_t bits;
    memcpy(&bits, &gain, sizeof bits);
    if (from->is_cold == to->is_cold)
        l->candidates[l->candidate_count++] = (Candidate){from, to, via, bits >> GRADE_SHIFT, 0};
}

// A branch round a loop is left to be the one that is taken in each trip.
static void propose_branch(Layout *l, Block *block, uint32_t way) {
    Block *to = block_successor(block, way), *via = NULL;
    if (is_edge_block(l->graph, to) &&
        (goes_round(to, block_successor(to, 0)) || !needs_moves(l->graph, to->successors.items[0]))) {
        via = to;
        to = block_successor(via, 0);
    }
    if (!goes_round(block, to))
        propose(l, block, via, to, block->frequency * graph_edge_probability(l->graph, block, way));
}

static void propose_edges(Layout *l, Block *block) {
    IrOp end = graph_node(l->graph, block->last)->op;
    if (end == IR_BRANCH) {
        bool first = block_successor(block, 1)->rank < block_successor(block, 0)->rank;
        propose_branch(l, block, !first);
        propose_branch(l, block, first);
    } else if (end == IR_JUMP) {
        Edge edge = block->successors.items[0];
        if (!is_edge_block(l->graph, block) || (!goes_round(block, edge.block) && needs_moves(l->graph, edge)))
            propose(l, block, NULL, edge.block, block->frequency * GAIN_OF_JUMP);
    }
}

static bool can_join(const Layout *l, const Block *from, const Block *to) {
    return !link_of(l, from)->next && !link_of(l, to)->previous && link_of(l, from)->other_end != to;
}

static void join(Layout *l, Block *from, Block *to) {
    Block *head = link_of(l, from)->other_end, *tail = link_of(l, to)->other_end;
    link_of(l, from)->next = to;
    link_of(l, to)->previous = from;
    link_of(l, head)->other_end = tail;
    link_of(l, tail)->other_end = head;
}

// Of equal gains, the last proposed is tried first: so the arms of an even choice stay in their order.
static void join_by_gain(Layout *l, Arena scratch) {
    uint32_t lowest = UINT32_MAX, highest = 0;
    for (uint32_t i = 1; i < l->candidate_count; i++) {
        lowest = MIN(lowest, l->candidates[i].grade);
        highest = MAX(highest, l->candidates[i].grade);
    }
    if (lowest > highest)
        return;
    uint32_t *firsts = ARENA_ARRAY(&scratch, uint32_t, highest - lowest + 1);
    for (uint32_t i = 1; i < l->candidate_count; i++) {
        uint32_t *first = &firsts[highest - l->candidates[i].grade];
        l->candidates[i].next = *first;
        *first = i;
    }
    for (uint32_t step = 0; step <= highest - lowest; step++) {
        for (uint32_t i = firsts[step]; i; i = l->candidates[i].next) {
            const Candidate *each = &l->candidates[i];
            if (!can_join(l, each->from, each->to))
                continue;
            if (each->via)
                join(l, each->from, each->via);
            join(l, each->via ? each->via : each->from, each->to);
        }
    }
}

// An edge's block that is still alone goes right before its target, unless something more frequent falls into that.
static void place_edge_block(Layout *l, Block *block) {
    Block *target = block_successor(block, 0), *before = link_of(l, target)->previous;
    Link *link = link_of(l, block);
    if (link->previous || link->next || block->is_cold != target->is_cold)
        return;
    if (before && (!goes_round(block, target) || before->frequency >= block->frequency))
        return;
    if (before)
        link_of(l, before)->next = block;
    link->previous = before;
    link->next = target;
    link_of(l, target)->previous = block;
}

// ---- The order of the chains

static void place_chain(Layout *l, Block *block, bool cold) {
    if (link_of(l, block)->place || (block->is_cold && !cold))
        return;
    while (link_of(l, block)->previous)
        block = link_of(l, block)->previous;
    for (; block; block = link_of(l, block)->next) {
        l->result.items[l->result.count++] = block;
        link_of(l, block)->place = l->result.count;
    }
}

static void place_chains(Layout *l, bool cold) {
    VEC_EACH(block, &l->graph->order) {
        const Loop *loop = (*block)->loop;
        if (!loop)
            place_chain(l, *block, cold);
        else if (!loop->outer && loop->header == *block)
            for (uint32_t i = 0; i < loop->block_count; i++)
                place_chain(l, loop->blocks[i], cold);
    }
}

static bool deserves_alignment(const Layout *l, const Block *block) {
    if (!block->loop || block->is_cold || block->frequency < LEAST_ALIGNED_FREQUENCY)
        return false;
    uint32_t place = link_of(l, block)->place;
    float jumps = 0, falls = 0;
    VEC_EACH(edge, &block->predecessors) {
        const Block *from = edge->block;
        float frequency = from->frequency * graph_edge_probability(l->graph, from, edge->twin);
        if (is_edge_block(l->graph, from))
            from = block_predecessor(from, 0);
        if (link_of(l, from)->place >= place)
            jumps += frequency;
        else if (link_of(l, edge->block)->place + 1 == place)
            falls += frequency;
    }
    return jumps >= LEAST_ALIGNED_FREQUENCY && jumps >= LEAST_JUMPS_PER_FALL * falls && 2 * jumps >= block->frequency;
}

// Padding must not stand between a loop's header and the moves of its way round.
static void choose_alignment(const Layout *l) {
    for (uint32_t i = 0; i < l->result.count; i++) {
        Block *block = l->result.items[i], *before = link_of(l, block)->previous;
        block->deserves_alignment = !is_edge_block(l->graph, block) && deserves_alignment(l, block);
        if (block->deserves_alignment && before && is_edge_block(l->graph, before) && goes_round(before, block)) {
            before->deserves_alignment = true;
            block->deserves_alignment = false;
        }
    }
}

Blocks lay_out_blocks(Graph *graph, Arena *arena, Arena scratch) {
    graph_find_frequencies(graph, scratch);
    uint32_t count = graph->order.count;
    Layout l = {graph, .candidate_count = 1, .result = {ARENA_ARRAY_UNSET(arena, Block *, count), 0, count}};
    l.links = ARENA_ARRAY_UNSET(&scratch, Link, graph->blocks.count);
    l.candidates = ARENA_ARRAY_UNSET(&scratch, Candidate, 2 * (size_t)count + 1);
    VEC_EACH(block, &graph->order) {
        *link_of(&l, *block) = (Link){.other_end = *block};
        propose_edges(&l, *block);
    }
    join_by_gain(&l, scratch);
    VEC_EACH(block, &graph->order)
        if (is_edge_block(graph, *block))
            place_edge_block(&l, *block);
    place_chains(&l, false);
    if (l.result.count < count)
        place_chains(&l, true);
    choose_alignment(&l);
    return l.result;
}
