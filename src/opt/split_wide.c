// Computes I128 values as two I64 halves, which registers can hold and the rules can simplify. Each node that is split
// becomes the PAIR of its halves, for the users that stay whole: calls, most divisions, and conversions to floats.
// Keeps: the blocks and edges.
#include "opt/fold/folder.h"
#include "opt/passes.h"

enum { HALF_SIZE = 8, HALF_WIDTH = 64 };

typedef struct {
    Ref low, high;
} Halves;

// A phi, and the two that stand for it.
typedef struct {
    Ref *inputs;
    Halves halves;
} SplitPhi;

static Ref half(Folder *f, IrOp op, Ref left, Ref right) {
    fold_at(f, f->place);
    return make_binary(f, op, IR_I64, left, right);
}

static Ref sign_of(Folder *f, Ref value) {
    return half(f, IR_ASHR, value, ref_immediate(HALF_WIDTH - 1));
}

static Halves halves_of(Folder *f, Ref value) {
    value = graph_resolve(f->graph, value);
    const Node *node = graph_node(f->graph, value);
    if (ref_kind(value) == REF_IMMEDIATE)
        return (Halves){value, sign_of(f, value)};
    if (node->op == IR_PAIR)
        return (Halves){graph_resolve(f->graph, node->args[0]), graph_resolve(f->graph, node->args[1])};
    Ref low = make_conversion(f, IR_TRUNCATE, IR_I64, IR_I128, value);
    Ref shifted = make_binary(f, IR_LSHR, IR_I128, value, ref_immediate(HALF_WIDTH));
    return (Halves){low, make_conversion(f, IR_TRUNCATE, IR_I64, IR_I128, shifted)};
}

// ---- Arithmetic

static Ref carry(Folder *f, Ref less, Ref more) {
    return make_conversion(f, IR_ZERO_EXTEND, IR_I64, IR_I32, make_compare(f, COND_BELOW, IR_I64, less, more));
}

static Halves add_or_subtract(Folder *f, IrOp op, Halves a, Halves b) {
    Ref high = half(f, op, a.high, b.high), low = half(f, op, a.low, b.low); // last, so that its flags are at hand
    return (Halves){low, half(f, op, high, op == IR_ADD ? carry(f, low, b.low) : carry(f, a.low, b.low))};
}

static bool is_sign_extended(const Graph *graph, Halves value) {
    const Node *high = graph_node(graph, value.high);
    if (graph_is_constant(graph, value.low))
        return ref_equal(value.high, ref_immediate((int64_t)graph_constant_bits(graph, value.low) < 0 ? -1 : 0));
    return high->op == IR_ASHR && ref_equal(high->args[0], value.low) &&
           ref_equal(high->args[1], ref_immediate(HALF_WIDTH - 1));
}

static Halves multiply(Folder *f, Halves a, Halves b) {
    Ref low = half(f, IR_MUL, a.low, b.low);
    if (is_sign_extended(f->graph, a) && is_sign_extended(f->graph, b))
        return (Halves){low, half(f, IR_SMUL_HIGH, a.low, b.low)};
    Ref high = half(f, IR_UMUL_HIGH, a.low, b.low);
    high = half(f, IR_ADD, high, half(f, IR_MUL, a.low, b.high));
    return (Halves){low, half(f, IR_ADD, high, half(f, IR_MUL, a.high, b.low))};
}

// Bits leave `source` and enter `sink`, in two steps since a count of 64 would be one of 0. With a constant count, most
// of this folds away.
static Halves shift(Folder *f, IrOp op, Halves value, Ref count) {
    bool is_left = op == IR_SHL;
    IrOp onward = is_left ? IR_SHL : IR_LSHR, back = is_left ? IR_LSHR : IR_SHL;
    Ref source = is_left ? value.low : value.high, sink = is_left ? value.high : value.low;
    Ref fill = op == IR_ASHR ? sign_of(f, source) : ref_immediate(0);
    Ref crossing = half(f, back, source, ref_immediate(1));
    crossing = half(f, back, crossing, make_unary(f, IR_NOT, IR_I32, count));
    sink = half(f, IR_OR, half(f, onward, sink, count), crossing);
    source = half(f, op, source, count);
    Ref is_far =
        make_compare(f, COND_NE, IR_I32, make_with_constant(f, IR_AND, IR_I32, count, HALF_WIDTH), ref_immediate(0));
    sink = fold_make(f, (Node){IR_SELECT, IR_I64, .args = {is_far, source, sink}});
    source = fold_make(f, (Node){IR_SELECT, IR_I64, .args = {is_far, fill, source}});
    return is_left ? (Halves){source, sink} : (Halves){sink, source};
}

static Ref compare(Folder *f, Condition condition, Halves a, Halves b) {
    Orders orders = orders_of(condition);
    if (condition_is_equality(condition)) {
        Ref low = half(f, IR_XOR, a.low, b.low);
        return make_compare(f, condition, IR_I64, half(f, IR_OR, low, half(f, IR_XOR, a.high, b.high)),
                            ref_immediate(0));
    }
    Ref by_low = make_compare(f, condition_of(orders_as_unsigned(orders)), IR_I64, a.low, b.low);
    if (ref_kind(by_low) == REF_IMMEDIATE)
        return make_compare(f, condition_of(ref_is_zero(by_low) ? orders & ~ORDER_EQUAL : orders | ORDER_EQUAL), IR_I64,
                            a.high, b.high);
    Ref by_high = make_compare(f, condition, IR_I64, a.high, b.high);
    Ref is_tied = make_compare(f, COND_EQ, IR_I64, a.high, b.high);
    return fold_make(f, (Node){IR_SELECT, IR_I32, .args = {is_tied, by_low, by_high}});
}

