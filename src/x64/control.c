// Selects instructions for comparisons, choices and jumps.
#include "x64/selector.h"

// ---- Labels and jumps

void x64_select_label(Selector *s, const Inst *inst) {
    uint32_t index = ir_label_in(inst->args[0]).index;
    const LabelInfo *label = &s->func->labels.items[index];
    if (label->is_used)
        spill_all(s);
    // A value from before a loop is needed in each round, even after its last use in the array.
    if (UNLIKELY(s->cells_needed_until > s->now) && label->is_loop_head)
        x64_pin_cells(s);
    x64_place_label(&s->code, index);
    if (UNLIKELY(label->is_named))
        x64_mark_target(s);
}

void x64_select_jump(Selector *s, const Inst *inst) {
    spill_all(s);
    x64_jump(&s->code, final_target(s, ir_label_in(inst->args[0])));
}

void x64_select_jump_indirect(Selector *s, const Inst *inst) {
    Operand target = to_rm(s, INTEGER_REGISTERS, W64, use(s, inst->args[0]));
    spill_all(s);
    x64_rm(&s->code, X_JUMP_RM, W64, target);
}

// ---- Comparisons

static NOINLINE void jump_if_floats(Encoder *code, ConditionCode condition, uint32_t target) {
    uint32_t if_unordered = condition == CC_FLOAT_NE ? target : x64_new_label(code);
    x64_jump_if(code, CC_P, if_unordered);
    x64_jump_if(code, condition == CC_FLOAT_NE ? CC_NE : CC_E, target);
    if (condition == CC_FLOAT_E)
        x64_place_label(code, if_unordered);
}

// Spilling keeps the flags.
static ALWAYS_INLINE void branch_on_flags(Selector *s, const Inst *branch, ConditionCode condition) {
    spill_all(s);
    if (UNLIKELY(s->planned.parked))
        x64_unpark(s, s->planned.step->live);
    condition ^= !branch->detail;
    uint32_t target = final_target(s, ir_label_in(branch->args[1]));
    if (LIKELY(condition <= CC_G))
        x64_jump_if(&s->code, condition, target);
    else
        jump_if_floats(&s->code, condition, target);
}

static NOINLINE void define_from_flags(Selector *s, ConditionCode condition) {
    Encoder *code = &s->code;
    Register result = result_register(s, INTEGER_REGISTERS);
    if (condition <= CC_G) {
        x64_set(code, condition, result);
    } else {
        bool is_equal = condition == CC_FLOAT_E;
        Register order = scratch(s, INTEGER_REGISTERS);
        x64_set(code, is_equal ? CC_E : CC_NE, result);
        x64_set(code, is_equal ? CC_NP : CC_P, order);
        x64_r_r(code, is_equal ? X_AND : X_OR, W8, result, order);
    }
    x64_load(s, IR_U8, result, in_register(result));
    define(s, result);
}

static NOINLINE void choose_by_flags(Selector *s, const Inst *choice, ConditionCode condition) {
    Encoder *code = &s->code;
    Width width = value_width(choice->type);
    RegisterSet choices = register_class(choice->type);
    s->locked = 0;
    s->needs_flags = true;
    Operand chosen = use(s, choice->args[1]), otherwise = use(s, choice[1].args[0]);
    // An immediate can go straight to the result, while a conditional move cannot take one.
    bool swaps = is_immediate(chosen) != is_immediate(otherwise) &&
                         !(wanted_register(s) & (registers_in(chosen) | registers_in(otherwise)) & ~REGISTER_BIT(RSP))
                     ? is_immediate(chosen)
                     : is_better_in_place(s, chosen, otherwise);
    if (condition > CC_G && choices == INTEGER_REGISTERS)
        swaps = condition == CC_FLOAT_E;
    Operand first = swaps ? chosen : otherwise, second = swaps ? otherwise : chosen;
    condition ^= swaps;
    if (choices == INTEGER_REGISTERS)
        second = to_rm(s, choices, width, second);
    Register result = in_place(s, choices, width, first, registers_in(second));
    if (choices == SSE_REGISTERS) {
        uint32_t done = x64_new_label(code);
        (condition <= CC_G ? x64_jump_if : jump_if_floats)(code, condition ^ 1, done);
        x64_move(s, width, result, second);
        x64_place_label(code, done);
    } else if (condition == CC_FLOAT_NE) {
        x64_r_rm(code, X_CMOVNE, width, result, second);
        x64_r_rm(code, X_CMOVP, width, result, second);
    } else {
        x64_r_rm(code, x64_move_if(condition), width, result, second);
    }
    s->needs_flags = false;
    define(s, result);
}

static bool only_chooses(const Selector *s, const Inst *next) {
    Ref self = ref_make(REF_INST, s->now);
    return next->op == IR_SELECT && only_next_uses(s) && !ref_equal(next->args[1], self) &&
           !ref_equal(next[1].args[0], self);
}

