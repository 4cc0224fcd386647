// What only compiles or links once it is inlined also does so in a caller that takes the quick path.
// run: cc -O2 -fexceptions
// run: cc -O2 -fexceptions -g
#include <emmintrin.h>
#include <stdio.h>

#define INLINE static inline __attribute__((always_inline))

typedef struct {
    long a, b, c;
} Large;

typedef struct {
    double x;
    char y;
} Pair;

void bad_size(void) __attribute__((error("bad size")));

INLINE signed char shifted(int value, int count) {
    __asm__("shl %1, %0" : "+r"(value) : "i"(count));
    return (signed char)value;
}

INLINE __m128i shuffled(__m128i value, int order) {
    return _mm_shuffle_epi32(value, order);
}

INLINE Pair pair_of(Large large, int size, double x) {
    if (size != 8)
        bad_size();
    return (Pair){x, (char)large.c};
}

INLINE Large scaled(Pair pair, int factor) {
    return (Large){0, (long)pair.x * factor, pair.y};
}

// It has no external definition.
inline int doubled(int value) {
    return 2 * value;
}

static void report(int *value) {
    printf("%d\n", *value);
}

static void with_landing_pad(int first) {
    int last __attribute__((cleanup(report))) = 0;
    last = _mm_cvtsi128_si32(shuffled(_mm_set_epi32(4, 3, 2, first), 0x1b));
    fflush(stdout);
}

int main(int argc, char **argv) {
    static void *buffer[5];
    (void)argv;
    if (__builtin_setjmp(buffer))
        return 1;
    printf("%d %d\n", shifted(argc, 3), shifted(argc, 7)); // expect: 8 -128
    Large large = scaled(pair_of((Large){1, 2, 3}, 8, 5.0), 2);
    printf("%ld %ld\n", large.b, large.c); // expect: 10 3
    printf("%d\n", doubled(argc));         // expect: 2
    with_landing_pad(argc);                // expect: 4
}
