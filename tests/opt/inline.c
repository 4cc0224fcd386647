// What inlining must keep, and what programs count on it for. The function `absent` is defined nowhere.
// run: cc -O2
// run: cc -O1
// run: cc -Os -g
#include <alloca.h>
#include <stdio.h>
#include <string.h>

#define FORCED static inline __attribute__((always_inline))
#define APART __attribute__((noipa))

void absent(void);

typedef struct {
    long words[5];
} Large;

typedef struct {
    double real;
    long whole;
} Pair;

static long spoil(Large copy) {
    copy.words[1] = 7;
    return copy.words[0] + copy.words[1];
}

static Pair pair(int n) {
    return n < 0 ? (Pair){-0.5, -1} : (Pair){n / 2.0, n};
}

// With no prototype, the caller passes an int.
static int low_byte(c) signed char c;
{ return c; }

static void unused(void) {
    absent();
}

static int decide(int how) {
    return how + 3;
}

FORCED int apply(int (*function)(int), int value) {
    return function(value);
}

FORCED char *copy_on_stack(const char *text) {
    return strcpy(alloca(strlen(text) + 1), text);
}

FORCED void *own_return_address(void) {
    return __builtin_return_address(0);
}

APART static int shares_return_address(void) {
    return own_return_address() == __builtin_return_address(0);
}

FORCED int add_immediate(int value, int amount) {
    __asm__("add %1, %0" : "+r"(value) : "i"(amount));
    return value;
}

FORCED int is_constant(int value) {
    return __builtin_constant_p(value + 1);
}

static const struct {
    short number;
    int (*function)(int);
} table[] = {{-2, 0}, {5, decide}};
static int never_written[3] = {1, 2, 3}, written[3];

APART static void write_one(int i) {
    written[i] = 4;
}

int main(int argc, char **argv) {
    (void)argv;
    Large large = {{1, 2}};
    long sum = spoil(large);
    printf("%ld %ld\n", sum, large.words[1]);               // expect: 8 2
    printf("%g %ld\n", pair(argc).real, pair(-argc).whole); // expect: 0.5 -1
    printf("%d\n", low_byte(argc + 0x180));                 // expect: -127
    char *first = copy_on_stack("one"), *second = copy_on_stack("two");
    printf("%s %s %d\n", first, second, shares_return_address());     // expect: one two 1
    printf("%d %d\n", add_immediate(argc, 4), add_immediate(1, -30)); // expect: 5 -29
    printf("%d %d\n", is_constant(2), is_constant(argc));             // expect: 1 0
    if (table[0].number != -2 || never_written[1] != 2)
        unused();
    write_one(argc);
    printf("%d\n", written[1]);                  // expect: 4
    printf("%d\n", apply(table[1].function, 1)); // expect: 4
}
