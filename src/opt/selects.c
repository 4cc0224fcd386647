// If-conversion: a branch whose two ways meet again after a few cheap nodes becomes a SELECT for each phi, since a
// wrong guess by the processor costs more than running both ways. A branch with a hint is guessed well, and stays.
#include "opt/fold.h"
#include "opt/passes.h"
#include "opt/speculate.h"

enum {
    MOST_ARM_COST = 3,
    MOST_COST = 6, // of both arms and the selects
    SELECT_COST = 2,
    MOST_PHIS = 64,
    DEEPEST_LOOK_UP = 5,
};

// The arms are for a true and a false condition. Where one is NULL, that way does nothing.
typedef struct {
    Block *head, *join; // no join: both arms return
    Block *arms[2];
    uint32_t inputs[2]; // the numbers of the ways among the join's predecessors
    Ref tails[2];       // a store, a load or a return with which both arms end, and which is to be done once
    Ref condition;
} Diamond;

static Node *end_of(const Graph *graph, const Block *block) {
    return graph_node(graph, block->last);
}

static bool is_arm(const Graph *graph, const Block *block, IrOp end) {
    return block->predecessors.count == 1 && end_of(graph, block)->op == end;
}

// Two stores to one place differ in their values, two loads from one object in their offsets, and two returns in their
// first results.
static bool take_tails(const Graph *graph, Diamond *d, Ref yes, Ref no) {
    Node *a = graph_node(graph, yes), *b = graph_node(graph, no);
    if (a->op != b->op || a->type != b->type || (a->op != IR_STORE && a->op != IR_LOAD && a->op != IR_RETURN))
        return false;
    graph_resolve_arguments(graph, a);
    graph_resolve_arguments(graph, b);
    int shared = a->op == IR_RETURN;
    if (!ref_equal(a->args[shared], b->args[shared]) || (a->op != IR_LOAD && a->detail != b->detail))
        return false;
    d->tails[0] = yes;
    d->tails[1] = no;
    return true;
}

static bool begin_diamond(const Graph *graph, Block *head, Block *join, Diamond *d) {
    const Node *end = end_of(graph, head);
    if (end->op != IR_BRANCH || node_hint(end))
        return false;
    *d = (Diamond){head, join, .condition = graph_resolve(graph, end->args[0])};
    return true;
}

static bool find_diamond(const Graph *graph, Block *head, Block *join, Diamond *d) {
    if (!begin_diamond(graph, head, join, d))
        return false;
    for (int way = 0; way < 2; way++) {
        Edge edge = head->successors.items[way];
        if (edge.block != join && is_arm(graph, edge.block, IR_JUMP))
            d->arms[way] = edge.block;
        if (d->arms[way] || (edge.block != join && graph_node(graph, edge.block->first)->op == IR_JUMP))
            edge = edge.block->successors.items[0];
        if (edge.block != join)
            return false;
        d->inputs[way] = edge.twin;
    }
    if (d->arms[0] && d->arms[1])
        take_tails(graph, d, end_of(graph, d->arms[0])->previous, end_of(graph, d->arms[1])->previous);
    return true;
}

static bool find_returns(const Graph *graph, Block *head, Diamond *d) {
    if (!begin_diamond(graph, head, NULL, d))
        return false;
    for (int way = 0; way < 2; way++)
        if (!is_arm(graph, d->arms[way] = block_successor(head, way), IR_RETURN))
            return false;
    return take_tails(graph, d, d->arms[0]->last, d->arms[1]->last);
}

// ---- One choice between two values

typedef struct {
    IrType type;
    Ref yes, no;
} Choice;

static Choice choice_of_phi(const Graph *graph, const Diamond *d, Ref phi) {
    const Ref *inputs = graph_phi_inputs(graph, phi);
    Choice choice = {graph_node(graph, phi)->type, graph_resolve(graph, inputs[d->inputs[0]]),
                     graph_resolve(graph, inputs[d->inputs[1]])};
    if (ref_equal(choice.no, d->tails[1])) // the one load will give either
        choice.no = d->tails[0];
    return choice;
}

static Choice choice_of_tails(const Graph *graph, const Diamond *d) {
    const Node *yes = graph_node(graph, d->tails[0]), *no = graph_node(graph, d->tails[1]);
    if (yes->op == IR_LOAD)
        return (Choice){IR_I64, ref_immediate(yes->detail), ref_immediate(no->detail)};
    int differing = yes->op == IR_STORE;
    return (Choice){ir_type_is_narrow(yes->type) ? IR_I32 : yes->type, yes->args[differing], no->args[differing]};
}

