// The view of a loop, and the passes that give loops preheaders and exits of their own.
#include "opt/loop.h"

#include "opt/alias.h"
#include "opt/fold.h"

enum { CROWDED_SIZE = 250 };
static const float CROWDING_SHARE = 0.125F; // of the rounds, that make a call

bool graph_may_loop(const Graph *graph) {
    assert(graph->known & KNOWS_ORDER);
    if (graph->known & KNOWS_LOOPS)
        return graph->loops.count;
    VEC_EACH(block, &graph->order)
        VEC_EACH(edge, &(*block)->successors)
            if (edge->block->rank <= (*block)->rank)
                return true;
    return false;
}

// ---- Preheaders

// How many edges enter the loop, and the number of one of them.
static uint32_t count_entries(const Loop *loop, uint32_t *entry) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < loop->header->predecessors.count; i++) {
        if (!loop_contains(loop, block_predecessor(loop->header, i))) {
            *entry = i;
            count++;
        }
    }
    return count;
}

void loop_lead_to_twin(Graph *graph, Edge edge, Block *twin, Arena scratch) {
    Edge old = edge.block->successors.items[edge.twin];
    VEC(Ref) inputs = {0};
    EACH_PHI(phi, graph, old.block)
        VEC_PUSH(&scratch, &inputs, graph_phi_inputs(graph, phi)[old.twin]);
    uint32_t number = graph_redirect_edge(graph, edge.block, edge.twin, twin);
    Ref phi = twin->first;
    VEC_EACH(input, &inputs) {
        graph_phi_inputs(graph, phi)[number] = *input;
        phi = graph_node(graph, phi)->next;
    }
}

void loop_enter_through(Graph *graph, const Loop *loop, Block *twin, Arena scratch) {
    for (uint32_t i = loop->header->predecessors.count; i--;) {
        Edge edge = loop->header->predecessors.items[i];
        if (!loop_contains(loop, edge.block) && edge.block != twin)
            loop_lead_to_twin(graph, edge, twin, scratch);
    }
}

static Block *gather_entries(Graph *graph, const Loop *loop, Arena scratch) {
    Block *header = loop->header, *preheader = graph_new_block(graph);
    uint32_t entry = graph_add_edge(graph, preheader, header);
    EACH_PHI(phi, graph, header) {
        Ref outer = graph_new_phi(graph, preheader, graph_node(graph, phi)->type);
        graph_move_to_end(graph, outer, preheader);
        graph_phi_inputs(graph, phi)[entry] = outer;
    }
    graph_append(graph, preheader, (Node){IR_JUMP, .loc = graph_node(graph, header->last)->loc});
    loop_enter_through(graph, loop, preheader, scratch);
    return preheader;
}

bool opt_add_preheaders(Graph *graph, const Program *program, Arena scratch) {
    (void)program;
    graph_find_loops(graph, scratch);
    bool changed = false;
    VEC_EACH(each, &graph->loops) {
        const Loop *loop = *each;
        uint32_t entry = 0, count = count_entries(loop, &entry);
        Edge edge = loop->header->predecessors.items[entry];
        if (loop->block_count > LOOP_MOST_BLOCKS || loop->header->symbol.index ||
            (count == 1 && edge.block->successors.count == 1))
            continue;
        Block *made =
            count == 1 ? graph_split_edge(graph, edge.block, edge.twin) : gather_entries(graph, loop, scratch);
        made->loop = loop->outer;
        changed = true;
    }
    return changed;
}

// ---- Exits

Block *loop_split_exit(Graph *graph, Block *from, uint32_t successor) {
    const Block *to = block_successor(from, successor);
    Block *middle = graph_split_edge(graph, from, successor);
    middle->loop = from->loop;
    while (middle->loop && !loop_contains(middle->loop, to))
        middle->loop = middle->loop->outer;
    middle->dominator = from;
    return middle;
}

static bool feeds_header(const Graph *graph, const Loop *loop, Ref value) {
    EACH_PHI(phi, graph, loop->header)
        if (ref_equal(graph_node(graph, value)->args[0], phi))
            return true;
    return false;
}

// Whether a phi takes along this edge what the loop computes, other than the step of a variable.
static bool carries_work(const Graph *graph, const Loop *loop, Edge edge) {
    EACH_PHI(phi, graph, edge.block) {
        Ref input = graph_phi_inputs(graph, phi)[edge.twin];
        const Block *home = graph_block_of(graph, input);
        if (home && home->loop == loop && op_is_pure(graph_node(graph, input)->op) && !feeds_header(graph, loop, input))
            return true;
    }
    return false;
}

