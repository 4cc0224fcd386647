// Chooses which nodes become parts of the instruction of another. It goes backward, so that it meets a node after all
// of its users, and can drop it if each has taken a copy.
//
// The runs that the selector makes one instruction of, each with an address before its LOAD or STORE:
//   LOAD, operation                    LOAD, operation, STORE, [COMPARE]
//   [LOAD or NARROW], [AND], COMPARE   [shift], AND, COMPARE
// A COMPARE may go on to a BRANCH or a SELECT. Any other run is still right, but its nodes need scratch registers.
#include "x64/preparer.h"
#include "x64/selector.h"

// ---- Nodes and their uses

static void count_arguments(Preparer *p, const Node *node, int change) {
    for (int i = 0; i < 3; i++)
        facts_of(p, node->args[i])->uses += (uint32_t)change;
}

Ref x64_new_node(Preparer *p, Node node) {
    count_arguments(p, &node, 1);
    Ref ref = graph_new_node(p->graph, node);
    VEC_PUSH(&p->arena, &p->facts, (NodeFacts){0});
    return ref;
}

static bool is_removable(const Node *node) {
    return (node_traits(node) & (OP_VALUE | OP_EFFECT)) == OP_VALUE && node->op != IR_ASM_OUTPUT &&
           node->op != IR_PHI && !is_high_product(node);
}

// What is left with no use goes at once, as far as it is a chain, so that its operands are seen to have fewer.
static void release(Preparer *p, Ref ref) {
    while (!--facts_of(p, ref)->uses && node_at(p, ref)->block && is_removable(node_at(p, ref))) {
        Node node = *node_at(p, ref);
        graph_remove(p->graph, ref);
        int longer = facts_of(p, node.args[1])->uses == 1;
        count_arguments(p, &node, -1);
        ref = node.args[longer];
        facts_of(p, ref)->uses++;
    }
}

void x64_set_argument(Preparer *p, Ref user, int position, Ref value) {
    Ref old = node_at(p, user)->args[position];
    node_at(p, user)->args[position] = value;
    facts_of(p, value)->uses++;
    release(p, old);
}

void x64_fold(Preparer *p, Ref ref) {
    graph_move_before(p->graph, ref, p->first);
    facts_of(p, ref)->is_folded = true;
    p->first = ref;
}

static Ref fold_copy(Preparer *p, Ref user, int position) {
    Ref ref = node_at(p, user)->args[position];
    if (facts_of(p, ref)->uses > 1) {
        ref = x64_new_node(p, *node_at(p, ref));
        x64_set_argument(p, user, position, ref);
    }
    x64_fold(p, ref);
    return ref;
}

// ---- Facts

static void count_phi_uses(Preparer *p, const Block *block) {
    EACH_PHI(phi, p->graph, block) {
        Ref *inputs = graph_phi_inputs(p->graph, phi);
        for (uint32_t i = 0; i < block->predecessors.count; i++) {
            inputs[i] = graph_resolve(p->graph, inputs[i]);
            facts_of(p, inputs[i])->uses++;
            facts_of(p, inputs[i])->is_used_afar = true;
        }
    }
}

static ALWAYS_INLINE bool may_write(const Preparer *p, const Node *node) {
    if (LIKELY(!(node_traits(node) & OP_EFFECT)) && node->op != IR_ASM)
        return false;
    return node->op == IR_ASM ? graph_asm_has_effect(p->graph, node) : node->op != IR_SECOND_RESULT;
}

// Until its own turn, a node's `stretch` is that of the user that was met last.
static ALWAYS_INLINE void note_use(Preparer *p, Ref *ref, uint32_t stretch, bool is_address) {
    if (!ref_is_node(*ref))
        return;
    *ref = graph_resolve(p->graph, *ref);
    NodeFacts *facts = facts_of(p, *ref);
    facts->is_used_afar |= facts->stretch && facts->stretch != stretch;
    facts->stretch = stretch;
    facts->uses++;
    facts->address_uses += is_address;
}

