// Works out operations on constants. Floats use the host's own IEEE 754 arithmetic.
#include "opt/fold/evaluate.h"

#include <math.h>

#include "opt/fold.h"
#include "opt/fold/order.h"

// ---- Integers

static bool may_trap(IrOp op, IrType type, int64_t a, int64_t b) {
    bool overflows = b == -1 && a == (type == IR_I32 ? INT32_MIN : INT64_MIN);
    return op == IR_SDIV || op == IR_SREM ? !b || overflows : (op == IR_UDIV || op == IR_UREM) && !b;
}

bool evaluate_integers(IrOp op, IrType type, int detail, int64_t a, int64_t b, int64_t *result) {
    if (may_trap(op, type, a, b) || ((op == IR_CLZ || op == IR_CTZ) && !a))
        return false;
    int width = word_width(type), count = (int)(b & (width - 1));
    uint64_t x = word_as_unsigned(type, a), y = word_as_unsigned(type, b), value;
    switch (op) {
    case IR_ADD: value = x + y; break;
    case IR_SUB: value = x - y; break;
    case IR_MUL: value = x * y; break;
    case IR_SMUL_HIGH: value = (uint64_t)((Int128)a * b >> width); break;
    case IR_UMUL_HIGH: value = (uint64_t)((Uint128)x * y >> width); break;
    case IR_SDIV: value = (uint64_t)(a / b); break;
    case IR_SREM: value = (uint64_t)(a % b); break;
    case IR_UDIV: value = x / y; break;
    case IR_UREM: value = x % y; break;
    case IR_AND: value = x & y; break;
    case IR_OR: value = x | y; break;
    case IR_XOR: value = x ^ y; break;
    case IR_SHL: value = x << count; break;
    case IR_LSHR: value = x >> count; break;
    case IR_ASHR: value = (uint64_t)(a >> count); break;
    case IR_ROTATE_LEFT: value = x << count | x >> (-count & (width - 1)); break;
    case IR_NEG: value = -x; break;
    case IR_NOT: value = ~x; break;
    case IR_CLZ: value = (uint64_t)(__builtin_clzll(x) - (64 - width)); break;
    case IR_CTZ: value = (uint64_t)__builtin_ctzll(x); break;
    case IR_POPCOUNT: value = (uint64_t)__builtin_popcountll(x); break;
    case IR_BSWAP: value = __builtin_bswap64(x) >> (64 - width); break;
    case IR_INDEX: value = x + y * (uint64_t)detail; break;
    case IR_COMPARE: value = (orders_of((Condition)detail) & order_between(a, b)) != 0; break;
    case IR_ZERO_EXTEND: value = (uint32_t)a; break;
    case IR_NARROW:
    case IR_TRUNCATE:
    case IR_SIGN_EXTEND: value = x; break;
    default: return false;
    }
    *result = cut_to_type(type, value);
    return true;
}

// ---- Floats. For these operations, rounding to a double and then to an F32 gives what rounding once does.

// `exact` has 64 bits of precision, so it holds any integer.
static Ref rounded(Graph *graph, const Program *program, IrType type, long double exact) {
    double value = type == IR_F32 ? (float)exact : (double)exact;
    if (!isfinite(value) || (program->options.rounding_is_dynamic && value != exact))
        return NO_REF;
    return graph_constant(graph, type, float_to_bits(type, value));
}

static Ref compare_floats(Condition condition, double a, double b) {
    Orders order = isunordered(a, b) ? ORDER_UNORDERED : order_between(a > b, a < b);
    return ref_immediate((orders_of_floats(condition) & order) != 0);
}

static Ref float_to_integer(Graph *graph, const Node *node, double value) {
    double limit = node->type == IR_I32 ? 0x1p32 : 0x1p64;
    if (node->op == IR_TO_UNSIGNED)
        return value > -1 && value < limit ? graph_constant(graph, node->type, (uint64_t)value) : NO_REF;
    return value >= -limit / 2 && value < limit / 2 ? graph_constant(graph, node->type, (uint64_t)(int64_t)value)
                                                    : NO_REF;
}

static Ref evaluate_floats(Graph *graph, const Program *program, const Node *node, IrType source, uint64_t x,
                           uint64_t y) {
    IrType type = node->type;
    uint64_t sign = type == IR_F32 ? 1ULL << 31 : 1ULL << 63;
    double a = float_from_bits(source, x), b = float_from_bits(source, y), result;
    switch (node->op) {
    case IR_FNEG: return graph_constant(graph, type, x ^ sign);
    case IR_FABS: return graph_constant(graph, type, x & ~sign);
    case IR_COMPARE: return compare_floats((Condition)node->detail, a, b);
    case IR_TO_SIGNED:
    case IR_TO_UNSIGNED: return float_to_integer(graph, node, a);
    case IR_FROM_SIGNED: return rounded(graph, program, type, (int64_t)x);
    case IR_FROM_UNSIGNED: return rounded(graph, program, type, word_as_unsigned(source, (int64_t)x));
    case IR_FCONVERT: return rounded(graph, program, type, a);
    case IR_FADD: result = a + b; break;
    case IR_FSUB: result = a - b; break;
    case IR_FMUL: result = a * b; break;
    case IR_FDIV: result = a / b; break;
    case IR_FSQRT: result = a < 0 ? NAN : sqrt(a); break;
    default: return NO_REF;
    }
    return program->options.rounding_is_dynamic ? NO_REF : rounded(graph, program, type, result);
}

// ---- Nodes

Ref fold_constants(Graph *graph, const Program *program, Node node) {
    if (!graph_is_constant(graph, node.args[0]))
        return NO_REF;
    uint64_t a = graph_constant_bits(graph, node.args[0]);
    if (node.op == IR_SELECT)
        return node.args[a ? 1 : 2];
    IrType source = ir_op_info(node.op).args[0] == ARG_SECOND ? (IrType)node.detail : node.type;
    if ((node.args[1].bits && !graph_is_constant(graph, node.args[1])) || ir_type_size(node.type) > sizeof a ||
        ir_type_size(source) > sizeof a)
        return NO_REF;
    uint64_t b = node.args[1].bits ? graph_constant_bits(graph, node.args[1]) : 0;
    if (node.op == IR_BITCAST)
        return graph_constant(graph, node.type, a);
    if (ir_type_is_float(node.type) || ir_type_is_float(source))
        return evaluate_floats(graph, program, &node, source, a, b);
    int64_t result;
    if (ir_type_is_vector(node.type) ||
        !evaluate_integers(node.op, node.type, node.detail, (int64_t)a, (int64_t)b, &result))
        return NO_REF;
    return graph_constant(graph, node_value_type(&node), (uint64_t)result);
}

uint32_t fold_successor(const Graph *graph, const Node *end, uint64_t value) {
    if (end->op == IR_BRANCH)
        return !value;
    const Switch *choice = &graph->switches.items[ref_index(end->args[1])];
    uint64_t bias = end->detail ? 1ULL << 63 : 0; // makes the signed order the unsigned one
    uint64_t key = (end->detail ? value : word_as_unsigned(end->type, (int64_t)value)) ^ bias;
    for (uint32_t low = 0, high = choice->case_count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        const SwitchCase *each = &graph->cases.items[choice->first_case + middle];
        if (key < (each->low ^ bias))
            high = middle;
        else if (key > (each->high ^ bias))
            low = middle + 1;
        else
            return each->target.index;
    }
    return choice->otherwise.index;
}
