// Numbers the gaps, and finds in which of them each value is alive, by walking back from its uses to its definition.
#include "codegen/planner.h"
#include "x64/prepare.h"

// Many values that are each alive in many blocks would take the product of the two. Past this many steps for each
// gap, the values that are left count as alive everywhere.
enum { STEPS_PER_GAP = 30, FREE_STEPS = 1 << 22 };

// A use outside the block of the definition, or at the end of one.
typedef struct FarUse FarUse;
struct FarUse {
    const Block *block;
    uint32_t gap;
    FarUse *next;
};

typedef struct {
    Span near; // from the definition to the last use in its block; with no such use, `last` is 0
    FarUse *far_uses;
} Uses;

// What the walk needs of a block, in a few bytes: with many values alive, it goes over the same blocks again and again.
typedef struct {
    uint32_t entry, exit;       // gaps
    uint32_t first_predecessor; // in Finder.predecessors, up to that of the next place
    uint32_t last_use;          // of the range in hand, if it has one here
} PlacedBlock;

typedef struct {
    Planner *p;
    VEC(Uses) uses; // by range
    PlacedBlock *places;
    uint32_t *predecessors, *pending;     // places
    uint64_t *is_used, *is_alive_at_exit; // a bit for each place
    int64_t steps_left;
} Finder;

RegisterSet node_clobbers(const Planner *p, const Node *node) {
    // A register that these borrowed could not be restored on each way out.
    RegisterSet spare = node->op == IR_SWITCH          ? REGISTER_BIT(R10) | REGISTER_BIT(RAX)
                        : node->op == IR_JUMP_INDIRECT ? REGISTER_BIT(R10)
                                                       : 0;
    return node->op == IR_CALL ? CALLER_SAVED_REGISTERS : x64_clobbers(p->graph, node) | spare;
}

// ---- Uses and definitions

static ALWAYS_INLINE uint32_t range_for(Finder *f, Ref value) {
    Planner *p = f->p;
    uint32_t *range = &p->range_of[ref_index(value)];
    if (!*range) {
        *range = p->ranges.count++;
        p->ranges.items[*range] = (Range){
            .home = NO_HOME, .leader = *range, .value = value, .type = node_value_type(graph_node(p->graph, value))};
        f->uses.items[*range] = (Uses){0};
    }
    return *range;
}

static ALWAYS_INLINE bool has_range(const Planner *p, Ref ref) {
    return graph_node(p->graph, ref)->block && !is_folded(p, ref);
}

static void note_far_use(Finder *f, uint32_t range, const Block *block, uint32_t gap) {
    FarUse **list = &f->uses.items[range].far_uses;
    if (!*list || (*list)->block != block) {
        FarUse *use = ARENA_ARRAY_UNSET(&f->p->arena, FarUse, 1);
        *use = (FarUse){block, gap, *list};
        *list = use;
    }
    (*list)->gap = gap;
}

static ALWAYS_INLINE void note_use(Finder *f, Ref value, const Block *block, uint32_t gap, float weight) {
    if (!ref_is_node(value) || !has_range(f->p, ref_known_node(value)))
        return;
    uint32_t range = range_for(f, value);
    f->p->ranges.items[range].weight += weight;
    if (graph_node(f->p->graph, value)->block == block->id)
        f->uses.items[range].near.last = gap;
    else
        note_far_use(f, range, block, gap);
}

static ALWAYS_INLINE void note_definition(Finder *f, Ref value, uint32_t gap, float weight) {
    uint32_t range = range_for(f, value);
    f->uses.items[range].near.first = gap;
    f->p->ranges.items[range].weight += weight;
}

static void push_stride(Planner *p, Stride stride) {
    p->strides.items[p->strides.count++] = stride;
}

