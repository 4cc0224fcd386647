// A function that __builtin_longjmp returns to still gives its caller's registers back.
#include <stdio.h>

static void *place[5];
static void leave(int depth) { for (int i = 0; i < depth; i++) leave(depth - 1); __builtin_longjmp(place, 1); }
static int attempt(int depth) { return __builtin_setjmp(place) ? depth : (leave(depth), -1); }

int main(void) {
    int total = 0;
    for (int i = 1; i < 5; i++)
        total = 10 * total + attempt(i);
    printf("%d\n", total); // expect: 1234
}
