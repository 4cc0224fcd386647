// Selects instructions for floats: SSE for F32 and F64, x87 for F80, and libgcc for F128.
// The x87 stack is empty between two instructions of the IR.
#include "x64/selector.h"

enum { F32_TWO_TO_THE_63 = 0x5f000000, F32_TWO_TO_THE_64 = 0x5f800000, X87_ROUND_TOWARD_ZERO = 0xc00 };
#define F64_TWO_TO_THE_63 0x43e0000000000000

// ---- Constants

static void move_bits(Selector *s, Width width, Register to, Operand bits) {
    x64_sse(s, X_SSE_FROM_BITS, width, to, to_rm(s, INTEGER_REGISTERS, width, bits));
}

// The pool follows the code. Only its newest entries are searched, so that a large one takes linear time.
Operand x64_pooled(Selector *s, uint64_t bits) {
    enum { MOST_SEARCHED = 32 };
    uint32_t count = s->constants.count;
    for (uint32_t i = count - MIN(count, MOST_SEARCHED); i < count; i++)
        if (s->constants.items[i].bits == bits)
            return memory_at(BASE_LABEL, (int32_t)s->constants.items[i].label);
    VEC_PUSH(&s->code.arena, &s->constants, (PooledConstant){bits, x64_new_label(&s->code)});
    return memory_at(BASE_LABEL, (int32_t)VEC_LAST(&s->constants).label);
}

void x64_emit_constants(Selector *s) {
    VEC_EACH(constant, &s->constants) {
        x64_place_label(&s->code, constant->label);
        x64_data(&s->code, (uint32_t)constant->bits);
        x64_data(&s->code, (uint32_t)(constant->bits >> 32));
    }
}

static Register load_bits(Selector *s, Width width, Register to, uint64_t bits) {
    if (optimizes(s)) {
        x64_move(s, width, to, x64_pooled(s, bits));
        return to;
    }
    Register carrier = scratch(s, INTEGER_REGISTERS);
    x64_load_constant(&s->code, width, carrier, (int64_t)bits);
    move_bits(s, width, to, in_register(carrier));
    return to;
}

void x64_select_constant(Selector *s, const Inst *inst) {
    int64_t bits = (int64_t)ir_constant_bits(inst);
    s->now += only_next_uses(s) && inst[1].op == IR_MOVE;
    if (ir_type_is_float_or_vector(inst->type) && optimizes(s)) {
        define_as(s, x64_pooled(s, (uint64_t)bits));
    } else if (ir_type_is_float_or_vector(inst->type)) {
        define(s, load_bits(s, value_width(inst->type), result_register(s, SSE_REGISTERS), (uint64_t)bits));
    } else if (inst->type == IR_I32 || bits == (int32_t)bits) {
        define_as(s, immediate((int32_t)bits));
    } else {
        Register result = result_register(s, INTEGER_REGISTERS);
        x64_load_constant(&s->code, W64, result, bits);
        define(s, result);
    }
}

static Register join_halves(Selector *s, Operand low, Operand high) {
    Register result = scratch(s, SSE_REGISTERS), upper = scratch(s, SSE_REGISTERS);
    move_bits(s, W64, result, low);
    move_bits(s, W64, upper, high);
    x64_sse_r_r(s, X_SSE_JOIN, W128, result, upper);
    return result;
}

void x64_select_pair(Selector *s, const Inst *inst) {
    Operand low = use(s, inst->args[0]), high = use(s, inst->args[1]);
    if (lives_in_memory(s, inst->type)) {
        Operand cell = x64_define_in_cell(s);
        x64_store(s, IR_I64, cell, low);
        x64_store(s, IR_I64, displaced(cell, 8), high);
    } else {
        define(s, join_halves(s, low, high));
    }
}

// ---- Copies

