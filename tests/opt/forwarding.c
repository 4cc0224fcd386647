// __builtin_va_arg_pack passes arguments on as the calling convention wants them in their new places.
// run: cc -O2
#include <stdarg.h>
#include <stdio.h>

typedef struct {
    long first, second;
} Pair;

__attribute__((noipa)) static long total(int count, int a, int b, int c, int d, ...) {
    va_list list;
    va_start(list, d);
    Pair pair = va_arg(list, Pair);
    long sum = 1000 * count + a + b + c + d + pair.first * pair.second;
    if (count > 1)
        sum += (long)va_arg(list, long double);
    va_end(list);
    return sum;
}

// The pair comes in two registers, and goes on where only one is left.
static inline __attribute__((always_inline)) long inner(int a, ...) {
    return total(__builtin_va_arg_pack_len(), a, 0, 0, 0, __builtin_va_arg_pack());
}

extern inline __attribute__((always_inline, gnu_inline)) long outer(int a, ...) {
    if (a < 0)
        goto negative;
    return total(__builtin_va_arg_pack_len(), a, 1, 1, 1, __builtin_va_arg_pack());
negative:
    return -1;
}

int main(int argc, char **argv) {
    (void)argv;
    printf("%ld %ld\n", inner(argc, (Pair){2, 3}), inner(2, (Pair){4, argc}, 10.0L)); // expect: 1007 2016
    printf("%ld %ld\n", outer(argc, (Pair){5, 5}), outer(-argc, (Pair){0}, 1.0L));    // expect: 1029 -1
}
