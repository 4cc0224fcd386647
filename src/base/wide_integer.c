#include "base/wide_integer.h"

enum { LIMB_BITS = 64, QUAD_PRECISION = 113 };

static int32_t limb_count(WideShape shape) {
    return (shape / 2 + LIMB_BITS - 1) / LIMB_BITS;
}

// Of the value extended without end, with zeros below it.
static uint64_t limb_at(const uint64_t *value, WideShape shape, int64_t index) {
    int32_t last = limb_count(shape) - 1, spare = LIMB_BITS * (last + 1) - shape / 2;
    if (index < last)
        return index < 0 ? 0 : value[index];
    uint64_t top = value[last] << spare;
    if (shape & 1)
        return (uint64_t)((int64_t)top >> (index == last ? spare : LIMB_BITS - 1));
    return index == last ? top >> spare : 0;
}

static uint64_t bits_from(const uint64_t *value, WideShape shape, int64_t position) {
    int64_t index = position >> 6;
    Uint128 pair = (Uint128)limb_at(value, shape, index + 1) << LIMB_BITS | limb_at(value, shape, index);
    return (uint64_t)(pair >> (position & (LIMB_BITS - 1)));
}

static bool is_negative(const uint64_t *value, WideShape shape) {
    return limb_at(value, shape, limb_count(shape));
}

void __lathe_wide_convert(uint64_t *result, WideShape shape, const uint64_t *value, WideShape value_shape) {
    int32_t count = limb_count(shape);
    for (int32_t i = 0; i < count; i++)
        result[i] = limb_at(value, value_shape, i);
    result[count - 1] = limb_at(result, shape, count - 1);
}

void __lathe_wide_shift(uint64_t *result, WideShape shape, const uint64_t *value, int32_t count) {
    for (int32_t i = 0; i < limb_count(shape); i++)
        result[i] = bits_from(value, shape, (int64_t)LIMB_BITS * i - count);
}

int32_t __lathe_wide_compare(const uint64_t *left, const uint64_t *right, WideShape shape) {
    if (is_negative(left, shape) != is_negative(right, shape))
        return is_negative(left, shape) ? -1 : 1;
    for (int32_t i = limb_count(shape); i--;) {
        uint64_t a = limb_at(left, shape, i), b = limb_at(right, shape, i);
        if (a != b)
            return a < b ? -1 : 1;
    }
    return 0;
}

// `result` may be `left`.
static void add(uint64_t *result, int32_t count, const uint64_t *left, const uint64_t *right, bool subtracts) {
    Uint128 sum = subtracts;
    for (int32_t i = 0; i < count; i++, sum >>= LIMB_BITS)
        result[i] = (uint64_t)(sum += (Uint128)left[i] + (subtracts ? ~right[i] : right[i]));
}

static void negate_if(bool condition, uint64_t *value, int32_t count) {
    Uint128 sum = 1;
    for (int32_t i = 0; condition && i < count; i++, sum >>= LIMB_BITS)
        value[i] = (uint64_t)(sum += (uint64_t)~value[i]);
}

// Fills one more limb than the shape has.
static void take_magnitude(uint64_t *result, const uint64_t *value, WideShape shape) {
    int32_t count = limb_count(shape) + 1;
    __lathe_wide_convert(result, wide_shape(LIMB_BITS * count, false), value, shape);
    negate_if(is_negative(value, shape), result, count);
}

static int32_t significant_bits(const uint64_t *value, int32_t count) {
    while (count && !value[count - 1])
        count--;
    return count ? LIMB_BITS * count - __builtin_clzll(value[count - 1]) : 0;
}

static void multiply(uint64_t *result, int32_t count, const uint64_t *left, const uint64_t *right) {
    memset(result, 0, count * sizeof *result);
    for (int32_t i = 0; i < count; i++) {
        Uint128 sum = 0;
        for (int32_t j = 0; i + j < count; j++, sum >>= LIMB_BITS)
            result[i + j] = (uint64_t)(sum += (Uint128)left[i] * right[j] + result[i + j]);
    }
}