void x64_select_move(Selector *s, const Inst *inst) {
    Operand value = use(s, inst->args[0]);
    if (lives_in_memory(s, inst->type))
        x64_store(s, inst->type, x64_define_in_cell(s), value);
    else
        define(s, in_place(s, register_class(inst->type), value_width(inst->type), value, 0));
}

void x64_select_bitcast(Selector *s, const Inst *inst) {
    IrType to = inst->type, from = (IrType)inst->detail;
    Width width = MIN(value_width(to), value_width(from));
    Operand value = use(s, inst->args[0]);
    if (lives_in_memory(s, to)) {
        x64_store(s, from, x64_define_in_cell(s), value);
    } else if (from == IR_I128) {
        define(s, join_halves(s, value, x64_half(value, true)));
    } else if (is_memory(value) || operand_equal(value, immediate(0)) || register_class(to) == register_class(from)) {
        Register result = result_register(s, register_class(to));
        x64_move(s, width, result, value);
        define(s, result);
    } else if (ir_type_is_float_or_vector(to)) {
        Register result = result_register(s, SSE_REGISTERS);
        move_bits(s, width, result, value);
        define(s, result);
    } else {
        Register result = result_register(s, INTEGER_REGISTERS);
        x64_sse_r_r(s, X_SSE_TO_BITS, width, operand_register(value), result);
        define(s, result);
    }
}

// ---- Helpers for F80 and F128

void x64_push_x87(Selector *s, Operand value) {
    if (is_immediate(value))
        x64_bare(&s->code, X_FLDZ);
    else
        x64_rm(&s->code, X_FLD_F80, W128, value);
}

static void define_from_x87(Selector *s) {
    x64_rm(&s->code, X_FSTP_F80, W128, x64_define_in_cell(s));
}

// Memory for the length of this instruction.
static Operand new_buffer(Selector *s) {
    return x64_new_cell(s, 16, s->now);
}

static void call_with_operands(Selector *s, const char *name, IrType type, const Inst *inst, unsigned count) {
    spill_all(s);
    Operand operands[2];
    for (unsigned i = 0; i < count; i++)
        operands[i] = use(s, inst->args[i]);
    x64_call_runtime(s, name, type, operands, count);
}

static void convert_by_call(Selector *s, const Inst *inst, const char *name) {
    call_with_operands(s, name, (IrType)inst->detail, inst, 1);
    x64_define_runtime_result(s, inst->type);
}

// ---- Arithmetic

static void compute(Selector *s, Form form, Width width, Operand left, Operand right) {
    right = to_rm(s, SSE_REGISTERS, width, right);
    Register result;
    if (s->uses_vex && is_register(left)) {
        result = result_register(s, SSE_REGISTERS);
        x64_vex_from(&s->code, form, width, result, operand_register(left), right);
    } else {
        result = in_place(s, SSE_REGISTERS, width, left, registers_in(right));
        x64_sse(s, form, width, result, right);
    }
    define(s, result);
}

void x64_select_float_arithmetic(Selector *s, const Inst *inst) {
    static const struct {
        uint8_t sse, x87;
        const char *runtime;
    } ways[] = {{X_SSE_ADD, X_FADDP, "__addtf3"},
                {X_SSE_SUB, X_FSUBP, "__subtf3"},
                {X_SSE_MUL, X_FMULP, "__multf3"},
                {X_SSE_DIV, X_FDIVP, "__divtf3"}};
    static_assert(IR_FSUB == IR_FADD + 1 && IR_FMUL == IR_FADD + 2 && IR_FDIV == IR_FADD + 3, "the order of `ways`");
    unsigned way = inst->op - IR_FADD;
    if (inst->type == IR_F128) {
        call_with_operands(s, ways[way].runtime, IR_F128, inst, 2);
        x64_define_runtime_result(s, IR_F128);
        return;
    }
    Operand left = use(s, inst->args[0]), right = use(s, inst->args[1]);
    if (inst->type == IR_F80) {
        x64_push_x87(s, left);
        x64_push_x87(s, right);
        x64_bare(&s->code, ways[way].x87);
        define_from_x87(s);
        return;
    }
    // Loading one operand into the result takes the place of copying the other.
    bool swaps =
        is_better_in_place(s, right, left) || (is_memory(right) && !s->uses_vex && !is_expendable(s, left) &&
                                               is_register(left) && !(wanted_register(s) & registers_in(left)));
    swaps &= inst->op == IR_FADD || inst->op == IR_FMUL;
    compute(s, ways[way].sse, value_width(inst->type), swaps ? right : left, swaps ? left : right);
}

