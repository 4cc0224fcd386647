// Selects instructions for integer arithmetic of up to 64 bits.
#include "x64/selector.h"

static Form with_immediate(Form form) {
    static const uint8_t forms[] = {[X_ADD] = X_ADD_I, [X_OR] = X_OR_I,   [X_ADC] = X_ADC_I, [X_SBB] = X_SBB_I,
                                    [X_AND] = X_AND_I, [X_SUB] = X_SUB_I, [X_XOR] = X_XOR_I, [X_CMP] = X_CMP_I,
                                    [X_SHL] = X_SHL_I, [X_SHR] = X_SHR_I, [X_SAR] = X_SAR_I, [X_ROL] = X_ROL_I};
    return (Form)forms[form];
}

static ALWAYS_INLINE Form form_of(IrOp op) {
    static const uint8_t forms[] = {
        [IR_ADD] = X_ADD, [IR_SUB] = X_SUB,  [IR_AND] = X_AND,  [IR_OR] = X_OR,          [IR_XOR] = X_XOR,
        [IR_SHL] = X_SHL, [IR_LSHR] = X_SHR, [IR_ASHR] = X_SAR, [IR_ROTATE_LEFT] = X_ROL};
    return (Form)forms[op];
}

static ALWAYS_INLINE Width width_of(const Inst *inst) {
    return inst->type == IR_I32 ? W32 : W64;
}

void x64_arithmetic(Selector *s, Form form, Width width, Register to, Operand operand) {
    if (is_immediate(operand))
        x64_r_i(&s->code, with_immediate(form), width, to, operand_value(operand));
    else
        x64_r_rm(&s->code, form, width, to, to_rm(s, INTEGER_REGISTERS, width, operand));
    s->flags_owner = s->now;
}

void x64_select_update(Selector *s, const Inst *load, Operand place) {
    static const uint8_t forms[] = {
        [X_ADD] = X_ADD_TO, [X_OR] = X_OR_TO, [X_AND] = X_AND_TO, [X_SUB] = X_SUB_TO, [X_XOR] = X_XOR_TO};
    const Inst *change = load + 1, *store = load + 2;
    Width width = memory_width(load->type);
    Form form = form_of(change->op);
    s->now += 2;
    use(s, store->args[0]);
    Operand operand = use(s, change->args[1]);
    int32_t value = operand_value(operand);
    if (is_immediate(operand))
        x64_rm_i(&s->code, with_immediate(form), width, place, width == W16 ? (int16_t)value : value);
    else
        x64_r_rm(&s->code, forms[form], width, to_register(s, INTEGER_REGISTERS, width_of(change), operand), place);
    if (s->last_uses[s->now - 1].at > s->now)
        x64_finish_compare(s, x64_flags_condition((Condition)s->insts[++s->now].detail));
}

typedef struct {
    Operand left, right;
} Operands;

// Puts an immediate on the right, and a register that can take the result on the left.
static ALWAYS_INLINE Operands use_commuting(Selector *s, const Inst *inst) {
    Operand left = use(s, inst->args[0]), right = use(s, inst->args[1]);
    return is_better_in_place(s, right, left) ? (Operands){right, left} : (Operands){left, right};
}

static ALWAYS_INLINE void compute_in_place(Selector *s, Form form, Width width, Operand left, Operand right) {
    Register result = in_place(s, INTEGER_REGISTERS, width, left, registers_in(right));
    x64_arithmetic(s, form, width, result, right);
    define(s, result);
}

void x64_select_arithmetic(Selector *s, const Inst *inst) {
    if (UNLIKELY(inst->type == IR_I128)) {
        x64_select_int128(s, inst);
    } else if (inst->op == IR_SUB) {
        Operand left = use(s, inst->args[0]), right = use(s, inst->args[1]);
        if (optimizes(s) && is_register(right) && wanted_register(s) & registers_in(right) &&
            !(registers_in(left) & wanted_register(s))) {
            x64_rm(&s->code, X_NEG, width_of(inst), right);
            compute_in_place(s, X_ADD, width_of(inst), right, left);
            s->flags_owner = 0;
        } else {
            compute_in_place(s, X_SUB, width_of(inst), left, right);
        }
    } else {
        Operands operands = use_commuting(s, inst);
        compute_in_place(s, form_of(inst->op), width_of(inst), operands.left, operands.right);
    }
}

