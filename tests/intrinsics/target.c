// The `target` attribute and pragmas choose the instruction sets of a function, and the pragmas set the macros too.
#include <cpuid.h>
#include <immintrin.h>
#include <stdio.h>

#pragma GCC push_options
#pragma GCC target("ssse3", "popcnt,aes")
#if !defined __SSE3__ || !defined __SSSE3__ || !defined __POPCNT__ || !defined __AES__ || defined __SSE4_1__
#error "the pragma sets the macros"
#endif
static int by_pragma(void) {
    return _mm_popcnt_u32(_mm_cvtsi128_si32(_mm_abs_epi32(_mm_set1_epi32(-7))));
}
#pragma GCC pop_options
#if defined __SSE3__ || !defined __SSE2__
#error "the pragma is undone"
#endif

_Pragma("GCC target \"sse4.2\"") static unsigned by_operator(void) {
    return _mm_crc32_u8(0, 1) + __builtin_ia32_crc32qi(0, 0);
}
#pragma GCC reset_options
#ifdef __CRC32__
#error "the options are reset"
#endif

__attribute__((target("arch=haswell", "tune=generic"))) static int by_declaration(int n);

static int by_declaration(int n) {
    return _mm256_extract_epi32(_mm256_slli_epi32(_mm256_set1_epi32(n), 1), 7);
}

// It has no AVX of its own, so it takes these vectors in memory.
static inline __attribute__((always_inline)) __m256i mix(__m256i a, __m256i b);

__attribute__((target("avx2"))) static int through_helper(void) {
    return _mm256_extract_epi32(mix(_mm256_set1_epi32(5), _mm256_set1_epi32(3)), 7);
}

static inline __m256i mix(__m256i a, __m256i b) {
    return a ^ b;
}

int main(void) {
    printf("%d\n", __builtin_cpu_supports("avx2") ? through_helper() : 6); // expect: 6
    __builtin_cpu_init();
    printf("%d %x\n", by_pragma(), by_operator());                            // expect: 3 f26b8303
    printf("%d\n", __builtin_cpu_supports("avx2") ? by_declaration(21) : 42); // expect: 42

    unsigned a, b, c, d, maker;
    __get_cpuid_max(0, &maker);
    printf("%d\n", __builtin_cpu_is("amd") == (maker == signature_AMD_ebx) &&
                       __builtin_cpu_is("intel") == (maker == signature_INTEL_ebx)); // expect: 1
    __get_cpuid(1, &a, &b, &c, &d);
    printf("%d\n", !__builtin_cpu_supports("pclmul") == !(c & bit_PCLMUL) && d & bit_SSE2); // expect: 1
    __cpuid_count(7, 0, a, b, c, d);
    printf("%d\n", !__builtin_cpu_supports("sha") == !(b & bit_SHA) &&
                       !__builtin_cpu_supports("adx") == !(b & bit_ADX)); // expect: 1
    printf("%d\n", __get_cpuid(0x3fffffff, &a, &b, &c, &d));              // expect: 0
}