void x64_select_float_sign(Selector *s, const Inst *inst) {
    bool negates = inst->op == IR_FNEG;
    Operand value = use(s, inst->args[0]);
    if (inst->type == IR_F80) {
        x64_push_x87(s, value);
        x64_bare(&s->code, negates ? X_FCHS : X_FABS);
        define_from_x87(s);
        return;
    }
    Width width = value_width(inst->type);
    uint64_t sign = width == W32 ? 1U << 31 : 1ULL << 63;
    Register mask = load_bits(s, MIN(width, W64), scratch(s, SSE_REGISTERS), negates ? sign : sign - 1);
    if (width == W128) {
        Register whole = load_bits(s, W64, scratch(s, SSE_REGISTERS), negates ? 0 : UINT64_MAX);
        x64_sse_r_r(s, X_SSE_JOIN, W128, whole, mask);
        mask = whole;
    }
    Register result = in_place(s, SSE_REGISTERS, width, value, REGISTER_BIT(mask));
    x64_sse_r_r(s, negates ? X_SSE_XOR : X_SSE_AND, W128, result, mask);
    define(s, result);
}

// In place, or the instruction would wait for what was in the upper lanes of its destination.
void x64_select_square_root(Selector *s, const Inst *inst) {
    Width width = value_width(inst->type);
    Register result = in_place(s, SSE_REGISTERS, width, use(s, inst->args[0]), 0);
    x64_sse_r_r(s, X_SSE_SQRT, width, result, result);
    define(s, result);
}

static bool are_same(const Selector *s, Ref a, Ref b) {
    if (ref_equal(a, b) || ref_kind(a) != REF_INST || ref_kind(b) != REF_INST)
        return ref_equal(a, b);
    const Inst *first = &s->insts[ref_index(a)], *second = &s->insts[ref_index(b)];
    return first->op == IR_CONSTANT && second->op == IR_CONSTANT && ir_constant_bits(first) == ir_constant_bits(second);
}

// MIN is exactly `a < b ? a : b`, and MAX `a > b ? a : b`, NaNs and zeros included.
bool x64_select_extreme(Selector *s, const Inst *inst) {
    const Inst *choice = inst + 1;
    if (choice->op != IR_SELECT || choice->type != inst->type || !only_next_uses(s) ||
        (inst->detail != COND_LT && inst->detail != COND_GT))
        return false;
    Ref chosen = choice->args[1], otherwise = choice[1].args[0];
    bool is_swapped = !are_same(s, chosen, inst->args[0]);
    if (!are_same(s, chosen, inst->args[is_swapped]) || !are_same(s, otherwise, inst->args[!is_swapped]))
        return false;
    s->now++;
    use(s, inst->args[0]);
    use(s, inst->args[1]);
    Width width = value_width(inst->type);
    Operand left = use(s, chosen), right = use(s, otherwise);
    compute(s, (inst->detail == COND_LT) != is_swapped ? X_SSE_MIN : X_SSE_MAX, width, left, right);
    return true;
}

// ---- Comparison. An unordered pair sets the flags of "below", "equal" and parity, so "less" is asked as "above".

static ConditionCode compare_by_call(Selector *s, const Inst *inst, const char *name, ConditionCode outcome) {
    call_with_operands(s, name, IR_F128, inst, 2);
    x64_r_r(&s->code, X_TEST, W32, RAX, RAX);
    return outcome;
}

