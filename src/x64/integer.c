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
}

typedef struct {
    Operand left, right;
} Operands;

// Puts an immediate on the right, and a register that can take the result on the left.
static ALWAYS_INLINE Operands use_commuting(Selector *s, const Inst *inst) {
    Operand left = use(s, inst->args[0]), right = use(s, inst->args[1]);
    if (is_immediate(right) || is_expendable(s, left))
        return (Operands){left, right};
    bool is_updated = is_register(left) && wanted_register(s) == REGISTER_BIT(operand_register(left));
    bool swaps = is_immediate(left) || (is_expendable(s, right) && !is_updated);
    return swaps ? (Operands){right, left} : (Operands){left, right};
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
        Operand left = use(s, inst->args[0]);
        compute_in_place(s, X_SUB, width_of(inst), left, use(s, inst->args[1]));
    } else {
        Operands operands = use_commuting(s, inst);
        compute_in_place(s, form_of(inst->op), width_of(inst), operands.left, operands.right);
    }
}

// An address in the frame needs no register, however it is displaced.
static bool stays_in_frame(Operand left, Operand right) {
    if (!is_address(left) || operand_base(left) != RBP || !is_immediate(right))
        return false;
    int64_t sum = (int64_t)operand_value(left) + operand_value(right);
    return sum >= -X64_LARGEST_FRAME && sum <= X64_LARGEST_FRAME;
}

void x64_select_add(Selector *s, const Inst *inst) {
    if (UNLIKELY(inst->type == IR_I128)) {
        x64_select_int128(s, inst);
        return;
    }
    Operands operands = use_commuting(s, inst);
    Operand left = operands.left, right = operands.right;
    if (is_register(left) && (is_immediate(right) || is_register(right))) {
        Register result = result_register(s, INTEGER_REGISTERS), base = operand_register(left);
        if (result == base)
            x64_arithmetic(s, X_ADD, width_of(inst), result, right);
        else if (is_immediate(right))
            x64_r_rm(&s->code, X_LEA, width_of(inst), result, memory_at(base, operand_value(right)));
        else
            x64_r_rm(&s->code, X_LEA, width_of(inst), result,
                     with_index(memory_at(base, 0), operand_register(right), W8));
        define(s, result);
    } else if (stays_in_frame(left, right)) {
        define_as(s, displaced(left, operand_value(right)));
    } else {
        compute_in_place(s, X_ADD, width_of(inst), left, right);
    }
}

static bool is_only_tested_for_zero(const Selector *s, const Inst *inst) {
    const Inst *next = inst + 1;
    return only_next_uses(s) && next->op == IR_COMPARE && ref_is_zero(next->args[1]) &&
           (next->detail == COND_EQ || next->detail == COND_NE);
}

void x64_select_and(Selector *s, const Inst *inst) {
    if (inst->type == IR_I128 || !is_only_tested_for_zero(s, inst)) {
        x64_select_arithmetic(s, inst);
        return;
    }
    Width width = width_of(inst);
    Operands operands = use_commuting(s, inst);
    Operand left = to_rm(s, INTEGER_REGISTERS, width, operands.left);
    if (is_immediate(operands.right)) {
        int32_t mask = operand_value(operands.right);
        bool is_byte = mask == (uint8_t)mask && !has_special_base(left);
        x64_rm_i(&s->code, X_TEST_I, is_byte ? W8 : width, left, mask);
    } else {
        x64_r_rm(&s->code, X_TEST, width, to_register(s, INTEGER_REGISTERS, width, operands.right), left);
    }
    s->now++;
    x64_finish_compare(s, inst[1].detail == COND_EQ ? CC_E : CC_NE);
}

static bool is_immediate_power_of_two(Operand operand) {
    return is_immediate(operand) && operand_value(operand) > 0 && is_power_of_two((uint64_t)operand_value(operand));
}

