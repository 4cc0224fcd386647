// Jumps into and out of statements, and cleanups on the way.
#include <stdio.h>

static void say(int *value) { printf("%d ", *value); }

static int classify(long value) {
    switch (value) {
    case -5000000000: return 1;
    case 1 ... 9: return 2;
    default: if (0) { case 10: return 3; } return 4;
    }
}

static int interleaved(int count) {
    int steps = 0;
    switch (count % 3) {
        do {
    case 0: steps++;
    case 2: steps++;
    case 1: steps++;
        } while ((count -= 3) > 0);
    }
    return steps;
}

static int threaded(const char *code) {
    static void *const operations[] = {&&stop, &&add, &&twice};
    int value = 0;
    goto *operations[*code++ - '0'];
add: value++; goto *operations[*code++ - '0'];
twice: value *= 2; goto *operations[*code++ - '0'];
stop: return value;
}

static int leave(void) {
    __attribute__((cleanup(say))) int outer = 1;
    for (int i = 2;; i++) {
        __attribute__((cleanup(say))) int inner = i;
        if (i == 2) continue;
        if (i == 3) break;
    }
    return outer++;
}

int main(void) {
    printf("%d %d %d %d\n", classify(-5000000000), classify(9), classify(10), classify(0)); // expect: 1 2 3 4
    printf("%d %d\n", interleaved(7), threaded("11220")); // expect: 7 8
    printf("%d\n", leave()); // expect: 2 3 2 1
    printf("%d\n", ({ int total = 0; while (total < 5) total += 2; total; }) ?: 9); // expect: 6
}
