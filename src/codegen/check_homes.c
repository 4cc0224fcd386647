// Checks the allocator against nothing but the graph: it follows what each home holds along every path, and each value
// must be in its home where it is used.
#include "base/diag.h"
#include "codegen/planner.h"

#ifndef NDEBUG

// The table has an entry for each block and home. A function that would need more is not checked.
enum { MOST_ENTRIES = 1 << 22 };

#define UNKNOWN UINT32_MAX // no path has come here yet; 0 is "nothing of use"

typedef struct {
    const Planner *p;
    Arena arena;
    uint32_t home_count;
    int32_t lowest;     // of the offsets of homes in memory
    uint32_t **entries; // by block: the node that each home holds
    uint32_t *state;
    bool reports;
} Checker;

static uint32_t number_of(const Checker *c, Operand home) {
    return is_register(home) ? operand_register(home)
                             : REGISTER_COUNT + (uint32_t)(operand_value(home) - c->lowest) / 8;
}

static void check_use(const Checker *c, Ref user, Ref value) {
    const Planner *p = c->p;
    if (!c->reports || !graph_node(p->graph, value)->block || is_folded(p, value))
        return;
    Operand home = home_of(p, value);
    if (is_immediate(home) || c->state[number_of(c, home)] != value.bits)
        diag_fatal(p->arena.pool->diags, graph_node(p->graph, user)->loc,
                   "internal error: the allocator lost node %u before node %u", ref_index(value), ref_index(user));
}

static RegisterSet define(const Checker *c, Ref value) {
    Operand home = home_of(c->p, value);
    if (!is_immediate(home))
        c->state[number_of(c, home)] = value.bits;
    return is_register(home) ? REGISTER_BIT(operand_register(home)) : 0;
}

static void run_step(const Checker *c, const Block *block, uint32_t gap) {
    const Planner *p = c->p;
    const Graph *graph = p->graph;
    Stride stride = p->strides.items[gap];
    for (const Transfer *transfer = transfers_in(p, gap); transfer; transfer = transfer->next) {
        check_use(c, transfer->to, transfer->from);
        define(c, transfer->to);
    }
    if (graph_node(graph, stride.last)->op == IR_REPLACED)
        return;
    RegisterSet results = 0;
    EACH_IN_STRIDE(ref, graph, stride)
    for (int i = 0; i < 3; i++)
        check_use(c, ref, graph_node(graph, ref)->args[i]);
    EACH_IN_STRIDE(ref, graph, stride)
    results |= define(c, first_name(p, ref));
    RegisterSet kept = live_through(p, gap, results);
    if (ref_equal(stride.last, block->last) && graph_node(graph, block->last)->op != IR_BRANCH)
        kept &= ~stride.clobbered;
    if (p->is_wrapped && !p->blocks[block->id].is_framed)
        kept &= CALLER_SAVED_REGISTERS;
    for (Register reg = 0; reg < REGISTER_COUNT; reg++)
        c->state[reg] = (kept | results) & REGISTER_BIT(reg) ? c->state[reg] : 0;
}

// Gives whether a successor learnt something.
static bool run_block(const Checker *c, const Block *block) {
    const Graph *graph = c->p->graph;
    const BlockPlan *plan = &c->p->blocks[block->id];
    memcpy(c->state, c->entries[block->id], c->home_count * sizeof(uint32_t));
    for (uint32_t gap = plan->entry; gap < plan->exit; gap++)
        run_step(c, block, gap);
    bool changed = false;
    VEC_EACH(edge, &block->successors) {
        EACH_PHI(phi, graph, edge->block)
            check_use(c, phi, graph_phi_inputs(graph, phi)[edge->twin]);
        EACH_PHI(phi, graph, edge->block)
            define(c, phi);
        uint32_t *entry = c->entries[edge->block->id];
        for (uint32_t i = 0; i < c->home_count; i++) {
            uint32_t met = entry[i] == UNKNOWN || entry[i] == c->state[i] ? c->state[i] : 0;
            changed |= met != entry[i];
            entry[i] = met;
        }
    }
    return changed;
}

void check_homes(const Planner *p) {
    const Graph *graph = p->graph;
    Checker c = {p, p->arena, .lowest = INT32_MAX};
    int64_t highest = INT32_MIN;
    VEC_EACH(range, &p->ranges) {
        if (is_memory(range->home)) {
            c.lowest = MIN(c.lowest, operand_value(range->home));
            highest = MAX(highest, operand_value(range->home));
        }
    }
    c.home_count = REGISTER_COUNT + (highest < c.lowest ? 0 : (uint32_t)(highest - c.lowest) / 8 + 1);
    if ((uint64_t)c.home_count * graph->order.count > MOST_ENTRIES)
        return;
    c.state = ARENA_ARRAY(&c.arena, uint32_t, c.home_count);
    c.entries = ARENA_ARRAY(&c.arena, uint32_t *, graph->blocks.count);
    VEC_EACH(block, &graph->order)
        c.entries[(*block)->id] = memset(ARENA_ARRAY_UNSET(&c.arena, uint32_t, c.home_count),
                                         *block == graph->entry ? 0 : 0xff, c.home_count * sizeof(uint32_t));
    for (bool changed = true; changed;) {
        changed = false;
        VEC_EACH(block, &graph->order)
            changed |= run_block(&c, *block);
    }
    c.reports = true;
    VEC_EACH(block, &graph->order)
        run_block(&c, *block);
}

#else

void check_homes(const Planner *p) {
    (void)p;
}

#endif
