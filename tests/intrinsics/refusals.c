// A call that cannot be compiled is an error that says what to add.
// run: cc -c
#include <immintrin.h>

void refused(__m128i *v, __m128 *f, int n) {
    *v = _mm_shuffle_epi8(*v, *v);         // error: '_mm_shuffle_epi8' may not be called: it needs the option '-mssse3', or '__attribute__((target("ssse3")))'
    *v = _mm_maskz_add_epi8(1, *v, *v);    // error: it needs the option '-mavx512vl -mavx512bw'
    *v = _mm_shuffle_epi32(*v, n);         // error: argument 2 must be a constant from 0 to 255
    n = _mm_extract_epi16(*v, 8);          // error: argument 2 must be a constant from 0 to 7
    n = __builtin_ia32_crc32qi(n, 1);      // error: '-mcrc32'
    if (0)
        *f = _mm_hadd_ps(*f, *f);
}

static inline __m128 never_used(__m128 f) {
    return _mm_hadd_ps(f, f);
}
