// The few rules for floats that keep every result, with the sign of a zero. The sign of a NaN is not promised.
#include <math.h>

#include "opt/fold/folder.h"

static bool is_number(const Graph *graph, IrType type, Ref ref, float number) {
    if (!graph_is_constant(graph, ref) || (type != IR_F32 && type != IR_F64))
        return false;
    return graph_constant_bits(graph, ref) == float_to_bits(type, number);
}

// Of a power of two, if that and its reciprocal are normal numbers; or NO_REF.
static Ref exact_reciprocal(Graph *graph, IrType type, Ref divisor) {
    if (!graph_is_constant(graph, divisor) || (type != IR_F32 && type != IR_F64))
        return NO_REF;
    int fraction_width = type == IR_F32 ? 23 : 52;
    uint64_t bits = graph_constant_bits(graph, divisor), bias = type == IR_F32 ? 127 : 1023;
    uint64_t exponent = bits >> fraction_width & (2 * bias + 1);
    if (bits << (64 - fraction_width) || !exponent || exponent >= 2 * bias)
        return NO_REF;
    return graph_constant(graph, type, bits ^ (exponent ^ (2 * bias - exponent)) << fraction_width);
}

// The F32 that is exactly this F64; or NO_REF.
static Ref as_single(Folder *f, Ref ref) {
    const Node *node = graph_node(f->graph, ref);
    if (!graph_is_constant(f->graph, ref))
        return node->op == IR_FCONVERT && node->detail == IR_F32 ? node->args[0] : NO_REF;
    uint64_t bits = graph_constant_bits(f->graph, ref), single = float_to_bits(IR_F32, float_from_bits(IR_F64, bits));
    double value = float_from_bits(IR_F32, single);
    return !isnan(value) && float_to_bits(IR_F64, value) == bits ? graph_constant(f->graph, IR_F32, single) : NO_REF;
}

// The same operation on F32, if its operands are only that.
static Ref in_single_precision(Folder *f, Node node) {
    if (node.type != IR_F64)
        return NO_REF;
    node.type = IR_F32;
    for (int i = 0; i < 2; i++)
        if (node.args[i].bits && !(node.args[i] = as_single(f, node.args[i])).bits)
            return NO_REF;
    return fold_make(f, node);
}

// An F64 has more than twice the digits of an F32, so rounding to both in turn gives what rounding once does.
static Ref fold_conversion(Folder *f, const Node *node) {
    Node source = *graph_node(f->graph, node->args[0]);
    if (node->type != IR_F32 || !fold_may_share(f, node))
        return NO_REF;
    switch (source.op) {
    case IR_FCONVERT: return source.detail == IR_F32 ? source.args[0] : NO_REF;
    case IR_FADD:
    case IR_FSUB:
    case IR_FMUL:
    case IR_FDIV:
    case IR_FSQRT:
    case IR_FNEG:
    case IR_FABS: return in_single_precision(f, source);
    default: return NO_REF;
    }
}

// A signed integer is the cheapest to convert.
static Ref fold_from_integer(Folder *f, const Node *node) {
    IrType type = (IrType)node->detail;
    const Node *source = graph_node(f->graph, node->args[0]);
    if (!ir_type_is_word(type))
        return NO_REF;
    if (node->op == IR_FROM_SIGNED && source->op == IR_SIGN_EXTEND)
        return make_conversion(f, IR_FROM_SIGNED, node->type, IR_I32, source->args[0]);
    if (node->op == IR_FROM_UNSIGNED && fold_known(f, type, node->args[0]).low >= 0)
        return make_conversion(f, IR_FROM_SIGNED, node->type, type, node->args[0]);
    return NO_REF;
}

// Whether no value of the other operand makes it true; or for NE and UNORDERED, false.
static bool is_settled(const Folder *f, const Node *test) {
    const Graph *graph = f->graph;
    IrType type = test->type;
    if (!graph_is_constant(graph, test->args[1]) || (type != IR_F32 && type != IR_F64))
        return false;
    double right = float_from_bits(type, graph_constant_bits(graph, test->args[1]));
    double least = graph_node(graph, test->args[0])->op == IR_FABS ? 0 : -__builtin_inf();
    bool may_signal = (test->detail == COND_LT || test->detail == COND_GT) && !f->program->options.floats_never_trap;
    if (may_signal && isinf(right)) // a NaN must still raise its exception
        return false;
    bool is_less = test->detail == COND_LT || test->detail == COND_BELOW;
    bool is_greater = test->detail == COND_GT || test->detail == COND_ABOVE;
    return right != right || (is_less && right <= least) || (is_greater && right == __builtin_inf());
}

NOINLINE Ref fold_float(Folder *f, const Node *node) {
    Graph *graph = f->graph;
    IrType type = node->type;
    Ref left = node->args[0], right = node->args[1];
    const Node *inner = graph_node(graph, left);
    bool rounds_to_nearest = !f->program->options.rounding_is_dynamic;
    switch (node->op) {
    case IR_FADD:
    case IR_FSUB:
        if (graph_node(graph, right)->op == IR_FNEG)
            return make_binary(f, node->op == IR_FADD ? IR_FSUB : IR_FADD, type, left,
                               graph_node(graph, right)->args[0]);
        if (node->op == IR_FADD && inner->op == IR_FNEG)
            return make_binary(f, IR_FSUB, type, right, inner->args[0]);
        return rounds_to_nearest && is_number(graph, type, right, node->op == IR_FADD ? -0.0F : 0) ? left : NO_REF;
    case IR_FMUL:
        if (inner->op == IR_FNEG && graph_node(graph, right)->op == IR_CONSTANT) {
            left = inner->args[0];
            return make_binary(f, IR_FMUL, type, left, make_unary(f, IR_FNEG, type, right));
        }
        if (is_number(graph, type, right, 2))
            return make_binary(f, IR_FADD, type, left, left);
        return is_number(graph, type, right, 1) ? left : NO_REF;
    case IR_FDIV:
        right = exact_reciprocal(graph, type, right);
        return right.bits ? make_binary(f, IR_FMUL, type, left, right) : NO_REF;
    case IR_FNEG: return inner->op == IR_FNEG ? inner->args[0] : NO_REF;
    case IR_FABS:
        return inner->op == IR_FNEG || inner->op == IR_FABS ? make_unary(f, IR_FABS, type, inner->args[0]) : NO_REF;
    case IR_COMPARE:
        if (is_settled(f, node))
            return ref_immediate(node->detail == COND_NE || node->detail == COND_UNORDERED);
        Known known = f->facts ? known_float_comparison(f->facts, node) : (Known){.high = 1};
        return known.low == known.high ? ref_immediate((int32_t)known.low) : in_single_precision(f, *node);
    case IR_FCONVERT: return fold_conversion(f, node);
    case IR_FROM_SIGNED:
    case IR_FROM_UNSIGNED: return fold_from_integer(f, node);
    default: return NO_REF;
    }
}
