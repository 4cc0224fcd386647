// A switch whose cases only choose a constant needs no jump: the constant is computed if they rise evenly, and is
// else shifted out of a word that holds them all. The default keeps its own way, behind a test of the range.
#include "opt/passes.h"
#include "opt/ranges.h"
#include "opt/switches.h"

enum { FEWEST_CASES = 3, WORD_BITS = 64 };

typedef struct {
    Graph *graph;
    Block *block;
    Range range; // from the first case to the last
    Edge model;  // the way of the first case, into a block with phis or one that only returns
    Ref phi;     // that takes the constant; NO_REF if it is returned
    IrType type;
    int64_t values[WORD_BITS];
} Table;

typedef struct {
    uint64_t word;
    unsigned width; // of each value
    int64_t least;  // is to be added
} Packing;

static Edge way_of(const Table *t, Label label) {
    Edge edge = t->block->successors.items[label.index];
    return graph_node(t->graph, edge.block->first)->op == IR_JUMP ? edge.block->successors.items[0] : edge;
}

// The value that is all that sets this way apart from the model; or NO_REF.
static Ref constant_of(const Table *t, Edge edge) {
    const Graph *graph = t->graph;
    const Node *model = graph_node(graph, t->model.block->first), *node = graph_node(graph, edge.block->first);
    if (model->op == IR_RETURN)
        return node->op == IR_RETURN && node->type == model->type && !node->args[1].bits ? node->args[0] : NO_REF;
    if (edge.block != t->model.block)
        return NO_REF;
    EACH_PHI(phi, graph, edge.block)
        if (!ref_equal(phi, t->phi) &&
            !ref_equal(graph_phi_inputs(graph, phi)[edge.twin], graph_phi_inputs(graph, phi)[t->model.twin]))
            return NO_REF;
    return graph_phi_inputs(graph, t->phi)[edge.twin];
}

// The first phi that the cases do not all give the same.
static Ref find_phi(const Table *t, Switch choice) {
    const Graph *graph = t->graph;
    EACH_PHI(phi, graph, t->model.block) {
        for (uint32_t i = 0; i <= choice.case_count; i++) {
            Edge edge =
                way_of(t, i < choice.case_count ? graph->cases.items[choice.first_case + i].target : choice.otherwise);
            const Ref *inputs = graph_phi_inputs(graph, phi);
            if (edge.block == t->model.block && !ref_equal(inputs[edge.twin], inputs[t->model.twin]))
                return phi;
        }
    }
    return NO_REF;
}

static bool fill_table(Table *t) {
    const Graph *graph = t->graph;
    const Node *end = graph_node(graph, t->block->last);
    Switch choice = switch_of(graph, end);
    if (choice.case_count < FEWEST_CASES)
        return false;
    const SwitchCase *each = &graph->cases.items[choice.first_case];
    uint64_t low = each->low, span = each[choice.case_count - 1].high - low;
    if (span >= WORD_BITS)
        return false;
    t->range = (Range){end->args[0], end->type, low, span};
    t->range.low &= range_mask(t->range);
    t->model = way_of(t, each->target);
    t->phi = find_phi(t, choice);
    const Node *result = graph_node(graph, t->phi.bits ? t->phi : t->model.block->first);
    t->type = ir_type_is_narrow(result->type) ? IR_I32 : result->type;
    if ((!t->phi.bits && result->op != IR_RETURN) || (t->type != IR_I32 && t->type != IR_I64))
        return false;
    for (uint64_t i = 0; i <= span; i++) {
        each += i > each->high - low;
        Ref value = constant_of(t, way_of(t, i >= each->low - low ? each->target : choice.otherwise));
        if (ref_kind(value) != REF_IMMEDIATE)
            return false;
        t->values[i] = ref_immediate_value(value);
    }
    return true;
}

static bool rises_evenly(const Table *t) {
    for (uint64_t i = 2; i <= t->range.span; i++)
        if (t->values[i] - t->values[i - 1] != t->values[1] - t->values[0])
            return false;
    return true;
}

