// Selects a planned function, step by step. Within a step, values in their homes are like variables, and operands that
// die there are like temporaries, so each instruction is selected just as on the quick path.
//
// A live register that a step needs is parked: its value goes to a cell of its own, and comes back when it is next read
// or the block ends. So the code is right whatever the allocator chose.
#include "base/diag.h"
#include "x64/selector.h"

// ---- Parking

static Width parked_width(const Selector *s, Register reg) {
    return is_sse(reg) ? s->planned.widest_vector : W64;
}

static void make_cells(Selector *s, RegisterSet registers) {
    Planned *p = &s->planned;
    for (RegisterSet left = registers & ~p->has_cells; left; left &= left - 1)
        p->cells[first_register(left)] = x64_new_cell(s, 1U << parked_width(s, first_register(left)), UINT32_MAX);
    p->has_cells |= registers;
}

static ALWAYS_INLINE void set_parked(Selector *s, RegisterSet registers) {
    s->planned.parked = registers;
    if (UNLIKELY(s->tracks_offsets))
        x64_note_parking(s);
}

static void park(Selector *s, RegisterSet registers) {
    Planned *p = &s->planned;
    make_cells(s, registers);
    p->needs_frame_first |= !p->is_framed;
    for (RegisterSet left = registers & ~p->stored; left; left &= left - 1)
        x64_store_register(s, parked_width(s, first_register(left)), p->cells[first_register(left)],
                           first_register(left));
    p->stored |= registers;
    set_parked(s, p->parked | registers);
    s->temporaries |= registers;
}

void x64_unpark(Selector *s, RegisterSet registers) {
    Planned *p = &s->planned;
    for (RegisterSet left = registers & p->parked; left; left &= left - 1)
        x64_move(s, parked_width(s, first_register(left)), first_register(left), p->cells[first_register(left)]);
    set_parked(s, p->parked & ~registers);
}

Register x64_borrow_register(Selector *s, RegisterSet choices) {
    const Planned *p = &s->planned;
    choices &= p->step->live & ~(s->temporaries | p->read);
    assert(choices);
    Register reg = last_register(choices & p->stored ? choices & p->stored : choices);
    park(s, REGISTER_BIT(reg));
    return reg;
}

// ---- One step

// A folded value that later instructions change in place starts in their home, once no operand is left there.
RegisterSet x64_planned_register(const Selector *s) {
    const Operand *homes = s->planned.homes;
    uint32_t at = s->now;
    if (LIKELY(!is_immediate(homes[at])))
        return register_of_home(homes[at]);
    while (is_immediate(homes[at])) {
        const Inst *user = &s->insts[s->last_uses[at].at];
        if (!x64_works_in_place(user->op) || !ref_equal(user->args[0], ref_make(REF_INST, at)))
            return 0;
        at = s->last_uses[at].at;
    }
    return s->insts[s->now].op == IR_CONSTANT ? 0 : register_of_home(homes[at]) & ~s->busy;
}

// Tells the selector where each operand from outside the step is. Those in `given_up` become temporaries.
static ALWAYS_INLINE RegisterSet place_operands(Selector *s, const Step *step, RegisterSet given_up) {
    Planned *p = &s->planned;
    RegisterSet read = 0;
    for (uint32_t index = step->first; index <= step->last; index++) {
        const Inst *inst = &s->insts[index];
        for (int i = 0; i < 2; i++) {
            Ref arg = inst->args[i];
            uint32_t value = ref_index(arg);
            if (ref_kind(arg) != REF_INST || !value || value - step->first <= step->last - step->first ||
                !ir_is_value_role(ir_op_info(inst->op).args[i]))
                continue;
            Operand home = p->homes[value];
            RegisterSet reg = register_of_home(home);
            if (UNLIKELY(reg & p->parked & ~(step->live & ~step->clobbered))) {
                s->values.items[value] = (Value){.at = p->cells[operand_register(home)]};
                continue;
            }
            read |= reg;
            s->values.items[value] = (Value){home, reg & given_up, ir_user_of(s->insts, index)};
            if (reg)
                s->owners[operand_register(home)] = value;
        }
    }
    return read;
}