ConditionCode x64_compare_floats(Selector *s, const Inst *inst) {
    static const struct {
        const char *runtime;
        uint8_t runtime_code, code;
        bool swaps, signals;
    } ways[] = {[COND_EQ] = {"__eqtf2", CC_E, CC_FLOAT_E, false, false},
                [COND_NE] = {"__netf2", CC_NE, CC_FLOAT_NE, false, false},
                [COND_LT] = {"__lttf2", CC_L, CC_A, true, true},
                [COND_GE] = {"__getf2", CC_GE, CC_AE, false, true},
                [COND_LE] = {"__letf2", CC_LE, CC_AE, true, true},
                [COND_GT] = {"__gttf2", CC_G, CC_A, false, true},
                [COND_BELOW] = {"__lttf2", CC_L, CC_A, true, false},
                [COND_ABOVE_OR_EQUAL] = {"__getf2", CC_GE, CC_AE, false, false},
                [COND_BELOW_OR_EQUAL] = {"__letf2", CC_LE, CC_AE, true, false},
                [COND_ABOVE] = {"__gttf2", CC_G, CC_A, false, false},
                [COND_UNORDERED] = {"__unordtf2", CC_NE, CC_P, false, false}};
    const __typeof__(*ways) *way = &ways[inst->detail];
    if (inst->type == IR_F128)
        return compare_by_call(s, inst, way->runtime, way->runtime_code);
    Operand left = use(s, inst->args[way->swaps]), right = use(s, inst->args[!way->swaps]);
    if (inst->type == IR_F80) {
        x64_push_x87(s, right);
        x64_push_x87(s, left);
        x64_bare(&s->code, way->signals ? X_FCOMIP : X_FUCOMIP);
        x64_bare(&s->code, X_FPOP);
    } else {
        Width width = value_width(inst->type);
        Register reg = to_register(s, SSE_REGISTERS, width, left);
        x64_sse(s, way->signals ? X_SSE_COMI : X_SSE_UCOMI, width, reg, to_rm(s, SSE_REGISTERS, width, right));
    }
    return (ConditionCode)way->code;
}

// ---- Conversion. The machine converts only signed integers; an unsigned I32 is a signed I64.

static Register extended_copy(Selector *s, const Inst *inst) {
    Register copy = x64_copy_to_scratch(s, INTEGER_REGISTERS, value_width(inst->detail), use(s, inst->args[0]));
    if (inst->op == IR_FROM_SIGNED && inst->detail == IR_I32)
        x64_r_r(&s->code, X_LOAD_I32, W64, copy, copy);
    return copy;
}

static void int_to_x87(Selector *s, Register value, bool may_have_top_bit) {
    Encoder *code = &s->code;
    Operand buffer = new_buffer(s);
    x64_store(s, IR_I64, buffer, in_register(value));
    x64_rm(code, X_FLD_I64, W64, buffer);
    if (may_have_top_bit) {
        x64_r_i(code, X_SAR_I, W64, value, 63);
        x64_r_i(code, X_AND_I, W32, value, F32_TWO_TO_THE_64);
        x64_store(s, IR_I32, buffer, in_register(value));
        x64_rm(code, X_FADD_F32, W32, buffer);
    }
    define_from_x87(s);
}

static void unsigned_to_sse(Selector *s, Width width, Register value, bool may_have_top_bit) {
    Encoder *code = &s->code;
    Form convert = width == W32 ? X_CVTSI2SS : X_CVTSI2SD;
    Register result = result_register(s, SSE_REGISTERS);
    x64_move(s, width, result, immediate(0));
    x64_sse_r_r(s, convert, W64, result, value);
    if (may_have_top_bit) {
        // Half of it, with the lost bit kept for the rounding, and then doubled.
        Register lost = scratch(s, INTEGER_REGISTERS);
        uint32_t done = x64_new_label(code);
        x64_r_r(code, X_TEST, W64, value, value);
        x64_jump_if(code, CC_NS, done);
        x64_r_r(code, X_LOAD, W32, lost, value);
        x64_r_i(code, X_AND_I, W32, lost, 1);
        x64_r_i(code, X_SHR_I, W64, value, 1);
        x64_r_r(code, X_OR, W64, value, lost);
        x64_sse_r_r(s, convert, W64, result, value);
        x64_sse_r_r(s, X_SSE_ADD, width, result, result);
        x64_place_label(code, done);
    }
    define(s, result);
}

