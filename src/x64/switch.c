// Selects instructions for a switch: a binary search that ends in jump tables where the cases are dense, in tests of
// bits where they are close and have few targets, and in short chains elsewhere.
#include "x64/selector.h"

enum {
    FEWEST_CASES_IN_TABLE = 5,
    MOST_ENTRIES_PER_CASE = 10, // or as many as there are cases: a few are searched sooner than jumped to
    MOST_CASES_IN_CHAIN = 3,
    MOST_BIT_TESTS = 3,
    MOST_ENTRIES_FOR_NO_SUBTRACTION = 4,
    MOST_ENTRIES_FOR_NO_CHECK = 128,
};

typedef struct {
    Selector *selector;
    Width width;
    bool is_signed;
    bool is_extended;       // `value` is right as 64 bits, if it is not negative
    bool is_complete;       // the value is always that of some case
    uint64_t bound;         // as an unsigned number, it is never above this
    Register value, offset; // they may be the same
    uint32_t otherwise;
    const SwitchCase *end;
} Dispatch;

typedef struct {
    const SwitchCase *first, *last;
} Cases;

static uint32_t count_of(Cases cases) {
    return (uint32_t)(cases.last + 1 - cases.first);
}

// ---- Pieces

static bool fits_immediate(const Dispatch *d, uint64_t constant) {
    return d->width == W32 || (int64_t)constant == (int32_t)constant;
}

// It may hold a value that the cases need, so it is given back before the next jump.
static Register take_spare(const Dispatch *d) {
    return scratch(d->selector, INTEGER_REGISTERS);
}

// It keeps the flags.
static void give_back(const Dispatch *d, Register spare) {
    Selector *s = d->selector;
    RegisterSet borrowed = s->planned.parked & REGISTER_BIT(spare);
    x64_unpark(s, borrowed);
    s->planned.stored &= ~borrowed;
    s->temporaries &= ~borrowed;
    s->locked &= ~REGISTER_BIT(spare);
}

static void apply_constant(const Dispatch *d, Form form, Register reg, uint64_t constant) {
    Operand operand = fits_immediate(d, constant) ? immediate((int32_t)constant) : x64_pooled(d->selector, constant);
    if (form == X_CMP && !constant)
        x64_r_r(&d->selector->code, X_TEST, d->width, reg, reg);
    else
        x64_arithmetic(d->selector, form, d->width, reg, operand);
}

// Gives the register that holds the value less `low`, as 64 bits.
static Register subtract(const Dispatch *d, Register to, uint64_t low) {
    Encoder *code = &d->selector->code;
    if (!low && d->is_extended)
        return d->value;
    if (!low) {
        x64_r_r(code, X_LOAD, d->width, to, d->value);
    } else if (to != d->value && fits_immediate(d, -low)) {
        x64_r_rm(code, X_LEA, d->width, to, memory_at(d->value, (int32_t)-low));
    } else {
        x64_move(d->selector, d->width, to, in_register(d->value));
        apply_constant(d, X_SUB, to, low);
    }
    return to;
}

// As `subtract`, leaving for the default unless the value is in the range.
static Register place_in_range(const Dispatch *d, uint64_t low, uint64_t high) {
    Register place = subtract(d, d->offset, low);
    if (!d->is_complete && (low || high < d->bound)) {
        apply_constant(d, X_CMP, place, high - low);
        x64_jump_if(&d->selector->code, CC_A, d->otherwise);
    }
    return place;
}

static bool falls_into(const Dispatch *d, Cases cases, uint32_t label) {
    const Selector *s = d->selector;
    const Inst *next = &s->insts[s->now + 1];
    return cases.last + 1 == d->end && s->now + 1 < s->func->insts.count && next->op == IR_LABEL &&
           ir_label_in(next->args[0]).index == label;
}