typedef struct {
    uint32_t position, epoch, stretch;
} Counters;

static void find_facts_in(Preparer *p, const Block *block, Counters *counters) {
    uint32_t position = counters->position, epoch = counters->epoch + 1, stretch = counters->stretch + 1;
    Node *node;
    for (Ref ref = block->last; ref.bits && (node = &p->graph->nodes.items[ref_index(ref)])->op != IR_PHI;
         ref = node->previous) {
        NodeFacts *facts = &p->facts.items[ref_index(ref)];
        facts->is_used_afar |= facts->stretch != stretch;
        facts->stretch = stretch += node->op == IR_CALL;
        facts->epoch = epoch += may_write(p, node);
        facts->position = ++position;
        facts->is_only_address = facts->address_uses == facts->uses;
        bool is_sum = node->op == IR_ADD || node->op == IR_INDEX, is_part = is_sum && facts->is_only_address;
        if (is_sum && is_constant_sum(node) && !is_part)
            p->has_steps[block->id] |= facts_of(p, graph_resolve(p->graph, node->args[0]))->stretch > counters->stretch;
        note_use(p, &node->args[0], stretch, is_part || ir_is_access(node->op));
        note_use(p, &node->args[1], stretch, is_part);
        note_use(p, &node->args[2], stretch, false);
    }
    *counters = (Counters){position, epoch, stretch};
}

// It also settles the graph.
static void find_facts(Preparer *p) {
    Graph *graph = p->graph;
    VEC_EACH(block, &graph->order)
        count_phi_uses(p, *block);
    Counters counters = {0};
    for (uint32_t rank = graph->order.count; rank--;)
        find_facts_in(p, graph->order.items[rank], &counters);
    graph->has_replacements = false;
}

// ---- Loads

static bool is_only_operand(const Preparer *p, Ref ref, IrOp op, IrType type) {
    return node_at(p, ref)->op == op && node_at(p, ref)->type == type && facts_of(p, ref)->uses == 1;
}

// Whether it is a load that can wait for the root.
static bool can_delay(const Preparer *p, Ref ref) {
    return node_at(p, ref)->op == IR_LOAD && facts_of(p, ref)->uses == 1 && facts_of(p, ref)->epoch == p->epoch;
}

static bool is_whole_load(const Preparer *p, Ref ref, IrType type) {
    return can_delay(p, ref) && node_at(p, ref)->type == type;
}

static void fold_load(Preparer *p, Ref load) {
    x64_fold(p, load);
    x64_fold_address(p, load);
}

static void swap_arguments(Node *node) {
    Ref first = node->args[0];
    node->args[0] = node->args[1];
    node->args[1] = first;
}

static bool fold_second_operand(Preparer *p, Ref ref) {
    Node *node = node_at(p, ref);
    if (node_traits(node) & OP_COMMUTES && !is_whole_load(p, node->args[1], node->type) &&
        graph_block_of(p->graph, node->args[1]) && is_whole_load(p, node->args[0], node->type))
        swap_arguments(node);
    if (!is_whole_load(p, node->args[1], node->type))
        return false;
    fold_load(p, node->args[1]);
    return true;
}

// ---- Stores

static bool reads_same_place(const Preparer *p, Ref ref, const Node *store) {
    const Node *load = node_at(p, ref);
    return can_delay(p, ref) && ref_equal(load->args[0], store->args[0]) && load->detail == store->detail &&
           ir_type_size(load->type) == ir_type_size(store->type);
}

