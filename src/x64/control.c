// Selects instructions for comparisons, jumps and switches.
#include "x64/selector.h"

enum {
    MOST_THREADED_STEPS = 4,
    FEWEST_CASES_IN_TABLE = 5,
    MOST_ENTRIES_PER_CASE = 10,
    MOST_CASES_IN_CHAIN = 3,
};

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

// Where a jump to `label` ends up, if it only leads to other jumps.
static ALWAYS_INLINE uint32_t final_target(const Selector *s, Label label) {
    const LabelInfo *labels = s->func->labels.items;
    const Inst *next = &s->insts[labels[label.index].inst + 1];
    for (int steps = 0; steps < MOST_THREADED_STEPS && (next->op == IR_LABEL || next->op == IR_JUMP); steps++) {
        if (next->op == IR_JUMP) {
            label = ir_label_in(next->args[0]);
            next = &s->insts[labels[label.index].inst];
        }
        next++;
    }
    return label.index;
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
    return next->op == IR_SELECT && only_next_uses(s) && next->args[1].bits != self.bits &&
           next[1].args[0].bits != self.bits;
}

void x64_finish_compare(Selector *s, ConditionCode condition) {
    const Inst *next = &s->insts[s->now + 1];
    if (LIKELY(next->op == IR_BRANCH && only_next_uses(s))) {
        s->now++;
        branch_on_flags(s, next, condition);
    } else if (only_chooses(s, next)) {
        s->now++;
        choose_by_flags(s, next, condition);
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

bool x64_compare_narrow(Selector *s, IrType type, Operand value) {
    const Inst *compare = &s->insts[s->now + 1];
    Width width = memory_width(type);
    bool is_signed = type == IR_I8 || type == IR_I16;
    int32_t number = ref_immediate_value(compare->args[1]), cut = width == W8 ? (int8_t)number : (int16_t)number;
    if (is_signed ? number != cut : (uint32_t)number >> (8 << width) != 0)
        return false;
    Condition condition = (Condition)compare->detail;
    if (!is_signed && condition >= COND_LT && condition <= COND_GT)
        condition += COND_BELOW - COND_LT;
    compare_with_immediate(s, width, value, cut);
    s->now++;
    x64_finish_compare(s, code_of(condition, false));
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

// Whether the arithmetic just before has left the sign and the zero flag as this comparison would.
static bool has_flags_already(const Selector *s, const Inst *inst, Operand left) {
    return s->flags_end == x64_offset(&s->code) && ref_is_zero(inst->args[1]) && inst->detail <= COND_GE &&
           inst->args[0].bits == ref_make(REF_INST, s->now - 1).bits && is_register(left) &&
           x64_updates_memory(inst[-1].op) && inst[-1].type == inst->type;
}

static NOINLINE void compare_with_care(Selector *s, const Inst *inst, Operand left, Operand right) {
    static const uint8_t codes[] = {[COND_EQ] = CC_E, [COND_NE] = CC_NE, [COND_LT] = CC_S, [COND_GE] = CC_NS};
    if (has_flags_already(s, inst, left)) {
        x64_finish_compare(s, codes[inst->detail]);
        return;
    }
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
    s->now--; // the condition may also be one of the two values
    compare_with_immediate(s, W32, use(s, inst->args[0]), 0);
    s->now++;
    bool is_chosen = inst->args[0].bits == inst->args[1].bits || inst->args[0].bits == inst[1].args[0].bits;
    if (!is_chosen)
        use(s, inst->args[0]);
    choose_by_flags(s, inst, CC_NE);
}

void x64_select_branch(Selector *s, const Inst *inst) {
    compare_with_immediate(s, W32, use(s, inst->args[0]), 0);
    branch_on_flags(s, inst, CC_NE);
}

// ---- Switches: a binary search that ends in jump tables where the cases are dense, and in short chains elsewhere.

typedef struct {
    Selector *selector;
    Width width;
    bool is_signed;
    Register value, offset, spare;
    uint32_t otherwise;
} Dispatch;

static void apply_constant(const Dispatch *dispatch, Form form, Register reg, uint64_t constant) {
    Operand operand = immediate((int32_t)constant);
    if (dispatch->width == W64 && (int64_t)constant != (int32_t)constant) {
        x64_load_constant(&dispatch->selector->code, W64, dispatch->spare, (int64_t)constant);
        operand = in_register(dispatch->spare);
    }
    x64_arithmetic(dispatch->selector, form, dispatch->width, reg, operand);
}

// The flags then say "above" if the value is out of the range, and `offset` is its place in the range otherwise.
static void compare_with_range(const Dispatch *dispatch, uint64_t low, uint64_t high) {
    x64_r_r(&dispatch->selector->code, X_LOAD, dispatch->width, dispatch->offset, dispatch->value);
    if (low)
        apply_constant(dispatch, X_SUB, dispatch->offset, low);
    apply_constant(dispatch, X_CMP, dispatch->offset, high - low);
}

static void dispatch_by_table(const Dispatch *dispatch, const SwitchCase *first, const SwitchCase *last) {
    Selector *s = dispatch->selector;
    Encoder *code = &s->code;
    JumpTable table = {x64_new_label(code), first, last, dispatch->otherwise};
    VEC_PUSH(&code->arena, &s->jump_tables, table);
    compare_with_range(dispatch, first->low, last->high);
    x64_jump_if(code, CC_A, dispatch->otherwise);
    x64_r_rm(code, X_LEA, W64, dispatch->spare, memory_at(BASE_LABEL, (int32_t)table.label));
    x64_r_rm(code, X_LOAD_I32, W64, dispatch->offset, with_index(memory_at(dispatch->spare, 0), dispatch->offset, W32));
    x64_r_r(code, X_ADD, W64, dispatch->offset, dispatch->spare);
    if (dispatch->selector->func->header.hardening.marks_targets)
        x64_bare(code, X_NOTRACK);
    x64_rm(code, X_JUMP_RM, W64, in_register(dispatch->offset));
}

static void dispatch_by_chain(const Dispatch *dispatch, const SwitchCase *cases, uint32_t count) {
    Selector *s = dispatch->selector;
    for (uint32_t i = 0; i < count; i++) {
        bool is_range = cases[i].low != cases[i].high;
        if (is_range)
            compare_with_range(dispatch, cases[i].low, cases[i].high);
        else
            apply_constant(dispatch, X_CMP, dispatch->value, cases[i].low);
        x64_jump_if(&s->code, is_range ? CC_BE : CC_E, final_target(s, cases[i].target));
    }
    x64_jump(&s->code, dispatch->otherwise);
}

static void dispatch_among(const Dispatch *dispatch, const SwitchCase *cases, uint32_t count) {
    Encoder *code = &dispatch->selector->code;
    if (count <= MOST_CASES_IN_CHAIN) {
        dispatch_by_chain(dispatch, cases, count);
    } else if (count >= FEWEST_CASES_IN_TABLE &&
               cases[count - 1].high - cases[0].low < (uint64_t)count * MOST_ENTRIES_PER_CASE) {
        dispatch_by_table(dispatch, cases, &cases[count - 1]);
    } else {
        uint32_t half = count / 2, upper = x64_new_label(code);
        apply_constant(dispatch, X_CMP, dispatch->value, cases[half].low);
        x64_jump_if(code, dispatch->is_signed ? CC_GE : CC_AE, upper);
        dispatch_among(dispatch, cases, half);
        x64_place_label(code, upper);
        dispatch_among(dispatch, cases + half, count - half);
    }
}

void x64_select_switch(Selector *s, const Inst *inst) {
    const Switch *choice = &s->func->switches.items[inst->args[1].bits];
    Dispatch dispatch = {s, value_width(inst->type), inst->detail, .otherwise = final_target(s, choice->otherwise)};
    dispatch.value = to_register(s, INTEGER_REGISTERS, dispatch.width, use(s, inst->args[0]));
    spill_all(s);
    dispatch.offset = scratch(s, INTEGER_REGISTERS);
    dispatch.spare = scratch(s, INTEGER_REGISTERS);
    dispatch_among(&dispatch, choice->case_count ? &s->func->cases.items[choice->first_case] : NULL,
                   choice->case_count);
}

// The tables follow the code, so their entries need no relocations.
void x64_emit_jump_tables(Selector *s) {
    Encoder *code = &s->code;
    VEC_EACH(table, &s->jump_tables) {
        x64_place_label(code, table->label);
        uint64_t next = table->first->low;
        for (const SwitchCase *each = table->first; each <= table->last; each++) {
            for (; next != each->low; next++)
                x64_distance(code, table->label, table->otherwise);
            for (uint32_t target = final_target(s, each->target); next != each->high + 1; next++)
                x64_distance(code, table->label, target);
        }
    }
}
