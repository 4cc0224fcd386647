// Under -g a typedef makes a variant of its type, which must change no rule of the language.
// run: cc -g
// run: cc
#include <stdio.h>

typedef double real;
typedef struct pair pair;
typedef const pair constant_pair;
typedef int number, triple[3];
typedef number procedure(number);

constant_pair *early;
struct pair { number left, right; };

static pair swapped(constant_pair p) { return (struct pair){p.right, p.left}; }
static int widest(long double x) { return sizeof x; }
static int exact(real x) { return sizeof x; }
static procedure twice;
static int twice(int x) { return 2 * x; }

int main(void) {
    const triple cells = {1, 2, 3};
    printf("%zu %d\n", sizeof *early, swapped((pair){1, 2}).left);                            // expect: 8 2
    printf("%d\n", __builtin_tgmath(widest, exact, 1.0));                                     // expect: 8
    printf("%d\n", _Generic(&cells, const int(*)[3]: 1) + _Generic(twice, int (*)(int): 1)); // expect: 2
    printf("%d\n", __builtin_types_compatible_p(number *, int *));                            // expect: 1
}