static Ref number_step(Finder *f, const Block *block, Ref first) {
    Planner *p = f->p;
    const Graph *graph = p->graph;
    Stride stride = {first, first, 0};
    while (is_folded(p, stride.last))
        stride.last = graph_node(graph, ref_known_node(stride.last))->next;
    stride.last = graph_group_last(graph, stride.last);
    uint32_t gap = p->strides.count;
    for (Ref ref = ref_known_node(first);; ref = ref_known_node(graph_node(graph, ref)->next)) {
        const Node *node = graph_node(graph, ref);
        for (int i = 0; i < 3; i++)
            note_use(f, node->args[i], block, gap, block->frequency);
        if (node_value_type(node) != IR_VOID && !is_folded(p, ref))
            note_definition(f, ref, gap + 1, block->frequency);
        RegisterSet clobbered = node_clobbers(p, node);
        stride.clobbered |= clobbered;
        p->makes_calls |= clobbers_like_call(clobbered) && !is_tail_call(node);
        if (ref_equal(ref, stride.last))
            break;
    }
    push_stride(p, stride);
    return graph_node(graph, stride.last)->next;
}

// The copies of phis are weighed when it is known which of them remain.
static void number_block(Finder *f, const Block *block) {
    Planner *p = f->p;
    const Graph *graph = p->graph;
    BlockPlan *plan = &p->blocks[block->id];
    plan->entry = p->strides.count;
    Ref ref = block->first;
    for (; graph_node(graph, ref)->op == IR_PHI; ref = graph_node(graph, ref)->next)
        note_definition(f, ref, plan->entry, 0);
    while (ref.bits)
        ref = number_step(f, block, ref);
    plan->exit = p->strides.count;
    push_stride(p, (Stride){0});
    if (block->successors.count == 1)
        EACH_PHI(phi, graph, block_successor(block, 0))
            note_use(f, graph_phi_inputs(graph, phi)[block->successors.items[0].twin], block, plan->exit, 0);
}

// ---- Spans

static void list_places(Finder *f) {
    Planner *p = f->p;
    uint32_t count = p->layout.count, edges = 0;
    f->places = ARENA_ARRAY_UNSET(&p->arena, PlacedBlock, count + 1);
    for (uint32_t place = 0; place < count; place++) {
        const Block *block = p->layout.items[place];
        f->places[place] = (PlacedBlock){p->blocks[block->id].entry, p->blocks[block->id].exit, edges, 0};
        edges += block->predecessors.count;
    }
    f->places[count].first_predecessor = edges;
    uint32_t *next = f->predecessors = ARENA_ARRAY_UNSET(&p->arena, uint32_t, edges);
    VEC_EACH(block, &p->layout)
        VEC_EACH(edge, &(*block)->predecessors)
            *next++ = p->blocks[edge->block->id].place;
    f->pending = ARENA_ARRAY_UNSET(&p->arena, uint32_t, 2 * count + 1);
    f->is_used = ARENA_ARRAY(&p->arena, uint64_t, count / 64 + 1);
    f->is_alive_at_exit = ARENA_ARRAY(&p->arena, uint64_t, count / 64 + 1);
}

// Gives whether it was clear.
static ALWAYS_INLINE bool set_bit(uint64_t *bits, uint32_t number) {
    uint64_t old = bits[number / 64];
    bits[number / 64] = old | UINT64_C(1) << number % 64;
    return !(old >> number % 64 & 1);
}

// Gives the first and the last place that it touched.
static Span walk_back(Finder *f, const Uses *uses, uint32_t home) {
    const uint32_t *predecessors = f->predecessors;
    uint32_t *pending = f->pending, pending_count = 0;
    Span touched = {home, home};
    set_bit(f->is_used, home);
    f->places[home].last_use = MAX(uses->near.first, uses->near.last);
    for (const FarUse *use = uses->far_uses; use; use = use->next) {
        uint32_t place = pending[pending_count++] = f->p->blocks[use->block->id].place;
        set_bit(f->is_used, place);
        f->places[place].last_use = use->gap;
    }
    while (pending_count) {
        uint32_t place = pending[--pending_count];
        uint32_t first = f->places[place].first_predecessor, end = f->places[place + 1].first_predecessor;
        touched = (Span){MIN(touched.first, place), MAX(touched.last, place)};
        f->steps_left -= end - first;
        for (uint32_t edge = first; edge < end; edge++) {
            uint32_t before = pending[pending_count] = predecessors[edge];
            pending_count += set_bit(f->is_alive_at_exit, before) && before != home;
        }
    }
    f->steps_left -= (touched.last - touched.first) / 64;
    return touched;
}

