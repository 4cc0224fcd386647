// Turns a graph back into a flat function, which prints, and which the quick path can compile.
// Each phi gets a slot, which is stored on the edges and loaded at the top of the block.
#include "ir/build.h"
#include "ir/flow.h"

typedef struct {
    Graph *graph;
    Func *func;
    Ref *values, *phi_slots; // by node
} Writer;

static Label label_of(const Block *block) {
    return (Label){block->rank + 1};
}

static Ref value_of(const Writer *w, Ref ref) {
    return ref_is_node(ref) ? w->values[ref_index(ref)] : ref;
}

// Constants are written before each user, and so before all of a group.
static void write_constants(Writer *w, const Ref *args, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        const Node *node = graph_node(w->graph, args[i]);
        if (node->op != IR_CONSTANT)
            continue;
        uint64_t bits = graph_constant_bits(w->graph, args[i]);
        w->values[ref_index(args[i])] =
            ir_append(w->func, IR_CONSTANT, node->type, 0, (Ref){(uint32_t)bits}, (Ref){(uint32_t)(bits >> 32)});
    }
}

static void write_edge(Writer *w, Edge edge) {
    EACH_PHI(phi, w->graph, edge.block) {
        Ref input = graph_phi_inputs(w->graph, phi)[edge.twin];
        write_constants(w, &input, 1);
        ir_store(w->func, graph_node(w->graph, phi)->type, ir_at(w->phi_slots[ref_index(phi)]), value_of(w, input));
    }
}

static uint32_t write_cases(Writer *w, const Block *block, const Switch *choice) {
    Func *func = w->func;
    VEC_PUSH(
        &func->arena, &func->switches,
        (Switch){func->cases.count, choice->case_count, label_of(block_successor(block, choice->otherwise.index))});
    for (uint32_t i = 0; i < choice->case_count; i++) {
        SwitchCase each = w->graph->cases.items[choice->first_case + i];
        each.target = label_of(block_successor(block, each.target.index));
        VEC_PUSH(&func->arena, &func->cases, each);
    }
    return func->switches.count - 1;
}

static void write_hint(Writer *w, const Node *node) {
    if (ir_takes_hint(node->op) && node_hint(node))
        ir_hint(w->func, node_hint(node));
}

static void write_branch(Writer *w, const Block *block, const Node *node) {
    bool sense = block_successor(block, 0)->rank != block->rank + 1;
    ir_append(w->func, IR_BRANCH, IR_VOID, sense, value_of(w, node->args[0]),
              (Ref){label_of(block_successor(block, !sense)).index});
    write_hint(w, node);
    if (block_successor(block, sense)->rank != block->rank + 1)
        ir_jump(w->func, label_of(block_successor(block, sense)));
}

static Ref write_plain(Writer *w, const Block *block, const Node *node) {
    OpInfo info = ir_op_info(node->op);
    Ref args[2];
    for (int i = 0; i < 2; i++)
        args[i] = info.args[i] == ARG_BITS ? (Ref){ref_index(node->args[i])} : value_of(w, node->args[i]);
    if (node->op == IR_SWITCH)
        args[1].bits = write_cases(w, block, &w->graph->switches.items[args[1].bits]);
    Ref value = ir_append(w->func, node->op, node->type, node->detail, args[0], args[1]);
    if (info.traits & OP_EXTENDED)
        ir_append(w->func, IR_OPERAND, ir_third_type(node->op, node->type), 0, value_of(w, node->args[2]), NO_REF);
    if (graph_node(w->graph, node->next)->op != IR_SECOND_RESULT)
        write_hint(w, node->op == IR_SECOND_RESULT ? graph_node(w->graph, node->previous) : node);
    return value;
}

static void write_block(Writer *w, const Block *block) {
    const Graph *graph = w->graph;
    Ref group_last = NO_REF;
    EACH_NODE(ref, graph, block) {
        const Node *node = graph_node(graph, ref);
        w->func->loc = node->loc;
        if (!group_last.bits) {
            group_last = graph_group_last(graph, ref);
            for (Ref each = ref; !ref_equal(each, graph_node(graph, group_last)->next);
                 each = graph_node(graph, each)->next)
                write_constants(w, graph_node(graph, each)->args, 3);
        }
        group_last = ref_equal(ref, group_last) ? NO_REF : group_last;
        if (node->op == IR_PHI) {
            w->values[ref_index(ref)] = ir_load(w->func, node->type, ir_at(w->phi_slots[ref_index(ref)]));
        } else if (node->op == IR_BRANCH) {
            write_branch(w, block, node);
        } else if (node->op == IR_JUMP) {
            write_edge(w, block->successors.items[0]);
            if (block_successor(block, 0)->rank != block->rank + 1)
                ir_jump(w->func, label_of(block_successor(block, 0)));
        } else {
            w->values[ref_index(ref)] = write_plain(w, block, node);
        }
    }
}

// All are alive together: code may have moved since their scopes were noted.
static void write_slots(Writer *w) {
    const Graph *graph = w->graph;
    for (uint32_t i = 1; i < graph->slots.count; i++)
        ir_slot(w->func, graph->slots.items[i].size, graph->slots.items[i].alignment);
    VEC_EACH(block, &graph->order)
        EACH_PHI(phi, graph, *block) {
            unsigned size = ir_type_size(graph_node(graph, phi)->type);
            w->phi_slots[ref_index(phi)] = ir_slot(w->func, size, size);
        }
}

static void write_label_symbols(Writer *w, Arena scratch) {
    uint32_t highest = 0;
    VEC_EACH(symbol, &w->graph->label_symbols)
        highest = MAX(highest, symbol->index);
    Label *labels = ARENA_ARRAY(&scratch, Label, highest + 1);
    VEC_EACH(block, &w->graph->order)
        labels[(*block)->symbol.index] = label_of(*block);
    VEC_EACH(symbol, &w->graph->label_symbols)
        ir_name_label(w->func, labels[symbol->index].index ? labels[symbol->index] : ir_new_label(w->func), *symbol);
}

void graph_write(Graph *graph, Func *func, Arena scratch) {
    graph_split_edges_to_phis(graph, scratch);
    graph_find_order(graph, scratch);
    Writer w = {graph, func, ARENA_ARRAY_UNSET(&scratch, Ref, graph->nodes.count),
                ARENA_ARRAY_UNSET(&scratch, Ref, graph->nodes.count)};
    ir_begin(func, &graph->header);
    VEC_EACH(statement, &graph->asms)
        VEC_PUSH(&func->arena, &func->asms, *statement);
    VEC_EACH(rule, &graph->asm_rules)
        VEC_PUSH(&func->arena, &func->asm_rules, *rule);
    for (uint32_t rank = 0; rank < graph->order.count; rank++)
        ir_new_label(func);
    write_slots(&w);
    write_label_symbols(&w, scratch);
    VEC_EACH(block, &graph->order) {
        if (*block != graph->entry)
            ir_append(func, IR_LABEL, IR_VOID, 0, (Ref){label_of(*block).index}, NO_REF);
        write_block(&w, *block);
    }
}
