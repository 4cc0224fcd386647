// driver/math_options.h: -ffast-math and its parts. Lathe takes none of these liberties, but programs ask which are
// given.
#pragma once

#include "c/options.h"
#include "driver/warning_options.h"

// Each is named for its -f option. One that is not given follows the one that it is a part of.
typedef struct {
    Choice fast_math, unsafe_math_optimizations, finite_math_only, math_errno, cx_limited_range;
    Choice associative_math, reciprocal_math, signed_zeros, trapping_math;
} MathChoices;

static inline bool chosen_or(Choice choice, bool otherwise) {
    return choice ? choice == CHOICE_YES : otherwise;
}

static inline MathLiberties math_choices_resolve(const MathChoices *choices, bool has_ofast) {
    bool fast = chosen_or(choices->fast_math, has_ofast), unsafe = chosen_or(choices->unsafe_math_optimizations, fast);
    MathLiberties math = {
        .finite_only = chosen_or(choices->finite_math_only, fast),
        .no_errno = !chosen_or(choices->math_errno, !fast),
        .limited_complex = chosen_or(choices->cx_limited_range, fast),
        .reciprocal = chosen_or(choices->reciprocal_math, unsafe),
        .no_signed_zeros = !chosen_or(choices->signed_zeros, !unsafe),
        .no_traps = !chosen_or(choices->trapping_math, !unsafe),
    };
    math.associative = chosen_or(choices->associative_math, unsafe) && math.no_signed_zeros && math.no_traps;
    math.is_fast = unsafe && math.finite_only && math.no_errno && math.no_signed_zeros && math.no_traps;
    math.breaks_ieee = unsafe || math.finite_only || math.reciprocal || math.no_signed_zeros;
    return math;
}
