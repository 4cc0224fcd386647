// c/pp/window_x64.h: sorts 64 bytes of source into bit masks, with SSE2 or AVX2.
//
// The narrow and the wide function of each pair give the same result.
#pragma once

#include <immintrin.h>
#include <sys/platform/x86.h>

#include "base/core.h"

enum { WINDOW = 64 };

#define WIDE_VECTORS __attribute__((target("avx2,bmi,bmi2")))

// The C library has asked the processor already; asking again is dear in a virtual machine.
static inline bool machine_has_wide_vectors(void) {
    return CPU_FEATURE_ACTIVE(AVX2) && CPU_FEATURE_ACTIVE(BMI1) && CPU_FEATURE_ACTIVE(BMI2);
}

// Bytes whose low four bits differ, each stored at that index, so that one shuffle tests for them all.
// An empty place holds 0, which only matches at index 0: a set that leaves that place empty holds NUL.
typedef struct {
    alignas(16) char members[16];
} ByteSet;

#define MEMBER(byte) [(byte)&15] = (byte)
#define WITHOUT_NUL [0] = 1

// Bit n of each mask describes byte n.
typedef struct {
    uint64_t word; // letters, digits and the underscore
    uint64_t digit, dot;
    uint64_t sign;  // what may be part of a longer punctuator, but for stops
    uint64_t blank; // with line endings
    uint64_t stop;  // the caller's set, and all that is not ASCII
} Window;

static const ByteSet blank_bytes = {
    {MEMBER(' '), MEMBER('\t'), MEMBER('\n'), MEMBER('\v'), MEMBER('\f'), MEMBER('\r')}};
static const ByteSet sign_bytes[2] = {
    {{WITHOUT_NUL, MEMBER('!'), MEMBER('&'), MEMBER('*'), MEMBER('+'), MEMBER('<'), MEMBER('-'), MEMBER('.')}},
    {{WITHOUT_NUL, MEMBER(':'), MEMBER('|'), MEMBER('='), MEMBER('>')}},
};

typedef signed char NarrowVector __attribute__((vector_size(16)));
typedef signed char WideVector __attribute__((vector_size(32)));
typedef unsigned char UnsignedNarrowVector __attribute__((vector_size(16)));
typedef unsigned char UnsignedWideVector __attribute__((vector_size(32)));

static ALWAYS_INLINE NarrowVector narrow_in_set(NarrowVector bytes, const ByteSet *set) {
    NarrowVector found = {0};
#pragma GCC unroll 16
    for (int i = 0; i < 16; i++)
        if ((set->members[i] & 15) == i)
            found |= bytes == (signed char)set->members[i];
    return found;
}

static ALWAYS_INLINE uint64_t narrow_bits(NarrowVector top_bits) {
    return (uint32_t)_mm_movemask_epi8((__m128i)top_bits);
}

WIDE_VECTORS static ALWAYS_INLINE WideVector wide_in_set(WideVector bytes, const ByteSet *set) {
    __m256i table = _mm256_broadcastsi128_si256(_mm_load_si128((const __m128i *)set->members));
    return (WideVector)_mm256_shuffle_epi8(table, (__m256i)bytes) == bytes;
}

WIDE_VECTORS static ALWAYS_INLINE uint64_t wide_bits(WideVector top_bits) {
    return (uint32_t)_mm256_movemask_epi8((__m256i)top_bits);
}

// One signed comparison, of a sum that wraps.
#define IN_RANGE(Vector, bytes, first, last) \
    ((Vector)((Unsigned##Vector)(bytes) + (uint8_t)(INT8_MAX - (last))) > (int8_t)(INT8_MAX - ((last) - (first)) - 1))

static inline NarrowVector narrow_load(const char *at) {
    NarrowVector bytes;
    memcpy(&bytes, at, sizeof bytes);
    return bytes;
}

static inline unsigned first_bit(uint64_t mask) {
    return (unsigned)__builtin_ctzll(mask);
}

// These two count up to 16 bytes at `at`. A loop would end in a mispredicted branch.

static inline size_t short_word_length(const char *at) {
    return first_bit(~narrow_bits(IN_RANGE(NarrowVector, narrow_load(at), 'a', 'z')));
}

static inline size_t short_run_length(const char *at, char byte) {
    return first_bit(~narrow_bits(narrow_load(at) == (signed char)byte));
}

// C has no templates, and the two widths must not drift apart.
#define DEFINE_WINDOW_READERS(width, Vector, TARGET)                                                             \
    TARGET static inline Window width##_classify(const char *at, const ByteSet *stops) {                         \
        Window window = {0};                                                                                     \
        _Pragma("GCC unroll 4") for (size_t i = 0; i < WINDOW; i += sizeof(Vector)) {                            \
            Vector bytes;                                                                                        \
            memcpy(&bytes, at + i, sizeof bytes);                                                                \
            Vector digit = IN_RANGE(Vector, bytes, '0', '9');                                                    \
            window.word |= width##_bits(IN_RANGE(Vector, bytes | 0x20, 'a', 'z') + digit + (bytes == '_')) << i; \
            window.digit |= width##_bits(digit) << i;                                                            \
            window.dot |= width##_bits(bytes == '.') << i;                                                       \
            window.sign |= width##_bits(width##_in_set(bytes, &sign_bytes[0]) |                                  \
                                        width##_in_set(bytes, &sign_bytes[1]) | (bytes == '^'))                  \
                           << i;                                                                                 \
            window.blank |= width##_bits(width##_in_set(bytes, &blank_bytes)) << i;                              \
            window.stop |= width##_bits(width##_in_set(bytes, stops) | bytes) << i;                              \
        }                                                                                                        \
        return window;                                                                                           \
    }                                                                                                            \
    TARGET static inline uint64_t width##_find(const char *at, const ByteSet *set) {                             \
        uint64_t found = 0;                                                                                      \
        _Pragma("GCC unroll 4") for (size_t i = 0; i < WINDOW; i += sizeof(Vector)) {                            \
            Vector bytes;                                                                                        \
            memcpy(&bytes, at + i, sizeof bytes);                                                                \
            found |= width##_bits(width##_in_set(bytes, set)) << i;                                              \
        }                                                                                                        \
        return found;                                                                                            \
    }

DEFINE_WINDOW_READERS(narrow, NarrowVector, )
DEFINE_WINDOW_READERS(wide, WideVector, WIDE_VECTORS)
