// Turns a front end's function into a graph.
#include "ir/flow.h"

typedef struct {
    const Func *func;
    Graph *graph;
    Block *block; // NULL after a terminator
    Ref *values;  // by instruction
    Block **labels;
    uint32_t *successor_numbers; // by label, from 1, while a switch is read
    Block *dispatch;             // where all indirect jumps meet, so that phis have a place
    Ref target_slot;
} Reader;

bool graph_can_read(const Func *func) {
    const FuncHeader *header = &func->header;
    if (header->is_naked || header->is_reentered || func->asm_labels.count || header->global_registers)
        return false;
    bool jumps_indirectly = false;
    VEC_EACH(inst, &func->insts) {
        if (inst->op == IR_ON_UNWIND || inst->op == IR_EXCEPTION || inst->op == IR_PIN)
            return false;
        jumps_indirectly |= inst->op == IR_JUMP_INDIRECT;
    }
    return jumps_indirectly == (func->named_labels.count != 0);
}

// Labels that stand together share a block.
static Block *block_at(Reader *r, Label label) {
    const Inst *inst = &r->func->insts.items[r->func->labels.items[label.index].inst];
    Block **block = &r->labels[label.index];
    if (!*block) {
        *block = graph_new_block(r->graph);
        while (inst[-1].op == IR_LABEL)
            inst--;
        for (; inst->op == IR_LABEL; inst++)
            r->labels[ir_label_in(inst->args[0]).index] = *block;
    }
    return *block;
}

static void end_with_jump(Reader *r, Block *target, SrcLoc loc) {
    graph_append(r->graph, r->block, (Node){IR_JUMP, .loc = loc});
    graph_add_edge(r->graph, r->block, target);
    r->block = NULL;
}

static void make_dispatch(Reader *r) {
    Graph *graph = r->graph;
    r->dispatch = graph_new_block(graph);
    r->target_slot = graph_new_variable(graph, IR_I64);
    Ref target = graph_append(graph, r->dispatch, (Node){IR_LOAD, IR_I64, .args = {r->target_slot}});
    graph_append(graph, r->dispatch, (Node){IR_JUMP_INDIRECT, .args = {target}});
    VEC_EACH(named, &r->func->named_labels) {
        VEC_PUSH(graph->arena, &graph->label_symbols, named->symbol);
        uint32_t inst = r->func->labels.items[named->label.index].inst;
        if (!inst)
            continue;
        r->block = graph_new_block(graph);
        r->block->symbol = named->symbol;
        graph_add_edge(graph, r->dispatch, r->block);
        end_with_jump(r, block_at(r, named->label), r->func->insts.items[inst].loc);
    }
}

static Ref value_of(const Reader *r, Ref ref) {
    return ref_kind(ref) == REF_INST ? r->values[ref_index(ref)] : ref;
}

static Label successor_for(Reader *r, Label label) {
    uint32_t *number = &r->successor_numbers[label.index];
    Block *target = block_at(r, label);
    // The labels of one block are mostly named one after another.
    uint32_t count = r->block->successors.count;
    if (!*number && count && block_successor(r->block, count - 1) == target)
        *number = count;
    if (!*number || *number > count || block_successor(r->block, *number - 1) != target) {
        graph_add_edge(r->graph, r->block, target);
        *number = count + 1;
    }
    return (Label){*number - 1};
}

static void read_cases(Reader *r, Switch *choice) {
    choice->otherwise = successor_for(r, choice->otherwise);
    for (uint32_t i = 0; i < choice->case_count; i++) {
        SwitchCase *each = &r->graph->cases.items[choice->first_case + i];
        each->target = successor_for(r, each->target);
    }
}

static void read_branch(Reader *r, const Inst *inst) {
    const Inst *next = inst + 1;
    uint32_t hint = next->op == IR_HINT ? next++->args[0].bits : 0;
    Block *taken = block_at(r, ir_label_in(inst->args[1]));
    Block *passed = next->op == IR_LABEL ? block_at(r, ir_label_in(next->args[0])) : graph_new_block(r->graph);
    graph_append(r->graph, r->block,
                 (Node){IR_BRANCH, .args = {value_of(r, inst->args[0]), NO_REF, hint ? ref_number(hint) : NO_REF},
                        .loc = inst->loc});
    graph_add_edge(r->graph, r->block, inst->detail ? taken : passed);
    graph_add_edge(r->graph, r->block, inst->detail ? passed : taken);
    r->block = passed;
}