// The load whose place the store changes by one operation; or NO_REF.
static Ref updated_load(const Preparer *p, const Node *store, uint32_t uses) {
    Node *change = node_at(p, store->args[1]);
    if (store->op != IR_STORE || !x64_updates_memory(change->op) || facts_of(p, store->args[1])->uses != uses ||
        change->type != (store->type == IR_I64 ? IR_I64 : IR_I32) || ir_type_size(store->type) > 8)
        return NO_REF;
    if (node_traits(change) & OP_COMMUTES && reads_same_place(p, change->args[1], store))
        swap_arguments(change);
    return reads_same_place(p, change->args[0], store) ? change->args[0] : NO_REF;
}

static void fold_update(Preparer *p, Ref store, Ref load) {
    x64_fold(p, node_at(p, store)->args[1]);
    x64_fold(p, load);
    x64_set_argument(p, load, 0, ref_immediate(0));
    x64_fold_address(p, store);
    x64_set_argument(p, load, 0, node_at(p, store)->args[0]);
    node_at(p, load)->detail = node_at(p, store)->detail;
}

static void fold_store(Preparer *p) {
    Ref store = p->root;
    const Node *value = node_at(p, node_at(p, store)->args[1]);
    if (value->op == IR_NARROW && ir_type_size(value->type) >= ir_type_size(node_at(p, store)->type))
        x64_set_argument(p, store, 1, value->args[0]);
    Ref load = updated_load(p, node_at(p, store), 1);
    if (load.bits)
        fold_update(p, store, load);
    else
        x64_fold_address(p, store);
}

// As in `if (--object->references == 0)`.
static bool fold_tested_update(Preparer *p, const Node *compare) {
    Ref store = node_at(p, p->first)->previous;
    const Node *node = node_at(p, store);
    if (node->op != IR_STORE || node->type != compare->type || !ref_equal(node->args[1], compare->args[0]) ||
        !x64_is_told_by_flags(compare->detail, compare->args[1]))
        return false;
    uint32_t epoch = p->epoch;
    p->epoch = facts_of(p, store)->epoch;
    Ref load = updated_load(p, node, 2);
    p->epoch = epoch;
    if (load.bits) {
        x64_fold(p, store);
        fold_update(p, store, load);
    }
    return load.bits;
}

// ---- Comparisons

static bool is_narrow_value(const Preparer *p, Ref ref) {
    const Node *node = node_at(p, ref);
    return ir_type_is_narrow(node->type) &&
           (node->op == IR_NARROW ? facts_of(p, ref)->uses == 1 && !facts_of(p, ref)->is_used_afar : can_delay(p, ref));
}

static void fold_narrow_value(Preparer *p, Ref ref) {
    x64_fold(p, ref);
    if (node_at(p, ref)->op == IR_LOAD)
        x64_fold_address(p, ref);
}

static bool is_one(Ref ref) {
    return ref_equal(ref, ref_immediate(1));
}

static bool is_variable_shift(const Preparer *p, Ref ref, IrOp op, IrType type) {
    return is_only_operand(p, ref, op, type) && !facts_of(p, ref)->is_used_afar &&
           graph_block_of(p->graph, node_at(p, ref)->args[1]);
}

static void fold_test(Preparer *p, Ref mask) {
    Node *node = node_at(p, mask);
    IrType type = node->type;
    if (is_one(node->args[1]) &&
        (is_variable_shift(p, node->args[0], IR_LSHR, type) || is_variable_shift(p, node->args[0], IR_ASHR, type))) {
        x64_fold(p, node->args[0]);
        return;
    }
    for (int i = 0; i < 2; i++) {
        if (is_variable_shift(p, node->args[i], IR_SHL, type) && is_one(node_at(p, node->args[i])->args[0])) {
            x64_fold(p, node->args[i]);
            return;
        }
    }
    if (is_whole_load(p, node->args[1], type))
        swap_arguments(node);
    if (is_whole_load(p, node->args[0], type))
        fold_load(p, node->args[0]);
    else if (type == IR_I32 && ref_kind(node->args[1]) == REF_IMMEDIATE && is_narrow_value(p, node->args[0]))
        fold_narrow_value(p, node->args[0]);
}