// A bit at a time, which is slow but short.
static void divide(uint64_t *result, WideShape shape, const uint64_t *left, const uint64_t *right,
                   bool wants_remainder) {
    int32_t count = limb_count(shape) + 1;
    uint64_t quotient[count], divisor[count], remainder[count];
    take_magnitude(quotient, left, shape);
    take_magnitude(divisor, right, shape);
    memset(remainder, 0, sizeof remainder);
    int32_t used = significant_bits(divisor, count) / LIMB_BITS + 1;
    for (int32_t bit = significant_bits(quotient, count); bit--;) {
        uint64_t *limb = &quotient[bit / LIMB_BITS], mask = UINT64_C(1) << bit % LIMB_BITS;
        add(remainder, used, remainder, remainder, false);
        remainder[0] |= (*limb & mask) != 0;
        *limb &= ~mask;
        if (__lathe_wide_compare(remainder, divisor, wide_shape(LIMB_BITS * used, false)) >= 0) {
            add(remainder, used, remainder, divisor, true);
            *limb |= mask;
        }
    }
    memcpy(result, wants_remainder ? remainder : quotient, (count - 1) * sizeof *result);
    negate_if(is_negative(left, shape) != (!wants_remainder && is_negative(right, shape)), result, count - 1);
}

void __lathe_wide_compute(uint64_t *result, WideShape shape, const uint64_t *left, const uint64_t *right, WideOp op) {
    int32_t count = limb_count(shape);
    if (op == WIDE_ADD || op == WIDE_SUBTRACT)
        add(result, count, left, right, op == WIDE_SUBTRACT);
    else if (op == WIDE_MULTIPLY)
        multiply(result, count, left, right);
    else if (op == WIDE_DIVIDE || op == WIDE_REMAINDER)
        divide(result, shape, left, right, op == WIDE_REMAINDER);
    else
        for (int32_t i = 0; i < count; i++)
            result[i] = op == WIDE_AND ? left[i] & right[i] : op == WIDE_OR ? left[i] | right[i] : left[i] ^ right[i];
}

void __lathe_wide_from_float(uint64_t *result, WideShape shape, __float128 value) {
    int32_t count = limb_count(shape), shift = 0;
    __float128 magnitude = value < 0 ? -value : value;
    // From 2 to the 113 up, halving loses nothing.
    for (; magnitude >= 0x1p127 && shift < shape / 2; shift += 8)
        magnitude /= 256;
    Uint128 whole = (Uint128)magnitude;
    uint64_t limbs[] = {(uint64_t)whole, (uint64_t)(whole >> LIMB_BITS)};
    for (int32_t i = 0; i < count; i++)
        result[i] = bits_from(limbs, wide_shape(2 * LIMB_BITS, false), (int64_t)LIMB_BITS * i - shift);
    negate_if(value < 0, result, count);
}

// The bits that are dropped only count as a lowest bit that says whether any was set, so nothing is rounded twice.
__float128 __lathe_wide_to_float(const uint64_t *value, WideShape shape, int32_t is_final) {
    int32_t count = limb_count(shape) + 1;
    WideShape whole = wide_shape(LIMB_BITS * count, false);
    uint64_t magnitude[count];
    take_magnitude(magnitude, value, shape);
    int32_t dropped = MAX(significant_bits(magnitude, count) - (QUAD_PRECISION + (is_final ? 2 : 0)), 0);
    Uint128 top =
        (Uint128)bits_from(magnitude, whole, dropped + LIMB_BITS) << LIMB_BITS | bits_from(magnitude, whole, dropped);
    for (int32_t below = dropped; below > 0; below -= LIMB_BITS)
        top |= bits_from(magnitude, whole, below - LIMB_BITS) != 0;
    __float128 result = (__float128)top;
    for (; dropped; dropped -= MIN(dropped, LIMB_BITS))
        result *= (__float128)((Uint128)1 << MIN(dropped, LIMB_BITS));
    return is_negative(value, shape) ? -result : result;
}
