// Folds comparisons of integers, and what combines their results.
#include "opt/fold/folder.h"

static Ref verdict(Condition condition, Orders possible) {
    Orders wanted = orders_of(condition);
    return !(possible & wanted) ? ref_immediate(0) : !(possible & ~wanted) ? ref_immediate(1) : NO_REF;
}

// Of a COMPARE; NO_REF if one comparison cannot say it, as is so for an order of floats.
static Ref negated(Folder *f, Node test) {
    if (ir_type_is_float(test.type) && !condition_is_equality((Condition)test.detail))
        return NO_REF;
    return make_compare(f, condition_of(orders_of((Condition)test.detail) ^ ORDER_ANY), test.type, test.args[0],
                        test.args[1]);
}

// ---- Addresses

static bool is_object(Ref ref) {
    return ref_kind(ref) == REF_SLOT || ref_kind(ref) == REF_SYMBOL;
}

// The end of one object may be the start of the next, and an empty one may be anywhere.
static bool is_inside_object(const Folder *f, Displaced place) {
    uint64_t size = ref_kind(place.base) == REF_SLOT ? f->graph->slots.items[ref_index(place.base)].size
                                                     : program_facts(f->program, place.base)->size;
    return (uint64_t)place.offset < size;
}

static bool are_apart(const Folder *f, Displaced a, Displaced b) {
    const SymbolFacts *first = program_facts(f->program, a.base), *second = program_facts(f->program, b.base);
    if (ref_is_zero(b.base))
        return (ref_kind(a.base) == REF_SLOT || first->is_present) && (!a.offset || is_inside_object(f, a));
    if (!is_object(b.base) || !is_inside_object(f, a) || !is_inside_object(f, b))
        return false;
    if (ref_kind(a.base) == REF_SLOT || ref_kind(b.base) == REF_SLOT)
        return true;
    return first->is_distinct && second->is_distinct && first != second;
}

static NOINLINE Orders orders_by_offsets(const Folder *f, Ref left, Ref right) {
    Displaced a = split_offset(f->graph, left), b = split_offset(f->graph, right);
    if (!ref_equal(a.base, b.base))
        return is_object(a.base) && are_apart(f, a, b) ? ORDER_UNEQUAL : ORDER_ANY;
    if (is_object(a.base) && ref_fits_immediate(a.offset) && ref_fits_immediate(b.offset) && a.offset >= 0 &&
        b.offset >= 0)
        return order_between(a.offset, b.offset);
    return a.offset == b.offset ? ORDER_EQUAL : ORDER_UNEQUAL;
}

// ---- Simpler operands

// The I32 that gives this I64 when it is extended so; or NO_REF.
static Ref unextended(Folder *f, IrOp extension, Ref ref) {
    const Node *node = graph_node(f->graph, ref);
    if (!graph_is_constant(f->graph, ref))
        return node->op == extension ? node->args[0] : NO_REF;
    uint64_t bits = graph_constant_bits(f->graph, ref);
    bool fits = extension == IR_SIGN_EXTEND ? (int64_t)bits == (int32_t)bits : bits == (uint32_t)bits;
    return fits ? graph_constant(f->graph, IR_I32, bits) : NO_REF;
}

static NOINLINE Ref compare_unextended(Folder *f, const Node *node) {
    Node left = *graph_node(f->graph, node->args[0]);
    Ref right = unextended(f, left.op, node->args[1]);
    if (!right.bits)
        return NO_REF;
    Orders orders = orders_of((Condition)node->detail);
    orders = left.op == IR_ZERO_EXTEND ? orders_as_unsigned(orders) : orders;
    return make_compare(f, condition_of(orders), IR_I32, left.args[0], right);
}