// With a constant for its mask, it costs no more to test again than to keep the outcome.
static bool can_test(const Preparer *p, const Node *compare) {
    const Node *mask = node_at(p, compare->args[0]);
    const NodeFacts *facts = facts_of(p, compare->args[0]);
    return (compare->detail == COND_EQ || compare->detail == COND_NE) && ref_is_zero(compare->args[1]) &&
           is_only_operand(p, compare->args[0], IR_AND, compare->type) &&
           (!facts->is_used_afar || ref_kind(mask->args[1]) == REF_IMMEDIATE);
}

static void fold_compared(Preparer *p, Ref ref) {
    Node compare = *node_at(p, ref);
    Ref left = compare.args[0], right = compare.args[1];
    if (ir_type_size(compare.type) > 8)
        return;
    if (ir_type_is_float(compare.type)) {
        bool is_less = compare.detail == COND_LT || compare.detail == COND_LE || compare.detail == COND_BELOW ||
                       compare.detail == COND_BELOW_OR_EQUAL;
        if (is_whole_load(p, compare.args[!is_less], compare.type))
            fold_load(p, compare.args[!is_less]);
    } else if (node_at(p, p->root)->op == IR_BRANCH && fold_tested_update(p, &compare)) {
        return;
    } else if (can_test(p, &compare)) {
        x64_fold(p, left);
        fold_test(p, left);
    } else if (is_whole_load(p, right, compare.type)) {
        fold_load(p, right);
    } else if (is_whole_load(p, left, compare.type)) {
        fold_load(p, left);
    } else if (compare.type == IR_I32 && ref_kind(right) == REF_IMMEDIATE && is_narrow_value(p, left)) {
        fold_narrow_value(p, left);
    } else if (compare.type == IR_I32 && node_at(p, left)->op == IR_LOAD && node_at(p, right)->op == IR_LOAD &&
               node_at(p, left)->type == node_at(p, right)->type) {
        if (is_narrow_value(p, right) || is_narrow_value(p, left))
            fold_narrow_value(p, is_narrow_value(p, right) ? right : left);
    }
}

// Comparing again keeps two values alive in place of one, which does not pay for one that was moved out of a loop.
static bool should_compare_again(const Preparer *p, Ref ref) {
    const Node *node = node_at(p, ref);
    if (node->op != IR_COMPARE || ir_type_size(node->type) > 8)
        return false;
    const Block *block = graph_block_of(p->graph, ref);
    if (block == p->block || (ir_type_is_word(node->type) && ref_kind(node->args[1]) == REF_IMMEDIATE))
        return true;
    return block->loop == p->block->loop;
}

static void fold_condition(Preparer *p) {
    Ref condition = node_at(p, p->root)->args[0];
    if (!should_compare_again(p, condition)) {
        Node test = {IR_COMPARE, IR_I32, COND_NE, {condition, ref_immediate(0)}, .loc = node_at(p, p->root)->loc};
        x64_set_argument(p, p->root, 0, x64_new_node(p, test));
    }
    fold_compared(p, fold_copy(p, p->root, 0));
}

// A comparison whose outcome is the carry flag can be added as that.
static bool fold_carry(Preparer *p) {
    Node *sum = node_at(p, p->root);
    if (sum->op == IR_ADD && node_at(p, sum->args[0])->op == IR_COMPARE && ref_is_node(sum->args[1]))
        swap_arguments(sum);
    Ref ref = sum->args[1];
    Node *compare = node_at(p, ref);
    if (compare->op != IR_COMPARE || !ir_type_is_word(compare->type) || compare->detail < COND_BELOW ||
        facts_of(p, ref)->uses != 1 || facts_of(p, ref)->is_used_afar)
        return false;
    if (compare->detail == COND_ABOVE || compare->detail == COND_BELOW_OR_EQUAL) {
        if (!ref_is_node(compare->args[1]))
            return false;
        swap_arguments(compare);
        compare->detail = compare->detail == COND_ABOVE ? COND_BELOW : COND_ABOVE_OR_EQUAL;
    }
    x64_fold(p, ref);
    fold_compared(p, ref);
    return true;
}

