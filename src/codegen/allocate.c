// Gives each range a home, the most deserving first, and never goes back on a choice.
//
// A range takes the register that costs least, or memory if that costs less: a caller-saved register costs a store and
// a load at each call that the range crosses, a preserved one a push and a pop the first time, and each affinity that
// is met earns its weight.
#include <math.h>

#include "codegen/allocator.h"

#define PRESERVING_COST 1.8F // of a push and a pop, beside a load
#define NEXT_CALL_COST 0.5F  // of a call after another in its block, beside the first: values stay parked
#define UNWRAPPING_COST 3.0F
#define WISHED_FOR_COST 0.001F
enum { LONGEST_WISH = 40 };

// ---- Banks

static Bank new_bank(Arena *arena, uint32_t gaps) {
    return (Bank){ARENA_ARRAY(arena, Cell, gaps), ARENA_ARRAY(arena, Cell, gaps / CHUNK + 1),
                  ARENA_ARRAY(arena, Cell, gaps / CHUNK + 1)};
}

static void mark_range(const Allocator *a, const Range *range, unsigned field, Register reg) {
    VEC_EACH(span, &range->spans)
        mark_span(&a->banks[class_of(range)], *span, cell_of(REGISTER_BIT(reg), field, class_of(range)));
}

static void mark_block(Allocator *a, const Block *block) {
    const Planner *p = a->p;
    const BlockPlan *plan = &p->blocks[block->id];
    float cost = 2 * block->frequency;
    for (uint32_t gap = plan->entry; gap <= plan->exit; gap++) {
        RegisterSet clobbered = p->strides.items[gap].clobbered;
        a->call_costs[gap + 1] = a->call_costs[gap];
        if (clobbers_like_call(clobbered)) {
            a->call_costs[gap + 1] += cost;
            cost = 2 * NEXT_CALL_COST * block->frequency;
            clobbered &= ~CALLER_SAVED_REGISTERS;
        }
        for (unsigned class = 0; clobbered && class < 2 && a->banks[class].cells; class ++)
            mark_span(&a->banks[class], (Span){gap, gap}, cell_of(clobbered, CLOBBERED, class));
    }
    for (unsigned class = 0; !plan->is_framed && class < 2 && a->banks[class].cells; class ++)
        mark_span(&a->banks[class], (Span){plan->entry, plan->exit}, (Cell)1 << FRAMELESS);
}

// ---- One range

static bool is_spare_constant(const Planner *p, const Range *range) {
    const Node *node = graph_node(p->graph, range->value);
    return node->op == IR_MOVE && !graph_node(p->graph, node->args[0])->block;
}

// Adds what each register earns. A partner that has no home yet passes on its own wishes, at a discount.
static RegisterSet weigh_affinities(const Planner *p, const Range *range, float *earnings) {
    enum { MOST_PASSED_ON = 3 };
    RegisterSet wished = 0;
    for (const Affinity *affinity = range->affinities; affinity; affinity = affinity->next) {
        const Range *partner = &p->ranges.items[affinity->range];
        const Affinity *source = affinity;
        float weight = affinity->weight;
        if (affinity->range && is_immediate(partner->home)) {
            source = partner->affinities;
            for (int i = 0; source && source->range && i < MOST_PASSED_ON; i++)
                source = source->next;
            weight = source ? MIN(weight, source->weight) / 2 : 0;
        }
        if (!source || (source->range && (source != affinity || !is_register(partner->home))))
            continue;
        Register reg = source->range ? operand_register(partner->home) : source->reg;
        earnings[reg] = (wished & REGISTER_BIT(reg) ? earnings[reg] : 0) + weight;
        wished |= REGISTER_BIT(reg);
    }
    return wished;
}

static RegisterSet first_of(RegisterSet choices, RegisterSet avoided) {
    choices = choices & ~avoided ? choices & ~avoided : choices;
    return choices & -choices;
}

static void give_memory(Allocator *a, Range *range, bool is_frameless) {
    Planner *p = a->p;
    if (is_spare_constant(p, range)) {
        graph_replace(p->graph, range->value, graph_node(p->graph, range->value)->args[0]);
        range->spans.count = 0;
        return;
    }
    range->home = memory_at(RSP, 0);
    a->has_spills = true;
    p->is_wrapped &= !is_frameless;
}

