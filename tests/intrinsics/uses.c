// What the comparison with gcc leaves out: macros, the control register, clocks, and calls in odd places.
// run: cc -pedantic -Wall -Wextra -Werror
// run: cc -march=native
#include <stdio.h>
#include <x86intrin.h>

static int calls;

static int counted(int value) {
    calls++;
    return value;
}

static void print(__m128i v) {
    __v4si lanes = (__v4si)v;
    printf("%d %d %d %d\n", lanes[0], lanes[1], lanes[2], lanes[3]);
}

int main(void) {
    __m128i v = _mm_setr_epi32(1, 2, 3, 4);
    print(_mm_shuffle_epi32(v, _MM_SHUFFLE(0, 1, 2, 3)));              // expect: 4 3 2 1
    print((_mm_add_epi32)(v, _mm_set1_epi32(counted(10))));            // expect: 11 12 13 14
    print(_Generic(v, __m128i: _mm_slli_epi32)(v, counted(2)));        // expect: 4 8 12 16
    print(_mm_srai_epi32(_mm_set1_epi32(-8), 256));                    // expect: -1 -1 -1 -1
    printf("%d %d\n", calls, (int)sizeof _mm_set1_epi8(counted(1)));   // expect: 2 16

    const int bytes = 4;
    static const int reversed = 0x1b;
    print(_mm_shuffle_epi32(_mm_slli_si128(v, bytes * 2), reversed)); // expect: 2 1 0 0

    __m128i before = _mm_loadu_si128(&v);
    _mm_storeu_si128(&v, _mm_add_epi32(_mm_loadu_si128(&v), before));
    print(_mm_sub_epi32(v, before)); // expect: 1 2 3 4

    __m128 a = _mm_setr_ps(1, 2, 3, 4), b = a + 4, c = a + 8, d = a + 12;
    _MM_TRANSPOSE4_PS(a, b, c, d);
    print(_mm_cvtps_epi32(b)); // expect: 2 6 10 14

    volatile float half = 0.5F;
    _MM_SET_ROUNDING_MODE(_MM_ROUND_UP);
    printf("%d %x\n", _mm_cvtss_si32(_mm_set_ss(half)), _MM_GET_ROUNDING_MODE()); // expect: 1 4000
    _MM_SET_ROUNDING_MODE(_MM_ROUND_NEAREST);

    // MMX leaves the x87 alone, even with no _mm_empty.
    volatile long double third = 1;
    int low = _mm_cvtsi64_si32(_mm_add_pi32(_mm_set1_pi32(2), _mm_set1_pi32(1)));
    printf("%.3Lf\n", third / low); // expect: 0.333

    unsigned processor;
    unsigned long long start = __rdtsc();
    _mm_prefetch(&v, _MM_HINT_T0);
    __builtin_ia32_pause();
    __builtin_ia32_lfence();
    printf("%d %d\n", __builtin_ia32_rdtsc() > start, __rdtscp(&processor) > start); // expect: 1 1
    printf("%x %d %d\n", _rotl(0x80000001, 4), _bit_scan_reverse(300), _MM_PERM_BADC); // expect: 18 8 78

    void *aligned = _mm_malloc(10, 256);
    printf("%d\n", (int)((size_t)aligned % 256)); // expect: 0
    _mm_free(aligned);
}
