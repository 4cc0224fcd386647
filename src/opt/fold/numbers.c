#include "opt/fold/numbers.h"

enum { MOST_PROBES = 8 };

Numbers numbers_new(Graph *graph, Arena *arena) {
    uint32_t size = 1U << (32 - __builtin_clz(graph->nodes.count / 2 + MOST_PROBES));
    return (Numbers){graph, NULL, ARENA_ARRAY(arena, Ref, size), size - 1, {NO_REF}};
}

// Two operands count alike in either order.
static ALWAYS_INLINE uint32_t hash_node(const Node *node) {
    uint64_t operands = (node->args[0].bits + 0x9e3779b9ULL) * (node->args[1].bits + 0x9e3779b9ULL);
    return (uint32_t)((operands + node->op) * 0x9e3779b97f4a7c15 >> 36);
}

static ALWAYS_INLINE bool is_same_operation(const Node *a, const Node *b) {
    return a->op == b->op && a->type == b->type && a->detail == b->detail;
}

// The walk never comes back to a subtree that it has left, so an entry that is not at hand is free.
static ALWAYS_INLINE bool is_at_hand(const Numbers *numbers, const Node *node) {
    return node->block && block_dominates(numbers->graph->blocks.items[node->block], numbers->block);
}

// ---- Single nodes

static ALWAYS_INLINE bool is_same_value(const Node *a, const Node *b) {
    if (!is_same_operation(a, b) || (!ir_takes_hint(a->op) && !ref_equal(a->args[2], b->args[2])))
        return false;
    return (ref_equal(a->args[0], b->args[0]) && ref_equal(a->args[1], b->args[1])) ||
           (node_traits(a) & OP_COMMUTES && ref_equal(a->args[0], b->args[1]) && ref_equal(a->args[1], b->args[0]));
}

Ref *numbers_find(Numbers *numbers, const Node *node) {
    uint32_t at = hash_node(node);
    Ref *entry;
    for (int probes = 0; entry = &numbers->entries[at++ & numbers->mask], entry->bits && probes < MOST_PROBES;
         probes++) {
        Node *old = graph_node(numbers->graph, *entry);
        if (!is_same_value(old, node))
            continue;
        if (!is_at_hand(numbers, old))
            break;
        if (!ref_equal(old->args[2], node->args[2])) {
            uint32_t shared = node_hint(old) & node_hint(node);
            old->args[2] = shared ? ref_number(shared) : NO_REF;
        }
        return entry;
    }
    *entry = NO_REF;
    return entry;
}

// ---- Phis

Ref numbers_find_phi(Numbers *numbers, Ref phi) {
    const Graph *graph = numbers->graph;
    const Ref *inputs = graph_phi_inputs(graph, phi);
    uint32_t count = numbers->block->predecessors.count, hash = 0;
    for (uint32_t i = 0; i < count; i++)
        hash = (hash + inputs[i].bits) * 0x9e3779b1;
    Ref *entry = &numbers->phis[hash >> 16 & (COUNT_OF(numbers->phis) - 1)];
    const Node *old = graph_node(graph, *entry);
    if (old->block == numbers->block->id && !ref_equal(*entry, phi) && old->type == graph_node(graph, phi)->type &&
        !memcmp(graph_phi_inputs(graph, *entry), inputs, count * sizeof *inputs))
        return *entry;
    *entry = phi;
    return NO_REF;
}

// ---- Groups

static const IrAsm *statement_of(const Graph *graph, const Node *node) {
    return &graph->asms.items[ref_index(node->args[0])];
}

static bool is_pure_group(const Graph *graph, const Node *node) {
    if (node->op == IR_CALL)
        return (node_hint(node) & (HINT_READS_NOTHING | HINT_FRESH_RESULT | HINT_NEVER_RETURNS)) == HINT_READS_NOTHING;
    const IrAsm *statement = statement_of(graph, node);
    for (uint32_t i = 0; i < statement->operand_count; i++)
        if (graph->asm_rules.items[statement->first_rule + i].kind == ASM_MEMORY)
            return false;
    return !(statement->flags & (ASM_VOLATILE | ASM_CLOBBERS_MEMORY));
}

static bool is_same_statement(const Graph *graph, const IrAsm *a, const IrAsm *b) {
    return str_equal(a->text, b->text) && a->operand_count == b->operand_count && a->flags == b->flags &&
           (!a->operand_count || !memcmp(&graph->asm_rules.items[a->first_rule], &graph->asm_rules.items[b->first_rule],
                                         a->operand_count * sizeof(AsmRule)));
}

// A block argument names memory, which may have changed.
static bool is_same_group(const Graph *graph, Ref a, Ref b) {
    Ref a_last = graph_group_last(graph, a), b_last = graph_group_last(graph, b);
    a = graph_group_first(graph, a);
    b = graph_group_first(graph, b);
    for (;; a = graph_node(graph, a)->next, b = graph_node(graph, b)->next) {
        const Node *x = graph_node(graph, a), *y = graph_node(graph, b);
        if (!is_same_operation(x, y) || x->op == IR_BLOCK_ARGUMENT || x->op == IR_CHAIN_ARGUMENT ||
            !(x->op == IR_ASM ? is_same_statement(graph, statement_of(graph, x), statement_of(graph, y))
                              : ref_equal(x->args[0], y->args[0])))
            return false;
        if (ref_equal(a, a_last) || ref_equal(b, b_last))
            return ref_equal(a, a_last) && ref_equal(b, b_last);
    }
}

static uint32_t hash_group(const Graph *graph, Ref ref) {
    const Node *node = graph_node(graph, ref);
    uint32_t hash = node->op == IR_CALL ? node->args[0].bits : (uint32_t)statement_of(graph, node)->text.length;
    for (Ref each = graph_group_first(graph, ref); !ref_equal(each, ref); each = graph_node(graph, each)->next)
        hash = hash * 31 + hash_node(graph_node(graph, each));
    return hash;
}

static void replace_group(Graph *graph, Ref ref, Ref by) {
    Ref end = graph_node(graph, graph_group_last(graph, ref))->next;
    by = graph_group_first(graph, by);
    for (Ref each = graph_group_first(graph, ref), next; !ref_equal(each, end); each = next) {
        next = graph_node(graph, each)->next;
        graph_replace(graph, each, by);
        by = graph_node(graph, by)->next;
    }
}

bool numbers_merge_group(Numbers *numbers, Ref ref) {
    Graph *graph = numbers->graph;
    const Node *node = graph_node(graph, ref);
    if (!is_pure_group(graph, node))
        return false;
    uint32_t at = hash_group(graph, ref);
    Ref *entry;
    for (int probes = 0; entry = &numbers->entries[at++ & numbers->mask], entry->bits && probes < MOST_PROBES;
         probes++) {
        const Node *old = graph_node(graph, *entry);
        if (old->op != node->op || !is_same_group(graph, *entry, ref))
            continue;
        if (!is_at_hand(numbers, old))
            break;
        replace_group(graph, ref, *entry);
        return true;
    }
    *entry = ref;
    return false;
}
