// Writes a graph whose values have homes as the instructions and steps of a plan.
#include "codegen/layout.h"
#include "codegen/planner.h"

// A return that is taken this often has an epilogue of its own.
#define HOT_RETURN 0.15F
enum { MOST_REPEATED_STEPS = 4 };

typedef struct {
    Planner *p;
    const Graph *graph;
    Arena *arena;
    Func *func;
    VEC(Operand) homes;
    VEC(Step) steps;
    uint32_t *numbers;     // by node: an instruction that names its value; or 0
    const Block **targets; // by id: where a jump to the block goes
    const Block **lifted;  // by id: the successor whose copies are made before the block's branch; or NULL
    const Block *next;     // in the code
    uint32_t gap;
} Writer;

// ---- Instructions

static NOINLINE void make_room(Writer *w) {
    VEC_RESERVE(&w->p->arena, &w->func->insts, 1);
    VEC_RESERVE(&w->p->arena, &w->homes, w->func->insts.capacity - w->homes.count);
}

static ALWAYS_INLINE Ref push(Writer *w, Inst inst, Operand home) {
    Func *func = w->func;
    if (UNLIKELY(func->insts.count == func->insts.capacity))
        make_room(w);
    uint32_t index = func->insts.count++;
    func->insts.items[index] = inst;
    w->homes.items[w->homes.count++] = home;
    func->types_seen |= 1U << inst.type | (ir_op_info(inst.op).detail == DETAIL_TYPE ? 1U << inst.detail : 0);
    return ref_make(REF_INST, index);
}

static uint32_t here(const Writer *w) {
    return w->func->insts.count;
}

static ALWAYS_INLINE void push_step(Writer *w, uint32_t first, Step step) {
    step.first = first;
    step.gap = w->gap;
    step.last = here(w) - 1;
    VEC_PUSH(&w->p->arena, &w->steps, step);
}

static Ref write_constant(Writer *w, Ref ref, Operand home, SrcLoc loc) {
    uint64_t bits = graph_constant_bits(w->graph, ref);
    return push(
        w, (Inst){IR_CONSTANT, graph_node(w->graph, ref)->type, 0, {{(uint32_t)bits}, {(uint32_t)(bits >> 32)}}, loc},
        home);
}

// A value that is used before its definition in the code gets a name first.
static void name_value(Writer *w, Ref ref) {
    const Node *node = graph_node(w->graph, ref);
    if (node->block && !w->numbers[ref_index(ref)] && !is_folded(w->p, ref))
        w->numbers[ref_index(ref)] =
            ref_index(push(w, (Inst){.op = IR_PHI, .type = node_value_type(node)}, home_of(w->p, ref)));
}

static Ref value_of(const Writer *w, Ref ref) {
    return ref_kind(ref) == REF_INST ? ref_make(REF_INST, w->numbers[ref_index(ref)]) : ref;
}

static Ref label_for(Writer *w, const Block *block) {
    block = w->targets[block->id];
    w->func->labels.items[block->id].is_used = true;
    return (Ref){block->id};
}

static uint32_t write_cases(Writer *w, const Block *block, const Switch *choice) {
    Func *func = w->func;
    VEC_RESERVE(w->arena, &func->cases, choice->case_count);
    VEC_PUSH(w->arena, &func->switches,
             (Switch){func->cases.count, choice->case_count,
                      ir_label_in(label_for(w, block_successor(block, choice->otherwise.index)))});
    for (uint32_t i = 0; i < choice->case_count; i++) {
        SwitchCase each = w->graph->cases.items[choice->first_case + i];
        each.target = ir_label_in(label_for(w, block_successor(block, each.target.index)));
        func->cases.items[func->cases.count++] = each;
    }
    return func->switches.count - 1;
}

// Which successor the branch jumps to.
static uint32_t taken_way(const Writer *w, const Block *block) {
    for (uint32_t way = 0; way < 2; way++)
        if (w->targets[block_successor(block, !way)->id] == w->next)
            return way;
    return graph_edge_probability(w->graph, block, 0) < 0.5F;
}

