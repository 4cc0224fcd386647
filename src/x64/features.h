// x64/features.h: the extensions of the instruction set, under gcc's names.
//
// A set that these functions make is closed: it has all that each of its members needs.
#pragma once

#include "base/core.h"

// The registers that `cpuid` fills: leaf, subleaf, and 0 to 3 for eax to edx.
#define CPUID_WORDS(X)                \
    X(BASIC_ECX, 1, 0, 2)             \
    X(BASIC_EDX, 1, 0, 3)             \
    X(STRUCTURED_EBX, 7, 0, 1)        \
    X(STRUCTURED_ECX, 7, 0, 2)        \
    X(STRUCTURED_EDX, 7, 0, 3)        \
    X(STRUCTURED1_EAX, 7, 1, 0)       \
    X(XSAVE_EAX, 0xd, 1, 0)           \
    X(TRACE_EBX, 0x14, 0, 1)          \
    X(KEY_LOCKER_EBX, 0x19, 0, 1)     \
    X(EXTENDED_ECX, 0x80000001, 0, 2) \
    X(EXTENDED_EDX, 0x80000001, 0, 3) \
    X(EXTENDED8_EBX, 0x80000008, 0, 1)

// A feature stands below those that it needs. One with no macro has intrinsics that Lathe lacks, so programs must not
// learn of it from the preprocessor.
// clang-format off
#define FEATURES(X)                                                                                           \
    /* id                 option                macro                 needs              cpuid */             \
    X(X87,                "80387",              "",                   NONE,     NONE,    BASIC_EDX, 0)        \
    X(MMX,                "mmx",                "MMX",                NONE,     NONE,    BASIC_EDX, 23)       \
    X(FXSR,               "fxsr",               "FXSR",               NONE,     NONE,    BASIC_EDX, 24)       \
    X(SSE,                "sse",                "SSE",                NONE,     NONE,    BASIC_EDX, 25)       \
    X(SSE2,               "sse2",               "SSE2",               SSE,      NONE,    BASIC_EDX, 26)       \
    X(SSE3,               "sse3",               "SSE3",               SSE2,     NONE,    BASIC_ECX, 0)        \
    X(SSSE3,              "ssse3",              "SSSE3",              SSE3,     NONE,    BASIC_ECX, 9)        \
    X(SSE4_1,             "sse4.1",             "SSE4_1",             SSSE3,    NONE,    BASIC_ECX, 19)       \
    X(SSE4_2,             "sse4.2",             "SSE4_2",             SSE4_1,   NONE,    BASIC_ECX, 20)       \
    X(CRC32,              "crc32",              "CRC32",              NONE,     NONE,    BASIC_ECX, 20)       \
    X(POPCNT,             "popcnt",             "POPCNT",             NONE,     NONE,    BASIC_ECX, 23)       \
    X(XSAVE,              "xsave",              "XSAVE",              NONE,     NONE,    BASIC_ECX, 26)       \
    X(XSAVEOPT,           "xsaveopt",           "XSAVEOPT",           XSAVE,    NONE,    XSAVE_EAX, 0)        \
    X(XSAVEC,             "xsavec",             "XSAVEC",             XSAVE,    NONE,    XSAVE_EAX, 1)        \
    X(XSAVES,             "xsaves",             "XSAVES",             XSAVE,    NONE,    XSAVE_EAX, 3)        \
    X(AVX,                "avx",                "AVX",                SSE4_2,   XSAVE,   BASIC_ECX, 28)       \
    X(AVX2,               "avx2",               "AVX2",               AVX,      NONE,    STRUCTURED_EBX, 5)   \
    X(FMA,                "fma",                "FMA",                AVX,      NONE,    BASIC_ECX, 12)       \
    X(F16C,               "f16c",               "F16C",               AVX,      NONE,    BASIC_ECX, 29)       \
    X(AVXVNNI,            "avxvnni",            "AVXVNNI",            AVX2,     NONE,    STRUCTURED1_EAX, 4)  \
    X(AVX512F,            "avx512f",            "AVX512F",            AVX2,     NONE,    STRUCTURED_EBX, 16)  \
    X(AVX512VL,           "avx512vl",           "AVX512VL",           AVX512F,  NONE,    STRUCTURED_EBX, 31)  \
    X(AVX512BW,           "avx512bw",           "AVX512BW",           AVX512F,  NONE,    STRUCTURED_EBX, 30)  \
    X(AVX512DQ,           "avx512dq",           "AVX512DQ",           AVX512F,  NONE,    STRUCTURED_EBX, 17)  \
    X(AVX512CD,           "avx512cd",           "AVX512CD",           AVX512F,  NONE,    STRUCTURED_EBX, 28)  \
    X(AVX512IFMA,         "avx512ifma",         "AVX512IFMA",         AVX512F,  NONE,    STRUCTURED_EBX, 21)  \
    X(AVX512VBMI,         "avx512vbmi",         "AVX512VBMI",         AVX512BW, NONE,    STRUCTURED_ECX, 1)   \
    X(AVX512VBMI2,        "avx512vbmi2",        "AVX512VBMI2",        AVX512F,  NONE,    STRUCTURED_ECX, 6)   \
    X(AVX512VNNI,         "avx512vnni",         "AVX512VNNI",         AVX512F,  NONE,    STRUCTURED_ECX, 11)  \
    X(AVX512BITALG,       "avx512bitalg",       "AVX512BITALG",       AVX512F,  NONE,    STRUCTURED_ECX, 12)  \
    X(AVX512VPOPCNTDQ,    "avx512vpopcntdq",    "AVX512VPOPCNTDQ",    AVX512F,  NONE,    STRUCTURED_ECX, 14)  \
    X(AES,                "aes",                "AES",                SSE2,     NONE,    BASIC_ECX, 25)       \
    X(PCLMUL,             "pclmul",             "PCLMUL",             SSE2,     NONE,    BASIC_ECX, 1)        \
    X(SHA,                "sha",                "SHA",                SSE2,     NONE,    STRUCTURED_EBX, 29)  \
    X(GFNI,               "gfni",               "GFNI",               NONE,     NONE,    STRUCTURED_ECX, 8)   \
    X(VAES,               "vaes",               "VAES",               NONE,     NONE,    STRUCTURED_ECX, 9)   \
    X(VPCLMULQDQ,         "vpclmulqdq",         "VPCLMULQDQ",         NONE,     NONE,    STRUCTURED_ECX, 10)  \
    X(BMI,                "bmi",                "BMI",                NONE,     NONE,    STRUCTURED_EBX, 3)   \
    X(BMI2,               "bmi2",               "BMI2",               NONE,     NONE,    STRUCTURED_EBX, 8)   \
    X(LZCNT,              "lzcnt",              "LZCNT",              NONE,     NONE,    EXTENDED_ECX, 5)     \
    X(ABM,                "abm",                "ABM",                NONE,     NONE,    EXTENDED_ECX, 5)     \
    X(ADX,                "adx",                "ADX",                NONE,     NONE,    STRUCTURED_EBX, 19)  \
    X(MOVBE,              "movbe",              "MOVBE",              NONE,     NONE,    BASIC_ECX, 22)       \
    X(CX16,               "cx16",               "",                   NONE,     NONE,    BASIC_ECX, 13)       \
    X(SAHF,               "sahf",               "LAHF_SAHF",          NONE,     NONE,    EXTENDED_ECX, 0)     \
    X(RDRND,              "rdrnd",              "RDRND",              NONE,     NONE,    BASIC_ECX, 30)       \
    X(RDSEED,             "rdseed",             "RDSEED",             NONE,     NONE,    STRUCTURED_EBX, 18)  \
    X(RDPID,              "rdpid",              "RDPID",              NONE,     NONE,    STRUCTURED_ECX, 22)  \
    X(FSGSBASE,           "fsgsbase",           "FSGSBASE",           NONE,     NONE,    STRUCTURED_EBX, 0)   \
    X(PRFCHW,             "prfchw",             "PRFCHW",             NONE,     NONE,    EXTENDED_ECX, 8)     \
    X(CLFLUSHOPT,         "clflushopt",         "CLFLUSHOPT",         NONE,     NONE,    STRUCTURED_EBX, 23)  \
    X(CLWB,               "clwb",               "CLWB",               NONE,     NONE,    STRUCTURED_EBX, 24)  \
    X(CLDEMOTE,           "cldemote",           "CLDEMOTE",           NONE,     NONE,    STRUCTURED_ECX, 25)  \
    X(MWAIT,              "mwait",              "",                   NONE,     NONE,    BASIC_ECX, 3)        \
    X(SERIALIZE,          "serialize",          "SERIALIZE",          NONE,     NONE,    STRUCTURED_EDX, 14)  \
    X(WAITPKG,            "waitpkg",            "WAITPKG",            NONE,     NONE,    STRUCTURED_ECX, 5)   \
    X(PKU,                "pku",                "PKU",                NONE,     NONE,    STRUCTURED_ECX, 4)   \
    X(RTM,                "rtm",                "RTM",                NONE,     NONE,    STRUCTURED_EBX, 11)  \
    X(HLE,                "hle",                "",                   NONE,     NONE,    STRUCTURED_EBX, 4)   \
    X(SSE4A,              "sse4a",              "SSE4A",              SSE3,     NONE,    EXTENDED_ECX, 6)
