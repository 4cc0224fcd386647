// The arithmetic types that do not fit one register.
// run: cc -lm
#include <complex.h>
#include <stdio.h>

int main(void) {
    volatile unsigned long seed = 0xfedcba9876543210;
    unsigned __int128 square = (unsigned __int128)seed * seed;
    __int128 negative = -(__int128)(square >> 3);
    printf("%016lx%016lx\n", (unsigned long)(square >> 64), (unsigned long)square); // expect: fdbac097c8dc5accdeec6cd7a44a4100
    printf("%ld %ld %g\n", (long)(negative / seed), (long)(negative % 1000), (double)negative); // expect: -2295594818061633090 -800 -4.2158e+37
    printf("%a\n", (float)(((__int128)1 << 120) + ((__int128)1 << 96) + 1)); // expect: 0x1.000002p+120
    volatile long double third = 1.L / 3;
    printf("%.20Lf %d\n", third * 2 - third / 7, third > 1. / 3); // expect: 0.61904761904761904762 1
    volatile _Float128 tiny = 0x1p-100f128;
    printf("%g\n", (double)((1 + tiny) - 1)); // expect: 7.88861e-31
    double complex z = 3 + 4 * I, w = z * z / (1 - 2 * I);
    printf("%g %g %g %d\n", creal(w), cimag(w), cabs(z), z == conj(conj(z))); // expect: -11 2 5 1
}
