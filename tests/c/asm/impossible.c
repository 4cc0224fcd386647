// An impossible constraint is an error only where control can reach it.
// run: cc -c
typedef int Wide __attribute__((vector_size(32)));

static inline void unused(int x) {
    asm("" : : "i"(x));
}

void f(int x, Wide wide) {
    if (__builtin_constant_p(x))
        asm("" : : "i"(x));
    asm("" : : "i"(x));                      // error: "i" of operand 0 is impossible: it needs a constant
    asm("" : : "I"(32));                     // error: does not take this constant
    asm("" : : "x"(wide));                   // error: no such register // help: -mavx
    asm("" : : "r"(x + 1000000), "t"(x));      // error: operand 1 is impossible for the type 'int'
}
