// A function that takes the quick path gets from `always_inline` functions what inlining would have given it.
// run: cc -O2 -fexceptions
// run: cc -O1 -g -fexceptions
#include <stdio.h>

#define ALWAYS static inline __attribute__((always_inline))

void is_not_constant(void) __attribute__((error("it must be a constant")));

ALWAYS int add(int sum, int term) {
    __asm__("add %1, %0" : "+r"(sum) : "i"(term));
    return sum;
}

ALWAYS int add_twice(int sum, signed char term) {
    if (!__builtin_constant_p(term))
        is_not_constant();
    return add(sum, 2 * term);
}

ALWAYS int is_above(int value, int limit) {
    __asm__ goto("cmp %1, %0; jg %l[above]" : : "r"(value), "i"(limit) : "cc" : above);
    return 0;
above:
    return 1;
}

ALWAYS int count_calls(double step) {
    static double total;
    return (int)(total += step);
}

ALWAYS int label_is_somewhere(int scale) {
here:
    return scale * (&&here != NULL);
}

ALWAYS void show_sizes(const void *pointer) {
    printf("%zd %zd\n", __builtin_object_size(pointer, 0), __builtin_object_size(pointer, 1));
}

static void ignore(int *variable) {
    (void)variable;
}

static volatile int ten = 10;

static inline __attribute__((unused)) void with_pad(void) {
    int guarded __attribute__((cleanup(ignore))) = 0;
    fflush(stdout);
    printf("%d %d\n", add(ten, 5), count_calls(1.5));
}

int main(void) {
    void *place[5];
    struct {
        char first[4], second[12];
    } record;
    if (__builtin_setjmp(place))
        return 1;
    printf("%d %d\n", add(ten, 1), add_twice(ten, -3));            // expect: 11 4
    printf("%d %d\n", is_above(ten, 9), is_above(ten, 10));        // expect: 1 0
    printf("%d\n", count_calls(2.5));                              // expect: 2
    printf("%d\n", count_calls(ten));                              // expect: 12
    printf("%d\n", label_is_somewhere(1) + label_is_somewhere(2)); // expect: 3
    show_sizes(record.first + 1);                                  // expect: 15 3
    show_sizes(&record);                                           // expect: 16 16
    with_pad();                                                    // expect: 15 14
    return 0;
}
