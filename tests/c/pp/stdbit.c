// <stdbit.h> against the definitions of C23 7.18, read bit by bit.
// run: cc -std=c11
#include <stdbit.h>
#include <stdio.h>

typedef unsigned __int128 Wide;
static int wrong;

// How many bits equal `bit`, before one that does not.
static unsigned run_of(Wide value, unsigned width, int bit, int from_top) {
    unsigned count = 0;
    while (count < width && (value >> (from_top ? width - 1 - count : count) & 1) == bit)
        count++;
    return count;
}

static unsigned place_after(unsigned run, unsigned width) {
    return run == width ? 0 : run + 1;
}

#define CHECK(type, suffix, wide)                                                                              \
    do {                                                                                                       \
        const type v = (type)(wide);                                                                           \
        unsigned width = 8 * sizeof v, ones = 0, used = width - run_of(v, width, 0, 1);                        \
        for (unsigned i = 0; i < width; i++)                                                                   \
            ones += v >> i & 1;                                                                                \
        type floor = v ? (type)1 << (used - 1) : 0, ceiling = !v ? 1 : ones == 1 ? v : floor * 2;              \
        wrong += stdc_leading_zeros##suffix(v) != run_of(v, width, 0, 1);                                      \
        wrong += stdc_leading_ones##suffix(v) != run_of(v, width, 1, 1);                                       \
        wrong += stdc_trailing_zeros##suffix(v) != run_of(v, width, 0, 0);                                     \
        wrong += stdc_trailing_ones##suffix(v) != run_of(v, width, 1, 0);                                      \
        wrong += stdc_first_leading_zero##suffix(v) != place_after(run_of(v, width, 1, 1), width);             \
        wrong += stdc_first_leading_one##suffix(v) != place_after(run_of(v, width, 0, 1), width);              \
        wrong += stdc_first_trailing_zero##suffix(v) != place_after(run_of(v, width, 1, 0), width);            \
        wrong += stdc_first_trailing_one##suffix(v) != place_after(run_of(v, width, 0, 0), width);             \
        wrong += stdc_count_ones##suffix(v) != ones || stdc_count_zeros##suffix(v) != width - ones;            \
        wrong += stdc_has_single_bit##suffix(v) != (ones == 1) || stdc_bit_width##suffix(v) != used;           \
        wrong += stdc_bit_floor##suffix(v) != floor || stdc_bit_ceil##suffix(v) != ceiling;                    \
        wrong += !_Generic(stdc_bit_ceil##suffix(v), type: 1, default: 0);                                     \
    } while (0)

static void check(Wide value) {
    CHECK(unsigned char, _uc, value);
    CHECK(unsigned short, _us, value);
    CHECK(unsigned, _ui, value);
    CHECK(unsigned long, _ul, value);
    CHECK(unsigned long long, _ull, value);
    CHECK(unsigned char, , value);
    CHECK(unsigned long, , value);
    CHECK(Wide, , value);
}

int main(void) {
    for (int shift = 0; shift < 128; shift++)
        for (Wide pattern = 0; pattern < 12; pattern++)
            check(pattern << shift), check(~(pattern << shift));
    unsigned once = 4;
    printf("%u", stdc_bit_floor(++once));
    printf(" %u %d\n", once, wrong); // expect: 4 5 0
}
