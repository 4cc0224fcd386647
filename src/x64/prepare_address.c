// Gathers sums into the machine's form of an address, for memory operands and for LEA.
#include "x64/preparer.h"

enum {
    MOST_STEPS = 6,
    LARGEST_DISPLACEMENT = 1 << 28, // which leaves room for a place in the frame
    LARGEST_OFFSET = INT16_MAX - 64,
    MOST_COPIES = 4,
};

// base + index * scale + displacement
typedef struct {
    Ref base, index;
    int scale;
    int64_t displacement;
    IrType type;
    bool is_for_access;
    unsigned absorbed; // how many nodes it stands for
} Sum;

static bool is_fixed_place(Ref ref) {
    return ref_kind(ref) == REF_SLOT || (ref_kind(ref) == REF_SYMBOL && ref_symbol_is_local(ref));
}

// What was moved out of a loop should stay there.
static bool runs_as_often(const Preparer *p, Ref ref) {
    return graph_block_of(p->graph, ref)->loop == p->block->loop;
}

// In all of the loop that the walk is in.
static bool lives_anyway(const Preparer *p, Ref ref) {
    const Block *block = graph_block_of(p->graph, ref);
    const Loop *loop = p->block->loop;
    return block && loop && (!loop_contains(loop, block) || (block == loop->header && node_at(p, ref)->op == IR_PHI));
}

// Whether the operands of this node should take its place. It goes once each of its users has taken them.
static bool can_absorb(const Preparer *p, const Sum *sum, Ref ref, bool adds_register) {
    const NodeFacts *facts = facts_of(p, ref);
    if (node_at(p, ref)->type != sum->type)
        return false;
    if (!sum->is_for_access)
        return facts->uses == 1 && node_at(p, ref)->block == p->block->id && !(adds_register && facts->is_used_afar);
    if (!facts->is_only_address)
        return false;
    const Ref *args = node_at(p, ref)->args;
    bool repeats_symbol = ref_kind(args[0]) == REF_SYMBOL || ref_kind(args[1]) == REF_SYMBOL;
    if (adds_register && repeats_symbol && facts->uses > 2 && !p->block->loop) // each copy would take a LEA
        return false;
    if (!adds_register || (facts->uses <= MOST_COPIES && !facts->is_used_afar))
        return true;
    return runs_as_often(p, ref) && (facts->uses == 1 || (lives_anyway(p, args[0]) && lives_anyway(p, args[1])));
}

static bool displace(Sum *sum, Ref number, int scale) {
    int64_t total = sum->displacement + (int64_t)ref_immediate_value(number) * scale;
    if (total < -LARGEST_DISPLACEMENT || total > LARGEST_DISPLACEMENT)
        return false;
    sum->displacement = total;
    return true;
}

// 0 unless the node is a small multiple of its first argument.
static int scale_of(const Sum *sum, const Node *node) {
    int32_t number = ref_immediate_value(node->args[1]);
    if (node->type != sum->type || ref_kind(node->args[1]) != REF_IMMEDIATE)
        return 0;
    if (node->op == IR_SHL)
        return number >= 1 && number <= 3 ? 1 << number : 0;
    return node->op == IR_MUL && (number == 2 || number == 4 || number == 8) ? number : 0;
}

static void take_terms(const Preparer *p, Sum *sum, const Node *node) {
    Ref left = node->args[0], right = node->args[1];
    sum->scale = node->op == IR_INDEX ? node->detail : 1;
    bool prefers_left =
        (scale_of(sum, node_at(p, left)) || node_at(p, left)->op == IR_MUL) && !scale_of(sum, node_at(p, right));
    bool swaps = sum->scale == 1 && (!ref_is_node(right) || prefers_left);
    sum->base = swaps ? right : left;
    sum->index = swaps ? left : right;
}

static bool has_two_terms(const Preparer *p, const Node *node) {
    return (node->op == IR_ADD || node->op == IR_INDEX) && !graph_is_constant(p->graph, node->args[0]) &&
           !graph_is_constant(p->graph, node->args[1]);
}

static bool refine_base(const Preparer *p, Sum *sum) {
    const Node *node = node_at(p, sum->base);
    if (is_constant_sum(node)) {
        bool is_free = is_fixed_place(node->args[0]) && (!sum->index.bits || ref_kind(node->args[0]) == REF_SLOT);
        if (!(is_free ? node->type == sum->type : can_absorb(p, sum, sum->base, false)) ||
            !displace(sum, node->args[1], 1))
            return false;
        sum->base = node->args[0];
        return true;
    }
    if (sum->index.bits || !has_two_terms(p, node))
        return false;
    bool is_in_frame = ref_kind(node->args[0]) == REF_SLOT || ref_kind(node->args[1]) == REF_SLOT;
    if (!can_absorb(p, sum, sum->base, !is_in_frame))
        return false;
    take_terms(p, sum, node);
    return true;
}