// No halves if it stays whole.
static Halves of_two(Folder *f, IrOp op, Halves a, Halves b) {
    switch (op) {
    case IR_ADD:
    case IR_SUB: return add_or_subtract(f, op, a, b);
    case IR_MUL: return multiply(f, a, b);
    case IR_UDIV:
    case IR_UREM:
        return ref_is_zero(a.high) && ref_is_zero(b.high) ? (Halves){half(f, op, a.low, b.low), a.high} : (Halves){0};
    default: {
        Ref low = half(f, op, a.low, b.low);
        return (Halves){low, half(f, op, a.high, b.high)};
    }
    }
}

// ---- Nodes

// Gives the value, if it is a load.
static Ref access_half(Folder *f, Node access, int offset, Ref value) {
    access.type = IR_I64;
    access.detail += offset;
    access.args[1] = value;
    return graph_insert(f->graph, f->place, access);
}

static Halves split_value(Folder *f, const Node *node) {
    Ref left = node->args[0], right = node->args[1], zero = ref_immediate(0), ones = ref_immediate(-1);
    switch (node->op) {
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_UDIV:
    case IR_UREM:
    case IR_AND:
    case IR_OR:
    case IR_XOR: {
        Halves a = halves_of(f, left);
        return of_two(f, node->op, a, halves_of(f, right));
    }
    case IR_NEG: return of_two(f, IR_SUB, (Halves){zero, zero}, halves_of(f, left));
    case IR_NOT: return of_two(f, IR_XOR, halves_of(f, left), (Halves){ones, ones});
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR: return shift(f, node->op, halves_of(f, left), right);
    case IR_SIGN_EXTEND:
    case IR_ZERO_EXTEND:
        left = node->detail == IR_I64 ? left : make_conversion(f, node->op, IR_I64, IR_I32, left);
        return (Halves){left, node->op == IR_SIGN_EXTEND ? sign_of(f, left) : zero};
    case IR_LOAD:
        if (node->detail > INT16_MAX - HALF_SIZE)
            return (Halves){0};
        left = access_half(f, *node, 0, NO_REF);
        return (Halves){left, access_half(f, *node, HALF_SIZE, NO_REF)};
    default: return (Halves){0};
    }
}

static Ref pair_of(Folder *f, Halves halves) {
    return graph_insert(f->graph, f->place, (Node){IR_PAIR, IR_I128, .args = {halves.low, halves.high}});
}

static void split_node(Folder *f, Ref ref) {
    Graph *graph = f->graph;
    graph_resolve_arguments(graph, graph_node(graph, ref));
    Node node = *graph_node(graph, ref);
    fold_at(f, ref);
    if (node.op == IR_TRUNCATE && node.detail == IR_I128) {
        Ref low = halves_of(f, node.args[0]).low;
        graph_replace(graph, ref, node.type == IR_I64 ? low : make_conversion(f, IR_TRUNCATE, IR_I32, IR_I64, low));
    } else if (node.type != IR_I128) {
        return;
    } else if (node.op == IR_COMPARE) {
        Halves left = halves_of(f, node.args[0]);
        graph_replace(graph, ref, compare(f, (Condition)node.detail, left, halves_of(f, node.args[1])));
    } else if (node.op == IR_STORE && graph_node(graph, node.args[1])->op == IR_PAIR &&
               node.detail <= INT16_MAX - HALF_SIZE) {
        Halves value = halves_of(f, node.args[1]);
        access_half(f, node, 0, value.low);
        access_half(f, node, HALF_SIZE, value.high);
        graph_remove(graph, ref);
    } else {
        Halves halves = split_value(f, &node);
        if (halves.low.bits)
            graph_replace(graph, ref, pair_of(f, halves));
    }
}

// ---- Phis. Their inputs wait until all else is split, and so the old ones are copied.

static SplitPhi split_phi(Folder *f, Block *block, Ref phi, Arena *arena) {
    Graph *graph = f->graph;
    SplitPhi split = {.inputs =
                          arena_copy(arena, graph_phi_inputs(graph, phi), block->predecessors.count * sizeof(Ref))};
    split.halves.low = graph_new_phi(graph, block, IR_I64);
    split.halves.high = graph_new_phi(graph, block, IR_I64);

    graph_replace(graph, phi, pair_of(f, split.halves));
    return split;
}

static void fill_phis(Folder *f, const SplitPhi *split) {
    Graph *graph = f->graph;
    const Block *block = graph_block_of(graph, split->halves.low);
    for (uint32_t i = 0; i < block->predecessors.count; i++) {
        fold_at(f, block_predecessor(block, i)->last);
        Halves input = halves_of(f, split->inputs[i]);
        graph_phi_inputs(graph, split->halves.low)[i] = input.low;
        graph_phi_inputs(graph, split->halves.high)[i] = input.high;
    }
}

static bool has_wide_integers(const Graph *graph) {
    VEC_EACH(node, &graph->nodes)
        if (UNLIKELY(node->type == IR_I128))
            return true;
    return false;
}

bool opt_split_wide_integers(Graph *graph, const Program *program, Arena scratch) {
    if (!has_wide_integers(graph))
        return false;
    graph_find_order(graph, scratch);
    Folder f = {graph, .program = program};
    VEC(SplitPhi) phis = {0};
    VEC_EACH(block, &graph->order) {
        fold_at(&f, graph_after_phis(graph, *block));
        EACH_NODE(ref, graph, *block) {
            const Node *node = graph_node(graph, ref);
            if (node->op != IR_PHI)
                split_node(&f, ref);
            else if (node->type == IR_I128)
                VEC_PUSH(&scratch, &phis, split_phi(&f, *block, ref, &scratch));
        }
    }
    VEC_EACH(phi, &phis)
        fill_phis(&f, phi);
    return true;
}