static void find_far_spans(Finder *f, uint32_t index, Spans *found) {
    const Planner *p = f->p;
    uint32_t home = p->blocks[graph_node(p->graph, p->ranges.items[index].value)->block].place;
    Span touched = walk_back(f, &f->uses.items[index], home);
    for (uint32_t word = touched.first / 64; word <= touched.last / 64; word++) {
        uint64_t at_exit = f->is_alive_at_exit[word];
        for (uint64_t bits = f->is_used[word] | at_exit; bits; bits &= bits - 1) {
            uint32_t number = 64 * word + (uint32_t)__builtin_ctzll(bits);
            const PlacedBlock *place = &f->places[number];
            Span span = {number == home ? f->uses.items[index].near.first : place->entry,
                         at_exit & bits & -bits ? place->exit : place->last_use};
            if (found->count && VEC_LAST(found).last + 1 == span.first && number != home)
                VEC_LAST(found).last = span.last;
            else
                found->items[found->count++] = span;
        }
        f->is_used[word] = f->is_alive_at_exit[word] = 0;
    }
}

static void keep_everywhere(const Planner *p, Range *range) {
    range->is_unmapped = true;
    range->spans.items[0] = (Span){0, p->strides.count - 1};
    range->spans.count = 1;
}

static void find_spans(Finder *f) {
    Planner *p = f->p;
    Spans found = {0};
    VEC_RESERVE(&p->arena, &found, p->layout.count);
    for (uint32_t index = 1; index < p->ranges.count; index++) {
        Range *range = &p->ranges.items[index];
        Uses *uses = &f->uses.items[index];
        if (!uses->far_uses || f->steps_left < 0) {
            range->spans.items = &uses->near;
            range->spans.count = range->spans.capacity = uses->near.last != 0;
            if (uses->far_uses)
                keep_everywhere(p, range);
            continue;
        }
        found.count = 0;
        find_far_spans(f, index, &found);
        range->spans.items = arena_copy(&p->arena, found.items, found.count * sizeof(Span));
        range->spans.count = range->spans.capacity = found.count;
    }
}

// What is alive across a call that returns twice may be needed again after its last use.
static void keep_for_second_returns(Planner *p) {
    uint32_t *calls_before = ARENA_ARRAY(&p->arena, uint32_t, p->strides.count + 1);
    for (uint32_t gap = 0; gap < p->strides.count; gap++) {
        Stride stride = p->strides.items[gap];
        bool is_call = false;
        for (Ref ref = stride.first; ref.bits && !is_call;
             ref = ref_equal(ref, stride.last) ? NO_REF : graph_node(p->graph, ref)->next)
            is_call = node_returns_twice(graph_node(p->graph, ref));
        calls_before[gap + 1] = calls_before[gap] + is_call;
    }
    VEC_EACH(range, &p->ranges)
        VEC_EACH(span, &range->spans)
            if (calls_before[span->first] != calls_before[span->last])
                keep_everywhere(p, range);
}

void find_ranges(Planner *p) {
    const Graph *graph = p->graph;
    Arena *arena = &p->arena;
    uint32_t places = p->layout.count, nodes = graph->nodes.count;
    Finder f = {.p = p};
    p->range_of = ARENA_ARRAY(arena, uint32_t, graph->nodes.count);
    VEC_RESERVE(arena, &f.uses, nodes);
    VEC_RESERVE(arena, &p->ranges, nodes);
    VEC_RESERVE(arena, &p->strides, nodes + places);
    p->ranges.items[p->ranges.count++] = (Range){.home = NO_HOME};
    VEC_EACH(block, &p->layout)
        number_block(&f, *block);
    f.steps_left = FREE_STEPS + (int64_t)STEPS_PER_GAP * p->strides.count;
    if (places > 1)
        list_places(&f);
    find_spans(&f);
    if (graph->header.calls_returning_twice)
        keep_for_second_returns(p);
}
