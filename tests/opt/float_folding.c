// Folding keeps signed zeros, NaNs and exceptions, and with -frounding-math it leaves rounding to run time.
// run: cc -O2 -frounding-math -lm
#include <fenv.h>
#include <stdio.h>

static volatile double sink;

__attribute__((noinline)) static void show(double x) {
    printf("%g %g %g %d\n", x + 0.0, x * 0.0, x / 4, x != x);
}

int main(void) {
    double zero = 0, one = 1, three = 3;
    show(-0.0);              // expect: 0 -0 -0 0
    show(__builtin_nan("")); // expect: nan nan nan 1

    feclearexcept(FE_ALL_EXCEPT);
    sink = one / zero;
    printf("%d\n", fetestexcept(FE_DIVBYZERO) != 0); // expect: 1
    sink = zero / zero;
    printf("%d\n", fetestexcept(FE_INVALID) != 0); // expect: 1

    sink = one / three;
    printf("%a\n", sink); // expect: 0x1.5555555555555p-2
    fesetround(FE_UPWARD);
    sink = one / three;
    printf("%a\n", sink); // expect: 0x1.5555555555556p-2
}
