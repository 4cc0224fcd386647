// The frames of planned functions, which may have several epilogues, and blocks that run with no frame at all.
// Each change is noted for the unwinder as it is made. One with a frame pointer is as frame.c says; any other holds:
//   parameters, the return address, saved registers
//   cells, which grow upwards
//   slots, homes of values, and the arguments of calls  <- RSP
#include "x64/selector.h"

enum { WORD = 8 };

// ---- What the unwinder is told

static void note_rule(Selector *s, UnwindRuleKind kind, Register reg, int32_t offset) {
    VEC_PUSH(&s->code.arena, &s->planned.rules, (UnwindRule){x64_offset(&s->code), kind, reg, offset});
}

// From the frame's top, which is where the stack pointer was before the call.
static void note_depth(Selector *s, int32_t depth) {
    if (s->planned.noted_depth != depth)
        note_rule(s, s->planned.noted_depth ? UNWIND_CFA_OFFSET : UNWIND_CFA, RSP, depth);
    s->planned.noted_depth = depth;
}

static void note_frame_pointer(Selector *s) {
    if (s->planned.noted_depth)
        note_rule(s, UNWIND_CFA, RBP, 2 * WORD);
    s->planned.noted_depth = 0;
}

// In this order: the frame pointer comes first.
static Register next_pushed(RegisterSet left) {
    return left & REGISTER_BIT(RBP) ? RBP : first_register(left);
}

static RegisterSet pushed_registers(const Selector *s) {
    return s->saved | (s->plan->has_frame_pointer ? REGISTER_BIT(RBP) : 0);
}

static int32_t pushed_depth(const Selector *s) {
    return WORD + WORD * __builtin_popcount(pushed_registers(s));
}

static void note_state(Selector *s, bool is_framed) {
    Planned *p = &s->planned;
    if (is_framed && s->plan->has_frame_pointer)
        note_frame_pointer(s);
    else
        note_depth(s, is_framed ? pushed_depth(s) + p->frame_size : WORD);
    int32_t depth = WORD;
    for (RegisterSet left = is_framed == p->noted_pushes ? 0 : pushed_registers(s); left;
         left &= ~REGISTER_BIT(next_pushed(left)))
        note_rule(s, is_framed ? UNWIND_SAVED : UNWIND_RESTORED, next_pushed(left), -(depth += WORD));
    p->noted_pushes = is_framed;
}

static void set_framed(Selector *s, bool is_framed) {
    s->planned.is_framed = is_framed;
    s->planned.usable = CALLER_SAVED_REGISTERS | (is_framed ? s->saved : 0);
}

void x64_expect_frame(Selector *s, bool is_framed) {
    note_state(s, is_framed);
    set_framed(s, is_framed);
}

// ---- Sizes and places

int32_t x64_planned_frame_size(Selector *s) {
    x64_check_frame_size(s);
    int32_t pushed = pushed_depth(s);
    if (s->plan->has_frame_pointer)
        return (int32_t)align_up(s->frame_size, X64_STACK_ALIGNMENT) + 2 * WORD - pushed;
    if (!s->frame_size && !s->plan->makes_calls)
        return 0;
    return (int32_t)align_up(s->frame_size + (uint64_t)pushed, X64_STACK_ALIGNMENT) - pushed;
}

int32_t x64_planned_top(const Selector *s, const Plan *plan) {
    return plan->has_frame_pointer ? STACK_PARAMETERS_OFFSET
                                   : WORD + WORD * __builtin_popcount(s->saved) + s->planned.frame_size;
}

Operand x64_planned_parameter(const Selector *s, uint32_t offset) {
    const Planned *p = &s->planned;
    if (!p->is_framed)
        return memory_at(RSP, (int32_t)(WORD + offset));
    return memory_at(s->plan->has_frame_pointer ? RBP : RSP, (int32_t)((uint32_t)x64_planned_top(s, s->plan) + offset));
}

// ---- Entry and exit

static void lower_stack(Selector *s) {
    Planned *p = &s->planned;
    Encoder *code = &s->code;
    int32_t depth = pushed_depth(s), left = p->frame_size;
    bool probes = s->func->header.hardening.probes_stack;
    while (left) {
        int32_t part = probes ? MIN(left, X64_PAGE_SIZE) : left;
        x64_r_i(code, X_SUB_I, W64, RSP, part);
        left -= part;
        note_depth(s, depth += part);
        if (probes && part == X64_PAGE_SIZE)
            x64_rm_i(code, X_OR_I, W64, memory_at(RSP, 0), 0);
    }
}

void x64_enter_frame(Selector *s) {
    Encoder *code = &s->code;
    bool has_pointer = s->plan->has_frame_pointer;
    int32_t depth = WORD;
    for (RegisterSet left = pushed_registers(s); left; left &= ~REGISTER_BIT(next_pushed(left))) {
        Register reg = next_pushed(left);
        x64_r(code, X_PUSH, W64, reg);
        depth += WORD;
        if (!has_pointer || reg == RBP)
            note_depth(s, depth);
        note_rule(s, UNWIND_SAVED, reg, -depth);
        if (has_pointer && reg == RBP) {
            x64_r_r(code, X_STORE, W64, RSP, RBP);
            note_frame_pointer(s);
        }
    }
    s->planned.noted_pushes = true;
    set_framed(s, true);
    if (has_pointer)
        x64_fill_frame(s, &s->plan->frame, s->planned.frame_size);
    else
        lower_stack(s);
}

void x64_leave_frame(Selector *s) {
    Encoder *code = &s->code;
    bool has_pointer = s->plan->has_frame_pointer;
    int32_t depth = pushed_depth(s);
    if (has_pointer) {
        x64_empty_frame(s);
    } else if (s->planned.frame_size) {
        x64_r_i(code, X_ADD_I, W64, RSP, s->planned.frame_size);
        note_depth(s, depth);
    }
    for (RegisterSet left = has_pointer ? 0 : s->saved; left;) {
        RegisterSet others = left & ~REGISTER_BIT(RBP);
        Register reg = others ? last_register(others) : RBP;
        x64_r(code, X_POP, W64, reg);
        note_depth(s, depth -= WORD);
        left &= ~REGISTER_BIT(reg);
    }
    note_depth(s, WORD);
    set_framed(s, false);
}

void x64_begin_planned_frame(Selector *s) {
    Planned *p = &s->planned;
    s->canary = immediate(0);
    p->rules.count = 0;
    p->noted_depth = WORD;
    p->noted_pushes = p->has_epilogue = false;
    p->epilogue = (Epilogue){0};
    set_framed(s, false);
    x64_mark_target(s);
    if (!p->is_wrapped)
        x64_enter_frame(s);
}

void x64_planned_return(Selector *s) {
    Planned *p = &s->planned;
    bool is_first = p->is_framed && !p->has_epilogue;
    if (p->is_framed) {
        bool is_short = __builtin_popcount(s->saved) <= 1 && !is_memory(s->canary);
        if (p->has_epilogue && !is_short && !p->step->is_hot) {
            x64_jump(&s->code, EPILOGUE_LABEL);
            p->epilogue.is_shared = true;
            return;
        }
        if (is_first) {
            x64_place_label(&s->code, EPILOGUE_LABEL);
            p->epilogue.start = x64_offset(&s->code);
        }
        p->has_epilogue = true;
        x64_leave_frame(s);
    }
    x64_bare(&s->code, X_RET);
    if (is_first)
        p->epilogue.end = x64_offset(&s->code);
}
