// A function that fails to assemble has no place, so no line table is made.
// run: cc -O2 -g -c
int first(int x) {
    return x + 1;
}

int second(int x) {
    asm("no_such_instruction %0" : "+r"(x)); // error: no_such_instruction
    return x;
}

int third(int x) {
    return x * 3;
}
