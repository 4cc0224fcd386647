// Functions so large that promotion and repair run out of their budgets still compute the same.
// run: cc -O2
// run: cc -O2 -g
#include <stdio.h>

#define TIMES_4(X, n) X(n##0) X(n##1) X(n##2) X(n##3)
#define TIMES_16(X, n) TIMES_4(X, n##0) TIMES_4(X, n##1) TIMES_4(X, n##2) TIMES_4(X, n##3)
#define TIMES_64(X, n) TIMES_16(X, n##0) TIMES_16(X, n##1) TIMES_16(X, n##2) TIMES_16(X, n##3)
#define TIMES_256(X, n) TIMES_64(X, n##0) TIMES_64(X, n##1) TIMES_64(X, n##2) TIMES_64(X, n##3)
#define TIMES_1024(X) TIMES_256(X, 10) TIMES_256(X, 11) TIMES_256(X, 12) TIMES_256(X, 13)

static int failing;

__attribute__((noipa)) static int step(int number) {
    return number == failing ? 0 : number;
}

// Threading gives each value of `error` a chain of frontiers as long as the function.
__attribute__((noipa)) static int first_error(void) {
    int error = 0;
#define TRY(n)              \
    if (!error && !step(n)) \
        error = n;
    TIMES_1024(TRY)
    return error;
}

// Each variable would have a phi with an input for each `goto`.
__attribute__((noipa)) static int sum_so_far(void) {
#define DECLARE(n) int v##n = 1;
    TIMES_1024(DECLARE)
#define TAKE(n)     \
    v##n = step(n); \
    if (!v##n)      \
        goto out;
    TIMES_1024(TAKE)
out:;
    int sum = 0;
#define ADD(n) sum += v##n;
    TIMES_1024(ADD)
    return sum;
}

int main(void) {
    printf("%d %d\n", first_error(), sum_so_far()); // expect: 0 119466496
    failing = 100123;
    printf("%d %d\n", first_error(), sum_so_far()); // expect: 100123 2702475
    failing = 132102;
    printf("%d %d\n", first_error(), sum_so_far()); // expect: 132102 104861758
}
