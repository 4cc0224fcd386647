// Folds choices: what a BRANCH or a SELECT tests, and the SELECT itself.
#include "opt/fold/folder.h"

Ref fold_test(Folder *f, Ref test, bool *is_negated) {
    const Node *node = graph_node(f->graph, test);
    *is_negated = false;
    if (node->op != IR_COMPARE)
        return make_compare(f, COND_NE, IR_I32, test, ref_immediate(0));
    Known known = fold_known(f, IR_I32, test);
    if (known.low == known.high)
        return ref_immediate((int32_t)known.low);
    *is_negated = node->detail == COND_EQ && node->type == IR_I32 && ref_is_zero(node->args[1]) &&
                  graph_node(f->graph, node->args[0])->op == IR_COMPARE;
    return *is_negated ? node->args[0] : test;
}

static Ref widened_boolean(Folder *f, IrType type, Ref boolean) {
    return type == IR_I32 ? boolean : make_conversion(f, IR_ZERO_EXTEND, type, IR_I32, boolean);
}

// If the test is whether a value's only possible bit is set: that bit, moved to another place. Else NO_REF.
static Ref moved_bit(Folder *f, IrType type, Ref test, int to) {
    Node compare = *graph_node(f->graph, test);
    if (compare.op != IR_COMPARE || compare.type != type || compare.detail != COND_NE || !ref_is_zero(compare.args[1]))
        return NO_REF;
    uint64_t bit = fold_known(f, type, compare.args[0]).bits;
    if (!is_power_of_two(bit))
        return NO_REF;
    int by = to - __builtin_ctzll(bit);
    return make_binary(f, by < 0 ? IR_LSHR : IR_SHL, type, compare.args[0], ref_immediate(by < 0 ? -by : by));
}

// Arithmetic on the test is cheaper than a choice between constants that differ by 1, or of which one is 0.
static Ref select_constants(Folder *f, const Node *node) {
    IrType type = node->type;
    Ref test = node->args[0];
    uint64_t first = graph_constant_bits(f->graph, node->args[1]),
             second = graph_constant_bits(f->graph, node->args[2]);
    if (!first || (second && cut_to_type(type, second - first) == 1)) {
        test = make_compare(f, COND_EQ, IR_I32, test, ref_immediate(0));
        uint64_t swapped = first;
        first = second;
        second = swapped;
    }
    Ref bit = !second && is_power_of_two(first) ? moved_bit(f, type, test, __builtin_ctzll(first)) : NO_REF;
    if (bit.bits)
        return bit;
    if (cut_to_type(type, first - second) == 1)
        return make_with_constant(f, IR_ADD, type, widened_boolean(f, type, test), second);
    if (!second && (is_power_of_two(first) || first == ~0ULL))
        return make_with_constant(f, IR_MUL, type, widened_boolean(f, type, test), first);
    return NO_REF;
}

// test ? x + 1 : x is x + test.
static Ref select_step(Folder *f, const Node *node) {
    for (int side = 1; side <= 2; side++) {
        Node step = *graph_node(f->graph, node->args[side]);
        if (!has_constant_right(f->graph, &step, IR_ADD) || !ref_equal(step.args[0], node->args[3 - side]))
            continue;
        int64_t by = constant_right(f->graph, &step);
        if (by != 1 && by != -1)
            continue;
        Ref test = make_compare(f, side == 1 ? COND_NE : COND_EQ, IR_I32, node->args[0], ref_immediate(0));
        return make_binary(f, by == 1 ? IR_ADD : IR_SUB, node->type, step.args[0],
                           widened_boolean(f, node->type, test));
    }
    return NO_REF;
}

NOINLINE Ref fold_select(Folder *f, const Node *node) {
    const Graph *graph = f->graph;
    bool is_negated;
    Node choice = *node;
    choice.args[0] = fold_test(f, node->args[0], &is_negated);
    for (int side = 1; side <= 2; side++) {
        Ref value = node->args[is_negated ? 3 - side : side];
        const Node *inner = graph_node(graph, value);
        choice.args[side] =
            inner->op == IR_SELECT && ref_equal(inner->args[0], choice.args[0]) ? inner->args[side] : value;
    }
    Ref first = choice.args[1], second = choice.args[2];
    if (ref_equal(first, second))
        return first;
    if (memcmp(choice.args, node->args, sizeof choice.args) != 0)
        return fold_make(f, choice);
    if (!ir_type_is_word(node->type))
        return NO_REF;
    const Node *test = graph_node(graph, choice.args[0]);
    if (test->op == IR_COMPARE && test->type == node->type && condition_is_equality((Condition)test->detail) &&
        ((ref_equal(test->args[0], first) && ref_equal(test->args[1], second)) ||
         (ref_equal(test->args[0], second) && ref_equal(test->args[1], first))))
        return test->detail == COND_EQ ? second : first;
    return graph_is_constant(graph, first) && graph_is_constant(graph, second) ? select_constants(f, node)
                                                                               : select_step(f, node);
}
