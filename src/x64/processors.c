#include "x64/processors.h"

#include "base/words.h"

static const Processor processors[] = {
    {"native ", "", NULL, NULL},
    {"x86-64 k8 opteron athlon64 athlon-fx ", "k8 ", NULL, ""},
    {"x86-64-v2 ", "k8 ", NULL, "sse4.2,popcnt,cx16,sahf"},
    {"x86-64-v3 ", "k8 ", "x86-64-v2", "avx2,fma,f16c,bmi,bmi2,lzcnt,movbe"},
    {"x86-64-v4 ", "k8 ", "x86-64-v3", "avx512vl,avx512bw,avx512dq,avx512cd"},

    // Intel's large cores
    {"nocona ", "nocona ", NULL, "sse3,cx16"},
    {"core2 ", "core2 ", "nocona", "ssse3,sahf"},
    {"nehalem corei7 ", "nehalem corei7 ", "core2", "sse4.2,popcnt"},
    {"westmere ", "nehalem corei7 ", "nehalem", "pclmul"},
    {"sandybridge corei7-avx ", "sandybridge corei7_avx ", "westmere", "avx,xsaveopt"},
    {"ivybridge core-avx-i ", "sandybridge corei7_avx ", "sandybridge", "f16c,rdrnd,fsgsbase"},
    {"haswell core-avx2 ", "haswell core_avx2 ", "ivybridge", "avx2,fma,bmi,bmi2,lzcnt,movbe,hle"},
    {"broadwell ", "haswell core_avx2 ", "haswell", "adx,rdseed,prfchw"},
    {"skylake ", "skylake ", "broadwell", "xsavec,xsaves,aes,clflushopt"},
    {"skylake-avx512 ", "skylake_avx512 ", "skylake", "avx512vl,avx512bw,avx512dq,avx512cd,clwb,pku"},
    {"cascadelake ", "cascadelake ", "skylake-avx512", "avx512vnni"},
    {"cooperlake ", "cooperlake ", "cascadelake", ""},
    {"cannonlake ", "cannonlake ", "skylake", "avx512vl,avx512dq,avx512cd,avx512ifma,avx512vbmi,sha,pku"},
    {"icelake-client ", "icelake_client ", "cannonlake",
     "avx512vbmi2,avx512vnni,avx512bitalg,avx512vpopcntdq,gfni,vaes,vpclmulqdq,rdpid"},
    {"rocketlake ", "rocketlake ", "icelake-client", ""},
    {"icelake-server ", "icelake_server ", "icelake-client", "clwb"},
    {"tigerlake ", "tigerlake ", "icelake-server", ""},
    {"sapphirerapids ", "sapphirerapids ", "icelake-server", "avxvnni,cldemote,serialize,waitpkg"},
    {"alderlake ", "alderlake ", "tremont", "avxvnni,fma,f16c,bmi,bmi2,lzcnt,adx,vaes,vpclmulqdq,serialize,pku"},

    // Intel's small cores
    {"bonnell atom ", "bonnell atom ", "core2", "movbe"},
    {"silvermont slm ", "silvermont slm ", "westmere", "movbe,rdrnd,prfchw"},
    {"goldmont ", "goldmont ", "silvermont", "xsaveopt,xsavec,xsaves,aes,sha,rdseed,fsgsbase,clflushopt"},
    {"goldmont-plus ", "goldmont_plus ", "goldmont", "rdpid"},
    {"tremont ", "tremont ", "goldmont-plus", "gfni,clwb,cldemote,waitpkg"},
    {"knl ", "knl ", "broadwell", "avx512cd"},
    {"knm ", "knm ", "knl", "avx512vpopcntdq"},

    // AMD
    {"k8-sse3 opteron-sse3 athlon64-sse3 ", "k8 ", NULL, "sse3"},
    {"amdfam10 barcelona ", "amdfam10 ", "nocona", "abm,lzcnt,popcnt,sahf,prfchw,sse4a"},
    {"btver1 ", "btver1 ", "amdfam10", "ssse3,xsave"},
    {"btver2 ", "btver2 ", "bdver1", "xsaveopt,f16c,bmi,movbe"},
    {"bdver1 ", "bdver1 ", "amdfam10", "avx,aes,pclmul"},
    {"bdver2 ", "bdver2 ", "bdver1", "fma,f16c,bmi"},
    {"bdver3 ", "bdver3 ", "bdver2", "xsaveopt,fsgsbase"},
    {"bdver4 ", "bdver4 ", "bdver3", "avx2,bmi2,movbe,rdrnd"},
    {"znver1 ", "znver1 ", "bdver4", "xsavec,xsaves,sha,adx,rdseed,clflushopt"},
    {"znver2 ", "znver2 ", "znver1", "rdpid,clwb"},
    {"znver3 ", "znver3 ", "znver2", "vaes,vpclmulqdq,pku"},

    // VIA
    {"eden-x2 ", "k8 ", NULL, "sse3,sahf"},
    {"nano nano-1000 nano-2000 ", "k8 ", "eden-x2", "ssse3"},
    {"nano-3000 nano-x2 nano-x4 eden-x4 ", "k8 ", "nano", "sse4.1"},
};

const Processor *processor_named(Str name) {
    for (size_t i = 0; i < COUNT_OF(processors); i++)
        if (word_is_among(processors[i].names, name))
            return &processors[i];
    return NULL;
}

FeatureSet processor_features(const Processor *processor) {
    if (!processor->added)
        return features_of_host();
    FeatureSet base =
        processor->base ? processor_features(processor_named(str_from(processor->base))) : BASELINE_FEATURES;
    return features_with_needs(base | features_listed(str_from(processor->added)));
}

bool processor_is_tunable(Str name) {
    return processor_named(name) ? !str_starts_with(name, STR("x86-64-v")) : word_is_among("generic intel ", name);
}

Str processor_suggest(Str name) {
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < COUNT_OF(processors); i++)
        for (Str names = str_from(processors[i].names); names.length;)
            suggestion_consider(&suggestion, str_take_until(&names, ' '));
    return suggestion.best;
}
