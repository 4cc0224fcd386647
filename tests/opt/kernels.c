// Shapes that get code of their own: both halves of a product, small recursion, bytes copied one by one, and vectors.
// run: cc -O2
// run: cc -O2 -g
// run: cc -O3 -fPIC
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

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

// Sums that gather narrow lanes.
APART static int distance(const unsigned char *a, const unsigned char *b, int count) {
    int sum = 7;
    for (int i = 0; i < count; i++)
        sum += abs(a[i] - b[i]);
    return sum;
}

APART static unsigned dot(const short *a, const short *b, int count) {
    unsigned sum = 1;
    for (int i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

APART static long count_high(const unsigned char *bytes, int count) {
    long high = 0;
    for (int i = 0; i < count; i++)
        high += bytes[i] > 200;
    return high;
}

APART static int sum_and_widen(int *restrict wide, const unsigned char *bytes, int count) {
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum += wide[i] = bytes[i];
    return sum;
}

// Stores side by side, whose operands may be what the others store.
APART static void scale(float *to, const float *from, float by) {
    float x = from[0] * by + 1, y = by * from[1] + 1, z = from[2] * by + 1, w = from[3] * by + 1;
    to[0] = x, to[1] = y, to[2] = z, to[3] = w;
}

APART static void add_in_turn(float *to, const float *from) {
    to[0] += from[0], to[1] += from[1], to[2] += from[2], to[3] += from[3];
}

APART static void mix_words(unsigned *words, unsigned *between) {
    words[0] = words[0] >> 3 ^ words[4], words[1] = words[1] >> 3 ^ words[5];
    ++*between;
    words[2] = words[2] >> 3 ^ words[6], words[3] = words[3] >> 3 ^ words[7];
    words[4] -= words[8] << 2, words[5] -= words[9] << 2, words[6] -= words[10] << 2, words[7] -= words[11] << 2;
}

APART static void accumulate(float *restrict sums, const float *restrict row, const float *weights, int count) {
    for (int i = 0; i < count; i++) {
        float weight = weights[i];
        sums[0] += row[0] * weight, sums[1] += row[1] * weight, sums[2] += row[2] * weight, sums[3] += row[3] * weight;
        sums[i & 1] += 1;
    }
}

static void check_vectors(int count) {
    unsigned char bytes[200];
    short shorts[200];
    int wide[100];
    for (int i = 0; i < 200; i++)
        bytes[i] = i * i * 37, shorts[i] = i % 3 ? -32768 : i * 1777;
    printf("%d %u\n", distance(bytes, bytes + 91, count), dot(shorts, shorts + 3, count)); // expect: 9530 298994881
    printf("%ld %d\n", count_high(bytes, count), sum_and_widen(wide, bytes, count));       // expect: 26 11849
    float row[6] = {1, 2, 3, 4, 5, 6};
    scale(row + 1, row, count);
    add_in_turn(row + 1, row);
    printf("%g %g %g %g\n", row[1], row[2], row[3], row[4]); // expect: 101 300 598 995
    float sums[4] = {0};
    accumulate(sums, row, row + 1, count % 5);
    printf("%g %g %g\n", sums[0], sums[1], sums[3]); // expect: 1996 201396 1.19241e+06
    unsigned words[12] = {-1, 200, 300, 400, 5, 6, 7, 8, 9, 10, 11, 12};
    mix_words(words, words + count % 2);
    printf("%u %u %u %u\n", words[0], words[1], words[3], words[7]); // expect: 536870906 32 58 4294967256
}

APART static double _Complex times(double _Complex a, double _Complex b) {
    return a * b;
}

typedef struct {
    int x, y, z;
} Point;

APART static int choose(int which, Point a, Point b) {
    a = which ? (Point){a.y, a.x, b.z} : b;
    b = which > 1 ? b : a;
    return 100 * a.x + 10 * b.y + (which ? a : b).z;
}

int main(int argc, char **argv) {
    (void)argv;
    check_vectors(98 + argc);
    uint64_t sum[2] = {-1, -1}, digits[2] = {-1, -2}, carry = multiply_add(sum, digits, -argc, argc + 1);
    printf("%lx %lx %lx\n", sum[0], sum[1], carry);                             // expect: 0 0 ffffffffffffffff
    printf("%ld\n", mix_halves(-0x123456789abL * argc, 0x76543210fedL + argc)); // expect: -7537583034178088372
    int value = fibonacci(14 + argc);
    printf("%d %d %d\n", value, visits, tangle(argc, 6 + argc)); // expect: 610 1973 -83
    printf("%llx\n", bits_of(-1.1 * argc));                      // expect: bff199999999999a
    double _Complex plain = times(1 + 2i, 3 - 5i), infinite = times(__builtin_complex(1.0 / 0, 0.0 / 0), 1 + 2i);
    printf("%g %g %g\n", __real__ plain, __imag__ plain, __real__ infinite); // expect: 13 1 inf
    printf("%d\n", choose(argc, (Point){1, 2, 3}, (Point){4, 5, 6}));        // expect: 216
    multiply();
    printf("%g %g %g\n", product[0][0], product[1][2], product[1][3]); // expect: 4 17 79
}