// Gives the register of its result.
static RegisterSet write_node(Writer *w, const Block *block, Ref ref) {
    const Node *node = graph_node(w->graph, ref);
    OpInfo info = ir_op_info(node->op);
    Inst inst = {node->op, node->type, node->detail, .loc = node->loc};
    for (int i = 0; i < 2; i++)
        inst.args[i] = info.args[i] == ARG_BITS ? (Ref){ref_index(node->args[i])} : value_of(w, node->args[i]);
    if (node->op == IR_SWITCH) {
        inst.args[1].bits = write_cases(w, block, &w->graph->switches.items[inst.args[1].bits]);
    } else if (node->op == IR_BRANCH) {
        inst.detail = !taken_way(w, block);
        inst.args[1] = label_for(w, block_successor(block, !inst.detail));
    } else if (is_tail_call(node)) {
        inst.detail |= CALL_TAIL;
    }
    ref = first_name(w->p, ref);
    Operand home = home_of(w->p, ref);
    w->numbers[ref_index(ref)] = ref_index(push(w, inst, is_tail_call(node) ? NO_HOME : home));
    if (info.traits & OP_EXTENDED)
        push(w, (Inst){IR_OPERAND, ir_third_type(node->op, node->type), 0, {value_of(w, node->args[2])}, node->loc},
             NO_HOME);
    return register_of_home(home);
}

// ---- Steps

// Gives the registers of its results.
static RegisterSet write_group(Writer *w, const Block *block, Stride stride, uint32_t *first) {
    const Graph *graph = w->graph;
    bool has_constants = false;
    EACH_IN_STRIDE(ref, graph, stride) {
        for (int i = 0; i < 3; i++) {
            Ref value = ref_if_node(graph_node(graph, ref)->args[i]);
            has_constants |= graph_node(graph, ref_known_node(value))->op == IR_CONSTANT;
            if (value.bits && !w->numbers[ref_index(value)])
                name_value(w, value);
        }
    }
    *first = here(w);
    if (UNLIKELY(has_constants)) {
        EACH_IN_STRIDE(ref, graph, stride) {
            const Node *node = graph_node(graph, ref);
            for (int i = 0; i < 3; i++)
                if (graph_node(graph, node->args[i])->op == IR_CONSTANT &&
                    w->numbers[ref_index(node->args[i])] < *first)
                    w->numbers[ref_index(node->args[i])] =
                        ref_index(write_constant(w, node->args[i], NO_HOME, node->loc));
        }
    }
    RegisterSet results = 0;
    EACH_IN_STRIDE(ref, graph, stride) {
        if (graph_node(graph, ref)->op == IR_SECOND_RESULT &&
            is_tail_call(graph_node(graph, graph_node(graph, ref)->previous)))
            continue;
        results |= write_node(w, block, ref);
    }
    return results;
}

// Pieces that are still to be loaded count as live, which does no harm.
static void write_transfers(Writer *w, uint32_t gap) {
    const Planner *p = w->p;
    for (const Transfer *transfer = transfers_in(p, gap); transfer; transfer = transfer->next) {
        Operand home = home_of(p, transfer->to);
        if (is_memory(home) && !p->unsplit_uses[ref_index(transfer->to)])
            continue;
        name_value(w, transfer->from);
        Ref copy = push(
            w,
            (Inst){IR_PHI, node_value_type(graph_node(w->graph, transfer->to)), .args = {value_of(w, transfer->from)}},
            home);
        w->numbers[ref_index(transfer->to)] = ref_index(copy);
        push_step(w, ref_index(copy), (Step){.live = p->occupied[gap] & ~register_of_home(home), .kind = STEP_COPIES});
    }
}