static Ref equal_to_zero(Folder *f, const Node *node, Node left) {
    const Graph *graph = f->graph;
    Condition condition = (Condition)node->detail;
    IrType type = node->type;
    if (left.op == IR_COMPARE)
        return condition == COND_NE ? node->args[0] : negated(f, left);
    if (left.op == IR_NEG || left.op == IR_BSWAP || left.op == IR_ROTATE_LEFT)
        return make_compare(f, condition, type, left.args[0], node->args[1]);
    if ((has_constant_right(graph, &left, IR_SREM) || has_constant_right(graph, &left, IR_UREM)) &&
        constant_right(graph, &left) > 0)
        return fold_divisibility(f, &left, condition == COND_EQ);
    const Node *inner = graph_node(graph, left.args[0]);
    if (has_constant_right(graph, &left, IR_AND) &&
        (has_constant_right(graph, inner, IR_LSHR) || has_constant_right(graph, inner, IR_ASHR))) {
        uint64_t mask = (uint64_t)constant_right(graph, &left), count = (uint64_t)constant_right(graph, inner);
        if (count < 31 && mask < 1ULL << (31 - count))
            return make_compare(f, condition, type, make_with_constant(f, IR_AND, type, inner->args[0], mask << count),
                                node->args[1]);
    }
    bool is_boolean = condition == COND_NE && type == IR_I32 && known_is_boolean(fold_known(f, type, node->args[0]));
    return is_boolean ? node->args[0] : NO_REF;
}

static NOINLINE Ref equal_to_constant(Folder *f, const Node *node) {
    const Graph *graph = f->graph;
    Node left = *graph_node(graph, node->args[0]);
    Condition condition = (Condition)node->detail;
    uint64_t constant = (uint64_t)constant_right(graph, node);
    if (has_constant_right(graph, &left, IR_XOR))
        return make_compare(f, condition, node->type, left.args[0],
                            make_binary(f, IR_XOR, node->type, left.args[1], node->args[1]));
    if (left.op == IR_NOT)
        return make_compare(f, condition, node->type, left.args[0], make_unary(f, IR_NOT, node->type, node->args[1]));
    if (!constant)
        return equal_to_zero(f, node, left);
    // A value that has one possible bit is either that bit or 0.
    if (is_power_of_two(constant) && fold_known(f, node->type, node->args[0]).bits == constant)
        return make_compare(f, condition == COND_EQ ? COND_NE : COND_EQ, node->type, node->args[0], ref_immediate(0));
    return NO_REF;
}

static NOINLINE Ref compare_choices(Folder *f, const Node *node) {
    Node choice = *graph_node(f->graph, node->args[0]);
    if (!graph_is_constant(f->graph, choice.args[1]) || !graph_is_constant(f->graph, choice.args[2]))
        return NO_REF;
    Ref first = make_compare(f, (Condition)node->detail, node->type, choice.args[1], node->args[1]);
    Ref second = make_compare(f, (Condition)node->detail, node->type, choice.args[2], node->args[1]);
    return fold_make(f, (Node){IR_SELECT, IR_I32, .args = {choice.args[0], first, second}});
}

NOINLINE Ref fold_compare(Folder *f, const Node *node) {
    if (!ir_type_is_word(node->type))
        return fold_float(f, node);
    Condition condition = (Condition)node->detail;
    Ref left = node->args[0], right = node->args[1];
    const Node *operand = graph_node(f->graph, left);
    IrOp left_op = operand->op;
    bool is_opaque = left_op == IR_LOAD || left_op == IR_CALL || left_op == IR_PARAMETER;
    if (is_opaque && ref_kind(right) == REF_IMMEDIATE && condition_is_equality(condition) &&
        !ir_type_is_narrow(operand->type) && f->facts && !facts_newest(f->facts, left)->node)
        return NO_REF; // half of all comparisons

    Orders possible = known_orders(f->graph, f->facts, node->type, left, right);
    if (!is_opaque || ref_kind(right) != REF_IMMEDIATE)
        possible &= orders_by_offsets(f, left, right);
    Ref value = verdict(condition, possible);
    if (value.bits)
        return value;
    if (left_op == IR_SIGN_EXTEND || left_op == IR_ZERO_EXTEND)
        return compare_unextended(f, node);
    if (!graph_is_constant(f->graph, right))
        return NO_REF;
    if (left_op == IR_SELECT && (value = compare_choices(f, node)).bits)
        return value;
    if (condition_is_equality(condition))
        return is_opaque ? NO_REF : equal_to_constant(f, node);
    int64_t constant = constant_right(f->graph, node);
    if (!constant && (condition == COND_LT || condition == COND_GE) && left_op == IR_ASHR)
        return make_compare(f, condition, node->type, graph_node(f->graph, left)->args[0], right);
    if (condition == (constant ? COND_BELOW : COND_BELOW_OR_EQUAL) && (uint64_t)constant <= 1)
        return make_compare(f, COND_EQ, node->type, left, ref_immediate(0));
    if (condition == (constant ? COND_ABOVE_OR_EQUAL : COND_ABOVE) && (uint64_t)constant <= 1)
        return make_compare(f, COND_NE, node->type, left, ref_immediate(0));
    return NO_REF;
}