static Ref read_plain(Reader *r, const Inst *inst) {
    OpInfo info = ir_op_info(inst->op);
    Node node = {inst->op, inst->type, inst->detail, .loc = inst->loc};
    for (int i = 0; i < 2; i++)
        node.args[i] = info.args[i] == ARG_BITS ? ref_number(inst->args[i].bits) : value_of(r, inst->args[i]);
    Ref ref = graph_append(r->graph, r->block, node);
    if (inst->op == IR_SWITCH)
        read_cases(r, &r->graph->switches.items[inst->args[1].bits]);
    if (info.traits & OP_ENDS_FLOW)
        r->block = NULL;
    return ref;
}

static void read_hint(Reader *r, const Inst *hint) {
    const Inst *described = hint[-1].op == IR_SECOND_RESULT ? hint - 2 : hint - 1;
    if (ir_takes_hint(described->op) && described->op != IR_BRANCH && hint->args[0].bits)
        graph_node(r->graph, r->values[described - r->func->insts.items])->args[2] = ref_number(hint->args[0].bits);
}

static Ref read_instruction(Reader *r, const Inst *inst) {
    Graph *graph = r->graph;
    switch (inst->op) {
    case IR_NOP:
    case IR_STOP_POINT: break;
    case IR_HINT: read_hint(r, inst); break;
    case IR_OPERAND: graph_node(graph, r->block->last)->args[2] = value_of(r, inst->args[0]); break;
    case IR_CONSTANT: return graph_constant(graph, inst->type, ir_constant_bits(inst));
    case IR_JUMP: end_with_jump(r, block_at(r, ir_label_in(inst->args[0])), inst->loc); break;
    case IR_BRANCH: read_branch(r, inst); break;
    case IR_JUMP_INDIRECT:
        graph_append(graph, r->block,
                     (Node){IR_STORE, IR_I64, .args = {r->target_slot, value_of(r, inst->args[0])}, .loc = inst->loc});
        end_with_jump(r, r->dispatch, inst->loc);
        break;
    case IR_LABEL: {
        Block *next = block_at(r, ir_label_in(inst->args[0]));
        if (r->block && r->block != next)
            end_with_jump(r, next, inst->loc);
        r->block = next;
        break;
    }
    default: return read_plain(r, inst);
    }
    return NO_REF;
}

#define COPY_TABLE(graph, func, name)                                                                        \
    if ((func)->name.count) {                                                                                \
        (graph)->name.items =                                                                                \
            arena_copy((graph)->arena, (func)->name.items, (func)->name.count * sizeof *(func)->name.items); \
        (graph)->name.count = (graph)->name.capacity = (func)->name.count;                                   \
    }

Graph *graph_read(Arena *arena, const Func *func, Arena scratch) {
    Graph *graph = graph_new(arena, &func->header);
    COPY_TABLE(graph, func, slots)
    COPY_TABLE(graph, func, switches)
    COPY_TABLE(graph, func, cases)
    COPY_TABLE(graph, func, asms)
    COPY_TABLE(graph, func, asm_rules)
    VEC_RESERVE(arena, &graph->nodes, func->insts.count + func->insts.count / 4);
    Reader r = {func, graph, .values = ARENA_ARRAY_UNSET(&scratch, Ref, func->insts.count),
                .labels = ARENA_ARRAY(&scratch, Block *, func->labels.count),
                .successor_numbers = ARENA_ARRAY(&scratch, uint32_t, func->labels.count)};
    graph->entry = graph_new_block(graph);
    if (func->named_labels.count)
        make_dispatch(&r);
    r.block = graph->entry;
    r.values[0] = NO_REF;
    for (uint32_t index = 1; index < func->insts.count; index++)
        r.values[index] = read_instruction(&r, &func->insts.items[index]);
    graph_find_order(graph, scratch);
    if (func->header.calls_returning_twice)
        graph_expose_revived_slots(graph, scratch);
    return graph;
}
