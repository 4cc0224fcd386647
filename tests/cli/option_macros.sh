# The macros that options define are gcc's.
set -e
shown() {
    "$@" -dM -E - </dev/null | grep -E 'MATH_[A-Z_]* |SIGNED_ZEROS|SNAN|IEC_559|WCHAR|WIDE_EXEC|STDC_HOSTED' | sort
}
while read -r options; do
    # shellcheck disable=SC2086 # a list of words
    shown gcc $options >expected && shown "$CC" $options >actual
    diff expected actual || echo "differs with $options"
done <<'END'
-O2
-Ofast
-Ofast -O1
-Ofast -fno-finite-math-only
-ffast-math -fmath-errno
-ffast-math -fno-fast-math
-funsafe-math-optimizations
-ffinite-math-only -fno-math-errno
-fno-signed-zeros -fno-trapping-math -fassociative-math
-freciprocal-math
-fcx-limited-range -frounding-math -fsignaling-nans
-fshort-wchar
-ffreestanding -fhosted
END