// Gives whether control goes on after it.
static bool write_stride(Writer *w, const Block *block, uint32_t gap, RegisterSet also_live) {
    Stride stride = w->p->strides.items[gap];
    const Node *last = graph_node(w->graph, stride.last);
    if (last->op == IR_REPLACED || last->op == IR_JUMP)
        return true;
    bool leaves = is_tail_call(last->op == IR_SECOND_RESULT ? graph_node(w->graph, last->previous) : last);
    uint32_t first;
    RegisterSet results = write_group(w, block, stride, &first);
    push_step(w, first,
              (Step){.live = live_through(w->p, gap, results) | also_live,
                     .clobbered = stride.clobbered,
                     .ends_block = ref_equal(stride.last, block->last),
                     .is_hot = block->frequency >= HOT_RETURN && !w->p->options->prefers_size});
    return !leaves;
}

// ---- Edges

static bool needs_copy(const Planner *p, Ref phi, Ref input) {
    Operand home = home_of(p, phi);
    return !is_immediate(home) && !operand_equal(home, home_of(p, input));
}

// `also_live` are the registers that something other than the successor needs.
static void write_copies(Writer *w, const Block *block, RegisterSet also_live) {
    const Graph *graph = w->graph;
    const Planner *p = w->p;
    Edge edge = block->successors.items[0];
    SrcLoc loc = graph_node(graph, block->last)->loc;
    RegisterSet live = p->occupied[p->blocks[edge.block->id].entry] | also_live, written = 0;
    EACH_PHI(phi, graph, edge.block)
        if (needs_copy(p, phi, graph_phi_inputs(graph, phi)[edge.twin]))
            name_value(w, graph_phi_inputs(graph, phi)[edge.twin]);
    uint32_t first = here(w);
    EACH_PHI(phi, graph, edge.block) {
        Ref input = graph_phi_inputs(graph, phi)[edge.twin];
        if (!needs_copy(p, phi, input))
            continue;
        written |= register_of_home(home_of(p, phi));
        if (graph_node(graph, input)->op != IR_CONSTANT)
            push(w, (Inst){IR_PHI, graph_node(graph, phi)->type, 0, {value_of(w, input)}, loc}, home_of(p, phi));
    }
    if (here(w) != first)
        push_step(w, first, (Step){.live = live & ~written, .kind = STEP_COPIES, .ends_block = true});
    EACH_PHI(phi, graph, edge.block) {
        Ref input = graph_phi_inputs(graph, phi)[edge.twin];
        if (graph_node(graph, input)->op == IR_CONSTANT && needs_copy(p, phi, input))
            push_step(w, ref_index(write_constant(w, input, home_of(p, phi), loc)),
                      (Step){.live = live & ~register_of_home(home_of(p, phi)), .ends_block = true});
    }
}

static void write_mark(Writer *w, StepKind kind, SrcLoc loc) {
    push_step(w, ref_index(push(w, (Inst){IR_NOP, .loc = loc}, NO_HOME)), (Step){.kind = kind});
}

static void write_jump(Writer *w, const Block *target, SrcLoc loc) {
    if (w->targets[target->id] != w->next)
        push_step(w, ref_index(push(w, (Inst){IR_JUMP, .args = {label_for(w, target)}, .loc = loc}, NO_HOME)),
                  (Step){.live = w->p->occupied[w->p->blocks[w->targets[target->id]->id].entry], .ends_block = true});
}

// ---- Blocks

static bool is_worth_repeating(const Planner *p, const Block *block) {
    return p->blocks[block->id].exit - p->blocks[block->id].entry <= MOST_REPEATED_STEPS && !p->options->prefers_size;
}

