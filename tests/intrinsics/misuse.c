// An intrinsic is checked like a function, but has no address.
// run: cc -c -mavx2
#include <immintrin.h>

void misuse(__m128i v, __m256i w) {
    __m128i (*add)(__m128i, __m128i) = _mm_add_epi32; // error: the intrinsic '_mm_add_epi32' has no address
    _mm_add_epi32(v);                                 // error: too few arguments
    _mm_add_epi32(v, w);                              // error: argument 2
    _mm_add_epi23(v, v);                              // warning: implicit declaration // help: _mm_add_epi32
}

__attribute__((target("avx3"))) void unknown(void);      // error: unknown instruction set 'avx3'
__attribute__((target("arch=hasswell"))) void typo(void); // error: unknown processor // help: 'haswell'
__attribute__((target("no-sse2"))) void crippled(void);  // error: does not support the target 'no-sse2'
#pragma GCC target("xop")                                // error: does not support the target 'xop'
int asks = sizeof __builtin_cpu_supports("sse4_2");      // error: does not know the name // help: 'sse4.2'

int odd(int) __attribute__((intrinsic("|||=store")));
int calls_odd(void) {
    return odd(1); // error: does not suit its type
}