// clang-format on

#define AS_FEATURE(id, ...) FEATURE_##id,
typedef enum { FEATURES(AS_FEATURE) FEATURE_COUNT, FEATURE_NONE = FEATURE_COUNT } Feature;
#undef AS_FEATURE

typedef uint64_t FeatureSet;
static_assert(FEATURE_COUNT < 64, "a bit for each, and one for FEATURE_NONE");

#define FEATURE_BIT(id) ((FeatureSet)1 << FEATURE_##id)
// What every x86-64 processor has.
#define BASELINE_FEATURES \
    (FEATURE_BIT(X87) | FEATURE_BIT(MMX) | FEATURE_BIT(FXSR) | FEATURE_BIT(SSE) | FEATURE_BIT(SSE2))

static inline bool features_have(FeatureSet set, Feature feature) {
    return set >> feature & 1;
}

// The size of the widest vector registers in bytes, or 0.
static inline uint32_t features_vector_size(FeatureSet set) {
    return features_have(set, FEATURE_AVX512F) ? 64
           : features_have(set, FEATURE_AVX)   ? 32
           : features_have(set, FEATURE_SSE)   ? 16
                                               : 0;
}

// FEATURE_NONE if there is none of that name.
Feature feature_named(Str option);
const char *feature_option(Feature feature);
// What stands between the underscores of its macro, or "".
const char *feature_macro(Feature feature);
// `list` has commas between names that exist. This set is not closed.
FeatureSet features_listed(Str list);
FeatureSet features_with_needs(FeatureSet set);
// Those that the processor running Lathe has, and that its system has enabled.
FeatureSet features_of_host(void);

// What `-mFEATURE` and `-mno-FEATURE` have said so far. It overrides `-march=`, even one that comes later.
typedef struct {
    FeatureSet on, off;
} FeatureChoice;

typedef enum { SWITCH_TAKEN, SWITCH_UNSUPPORTED, SWITCH_UNKNOWN } FeatureSwitch;

// `word` is like "avx2" or "no-avx2".
FeatureSwitch features_choose(FeatureChoice *choice, Str word);
// The nearest name to an unknown one, or an empty text.
Str features_suggest(Str word);

// It adds those that gcc turns on along with others, such as POPCNT with SSE4.2.
FeatureSet features_chosen(FeatureSet base, FeatureChoice choice);

// The back end cannot keep out of the x87 and SSE registers.
static inline bool features_suffice(FeatureSet set) {
    return features_have(set, FEATURE_X87) && features_have(set, FEATURE_SSE2);
}