static void write_body(Writer *w, const Block *block) {
    const Planner *p = w->p;
    const BlockPlan *plan = &p->blocks[block->id];
    const Node *end = graph_node(w->graph, block->last);
    const Block *lifted = w->lifted[block->id];
    for (uint32_t gap = plan->entry; gap + 1 < plan->exit; gap++) {
        write_transfers(w, w->gap = gap);
        if (!write_stride(w, block, gap, 0))
            return;
    }
    write_transfers(w, w->gap = plan->exit - 1);
    if (lifted)
        write_copies(w, lifted, p->occupied[plan->exit - 1]);
    write_stride(w, block, plan->exit - 1, lifted ? p->occupied[p->blocks[block_successor(lifted, 0)->id].entry] : 0);
    if (end->op == IR_BRANCH)
        write_jump(w, block_successor(block, !taken_way(w, block)), end->loc);
    if (end->op != IR_JUMP)
        return;
    write_copies(w, block, 0);
    if (plan->leaves_frame)
        write_mark(w, STEP_LEAVE, end->loc);
    // Each computed goto gets a jump of its own, which the processor predicts apart from the others.
    const Block *target = w->targets[block_successor(block, 0)->id];
    if (graph_node(w->graph, target->last)->op == IR_JUMP_INDIRECT && target != w->next &&
        is_worth_repeating(p, target))
        write_body(w, target);
    else
        write_jump(w, target, end->loc);
}

static void write_block(Writer *w, const Block *block) {
    const Planner *p = w->p;
    Ref label = push(w, (Inst){IR_LABEL, .args = {{block->id}}}, NO_HOME);
    LabelInfo *info = &w->func->labels.items[block->id];
    info->inst = ref_index(label);
    w->gap = p->blocks[block->id].entry;
    if (block->symbol.index) {
        info->is_used = info->is_named = true;
        VEC_PUSH(w->arena, &w->func->named_labels, (NamedLabel){{block->id}, block->symbol});
    }
    push_step(w, ref_index(label),
              (Step){.kind = STEP_LABEL,
                     .is_framed = p->blocks[block->id].is_framed && block != p->frame_entry,
                     .is_aligned = !p->options->prefers_size && block->deserves_alignment});
    if (block == p->frame_entry)
        write_mark(w, STEP_ENTER, graph_node(w->graph, block->last)->loc);
    write_body(w, block);
}

// ---- Blocks that need no code

static bool only_jumps(const Planner *p, const Block *block) {
    const BlockPlan *plan = &p->blocks[block->id];
    return graph_node(p->graph, graph_after_phis(p->graph, block))->op == IR_JUMP && block != p->graph->entry &&
           block != p->frame_entry && !plan->leaves_frame && !block->symbol.index && !transfers_in(p, plan->exit - 1);
}

// The registers that the copies at the end of a block write; all, if one is to memory.
static RegisterSet copied_registers(const Planner *p, const Block *block) {
    Edge edge = block->successors.items[0];
    RegisterSet written = 0;
    EACH_PHI(phi, p->graph, edge.block)
        if (needs_copy(p, phi, graph_phi_inputs(p->graph, phi)[edge.twin]))
            written |= is_register(home_of(p, phi)) ? register_of_home(home_of(p, phi)) : ~(RegisterSet)0;
    return written;
}

// Copies on the likelier way out of a branch can come before it, if they harm neither it nor the other way.
static bool lift_copies(Writer *w, const Block *block, RegisterSet written) {
    const Planner *p = w->p;
    Edge edge = block->predecessors.items[0];
    if (block->predecessors.count != 1 || graph_node(w->graph, edge.block->last)->op != IR_BRANCH ||
        w->lifted[edge.block->id] || block->frequency < edge.block->frequency / 2 || written == ~(RegisterSet)0)
        return false;
    RegisterSet needed = p->occupied[p->blocks[block_successor(edge.block, !edge.twin)->id].entry];
    EACH_IN_STRIDE(ref, w->graph, p->strides.items[p->blocks[edge.block->id].exit - 1])
    for (int i = 0; i < 3; i++)
        needed |= register_of_home(home_of(p, graph_node(w->graph, ref)->args[i]));
    if (written & needed)
        return false;
    w->lifted[edge.block->id] = block;
    return true;
}