// So that `sink` has a place for what only the last round needs.
bool opt_add_exits(Graph *graph, const Program *program, Arena scratch) {
    (void)program;
    graph_find_loops(graph, scratch);
    bool changed = false;
    VEC_EACH(each, &graph->order) {
        Block *block = *each;
        const Loop *loop = block->loop;
        if (!loop || loop->block_count > LOOP_MOST_BLOCKS || graph_node(graph, block->last)->op != IR_BRANCH)
            continue;
        for (uint32_t i = 0; i < 2; i++) {
            Edge edge = block->successors.items[i];
            if (!loop_contains(loop, edge.block) && carries_work(graph, loop, edge)) {
                loop_split_exit(graph, block, i);
                changed = true;
            }
        }
    }
    return changed;
}

// ---- Views

bool loop_measure(LoopView *view) {
    EACH_LOOP_BLOCK(block, view->loop) {
        EACH_NODE(ref, view->graph, block) {
            const Node *node = graph_node(view->graph, ref);
            view->memory_use |= node_memory_use(view->graph, node);
            view->has_call |= node->op == IR_CALL;
            if (++view->size > LOOP_MOST_NODES)
                return false;
        }
    }
    return true;
}

static Block *above_both(Block *maybe, Block *block) {
    return maybe ? block_common_dominator(maybe, block) : block;
}

static void view_edges(LoopView *view) {
    EACH_LOOP_BLOCK(block, view->loop) {
        for (uint32_t i = 0; i < block->successors.count; i++) {
            const Block *to = block_successor(block, i);
            if (to == view->header)
                view->before_repeat = above_both(view->before_repeat, block);
            else if (loop_contains(view->loop, to))
                continue;
            else if (!view->exit_count++)
                view->exit = (Edge){block, i};
            view->before_any_end = above_both(view->before_any_end, block);
        }
    }
}

static bool loop_view(Graph *graph, const Program *program, const Loop *loop, LoopView *view) {
    *view = (LoopView){graph, program, loop, .header = loop->header};
    if (loop->block_count > LOOP_MOST_BLOCKS || count_entries(loop, &view->entry) != 1)
        return false;
    view->preheader = block_predecessor(loop->header, view->entry);
    if (graph_node(graph, view->preheader->last)->op != IR_JUMP)
        return false;
    if (loop->header->predecessors.count == 2)
        view->latch = block_predecessor(loop->header, !view->entry);
    view_edges(view);
    return true;
}

bool loop_view_next(LoopView *view, LoopShape shape) {
    Graph *graph = view->graph;
    for (uint32_t id = view->loop ? view->loop->id + 1 : 0; id < graph->loops.count; id++) {
        const Loop *loop = graph->loops.items[id];
        if ((shape == OF_ONE_BLOCK ? loop->block_count == 1 : shape == OF_ANY_SHAPE || loop_is_innermost(loop)) &&
            loop_view(graph, view->program, loop, view))
            return true;
    }
    return false;
}

bool loop_often_runs(const LoopView *view, const Block *block, float share, Arena scratch) {
    if (block_dominates(block, view->before_repeat))
        return true;
    graph_find_frequencies(view->graph, scratch);
    return block->frequency >= view->header->frequency * share;
}

bool loop_is_crowded(const LoopView *view, Arena scratch) {
    EACH_LOOP_BLOCK(block, view->loop)
        for (Ref ref = block->first; view->has_call && ref.bits; ref = graph_node(view->graph, ref)->next)
            if (graph_node(view->graph, ref)->op == IR_CALL && loop_often_runs(view, block, CROWDING_SHARE, scratch))
                return true;
    return view->size > CROWDED_SIZE;
}

Ref loop_next_of(const LoopView *view, Ref phi) {
    Ref next = NO_REF;
    for (uint32_t i = 0; i < view->header->predecessors.count; i++) {
        Ref input = graph_resolve(view->graph, graph_phi_inputs(view->graph, phi)[i]);
        if (i == view->entry)
            continue;
        if (next.bits && !ref_equal(next, input))
            return NO_REF;
        next = input;
    }
    return next;
}

bool *loops_find_results(const Graph *graph, Arena *arena) {
    bool *is_result = ARENA_ARRAY(arena, bool, graph->nodes.count);
    for (uint32_t index = 1; index < graph->nodes.count; index++) {
        const Node *node = &graph->nodes.items[index];
        const Block *user = graph->blocks.items[node->block];
        if (!user)
            continue;
        bool is_phi = node->op == IR_PHI;
        const Ref *args = is_phi ? graph_phi_inputs(graph, ref_make(REF_INST, index)) : node->args;
        for (uint32_t i = is_phi ? user->predecessors.count : 3; i--;) {
            const Block *home = ref_is_node(args[i]) ? graph_block_of(graph, args[i]) : NULL;
            if (home && home->loop && !loop_contains(home->loop, user))
                is_result[ref_index(args[i])] = true;
        }
    }
    return is_result;
}
