// Overflow, bit counting and classification, with operands that are known only at run time.
// run: cc -lm
#include <limits.h>
#include <stdio.h>

int main(void) {
    volatile int most = INT_MAX;
    volatile unsigned long bits = 0x00f0000000000100;
    volatile double zero = 0;
    int whole;
    unsigned char byte;
    long wide;
    printf("%d ", __builtin_add_overflow(most, 1, &whole));
    printf("%d\n", whole); // expect: 1 -2147483648
    printf("%d ", __builtin_sub_overflow(3, most, &byte));
    printf("%d\n", byte); // expect: 1 4
    printf("%d ", __builtin_mul_overflow(bits, -128, &wide));
    printf("%ld\n", wide); // expect: 0 -8646911284551385088
    printf("%d %d %d %d\n", __builtin_clzl(bits), __builtin_ctzl(bits), __builtin_popcountl(bits), __builtin_ffs(most)); // expect: 8 8 5 1
    printf("%lx %x %d\n", __builtin_bswap64(bits), __builtin_bswap16(bits), __builtin_clrsb(-most / 9)); // expect: 100000000f000 1 3
    printf("%d %d %d\n", !!__builtin_isnan(zero / zero), __builtin_isinf_sign(-1 / zero), !!__builtin_signbit(-zero)); // expect: 1 -1 1
    printf("%d %d\n", __builtin_isinf(-1 / zero), __builtin_isinf(zero)); // expect: 1 0
    printf("%d %ld %lld\n", __builtin_iroundf(zero + 2.5), __builtin_lfloor(zero - 0.5), __builtin_llceill(zero + 0.1)); // expect: 3 -1 1
    printf("%d %d\n", __builtin_constant_p(3 * 4), __builtin_types_compatible_p(const int, signed)); // expect: 1 1
}