static void find_targets(Writer *w) {
    const Planner *p = w->p;
    VEC_EACH(each, &p->layout) {
        const Block *block = w->targets[(*each)->id] = *each;
        if (!only_jumps(p, block))
            continue;
        // A cycle of such blocks has a way in that joins it, and keeps that block.
        RegisterSet written = copied_registers(p, block);
        bool may_cycle = block->predecessors.count > 1 && only_jumps(p, block_successor(block, 0));
        if (!may_cycle && (!written || lift_copies(w, block, written)))
            w->targets[block->id] = block_successor(block, 0);
    }
    VEC_EACH(each, &p->layout) {
        const Block *target = *each;
        while (w->targets[target->id] != target)
            target = w->targets[target->id];
        for (const Block *block = *each, *next; block != target; block = next) {
            next = w->targets[block->id];
            w->targets[block->id] = target;
        }
    }
}

// ---- The function

static void note_last_uses(Writer *w) {
    Func *func = w->func;
    func->last_uses = ARENA_ARRAY(w->arena, LastUse, func->insts.count + 2);
    VEC_EACH(step, &w->steps) {
        for (uint32_t index = step->first; index <= step->last; index++) {
            const Inst *inst = &func->insts.items[index];
            // A value with a home is never taken to be for the next instruction only.
            func->last_uses[index] = (LastUse){is_immediate(w->homes.items[index]) ? 0 : step->last + 2, UINT32_MAX};
            for (int i = 0; i < 2 && index > step->first; i++)
                if (ir_is_value_role(ir_op_info(inst->op).args[i]) && ref_kind(inst->args[i]) == REF_INST &&
                    ref_index(inst->args[i]) >= step->first)
                    func->last_uses[ref_index(inst->args[i])].at = ir_user_of(func->insts.items, index);
        }
    }
}

static void name_lost_labels(Writer *w) {
    Func *func = w->func;
    uint32_t highest = 0;
    VEC_EACH(symbol, &w->graph->label_symbols)
        highest = MAX(highest, symbol->index);
    bool *is_placed = ARENA_ARRAY(&w->p->arena, bool, highest + 1);
    VEC_EACH(named, &func->named_labels)
        is_placed[named->symbol.index] = true;
    VEC_EACH(symbol, &w->graph->label_symbols)
        if (!is_placed[symbol->index])
            VEC_PUSH(w->arena, &func->named_labels, (NamedLabel){.symbol = *symbol});
}

void flatten_graph(Planner *p, Plan *plan, Arena *arena) {
    const Graph *graph = p->graph;
    Func *func = &plan->func;
    Writer w = {p,
                graph,
                arena,
                func,
                .numbers = ARENA_ARRAY(&p->arena, uint32_t, graph->nodes.count),
                .targets = ARENA_ARRAY_UNSET(&p->arena, const Block *, graph->blocks.count),
                .lifted = ARENA_ARRAY(&p->arena, const Block *, graph->blocks.count)};
    func->labels.count = graph->blocks.count;
    func->labels.items = ARENA_ARRAY(arena, LabelInfo, func->labels.count);
    VEC_RESERVE(&p->arena, &func->insts, 2 * p->strides.count + p->ranges.count);
    VEC_RESERVE(&p->arena, &w.homes, func->insts.capacity);
    VEC_RESERVE(&p->arena, &w.steps, p->strides.count + p->layout.count);
    push(&w, (Inst){0}, NO_HOME);
    find_targets(&w);
    Blocks code = lay_out_blocks(graph, p->layout, w.targets, &p->arena);
    for (uint32_t place = 0; place < code.count; place++) {
        w.next = place + 1 < code.count ? code.items[place + 1] : NULL;
        write_block(&w, code.items[place]);
    }
    name_lost_labels(&w);
    note_last_uses(&w);
    // For those that look ahead.
    push(&w, (Inst){0}, NO_HOME);
    push(&w, (Inst){0}, NO_HOME);
    func->insts.items = KEEP(arena, &func->insts);
    func->insts.count -= 2;
    plan->homes = KEEP(arena, &w.homes);
    plan->steps = KEEP(arena, &w.steps);
    plan->step_count = w.steps.count;
}
