// Shrink-wrapping: only the blocks below one dominator get a frame, if the function often avoids them.
// The values that those blocks use get new names at their top, so that they can move to preserved registers there.
#include "codegen/planner.h"

enum { MOST_WAYS_OUT = 4 };
#define MOST_FRAMED_SHARE 0.9F

static bool needs_frame(const Planner *p, const Block *block) {
    const Graph *graph = p->graph;
    EACH_NODE(ref, graph, block) {
        const Node *node = graph_node(graph, ref);
        if (!is_tail_call(node) && clobbers_like_call(node_clobbers(p, node)))
            return true;
        for (int i = 0; i < 3; i++)
            if (ref_kind(node->args[i]) == REF_SLOT)
                return true;
    }
    VEC_EACH(edge, &block->successors)
        EACH_PHI(phi, graph, edge->block)
            if (ref_kind(graph_phi_inputs(graph, phi)[edge->twin]) == REF_SLOT)
                return true;
    return false;
}

static bool is_reentered(const Block *top) {
    VEC_EACH(edge, &top->predecessors)
        if (block_dominates(top, edge->block))
            return true;
    return false;
}

// NULL if it is not worth having one.
static Block *find_top(const Planner *p) {
    const Graph *graph = p->graph;
    Block *top = NULL;
    VEC_EACH(block, &graph->order) {
        if (top == graph->entry)
            break;
        if ((!top || !block_dominates(top, *block)) && needs_frame(p, *block))
            top = top ? block_common_dominator(top, *block) : *block;
    }
    while (top && top != graph->entry && (top->frequency > MOST_FRAMED_SHARE || is_reentered(top)))
        top = top->dominator;
    return top == graph->entry ? NULL : top;
}

typedef struct {
    Graph *graph;
    const bool *is_inside; // by block
    Block *body;           // which gets the phis that rename
    Ref *new_names;        // by node
} Renaming;

static Ref renamed(const Renaming *r, Ref ref) {
    const Node *node = graph_node(r->graph, ref);
    if (!node->block || r->is_inside[node->block])
        return ref;
    Ref *name = &r->new_names[ref_index(ref)];
    if (!name->bits) {
        *name = graph_new_phi(r->graph, r->body, node_value_type(node));
        graph_phi_inputs(r->graph, *name)[0] = ref;
    }
    return *name;
}

static void rename_in(const Renaming *r, const Block *block) {
    Graph *graph = r->graph;
    EACH_NODE(ref, graph, block) {
        if (graph_node(graph, ref)->op != IR_PHI) {
            for (int i = 0; i < 3; i++) {
                Ref name = renamed(r, graph_node(graph, ref)->args[i]);
                graph_node(graph, ref)->args[i] = name;
            }
        }
    }
    VEC_EACH(edge, &block->successors) {
        EACH_PHI(phi, graph, edge->block) {
            Ref name = renamed(r, graph_phi_inputs(graph, phi)[edge->twin]);
            graph_phi_inputs(graph, phi)[edge->twin] = name;
        }
    }
}

static void jump_to(Graph *graph, Block *from, Block *to) {
    graph_append(graph, from, (Node){IR_JUMP, .loc = graph_node(graph, to->first)->loc});
    graph_add_edge(graph, from, to);
}

// Phis of `top` stay outside, since their copies come before the prologue.
static void enclose(Planner *p, Block *top, Blocks inside) {
    Graph *graph = p->graph;
    Block *body = inside.items[0] = graph_split_block(graph, graph_after_phis(graph, top));
    p->frame_entry = graph_new_block(graph);
    jump_to(graph, p->frame_entry, body);
    jump_to(graph, top, p->frame_entry);

    bool *is_inside = ARENA_ARRAY(&p->arena, bool, graph->blocks.count + MOST_WAYS_OUT);
    VEC_EACH(block, &inside)
        is_inside[(*block)->id] = true;
    Renaming renaming = {graph, is_inside, body, ARENA_ARRAY(&p->arena, Ref, graph->nodes.count)};
    VEC_EACH(block, &inside)
        rename_in(&renaming, *block);
    p->frame_body = body;
}

void wrap_frame(Planner *p) {
    Graph *graph = p->graph;
    if (p->needs_whole_frame || graph->label_symbols.count || p->options->prefers_size)
        return;
    Block *top = find_top(p);
    if (!top)
        return;
    Blocks inside = {0};
    uint32_t ways_out = 0;
    for (uint32_t i = 0; i < top->tree_size; i++) {
        Block *block = graph->tree_order.items[top->tree_first + i];
        VEC_PUSH(&p->arena, &inside, block);
        VEC_EACH(edge, &block->successors)
            ways_out += !block_dominates(top, edge->block);
    }
    if (ways_out > MOST_WAYS_OUT)
        return;
    // The last thing that each of these does is to leave the frame.
    for (uint32_t i = 0, count = inside.count; i < count; i++) {
        Block *block = inside.items[i];
        for (uint32_t k = 0; k < block->successors.count; k++)
            if (graph_node(graph, block->last)->op != IR_JUMP && !block_dominates(top, block_successor(block, k)))
                VEC_PUSH(&p->arena, &inside, graph_split_edge(graph, block, k));
    }
    enclose(p, top, inside);
}
