// Finds ranges and possible bits on demand, by looking a few operations deep. Most questions end at a load or a call,
// so this is cheaper than keeping the answers.
#include "opt/fold/known.h"

#include "opt/fold/evaluate.h"

enum { DEEPEST = 5, PHI_DEPTH = 2, MOST_PHI_INPUTS = 4, MOST_FACTS_SEARCHED = 8, MOST_FACTS_PER_BLOCK = 2 };

// ---- Ranges

static ALWAYS_INLINE uint64_t ones_up_to(uint64_t value) {
    return value ? ~0ULL >> __builtin_clzll(value) : 0;
}

// The range and the bits each bound the other.
static ALWAYS_INLINE Known tightened(Known known) {
    if (known.low >= 0)
        known.bits &= ones_up_to((uint64_t)known.high);
    if ((int64_t)known.bits >= 0) {
        known.low = MAX(known.low, 0);
        known.high = MIN(known.high, (int64_t)known.bits);
    }
    return known;
}

static ALWAYS_INLINE Known between(int64_t low, int64_t high) {
    return (Known){low, high, low < 0 ? ~0ULL : ones_up_to((uint64_t)high)};
}

static ALWAYS_INLINE Known either(Known a, Known b) {
    return (Known){MIN(a.low, b.low), MAX(a.high, b.high), a.bits | b.bits};
}

Known known_of_type(IrType type) {
    static const Known types[] = {[IR_I8] = {INT8_MIN, INT8_MAX, ~0ULL},    [IR_U8] = {0, UINT8_MAX, UINT8_MAX},
                                  [IR_I16] = {INT16_MIN, INT16_MAX, ~0ULL}, [IR_U16] = {0, UINT16_MAX, UINT16_MAX},
                                  [IR_I32] = {INT32_MIN, INT32_MAX, ~0ULL}, [IR_I64] = {INT64_MIN, INT64_MAX, ~0ULL}};
    assert(type != IR_VOID && type < COUNT_OF(types));
    return types[type];
}

// The bounds are those of the result before it wraps.
static Known wrapped(IrType type, Int128 low, Int128 high, uint64_t bits) {
    Known all = known_of_type(type);
    bool fits = low >= all.low && high <= all.high;
    return tightened(
        (Known){fits ? (int64_t)low : all.low, fits ? (int64_t)high : all.high, (uint64_t)cut_to_type(type, bits)});
}

static Known with_bits(IrType type, uint64_t bits) {
    Known all = known_of_type(type);
    return tightened((Known){all.low, all.high, (uint64_t)cut_to_type(type, bits)});
}

// The lowest bit of `bits`, and all above it.
static uint64_t from_lowest(uint64_t bits) {
    return bits | -bits;
}

static Known product(IrType type, Known a, Known b) {
    Int128 corners[] = {(Int128)a.low * b.low, (Int128)a.low * b.high, (Int128)a.high * b.low, (Int128)a.high * b.high};
    return wrapped(type, MIN(MIN(corners[0], corners[1]), MIN(corners[2], corners[3])),
                   MAX(MAX(corners[0], corners[1]), MAX(corners[2], corners[3])),
                   from_lowest((a.bits & -a.bits) * (b.bits & -b.bits)));
}

static Known shifted(IrOp op, IrType type, Known a, Known by) {
    if (by.low != by.high)
        return op == IR_SHL ? with_bits(type, from_lowest(a.bits))
               : a.low >= 0 ? between(0, a.high)
                            : known_of_type(type);
    int count = (int)(by.low & (word_width(type) - 1));
    if (op == IR_SHL)
        return wrapped(type, a.low * ((Int128)1 << count), a.high * ((Int128)1 << count), a.bits << count);
    if (op == IR_LSHR && a.low < 0)
        return with_bits(type, word_as_unsigned(type, (int64_t)a.bits) >> count);
    return (Known){a.low >> count, a.high >> count, (uint64_t)((int64_t)a.bits >> count)};
}