static void begin_group(Selector *s, const Step *step, RegisterSet clobbered) {
    Planned *p = &s->planned;
    p->read = place_operands(s, step, ~step->live | clobbered);
    if (UNLIKELY(p->parked))
        x64_unpark(s, step->ends_block ? step->live : p->read);
    RegisterSet results = 0;
    for (uint32_t index = step->first; index <= step->last; index++)
        results |= register_of_home(p->homes[index]);
    s->busy = p->read & (~step->live | clobbered);
    s->temporaries =
        (p->usable & ~step->live & ~results) | s->busy | (p->parked & step->live) | (clobbered & p->usable);
    if (UNLIKELY(step->live & clobbered))
        park(s, step->live & clobbered);
    s->locked = s->held = 0;
}

void x64_free_all_registers(Selector *s) {
    Planned *p = &s->planned;
    RegisterSet freed = p->step->live & ~s->temporaries;
    park(s, freed);
    for (RegisterSet left = freed & p->read; left; left &= left - 1)
        s->values.items[s->owners[first_register(left)]].temporary = REGISTER_BIT(first_register(left));
    s->busy |= freed & p->read;
    s->temporaries |= p->usable;
}

// Moves the results to their homes.
static void end_group(Selector *s, const Step *step) {
    Planned *p = &s->planned;
    p->moves.count = 0;
    for (uint32_t index = step->first; index <= step->last; index++) {
        Operand home = p->homes[index], at = s->values.items[index].at;
        if (!is_immediate(home) && !operand_equal(home, at))
            VEC_PUSH(&s->code.arena, &p->moves, (Move){home, at, ir_value_type(&s->insts[index])});
    }
    s->busy = 0;
    if (p->moves.count)
        x64_move_in_parallel(s, p->moves.items, p->moves.count);
    set_parked(s, p->parked & step->live);
    p->stored &= step->live;
}

static void select_group(Selector *s, const Step *step) {
    begin_group(s, step, step->clobbered);
    s->now = step->first - 1;
    if (step->kind == STEP_GROUP) {
        x64_select_until(s, step->last);
    } else {
        while (s->now < step->last) {
            const Inst *copy = &s->insts[++s->now];
            define_as(s, use(s, copy->args[0]));
        }
    }
    end_group(s, step);
}

static void select_step(Selector *s, const Step *step) {
    Planned *p = &s->planned;
    s->now = step->first;
    s->cell_top = s->cell_floor;
    s->cells_needed_until = 0;
    p->step = step;
    switch ((StepKind)step->kind) {
    case STEP_GROUP:
    case STEP_COPIES: select_group(s, step); break;
    case STEP_LABEL:
        x64_unpark(s, p->parked);
        if (s->func->labels.items[ir_label_in(s->insts[s->now].args[0]).index].is_used)
            p->stored = 0;
        if (step->is_aligned)
            x64_align_code(&s->code);
        x64_expect_frame(s, step->is_framed || !p->is_wrapped);
        x64_select_label(s, &s->insts[s->now]);
        break;
    case STEP_ENTER:
        if (p->is_wrapped)
            x64_enter_frame(s);
        break;
    case STEP_LEAVE:
        x64_unpark(s, p->parked);
        p->stored = 0;
        if (p->is_wrapped)
            x64_leave_frame(s);
        break;
    }
}

// ---- The function

static void note_offsets_until(Selector *s, uint32_t index) {
    while (s->offsets.count <= index)
        s->offsets.items[s->offsets.count++] = x64_offset(&s->code);
}

