// Built twice: with CALLEE, and without.
#include <stdarg.h>
#include <stdio.h>

#define FOR_SIZE(size)                                                                            \
    typedef int V##size __attribute__((vector_size(size)));                                       \
    typedef struct {                                                                              \
        V##size only[1];                                                                          \
    } Box##size;                                                                                  \
    V##size many##size(V##size, double, V##size, V##size, V##size, V##size, V##size, V##size, int, V##size); \
    Box##size boxed##size(Box##size, ...);                                                        \
    BODY(size, V##size, Box##size)

#ifdef CALLEE
#define BODY(size, V, Box)                                                     \
    V many##size(V a, double x, V b, V c, V d, V e, V f, V g, int n, V h) {    \
        return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + n * h + (int)x; \
    }                                                                          \
    Box boxed##size(Box box, ...) {                                            \
        va_list list;                                                          \
        va_start(list, box);                                                   \
        box.only[0] += (int)va_arg(list, double);                              \
        box.only[0] -= va_arg(list, V);                                        \
        va_end(list);                                                          \
        return box;                                                            \
    }
#else
#define BODY(size, V, Box)                                                               \
    static void call##size(void) {                                                       \
        enum { LAST = size / sizeof(int) - 1 };                                          \
        V v = {1};                                                                       \
        v[LAST] = 2;                                                                     \
        V sum = many##size(v, 100, v + 1, v + 2, v + 3, v + 4, v + 5, v + 6, 8, v + 7);  \
        Box box = boxed##size((Box){{sum}}, 10.0, v);                                    \
        printf("%d %d %d\n", sum[0], sum[LAST], box.only[0][LAST]);                      \
    }
#endif

FOR_SIZE(8) FOR_SIZE(16) FOR_SIZE(32) FOR_SIZE(64)

#ifndef CALLEE
int main(void) {
    call8(), call16(), call32(), call64();
}
#endif
