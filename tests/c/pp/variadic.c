// __VA_OPT__ (C23 6.10.5.1), and GNU C's named `...` and comma that vanishes.
#include "inputs/spelled.h"

#define EMPTY
#define F(...) f(0 __VA_OPT__(,) __VA_ARGS__)
#define G(X, ...) f(0, X __VA_OPT__(,) __VA_ARGS__)
#define SDEF(name, ...) S name __VA_OPT__(= { __VA_ARGS__ })
#define H2(X, Y, ...) __VA_OPT__(X ## Y,) __VA_ARGS__
#define H3(X, ...) #__VA_OPT__(X##X X##X)
#define H4(X, ...) __VA_OPT__(a X ## X) ## b
#define H5A(...) __VA_OPT__()/**/__VA_OPT__()
#define H5B(X) a ## X ## b
#define H5C(X) H5B(X)
#define LOG(format, ...) log(format, ## __VA_ARGS__)
#define NAMED(first, rest...) first: rest

int main(void) {
    SHOW(F(a,b,c));           // expect: f(0 , a,b,c)
    SHOW(F() F(EMPTY));       // expect: f(0 ) f(0 )
    SHOW(G(a,b,c) G(a,) G(a)); // expect: f(0, a , b,c) f(0, a ) f(0, a )
    SHOW(SDEF(foo); SDEF(bar, 1, 2)); // expect: S foo ; S bar = { 1, 2 }
    SHOW(H2(a, b, c, d));     // expect: ab, c, d
    SHOW(H3(, 0));            // expect: ""
    SHOW(H4(, 1));            // expect: a b
    SHOW(H5C(H5A()));         // expect: ab
    SHOW(LOG(1) LOG(1,) LOG(1, 2)); // expect: log(1) log(1,) log(1, 2)
    SHOW(NAMED(1, 2, 3));     // expect: 1: 2, 3
}
