// run: cc -c
struct Odd {
    int field : 2;
};

register int bad asm("r99");      // error: there is none of that name
register int fleeting asm("rax"); // error: must be in rbx
asm volatile("");                 // error: outside a function cannot be 'volatile'

void f(int x, const int fixed, struct Odd odd) {
    asm("" : "r"(x));                        // error: "r" of operand 0 lacks the '='
    asm("" : : "r"(x), "=r"(x));             // error: operand 1 can only be an output's
    asm("" : "=r"(x + 1));                   // error: operand 0 is an output, so it must be an lvalue
    asm("" : "=r"(fixed));                   // error: read-only
    asm("" : : "j"(x));                      // error: is not one that is known
    asm("" : "=r"(x) : "1"(x));              // error: the number of an output
    asm("" : "=r,m"(x) : "r"(x));            // error: as many alternatives
    asm("" : : "m"(odd.field));              // error: a bit-field has no address
    asm("" : "=@ccx"(x));                    // error: is not one that is known
    asm("" : : : "eex");                     // error: 'eex' is not the name of a register
    asm("%[b]" : : [a] "r"(x));              // error: no operand that is named 'b'
    asm("" : : [a] "r"(x), [a] "r"(x));      // error: two operands that are named 'a'
    asm("" : : "m"(x + 1));                  // error: must be in memory, so it must be an lvalue
    asm("" : "=u"(*(double *)0));            // error: another output at the top of the x87 stack
    asm goto("" : : : : nowhere);            // error: 'nowhere' is not defined
}
