// Folds and numbers values in one walk of the dominator tree, with what the branches on the way there have shown.
// The walk meets each block after all that lead to it, but for loops. So an edge that is found dead goes at once, and
// the phis beyond it are simplified without it. The tree as it was stays true enough: losing edges only adds
// dominators.
#include "opt/fold/folder.h"
#include "opt/passes.h"

typedef struct {
    int64_t low, high;
} Range;

typedef struct {
    Folder folder;
    Facts facts;
    Numbers numbers;
    Arena arena;
    Range **case_ranges; // by block: of its SWITCH's value on each edge
    Blocks loop_heads;   // the blocks with phis whose inputs the walk had not all seen
    bool changed;
} Simplifier;

static void replace(Simplifier *s, Ref ref, Ref value) {
    graph_replace(s->folder.graph, ref, value);
    s->changed = true;
}

// ---- Phis

// Its only input besides itself; or NO_REF.
static Ref sole_input(const Graph *graph, Ref phi, uint32_t count) {
    Ref *inputs = graph_phi_inputs(graph, phi), sole = NO_REF;
    bool has_several = false;
    for (uint32_t i = 0; i < count; i++) {
        Ref input = inputs[i] = graph_resolve(graph, inputs[i]);
        if (!ref_equal(input, phi)) {
            has_several |= sole.bits && !ref_equal(input, sole);
            sole = input;
        }
    }
    return has_several ? NO_REF : sole;
}

static void simplify_phis(Simplifier *s, const Block *block) {
    s->numbers.block = block;
    EACH_PHI(phi, s->folder.graph, block) {
        Ref value = sole_input(s->folder.graph, phi, block->predecessors.count);
        value = value.bits ? value : numbers_find_phi(&s->numbers, phi);
        if (value.bits)
            replace(s, phi, value);
    }
}

// ---- Terminators

static void exchange_successors(Block *block, Node *branch) {
    Edge *edges = block->successors.items, first = edges[0];
    edges[0] = edges[1];
    edges[1] = first;
    for (uint32_t i = 0; i < 2; i++)
        edges[i].block->predecessors.items[edges[i].twin].twin = i;
    if (node_hint(branch))
        branch->args[2] = ref_number(node_hint(branch) ^ (HINT_USUALLY_TRUE | HINT_USUALLY_FALSE));
}

static void keep_only_edge(Simplifier *s, Block *block, uint32_t successor) {
    graph_keep_only_edge(s->folder.graph, block, successor);
    s->changed = true;
}

// The walk has just left it as it was, and only an I32 can be a negated test.
static ALWAYS_INLINE bool is_plain_test(const Graph *graph, Ref ref, const Block *block) {
    const Node *test = graph_node(graph, ref);
    return test->op == IR_COMPARE && test->block == block->id &&
           (test->type != IR_I32 || graph_node(graph, test->args[0])->op != IR_COMPARE);
}

static NOINLINE void simplify_branch(Simplifier *s, Block *block) {
    Graph *graph = s->folder.graph;
    bool is_negated;
    fold_at(&s->folder, block->last);
    Ref test = fold_test(&s->folder, graph_node(graph, block->last)->args[0], &is_negated);
    Node *branch = graph_node(graph, block->last);
    s->changed |= !ref_equal(test, branch->args[0]);
    branch->args[0] = test;
    if (is_negated) {
        exchange_successors(block, branch);
        graph->known = 0;
    }
    if (graph_is_constant(graph, test))
        keep_only_edge(s, block, fold_successor(graph, branch, graph_constant_bits(graph, test)));
}

