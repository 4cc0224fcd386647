// What may be assumed of private functions and variables, and what may not.
// run: cc -O2
// run: cc -O2 -fPIC
#include <stdio.h>
#include <stdlib.h>

#define APART __attribute__((noinline))

void absent(void);

APART static int same(int mode, unsigned char small, const char *text) {
    if (mode != 2)
        absent();
    return small + text[0];
}

APART static int differs(int mode) {
    return mode + 1;
}

APART static int also_pointed_at(int mode) {
    return mode * 2;
}

static int (*volatile pointer)(int) = also_pointed_at;

// Only assembly names these.
static int set_by_text = 1;

static int called_by_text(void) {
    return 6;
}

int jump_by_text(void);
__asm__(".text; jump_by_text: movl $5, set_by_text(%rip); jmp called_by_text");

static int aliased[2], through_index[4];
extern int other_name[2] __attribute__((alias("aliased")));

APART static void increment(int *at) {
    ++*at;
}

// This takes the place of the header's `extern inline` body.
long long atoll(const char *text) {
    return text[0];
}

int main(int argc, char **argv) {
    (void)argv;
    printf("%d %d\n", same(2, 1, "a"), same(2, 2, "b")); // expect: 98 100
    printf("%d %d\n", differs(1), differs(2));           // expect: 2 3
    printf("%d %d\n", also_pointed_at(1), pointer(4));   // expect: 2 8
    int result = jump_by_text();
    printf("%d %d\n", result, set_by_text); // expect: 6 5
    other_name[1] = 3;
    increment(through_index + argc);
    printf("%d %d %lld\n", aliased[1], through_index[1], atoll("7")); // expect: 3 1 55
}
