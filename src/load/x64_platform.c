#include "load/x64_platform.h"

#include <cpuid.h>
#include <sys/platform/x86.h>
#include <unistd.h>

#define HAS CPU_FEATURE_ACTIVE

static bool has_haswell_features(void) {
    return HAS(AVX2) && HAS(FMA) && HAS(BMI1) && HAS(BMI2) && HAS(LZCNT) && HAS(MOVBE) && HAS(POPCNT);
}

// The levels are those of the psABI, 3.1.1.
const char *const *platform_levels(void) {
    static const char *const levels[] = {"x86-64-v4", "x86-64-v3", "x86-64-v2", NULL};
    bool v2 = HAS(CMPXCHG16B) && HAS(LAHF64_SAHF64) && HAS(POPCNT) && HAS(SSSE3) && HAS(SSE4_1) && HAS(SSE4_2);
    bool v3 = v2 && has_haswell_features() && HAS(F16C);
    // AVX512VL comes with these. It is bit 31, which glibc's header tests by an undefined shift.
    bool v4 = v3 && HAS(AVX512F) && HAS(AVX512BW) && HAS(AVX512CD) && HAS(AVX512DQ);
    return levels + !v4 + !v3 + !v2;
}

const char *platform_name(void) {
    unsigned leaves, vendor, rest, middle;
    __cpuid(0, leaves, vendor, rest, middle);
    return vendor == signature_INTEL_ebx && has_haswell_features() ? "haswell" : "x86_64";
}

// The folders are built into glibc's loader, and these are the two layouts that distributions give it.
static bool is_multiarch(void) {
    return access("/lib/x86_64-linux-gnu", F_OK) == 0;
}

const char *platform_library_folder(void) {
    return is_multiarch() ? "lib/x86_64-linux-gnu" : "lib64";
}

const char *platform_system_folders(void) {
    return is_multiarch() ? "/lib/x86_64-linux-gnu:/usr/lib/x86_64-linux-gnu:/lib:/usr/lib" : "/lib64:/usr/lib64";
}