static void signed_to_sse(Selector *s, const Inst *inst) {
    Width width = value_width(inst->type), source_width = value_width(inst->detail);
    Operand value = to_rm(s, INTEGER_REGISTERS, source_width, use(s, inst->args[0]));
    Register result = result_register(s, SSE_REGISTERS);
    x64_move(s, width, result, immediate(0)); // or the conversion waits for what was there
    x64_sse(s, width == W32 ? X_CVTSI2SS : X_CVTSI2SD, source_width, result, value);
    define(s, result);
}

void x64_select_int_to_float(Selector *s, const Inst *inst) {
    static const char *const from_int128[IR_TYPE_COUNT][2] = {[IR_F32] = {"__floatuntisf", "__floattisf"},
                                                              [IR_F64] = {"__floatuntidf", "__floattidf"},
                                                              [IR_F80] = {"__floatuntixf", "__floattixf"},
                                                              [IR_F128] = {"__floatuntitf", "__floattitf"}};
    static const char *const to_float128[IR_TYPE_COUNT][2] = {
        [IR_I32] = {"__floatunsitf", "__floatsitf"}, [IR_I64] = {"__floatunditf", "__floatditf"}};
    bool is_signed = inst->op == IR_FROM_SIGNED, may_have_top_bit = !is_signed && inst->detail == IR_I64;
    if (inst->detail == IR_I128)
        convert_by_call(s, inst, from_int128[inst->type][is_signed]);
    else if (inst->type == IR_F128)
        convert_by_call(s, inst, to_float128[inst->detail][is_signed]);
    else if (inst->type == IR_F80)
        int_to_x87(s, extended_copy(s, inst), may_have_top_bit);
    else if (is_signed)
        signed_to_sse(s, inst);
    else
        unsigned_to_sse(s, value_width(inst->type), extended_copy(s, inst), may_have_top_bit);
}

static void x87_to_int(Selector *s, Operand value, Width width) {
    Encoder *code = &s->code;
    Operand buffer = new_buffer(s), usual_mode = displaced(buffer, 8), truncating_mode = displaced(buffer, 12);
    Register result = scratch(s, INTEGER_REGISTERS);
    x64_push_x87(s, value);
    x64_rm(code, X_FNSTCW, W16, usual_mode);
    x64_load(s, IR_U16, result, usual_mode);
    x64_r_i(code, X_OR_I, W32, result, X87_ROUND_TOWARD_ZERO);
    x64_store(s, IR_U16, truncating_mode, in_register(result));
    x64_rm(code, X_FLDCW, W16, truncating_mode);
    x64_rm(code, width == W32 ? X_FSTP_I32 : X_FSTP_I64, width, buffer);
    x64_rm(code, X_FLDCW, W16, usual_mode);
    x64_move(s, width, result, buffer);
    define(s, result);
}

// From 2^63 up, the signed conversion gives just the top bit, and that of the value less 2^63 gives the others.
static void sse_to_unsigned_64(Selector *s, Form convert, Width width, Operand value) {
    Encoder *code = &s->code;
    Register copy = x64_copy_to_scratch(s, SSE_REGISTERS, width, value);
    Register bound = scratch(s, SSE_REGISTERS);
    load_bits(s, width, bound, width == W32 ? F32_TWO_TO_THE_63 : F64_TWO_TO_THE_63);
    Register result = scratch(s, INTEGER_REGISTERS), rest = scratch(s, INTEGER_REGISTERS);
    uint32_t done = x64_new_label(code);
    x64_sse_r_r(s, convert, W64, result, copy);
    x64_sse_r_r(s, X_SSE_UCOMI, width, copy, bound);
    x64_jump_if(code, CC_B, done);
    x64_sse_r_r(s, X_SSE_SUB, width, copy, bound);
    x64_sse_r_r(s, convert, W64, rest, copy);
    x64_r_r(code, X_XOR, W64, result, rest);
    x64_place_label(code, done);
    define(s, result);
}

