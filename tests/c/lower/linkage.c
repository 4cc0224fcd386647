// Tentative definitions, aliases, weak references and the inline rules of C99.
#include <stdio.h>

int tentative, tentative;
extern int later[];
static int target(void) { return 4; }
int other_name(void) __attribute__((alias("target")));
extern int absent(void) __attribute__((weak));
static int missing(void) __attribute__((weakref("not_anywhere")));
int renamed(const char *) __asm__("puts");
inline int doubled(int x) { return 2 * x; }
extern int doubled(int);
static inline int never_called(void) { extern int undefined(void); return undefined(); }
__attribute__((constructor(200))) static void second(void) { tentative *= 3; }
__attribute__((constructor(101))) static void first(void) { tentative = 2; }

int main(void) {
    printf("%d %d %d %d\n", tentative, later[1], other_name(), doubled(3)); // expect: 6 2 4 6
    printf("%d %d\n", !absent, !missing); // expect: 1 1
    renamed("by another name"); // expect: by another name
}

int later[] = {1, 2};