// Ends the code for these cases.
static void jump_either_way(const Dispatch *d, Cases cases, ConditionCode condition, uint32_t target) {
    Encoder *code = &d->selector->code;
    if (falls_into(d, cases, target)) {
        x64_jump_if(code, condition ^ 1, d->otherwise);
        return;
    }
    x64_jump_if(code, condition, target);
    if (!falls_into(d, cases, d->otherwise))
        x64_jump(code, d->otherwise);
}

// ---- The three ways

static void dispatch_by_table(const Dispatch *d, Cases cases) {
    Selector *s = d->selector;
    Encoder *code = &s->code;
    JumpTable table = {x64_new_label(code), cases.first, cases.last, cases.first->low, cases.last->high, d->otherwise};
    uint64_t highest = MAX(MAX(table.low, table.high), d->bound);
    if (!d->is_complete && highest <= table.high - table.low + MOST_ENTRIES_FOR_NO_CHECK) {
        table.low = 0;
        table.high = highest;
    } else if (table.low <= MOST_ENTRIES_FOR_NO_SUBTRACTION) {
        table.low = 0;
    }
    VEC_PUSH(&code->arena, &s->jump_tables, table);
    Register place = place_in_range(d, table.low, table.high);
    Register spare = take_spare(d);
    x64_r_rm(code, X_LEA, W64, spare, memory_at(BASE_LABEL, (int32_t)table.label));
    x64_r_rm(code, X_LOAD_I32, W64, d->offset, with_index(memory_at(spare, 0), place, W32));
    x64_r_r(code, X_ADD, W64, d->offset, spare);
    give_back(d, spare);
    if (s->func->header.hardening.marks_targets)
        x64_bare(code, X_NOTRACK);
    x64_rm(code, X_JUMP_RM, W64, in_register(d->offset));
}

// False unless that takes half as many branches as a chain would.
static bool dispatch_by_bits(const Dispatch *d, Cases cases) {
    uint64_t low = cases.first->low, high = cases.last->high, masks[MOST_BIT_TESTS] = {0};
    if (high - low >= 64)
        return false;
    low = low <= high && high < 64 ? 0 : low;
    uint32_t targets[MOST_BIT_TESTS], count = 0;
    for (const SwitchCase *each = cases.first; each <= cases.last; each++) {
        uint32_t target = final_target(d->selector, each->target), i = 0;
        while (i < count && targets[i] != target)
            i++;
        if (i == MOST_BIT_TESTS)
            return false;
        count += i == count;
        targets[i] = target;
        masks[i] |= UINT64_MAX >> (63 - (each->high - each->low)) << (each->low - low);
    }
    if (count_of(cases) <= 2 * count)
        return false;
    Encoder *code = &d->selector->code;
    Register place = place_in_range(d, low, high);
    for (uint32_t i = 0; i < count; i++) {
        Register spare = take_spare(d);
        x64_load_constant(code, W64, spare, (int64_t)masks[i]);
        x64_r_r(code, X_BT, W64, place, spare);
        give_back(d, spare);
        if (i + 1 < count)
            x64_jump_if(code, CC_B, targets[i]);
        else
            jump_either_way(d, cases, CC_B, targets[i]);
    }
    return true;
}

static void dispatch_by_chain(const Dispatch *d, Cases cases) {
    Selector *s = d->selector;
    for (const SwitchCase *each = cases.first; each <= cases.last; each++) {
        uint32_t target = final_target(s, each->target);
        bool is_range = each->low != each->high;
        if (each == cases.last && d->is_complete) {
            if (!falls_into(d, cases, target))
                x64_jump(&s->code, target);
            return;
        }
        if (is_range) {
            Register spare = take_spare(d);
            apply_constant(d, X_CMP, subtract(d, spare, each->low), each->high - each->low);
            give_back(d, spare);
        } else {
            apply_constant(d, X_CMP, d->value, each->low);
        }
        if (each < cases.last)
            x64_jump_if(&s->code, is_range ? CC_BE : CC_E, target);
        else
            jump_either_way(d, cases, is_range ? CC_BE : CC_E, target);
    }
}