static bool is_truth(const Graph *graph, Ref value) {
    return ref_is_zero(value) || ref_equal(value, ref_immediate(1)) || graph_node(graph, value)->op == IR_COMPARE;
}

static bool is_logic(const Graph *graph, Choice choice) {
    return is_truth(graph, choice.yes) && is_truth(graph, choice.no) &&
           !(ref_is_node(choice.yes) && ref_is_node(choice.no));
}

static bool is_least_or_greatest(const Graph *graph, Ref condition, Choice choice) {
    Node *test = graph_node(graph, condition);
    if (test->op != IR_COMPARE || test->type != choice.type || (test->detail != COND_LT && test->detail != COND_GT))
        return false;
    graph_resolve_arguments(graph, test);
    bool is_swapped = !ref_equal(test->args[0], choice.yes);
    return ref_equal(test->args[is_swapped], choice.yes) && ref_equal(test->args[!is_swapped], choice.no);
}

static uint32_t cost_of_choice(const Graph *graph, const Diamond *d, Choice choice) {
    if (ref_equal(choice.yes, choice.no))
        return 0;
    if (choice.type == IR_I32 || choice.type == IR_I64)
        return is_logic(graph, choice) ? 1 : SELECT_COST;
    bool is_float = choice.type == IR_F32 || choice.type == IR_F64;
    return is_float && is_least_or_greatest(graph, d->condition, choice) ? SELECT_COST : CANNOT_SPECULATE;
}

static Ref insert(Graph *graph, const Diamond *d, Node node) {
    return graph_insert(graph, d->head->last, node);
}

// 1 where the condition has that sense, and else 0.
static Ref insert_truth(Graph *graph, const Diamond *d, bool sense) {
    if (sense && graph_node(graph, d->condition)->op == IR_COMPARE)
        return d->condition;
    return insert(graph, d,
                  (Node){IR_COMPARE, IR_I32, sense ? COND_NE : COND_EQ, .args = {d->condition, ref_immediate(0)}});
}

static Ref insert_logic(Graph *graph, const Diamond *d, Choice choice) {
    if (ref_is_node(choice.yes) || ref_is_node(choice.no)) {
        bool is_yes_fixed = ref_is_node(choice.no), is_or = !ref_is_zero(is_yes_fixed ? choice.yes : choice.no);
        Ref truth = insert_truth(graph, d, is_or == is_yes_fixed);
        return insert(graph, d,
                      (Node){is_or ? IR_OR : IR_AND, IR_I32, .args = {truth, is_yes_fixed ? choice.no : choice.yes}});
    }
    Ref truth = insert_truth(graph, d, ref_is_zero(choice.no));
    return choice.type == IR_I32 ? truth : insert(graph, d, (Node){IR_ZERO_EXTEND, IR_I64, IR_I32, .args = {truth}});
}

static Ref insert_choice(Graph *graph, const Diamond *d, Choice choice) {
    if (ref_equal(choice.yes, choice.no))
        return choice.yes;
    if (is_logic(graph, choice))
        return insert_logic(graph, d, choice);
    return insert(graph, d, (Node){IR_SELECT, (uint8_t)choice.type, .args = {d->condition, choice.yes, choice.no}});
}

// ---- Whole diamonds

// What comes before this is to run on both ways.
static Ref arm_end(const Diamond *d, int way) {
    return d->tails[way].bits ? d->tails[way] : d->arms[way]->last;
}

// Whether `ref` is loaded from a place that `value` chooses.
static bool is_looked_up_by(const Graph *graph, Ref ref, Ref value, int depth, bool is_address) {
    ref = graph_resolve(graph, ref);
    const Node *node = graph_node(graph, ref);
    if (ref_equal(ref, value) || !depth || !(node->op == IR_LOAD || op_is_pure(node->op)))
        return is_address && ref_equal(ref, value);
    is_address |= node->op == IR_LOAD;
    return is_looked_up_by(graph, node->args[0], value, depth - 1, is_address) ||
           is_looked_up_by(graph, node->args[1], value, depth - 1, is_address);
}

static bool is_other_variable(const Graph *graph, Ref ref, Ref kept) {
    const Node *node = graph_node(graph, ref);
    if (node->op == IR_ADD && ref_kind(node->args[1]) == REF_IMMEDIATE)
        ref = graph_resolve(graph, node->args[0]);
    return graph_node(graph, ref)->op == IR_PHI && !ref_equal(ref, kept);
}