static void add_to_address(Selector *s, const Inst *inst, Operand address, int32_t offset) {
    int64_t sum = (int64_t)offset + (has_special_base(address) ? operand_addend(address) : operand_value(address));
    bool is_in_frame = has_plain_base(address) && (operand_base(address) == RBP || operand_base(address) == RSP);
    if (has_special_base(address) ? sum != (int16_t)sum : sum < -X64_LARGEST_FRAME || sum > X64_LARGEST_FRAME)
        address = operand_make(OPERAND_ADDRESS, to_register(s, INTEGER_REGISTERS, W64, address), 0);
    else if (is_in_frame) { // it needs no register, however it is displaced
        define_as(s, displaced(address, offset));
        return;
    }
    x64_define_address(s, inst, displaced(address, offset));
}

void x64_select_add(Selector *s, const Inst *inst) {
    if (UNLIKELY(inst->type == IR_I128)) {
        x64_select_int128(s, inst);
        return;
    }
    Operands operands = use_commuting(s, inst);
    Operand left = operands.left, right = operands.right;
    if (is_register(left) && (is_immediate(right) || is_register(right))) {
        Register base = operand_register(left);
        Operand sum = is_immediate(right) ? memory_at(base, operand_value(right))
                                          : with_index(memory_at(base, 0), operand_register(right), W8);
        if (optimizes(s) && only_next_uses(s) && ir_is_access(inst[1].op) && is_immediate(right)) {
            x64_define_address(s, inst, with_kind(sum, OPERAND_ADDRESS));
            return;
        }
        Register result = result_register(s, INTEGER_REGISTERS);
        if (result == base)
            x64_arithmetic(s, X_ADD, width_of(inst), result, right);
        else
            x64_r_rm(&s->code, X_LEA, width_of(inst), result, sum);
        define(s, result);
    } else if (is_address(left) && is_immediate(right)) {
        add_to_address(s, inst, left, operand_value(right));
    } else {
        compute_in_place(s, X_ADD, width_of(inst), left, right);
    }
}

// ---- Masks

static bool is_only_tested_for_zero(const Selector *s, const Inst *inst) {
    const Inst *next = inst + 1;
    return next->op == IR_COMPARE && s->last_uses[inst - s->insts].at == next - s->insts &&
           ref_is_zero(next->args[1]) && (next->detail == COND_EQ || next->detail == COND_NE) &&
           next->type == inst->type;
}

// Takes the COMPARE after the AND at `now`.
static void finish_test(Selector *s, ConditionCode if_zero) {
    s->now++;
    x64_finish_compare(s, if_zero ^ (s->insts[s->now].detail == COND_NE));
}

// One byte is enough if the mask has no other.
static void test_mask(Selector *s, Width width, Operand value, int32_t mask) {
    int byte = mask > 0 && is_memory(value) && !has_special_base(value) ? __builtin_ctz((unsigned)mask) / 8 : 0;
    if (mask >> 8 * byte == (uint8_t)(mask >> 8 * byte) && operand_base(value) != BASE_GOT_ENTRY)
        x64_rm_i(&s->code, X_TEST_I, W8, byte ? displaced(value, byte) : value, mask >> 8 * byte);
    else
        x64_rm_i(&s->code, X_TEST_I, is_register(value) ? MAX(width, W32) : width, value, mask);
    finish_test(s, CC_E);
}

static NOINLINE void select_test(Selector *s, const Inst *inst) {
    Width width = width_of(inst);
    Operand left = use(s, inst->args[0]), right = use(s, inst->args[1]);
    bool swaps = is_immediate(left) || is_memory(right);
    Operand value = to_rm(s, INTEGER_REGISTERS, width, swaps ? right : left), mask = swaps ? left : right;
    if (is_immediate(mask)) {
        test_mask(s, width, value, operand_value(mask));
        return;
    }
    x64_r_rm(&s->code, X_TEST, width, to_register(s, INTEGER_REGISTERS, width, mask), value);
    finish_test(s, CC_E);
}