// ---- Two comparisons

// The values from `low` up to `low + span`, which may wrap around.
typedef struct {
    uint64_t low, span;
} Interval;

static Interval complement(IrType type, Interval interval) {
    return (Interval){interval.low + interval.span + 1, word_as_unsigned(type, (int64_t)(~interval.span - 1))};
}

// Where a comparison with a constant holds, or fails. False if that is everywhere or nowhere.
static bool find_interval(const Graph *graph, const Node *test, bool holds, Interval *interval) {
    Orders orders = orders_of((Condition)test->detail) ^ (holds ? 0 : ORDER_ANY);
    bool is_complement = orders & GREATER_AND_ABOVE;
    orders ^= is_complement ? ORDER_ANY : 0;
    uint64_t constant = (uint64_t)constant_right(graph, test);
    uint64_t low = orders == ORDER_EQUAL     ? constant
                   : orders & LESS_AND_ABOVE ? 1ULL << (word_width(test->type) - 1)
                                             : 0;
    *interval = (Interval){low, word_as_unsigned(test->type, (int64_t)(constant - low - !(orders & ORDER_EQUAL)))};
    if (interval->span == word_as_unsigned(test->type, -1))
        return false;
    *interval = is_complement ? complement(test->type, *interval) : *interval;
    return true;
}

// An OR fails where both fail, so it is found as the negation of an AND.
static Ref test_interval(Folder *f, const Node *a, const Node *b, bool is_and) {
    IrType type = a->type;
    Interval x, y;
    if (!find_interval(f->graph, a, is_and, &x) || !find_interval(f->graph, b, is_and, &y))
        return NO_REF;
    uint64_t y_in_x = word_as_unsigned(type, (int64_t)(y.low - x.low));
    uint64_t x_in_y = word_as_unsigned(type, (int64_t)(x.low - y.low));
    if (y_in_x > x.span && x_in_y > y.span)
        return ref_immediate(!is_and);
    if (y_in_x && y_in_x <= x.span && x_in_y <= y.span) // they overlap at both ends
        return NO_REF;
    Interval both = y_in_x <= x.span ? (Interval){y.low, MIN(y.span, x.span - y_in_x)}
                                     : (Interval){x.low, MIN(x.span, y.span - x_in_y)};
    Ref offset = make_with_constant(f, IR_ADD, type, a->args[0], -both.low);
    return make_compare(f, is_and ? COND_BELOW_OR_EQUAL : COND_ABOVE, type, offset,
                        graph_constant(f->graph, type, both.span));
}

Ref fold_two_compares(Folder *f, const Node *node) {
    if (graph_node(f->graph, node->args[0])->op != IR_COMPARE)
        return NO_REF;
    Node a = *graph_node(f->graph, node->args[0]), b = *graph_node(f->graph, node->args[1]);
    if (node->op == IR_XOR && ref_equal(node->args[1], ref_immediate(1)))
        return negated(f, a);
    if (b.op != IR_COMPARE || a.type != b.type || !ir_type_is_word(a.type) || !ref_equal(a.args[0], b.args[0]) ||
        node->op == IR_XOR)
        return NO_REF;
    if (graph_is_constant(f->graph, a.args[1]) && graph_is_constant(f->graph, b.args[1]))
        return test_interval(f, &a, &b, node->op == IR_AND);
    Orders first = orders_of((Condition)a.detail), second = orders_of((Condition)b.detail);
    Condition merged = condition_of(node->op == IR_AND ? first & second : first | second);
    return ref_equal(a.args[1], b.args[1]) && merged != COND_UNORDERED
               ? make_compare(f, merged, a.type, a.args[0], a.args[1])
               : NO_REF;
}
