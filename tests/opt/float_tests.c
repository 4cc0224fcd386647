// A comparison of floats that an earlier one decides goes away, unless it could raise an exception.
// run: cc -O2 -lm
#include <fenv.h>
#include <math.h>
#include <stdio.h>

void never_defined(void);

__attribute__((noipa)) static int order(double x, double y) {
    if (x < y && y <= x)
        never_defined();
    if (isunordered(y, x))
        return x == y ? never_defined(), 0 : 3;
    return x < y ? 0 : x == y ? 1 : x > y ? 2 : (never_defined(), 4);
}

__attribute__((noipa)) static int is_neither(double x, double y) {
    return !(x < y) && !(x >= y);
}

__attribute__((noipa)) static int orders_a_nan(double x, double y) {
    return isunordered(x, y) && x < y;
}

__attribute__((noipa)) static int exceeds_infinity(double x) {
    return x > INFINITY;
}

int main(void) {
    double one = 1, nan = NAN;
    if (nan < one || one >= nan)
        never_defined();
    printf("%d %d %d %d\n", order(1, 2), order(0.0, -0.0), order(2, 1), order(NAN, 1)); // expect: 0 1 2 3
    printf("%d %d\n", is_neither(1, NAN), is_neither(1, 2));                            // expect: 1 0
    feclearexcept(FE_INVALID);
    int is_less = orders_a_nan(NAN, 1);
    printf("%d %d\n", is_less, fetestexcept(FE_INVALID) != 0); // expect: 0 1
    feclearexcept(FE_INVALID);
    int exceeds = exceeds_infinity(NAN);
    printf("%d %d\n", exceeds, fetestexcept(FE_INVALID) != 0); // expect: 0 1
}