static bool only_carries(const Selector *s, const Inst *next, ConditionCode condition) {
    Ref self = ref_make(REF_INST, s->now);
    return (next->op == IR_ADD || next->op == IR_SUB) && (condition == CC_B || condition == CC_AE) &&
           only_next_uses(s) && ref_equal(next->args[1], self) && !ref_equal(next->args[0], self) &&
           next->type != IR_I128;
}

// The opposite of the carry is 1 less the carry.
static NOINLINE void add_carry(Selector *s, const Inst *sum, bool is_opposite) {
    Width width = value_width(sum->type);
    s->locked = 0;
    s->needs_flags = true;
    Register result = in_place(s, INTEGER_REGISTERS, width, use(s, sum->args[0]), 0);
    s->needs_flags = false;
    x64_r_i(&s->code, (sum->op == IR_ADD) != is_opposite ? X_ADC_I : X_SBB_I, width, result, -is_opposite);
    define(s, result);
}

void x64_finish_compare(Selector *s, ConditionCode condition) {
    const Inst *next = &s->insts[s->now + 1];
    if (LIKELY(next->op == IR_BRANCH && only_next_uses(s))) {
        s->now++;
        branch_on_flags(s, next, condition);
    } else if (only_chooses(s, next)) {
        s->now++;
        choose_by_flags(s, next, condition);
    } else if (only_carries(s, next, condition)) {
        s->now++;
        add_carry(s, next, condition == CC_AE);
    } else {
        define_from_flags(s, condition);
    }
}

static ALWAYS_INLINE void compare_with_immediate(Selector *s, Width width, Operand left, int32_t value) {
    left = to_rm(s, INTEGER_REGISTERS, width, left);
    if (is_register(left) && !value)
        x64_r_rm(&s->code, X_TEST, width, operand_register(left), left);
    else
        x64_rm_i(&s->code, X_CMP_I, width, left, value);
}

static ALWAYS_INLINE ConditionCode code_of(Condition condition, bool is_swapped) {
    static const uint8_t codes[][2] = {[COND_EQ] = {CC_E, CC_E},
                                       [COND_NE] = {CC_NE, CC_NE},
                                       [COND_LT] = {CC_L, CC_G},
                                       [COND_GE] = {CC_GE, CC_LE},
                                       [COND_LE] = {CC_LE, CC_GE},
                                       [COND_GT] = {CC_G, CC_L},
                                       [COND_BELOW] = {CC_B, CC_A},
                                       [COND_ABOVE_OR_EQUAL] = {CC_AE, CC_BE},
                                       [COND_BELOW_OR_EQUAL] = {CC_BE, CC_AE},
                                       [COND_ABOVE] = {CC_A, CC_B}};
    return (ConditionCode)codes[condition][is_swapped];
}

// Whether the value is known to be in the range of the type.
static bool fits_narrow(const Selector *s, IrType type, Ref other) {
    int32_t number = ref_immediate_value(other), bits = 8 * (int32_t)ir_type_size(type);
    if (ref_kind(other) == REF_IMMEDIATE)
        return type == IR_I8 || type == IR_I16 ? number >> (bits - 1) == number >> 31 : number >> bits == 0;
    const Inst *source = &s->insts[ref_index(other)];
    return optimizes(s) && ref_index(other) != s->now && (source->op == IR_LOAD || source->op == IR_NARROW) &&
           source->type == type;
}

bool x64_compare_narrow(Selector *s, IrType type, Operand value) {
    const Inst *compare = &s->insts[s->now + 1];
    bool is_first = ref_equal(compare->args[0], ref_make(REF_INST, s->now));
    if (!fits_narrow(s, type, compare->args[is_first]))
        return false;
    Width width = memory_width(type);
    Condition condition = (Condition)compare->detail;
    if ((type == IR_U8 || type == IR_U16) && condition >= COND_LT && condition <= COND_GT)
        condition += COND_BELOW - COND_LT;
    s->now++;
    Operand other = use(s, compare->args[is_first]);
    if (is_immediate(other))
        compare_with_immediate(s, width, value,
                               width == W8 ? (int8_t)operand_value(other) : (int16_t)operand_value(other));
    else
        x64_r_rm(&s->code, X_CMP, width, to_register(s, INTEGER_REGISTERS, W32, other), value);
    x64_finish_compare(s, code_of(condition, is_first != is_immediate(other)));
    return true;
}