// As in `if (pattern[k] == c) k++` and `if (a[i] < a[least]) least = i`. Such a test mostly goes one way, and with a
// select each look-up would wait for the one before. The steps of a binary search are neither of these.
static bool seldom_changes_index(const Graph *graph, const Diamond *d, Choice choice) {
    const Node *test = graph_node(graph, d->condition);
    for (int way = 0; way < 2 && test->op == IR_COMPARE && !ref_equal(choice.yes, choice.no); way++) {
        Ref kept = way ? choice.no : choice.yes, other = way ? choice.yes : choice.no;
        bool is_seldom = test->detail == (way ? COND_EQ : COND_NE) || is_other_variable(graph, other, kept);
        if (graph_node(graph, kept)->op == IR_PHI && is_seldom &&
            is_looked_up_by(graph, d->condition, kept, DEEPEST_LOOK_UP, false))
            return true;
    }
    return false;
}

static bool pays(const Graph *graph, const Diamond *d) {
    uint32_t cost = 0, phi_count = 0;
    for (int way = 0; way < 2; way++)
        if (d->arms[way])
            cost += speculation_cost(graph, graph_node(graph, arm_end(d, way))->previous, MOST_ARM_COST);
    if (d->tails[0].bits)
        cost += cost_of_choice(graph, d, choice_of_tails(graph, d));
    if (d->join) {
        EACH_PHI(phi, graph, d->join) {
            Choice choice = choice_of_phi(graph, d, phi);
            if (cost > MOST_COST || ++phi_count > MOST_PHIS || seldom_changes_index(graph, d, choice))
                return false;
            cost += cost_of_choice(graph, d, choice);
        }
    }
    return cost <= MOST_COST;
}

static void merge_tails(Graph *graph, const Diamond *d) {
    Ref value = insert_choice(graph, d, choice_of_tails(graph, d));
    Node tail = *graph_node(graph, d->tails[0]);
    if (tail.op == IR_LOAD) {
        value = insert(graph, d, (Node){IR_ADD, IR_I64, .args = {tail.args[0], value}});
        graph_node(graph, d->tails[0])->detail = 0;
    }
    graph_node(graph, d->tails[0])->args[tail.op == IR_STORE] = value;
    if (node_hint(&tail) != node_hint(graph_node(graph, d->tails[1])))
        graph_node(graph, d->tails[0])->args[2] = NO_REF;
    graph_move_before(graph, d->tails[0], d->head->last);
}

static void lead_to_join(Graph *graph, const Diamond *d) {
    uint32_t number = graph_add_edge(graph, d->head, d->join);
    EACH_PHI(phi, graph, d->join) {
        Ref value = insert_choice(graph, d, choice_of_phi(graph, d, phi));
        graph_phi_inputs(graph, phi)[number] = value;
    }
    graph_keep_only_edge(graph, d->head, 2);
    for (int way = 0; way < 2; way++)
        if (d->arms[way])
            graph_remove_successors(graph, d->arms[way]);
}

static void convert(Graph *graph, const Diamond *d) {
    for (int way = 0; way < 2; way++)
        if (d->arms[way])
            speculate_before(graph, arm_end(d, way), d->head->last);
    if (d->tails[0].bits)
        merge_tails(graph, d);
    if (d->join) {
        lead_to_join(graph, d);
    } else {
        graph_remove_successors(graph, d->head);
        graph_remove(graph, d->head->last);
    }
}

// The head of one diamond may then be the arm of another.
static bool convert_above(Graph *graph, Block *block, Block *join) {
    Diamond d;
    bool changed = false;
    while (find_diamond(graph, is_arm(graph, block, IR_JUMP) ? block_predecessor(block, 0) : block, join, &d) &&
           pays(graph, &d)) {
        convert(graph, &d);
        block = d.head;
        changed = true;
    }
    return changed;
}

static bool convert_joining(Graph *graph, Block *join) {
    bool changed = false;
    for (uint32_t i = join->predecessors.count; i--;)
        if (i < join->predecessors.count)
            changed |= convert_above(graph, block_predecessor(join, i), join);
    if (join->predecessors.count == 1)
        graph_absorb_successor(graph, block_predecessor(join, 0));
    return changed;
}

// Both walks meet inner diamonds before those around them.
bool opt_make_selects(Graph *graph, const Program *program, Arena scratch) {
    (void)program;
    bool changed = false;
    graph_find_order(graph, scratch);
    VEC_EACH(join, &graph->order)
        if ((*join)->predecessors.count > 1)
            changed |= convert_joining(graph, *join);
    for (uint32_t rank = graph->order.count; rank--;) {
        Block *head = graph->order.items[rank];
        Diamond d;
        if (head->successors.count == 2 && find_returns(graph, head, &d) && pays(graph, &d)) {
            convert(graph, &d);
            changed = true;
        }
    }
    return changed;
}