// The operand of the next instruction that is not the value of this one, which is all that uses it. Or NO_REF.
static Ref other_operand(const Selector *s, const Inst *inst, IrOp op) {
    Ref self = ref_make(REF_INST, s->now);
    const Inst *next = inst + 1;
    if (!only_next_uses(s) || next->op != op || (next->type != inst->type && inst->op != IR_CLZ) ||
        ref_equal(next->args[0], next->args[1]))
        return NO_REF;
    return next->args[ref_equal(next->args[0], self)];
}

// `x >> n & 1` or `x & 1 << n`, tested for zero.
static bool select_bit_test(Selector *s, const Inst *shift) {
    Ref other = other_operand(s, shift, IR_AND), one = shift->op == IR_SHL ? shift->args[0] : other;
    if (!other.bits || one.bits != ref_immediate(1).bits || shift->op == IR_ROTATE_LEFT ||
        !is_only_tested_for_zero(s, shift + 1))
        return false;
    s->now++;
    Width width = width_of(shift);
    Operand value = use(s, shift->op == IR_SHL ? other : shift->args[0]), count = use(s, shift->args[1]);
    Register bits = to_register(s, INTEGER_REGISTERS, width, value);
    x64_r_r(&s->code, X_BT, width, to_register(s, INTEGER_REGISTERS, W32, count), bits);
    finish_test(s, CC_AE);
    return true;
}

static void define_extended(Selector *s, IrType type, Operand value) {
    value = to_rm(s, INTEGER_REGISTERS, W32, value);
    Register result = result_register(s, INTEGER_REGISTERS);
    x64_load(s, type, result, value);
    define(s, result);
}

void x64_select_and(Selector *s, const Inst *inst) {
    Ref mask = inst->args[1];
    if (inst->type != IR_I128 && is_only_tested_for_zero(s, inst))
        select_test(s, inst);
    else if (optimizes(s) && inst->type != IR_I128 &&
             (mask.bits == ref_immediate(UINT8_MAX).bits || mask.bits == ref_immediate(UINT16_MAX).bits))
        define_extended(s, ref_immediate_value(mask) == UINT8_MAX ? IR_U8 : IR_U16, use(s, inst->args[0]));
    else
        x64_select_arithmetic(s, inst);
}

// ---- Multiplication

static bool is_immediate_power_of_two(Operand operand) {
    return is_immediate(operand) && operand_value(operand) > 0 && is_power_of_two((uint64_t)operand_value(operand));
}

static Operand log2_of(Operand power) {
    return immediate(__builtin_ctz((unsigned)operand_value(power)));
}

// 3, 5 or 9 times a power of two is quicker by LEA and a shift.
static bool multiply_by_address(Selector *s, Width width, Operand value, int32_t factor) {
    int shift = factor > 0 ? __builtin_ctz((unsigned)factor) : 0, odd = factor >> shift;
    if (!is_register(value) || (odd != 3 && odd != 5 && odd != 9))
        return false;
    Register source = operand_register(value), result = result_register(s, INTEGER_REGISTERS);
    x64_r_rm(&s->code, X_LEA, width, result, with_index(memory_at(source, 0), source, __builtin_ctz(odd - 1)));
    if (shift)
        x64_r_i(&s->code, X_SHL_I, width, result, shift);
    define(s, result);
    return true;
}

// So is a neighbour of a power of two by a shift and one more step, which matters in the loops of hashes.
static bool multiply_by_shift(Selector *s, Width width, Operand value, int32_t factor) {
    bool adds = factor > 2 && is_power_of_two((uint64_t)factor - 1);
    if (!is_register(value) || factor <= 2 || (!adds && !is_power_of_two((uint64_t)factor + 1)))
        return false;
    Register shifted = x64_copy_to_scratch(s, INTEGER_REGISTERS, width, value);
    x64_r_i(&s->code, X_SHL_I, width, shifted, __builtin_ctzll(adds ? factor - 1LL : factor + 1LL));
    if (adds) {
        compute_in_place(s, X_ADD, width, value, in_register(shifted));
    } else {
        x64_r_rm(&s->code, X_SUB, width, shifted, value);
        define(s, shifted);
    }
    return true;
}

