// Selects instructions for 128-bit integers. They live in memory, and are worked on in RDX:RAX.
#include "x64/selector.h"

static void load_pair(Selector *s, Operand value) {
    x64_move(s, W64, RAX, x64_half(value, false));
    x64_move(s, W64, RDX, x64_half(value, true));
}

static void apply(Selector *s, Form low, Form high, Operand operand) {
    x64_arithmetic(s, low, W64, RAX, x64_half(operand, false));
    x64_arithmetic(s, high, W64, RDX, x64_half(operand, true));
}

static void multiply(Selector *s, Operand right) {
    Encoder *code = &s->code;
    x64_move(s, W64, RSI, x64_half(right, false));
    x64_move(s, W64, RCX, x64_half(right, true));
    x64_r_r(code, X_IMUL, W64, RCX, RAX);
    x64_r_r(code, X_IMUL, W64, RDX, RSI);
    x64_r_r(code, X_ADD, W64, RCX, RDX);
    x64_rm(code, X_MUL_WIDE, W64, in_register(RSI));
    x64_r_r(code, X_ADD, W64, RDX, RCX);
}

// Bits leave `source` and enter `sink`. The machine counts modulo 64, so a larger count moves a whole half as well.
static void shift(Selector *s, IrOp op, Operand count) {
    Encoder *code = &s->code;
    Register source = op == IR_SHL ? RAX : RDX, sink = op == IR_SHL ? RDX : RAX, fill = RSI;
    if (op == IR_LSHR && operand_equal(count, immediate(64))) {
        x64_move(s, W64, RAX, in_register(RDX));
        x64_move(s, W64, RDX, immediate(0));
        return;
    }
    x64_move(s, W32, RCX, count);
    x64_move(s, W64, fill, op == IR_ASHR ? in_register(RDX) : immediate(0));
    if (op == IR_ASHR)
        x64_r_i(code, X_SAR_I, W64, fill, 63);
    x64_r_r(code, op == IR_SHL ? X_SHLD : X_SHRD, W64, source, sink);
    x64_rm(code, op == IR_SHL ? X_SHL : op == IR_LSHR ? X_SHR : X_SAR, W64, in_register(source));
    x64_r_i(code, X_TEST_I, W8, RCX, 64);
    x64_r_r(code, X_CMOVNE, W64, sink, source);
    x64_r_r(code, X_CMOVNE, W64, source, fill);
}

static void extend(Selector *s, const Inst *inst, Operand value) {
    bool is_signed = inst->op == IR_SIGN_EXTEND;
    x64_move(s, value_width(inst->detail), RAX, value);
    if (is_signed && inst->detail == IR_I32)
        x64_r_r(&s->code, X_LOAD_I32, W64, RAX, RAX);
    if (is_signed)
        x64_bare(&s->code, X_CQO);
    else
        x64_r_r(&s->code, X_XOR, W32, RDX, RDX);
}

static void compute(Selector *s, const Inst *inst, Operand left, Operand right) {
    load_pair(s, inst->op == IR_NEG ? immediate(0) : left);
    switch (inst->op) {
    case IR_ADD: apply(s, X_ADD, X_ADC, right); break;
    case IR_SUB: apply(s, X_SUB, X_SBB, right); break;
    case IR_NEG: apply(s, X_SUB, X_SBB, left); break;
    case IR_AND: apply(s, X_AND, X_AND, right); break;
    case IR_OR: apply(s, X_OR, X_OR, right); break;
    case IR_XOR: apply(s, X_XOR, X_XOR, right); break;
    case IR_NOT: apply(s, X_XOR, X_XOR, immediate(-1)); break;
    case IR_MUL: multiply(s, right); break;
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR: shift(s, inst->op, right); break;
    default: UNREACHABLE();
    }
}

void x64_select_int128(Selector *s, const Inst *inst) {
    static const char *const divisions[IR_OP_COUNT] = {
        [IR_SDIV] = "__divti3", [IR_UDIV] = "__udivti3", [IR_SREM] = "__modti3", [IR_UREM] = "__umodti3"};
    spill_all(s);
    Operand operands[] = {use(s, inst->args[0]), inst->args[1].bits ? use(s, inst->args[1]) : immediate(0)};
    if (divisions[inst->op])
        x64_call_runtime(s, divisions[inst->op], IR_I128, operands, 2);
    else if (inst->op == IR_SIGN_EXTEND || inst->op == IR_ZERO_EXTEND)
        extend(s, inst, operands[0]);
    else
        compute(s, inst, operands[0], operands[1]);
    x64_define_runtime_result(s, IR_I128);
}

// A subtraction of 128 bits leaves the zero flag meaningless, so each order is made from "less than".
ConditionCode x64_compare_int128(Selector *s, const Inst *inst) {
    static const struct {
        uint8_t code;
        bool swaps;
    } orders[] = {[COND_EQ] = {CC_E, false},    [COND_NE] = {CC_NE, false},
                  [COND_LT] = {CC_L, false},    [COND_GE] = {CC_GE, false},
                  [COND_GT] = {CC_L, true},     [COND_LE] = {CC_GE, true},
                  [COND_BELOW] = {CC_B, false}, [COND_ABOVE_OR_EQUAL] = {CC_AE, false},
                  [COND_ABOVE] = {CC_B, true},  [COND_BELOW_OR_EQUAL] = {CC_AE, true}};
    spill_all(s);
    bool swaps = orders[inst->detail].swaps;
    load_pair(s, use(s, inst->args[swaps]));
    apply(s, X_SUB, X_SBB, use(s, inst->args[!swaps]));
    if (inst->detail == COND_EQ || inst->detail == COND_NE)
        x64_r_r(&s->code, X_OR, W64, RAX, RDX);
    return (ConditionCode)orders[inst->detail].code;
}
