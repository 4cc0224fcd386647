# Vector operators, and calls between our code and gcc's, with each set of instructions that this processor has.
for flag in sse2 sse4_2 avx avx2 avx512f avx512bw; do
    grep -qw "$flag" /proc/cpuinfo || continue
    option=-m$(echo "$flag" | tr _ .)
    $CC -w "$option" "$HERE/inputs/vector_operators.c" -o operators && ./operators || echo failed
    for side in "$CC gcc" "gcc $CC"; do
        ${side% *} -w -Wno-psabi "$option" -c -DCALLEE "$HERE/inputs/vector_calls.c" -o callee.o &&
            ${side#* } -w -Wno-psabi "$option" "$HERE/inputs/vector_calls.c" callee.o -o calls && ./calls || echo failed
    done
done 2>&1 | sort -u
# expect: 304 340 348
# expect: done