void x64_select_multiply(Selector *s, const Inst *inst) {
    if (UNLIKELY(inst->type == IR_I128)) {
        x64_select_int128(s, inst);
        return;
    }
    Width width = width_of(inst);
    Operands operands = use_commuting(s, inst);
    if (is_immediate_power_of_two(operands.right)) {
        compute_in_place(s, X_SHL, width, operands.left, log2_of(operands.right));
    } else if (is_immediate(operands.right)) {
        int32_t factor = operand_value(operands.right);
        if (optimizes(s) && (multiply_by_address(s, width, operands.left, factor) ||
                             multiply_by_shift(s, width, operands.left, factor)))
            return;
        Operand left = to_rm(s, INTEGER_REGISTERS, width, operands.left);
        Register result = result_register(s, INTEGER_REGISTERS);
        x64_r_rm_i(&s->code, X_IMUL_I, width, result, left, factor);
        define(s, result);
    } else {
        compute_in_place(s, X_IMUL, width, operands.left, operands.right);
    }
}

// The operand, in a register or memory that has nothing to do with the `claimed` registers.
static Operand apart_from(Selector *s, RegisterSet claimed, Width width, Operand operand) {
    if (registers_in(operand) & claimed)
        return in_register(x64_copy_to_scratch(s, INTEGER_REGISTERS, width, operand));
    return to_rm(s, INTEGER_REGISTERS, width, operand);
}

void x64_select_multiply_high(Selector *s, const Inst *inst) {
    Width width = width_of(inst);
    Operand left = use(s, inst->args[0]), right = use(s, inst->args[1]);
    bool swaps = is_immediate(right) || operand_equal(right, in_register(RAX));
    claim(s, ACCUMULATOR_PAIR);
    Operand factor = apart_from(s, REGISTER_BIT(RAX), width, swaps ? left : right);
    x64_move(s, width, RAX, swaps ? right : left);
    x64_rm(&s->code, inst->op == IR_SMUL_HIGH ? X_IMUL_WIDE : X_MUL_WIDE, width, factor);
    define(s, RDX);
    if (inst[1].op == IR_SECOND_RESULT) {
        s->now++;
        define(s, RAX);
    }
}

// ---- Division. By a constant it is a multiplication (Granlund and Montgomery, 1994), always of 64 bits.

static void divide_signed_by_power_of_two(Encoder *code, Register dividend, int shift) {
    x64_r_r(code, X_LOAD, W64, RDX, dividend);
    x64_r_i(code, X_SAR_I, W64, RDX, 63);
    x64_r_i(code, X_SHR_I, W64, RDX, 64 - shift);
    x64_r_r(code, X_ADD, W64, RDX, dividend);
    x64_r_i(code, X_SAR_I, W64, RDX, shift);
}

// Leaves the quotient in RDX. `dividend` is extended to 64 bits, and is kept.
static void divide_by_constant(Encoder *code, Width width, bool is_signed, Register dividend, uint32_t divisor) {
    int bits = 32 - __builtin_clz(divisor - 1);
    if (is_signed && is_power_of_two(divisor)) {
        divide_signed_by_power_of_two(code, dividend, bits);
        return;
    }
    // For 32 bits, a multiplier of 2^64 / divisor is exact enough. For 64 it needs a 65th bit, added back below.
    int extra_bits = width == W32 ? 0 : bits - is_signed;
    x64_load_constant(code, W64, RAX, (int64_t)(((Uint128)1 << (64 + extra_bits)) / divisor + 1));
    x64_rm(code, is_signed ? X_IMUL_WIDE : X_MUL_WIDE, W64, in_register(dividend));
    if (is_signed) {
        if (width == W64) {
            x64_r_r(code, X_ADD, W64, RDX, dividend);
            x64_r_i(code, X_SAR_I, W64, RDX, bits - 1);
        }
        x64_r_r(code, X_LOAD, W64, RAX, dividend);
        x64_r_i(code, X_SAR_I, W64, RAX, 63);
        x64_r_r(code, X_SUB, W64, RDX, RAX);
    } else if (width == W64) {
        x64_r_r(code, X_LOAD, W64, RAX, dividend);
        x64_r_r(code, X_SUB, W64, RAX, RDX);
        x64_r_i(code, X_SHR_I, W64, RAX, 1);
        x64_r_r(code, X_ADD, W64, RDX, RAX);
        x64_r_i(code, X_SHR_I, W64, RDX, bits - 1);
    }
}

