// Promotions and conversions (C17 6.3), at run time and folded.
#include <stdio.h>

#define NAME(x) _Generic((x), int: "int", unsigned: "unsigned", long: "long", unsigned long: "ulong", \
                         float: "float", double: "double", long double: "ldouble", default: "other")
volatile int minus_one = -1;
volatile double large = 1.5e19;

int main(void) {
    printf("%d %d\n", -1 < 1u, minus_one < 1u);   // expect: 0 0
    printf("%d %d\n", -1L < 1u, minus_one < 1L);  // expect: 1 1
    printf("%s %s %s\n", NAME('a' + (short)1), NAME(1u + 1L), NAME(1ul << 1)); // expect: int long ulong
    printf("%s %s %s\n", NAME((char)1 << 1L), NAME(1.f + 1L), NAME(1 ? 1.L : 2)); // expect: int float ldouble
    printf("%d %d %d\n", (unsigned char)minus_one, (signed char)(minus_one - 200), (_Bool)(minus_one * 256)); // expect: 255 55 1
    printf("%lu %lu\n", (unsigned long)large, (unsigned long)1.5e19); // expect: 15000000000000000000 15000000000000000000
    printf("%.0f %.0Lf\n", (double)(unsigned long)minus_one, (long double)(unsigned long)minus_one); // expect: 18446744073709551616 18446744073709551615
    printf("%d %d\n", (_Bool)0.25, (_Bool)(large / 1e30)); // expect: 1 1
    printf("%d %d\n", minus_one * 7 / 2, minus_one * 7 % 2); // expect: -3 -1
    printf("%zu %zu\n", sizeof *(0 ? (void *)0 : &large), sizeof *(0 ? (void *)NULL : &large)); // expect: 8 1
    unsigned char byte = 200;
    byte += 100;
    printf("%d\n", byte);          // expect: 44
    printf("%d\n", (byte *= 1.5)); // expect: 66
}