static Known divided(IrOp op, IrType type, Known a, Known b) {
    if (op == IR_UDIV && a.low < 0 && b.low > 1)
        return between(0, (int64_t)(word_as_unsigned(type, -1) / (uint64_t)b.low));
    if (b.low <= 0 || (op == IR_UDIV && a.low < 0))
        return known_of_type(type);
    if (op == IR_SDIV || op == IR_UDIV)
        return between(a.low / (a.low < 0 ? b.low : b.high), a.high / (a.high < 0 ? b.high : b.low));
    return between(op == IR_SREM && a.low < 0 ? 1 - b.high : 0, b.high - 1);
}

static Known of_two(IrOp op, IrType type, Known a, Known b) {
    switch (op) {
    case IR_ADD: return wrapped(type, (Int128)a.low + b.low, (Int128)a.high + b.high, from_lowest(a.bits | b.bits));
    case IR_SUB: return wrapped(type, (Int128)a.low - b.high, (Int128)a.high - b.low, from_lowest(a.bits | b.bits));
    case IR_MUL: return product(type, a, b);
    case IR_AND: return with_bits(type, a.bits & b.bits);
    case IR_XOR: return with_bits(type, a.bits | b.bits);
    case IR_OR: {
        Known known = with_bits(type, a.bits | b.bits);
        known.low = known.low >= 0 ? MAX(a.low, b.low) : known.low;
        return known;
    }
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR: return shifted(op, type, a, b);
    default: return divided(op, type, a, b);
    }
}

// ---- Values

typedef struct {
    const Graph *graph;
    const Facts *facts;
    bool trusts_phis, trusts_counters;
} Inquiry;

static NOINLINE Known inspect(const Inquiry *q, IrType type, Ref ref, int depth);

static bool is_step_up(const Graph *graph, Ref phi, Ref input) {
    const Node *step = graph_node(graph, input);
    return step->op == IR_ADD && node_hint(step) & HINT_NO_SIGNED_WRAP && ref_equal(step->args[0], phi) &&
           ref_kind(step->args[1]) == REF_IMMEDIATE && ref_immediate_value(step->args[1]) > 0;
}

// An input may be from an earlier round of a loop, of which the facts say nothing.
static Known of_phi(const Inquiry *q, IrType type, Ref phi, int depth) {
    uint32_t count = graph_block_of(q->graph, phi)->predecessors.count;
    if (!q->trusts_phis || !count || count > MOST_PHI_INPUTS)
        return known_of_type(type);
    const Inquiry without_facts = {q->graph, NULL, true, q->trusts_counters};
    const Ref *inputs = graph_phi_inputs(q->graph, phi);
    Known known = {INT64_MAX, INT64_MIN, 0}, all = known_of_type(type);
    for (uint32_t i = 0; i < count && known.low != all.low; i++) {
        Ref input = graph_resolve(q->graph, inputs[i]);
        bool counts_up = q->trusts_counters && is_step_up(q->graph, phi, input);
        known = either(known, counts_up ? between(all.high, all.high)
                                        : inspect(&without_facts, type, input, depth - PHI_DEPTH));
    }
    return known.low == all.low ? all : known;
}

static NOINLINE Known of_operation(const Inquiry *q, IrType type, Ref ref, int depth) {
    const Node *node = graph_node(q->graph, ref);
    switch (node->op) {
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
    case IR_SDIV:
    case IR_UDIV:
    case IR_SREM:
    case IR_UREM:
        return of_two(node->op, type, inspect(q, type, node->args[0], depth),
                      inspect(q, ir_op_info(node->op).args[1] == ARG_I32 ? IR_I32 : type, node->args[1], depth));
    case IR_NEG: return of_two(IR_SUB, type, between(0, 0), inspect(q, type, node->args[0], depth));
    case IR_POPCOUNT: return between(0, word_width(type));
    case IR_SELECT: return either(inspect(q, type, node->args[1], depth), inspect(q, type, node->args[2], depth));
    case IR_PHI: return of_phi(q, type, ref, depth);
    case IR_SIGN_EXTEND: return inspect(q, IR_I32, node->args[0], depth);
    case IR_ZERO_EXTEND: {
        Known source = inspect(q, IR_I32, node->args[0], depth);
        return source.low >= 0 ? source : with_bits(type, (uint32_t)source.bits);
    }
    case IR_TRUNCATE: {
        Known source = node->detail == IR_I64 ? inspect(q, IR_I64, node->args[0], depth) : known_of_type(type);
        return wrapped(type, source.low, source.high, source.bits);
    }
    default: return known_of_type(type);
    }
}

