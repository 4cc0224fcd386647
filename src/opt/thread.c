// Jump threading: where the way into a block already decides its branch, that edge gets a copy of the block that goes
// straight on. What decides is a constant in a phi, or an earlier test of the same value. A loop's header is only
// passed on the way out of the loop, so loops keep their one entry. Leaves: dead comparisons, phis with one input, and
// blocks that only jump.
#include "ir/repair.h"
#include "opt/fold.h"
#include "opt/fold/known.h"
#include "opt/passes.h"
#include "opt/ranges.h"

enum {
    LONGEST_PATH = 4,      // in blocks
    MOST_COPIED_NODES = 8, // on one path
    PHIS_PER_NODE = 4,     // they mostly need no code
    DEEPEST_EXPRESSION = 4,
    MOST_PATHS_COMPARED = 16,
    FREE_GROWTH = 64,
    TOO_COSTLY = UINT8_MAX,
};

#define NO_WAY UINT32_MAX

typedef struct Path Path;
struct Path {
    Edge steps[LONGEST_PATH + 1]; // into each block, and then out of the last; no block there: it keeps its branch
    uint32_t length, cost;
    Block *copy;
    Path *next; // from the same block
};

// An edge that is to lead to the copy of a path.
typedef struct {
    Block *from;
    uint32_t successor;
    Path *path;
} Shortcut;

typedef struct {
    uint8_t cost; // of a copy, plus 1; 0 until it is known
    Path *paths;
} BlockNotes;

typedef struct {
    Graph *graph;
    const Program *program;
    Arena arena;
    Facts facts;
    BlockNotes *notes;
    uint32_t most_cost;
    int64_t growth_left;
    VEC(Shortcut) shortcuts;
} Threader;

// ---- What a value is at the end of a path

static Ref trace(Threader *t, const Path *path, uint32_t length, Ref ref, int depth);

static bool is_address(const Threader *t, Ref ref) {
    return ref_kind(ref) == REF_SLOT || program_facts(t->program, ref)->is_present;
}

// 1, 0 or NO_REF.
static Ref judge(const Threader *t, const Node *test) {
    bool is_null_test = ref_is_zero(test->args[1]) && is_address(t, test->args[0]);
    Orders asked = orders_of((Condition)test->detail);
    Orders possible =
        is_null_test ? ORDER_UNEQUAL : known_orders(t->graph, &t->facts, test->type, test->args[0], test->args[1]);
    return possible & asked && possible & ~asked ? NO_REF : ref_immediate((possible & asked) != 0);
}

static bool compares_words(const Node *node) {
    return node->op == IR_COMPARE && (node->type == IR_I32 || node->type == IR_I64);
}

static Ref trace_operation(Threader *t, const Path *path, uint32_t length, Node node, int depth) {
    for (int i = 0; i < 3 && node.args[i].bits; i++) {
        node.args[i] = trace(t, path, length, node.args[i], depth);
        if (!node.args[i].bits || (!compares_words(&node) && !graph_is_constant(t->graph, node.args[i])))
            return NO_REF;
    }
    return compares_words(&node) ? judge(t, &node) : fold_constants(t->graph, t->program, node);
}

// A constant; or a value from before the path, of which the facts speak; or NO_REF.
static Ref trace(Threader *t, const Path *path, uint32_t length, Ref ref, int depth) {
    const Node *node = graph_node(t->graph, ref);
    while (length && path->steps[length - 1].block->id != node->block)
        length--;
    if (!length) {
        Ref truth = compares_words(node) ? judge(t, node) : NO_REF;
        return truth.bits ? truth : ref;
    }
    if (node->op == IR_PHI)
        return trace(t, path, length - 1, graph_phi_inputs(t->graph, ref)[path->steps[length - 1].twin], depth);
    return depth && op_is_pure(node->op) ? trace_operation(t, path, length, *node, depth - 1) : NO_REF;
}