static bool refine_index(const Preparer *p, Sum *sum) {
    const Node *node = node_at(p, sum->index);
    const NodeFacts *facts = facts_of(p, sum->index);
    int scale = scale_of(sum, node) * sum->scale;
    if (scale && scale <= 8 && ref_is_node(node->args[0]) && (facts->uses == 1 || facts->is_only_address))
        sum->scale = scale;
    else if (!is_constant_sum(node) || !ref_is_node(node->args[0]) || !can_absorb(p, sum, sum->index, false) ||
             !displace(sum, node->args[1], sum->scale))
        return false;
    sum->index = node->args[0];
    return true;
}

static void refine(const Preparer *p, Sum *sum) {
    while (sum->absorbed < MOST_STEPS && (refine_base(p, sum) || (sum->index.bits && refine_index(p, sum))))
        sum->absorbed++;
}

// An element of 12, 24 or 40 bytes takes one LEA and a scale.
static bool split_product(Preparer *p, Sum *sum) {
    Node *product = node_at(p, sum->index);
    int32_t factor = ref_immediate_value(product->args[1]);
    if (product->op != IR_MUL || product->type != sum->type || ref_kind(product->args[1]) != REF_IMMEDIATE ||
        sum->scale != 1 || facts_of(p, sum->index)->uses != 1 || factor <= 0)
        return false;
    int scale = factor & -factor, odd = factor / scale;
    if (scale == 1 || scale > 8 || (odd != 3 && odd != 5 && odd != 9))
        return false;
    product->args[1] = ref_immediate(odd);
    sum->scale = scale;
    return true;
}

static Node index_node(const Sum *sum, SrcLoc loc) {
    return (Node){IR_INDEX, sum->type, (int16_t)sum->scale, {sum->base, sum->index}, .loc = loc};
}

void x64_fold_address(Preparer *p, Ref access) {
    Node node = *node_at(p, access);
    Sum sum = {node.args[0], .displacement = node.detail, .type = IR_I64, .is_for_access = true};
    refine(p, &sum);
    if (!sum.absorbed)
        return;
    if (sum.absorbed == 1 && sum.index.bits && facts_of(p, node.args[0])->uses == 1)
        split_product(p, &sum);
    Ref indexed = sum.index.bits ? x64_new_node(p, index_node(&sum, node.loc)) : sum.base, pointer = indexed;
    bool is_far = sum.displacement < -LARGEST_OFFSET || sum.displacement > LARGEST_OFFSET;
    if (is_far) {
        pointer = x64_new_node(
            p, (Node){IR_ADD, IR_I64, .args = {indexed, ref_immediate((int32_t)sum.displacement)}, .loc = node.loc});
        x64_fold(p, pointer);
    }
    if (sum.index.bits)
        x64_fold(p, indexed);
    node_at(p, access)->detail = (int16_t)(is_far ? 0 : sum.displacement);
    x64_set_argument(p, access, 0, pointer);
}

bool x64_fold_sum(Preparer *p) {
    Ref root = p->root;
    Node node = *node_at(p, root);
    Sum sum = {node.args[0], .type = node.type};
    if (has_two_terms(p, &node))
        take_terms(p, &sum, &node);
    else if (!is_constant_sum(&node) || !displace(&sum, node.args[1], 1))
        return false;
    refine(p, &sum);
    if (!sum.index.bits || !(sum.absorbed || split_product(p, &sum)))
        return false;
    Node whole = index_node(&sum, node.loc);
    if (sum.displacement) {
        Ref indexed = x64_new_node(p, whole);
        x64_fold(p, indexed);
        whole = (Node){IR_ADD, .args = {indexed, ref_immediate((int32_t)sum.displacement)}};
    }
    node_at(p, root)->op = whole.op;
    node_at(p, root)->detail = whole.detail;
    node_at(p, root)->args[2] = NO_REF;
    facts_of(p, whole.args[1])->uses++; // or it could go with the old first argument
    x64_set_argument(p, root, 0, whole.args[0]);
    x64_set_argument(p, root, 1, whole.args[1]);
    facts_of(p, whole.args[1])->uses--;
    return true;
}
