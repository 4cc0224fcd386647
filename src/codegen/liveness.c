// Numbers the gaps, and finds in which of them each value is alive, by walking back from its uses to its definition.
#include "codegen/planner.h"
#include "x64/prepare.h"

// Many values that are each alive in many blocks would take the product of the two. Past this many steps for each
// gap, the values that are left count as alive everywhere.
enum { STEPS_PER_GAP = 100, FREE_STEPS = 1 << 20 };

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

typedef struct {
    Planner *p;
    VEC(Uses) uses;      // by range
    uint32_t *alive_in;  // by block: the last range that was found to be alive at its entry
    uint32_t *last_gaps; // by place: where the range in hand ends in that block
    uint64_t *touched;   // a bit for each place
    VEC(const Block *) pending;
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
    if (!has_range(f->p, value))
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
        stride.last = graph_node(graph, stride.last)->next;
    stride.last = graph_group_last(graph, stride.last);
    uint32_t gap = p->strides.count;
    for (Ref ref = first;; ref = graph_node(graph, ref)->next) {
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

static ALWAYS_INLINE void reach(Finder *f, const BlockPlan *block, uint32_t gap, Span *places) {
    uint64_t *word = &f->touched[block->place / 64], bit = UINT64_C(1) << block->place % 64;
    uint32_t *last = &f->last_gaps[block->place];
    *last = *word & bit ? MAX(*last, gap) : gap;
    *word |= bit;
    *places = (Span){MIN(places->first, block->place), MAX(places->last, block->place)};
}

static ALWAYS_INLINE void note_alive_at_entry(Finder *f, uint32_t range, const Block *block) {
    if (f->alive_in[block->id] != range)
        f->pending.items[f->pending.count++] = block;
    f->alive_in[block->id] = range;
}

// Gives the first and the last place that it touched.
static Span walk_back(Finder *f, uint32_t range, const Block *definer) {
    const BlockPlan *plans = f->p->blocks;
    const Uses *uses = &f->uses.items[range];
    Span places = {UINT32_MAX, 0};
    f->alive_in[definer->id] = range;
    reach(f, &plans[definer->id], MAX(uses->near.first, uses->near.last), &places);
    for (const FarUse *use = uses->far_uses; use; use = use->next) {
        reach(f, &plans[use->block->id], use->gap, &places);
        note_alive_at_entry(f, range, use->block);
    }
    while (f->pending.count) {
        const Block *block = f->pending.items[--f->pending.count];
        f->steps_left -= block->predecessors.count;
        VEC_EACH(edge, &block->predecessors) {
            reach(f, &plans[edge->block->id], plans[edge->block->id].exit, &places);
            note_alive_at_entry(f, range, edge->block);
        }
    }
    f->steps_left -= (places.last - places.first) / 64;
    return places;
}

static void find_far_spans(Finder *f, uint32_t index, Spans *found) {
    Planner *p = f->p;
    const Block *definer = graph_block_of(p->graph, p->ranges.items[index].value);
    Span places = walk_back(f, index, definer);
    for (uint32_t word = places.first / 64; word <= places.last / 64; word++) {
        for (uint64_t bits = f->touched[word]; bits; bits &= bits - 1) {
            uint32_t place = 64 * word + (uint32_t)__builtin_ctzll(bits);
            const Block *block = p->layout.items[place];
            Span span = {block == definer ? f->uses.items[index].near.first : p->blocks[block->id].entry,
                         f->last_gaps[place]};
            if (found->count && VEC_LAST(found).last + 1 == span.first && block != definer)
                VEC_LAST(found).last = span.last;
            else
                found->items[found->count++] = span;
        }
        f->touched[word] = 0;
    }
}

static void find_spans(Finder *f) {
    Planner *p = f->p;
    Spans found = {0};
    VEC_RESERVE(&p->arena, &found, p->layout.count);
    for (uint32_t index = 1; index < p->ranges.count; index++) {
        Range *range = &p->ranges.items[index];
        Uses *uses = &f->uses.items[index];
        if (!uses->far_uses || f->steps_left < 0) {
            range->is_unmapped = uses->far_uses;
            if (range->is_unmapped)
                uses->near = (Span){0, p->strides.count - 1};
            range->spans.items = &uses->near;
            range->spans.count = range->spans.capacity = uses->near.last != 0;
            continue;
        }
        found.count = 0;
        find_far_spans(f, index, &found);
        range->spans.items = arena_copy(&p->arena, found.items, found.count * sizeof(Span));
        range->spans.count = range->spans.capacity = found.count;
    }
}

void find_ranges(Planner *p) {
    const Graph *graph = p->graph;
    Arena *arena = &p->arena;
    uint32_t places = p->layout.count, nodes = 1;
    VEC_EACH(node, &graph->nodes)
        nodes += node->block != 0;
    Finder f = {p, .alive_in = ARENA_ARRAY(arena, uint32_t, graph->blocks.count),
                .last_gaps = ARENA_ARRAY_UNSET(arena, uint32_t, places),
                .touched = ARENA_ARRAY(arena, uint64_t, places / 64 + 1)};
    p->range_of = ARENA_ARRAY(arena, uint32_t, graph->nodes.count);
    VEC_RESERVE(arena, &f.pending, places);
    VEC_RESERVE(arena, &f.uses, nodes);
    VEC_RESERVE(arena, &p->ranges, nodes);
    VEC_RESERVE(arena, &p->strides, nodes + places);
    p->ranges.items[p->ranges.count++] = (Range){.home = NO_HOME};
    VEC_EACH(block, &p->layout)
        number_block(&f, *block);
    f.steps_left = FREE_STEPS + (int64_t)STEPS_PER_GAP * p->strides.count;
    find_spans(&f);
}