void x64_select_divide(Selector *s, const Inst *inst) {
    if (UNLIKELY(inst->type == IR_I128)) {
        x64_select_int128(s, inst);
        return;
    }
    Encoder *code = &s->code;
    Width width = width_of(inst);
    bool is_signed = inst->op == IR_SDIV || inst->op == IR_SREM;
    bool wants_remainder = inst->op == IR_SREM || inst->op == IR_UREM;
    int32_t constant = ref_kind(inst->args[1]) == REF_IMMEDIATE ? ref_immediate_value(inst->args[1]) : 0;
    if (!is_signed && is_immediate_power_of_two(immediate(constant))) {
        compute_in_place(s, wants_remainder ? X_AND : X_SHR, width, use(s, inst->args[0]),
                         wants_remainder ? immediate(constant - 1) : log2_of(immediate(constant)));
        return;
    }

    Operand left = use(s, inst->args[0]), right = use(s, inst->args[1]);
    claim(s, ACCUMULATOR_PAIR);
    if (constant > 1) {
        left = to_rm(s, INTEGER_REGISTERS, width, left);
        bool can_stay = is_expendable(s, left) && !(registers_in(left) & ACCUMULATOR_PAIR);
        Register dividend = can_stay ? operand_register(left) : scratch(s, INTEGER_REGISTERS);
        if (width == W32)
            x64_r_rm(code, is_signed ? X_LOAD_I32 : X_LOAD, is_signed ? W64 : W32, dividend, left);
        else
            x64_move(s, W64, dividend, left);
        divide_by_constant(code, width, is_signed, dividend, (uint32_t)constant);
        if (wants_remainder) {
            x64_r_rm_i(code, X_IMUL_I, width, RDX, in_register(RDX), constant);
            x64_r_r(code, X_SUB, width, dividend, RDX);
        }
        define(s, wants_remainder ? dividend : RDX);
        return;
    }
    right = apart_from(s, ACCUMULATOR_PAIR, width, right);
    x64_move(s, width, RAX, left);
    if (is_signed)
        x64_bare(code, width == W32 ? X_CDQ : X_CQO);
    else
        x64_r_r(code, X_XOR, W32, RDX, RDX);
    x64_rm(code, is_signed ? X_IDIV : X_DIV, width, right);
    define(s, wants_remainder ? RDX : RAX);
}

// ---- Bits

static void shift_by_constant(Selector *s, const Inst *inst) {
    Width width = width_of(inst);
    Operand value = use(s, inst->args[0]), count = use(s, inst->args[1]);
    if (!optimizes(s) || inst->op != IR_SHL || operand_value(count) != 1 || !is_register(value)) {
        compute_in_place(s, form_of(inst->op), width, value, count);
        return;
    }
    Register source = operand_register(value), result = result_register(s, INTEGER_REGISTERS);
    if (result == source)
        x64_r_r(&s->code, X_ADD, width, result, result);
    else
        x64_r_rm(&s->code, X_LEA, width, result, with_index(memory_at(source, 0), source, W8));
    define(s, result);
}

static void shift_by_any_register(Selector *s, const Inst *inst) {
    Width width = width_of(inst);
    Operand value = use(s, inst->args[0]), count = use(s, inst->args[1]);
    value = to_rm(s, INTEGER_REGISTERS, width, value);
    Register counter = to_register(s, INTEGER_REGISTERS, W32, count), result = result_register(s, INTEGER_REGISTERS);
    x64_vex_from(&s->code,
                 inst->op == IR_SHL    ? X_SHLX
                 : inst->op == IR_LSHR ? X_SHRX
                                       : X_SARX,
                 width, result, counter, value);
    define(s, result);
}