// ---- The walk

static bool is_frame_address(const Node *node) {
    return is_constant_sum(node) && ref_kind(node->args[0]) == REF_SLOT;
}

// An address in the frame is quicker to make again than to keep.
static void fold_frame_address(Preparer *p, Ref user, int position) {
    if (is_frame_address(node_at(p, node_at(p, user)->args[position])))
        fold_copy(p, user, position);
}

static void fold_source(Preparer *p, IrType type) {
    Ref source = node_at(p, p->root)->args[0];
    if (is_whole_load(p, source, type))
        fold_load(p, source);
}

static bool fold_complement(Preparer *p) {
    const Node *node = node_at(p, p->root);
    for (int i = 0; i < 2 && features_have(p->graph->header.features, FEATURE_BMI); i++) {
        if (is_only_operand(p, node->args[i], IR_NOT, node->type) && !facts_of(p, node->args[i])->is_used_afar) {
            x64_fold(p, node->args[i]);
            return true;
        }
    }
    return false;
}

// The place of the highest bit is what BSR gives, and the selector looks for that as an XOR.
static void spell_highest_bit(const Preparer *p, Node *difference) {
    const Node *zeros = node_at(p, difference->args[1]);
    if (zeros->op != IR_CLZ || features_have(p->graph->header.features, FEATURE_LZCNT) ||
        !ref_equal(difference->args[0], ref_immediate(8 * (int32_t)ir_type_size(zeros->type) - 1)))
        return;
    swap_arguments(difference);
    difference->op = IR_XOR;
    difference->args[2] = NO_REF;
}

// As in `(unsigned char)*text`.
static void load_narrower(Preparer *p, Node *narrow) {
    Node load = *node_at(p, narrow->args[0]);
    if (!can_delay(p, narrow->args[0]) || ir_type_size(load.type) < ir_type_size(narrow->type))
        return;
    narrow->op = IR_LOAD;
    narrow->detail = load.detail;
    x64_set_argument(p, p->root, 0, load.args[0]);
}

static void fold_into_root(Preparer *p) {
    Ref root = p->root;
    if (node_at(p, root)->op == IR_NARROW)
        load_narrower(p, node_at(p, root));
    if (node_at(p, root)->op == IR_INDEX && node_at(p, root)->detail == 1) {
        node_at(p, root)->op = IR_ADD;
        node_at(p, root)->detail = 0;
    }
    Node node = *node_at(p, root);
    if (ir_is_access(node.op)) {
        node.op == IR_STORE ? fold_store(p) : x64_fold_address(p, root);
        return;
    }
    if (ir_type_size(node.type) > 8)
        return;
    switch (node.op) {
    case IR_ADD:
        if (!fold_carry(p) && !fold_second_operand(p, root))
            x64_fold_sum(p);
        break;
    case IR_SUB:
        spell_highest_bit(p, node_at(p, root));
        if (!fold_carry(p))
            fold_second_operand(p, root);
        break;
    case IR_INDEX: x64_fold_sum(p); break;
    case IR_AND:
        if (!fold_complement(p))
            fold_second_operand(p, root);
        break;
    case IR_MUL:
    case IR_OR:
    case IR_XOR:
    case IR_FADD:
    case IR_FSUB:
    case IR_FMUL:
    case IR_FDIV: fold_second_operand(p, root); break;
    case IR_SIGN_EXTEND:
        if (is_narrow_value(p, node.args[0]))
            fold_narrow_value(p, node.args[0]);
        else
            fold_source(p, IR_I32);
        break;
    case IR_FROM_SIGNED:
    case IR_BITCAST:
        if (ir_type_size((IrType)node.detail) <= 8)
            fold_source(p, (IrType)node.detail);
        break;
    case IR_ZERO_EXTEND: fold_source(p, IR_I32); break;
    case IR_JUMP_INDIRECT: fold_source(p, IR_I64); break;
    case IR_COMPARE: fold_compared(p, root); break;
    case IR_BRANCH:
    case IR_SELECT: fold_condition(p); break;
    case IR_COPY: fold_frame_address(p, root, 1); FALLTHROUGH;
    case IR_ZERO: fold_frame_address(p, root, 0); break;
    default: break;
    }
}