static void allocate_range(Allocator *a, Range *range) {
    Planner *p = a->p;
    unsigned class = class_of(range);
    const Bank *bank = &a->banks[class];
    if (range->is_unmapped) {
        give_memory(a, range, true);
        return;
    }
    Cell all = 0;
    double crossing_cost = 0;
    VEC_EACH(span, &range->spans) {
        all |= read_span(bank, *span);
        crossing_cost += a->call_costs[span->last] - a->call_costs[span->first];
    }
    bool is_frameless = p->is_wrapped && all >> FRAMELESS;
    RegisterSet free = free_registers(a, all, class);
    if (a->memory_types >> range->type & 1)
        free = 0;

    float earnings[REGISTER_COUNT];
    RegisterSet wished = weigh_affinities(p, range, earnings), avoided = registers_at(all, WISHED_FOR, class) & ~wished;
    RegisterSet tried = (free & wished) | first_of(free & CALLER_SAVED_REGISTERS, avoided) |
                        first_of(free & p->saved, 0) | first_of(free & X64_PRESERVED_REGISTERS & ~p->saved, 0);
    float framing_cost = is_frameless ? UNWRAPPING_COST * (1 - a->frame_frequency) : 0;
    float least = is_spare_constant(p, range) ? range->weight / 2 : range->weight + framing_cost;
    RegisterSet best = 0;
    for (; tried; tried &= tried - 1) {
        RegisterSet reg = tried & -tried;
        float cost =
            (reg & avoided ? WISHED_FOR_COST : 0) * range->weight - (reg & wished ? earnings[first_register(reg)] : 0);
        if (reg & CALLER_SAVED_REGISTERS)
            cost += (float)crossing_cost;
        else
            cost += framing_cost + WISHED_FOR_COST * 2 * range->weight +
                    (reg & p->saved ? 0 : PRESERVING_COST * (p->is_wrapped ? a->frame_frequency : 1));
        if (cost < least || (cost == least && !best)) {
            least = cost;
            best = reg;
        }
    }
    if (!best) {
        give_memory(a, range, is_frameless);
        return;
    }
    range->home = in_register(first_register(best));
    mark_range(a, range, TAKEN, first_register(best));
    p->saved |= best & X64_PRESERVED_REGISTERS;
    p->is_wrapped &= !(is_frameless && best & X64_PRESERVED_REGISTERS);
}

// ---- All of them

static uint32_t length_of(const Range *range) {
    uint32_t length = 0;
    VEC_EACH(span, &range->spans)
        length += span->last - span->first + 1;
    return length;
}

static void announce_wish(const Allocator *a, const Range *range) {
    for (const Affinity *affinity = range->affinities; affinity; affinity = affinity->next)
        if (!affinity->range)
            mark_range(a, range, WISHED_FOR, affinity->reg);
}

const uint32_t *sort_by_rank(const uint8_t *ranks, uint32_t count, Arena *arena) {
    uint32_t starts[RANK_COUNT + 1] = {0}, *order = ARENA_ARRAY_UNSET(arena, uint32_t, count + 1), total = 0;
    unsigned first = RANK_COUNT, last = 0;
    for (uint32_t i = 0; i < count; i++) {
        starts[ranks[i]]++;
        first = MIN(first, ranks[i]);
        last = MAX(last, ranks[i] % RANK_COUNT);
    }
    for (unsigned rank = first; rank <= last; rank++) {
        total += starts[rank];
        starts[rank] = total - starts[rank];
    }
    for (uint32_t i = 0; i < count; i++)
        if (ranks[i] != NO_RANK)
            order[starts[ranks[i]]++] = i;
    order[total] = UINT32_MAX;
    return order;
}

// Busy ranges go before idle ones, and short before long: a long one keeps a register from many others. Within one
// block, all of those run as often as it does, so its length counts in full.
static float merit_of(const Planner *p, const Range *range, uint32_t length) {
    enum { LONG_IN_BLOCK = 64 };
    float merit = range->weight / sqrtf(sqrtf((float)length));
    if (length <= LONG_IN_BLOCK)
        return merit;
    const BlockPlan *block = &p->blocks[graph_node(p->graph, range->value)->block];
    bool is_in_block = range->spans.items[0].first >= block->entry && VEC_LAST(&range->spans).last < block->exit;
    return is_in_block ? merit * LONG_IN_BLOCK / (float)length : merit;
}

static void allocate_in_order(Allocator *a) {
    Planner *p = a->p;
    uint8_t *ranks = ARENA_ARRAY_UNSET(&p->arena, uint8_t, p->ranges.count);
    VEC_EACH(range, &p->ranges) {
        uint32_t length = length_of(range);
        ranks[range - p->ranges.items] = length ? rank_of(merit_of(p, range, length)) : NO_RANK;
        if (length && length <= LONGEST_WISH)
            announce_wish(a, range);
    }
    for (const uint32_t *next = sort_by_rank(ranks, p->ranges.count, &p->arena); *next != UINT32_MAX; next++)
        allocate_range(a, &p->ranges.items[*next]);
}

void allocate_homes(Planner *p) {
    uint32_t gaps = p->strides.count;
    Allocator a = {p, .call_costs = ARENA_ARRAY_UNSET(&p->arena, double, gaps + 1),
                   .memory_types = x64_memory_types(p->graph->header.features),
                   .allowed =
                       ~(X64_SCRATCH_REGISTERS | REGISTER_BIT(RSP) | (p->has_frame_pointer ? REGISTER_BIT(RBP) : 0)),
                   .frame_frequency = p->frame_entry ? MIN(p->frame_entry->frequency, 1) : 1};
    a.banks[0] = new_bank(&p->arena, gaps);
    VEC_EACH(range, &p->ranges)
        if (class_of(range) && !a.banks[1].cells)
            a.banks[1] = new_bank(&p->arena, gaps);
    a.call_costs[0] = 0;
    VEC_EACH(block, &p->layout)
        mark_block(&a, *block);
    allocate_in_order(&a);
    graph_settle(p->graph);
    if (a.has_spills)
        split_ranges(&a);

    p->occupied = ARENA_ARRAY_UNSET(&p->arena, RegisterSet, gaps);
    for (uint32_t gap = 0; gap < gaps; gap++)
        p->occupied[gap] = registers_at(read_gap(&a.banks[0], gap), TAKEN, 0) |
                           (a.banks[1].cells ? registers_at(read_gap(&a.banks[1], gap), TAKEN, 1) : 0);
}