static Operand log2_of(Operand power) {
    return immediate(__builtin_ctz((unsigned)operand_value(power)));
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
        Operand left = to_rm(s, INTEGER_REGISTERS, width, operands.left);
        Register result = result_register(s, INTEGER_REGISTERS);
        x64_r_rm_i(&s->code, X_IMUL_I, width, result, left, operand_value(operands.right));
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
    claim(s, REGISTER_BIT(RAX) | REGISTER_BIT(RDX));
    Operand factor = apart_from(s, REGISTER_BIT(RAX), width, swaps ? left : right);
    x64_move(s, width, RAX, swaps ? right : left);
    x64_rm(&s->code, inst->op == IR_SMUL_HIGH ? X_IMUL_WIDE : X_MUL_WIDE, width, factor);
    define(s, RDX);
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

    claim(s, REGISTER_BIT(RAX) | REGISTER_BIT(RDX));
    Operand left = use(s, inst->args[0]), right = use(s, inst->args[1]);
    if (constant > 1) {
        left = to_rm(s, INTEGER_REGISTERS, width, left);
        Register dividend = is_expendable(s, left) ? operand_register(left) : scratch(s, INTEGER_REGISTERS);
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
    right = to_rm(s, INTEGER_REGISTERS, width, right);
    x64_move(s, width, RAX, left);
    if (is_signed)
        x64_bare(code, width == W32 ? X_CDQ : X_CQO);
    else
        x64_r_r(code, X_XOR, W32, RDX, RDX);
    x64_rm(code, is_signed ? X_IDIV : X_DIV, width, right);
    define(s, wants_remainder ? RDX : RAX);
}

// ---- Bits

void x64_select_shift(Selector *s, const Inst *inst) {
    if (UNLIKELY(inst->type == IR_I128)) {
        x64_select_int128(s, inst);
        return;
    }
    Width width = width_of(inst);
    if (ref_kind(inst->args[1]) == REF_IMMEDIATE) {
        compute_in_place(s, form_of(inst->op), width, use(s, inst->args[0]), use(s, inst->args[1]));
        return;
    }
    claim(s, REGISTER_BIT(RCX));
    Operand value = use(s, inst->args[0]);
    x64_move(s, W32, RCX, use(s, inst->args[1]));
    Register result = in_place(s, INTEGER_REGISTERS, width, value, REGISTER_BIT(RCX));
    x64_rm(&s->code, form_of(inst->op), width, in_register(result));
    define(s, result);
}

// The oldest x86-64 processors have no POPCNT.
static void select_population_count(Selector *s, const Inst *inst) {
    spill_all(s);
    x64_move(s, width_of(inst), RDI, use(s, inst->args[0]));
    if (inst->type == IR_I32)
        x64_r_r(&s->code, X_LOAD, W32, RDI, RDI);
    x64_call(&s->code, x64_runtime_function(&s->code, "__popcountdi2"));
    x64_r_r(&s->code, X_LOAD, W32, RAX, RAX);
    define(s, RAX);
}

void x64_select_unary(Selector *s, const Inst *inst) {
    if (UNLIKELY(inst->type == IR_I128)) {
        x64_select_int128(s, inst);
        return;
    }
    if (inst->op == IR_POPCOUNT) {
        select_population_count(s, inst);
        return;
    }
    Encoder *code = &s->code;
    Width width = width_of(inst);
    Register result = in_place(s, INTEGER_REGISTERS, width, use(s, inst->args[0]), 0);
    switch (inst->op) {
    case IR_NEG: x64_rm(code, X_NEG, width, in_register(result)); break;
    case IR_NOT: x64_rm(code, X_NOT, width, in_register(result)); break;
    case IR_BSWAP: x64_r(code, X_BSWAP, width, result); break;
    case IR_CTZ: x64_r_r(code, X_BSF, width, result, result); break;
    case IR_CLZ:
        x64_r_r(code, X_BSR, width, result, result);
        x64_r_i(code, X_XOR_I, W32, result, (8 << width) - 1);
        break;
    default: UNREACHABLE();
    }
    define(s, result);
}

// ---- Widths

void x64_select_narrow(Selector *s, const Inst *inst) {
    Operand value = to_rm(s, INTEGER_REGISTERS, W32, use(s, inst->args[0]));
    Register result = result_register(s, INTEGER_REGISTERS);
    x64_load(s, inst->type, result, value);
    define(s, result);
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
