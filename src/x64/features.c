#include "x64/features.h"

#include <cpuid.h>

#include "base/words.h"

#define AS_WORD(id, ...) CPUID_##id,
enum { CPUID_WORDS(AS_WORD) CPUID_WORD_COUNT };

#define AS_ROW(id, option, macro, first, second, word, bit) \
    {option, macro, {FEATURE_##first, FEATURE_##second}, CPUID_##word, bit},
static const struct {
    char option[16], macro[16];
    uint8_t needs[2], word, bit;
} features[] = {FEATURES(AS_ROW)};

// The second comes with the first, but can be turned off alone.
static const uint8_t companions[][2] = {
    {FEATURE_SSE, FEATURE_MMX},       {FEATURE_SSE3, FEATURE_MWAIT}, {FEATURE_SSE4_2, FEATURE_CRC32},
    {FEATURE_SSE4_2, FEATURE_POPCNT}, {FEATURE_ABM, FEATURE_LZCNT},  {FEATURE_ABM, FEATURE_POPCNT},
};

// gcc has intrinsics for these and Lathe has none, so they are always off.
static const char unsupported[] =
    "3dnow 3dnowa amx-bf16 amx-int8 amx-tile avx5124fmaps avx5124vnniw avx512bf16 avx512er avx512fp16 avx512pf "
    "avx512vp2intersect clzero enqcmd fma4 hreset kl lwp movdir64b movdiri mwaitx pconfig prefetchwt1 ptwrite sgx "
    "shstk tbm tsxldtrk uintr wbnoinvd widekl xop ";

static FeatureSet only(Feature feature) {
    return feature == FEATURE_NONE ? 0 : (FeatureSet)1 << feature;
}

static FeatureSet direct_needs(Feature feature) {
    return only(features[feature].needs[0]) | only(features[feature].needs[1]);
}

Feature feature_named(Str option) {
    Feature feature = 0;
    while (feature < FEATURE_COUNT && !str_equal(option, str_from(features[feature].option)))
        feature++;
    return feature;
}

const char *feature_option(Feature feature) {
    return features[feature].option;
}

const char *feature_macro(Feature feature) {
    return features[feature].macro;
}

FeatureSet features_listed(Str list) {
    FeatureSet set = 0;
    while (list.length) {
        Feature feature = feature_named(str_take_until(&list, ','));
        set |= only(feature);
    }
    return set;
}

FeatureSet features_with_needs(FeatureSet set) {
    for (int feature = FEATURE_COUNT - 1; feature >= 0; feature--)
        if (features_have(set, feature))
            set |= direct_needs(feature);
    return set;
}

static FeatureSet with_dependents(FeatureSet set) {
    for (Feature feature = 0; feature < FEATURE_COUNT; feature++)
        if (set & direct_needs(feature))
            set |= only(feature);
    return set;
}

FeatureSet features_chosen(FeatureSet base, FeatureChoice choice) {
    FeatureSet set = (base | choice.on) & ~choice.off;
    for (size_t i = 0; i < COUNT_OF(companions); i++)
        if (features_have(set, companions[i][0]))
            set |= only(companions[i][1]);
    return set & ~choice.off;
}

// The kinds of register that the system saves when it switches threads.
static uint32_t saved_state(uint32_t basic_ecx) {
    uint32_t state = 0;
    if (basic_ecx & bit_OSXSAVE)
        __asm__("xgetbv" : "=a"(state) : "c"(0) : "edx");
    return state;
}

FeatureSet features_of_host(void) {
    enum { AVX_STATE = 0x06, AVX512_STATE = 0xe6 };
#define AS_PLACE(id, leaf, subleaf, index) {leaf, subleaf, index},
    static const struct { uint32_t leaf, subleaf, index; } places[] = {CPUID_WORDS(AS_PLACE)};

    uint32_t words[CPUID_WORD_COUNT];
    for (size_t i = 0; i < CPUID_WORD_COUNT; i++) {
        uint32_t answer[4] = {0};
        __get_cpuid_count(places[i].leaf, places[i].subleaf, &answer[0], &answer[1], &answer[2], &answer[3]);
        words[i] = answer[places[i].index];
    }
    uint32_t state = saved_state(words[CPUID_BASIC_ECX]);
    FeatureSet absent = !state                                   ? FEATURE_BIT(XSAVE)
                        : (state & AVX_STATE) != AVX_STATE       ? FEATURE_BIT(AVX)
                        : (state & AVX512_STATE) != AVX512_STATE ? FEATURE_BIT(AVX512F)
                                                                 : 0;
    for (Feature feature = 0; feature < FEATURE_COUNT; feature++)
        if (!(words[features[feature].word] >> features[feature].bit & 1))
            absent |= only(feature);
    return (FEATURE_BIT(COUNT) - 1) & ~with_dependents(absent);
}

static bool take_negation(Str *word) {
    bool is_negated = str_starts_with(*word, STR("no-"));
    if (is_negated)
        str_take_until(word, '-');
    return is_negated;
}

FeatureSwitch features_choose(FeatureChoice *choice, Str word) {
    bool is_on = !take_negation(&word);
    FeatureSet set = only(feature_named(word));
    if (str_equal(word, STR("sse4"))) {
        set = is_on ? FEATURE_BIT(SSE4_2) : FEATURE_BIT(SSE4_1);
    } else if (str_equal(word, STR("hard-float")) || str_equal(word, STR("soft-float"))) {
        set = FEATURE_BIT(X87);
        is_on = is_on == (word.data[0] == 'h');
    } else if (is_on && str_equal(word, STR("general-regs-only"))) {
        set = FEATURE_BIT(X87) | FEATURE_BIT(MMX) | FEATURE_BIT(SSE);
        is_on = false;
    } else if (!set) {
        return !word_is_among(unsupported, word) ? SWITCH_UNKNOWN : is_on ? SWITCH_UNSUPPORTED : SWITCH_TAKEN;
    }

    if (is_on) {
        choice->on |= features_with_needs(set);
        choice->off &= ~features_with_needs(set);
    } else {
        choice->off |= with_dependents(set);
    }
    return SWITCH_TAKEN;
}

Str features_suggest(Str word) {
    take_negation(&word);
    Suggestion suggestion = {.typed = word};
    for (Feature feature = 0; feature < FEATURE_COUNT; feature++)
        suggestion_consider(&suggestion, str_from(features[feature].option));
    return suggestion.best;
}
