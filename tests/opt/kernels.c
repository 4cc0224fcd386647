// Shapes that get code of their own: both halves of a product, recursion that branches out, bytes copied one by one,
// and short loops that fill whole vectors.
// run: cc -O2
// run: cc -O2 -g
// run: cc -O3 -fPIC
#include <stdint.h>
#include <stdio.h>

#define APART __attribute__((noinline))

APART static uint64_t multiply_add(uint64_t *sum, const uint64_t *digits, uint64_t factor, int count) {
    uint64_t carry = 0;
    for (int i = 0; i < count; i++) {
        unsigned __int128 wide = (unsigned __int128)digits[i] * factor + sum[i] + carry;
        sum[i] = (uint64_t)wide;
        carry = (uint64_t)(wide >> 64);
    }
    return carry;
}

APART static int64_t mix_halves(int64_t a, int64_t b) {
    __int128 wide = (__int128)a * b;
    return ((int64_t)wide ^ (int64_t)(wide >> 64)) + a - b;
}

static int visits;

static int fibonacci(int n) {
    visits++;
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

static signed char tangle(signed char a, int depth) {
    return depth ? tangle(tangle(a * 3, depth - 1) + 1, depth - 1) ^ 5 : a;
}

APART static long long bits_of(double value) {
    long long bits;
    for (int i = 0; i < 8; i++)
        ((char *)&bits)[i] = ((char *)&value)[i];
    return bits;
}

float left[4][4] = {{1, 2, 3, 4}, {5, 6, 7, 8}}, right[4][4] = {{1, 0, 2}, {0, 3}, {1, 1, 1, 1}, {0, 0, 0, 9}};
static float product[4][4];

APART static void multiply(void) {
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) {
            float sum = 0;
            for (int k = 0; k < 4; k++)
                sum += left[i][k] * right[k][j];
            product[i][j] = sum;
        }
}

int main(int argc, char **argv) {
    (void)argv;
    uint64_t sum[2] = {-1, -1}, digits[2] = {-1, -2}, carry = multiply_add(sum, digits, -argc, argc + 1);
    printf("%lx %lx %lx\n", sum[0], sum[1], carry);                             // expect: 0 0 ffffffffffffffff
    printf("%ld\n", mix_halves(-0x123456789abL * argc, 0x76543210fedL + argc)); // expect: -7537583034178088372
    int value = fibonacci(14 + argc);
    printf("%d %d %d\n", value, visits, tangle(argc, 6 + argc)); // expect: 610 1973 -83
    printf("%llx\n", bits_of(-1.1 * argc));                      // expect: bff199999999999a
    multiply();
    printf("%g %g %g\n", product[0][0], product[1][2], product[1][3]); // expect: 4 17 79
}
