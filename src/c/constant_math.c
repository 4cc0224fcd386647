// Each is computed in the widest format, so its result in a narrower one is almost always rounded correctly.
#include <math.h>

#include "c/constant.h"

// clang-format off
#define MATH_FUNCTIONS(ONE, TWO)                                                                              \
    ONE(sqrt) ONE(cbrt) ONE(sin) ONE(cos) ONE(tan) ONE(asin) ONE(acos) ONE(atan) ONE(sinh) ONE(cosh) ONE(tanh) \
    ONE(exp) ONE(exp2) ONE(expm1) ONE(log) ONE(log2) ONE(log10) ONE(log1p) ONE(floor) ONE(ceil) ONE(trunc)     \
    ONE(round) TWO(pow) TWO(atan2) TWO(hypot) TWO(fmod) TWO(fmin) TWO(fmax) TWO(copysign) TWO(ldexp)
// clang-format on

#define AS_ENUM(name) MATH_##name,
enum { NO_MATH, MATH_FUNCTIONS(AS_ENUM, AS_ENUM) };

uint8_t constant_math_named(Str name) {
#define AS_TEST(function)                \
    if (str_equal(name, STR(#function))) \
        return MATH_##function;
    MATH_FUNCTIONS(AS_TEST, AS_TEST)
    return NO_MATH;
}

// clang-format off
#define AS_UNARY(name) case MATH_##name: return name##f128(first);
#define AS_BINARY(name) case MATH_##name: return name##f128(first, second);
// clang-format on

__float128 constant_math(uint8_t function, __float128 first, __float128 second) {
    switch (function) {
        MATH_FUNCTIONS(AS_UNARY, AS_BINARY)
    default: UNREACHABLE();
    }
}
