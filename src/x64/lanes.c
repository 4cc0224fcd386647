// Selects LANES: with SSE2 for a V128, and with AVX2 for a V256.
//
// Operands are brought into registers, since SSE2 wants those in memory to be aligned.
#include "ir/lanes.h"

#include "x64/selector.h"

enum { COMPARE_EQUAL, COMPARE_LESS, COMPARE_LESS_OR_EQUAL };
// Each two bits choose a lane of 32; but for the last, which puts the upper half of a V256 in both.
enum { ALL_FIRST = 0, FIRST_PAIR_TWICE = 0x44, EVEN_LANES = 0x88, ODD_LANES_TWICE = 0xf5, UPPER_HALF = 0x11 };

typedef struct {
    Selector *s;
    Width width;
    Lanes lanes;
    int log_size; // of a lane
} Job;

// ---- Instructions

// `to = a OP b`. Without VEX, `to` may only be `b` if it is `a` too.
static Register binary(const Job *job, Form form, Register to, Register a, Register b) {
    if (job->s->uses_vex) {
        x64_vex_from(&job->s->code, form, job->width, to, a, in_register(b));
    } else {
        x64_move(job->s, W128, to, in_register(a));
        x64_r_r(&job->s->code, form, W128, to, b);
    }
    return to;
}

static Register unary(const Job *job, Form form, Register to, Register a) {
    x64_sse_r_r(job->s, form, job->width, to, a);
    return to;
}

static Register with_byte(const Job *job, Register result, unsigned byte) {
    x64_end_with_byte(&job->s->code, (uint8_t)byte);
    return result;
}

static Register shifted(const Job *job, Form form, Register to, Register a, unsigned count) {
    if (job->s->uses_vex) { // a digit takes the destination's place, and that takes the source's
        x64_vex_from(&job->s->code, form, job->width, 0, to, in_register(a));
        return with_byte(job, to, count);
    }
    x64_move(job->s, W128, to, in_register(a));
    x64_r_i(&job->s->code, form, W128, to, (int32_t)count);
    return to;
}

static Register shuffled(const Job *job, Register to, Register a, unsigned order) {
    return with_byte(job, unary(job, X_PSHUFD, to, a), order);
}

static Register upper_half(const Job *job, Register to, Register a) {
    return with_byte(job, binary(job, X_PERM2I128, to, a, a), UPPER_HALF);
}

static Register spare(const Job *job) {
    return scratch(job->s, SSE_REGISTERS);
}

// ---- Two operands

// SSE2 only multiplies the even lanes, into twice their width.
static void multiply_by_halves(const Job *job, Register to, Register a, Register b) {
    Register odd = shuffled(job, spare(job), a, ODD_LANES_TWICE);
    binary(job, X_PMULUDQ, odd, odd, shuffled(job, spare(job), b, ODD_LANES_TWICE));
    binary(job, X_PMULUDQ, to, a, b);
    binary(job, X_PUNPCKLDQ, to, shuffled(job, to, to, EVEN_LANES), shuffled(job, odd, odd, EVEN_LANES));
}

static Form binary_form(const Job *job) {
    bool is_float = ir_type_is_float(job->lanes.lane), is_double = job->lanes.lane == IR_F64;
    switch (job->lanes.operation) {
    case LANE_ADD: return is_float ? X_ADDPS + is_double : X_PADDB + job->log_size;
    case LANE_SUB: return is_float ? X_SUBPS + is_double : X_PSUBB + job->log_size;
    case LANE_MUL: return is_float ? X_MULPS + is_double : X_PMULLW + job->log_size - 1;
    case LANE_DIV: return X_DIVPS + is_double;
    case LANE_AND: return X_PAND;
    case LANE_OR: return X_POR;
    case LANE_XOR: return X_PXOR;
    case LANE_MUL_PAIRS: return X_PMADDWD;
    case LANE_DISTANCES: return X_PSADBW;
    case LANE_EQUAL: return is_float ? X_CMPPS + is_double : X_PCMPEQB + job->log_size;
    default: return is_float ? X_CMPPS + is_double : X_PCMPGTB + job->log_size;
    }
}

