// Divides by a constant with a multiplication and shifts (Granlund and Montgomery, 1994). That waits for the last run,
// so that other passes see one operation, and so that as much as possible is known of the dividend.
#include "opt/fold/folder.h"

static int ceiling_log2(uint64_t value) {
    return value > 1 ? 64 - __builtin_clzll(value - 1) : 0;
}

// x / divisor is x * factor >> shift.
typedef struct {
    Uint128 factor;
    int shift;
} Reciprocal;

// With the least shift, from `shift` up, that is exact for all x up to `largest`: rounding the factor up adds
// x * excess / (divisor << shift), which must be less than 1 / divisor. The divisor is below 2^63, and no power of two.
static Reciprocal reciprocal_of(uint64_t divisor, uint64_t largest, int shift) {
    for (;; shift++) {
        Uint128 power = (Uint128)1 << shift, factor = power / divisor + 1;
        if ((factor * divisor - power) * largest < power)
            return (Reciprocal){factor, shift};
    }
}

static Ref divide_unsigned(Folder *f, IrType type, Ref x, uint64_t largest, uint64_t divisor) {
    if (divisor > largest / 2) {
        Ref reaches = make_compare(f, COND_ABOVE_OR_EQUAL, type, x, graph_constant(f->graph, type, divisor));
        return type == IR_I32 ? reaches : make_conversion(f, IR_ZERO_EXTEND, type, IR_I32, reaches);
    }
    if (type == IR_I32) {
        Ref wide = divide_unsigned(f, IR_I64, make_conversion(f, IR_ZERO_EXTEND, IR_I64, type, x), largest, divisor);
        return make_conversion(f, IR_TRUNCATE, type, IR_I64, wide);
    }
    Reciprocal r = reciprocal_of(divisor, largest, 0);
    if (r.shift < 64 && r.factor * largest <= UINT64_MAX)
        return make_with_constant(f, IR_LSHR, type, make_with_constant(f, IR_MUL, type, x, (uint64_t)r.factor),
                                  r.shift);
    r = reciprocal_of(divisor, largest, 64);
    int zeros = __builtin_ctzll(divisor);
    if (r.factor > UINT64_MAX && zeros)
        return divide_unsigned(f, type, make_with_constant(f, IR_LSHR, type, x, zeros), largest >> zeros,
                               divisor >> zeros);
    Ref high = make_with_constant(f, IR_UMUL_HIGH, type, x, (uint64_t)r.factor);
    if (r.factor <= UINT64_MAX)
        return make_with_constant(f, IR_LSHR, type, high, r.shift - 64);
    // The factor's 65th bit adds x. Halving first keeps the sum from overflowing.
    Ref half = make_with_constant(f, IR_LSHR, type, make_binary(f, IR_SUB, type, x, high), 1);
    return make_with_constant(f, IR_LSHR, type, make_binary(f, IR_ADD, type, half, high), r.shift - 65);
}

// A shift rounds down, so a negative dividend needs a correction.
static Ref divide_signed(Folder *f, IrType type, Ref x, uint64_t divisor) {
    int width = word_width(type);
    Ref sign = make_with_constant(f, IR_ASHR, type, x, width - 1), floor;
    if (is_power_of_two(divisor)) {
        Ref bias = make_with_constant(f, IR_LSHR, type, sign, width - ceiling_log2(divisor));
        return make_with_constant(f, IR_ASHR, type, make_binary(f, IR_ADD, type, x, bias), ceiling_log2(divisor));
    }
    Reciprocal r = reciprocal_of(divisor, 1ULL << (width - 1), width);
    if (type == IR_I32) {
        Ref wide = make_conversion(f, IR_SIGN_EXTEND, IR_I64, type, x);
        wide = make_with_constant(f, IR_MUL, IR_I64, wide, (uint64_t)r.factor);
        floor = make_conversion(f, IR_TRUNCATE, type, IR_I64, make_with_constant(f, IR_ASHR, IR_I64, wide, r.shift));
    } else {
        Ref high = make_with_constant(f, IR_SMUL_HIGH, type, x, (uint64_t)r.factor);
        high = r.factor > INT64_MAX ? make_binary(f, IR_ADD, type, high, x) : high;
        floor = make_with_constant(f, IR_ASHR, type, high, r.shift - width);
    }
    return make_binary(f, IR_SUB, type, floor, sign);
}

static Ref divide_by_constant(Folder *f, const Node *node, Known dividend, int64_t divisor) {
    IrType type = node->type;
    Ref x = node->args[0], quotient;
    uint64_t magnitude = word_as_unsigned(type, divisor);
    if (node->op == IR_UDIV || node->op == IR_UREM) {
        uint64_t largest = word_as_unsigned(type, dividend.low < 0 ? -1 : dividend.high);
        quotient = divide_unsigned(f, type, x, largest, magnitude);
    } else {
        magnitude = divisor < 0 ? -(uint64_t)divisor : (uint64_t)divisor;
        quotient = divide_signed(f, type, x, magnitude);
    }
    if (node->op == IR_SREM || node->op == IR_UREM)
        return make_binary(f, IR_SUB, type, x, make_with_constant(f, IR_MUL, type, quotient, magnitude));
    return node->op == IR_SDIV && divisor < 0 ? make_unary(f, IR_NEG, type, quotient) : quotient;
}

// Multiplying by the inverse of an odd number takes its multiples, and nothing else, to the small quotients. The
// rotation moves to the top the low bits that an even divisor needs to be 0.
Ref fold_divisibility(Folder *f, const Node *remainder, bool is_zero) {
    IrType type = remainder->type;
    uint64_t divisor = (uint64_t)constant_right(f->graph, remainder), largest = word_as_unsigned(type, -1);
    if (is_power_of_two(divisor))
        return make_compare(f, is_zero ? COND_EQ : COND_NE, type,
                            make_with_constant(f, IR_AND, type, remainder->args[0], divisor - 1), ref_immediate(0));
    int zeros = __builtin_ctzll(divisor);
    uint64_t negatives = remainder->op == IR_SREM ? largest / 2 / divisor : 0; // how many quotients are below 0
    Ref value = make_with_constant(f, IR_MUL, type, remainder->args[0], inverse_of_odd(divisor >> zeros));
    value = make_with_constant(f, IR_ADD, type, value, negatives << zeros);
    value = make_binary(f, IR_ROTATE_LEFT, type, value, ref_immediate(-zeros));
    Ref limit = graph_constant(f->graph, type, remainder->op == IR_SREM ? 2 * negatives : largest / divisor);
    return make_compare(f, is_zero ? COND_BELOW_OR_EQUAL : COND_ABOVE, type, value, limit);
}

NOINLINE Ref fold_division(Folder *f, const Node *node) {
    IrType type = node->type;
    Known dividend = known_with_counters(f->graph, f->facts, type, node->args[0]);
    Known divisor = fold_known(f, type, node->args[1]);
    bool is_remainder = node->op == IR_SREM || node->op == IR_UREM;
    if (dividend.low >= 0 && divisor.low >= 0) {
        if (dividend.high < divisor.low)
            return is_remainder ? node->args[0] : ref_immediate(0);
        if (node->op == IR_SDIV || node->op == IR_SREM)
            return make_binary(f, is_remainder ? IR_UREM : IR_UDIV, type, node->args[0], node->args[1]);
    }
    if (!f->is_last || !graph_is_constant(f->graph, node->args[1]) || !divisor.bits)
        return NO_REF;
    if (f->program->options.level == OPT_SIZE && !is_power_of_two(divisor.bits))
        return NO_REF;
    return divide_by_constant(f, node, dividend, divisor.low);
}
