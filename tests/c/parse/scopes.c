// Whether a name is a type depends on the innermost declaration of it (C17 6.2.1, 6.7.8).
#include <stdio.h>

typedef char T;
enum { SIZE = 2 };
struct Tag { char only; };

static int parameter_hides(long T) { return sizeof(T); }
static int (*returns_function(int unused(T)))(long) { return parameter_hides; }

int main(void) {
    {
        T T = sizeof(T) + 4;
        printf("%d\n", T * 2); // expect: 10
    }
    for (int T = 0; T < 1; T++)
        ;
    T: printf("%zu %d\n", sizeof(T), returns_function(0)(0)); // expect: 1 8
    if (sizeof(enum { SIZE = 5 }))
        printf("%d ", SIZE);
    printf("%d\n", SIZE); // expect: 5 2
    {
        struct Tag;
        struct Link { struct Tag *next; } link;
        struct Tag { int T[3]; };
        printf("%zu\n", sizeof *link.next); // expect: 12
    }
}