static uint32_t way_after(Threader *t, const Path *path, uint32_t length) {
    const Graph *graph = t->graph;
    Node end = *graph_node(graph, path->steps[length - 1].block->last);
    if (end.op == IR_JUMP)
        return 0;
    Ref value = trace(t, path, length, end.args[0], DEEPEST_EXPRESSION);
    if (!value.bits)
        return NO_WAY;
    Known known = known_value(graph, &t->facts, end.op == IR_BRANCH ? IR_I32 : end.type, value);
    bool is_decided = known.low == known.high || (end.op == IR_BRANCH && known.low > 0);
    return is_decided ? fold_successor(graph, &end, (uint64_t)known.low) : NO_WAY;
}

// ---- Which paths are worth a copy

static uint32_t count_cost(const Graph *graph, const Block *block) {
    const Node *end = graph_node(graph, block->last);
    if (end->op != IR_JUMP && end->op != IR_BRANCH && end->op != IR_SWITCH)
        return TOO_COSTLY - 1;
    uint32_t parts = 0;
    for (Ref ref = end->previous; ref.bits; ref = graph_node(graph, ref)->previous) {
        const Node *node = graph_node(graph, ref);
        if (node->op == IR_ASM || parts > MOST_COPIED_NODES * PHIS_PER_NODE)
            return TOO_COSTLY - 1;
        if (node->op != IR_COMPARE || !ref_equal(ref, end->args[0]))
            parts += node->op == IR_PHI ? 1 : PHIS_PER_NODE;
    }
    return parts / PHIS_PER_NODE;
}

static uint32_t cost_of(const Threader *t, const Block *block) {
    uint8_t *cost = &t->notes[block->id].cost;
    if (!*cost)
        *cost = (uint8_t)(count_cost(t->graph, block) + 1);
    return *cost - 1U;
}

static bool is_header(const Block *block) {
    return block->loop && block->loop->header == block;
}

static bool is_on_path(const Path *path, uint32_t length, const Block *block) {
    while (length--)
        if (path->steps[length].block == block)
            return true;
    return false;
}

// Leaves it as long as the last branch that it decides.
static void follow(Threader *t, Path *path) {
    uint32_t cost = 0;
    for (uint32_t length = 1; length <= LONGEST_PATH; length++) {
        const Block *block = path->steps[length - 1].block;
        cost += cost_of(t, block);
        if (cost > t->most_cost || is_on_path(path, length - 1, block))
            return;
        uint32_t way = way_after(t, path, length);
        if (way == NO_WAY || (is_header(block) && loop_contains(block->loop, block_successor(block, way))))
            return;
        path->steps[length] = block->successors.items[way];
        if (graph_node(t->graph, block->last)->op != IR_JUMP) {
            path->length = length;
            path->cost = cost;
        }
    }
}

// A comparison whose result is only carried to a branch by a phi is better branched on where it is made.
static bool carries_comparison(const Threader *t, const Block *from, Edge edge) {
    const Graph *graph = t->graph;
    const Node *end = graph_node(graph, edge.block->last);
    if (end->op != IR_BRANCH || from->successors.count != 1 || cost_of(t, edge.block) || is_header(edge.block))
        return false;
    Ref subject = range_of_condition(graph, end->args[0]).subject;
    if (graph_node(graph, subject)->op != IR_PHI || graph_block_of(graph, subject) != edge.block)
        return false;
    const Node *input = graph_node(graph, graph_phi_inputs(graph, subject)[edge.twin]);
    return input->op == IR_COMPARE && input->block == from->id;
}

static bool is_same_path(const Path *a, const Path *b) {
    for (uint32_t i = 1; i <= a->length; i++)
        if (a->steps[i].block != b->steps[i].block || a->steps[i].twin != b->steps[i].twin)
            return false;
    return a->length == b->length && a->steps[a->length].block;
}