static void shift_by_cl(Selector *s, const Inst *inst) {
    Width width = width_of(inst);
    Operand value = use(s, inst->args[0]), count = use(s, inst->args[1]);
    claim(s, REGISTER_BIT(RCX));
    Register result = in_place_register(s, INTEGER_REGISTERS, value, REGISTER_BIT(RCX) | registers_in(count));
    if (result == RCX)
        result = scratch(s, INTEGER_REGISTERS);
    x64_move(s, width, result, value);
    x64_move(s, W32, RCX, count);
    x64_rm(&s->code, form_of(inst->op), width, in_register(result));
    define(s, result);
}

void x64_select_shift(Selector *s, const Inst *inst) {
    if (UNLIKELY(inst->type == IR_I128))
        x64_select_int128(s, inst);
    else if (ref_kind(inst->args[1]) == REF_IMMEDIATE)
        shift_by_constant(s, inst);
    else if (!select_bit_test(s, inst))
        (inst->op != IR_ROTATE_LEFT && may_use(s, FEATURE_BMI2) ? shift_by_any_register : shift_by_cl)(s, inst);
}

// A mask or factor with this byte in each place, from `spare` if it is too wide to be an immediate.
static Operand in_each_byte(Selector *s, Width width, uint8_t byte, Register spare) {
    uint64_t bits = UINT64_MAX / UINT8_MAX * byte;
    if (width == W32)
        return immediate((int32_t)bits);
    x64_load_constant(&s->code, W64, spare, (int64_t)bits);
    return in_register(spare);
}

// The oldest x86-64 processors have no POPCNT. This sums pairs of bits, then of pairs, then of nibbles, then all bytes.
static void count_bits_in_steps(Selector *s, Width width, Register value) {
    Encoder *code = &s->code;
    Register upper = scratch(s, INTEGER_REGISTERS), spare = width == W64 ? scratch(s, INTEGER_REGISTERS) : upper;
    static const uint8_t masks[] = {0x55, 0x33, 0x0f};
    for (int step = 0; step < 3; step++) {
        Operand mask = in_each_byte(s, width, masks[step], spare);
        x64_r_r(code, X_LOAD, width, upper, value);
        x64_r_i(code, X_SHR_I, width, upper, 1 << step);
        if (step < 2)
            x64_arithmetic(s, X_AND, width, upper, mask);
        if (step == 1)
            x64_arithmetic(s, X_AND, width, value, mask);
        x64_r_r(code, step ? X_ADD : X_SUB, width, value, upper);
        if (step == 2)
            x64_arithmetic(s, X_AND, width, value, mask);
    }
    Operand ones = in_each_byte(s, width, 1, spare);
    if (width == W32)
        x64_r_rm_i(code, X_IMUL_I, W32, value, in_register(value), operand_value(ones));
    else
        x64_r_rm(code, X_IMUL, W64, value, ones);
    x64_r_i(code, X_SHR_I, width, value, (8 << width) - 8);
}

static bool select_and_not(Selector *s, const Inst *inst) {
    Ref other = other_operand(s, inst, IR_AND);
    if (ref_kind(other) != REF_INST || !other.bits)
        return false;
    s->now++;
    Width width = width_of(inst);
    Operand inverted = use(s, inst->args[0]), kept = use(s, other);
    Register source = to_register(s, INTEGER_REGISTERS, width, inverted);
    kept = to_rm(s, INTEGER_REGISTERS, width, kept);
    Register result = result_register(s, INTEGER_REGISTERS);
    x64_vex_from(&s->code, X_ANDN, width, result, source, kept);
    define(s, result);
    return true;
}

