// Checks the links, edges and dominance of a graph, and leaves types and positions to the verifier of flat functions.
#include "base/diag.h"
#include "ir/build.h"
#include "ir/flow.h"
#include "ir/text.h"
#include "ir/trail.h"
#include "ir/verify.h"

#ifndef NDEBUG

typedef struct {
    Graph *graph;
    const char *culprit;
    uint32_t *positions; // by node: in its block, from 1
} Checker;

static void require(const Checker *c, bool holds, Ref ref, const char *fault) {
    if (holds)
        return;
    const Node *node = graph_node(c->graph, ref);
    diag_fatal(c->graph->arena->pool->diags,
               node->loc.offset ? graph_source(c->graph, node->loc) : c->graph->header.loc,
               "internal error: after '%s', node %u (%s) %s", c->culprit, ref_index(ref), ir_op_text(node->op), fault);
}

static bool has_right_successors(const Graph *graph, const Block *block, const Node *end) {
    uint32_t count = block->successors.count;
    switch (end->op) {
    case IR_JUMP: return count == 1;
    case IR_BRANCH: return count == 2;
    case IR_JUMP_INDIRECT:
        VEC_EACH(edge, &block->successors)
            if (!edge->block->symbol.index || edge->block->predecessors.count != 1)
                return false;
        return true;
    case IR_SWITCH: {
        const Switch *choice = &graph->switches.items[ref_index(end->args[1])];
        for (uint32_t i = 0; i < choice->case_count; i++)
            if (graph->cases.items[choice->first_case + i].target.index >= count)
                return false;
        return choice->otherwise.index < count;
    }
    default: return !count;
    }
}

static void check_block(Checker *c, const Block *block) {
    const Graph *graph = c->graph;
    Ref previous = NO_REF;
    uint32_t position = 0;
    EACH_NODE(ref, graph, block) {
        const Node *node = graph_node(graph, ref);
        bool ends = node->op == IR_BRANCH || node_traits(node) & OP_ENDS_FLOW;
        require(c, node->block == block->id && ref_equal(node->previous, previous), ref, "is badly linked");
        require(c, ends == !node->next.bits, ref, "must be last if and only if it is a terminator");
        require(c, node->op != IR_PHI || !previous.bits || graph_node(graph, previous)->op == IR_PHI, ref,
                "comes after what is no phi");
        require(c, node->op != IR_CONSTANT && node->op != IR_NOP && node->op != IR_REPLACED, ref, "is in a block");
        c->positions[ref_index(ref)] = ++position;
        previous = ref;
    }
    require(c, previous.bits && ref_equal(previous, block->last), previous, "is not the end of its block");
    require(c, has_right_successors(graph, block, graph_node(graph, previous)), previous, "has the wrong successors");
    require(c, block != graph->entry || !block->predecessors.count, previous, "ends an entry that has predecessors");
    for (uint32_t i = 0; i < block->successors.count; i++) {
        Edge edge = block->successors.items[i];
        require(c,
                edge.twin < edge.block->predecessors.count && block_predecessor(edge.block, edge.twin) == block &&
                    edge.block->predecessors.items[edge.twin].twin == i,
                previous, "has an edge whose ends disagree");
    }
}

static void check_use(const Checker *c, Ref user, Ref value, Ref place) {
    const Graph *graph = c->graph;
    if (!ref_is_node(value) || graph_node(graph, value)->op == IR_CONSTANT)
        return;
    const Block *definer = graph_block_of(graph, value), *block = graph_block_of(graph, place);
    require(c, definer, user, "uses a node that was removed");
    require(c,
            definer == block ? c->positions[ref_index(value)] < c->positions[ref_index(place)]
                             : block_dominates(definer, block),
            user, "uses a value that is not defined on every path to it");
}

static void check_uses(const Checker *c, const Block *block) {
    const Graph *graph = c->graph;
    EACH_NODE(ref, graph, block) {
        const Node *node = graph_node(graph, ref);
        for (uint32_t i = 0; node->op == IR_PHI && i < block->predecessors.count; i++) {
            require(c, graph_phi_inputs(graph, ref)[i].bits, ref, "lacks an input");
            check_use(c, ref, graph_phi_inputs(graph, ref)[i], block_predecessor(block, i)->last);
        }
        for (int i = 0; i < 3; i++)
            check_use(c, ref, node->args[i], ref);
    }
}

// It works on a copy, so that a debug build makes the same code as any other.
static void check_types(const Checker *c, Arena scratch) {
    Pool pool = pool_new(scratch.pool->diags);
    Arena arena = arena_new(&pool);
    Func *func = ir_func_new(&pool);
    graph_write(graph_compact(&arena, c->graph, scratch), func, scratch);
    IrFault fault = ir_verify_instructions(func);
    Inst inst = func->insts.items[fault.inst];
    pool_release(&pool);
    if (fault.text)
        diag_fatal(scratch.pool->diags, inst.loc, "internal error: after '%s', a node (%s) %s", c->culprit,
                   ir_op_text(inst.op), fault.text);
}

void graph_verify(Graph *graph, const char *culprit, Arena scratch) {
    Checker c = {graph, culprit, ARENA_ARRAY(&scratch, uint32_t, graph->nodes.count)};
    require(&c, !graph->has_replacements, NO_REF, "is in a graph that is not settled");
    unsigned known = graph->known;
    graph_find_dominators(graph, scratch);
    VEC_EACH(block, &graph->order)
        check_block(&c, *block);
    VEC_EACH(block, &graph->order)
        check_uses(&c, *block);
    check_types(&c, scratch);
    graph->known = known;
}

#else

void graph_verify(Graph *graph, const char *culprit, Arena scratch) {
    (void)graph;
    (void)culprit;
    (void)scratch;
}

#endif
