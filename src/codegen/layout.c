// Joins blocks into chains along the edges that gain the most by falling through (Pettis and Hansen, 1990), and then
// puts each chain where the flow first comes to it.
#include "codegen/layout.h"

#include "ir/flow.h"

// A jump that falls through is saved whole, but a branch stays.
static const float GAIN_OF_JUMP = 2;
// A loop's top is aligned if it is jumped back to this often for each call, and for each time that it is fallen into.
static const float LEAST_ALIGNED_FREQUENCY = 2, LEAST_JUMPS_PER_FALL = 3;

enum { GRADE_SHIFT = 20 }; // gains are sorted by their exponent and three more bits

static void take_blocks(const Graph *graph, bool cold, Blocks *order) {
    VEC_EACH(each, &graph->order) {
        const Loop *loop = (*each)->loop;
        if (loop && (loop->outer || loop->header != *each))
            continue;
        Block *const *blocks = loop ? loop->blocks : each;
        for (uint32_t i = 0; i < (loop ? loop->block_count : 1); i++)
            if (blocks[i]->is_cold == cold)
                order->items[order->count++] = blocks[i];
    }
}

Blocks order_blocks(const Graph *graph, Arena *arena) {
    assert(graph->known & KNOWS_FREQUENCIES);
    Blocks order = {ARENA_ARRAY_UNSET(arena, Block *, graph->order.count), 0, graph->order.count};
    take_blocks(graph, false, &order);
    if (order.count < order.capacity)
        take_blocks(graph, true, &order);
    return order;
}

// Blocks go by their ids here.
typedef struct {
    uint32_t previous, next;
    uint32_t other_end; // of its chain, if it is at one end
    uint32_t place;     // in the result, from 1
    float jumps_back, falls;
} Link;

typedef struct {
    uint32_t from, to;
    uint32_t grade;
    uint32_t next; // of the same grade
} Candidate;

typedef struct {
    const Graph *graph;
    const Block *const *targets;
    Link *links;
    Candidate *candidates; // from 1
    uint32_t candidate_count;
    Blocks result;
} Layout;

static const Block *target_of(const Layout *l, const Block *block, uint32_t way) {
    return l->targets[block_successor(block, way)->id];
}

static float runs_of(const Layout *l, const Block *block, uint32_t way) {
    return block->frequency * graph_edge_probability(l->graph, block, way);
}

// ---- Chains

static void propose(Layout *l, const Block *from, const Block *to, float gain) {
    uint32_t bits;
    memcpy(&bits, &gain, sizeof bits);
    if (from->is_cold == to->is_cold)
        l->candidates[l->candidate_count++] = (Candidate){from->id, to->id, bits >> GRADE_SHIFT, 0};
}

// A branch round a loop is left to be the one that is taken in each trip.
static void propose_branch(Layout *l, const Block *block, uint32_t way) {
    if (target_of(l, block, way)->rank > block->rank)
        propose(l, block, target_of(l, block, way), runs_of(l, block, way));
}

static void propose_edges(Layout *l, const Block *block) {
    IrOp end = graph_node(l->graph, block->last)->op;
    if (end == IR_JUMP) {
        propose(l, block, target_of(l, block, 0), block->frequency * GAIN_OF_JUMP);
    } else if (end == IR_BRANCH) {
        bool first = target_of(l, block, 1)->rank < target_of(l, block, 0)->rank;
        propose_branch(l, block, !first);
        propose_branch(l, block, first);
    }
}

static void try_to_join(Link *links, uint32_t from, uint32_t to) {
    uint32_t head = links[from].other_end, tail = links[to].other_end;
    if (links[from].next || links[to].previous || head == to)
        return;
    links[from].next = to;
    links[to].previous = from;
    links[head].other_end = tail;
    links[tail].other_end = head;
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
    for (uint32_t step = 0; step <= highest - lowest; step++)
        for (uint32_t i = firsts[step]; i; i = l->candidates[i].next)
            try_to_join(l->links, l->candidates[i].from, l->candidates[i].to);
}

static void place_chain(Layout *l, uint32_t id) {
    while (l->links[id].previous)
        id = l->links[id].previous;
    for (; id; id = l->links[id].next) {
        l->result.items[l->result.count++] = l->graph->blocks.items[id];
        l->links[id].place = l->result.count;
    }
}

// ---- Alignment

static void count_arrivals(Layout *l, const Block *block) {
    uint32_t place = l->links[block->id].place;
    for (uint32_t way = 0; way < block->successors.count; way++) {
        Link *target = &l->links[target_of(l, block, way)->id];
        if (target->place <= place)
            target->jumps_back += runs_of(l, block, way);
        else if (target->place == place + 1)
            target->falls += runs_of(l, block, way);
    }
}

static void choose_alignment(Layout *l) {
    VEC_EACH(block, &l->result)
        count_arrivals(l, *block);
    VEC_EACH(each, &l->result) {
        Block *block = *each;
        const Link *link = &l->links[block->id];
        float enough = MAX(MAX(LEAST_ALIGNED_FREQUENCY, LEAST_JUMPS_PER_FALL * link->falls), block->frequency / 2);
        block->deserves_alignment = block->loop && !block->is_cold && link->jumps_back >= enough;
    }
}

Blocks lay_out_blocks(const Graph *graph, Blocks order, const Block *const *targets, Arena *arena) {
    Layout l = {graph, targets, .candidate_count = 1,
                .result = {ARENA_ARRAY_UNSET(arena, Block *, order.count), 0, order.count}};
    Arena scratch = *arena;
    l.links = ARENA_ARRAY_UNSET(&scratch, Link, graph->blocks.count);
    l.candidates = ARENA_ARRAY_UNSET(&scratch, Candidate, 2 * (size_t)order.count + 1);
    VEC_EACH(block, &order) {
        l.links[(*block)->id] = (Link){.other_end = (*block)->id};
        if (targets[(*block)->id] == *block)
            propose_edges(&l, *block);
    }
    join_by_gain(&l, scratch);
    VEC_EACH(block, &order)
        if (targets[(*block)->id] == *block && !l.links[(*block)->id].place)
            place_chain(&l, (*block)->id);
    if (graph->loops.count)
        choose_alignment(&l);
    return l.result;
}
