// GNU C's vector types.
#include <stdio.h>

typedef int Ints __attribute__((vector_size(16)));
typedef float Floats __attribute__((vector_size(16)));

static Ints twice(Ints value) { return value + value; }
static void show(Ints v) { printf("%d %d %d %d\n", v[0], v[1], v[2], v[3]); }

int main(void) {
    Ints a = {1, -2, 3, 4}, b = {4, 3, 2, 1};
    show(twice(a) * b - 1); // expect: 7 -13 11 7
    show(a > b); // expect: 0 0 -1 -1
    show(__builtin_shuffle(a, b, (Ints){7, 0, 5, 2})); // expect: 1 1 3 3
    show(__builtin_convertvector(__builtin_convertvector(a, Floats) * 2.5f, Ints)); // expect: 2 -5 7 10
    a[1] = 8;
    show(~a >> 1); // expect: -1 -5 -2 -3
}
