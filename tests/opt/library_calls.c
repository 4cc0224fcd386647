// Hints for calls and branches keep what programs can see: errno, results in memory, and the way a branch goes.
// run: cc -O2 -lm
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    long words[4];
} Large;

__attribute__((const, noipa)) static Large made(long n) {
    return (Large){{n, n + 1}};
}

__attribute__((const, noipa)) static long first_of(Large large) {
    return large.words[0];
}

__attribute__((noipa)) static int ways(int a, int b) {
    int taken = 0;
    if (__builtin_expect(a && !b, 0))
        taken |= 1;
    if (!__builtin_expect(!(a || b), 1))
        taken |= 2;
    if (__builtin_expect(a, 1) && __builtin_expect_with_probability(b, 1, 0.1))
        taken |= 4;
    return taken;
}

static size_t length_after(const char *text, int skipped) {
    return strlen(text + skipped);
}

int main(int argc, char **argv) {
    (void)argv;
    errno = 0;
    double root = sqrt(argc * 6.25) + sqrtf(argc * 4.0F);
    printf("%g %d\n", root, errno); // expect: 4.5 0
    root = sqrt(-argc);
    printf("%d %d\n", !!isnan(root), errno == EDOM); // expect: 1 1
    Large large = made(argc);
    long before = first_of(large);
    large.words[0] = 9;
    printf("%ld %ld %ld\n", large.words[1], before, first_of(large));        // expect: 2 1 9
    printf("%d %d %d %d\n", ways(0, 0), ways(1, 0), ways(0, 1), ways(1, 1)); // expect: 0 3 2 6
    printf("%zu\n", length_after("one\0two", 1));                            // expect: 2
}
