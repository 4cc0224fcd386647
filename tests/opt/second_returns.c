// After a `longjmp`, what was not changed still has its value (C17 7.13.2.1), though it was dead on the first way.
// run: cc -O1
// run: cc -O2
// run: cc -O3 -g
#include <setjmp.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define APART __attribute__((noipa))

static jmp_buf place;
void never_defined(void);

APART static long hidden(long value) {
    return value;
}

APART static void leave_if(long condition) {
    if (condition)
        longjmp(place, 1);
}

// The loop starts from a copy of `start`, and has more values than there are registers.
APART static void copy_outlives_loop(long start, double scale) {
    long a = hidden(1), b = hidden(2), c = hidden(3), d = hidden(4), e = hidden(5), f = hidden(6), g = hidden(7);
    if (setjmp(place)) {
        printf("%ld %g %ld %ld %ld %ld %ld %ld %ld\n", start, scale, a, b, c, d, e, f, g);
        return;
    }
    long t = hidden(9), u = hidden(9), v = hidden(9), w = hidden(9), x = hidden(9), y = hidden(9), z = hidden(9);
    double sum = scale;
    for (long i = start;; i++) {
        t += u, u += v, v += w, w += x, x += y, y += z, z += i, sum += (double)t;
        leave_if(i > start + 3 && t + u + v + w + x + y + z + (long)sum);
    }
}

// C leaves two of these open. They are as at -O0.
APART static int newest_values(void) {
    volatile int sure = 0;
    int unsure = 0, table[2] = {0};
    if (setjmp(place))
        return sure + unsure + table[1];
    sure = 100, unsure = 20, table[1] = 3;
    leave_if(1);
    return -1;
}

APART static int retries(int limit) {
    static const int is_wanted = 0;
    volatile int count = 0;
    for (int round = 0; round < 3; round++) {
        setjmp(place);
        leave_if(++count % limit);
    }
    if (is_wanted)
        never_defined();
    return count;
}

// The frame must outlive the last call.
APART static void last_call(long kept) {
    if (setjmp(place))
        printf("%ld\n", kept);
    else
        leave_if(1);
}

APART static int after_child(long kept) {
    long doubled = hidden(2 * kept);
    if (!vfork())
        _exit((int)(hidden(kept + 1) + hidden(kept + 2) + hidden(kept + 3)));
    int status;
    wait(&status);
    return WEXITSTATUS(status) + (int)doubled;
}

int main(void) {
    copy_outlives_loop(40, 0.5);     // expect: 40 0.5 1 2 3 4 5 6 7
    printf("%d\n", newest_values()); // expect: 123
    printf("%d\n", retries(4));      // expect: 12
    last_call(77);                   // expect: 77
    printf("%d\n", after_child(10)); // expect: 56
}
