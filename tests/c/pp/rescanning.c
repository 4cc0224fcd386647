// A macro is not replaced within its own replacement, and a name that was passed over so stays so (C17 6.10.3.4).
#include "inputs/spelled.h"

#define self self + 1
#define ping pong 1
#define pong ping 2
#define id(x) x
#define f(a) a*g
#define g(a) f(a)
#define nothing
#define defer(x) x nothing
#define one() 1
#define open id(
#define twice(x) x x
#define cat(a, b) a ## b
#define ab(x) [x]

int main(void) {
    SHOW(self, id(id(self))); // expect: self + 1, self + 1
    SHOW(ping, pong);         // expect: ping 2 1, pong 1 2
    SHOW(f(2)(9));            // expect: 2*9*g
    SHOW(id(id)(3));          // expect: id(3)
    puts(SPELLED_RAW(id(1))); // expect: id(1)
    SHOW(cat(a, b)(4));       // expect: [4]
    SHOW(cat(<, <=) cat(1e, +) cat(L, 'a') cat(%:, %:)); // expect: <<= 1e+ L'a' %:%:
    SHOW(twice(__COUNTER__) __COUNTER__); // expect: 0 0 1
    puts(open "across the end of a replacement")); // expect: across the end of a replacement
    puts(id
         (
#ifdef nothing
             "a directive among arguments"
#endif
             )); // expect: a directive among arguments
}
