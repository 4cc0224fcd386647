// What a branch guards must not be noticed when the branch becomes a select, or when its nodes move.
// run: cc -O2 -lm
#include <fenv.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>

#define APART __attribute__((noipa))

APART static double lesser(double a, double b) {
    return a < b ? a : b;
}

APART static double greater(double a, double b) {
    if (a < b)
        return b;
    return a;
}

APART static int quotient(int a, int b) {
    return b ? a / b : 0;
}

APART static int first(const int *items) {
    return items ? *items : -1;
}

APART static double inverse(double x, int is_wanted) {
    return is_wanted ? 1 / x : x;
}

APART static void raise_to(int *place, int least) {
    if (*place < least)
        *place = least;
}

APART static int old_value(int *place, int is_wanted) {
    int old = *place;
    *place = 0;
    return is_wanted ? old * 3 : -1;
}

APART static int is_at_an_end(int x) {
    return x == INT_MAX || x == INT_MIN;
}

int main(void) {
    static const int fixed = 5;
    int cell = 7;
    printf("%g %g %g\n", lesser(NAN, 1), lesser(1, NAN), lesser(0.0, -0.0));    // expect: 1 nan -0
    printf("%g %g %g\n", greater(NAN, 1), greater(1, NAN), greater(-0.0, 0.0)); // expect: nan 1 -0
    printf("%d %d\n", quotient(1, 0), first(NULL));                             // expect: 0 -1
    feclearexcept(FE_ALL_EXCEPT);
    inverse(0, 0);
    printf("%d\n", fetestexcept(FE_DIVBYZERO)); // expect: 0
    raise_to((int *)&fixed, 1);
    printf("%d\n", old_value(&cell, 1));                                                  // expect: 21
    printf("%d %d %d\n", is_at_an_end(INT_MIN), is_at_an_end(INT_MAX), is_at_an_end(-1)); // expect: 1 1 0
}
