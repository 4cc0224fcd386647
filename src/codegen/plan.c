// The full path, from a graph to a plan that the selector follows.
#include "codegen/layout.h"
#include "codegen/planner.h"
#include "x64/prepare.h"

enum { FUNCTION_ALIGNMENT = 16 };

static void place_blocks(Planner *p, Arena scratch) {
    Graph *graph = p->graph;
    graph_find_frequencies(graph, scratch);
    p->layout = order_blocks(graph, graph->arena);
    p->blocks = ARENA_ARRAY(&p->arena, BlockPlan, graph->blocks.count);
    p->is_wrapped = p->frame_entry;
    for (uint32_t place = 0; place < p->layout.count; place++) {
        const Block *block = p->layout.items[place];
        bool is_framed = !p->is_wrapped || block_dominates(p->frame_entry, block);
        p->blocks[block->id] = (BlockPlan){.place = place,
                                           .is_framed = is_framed,
                                           .leaves_frame = p->is_wrapped && is_framed && block->successors.count &&
                                                           !block_dominates(p->frame_entry, block_successor(block, 0))};
    }
}

// An `asm` may want more registers than the values around it have taken.
static void save_registers_for_asm(Planner *p, const Func *func) {
    RegisterSet needed = x64_registers_for_asm(func, 0) & CALLEE_SAVED_REGISTERS;
    p->saved |= needed;
    p->is_wrapped &= !needed;
}

#define KEEP_TABLE(func, graph, name, arena)        \
    if (((func)->name.count = (graph)->name.count)) \
    (func)->name.items = arena_copy(arena, (graph)->name.items, (graph)->name.count * sizeof *(graph)->name.items)

Plan *codegen_plan(Graph *graph, const PlanOptions *options, Arena *arena, Arena scratch) {
    Planner p = {graph, options, .arena = scratch};
    graph_find_order(graph, scratch);
    survey_frame(&p);
    arrange_exits(&p);
    graph_split_edges_to_phis(graph, p.arena);
    graph_verify(graph, "arranging the exits", p.arena);
    graph_find_frequencies(graph, p.arena);
    p.is_folded = x64_prepare(graph, graph->arena, p.arena);
    p.folded_count = graph->nodes.count;
    wrap_frame(&p);
    place_blocks(&p, p.arena);

    find_ranges(&p);
    remember_lives(&p);
    coalesce_ranges(&p);
    allocate_homes(&p);

    Plan *plan = ARENA_NEW(arena, Plan);
    Func *func = &plan->func;
    func->header = graph->header;
    func->header.alignment = MAX(func->header.alignment, options->prefers_size ? 0 : FUNCTION_ALIGNMENT);
    KEEP_TABLE(func, graph, slots, arena);
    KEEP_TABLE(func, graph, asms, arena);
    KEEP_TABLE(func, graph, asm_rules, arena);
    if (func->asms.count)
        save_registers_for_asm(&p, func);
    uint64_t homes_end = place_homes(&p);
    check_homes(&p);
    flatten_graph(&p, plan, arena);
    plan->frame = lay_out_frame(&p, func, homes_end, arena);
    plan->has_frame_pointer = p.has_frame_pointer;
    plan->makes_calls = p.makes_calls;
    plan->is_wrapped = p.is_wrapped;
    check_plan(plan, p.arena);
    find_whereabouts(&p, plan, arena);
    return plan;
}