static ALWAYS_INLINE ConditionCode compare_integers(Selector *s, const Inst *inst, Operand left, Operand right) {
    Width width = inst->type == IR_I32 ? W32 : W64;
    bool swaps = false;
    if (is_immediate(right)) {
        compare_with_immediate(s, width, left, operand_value(right));
    } else if (is_immediate(left)) {
        compare_with_immediate(s, width, right, operand_value(left));
        swaps = true;
    } else {
        swaps = !is_register(left) && is_register(right);
        Register reg = to_register(s, INTEGER_REGISTERS, width, swaps ? right : left);
        x64_r_rm(&s->code, X_CMP, width, reg, to_rm(s, INTEGER_REGISTERS, width, swaps ? left : right));
    }
    return code_of((Condition)inst->detail, swaps);
}

ConditionCode x64_flags_condition(Condition condition) {
    static const uint8_t codes[] = {[COND_EQ] = CC_E, [COND_NE] = CC_NE, [COND_LT] = CC_S, [COND_GE] = CC_NS};
    return (ConditionCode)codes[condition];
}

// One that takes an immediate may clear a register for it.
static bool keeps_flags(const Inst *inst) {
    if (inst->op == IR_SELECT || inst->op == IR_OPERAND)
        return true;
    return (inst->op == IR_LOAD || inst->op == IR_STORE || inst->op == IR_INDEX) &&
           ref_kind(inst->args[0]) != REF_IMMEDIATE && ref_kind(inst->args[inst->op == IR_INDEX]) != REF_IMMEDIATE;
}

// The outcome of the comparison, if the last arithmetic has left it in the flags; or 0.
static ConditionCode outcome_in_flags(const Selector *s, const Inst *inst) {
    const Inst *owner = &s->insts[s->flags_owner], *since = inst;
    Ref left = inst->args[0], right = inst->args[1];
    if (owner->type != inst->type || (!x64_updates_memory(owner->op) && owner->op != IR_COMPARE))
        return 0;
    while (keeps_flags(--since)) {
    }
    if (since != owner)
        return 0;
    if ((owner->op == IR_SUB || owner->op == IR_COMPARE) && ref_equal(left, owner->args[0]) &&
        ref_equal(right, owner->args[1]))
        return code_of((Condition)inst->detail, false);
    if (owner->op == IR_COMPARE || !ref_equal(left, ref_make(REF_INST, s->flags_owner)))
        return 0;
    if (x64_is_told_by_flags(inst->detail, right))
        return x64_flags_condition((Condition)inst->detail);
    bool is_carry = owner->op == IR_ADD && (ref_equal(right, owner->args[0]) || ref_equal(right, owner->args[1])) &&
                    (inst->detail == COND_BELOW || inst->detail == COND_ABOVE_OR_EQUAL);
    return is_carry ? code_of((Condition)inst->detail, false) : 0;
}

static NOINLINE void compare_with_care(Selector *s, const Inst *inst, Operand left, Operand right) {
    ConditionCode known = outcome_in_flags(s, inst);
    if (known) {
        s->flags_owner = s->insts[s->flags_owner].op == IR_COMPARE ? s->now : 0;
        x64_finish_compare(s, known);
        return;
    }
    s->flags_owner = is_register(left) ? s->now : 0; // or the two may be swapped
    // Clearing the result first is quicker than extending it, and SET then waits for nothing.
    RegisterSet wanted = wanted_register(s) & INTEGER_REGISTERS & ~(registers_in(left) | registers_in(right));
    if (!wanted || only_next_uses(s)) {
        x64_finish_compare(s, compare_integers(s, inst, left, right));
        return;
    }
    Register result = result_register(s, INTEGER_REGISTERS);
    x64_move(s, W32, result, immediate(0));
    x64_set(&s->code, compare_integers(s, inst, left, right), result);
    define(s, result);
}

void x64_select_compare(Selector *s, const Inst *inst) {
    if (LIKELY(inst->type == IR_I32 || inst->type == IR_I64)) {
        Operand left = use(s, inst->args[0]), right = use(s, inst->args[1]);
        if (optimizes(s))
            compare_with_care(s, inst, left, right);
        else
            x64_finish_compare(s, compare_integers(s, inst, left, right));
    } else if (inst->type == IR_I128) {
        x64_finish_compare(s, x64_compare_int128(s, inst));
    } else if (!x64_select_extreme(s, inst)) {
        x64_finish_compare(s, x64_compare_floats(s, inst));
    }
}

void x64_select_choice(Selector *s, const Inst *inst) {
    s->flags_owner = 0;
    s->now--; // the condition may also be one of the two values
    compare_with_immediate(s, W32, use(s, inst->args[0]), 0);
    s->now++;
    bool is_chosen = ref_equal(inst->args[0], inst->args[1]) || ref_equal(inst->args[0], inst[1].args[0]);
    if (!is_chosen)
        use(s, inst->args[0]);
    choose_by_flags(s, inst, CC_NE);
}

void x64_select_branch(Selector *s, const Inst *inst) {
    compare_with_immediate(s, W32, use(s, inst->args[0]), 0);
    branch_on_flags(s, inst, CC_NE);
}