void x64_select_float_to_int(Selector *s, const Inst *inst) {
    static const char *const to_int128[IR_TYPE_COUNT][2] = {[IR_F32] = {"__fixunssfti", "__fixsfti"},
                                                            [IR_F64] = {"__fixunsdfti", "__fixdfti"},
                                                            [IR_F80] = {"__fixunsxfti", "__fixxfti"},
                                                            [IR_F128] = {"__fixunstfti", "__fixtfti"}};
    static const char *const from_float128[IR_TYPE_COUNT][2] = {
        [IR_I32] = {"__fixunstfsi", "__fixtfsi"}, [IR_I64] = {"__fixunstfdi", "__fixtfdi"}};
    bool is_signed = inst->op == IR_TO_SIGNED, is_unsigned_64 = !is_signed && inst->type == IR_I64;
    Width width = is_signed ? value_width(inst->type) : W64, source_width = value_width(inst->detail);
    Form convert = source_width == W32 ? X_CVTTSS2SI : X_CVTTSD2SI;
    if (inst->type == IR_I128) {
        convert_by_call(s, inst, to_int128[inst->detail][is_signed]);
    } else if (inst->detail == IR_F128) {
        convert_by_call(s, inst, from_float128[inst->type][is_signed]);
    } else if (inst->detail == IR_F80) {
        if (is_unsigned_64)
            convert_by_call(s, inst, "__fixunsxfdi");
        else
            x87_to_int(s, use(s, inst->args[0]), width);
    } else if (is_unsigned_64) {
        sse_to_unsigned_64(s, convert, source_width, use(s, inst->args[0]));
    } else {
        Operand value = to_rm(s, SSE_REGISTERS, source_width, use(s, inst->args[0]));
        Register result = result_register(s, INTEGER_REGISTERS);
        x64_sse(s, convert, width, result, value);
        define(s, result);
    }
}

void x64_select_float_to_float(Selector *s, const Inst *inst) {
    static const char *const with_float128[IR_TYPE_COUNT][2] = {[IR_F32] = {"__extendsftf2", "__trunctfsf2"},
                                                                [IR_F64] = {"__extenddftf2", "__trunctfdf2"},
                                                                [IR_F80] = {"__extendxftf2", "__trunctfxf2"}};
    IrType to = inst->type, from = (IrType)inst->detail;
    if (to == IR_F128 || from == IR_F128) {
        convert_by_call(s, inst, to == IR_F128 ? with_float128[from][0] : with_float128[to][1]);
        return;
    }
    Operand value = use(s, inst->args[0]);
    if (to == IR_F80) {
        Operand buffer = new_buffer(s);
        x64_store(s, from, buffer, value);
        x64_rm(&s->code, from == IR_F32 ? X_FLD_F32 : X_FLD_F64, value_width(from), buffer);
        define_from_x87(s);
    } else if (from == IR_F80) {
        Operand cell = x64_define_in_cell(s);
        x64_push_x87(s, value);
        x64_rm(&s->code, to == IR_F32 ? X_FSTP_F32 : X_FSTP_F64, value_width(to), cell);
    } else {
        Register result = in_place(s, SSE_REGISTERS, value_width(from), value, 0);
        x64_sse_r_r(s, to == IR_F32 ? X_CVTSD2SS : X_CVTSS2SD, value_width(to), result, result);
        define(s, result);
    }
}