// The size of the frame is needed first of all, so the cells that are sure to be used are made ahead.
static void foresee_frame(Selector *s, const Plan *plan) {
    Planned *p = &s->planned;
    RegisterSet parked = 0;
    for (const Step *step = plan->steps; step < plan->steps + plan->step_count; step++)
        parked |= step->live & step->clobbered;
    s->cell_floor = s->cell_top = s->frame_size = plan->frame.size;
    s->cells_needed_until = 0;
    s->saved = plan->frame.variables;
    p->stored = p->has_cells = p->parkings.changes.count = p->call_ends.count = 0;
    set_parked(s, 0);
    make_cells(s, parked);
    p->needs_frame_first = false;
    int32_t size = x64_planned_frame_size(s);
    p->frame_size = MAX(p->frame_size, size);
}

static void select_steps(Selector *s, const Plan *plan) {
    x64_begin_function(s, &plan->func, &plan->frame);
    s->variables = ~(RegisterSet)0;
    foresee_frame(s, plan);
    // Placing an overaligned slot changes its entry.
    if (plan->frame.has_overaligned_slots)
        s->slots = arena_copy(&s->code.arena, s->slots, plan->func.slots.count * sizeof(Operand));
    x64_begin_planned_frame(s);
    for (const Step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        if (UNLIKELY(s->tracks_offsets))
            note_offsets_until(s, step->last);
        select_step(s, step);
    }
    if (UNLIKELY(s->tracks_offsets))
        note_offsets_until(s, plan->func.insts.count);
}

static Width widest_vector(const Func *func) {
    uint32_t held = func->types_seen & ~x64_memory_types(func->header.features);
    return held & 1U << IR_V512                     ? W512
           : held & 1U << IR_V256                   ? W256
           : held & (1U << IR_V128 | 1U << IR_F128) ? W128
                                                    : W64;
}

// If it turns out to need more of a frame than it was given, it is selected again.
static void select_until_frame_fits(Selector *s, const Plan *plan, CodeCheckpoint start) {
    Planned *p = &s->planned;
    const Diags *diags = s->code.arena.pool->diags;
    p->is_wrapped = plan->is_wrapped;
    p->frame_size = 0;
    for (uint32_t asm_count = s->asm_count, errors = diags->error_count;; s->asm_count = asm_count) {
        select_steps(s, plan);
        int32_t size = x64_planned_frame_size(s);
        if ((size <= p->frame_size && !(p->is_wrapped && p->needs_frame_first)) || diags->error_count != errors)
            return;
        p->frame_size = MAX(p->frame_size, size);
        p->is_wrapped &= !p->needs_frame_first;
        x64_take_back(&s->code, start);
    }
}

CodeShape x64_select_planned(Selector *s, const Plan *plan) {
    Planned *p = &s->planned;
    s->plan = plan;
    p->homes = plan->homes;
    p->widest_vector = widest_vector(&plan->func);
    CodeCheckpoint start = x64_note_sites(&s->code);
    select_until_frame_fits(s, plan, start);
    x64_close_up(&s->code, start);
    VEC_EACH(rule, &p->rules)
        rule->from = x64_closed_up_offset(&s->code, rule->from);
    VEC_EACH(offset, &s->offsets)
        *offset = x64_closed_up_offset(&s->code, *offset);
    p->epilogue.start = x64_closed_up_offset(&s->code, p->epilogue.start);
    p->epilogue.end = x64_closed_up_offset(&s->code, p->epilogue.end);
    VEC_EACH(end, &p->call_ends)
        *end = x64_closed_up_offset(&s->code, *end);
    VEC_EACH(parking, &p->parkings.changes)
        parking->from = x64_closed_up_offset(&s->code, parking->from);
    CodeShape shape = x64_end_function(s);
    shape.is_planned = true;
    shape.rule_count = p->rules.count;
    shape.rules =
        p->rules.count ? arena_copy(&s->code.arena, p->rules.items, p->rules.count * sizeof(UnwindRule)) : NULL;
    s->plan = NULL;
    p->parked = 0;
    return shape;
}
