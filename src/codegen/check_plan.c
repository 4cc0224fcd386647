// Checks a finished plan against itself: on every path to a step, each register that it reads was written and has been
// called live ever since, and all ways into a block agree on whether there is a frame.
#include "base/diag.h"
#include "codegen/planner.h"

#ifndef NDEBUG

typedef struct {
    RegisterSet filled;
    bool is_framed, is_reached;
} State;

typedef struct {
    const Plan *plan;
    Diags *diags;
    State *labels;
    bool changed;
} Checker;

static void require(const Checker *c, bool holds, uint32_t index, const char *fault) {
    if (!holds)
        diag_fatal(c->diags, c->plan->func.header.loc, "internal error: instruction %u of the plan %s", index, fault);
}

static void flow_to(Checker *c, State state, Label label, uint32_t index) {
    State *target = &c->labels[label.index];
    require(c, !target->is_reached || target->is_framed == state.is_framed, index, "jumps into or out of the frame");
    state.filled &= target->is_reached ? target->filled : state.filled;
    c->changed |= !target->is_reached || target->filled != state.filled;
    *target = state;
}

static RegisterSet home_register(const Checker *c, uint32_t index) {
    return is_register(c->plan->homes[index]) ? REGISTER_BIT(operand_register(c->plan->homes[index])) : 0;
}

static State run_group(const Checker *c, const Step *step, State state) {
    RegisterSet results = 0;
    for (uint32_t index = step->first; index <= step->last; index++) {
        const Inst *inst = &c->plan->func.insts.items[index];
        for (int i = 0; i < 2; i++)
            if (ir_is_value_role(ir_op_info(inst->op).args[i]) && ref_is_node(inst->args[i]))
                require(c, !(home_register(c, ref_index(inst->args[i])) & ~state.filled), index,
                        "reads an empty register");
        require(c,
                state.is_framed ||
                    (!is_memory(c->plan->homes[index]) && !(home_register(c, index) & X64_PRESERVED_REGISTERS)),
                index, "needs a frame");
        results |= home_register(c, index);
    }
    require(c, !(results & step->live), step->last, "overwrites a live register");
    state.filled = (state.filled & step->live) | results;
    return state;
}

static State follow_jumps(Checker *c, uint32_t index, State state) {
    const Func *func = &c->plan->func;
    const Inst *inst = &func->insts.items[index];
    if (inst->op == IR_JUMP || inst->op == IR_BRANCH)
        flow_to(c, state, ir_label_in(inst->args[inst->op == IR_BRANCH]), index);
    if (inst->op == IR_SWITCH) {
        const Switch *choice = &func->switches.items[inst->args[1].bits];
        flow_to(c, state, choice->otherwise, index);
        for (uint32_t i = 0; i < choice->case_count; i++)
            flow_to(c, state, func->cases.items[choice->first_case + i].target, index);
    }
    for (uint32_t i = 0; inst->op == IR_JUMP_INDIRECT && i < func->named_labels.count; i++)
        flow_to(c, state, func->named_labels.items[i].label, index);
    state.is_reached =
        !(ir_op_info(inst->op).traits & OP_ENDS_FLOW) && !(inst->op == IR_CALL && inst->detail & CALL_TAIL);
    return state;
}

static void run_steps(Checker *c) {
    const Plan *plan = c->plan;
    State state = {0, !plan->is_wrapped, true};
    for (const Step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        if (step->kind == STEP_LABEL) {
            Label label = ir_label_in(plan->func.insts.items[step->first].args[0]);
            if (state.is_reached)
                flow_to(c, state, label, step->first);
            state = c->labels[label.index];
            require(c, !state.is_reached || !plan->is_wrapped || state.is_framed == step->is_framed, step->first,
                    "expects another frame");
        } else if (step->kind == STEP_ENTER || step->kind == STEP_LEAVE) {
            state.is_framed = step->kind == STEP_ENTER || !plan->is_wrapped;
            state.filled &= state.is_framed ? state.filled : CALLER_SAVED_REGISTERS;
        } else if (state.is_reached) {
            state = follow_jumps(c, step->last, run_group(c, step, state));
        }
    }
    require(c, !state.is_reached, plan->func.insts.count - 1, "is the last, but falls through");
}

void check_plan(const Plan *plan, Arena scratch) {
    Checker c = {plan, scratch.pool->diags, ARENA_ARRAY(&scratch, State, plan->func.labels.count), true};
    while (c.changed) {
        c.changed = false;
        run_steps(&c);
    }
}

#else

void check_plan(const Plan *plan, Arena scratch) {
    (void)plan;
    (void)scratch;
}

#endif