// NULL if there is no room for another copy.
static Path *share_path(Threader *t, const Path *path) {
    Path **first = &t->notes[path->steps[0].block->id].paths, *known = *first;
    for (int tried = 0; known && tried < MOST_PATHS_COMPARED; tried++, known = known->next)
        if (is_same_path(known, path))
            return known;
    if (t->growth_left < path->cost)
        return NULL;
    t->growth_left -= path->cost;
    known = arena_copy(&t->arena, path, sizeof *path);
    known->next = *first;
    return *first = known;
}

static void assume_edge(Threader *t, const Block *scope, const Block *from, uint32_t successor) {
    const Node *end = graph_node(t->graph, from->last);
    if (end->op == IR_BRANCH)
        facts_add_test(&t->facts, scope, end->args[0], !successor);
}

static void try_edge(Threader *t, Block *from, uint32_t successor) {
    Edge edge = from->successors.items[successor];
    if (edge.block->predecessors.count == 1 || cost_of(t, edge.block) > t->most_cost)
        return;
    Path path = {.steps = {edge}};
    static const Block nowhere; // it dominates nothing, so what the edge shows is forgotten again
    assume_edge(t, &nowhere, from, successor);
    follow(t, &path);
    facts_enter(&t->facts, from);
    if (!path.length && carries_comparison(t, from, edge))
        path.length = 1;
    Path *shared = path.length ? share_path(t, &path) : NULL;
    if (shared)
        VEC_PUSH(&t->arena, &t->shortcuts, (Shortcut){from, successor, shared});
}

static void visit(Threader *t, Block *block) {
    facts_enter(&t->facts, block);
    if (block->predecessors.count == 1)
        assume_edge(t, block, block_predecessor(block, 0), block->predecessors.items[0].twin);
    for (uint32_t i = 0; i < block->successors.count; i++)
        try_edge(t, block, i);
}

// ---- Copying

typedef struct {
    Graph *graph;
    Repair repair;
    Ref *copies; // by node, on the path in hand
    VEC(Ref) moves, inputs;
} Copier;

static Ref copy_of(const Copier *c, Ref ref) {
    return ref_is_node(ref) && c->copies[ref_index(ref)].bits ? c->copies[ref_index(ref)] : ref;
}

static Ref append_copy(Copier *c, Block *copy, Node node) {
    for (int i = 0; i < 3; i++)
        node.args[i] = copy_of(c, node.args[i]);
    return graph_append(c->graph, copy, node);
}

// After the first block, a phi has one input. It is a MOVE until the repair, which may still change that input.
static void copy_phis(Copier *c, const Path *path, uint32_t step) {
    Graph *graph = c->graph;
    Edge in = path->steps[step];
    uint32_t first = c->repair.redefinitions.count;
    EACH_PHI(phi, graph, in.block) {
        uint8_t type = graph_node(graph, phi)->type;
        Ref made =
            step ? append_copy(c, path->copy, (Node){IR_MOVE, type, .args = {graph_phi_inputs(graph, phi)[in.twin]}})
                 : graph_new_phi(graph, path->copy, type);
        if (step)
            VEC_PUSH(c->repair.arena, &c->moves, made);
        else
            graph_move_to_end(graph, made, path->copy); // into the order of the originals
        repair_add(&c->repair, phi, path->copy, made);
    }
    for (uint32_t i = first; i < c->repair.redefinitions.count; i++)
        c->copies[ref_index(c->repair.redefinitions.items[i].original)] = c->repair.redefinitions.items[i].value;
}

// A later branch may share the comparison, and would then get a phi of two copies that it cannot read from the flags.
// So if the operands allow, the comparison goes up to them instead. The back end repeats it at each branch.
static void lift_comparison(Graph *graph, const Block *block) {
    Ref ref = graph_node(graph, block->last)->args[0];
    const Node *test = graph_node(graph, ref);
    if (!compares_words(test) || test->block != block->id)
        return;
    const Block *home = graph->entry;
    for (int i = 0; i < 2; i++) {
        const Block *definer = graph_block_of(graph, test->args[i]);
        home = definer && definer->rank > home->rank ? definer : home;
    }
    if (home != block)
        graph_move_before(graph, ref, home->last);
}

