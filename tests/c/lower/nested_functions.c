// Nested functions reach the variables and labels of the activation that made them.
// run: cc -Wl,-z,execstack
// run: cc -fPIC -fstack-protector-all -fcf-protection -Wl,-z,execstack
#include <stdio.h>

struct Large { long words[4]; };

static int recurse(int depth, int (*outer)(void)) {
    int own(void) { return depth + 10 * (outer ? outer() : 0); }
    return depth == 3 ? own() : recurse(depth + 1, own);
}

static long levels(struct Large large, int n, double scale) {
    int table[n][n];
    auto long odd(int);
    long even(int i) {
        typedef int Row[n];
        long deepest(Row *rows) { return sizeof table + (long)(scale * rows[1][1]) + large.words[i]; }
        return i ? odd(i - 1) : deepest(table);
    }
    long odd(int i) { return large.words[0]++, even(i - 1); }
    table[1][1] = 8;
    return even(4);
}

static int search(int wanted) {
    __label__ found;
    int steps = 0;
    void visit(int n) {
        char keeps_stack_busy[n + 1];
        if (++steps, n == wanted)
            goto found;
        visit(n + 1);
    }
    visit(0);
    return -1;
found:
    return steps;
}

int main(void) {
    printf("%d %ld\n", recurse(1, NULL), levels((struct Large){{100}}, 3, 0.5)); // expect: 123 142
    long total = 0;
    for (int i = 0; i < 4; i++)
        total = 10 * total + search(i);
    printf("%ld\n", total); // expect: 1234
    auto void deferred(int *);
    __attribute__((cleanup(deferred))) int guard = 0;
    void deferred(int *unused) { printf("%ld\n", total); } // expect: 1235
    total++;
}