static ALWAYS_INLINE Known inspect_inline(const Inquiry *q, IrType type, Ref ref, int depth) {
    const Node *node = graph_node(q->graph, ref);
    if (graph_is_constant(q->graph, ref)) {
        uint64_t bits = graph_constant_bits(q->graph, ref);
        return (Known){(int64_t)bits, (int64_t)bits, bits};
    }
    bool is_computed = node_traits(node) & OP_INTEGER || node->op == IR_PHI || node->op == IR_SELECT;
    Known known = is_computed && depth > 0 ? of_operation(q, type, ref, depth - 1)
                  : node->op == IR_COMPARE ? between(0, 1)
                                           : known_of_type(ir_type_is_narrow(node->type) ? node->type : type);
    const Fact *fact = q->facts ? facts_newest(q->facts, ref) : NULL;
    if (LIKELY(!fact || !fact->node))
        return known;
    Known both = tightened((Known){MAX(known.low, fact->low), MIN(known.high, fact->high), known.bits});
    return both.low <= both.high ? both : known; // they disagree in code that never runs
}

static NOINLINE Known inspect(const Inquiry *q, IrType type, Ref ref, int depth) {
    return inspect_inline(q, type, ref, depth);
}

// ---- Orders

static Orders orders_by_facts(const Facts *facts, Ref left, Ref right) {
    Orders orders = ORDER_ANY | ORDER_UNORDERED;
    const Fact *fact = facts_newest(facts, left);
    for (int i = 0; fact->node && i < MOST_FACTS_SEARCHED; i++, fact = &facts->stack[fact->older])
        orders &= ref_equal(fact->other, right) ? fact->orders : orders;
    return orders;
}

Known known_float_comparison(const Facts *facts, const Node *compare) {
    Ref left = compare->args[0], right = compare->args[1];
    Orders possible = orders_by_facts(facts, left, right) & orders_mirrored(orders_by_facts(facts, right, left)) &
                      ORDER_ANY_OF_FLOATS;
    Orders wanted = orders_of_floats((Condition)compare->detail);
    if (possible & ORDER_UNORDERED && condition_raises_on_nan((Condition)compare->detail))
        return between(0, 1);
    return possible & wanted ? between(!(possible & ~wanted), 1) : between(0, 0);
}

Orders known_orders(const Graph *graph, const Facts *facts, IrType type, Ref left, Ref right) {
    const Inquiry q = {graph, facts, facts != NULL, false};
    Known a = inspect_inline(&q, type, left, DEEPEST), b = inspect_inline(&q, type, right, DEEPEST);
    bool may_be_equal = a.low <= b.high && b.low <= a.high && (b.low != b.high || !(b.bits & ~a.bits));
    Orders orders = (a.low < b.high ? ORDER_LESS : 0) | (a.high > b.low ? ORDER_GREATER : 0);
    // The two orders differ just where one is negative and the other is not.
    if (a.low >= 0 || b.high < 0)
        orders &= ~LESS_AND_ABOVE;
    if (b.low >= 0 || a.high < 0)
        orders &= ~GREATER_AND_BELOW;
    if (b.low == b.high && (b.low == 0 || b.low == -1))
        orders &= b.low ? ~ORDER_ABOVE : ~ORDER_BELOW;
    orders |= may_be_equal ? ORDER_EQUAL : 0;
    return facts ? orders & orders_by_facts(facts, left, right) : orders;
}

Known known_value(const Graph *graph, const Facts *facts, IrType type, Ref ref) {
    const Node *node = graph_node(graph, ref);
    if (!facts || node->op != IR_COMPARE || !ir_type_is_word(node->type))
        return inspect(&(Inquiry){graph, facts, facts != NULL, false}, type, ref, DEEPEST);
    Orders possible = known_orders(graph, facts, node->type, node->args[0], node->args[1]);
    Orders wanted = orders_of((Condition)node->detail);
    return possible & wanted ? between(!(possible & ~wanted), 1) : between(0, 0);
}

