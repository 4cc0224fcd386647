// Removes the stores, copies and clearings that nothing can read. It forwards first, with the same list of accesses.
//
// Each searches forward along the flow, for a bounded number of steps, until on every path its bytes have been written
// again or their object has ended.
// Keeps: the blocks and edges.
#include "ir/trail.h"
#include "opt/accesses.h"
#include "opt/passes.h"

enum { MOST_STEPS = 200 }; // accesses and edges, in one search

typedef struct {
    Graph *graph;
    Accesses accesses;
    bool *slot_is_read;
    uint32_t *visits; // by rank: the last search that came there
    uint32_t search_count;

    MemoryPlace place;
    const Block *origin; // where the base is defined: past that, it means another place
    bool ends_at_return;
    int32_t steps_left;
    // The nodes that the search has passed, for debuggers.
    VEC(struct Passed {
        Ref first;
        Ref last;
    })
    passed;
} Sweeper;

typedef enum { PASSED, OVERWRITTEN, MAY_BE_READ } Outcome;

// A bit for each byte of `place` that `write` has too, of the first 64.
static uint64_t bytes_shared(const MemoryPlace *place, const MemoryPlace *write) {
    int64_t start = MAX((int64_t)write->offset - place->offset, 0);
    int64_t end = MIN((int64_t)write->offset + write->size - place->offset, 64);
    return start < end && write->size != PLACE_UNBOUNDED ? UINT64_MAX >> (64 - (end - start)) << start : 0;
}

static Outcome scan(Sweeper *s, const Block *block, Ref first, const Access *access) {
    const MemoryPlace *place = &s->place;
    uint64_t left = bytes_shared(place, place);
    struct Passed *passed = &s->passed.items[s->passed.count++];
    *passed = (struct Passed){first, block->last};
    for (const Access *end = accesses_end(&s->accesses, block); access < end; access++) {
        if (--s->steps_left <= 0)
            return MAY_BE_READ;
        if (access->use == WRITES_PLACE && places_share_base(&access->place, place)) {
            left &= ~bytes_shared(place, &access->place);
            if (place->size <= 64 ? !left : place_covers(&access->place, place)) {
                passed->last = access->ref;
                return OVERWRITTEN;
            }
        } else if (access->use == READS_PLACE ? places_may_overlap(&access->place, place)
                                              : access->use & READS_SHARED && place_is_shared(place)) {
            return MAY_BE_READ;
        }
    }
    return PASSED;
}

// Its depth is bounded by the steps. What others may see stays before a loop, which may never end.
static bool is_dead_after(Sweeper *s, const Block *block) {
    if (!block->successors.count)
        return s->ends_at_return;
    VEC_EACH(edge, &block->successors) {
        const Block *next = edge->block;
        if (--s->steps_left <= 0 || next == s->origin || (next->rank <= block->rank && !s->ends_at_return))
            return false;
        if (s->visits[next->rank] == s->search_count)
            continue;
        s->visits[next->rank] = s->search_count;
        Outcome outcome = scan(s, next, next->first, accesses_start(&s->accesses, next));
        if (outcome == MAY_BE_READ || (outcome == PASSED && !is_dead_after(s, next)))
            return false;
    }
    return true;
}

static bool is_dead(Sweeper *s, const Access *write, const Block *block) {
    const MemoryPlace *place = &write->place;
    bool is_in_slot = ref_kind(place->object) == REF_SLOT;
    s->passed.count = 0;
    if (is_in_slot && place->region == REGION_HIDDEN && !s->slot_is_read[ref_index(place->object)])
        return true;
    s->ends_at_return =
        is_in_slot || place->region == REGION_HIDDEN || graph_node(s->graph, place->object)->op == IR_BLOCK_PARAMETER;
    if (!s->ends_at_return && !accesses_may_have_noted(&s->accesses, place))
        return false;
    s->place = *place;
    s->origin = graph_block_of(s->graph, place->base);
    s->steps_left = MOST_STEPS;
    s->search_count++;
    Outcome outcome = scan(s, block, write->ref, write + 1);
    return outcome == PASSED ? is_dead_after(s, block) : outcome == OVERWRITTEN;
}

static bool sweep_block(Sweeper *s, const Block *block) {
    bool changed = false;
    for (Access *access = accesses_end(&s->accesses, block); access > accesses_start(&s->accesses, block);) {
        if ((--access)->use != WRITES_PLACE)
            continue;
        if (!is_dead(s, access, block)) {
            accesses_note(&s->accesses, &access->place);
            continue;
        }
        VEC_EACH(passed, &s->passed)
            trail_mark_stale(s->graph, access->place.object, passed->first, passed->last);
        graph_remove(s->graph, access->ref);
        access->use = 0;
        if (access->op == IR_COPY)
            access[-1].use = 0;
        changed = true;
    }
    return changed;
}

bool opt_remove_dead_stores(Graph *graph, const Program *program, Arena scratch) {
    Sweeper s = {.graph = graph, .accesses = accesses_find(graph, program, &scratch)};
    s.visits = ARENA_ARRAY(&scratch, uint32_t, graph->order.count);
    VEC_RESERVE(&scratch, &s.passed, MOST_STEPS + 1);
    s.slot_is_read = ARENA_ARRAY(&scratch, bool, graph->slots.count);
    bool changed = accesses_forward(&s.accesses, graph, scratch);
    if (program->options.level == OPT_DEBUGGING) // a debugger may read them
        return changed;
    memset(s.accesses.noted, 0, (s.accesses.noted_mask + 1) * sizeof *s.accesses.noted);
    VEC_EACH(access, &s.accesses.list) {
        if (access->is_replaced)
            access->use = 0;
        else if (access->use == READS_PLACE && ref_kind(access->place.object) == REF_SLOT)
            s.slot_is_read[ref_index(access->place.object)] = true;
    }
    for (uint32_t rank = graph->order.count; rank--;)
        changed |= sweep_block(&s, graph->order.items[rank]);
    return changed;
}
