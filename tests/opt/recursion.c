// Tail calls of a function itself become loops, so these need no stack; and calls that may not end must stay.
// run: cc -O2
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>

#define APART __attribute__((noinline))

APART static unsigned long sum(unsigned n) {
    return n ? n + sum(n - 1) : 0;
}

APART static unsigned power(unsigned base, unsigned n) {
    return n == 0 ? 1 : n % 2 ? base * power(base, n - 1) : power(base * base, n / 2);
}

APART static int swapped(int a, int b, unsigned char trips) {
    return trips == 3 ? a - b : swapped(b, a, trips + 1);
}

// Each level has a variable of its own.
APART static int chained(const int *outer, int depth) {
    int own = *outer + depth;
    return depth ? chained(&own, depth - 1) : own + *outer;
}

APART static int mixed(int n) {
    return n < 2 ? 3 : n % 2 ? 2 * mixed(n - 1) : 5 + mixed(n - 1);
}

APART static int spin(unsigned n) {
    while (n != 1)
        n *= 2;
    return 0;
}

static sigjmp_buf escape;

static void give_up(int number) {
    siglongjmp(escape, number);
}

APART static void call_spin(unsigned n) {
    spin(n);
}

int main(int argc, char **argv) {
    (void)argv;
    printf("%lu %u\n", sum(20000000 * argc), power(3, 13 * argc)); // expect: 200000010000000 1594323
    printf("%d %d\n", swapped(argc, 5, 254), chained(&argc, 3));   // expect: 4 14
    printf("%d\n", mixed(5 + argc));                               // expect: 47
    signal(SIGALRM, give_up);
    if (!sigsetjmp(escape, 0)) {
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 10000}, NULL);
        call_spin(argc + 1);
        puts("ended");
    }
    puts("interrupted"); // expect: interrupted
}