Known known_with_counters(const Graph *graph, const Facts *facts, IrType type, Ref ref) {
    return inspect(&(Inquiry){graph, facts, facts != NULL, true}, type, ref, DEEPEST);
}

// ---- Facts

Facts facts_new(const Graph *graph, Arena *arena) {
    uint32_t count = graph->nodes.count + graph->nodes.count / 2; // with room for the nodes that folding makes
    Fact *stack = ARENA_ARRAY_UNSET(arena, Fact, 1 + MOST_FACTS_PER_BLOCK * (graph->tree_order.count + 1));
    stack[0] = (Fact){.end = UINT32_MAX, .low = INT64_MIN, .high = INT64_MAX};
    return (Facts){graph, ARENA_ARRAY(arena, uint32_t, count), count, .stack = stack};
}

static ALWAYS_INLINE void add_fact(Facts *facts, const Block *scope, Ref value, int64_t low, int64_t high,
                                   Orders orders, Ref other) {
    uint32_t node = ref_index(value);
    if (!ref_is_node(value) || node >= facts->node_count)
        return;
    uint32_t older = facts->newest[node];
    facts->newest[node] = ++facts->top;
    facts->stack[facts->top] = (Fact){node,
                                      older,
                                      scope->tree_first + scope->tree_size,
                                      other,
                                      MAX(low, facts->stack[older].low),
                                      MIN(high, facts->stack[older].high),
                                      orders};
}

void facts_add_range(Facts *facts, const Block *scope, Ref value, int64_t low, int64_t high) {
    add_fact(facts, scope, value, low, high, ORDER_ANY, NO_REF);
}

static ALWAYS_INLINE void add_relation(Facts *facts, const Block *scope, Ref value, Orders orders, Ref other,
                                       Known bound) {
    bool is_strict = !(orders & ORDER_EQUAL), is_index = !(orders & ORDER_ABOVE) && bound.low >= 0;
    int64_t low = is_index ? 0 : INT64_MIN, high = INT64_MAX;
    if (!(orders & ORDER_GREATER) || is_index)
        high = bound.high - (is_strict && bound.high > INT64_MIN);
    if (!(orders & ORDER_LESS))
        low = bound.low + (is_strict && bound.low < INT64_MAX);
    add_fact(facts, scope, value, low, high, orders, other);
}

static NOINLINE void add_comparison(Facts *facts, const Block *scope, const Node *compare, Orders orders) {
    const Inquiry q = {facts->graph, facts, false, false};
    Ref left = compare->args[0], right = compare->args[1];
    add_relation(facts, scope, left, orders, right, inspect_inline(&q, compare->type, right, 1));
    if (graph_node(facts->graph, right)->block)
        add_relation(facts, scope, right, orders_mirrored(orders), left, inspect(&q, compare->type, left, 1));
}

void facts_add_test(Facts *facts, const Block *scope, Ref test, bool is_true) {
    const Node *node = graph_node(facts->graph, test);
    if (node->op != IR_COMPARE || !ir_type_is_word(node->type)) {
        int64_t low = !is_true ? 0 : node->op == IR_COMPARE ? 1 : INT64_MIN;
        add_fact(facts, scope, test, low, low < 0 ? INT64_MAX : low, is_true ? ORDER_UNEQUAL : ORDER_EQUAL,
                 ref_immediate(0));
        if (node->op == IR_COMPARE && ir_type_is_float(node->type))
            add_fact(facts, scope, node->args[0], INT64_MIN, INT64_MAX,
                     orders_of_floats((Condition)node->detail) ^ (is_true ? 0 : ORDER_ANY_OF_FLOATS), node->args[1]);
        return;
    }
    Orders orders = orders_of((Condition)node->detail) ^ (is_true ? 0 : ORDER_ANY);
    Ref left = node->args[0], right = node->args[1];
    if (ref_kind(right) != REF_IMMEDIATE || (orders != ORDER_EQUAL && orders != ORDER_UNEQUAL))
        add_comparison(facts, scope, node, orders);
    else if (orders == ORDER_EQUAL)
        add_fact(facts, scope, left, ref_immediate_value(right), ref_immediate_value(right), orders, right);
    else
        add_fact(facts, scope, left, INT64_MIN, INT64_MAX, orders, right);
}