static ALWAYS_INLINE bool can_join_chain(const Preparer *p, const Node *node) {
    return ir_type_size(node->type) <= 8 && !x64_clobbers(p->graph, node);
}

// The node before the run, if only the root uses it and overwrites it; or NO_REF.
static ALWAYS_INLINE Ref overwritten_operand(Preparer *p) {
    Node *root = node_at(p, p->root);
    Ref ref = node_at(p, p->first)->previous;
    if (!x64_works_in_place(root->op) || facts_of(p, ref)->uses != 1 || !ref.bits)
        return NO_REF;
    const Node *node = node_at(p, ref);
    bool is_plain = x64_works_in_place(node->op) || node->op == IR_LOAD || node->op == IR_INDEX ||
                    node->op == IR_NARROW || node->op == IR_SIGN_EXTEND || node->op == IR_ZERO_EXTEND ||
                    node->op == IR_FROM_SIGNED;
    bool would_read_more = node->op == IR_LOAD && node->type == IR_I32 && root->type == IR_I64;
    if (!is_plain || would_read_more || !can_join_chain(p, node) || !can_join_chain(p, root))
        return NO_REF;
    if (ref_equal(root->args[1], ref) && node_traits(root) & OP_COMMUTES && graph_block_of(p->graph, root->args[0]))
        swap_arguments(root);
    return ref_equal(root->args[0], ref) ? ref : NO_REF;
}

// Steps that each overwrite the result of the one before all work in the home of the last, so none needs a copy.
static void fold_chain(Preparer *p) {
    enum { LONGEST_CHAIN = 6 };
    Ref last = p->root;
    fold_into_root(p);
    for (int length = 1; length < LONGEST_CHAIN; length++) {
        Ref operand = overwritten_operand(p);
        if (!operand.bits)
            break;
        facts_of(p, operand)->is_folded = true;
        p->root = p->first = operand;
        fold_into_root(p);
    }
    p->root = last;
}

// Has the end of the block take the new value of a loop's variable in place of the old one, where that costs nothing.
static void use_after_step(Preparer *p, Ref step) {
    Ref old = node_at(p, step)->args[0];
    for (Ref ref = facts_of(p, p->block->last)->next_user; ref.bits; ref = node_at(p, ref)->next) {
        Node *node = node_at(p, ref), *load = node_at(p, node->next);
        if (ref_equal(node->args[0], old) && x64_adjust_to_step(node, node_at(p, step))) {
            x64_set_argument(p, ref, 0, step);
        } else if (node->op == IR_INDEX && ref_equal(node->args[1], old) && load->op == IR_LOAD &&
                   ref_equal(load->args[0], ref) && facts_of(p, ref)->uses == 1) {
            int64_t displacement =
                load->detail - (int64_t)node->detail * ref_immediate_value(node_at(p, step)->args[1]);
            if (displacement != (int16_t)displacement)
                continue;
            load->detail = (int16_t)displacement;
            x64_set_argument(p, ref, 1, step);
        }
    }
}

