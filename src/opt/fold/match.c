// Applies the rules of rules.c: matches a pattern, checks a condition and builds a result, each by reading its term.
#include "opt/fold/folder.h"
#include "opt/fold/terms.h"

typedef struct {
    Folder *folder;
    IrType type;
    const uint8_t *at; // in the term that is being read
    Ref variables[3], constants[3];
    int scale;
    bool never_wraps; // by the hints of all that was matched
    Ref inspected;    // the last value whose Known was asked for
    Known known;
} Match;

static ALWAYS_INLINE Ref *binding(Match *m, uint8_t term) {
    return term >= C ? &m->constants[term - C] : &m->variables[term - X];
}

static ALWAYS_INLINE bool is_binary(IrOp op) {
    return ir_op_info(op).args[1] != ARG_NONE;
}

static ALWAYS_INLINE uint8_t shape_of(const Graph *graph, Ref ref) {
    if (ref_kind(ref) != REF_IMMEDIATE)
        return graph_node(graph, ref)->op == IR_CONSTANT ? C : graph_node(graph, ref)->op;
    int32_t value = ref_immediate_value(ref);
    return value == 0 ? ZERO : value == 1 ? ONE : value == -1 ? ONES : C;
}

// ---- Patterns

static bool bind(Match *m, uint8_t term, Ref ref) {
    Ref *bound = binding(m, term);
    *bound = bound->bits ? *bound : ref;
    return ref_equal(*bound, ref);
}

// A shift that has not been folded yet may have any count, and a conversion may be from an I128.
static bool is_as_rules_assume(const Graph *graph, const Node *node) {
    if (ir_op_info(node->op).args[1] == ARG_I32 && graph_is_constant(graph, node->args[1]))
        return (uint64_t)constant_right(graph, node) < (uint64_t)word_width(node->type);
    return ir_op_info(node->op).detail != DETAIL_TYPE || ir_type_is_word((IrType)node->detail);
}

static bool matches(Match *m, Ref ref) {
    const Graph *graph = m->folder->graph;
    uint8_t term = *m->at++;
    ref = graph_resolve(graph, ref);
    switch (term) {
    case X:
    case Y:
    case Z: return bind(m, term, ref);
    case C:
    case D:
    case E:
        m->never_wraps &= ref_kind(ref) == REF_IMMEDIATE; // or a sum of two might
        return graph_is_constant(graph, ref) && bind(m, term, ref);
    case ZERO:
    case ONE:
    case ONES: return shape_of(graph, ref) == term;
    case SAME: // the shape has said so
    case TERM_NONE: return true;
    default: break;
    }
    const Node *node = graph_node(graph, ref);
    if (node->op != term || !is_as_rules_assume(graph, node))
        return false;
    m->never_wraps &= node_hint(node) != 0;
    m->scale = term == IR_INDEX ? node->detail : m->scale;
    return matches(m, node->args[0]) && (!is_binary(term) || matches(m, node->args[1]));
}

// ---- Conditions

static const Known *known_variable(Match *m) {
    Ref ref = *binding(m, *m->at++);
    if (!ref_equal(ref, m->inspected)) {
        const Node *node = graph_node(m->folder->graph, ref);
        m->known = fold_known(m->folder, node->op == IR_NOP ? IR_I64 : node_value_type(node), ref);
        m->inspected = ref;
    }
    return &m->known;
}

static int64_t calculate(Match *m) {
    uint8_t term = *m->at++;
    switch (term) {
    case C:
    case D:
    case E: return (int64_t)graph_constant_bits(m->folder->graph, *binding(m, term));
    case ZERO: return 0;
    case ONE: return 1;
    case ONES: return -1;
    case WIDTH: return word_width(m->type);
    case SCALE: return m->scale;
    case IS_LAST: return m->folder->is_last;
    case TERM_BOTH: return calculate(m) ? calculate(m) : 0;
    case TERM_BITS: return (int64_t)known_variable(m)->bits;
    case TERM_LEAST: return known_variable(m)->low;
    case TERM_MOST: return known_variable(m)->high;
    default: break;
    }
    int64_t a = calculate(m), b = term >= IR_OP_COUNT || is_binary(term) ? calculate(m) : 0, result = 0;
    switch (term) {
    case TERM_EQUAL: return a == b;
    case TERM_BELOW: return (uint64_t)a < (uint64_t)b;
    case IR_AND: return a & b;
    default: evaluate_integers(term, term == IR_TRUNCATE ? IR_I32 : m->type, 0, a, b, &result); return result;
    }
}

// ---- Results

static Ref build(Match *m, IrType type) {
    uint8_t term = *m->at++;
    bool is_hinted = term == TERM_HINTED;
    term = is_hinted ? *m->at++ : term;
    switch (term) {
    case ZERO: return ref_immediate(0);
    case ONE: return ref_immediate(1);
    case ONES: return ref_immediate(-1);
    case SCALE: return ref_immediate(m->scale);
    default:
        if (term >= IR_OP_COUNT)
            return *binding(m, term);
    }
    OpInfo info = ir_op_info(term);
    type = term == IR_CTZ ? m->type : type; // it gives a count, but takes a constant of the rule's type
    IrType source = info.detail != DETAIL_TYPE ? type : type == IR_I32 ? IR_I64 : IR_I32;
    Node node = {term, (uint8_t)type, .detail = source != type ? source : 0};
    node.args[0] = build(m, source);
    if (is_binary(term))
        node.args[1] = build(m, info.args[1] == ARG_I32 ? IR_I32 : type);
    if (is_hinted && m->never_wraps)
        node.args[2] = ref_number(HINT_NO_SIGNED_WRAP);
    return fold_make(m->folder, node);
}

static Ref apply(Match *m, const Rule *rule, const Node *node, Ref left, Ref right) {
    memset(m->variables, 0, sizeof m->variables);
    memset(m->constants, 0, sizeof m->constants);
    m->scale = node->detail;
    m->never_wraps = node_hint(node) != 0;
    m->at = rule->left;
    if (!matches(m, left))
        return NO_REF;
    m->at = rule->right;
    if (!matches(m, right))
        return NO_REF;
    m->at = rule->condition;
    if (*m->at && !calculate(m))
        return NO_REF;
    m->at = rule->result;
    return build(m, m->type);
}

static ALWAYS_INLINE Ref try_rules(Match *m, Rules rules, const Node *node, Ref left, Ref right, uint16_t shape) {
    for (const Rule *rule = rules.items, *end = rule + rules.count; rule < end; rule++) {
        if (LIKELY((shape & rule->shape_mask) != rule->shape))
            continue;
        Ref value = apply(m, rule, node, left, right);
        if (value.bits)
            return value;
    }
    return NO_REF;
}

Ref fold_by_rules(Folder *f, const Node *node) {
    Rules rules = rules_for(node->op);
    if (!rules.count)
        return NO_REF;
    Match m;
    m.folder = f;
    m.type = node->type;
    m.inspected = NO_REF;
    Ref left = node->args[0], right = node->args[1];
    uint8_t left_shape = shape_of(f->graph, left), right_shape = shape_of(f->graph, right);
    right_shape = ref_equal(left, right) && right_shape < IR_OP_COUNT ? SAME : right_shape;
    Ref value = try_rules(&m, rules, node, left, right, (uint16_t)(left_shape | right_shape << 8));
    if (value.bits || !(node_traits(node) & OP_COMMUTES) || right_shape >= IR_OP_COUNT ||
        !(ir_op_info(right_shape).traits & OP_INTEGER))
        return value;
    return try_rules(&m, rules, node, right, left, (uint16_t)(right_shape | left_shape << 8));
}
