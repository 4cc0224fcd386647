// The examples of C17 6.10.3.3 and 6.10.3.5.
#include "inputs/spelled.h"

int main(void) {
#define hash_hash # ## #
#define mkstr(a) # a
#define in_between(a) mkstr(a)
#define join(c, d) in_between(c hash_hash d)
    SHOW(join(x, y)); // expect: "x ## y"

#define x 3
#define f(a) f(x * (a))
#undef x
#define x 2
#define g f
#define z z[0]
#define m(a) a(w)
#define w 0,1
#define t(a) a
#define p() int
#define q(x) x
#define r(x,y) x ## y
#define str(x) # x
    SHOW(f(y+1) + f(f(z)) % t(t(g)(0) + t)(1)); // expect: f(2 * (y+1)) + f(2 * (f(2 * (z[0])))) % f(2 * (0)) + t(1)
    SHOW(g(x+(3,4)-w) & m(f)^m(m));             // expect: f(2 * (2+(3,4)-0,1)) & f(2 * (0,1))^m(0,1)
    SHOW(p() i[q()] = { q(1), r(2,3), r(4,), r(,5), r(,) }); // expect: int i[] = { 1, 23, 4, 5, }
    SHOW(str(hello), str());                    // expect: "hello", ""
#undef x
#undef t

#define debug(s, t) printf("x" # s "= %d, x" # t "= %s", x ## s, x ## t)
#define glue(a, b) a ## b
#define xglue(a, b) glue(a, b)
#define HIGHLOW "hello"
#define LOW LOW ", world"
    SHOW(debug(1, 2)); // expect: printf("x" "1" "= %d, x" "2" "= %s", x1, x2)
    puts(str(strncmp("abc\0d", "abc", '\4') // this goes away
             == 0)); // expect: strncmp("abc\0d", "abc", '\4') == 0
    SHOW(glue(HIGH, LOW) xglue(HIGH, LOW)); // expect: "hello" "hello" ", world"

#define t(x,y,z) x ## y ## z
    SHOW(t(1,2,3), t(,4,5), t(6,,7), t(8,9,), t(10,,), t(,11,), t(,,12), t(,,)); // expect: 123, 45, 67, 89, 10, 11, 12,

#define OBJ_LIKE (1-1)
#define OBJ_LIKE /* white space */ (1-1) /* other */
#define FUNC_LIKE(a) ( a )
#define FUNC_LIKE( a )( /* note the white space */ \
                        a /* other stuff on this line
                        */ )

#define showlist(...) puts(#__VA_ARGS__)
#define report(test, ...) ((test)?puts(#test): printf(__VA_ARGS__))
    showlist(The first, second, and third items.); // expect: The first, second, and third items.
    SHOW(report(x>y, "x is %d but y is %d", x, y)); // expect: ((x>y)?puts("x>y"): printf("x is %d but y is %d", x, y))
}
