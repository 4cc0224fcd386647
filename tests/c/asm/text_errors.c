// The assembler's errors point at the literal that holds the faulty line.
// run: cc -c
asm("nop\n"
    "first\n" // error: there is no instruction called 'first'
    "nop");

void f(long x) {
    asm("nop\n\t"
        "inc %0\n\t"
        "nop\n\tsecond %0\n\t" // error: there is no instruction called 'second'
        "nop"
        : "+r"(x));
    asm("\n\tnop"
        "\n\tthird" // error: there is no instruction called 'third'
        "\n\tnop");
}
