// What only shows when registers are given out, or the template is filled in.
// run: cc -c
void f(long x) {
    asm("" : : "a"(x) : "eax");    // error: operand 0 of this 'asm' needs a register that is also in its list of clobbers
    asm("" : "=&b"(x) : "b"(x));   // error: operand 1 of this 'asm' needs a register that another operand has
    asm("" : : "Q"(x), "Q"(x + 1), "Q"(x + 2), "Q"(x + 3), "Q"(x + 4)); // error: no register is left for operand 4
    asm("%1" : : "r"(x));          // error: names operand 1, which this 'asm' lacks
    asm("inc %rax" : : "r"(x));    // error: '%rax' in the template names no operand // help: write '%%'
    asm("%c0" : : "r"(x));         // error: operand 0 of this 'asm' cannot be printed as '%c0'
    asm("{nop" :);                 // error: has no '}' // help: dialects
}