static void note_case_ranges(Simplifier *s, const Block *block, const Node *end) {
    const Graph *graph = s->folder.graph;
    const Switch *choice = &graph->switches.items[ref_index(end->args[1])];
    const Range all = {INT64_MIN, INT64_MAX};
    if (!s->case_ranges)
        s->case_ranges = ARENA_ARRAY_UNSET(&s->arena, Range *, graph->blocks.count);
    Range *ranges = s->case_ranges[block->id] = ARENA_ARRAY_UNSET(&s->arena, Range, block->successors.count);
    for (uint32_t i = 0; i < block->successors.count; i++)
        ranges[i] = i == choice->otherwise.index ? all : (Range){all.high, all.low};
    for (uint32_t i = 0; i < choice->case_count; i++) {
        const SwitchCase *each = &graph->cases.items[choice->first_case + i];
        Range own = {cut_to_type(end->type, each->low), cut_to_type(end->type, each->high)};
        Range *range = &ranges[each->target.index];
        *range = own.low > own.high ? all : (Range){MIN(range->low, own.low), MAX(range->high, own.high)};
    }
}

static NOINLINE void simplify_switch(Simplifier *s, Block *block) {
    const Node *end = graph_node(s->folder.graph, block->last);
    Known value = fold_known(&s->folder, end->type, end->args[0]);
    if (value.low == value.high)
        keep_only_edge(s, block, fold_successor(s->folder.graph, end, (uint64_t)value.low));
    else
        note_case_ranges(s, block, end);
}

static void learn_from_edge(Simplifier *s, const Block *block, Edge edge) {
    const Node *end = graph_node(s->folder.graph, edge.block->last);
    if (end->op == IR_BRANCH) {
        facts_add_test(&s->facts, block, end->args[0], edge.twin == 0);
    } else if (end->op == IR_SWITCH) {
        Range range = s->case_ranges[edge.block->id][edge.twin];
        facts_add_range(&s->facts, block, end->args[0], range.low, range.high);
    }
}

// ---- Other nodes

// A value that a branch has shown to be an immediate becomes that.
static NOINLINE Ref current_value(Simplifier *s, Ref ref) {
    ref = graph_resolve(s->folder.graph, ref);
    const Fact *fact = facts_newest(&s->facts, ref);
    if (fact->low != fact->high || !ref_fits_immediate(fact->low))
        return ref;
    s->changed = true;
    return ref_immediate((int32_t)fact->low);
}

// The walk has not been at this node before, so its arguments are older than the facts' table.
static ALWAYS_INLINE void update_argument(Simplifier *s, const Node *nodes, Ref *arg) {
    if (ref_kind(*arg) != REF_INST)
        return;
    const Fact *fact = &s->facts.stack[s->facts.newest[ref_index(*arg)]];
    if (UNLIKELY(nodes[ref_index(*arg)].op == IR_REPLACED || fact->low == fact->high))
        *arg = current_value(s, *arg);
}

// The same thread-local address, a little earlier in the block and with no call since; or none.
static Ref recent_thread_local(const Graph *graph, const Node *node) {
    enum { FARTHEST = 64 };
    Ref ref = node->previous;
    for (int step = 0; ref.bits && step < FARTHEST && graph_node(graph, ref)->op != IR_CALL; step++) {
        const Node *old = graph_node(graph, ref);
        if (old->op == IR_THREAD_LOCAL && ref_equal(old->args[0], node->args[0]))
            return ref;
        ref = old->previous;
    }
    return NO_REF;
}

static void simplify_value(Simplifier *s, Ref ref, Node *node) {
    Folder *f = &s->folder;
    fold_at(f, ref);
    if (UNLIKELY(graph_is_constant(f->graph, node->args[0])))
        fold_order_operands(f->graph, node);
    Node copy = *node;
    Ref value = fold_node(f, &copy);
    if (!value.bits && fold_may_share(f, &copy)) {
        Ref *entry = numbers_find(&s->numbers, &copy);
        value = *entry;
        *entry = value.bits ? value : ref;
    } else if (UNLIKELY(copy.op == IR_THREAD_LOCAL)) {
        value = recent_thread_local(f->graph, node);
    }
    if (value.bits)
        replace(s, ref, value);
}