static Register select_binary(const Job *job, Operand left, Operand right) {
    Selector *s = job->s;
    LaneOperation operation = job->lanes.operation;
    Form form = binary_form(job);
    bool compares_floats = form == X_CMPPS || form == X_CMPPD;
    bool prefers_right =
        wanted_register(s) & registers_in(right) || (!is_expendable(s, left) && is_expendable(s, right));
    bool swaps =
        lanes_commute(operation) ? prefers_right && !(wanted_register(s) & registers_in(left)) : compares_floats;
    Register b = to_register(s, SSE_REGISTERS, job->width, swaps ? left : right);
    left = swaps ? right : left;
    Register to = s->uses_vex && is_register(left) && form != X_PMULLD
                      ? result_register(s, SSE_REGISTERS)
                      : in_place(s, SSE_REGISTERS, job->width, left, REGISTER_BIT(b));
    Register a = s->uses_vex && is_register(left) ? operand_register(left) : to;
    if (form == X_PMULLD && !may_use(s, FEATURE_AVX))
        multiply_by_halves(job, to, a, b);
    else
        binary(job, form, to, a, b);
    if (compares_floats)
        with_byte(job, to,
                  operation == LANE_EQUAL     ? COMPARE_EQUAL
                  : operation == LANE_GREATER ? COMPARE_LESS
                                              : COMPARE_LESS_OR_EQUAL);
    return to;
}

// ---- One operand

static Register splat(const Job *job, Register to, Register a) {
    if (job->width == W256)
        return unary(job, X_PBROADCASTB + job->log_size, to, a);
    for (int log_size = job->log_size; log_size < 2; log_size++)
        a = binary(job, X_PUNPCKLBW + log_size, to, a, a);
    return shuffled(job, to, a, job->log_size == 3 ? FIRST_PAIR_TWICE : ALL_FIRST);
}

static Register extend(const Job *job, Register to, Register a, bool is_signed) {
    Form interleave = X_PUNPCKLBW + job->log_size;
    if (may_use(job->s, FEATURE_AVX))
        return unary(job, (is_signed ? X_PMOVSXBW : X_PMOVZXBW) + job->log_size, to, a);
    if (is_signed && job->log_size < 2)
        return shifted(job, X_PSRAW + job->log_size, to, binary(job, interleave, to, a, a), 8U << job->log_size);
    Register upper = spare(job);
    if (is_signed)
        shifted(job, X_PSRAD, upper, a, 31);
    else
        binary(job, X_PXOR, upper, upper, upper);
    return binary(job, interleave, to, a, upper);
}

// Packing saturates, so each lane is first made the extension of its lower half.
static Register halve(const Job *job, Register to, Register a) {
    unsigned half = 4U << job->log_size;
    if (job->log_size < 3)
        a = shifted(job, X_PSRAW + job->log_size - 1, to, shifted(job, X_PSLLW + job->log_size - 1, to, a, half), half);
    Register upper = job->width == W256 ? upper_half(job, spare(job), a) : a;
    const Job lower = {job->s, .width = W128};
    return job->log_size < 3 ? binary(&lower, X_PACKSSWB + job->log_size - 1, to, a, upper)
                             : with_byte(job, binary(&lower, X_SHUFPS, to, a, upper), EVEN_LANES);
}

static Register select_unary(const Job *job, Operand value) {
    Register a = to_register(job->s, SSE_REGISTERS, job->width, value), to = result_register(job->s, SSE_REGISTERS);
    bool is_double = job->lanes.lane == IR_F64;
    unsigned count = job->lanes.count;
    switch (job->lanes.operation) {
    case LANE_SHL: return shifted(job, X_PSLLW + job->log_size - 1, to, a, count);
    case LANE_LSHR: return shifted(job, X_PSRLW + job->log_size - 1, to, a, count);
    case LANE_ASHR: return shifted(job, X_PSRAW + job->log_size - 1, to, a, count);
    case LANE_SQRT: return unary(job, X_SQRTPS + is_double, to, a);
    case LANE_SPLAT: return splat(job, to, a);
    case LANE_SLIDE: return count == 16 ? upper_half(job, to, a) : shifted(job, X_PSRLDQ, to, a, count);
    case LANE_SIGN_EXTEND: return extend(job, to, a, true);
    case LANE_ZERO_EXTEND: return extend(job, to, a, false);
    case LANE_HALVE: return halve(job, to, a);
    case LANE_FROM_SIGNED: return unary(job, X_CVTDQ2PS + is_double, to, a);
    case LANE_TO_SIGNED: return unary(job, X_CVTTPS2DQ + is_double, to, a);
    default: return unary(job, X_CVTPS2PD + is_double, to, a);
    }
}

void x64_select_lanes(Selector *s, const Inst *inst) {
    Lanes lanes = lanes_from_detail(inst->detail);
    Job job = {s, value_width(inst->type), lanes, __builtin_ctz(ir_type_size(lanes.lane))};
    Operand left = use(s, inst->args[0]), right = use(s, inst->args[1]);
    define(s, lanes_are_binary(lanes.operation) ? select_binary(&job, left, right) : select_unary(&job, left));
}

unsigned x64_lanes_size(uint64_t features) {
    return features_have(features, FEATURE_AVX2) ? 32 : features_have(features, FEATURE_SSE2) ? 16 : 0;
}