// Those that count work in place, since some processors wait for what was in the destination.
void x64_select_unary(Selector *s, const Inst *inst) {
    if (UNLIKELY(inst->type == IR_I128)) {
        x64_select_int128(s, inst);
        return;
    }
    if (inst->op == IR_NOT && may_use(s, FEATURE_BMI) && select_and_not(s, inst))
        return;
    Encoder *code = &s->code;
    Width width = width_of(inst);
    Register result = in_place(s, INTEGER_REGISTERS, width, use(s, inst->args[0]), 0);
    switch (inst->op) {
    case IR_NEG: x64_rm(code, X_NEG, width, in_register(result)); break;
    case IR_NOT: x64_rm(code, X_NOT, width, in_register(result)); break;
    case IR_BSWAP: x64_r(code, X_BSWAP, width, result); break;
    case IR_CTZ: x64_r_r(code, X_TZCNT, width, result, result); break; // it is BSF to a processor that lacks it
    case IR_CLZ:
        x64_r_r(code, may_use(s, FEATURE_LZCNT) ? X_LZCNT : X_BSR, width, result, result);
        if (may_use(s, FEATURE_LZCNT))
            break;
        if (ref_equal(other_operand(s, inst, IR_XOR), ref_immediate((8 << width) - 1)))
            s->now++;
        else
            x64_r_i(code, X_XOR_I, W32, result, (8 << width) - 1);
        break;
    case IR_POPCOUNT:
        if (may_use(s, FEATURE_POPCNT))
            x64_r_r(code, X_POPCNT, width, result, result);
        else
            count_bits_in_steps(s, width, result);
        break;
    default: UNREACHABLE();
    }
    define(s, result);
}

// ---- Widths

bool x64_clears_upper_half(IrOp op, IrType type) {
    static const bool clears[IR_OP_COUNT] = {
        [IR_ADD] = true,    [IR_SUB] = true,         [IR_MUL] = true,          [IR_UDIV] = true,  [IR_UREM] = true,
        [IR_AND] = true,    [IR_OR] = true,          [IR_XOR] = true,          [IR_SHL] = true,   [IR_LSHR] = true,
        [IR_ASHR] = true,   [IR_ROTATE_LEFT] = true, [IR_NEG] = true,          [IR_NOT] = true,   [IR_POPCOUNT] = true,
        [IR_BSWAP] = true,  [IR_CLZ] = true,         [IR_CTZ] = true,          [IR_INDEX] = true, [IR_SELECT] = true,
        [IR_NARROW] = true, [IR_LOAD] = true,        [IR_LOAD_VOLATILE] = true};
    return op == IR_COMPARE || (clears[op] && (type == IR_I32 || ir_type_is_narrow(type)));
}

bool x64_fuse_narrow(Selector *s, IrType type, Operand value) {
    const Inst *next = &s->insts[s->now + 1];
    int32_t number = ref_immediate_value(next->args[1]);
    if (next->op == IR_SIGN_EXTEND && next->type == IR_I64) {
        s->now++;
        Register result = result_register(s, INTEGER_REGISTERS);
        if (type == IR_I8 || type == IR_I16)
            x64_r_rm(&s->code, type == IR_I8 ? X_LOAD_I8 : X_LOAD_I16, W64, result, value);
        else
            x64_load(s, type, result, value);
        define(s, result);
        return true;
    }
    if (next->type != IR_I32)
        return false;
    if (next->op == IR_AND && ref_kind(next->args[1]) == REF_IMMEDIATE &&
        (uint32_t)number >> 8 * ir_type_size(type) == 0 && is_only_tested_for_zero(s, next)) {
        s->now++;
        test_mask(s, memory_width(type), value, number);
        return true;
    }
    return next->op == IR_COMPARE && x64_compare_narrow(s, type, value);
}

void x64_select_narrow(Selector *s, const Inst *inst) {
    Operand value = to_rm(s, INTEGER_REGISTERS, W32, use(s, inst->args[0]));
    if (!only_next_uses(s) || !x64_fuse_narrow(s, inst->type, value))
        define_extended(s, inst->type, value);
}

void x64_select_resize(Selector *s, const Inst *inst) {
    if (UNLIKELY(inst->type == IR_I128)) {
        x64_select_int128(s, inst);
        return;
    }
    Operand value = use(s, inst->args[0]);
    if (inst->op == IR_TRUNCATE) {
        define(s, in_place(s, INTEGER_REGISTERS, width_of(inst), value, 0));
        return;
    }
    value = to_rm(s, INTEGER_REGISTERS, W32, value);
    Register result = result_register(s, INTEGER_REGISTERS);
    bool is_signed = inst->op == IR_SIGN_EXTEND;
    x64_r_rm(&s->code, is_signed ? X_LOAD_I32 : X_LOAD, is_signed ? W64 : W32, result, value);
    define(s, result);
}