// Moves a step of a variable past the other uses of its old value, so that the two can share a register.
static bool sink_step(Preparer *p) {
    Ref ref = p->root, old = node_at(p, ref)->args[0];
    if (!is_constant_sum(node_at(p, ref)) || !ref_is_node(old))
        return false;
    if (node_at(p, old)->op == IR_PHI && p->block->loop && facts_of(p, ref)->is_used_afar)
        use_after_step(p, ref);
    Ref place = facts_of(p, ref)->next_user, old_place = facts_of(p, old)->next_user;
    if (node_at(p, place)->block != p->block->id)
        place = facts_of(p, p->block->last)->next_user;
    if (node_at(p, old_place)->block != p->block->id ||
        facts_of(p, old_place)->position <= facts_of(p, place)->position)
        return false;
    graph_move_before(p->graph, ref, place);
    facts_of(p, ref)->position = facts_of(p, place)->position;
    return true;
}

static void note_next_user(Preparer *p, Ref last) {
    facts_of(p, p->first)->position = facts_of(p, p->root)->position;
    facts_of(p, last)->next_user = p->first; // for a terminator
    for (Ref ref = p->first, end = node_at(p, last)->next; !ref_equal(ref, end); ref = node_at(p, ref)->next)
        for (int i = 0; i < 3; i++)
            facts_of(p, node_at(p, ref)->args[i])->next_user = p->first;
}

static void fold_into_group(Preparer *p) {
    p->root = p->first = graph_group_first(p->graph, p->root);
    if (is_high_product(node_at(p, p->root)))
        fold_second_operand(p, p->root);
    for (Ref each = p->root; node_is_argument(node_at(p, each)); each = node_at(p, each)->next)
        fold_frame_address(p, each, 0);
}

static ALWAYS_INLINE bool may_end_group(const Node *node) {
    return node->op == IR_CALL || node->op == IR_SECOND_RESULT || node->op == IR_ASM || node->op == IR_ASM_OUTPUT;
}

static void prepare_block(Preparer *p, Block *block) {
    p->block = block;
    bool has_steps = p->has_steps[block->id];
    const Loop *outer = block->loop ? x64_loop_to_hoist_from(block) : NULL;
    for (Ref ref = block->last, previous; ref.bits; ref = previous) {
        const Node *node = &p->graph->nodes.items[ref_index(ref)];
        const NodeFacts *facts = &p->facts.items[ref_index(ref)];
        if (node->op == IR_PHI)
            return;
        previous = node->previous;
        p->root = p->first = ref;
        p->epoch = facts->epoch;
        if (!facts->uses && is_removable(node)) {
            count_arguments(p, node, -1);
            graph_remove(p->graph, ref);
            continue;
        }
        if (has_steps && sink_step(p))
            continue;
        if (may_end_group(node))
            fold_into_group(p);
        else
            fold_chain(p);
        if (outer)
            x64_hoist_constants(p, outer, ref);
        if (has_steps)
            note_next_user(p, ref);
        previous = node_at(p, p->first)->previous;
    }
}

bool *x64_prepare(Graph *graph, Arena *arena, Arena scratch) {
    graph->header.is_prepared = true;
    x64_share_results(graph, scratch);
    x64_follow_steps(graph, scratch);
    x64_drop_conversions(graph, scratch);
    Preparer p = {.graph = graph, .arena = scratch};
    p.offers = ARENA_ARRAY(&p.arena, Offers, graph->loops.count + 1);
    p.has_steps = ARENA_ARRAY(&p.arena, bool, graph->blocks.count);
    p.facts.count = graph->nodes.count;
    p.facts.capacity = p.facts.count + p.facts.count / 8;
    p.facts.items = ARENA_ARRAY(&p.arena, NodeFacts, p.facts.capacity);
    find_facts(&p);
    for (uint32_t rank = graph->order.count; rank--;)
        prepare_block(&p, graph->order.items[rank]);

    bool *is_folded = ARENA_ARRAY_UNSET(arena, bool, graph->nodes.count);
    for (uint32_t index = 0; index < graph->nodes.count; index++)
        is_folded[index] = p.facts.items[index].is_folded;
    return is_folded;
}