// All of it goes into one block.
static void copy_path(Copier *c, Path *path) {
    Graph *graph = c->graph;
    uint32_t first = c->repair.redefinitions.count;
    const Block *block = NULL;
    path->copy = graph_new_block(graph);
    for (uint32_t step = 0; step < path->length; step++) {
        block = path->steps[step].block;
        copy_phis(c, path, step);
        for (Ref ref = graph_after_phis(graph, block); !ref_equal(ref, block->last);
             ref = graph_node(graph, ref)->next) {
            Ref made = append_copy(c, path->copy, *graph_node(graph, ref));
            if (node_value_type(graph_node(graph, ref)) != IR_VOID) {
                c->copies[ref_index(ref)] = made;
                repair_add(&c->repair, ref, path->copy, made);
            }
        }
    }
    Node end = *graph_node(graph, block->last);
    if (path->steps[path->length].block) {
        graph_append(graph, path->copy, (Node){IR_JUMP, .loc = end.loc});
        graph_add_edge_like(graph, path->copy, path->steps[path->length]);
    } else {
        append_copy(c, path->copy, end);
        VEC_EACH(edge, &block->successors)
            graph_add_edge_like(graph, path->copy, *edge);
    }
    for (uint32_t i = first; i < c->repair.redefinitions.count; i++)
        c->copies[ref_index(c->repair.redefinitions.items[i].original)] = NO_REF;
}

static void take_shortcut(Copier *c, const Shortcut *shortcut) {
    Graph *graph = c->graph;
    Edge old = shortcut->from->successors.items[shortcut->successor];
    c->inputs.count = 0;
    EACH_PHI(phi, graph, old.block)
        VEC_PUSH(c->repair.arena, &c->inputs, graph_phi_inputs(graph, phi)[old.twin]);
    uint32_t number = graph_redirect_edge(graph, shortcut->from, shortcut->successor, shortcut->path->copy), i = 0;
    EACH_PHI(phi, graph, shortcut->path->copy)
        graph_phi_inputs(graph, phi)[number] = c->inputs.items[i++];
}

// All the copies are made before any edge moves, since the paths name their edges by number.
static void take_shortcuts(Threader *t) {
    Graph *graph = t->graph;
    Copier c = {graph, repair_begin(graph, &t->arena), .copies = ARENA_ARRAY(&t->arena, Ref, graph->nodes.count)};
    VEC_EACH(shortcut, &t->shortcuts)
        for (uint32_t step = 0; step < shortcut->path->length; step++)
            lift_comparison(graph, shortcut->path->steps[step].block);
    VEC_EACH(shortcut, &t->shortcuts)
        if (!shortcut->path->copy)
            copy_path(&c, shortcut->path);
    VEC_EACH(shortcut, &t->shortcuts)
        take_shortcut(&c, shortcut);
    repair_finish(&c.repair, t->arena);
    VEC_EACH(move, &c.moves)
        if (graph_node(graph, *move)->block)
            graph_replace(graph, *move, graph_node(graph, *move)->args[0]);
}

bool opt_thread_jumps(Graph *graph, const Program *program, Arena scratch) {
    graph_find_order(graph, scratch);
    if (graph->order.count < 4 || !repair_is_affordable(graph, scratch))
        return false;
    graph_find_loops(graph, scratch);
    Threader t = {graph, program, scratch, .most_cost = program->options.level >= OPT_SPEED ? MOST_COPIED_NODES : 0,
                  .growth_left = FREE_GROWTH + graph->order.count};
    t.facts = facts_new(graph, &t.arena);
    t.notes = ARENA_ARRAY(&t.arena, BlockNotes, graph->blocks.count);
    VEC_EACH(block, &graph->tree_order)
        visit(&t, *block);
    if (t.shortcuts.count)
        take_shortcuts(&t);
    return t.shortcuts.count;
}