static void simplify_nodes(Simplifier *s, Block *block) {
    Graph *graph = s->folder.graph;
    for (Ref ref = block->first, next; ref.bits; ref = next) {
        Node *nodes = graph->nodes.items, *node = &nodes[ref_index(ref)];
        next = node->next;
        if (!node->args[0].bits)
            continue;
        update_argument(s, nodes, &node->args[0]);
        if (node->args[1].bits)
            update_argument(s, nodes, &node->args[1]);
        if (UNLIKELY(ref_is_node(node->args[2])))
            update_argument(s, nodes, &node->args[2]);
        switch (node->op) {
        case IR_PHI:
        case IR_ARGUMENT: break;
        case IR_LOAD:
        case IR_STORE:
        case IR_LOAD_VOLATILE:
        case IR_STORE_VOLATILE:
            s->changed |= fold_may_change_access(graph, node) && fold_access(&s->folder, ref);
            break;
        case IR_BRANCH:
            if (!is_plain_test(graph, node->args[0], block))
                simplify_branch(s, block);
            break;
        case IR_SWITCH: simplify_switch(s, block); break;
        case IR_CALL:
        case IR_ASM:
            if (node->op == IR_ASM || UNLIKELY(node_hint(node) & HINT_READS_NOTHING)) {
                next = graph_node(graph, graph_group_last(graph, ref))->next;
                s->changed |= numbers_merge_group(&s->numbers, ref);
            }
            break;
        default:
            if (op_is_pure(node->op))
                simplify_value(s, ref, node);
        }
    }
}

// ---- The walk

// The general case of `enter`.
static NOINLINE bool enter_join(Simplifier *s, Block *block) {
    uint32_t seen = 0, entries = 0;
    const Edge *entry = NULL;
    VEC_EACH(edge, &block->predecessors) {
        seen += edge->block->tree_first < block->tree_first;
        if (!block_dominates(block, edge->block)) {
            entries++;
            entry = edge;
        }
    }
    if (!entries)
        return block == s->folder.graph->entry;
    if (entries == 1 && seen)
        learn_from_edge(s, block, *entry);
    if (graph_node(s->folder.graph, block->first)->op != IR_PHI)
        return true;
    if (seen) // or this may be a cycle that is cut off, where a value could come to be its own operand
        simplify_phis(s, block);
    if (seen < block->predecessors.count)
        VEC_PUSH(&s->arena, &s->loop_heads, block);
    return true;
}

// False if nothing can reach it any more.
static bool enter(Simplifier *s, Block *block) {
    s->numbers.block = block;
    facts_enter(&s->facts, block);
    if (block->predecessors.count != 1 || block_predecessor(block, 0)->tree_first >= block->tree_first ||
        graph_node(s->folder.graph, block->first)->op == IR_PHI)
        return enter_join(s, block);
    if (block->tree_size > 1 || graph_node(s->folder.graph, block->first)->op != IR_JUMP)
        learn_from_edge(s, block, block->predecessors.items[0]);
    return true;
}

static bool simplify(Graph *graph, const Program *program, Arena scratch, bool is_last) {
    graph_find_dominators(graph, scratch);
    Simplifier s = {{graph, program, NO_REF, &s.facts, &s.numbers, is_last, 0}, .arena = scratch};
    s.facts = facts_new(graph, &s.arena);
    s.numbers = numbers_new(graph, &s.arena);
    Block *const *blocks = graph->tree_order.items;
    for (uint32_t at = 0; at < graph->tree_order.count;) {
        if (enter(&s, blocks[at])) {
            simplify_nodes(&s, blocks[at++]);
            continue;
        }
        for (uint32_t end = at + blocks[at]->tree_size; at < end; at++)
            graph_remove_successors(graph, blocks[at]);
    }

    // The walk has settled all but the inputs that come round loops.
    graph->has_replacements = false;
    graph_find_order(graph, s.arena);
    for (uint32_t i = s.loop_heads.count; i--;)
        if (!s.loop_heads.items[i]->is_removed)
            simplify_phis(&s, s.loop_heads.items[i]);
    return s.changed;
}

bool opt_simplify(Graph *graph, const Program *program, Arena scratch) {
    return simplify(graph, program, scratch, false);
}

bool opt_simplify_last(Graph *graph, const Program *program, Arena scratch) {
    return simplify(graph, program, scratch, true);
}
