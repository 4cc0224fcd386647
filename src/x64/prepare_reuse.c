// Has a node use a related value that is at hand: a quotient for its remainder, the other half of a wide product, and
// the new value of a loop's variable for the old one.
#include "x64/preparer.h"

// ---- Remainders and products

enum { MOST_QUOTIENTS = 16, FURTHEST_QUOTIENT = 64 };

static bool is_quotient_for(const Node *quotient, const Node *remainder) {
    return quotient->op == (remainder->op == IR_SREM ? IR_SDIV : IR_UDIV) && quotient->type == remainder->type &&
           ref_equal(quotient->args[0], remainder->args[0]) && ref_equal(quotient->args[1], remainder->args[1]);
}

static bool soon_follows(const Graph *graph, Ref later, Ref ref) {
    for (int steps = 0; steps < FURTHEST_QUOTIENT && ref.bits && !ref_equal(ref, later); steps++)
        ref = graph_node(graph, ref)->next;
    return ref_equal(ref, later);
}

// It traps when the remainder would, so it may take that one's place.
static bool bring_before(Graph *graph, Ref quotient, Ref remainder) {
    const Block *own = graph_block_of(graph, quotient), *block = graph_block_of(graph, remainder);
    if (own == block ? soon_follows(graph, remainder, quotient) : block_dominates(own, block))
        return true;
    if (own == block ? !soon_follows(graph, quotient, remainder) : !block_dominates(block, own))
        return false;
    graph_move_before(graph, quotient, remainder);
    return true;
}

static void derive_remainder(Graph *graph, Ref remainder, Ref quotient) {
    const Node *old = graph_node(graph, remainder);
    Ref product = graph_insert(graph, remainder, (Node){IR_MUL, old->type, .args = {quotient, old->args[1]}});
    graph_node(graph, remainder)->op = IR_SUB;
    graph_node(graph, remainder)->args[1] = product;
}

// The instruction that gives the high half of a product gives the low half too.
static void share_product(Graph *graph, Ref high) {
    enum { FURTHEST_HALF = 4 };
    const Node *node = graph_node(graph, high);
    Ref low = node->previous;
    for (int steps = 0; steps < FURTHEST_HALF && low.bits; steps++, low = graph_node(graph, low)->previous) {
        Node *product = graph_node(graph, low);
        bool is_swapped = !ref_equal(product->args[0], node->args[0]);
        if (product->op == IR_MUL && product->type == node->type &&
            ref_equal(product->args[is_swapped], node->args[0]) &&
            ref_equal(product->args[!is_swapped], node->args[1])) {
            product->op = IR_SECOND_RESULT;
            memset(product->args, 0, sizeof product->args);
            graph_move_before(graph, high, low);
            return;
        }
    }
}

void x64_share_results(Graph *graph, Arena scratch) {
    VEC(Ref) divisions = {0};
    VEC_EACH(node, &graph->nodes) {
        bool divides = node->op >= IR_SDIV && node->op <= IR_UREM;
        if (LIKELY(!divides && !is_high_product(node)) || !node->block || !ir_type_is_word(node->type))
            continue;
        Ref ref = ref_make(REF_INST, (uint32_t)(node - graph->nodes.items));
        if (divides)
            VEC_PUSH(&scratch, &divisions, ref);
        else
            share_product(graph, ref);
    }
    for (uint32_t i = 0; i < divisions.count; i++) {
        Ref ref = divisions.items[i];
        uint32_t end = MIN(divisions.count, i + MOST_QUOTIENTS / 2);
        for (uint32_t k = i - MIN(i, MOST_QUOTIENTS / 2); k < end; k++) {
            const Node *node = graph_node(graph, ref);
            Ref other = divisions.items[k];
            if ((node->op == IR_SREM || node->op == IR_UREM) && is_quotient_for(graph_node(graph, other), node) &&
                bring_before(graph, other, ref))
                derive_remainder(graph, ref, other);
        }
    }
}

// ---- Steps. If the old value dies at its step, the two share a register and the loop needs no copy.

bool x64_adjust_to_step(Node *user, const Node *step) {
    int64_t change = ref_immediate_value(step->args[1]), number = ref_immediate_value(user->args[1]);
    if (user->op == IR_LOAD || user->op == IR_STORE) {
        if (step->type != IR_I64 || user->detail - change != (int16_t)(user->detail - change))
            return false;
        user->detail = (int16_t)(user->detail - change);
        return true;
    }
    bool is_equality = user->op == IR_COMPARE && user->detail <= COND_NE;
    number += is_equality ? change : -change;
    if ((!is_equality && user->op != IR_ADD) || user->type != step->type || ref_kind(user->args[1]) != REF_IMMEDIATE ||
        !ref_fits_immediate(number))
        return false;
    user->args[1] = ref_immediate((int32_t)number);
    return true;
}

// By node: of a phi, the sum of it and a constant that it becomes in the next round.
static Ref *find_steps(const Graph *graph, Arena *arena) {
    Ref *steps = NULL;
    VEC_EACH(loop, &graph->loops) {
        EACH_PHI(phi, graph, (*loop)->header) {
            for (uint32_t i = 0; i < (*loop)->header->predecessors.count; i++) {
                Ref input = graph_phi_inputs(graph, phi)[i];
                if (!is_constant_sum(graph_node(graph, input)) || !ref_equal(graph_node(graph, input)->args[0], phi))
                    continue;
                steps = steps ? steps : ARENA_ARRAY(arena, Ref, graph->nodes.count);
                steps[ref_index(phi)] = input;
            }
        }
    }
    return steps;
}

void x64_follow_steps(Graph *graph, Arena scratch) {
    const Ref *steps = find_steps(graph, &scratch);
    if (!steps)
        return;
    VEC_EACH(user, &graph->nodes) {
        Ref step = user->block && ref_kind(user->args[0]) == REF_INST ? steps[ref_index(user->args[0])] : NO_REF;
        if (!step.bits || user->block == graph_node(graph, step)->block ||
            !block_dominates(graph_block_of(graph, step), graph->blocks.items[user->block]))
            continue;
        if (x64_adjust_to_step(user, graph_node(graph, step))) {
            user->args[0] = step;
            user->args[2] = user->op == IR_ADD ? NO_REF : user->args[2];
        }
    }
}