static void dispatch_among(const Dispatch *d, Cases cases) {
    Encoder *code = &d->selector->code;
    uint32_t count = count_of(cases);
    if (dispatch_by_bits(d, cases))
        return;
    if (count <= MOST_CASES_IN_CHAIN) {
        dispatch_by_chain(d, cases);
    } else if (count >= FEWEST_CASES_IN_TABLE &&
               cases.last->high - cases.first->low < (uint64_t)count * MIN(count, MOST_ENTRIES_PER_CASE)) {
        dispatch_by_table(d, cases);
    } else {
        const SwitchCase *middle = cases.first + count / 2;
        uint32_t upper = x64_new_label(code);
        apply_constant(d, X_CMP, d->value, middle->low);
        x64_jump_if(code, d->is_signed ? CC_GE : CC_AE, upper);
        dispatch_among(d, (Cases){cases.first, middle - 1});
        x64_place_label(code, upper);
        dispatch_among(d, (Cases){middle, cases.last});
    }
}

// ---- The whole switch

static uint64_t bound_of(const Inst *source, IrType type) {
    int32_t number = ref_kind(source->args[1]) == REF_IMMEDIATE ? ref_immediate_value(source->args[1]) : -1;
    if (source->op == IR_LOAD || source->op == IR_NARROW)
        return source->type == IR_U8 ? UINT8_MAX : UINT64_MAX;
    if (source->op == IR_LSHR && source->type == IR_I32 && type == IR_I32 && number > 0 && number < 32)
        return UINT32_MAX >> number;
    return source->op == IR_AND && number >= 0 ? (uint64_t)number : UINT64_MAX;
}

static bool is_unreachable(const Selector *s, uint32_t label) {
    const Inst *inst = &s->insts[s->func->labels.items[label].inst];
    while (inst->op == IR_LABEL)
        inst++;
    return inst->op == IR_UNREACHABLE;
}

static void learn_of_value(Dispatch *d, const Inst *inst) {
    const Selector *s = d->selector;
    const Inst *source = &s->insts[ref_kind(inst->args[0]) == REF_INST ? ref_index(inst->args[0]) : 0];
    d->is_extended |= x64_clears_upper_half(source->op, source->type);
    d->is_complete = is_unreachable(s, d->otherwise);
    d->bound = bound_of(source, inst->type);
}

void x64_select_switch(Selector *s, const Inst *inst) {
    const Switch *choice = &s->func->switches.items[inst->args[1].bits];
    Dispatch d = {s,
                  value_width(inst->type),
                  inst->detail,
                  .is_extended = inst->type == IR_I64,
                  .bound = UINT64_MAX,
                  .otherwise = final_target(s, choice->otherwise)};
    d.value = to_register(s, INTEGER_REGISTERS, d.width, use(s, inst->args[0]));
    bool is_mine = is_expendable(s, in_register(d.value));
    spill_all(s);
    if (!choice->case_count) {
        x64_jump(&s->code, d.otherwise);
        return;
    }
    if (optimizes(s))
        learn_of_value(&d, inst);
    const SwitchCase *first = &s->func->cases.items[choice->first_case];
    d.end = first + choice->case_count;
    d.offset = is_mine ? d.value : scratch(s, INTEGER_REGISTERS);
    dispatch_among(&d, (Cases){first, d.end - 1});
}

// The tables follow the code, so their entries need no relocations.
void x64_emit_jump_tables(Selector *s) {
    Encoder *code = &s->code;
    VEC_EACH(table, &s->jump_tables) {
        x64_place_label(code, table->label);
        uint64_t next = table->low;
        for (const SwitchCase *each = table->first; each <= table->last; each++) {
            for (; next != each->low; next++)
                x64_distance(code, table->label, table->otherwise);
            for (uint32_t target = final_target(s, each->target); next != each->high + 1; next++)
                x64_distance(code, table->label, target);
        }
        for (; next != table->high + 1; next++)
            x64_distance(code, table->label, table->otherwise);
    }
}