// False if they do not fit.
static bool pack(const Table *t, Packing *packing) {
    int64_t least = INT64_MAX, most = INT64_MIN;
    for (uint64_t i = 0; i <= t->range.span; i++) {
        least = MIN(least, t->values[i]);
        most = MAX(most, t->values[i]);
    }
    unsigned width = WORD_BITS - (unsigned)__builtin_clzll((uint64_t)(most - least) | 1);
    if (width * (t->range.span + 1) > WORD_BITS)
        return false;
    *packing = (Packing){0, width, least};
    for (uint64_t i = 0; i <= t->range.span; i++)
        packing->word |= (uint64_t)(t->values[i] - least) << (i * width);
    return true;
}

static Ref insert_with_constant(Graph *graph, Ref place, IrOp op, IrType type, Ref left, uint64_t right) {
    Ref constant = graph_constant(graph, type, right);
    return graph_insert(graph, place, (Node){(uint8_t)op, (uint8_t)type, .args = {left, constant}});
}

// `packing` is NULL if the values rise evenly. What comes to nothing is left for folding.
static Ref insert_lookup(const Table *t, Ref place, const Packing *packing) {
    Graph *graph = t->graph;
    Range range = t->range;
    Ref index = insert_with_constant(graph, place, IR_ADD, range.type, range.subject, -range.low);
    if (range.type == IR_I64)
        index = graph_insert(graph, place, (Node){IR_TRUNCATE, IR_I32, IR_I64, .args = {index}});
    Ref value;
    if (packing) {
        Ref shift = insert_with_constant(graph, place, IR_MUL, IR_I32, index, packing->width);
        Ref word = graph_constant(graph, IR_I64, packing->word);
        value = graph_insert(graph, place, (Node){IR_LSHR, IR_I64, .args = {word, shift}});
        value = insert_with_constant(graph, place, IR_AND, IR_I64, value, (1ULL << packing->width) - 1);
    } else {
        value = graph_insert(graph, place, (Node){IR_ZERO_EXTEND, IR_I64, IR_I32, .args = {index}});
        value = insert_with_constant(graph, place, IR_MUL, IR_I64, value, (uint64_t)(t->values[1] - t->values[0]));
    }
    if (t->type == IR_I32)
        value = graph_insert(graph, place, (Node){IR_TRUNCATE, IR_I32, IR_I64, .args = {value}});
    return insert_with_constant(graph, place, IR_ADD, t->type, value,
                                (uint64_t)(packing ? packing->least : t->values[0]));
}

static void replace_switch(const Table *t, const Packing *packing) {
    Graph *graph = t->graph;
    Node end = *graph_node(graph, t->block->last);
    Block *lookup = graph_new_block(graph), *old = graph_split_block(graph, t->block->last);
    Node leave = t->phi.bits ? (Node){IR_JUMP, .loc = end.loc} : *graph_node(graph, t->model.block->last);
    Ref value = insert_lookup(t, graph_append(graph, lookup, leave), packing);
    if (t->phi.bits) {
        graph_add_edge_like(graph, lookup, t->model);
        graph_phi_inputs(graph, t->phi)[lookup->successors.items[0].twin] = value;
    } else {
        graph_node(graph, lookup->last)->args[0] = value;
    }
    Ref branch = graph_append(graph, t->block, (Node){IR_BRANCH, .loc = end.loc});
    Ref test = range_insert_test(graph, branch, t->range);
    graph_node(graph, branch)->args[0] = test;
    graph_add_edge(graph, t->block, lookup);
    graph_add_edge_like(graph, t->block, old->successors.items[switch_of(graph, &end).otherwise.index]);
    graph_remove_successors(graph, old);
}

bool opt_pack_switches(Graph *graph, const Program *program, Arena scratch) {
    (void)program;
    if (!graph->switches.count)
        return false;
    bool changed = false;
    graph_find_order(graph, scratch);
    VEC_EACH(block, &graph->order) {
        if (graph_node(graph, (*block)->last)->op != IR_SWITCH)
            continue;
        Table table = {graph, .block = *block};
        Packing packing;
        if (!fill_table(&table))
            continue;
        bool is_even = rises_evenly(&table);
        if (is_even || pack(&table, &packing)) {
            replace_switch(&table, is_even ? NULL : &packing);
            changed = true;
        }
    }
    return changed;
}
