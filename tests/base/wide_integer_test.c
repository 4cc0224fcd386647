// Up to 128 bits, the machine's own arithmetic is the reference. Operands have random bits past their width.
#include "base/wide_integer.h"

#include "base/random.h"

static uint64_t random_limb(uint64_t *state) {
    uint64_t limb = 0;
    for (int i = 0; i < 4; i++)
        limb = limb << 16 | random_below(state, 1 << 16);
    return limb;
}

static Uint128 exact(Uint128 bits, WideShape shape) {
    int spare = 128 - shape / 2;
    return shape & 1 ? (Uint128)((Int128)(bits << spare) >> spare) : bits << spare >> spare;
}

static Uint128 expected(WideOp op, WideShape shape, Uint128 a, Uint128 b) {
    bool is_signed = shape & 1;
    switch (op) {
    case WIDE_ADD: return a + b;
    case WIDE_SUBTRACT: return a - b;
    case WIDE_MULTIPLY: return a * b;
    case WIDE_DIVIDE: return is_signed ? (Uint128)((Int128)a / (Int128)b) : a / b;
    case WIDE_REMAINDER: return is_signed ? (Uint128)((Int128)a % (Int128)b) : a % b;
    case WIDE_AND: return a & b;
    case WIDE_OR: return a | b;
    default: return a ^ b;
    }
}

static Uint128 joined(const uint64_t *limbs, WideShape shape) {
    return exact((Uint128)limbs[1] << 64 | limbs[0], shape);
}

int main(void) {
    uint64_t seed = 5;
    for (int round = 0; round < 20000; round++) {
        WideShape shape = wide_shape(1 + random_below(&seed, 128), round & 1);
        uint64_t left[] = {random_limb(&seed), random_limb(&seed)}, result[2] = {0};
        uint64_t right[] = {random_limb(&seed) >> round % 64 | 2, round % 3 ? random_limb(&seed) : 0};
        Uint128 a = joined(left, shape), b = joined(right, shape);
        for (WideOp op = WIDE_ADD; b && op <= WIDE_XOR; op++) {
            __lathe_wide_compute(result, shape, left, right, op);
            assert(joined(result, shape) == exact(expected(op, shape, a, b), shape));
        }
        int count = round % (shape / 2);
        __lathe_wide_shift(result, shape, left, count);
        assert(joined(result, shape) == exact(a << count, shape));
        __lathe_wide_shift(result, shape, left, -count);
        assert(joined(result, shape) == (shape & 1 ? (Uint128)((Int128)a >> count) : a >> count));
        assert((__lathe_wide_compare(left, right, shape) < 0) == (shape & 1 ? (Int128)a < (Int128)b : a < b));
        assert(__lathe_wide_to_float(left, shape, true) == (shape & 1 ? (__float128)(Int128)a : (__float128)a));
        assert((float)__lathe_wide_to_float(left, shape, false) == (shape & 1 ? (float)(Int128)a : (float)a));
    }
}
